"""Measure where political texts stand."""

from importlib import import_module
from typing import TYPE_CHECKING

from hemicycle.errors import HemicycleError

if TYPE_CHECKING:
    from hemicycle.api import explain, load_model, read, score, summarise

__all__ = ["HemicycleError", "explain", "load_model", "read", "score", "summarise"]


def __getattr__(name: str) -> object:
    # On first use, so that `hemicycle --help` does not wait for the numerical libraries.
    if name in __all__:
        return getattr(import_module("hemicycle.api"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
