"""Estimates beside the experts', for any table that has a column `expert`."""

from collections.abc import Sequence

import polars as pl

from hemicycle.experts.validity import expert_pairs, rated_dimensions, validity_table
from hemicycle.report.page import Section
from hemicycle.report.plots import scatter
from hemicycle.report.plots.estimates import estimates
from hemicycle.report.plots.marks import Span
from hemicycle.report.tables import labels_of
from hemicycle.scoring.dimensions import POSITION, column_of
from hemicycle.text.translator import Translator, sentences


def expert_sections(
    t: Translator, table: pl.DataFrame, keys: Sequence[str] = (), span: Span | None = None
) -> list[Section]:
    """A figure for each dimension, with the correlations as its numbers."""
    if not (dimensions := _compared(table)):
        return []
    validity, sections = validity_table(table, keys), []
    for dimension in dimensions:
        pairs = expert_pairs(table, dimension, keys)
        varying = [name for name in ("country", "year") if pairs[name].n_unique() > 1]
        span_of_ends = span if pairs["low"].count() else None
        rows = estimates(t, pairs, keys=["name", *varying], span=span_of_ends)
        rows = rows.with_columns(pairs["expert"], pairs["name"])
        n = len(rows.drop_nulls(["value", "expert"]))
        own = validity.filter(dimension=dimension).drop("dimension")
        subtitle, reading = t("count.positions", n=n), t("experts.too_few")
        for found in own.filter(within="all").drop_nulls("low").iter_rows(named=True):
            subtitle, reading = t("experts.subtitle", **found), t("experts.reading", **found)
        axis = t("scale.position_axis") if dimension == POSITION else labels_of(t, dimension).label
        chart = scatter.against_experts(t, rows, axis, subtitle)
        heading = chart.title if dimension == POSITION else f"{axis}: {chart.title}"
        within = pl.col("within").replace(t.names("within"))
        numbers = own.select(within, "group", "r", "low", "high", pairs="n") if len(own) else None
        sections.append(Section(heading, reading, chart, numbers, "experts", dimension))
    return sections


def expert_methods(t: Translator, table: pl.DataFrame, sources: Sequence[str] = ()) -> str:
    key = "methods.dated_experts" if "expert_year" in table.columns else "methods.experts"
    parts = [t(key), *(t(f"methods.{name}") for name in sources), t("methods.expert_interval")]
    return sentences(parts) * bool(_compared(table))


def _compared(table: pl.DataFrame) -> list[str]:
    return [
        name
        for name in rated_dimensions(table)
        if table[expert := column_of(name, "expert")].dtype.is_numeric()
        and len(table.select(name, expert).fill_nan(None).drop_nulls())
    ]
