"""Long work on an analysis, in the background. It shows its progress and can be cancelled."""

import math
import threading
import time
from collections.abc import Callable
from concurrent.futures import CancelledError
from contextlib import suppress
from functools import partial
from pathlib import Path

from filelock import Timeout

from hemicycle.analyses.records import Analysis, JobState
from hemicycle.analyses.store import AnalysisFolder, write_whole
from hemicycle.analyses.workers import Workers
from hemicycle.errors import HemicycleError
from hemicycle.parallel.supervision import ProcessLimits
from hemicycle.progress import showing
from hemicycle.records import read_record

Changes = dict[str, object]
"""New values for fields of the `Analysis`."""

_SECONDS_BETWEEN_REPORTS = 0.2


class BusyError(HemicycleError):
    def __init__(self) -> None:
        super().__init__("This analysis is being worked on. Wait until that ends, or cancel it.")


class BackgroundJobs:
    def __init__(self, workers: Workers) -> None:
        self._workers = workers
        self._threads: dict[AnalysisFolder, threading.Thread] = {}
        self._locking = threading.Lock()  # So that a look at a lock is never taken for a job.

    def start(
        self,
        folder: AnalysisFolder,
        job: JobState,
        work: Callable[[], Changes],
        prepare: Callable[[], object] = lambda: None,
    ) -> None:
        """`work` runs in another process. `prepare` runs here, once no other job can start."""
        try:
            with self._locking:
                (lock := folder.lock()).acquire()
        except Timeout:
            raise BusyError from None
        try:
            prepare()
            folder.progress.unlink(missing_ok=True)
            folder.update(job=job)
        except BaseException:
            lock.release()
            raise
        worker = self._workers.reserve(folder.files, folder.scratch)

        def run() -> None:
            changes, ending = Changes(), {"state": "done"}
            try:
                call = partial(_reporting, work, job, folder.progress)
                changes = self._workers.run(worker, call, ProcessLimits(math.inf))
            except CancelledError:
                ending = {"state": "interrupted"}
            except Exception as error:  # Nobody waits here, so the analysis must tell.
                ending = {"state": "failed", "problem": _message(error)}
            with self._locking:
                try:
                    folder.update(**changes, job=job.model_copy(update=ending))
                finally:
                    lock.release()

        self._threads[folder] = threading.Thread(target=run)
        self._threads[folder].start()

    def current(self, folder: AnalysisFolder) -> Analysis:
        """With the progress of its job. A job that no server works on has been interrupted."""
        with self._locking:
            analysis = folder.read()
            if not analysis.job or analysis.job.state != "running":
                return analysis
            with suppress(Timeout), folder.lock():
                return folder.update(job=analysis.job.model_copy(update={"state": "interrupted"}))
        with suppress(HemicycleError):  # It has not begun yet.
            return analysis.model_copy(update={"job": read_record(JobState, folder.progress)})
        return analysis

    def require_unlocked(self, folder: AnalysisFolder) -> None:
        """Another server may use the same folder."""
        try:
            with self._locking, folder.lock():
                return
        except Timeout:
            raise BusyError from None

    def stop(self, folder: AnalysisFolder) -> None:
        self._workers.stop(folder.files)
        if thread := self._threads.pop(folder, None):
            thread.join()

    def close(self) -> None:
        for folder in list(self._threads):
            self.stop(folder)
        self._workers.stop()


def _message(error: Exception) -> str:
    if isinstance(error, HemicycleError):
        return str(error)
    return f"The work ended with an unexpected error: {error!r}"


def _reporting(work: Callable[[], Changes], job: JobState, path: Path) -> Changes:
    last = -math.inf

    def report(step: str, done: float, total: float | None) -> None:
        nonlocal last
        if time.monotonic() - last > _SECONDS_BETWEEN_REPORTS or done == total:
            last, share = time.monotonic(), done / total if total else None
            with suppress(PermissionError):  # Windows replaces no file that is being read.
                write_whole(job.model_copy(update={"step": step, "share": share}), path)

    with showing(report):
        return work()
