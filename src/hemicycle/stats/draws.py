"""Plausible values: random draws of which 95% fall within a row's interval."""

import numpy as np
import polars as pl

from hemicycle.arrays import Float64Array, IndexArray
from hemicycle.errors import HemicycleError

MAX_DRAWS = 1000
Z = 1.959963984540054


def check_draws(draws: int, seed: int) -> None:
    if not 0 <= draws <= MAX_DRAWS or seed < 0:
        raise HemicycleError(f"`draws=` takes up to {MAX_DRAWS:,}, and `seed=` a number from 0 up.")


def shared_normals(
    row_of: IndexArray, cause_of: IndexArray, shape: tuple[int, int], random: np.random.Generator
) -> Float64Array:
    """Standard normal for each row, and correlated as far as two rows have the same causes.

    Each of a row's members has one cause, such as its source. A row without members gets zeros.
    """
    from scipy.sparse import csr_array

    size = (shape[0], int(cause_of.max(initial=0)) + 1)
    weights = csr_array((np.ones(len(row_of)), (row_of, cause_of)), shape=size)
    lengths = np.sqrt(weights.power(2).sum(axis=1)).clip(min=1)
    return np.asarray(weights @ random.standard_normal((size[1], shape[1])) / lengths[:, None])


def draw_columns(prefix: str, values: Float64Array) -> list[pl.Series]:
    return [
        pl.Series(f"{prefix}draw_{number}", own, nan_to_null=True)
        for number, own in enumerate(values.T, 1)
    ]
