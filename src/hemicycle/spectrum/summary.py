"""Mean positions of groups and periods, with their intervals."""

from collections.abc import Sequence
from typing import Literal, get_args

import numpy as np
import polars as pl
from scipy.special import stdtrit

from hemicycle.corpus.columns import DATE, as_dates, as_names, find_column, free_name
from hemicycle.errors import HemicycleError
from hemicycle.spectrum.scoring import DECIMALS

Period = Literal["day", "week", "month", "year"]

_INTERVALS = {"day": "1d", "week": "1w", "month": "1mo", "year": "1y"}


def group_keys(
    table: pl.DataFrame, by: Sequence[str], every: Period | None, date_column: str | None
) -> list[pl.Series]:
    """Each row's group. A period is named by its first day; weeks begin on Monday."""
    names = dict.fromkeys(find_column(table.columns, name) for name in by)
    keys = [as_names(table[name]) for name in names]
    if every is not None:
        if every not in _INTERVALS:
            raise HemicycleError(
                f"A period is one of {', '.join(get_args(Period))}, not {every!r}."
            )
        dates = as_dates(table[DATE.find(table.columns, date_column)])
        keys = [key.alias(free_name(key.name, [every])) for key in keys]
        keys.append(dates.dt.truncate(_INTERVALS[every]).alias(every))
    return keys


def summarise_scores(
    scores: pl.DataFrame, keys: Sequence[pl.Series], parties: Sequence[str]
) -> pl.DataFrame:
    """Plain means over the texts that have a position, with Student's 95% interval.

    Groups come from left to right, or in the order of their keys if the last key is a date.
    """
    measures = ["n", "n_scored", "position", "low", "high", *parties]
    keys = [key.alias(free_name(key.name, measures)) for key in keys]
    names = [key.name for key in keys]
    means = (
        pl.len().cast(pl.Int64).alias("n"),
        pl.col("position").count().cast(pl.Int64).alias("n_scored"),
        pl.col("position").std().alias("high"),
        pl.col("position", *parties).mean(),
    )
    table = scores.select("position", *parties).with_columns(keys)
    groups = (
        table.group_by(names, maintain_order=True).agg(means) if names else table.select(*means)
    )
    n_scored = groups["n_scored"].to_numpy().clip(min=2)
    margin = groups["high"] * (stdtrit(n_scored - 1, 0.975) / np.sqrt(n_scored))
    groups = groups.with_columns(
        low=(pl.col("position") - margin).clip(-1, 1),
        high=(pl.col("position") + margin).clip(-1, 1),
    ).with_columns(pl.col(measures[2:]).round(DECIMALS))
    order = names if keys and keys[-1].dtype == pl.Date else ["position"]
    return groups.select(*names, *measures).sort(order, nulls_last=True, maintain_order=True)
