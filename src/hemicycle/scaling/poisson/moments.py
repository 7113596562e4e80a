"""Sums over all cells of the model, without the dense matrix.

Given its length, a document's word probabilities depend on its position alone, and a word's rates
on its weight. In one dimension they are worked out on grids of both, and interpolated.
"""

from dataclasses import dataclass
from functools import reduce

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from hemicycle.arrays import Float64Array, IndexArray
from hemicycle.compiling import vectorised
from hemicycle.parallel.cores import MAX_THREADS
from hemicycle.parallel.threads import thread_map

_CELLS_AT_ONCE = 250_000
_MAX_CELLS_A_POINT = 100
_FEW_NODES = 20  # With no more positions, a grid of the weights costs more than it saves.
_ORDER = 8
_STENCIL = np.arange(_ORDER) - 3
# A column for each node's Lagrange polynomial, with a row for each power.
_LAGRANGE = np.linalg.inv(np.vander(_STENCIL - 0.5, increasing=True))
# By how much the log of a rate may change from one node to the next. Few words are as steep as the
# steepest, but many documents are nearly as far out as the farthest.
_POSITION_STEP, _WEIGHT_STEP = 0.7, 0.25
_MAX_LOG_RANGE = 200


@dataclass(frozen=True)
class Moments:
    """The total, mean and covariance of a weighted set of points, for each row."""

    total: Float64Array
    mean: Float64Array
    covariance: Float64Array

    @classmethod
    def of(cls, sums: Float64Array, dimensions: int) -> "Moments":
        total = np.maximum(sums[:, 0], 1e-300)
        mean = sums[:, 1 : 1 + dimensions] / total[:, None]
        second = (
            sums[:, 1 + dimensions :].reshape(-1, dimensions, dimensions) / total[:, None, None]
        )
        return cls(total, mean, second - mean[:, :, None] * mean[:, None, :])


@dataclass(frozen=True)
class Sums:
    log_totals: Float64Array
    """For each document, the log of its summed rates."""
    documents: Moments
    """Of the words' weights, under each document's probabilities."""
    words: Moments
    """Of the positions, under each word's expected counts."""


@dataclass(frozen=True)
class _Grid:
    """Nodes that stand in for points. Without `firsts`, they are the points themselves."""

    nodes: Float64Array
    firsts: IndexArray | None = None
    """For each point, the first of its eight nearest nodes."""
    offsets: Float64Array | None = None
    """From the middle of those, in steps of the grid."""

    @classmethod
    def of(cls, points: Float64Array, others: Float64Array, step: float) -> "_Grid":
        if points.shape[1] > 1 or len(points) <= 4 * _ORDER:
            return cls(points)
        spacing = 2.0 ** np.floor(np.log2(step / np.abs(others).max(initial=1)))
        places = points[:, 0] / spacing
        cells = np.floor(places)
        if not np.ptp(cells) < _MAX_CELLS_A_POINT * len(points):
            return cls(points)
        starts = (cells - cells.min()).astype(np.intp)
        is_node = np.convolve(np.bincount(starts), np.ones_like(_STENCIL)) > 0
        nodes = (np.flatnonzero(is_node) + cells.min() + _STENCIL[0]) * spacing
        if len(nodes) >= len(points):
            return cls(points)
        return cls(nodes[:, None], (np.cumsum(is_node) - 1)[starts], places - cells - 0.5)

    def to_nodes(self, masses: Float64Array) -> Float64Array:
        if self.firsts is None or self.offsets is None:
            return masses
        windows = sliding_window_view(np.arange(len(self.nodes)), _ORDER)
        moments = np.zeros(windows.shape)
        _add_moments(self.firsts, self.offsets, masses, moments)
        return np.asarray(np.bincount(windows.ravel(), (moments @ _LAGRANGE).ravel()), dtype=float)

    def to_points(self, values: Float64Array) -> Float64Array:
        """`values` and the result have a row for each quantity."""
        if self.firsts is None or self.offsets is None:
            return values
        polynomials = sliding_window_view(values, _ORDER, axis=1) @ _LAGRANGE.T
        found = np.empty((len(values), len(self.firsts)))
        _evaluate(self.firsts, self.offsets, np.ascontiguousarray(polynomials), found)
        return found


