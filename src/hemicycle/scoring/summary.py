"""Mean positions of groups and periods, with their intervals."""

from collections.abc import Iterator, Sequence

import numpy as np
import polars as pl

from hemicycle.errors import HemicycleError
from hemicycle.io.columns import free_name
from hemicycle.progress import log
from hemicycle.scoring.dimensions import DIMENSIONS, POSITION
from hemicycle.scoring.flags import with_flags
from hemicycle.scoring.grouping import (
    INTERVALS,
    GroupedTexts,
    Grouping,
    model_error,
    numbered,
    without_copies,
)
from hemicycle.scoring.scorer import DECIMALS
from hemicycle.stats.intervals import AUTHOR_SPREAD, mean_margins, t_quantile

_ROWS_AT_ONCE = 2_000_000


def check_band(band: tuple[float, float] | None) -> None:
    if band and not -1 <= band[0] <= band[1] <= 1:
        raise HemicycleError("`between=` takes the lower end and then the upper, from -1 to 1.")


def summarise_groups(texts: GroupedTexts, grouping: Grouping) -> pl.DataFrame:
    """Groups come from left to right, or in the order of their keys if the last is a date.

    A period is named by its first day; weeks begin on Monday.
    """
    every, further = grouping.every, texts.dimensions[1:]
    rows, keys, names = _keyed(texts.on(POSITION), grouping)
    own_keys = keys or ["period"]
    rows = _with_adjusted(rows, own_keys, texts, grouping)
    groups = pl.concat(_means(part, own_keys, texts.parties) for part in windows(rows, grouping))
    for dimension in further:
        own = _dimension_means(_keyed(texts.on(dimension), grouping)[0], own_keys, grouping)
        own = own.select(
            *own_keys,
            pl.col("position").alias(dimension),
            *_ends(f"{dimension}_", "position", pl.col("margin"), model_error()),
            pl.col("n_scored").alias(f"{dimension}_n"),
        )
        groups = groups.join(own, own_keys, "left", nulls_equal=True)
    if groups.is_empty() and not keys:
        groups = groups.clear(1).with_columns(pl.col("^(n|n_.*|.*_n)$").fill_null(0))
    if copies := (groups["n_scored"] - groups["n_distinct"]).sum():
        log.info(
            "Copies of a text in one group count once."
            + f" There are {copies:,}." * (grouping.window == 1)
        )

    model = model_error()
    groups = groups.select(
        *keys, "n", "n_scored", "position",
        *_ends("", "position", pl.col("margin"), model),
        *(name + end for name in further for end in ("", "_low", "_high", "_n")),
        *texts.parties,
        *_ends("sampling_", "position", pl.col("margin"), pl.lit(0)),
        pl.col("adjusted").clip(-1, 1),
        *_ends("adjusted_", "adjusted", pl.col("adjusted margin"), model),
        "n_distinct",
    )  # fmt: skip
    measures = groups.columns[len(keys) :]
    groups = groups.with_columns(pl.col(measures).round(DECIMALS))
    is_dated = keys and groups[keys[-1]].dtype == pl.Date
    groups = groups.sort(keys if is_dated else [rank_order(groups), *keys], nulls_last=True)
    groups = groups.rename({k: free_name(n, measures) for k, n in zip(keys, names, strict=True)})
    if not every or (threshold := grouping.flag) is None:
        return groups
    # Windows overlap, so by default it takes two periods more than one period's texts reach.
    periods = grouping.periods or grouping.window + 2
    return with_flags(groups, texts.dimensions, INTERVALS[every], threshold, periods)


def mean_positions(texts: GroupedTexts, dimension: str) -> pl.DataFrame:
    """The keys, each group's mean as `position`, its 95% `margin`, and the `model`'s part of it."""
    means = _means(texts.on(dimension).rows, texts.keys, ())
    margin = (pl.col("margin") ** 2 + model_error() ** 2).sqrt()
    return means.select(*texts.keys, "position", margin=margin, model=model_error()).drop_nulls(
        "position"
    )


def summary_dimensions(groups: pl.DataFrame) -> list[str]:
    """Those that a result of `summarise_groups` has."""
    has = set(groups.columns)
    return [POSITION, *(name for name in DIMENSIONS if {name, f"{name}_low", f"{name}_n"} <= has)]


def _keyed(texts: GroupedTexts, grouping: Grouping) -> tuple[pl.DataFrame, list[str], list[str]]:
    """Without any keys, all rows have the same `period`."""
    rows, keys, names = texts.by_period(grouping.every)
    return rows if keys else rows.with_columns(period=None), keys, names


def _dimension_means(rows: pl.DataFrame, keys: list[str], grouping: Grouping) -> pl.DataFrame:
    rows = rows.drop("topic", "source", "^mix$")
    return pl.concat(_means(part, keys, ()) for part in windows(rows, grouping))


