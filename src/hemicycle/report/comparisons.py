"""The report of `compare`."""

from dataclasses import replace

import polars as pl

from hemicycle.report.chart import Chart
from hemicycle.report.facts import ScoringFacts
from hemicycle.report.groups import titled
from hemicycle.report.methods import group_methods, scoring_basis, scoring_methods
from hemicycle.report.page import Report, Section
from hemicycle.report.plots.estimates import estimates
from hemicycle.report.plots.labels import shortened
from hemicycle.report.plots.rankings import ranking
from hemicycle.scoring.comparison import MIN_OVERLAP, MIN_TEXTS_A_TOPIC
from hemicycle.scoring.dimensions import DIMENSIONS, POSITION, wording
from hemicycle.text.translator import Translator, sentences

_WIDEST = (-2, 2)
_MOST_REFERENCES = 4


def comparison_report(t: Translator, facts: ScoringFacts | None, *tables: pl.DataFrame) -> Report:
    """Of the table by group, the one by topic, or both."""
    parts = [
        _by_dimension(own) for own in sorted(tables, key=lambda own: "sentence" not in own.columns)
    ]
    named = (own["reference"] for own in tables if "sentence" in own.columns)
    references = shortened(sorted({name for own in named for name in own}), 40)
    if not 0 < len(references) <= _MOST_REFERENCES:
        references = [t("compare.own_reference")]
    sections = [
        section
        for dimension in DIMENSIONS
        for own in parts
        if dimension in own
        for section in _sections(t, own[dimension], dimension, references)
    ]
    methods = [
        scoring_methods(t, facts) if facts else t("methods.unknown_texts"),
        group_methods(t, facts),
        t("methods.compared", overlap=MIN_OVERLAP),
    ]
    return Report(t("compare.title"), sections, sentences(methods), t, scoring_basis(t, facts))


def _by_dimension(table: pl.DataFrame) -> dict[str, pl.DataFrame]:
    """The user's own groups may be called `dimension` too."""
    if "dimension" not in table.columns[1:] or not set(table["dimension"]) <= set(DIMENSIONS):
        return {POSITION: table}
    return {own["dimension"][0]: own.drop("dimension") for own in table.partition_by("dimension")}


def _sections(
    t: Translator, table: pl.DataFrame, dimension: str, names: list[str]
) -> list[Section]:
    title = titled(t, dimension, t("compare.from", names=names))
    if "sentence" not in table.columns:
        heading = titled(t, dimension, t("compare.by_topic"))
        common = table.filter(pl.min_horizontal("n", "n_reference") >= MIN_TEXTS_A_TOPIC)
        title = f"{title}, {t('compare.by_topic')}"
        chart = _chart(t, common, dimension, title)
        text = t("compare.topics_reading", n=MIN_TEXTS_A_TOPIC)
        if chart and len(common) < len(table):
            rest = t("compare.rare", n=len(table) - len(common), least=MIN_TEXTS_A_TOPIC)
            chart = replace(chart, note=sentences([chart.note, rest]))
        return [Section(heading, text, chart, table, "differences-by-topic", dimension)]
    others = table.remove(status="reference")
    chart = _chart(t, others, dimension, title)
    heading, in_words = (titled(t, dimension, t(f"compare.{k}")) for k in ("heading", "in_words"))
    text = t("compare.reading", names=names)
    return [
        Section(heading, text, chart, table.drop("sentence"), "differences", dimension),
        Section(in_words, "", None, others.select("sentence"), "sentences", dimension),
    ]


def _chart(t: Translator, table: pl.DataFrame, dimension: str, title: str) -> Chart | None:
    if not table["difference"].count():
        return None
    below, above = wording(dimension).directions[t.locale]
    rows = estimates(t, table, ("difference", "low", "high"), span=_WIDEST)
    rows = rows.with_columns(table["n"], pl.col("vague") | (table["n"] == 1))
    firm = rows.filter(~pl.col("vague"))
    ends = pl.concat([rows["value"], firm["low"], firm["high"]]).drop_nulls()
    reach = max([0.1, *ends.abs()])
    axis, span = t("compare.axis", below=below, above=above), (-1.05 * reach, 1.05 * reach)
    chart = ranking(t, rows, title, axis, t("columns.difference"), span)
    return replace(chart, subtitle=t("count.compared", n=rows.drop_nulls("value")["n"].sum()))
