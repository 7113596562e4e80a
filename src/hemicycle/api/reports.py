"""Reports on any result, and their parts for a front end.

A `Report` has `sections`, `methods` and `references`. A `Section` has a `name` that is the same
in every language, a `dimension`, a `heading`, a `text` in plain words, and may have a `table` and
a `chart`. A `Chart` gives `svg("wide")` or `svg("narrow")`, `png()`, `pdf()` and `csv()`.

In the SVG, each mark that stands for texts has an `aria-label`, and `data-keys`: a JSON object of
its row's key columns, whose values are strings or null, such as `{"outlet": "A", "month":
"2025-01-01"}` or `{"id": "SPD 2021"}`. A cell of topic shares adds its `topic`, a word has `term`,
and a histogram's bar has its two ends, as in `{"position": [0.1, 0.15]}`.
"""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import polars as pl

from hemicycle.api.groups import summarise
from hemicycle.errors import HemicycleError
from hemicycle.evaluation.transfer import TransferResults
from hemicycle.io.columns import as_tuple
from hemicycle.io.frames import Frame, as_table
from hemicycle.io.replication.recording import recorded
from hemicycle.io.writing import check_report
from hemicycle.report import comparisons, groups, scales, studies, tables, texts, topics
from hemicycle.report.chart import Chart, Size
from hemicycle.report.experts import expert_sections
from hemicycle.report.facts import ScoringFacts, days_in
from hemicycle.report.methods import model_name
from hemicycle.report.page import Report, Section
from hemicycle.report.plots.labels import key_columns
from hemicycle.scaling.result import Scale
from hemicycle.scoring.calibration import Calibration
from hemicycle.scoring.contrast import sample_scored
from hemicycle.scoring.dimensions import Dimensions
from hemicycle.scoring.frames import ScoredTable
from hemicycle.scoring.grouping import Grouping, Period
from hemicycle.scoring.loading import ModelChoice, open_any_model
from hemicycle.scoring.summary import check_band
from hemicycle.sweeps.sensitivity.analysis import Sensitivity
from hemicycle.text.translator import Locale, Translator, translator

__all__ = [
    "Chart",
    "Locale",
    "Report",
    "Section",
    "Size",
    "column_labels",
    "make_report",
    "spreadsheet_csv",
    "text_section",
    "translated",
    "value_labels",
]


@recorded()
def make_report(
    result: Frame | Scale | Sensitivity | Calibration | TransferResults,
    path: str | Path | None = None,
    *,
    charts: str | Path | None = None,
    locale: Locale = "en",
    credit: str | None = None,
    command: str | None = None,
    scores: Frame | None = None,
    by: str | Sequence[str] = (),
    every: Period | None = None,
    window: int = 1,
    between: tuple[float, float] | None = None,
    model: ModelChoice | None = None,
    dimensions: Dimensions = None,
    text_column: str | None = None,
) -> Report:
    """Make one page with a result's charts, what they mean, their numbers and the methods.

    Args:
        result: The result of `score`, `summarise`, `compare`, `code_topics`, `scale`,
            `fit_scale`, `sensitivity`, `calibrate` or `evaluate`. Positions with a column `expert`
            are also drawn against it.
        path: An HTML file to write. It has no scripts and works offline.
        charts: A folder to write each chart to, as SVG, PNG and PDF, with its data as CSV.
        locale: The reader's language, "en" or "de".
        credit: The source of the texts, for the line under each chart.
        command: The command that repeats the analysis, to show at the end.
        scores: For the result of `summarise` or `compare`, the result of `score` behind it. The
            report then names the dates, the exclusions and the model.
        by, every: For the result of `score`, the groups to show, as in `summarise`.
        window: As in `summarise`, also for its result.
        between: For the result of `score`, the band whose terms to show. The default is each third.
        model: The model that made the scores, unless that is "fast" or "multilingual". Any other
            model is refused.
        dimensions: For the result of `score`, those to show. The default is all that it has. For
            that of `summarise`, two that are to be drawn against each other.
        text_column: The scores' column of texts, unless its name is obvious.

    Returns:
        The report, which a notebook shows. Its `html()` gives the page as text, `methods` the
        paragraph, and each of its `sections` may have a `chart` with `svg()`, `png()`, `pdf()` and
        `csv()`.

    Examples:
        >>> scores = hemicycle.score(hemicycle.read("examples/commentaries.csv"))
        >>> "Der Bewahrer" in hemicycle.make_report(scores, "outlets.html", by="outlet").html()
        True
    """
    check_report(path, charts)
    t, loaded = translator(locale), None if model is None else open_any_model(model)
    if isinstance(result, Scale):
        report = scales.scale_report(t, result)
    elif isinstance(result, Calibration):
        report = studies.calibration_report(t, result)
    elif isinstance(result, Sensitivity):
        report = studies.sensitivity_report(t, result)
    elif isinstance(result, TransferResults):
        report = studies.transfer_report(t, result)
    elif {"political", "position", "status"} <= set((table := as_table(result)).columns):
        check_band(between)
        grouping = Grouping(as_tuple(by), every, window=window)
        report = _of_scores(
            t, ScoredTable(table, loaded, dimensions), grouping, between, text_column
        )
    else:
        scored = None if scores is None else ScoredTable(as_table(scores), loaded)
        facts = ScoringFacts.of_scores(scored, text_column, Grouping()) if scored else None
        report = _of_summary(t, table, window, facts, as_tuple(dimensions))
    report = report.signed(credit, command)
    report.write(path, charts)
    return report


