"""Wordfish as quanteda fits it: alternating Newton steps that stop at the first loss."""

from typing import Literal

import numpy as np

from hemicycle.arrays import Float64Array
from hemicycle.errors import HemicycleError
from hemicycle.scaling.poisson.fitting import Solution
from hemicycle.scaling.svd import NoAxisError, correspondence_axes, require_axes
from hemicycle.text.counts import SparseMatrix

Dispersion = Literal["poisson", "overall", "feature"]

MAX_CELLS = 20_000_000

_PASSES, _STEPS = 100, 10


def replicate(
    matrix: SparseMatrix,
    prior_sd: float,
    tolerance: float,
    dispersion: Dispersion = "poisson",
    floor: float = 0,
) -> tuple[Solution, Float64Array, Float64Array, Float64Array]:
    """Also the package's standard errors, each word's dispersion and each document's alpha."""
    n_documents, n_words = matrix.shape
    if n_documents * n_words > MAX_CELLS:
        raise HemicycleError(f"solver=quanteda is dense, and takes up to {MAX_CELLS:,} cells.")
    spare = n_documents * n_words - 2 * n_documents - 2 * n_words
    if dispersion != "poisson" and spare <= 0:
        raise HemicycleError("There are too few documents and terms to estimate a dispersion.")
    _, axes, _ = correspondence_axes(matrix, 1)
    require_axes(axes.shape[1], 1)
    counts, theta = matrix.toarray(), _standardised(axes[:, 0])
    alpha = np.log(counts.sum(axis=1) / counts.sum(axis=1).mean())
    psi, beta, phi = np.log(counts.mean(axis=0)), np.zeros(n_words), np.ones(n_words)

    def log_rates_and_posterior() -> tuple[Float64Array, float]:
        logs = alpha[:, None] + psi + theta[:, None] * beta
        priors = (beta @ beta / prior_sd**2 + theta @ theta) / 2
        return logs, float((counts * logs - np.exp(logs)).sum() - priors)

    (logs, reached), passes = log_rates_and_posterior(), 0
    with np.errstate(all="ignore"):
        while passes < _PASSES:
            psi, beta = _regress(
                counts.T, psi, beta, alpha, theta, 1 / phi[:, None], prior_sd, halve=not passes
            )
            alpha, theta = _regress(
                counts, alpha, theta, psi, beta, 1 / phi[None], 1, halve=not passes
            )
            if dispersion != "poisson":
                rates = np.exp(alpha[:, None] + psi + theta[:, None] * beta)
                phi = n_words * ((counts - rates) ** 2 / rates).sum(axis=0) / spare
                phi = (
                    np.maximum(phi, floor)
                    if dispersion == "feature"
                    else np.full(n_words, phi.mean())
                )
            alpha, theta, passes = alpha - alpha.mean(), _standardised(theta), passes + 1
            before, (logs, reached) = reached, log_rates_and_posterior()
            if not reached - before > tolerance:
                break
        total, first, second = (np.exp(logs) / phi @ beta**power for power in range(3))
        errors = np.sqrt(total / (total * (second + 1) - first**2))
    if not np.isfinite([reached, errors.sum()]).all():
        raise NoAxisError("quanteda's steps overflow on these counts. The default solver does not.")
    solution = Solution(
        psi, beta[:, None], theta[:, None], float(reached), passes, passes < _PASSES
    )
    return solution, errors[:, None], phi, alpha


def _standardised(values: Float64Array) -> Float64Array:
    return np.asarray((values - values.mean()) / values.std(ddof=1))


def _regress(
    counts: Float64Array,
    intercept: Float64Array,
    slope: Float64Array,
    offset: Float64Array,
    along: Float64Array,
    weights: Float64Array,
    prior_sd: float,
    *,
    halve: bool,
) -> tuple[Float64Array, Float64Array]:
    """A Poisson regression for each row, with a normal prior on the slope."""
    for step in range(_STEPS):
        rates = np.exp(intercept[:, None] + offset + slope[:, None] * along)
        residuals, rates = (counts - rates) * weights, rates * weights
        g0, g1 = residuals.sum(axis=1), residuals @ along - slope / prior_sd**2
        h0, h1, h2 = rates.sum(axis=1), rates @ along, rates @ along**2 + prior_sd**-2
        share = (0.5 if halve and not step else 1) / (h0 * h2 - h1**2)
        changes = share * (h2 * g0 - h1 * g1), share * (h0 * g1 - h1 * g0)
        intercept, slope = intercept + changes[0], slope + changes[1]
        if np.abs(changes).max() <= 1e-8:
            break
    return intercept, slope
