"""The report of `compare`."""

import polars as pl

from hemicycle.report import charts
from hemicycle.report.page import Report, Section
from hemicycle.report.positions import GROUP_INTERVALS, titled
from hemicycle.scoring.comparison import MIN_TEXTS_A_TOPIC
from hemicycle.scoring.dimensions import DIMENSIONS, POSITION, wording

_COLUMNS = ("difference", "low", "high")


def comparison_report(*tables: pl.DataFrame) -> Report:
    """Of the table by group, the one by topic, or both."""
    parts = [
        _by_dimension(own) for own in sorted(tables, key=lambda own: "sentence" not in own.columns)
    ]
    sections = [
        section
        for dimension in DIMENSIONS
        for own in parts
        if dimension in own
        for section in _sections(own[dimension], dimension)
    ]
    return Report("A comparison of positions", sections, GROUP_INTERVALS)


def _by_dimension(table: pl.DataFrame) -> dict[str, pl.DataFrame]:
    """The user's own groups may be called `dimension` too."""
    if "dimension" not in table.columns[1:] or not set(table["dimension"]) <= set(DIMENSIONS):
        return {POSITION: table}
    return {own["dimension"][0]: own.drop("dimension") for own in table.partition_by("dimension")}


def _sections(table: pl.DataFrame, dimension: str) -> list[Section]:
    axis = "Difference from the reference: further {} (-) or {} (+)".format(
        *wording(dimension).directions
    )
    if "sentence" in table.columns:
        references = ", ".join(table["reference"].unique().sort())
        text = f"Differences from {references}, with 95% intervals."
        chart = charts.ranking(table, _COLUMNS, axis)
        return [
            Section(titled(dimension, "the differences"), text, chart, table.drop("sentence")),
            Section(
                titled(dimension, "in words"),
                table=table.remove(status="reference").select("sentence"),
            ),
        ]
    common = table.filter(pl.min_horizontal("n", "n_reference") >= MIN_TEXTS_A_TOPIC)
    text = f"The chart has the topics with {MIN_TEXTS_A_TOPIC} texts or more in both groups."
    chart = charts.ranking(common, _COLUMNS, axis) if len(common) else None
    return [Section(titled(dimension, "topic by topic"), text, chart, table)]
