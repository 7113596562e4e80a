"""Charts of groups' means on two dimensions, and over time."""

import altair as alt
import numpy as np
import polars as pl

from hemicycle.io.frames import Frame, as_table
from hemicycle.records import refuse_unknown
from hemicycle.report.charts.style import (
    ADJUSTED,
    INK,
    WIDTH,
    Chart,
    joined_labels,
    key_line,
    party_colours,
    row_labels,
)
from hemicycle.scoring.dimensions import POSITION, column_of, wording
from hemicycle.scoring.summary import summary_dimensions

MAX_PANELS, MAX_POINTS = 12, 30

_LETTER, _LINE = 0.026, 0.055  # A label's measures, on an axis from -1 to 1.


def plane(groups: Frame, x: str = "economic", y: str = "cultural") -> Chart:
    """Draw the largest groups on two dimensions at once, with their intervals on both.

    Args:
        groups: The result of `summarise` with `dimensions`.
        x, y: The dimensions of the two axes.

    Returns:
        An Altair chart.

    Examples:
        >>> outlets = hemicycle.summarise(articles, by="outlet", dimensions="all")
        >>> charts.plane(outlets, "economic", "immigration").save("plane.svg")
    """
    groups = as_table(groups)
    refuse_unknown((x, y), summary_dimensions(groups), "The groups have no dimension")
    rows = groups.select(
        "n_scored", label=row_labels(groups),
        x=x, x_low=column_of(x, "low"), x_high=column_of(x, "high"),
        y=y, y_low=column_of(y, "low"), y_high=column_of(y, "high"),
    ).drop_nulls(["x", "y"])  # fmt: skip
    rows = rows.sort("n_scored", "label").tail(MAX_POINTS)
    rows = rows.with_columns(colour=party_colours(rows["label"]), at=_label_heights(rows))
    base, scale = alt.Chart(rows, width=WIDTH, height=WIDTH), alt.Scale(domain=[-1, 1])

    def across(field: str) -> alt.X:
        return alt.X(
            f"{field}:Q", title=wording(x).en.axis, scale=scale, axis=alt.Axis(tickCount=5)
        )

    def up(field: str) -> alt.Y:
        return alt.Y(
            f"{field}:Q", title=wording(y).en.axis, scale=scale, axis=alt.Axis(tickCount=5)
        )

    colour = alt.Color("colour:N", scale=None)
    rules = base.mark_rule(size=1.5, opacity=0.35).encode(colour)
    return alt.layer(
        rules.encode(across("x_low"), alt.X2("x_high:Q"), up("y")),
        rules.encode(across("x"), up("y_low"), alt.Y2("y_high:Q")),
        base.mark_circle(size=80, opacity=1, stroke="black", strokeWidth=0.5).encode(
            across("x"), up("y"), colour
        ),
        base.mark_text(align="left", dx=7, dy=-7, limit=150).encode(
            across("x"), up("at"), text="label:N"
        ),
    )


def _label_heights(points: pl.DataFrame) -> pl.Series:
    """From the top down, a label moves below those that it would run into."""
    x, heights = points["x"].to_numpy(), points["y"].to_numpy().copy()
    ends = x + _LETTER * (2 + points["label"].str.len_chars().to_numpy())
    order = np.argsort(-heights, kind="stable")
    for rank, at in enumerate(order):
        for above in sorted(order[:rank], key=lambda own: -heights[own]):
            is_beside = x[at] < ends[above] and x[above] < ends[at]
            if is_beside and abs(heights[above] - heights[at]) < _LINE:
                heights[at] = heights[above] - _LINE
    return pl.Series(heights)


def trends(groups: Frame, dimension: str = POSITION) -> Chart:
    """Draw a panel over time for each large source. A triangle marks a flagged period.

    The dashed line is the position when adjusted for topics.

    Args:
        groups: The result of `summarise` with `every`.
        dimension: The one to draw.

    Returns:
        An Altair chart.

    Examples:
        >>> charts.trends(hemicycle.summarise(articles, "outlet", every="week")).save("weeks.svg")
    """
    groups = as_table(groups)
    *sources, day = groups.columns[: groups.columns.index("n")]
    refuse_unknown([dimension], summary_dimensions(groups), "The groups have no dimension")
    flag, words = column_of(dimension, "flag"), wording(dimension).en
    is_flagged = pl.col(flag).is_not_null() if flag in groups.columns else False
    rows = groups.select(
        "n_scored", pl.col(f"^{column_of(dimension, 'adjusted')}$"),
        position=dimension, low=column_of(dimension, "low"), high=column_of(dimension, "high"),
        day=pl.col(day).cast(pl.String),
        label=joined_labels(groups.select(sources)) if sources else pl.lit("All texts"),
        mark=pl.when(is_flagged).then(pl.lit("triangle")).otherwise(pl.lit("circle")),
    ).drop_nulls(["position", "day"])  # fmt: skip
    largest = (
        rows.group_by("label")
        .agg(pl.col("n_scored").sum())
        .sort("n_scored", "label")
        .tail(MAX_PANELS)
    )
    base = alt.Chart(rows.join(largest, on="label", how="semi"), width=230, height=130)
    base = base.encode(
        alt.X(
            "day:T",
            title=None,
            scale=alt.Scale(type="utc"),
            axis=alt.Axis(format="%Y-%m-%d", tickCount=3),
        )
    )
    title = (
        "Left to right"
        if dimension == POSITION
        else [words.label, "-1 {}, +1 {}".format(*wording(dimension).sides)]
    )
    y = alt.Y("position:Q", title=title, scale=alt.Scale(domain=[-1, 1]))
    size = alt.condition("datum.mark == 'triangle'", alt.value(90), alt.value(15))
    layers = (
        base.mark_rule(color="#b8c4d6", size=3).encode(alt.Y("low:Q"), alt.Y2("high:Q"))
        + base.mark_line(color=INK, size=1).encode(y)
        + base.mark_point(color=INK, filled=True, opacity=1).encode(
            y, alt.Shape("mark:N", scale=None), size=size
        )
    )
    if "adjusted" in rows.columns:
        dashed = alt.OverlayMarkDef(color=ADJUSTED, size=8)
        line = base.mark_line(color=ADJUSTED, size=1.5, strokeDash=[4, 2], point=dashed)
        layers += line.encode(alt.Y("adjusted:Q"))
    key = key_line("Dashed lines are adjusted for topics." * ("adjusted" in rows.columns))
    return layers.facet(alt.Facet("label:N", title=None), columns=3).properties(title=key)
