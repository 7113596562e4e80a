"""The tables that the multilingual model learns from."""

from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from hemicycle.errors import HemicycleError
from hemicycle.io.columns import ColumnSpec, as_numbers, as_truths
from hemicycle.io.frames import Table
from hemicycle.io.limits import as_texts
from hemicycle.io.reading import read_table
from hemicycle.io.text_column import texts_of
from hemicycle.records import refuse_unknown
from hemicycle.scoring.dimensions import DIMENSIONS
from hemicycle.text.documents import as_ids
from hemicycle.text.normalisation import normalise
from hemicycle.topics.dataset import read_coded
from hemicycle.training.data import read_political
from hemicycle.training.multilingual.examples import everyday_texts, own_statements

CASE = ("country", "party", "year", "genre", "government")

_MIN_COUNTRIES = 2


@dataclass(frozen=True)
class Sources:
    """Rows that are marked `is_held` are never trained on."""

    texts: pl.DataFrame
    coded: pl.DataFrame
    translations: pl.DataFrame
    political: pl.DataFrame
    words: pl.DataFrame | None

    def all_texts(self) -> pl.DataFrame:
        """Those whose words get vectors."""
        tables = (self.texts.filter(~pl.col("is_held")), self.coded.filter(~pl.col("is_held")))
        return pl.concat(
            [
                *(own.select("text", "language", is_own=False) for own in tables),
                self.translations.select("text", "language", is_own=False),
                own_statements().select("text", "language", is_own=True),
            ]
        )


def read_sources(
    texts: Table,
    coded: Table,
    translations: Table,
    political: Table | None,
    words: Table | None,
    held_out: Sequence[str],
) -> Sources:
    is_held = pl.col("country").is_in(held_out).fill_null(False)
    parties = read_party_texts(texts).with_columns(is_held=is_held)
    refuse_unknown(held_out, parties["country"].unique().sort(), "`held_out=` names no country")
    for name in DIMENSIONS:
        if parties.filter(~is_held).drop_nulls(name)["country"].n_unique() < _MIN_COUNTRIES:
            raise HemicycleError(f"{name!r} needs positions in {_MIN_COUNTRIES} countries or more.")
    labelled = [] if political is None else [read_political(political).select("text", "political")]
    return Sources(
        parties,
        read_coded(coded).with_columns(is_held=is_held),
        _with_texts(read_table(translations), ("source", "id", "language")),
        pl.concat([everyday_texts(), *labelled]).with_columns(
            is_held=pl.int_range(pl.len()) % 5 == 0
        ),
        None if words is None else _frequencies(read_table(words, ColumnSpec(("word",)))),
    )


def read_party_texts(source: Table) -> pl.DataFrame:
    """Texts with their party's position on each dimension, as far as the experts gave one."""
    table = read_table(source)
    numbers = [as_numbers(_column(table, name)).alias(name) for name in ("year", *DIMENSIONS)]
    for column in numbers[1:]:
        if (column.abs() > 1).any():
            raise HemicycleError(f"The column {column.name!r} must run from -1 to +1.")
    government = as_truths(_column(table, "government")).alias("government")
    found = _with_texts(table, ("language", "country", "party", "genre"))
    return found.with_columns(*numbers, government).cast({"year": pl.Int64})


def _with_texts(table: pl.DataFrame, names: Sequence[str]) -> pl.DataFrame:
    columns = {name: as_ids(_column(table, name)) for name in names}
    return pl.DataFrame(columns | {"text": normalise(as_texts(texts_of(table))).fill_null("")})


def _frequencies(table: pl.DataFrame) -> pl.DataFrame:
    return pl.DataFrame(
        {
            "word": as_ids(_column(table, "word")).str.to_lowercase(),
            "frequency": as_numbers(_column(table, "frequency")),
            "language": as_ids(_column(table, "language")),
        }
    ).drop_nulls()


def _column(table: pl.DataFrame, name: str) -> pl.Series:
    return ColumnSpec((name,)).gather(table)
