"""Charts of scored texts."""

import json
from collections.abc import Sequence
from itertools import pairwise
from math import cos, sin

import numpy as np
import polars as pl

from hemicycle.report.chart import MUTED, Chart, Spec
from hemicycle.report.plots.estimates import described
from hemicycle.report.plots.marks import (
    FAINT,
    INK,
    UNIT,
    Axis,
    Row,
    Span,
    keyed,
    layer,
    points,
    text,
    view,
)
from hemicycle.report.tables import labels_of, translated
from hemicycle.scoring.dimensions import POSITION
from hemicycle.scoring.geometry import RIGHT_ANGLE
from hemicycle.scoring.model import Model
from hemicycle.text.translator import Translator

_BINS = 40


def is_uncertain(scores: pl.DataFrame) -> bool:
    """Whether the side of every text with a position is."""
    placed = scores.drop_nulls(POSITION)
    return "status" in placed.columns and set(placed["status"]) == {"uncertain"}


def half_circle(t: Translator, scores: pl.DataFrame, model: Model) -> Chart:
    """The model has the angles that made the scores."""
    placed = scores.drop_nulls(POSITION)
    means = placed.select(pl.col(POSITION, *model.angles).mean()).row(0, named=True)
    parties: list[Row] = [
        {"name": own.name, "colour": own.colour, "angle": model.angles[own.key]}
        | {"share": means[own.key] or 0}
        for own in model.system.parties
        if own.key in model.angles
    ]
    parties.sort(key=lambda own: own["angle"])
    position, is_vague = means[POSITION], is_uncertain(placed)
    legend = [t("legend.approval")]
    legend += [t("legend.no_needle" if is_vague else "legend.needle")] * (position is not None)
    data = [(own["name"], 100.0 * own["share"], own["angle"]) for own in parties]
    headers = [t("columns.party"), t("columns.approval"), t("columns.angle")]
    return Chart(
        t,
        t("texts.where", n=len(placed)),
        lambda width: _half_circle(t, parties, position, is_vague, min(width / 2 - 70, 200)),
        pl.DataFrame(data, headers, orient="row"),
        t("count.with_value", n=len(placed)),
        legend,
        t("chart.approval", n=len(placed)),
    )


def _half_circle(
    t: Translator, parties: Sequence[Row], position: float | None, is_vague: bool, radius: float
) -> Spec:
    x, y = (
        Axis((-radius - 58, radius + 58), 2 * radius + 116),
        Axis((-44, radius + 40), radius + 84),
    )
    spot = {"x": x("x"), "y": y("y")}
    spoke = spot | {"x2": {"datum": 0}, "y2": {"datum": 0}}

    def at(angle: float, length: float, **more: object) -> Row:
        turn = angle * RIGHT_ANGLE
        return {"x": length * sin(turn), "y": length * cos(turn), **more}

    # Labels of parties that sit close together move apart.
    seats = [own["angle"] for own in parties]
    for index in range(1, len(seats)):
        seats[index] = max(seats[index], seats[index - 1] + 21 / radius)
    names = [
        at(seat, radius + 14, label=[own["name"], t.format_field(own["share"], "percent")])
        for seat, own in zip(seats, parties, strict=True)
    ]
    ends = [at(own["angle"], radius, colour=own["colour"]) for own in parties]
    arrows = [at(own["angle"], radius * own["share"], colour=own["colour"]) for own in parties]
    below, above = labels_of(t, POSITION).poles
    poles = [
        {"x": -radius, "y": -32, "label": f"{below} (-1)"},
        {"x": radius, "y": -32, "label": f"{above} (+1)"},
    ]
    colour = {"expr": "datum.colour"}
    align = {"expr": "datum.x < -20 ? 'right' : datum.x > 20 ? 'left' : 'center'"}
    layers = [
        layer("line", [at(own, radius) for own in np.linspace(-1, 1, 61)], spot, color=FAINT),
        layer("rule", ends, spoke, color="#e1e4e8"),
        layer("rule", arrows, spoke, color=colour, size=6, strokeCap="round"),
        layer("circle", ends, spot, color=colour, size=80, opacity=1),
        text(names, spot, align=align, dy={"expr": f"-6 - 10 * datum.y / {radius}"}),
        text(poles, spot, color=MUTED),
    ]
    if position is not None:
        value = t.format_field(position, "signed")
        label = [{"x": 0, "y": -24, "label": t("statuses.uncertain") if is_vague else value}]
        style: Spec = {"color": MUTED} if is_vague else {"color": INK, "fontWeight": "bold"}
        layers.append(text(label, spot, fontSize=15 if is_vague else 19, **style))
        tip = [at(position, radius, vague=is_vague, colour=INK, keys="{}")]
        tip[0]["description"] = t("mark.uncertain" if is_vague else "mark.needle", value=position)
        needle = layer("rule", tip, spoke, color=INK, size=2.5, strokeDash=[7, 3])
        layers += [*[needle] * (not is_vague), points(tip, x("x"), y("y"), 30)]
    return view(layers, x, y)


