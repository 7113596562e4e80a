"""Positions over time: a panel for each group, or all groups in one figure."""

import json
from collections.abc import Sequence
from datetime import date
from itertools import cycle
from math import ceil

import polars as pl

from hemicycle.report.chart import MUTED, NARROW, Chart, Spec
from hemicycle.report.plots.estimates import described, group_estimates, interval_legend
from hemicycle.report.plots.labels import (
    END_MARGIN,
    LETTER,
    end_labels,
    key_columns,
    naming,
    period_label,
    row_keys,
    row_labels,
    shortened,
)
from hemicycle.report.plots.marks import (
    ADJUSTED,
    FAINT,
    GREY,
    INK,
    SHAPES,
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
from hemicycle.report.tables import column_label, distinct, labels_of
from hemicycle.scoring.dimensions import POSITION, column_of
from hemicycle.scoring.grouping import INTERVALS
from hemicycle.text.translator import Translator, sentences

MAX_PANELS, MAX_LINES = 36, 14

_NO_HEADER = {"labelExpr": "''", "labelFontSize": 0, "labelPadding": 0}
_THREE_TICKS = {"values": [-1, 0, 1], "format": "d", "domain": False}
_DASHES = ([1, 0], [7, 3], [2, 3], [9, 3, 2, 3], [13, 4])


def over_time(
    t: Translator, table: pl.DataFrame, rows: pl.DataFrame, groups: Sequence[str], days: pl.Series
) -> pl.DataFrame:
    """The table's `estimates` with their `day`, and the `label` and `series` of their group."""
    rows = rows.with_columns(
        label=row_labels(t, table, groups), series=row_keys(table, groups), day=days.cast(pl.Date)
    )
    return rows.with_columns(pl.col("series").rank("dense"))


def trends(t: Translator, groups: pl.DataFrame, dimension: str, title: str, window: int) -> Chart:
    """Of a result of `summarise` with `every`."""
    *sources, period = key_columns(groups)
    every = over_time(t, groups, group_estimates(t, groups, dimension), sources, groups[period])
    is_adjusted = dimension == POSITION and "adjusted" in groups.columns
    flag = groups.get_column(column_of(dimension, "flag"), default=pl.Series([None] * len(groups)))
    every = every.with_columns(
        flagged=flag.is_not_null(), adjusted=groups["adjusted"] if is_adjusted else None
    )
    whole, rows, omissions = _largest(t, every, MAX_PANELS)
    rows = _with_runs(rows, period).with_columns(
        firm=~pl.col("vague"),
        adjusted=pl.when(~pl.col("vague")).then("adjusted"),
        shape=pl.when("flagged").then(pl.lit("triangle-up")),
        is_first=pl.col("series").is_first_distinct(),
        total=pl.col("n").sum().over("series"),
    )
    marks = _marks(t, rows, period)
    n_panels, (below, above) = rows["series"].n_unique(), labels_of(t, dimension).poles
    is_long = rows["day"].n_unique() > 36

    def plot(width: int) -> Spec:
        columns = 1 if width == NARROW or n_panels < 3 else 2 if n_panels < 9 or is_long else 3
        x = time_axis(t, rows["day"], period, (width - 44) // columns - 20 * (columns > 1))
        y = Axis((-1.35, 1.35), 220 if n_panels == 1 else 130, "", _THREE_TICKS)
        firsts = [row for row in marks if row["is_first"]]
        names = shortened([row["label"] for row in firsts], int(x.pixels / LETTER) - 9)
        for row, name in zip(firsts, names, strict=True):
            count = f" ({t.format_field(row['total'])})" * (window == 1)
            row |= {"name": name + count, "below": below, "above": above}
        return {
            "data": {"values": marks},
            "facet": {
                "field": "panel",
                "type": "ordinal",
                "header": _NO_HEADER,
                "title": None,
            },
            "columns": columns,
            "spacing": {"row": 10, "column": 14},
            "resolve": {"axis": {"x": "independent"}},
            "spec": _panel(x, y, rows["day"].n_unique(), bool(rows["adjusted"].count())),
        }

    legend = [own.replace("─", "│") for own in interval_legend(t, rows, t("legend.mean"))]
    legend += [t("legend.adjusted_line")] * bool(rows["adjusted"].count())
    legend += [t("legend.flagged")] * rows["flagged"].any()
    is_rolling = window > 1
    count = t(f"window.{period}", n=window) if is_rolling else ""
    return Chart(
        t,
        title,
        plot,
        _wide(t, whole, period),
        f"{dimension_axis(t, dimension)}. {count or t('count.with_value', n=whole['n'].sum())}",
        legend,
        sentences([t("chart.gaps"), t("chart.counts") * (not is_rolling), omissions]),
    )


def _panel(x: Axis, y: Axis, n_periods: int, is_adjusted: bool) -> Spec:
    room = x.pixels / max(n_periods, 1)
    across, run = {"x": x("x")}, {"detail": {"field": "run"}}
    interval = across | {"y": y("low"), "y2": {"field": "high"}}
    corner: Spec = {"align": "left", "color": MUTED, "fontSize": 10, "fontStyle": "italic"}

    def at(height: float) -> Spec:
        return {"x": {"value": 3}, "y": {"value": height}}

    adjusted = across | {"y": y("adjusted")}
    diamond: Spec = {"shape": "diamond", "size": min(70, 4 * room), "strokeWidth": 1}
    layers = [
        layer("rule", "vague", across, color=FAINT, size=min(1, room / 5), strokeDash=[1.5, 3]),
        layer("rule", "firm", interval, color=FAINT, size=min(4, max(1, room / 2))),
        layer("line", "firm", across | run | {"y": y("value")}, color=INK, size=1.3),
        *[
            layer("line", "firm", adjusted | run, color=ADJUSTED, size=1.1, strokeDash=[4, 2]),
            layer("point", "firm", adjusted, color=ADJUSTED, **diamond),
        ]
        * is_adjusted,
        points("keys", x("x"), y("value"), round(min(40, max(14, 3 * room)))),
        text("is_first", at(-7), "name", align="left", fontWeight="bold"),
        text("is_first", at(y.to_pixels(-1) - 9), "above", **corner),
        text("is_first", at(y.to_pixels(1) + 9), "below", **corner),
    ]
    return view(layers, x, y)


def timeline(
    t: Translator,
    every: pl.DataFrame,
    period: str,
    title: str,
    axis: str,
    span: Span | None,
    *,
    shows_gaps: bool = False,
) -> Chart:
    """Of the rows from `over_time`. Each group has its own shape and dashes, and a label."""
    whole, rows, omissions = _largest(t, every, MAX_LINES)
    rows = _with_runs(rows, period) if shows_gaps else rows.with_columns(run=0)
    marks, n_lines = _marks(t, rows, period), rows["series"].n_unique()
    styles = dict(zip(range(n_lines), zip(cycle(SHAPES), cycle(_DASHES)), strict=False))
    firm = [row for row in marks if not row["vague"]]
    ends = span or padded([*rows["value"], *(row[end] for row in firm for end in ("low", "high"))])

    def plot(width: int) -> Spec:
        groups = rows.unique("panel", maintain_order=True)["label"].to_list()
        names = shortened(groups, 12 if width == NARROW else 22)
        margin = END_MARGIN + LETTER * max(map(len, names), default=0)
        x, y = time_axis(t, rows["day"], period, width - 50 - margin), Axis(ends, 380, axis)
        # Groups stand a little apart, so that their intervals do not hide each other.
        shift = (x.to_value(min(2, x.pixels / 50 / max(n_lines, 1))) - x.span[0]) / 2
        moved: list[Row] = [
            row
            | {"x": row["x"] + shift * (2 * row["panel"] + 1 - n_lines), "y": row["value"]}
            | {"shape": styles[row["panel"]][0]}
            for row in marks
        ]
        joined = [row for row in moved if not row["vague"]]
        lasts = {row["panel"]: row for row in (*moved, *joined)}  # The line's end, if it has one.
        labels = [row | {"label": names[panel]} for panel, row in lasts.items()]
        position = {"x": x("x"), "y": y("y"), "detail": {"field": "run"}}
        interval = {"x": x("x"), "y": y("low"), "y2": {"field": "high"}}
        lines = [
            layer("line", own, position, color=own[0]["colour"], size=1.8, strokeDash=dashes)
            for panel, (_, dashes) in styles.items()
            if (own := [row for row in joined if row["panel"] == panel])
        ]
        return view(
            [
                layer("rule", joined, interval, color=GREY, opacity=0.5),
                *lines,
                *end_labels(labels, x, y),
                points(moved, x("x"), y("y"), 60),
            ],
            x,
            y,
        )

    legend = [own.replace("─", "│") for own in interval_legend(t, rows, t("legend.position"))]
    count = t("count.positions", n=len(rows))
    count = t("count.with_value", n=rows["n"].sum()) if "n" in rows.columns else count
    note = sentences([t("chart.gaps" if shows_gaps else "chart.joined"), omissions])
    return Chart(t, title, plot, _wide(t, whole, period), count, legend, note)


def time_axis(t: Translator, days: pl.Series, period: str, pixels: float) -> Axis:
    """Only as many ticks as their labels have room for, at whole years or months if possible."""
    known: list[date] = days.unique().sort().to_list() or [date.min]
    length = (known[-1] - known[0]).days
    unit = "year" if period == "year" or length > 900 else period
    unit = "month" if unit in ("day", "week") and length > 100 else unit
    ticks = known
    if unit in INTERVALS:
        step = f"1{INTERVALS[unit]}"
        first = known[0] if unit == "week" else pl.Series(known[:1]).dt.truncate(step)[0]
        ticks = [
            day for day in pl.date_range(first, known[-1], step, eager=True) if day >= known[0]
        ]
    names = {day.toordinal(): period_label(t, day, unit) for day in ticks or known}
    room = max(1, int(pixels / (LETTER * max(map(len, names.values())) + 16)))
    names = dict(list(names.items())[:: ceil(len(names) / room)])
    style = {"values": list(names), "labelExpr": f"{json.dumps(names)}[datum.value]", "grid": False}
    style |= {"labelFlush": True, "tickCount": len(names) + 1}
    return Axis(padded(day.toordinal() for day in known), pixels, "", style)


def _largest(
    t: Translator, every: pl.DataFrame, limit: int
) -> tuple[pl.DataFrame, pl.DataFrame, str]:
    """The rows that can be drawn, those of the largest groups, and what that leaves out."""
    whole = every.drop_nulls(["value", "day"])
    size = pl.col("n").sum() if "n" in every.columns else pl.len()
    series = whole.group_by("series", "label").agg(size=size)
    series = series.sort("size", "label", descending=[True, False])
    shown = series.head(limit).sort(pl.col("label").str.to_lowercase(), "series")
    rows = whole.join(shown.select("series").with_row_index("panel"), "series")
    absent = every.join(whole, "series", "anti").unique("series", maintain_order=True)
    undated = every.filter(pl.col("day").is_null(), pl.col("value").is_not_null())
    omissions = [
        naming(t, "chart.smaller", series["label"][limit:].to_list()),
        naming(t, "chart.without_value", absent["label"].to_list()),
        t("chart.undated", n=undated.select(size).item()) * bool(len(undated)),
    ]
    return whole, rows.sort("panel", "day", maintain_order=True), sentences(omissions)


def _with_runs(rows: pl.DataFrame, period: str) -> pl.DataFrame:
    """A line is a `run` of periods that follow each other and all have an interval."""
    follows = pl.col("day") == pl.col("day").shift().dt.offset_by(f"1{INTERVALS[period]}")
    goes_on = follows & ~pl.col("vague") & ~pl.col("vague").shift()
    return rows.with_columns(run=(~goes_on.fill_null(False)).cum_sum())


def _marks(t: Translator, rows: pl.DataFrame, period: str) -> list[Row]:
    names = {day: period_label(t, day, period) for day in rows["day"].unique()}
    return [
        described(t, row, f"{row['label']}, {names[day]}") | {"x": day.toordinal()}
        for row, day in zip(rows.drop("day").to_dicts(), rows["day"], strict=True)
    ]


def _wide(t: Translator, rows: pl.DataFrame, period: str) -> pl.DataFrame:
    """Datawrapper draws a line for each column. The intervals' ends and the counts follow."""
    rows = rows.with_columns(copy=pl.int_range(pl.len()).over("series", "day"))
    days = rows.select("day", "copy").unique().sort("day", "copy")
    parts = [
        (own["label"][0], days.join(own, ["day", "copy"], "left", maintain_order="left"))
        for own in rows.sort("label", "series").partition_by("series")
    ]
    written = days["day"].dt.strftime({"year": "%Y", "month": "%Y-%m"}.get(period, "%F"))
    columns = [(column_label(t, period), written), *((n, own["value"]) for n, own in parts)]
    ends = [name for name in ("low", "high", "n") if name in rows.columns and rows[name].count()]
    columns += [(t(f"column_ends.{e}", name=n), own[e]) for n, own in parts for e in ends]
    headers = distinct(name for name, _ in columns)
    return pl.DataFrame({name: own for name, (_, own) in zip(headers, columns, strict=True)})
