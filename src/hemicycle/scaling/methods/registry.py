"""The methods by name."""

from collections.abc import Iterator, Mapping

from hemicycle.records import refuse_unknown
from hemicycle.scaling import methods
from hemicycle.scaling.estimator import Method

_ESTIMATORS = {
    "wordscores": "Wordscores",
    "wordfish": "Wordfish",
    "wordshoal": "Wordshoal",
    "ca": "CorrespondenceAnalysis",
    "poisson-rr": "PoissonReducedRank",
    "lss": "LatentSemanticScaling",
    "tbip": "TextBasedIdealPoints",
    "tv-tbip": "TimeVaryingIdealPoints",
    "cptm": "CrossPerspectiveTopics",
    "party-embeddings": "PartyEmbeddings",
    "semscale": "SemScale",
    "semscore": "SemScore",
    "lamp": "LanguageModelPairs",
    "cgcot": "GuidedComparisons",
    "semantic-scaling": "SemanticScaling",
    "ask-and-average": "AskAndAverage",
    "summarise-and-score": "SummariseAndScore",
    "score": "ModelScore",
}


class _Registry(Mapping[str, type[Method]]):
    """Imports only the methods that are looked up."""

    def __getitem__(self, name: str) -> type[Method]:
        estimator: type[Method] = getattr(methods, _ESTIMATORS[name])
        return estimator

    def __iter__(self) -> Iterator[str]:
        return iter(_ESTIMATORS)

    def __len__(self) -> int:
        return len(_ESTIMATORS)


METHODS = _Registry()


def method_named(name: str) -> Method:
    refuse_unknown([name.lower()], METHODS, "There is no method")
    return METHODS[name.lower()]()
