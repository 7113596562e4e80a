"""Loops that numba compiles, unless there is so little to do that Python is done sooner.

Loading numba takes longer than scoring a page of text. A loop must give the same result either way,
so it does its floating-point arithmetic in float64. It allocates nothing: callers pass the arrays.
"""

import threading
import time
from collections.abc import Callable
from typing import Any, Generic, ParamSpec, TypeVar, cast

import numpy as np

P = ParamSpec("P")
R = TypeVar("R")

_MAX_PLAIN_ITEMS = 12_000
_MAX_PLAIN_SECONDS = 0.3

_compiler_lock = threading.Lock()
_unregistered: list[Callable[..., Any]] = []


def inlined(helper: Callable[P, R]) -> Callable[P, R]:
    """Let the compiled loops of the same file call this function."""
    _unregistered.append(helper)
    return helper


class compiled(Generic[P, R]):
    """The loop's first argument is the array that it runs over."""

    def __init__(self, loop: Callable[P, R]) -> None:
        self._loop = loop
        self._machine_code: Callable[P, R] | None = None
        self._plain_seconds = 0.0

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R:
        if self._machine_code is None:
            items = np.size(args[0])  # type: ignore[arg-type]
            if items < _MAX_PLAIN_ITEMS and self._plain_seconds < _MAX_PLAIN_SECONDS:
                start = time.perf_counter()
                with np.errstate(over="ignore"):  # Hashes wrap around.
                    result = self._loop(*args, **kwargs)
                self._plain_seconds += time.perf_counter() - start
                return result
            with _compiler_lock:
                self._machine_code = self._machine_code or _compile(self._loop)
        return self._machine_code(*args, **kwargs)


class vectorised(compiled[P, R]):
    """Always compiled, and free to sum in another order, several numbers at a time."""

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R:
        with _compiler_lock:
            self._machine_code = self._machine_code or _compile(self._loop, fastmath=True)
        return self._machine_code(*args, **kwargs)


def _compile(loop: Callable[P, R], *, fastmath: bool = False) -> Callable[P, R]:
    from numba import njit
    from numba.extending import register_jitable

    # Without numba's runtime, no time goes into counting references to the arrays.
    options: dict[str, Any] = {"_nrt": False, "error_model": "numpy"}
    while _unregistered:
        register_jitable(forceinline=True, **options)(_unregistered.pop())
    options["fastmath"] = fastmath
    try:
        return cast("Callable[P, R]", njit(cache=True, nogil=True, **options)(loop))
    except RuntimeError:  # No folder for the cache can be written to.
        return cast("Callable[P, R]", njit(nogil=True, **options)(loop))
