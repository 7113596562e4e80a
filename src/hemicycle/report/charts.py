"""Altair charts of hemicycle's tables. They show in a notebook, and `save` writes SVG or PNG.

The user's values go into fields with fixed names, never into a field's name or an expression.
"""

from collections.abc import Sequence
from typing import Any

import altair as alt
import numpy as np
import polars as pl

from hemicycle.errors import HemicycleError
from hemicycle.io.cells import as_flat
from hemicycle.io.frames import Frame, as_table
from hemicycle.parties import germany
from hemicycle.records import refuse_unknown
from hemicycle.scoring.dimensions import POSITION, column_of, wording
from hemicycle.scoring.frames import ScoredTable, angles_behind
from hemicycle.scoring.geometry import RIGHT_ANGLE
from hemicycle.scoring.loading import DEFAULT_MODEL, open_model
from hemicycle.scoring.model import Model
from hemicycle.scoring.summary import rank_order, summary_dimensions
from hemicycle.topics.scheme import DOMAINS

__all__ = [
    "agreement",
    "confusion",
    "half_circle",
    "landscape",
    "plane",
    "profile",
    "ranking",
    "topic_shares",
    "trends",
    "word_weights",
]

Chart = Any
"""Altair has no one type for plain, layered and faceted charts."""

MAX_ROWS, MAX_PANELS, MAX_POINTS = 60, 12, 30

_WIDTH, _INK, _GREY = 440, "#1f3a5f", "#777777"
_ADJUSTED = "#c2570c"
_LETTER, _LINE = 0.026, 0.055  # A label's measures, on an axis from -1 to 1.
_SPECTRUM = wording(POSITION).en.axis


def half_circle(
    scores: Frame, model: Model | None = None, sides: tuple[str, str] = ("left", "right")
) -> Chart:
    """Draw each party's arrow as long as its score, and the mean position as a needle.

    Args:
        scores: The result of `score`.
        model: The model that made it, unless that is the default one.
        sides: The words at the two ends.

    Returns:
        An Altair chart.

    Examples:
        >>> charts.half_circle(hemicycle.score("Die Steuern müssen sinken.")).save("text.svg")
    """
    scores, model = as_table(scores), open_model(model or DEFAULT_MODEL)
    if not ScoredTable(scores).parties:
        raise HemicycleError("These scores have no parties to draw. `charts.profile` shows them.")
    model = model.with_angles(angles_behind(scores, model))
    means = (
        scores.drop_nulls("position")
        .select(pl.col("position", *model.angles).mean())
        .row(0, named=True)
    )
    parties = [party for party in model.system.parties if party.key in model.angles]
    angles = np.array([model.angles[party.key] for party in parties])
    lengths = np.array([means[party.key] or 0 for party in parties])
    # Labels of parties that sit close together move apart.
    seats, order = angles.copy(), np.argsort(angles)
    for before, after in zip(order, order[1:], strict=False):  # noqa: RUF007
        seats[after] = max(seats[after], seats[before] + 0.09)

    def at(angle: Any, length: Any, **more: Any) -> Chart:  # noqa: ANN401
        radians = np.atleast_1d(angle) * RIGHT_ANGLE
        table = pl.DataFrame({"x": length * np.sin(radians), "y": length * np.cos(radians), **more})
        return alt.Chart(table).encode(
            alt.X("x:Q", scale=alt.Scale(domain=[-1.5, 1.5], nice=False), axis=None),
            alt.Y("y:Q", scale=alt.Scale(domain=[-0.2, 1.3], nice=False), axis=None),
        )

    from_centre = {"x2": alt.X2Datum(0), "y2": alt.Y2Datum(0)}
    colours = [party.colour for party in parties]
    colour = alt.Color("colour:N", scale=None)
    layers = [
        at(np.linspace(-1, 1, 61), 1).mark_line(color="#bbbbbb"),
        at(angles, 1).mark_rule(color="#dddddd").encode(**from_centre),
        at(angles, lengths, colour=colours)
        .mark_rule(size=6, strokeCap="round")
        .encode(color=colour, **from_centre),
        at(angles, 1, colour=colours).mark_circle(size=90, opacity=1).encode(color=colour),
        at(seats, 1.07, label=[party.name for party in parties])
        .mark_text(
            fontSize=13,
            align=alt.expr("datum.x < -0.1 ? 'right' : datum.x > 0.1 ? 'left' : 'center'"),
        )
        .encode(text="label:N"),
        at(np.array([-1.07, 1.07]), 0.9, label=list(sides))
        .mark_text(fontSize=12, color="#555555")
        .encode(text="label:N"),
    ]
    if (position := means["position"]) is not None:
        layers += [
            at(position, 0.97)
            .mark_rule(size=2.5, color=_INK, strokeDash=[7, 3])
            .encode(**from_centre),
            at(2, 0.1, label=[f"{position:+.2f}"])
            .mark_text(fontSize=18, fontWeight="bold", color=_INK)
            .encode(text="label:N"),
        ]
    return alt.layer(*layers).properties(
        width=_WIDTH, height=_WIDTH // 2, view=alt.ViewBackground(stroke=None)
    )


