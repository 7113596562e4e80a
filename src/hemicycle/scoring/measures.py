"""A model with the dimensions that are asked of it. Workflows see both kinds of model as one."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from hemicycle.arrays import Float64Array
from hemicycle.errors import HemicycleError
from hemicycle.models.transformer.classifier import Runtime
from hemicycle.scoring.dimensions import POSITION, Dimensions, parse_dimensions
from hemicycle.scoring.grouping import margin_traits, text_traits
from hemicycle.scoring.loading import AnyModel, open_any_model, open_model
from hemicycle.scoring.model import Model
from hemicycle.scoring.scorer import MIN_POLITICAL, Quotes, Scorer
from hemicycle.text.keywords import topic_shares

if TYPE_CHECKING:
    from hemicycle.models.static.passages import PassageReader
    from hemicycle.scoring.explanation import Pulls
    from hemicycle.scoring.multilingual import MultilingualModel, MultilingualScorer


@dataclass(frozen=True)
class ModelAddress:
    """All that another process needs to load the same model."""

    source: str
    filter: str | None = None
    angles: tuple[tuple[str, float], ...] = ()
    runtime: Runtime = Runtime()  # noqa: RUF009
    margin: float | None = None

    def open(self) -> AnyModel:
        if not self.angles:
            return open_any_model(self.source)
        model = open_model(self.source, dict(self.angles), self.filter, self.runtime)
        return replace(model, file_margin=self.margin)


class Measure(ABC):
    model: AnyModel
    dimensions: tuple[str, ...] = (POSITION,)
    languages: tuple[str, ...]
    address: ModelAddress
    parties: tuple[str, ...] = ()
    """The columns of scores that are no dimension, but whose means a group shows."""
    notes: tuple[str, ...] = ()
    is_heavy: bool = False
    """It keeps all cores busy by itself, on small batches."""

    @abstractmethod
    def scorer(self, min_political: float, quotes: Quotes) -> Callable[[pl.Series], pl.DataFrame]:
        """Threads may share it."""

    @abstractmethod
    def topic_shares(self, texts: pl.Series) -> tuple[pl.Series, Float64Array]: ...

    @abstractmethod
    def margins(self, dimension: str, languages: pl.Series) -> Float64Array:
        """The model's own 95% error, for each text."""

    @abstractmethod
    def pulls(self, texts: pl.Series) -> dict[str, Pulls]:
        """For each dimension. There must be at least one text."""

    @property
    def language(self) -> str | None:
        """Nothing if it reads several."""
        return self.languages[0] if len(self.languages) == 1 else None

    def languages_of(self, scores: pl.DataFrame) -> pl.Series:
        return pl.repeat(self.language, len(scores), eager=True).alias("language")

    def margin_traits(self, scores: pl.DataFrame) -> pl.DataFrame:
        languages = self.languages_of(scores)
        return margin_traits(languages, {d: self.margins(d, languages) for d in self.dimensions})

    def traits(self, texts: pl.Series, scores: pl.DataFrame) -> pl.DataFrame:
        """All that `group_texts` needs beside the scores."""
        own = text_traits(texts, scores[POSITION], self.topic_shares)
        return own.hstack(self.margin_traits(scores))


class PartyMeasure(Measure):
    """One dimension, from how much each party would approve."""

    model: Model

    def __init__(self, model: Model) -> None:
        self.model, self.languages = model, (model.system.language,)
        self.parties, self.notes = tuple(model.system.keys), tuple(model.notes)
        self.is_heavy = bool(model.networks)
        runtime = model.networks[0].classifier.runtime if model.networks else Runtime()
        self.address = ModelAddress(
            model.source, model.filter_source, tuple(model.angles.items()), runtime, model.margin
        )

    def scorer(self, min_political: float, quotes: Quotes) -> Scorer:
        return Scorer(self.model, min_political, quotes)

    def topic_shares(self, texts: pl.Series) -> tuple[pl.Series, Float64Array]:
        return topic_shares(texts, self.model.system.language)

    def margins(self, dimension: str, languages: pl.Series) -> Float64Array:
        return np.full(len(languages), self.model.margin)

    def pulls(self, texts: pl.Series) -> dict[str, Pulls]:
        from hemicycle.scoring.explanation import party_pulls  # It loads scipy.

        with self._for_pulls.word_cache() as known:
            return {POSITION: party_pulls(texts, self.model, known)}

    @cached_property
    def _for_pulls(self) -> Scorer:
        return self.scorer(MIN_POLITICAL, "ignore")


class MultilingualMeasure(Measure):
    model: MultilingualModel

    def __init__(self, model: MultilingualModel, dimensions: tuple[str, ...]) -> None:
        self.model, self.dimensions = model, dimensions
        self.languages, self.address = model.settings.languages, ModelAddress(model.source)

    def scorer(self, min_political: float, quotes: Quotes) -> MultilingualScorer:
        from hemicycle.scoring.multilingual import MultilingualScorer  # It loads scipy.

        return MultilingualScorer(self.model, min_political, quotes, self.dimensions)

    def topic_shares(self, texts: pl.Series) -> tuple[pl.Series, Float64Array]:
        from hemicycle.scoring.multilingual import domain_shares

        return domain_shares(texts, self._read, self.model)

    def margins(self, dimension: str, languages: pl.Series) -> Float64Array:
        return self.model.margins(dimension, languages)

    def pulls(self, texts: pl.Series) -> dict[str, Pulls]:
        from hemicycle.scoring.explanation import Pulls
        from hemicycle.scoring.multilingual import passage_pulls

        found = passage_pulls(texts, self._read, self.model, self.dimensions)
        return {
            name: Pulls(values, np.zeros(len(texts)), words, sentences)
            for name, (values, words, sentences) in found.items()
        }

    def languages_of(self, scores: pl.DataFrame) -> pl.Series:
        """Where a table has lost them, they count as not validated."""
        unknown = pl.repeat(None, len(scores), eager=True).alias("language")
        return scores.get_column("language", default=unknown).cast(pl.String).fill_null("und")

    @cached_property
    def _read(self) -> PassageReader:
        from hemicycle.models.static.passages import PassageReader

        return PassageReader(self.model.network.lexicon)


def measure_of(model: AnyModel, dimensions: Dimensions = None) -> Measure:
    asked = parse_dimensions(dimensions)
    if not isinstance(model, Model):
        return MultilingualMeasure(model, asked)
    if len(asked) > 1:
        raise HemicycleError(
            f"The model {Path(model.source).name!r} gives only the general position. For "
            f"{', '.join(asked[1:])}, use `model='multilingual'`, which reads German too."
        )
    return PartyMeasure(model)
