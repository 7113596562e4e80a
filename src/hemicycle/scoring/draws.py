"""Plausible values of groups' mean positions."""

import numpy as np
import polars as pl

from hemicycle.arrays import Float64Array
from hemicycle.io.columns import DATE, ColumnSpec
from hemicycle.scoring.dimensions import column_of
from hemicycle.scoring.grouping import GroupedTexts, Grouping, model_error, numbered
from hemicycle.scoring.scorer import DECIMALS
from hemicycle.scoring.summary import windows
from hemicycle.stats.draws import Z, draw_columns, shared_normals

_TIME = ColumnSpec(
    (*DATE.names, "year", "jahr", "period", "periode", "wahlperiode", "congress", "quarter",
     "month", "monat", "week", "woche")
)  # fmt: skip


def with_group_draws(
    groups: pl.DataFrame, texts: GroupedTexts, grouping: Grouping, draws: int, seed: int
) -> pl.DataFrame:
    """`groups` are those that `summarise_groups` made of the texts.

    The model's error belongs to a source, so all rows of one outlet or party share it. The rows of
    a rolling window also share the sampling error of the periods that they have in common.
    """
    random, shape, columns = np.random.default_rng(seed), (len(groups), draws), []
    for dimension in texts.dimensions:
        members = _members(groups, texts.on(dimension), grouping)
        model = np.zeros(len(groups))
        by_row = members.group_by("row").agg(pl.mean(" margin", " short"))
        model[by_row["row"]] = by_row.select(model_error()).to_series()
        value, low, high = (
            groups[name].to_numpy()
            for name in (dimension, column_of(dimension, "low"), column_of(dimension, "high"))
        )
        margin = np.maximum(high - value, value - low)  # One end may have been cut off.
        model = np.minimum(model, margin)
        row_of = members["row"].to_numpy()
        errors = sum(
            own[:, None] / Z * shared_normals(row_of, members[cause].to_numpy(), shape, random)
            for cause, own in (("source", model), ("cell", np.sqrt(margin**2 - model**2)))
        )
        anywhere = random.uniform(-1, 1, shape)
        found: Float64Array = np.where(
            (high - low == 2)[:, None], anywhere, value[:, None] + errors
        )
        columns += draw_columns(column_of(dimension, ""), found.clip(-1, 1).round(DECIMALS))
    return groups.with_columns(columns)


def _members(groups: pl.DataFrame, texts: GroupedTexts, grouping: Grouping) -> pl.DataFrame:
    """Each text with a value, once for each `row` of the groups that takes it in."""
    rows, keys, names = texts.by_period(grouping.every)
    timeless = [key for key, name in zip(keys, names, strict=True) if not _TIME.candidates([name])]
    named = rows["source"].cast(pl.String).is_not_null()
    rows = rows.with_columns(pl.col("source").cast(pl.String))
    # Texts of no known source are taken to come from their group.
    unnamed = numbered(rows, *timeless) * ~named.to_numpy()
    rows = rows.select(
        *keys,
        "position",
        " margin",
        " short",
        source=numbered(rows.with_columns(unnamed=unnamed), "source", "unnamed"),
        cell=numbered(rows, *keys),
    )
    members = pl.concat(own.select(rows.columns) for own in windows(rows, grouping))
    members = members.drop_nulls("position")
    if not keys:
        return members.with_columns(row=0)
    places = pl.DataFrame(dict(zip(keys, groups, strict=False))).with_row_index("row")
    return members.join(places, keys, nulls_equal=True)
