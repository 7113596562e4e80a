"""The axes of correspondence analysis, without ever making a large matrix dense."""

import numpy as np
from scipy.sparse import diags_array

from hemicycle.arrays import Float64Array
from hemicycle.errors import HemicycleError
from hemicycle.scaling.lanczos import TOLERANCE, leading_eigenvectors
from hemicycle.scaling.row_blocks import RowBlocks
from hemicycle.text.counts import SparseMatrix

_NOISE = 1e-13


def correspondence_axes(
    matrix: SparseMatrix, count: int, smooth: float = 0, tolerance: float = TOLERANCE
) -> tuple[Float64Array, Float64Array, Float64Array]:
    """Singular values, and the standard coordinates of rows and columns, without empty axes."""
    n_rows, n_columns = matrix.shape
    if n_rows > n_columns:
        values, columns, rows = correspondence_axes(matrix.T.tocsr(), count, smooth, tolerance)
        return values, rows, columns
    row_sums: Float64Array = matrix.sum(axis=1)[:, None] + smooth * n_columns
    column_sums = matrix.sum(axis=0)[:, None] + smooth * n_rows
    roots, total = np.sqrt(row_sums), row_sums.sum()
    blocks = RowBlocks(matrix)

    def column_means(scores: Float64Array) -> Float64Array:
        return np.asarray(
            (blocks.transposed_times(scores) + smooth * scores.sum(axis=0)) / column_sums
        )

    def times(vectors: Float64Array) -> Float64Array:
        means = column_means(vectors / roots)
        trivial = roots @ (roots.T @ vectors) / total
        return np.asarray((blocks.times(means) + smooth * means.sum(axis=0)) / roots - trivial)

    def whole() -> Float64Array:
        shared = smooth * (matrix @ (1 / column_sums))
        products = (matrix @ diags_array(1 / column_sums[:, 0]) @ matrix.T).toarray()
        products += shared + shared.T + smooth**2 * (1 / column_sums).sum()
        return np.asarray(products / roots / roots.T - roots @ roots.T / total)

    squares, vectors = leading_eigenvectors(times, n_rows, count, whole, tolerance)
    values = np.sqrt(squares[squares > _NOISE])
    rows = vectors[:, : len(values)] / roots * np.sqrt(total)
    return values, rows, column_means(rows) / values


class NoAxisError(HemicycleError):
    """The documents do not differ in as many ways as were asked for."""


def require_axes(found: int, wanted: int) -> None:
    if not found:
        raise NoAxisError(
            "All documents use their words in the same proportions, so there is no scale."
        )
    if found < wanted:
        raise NoAxisError(f"The documents differ in only {found} of the {wanted} dimensions.")
