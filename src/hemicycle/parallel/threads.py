"""Threads for work that numpy, scipy, polars or a compiled loop does outside Python's lock."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

from threadpoolctl import threadpool_limits

from hemicycle.parallel.cores import n_threads

Item = TypeVar("Item")
Result = TypeVar("Result")


def thread_map(work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """The results are in the order of the items."""
    if len(items := list(items)) == 1:
        return [work(items[0])]
    with ThreadPoolExecutor(n_threads()) as threads:
        return list(threads.map(work, items))


@contextmanager
def single_blas_thread() -> Iterator[None]:
    """BLAS's threads spin while they wait, so on a busy machine a fit takes many times as long."""
    with threadpool_limits(1, user_api="blas"):
        yield
