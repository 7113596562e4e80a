"""The report of `score`."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import combinations

import polars as pl

from hemicycle.errors import HemicycleError
from hemicycle.report.experts import expert_methods, expert_sections
from hemicycle.report.facts import ScoringFacts
from hemicycle.report.groups import group_sections, grouping_methods, plane_sections, titled
from hemicycle.report.methods import exclusions, scoring_basis, scoring_methods
from hemicycle.report.page import Report, Section
from hemicycle.report.plots import grids, texts
from hemicycle.report.plots.labels import key_columns
from hemicycle.report.plots.marks import UNIT, dimension_axis
from hemicycle.report.tables import labels_of
from hemicycle.scoring.contrast import Contrasts, thinned
from hemicycle.scoring.dimensions import POSITION
from hemicycle.scoring.loading import AnyModel
from hemicycle.scoring.measures import Measure
from hemicycle.scoring.model import Model
from hemicycle.text.translator import Translator, sentences

_ENOUGH_TEXTS = 10
_THIRDS = ((-1.0, -0.33), (-0.33, 0.33), (0.33, 1.0))
_SHOWN_CHARACTERS = 300
_TEXTS_FOR_TERMS = 5000  # Counting their words is the slowest part of a report.


def score_report(
    t: Translator,
    sample: pl.DataFrame,
    facts: ScoringFacts,
    groups: pl.DataFrame | None,
    window: int,
    band: tuple[float, float] | None,
    measure: Measure,
    rated: pl.DataFrame | None = None,
) -> Report:
    """`sample` has the texts with a position, or a sample of many.

    Without groups, `rated` may have every text's position beside the experts'.
    """
    facts = replace(facts, languages=sample.get_column("language", default=None))
    about = [
        t("methods.sample", n=sum(facts.statuses.values())),
        exclusions(t, facts.statuses),
        t("texts.purpose"),
        t("texts.sampled", n=len(sample)) * (len(sample) < facts.n_placed),
        t("texts.terms_sampled", n=_TEXTS_FOR_TERMS) * (len(sample) > _TEXTS_FOR_TERMS),
    ]
    sections = [Section(t("texts.heading"), sentences(about), name="texts")]
    sections += [] if groups is None else plane_sections(t, groups)
    contrasts = Contrasts(thinned(sample, _TEXTS_FOR_TERMS), measure.language)
    for dimension in measure.dimensions:
        sections += [] if groups is None else group_sections(t, groups, window, dimension)
        sections += _overview(t, sample, measure) if dimension == POSITION and len(sample) else []
        if sample[dimension].count() >= _ENOUGH_TEXTS:
            sections += _spread(t, sample, dimension, band, contrasts)
    if groups is not None:
        sections += expert_sections(t, groups, key_columns(groups), UNIT)
    elif rated is not None:
        sections += expert_sections(t, rated)
    methods = [
        scoring_methods(t, facts),
        expert_methods(t, rated, facts.expert_sources)
        if groups is None and rated is not None
        else "",
        "" if groups is None else grouping_methods(t, groups, window, facts),
        t("methods.terms") * any(own.name == "terms" for own in sections),
    ]
    return Report(t("groups.title"), sections, sentences(methods), t, scoring_basis(t, facts))


def position_section(
    t: Translator, scores: pl.DataFrame, model: AnyModel, dimensions: Sequence[str]
) -> Section:
    """The half circle, or the profile if the model has no parties, and what it says."""
    placed = scores.drop_nulls(POSITION)
    if placed.is_empty():
        reasons = t.names("no_position")
        text = sentences(reasons.get(own, "") for own in scores["status"].unique().sort())
        return Section(t("statuses.no_position").capitalize(), text, name="no-position")
    text = _reading(t, placed)
    if not isinstance(model, Model):
        chart = texts.profile(t, placed, dimensions)
        return Section(t("texts.profile"), f"{text} {t('texts.silent')}", chart, name="profile")
    means = placed.select(pl.col(list(model.angles)).mean()).row(0, named=True)
    party = max((p for p in model.system.parties if p.key in means), key=lambda p: means[p.key])
    approval = t("texts.approval", n=len(placed), party=party.name, share=means[party.key])
    chart = texts.half_circle(t, placed, model)
    return Section(t("texts.half_circle"), f"{text} {approval}", chart, name="half-circle")


def _reading(t: Translator, placed: pl.DataFrame) -> str:
    value = placed.select(pl.mean(POSITION)).item()
    if texts.is_uncertain(placed):
        return t("texts.uncertain", n=len(placed), value=value)
    side = labels_of(t, POSITION).poles[value > 0]
    return t("texts.position", n=len(placed), value=value, side=side)


def _overview(t: Translator, sample: pl.DataFrame, measure: Measure) -> list[Section]:
    sections = [position_section(t, sample, measure.model, measure.dimensions)]
    if len(sample) < _ENOUGH_TEXTS:
        text = pl.col("text")
        is_cut = text.str.len_chars() > _SHOWN_CHARACTERS
        start = pl.when(is_cut).then(text.str.head(_SHOWN_CHARACTERS) + "…").otherwise(text)
        table = sample.select(start, *measure.dimensions, "status")
        sections.append(Section(t("texts.each"), table=table, name="each-text"))
    elif isinstance(measure.model, Model):
        sections.append(_agreement(t, sample.select(measure.model.system.keys)))
    return sections


def _agreement(t: Translator, scores: pl.DataFrame) -> Section:
    """Of the scores themselves, as a moderate party's may never reach a half."""
    pairs = pl.concat(
        scores.select(party=pl.lit(one), other=pl.lit(other), r=pl.corr(one, other).fill_nan(None))
        for one, other in combinations(scores.columns, 2)
    )
    chart = replace(grids.agreement(t, pairs, "r"), subtitle=t("count.with_value", n=len(scores)))
    return Section(chart.title, t("texts.agreement_reading"), chart, pairs, "agreement")


def _spread(
    t: Translator,
    sample: pl.DataFrame,
    dimension: str,
    band: tuple[float, float] | None,
    contrasts: Contrasts,
) -> list[Section]:
    """The texts' values, and the terms of the band or the thirds. Further dimensions show two."""
    heading = titled(t, dimension, t("texts.all_positions"))
    chart = texts.histogram(t, sample[dimension], heading, dimension_axis(t, dimension), UNIT)
    sections = [Section(heading, t("texts.spread"), chart, None, "histogram", dimension)]
    for low, high in [band] if band else _THIRDS if dimension == POSITION else _THIRDS[::2]:
        with suppress(HemicycleError):  # The band has no texts, or all of them.
            terms = contrasts.of_band((low, high), dimension, n_terms=12, only_clear=True)
            heading = titled(t, dimension, t("texts.band", low=low, high=high))
            text, table = (t("texts.terms"), terms) if len(terms) else (t("texts.no_terms"), None)
            sections.append(Section(heading, text, None, table, "terms", dimension))
    return sections
