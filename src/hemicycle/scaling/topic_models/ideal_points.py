"""Variational inference for text-based ideal points, by coordinate ascent.

A count's rate is w * sum over topics of theta * beta * exp(x * eta). Theta and beta have gamma
factors with closed updates. The positions x and the tilts eta take Newton steps. Sums over empty
cells depend on an actor only through x, so they are worked out on a grid of positions.
"""

from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.special import digamma, gammaln

from hemicycle.arrays import Float64Array, IndexArray
from hemicycle.scaling.topic_models.allocation import Allocated, Allocator, Singles
from hemicycle.text.counts import SparseMatrix, row_sums

PRIOR = 0.3
"""Shape and rate of the gamma priors."""

TRIAL_STEPS = 30
LEAST_SPREAD = 0.05
"""Of the positions. Spare topics would shrink them all to zero, where nothing moves."""

_START_SD = 0.2
_HELD_STEPS = 15
_MAX_TILT = 6.0
_CELLS_AT_ONCE = 20_000
_WINDOW, _TOLERANCE = 10, 0.01


@dataclass(frozen=True)
class Gamma:
    shape: Singles
    rate: Singles

    @property
    def mean(self) -> Singles:
        return self.shape / self.rate

    @property
    def geometric_mean(self) -> Singles:
        """exp(digamma(shape)) by its series, which is many times as fast."""
        above = self.shape + 0.5
        return np.asarray((above + 1 / (24 * above)) * np.exp(-1 / self.shape) / self.rate)

    def divergence(self) -> float:
        """From the prior."""
        shape, rate = self.shape.astype(float), self.rate.astype(float)
        terms = (shape - PRIOR) * digamma(shape) - gammaln(shape) + gammaln(PRIOR)
        return float((terms + PRIOR * np.log(rate / PRIOR) + shape * (PRIOR / rate - 1)).sum())


