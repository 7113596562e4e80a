"""Positions and their errors when the words' parameters are known."""

import numpy as np

from hemicycle.arrays import Float64Array
from hemicycle.parallel.threads import thread_map
from hemicycle.scaling.poisson.moments import model_sums, solved
from hemicycle.scaling.result import PositionEstimates
from hemicycle.stats.resampling import MAX_LEVERAGE, satterthwaite_df
from hemicycle.text.counts import SparseMatrix, membership, row_sums

_ROWS_AT_ONCE = 500


def place(
    matrix: SparseMatrix, psi: Float64Array, beta: Float64Array, precision: Float64Array
) -> Float64Array:
    """Each document's own maximum, under a normal prior with its row of `precision`."""
    theta = np.zeros((matrix.shape[0], beta.shape[1]))
    lengths, observed = row_sums(matrix), np.asarray(matrix @ beta)
    reach, before = np.ones(len(theta)), np.zeros_like(theta)
    open_rows = np.arange(len(theta))
    for _ in range(200):
        if not len(open_rows):
            break
        at, length, prior = theta[open_rows], lengths[open_rows], precision[open_rows]
        expected = model_sums(psi, beta, at, length).documents
        slope = observed[open_rows] - length[:, None] * expected.mean - prior * at
        curvature = length[:, None, None] * expected.covariance + prior[:, None] * np.eye(
            at.shape[1]
        )
        step = solved(curvature, slope)
        size = np.abs(step).max(axis=1)
        reach[open_rows] /= 1 + ((step * before[open_rows]).sum(axis=1) < 0)  # It went too far.
        before[open_rows] = step / np.maximum(1, size / reach[open_rows])[:, None]
        theta[open_rows] += before[open_rows]
        open_rows = open_rows[size > 1e-8]
    return theta


def poisson_errors(
    matrix: SparseMatrix, psi: Float64Array, beta: Float64Array, theta: Float64Array
) -> PositionEstimates:
    """As in quanteda: right only if the counts vary no more than Poisson's."""
    lengths = row_sums(matrix)
    covariance = model_sums(psi, beta, theta, lengths).documents.covariance
    inverse = np.linalg.inv(lengths[:, None, None] * covariance + np.eye(theta.shape[1]))
    return PositionEstimates(theta, np.sqrt(np.diagonal(inverse, axis1=1, axis2=2)))


def sandwich_errors(
    matrix: SparseMatrix, psi: Float64Array, beta: Float64Array, theta: Float64Array
) -> PositionEstimates:
    """From each cell's residual, enlarged by its leverage. Never below the Poisson errors."""
    lengths = row_sums(matrix)
    # Doubled parameters give the squared probabilities, but for their total.
    sums, squared = (model_sums(n * psi, n * beta, theta, lengths) for n in (1, 2))
    means, twice = sums.documents.mean, squared.documents
    inverse = np.linalg.inv(
        lengths[:, None, None] * sums.documents.covariance + np.eye(theta.shape[1])
    )
    # First as if all counts were zero. Then the others are put right.
    gap, total = twice.mean / 2 - means, np.exp(squared.log_totals - 2 * sums.log_totals)
    middle = (lengths**2 * total)[:, None, None] * (
        twice.covariance / 4 + gap[:, :, None] * gap[:, None]
    )
    squares = np.diagonal(inverse @ middle @ inverse, axis1=1, axis2=2).copy()

    def corrections(start: int) -> Float64Array:
        """For some rows: what their filled cells add to the squares, and the fourth powers."""
        cells = matrix[start : start + _ROWS_AT_ONCE].tocoo()
        rows, columns = cells.row.astype(np.intp) + start, cells.col.astype(np.intp)
        shares = np.exp(
            psi[columns] + (beta[columns] * theta[rows]).sum(axis=1) - sums.log_totals[rows]
        )
        expected, centred = lengths[rows] * shares, beta[columns] - means[rows]
        pulls = (inverse[rows] * centred[:, None]).sum(axis=2)
        leverage = (shares + expected * (pulls * centred).sum(axis=1)).clip(max=MAX_LEVERAGE)
        moves = (pulls * ((cells.data - expected) / (1 - leverage))[:, None]) ** 2
        by_row = membership(rows - start, cells.shape[0]).T
        return np.array([by_row @ (moves - (pulls * expected[:, None]) ** 2), by_row @ moves**2])

    starts = range(0, max(len(theta), 1), _ROWS_AT_ONCE)
    added, fourth_powers = np.hstack(thread_map(corrections, starts))
    squares += added
    simple = np.diagonal(inverse, axis1=1, axis2=2)
    df = np.where(squares > simple, satterthwaite_df(squares, fourth_powers), np.inf)
    return PositionEstimates(theta, np.sqrt(np.maximum(squares, simple)), df)