@vectorised
def _add_moments(
    firsts: IndexArray, offsets: Float64Array, masses: Float64Array, moments: Float64Array
) -> None:
    for point in range(len(firsts)):
        first, term = np.uint64(firsts[point]), masses[point]
        for power in range(_ORDER):
            moments[first, power] += term
            term *= offsets[point]


@vectorised
def _evaluate(
    firsts: IndexArray, offsets: Float64Array, polynomials: Float64Array, found: Float64Array
) -> None:
    for row in range(len(found)):
        for point in range(len(firsts)):
            first, value = np.uint64(firsts[point]), 0.0
            for power in range(_ORDER):
                value = value * offsets[point] + polynomials[row, first, _ORDER - 1 - power]
            found[row, point] = value


def model_sums(
    psi: Float64Array, beta: Float64Array, theta: Float64Array, lengths: Float64Array
) -> Sums:
    positions = _Grid.of(theta, beta, _POSITION_STEP)
    # A word's own rate is a mass that is spread over the nodes. One too small for a float stays in
    # the exponent, at a node of its own.
    is_spread = psi > psi.max() - _MAX_LOG_RANGE
    masses, weights = np.exp(psi[is_spread] - psi.max()), _Grid(beta.compress(is_spread, axis=0))
    if len(positions.nodes) > _FEW_NODES:
        weights = _Grid.of(weights.nodes, positions.nodes, _WEIGHT_STEP)
    n_nodes, nodes = len(weights.nodes), np.vstack([weights.nodes, beta[~is_spread]])
    intercepts = np.append(np.full(n_nodes, psi.max()), psi[~is_spread])
    of_words = _powers(nodes)
    of_words[:, :n_nodes] *= weights.to_nodes(masses)
    of_documents = _powers(positions.nodes) * positions.to_nodes(lengths)
    log_totals, by_document, by_node = _node_sums(
        positions.nodes, of_documents, np.vstack([intercepts, nodes.T]), of_words
    )
    by_word = np.empty((len(by_node), len(psi)))
    for row, spread, own in zip(
        by_word, weights.to_points(by_node[:, :n_nodes]), by_node, strict=True
    ):
        row[is_spread], row[~is_spread] = spread * masses, own[n_nodes:]
    return Sums(
        positions.to_points(log_totals[None])[0],
        Moments.of(positions.to_points(by_document).T, beta.shape[1]),
        Moments.of(by_word.T, beta.shape[1]),
    )


def _node_sums(
    positions: Float64Array, of_documents: Float64Array, terms: Float64Array, of_words: Float64Array
) -> tuple[Float64Array, Float64Array, Float64Array]:
    """Each position's log total and mean of `of_words`, and each word's sum of `of_documents`."""
    points = np.column_stack([np.ones(len(positions)), positions])
    log_totals, by_document = np.empty(len(points)), np.empty_like(of_documents)
    step = max(8, _CELLS_AT_ONCE // terms.shape[1])

    def add_up(starts: range) -> Float64Array:
        by_word = np.zeros_like(of_words)
        for rows in (slice(start, start + step) for start in starts):
            rates = points[rows] @ terms
            largest = rates.max(axis=1)
            np.exp(np.subtract(rates, largest[:, None], out=rates), out=rates)
            sums = of_words @ rates.T
            log_totals[rows], by_document[:, rows] = largest + np.log(sums[0]), sums / sums[0]
            by_word += (of_documents[:, rows] / sums[0]) @ rates
        return by_word

    starts = range(0, len(points), step)
    n_shares = min(MAX_THREADS, 1 + len(starts) // 4)
    shares = thread_map(add_up, (starts[first::n_shares] for first in range(n_shares)))
    return log_totals, by_document, reduce(np.add, shares)


def solved(matrices: Float64Array, vectors: Float64Array) -> Float64Array:
    """One small system for each row."""
    if vectors.shape[1] == 1:
        return vectors / matrices[:, 0]
    return np.asarray(np.linalg.solve(matrices, vectors[..., None])[..., 0], dtype=float)


def _powers(points: Float64Array) -> Float64Array:
    """Rows of ones, of each coordinate, and of each product of two."""
    products = (points.T[:, None] * points.T).reshape(points.shape[1] ** 2, len(points))
    return np.vstack([np.ones(len(points)), points.T, products])
