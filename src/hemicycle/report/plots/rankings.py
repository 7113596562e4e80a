"""Charts with a row for each party, outlet or word, and its value along one axis."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace

import polars as pl

from hemicycle.report.chart import NARROW, Chart, Spec
from hemicycle.report.plots.estimates import (
    described,
    estimates,
    for_export,
    group_estimates,
    interval_legend,
)
from hemicycle.report.plots.labels import LETTER, naming, shortened
from hemicycle.report.plots.marks import (
    ADJUSTED,
    FAINT,
    GREY,
    INK,
    UNIT,
    Axis,
    Row,
    Span,
    dimension_axis,
    layer,
    padded,
    points,
    text,
    view,
)
from hemicycle.report.tables import labels_of
from hemicycle.scoring.dimensions import POSITION
from hemicycle.scoring.summary import rank_order
from hemicycle.text.translator import Translator, sentences

MAX_ROWS = 100


def ranking(
    t: Translator, rows: pl.DataFrame, title: str, axis: str, point: str, span: Span | None = None
) -> Chart:
    """Of `estimates`, by their `order` or value. `point` is what the legend calls a value."""
    absent = rows.filter(pl.col("value").is_null())["label"].to_list()
    rows = rows.drop_nulls("value")
    rows = rows.sort("order" if "order" in rows.columns else "value", maintain_order=True)
    shown, omission = _within_limit(t, rows)
    marks = [described(t, row) for row in shown.to_dicts()]
    firm = [row for row in marks if not row["vague"]]
    adjusted = [row for row in firm if row.get("adjusted") is not None]
    span = span or padded([*shown["value"], *(row[end] for row in firm for end in ("low", "high"))])

    def layers(x: Axis, y: Spec) -> list[Spec]:
        whole = [row | {"low": span[0], "high": span[1]} for row in marks if row["vague"]]
        interval = {"x": x("low"), "x2": {"field": "high"}, "y": y}
        diamond: Spec = {"shape": "diamond", "size": 110, "strokeWidth": 1.3, "opacity": 1}
        return [
            layer("rule", whole, interval, color=GREY, size=1.5, strokeDash=[1.5, 3]),
            layer("rule", firm, interval, color=GREY, size=2),
            layer("point", adjusted, {"x": x("adjusted"), "y": y}, color=ADJUSTED, **diamond),
            points(marks, x("value"), y),
        ]

    return Chart(
        t,
        title,
        lambda width: row_view(t, marks, span, axis, width, layers),
        for_export(t, rows, point),
        legend=[*interval_legend(t, shown, point), *[t("legend.adjusted")] * bool(adjusted)],
        note=sentences(
            [
                t("chart.counts") * ("n" in rows.columns),
                omission,
                naming(t, "chart.without_value", absent),
            ]
        ),
    )


def _within_limit(t: Translator, rows: pl.DataFrame) -> tuple[pl.DataFrame, str]:
    """The largest groups, as the outermost would be those with the fewest texts."""
    if len(rows) <= MAX_ROWS:
        return rows, ""
    if "n" in rows.columns:
        is_shown = rows["n"].rank("ordinal", descending=True) <= MAX_ROWS
        smaller = rows.filter(~is_shown).sort("n", descending=True, maintain_order=True)
        return rows.filter(is_shown), naming(t, "chart.smaller", smaller["label"].to_list())
    outer = pl.concat([rows.head(MAX_ROWS // 2), rows.tail(MAX_ROWS // 2)])
    return outer, t("chart.outer", shown=MAX_ROWS, n=len(rows))


def row_view(
    t: Translator,
    rows: Sequence[Row],
    span: Span,
    axis: str,
    width: int,
    layers: Callable[[Axis, Spec], list[Spec]],
) -> Spec:
    """Gives each row its place `at`. On a phone, a long label stands above its row."""
    names = shortened([row["label"] for row in rows], 36 if width == NARROW else 44)
    for at, (row, name) in enumerate(zip(rows, names, strict=True)):
        row |= {"at": at, "name": name + (f" ({t.format_field(row['n'])})" if "n" in row else "")}
    gutter = 12 + LETTER * max((len(row["name"]) for row in rows), default=0)
    is_above = width == NARROW and gutter > 0.4 * width
    step, top = (32, -0.8) if is_above else (20 if len(rows) > 5 else 28, -0.5)
    x = Axis(span, width - 30 - gutter * (not is_above), axis)
    y = Axis((len(rows) - 0.4, top), step * max(len(rows), 1))
    style: Spec = {"align": "left", "dy": -13} if is_above else {"align": "right", "dx": -10}
    zero = [{"zero": 0}] * (span[0] < 0 < span[1])
    marks = [
        layer("rule", rows, {"y": y("at")}, color="#eef0f2"),
        layer("rule", zero, {"x": x("zero")}, color=FAINT),
        *layers(x, y("at")),
        text(rows, {"x": {"value": 0}, "y": y("at")}, "name", **style),
    ]
    return view(marks, x, y)


def group_ranking(t: Translator, groups: pl.DataFrame, dimension: str, title: str) -> Chart:
    rows = group_estimates(t, groups, dimension)
    if dimension == POSITION and {"n_distinct", "adjusted"} <= set(groups.columns):
        rows = rows.with_columns(order=rank_order(groups), adjusted=groups["adjusted"])
    chart = ranking(t, rows, title, dimension_axis(t, dimension), t("legend.mean"), UNIT)
    data = for_export(t, rows.drop_nulls("value"), labels_of(t, dimension).label)
    return replace(chart, data=data, subtitle=t("count.with_value", n=rows["n"].sum()))


def bars(
    t: Translator, table: pl.DataFrame, column: str, title: str, axis: str, span: Span | None = None
) -> Chart:
    """A line from zero to each row's value."""
    rows = estimates(t, table, [column] * 3).drop_nulls("value").sort("value", maintain_order=True)
    rows = rows.with_columns(low=None, high=None)
    marks = [described(t, row) | {"zero": 0, "colour": INK} for row in rows.to_dicts()]
    ends = span or padded([0, *rows["value"]])

    def layers(x: Axis, y: Spec) -> list[Spec]:
        line = {"x": x("zero"), "x2": {"field": "value"}, "y": y}
        return [layer("rule", marks, line, color=GREY, size=2), points(marks, x("value"), y)]

    data = for_export(t, rows, axis)
    return Chart(t, title, lambda width: row_view(t, marks, ends, axis, width, layers), data)


