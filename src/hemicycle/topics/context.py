"""A second stage that weighs a sentence's own evidence against that of its neighbours."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import log_softmax, softmax

from hemicycle.arrays import BoolArray, Float32Array, Float64Array, IndexArray
from hemicycle.compiling import compiled

REACHES = (0.7, 2.5, 10.0)
"""In how many sentences a neighbour's weight falls to 1/e."""

_HORIZON = 200  # Sentences. What lies beyond it weighs less than float32 can show.
_PENALTY = 300.0
_TOLERANCE = 1e-6
_FLOOR = 0.2
_ALONE_SHARE = 0.15
_COHERENT, _ROWS_TO_JUDGE = 0.1, 30


@dataclass(frozen=True)
class ContextModel:
    prior: Float32Array
    weights: Float32Array
    """A row for each column of `features`."""

    def probabilities(self, logits: Float32Array, bounds: IndexArray) -> Float32Array:
        """Document `d` has the rows from `bounds[d]` on."""
        return np.asarray(softmax(features(logits, bounds, self.prior) @ self.weights, axis=1))

    def by_window(
        self, read: Callable[[slice], Float32Array], windows: Sequence[slice]
    ) -> Iterator[Float32Array]:
        """The probabilities in one document that is too long to hold. `read` gives its logits."""
        start, end = windows[0].start, windows[-1].stop

        def widened() -> Iterator[tuple[Float32Array, slice]]:
            for own in windows:
                first, last = max(start, own.start - _HORIZON), min(end, own.stop + _HORIZON)
                yield read(slice(first, last)), slice(own.start - first, own.stop - first)

        sums = [softmax(read(own), axis=1).sum(axis=0, dtype=float) for own in windows]
        mean = np.sum(sums, axis=0) / (end - start)
        products = [
            _products(softmax(logits, axis=1) - mean, 0)[own].sum(axis=0)
            for logits, own in widened()
        ]
        trust = _coherence(np.sum(products, axis=0, keepdims=True), np.array([end - start]))
        for logits, own in widened():
            table = features(logits, np.array([0, len(logits)]), self.prior, trust)
            yield np.asarray(softmax(table[own] @ self.weights, axis=1))


def features(
    logits: Float32Array, bounds: IndexArray, prior: Float32Array, trust: Float64Array | None = None
) -> Float32Array:
    """How much likelier than usual each code is in the sentence, and around it at each reach.

    `trust` is each document's coherence, if more of it is known than these rows.
    """
    logs, size = log_softmax(logits, axis=1), len(prior)
    own = np.exp(logs)
    table = np.zeros((len(own), (1 + len(REACHES)) * size + 2), dtype=np.float32)
    table[:, :size] = (logs - np.log(prior)).clip(min=-6)
    table[:, -2] = 1
    if len(bounds := np.unique(bounds)) < 2:
        return table
    starts, sizes = bounds[:-1], np.diff(bounds)
    if trust is None:
        means = (np.add.reduceat(own, starts, dtype=float) / sizes[:, None]).astype(np.float32)
        products = _products(own - np.repeat(means, sizes, axis=0), starts)
        trust = _coherence(np.add.reduceat(products, starts, dtype=float), sizes)
    excess = (own - prior) / prior / np.float32(1 + _FLOOR)
    excess *= np.repeat(trust, sizes)[:, None].astype(np.float32)
    for at, reach in enumerate(REACHES, 1):
        around = np.zeros_like(excess)
        _smooth(excess, bounds, np.exp(-1 / reach), np.empty((2, size)), around)
        table[:, at * size : (at + 1) * size] = np.log1p(around)
    table[:, -1] = np.repeat(trust * np.minimum(1, sizes / 10) * (sizes > 1), sizes)
    return table


@compiled
def _smooth(
    values: Float32Array,
    bounds: IndexArray,
    decay: float,
    states: Float64Array,
    around: Float32Array,
) -> None:
    """Add to each row the others of its document, with weights that fall off and sum to 1."""
    for document in range(len(bounds) - 1):
        start, end = bounds[document], bounds[document + 1]
        for side in range(2):
            state = states[side]
            for column in range(len(state)):
                state[column] = 0.0
            for step in range(end - start):
                row = end - 1 - step if side else start + step
                for column in range(len(state)):
                    around[row, column] += state[column]
                    state[column] = decay * state[column] + (1 - decay) / 2 * values[row, column]


def _products(centred: Float32Array, starts: IndexArray | int) -> Float64Array:
    """Of each row with the one before it in its document, and with itself."""
    products = np.zeros((len(centred), 2))
    products[1:, 0] = np.einsum("ij,ij->i", centred[1:], centred[:-1])
    products[starts, 0] = 0
    products[:, 1] = np.einsum("ij,ij->i", centred, centred)
    return products


def _coherence(products: Float64Array, sizes: IndexArray) -> Float64Array:
    """From 0 to 1. Rows that resemble their neighbours no more than others are no running text."""
    likeness = products[:, 0] / np.maximum(products[:, 1], 1e-12)
    return np.where(sizes < _ROWS_TO_JUDGE, 1, np.clip(likeness / _COHERENT, 0, 1))


def fit_context(
    logits: Float32Array, bounds: IndexArray, code_of: IndexArray, is_known: BoolArray, seed: int
) -> ContextModel:
    """The logits come from a classifier that was not trained on these rows.

    Some rows are added a second time without their neighbours, so that single sentences work too.
    """
    from hemicycle.models.linear.optimisation import minimise  # Slow to load, and only for this.

    size = logits.shape[1]
    counts = np.bincount(code_of[is_known], minlength=size) + 0.5
    prior = (counts / counts.sum()).astype(np.float32)
    alone = np.flatnonzero(
        is_known & (np.random.default_rng(seed).random(len(logits)) < _ALONE_SHARE)
    )
    design = features(logits, bounds, prior)[is_known]
    if len(alone):
        design = np.vstack([design, features(logits[alone], np.zeros(1, dtype=np.intp), prior)])
    truth = np.concatenate([code_of[is_known], code_of[alone]])
    # The penalty draws the weights towards one factor for each block, the same for all codes.
    blocks = 1 + len(REACHES)
    step = (_PENALTY + 0.03 * (design**2).sum(axis=0, dtype=float))[:, None] ** -0.5
    factor_step = len(truth) ** -0.5

    def unpacked(point: Float64Array) -> tuple[Float32Array, Float32Array]:
        free = point[blocks:].reshape(-1, size) * step
        shared = [
            np.eye(size) * factor for factor in np.eye(blocks)[0] + point[:blocks] * factor_step
        ]
        return (free + np.vstack([*shared, np.log(prior), np.zeros(size)])).astype(np.float32), free

    def loss_and_gradient(point: Float64Array) -> tuple[float, Float64Array]:
        weights, free = unpacked(point)
        residuals, own = softmax(design @ weights, axis=1), (np.arange(len(truth)), truth)
        loss = _PENALTY / 2 * (free**2).sum() - np.log(residuals[own] + 1e-30).sum(dtype=float)
        residuals[own] -= 1
        gradient = design.T @ residuals
        by_block = np.trace(gradient[:-2].reshape(blocks, size, size), axis1=1, axis2=2)
        return float(loss), np.concatenate(
            [by_block * factor_step, ((gradient + _PENALTY * free) * step).ravel()]
        )

    start = np.zeros(blocks + len(step) * size)
    best = minimise(loss_and_gradient, start, "the context model", tolerance=_TOLERANCE)
    return ContextModel(prior, unpacked(best)[0])