class IdealPoints:
    """Documents are rows of `matrix`, sorted by actor. Term arrays have a column for each topic."""

    def __init__(self, matrix: SparseMatrix, actor_of: IndexArray, topics: int, seed: int) -> None:
        self.matrix, self.actor_of = matrix, actor_of
        self._allocate, self._random = Allocator(matrix, actor_of), np.random.default_rng(seed)
        lengths = row_sums(matrix)
        self.tokens = np.bincount(actor_of, lengths)
        self.verbosity = (self.tokens / np.bincount(actor_of) / lengths.mean()).astype(np.float32)
        self.theta, self.beta = (self._draw(size, topics) for size in matrix.shape)
        self.eta = np.zeros_like(self.beta.shape)
        self.x: Singles = np.zeros(len(self.tokens), dtype=np.float32)
        self._eta_precision, self._x_precision = np.ones_like(self.eta), np.ones_like(self.x)
        self._eta_curvature = np.ones_like(self.eta)
        self.iterations = 0

    @property
    def errors(self) -> Float64Array:
        return np.asarray(self._x_precision**-0.5, dtype=float)

    @property
    def spread(self) -> float:
        return float(self.x.std())

    @property
    def topic_tokens(self) -> Singles:
        """How many of each term's tokens belong to each topic."""
        return np.maximum(self.beta.shape - PRIOR, 0)

    def factorise(self, rounds: Iterable[int], *, only_documents: bool = False) -> None:
        """Poisson factorisation: the model without positions."""
        for _ in rounds:
            shared = self._allocated(self.eta, self.x * 0)
            rates = self.verbosity[self.actor_of, None] * self.beta.mean.sum(axis=0)
            self.theta = Gamma(PRIOR + shared.by_document, PRIOR + rates)
            if not only_documents:
                exposure = self._exposure(self.theta.mean, self.actor_of).sum(axis=0)
                self.beta = Gamma(PRIOR + shared.by_term, PRIOR + exposure + 0 * self.eta)

    def inherit(self, earlier: "IdealPoints") -> None:
        self.beta, self.eta = earlier.beta, earlier.eta.clip(-1, 1)

    def start_positions(self, rounds: int = 15) -> None:
        """Where positions and tilts are both zero, nothing moves. Find the steepest way out."""
        exposure, beta = self._exposure(self.theta.mean, self.actor_of), self.beta.mean
        x = self._random.normal(size=len(self.x))
        for _ in range(rounds):
            x = self._standardised(x)
            shared = self._allocated(0 * self.eta, x)
            mean, square = ((x**power @ exposure) / exposure.sum(axis=0) for power in (1, 2))
            tilts = (shared.leaning - shared.by_term * mean) / (1 + shared.by_term * square)
            pull = self._allocated(tilts, 0 * x).pull - exposure @ (beta * tilts).sum(axis=0)
            x = pull / (_START_SD**-2 + exposure @ (beta * tilts**2).sum(axis=0))
        self.x = self._standardised(x).clip(-1, 1)

    def fit(self, steps: Iterable[int], batch_size: int | None) -> bool:
        """Whether the positions came to rest, apart from their common unit, which drifts long."""
        n_documents, recent = len(self.actor_of), deque[Singles](maxlen=_WINDOW + 1)
        for _ in steps:
            if batch_size is None or batch_size >= n_documents:
                self._step(self._allocate, np.arange(n_documents), 1.0)
            else:
                rows = np.sort(self._random.choice(n_documents, batch_size, replace=False))
                allocate = Allocator(self.matrix[rows], self.actor_of[rows])
                self._step(allocate, rows, (self.iterations + 2) ** -0.7)
            self.iterations += 1
            self.x = self.x * max(1.0, LEAST_SPREAD / max(self.spread, 1e-30))
            recent.append(self._standardised(self.x) / _START_SD)
            moved = np.sqrt(np.average((recent[-1] - recent[0]) ** 2, weights=self.tokens))
            if self.iterations >= TRIAL_STEPS and len(recent) > _WINDOW and moved < _TOLERANCE:
                return True
        return False

    def hold(self, positions: Float64Array) -> None:
        """Fit the tilts and the topics to positions that were found otherwise."""
        self.x = held = self._standardised(positions)
        self.eta = 0 * self.eta
        for _ in range(_HELD_STEPS):
            self._step(self._allocate, np.arange(len(self.actor_of)), 1.0)
            self.x = held

    def evidence(self) -> float:
        """The variational bound, but for a constant."""
        theta, beta, variance = (
            self.theta.geometric_mean,
            self.beta.geometric_mean,
            1 / self._eta_precision,
        )
        cells, bound = self.matrix.tocoo(), 0.0
        for start in range(0, cells.nnz, _CELLS_AT_ONCE):
            part = slice(start, start + _CELLS_AT_ONCE)
            rows, terms, counts = cells.row[part], cells.col[part], cells.data[part]
            tilted = beta[terms] * np.exp(
                (self.x[self.actor_of[rows], None] * self.eta[terms]).clip(-20, 20)
            )
            bound += counts @ np.log(np.einsum("ck,ck->c", theta[rows], tilted) + 1e-30)
        nodes, spread = _grid(self.x, float(np.abs(self.eta).max()))
        factors = np.empty((len(nodes), *self.eta.shape), dtype=np.float32)
        totals = spread @ _sums_over_terms(nodes, self.beta.mean, self.eta, variance, factors)[0]
        bound -= (totals * self._exposure(self.theta.mean, self.actor_of)).sum(dtype=float)
        normals = (self.eta**2 + variance - np.log(variance) - 1).sum(dtype=float) + self.x @ self.x
        return float(bound - normals / 2 - self.theta.divergence() - self.beta.divergence())

    def _step(self, allocate: Allocator, rows: IndexArray, weight: float) -> None:
        """A batch stands for the whole corpus, and is blended in with `weight`."""
        x, eta, actor_of = self.x, self.eta, self.actor_of[rows]
        scale = len(self.actor_of) / len(rows)

        def blended(old: Singles, new: Singles) -> Singles:
            return new if weight == 1 else (1 - weight) * old + weight * new

        theta = Gamma(self.theta.shape[rows], self.theta.rate[rows])
        shared = allocate(theta.geometric_mean, self.beta.geometric_mean, eta, x)
        nodes, spread = _grid(x, float(np.abs(eta).max()))
        variance = 1 / self._eta_precision
        factors = np.empty((len(nodes), *eta.shape), dtype=np.float32)
        totals, slopes, curvatures = spread @ _sums_over_terms(
            nodes, self.beta.mean, eta, variance, factors
        )

        rates = PRIOR + (self.verbosity[:, None] * totals)[actor_of]
        theta = Gamma(PRIOR + shared.by_document, rates)
        self.theta.shape[rows], self.theta.rate[rows] = theta.shape, theta.rate
        exposure = scale * self._exposure(theta.mean, actor_of)

        self._x_precision = blended(self._x_precision, 1 + (exposure * curvatures).sum(axis=1))
        gradient = scale * shared.pull - x - (exposure * slopes).sum(axis=1)
        self.x = (x + (weight * gradient / self._x_precision).clip(-0.3, 0.3)).astype(np.float32)

        on_nodes = spread.T @ exposure
        total, first, second = (
            np.einsum("nvk,nk->vk", factors, on_nodes * nodes[:, None] ** power)
            for power in range(3)
        )
        beta = Gamma(
            blended(self.beta.shape, PRIOR + scale * shared.by_term),
            blended(self.beta.rate, PRIOR + total.clip(min=0)),
        )
        # Beta follows the tilt, so only the spread of the positions about their mean resists.
        centre = first / (PRIOR + total.clip(min=0))
        self._eta_precision = blended(self._eta_precision, 1 + beta.mean * second.clip(min=0))
        self._eta_curvature = blended(
            self._eta_curvature, 1 + beta.mean * (second - first * centre).clip(min=0)
        )
        change = weight * (scale * shared.leaning - eta - beta.mean * first) / self._eta_curvature
        self.eta = (eta + change.clip(-1, 1)).clip(-_MAX_TILT, _MAX_TILT)
        self.beta = Gamma(beta.shape, beta.rate * np.exp((self.eta - eta) * centre))

    def _allocated(self, eta: Singles, x: Singles) -> Allocated:
        return self._allocate(self.theta.geometric_mean, self.beta.geometric_mean, eta, x)

    def _exposure(self, theta: Singles, actor_of: IndexArray) -> Singles:
        """How much each actor says on each topic."""
        cells = self.verbosity[actor_of], (actor_of, np.arange(len(actor_of)))
        return np.asarray(csr_array(cells, shape=(len(self.x), len(actor_of))) @ theta)

    def _standardised(self, x: Float64Array | Singles) -> Singles:
        centred = x - np.average(x, weights=self.tokens)
        spread = np.sqrt(np.average(centred**2, weights=self.tokens))
        return np.asarray(centred * _START_SD / max(spread, 1e-30), dtype=np.float32)

    def _draw(self, size: int, topics: int) -> Gamma:
        shape = 1 + self._random.lognormal(0, 0.3, (size, topics)).astype(np.float32)
        return Gamma(shape, np.ones_like(shape))


