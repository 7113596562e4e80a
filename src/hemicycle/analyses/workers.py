"""Work on the user's files runs in other processes. They can be stopped at any moment, and a file
that crashes a parser does not take the server with it.

This module loads no library that reads its number of threads from the environment.
"""

import os
import pickle
import tempfile
import threading
import warnings
from collections.abc import Callable
from concurrent.futures import CancelledError
from contextlib import chdir
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TypeVar, cast

from hemicycle.errors import HemicycleError, HemicycleWarning
from hemicycle.parallel.supervision import ProcessLimits, ProcessPool

T = TypeVar("T")


@dataclass(eq=False)
class Worker:
    """For one call."""

    files: Path
    """The call runs in this folder, so that results and messages name files as the user does."""
    scratch: Path
    pool: ProcessPool
    has_ended: threading.Event = field(default_factory=threading.Event)
    is_stopped: bool = False


class Workers:
    def __init__(self) -> None:
        self._busy: set[Worker] = set()
        self._spare: ProcessPool | None = None
        """Its process has the libraries loaded, which saves the next call some seconds."""
        self._changing = threading.Lock()

    def reserve(self, files: Path, scratch: Path) -> Worker:
        """From now on, `stop` reaches it. It must be given to `run`."""
        with self._changing:
            worker, self._spare = Worker(files, scratch, self._spare or ProcessPool()), None
            self._busy.add(worker)
        return worker

    def run(self, worker: Worker, call: Callable[[], T], limits: ProcessLimits) -> T:
        """Raises `CancelledError` if it is stopped."""
        try:
            place = dict(os.environ), worker.files, worker.scratch
            ended = worker.pool.run(partial(_work, *place, pickle.dumps(call)), limits)
        finally:
            self._release(worker)
        if worker.is_stopped:
            raise CancelledError
        if ended.status != "ok":
            raise HemicycleError(f"The files could not be worked on. {ended.cause}")
        if isinstance(ended.result, Exception):
            raise ended.result
        return cast("T", ended.result)

    def stop(self, files: Path | None = None) -> None:
        """Those that work on these files, or all."""
        with self._changing:
            stopped = [worker for worker in self._busy if files in (None, worker.files)]
            for worker in stopped:
                worker.is_stopped = True
            spare, self._spare = (None, self._spare) if files else (self._spare, None)
        for worker in stopped:
            worker.pool.stop(until=worker.has_ended.wait)
        if spare:
            spare.stop(until=lambda: None)

    def _release(self, worker: Worker) -> None:
        with self._changing:
            self._busy.remove(worker)
            if is_kept := not (worker.is_stopped or self._spare):
                self._spare = worker.pool
        if not is_kept:
            worker.pool.stop(until=lambda: None)
        worker.has_ended.set()


def _work(environment: dict[str, str], files: Path, scratch: Path, call: bytes) -> object:
    # A supervised process is given one core. This one stands in for the server, and may use all.
    os.environ.clear()
    os.environ.update(environment)
    tempfile.tempdir = str(scratch)
    try:
        # The rows and the results themselves say what the warnings do.
        with chdir(files), warnings.catch_warnings(action="ignore", category=HemicycleWarning):
            return pickle.loads(call)()
    except Exception as error:
        return error
