"""The reports of `score`, `calibrate` and `scale`."""

import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import polars as pl

from hemicycle.errors import HemicycleError, respell
from hemicycle.report import charts
from hemicycle.report.page import Report, Section
from hemicycle.scaling.methods import METHODS
from hemicycle.scaling.result import Scale
from hemicycle.scoring.agreement import pairwise_phi
from hemicycle.scoring.calibration import Calibration
from hemicycle.scoring.contrast import Contrasts
from hemicycle.scoring.dimensions import POSITION, column_of, wording
from hemicycle.scoring.grouping import INTERVALS
from hemicycle.scoring.measures import Measure
from hemicycle.scoring.model import Model, angle_table
from hemicycle.scoring.multilingual import MultilingualModel
from hemicycle.scoring.summary import summary_dimensions

_TITLE = "Positions between left and right"
GROUP_INTERVALS = (
    "Intervals hold the sampling error and the model's own error. Copies of a text count once, and "
    "texts are clustered by author where one is known. Adjustment is by a regression with fixed "
    "effects."
)
_ENOUGH_TEXTS = 10
_THIRDS = ((-1.0, -0.33), (-0.33, 0.33), (0.33, 1.0))


def score_report(
    sample: pl.DataFrame,
    statuses: Mapping[str, int],
    groups: pl.DataFrame | None,
    window: int,
    band: tuple[float, float] | None,
    measure: Measure,
    min_political: float | None = None,
) -> Report:
    """`sample` has the texts with a position, or a sample of many."""
    counts = ", ".join(f"{count:,} {status}" for status, count in sorted(statuses.items()))
    n_scored = statuses.get("ok", 0) + statuses.get("uncertain", 0)
    about = (
        f"Texts by status: {counts or 'none'}. The scores describe collections of texts. They "
        "are not for judging people."
    )
    about += f" All but the groups rest on a sample of {len(sample):,}." * (len(sample) < n_scored)
    model = measure.model
    if isinstance(model, Model):
        overview = _party_sections(sample, model)
        method = (
            f"{method_of(model)} The model's error was measured on outlets that calibration had "
            "left out, or is taken as ±0.5 for untested angles."
        )
    else:
        method, overview = _multilingual_method(model, sample), _profile(sample, measure)
    sections = [Section("The texts", about), *_plane(groups)]
    contrasts = Contrasts(sample, measure.language)
    for dimension in measure.dimensions:
        sections += [] if groups is None else [_groups(groups, window, dimension)]
        sections += overview if dimension == POSITION else []
        if sample[dimension].count() >= _ENOUGH_TEXTS:
            sections += _spread(sample, dimension, band, contrasts)
    threshold = f", min_political {min_political}" * (min_political is not None)
    methods = f"{method} Settings: model {Path(model.source).name}{threshold}."
    return Report(_TITLE, sections, f"{methods} {GROUP_INTERVALS}")


def _party_sections(sample: pl.DataFrame, model: Model) -> list[Section]:
    text = (
        "The longer a party's arrow, the more the texts resemble those that it approves of. "
        "The dashed needle is the position, or the mean of all."
    )
    circle = (
        [Section("The half circle", text, charts.half_circle(sample, model))] if len(sample) else []
    )
    if len(sample) < _ENOUGH_TEXTS:
        return [*circle, _each_text(sample, [POSITION])]
    phi = pairwise_phi(sample.select(pl.col(model.system.keys) > 0.5))
    text = "The phi coefficient of whether two parties would approve the same texts."
    return [*circle, Section("Party agreement", text, charts.agreement(phi), phi)]


def _profile(sample: pl.DataFrame, measure: Measure) -> list[Section]:
    text = "The text's value, or the mean of all. A text that says nothing on a dimension has none."
    chart = charts.profile(sample.select(measure.dimensions))
    sections = [Section("Between the poles", text, chart)] if len(sample) else []
    return sections + [_each_text(sample, measure.dimensions)] * (len(sample) < _ENOUGH_TEXTS)


def _each_text(sample: pl.DataFrame, dimensions: Sequence[str]) -> Section:
    table = sample.select(pl.col("text").str.head(300), *dimensions, "status")
    return Section("Each text", table=table)


def _spread(
    sample: pl.DataFrame, dimension: str, band: tuple[float, float] | None, contrasts: Contrasts
) -> list[Section]:
    """The texts' values, and the terms of the band or the thirds. Further dimensions show two."""
    chart = charts.histogram(sample[dimension], wording(dimension).en.axis)
    sections = [Section(titled(dimension, "all positions"), chart=chart)]
    text = "Terms that more of these texts have than of the others. A z under 2 may be chance."
    for low, high in [band] if band else _THIRDS if dimension == POSITION else _THIRDS[::2]:
        with suppress(HemicycleError):  # The band has no texts, or all of them.
            terms = contrasts.of_band((low, high), dimension, n_terms=12)
            heading = titled(dimension, f"what marks the band from {low:g} to {high:g}")
            sections.append(Section(heading, text, table=terms))
    return sections


def titled(dimension: str, heading: str) -> str:
    if dimension == POSITION:
        return heading.capitalize()
    return f"{wording(dimension).en.label}: {heading}"


def groups_report(groups: pl.DataFrame, window: int) -> Report:
    sections = [_groups(groups, window, name) for name in summary_dimensions(groups)]
    return Report(_TITLE, [*_plane(groups), *sections], GROUP_INTERVALS)


def _period_of(groups: pl.DataFrame) -> str | None:
    keys = groups.columns[: groups.columns.index("n")]
    is_dated = keys and keys[-1] in INTERVALS and groups[keys[-1]].dtype.is_temporal()
    return keys[-1] if is_dated else None


