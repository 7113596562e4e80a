"""Pearson's r, with an interval that allows for several pairs from one cluster."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from hemicycle.stats.intervals import t_quantile

_MOST = 1 - 1e-9
_FEWEST_CLUSTERS = 4


def correlations(pairs: pl.DataFrame, by: Sequence[str]) -> pl.DataFrame:
    """Of `x` and `y` within each value of `by`: `n`, `n_clusters`, `r`, `low` and `high`.

    The interval is Fisher's. Where a `cluster` has several pairs, it is at least as wide as that
    of the jackknife that leaves out one cluster at a time. Fewer than three pairs give no row.
    """
    x, y = (pl.col(name) - pl.col(name).mean().over(by) for name in "xy")
    terms = {"x": x, "y": y, "xx": x * x, "yy": y * y, "xy": x * y}
    clusters = (
        pairs.drop_nulls(["x", "y"])
        .select(*by, "cluster", n=1.0, **terms)
        .group_by(*by, "cluster", maintain_order=True)
        .sum()
    )
    names = ("n", *terms)
    whole = {name: pl.col(name).sum() for name in names}
    without = _r({name: whole[name] - pl.col(name) for name in names}).arctanh()
    found = clusters.group_by(by, maintain_order=True).agg(
        n=whole["n"].cast(pl.Int64),
        n_clusters=pl.len().cast(pl.Int64),
        r=_r(whole),
        error=(without.var(ddof=0) * (pl.len() - 1)).sqrt(),
    )
    found = found.filter(pl.col("n") >= 3, pl.col("r").is_finite())
    n, n_clusters, r, error = (found[c].to_numpy() for c in ("n", "n_clusters", "r", "error"))
    fisher = t_quantile(np.inf) / np.sqrt((n - 3).clip(min=1))
    jackknife = t_quantile((n_clusters - 1.0).clip(min=1)) * error
    margin = np.where(n > n_clusters, np.maximum(fisher, jackknife), fisher)
    margin = np.where(n_clusters < _FEWEST_CLUSTERS, np.nan, margin)
    ends = {"low": np.tanh(np.arctanh(r) - margin), "high": np.tanh(np.arctanh(r) + margin)}
    return found.drop("error").hstack(
        [pl.Series(name, own, nan_to_null=True) for name, own in ends.items()]
    )


def _r(sums: dict[str, pl.Expr]) -> pl.Expr:
    """NaN where one of the two does not vary."""

    def spread(a: str, b: str) -> pl.Expr:
        return sums[a + b] - sums[a] * sums[b] / sums["n"]

    varies = pl.min_horizontal(spread("x", "x"), spread("y", "y")) > 1e-20
    r = spread("x", "y") / (spread("x", "x") * spread("y", "y")).sqrt()
    return pl.when(varies).then(r.clip(-_MOST, _MOST)).otherwise(float("nan"))
