"""The report of `topics`."""

from dataclasses import replace

import polars as pl

from hemicycle.report.page import Report, Section
from hemicycle.report.plots import grids, rankings
from hemicycle.report.plots.estimates import estimates
from hemicycle.text.translator import Translator, sentences
from hemicycle.topics.scheme import DOMAINS


def predictions_report(
    t: Translator, groups: pl.DataFrame, model: str, n_units: int, *, is_corrected: bool
) -> Report:
    """`model` is empty for one that has no folder."""
    name = model or t("methods.own_model")
    report = topics_report(t, groups, n_units)
    correction = t("methods.corrected" if is_corrected else "methods.not_corrected")
    methods = [report.methods, correction * bool(groups["rile"].count())]
    methods.append(t("methods.topic_model", name=name))
    return replace(report, methods=sentences(methods), basis=t("page.model", name=name))


def topics_report(t: Translator, groups: pl.DataFrame, n_units: int | None = None) -> Report:
    n = int(groups["n"].sum())
    coded, parts = t("topics.coded", n=n, all=n_units or n), [t("topics.meaning")]
    if n:
        means = groups.select((pl.col(list(DOMAINS)) * pl.col("n")).sum() / n).row(0, named=True)
        largest = max(means, key=means.__getitem__)
        parts.append(t("topics.largest", topic=t(f"domains.{largest}"), share=means[largest]))
    chart, text = grids.topic_shares(t, groups), sentences([coded, *parts, t("topics.trust")])
    sections = [Section(chart.title, text, chart, groups, "topics")]
    methods = [t("methods.topics"), coded, t("methods.shares")]
    if groups["rile"].count():
        rows = estimates(t, groups, ("rile", "rile_low", "rile_high"))
        chart = rankings.ranking(t, rows, t("topics.rile"), t("topics.rile_axis"), "RILE")
        chart = replace(chart, subtitle=t("count.units", n=n))
        sections.append(Section("RILE", t("topics.rile_reading"), chart, name="rile"))
        methods.append(t("methods.rile"))
    return Report(t("topics.title"), sections, sentences(methods), t)


def units_report(t: Translator, units: pl.DataFrame) -> Report:
    counts = units["topic"].drop_nulls().value_counts(sort=True, name="n")
    n, heading = counts["n"].sum(), t("topics.likeliest")
    chart = rankings.bars(t, counts, "n", heading, t("topics.units"))
    coded = t("topics.coded", n=n, all=len(units))
    chart, text = replace(chart, subtitle=t("count.units", n=n)), f"{coded} {t('topics.trust')}"
    methods = sentences([t("methods.topics"), coded, t("methods.likeliest")])
    return Report(t("topics.title"), [Section(heading, text, chart, counts, "topics")], methods, t)
