"""One text as the web app shows it: its scores, what they mean, its chart and its passages."""

from pathlib import Path

import polars as pl

from hemicycle.analyses.passages import MarkedPassage, passages_of
from hemicycle.api.reports import Locale, Size, text_section
from hemicycle.io.cells import series_of
from hemicycle.records import Record
from hemicycle.scoring.choice import ModelRequest
from hemicycle.scoring.dimensions import POSITION, Dimensions
from hemicycle.scoring.loading import ModelChoice
from hemicycle.scoring.model import Model
from hemicycle.scoring.scorer import Quotes
from hemicycle.scoring.task import score_texts

__all__ = ["ScoredText", "TextExplanation"]


class TextExplanation(Record):
    result: dict[str, str | float | None]
    """The columns of `hemicycle score`."""
    model: str
    language: str | None
    reading: str
    """What the result means, and how far to trust it."""
    svg: str | None
    parties: dict[str, str] | None = None
    """The name of each party that `result` has a score of."""
    sentences: list[MarkedPassage] | None = None
    """Nothing if the text has no position."""
    dimensions: dict[str, list[MarkedPassage]] = {}  # noqa: RUF012
    """The same for each further dimension on which it has a value."""


class ScoredText:
    def __init__(
        self,
        text: str | None,
        model: ModelChoice | None,
        dimensions: Dimensions,
        min_political: float,
        locale: Locale,
        quotes: Quotes = "include",
        credit: str | None = None,
    ) -> None:
        self._texts, self._quotes = series_of("text", [text]).cast(pl.String), quotes
        self._measure = measure = ModelRequest(model, dimensions).for_texts(self._texts)
        self._scores = score_texts(self._texts, measure, min_political=min_political, quotes=quotes)
        table = self._texts.to_frame().hstack(self._scores)
        self.section = text_section(table, measure.model, locale, credit)

    def explanation(self, size: Size) -> TextExplanation:
        result, model = self._scores.row(0, named=True), self._measure.model
        passages = {}
        if result[POSITION] is not None:
            (passages,) = passages_of(self._texts, self._measure, self._quotes)
        parties = model.system.parties if isinstance(model, Model) else ()
        return TextExplanation(
            result=result,
            model=Path(model.source).name,
            language=self._measure.languages_of(self._scores).item(),
            reading=self.section.text,
            svg=self.section.chart.svg(size) if self.section.chart else None,
            parties={party.key: party.name for party in parties if party.key in result} or None,
            sentences=passages.pop(POSITION, None),
            dimensions={name: own for name, own in passages.items() if result[name] is not None},
        )