def text_section(
    scores: Frame,
    model: ModelChoice | None = None,
    locale: Locale = "en",
    credit: str | None = None,
) -> Section:
    """One text's half circle or profile, and its reading. Without a position, it says why."""
    t, table = translator(locale), as_table(scores)
    scored = ScoredTable(table, None if model is None else open_any_model(model))
    measure = scored.measure(table[scored.rows(None).text_column])
    section = texts.position_section(t, table, measure.model, measure.dimensions)
    basis = t("page.model", name=model_name(t, measure.model))
    return Report("", [section], "", t, basis).signed(credit, None).sections[0]


def column_labels(columns: Sequence[str], locale: Locale) -> dict[str, str]:
    """What a reader calls each column. One that is not ours keeps its name."""
    return tables.column_labels(translator(locale), columns)


def value_labels(column: str, locale: Locale) -> dict[str, str]:
    """What a reader calls the values of `status`, `topic`, `dimension`, `party` or a flag."""
    return tables.value_labels(translator(locale), column)


def translated(table: pl.DataFrame, locale: Locale) -> pl.DataFrame:
    """With those labels in place."""
    return tables.translated(table, translator(locale))


def spreadsheet_csv(table: pl.DataFrame, locale: Locale) -> bytes:
    """A file that Excel opens in columns in that language. It runs no cell as a formula."""
    return tables.spreadsheet_csv(table, translator(locale))


def _of_scores(
    t: Translator,
    scored: ScoredTable,
    grouping: Grouping,
    band: tuple[float, float] | None,
    text_column: str | None,
) -> Report:
    table, rows = scored.table, scored.rows(text_column)
    measure, means = scored.measure(table[rows.text_column]), None
    if grouping.by or grouping.every:
        means = summarise(
            table,
            grouping.by,
            every=grouping.every,
            window=grouping.window,
            text_column=text_column,
            model=measure.model,
            dimensions=measure.dimensions,
        )
    sample = sample_scored([rows], Grouping(grouping.by), table.columns[0] == "file")
    facts = ScoringFacts(Counter(table["status"]), measure.model, days_in([table], grouping))
    return texts.score_report(t, sample, facts, means, grouping.window, band, measure, table)


def _of_summary(
    t: Translator,
    table: pl.DataFrame,
    window: int,
    facts: ScoringFacts | None,
    dimensions: Sequence[str],
) -> Report:
    names = set(table.columns)
    if {"n", "n_scored", "position"} <= names:
        return groups.groups_report(t, table, window, facts, dimensions)
    if {"difference", "low", "high"} <= names:
        return comparisons.comparison_report(t, facts, table)
    if {"id", "position", "se"} <= names:
        return scales.estimates_report(t, table)
    if {"position", "expert"} <= names:
        sections = expert_sections(t, table, key_columns(table))
        return Report(t("experts.title"), sections, t("methods.unknown_method"), t)
    if {"n", "rile"} <= names:
        return topics.topics_report(t, table)
    if {"topic", "status"} <= names:
        return topics.units_report(t, table)
    if {"test", "measure"} <= names:
        return studies.evaluation_report(t, table, {})
    raise HemicycleError("This table is no result of hemicycle's, or has lost some of its columns.")
