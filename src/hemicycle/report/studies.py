"""The reports of `calibrate`, `evaluate` and `sensitivity`."""

from collections.abc import Mapping
from dataclasses import replace

import polars as pl

from hemicycle.evaluation.transfer import TransferResults
from hemicycle.report.methods import model_methods, model_name
from hemicycle.report.page import Report, Section
from hemicycle.report.plots import grids, rankings
from hemicycle.report.plots.estimates import estimates
from hemicycle.report.tables import distinct, value_labels
from hemicycle.scoring.calibration import Calibration
from hemicycle.scoring.model import Model, angle_table
from hemicycle.sweeps.sensitivity.analysis import Sensitivity
from hemicycle.text.translator import Translator, sentences

_TEST = ["model", "test", "language", "tested_on"]
_WITH_TERMS = ("test", "measure", "tested_on", "level", "corpus")


def _term(t: Translator, name: str) -> str:
    """Part by part, as in "mean position, SPD"."""
    known = t.names("study_terms")
    return ", ".join(known.get(part, part) for part in name.split(", "))


def _with_terms(t: Translator, table: pl.DataFrame) -> pl.DataFrame:
    return table.with_columns(
        table[name].replace({own: _term(t, own) for own in table[name].drop_nulls()})
        for name in _WITH_TERMS
        if name in table.columns
    )


def _worded(t: Translator, table: pl.DataFrame) -> pl.DataFrame:
    """The page translates the columns that other results have too."""
    known = t.names("study_columns")
    headers = distinct(known.get(name, name) for name in table.columns)
    return _with_terms(t, table).rename(dict(zip(table.columns, headers, strict=True)))


def calibration_report(t: Translator, result: Calibration) -> Report:
    heading, model = t("calibration.outlets"), result.model
    text = t(
        "calibration.reading", error=result.error("left_out"), r=result.correlation("left_out")
    )
    chart = rankings.calibration(t, result.outlets, heading)
    sections = [
        Section(heading, text, chart, _worded(t, result.outlets), "outlets"),
        Section(t("calibration.angles"), table=angle_table(result.angles), name="angles"),
    ]
    methods = [model_methods(t, model) if model else "", t("methods.fitted", n=len(result.outlets))]
    basis = t("page.model", name=model_name(t, model)) if model else ""
    return Report(t("calibration.title"), sections, sentences(methods), t, basis)


def transfer_report(t: Translator, found: TransferResults) -> Report:
    summary = _worded(t, found.summary)
    sections = [Section(t("transfer.accuracy"), t("transfer.meaning"), table=summary)]
    for key, cells in found.confusion.filter(level="domain").group_by(_TEST, maintain_order=True):
        classes = found.classes.filter(level="domain", **dict(zip(_TEST, key, strict=True)))
        classes = classes.with_columns(pl.col("class").replace(value_labels(t, "topic")))
        heading, chart = _term(t, ", ".join(key[1:])), grids.confusion(t, cells)
        chart = replace(chart, subtitle=f"{key[0]}, {heading}: {chart.subtitle}")
        text = t("transfer.reading", model=key[0])
        table = _worded(t, classes.drop(*_TEST, "level"))
        sections.append(Section(heading, text, chart, table, "confusion"))
    return Report(t("transfer.title"), sections, t("methods.transfer"), t)


def evaluation_report(t: Translator, table: pl.DataFrame, models: Mapping[str, Model]) -> Report:
    names = [name for name in table.columns[2:] if name != "n" and not name.startswith("n_")]
    values = table.unpivot(names, index=["test", "measure"], variable_name="model", value_name=" ")
    rows = values.select("test", "measure", *["model"] * (len(names) > 1), n=0, value=" ")
    cases = t("study_columns.n")
    shown = _worded(t, table).rename({f"n_{own}": f"{cases}, {own}" for own in names}, strict=False)
    sections = [
        Section(t("evaluation.results"), t("evaluation.reading"), table=shown, name="results")
    ]
    # A chart for each test, as their measures have different units.
    for (test,), own in rows.drop_nulls("value").group_by("test", maintain_order=True):
        heading = t("evaluation.test", name=_term(t, test))
        chart = rankings.bars(
            t, _with_terms(t, own.drop("test")), "value", heading, t("columns.value")
        )
        sections.append(Section(heading, chart=chart, name="overview"))
    methods = [t("methods.evaluated"), *(model_methods(t, model) for model in models.values())]
    basis = t("page.model", name=list(models)) if models else ""
    return Report(t("evaluation.title"), sections, sentences(methods), t, basis)


def sensitivity_report(t: Translator, found: Sensitivity) -> Report:
    def ranked(name: str, table: pl.DataFrame, columns: tuple[str, ...], least: int) -> Section:
        heading, axis = t(f"sensitivity.{name}"), t(f"sensitivity.{name}_axis")
        rows = estimates(t, table, columns)
        chart = rankings.ranking(t, rows, heading, axis, t("legend.estimate"), (least, 1))
        return Section(heading, t(f"sensitivity.{name}_reading"), chart, _worded(t, table), name)

    summary, heading = found.summary, t("sensitivity.order")
    order = rankings.bars(
        t, summary, "rank_stability", heading, t("sensitivity.order_axis"), (-1, 1)
    )
    sections = [
        ranked("icc", summary, ("icc", "icc_low", "icc_high"), 0),
        Section(heading, t("sensitivity.order_reading"), order, name="order"),
    ]
    if summary["validity"].count():
        own = ranked("validity", summary, ("validity", "validity_low", "validity_high"), -1)
        legend = [f"● {t('legend.mean')}", t("legend.range")]
        chart = own.chart and replace(own.chart, legend=legend)
        sections.append(replace(own, chart=chart, table=_worded(t, found.validity)))
    explained = summary.drop_nulls("main_parameter")
    for method, main, fit in explained.select("method", "main_parameter", "adjusted_r2").rows():
        shares = found.shares.filter(method=method).drop("method")
        own = ranked("shares", shares, ("share", "low", "high"), 0)
        heading = f"{method}: {own.heading}"
        text = f"{t('sensitivity.explained', share=max(fit or 0, 0))} {own.text}"
        chart = own.chart and replace(own.chart, title=heading)
        sections.append(replace(own, heading=heading, text=text, chart=chart))
        places = found.landscapes.filter(method=method, parameter=main.split(" + ")[0])
        corpus = places["corpus"].mode().min()
        heading = t("sensitivity.landscape", method=method, parameter=main)
        chart = rankings.landscape(t, places.filter(corpus=corpus), heading)
        chart = replace(chart, subtitle=t("sensitivity.corpus", name=_term(t, str(corpus))))
        sections.append(
            Section(heading, t("sensitivity.landscape_reading"), chart, name="landscape")
        )
    return Report(t("sensitivity.title"), sections, t("methods.sensitivity"), t)
