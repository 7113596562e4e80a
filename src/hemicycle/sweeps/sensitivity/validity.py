"""How well a method's runs agree with the experts."""

from collections.abc import Mapping
from contextlib import suppress

import polars as pl

from hemicycle.experts.matching import NoMatchError, match, matching_columns
from hemicycle.experts.reading import Experts
from hemicycle.stats.correlation import correlations

_SCHEMA = {
    **dict.fromkeys(("corpus", "year"), pl.String),
    "profile": pl.Int64,
    **dict.fromkeys(("r", "low", "high", "n"), pl.Float64),
}


def profile_validity(
    rows: pl.DataFrame, runs: pl.DataFrame, experts: Mapping[str, Experts]
) -> tuple[pl.DataFrame, list[str]]:
    """Each profile's mean `r`, `low`, `high` and `n` in each `corpus`; and what did not match.

    The rows without a `year` are over all years. A table's context may name years and countries.
    """
    named = [name.removeprefix("context ") for name in runs.columns if name.startswith("context ")]
    context = {n: runs[f"context {n}"] for n in matching_columns(named) if n not in rows.columns}
    rows = rows.join(runs.select("run", **context), "run")
    found, notes = [pl.DataFrame(schema=_SCHEMA)], list[str]()
    for (corpus,), own in rows.group_by("corpus", maintain_order=True):
        keys = matching_columns(own.columns)
        cases = own.select(keys).unique().sort(keys)
        with suppress(NoMatchError):
            matches = match(cases, rated := experts.get(corpus, Experts()))
            notes += matches.notes
            year = matches.by.years.floor().cast(pl.Int64) if rated.is_dated else pl.lit(None)
            cases = cases.select(
                keys,
                y=matches.columns["expert"],
                cluster=matches.by.names,
                rated_year=year.cast(pl.String),
            )
            pairs = (
                own.join(cases, keys, nulls_equal=True)
                .group_by("corpus", "profile", "run", "cluster", year="rated_year")
                .agg(pl.mean("y"), x=pl.mean("position"))
                .sort("run", "cluster", "year")
            )
            found.append(_by_profile(pairs.with_columns(year=pl.lit(None, pl.String))))
            if pairs["year"].drop_nulls().n_unique() > 1:
                found.append(_by_profile(pairs.drop_nulls("year")))
    return pl.concat(found).sort("corpus", "year", "profile"), notes


def _by_profile(pairs: pl.DataFrame) -> pl.DataFrame:
    runs = correlations(pairs, ["corpus", "year", "profile", "run"])
    return runs.group_by("corpus", "year", "profile").agg(pl.mean("r", "low", "high", "n"))


def over_profiles(method: str, profiles: pl.DataFrame) -> pl.DataFrame:
    """The mean `r`, that of the `lowest` and `highest` profile, and a usual run's interval."""
    r = pl.col("r")
    return profiles.group_by(
        pl.lit(method).alias("method"), "corpus", "year", maintain_order=True
    ).agg(
        r.mean(),
        r.min().alias("lowest"),
        r.max().alias("highest"),
        pl.mean("low", "high"),
        pl.col("n").mean().round().cast(pl.Int64),
    )
