"""Charts of scored texts."""

from typing import Any

import altair as alt
import numpy as np
import polars as pl

from hemicycle.errors import HemicycleError
from hemicycle.io.frames import Frame, as_table
from hemicycle.report.charts.style import (
    INK,
    SPECTRUM,
    WIDTH,
    Chart,
)
from hemicycle.scoring.dimensions import wording
from hemicycle.scoring.frames import ScoredTable, angles_behind
from hemicycle.scoring.geometry import RIGHT_ANGLE
from hemicycle.scoring.loading import DEFAULT_MODEL, open_model
from hemicycle.scoring.model import Model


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
            .mark_rule(size=2.5, color=INK, strokeDash=[7, 3])
            .encode(**from_centre),
            at(2, 0.1, label=[f"{position:+.2f}"])
            .mark_text(fontSize=18, fontWeight="bold", color=INK)
            .encode(text="label:N"),
        ]
    return alt.layer(*layers).properties(
        width=WIDTH, height=WIDTH // 2, view=alt.ViewBackground(stroke=None)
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
    base = alt.Chart(rows, width=WIDTH, height=alt.Step(32)).encode(
        alt.Y("label:N", sort=rows["label"].to_list(), title=None, axis=axis)
    )
    x = alt.X("value:Q", title=None, scale=alt.Scale(domain=[-1, 1]), axis=alt.Axis(tickCount=5))
    return alt.layer(
        base.mark_text(align="right", x=-8, color="#555555").encode(text="below:N"),
        base.mark_text(align="left", x=WIDTH + 8, color="#555555").encode(text="above:N"),
        base.mark_circle(size=110, opacity=1, color=INK).encode(x),
        base.mark_text(dy=-11, color=INK).encode(x, alt.Text("value:Q", format="+.2f")),
    )


def histogram(
    positions: pl.Series, title: str = SPECTRUM, span: tuple[float, float] | None = (-1, 1)
) -> Chart:
    counts, edges = np.histogram(positions.drop_nulls().to_numpy(), 40, span)
    bars = alt.Chart(
        pl.DataFrame({"from": edges[:-1], "to": edges[1:], "n": counts}), width=WIDTH, height=160
    )
    x = alt.X("from:Q", bin="binned", title=title, axis=alt.Axis(tickCount=8, format=".2~f"))
    return bars.mark_bar(color=INK).encode(
        x, alt.X2("to:Q"), alt.Y("n:Q", title="Number", axis=alt.Axis(tickMinStep=1))
    )
