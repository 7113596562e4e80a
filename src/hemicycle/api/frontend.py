"""What the command line and the web app need beside the workflows. It loads at once."""

from hemicycle.errors import (
    HemicycleError,
    HemicycleWarning,
    IncompleteWarning,
    require_extra,
    respell,
)
from hemicycle.parallel.cores import keep_memory_low, n_threads, return_freed_memory
from hemicycle.progress import log, log_statuses, showing
from hemicycle.translation import LANGUAGES, translate

__all__ = [
    "LANGUAGES",
    "HemicycleError",
    "HemicycleWarning",
    "IncompleteWarning",
    "keep_memory_low",
    "log",
    "log_statuses",
    "n_threads",
    "require_extra",
    "respell",
    "return_freed_memory",
    "showing",
    "translate",
]
