"""How much of the machine to use."""

import ctypes
import os
import platform

MAX_THREADS = 8
"""More would wait for each other at the interpreter's lock, and take the memory past 1 GB."""
THREADS_VARIABLE = "HEMICYCLE_WORKER_THREADS"
"""Set for a worker process, whose siblings use the other cores."""

_M_MMAP_THRESHOLD = -3


def n_cores() -> int:
    """Those that this process may use: a cluster job gets fewer than its node has."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def n_threads() -> int:
    return min(n_cores(), int(os.environ.get(THREADS_VARIABLE, MAX_THREADS)))


def keep_memory_low() -> None:
    """For a process that is ours alone, before polars and Arrow are loaded.

    Three allocators would each hold on to freed memory for every thread.
    """
    os.environ.setdefault("POLARS_MAX_THREADS", str(n_threads()))
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    # OpenBLAS's idle threads would spin for a tenth of a second, on cores that ours need.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "10")
    if n_threads() > 2:
        return_freed_memory()


def trim_memory() -> None:
    """Hand back what is free. Other threads, and polars' own allocator, could not use it."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)


def return_freed_memory() -> None:
    """For a process that is ours alone. It costs up to a fifth of the speed."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_M_MMAP_THRESHOLD, 1_000_000)