def landscape(t: Translator, places: pl.DataFrame, title: str) -> Chart:
    rows = estimates(t, places, ("score", "lowest", "highest"), ["value", "party"])
    value = pl.col("value").cast(pl.String)
    number = value.cast(pl.Float64, strict=False).fill_null(math.inf).alias("number")
    keys = places.select(number, value, pl.col("score").mean().over("party"))
    rows = rows.with_columns(order=keys.to_struct().rank("ordinal"))
    chart = ranking(t, rows, title, t("sensitivity.standardised"), t("legend.mean"))
    return replace(chart, legend=[f"● {t('legend.mean')}", t("legend.range")])


def calibration(t: Translator, outlets: pl.DataFrame, title: str) -> Chart:
    table = outlets.sort("rating")
    rows = estimates(t, table, ["left_out"] * 3, ["outlet"]).with_columns(low=None, high=None)
    rows = rows.with_columns(table["rating"])
    marks = [described(t, row) for row in rows.to_dicts()]

    def layers(x: Axis, y: Spec) -> list[Spec]:
        line = {"x": x("rating"), "x2": {"field": "value"}, "y": y}
        square: Spec = {"shape": "square", "size": 70, "fill": "white", "opacity": 1}
        return [
            layer("rule", marks, line, color=GREY),
            layer("point", marks, {"x": x("rating"), "y": y}, stroke="black", **square),
            points(marks, x("value"), y),
        ]

    model, rating = t("columns.model"), t("columns.rating")
    return Chart(
        t,
        title,
        lambda width: row_view(t, marks, UNIT, dimension_axis(t, POSITION), width, layers),
        for_export(t, rows, model).with_columns(rows["rating"].alias(rating)),
        t("count.outlets", n=len(rows)),
        [f"● {model}", f"□ {rating}"],
    )
