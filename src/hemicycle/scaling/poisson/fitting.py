"""The maximum of the likelihood, with standardised positions and a normal prior on the weights.

The prior is put on the weights as they would be after standardising. So no constraint is needed,
and the positions are standardised once, at the end.
"""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg.blas import daxpy

from hemicycle.arrays import BoolArray, Float64Array
from hemicycle.scaling.poisson.moments import model_sums, solved
from hemicycle.scaling.row_blocks import RowBlocks
from hemicycle.scaling.svd import NoAxisError, correspondence_axes, require_axes
from hemicycle.text.counts import SparseMatrix, column_sums, row_sums

_TOLERANCE = 1e-12  # What Newton steps could still gain, for each parameter.
_REFIT_TOLERANCE = 1e-7
_ROUGH_TOLERANCE, _ROUGH_ITERATIONS = 1e-5, 200  # Enough for two digits of a correlation.
_START_TOLERANCE = 1e-3
_REMEMBERED_STEPS = 12
_STARTS = 3
_MANY_DOCUMENTS = 5000  # Among so many, a few can lie far out and slow the fit of all others.
_FAR_OUT = 10
_AVERAGING_ROUNDS = 15
_MAX_CELLS_FOR_STARTS = 2_000_000


@dataclass(frozen=True)
class Solution:
    psi: Float64Array
    beta: Float64Array
    theta: Float64Array
    objective: float = 0.0
    iterations: int = 0
    converged: bool = False


@dataclass(frozen=True)
class _Point:
    loss: float
    gradient: Float64Array
    newton: Callable[[Float64Array], Float64Array]
    """Divides by the curvature of each word and each document alone."""


def fit(
    matrix: SparseMatrix,
    dimensions: int,
    prior_sd: float,
    max_iterations: int,
    *,
    one_start: bool = False,
    tolerance: float = _TOLERANCE,
) -> Solution:
    """From correspondence analysis. Small problems also start from its next axes."""
    is_small = matrix.shape[0] * matrix.shape[1] <= _MAX_CELLS_FOR_STARTS and not one_start
    _, axes, _ = correspondence_axes(
        matrix, dimensions + (_STARTS - 1) * is_small, tolerance=_START_TOLERANCE
    )
    require_axes(axes.shape[1], dimensions)
    frequencies = column_sums(matrix)
    psi, beta = np.log(frequencies / frequencies.sum()), np.zeros((len(frequencies), dimensions))
    found = []
    for last in range(dimensions - 1, axes.shape[1]):
        theta = axes[:, [*range(dimensions - 1), last]]
        # An odd document's coordinate can be hundreds, and would hold the search there.
        theta = _standardised(Solution(psi, beta, theta)).theta
        if len(theta) > _MANY_DOCUMENTS and not is_small and np.abs(theta).max() > _FAR_OUT:
            theta = _robust_axes(matrix, theta)
        start = _standardised(Solution(psi, beta, theta.clip(-3, 3)))
        found.append(_maximise(matrix, start, prior_sd, max_iterations, tolerance))
    best = max(solution.objective for solution in found)
    return next(solution for solution in found if solution.objective > best - 1e-4)


def fit_for_check(
    matrix: SparseMatrix, dimensions: int, prior_sd: float, max_iterations: int
) -> Solution:
    """As `fit`, for positions that are only to be correlated with others."""
    limit = min(max_iterations, _ROUGH_ITERATIONS)
    return fit(matrix, dimensions, prior_sd, limit, tolerance=_ROUGH_TOLERANCE)


def _robust_axes(matrix: SparseMatrix, theta: Float64Array) -> Float64Array:
    """Reciprocal averaging, as in correspondence analysis, in which no document counts for much."""
    blocks, lengths, frequencies = RowBlocks(matrix), row_sums(matrix), column_sums(matrix)
    for _ in range(_AVERAGING_ROUNDS):
        theta = theta.clip(-2, 2)
        weights = blocks.transposed_times(theta) / frequencies[:, None]
        theta = blocks.times(weights) / lengths.clip(min=1)[:, None]
        theta = _standardised(Solution(frequencies, weights, theta)).theta
    return theta.clip(-2, 2)


def refit(matrix: SparseMatrix, whole: Solution, kept: BoolArray, prior_sd: float) -> Float64Array:
    start = Solution(whole.psi[kept], whole.beta[kept], whole.theta)
    return _maximise(matrix[:, kept], start, prior_sd, 100, _REFIT_TOLERANCE).theta


def fit_roughly(matrix: SparseMatrix, dimensions: int, prior_sd: float) -> Float64Array:
    """The positions from a part of the counts. It starts afresh, and so may find another axis."""
    used = matrix[:, column_sums(matrix) > 0]
    try:
        return fit(used, dimensions, prior_sd, 30, one_start=True, tolerance=1e-4).theta
    except NoAxisError:
        return np.zeros((matrix.shape[0], dimensions))


def rotated(solution: Solution, weights: Float64Array) -> Solution:
    """To the principal axes of these weights, strongest first."""
    rotation = np.linalg.eigh(weights.T @ weights)[1][:, ::-1]
    return replace(solution, beta=solution.beta @ rotation, theta=solution.theta @ rotation)


def _standardised(solution: Solution) -> Solution:
    mean = solution.theta.mean(axis=0)
    variances, axes = np.linalg.eigh(np.atleast_2d(np.cov(solution.theta.T)))
    spreads = np.sqrt(variances.clip(min=1e-300))
    return replace(
        solution,
        psi=solution.psi + solution.beta @ mean,
        beta=solution.beta @ (axes * spreads) @ axes.T,
        theta=(solution.theta - mean) @ (axes / spreads) @ axes.T,
    )


