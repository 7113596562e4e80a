"""Which terms some documents use more, or less, than all the others."""

import math
from collections.abc import Sequence
from typing import Literal

import numpy as np
import polars as pl
from scipy.special import erfc, xlogy

from hemicycle.arrays import Float64Array
from hemicycle.compiling import compiled, inlined
from hemicycle.errors import HemicycleError
from hemicycle.io.names import spelled_as
from hemicycle.records import refuse_unknown
from hemicycle.scaling.data import PreparedCorpus

KeynessMeasure = Literal["chi2", "lr", "exact", "pmi"]

_FEW_EXPECTED = 5
_PMI_FLOOR = 1e-9  # As in quanteda, so that a term which the target lacks has a number.


def term_keyness(
    data: PreparedCorpus, target: Sequence[str], measure: KeynessMeasure
) -> pl.DataFrame:
    ids = data.documents["id"]
    target = spelled_as(target, ids)
    refuse_unknown(target, ids.drop_nulls().to_list(), "In `target=`, there is no id")
    counts = data.counts.summed((~ids.is_in(target).fill_null(False)).to_numpy().astype(np.intp), 2)
    if not counts.lengths.all():
        raise HemicycleError("Keyness needs words both in `target=` and in the other documents.")
    # Most terms are rare, and share their two counts with thousands of others.
    own, other = counts.matrix.toarray()
    distinct, place_of = np.unique(own + 1j * other, return_inverse=True)
    observed = np.array([distinct.real, distinct.imag])
    tables = np.array([observed, counts.lengths[:, None] - observed])
    values, p = keyness_of(tables, measure)
    if measure == "pmi" and data.preprocessing.preset == "quanteda":
        p = _upper_tail(values)  # It takes the PMI itself for a chi-squared statistic.
    found = {"term": counts.terms, "keyness": values[place_of], "p": p[place_of]}
    sizes = {"n_target": own.astype(np.int64), "n_reference": other.astype(np.int64)}
    # Every term that only the target has gets the same odds ratio and PMI.
    return pl.DataFrame(found | sizes, nan_to_null=True).sort(
        "keyness",
        pl.col("n_target") - pl.col("n_reference"),
        descending=True,
        nulls_last=True,
        maintain_order=True,
    )


def keyness_of(tables: Float64Array, measure: KeynessMeasure) -> tuple[Float64Array, Float64Array]:
    """With p. A table's rows are the term and all others, its columns target and reference."""
    if measure == "exact":
        cells = np.ascontiguousarray(tables.reshape(4, -1).T)
        ratios, p = np.array([_fisher(table) for table in cells]).T
        return ratios, p
    expected = tables.sum(axis=0) * tables.sum(axis=1, keepdims=True) / tables.sum(axis=(0, 1))
    excess = tables[0, 0] - expected[0, 0]
    # Yates's correction, where it is needed and would not turn the difference round.
    is_corrected = (expected.min(axis=(0, 1)) < _FEW_EXPECTED) & (np.abs(excess) >= 0.5)
    shifted = tables - 0.5 * is_corrected * np.sign(tables - expected)
    with np.errstate(invalid="ignore"):  # If there is only one term.
        if measure == "lr":
            statistic = 2 * xlogy(shifted, shifted / expected).sum(axis=(0, 1)).clip(min=0)
        else:
            statistic = ((shifted - expected) ** 2 / expected).sum(axis=(0, 1))
    if measure == "pmi":
        return np.log(tables[0, 0] / expected[0, 0] + _PMI_FLOOR), _upper_tail(statistic)
    return np.sign(excess) * statistic, _upper_tail(statistic)


def _upper_tail(chi2: Float64Array) -> Float64Array:
    return np.asarray(erfc(np.sqrt(np.abs(chi2) / 2)))


@inlined
def _next_ratio(cells: Float64Array, shift: float, step: float) -> float:
    """The probability of the table that is shifted one step further, over that of this one."""
    a, b, c, d = cells[0] + shift, cells[1] - shift, cells[2] - shift, cells[3] + shift
    return float(b * c / ((a + 1) * (d + 1)) if step > 0 else a * d / ((b + 1) * (c + 1)))


@compiled
def _fisher(cells: Float64Array) -> tuple[float, float]:
    """The conditional maximum likelihood estimate of the odds ratio, and the two-sided p."""
    a, b, c, d = cells[0], cells[1], cells[2], cells[3]
    # The tables with these margins, outwards from the likeliest, until they are too unlikely.
    mode = math.floor((a + b + 1) * (a + c + 1) / (a + b + c + d + 2)) - a
    own, shift, step = 1.0, float(mode), 1.0 if mode < 0 else -1.0
    while shift != 0 and own > 1e-300:
        own, shift = own * _next_ratio(cells, shift, step), shift + step
    total, tails = 1.0, 1.0 if own > 1 - 1e-7 else 0.0
    for step in (-1.0, 1.0):
        weight, shift = 1.0, float(mode)
        while weight > 1e-17 * own:
            weight, shift = weight * _next_ratio(cells, shift, step), shift + step
            total += weight
            tails += weight if weight <= own * (1 + 1e-7) else 0.0
    p = min(tails / total, 1.0) if own > 1e-300 else 0.0
    if a * d == 0 or b * c == 0:
        return 0.0 if a * d == 0 else math.inf, p

    # Newton's method finds the odds at which the expected table is the one observed.
    odds = (a + 0.5) * (d + 0.5) / ((b + 0.5) * (c + 0.5))
    for _ in range(50):
        total, first, second = 1.0, 0.0, 0.0
        for step in (-1.0, 1.0):
            weight, shift = 1.0, 0.0
            while weight > 1e-15:
                weight, shift = weight * _next_ratio(cells, shift, step) * odds**step, shift + step
                total, first = total + weight, first + weight * shift
                second += weight * shift**2
        change = -first / (second - first**2 / total)
        odds *= math.exp(change)
        if abs(change) < 1e-10:
            break
    return odds, p
