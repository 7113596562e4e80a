"""Reports on any result."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import polars as pl

from hemicycle.api.groups import summarise
from hemicycle.errors import HemicycleError
from hemicycle.evaluation.transfer import TransferResults
from hemicycle.io.columns import as_tuple
from hemicycle.io.frames import Frame, as_table
from hemicycle.io.writing import check_report
from hemicycle.report import comparisons, positions, studies
from hemicycle.report.charts import half_circle
from hemicycle.report.page import Report, Section, as_svg
from hemicycle.scaling.result import Scale
from hemicycle.scoring.calibration import Calibration
from hemicycle.scoring.contrast import sample_scored
from hemicycle.scoring.dimensions import Dimensions
from hemicycle.scoring.frames import ScoredTable
from hemicycle.scoring.grouping import Grouping, Period
from hemicycle.scoring.loading import ModelChoice, open_any_model
from hemicycle.scoring.summary import check_band
from hemicycle.sweeps.sensitivity.analysis import Sensitivity

__all__ = ["Report", "Section", "as_svg", "half_circle", "make_report"]


def make_report(
    result: Frame | Scale | Sensitivity | Calibration | TransferResults,
    path: str | Path | None = None,
    *,
    charts: str | Path | None = None,
    by: str | Sequence[str] = (),
    every: Period | None = None,
    window: int = 1,
    between: tuple[float, float] | None = None,
    model: ModelChoice | None = None,
    dimensions: Dimensions = None,
    text_column: str | None = None,
) -> Report:
    """Make one page with a result's charts, their numbers and a paragraph on the methods.

    Args:
        result: The result of `score`, `summarise`, `compare`, `code_topics`, `scale`,
            `fit_scale`, `sensitivity`, `calibrate` or `evaluate`.
        path: An HTML file to write. It has no scripts and works offline.
        charts: A folder to write each chart to, as SVG and PNG.
        by, every, window: For the result of `score`, the groups to show, as in `summarise`.
        between: For that result, the band whose terms to show. The default is each third.
        model: For that result, the model that made it, unless that is "fast" or "multilingual".
            Any other model is refused.
        dimensions: For that result, those to show. The default is all that it has.
        text_column: For that result, the column of texts, unless its name is obvious.

    Returns:
        The report, which a notebook shows. Its `html()` gives the page as text.

    Examples:
        >>> scores = hemicycle.score(hemicycle.read("examples/commentaries.csv"))
        >>> "Der Bewahrer" in hemicycle.make_report(scores, "outlets.html", by="outlet").html()
        True
    """
    check_report(path, charts)
    if isinstance(result, Scale):
        report = positions.scale_report(result)
    elif isinstance(result, Calibration):
        report = positions.calibration_report(result)
    elif isinstance(result, Sensitivity):
        report = studies.sensitivity_report(result)
    elif isinstance(result, TransferResults):
        report = studies.transfer_report(result)
    elif {"political", "position", "status"} <= set((table := as_table(result)).columns):
        check_band(between)
        scored = ScoredTable(table, None if model is None else open_any_model(model), dimensions)
        rows = scored.rows(text_column)
        measure, groups = scored.measure(table[rows.text_column]), None
        if by or every:
            groups = summarise(
                table,
                by,
                every=every,
                window=window,
                text_column=text_column,
                model=measure.model,
                dimensions=measure.dimensions,
            )
        sample = sample_scored([rows], Grouping(as_tuple(by)), table.columns[0] == "file")
        statuses = Counter(table["status"])
        report = positions.score_report(sample, statuses, groups, window, between, measure)
    else:
        report = _of_summary(table, window)
    report.write(path, charts)
    return report


def _of_summary(table: pl.DataFrame, window: int) -> Report:
    names = set(table.columns)
    if {"n", "n_scored", "position"} <= names:
        return positions.groups_report(table, window)
    if {"difference", "low", "high"} <= names:
        return comparisons.comparison_report(table)
    if {"id", "position", "se"} <= names:
        return positions.estimates_report(table)
    if {"n", "rile"} <= names:
        return studies.topics_report(table)
    if {"topic", "status"} <= names:
        return studies.units_report(table)
    if {"test", "measure"} <= names:
        return studies.evaluation_report(table, {})
    raise HemicycleError("This table is no result of hemicycle's, or has lost some of its columns.")