def _plane(groups: pl.DataFrame | None) -> list[Section]:
    """Of the first two further dimensions, or of the position and the only one."""
    if groups is None or _period_of(groups) or groups.columns[0] == "n":
        return []
    names = [name for name in summary_dimensions(groups) if groups[name].count()]
    if len(names) < 2:
        return []
    x, y = names[1:3] if len(names) > 2 else names
    text = f"Up to {charts.MAX_POINTS} groups, with their 95% intervals on both dimensions."
    heading = f"{wording(x).en.label} and {wording(y).en.label}"
    return [Section(heading, text, charts.plane(groups, x, y))]


def _groups(groups: pl.DataFrame, window: int, dimension: str) -> Section:
    words, is_position = wording(dimension).en, dimension == POSITION
    others = [name for name in summary_dimensions(groups)[1:] if name != dimension]
    table = groups.drop(*others, *(f"^{name}_(low|high|n|flag)$" for name in others))
    if not is_position:
        table = table.select(
            *groups.columns[: groups.columns.index("n") + 1], f"^{dimension}(_(low|high|n|flag))?$"
        )
    period = _period_of(groups)
    heading = titled(dimension, "over time" if period else "from {} to {}".format(*words.poles))
    if not is_position and not groups[dimension].count():
        return Section(heading, "No text says anything on this dimension.")
    if not period:
        columns = (dimension, column_of(dimension, "low"), column_of(dimension, "high"))
        text = "Means with 95% intervals."
        text += " A diamond is the mean when adjusted for topic and period." * is_position
        return Section(heading, text, charts.ranking(groups, columns, words.axis, (-1, 1)), table)
    text = f"Means with 95% intervals, for up to {charts.MAX_PANELS} sources, by {period}."
    text += f" Each takes in {window} {period}s." * (window > 1)
    text += " The dashed line is adjusted for topics." if is_position else f" {words.axis}."
    text += " A triangle marks a flagged period." * ("flag" in groups.columns)
    return Section(heading, text, charts.trends(groups, dimension), table)


def _multilingual_method(model: MultilingualModel, sample: pl.DataFrame) -> str:
    until = model.settings.trained_until
    found = sample.get_column("language", default=pl.Series(dtype=pl.String)).drop_nulls().unique()
    untested = sorted(set(found) - set(model.settings.validated))
    return (
        "One model for all languages"
        + f", trained on texts up to {until}," * bool(until)
        + " placed each text from -1 to +1 on each dimension on which it says something."
        + f" The texts' languages are {', '.join(sorted(found))}." * bool(len(found))
        + f" It was not validated in {', '.join(untested)}, where intervals are wider."
        * bool(untested)
    )


def method_of(model: Model) -> str:
    angles = ", ".join(f"{key} {angle:.2f}" for key, angle in model.angles.items())
    until = model.settings.trained_until
    return (
        "Following Schneider, Steuber, Schneider and Dreo Rodosek (2026), a classifier"
        + f", trained on texts up to {until}," * bool(until)
        + " scored how much each party would approve of a text. The position is the "
        "direction of the sum of the parties' vectors, from -1 (left) to +1 (right), "
        f"with the angles {angles}."
    )


def calibration_report(result: Calibration) -> Report:
    text = (
        f"Each outlet is placed with angles that were fitted without it. The mean error is "
        f"{result.error('left_out'):.3f}, and the correlation {result.correlation('left_out'):.3f}."
    )
    sections = [
        Section(
            "Outlets and their ratings", text, charts.calibration(result.outlets), result.outlets
        ),
        Section("Fitted angles", table=angle_table(result.angles)),
    ]
    methods = (
        f"{method_of(result.model) if result.model else ''} The inner parties' angles were then "
        f"fitted to the ratings of {len(result.outlets)} outlets."
    )
    return Report("Calibration", sections, methods)


def estimates_report(positions: pl.DataFrame) -> Report:
    methods = "The positions alone do not tell the method. A report on the whole scale does."
    return Report("Scaling", _estimates(positions, ()), methods)


def _estimates(positions: pl.DataFrame, notes: Sequence[str]) -> list[Section]:
    text = f"{positions['position'].count():,} of {len(positions):,} have a position. "
    text += "Lines are 95% intervals." if positions["se"].count() else "There are no intervals."
    text = respell(" ".join([text, *notes]), lambda name, _: repr(name))
    chart = charts.ranking(positions.select("id", "position", "low", "high"))
    sections = [Section("Positions", text, chart, positions)]
    if len(positions) > charts.MAX_ROWS:
        chart = charts.histogram(positions["position"], "Position", None)
        sections.append(Section("All positions", chart=chart))
    return sections


def scale_report(scale: Scale) -> Report:
    about = scale.provenance
    sections = _estimates(scale.positions, about.notes)
    if lines := scale.axis_summary():
        table = scale.tables["axis"]
        sections.append(Section("What the axis goes with", " ".join(lines), table=table))
    if "words" in scale.tables:
        text = (
            "The words that tell most, by weight and frequency. Read them before you name the axis."
        )
        sections.append(Section("Word weights", text, charts.word_weights(scale.words)))
    if "topics" in scale.tables:
        sections.append(Section("Topics", table=scale.tables["topics"]))
    source = str(sys.modules[METHODS[about.method].__module__].__doc__).partition("\n")[0]
    chosen = about.settings | about.preprocessing.model_dump(exclude_defaults=True)
    listed = ", ".join(
        f"{k}={v}" for k, v in chosen.items() if v not in (None, (), []) and k != "url"
    )
    return Report(
        f"Scaling with {about.method}", sections, f"{source} Settings and preprocessing: {listed}."
    )
