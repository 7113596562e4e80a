"""The models that a request may ask for. No name from a request is ever opened as a path."""

from dataclasses import dataclass
from pathlib import Path

from hemicycle.analyses.records import ScoringOutcome
from hemicycle.errors import HemicycleError
from hemicycle.scoring.loading import (
    SHIPPED_MODELS,
    AnyModel,
    ModelChoice,
    is_multilingual,
    open_any_model,
)
from hemicycle.scoring.measures import ModelAddress, measure_of


@dataclass(frozen=True, eq=False)
class ModelMenu:
    served: AnyModel | None = None
    """The one that was given to `serve`. It is then the default."""

    @property
    def default(self) -> str | None:
        return (Path(self.served.source).name or "own") if self.served else None

    @property
    def with_dimensions(self) -> list[str]:
        """The names of those that have further dimensions."""
        return [name for name in self.names if is_multilingual(self.choice(name) or name)]

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(filter(None, [self.default, *SHIPPED_MODELS])))

    def choice(self, name: str | None) -> ModelChoice | None:
        """Nothing if the language of the texts is to decide."""
        if name in (None, self.default):
            return self.served
        if name not in SHIPPED_MODELS:
            raise HemicycleError(f"This server offers only the models {', '.join(self.names)}.")
        return name

    def for_another_process(self, name: str | None) -> ModelChoice | ModelAddress | None:
        """A model is sent whole only if there is nowhere to load it from."""
        if self.served and self.served.source and name in (None, self.default):
            return measure_of(self.served).address
        return self.choice(name)

    def behind(self, outcome: ScoringOutcome) -> AnyModel:
        """The very model that gave these scores."""
        if self.served and self.served.fingerprint() == outcome.fingerprint:
            return self.served
        if outcome.model in SHIPPED_MODELS:
            shipped = open_any_model(outcome.model)
            if shipped.fingerprint() == outcome.fingerprint:
                return shipped
        raise HemicycleError(
            f"This server does not have the version of the model {outcome.model!r} that made this "
            "analysis. Score the texts again."
        )