def _sums_over_terms(
    nodes: Singles, beta: Singles, eta: Singles, variance: Singles, factors: Singles
) -> Singles:
    """Each topic's rate at each node, and two derivatives. `factors` get the mean exp(x * eta)."""
    sums = np.empty((3, len(nodes), eta.shape[1]), dtype=np.float32)
    for at, node in enumerate(nodes):
        slope = eta + node * variance
        np.exp(np.minimum(node / 2 * (eta + slope), 20), out=factors[at])
        rates = beta * factors[at]
        sums[0, at] = np.einsum("vk->k", rates)
        sums[1, at] = np.einsum("vk,vk->k", rates, slope)
        sums[2, at] = np.einsum("vk,vk->k", rates, slope * slope + variance)
    return sums


def _grid(x: Singles, steepest: float) -> tuple[Singles, Singles]:
    """Nodes, and each actor's cubic Lagrange weights on the four nearest."""
    spacing, stencil = min(0.25, 1 / max(steepest, 1)), np.arange(-1, 3)
    cells = np.floor(x / spacing)
    nodes = np.unique(cells[:, None] + stencil)
    if len(nodes) >= len(x):
        return x, np.eye(len(x), dtype=np.float32)
    spread, offset = np.zeros((len(x), len(nodes)), dtype=np.float32), x / spacing - cells
    for own in stencil:
        ratios = [(offset - other) / (own - other) for other in stencil if other != own]
        spread[np.arange(len(x)), np.searchsorted(nodes, cells + own)] = np.prod(ratios, axis=0)
    return (nodes * spacing).astype(np.float32), spread
