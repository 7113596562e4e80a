"""Where batches run: on this machine's cores, or on a Dask cluster."""

import math
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from itertools import islice
from typing import Generic, NamedTuple, Protocol, TypeVar, cast

from hemicycle.errors import HemicycleError
from hemicycle.parallel.cores import n_threads

Result = TypeVar("Result")
Result_co = TypeVar("Result_co", covariant=True)


class Task(NamedTuple, Generic[Result]):
    run: Callable[[], Result]
    """It can be pickled."""
    needs_process: bool = False


class Pending(Protocol[Result_co]):
    def result(self) -> Result_co: ...

    def done(self) -> bool: ...


class Executor(Protocol):
    def submit(self, task: Task[Result]) -> Pending[Result]: ...

    def capacity(self) -> int:
        """How many tasks keep it busy."""

    def close(self) -> None: ...


def in_order(executor: Executor, tasks: Iterable[Task[Result]]) -> Iterator[Result]:
    """Only a few tasks are under way at once, so memory does not grow with their number."""
    pending: deque[Pending[Result]] = deque()
    for task in tasks:
        pending.append(executor.submit(task))
        while len(pending) >= executor.capacity():
            yield pending.popleft().result()
    while pending:
        yield pending.popleft().result()


def as_finished(executor: Executor, tasks: Iterable[Task[Result]]) -> Iterator[tuple[int, Result]]:
    """With each task's number. A slow one holds back no other."""
    waiting, pending = enumerate(tasks), dict[int, Pending[Result]]()
    while True:
        for at, task in islice(waiting, max(0, executor.capacity() - len(pending))):
            pending[at] = executor.submit(task)
        if not pending:
            return
        if not (finished := [at for at, future in pending.items() if future.done()]):
            time.sleep(0.01)
        yield from ((at, pending.pop(at).result()) for at in finished)


class InlineExecutor:
    """For work that uses all cores by itself. On the main thread, Ctrl-C stops it at once."""

    def submit(self, task: Task[Result]) -> Future[Result]:
        done = Future[Result]()
        done.set_result(task.run())
        return done

    def capacity(self) -> int:
        return 1

    def close(self) -> None:
        """It holds nothing."""


class LocalExecutor:
    """Threads share one model, and the compiled loops let them run side by side."""

    def __init__(self, threads: int | None = None) -> None:
        from hemicycle.parallel.supervision import ProcessLimits, ProcessPool

        self._size = threads or n_threads()
        self._threads = ThreadPoolExecutor(self._size)
        self._processes, self._limits = ProcessPool(), ProcessLimits(math.inf)
        self._slow_tasks = 0

    def submit(self, task: Task[Result]) -> Future[Result]:
        self._slow_tasks += task.needs_process
        # Processes take a second to start, which a few files are not worth.
        if not task.needs_process or self._slow_tasks <= 2 or n_threads() == 1:
            return self._threads.submit(task.run)
        return self._threads.submit(self._in_process, task.run)

    def capacity(self) -> int:
        return self._size + 3

    def close(self) -> None:
        self._processes.stop(until=partial(self._threads.shutdown, cancel_futures=True))

    def _in_process(self, run: Callable[[], Result]) -> Result:
        ending = self._processes.run(partial(_caught, run), self._limits)
        if ending.status != "ok":
            raise HemicycleError(
                f"A process was killed at its work, perhaps for want of memory. {ending.cause}"
            )
        if isinstance(ending.result, Exception):
            raise ending.result
        return cast("Result", ending.result)


def _caught(run: Callable[[], Result]) -> Result | Exception:
    try:
        return run()
    except Exception as error:
        return error
