"""One axis from the actors' vectors."""

from dataclasses import dataclass

import numpy as np

from hemicycle.arrays import Float64Array
from hemicycle.scaling.svd import require_axes


@dataclass(frozen=True)
class ScaleAxis:
    positions: Float64Array
    direction: Float64Array
    """A unit vector."""
    explained: float


def principal_axis(vectors: Float64Array, component: int) -> ScaleAxis:
    centred = vectors - vectors.mean(axis=0)
    scores, values, directions = np.linalg.svd(centred, full_matrices=False)
    require_axes(int((values > 1e-5 * np.linalg.norm(vectors)).sum()), component)
    own = component - 1
    return ScaleAxis(
        scores[:, own] * values[own], directions[own], values[own] ** 2 / (values @ values)
    )


def component_scores(vectors: Float64Array, component: int) -> Float64Array:
    """Only the positions, up to their sign. This is far quicker, and refuses nothing."""
    centred = vectors - vectors.mean(axis=0)
    squares, scores = np.linalg.eigh(centred @ centred.T)
    return np.asarray(scores[:, -component] * np.sqrt(max(squares[-component], 0)))