class _Problem:
    """Each document's intercept is at its best value, which makes the counts multinomial."""

    def __init__(self, matrix: SparseMatrix, dimensions: int, prior_sd: float) -> None:
        self._blocks, self._dimensions, self._precision = (
            RowBlocks(matrix),
            dimensions,
            prior_sd**-2,
        )
        self._lengths, self._frequencies = row_sums(matrix), column_sums(matrix)

    def split(self, vector: Float64Array) -> tuple[Float64Array, Float64Array, Float64Array]:
        n_words = len(self._frequencies)
        rest = vector[n_words:].reshape(-1, self._dimensions)
        return vector[:n_words], rest[:n_words], rest[n_words:]

    def __call__(self, vector: Float64Array) -> _Point:
        psi, beta, theta = self.split(vector)
        lengths, frequencies = self._lengths, self._frequencies
        sums = model_sums(psi, beta, theta, lengths)
        words, documents, centred = sums.words, sums.documents, theta - theta.mean(axis=0)
        on_beta = self._precision * centred.T @ centred / (len(theta) - 1)
        on_theta = self._precision * beta.T @ beta / (len(theta) - 1)
        observed, by_word = self._blocks.both_products(beta, theta)
        fit = frequencies @ psi + (observed * theta).sum() - lengths @ sums.log_totals
        gradient = _joined(
            words.total - frequencies,
            words.total[:, None] * words.mean - by_word + beta @ on_beta,
            lengths[:, None] * documents.mean - observed + centred @ on_theta,
        )
        # A word that is expected far too seldom would otherwise overshoot.
        mass, ridge = np.maximum(words.total, frequencies), 1e-6 * np.eye(self._dimensions)
        word_curvature = mass[:, None, None] * (words.covariance + ridge) + on_beta
        curvature = lengths[:, None, None] * (documents.covariance + ridge) + on_theta
        if not beta.any():  # The positions have no curvature yet.
            curvature = curvature + lengths[:, None, None] * np.eye(self._dimensions)
        if len(theta) > _MANY_DOCUMENTS:
            by_psi, by_beta, by_theta = self.split(gradient)
            _damp(word_curvature, by_beta - by_psi[:, None] * words.mean)
            _damp(curvature, by_theta * max(1, np.abs(beta).max() / 2))  # Steep words allow less.

        def newton(slopes: Float64Array) -> Float64Array:
            by_psi, by_beta, by_theta = self.split(slopes)
            step = solved(word_curvature, by_beta - by_psi[:, None] * words.mean)
            return _joined(
                by_psi / mass - (step * words.mean).sum(axis=1), step, solved(curvature, by_theta)
            )

        return _Point(float(((beta @ on_beta) * beta).sum() / 2 - fit), gradient, newton)


def _damp(curvatures: Float64Array, slopes: Float64Array) -> None:
    """To steps of about one. A single far longer one would have all others shortened with it."""
    diagonals = np.einsum("...ii->...i", curvatures)
    np.maximum(diagonals, np.abs(slopes), out=diagonals)


def _joined(*parts: Float64Array) -> Float64Array:
    return np.concatenate([part.ravel() for part in parts])


def _maximise(
    matrix: SparseMatrix, start: Solution, prior_sd: float, max_iterations: int, tolerance: float
) -> Solution:
    """L-BFGS, with the words' and documents' own Newton steps as its first guess."""
    problem = _Problem(matrix, start.theta.shape[1], prior_sd)
    vector = _joined(start.psi, start.beta, start.theta)
    history: deque[tuple[Float64Array, Float64Array, float]] = deque(maxlen=_REMEMBERED_STEPS)
    point, steps = problem(vector), 0
    while (gain := point.gradient @ point.newton(point.gradient) / len(vector)) > tolerance:
        if steps == max_iterations:
            break
        steps += 1
        moved = _descend(problem, vector, point, _direction(point, history))
        if moved is None:
            if not history:  # Only rounding is left.
                break
            history.clear()
            continue
        step, reached = moved
        if (curvature := float(step @ (change := reached.gradient - point.gradient))) > 0:
            history.append((step, change, curvature))
        vector, point = vector + step, reached
    converged = bool(gain <= max(tolerance, _REFIT_TOLERANCE))
    return _standardised(Solution(*problem.split(vector), -point.loss, steps, converged))


def _direction(
    point: _Point, history: deque[tuple[Float64Array, Float64Array, float]]
) -> Float64Array:
    rest, shares = point.gradient.copy(), []
    for step, change, curvature in reversed(history):
        shares.append(step @ rest / curvature)
        rest = daxpy(change, rest, a=-shares[-1])
    direction = point.newton(rest)
    for (step, change, curvature), share in zip(history, reversed(shares), strict=True):
        direction = daxpy(step, direction, a=share - change @ direction / curvature)
    return -direction


def _descend(
    problem: _Problem, vector: Float64Array, point: _Point, direction: Float64Array
) -> tuple[Float64Array, _Point] | None:
    step = direction / max(1, np.abs(direction).max() / 5)
    for _ in range(12):
        reached = problem(vector + step)
        if reached.loss <= point.loss + 1e-4 * step @ point.gradient + 1e-13 * abs(point.loss):
            return step, reached
        step = step / 3
    return None
