"""The report of `scale`, and of any estimates beside the experts'."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date

import polars as pl

from hemicycle.experts.names import names_and_years
from hemicycle.io.columns import DATE, OUTLET, PARTY
from hemicycle.report.experts import expert_methods, expert_sections
from hemicycle.report.methods import DRAWS, draw_methods, exclusions, selection, year_span
from hemicycle.report.page import Report, Section
from hemicycle.report.plots import rankings, series, texts, words
from hemicycle.report.plots.estimates import estimates
from hemicycle.report.plots.labels import shortened
from hemicycle.scaling.estimator import Method
from hemicycle.scaling.methods import method_named
from hemicycle.scaling.result import Provenance, Scale, StudyDesign
from hemicycle.text.documents import METADATA
from hemicycle.text.translator import Translator, sentences
from hemicycle.translation import translate

_COLUMNS = ("position", "low", "high")
_YEAR = r"(?:1[5-9]|20)\d\d"
_AS_PUBLISHED = {"poisson", "independent", "variational", "quanteda"}
_MOST_SETTING_CHARACTERS, _MOST_ANCHORS = 200, 12


def estimates_report(t: Translator, positions: pl.DataFrame) -> Report:
    return Report(t("scale.title"), _sections(t, positions, ()), t("methods.unknown_method"), t)


def scale_report(t: Translator, scale: Scale) -> Report:
    about, tables = scale.provenance, scale.tables
    sections = _sections(t, scale.positions, about.notes)
    if len(axis := tables.get("axis", pl.DataFrame())):
        sections.append(Section(t("scale.axis"), _axis_reading(t, axis), None, axis, "axis"))
    if "words" in tables and len(
        telling := words.telling(scale.words, about.preprocessing.language)
    ):
        chart, reading = words.weights(t, telling), t("scale.words_reading")
        sections.append(Section(t("scale.words"), reading, chart, telling, "words"))
        chart = words.word_map(t, scale.words, telling)
        sections.append(Section(chart.title, t("scale.word_map_reading"), chart, None, "word-map"))
    if "topics" in tables:
        sections.append(Section(t("scale.topics"), table=tables["topics"], name="topics"))
    name = t.names("method_names").get(about.method, about.method)
    title, basis = t("scale.title_with", name=name), t("page.method", name=name)
    return Report(title, sections, _methods(t, scale), t, basis)


def years_in(column: pl.Series) -> pl.Series | None:
    """Each year's first day, if the column has only years, or dates."""
    if column.dtype == pl.Date:
        return column if (column.dt.ordinal_day() == 1).all() else None
    if column.dtype.is_nested() or not column.cast(pl.String).str.contains(f"^{_YEAR}$").all():
        return None
    return (column.cast(pl.String) + "-01-01").str.to_date("%F")


def label_columns(positions: pl.DataFrame) -> list[str]:
    """A row number says nothing, so a party or outlet stands before it, or in its place."""
    sources = [*PARTY.candidates(positions.columns), *OUTLET.candidates(positions.columns)][:1]
    if not sources or not positions["id"].cast(pl.String).str.contains(r"^\d+$").all():
        return ["id"]
    for names in (sources, [*sources, *METADATA["period"].candidates(positions.columns)[:1]]):
        if not positions.select(names).is_duplicated().any():
            return names
    return [*sources, "id"]


def _sections(t: Translator, positions: pl.DataFrame, notes: Sequence[str]) -> list[Section]:
    named = label_columns(positions)
    rows = estimates(t, positions, _COLUMNS, ["id"], names=named)
    placed, axis = rows.drop_nulls("value").sort("value"), t("scale.position_axis")
    parts = [t("scale.placed", n=len(placed), all=len(rows))]
    if len(placed) > 1:
        first, last = shortened([placed["label"][0], placed["label"][-1]], 40)
        parts.append(t("scale.ends", first=first, last=last))
        axis = t("scale.axis_between", first=first, last=last)
    parts += [
        t("scale.meaning"),
        t("scale.intervals" if rows["low"].count() else "scale.no_errors"),
    ]
    text = sentences([*parts, *(translate(n, t.locale, lambda name, _: repr(name)) for n in notes)])
    heading, count = t("scale.positions"), t("count.positions", n=len(placed))
    chart = replace(rankings.ranking(t, rows, heading, axis, t("legend.position")), subtitle=count)
    sections = [Section(heading, text, chart, positions.drop(DRAWS), "positions")]
    if len(placed) > rankings.MAX_ROWS:
        heading = t("texts.all_positions")
        chart = texts.histogram(t, positions["position"], heading.capitalize(), axis, None)
        sections.append(Section(chart.title, "", replace(chart, subtitle=count), None, "histogram"))
    if (every := dated_estimates(t, positions)) is not None:
        period = "day" if years_in(every["day"]) is None else "year"
        chart = series.timeline(t, every, period, t("scale.over_time"), axis, None)
        sections.append(Section(chart.title, t("scale.change"), chart, None, "timeline"))
    return sections + expert_sections(t, positions)


