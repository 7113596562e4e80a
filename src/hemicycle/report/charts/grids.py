"""Tables of numbers as coloured grids."""

import altair as alt
import polars as pl

from hemicycle.io.frames import Frame, as_table
from hemicycle.parties import germany
from hemicycle.report.charts.style import MAX_ROWS, Chart, row_labels
from hemicycle.topics.scheme import DOMAINS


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
        .with_columns(row=row_labels(groups))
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
