"""A Dask cluster as the executor. Its scheduler repeats the tasks of a worker that dies."""

import asyncio
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Generic, cast

from hemicycle.errors import HemicycleError, require_extra
from hemicycle.parallel.executors import Result, Task
from hemicycle.progress import log

CONNECT_SECONDS = 10

_RECOUNT_SECONDS = 2
_MAX_PENDING = 256  # Their results may all wait for one that is slow.


class DaskExecutor:
    def __init__(self, address: str) -> None:
        require_extra("cluster", "distributed")
        from distributed import Client

        try:
            asyncio.run(_greet(address))
            self._client: Any = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except Exception as error:
            raise HemicycleError(
                f"No Dask scheduler answers at {address}. Give the address that it prints when it "
                f"starts, such as tcp://node:8786, not that of its dashboard. {error}"
            ) from error
        self._submitted, self._threads, self._counted = 0, 0, -float("inf")
        self.capacity()
        if not self._threads:
            log.info("Waiting for the cluster's first worker.")

    def submit(self, task: Task[Result]) -> "_Pending[Result]":
        self._submitted += 1
        with _explained():
            future = self._client.submit(_Call(task.run), pure=False, priority=-self._submitted)
        return _Pending(future)

    def capacity(self) -> int:
        if time.monotonic() - self._counted > _RECOUNT_SECONDS:  # Workers come and go.
            with _explained():
                self._threads = sum(self._client.nthreads().values())
            self._counted = time.monotonic()
        return min(3 * self._threads + 1, _MAX_PENDING)

    def close(self) -> None:
        self._client.close()


async def _greet(address: str) -> None:
    """Dask's client waits for ever if something other than a scheduler listens."""
    from distributed import Security
    from distributed.comm.core import connect

    settings = Security().get_connection_args("client")
    connection = await asyncio.wait_for(connect(address, **settings), CONNECT_SECONDS)
    await connection.close()


class _Call:
    """Keeps Dask from searching the task's arguments for other tasks."""

    __name__ = "hemicycle"

    def __init__(self, run: Callable[[], object]) -> None:
        self._run = run

    def __call__(self) -> object:
        return self._run()


@dataclass(frozen=True)
class _Pending(Generic[Result]):
    future: Any

    def done(self) -> bool:
        return bool(self.future.done())

    def result(self) -> Result:
        with _explained():
            return cast("Result", self.future.result())


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except HemicycleError:
        raise
    except Exception as error:  # Dask has many: for dead workers, lost schedulers, failed imports.
        raise HemicycleError(
            f"The cluster failed ({type(error).__name__}: {str(error)[:300]}). Its workers need "
            "the same hemicycle, and the input and model under the same paths."
        ) from error
