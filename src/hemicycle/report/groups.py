"""The report of `summarise`: groups side by side, over time and on two dimensions."""

from collections.abc import Sequence

import polars as pl

from hemicycle.report.experts import expert_methods, expert_sections
from hemicycle.report.facts import ScoringFacts
from hemicycle.report.methods import (
    DRAWS,
    draw_methods,
    group_methods,
    scoring_basis,
    scoring_methods,
    year_span,
)
from hemicycle.report.page import Report, Section
from hemicycle.report.plots import rankings, scatter, series
from hemicycle.report.plots.estimates import group_estimates
from hemicycle.report.plots.labels import key_columns, shortened
from hemicycle.report.plots.marks import UNIT, dimension_axis
from hemicycle.report.scales import years_in
from hemicycle.report.tables import column_label, labels_of
from hemicycle.scoring.dimensions import POSITION
from hemicycle.scoring.grouping import INTERVALS
from hemicycle.scoring.summary import summary_dimensions
from hemicycle.text.translator import Translator, sentences

_MOST_NAMED = 6


def groups_report(
    t: Translator,
    groups: pl.DataFrame,
    window: int,
    facts: ScoringFacts | None,
    axes: Sequence[str] = (),
) -> Report:
    sections = plane_sections(t, groups, [own.strip() for own in ",".join(axes).split(",")])
    for dimension in summary_dimensions(groups):
        sections += group_sections(t, groups, window, dimension)
    sections += expert_sections(t, groups, key_columns(groups), UNIT)
    methods = [
        scoring_methods(t, facts) if facts else t("methods.unknown_texts"),
        grouping_methods(t, groups, window, facts),
    ]
    return Report(t("groups.title"), sections, sentences(methods), t, scoring_basis(t, facts))


def grouping_methods(
    t: Translator, groups: pl.DataFrame, window: int, facts: ScoringFacts | None
) -> str:
    names, period = _key_names(t, groups), _period_of(groups)
    dated = [
        own
        for key in key_columns(groups)
        if (own := years_in(groups[key].alias("key"))) is not None
    ]
    has_only_years = dated and not (facts and facts.days.count())
    return sentences(
        [
            t("methods.grouped", names=names) * bool(names),
            year_span(t, dated[0].dt.year().drop_nulls().to_list()) if has_only_years else "",
            t(f"window.{period}", n=window) + "." if period and window > 1 else "",
            group_methods(t, facts),
            t("methods.adjusted"),
            draw_methods(t, groups),
            expert_methods(t, groups, facts.expert_sources if facts else ()),
        ]
    )


def titled(t: Translator, dimension: str, heading: str) -> str:
    if dimension == POSITION:
        return heading[0].upper() + heading[1:]
    return f"{labels_of(t, dimension).label}: {heading}"


def plane_sections(t: Translator, groups: pl.DataFrame, axes: Sequence[str] = ()) -> list[Section]:
    """Of two `axes`, the first two further dimensions, or the position and the only one."""
    names = [name for name in summary_dimensions(groups) if groups[name].count()]
    if _period_of(groups) or not key_columns(groups) or len(names) < 2:
        return []
    x, y = axes if len(axes) == 2 else names[1:3] if len(names) > 2 else names
    chart = scatter.plane(t, groups, x, y)
    return [Section(chart.title, t("groups.plane_reading"), chart, name="plane")]


def group_sections(
    t: Translator, groups: pl.DataFrame, window: int, dimension: str
) -> list[Section]:
    keys, period, words = key_columns(groups), _period_of(groups), labels_of(t, dimension)
    others = [name for name in summary_dimensions(groups)[1:] if name != dimension]
    table = groups.drop(DRAWS, *others, *(f"^{name}_(low|high|n|flag|expert)$" for name in others))
    if dimension != POSITION:
        own = groups.select(f"^{dimension}(_(low|high|n|flag))?$")
        table = groups[:, : len(keys) + 1].hstack(own)
    side_by_side = t("groups.between", below=words.poles[0], above=words.poles[1])
    heading = titled(t, dimension, t("groups.over_time") if period else side_by_side)
    name, title = "trends" if period else "groups", chart_title(t, groups, dimension)
    rows = group_estimates(t, groups, dimension)
    if not rows["value"].count():
        text = t("groups.none_placed" if dimension == POSITION else "groups.silent")
        return [Section(heading, text, None, table, name, dimension)]
    if period:
        chart, text = series.trends(t, groups, dimension, title, window), _trend_reading(t, rows)
    else:
        chart = rankings.group_ranking(t, groups, dimension, title)
        text = _reading(t, rows, dimension)
    return [
        Section(heading, text, chart, table, name, dimension),
        *_timeline(t, groups, rows, dimension, title),
    ]


