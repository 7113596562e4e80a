"""What Wordfish and the reduced rank model share once they are fitted."""

from typing import Literal

import numpy as np
import polars as pl

from hemicycle.arrays import Float64Array
from hemicycle.scaling.poisson import fitting, placing
from hemicycle.scaling.poisson.fitting import Solution
from hemicycle.scaling.poisson.moments import model_sums
from hemicycle.scaling.result import PositionEstimates, weights_of, word_table
from hemicycle.stats.resampling import jackknife
from hemicycle.text.counts import Counts

Intervals = Literal["auto", "jackknife", "sandwich", "poisson"]

MAX_JACKKNIFED = 300
"""With more documents, the words' weights are well known, and a sandwich estimator does as well."""


def with_errors(
    counts: Counts, solution: Solution, prior_sd: float, intervals: Intervals
) -> PositionEstimates:
    matrix, known = counts.matrix, (solution.psi, solution.beta, solution.theta)
    if intervals == "poisson":
        return placing.poisson_errors(matrix, *known)
    is_large = matrix.shape[0] > MAX_JACKKNIFED
    if intervals == "sandwich" or (intervals == "auto" and is_large) or matrix.shape[1] < 5:
        return placing.sandwich_errors(matrix, *known)
    found = jackknife(
        counts.frequencies,
        lambda kept: fitting.refit(matrix, solution, kept, prior_sd),
        solution.theta,
    )
    least = placing.poisson_errors(matrix, *known).errors
    return PositionEstimates(solution.theta, *found.at_least(least))


def words_of(counts: Counts, solution: Solution) -> pl.DataFrame:
    return word_table(counts, solution.beta).with_columns(psi=solution.psi)


def alphas(counts: Counts, solution: Solution) -> Float64Array:
    """The documents' intercepts, with which the expected counts add up to their lengths."""
    sums = model_sums(solution.psi, solution.beta, solution.theta, counts.lengths)
    return np.log(counts.lengths) - sums.log_totals


def diagnostics_of(solution: Solution) -> dict[str, float]:
    return {"iterations": solution.iterations, "objective": solution.objective}


def constants_of(counts: Counts, prior_sd: float) -> dict[str, float]:
    """In the fit, the prior on the weights draws each position to zero, by `pull` . weights²."""
    return {"pull": prior_sd**-2 / (counts.matrix.shape[0] - 1), "shortest": counts.lengths.min()}


def place_new(
    counts: Counts, words: pl.DataFrame, constants: dict[str, float], intervals: Intervals
) -> PositionEstimates:
    """A document of the fit gets its position again. A much shorter one is drawn in less."""
    psi, beta = words["psi"].to_numpy(), weights_of(words)
    pull = np.maximum(constants["pull"] * (beta**2).sum(axis=0), 1e-6)
    share = np.minimum(1, counts.lengths / constants["shortest"])[:, None]
    precision = np.maximum(pull * share, np.where(share < 1, 1, 0))
    theta = placing.place(counts.matrix, psi, beta, precision)
    errors = placing.poisson_errors if intervals == "poisson" else placing.sandwich_errors
    return errors(counts.matrix, psi, beta, theta)
