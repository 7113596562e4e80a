"""The methods by name."""

from hemicycle.errors import HemicycleError
from hemicycle.scaling.contract import Method
from hemicycle.scaling.methods.ca import CorrespondenceAnalysis
from hemicycle.scaling.methods.lss import LatentSemanticScaling
from hemicycle.scaling.methods.poisson_rr import PoissonReducedRank
from hemicycle.scaling.methods.wordfish import Wordfish
from hemicycle.scaling.methods.wordscores import Wordscores
from hemicycle.scaling.methods.wordshoal import Wordshoal

_ALL = (
    Wordscores,
    Wordfish,
    Wordshoal,
    CorrespondenceAnalysis,
    PoissonReducedRank,
    LatentSemanticScaling,
)

METHODS: dict[str, type[Method]] = {method.name: method for method in _ALL}


def method_named(name: str) -> Method:
    if name.lower() not in METHODS:
        raise HemicycleError(f"{name!r} is none of the methods {', '.join(METHODS)}.")
    return METHODS[name.lower()]()