def _ends(prefix: str, value: str, sampling: pl.Expr, model: pl.Expr) -> list[pl.Expr]:
    margin = (sampling**2 + model**2).sqrt()
    ends = {"low": pl.col(value) - margin, "high": pl.col(value) + margin}
    return [end.clip(-1, 1).alias(prefix + name) for name, end in ends.items()]


def rank_order(groups: pl.DataFrame) -> pl.Series:
    """The position, but a group of one text that could be anywhere stands amid the others."""
    position = pl.col("position")
    is_single = (pl.col("n_distinct") == 1) & (pl.col("high") - pl.col("low") == 2)
    middle = position.filter(~is_single).median()
    return groups.select(
        pl.when(is_single).then(middle).otherwise(position).fill_null(position)
    ).to_series()


def windows(rows: pl.DataFrame, grouping: Grouping) -> Iterator[pl.DataFrame]:
    """Each row once for every period that takes it in, a few periods at a time."""
    if grouping.window == 1 or not rows["period"].count():
        yield rows
        return
    unit, period = INTERVALS[str(grouping.every)], pl.col("period")
    shifts = [f"{n}{unit}" for n in range(grouping.window)]
    reach = (
        rows.group_by("period").len().drop_nulls()
        .join(pl.DataFrame({"shift": shifts}), how="cross")
        .select("period", "len", end=period.dt.offset_by(pl.col("shift")))
        .filter(pl.col("end") <= period.max())
        .sort("end")
        .with_columns(part=pl.col("len").cum_sum().max().over("end") // _ROWS_AT_ONCE)
    )  # fmt: skip
    for part in reach.partition_by("part"):
        yield rows.join(part.select("period", "end"), on="period").with_columns(period="end")
    if rows["period"].has_nulls():
        yield rows.filter(period.is_null())


def _means(rows: pl.DataFrame, keys: list[str], parties: Sequence[str]) -> pl.DataFrame:
    counts = rows.group_by(keys).agg(n=pl.len(), n_scored=pl.col("position").count())
    stories = without_copies(rows, keys)
    group = numbered(stories, *keys)
    means = (
        stories.group_by(*keys, pl.Series("group", group))
        .agg(
            pl.col("position", *parties, " short", " margin").mean(),
            pl.col("^adjusted( error)?$").mean(),
            pl.col(" long").all(),
            n_distinct=pl.len(),
        )
        .sort("group")
    )

    def margins(name: str) -> pl.Series:
        found = mean_margins(group, stories[name].to_numpy(), stories["cluster"])
        # A lone article could be anywhere, but a whole programme is as good as one author's work.
        is_whole = np.isinf(found) & means[" long"].to_numpy()
        return pl.Series(np.where(is_whole, t_quantile(np.inf) * AUTHOR_SPREAD, found))

    means = means.with_columns(margin=margins("position"))
    if "adjusted" in rows.columns:
        added = float(t_quantile(np.inf)) * means["adjusted error"]
        both = (margins("adjusted") ** 2 + added**2).sqrt()
        means = means.with_columns(both.alias("adjusted margin"))
    return counts.join(means, on=keys, how="left", nulls_equal=True).with_columns(
        pl.col("n", "n_scored", "n_distinct").fill_null(0).cast(pl.Int64)
    )


def _with_adjusted(
    rows: pl.DataFrame, keys: list[str], texts: GroupedTexts, grouping: Grouping
) -> pl.DataFrame:
    """Each position without the pull of its topic and period, where groups share any."""
    from hemicycle.scoring.covariates import covariates, periods_of  # They load scipy.
    from hemicycle.stats.adjustment import FixedEffects, linked_groups

    used = [*keys, "story", "cluster", "day", "position"]
    stories = without_copies(rows.select(*used, "topic", "^mix$"), keys)
    factors = {} if texts.is_by_topic else {"topic": stories["topic"]}
    if not grouping.every:
        factors["time"] = periods_of(stories["day"])
    stories = stories.with_columns(**factors, adjusted="position", error=0.0)
    if (group := numbered(stories, *keys)).any():
        links = {name: linked_groups(group, numbered(stories, name)) for name in factors}
        if "time" in links and not links["time"].any():  # The groups are periods themselves.
            del links["time"]
        is_linked = np.all([np.ones(group.max() + 1), *links.values()], axis=0)
        stories = stories.filter(
            is_linked[group] & ("topic" not in links or stories["topic"].count() > 0)
        )
        if len(stories):
            group = numbered(stories, *keys)
            design = covariates(stories, links, group.max() + 1)
            values, errors = FixedEffects(group, design, stories["position"].to_numpy()).adjusted()
            stories = stories.with_columns(adjusted=values, error=errors[group])
    found = stories.select(*keys, "story", "adjusted", pl.col("error").alias("adjusted error"))
    on = [*keys, "story"]
    found = rows.select(on).join(found, on, "left", nulls_equal=True, maintain_order="left")
    return rows.drop("topic", "source", "^mix$").with_columns(found.drop(on))
