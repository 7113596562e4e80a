"""A document's position as the mean weight of its words."""

import numpy as np

from hemicycle.corpus.counts import Doubles, Sparse, row_sums
from hemicycle.scaling.result import Placed


def mean_weights(matrix: Sparse, weights: Doubles, min_length: float = 0) -> Placed:
    """The standard error is Laver, Benoit and Garry's: it takes every token as independent."""
    lengths = row_sums(matrix)
    means = np.asarray(matrix @ weights) / lengths
    variances = (np.asarray(matrix @ weights**2) / lengths - means**2).clip(min=0)
    # One word, however often, has no spread of its own. It gets that of the vocabulary.
    variances[np.diff(matrix.indptr) == 1] = weights.var()
    shrunk = means * lengths / np.maximum(lengths, min_length)
    return Placed(shrunk[:, None], np.sqrt(variances / lengths)[:, None])


def rescaled(placed: Placed, slope: float, intercept: float) -> Placed:
    return Placed(intercept + slope * placed.positions, abs(slope) * placed.errors)
