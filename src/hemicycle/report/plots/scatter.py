"""Labelled points on two axes: groups on two dimensions, words, and estimates against experts."""

from collections.abc import Sequence
from itertools import cycle

import numpy as np
import polars as pl

from hemicycle.records import refuse_unknown
from hemicycle.report.chart import NARROW, Chart, Spec
from hemicycle.report.plots.estimates import (
    described,
    for_export,
    group_estimates,
    interval_legend,
)
from hemicycle.report.plots.labels import naming, point_labels, shortened
from hemicycle.report.plots.marks import (
    FAINT,
    GREY,
    SHAPES,
    UNIT,
    Axis,
    Row,
    colour_of,
    dimension_axis,
    layer,
    padded,
    points,
    view,
)
from hemicycle.report.tables import labels_of
from hemicycle.scoring.summary import summary_dimensions
from hemicycle.text.translator import Translator, sentences

MAX_POINTS, _FEW_LABELS = 40, 20


def plane(t: Translator, groups: pl.DataFrame, x: str, y: str) -> Chart:
    refuse_unknown((x, y), summary_dimensions(groups), "The groups have no dimension")
    across, up = (group_estimates(t, groups, name) for name in (x, y))
    every = across.select(
        "label", "keys", x="value", x_low="low", x_high="high",
        y=up["value"], y_low=up["low"], y_high=up["high"],
        vague=pl.col("vague") | up["vague"], x_n="n", y_n=up["n"],
    )  # fmt: skip
    has_both = pl.col("x").is_not_null() & pl.col("y").is_not_null()
    whole = every.filter(has_both).sort(-(pl.col("x_n") + pl.col("y_n")), "label")
    rows, names = whole.head(MAX_POINTS), [labels_of(t, name).label for name in (x, y)]
    marks = [
        row
        | {"colour": colour_of(row["label"])}
        | {"description": t("mark.plane", **row, first=names[0], second=names[1])}
        for row in rows.to_dicts()
    ]
    firm = [row for row in marks if not row["vague"]]

    def plot(width: int) -> Spec:
        side = min(width - 70, 540)
        ax, ay = (Axis(UNIT, side, dimension_axis(t, name)) for name in (x, y))
        style: Spec = {"color": FAINT, "size": 1.3, "opacity": 0.8 if len(firm) < 12 else 0.45}
        sideways = {"x": ax("x_low"), "x2": {"field": "x_high"}, "y": ay("y")}
        upright = {"x": ax("x"), "y": ay("y_low"), "y2": {"field": "y_high"}}
        rules = [layer("rule", firm, own, **style) for own in (sideways, upright)]
        return view([*rules, *labelled(marks, ax, ay, width)], ax, ay)

    headers = {"label": t("columns.label"), "x": names[0], "y": names[1]}
    for axis, name in zip("xy", names, strict=True):
        headers |= {f"{axis}_{e}": t(f"column_ends.{e}", name=name) for e in ("low", "high", "n")}
    omissions = [
        naming(t, "chart.smaller", whole["label"][MAX_POINTS:].to_list()),
        naming(t, "chart.without_value", every.filter(~has_both)["label"].to_list()),
    ]
    return Chart(
        t,
        t("groups.plane", first=names[0], second=names[1]),
        plot,
        pl.DataFrame({header: whole[name] for name, header in headers.items()}),
        "; ".join(
            f"{name}: {t('count.texts', n=rows[f'{axis}_n'].sum())}"
            for axis, name in zip("xy", names, strict=True)
        ),
        interval_legend(t, rows.rename({"x_low": "low"}), t("legend.mean")),
        sentences(omissions),
    )


def against_experts(t: Translator, every: pl.DataFrame, axis: str, subtitle: str) -> Chart:
    """Of `estimates` that also have an `expert` and a `name`.

    Where names have several points, each name gets a shape and one label.
    """
    has_both = pl.col("value").is_not_null() & pl.col("expert").is_not_null()
    rows = every.filter(has_both)
    marks = [
        described(t, row, t("mark.expert", **row)) | {"x": row["expert"], "y": row["value"]}
        for row in rows.to_dicts()
    ]
    firm = [row for row in marks if not row["vague"]]
    ends = padded([*rows["value"], *(row[end] for row in firm for end in ("low", "high"))])
    fit: list[Row] = []
    if rows["expert"].n_unique() > 1:
        line = np.polynomial.Polynomial.fit(rows["expert"], rows["value"], 1)
        fit = [{"x": own, "y": float(line(own))} for own in line.domain.tolist()]
        ends = (min(ends[0], *(p["y"] for p in fit)), max(ends[1], *(p["y"] for p in fit)))
        marks.sort(key=lambda row: -abs(row["y"] - line(row["x"])))
    names = rows.sort("expert")["name"].unique(maintain_order=True)
    if has_series := len(names) < len(rows):
        shapes = dict(zip(names, cycle(SHAPES), strict=False))
        firsts = {row["name"]: row for row in reversed(marks)}
        marks.sort(key=lambda row: row is not firsts[row["name"]])
        marks = [row | {"label": row["name"], "shape": shapes[row["name"]]} for row in marks]

    def plot(width: int) -> Spec:
        x = Axis(padded(rows["expert"]), width - 70, t("experts.axis"))
        y = Axis(ends, 400, axis)
        position = {"x": x("x"), "y": y("y")}
        interval = {"x": x("x"), "y": y("low"), "y2": {"field": "high"}}
        layers = [
            layer("line", fit, position, color=GREY, size=1.2, strokeDash=[6, 4]),
            layer("rule", firm, interval, color=FAINT, size=1.3),
        ]
        most = min(len(names), _FEW_LABELS if width == NARROW else MAX_POINTS)
        return view([*layers, *labelled(marks, x, y, width, 55, most)], x, y)

    legend = [own.replace("─", "│") for own in interval_legend(t, rows, t("legend.position"))]
    notes = [
        t("experts.series") * has_series,
        t("experts.labelled") * (len(names) > MAX_POINTS),
        naming(t, "experts.unmatched", every.filter(~has_both)["label"].to_list()),
    ]
    data = for_export(t, rows, t("legend.position"))
    return Chart(
        t,
        t("experts.title"),
        plot,
        data.insert_column(1, rows["expert"].alias(t("columns.expert"))),
        subtitle,
        [*legend, *[t("legend.fit")] * bool(fit)],
        sentences(notes),
    )


def labelled(
    marks: Sequence[Row], x: Axis, y: Axis, width: int, size: int = 75, most: int = MAX_POINTS
) -> list[Spec]:
    """The first marks get labels, up to `most`."""
    first = marks[:most]
    names = shortened([row["label"] for row in first], 16 if width == NARROW else 32)
    named = [row | {"label": name} for row, name in zip(first, names, strict=True)]
    labels = point_labels(named, x, y, marks[len(first) :])
    return [*labels, points(marks, x("x"), y("y"), size)]
