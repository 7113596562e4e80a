"""Labels that can be told apart, and do not run into each other."""

import json
import os
import re
from collections.abc import Sequence
from datetime import date

import numpy as np
import polars as pl

from hemicycle.io.cells import as_flat
from hemicycle.report.chart import Spec, printable
from hemicycle.report.plots.marks import GREY, Axis, Row, layer, text
from hemicycle.report.tables import distinct, value_labels
from hemicycle.text.translator import Translator

LETTER = 6.6
"""The width of a label's letter in pixels, on the safe side."""

END_MARGIN = 28
"""From the end of the axis to the labels of the lines, in pixels."""

_PERIODS = {"year": "y", "month": "yMMM"}
_MOST_NAMED = 30
_LINE = 13
_DISTANCES = (8, 17, 28, 42, 58, 78, 100, 125)
_DIRECTIONS = np.radians([0, 30, -30, 180, 150, -150, 60, -60, 120, -120, 90, -90])


def key_columns(table: pl.DataFrame) -> list[str]:
    """Those before `n`, or else the first."""
    return table.columns[: table.columns.index("n") if "n" in table.columns else 1]


def row_labels(t: Translator, table: pl.DataFrame, keys: Sequence[str]) -> pl.Series:
    columns = [_written(t, table[name].alias("key"), name) for name in keys]
    if not columns:
        return pl.repeat(t("chart.all_texts"), len(table), eager=True)
    return pl.Series([", ".join(row) for row in zip(*columns, strict=True)], dtype=pl.String)


def row_keys(table: pl.DataFrame, keys: Sequence[str]) -> pl.Series:
    """Each row's keys as a JSON object of strings."""
    columns = pl.DataFrame({n: as_flat(table[n].alias("key")).cast(pl.String) for n in keys})
    rows = columns.to_dicts() if keys else [{}] * len(table)
    return pl.Series(map(json.dumps, rows), dtype=pl.String)


def period_label(t: Translator, day: date, period: str) -> str:
    return t.format_field(day, _PERIODS.get(period, "yMMMd"))


def _written(t: Translator, column: pl.Series, name: str) -> list[str]:
    if column.dtype == pl.Date:
        found = [day and period_label(t, day, name) for day in column]
    else:
        found = as_flat(column).cast(pl.String).replace(value_labels(t, name)).to_list()
    return [t("chart.no_value") if own is None else printable(own) for own in found]


def shortened(labels: Sequence[str], letters: int) -> list[str]:
    """Long labels lose the start that they share, and then their middle. They stay distinct."""
    long = sorted({own for own in labels if len(own) > letters})
    start = os.path.commonprefix(long) if len(long) > 1 else ""  # noqa: RUF071
    start = re.sub(r"[^\W_]+$", "", start)  # Only whole words go.

    def cut(label: str) -> str:
        if len(label) <= letters:
            return label
        rest = "…" * bool(start) + label.removeprefix(start)
        if len(rest) <= letters:
            return rest
        head = letters // 3 if "/" in rest or "\\" in rest else letters // 2
        return f"{rest[:head]}…{rest[head + 1 - letters :]}"

    whole = list(dict.fromkeys(labels))
    short = dict(zip(whole, distinct(map(cut, whole)), strict=True))
    return [short[own] for own in labels]


def naming(t: Translator, key: str, labels: Sequence[str]) -> str:
    """A sentence that names what a chart leaves out, if anything."""
    names = [own.replace(", ", " ") for own in shortened(labels[:_MOST_NAMED], 40)]
    if len(labels) > _MOST_NAMED:
        names.append(t("chart.others", n=len(labels) - _MOST_NAMED))
    return t(key, names=names) if names else ""


