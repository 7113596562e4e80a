"""Estimates with their intervals, in the one form that all charts of them take."""

from collections.abc import Sequence

import polars as pl

from hemicycle.report.plots.labels import key_columns, row_keys, row_labels
from hemicycle.report.plots.marks import UNIT, Row, Span, colour_of
from hemicycle.report.tables import column_label, distinct
from hemicycle.scoring.dimensions import POSITION, column_of
from hemicycle.text.translator import Translator


def estimates(
    t: Translator,
    table: pl.DataFrame,
    columns: Sequence[str] = ("position", "low", "high"),
    keys: Sequence[str] | None = None,
    span: Span | None = None,
    names: Sequence[str] | None = None,
) -> pl.DataFrame:
    """The `label`, `keys`, `value`, `low` and `high` of each row. `names` make other labels.

    A row is `vague` if its interval fills the whole span, or if it lacks one that others have.
    """
    keys = key_columns(table) if keys is None else keys
    value, low, high = (table[name].cast(pl.Float64).fill_nan(None) for name in columns)
    is_vague = (low.is_null() | high.is_null()) & bool(span or low.count())
    if span:
        is_vague |= (low <= span[0]) & (high >= span[1])
    named = {"label": row_labels(t, table, names or keys), "keys": row_keys(table, keys)}
    return pl.DataFrame(named | {"value": value, "low": low, "high": high, "vague": is_vague})


def group_estimates(t: Translator, groups: pl.DataFrame, dimension: str) -> pl.DataFrame:
    """Of a result of `summarise`. They also have the `n` of texts with a value.

    One long text has an interval, as a programme does. Unless most groups are such, it is vague
    all the same, or it would look surer than a group of several articles.
    """
    columns = (dimension, column_of(dimension, "low"), column_of(dimension, "high"))
    n = groups["n_scored" if dimension == POSITION else column_of(dimension, "n")]
    rows = estimates(t, groups, columns, span=UNIT).with_columns(n=n.fill_null(0))
    is_single = (rows["n"] == 1) | (groups.get_column("n_distinct", default=n) == 1).fill_null(
        False
    )
    are_programmes = (is_single & ~rows["vague"]).sum() > rows["value"].count() / 2
    return rows if are_programmes else rows.with_columns(pl.col("vague") | is_single)


def described(t: Translator, row: Row, label: str | None = None) -> Row:
    """With its `colour`, and the `description` that a screen reader gives."""
    kind = "vague" if row["vague"] else "plain" if row["low"] is None else "interval"
    words = t(f"mark.{kind}", **row | {"label": label or row["label"]})
    words += f", {t('count.texts', n=row['n'])}" if "n" in row else ""
    return row | {"description": words, "colour": colour_of(row["label"])}


def interval_legend(t: Translator, rows: pl.DataFrame, point: str) -> list[str]:
    entries = {
        f"● {point}": not rows["vague"].all(),
        t("legend.interval"): rows.filter(~pl.col("vague"))["low"].count(),
        t("legend.vague"): rows["vague"].any(),
    }
    return [entry for entry, is_used in entries.items() if is_used]


def for_export(t: Translator, rows: pl.DataFrame, value: str) -> pl.DataFrame:
    """`value` is the header of that column."""
    names = [n for n in ("low", "high", "adjusted", "n") if n in rows.columns and rows[n].count()]
    headers = distinct([t("columns.label"), value, *(column_label(t, own) for own in names)])
    return pl.DataFrame(dict(zip(headers, rows.select("label", "value", *names), strict=True)))
