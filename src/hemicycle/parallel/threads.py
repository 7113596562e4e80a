"""Threads for work that numpy, scipy, polars or a compiled loop does outside Python's lock."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import copy_context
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


def one_ahead(items: Iterator[Item]) -> Iterator[Item]:
    """The next item is made while the caller works on the last. No item may be None."""
    context = copy_context()

    def fetch() -> Item | None:
        return context.run(lambda: next(items, None))

    with ThreadPoolExecutor(1) as thread:
        coming = thread.submit(fetch)
        while (item := coming.result()) is not None:
            coming = thread.submit(fetch)
            yield item


@contextmanager
def single_blas_thread() -> Iterator[None]:
    """BLAS's threads spin while they wait, so on a busy machine a fit takes many times as long."""
    with threadpool_limits(1, user_api="blas"):
        yield
