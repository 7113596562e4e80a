"""Fit one expert for many labels of which exactly one holds: softmax regression by AdaGrad."""

from collections.abc import Iterator
from itertools import count, islice

import numpy as np
from numpy.typing import NDArray
from scipy.special import log_softmax

from hemicycle.arrays import Float32Array, IndexArray
from hemicycle.compiling import vectorised
from hemicycle.models.linear.features import Matrix
from hemicycle.models.linear.optimisation import warn_unconverged

MAX_EPOCHS = 200

_TOLERANCE = 1e-3  # Of the held-out log loss of a row.
_RATE = 0.9
_DAMPING = 0.3
_SIMD_WIDTH = 16


def fit_softmax(
    design: Matrix,
    label_of: IndexArray,
    fold_of: IndexArray,
    n_labels: int,
    seed: int,
    offsets: Float32Array | None = None,
) -> tuple[Float32Array, Float32Array, Float32Array]:
    """The weights, the intercepts and the cross-validated logits. A label of -1 is unknown.

    Early stopping takes the place of a penalty: it trains until the cross-validated loss stops
    falling. With `offsets`, another model's logits, it fits a correction to those.
    """
    counts = np.bincount(label_of[label_of >= 0], minlength=n_labels) + 0.1
    bias = np.log(counts / counts.sum()).astype(np.float32) * (offsets is None)
    start = np.broadcast_to(bias if offsets is None else offsets, (len(label_of), n_labels))
    folds = [fold_of == fold for fold in np.unique(fold_of)]
    runs = [_epochs(design, np.where(fold, -1, label_of), start, seed) for fold in folds]
    known = np.flatnonzero(label_of >= 0)

    def after_next_epoch() -> tuple[Float32Array, float]:
        logits = np.zeros((len(label_of), n_labels), dtype=np.float32)
        for fold, weights in zip(folds, map(next, runs), strict=True):
            logits[fold] = design[fold] @ weights + start[fold]
        return logits, -float(log_softmax(logits, axis=1)[known, label_of[known]].mean())

    logits, loss = after_next_epoch()
    for n_epochs in range(1, MAX_EPOCHS):  # noqa: B007
        next_logits, next_loss = after_next_epoch()
        if next_loss > loss - _TOLERANCE:
            break
        logits, loss = next_logits, next_loss
    else:
        n_epochs = MAX_EPOCHS
        warn_unconverged("the topic classifier", f"{n_epochs} epochs")
    weights = next(islice(_epochs(design, label_of, start, seed), n_epochs - 1, None))
    return weights, bias, logits


def _epochs(
    design: Matrix, label_of: IndexArray, start: Float32Array, seed: int
) -> Iterator[Float32Array]:
    """After each epoch, the mean of the epochs' weights so far. They add to `start`."""
    n_labels = start.shape[1]
    rows, rng = np.flatnonzero(label_of >= 0), np.random.default_rng(seed)
    width = -(-n_labels // _SIMD_WIDTH) * _SIMD_WIDTH
    weights, total = np.zeros((2, design.shape[1], width), dtype=np.float32)
    start = np.pad(start, ((0, 0), (0, width - n_labels)), constant_values=-50)
    squares = np.full(design.shape[1], _DAMPING, dtype=np.float32)
    cells = design.indptr.astype(np.int64), design.indices.astype(np.uint32), design.data
    for epoch in count(1):
        _epoch(rng.permutation(rows), *cells, label_of, weights, start, squares, start[0].copy())
        total += weights
        yield total[:, :n_labels] / np.float32(epoch)


@vectorised
def _epoch(
    order: IndexArray,
    starts: NDArray[np.int64],
    columns: NDArray[np.uint32],
    values: Float32Array,
    label_of: IndexArray,
    weights: Float32Array,
    start: Float32Array,
    squares: Float32Array,
    residuals: Float32Array,
) -> None:
    width = len(residuals)
    for row in order:
        for label in range(width):
            residuals[label] = start[row, label]
        for cell in range(starts[row], starts[row + 1]):
            column, value = columns[cell], values[cell]
            for label in range(width):
                residuals[label] += value * weights[column, label]
        top, total, size = residuals[0], np.float32(0), np.float32(0)
        for label in range(width):
            top = max(top, residuals[label])
        for label in range(width):
            residuals[label] = np.exp(max(residuals[label] - top, np.float32(-30)))
            total += residuals[label]
        residuals[label_of[row]] -= total
        for label in range(width):
            residuals[label] /= total
            size += residuals[label] * residuals[label]
        for cell in range(starts[row], starts[row + 1]):
            column, value = columns[cell], values[cell]
            squares[column] += value * value * size
            step = np.float32(_RATE) * value / np.sqrt(squares[column])
            for label in range(width):
                weights[column, label] -= step * residuals[label]
