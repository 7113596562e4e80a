"""Colours, sizes and labels that the charts share."""

from typing import Any

import altair as alt
import polars as pl

from hemicycle.io.cells import as_flat
from hemicycle.parties import germany
from hemicycle.scoring.dimensions import POSITION, wording

Chart = Any
"""Altair has no one type for plain, layered and faceted charts."""

MAX_ROWS = 60

WIDTH, INK, GREY = 440, "#1f3a5f", "#777777"
ADJUSTED = "#c2570c"
SPECTRUM = wording(POSITION).en.axis


def key_line(text: str) -> alt.Title:
    return alt.Title(text, color=ADJUSTED, fontSize=11, fontWeight="normal", anchor="start")


def row_labels(table: pl.DataFrame) -> pl.Series:
    """The columns before `n`, or else the first."""
    return joined_labels(
        table.select(table.columns[: table.columns.index("n") if "n" in table.columns else 1])
    )


def joined_labels(keys: pl.DataFrame) -> pl.Series:
    texts = (as_flat(key).cast(pl.String).fill_null("(none)") for key in keys)
    return pl.select(
        pl.concat_str(texts, separator=", ").str.replace_all(r"\p{Cc}", " ")
    ).to_series()


def party_colours(labels: pl.Series) -> pl.Series:
    """A label such as "SPD 2021" has its party's."""
    american = {"D": "#2166ac", "Democratic": "#2166ac", "R": "#d6604d", "Republican": "#d6604d"}
    names = labels.str.replace(r",? \d+$", "")
    found = ((germany().find(name), name) for name in names)
    return pl.Series(
        [party.colour if party else american.get(name, INK) for party, name in found],
        dtype=pl.String,
    )