def profile(t: Translator, scores: pl.DataFrame, dimensions: Sequence[str]) -> Chart:
    rows = []
    for at, name in enumerate(dimensions):
        words, value = labels_of(t, name), scores[name].cast(pl.Float64).mean()
        rows.append(
            {"at": at, "label": words.label, "value": value, "low": None}
            | {"below": words.poles[0], "above": words.poles[1]}
            | {"keys": json.dumps({"dimension": name})}
            | {"vague": name == POSITION and is_uncertain(scores)}
            | {"number": t("chart.silent") if value is None else t.format_field(value, "signed")}
        )
    marks = [described(t, row) for row in rows if row["value"] is not None]

    def plot(width: int) -> Spec:
        x, y = (
            Axis(UNIT, width - 36, "", {"grid": False}),
            Axis((len(rows) - 0.4, -0.6), 54 * len(rows)),
        )
        height = {"y": y("at")}
        start, end = (height | {"x": {"value": own}} for own in (0, x.pixels))
        layers = [
            layer("rule", rows, height, color=FAINT),
            points(marks, x("value"), y("at"), 110),
            text(rows, start, align="left", dy=-15, fontWeight="bold"),
            text(rows, end, "number", align="right", dy=-15, color=INK),
            text(rows, start, "below", align="left", dy=14, color=MUTED, fontSize=11),
            text(rows, end, "above", align="right", dy=14, color=MUTED, fontSize=11),
        ]
        return view(layers, x, y)

    data = pl.DataFrame(
        {"dimension": dimensions, "value": pl.Series([r["value"] for r in rows], dtype=pl.Float64)}
    )
    n = scores[POSITION].count()
    legend = [f"● {t('legend.mean' if n > 1 else 'legend.position')}"]
    legend += [t("legend.uncertain")] * any(row["vague"] for row in marks)
    title, count = t("texts.where", n=n), t("count.with_value", n=n)
    return Chart(t, title, plot, translated(data, t), count, legend)


def histogram(t: Translator, values: pl.Series, title: str, axis: str, span: Span | None) -> Chart:
    """A bar's keys are its two ends, under the name of the values."""
    counts, edges = np.histogram(values.drop_nulls().to_numpy(), _BINS, span)
    bins = [
        {"from": low, "to": high, "n": n}
        for (low, high), n in zip(pairwise(edges.round(6).tolist()), counts.tolist(), strict=True)
    ]
    marks = [
        own
        | {"keys": json.dumps({values.name: [own["from"], own["to"]]})}
        | {"description": t("mark.bin", low=own["from"], high=own["to"], n=own["n"])}
        for own in bins
    ]

    def plot(width: int) -> Spec:
        x = Axis((edges[0], edges[-1]), width - 76, axis, {"grid": False})
        whole = {"tickMinStep": 1, "format": ",d", "tickCount": min(5, int(counts.max()) + 1)}
        y = Axis((0, 1.05 * max(counts.max(), 1)), 170, t("columns.n"), whole)
        box = {"x": x("from"), "x2": {"field": "to"}, "y": y("n"), "y2": {"datum": 0}}
        return view([keyed(layer("rect", marks, box, color=INK, stroke="white"))], x, y)

    count = t("count.with_value", n=values.count())
    return Chart(t, title, plot, translated(pl.DataFrame(bins), t), count)