def end_labels(rows: Sequence[Row], x: Axis, y: Axis) -> list[Spec]:
    """A column on the right, in the order of the lines' ends. Each label has its line's symbol."""
    rows = sorted(rows, key=lambda row: row["y"])
    steps = (_LINE + 1) * np.arange(len(rows))
    slack = np.array([y.to_pixels(row["y"]) for row in rows]) - steps
    # Halfway between pushing neighbours up and pushing them down.
    slack = (np.maximum.accumulate(slack) + np.minimum.accumulate(slack[::-1])[::-1]) / 2
    heights = slack.clip(0, y.pixels - steps.max(initial=0)) + steps
    placed = [
        {name: row[name] for name in ("label", "x", "y", "shape", "colour")}
        | {"to_x": x.to_value(x.pixels + END_MARGIN - 10), "to_y": y.to_value(height)}
        | {"is_near": x.to_pixels(row["x"]) > 0.8 * x.pixels}
        for row, height in zip(rows, heights.tolist(), strict=True)
    ]
    ends = {"x": x("x"), "y": y("y"), "x2": {"field": "to_x"}, "y2": {"field": "to_y"}}
    position = {"x": x("to_x"), "y": y("to_y")}
    symbol: Spec = {"shape": {"expr": "datum.shape"}, "fill": {"expr": "datum.colour"}}
    return [
        layer("rule", [own for own in placed if own["is_near"]], ends, color=GREY, size=0.4),
        layer("point", placed, position, size=45, stroke=None, opacity=1, **symbol),
        text(placed, position, align="left", dx=8, fontSize=11),
    ]


def point_labels(rows: Sequence[Row], x: Axis, y: Axis, others: Sequence[Row] = ()) -> list[Spec]:
    """Each `label` at the nearest free place around its `x` and `y`, with a line if that is far.

    Labels also avoid the `others`' points.
    """
    spots = [(x.to_pixels(own["x"]), y.to_pixels(own["y"])) for own in (*rows, *others)]
    taken = [(across - 4, up - 4, across + 4, up + 4, 1.0) for across, up in spots]
    distance, direction = (own.ravel() for own in np.meshgrid(_DISTANCES, _DIRECTIONS))
    order = np.argsort(distance, kind="stable")
    distance, cos, sin = distance[order], np.cos(direction[order]), np.sin(direction[order])
    placed = []
    for row, (across, up) in zip(rows, spots, strict=False):
        width = LETTER * 0.92 * len(row["label"])
        at, height = across + distance * cos, up + distance * sin
        left = at - width * (1 - np.sign(cos.round(3))) / 2
        bottom = height - _LINE / 2 + 4 * sin
        x0, y0, x1, y1, weight = np.array(taken).T[:, :, None]
        hits = (left < x1) & (left + width > x0) & (bottom < y1) & (bottom + _LINE > y0)
        is_outside = (left < 0) | (left + width > x.pixels)
        is_outside |= (bottom < 0) | (bottom + _LINE > y.pixels + _LINE / 2)
        best = int(np.argmin((hits * weight).sum(axis=0) + 20 * is_outside))
        taken.append((left[best], bottom[best], left[best] + width, bottom[best] + _LINE, 10))
        side = int(np.sign(cos[best].round(3)))
        placed.append(
            {name: row[name] for name in ("label", "x", "y")}
            | {"to_x": x.to_value(at[best]), "to_y": y.to_value(height[best])}
            | {"align": ("center", "left", "right")[side], "dy": -4 * sin[best]}
            | {"is_far": bool(distance[best] > _DISTANCES[0])}
        )
    ends = {"x": x("x"), "y": y("y"), "x2": {"field": "to_x"}, "y2": {"field": "to_y"}}
    position = {"x": x("to_x"), "y": y("to_y")}
    style: Spec = {"align": {"expr": "datum.align"}, "dy": {"expr": "datum.dy"}, "fontSize": 11}
    return [
        layer("rule", [own for own in placed if own["is_far"]], ends, color=GREY, size=0.6),
        text(placed, position, stroke="white", strokeWidth=3, strokeOpacity=0.8, **style),
        text(placed, position, **style),
    ]
