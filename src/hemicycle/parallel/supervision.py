"""Calls in a process of their own, which is killed if it takes too long or too much memory.

A process serves one call after another, as starting it takes longer than most calls.
"""

import os
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from queue import Empty, SimpleQueue
from typing import IO, Generic, TypeVar

import psutil

from hemicycle.parallel.cores import THREADS_VARIABLE

Result = TypeVar("Result")

_POLL_SECONDS = 0.02
_ONE_THREAD = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "POLARS_MAX_THREADS")
_KEPT_BYTES = 1_000_000_000  # A process that has grown past this is not used again.
_SPARE_SHARE = 0.04


@dataclass(frozen=True)
class ProcessLimits:
    seconds: float
    gigabytes: float | None = None
    """Whatever it is, the largest call is killed when the machine's memory runs out."""


@dataclass(frozen=True)
class ProcessResult(Generic[Result]):
    status: str
    result: Result | None
    cause: str | None
    seconds: float
    peak_bytes: int


class ProcessPool:
    """Unlike multiprocessing's, it does not run the user's script again in each process."""

    def __init__(self) -> None:
        self._idle: list[_Worker] = []

    def run(self, call: Callable[[], Result], limits: ProcessLimits) -> ProcessResult[Result]:
        try:
            worker = self._idle.pop()
        except IndexError:
            worker = _Worker(self)
        ending = worker.run(call, limits)
        if ending.status == "ok" and 0 < worker.memory() < _KEPT_BYTES:
            self._idle.append(worker)
        else:
            worker.kill()
        return ending

    def stop(self, *, until: Callable[[], object]) -> None:
        """Calls that begin before `until` returns are stopped too."""
        waiting = threading.Thread(target=until)
        waiting.start()
        while waiting.is_alive() or self in list(_alive.values()):
            for worker, pool in list(_alive.items()):
                if pool is self:
                    worker.kill()
            waiting.join(_POLL_SECONDS)
        self._idle.clear()


_alive: dict["_Worker", ProcessPool] = {}
_shared = ProcessPool()
supervise, stop_all = _shared.run, _shared.stop


class _Worker:
    def __init__(self, pool: ProcessPool) -> None:
        # -P, so that no file in the working folder is taken for a library.
        command = [sys.executable, "-P", "-m", __name__]
        self._process = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | dict.fromkeys((*_ONE_THREAD, THREADS_VARIABLE), "1"),
            start_new_session=True,  # Ctrl-C is for the parent.
        )
        self._watched, self._replies = psutil.Process(self._process.pid), SimpleQueue[bytes]()
        arguments = self._process.stdout, self._replies, lambda: self._replies.put(b"")
        threading.Thread(target=_listen, args=arguments, daemon=True).start()
        _alive[self] = pool

    def run(self, call: Callable[[], Result], limits: ProcessLimits) -> ProcessResult[Result]:
        with suppress(OSError, ValueError):  # Its death is noticed below.
            _send(self._process.stdin, pickle.dumps(call))
        start, peak, has_begun = time.monotonic(), 0, False

        def ended(
            status: str, cause: str | None, result: Result | None = None
        ) -> ProcessResult[Result]:
            return ProcessResult(status, result, cause, time.monotonic() - start, peak)

        while True:
            reply = None
            with suppress(Empty):
                reply = self._replies.get(timeout=_POLL_SECONDS)
            peak = max(peak, self.memory())
            if limits.gigabytes and peak > limits.gigabytes * 1e9:
                return ended("out_of_memory", f"It took over {limits.gigabytes:g} GB.")
            if reply == b"":
                return ended("failed", f"Its process ended with code {self._process.wait()}.")
            if reply and has_begun:
                return ended("ok", None, pickle.loads(reply))
            if reply:  # Loading the libraries is not the call's time.
                start, has_begun = time.monotonic(), True
            if self._starves_the_machine():
                return ended("out_of_memory", "The machine's memory ran out.")
            if time.monotonic() - start > limits.seconds + (0 if has_begun else 600):
                return ended("timeout", f"It took over {limits.seconds:g} seconds.")

    def memory(self) -> int:
        try:
            return int(self._watched.memory_info().rss)
        except psutil.Error:
            return 0

    def kill(self) -> None:
        _alive.pop(self, None)
        self._process.kill()
        self._process.wait()
        with suppress(OSError):
            if self._process.stdin:
                self._process.stdin.close()

    def _starves_the_machine(self) -> bool:
        if self.memory() < _KEPT_BYTES:
            return False
        machine = psutil.virtual_memory()
        is_largest = self is max(list(_alive), key=_Worker.memory, default=None)
        return is_largest and bool(machine.available < _SPARE_SHARE * machine.total)


def _send(stream: IO[bytes] | None, message: bytes) -> None:
    assert stream is not None
    pickle.dump(message, stream)
    stream.flush()


def _listen(stream: IO[bytes], messages: SimpleQueue[bytes], at_end: Callable[[], None]) -> None:
    with stream, suppress(EOFError, pickle.UnpicklingError):
        while True:
            messages.put(pickle.load(stream))
    at_end()


def _serve() -> None:
    """It ends with its parent, whose end of the pipe then closes."""
    replies, calls = os.fdopen(os.dup(1), "wb"), SimpleQueue[bytes]()
    os.dup2(2, 1)  # What a library prints must not get among the replies.
    arguments = sys.stdin.buffer, calls, lambda: os._exit(0)
    threading.Thread(target=_listen, args=arguments, daemon=True).start()
    try:
        while True:
            call = pickle.loads(calls.get())
            _send(replies, b"begun")
            _send(replies, pickle.dumps(call()))
    finally:
        os._exit(1)


if __name__ == "__main__":
    _serve()
