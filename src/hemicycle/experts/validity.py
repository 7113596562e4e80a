"""How well a table's positions agree with its column `expert`."""

from collections.abc import Sequence

import polars as pl

from hemicycle.experts.matching import NameColumn, name_columns, text_column, years_of
from hemicycle.experts.reading import COUNTRY
from hemicycle.io.columns import as_numbers
from hemicycle.scoring.dimensions import DIMENSIONS, POSITION, column_of
from hemicycle.stats.correlation import correlations

_LINES = 30


def expert_pairs(
    table: pl.DataFrame, dimension: str = POSITION, keys: Sequence[str] = ()
) -> pl.DataFrame:
    """One mean `position` for each `name`, `country` and `year`, beside the `expert`'s.

    The name is the party, unless the experts tell its members apart. `low` and `high` are there
    only if each pair is one row of the table.
    """
    numbers = {"position": dimension} | {
        n: column_of(dimension, n) for n in ("expert", "low", "high")
    }
    nothing = pl.repeat(None, len(table), dtype=pl.Float64, eager=True)
    rows = pl.DataFrame(
        {ours: as_numbers(table.get_column(own, default=nothing)) for ours, own in numbers.items()}
    ).with_columns(
        country=text_column(table, COUNTRY),
        survey=table.get_column("expert_year", default=nothing),
    )
    numbered = NameColumn(
        pl.int_range(1, len(table) + 1, eager=True).cast(pl.String), years_of(table)
    )
    for by in (*name_columns(table, keys), numbered):
        named = rows.with_columns(name=by.names, year=by.years.floor().cast(pl.Int64))
        pairs = named.group_by("name", "country", "year", "survey", maintain_order=True).agg(
            pl.mean("position"),
            pl.first("expert", "low", "high"),
            n=pl.len(),
            kinds=pl.n_unique("expert"),
        )
        is_rated = pl.col("expert").is_not_null()
        if (pairs["kinds"] == 1).all() and not pairs.filter(is_rated)["name"].has_nulls():
            break
    ends = pl.when((pl.col("n") == 1).all()).then(pl.col("low", "high")).name.keep()
    return pairs.drop_nulls("name").with_columns(ends).drop("survey", "n", "kinds")


def validity_table(table: pl.DataFrame, keys: Sequence[str] = ()) -> pl.DataFrame:
    """For each dimension: over all pairs, and within each country and year if there are several."""
    parts = []
    for dimension in rated_dimensions(table):
        pairs = expert_pairs(table, dimension, keys).drop_nulls(["position", "expert"])
        pairs = pairs.with_columns(x="position", y="expert", cluster=pl.struct("name", "country"))
        for within in ("all", "country", "year"):
            if within == "all" or pairs[within].drop_nulls().n_unique() > 1:
                group = pl.lit(None) if within == "all" else pl.col(within)
                own = pairs if within == "all" else pairs.drop_nulls(within).sort(within)
                labels = {"dimension": pl.lit(dimension), "within": pl.lit(within)}
                own = own.with_columns(**labels, group=group.cast(pl.String))
                parts.append(correlations(own, ["dimension", "within", "group"]))
    return pl.concat(parts).rename({"n_clusters": "n_distinct"})


def rated_dimensions(table: pl.DataFrame) -> list[str]:
    return [name for name in DIMENSIONS if {name, column_of(name, "expert")} <= set(table.columns)]


def validity_summary(validity: pl.DataFrame) -> list[str]:
    """The countries and years only of the general position."""
    if validity.is_empty():
        return ["There are too few different pairs for a correlation with the experts."]
    shown = validity.filter((pl.col("dimension") == POSITION) | (pl.col("within") == "all"))
    lines = []
    for row in shown.head(_LINES).iter_rows(named=True):
        interval = (
            "" if row["low"] is None else f"95% interval {row['low']:.2f} to {row['high']:.2f}; "
        )
        figures = f"r = {row['r']:.2f} ({interval}n = {row['n']:,})"
        if row["within"] == "all":
            on = f" on {row['dimension']}" * (row["dimension"] != POSITION)
            lines.append(f"Correlation with the experts{on}: {figures}.")
        else:
            lines.append(f"  {row['group']}: {figures}")
    return lines + ["  ..."] * (len(shown) > _LINES)
