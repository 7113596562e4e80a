"""How much of the machine to use."""

import os

MAX_THREADS = 8
"""More would wait for each other at the interpreter's lock, and take the memory past 1 GB."""


def n_cores() -> int:
    """Those that this process may use: a cluster job gets fewer than its node has."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def n_threads() -> int:
    return min(n_cores(), MAX_THREADS)
