"""The views of an analysis. Each is a table of the command line's, with the report on it."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Literal

import polars as pl

from hemicycle.analyses.columns import check_metadata, grouping_of
from hemicycle.analyses.commands import command_for
from hemicycle.analyses.menu import ModelMenu
from hemicycle.analyses.records import Analysis, ViewSettings
from hemicycle.analyses.scores import StoredScores
from hemicycle.analyses.store import AnalysisFolder
from hemicycle.errors import HemicycleError
from hemicycle.io.columns import free_name
from hemicycle.records import refuse_unknown
from hemicycle.report.comparisons import comparison_report
from hemicycle.report.facts import ScoringFacts
from hemicycle.report.groups import groups_report
from hemicycle.report.page import Report, Section
from hemicycle.report.scales import label_columns, scale_report
from hemicycle.report.topics import predictions_report
from hemicycle.scaling.result import Scale
from hemicycle.scoring.comparison import ADJUSTMENTS, compare_groups
from hemicycle.scoring.dimensions import POSITION, column_of
from hemicycle.scoring.grouping import GroupedTexts, Grouping
from hemicycle.scoring.loading import MULTILINGUAL
from hemicycle.scoring.summary import summarise_groups
from hemicycle.text.translator import Locale, translator
from hemicycle.topics.scheme import DOMAINS

NumberFormat = Literal["count", "signed", "share"]


@dataclass(frozen=True)
class View:
    report: Report
    sections: list[Section]
    """Those of the report that the page shows."""
    table: pl.DataFrame
    keys: list[str]
    """The columns that say which texts a row stands for."""
    shown: dict[str, NumberFormat | None]
    """The columns that the page shows. Those without a format hold names or dates."""
    sentences: tuple[str, ...] = ()
    """The findings of a comparison, the clear ones first."""
    notes: tuple[str, ...] = ()
    """Warnings as the library words them, so that the page can name its own controls."""


@dataclass(frozen=True)
class ViewSource:
    """All that a view is made from. As long as it is the same, so is the view."""

    folder: AnalysisFolder
    analysis: Analysis
    settings: ViewSettings
    models: ModelMenu

    def __hash__(self) -> int:
        return hash((self.folder, self.settings))

    @property
    def stored(self) -> StoredScores:
        return StoredScores.of(self.folder, self.analysis)

    @property
    def grouping(self) -> Grouping:
        roles = self.analysis.roles.model_copy(update={"group": self.settings.by})
        return grouping_of(roles, self.stored.outcome.columns, self.settings.period)

    @property
    def job_result(self) -> Path | None:
        """For the views that take a job to make."""
        if self.settings.kind == "topics":
            return self.folder.topics(self.settings.topics_by)
        return self.folder.scale(self.settings) if self.settings.kind == "scale" else None

    def check(self) -> None:
        own, outcome = self.settings, self.stored.outcome
        check_metadata([own.by], outcome.columns)
        refuse_unknown(own.dimensions, outcome.dimensions, "`dimensions=` knows no")
        if own.kind in ("compare", "plane") and not (own.by or own.period):
            raise HemicycleError("This needs groups. Name their column with `by=`.")


@lru_cache(maxsize=4)
def view_of(source: ViewSource, locale: Locale) -> View:
    source.check()
    make = {"compare": _comparison, "topics": _topics, "scale": _scale}
    view = make.get(source.settings.kind, _means)(source, locale)
    command = command_for(source.analysis, source.settings, source.grouping, source.folder, locale)
    signed = replace(view.report, sections=view.sections).signed(source.analysis.credit, command)
    return replace(view, report=signed, sections=signed.sections)


def _facts(source: ViewSource, grouped: GroupedTexts) -> ScoringFacts:
    outcome, scoring, model = source.stored.outcome, source.analysis.scoring, None
    with suppress(HemicycleError):  # The numbers are stored. Only the model's description is lost.
        model = source.models.behind(outcome)
    languages = grouped.rows.drop_nulls(POSITION)[" language"].cast(pl.String)
    return ScoringFacts(
        outcome.statuses,
        model,
        grouped.rows["day"],
        languages,
        scoring.min_political,
        scoring.quotes,
    )


def _ends(dimension: str) -> dict[str, NumberFormat | None]:
    return dict.fromkeys((dimension, *(column_of(dimension, e) for e in ("low", "high"))), "signed")


def _keys_of(table: pl.DataFrame, grouping: Grouping) -> list[str]:
    return table.columns[: len(grouping.by) + bool(grouping.every)]


def _means(source: ViewSource, locale: Locale) -> View:
    own, grouping = source.settings, source.grouping
    grouped = source.stored.grouped(grouping)
    table, is_plane = summarise_groups(grouped, grouping), own.kind == "plane"
    axes = own.dimensions if is_plane else ()
    report = groups_report(translator(locale), table, 1, _facts(source, grouped), axes)
    if is_plane:
        sections = [section for section in report.sections if section.name == "plane"]
    else:
        kept = (s for s in report.sections if s.name in ("groups", "trends", "timeline"))
        sections = [section for section in kept if section.dimension == own.dimension]
    keys = _keys_of(table, grouping)
    shown: dict[str, NumberFormat | None] = {**dict.fromkeys(keys), "n": "count"}
    for name in own.dimensions:
        shown |= {"n_scored" if name == POSITION else f"{name}_n": "count", **_ends(name)}
    if own.dimensions == (POSITION,) and own.by:
        shown["adjusted"] = "signed"
    elif not is_plane and not grouping.every:
        table = table.sort(own.dimension, nulls_last=True, maintain_order=True)
    return View(report, sections, table, keys, shown)


def _comparison(source: ViewSource, locale: Locale) -> View:
    own, grouping = source.settings, source.grouping
    grouped = source.stored.grouped(grouping)
    asked = replace(grouped, dimensions=list(dict.fromkeys([POSITION, own.dimension])))
    table = compare_groups(asked, grouping, own.reference, ADJUSTMENTS, locale=locale)
    report = comparison_report(translator(locale), _facts(source, grouped), table)
    sections = [
        s for s in report.sections if (s.name, s.dimension) == ("differences", own.dimension)
    ]
    if own.dimension != POSITION:
        table = table.filter(dimension=own.dimension)
    keys = _keys_of(table, grouping)
    shown: dict[str, NumberFormat | None] = {**dict.fromkeys(keys), "n": "count"}
    shown |= dict.fromkeys(("raw_difference", "difference", "low", "high"), "signed")
    is_clear = (pl.col("low") * pl.col("high") > 0).fill_null(False)
    findings = table.remove(status="reference").sort(~is_clear, maintain_order=True)
    return View(report, sections, table, keys, shown, tuple(findings["sentence"]))


def _topics(source: ViewSource, locale: Locale) -> View:
    table = pl.read_parquet(source.folder.topics(source.settings.topics_by), glob=False)
    key = free_name(table.columns[0], ["topic"])  # A cell's keys have its topic under that name.
    table = table.rename({table.columns[0]: key})
    if not source.stored.has_column(source.settings.topics_by):  # All texts are one file's.
        table = table.with_columns(pl.lit(source.folder.inputs()[0]).alias(key))
    n_units = int(table["n"].sum())
    report = predictions_report(translator(locale), table, MULTILINGUAL, n_units, is_corrected=True)
    shown: dict[str, NumberFormat | None] = {key: None, "n": "count"}
    shown |= dict.fromkeys(DOMAINS, "share")
    return View(report, report.sections, table, [key], shown | _ends("rile"))


def _scale(source: ViewSource, locale: Locale) -> View:
    scale = Scale.load(source.folder.scale(source.settings))
    without_notes = replace(scale, provenance=scale.provenance.model_copy(update={"notes": ()}))
    report = scale_report(translator(locale), without_notes)
    sections = [section for section in report.sections if section.name != "word-map"]
    shown: dict[str, NumberFormat | None] = dict.fromkeys(label_columns(scale.positions))
    shown |= _ends(POSITION) | {"status": None}
    table = scale.positions.sort(POSITION, nulls_last=True, maintain_order=True)
    return View(report, sections, table, ["id"], shown, notes=scale.provenance.notes)
