"""Charts with a row for each party, outlet or word, and its value along one axis."""

from collections.abc import Sequence

import altair as alt
import polars as pl

from hemicycle.io.frames import Frame, as_table
from hemicycle.report.charts.style import (
    ADJUSTED,
    GREY,
    INK,
    MAX_ROWS,
    SPECTRUM,
    WIDTH,
    Chart,
    key_line,
    party_colours,
    row_labels,
)
from hemicycle.scoring.summary import rank_order


def ranking(
    table: Frame,
    columns: Sequence[str] = ("position", "low", "high"),
    title: str = "Position",
    span: tuple[float, float] | None = None,
) -> Chart:
    """Draw a point and its interval for each row, named by the first columns.

    For the result of `summarise`, a diamond marks the adjusted position.

    Args:
        table: The result of `summarise` or `scale`, or any table with such columns.
        columns: The columns of the value and of the two ends of its interval.
        title, span: The title and the two ends of the axis.

    Returns:
        An Altair chart.

    Examples:
        >>> charts.ranking(hemicycle.summarise(articles, by="outlet")).save("outlets.svg")
    """
    table = as_table(table)
    value, low, high = (table[name].cast(pl.Float64) for name in columns)
    rows = pl.DataFrame({"label": row_labels(table), "value": value, "low": low, "high": high})
    is_summary = "n_distinct" in table.columns and columns[0] == "position"
    rows = rows.with_columns(
        order=rank_order(table) if is_summary else value,
        adjusted=table["adjusted"] if is_summary else pl.lit(None, pl.Float64),
    )
    rows = rows.drop_nulls("value").sort("order", maintain_order=True)
    if len(rows) > MAX_ROWS:
        title += f" (the outer {MAX_ROWS} of {len(rows):,})"
        rows = pl.concat([rows.head(MAX_ROWS // 2), rows.tail(MAX_ROWS // 2)])
    base = alt.Chart(
        rows.with_columns(colour=party_colours(rows["label"])), width=WIDTH, height=alt.Step(20)
    )
    base = base.encode(
        alt.Y(
            "label:N",
            sort=rows["label"].to_list(),
            title=None,
            axis=alt.Axis(labelLimit=260, grid=True),
        )
    )
    scale = alt.Scale(domain=list(span)) if span else alt.Scale(zero=False)
    points = base.mark_circle(size=80, opacity=1, stroke="black", strokeWidth=0.5)
    layers = base.mark_rule(size=2, color=GREY).encode(
        alt.X("low:Q", scale=scale, title=title), alt.X2("high:Q")
    ) + points.encode(alt.X("value:Q", title=title), alt.Color("colour:N", scale=None))
    if rows["adjusted"].count():
        marks = base.mark_point(shape="diamond", size=70, color=ADJUSTED, opacity=1)
        layers += marks.encode(alt.X("adjusted:Q", title=title))
        return layers.properties(title=key_line("Diamonds are adjusted for topic and period."))
    return layers


def bars(
    table: pl.DataFrame, column: str, title: str, span: tuple[float, float] | None = None
) -> Chart:
    """A line from zero to each row's value."""
    return ranking(table.with_columns(zero=0), (column, "zero", column), title, span)


def word_weights(words: Frame) -> Chart:
    """Draw the words that tell most, by weight and frequency.

    Args:
        words: The `words` of a fitted scale.

    Returns:
        An Altair chart.

    Examples:
        >>> charts.word_weights(hemicycle.fit_scale("ca", articles).words).save("words.svg")
    """
    ranked = as_table(words).sort(pl.col("weight") * pl.col("count").sqrt())
    shown = pl.concat([ranked.head(15), ranked.tail(15)]).unique("term", maintain_order=True)
    return bars(shown.select("term", "weight"), "weight", "Weight")


def landscape(places: Frame) -> Chart:
    """Draw where the parties stand under each value of a parameter.

    Args:
        places: One method, corpus and parameter from the `landscapes` of `sensitivity`.

    Returns:
        An Altair chart.

    Examples:
        >>> row = {"party": "SPD", "value": "stems", "score": -0.5, "lowest": -1, "highest": 0}
        >>> charts.landscape(pl.DataFrame(row)).save("landscape.svg")
    """
    places = as_table(places)
    parties = places.group_by("party").agg(pl.col("score").mean()).sort("score", "party")["party"]
    rows = places.with_columns(colour=party_colours(places["party"]))
    base = alt.Chart(rows, width=WIDTH, height=alt.Step(14)).encode(
        alt.Y("party:N", sort=parties.to_list(), title=None)
    )
    points = base.mark_circle(size=60, opacity=1, stroke="black", strokeWidth=0.5)
    title = "Standardised score"
    layers = base.mark_rule(color=GREY).encode(
        alt.X("lowest:Q", title=title), alt.X2("highest:Q")
    ) + points.encode(alt.X("score:Q", title=title), alt.Color("colour:N", scale=None))
    return layers.facet(
        row=alt.Row(
            "value:N",
            title=None,
            header=alt.Header(labelAngle=0, labelAlign="left", labelLimit=120),
        )
    )


def calibration(outlets: pl.DataFrame) -> Chart:
    rows = outlets.select("outlet", Rating="rating", Model="left_out").unpivot(index="outlet")
    order = outlets.sort("rating")["outlet"].to_list()
    base = alt.Chart(rows, width=WIDTH, height=alt.Step(20)).encode(
        alt.X("value:Q", title=SPECTRUM, scale=alt.Scale(domain=[-1, 1])),
        alt.Y("outlet:N", sort=order, title=None),
    )
    points = base.mark_point(size=70, color=INK, opacity=1).encode(
        alt.Shape("variable:N", title=None)
    )
    return base.mark_line(color=GREY).encode(detail="outlet:N") + points