def chart_title(t: Translator, groups: pl.DataFrame, dimension: str) -> str:
    names = _key_names(t, groups)
    label = labels_of(t, dimension).label
    return t("groups.by" if names else "groups.of_all", label=label, names=names)


def _key_names(t: Translator, groups: pl.DataFrame) -> list[str]:
    """For running text, where English has no capitals."""
    labels = {name: column_label(t, name) for name in key_columns(groups)}
    return [name if label.lower() == name else label for name, label in labels.items()]


def _period_of(groups: pl.DataFrame) -> str | None:
    keys = key_columns(groups)
    is_dated = keys and keys[-1] in INTERVALS and groups[keys[-1]].dtype.is_temporal()
    return keys[-1] if is_dated else None


def _timeline(
    t: Translator, groups: pl.DataFrame, rows: pl.DataFrame, dimension: str, title: str
) -> list[Section]:
    """For groups by year. Shorter periods have too many points for one figure."""
    keys = key_columns(groups)
    for name in reversed(keys) if _period_of(groups) in (None, "year") else ():
        if (days := years_in(groups[name])) is None or days.drop_nulls().n_unique() < 2:
            continue
        others = [own for own in keys if own != name]
        if not others and _period_of(groups):
            break
        every = series.over_time(t, groups, rows, others, days)
        # Programmes come only in election years, but a year without articles is a gap.
        shows_gaps = bool(_period_of(groups)) and (rows["n"] > 1).sum() > len(rows) / 2
        axis = dimension_axis(t, dimension)
        chart = series.timeline(t, every, "year", title, axis, UNIT, shows_gaps=shows_gaps)
        heading = titled(t, dimension, t("groups.by_year"))
        return [Section(heading, t("groups.change"), chart, None, "timeline", dimension)]
    return []


def _reading(t: Translator, rows: pl.DataFrame, dimension: str) -> str:
    """Only an interval that leaves out the middle names a side."""
    rows, poles = rows.drop_nulls("value").sort("value"), labels_of(t, dimension).poles
    firm = rows.filter(~pl.col("vague"))
    sides = (firm.filter(pl.col("high") < 0), firm.filter(pl.col("low") > 0).reverse())
    parts = [t("groups.meaning", below=poles[0], above=poles[1])]
    for own, pole in zip(sides, poles, strict=True):
        parts.append(t("groups.side", n=len(own), names=_names(t, own), pole=pole) * bool(len(own)))
    undecided = firm.filter(pl.col("low") <= 0, pl.col("high") >= 0)
    for key, own in (("no_side", undecided), ("vague", rows.filter("vague"))):
        parts.append(t(f"groups.{key}", names=_names(t, own)) * bool(len(own)))
    return sentences([*parts, t("groups.trust"), t("groups.differences") * (len(rows) > 1)])


def _trend_reading(t: Translator, rows: pl.DataFrame) -> str:
    n_vague, n = rows.drop_nulls("value")["vague"].sum(), rows["value"].count()
    vague = t("groups.vague_points", n=n_vague, all=n) * bool(n_vague)
    return sentences([t("groups.trend_meaning"), vague, t("groups.trust"), t("groups.change")])


def _names(t: Translator, rows: pl.DataFrame) -> list[str]:
    labels = rows["label"].to_list()
    if len(labels) <= _MOST_NAMED + 1:
        return shortened(labels, 50)
    return [*shortened(labels[:_MOST_NAMED], 50), t("chart.others", n=len(labels) - _MOST_NAMED)]