def dated_estimates(t: Translator, positions: pl.DataFrame) -> pl.DataFrame | None:
    """By the columns of a party or actor and of a year or date, or else by ids like "SPD 2021"."""
    groups = [
        *METADATA["actor"].candidates(positions.columns),
        *PARTY.candidates(positions.columns),
    ]
    times = [*METADATA["period"].candidates(positions.columns), *DATE.candidates(positions.columns)]
    if groups and times:
        parts = pl.DataFrame({"party": positions[groups[0]], "year": positions[times[0]]})
    else:
        if (split := names_and_years(positions["id"].cast(pl.String))) is None:
            return None
        parts = split.select(party="name", year=pl.col("year").cast(pl.Int64))
    days = parts["year"] if parts["year"].dtype == pl.Date else years_in(parts["year"])
    if days is None or days.count() <= len(days) / 2:
        return None
    every = series.over_time(t, parts, estimates(t, positions, _COLUMNS, ["id"]), ["party"], days)
    drawn = every.drop_nulls(["value", "day"])
    n_points = drawn.n_unique(["series", "day"])
    # A line needs two times, and means little with many documents at each.
    return every if drawn["series"].n_unique() < n_points >= 0.8 * len(drawn) else None


def _axis_reading(t: Translator, axis: pl.DataFrame) -> str:
    names = t.names("factors")
    shares = axis.filter(pl.col("factor") != "halves").sort("share", descending=True)
    listed = [
        f"{names.get(name, name)} {t.format_field(share, 'percent')}"
        for name, share in shares.select("factor", "share").rows()
    ]
    return sentences(
        [
            t("scale.shares", shares=listed) * bool(listed),
            *(t("scale.halves", r=r) for r in axis.filter(factor="halves")["r"]),
            t("scale.no_parties") * (not {"party", "left-right"} & set(axis["factor"])),
        ]
    )


def _methods(t: Translator, scale: Scale) -> str:
    about, positions = scale.provenance, scale.positions
    name = t.names("method_names").get(about.method, about.method)
    method = method_named(about.method).set_params(**about.settings)
    dated = dated_estimates(t, positions)
    years = [] if dated is None else dated["day"].drop_nulls().sort().dt.strftime("%Y").to_list()
    settings = [
        f"{key} = {str(value)[:_MOST_SETTING_CHARACTERS]}"
        for key, value in about.settings.items()
        if value not in (None, (), []) and key != "url"
    ]
    return sentences(
        [
            *_sample(t, scale, years),
            t(f"methods.scaled_{method.level}s", n=len(positions), name=name),
            exclusions(t, dict(positions["status"].value_counts().rows())),
            t.names("method_descriptions").get(about.method, ""),
            t("methods.wordkrill") * (about.method == "wordfish" and "position_2" in positions),
            t("methods.martin_vanberg") * (about.settings.get("rescale") == "mv"),
            _anchors(t, about.design, learns=method.needs_anchors),
            *_preprocessing(t, about),
            t("methods.vocabulary", n=len(scale.words)) if "words" in scale.tables else "",
            t("methods.settings", settings="; ".join(settings)) * bool(settings),
            t("methods.not_converged") * (not about.converged),
            _intervals(t, method) if positions["se"].count() else t("methods.no_intervals"),
            draw_methods(t, positions),
            expert_methods(t, positions, about.design.expert_sources),
        ]
    )


def _sample(t: Translator, scale: Scale, years: Sequence[str]) -> list[str]:
    """A scale of format 1 knows its years only from its ids."""
    design, positions = scale.provenance.design, scale.positions
    dated = year_span(t, design.dates or years)
    if design.dates and isinstance(design.dates[0], date):
        dated = t("methods.days", first=design.dates[0], last=design.dates[1])
    if "n_texts" not in positions.columns:
        return [dated]
    tokens = positions.get_column("n_tokens", default=pl.Series([0])).sum()
    return [
        selection(t, design.where, design.n_left_out),
        t("methods.sample", n=positions["n_texts"].sum()),
        dated,
        t("methods.merged", names=list(design.by)) * bool(design.by),
        t("methods.tokens", n=tokens) * bool(tokens),
    ]


def _intervals(t: Translator, method: Method) -> str:
    """What varies in them."""
    settings, kind = method.get_params(), "sample_intervals"
    if method.name == "score":
        kind = "groups"
    elif method.reads in ("texts", "names"):
        kind = "answer_intervals"
    elif {settings.get("intervals"), settings.get("solver")} & _AS_PUBLISHED:
        kind = "model_intervals"
    return f"{t(f'methods.{kind}')} {t('methods.scale_intervals')}"


def _anchors(t: Translator, design: StudyDesign, *, learns: bool) -> str:
    def some(names: Sequence[str]) -> list[str]:
        rest = len(names) - _MOST_ANCHORS
        return [*names[:_MOST_ANCHORS], *[t("chart.others", n=rest)] * (rest > 0)]

    if design.references:
        listed = [f"{name} ({t.format_field(at)})" for name, at in design.references.items()]
        return t("methods.references", names=some(listed))
    if not design.left:
        return ""
    key = "methods.learnt" if learns else "methods.oriented"
    return t(key, left=some(design.left), right=some(design.right))


def _preprocessing(t: Translator, about: Provenance) -> list[str]:
    chosen = about.preprocessing.model_dump(exclude_defaults=True)
    for key in chosen.keys() & {"compounds", "remove"}:
        chosen[key] = len(chosen[key])
    known = t.names("steps")
    steps = [t(f"steps.{key}", n=value) for key, value in chosen.items() if key in known and value]
    steps += [t("steps.no_numbers")] * (not about.preprocessing.numbers)
    dropped = about.dropped.get("terms")
    return [
        t("methods.steps", steps=steps) * bool(steps),
        t("methods.trimmed", n=dropped, tokens=about.dropped["tokens"]) if dropped else "",
    ]
