"""Each group's topic shares and RILE, from the probabilities and not from the likeliest codes."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from hemicycle.arrays import Float32Array, Float64Array, IndexArray
from hemicycle.io.columns import free_name
from hemicycle.io.names import as_names
from hemicycle.topics.rile import RileCorrection
from hemicycle.topics.scheme import CODES, DOMAINS, SIDES

_Z = 1.96
_KEYS = "keys"
_VARIANCES, _MARGINS = ([f"{name}_{kind}" for name in DOMAINS] for kind in ("variance", "margin"))
_OF_RILE = ("rile", "rile_variance", "rile_margin", "rile_uncorrected", "sided")


def sum_names(*, codes: bool) -> list[str]:
    shares = [f"share_{code}" for code in CODES if codes]
    return ["n", *DOMAINS, *_VARIANCES, *_MARGINS, *_OF_RILE, *shares]


def row_sums(
    domains: Float32Array,
    codes: Float32Array,
    counts: IndexArray,
    correction: RileCorrection,
    with_codes: bool,
) -> Float64Array:
    """Over the units of rows that have so many each, in the order of `sum_names`."""
    raw, squares, sided = (codes @ np.column_stack([SIDES, SIDES**2, np.abs(SIDES)])).T
    ones = np.ones(len(domains))
    columns: list[NDArray[Any]] = [
        *(ones, domains, domains * (1 - domains)),
        np.outer(ones, [correction.share_margins[name] for name in DOMAINS]),
        correction.intercept + correction.slope * raw,
        correction.slope**2 * (squares - raw**2),
        *(correction.rile_margin * ones, raw, sided),
        *[codes] * with_codes,
    ]
    return np.add.reduceat(np.column_stack(columns), np.cumsum(counts) - counts)


def group_shares(batches: Iterable[tuple[pl.DataFrame, pl.DataFrame]]) -> pl.DataFrame:
    """From the rows' keys and `row_sums`."""
    keys, sums = _totals(batches)
    measures = share_columns(sums)
    named = keys.rename(lambda name: free_name(name, measures.columns))
    return named.hstack(measures).sort("rile", nulls_last=True, maintain_order=True)


def text_shares(sums: pl.DataFrame, status: pl.Series) -> pl.DataFrame:
    """Each row's own shares, after the domain that has the largest."""
    measures = share_columns(sums)
    largest = pl.Series("domain", sums.select(*DOMAINS).to_numpy().argmax(axis=1), pl.Int64)
    domain = largest.set(measures["n"] == 0, None)
    topic = pl.Series("topic", list(DOMAINS.values())).gather(domain)
    return pl.DataFrame([domain, topic, status.alias("status"), *measures])


def share_columns(sums: pl.DataFrame) -> pl.DataFrame:
    """An interval is to hold what coders would find. It allows for the model's bias and noise."""
    n = sums["n"].to_numpy()
    divisor = np.where(n, n, np.nan)[:, None]

    def mean(*names: str) -> Float64Array:
        return np.asarray(sums.select(names).to_numpy() / divisor)

    shares, rile = mean(*DOMAINS), mean("rile")
    margins = np.sqrt(mean(*_MARGINS) ** 2 + _Z**2 * mean(*_VARIANCES) / divisor)
    margin = np.sqrt(mean("rile_margin") ** 2 + _Z**2 * mean("rile_variance") / divisor)
    ends = {"": rile, "_low": rile - margin, "_high": rile + margin}
    sided = mean("sided")

    def logit(value: Float64Array) -> Float64Array:
        """Lowe and others (2011): the log of right over left units, with a half added to each."""
        total = np.maximum(sided, np.abs(value))
        right, left = ((total + sign * value) / 200 * divisor + 0.5 for sign in (1, -1))
        return np.asarray(np.log(right / left))

    columns = {
        **dict(zip(DOMAINS, shares.T, strict=True)),
        **{f"rile{end}": value.clip(-100, 100) for end, value in ends.items()},
        **{f"logit_rile{end}": logit(value.clip(-100, 100)) for end, value in ends.items()},
        "rile_uncorrected": mean("rile_uncorrected"),
        **{
            f"{name}_{end}": (shares[:, at] + sign * margins[:, at]).clip(0, 1)
            for at, name in enumerate(DOMAINS)
            for end, sign in (("low", -1), ("high", 1))
        },
        **{name: mean(name) for name in sums.columns if name.startswith("share_")},
    }
    measures = [
        pl.Series(name, values.ravel().round(6), nan_to_null=True)
        for name, values in columns.items()
    ]
    return pl.DataFrame([sums["n"].cast(pl.Int64), *measures])


def _totals(
    batches: Iterable[tuple[pl.DataFrame, pl.DataFrame]],
) -> tuple[pl.DataFrame, pl.DataFrame]:
    def summed(*tables: pl.DataFrame) -> pl.DataFrame:
        return pl.concat(tables).group_by(_KEYS, maintain_order=True).sum()

    tables: list[pl.DataFrame] = []
    for keys, sums in batches:
        tables.append(summed(sums.with_columns(keys.to_struct(_KEYS), rows=1)))
        if sum(map(len, tables)) > 2 * len(tables[0]):  # Many groups are merged seldom.
            tables = [summed(*tables)]
    spellings = summed(*tables)
    names = [as_names(key, spellings["rows"]) for key in spellings[_KEYS].struct.unnest()]
    groups = summed(spellings.with_columns(pl.DataFrame(names).to_struct(_KEYS)))
    return groups[_KEYS].struct.unnest(), groups.drop(_KEYS, "rows")
