"""Measure where political texts stand."""

from importlib import import_module
from typing import TYPE_CHECKING

from hemicycle.errors import HemicycleError

if TYPE_CHECKING:
    from hemicycle.api.scaling import fit_scale, load_scale, place, scale
    from hemicycle.api.scoring import explain, read, score, summarise
    from hemicycle.spectrum.loading import load_model

__all__ = [
    "HemicycleError",
    "explain",
    "fit_scale",
    "load_model",
    "load_scale",
    "place",
    "read",
    "scale",
    "score",
    "summarise",
]

_SCALING = ("fit_scale", "load_scale", "place", "scale")


def __getattr__(name: str) -> object:
    # On first use, so that `hemicycle --help` does not wait for the numerical libraries.
    if name in __all__:
        module = "scaling" if name in _SCALING else "scoring"
        return getattr(import_module(f"hemicycle.api.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