def profile(scores: Frame) -> Chart:
    """Draw the texts' mean on each dimension, between its two poles.

    Args:
        scores: The result of `score` with `dimensions`.

    Returns:
        An Altair chart.

    Examples:
        >>> charts.profile(hemicycle.score(articles, dimensions="all")).save("profile.svg")
    """
    scored = ScoredTable(as_table(scores))
    words = [wording(name).en for name in scored.dimensions]
    rows = pl.DataFrame(
        [(own.label, *own.poles) for own in words], ["label", "below", "above"], orient="row"
    ).with_columns(
        value=pl.Series(scored.scores.select(scored.dimensions).mean().row(0), dtype=pl.Float64)
    )
    axis = alt.Axis(grid=True, ticks=False, domain=False, labelFontWeight="bold", labelPadding=95)
    base = alt.Chart(rows, width=_WIDTH, height=alt.Step(32)).encode(
        alt.Y("label:N", sort=rows["label"].to_list(), title=None, axis=axis)
    )
    x = alt.X("value:Q", title=None, scale=alt.Scale(domain=[-1, 1]), axis=alt.Axis(tickCount=5))
    return alt.layer(
        base.mark_text(align="right", x=-8, color="#555555").encode(text="below:N"),
        base.mark_text(align="left", x=_WIDTH + 8, color="#555555").encode(text="above:N"),
        base.mark_circle(size=110, opacity=1, color=_INK).encode(x),
        base.mark_text(dy=-11, color=_INK).encode(x, alt.Text("value:Q", format="+.2f")),
    )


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
        "n_scored", label=_labels(groups),
        x=x, x_low=column_of(x, "low"), x_high=column_of(x, "high"),
        y=y, y_low=column_of(y, "low"), y_high=column_of(y, "high"),
    ).drop_nulls(["x", "y"])  # fmt: skip
    rows = rows.sort("n_scored", "label").tail(MAX_POINTS)
    rows = rows.with_columns(colour=_colours(rows["label"]), at=_label_heights(rows))
    base, scale = alt.Chart(rows, width=_WIDTH, height=_WIDTH), alt.Scale(domain=[-1, 1])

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


def histogram(
    positions: pl.Series, title: str = _SPECTRUM, span: tuple[float, float] | None = (-1, 1)
) -> Chart:
    counts, edges = np.histogram(positions.drop_nulls().to_numpy(), 40, span)
    bars = alt.Chart(
        pl.DataFrame({"from": edges[:-1], "to": edges[1:], "n": counts}), width=_WIDTH, height=160
    )
    x = alt.X("from:Q", bin="binned", title=title, axis=alt.Axis(tickCount=8, format=".2~f"))
    return bars.mark_bar(color=_INK).encode(
        x, alt.X2("to:Q"), alt.Y("n:Q", title="Number", axis=alt.Axis(tickMinStep=1))
    )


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
    rows = pl.DataFrame({"label": _labels(table), "value": value, "low": low, "high": high})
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
        rows.with_columns(colour=_colours(rows["label"])), width=_WIDTH, height=alt.Step(20)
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
    layers = base.mark_rule(size=2, color=_GREY).encode(
        alt.X("low:Q", scale=scale, title=title), alt.X2("high:Q")
    ) + points.encode(alt.X("value:Q", title=title), alt.Color("colour:N", scale=None))
    if rows["adjusted"].count():
        marks = base.mark_point(shape="diamond", size=70, color=_ADJUSTED, opacity=1)
        layers += marks.encode(alt.X("adjusted:Q", title=title))
        return layers.properties(title=_key("Diamonds are adjusted for topic and period."))
    return layers


def bars(
    table: pl.DataFrame, column: str, title: str, span: tuple[float, float] | None = None
) -> Chart:
    """A line from zero to each row's value."""
    return ranking(table.with_columns(zero=0), (column, "zero", column), title, span)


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
        label=_joined(groups.select(sources)) if sources else pl.lit("All texts"),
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
        + base.mark_line(color=_INK, size=1).encode(y)
        + base.mark_point(color=_INK, filled=True, opacity=1).encode(
            y, alt.Shape("mark:N", scale=None), size=size
        )
    )
    if "adjusted" in rows.columns:
        dashed = alt.OverlayMarkDef(color=_ADJUSTED, size=8)
        line = base.mark_line(color=_ADJUSTED, size=1.5, strokeDash=[4, 2], point=dashed)
        layers += line.encode(alt.Y("adjusted:Q"))
    key = _key("Dashed lines are adjusted for topics." * ("adjusted" in rows.columns))
    return layers.facet(alt.Facet("label:N", title=None), columns=3).properties(title=key)


