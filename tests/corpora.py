"""Counts that were drawn from the Wordfish model, with their true positions."""

import numpy as np
import polars as pl


def long_table(matrix, ids=None):
    rows, columns = np.nonzero(matrix)
    ids = np.array(ids or [f"d{row}" for row in range(len(matrix))])
    terms = [f"w{column}" for column in columns]
    return pl.DataFrame({"doc": ids[rows], "term": terms, "count": matrix[rows, columns]})


def simulate(seed, documents=25, terms=500, tokens=2000, size=None, dimensions=1):
    """With `size`, the counts are negative binomial. The first is left of the last."""
    rng = np.random.default_rng(seed)
    theta = rng.standard_normal((documents, dimensions))
    theta = theta[np.argsort(theta[:, 0])]
    theta = (theta - theta.mean(axis=0)) / theta.std(axis=0, ddof=1)
    beta = rng.normal(0, 0.5, (terms, dimensions)) / np.arange(1, dimensions + 1)
    rates = np.exp(rng.normal(0, 1, terms) + theta @ beta.T)
    rates *= tokens * rng.lognormal(0, 0.3, (documents, 1)) / rates.sum(axis=1, keepdims=True)
    return rng.poisson(rates * rng.gamma(size, 1 / size, rates.shape) if size else rates), theta


def toy_matrix():
    """Laver, Benoit and Garry's example: one bell of counts, shifted along 37 words."""
    bell = [2, 3, 10, 22, 45, 78, 115, 146, 158, 146, 115, 78, 45, 22, 10, 3, 2]
    return np.array([[0] * start + bell + [0] * (20 - start) for start in (0, 5, 10, 15, 20, 7)])
