"""What a report says of the texts and the model behind some scores. It loads at once."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Self

import polars as pl

from hemicycle.errors import HemicycleError
from hemicycle.io.columns import DATE
from hemicycle.io.dates import as_dates, day_texts
from hemicycle.io.filtering import RowFilter
from hemicycle.scoring.dimensions import POSITION
from hemicycle.scoring.frames import ScoredTable
from hemicycle.scoring.grouping import Grouping
from hemicycle.scoring.loading import AnyModel

PLACED = ("ok", "uncertain")


@dataclass(frozen=True)
class ScoringFacts:
    statuses: Mapping[str, int]
    model: AnyModel | None
    days: pl.Series
    languages: pl.Series | None = None
    min_political: float | None = None
    quotes: str = "include"
    where: RowFilter | None = None
    expert_sources: Sequence[str] = ()

    @property
    def n_placed(self) -> int:
        return sum(self.statuses.get(status, 0) for status in PLACED)

    @classmethod
    def of_scores(
        cls,
        scored: ScoredTable,
        text_column: str | None,
        grouping: Grouping,
        where: RowFilter | None = None,
    ) -> Self:
        """A model is named only if it gives these scores again."""
        table, model, languages = scored.table, None, None
        with suppress(HemicycleError):
            rows = scored.rows(text_column)
            model = scored.measure(table[rows.text_column]).model
            languages = rows.results.drop_nulls(POSITION).get_column("language", default=None)
        found = scored.scores[POSITION].is_null().replace_strict({True: "no_position", False: "ok"})
        statuses = table["status"] if {"political", "status"} <= set(table.columns) else found
        return cls(Counter(statuses), model, days_in([table], grouping), languages, where=where)


def days_in(tables: Iterable[pl.DataFrame], grouping: Grouping) -> pl.Series:
    """The distinct dates. There are none unless all can be read."""
    chosen = grouping.date_column
    with suppress(HemicycleError):
        written = pl.concat(DATE.gather(own, chosen).unique() for own in tables)
        return as_dates(day_texts(written.unique()), grouping.date_order)
    return pl.Series(dtype=pl.Date)