def agreement(phi: Frame) -> Chart:
    """Draw how often each two parties agree.

    Args:
        phi: The result of `datasets.bundestag` or `datasets.wahlomat` with `agreement`.

    Returns:
        An Altair chart.

    Examples:
        >>> phi = hemicycle.datasets.bundestag("protocols", agreement=True)
        >>> charts.agreement(phi).save("agreement.svg")
    """
    names = {party.key: party.name for party in germany().parties}
    pairs = as_table(phi).select(pl.col("party", "other").replace(names), "phi")
    order = pl.concat([pairs["party"], pairs["other"]]).unique(maintain_order=True).to_list()
    cells = pairs.select(row="other", column="party", value="phi")
    return _grid(
        cells,
        order,
        order,
        ".2f",
        alt.Scale(scheme="purpleorange", domain=[-1.6, 1.6]),
        (None, None),
    )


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


def topic_shares(groups: Frame) -> Chart:
    """Draw each group's shares of the domains.

    Args:
        groups: The result of `code_topics` with `by`.

    Returns:
        An Altair chart.

    Examples:
        >>> charts.topic_shares(hemicycle.code_topics(articles, by="outlet")).save("topics.svg")
    """
    groups = as_table(groups)
    shares = (
        groups.select(list(DOMAINS))
        .rename(DOMAINS)
        .with_columns(row=_labels(groups))
        .head(MAX_ROWS)
    )
    cells = shares.unpivot(index="row", variable_name="column")
    return _grid(
        cells,
        shares["row"].to_list(),
        list(DOMAINS.values()),
        ".0%",
        alt.Scale(scheme="blues", domain=[0, 0.9]),
        (None, None),
    )


def confusion(cells: Frame) -> Chart:
    """Draw where a topic model puts each of the coders' domains. Each row sums to 100%.

    Args:
        cells: One test's rows on domains, from the `confusion` of `evaluate`.

    Returns:
        An Altair chart.

    Examples:
        >>> cells = {"coded": "economy", "predicted": ["economy", "welfare"], "n": [9, 1]}
        >>> charts.confusion(pl.DataFrame(cells)).save("confusion.svg")
    """
    shares = as_table(cells).select(
        row=pl.col("coded").replace(DOMAINS),
        column=pl.col("predicted").replace(DOMAINS),
        value=pl.col("n") / pl.col("n").sum().over("coded"),
    )
    names = list(DOMAINS.values())
    return _grid(
        shares, names, names, ".0%", alt.Scale(scheme="blues", domain=[0, 1.7]), ("Coders", "Model")
    )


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
    rows = places.with_columns(colour=_colours(places["party"]))
    base = alt.Chart(rows, width=_WIDTH, height=alt.Step(14)).encode(
        alt.Y("party:N", sort=parties.to_list(), title=None)
    )
    points = base.mark_circle(size=60, opacity=1, stroke="black", strokeWidth=0.5)
    title = "Standardised score"
    layers = base.mark_rule(color=_GREY).encode(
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
    base = alt.Chart(rows, width=_WIDTH, height=alt.Step(20)).encode(
        alt.X("value:Q", title=_SPECTRUM, scale=alt.Scale(domain=[-1, 1])),
        alt.Y("outlet:N", sort=order, title=None),
    )
    points = base.mark_point(size=70, color=_INK, opacity=1).encode(
        alt.Shape("variable:N", title=None)
    )
    return base.mark_line(color=_GREY).encode(detail="outlet:N") + points


def _key(text: str) -> alt.Title:
    return alt.Title(text, color=_ADJUSTED, fontSize=11, fontWeight="normal", anchor="start")


def _grid(
    cells: pl.DataFrame,
    rows: list[str],
    columns: list[str],
    number: str,
    scale: alt.Scale,
    titles: tuple[str | None, str | None],
) -> Chart:
    """The scale ends beyond the values, so that black numbers stay legible."""
    base = alt.Chart(cells.drop_nulls("value"), width=alt.Step(52), height=alt.Step(26)).encode(
        alt.X("column:N", sort=columns, title=titles[1], axis=alt.Axis(labelAngle=-35)),
        alt.Y("row:N", sort=rows, title=titles[0]),
    )
    fill = base.mark_rect().encode(alt.Color("value:Q", scale=scale, legend=None))
    return fill + base.mark_text().encode(alt.Text("value:Q", format=number))


def _labels(table: pl.DataFrame) -> pl.Series:
    """The columns before `n`, or else the first."""
    return _joined(
        table.select(table.columns[: table.columns.index("n") if "n" in table.columns else 1])
    )


def _joined(keys: pl.DataFrame) -> pl.Series:
    texts = (as_flat(key).cast(pl.String).fill_null("(none)") for key in keys)
    return pl.select(
        pl.concat_str(texts, separator=", ").str.replace_all(r"\p{Cc}", " ")
    ).to_series()


def _colours(labels: pl.Series) -> pl.Series:
    """A label such as "SPD 2021" has its party's."""
    american = {"D": "#2166ac", "Democratic": "#2166ac", "R": "#d6604d", "Republican": "#d6604d"}
    names = labels.str.replace(r",? \d+$", "")
    found = ((germany().find(name), name) for name in names)
    return pl.Series(
        [party.colour if party else american.get(name, _INK) for party, name in found],
        dtype=pl.String,
    )
