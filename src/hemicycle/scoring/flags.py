"""Sources that stay far from the centre."""

from collections.abc import Sequence

import polars as pl

from hemicycle.io.columns import renames_for
from hemicycle.progress import log
from hemicycle.scoring.dimensions import column_of, wording


def with_flags(
    groups: pl.DataFrame, dimensions: Sequence[str], unit: str, threshold: float, periods: int
) -> pl.DataFrame:
    """A flag is the side, once the whole interval has been beyond the threshold for so long."""
    flags = pl.DataFrame([_flags(groups, name, unit, threshold, periods) for name in dimensions])
    n_flagged = flags.select(pl.any_horizontal(pl.all().is_not_null()).sum()).item()
    log.info(f"{n_flagged:,} of {len(groups):,} rows are flagged.")
    return groups.rename(renames_for(groups.columns, flags.columns)).hstack(flags)


def _flags(
    groups: pl.DataFrame, dimension: str, unit: str, threshold: float, periods: int
) -> pl.Series:
    *sources, day = map(pl.nth, range(groups.columns.index("n")))
    low, high = (pl.col(column_of(dimension, end)) for end in ("low", "high"))
    below, above = map(pl.lit, wording(dimension).sides)
    sides = groups.select(
        day=day,
        side=pl.when(low > threshold).then(above).when(high < -threshold).then(below),
        source=pl.struct(sources).rank("dense") if sources else 0,
    )
    follows = pl.col("day") == pl.col("day").shift().dt.offset_by(f"1{unit}")
    goes_on = follows & (pl.col("side", "source") == pl.col("side", "source").shift())
    streak = (~pl.all_horizontal(goes_on).fill_null(False)).cum_sum()
    length = pl.int_range(1, pl.len() + 1).over("streak")
    is_long = (length >= periods) & pl.col("day").is_not_null()
    flags = sides.with_columns(streak=streak).select(pl.when(is_long).then("side"))
    return flags.to_series().alias(column_of(dimension, "flag"))
