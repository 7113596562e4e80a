"""Clusters of words that mean about the same, whatever their language."""

import numpy as np
from scipy.sparse import csr_array, hstack
from scipy.special import softmax

from hemicycle.arrays import Float32Array, Float64Array, IndexArray
from hemicycle.models.static.passages import Bags

_LEVELS = {600: 0.5, 2500: 0.8, 8000: 1.0}  # How many clusters, and their weight.
_CLUSTERED_WORDS, _ROUNDS, _NEAREST, _BATCH = 90_000, 4, 3, 2000
_TEMPERATURE, _UNRELATED, _SYNONYMOUS = 0.05, 0.35, 0.75  # Cosines.


def concept_matrix(vectors: Float32Array, counts: Float64Array, seed: int) -> Bags:
    """How much each word belongs to each cluster. The words that texts use get the finest ones."""
    rng = np.random.default_rng(seed)
    common = np.argsort(-counts, kind="stable")[: min(_CLUSTERED_WORDS, np.count_nonzero(counts))]
    weights, parts = np.sqrt(counts[common]).astype(np.float32), []
    for size, weight in _LEVELS.items():
        size = min(size, len(common))
        start = rng.choice(common, size, replace=False, p=weights / weights.sum(dtype=float))
        nearest, cosines = _nearest(vectors, _k_means(vectors[common], weights, vectors[start]))
        fit = ((cosines[:, :1] - _UNRELATED) / (_SYNONYMOUS - _UNRELATED)).clip(0, 1)
        shares = weight * fit * softmax(cosines / _TEMPERATURE, axis=1)
        cells = shares.ravel(), nearest.ravel(), np.arange(len(vectors) + 1) * _NEAREST
        parts.append(csr_array(cells, shape=(len(vectors), size)))
    matrix: Bags = hstack(parts, format="csr", dtype=np.float32)
    return matrix


def _k_means(points: Float32Array, weights: Float32Array, centres: Float32Array) -> Float32Array:
    """Spherical."""
    for _ in range(_ROUNDS):
        members = weights, (_nearest(points, centres)[0][:, 0], np.arange(len(points)))
        sums = csr_array(members, shape=(len(centres), len(points))) @ points
        centres = sums / np.linalg.norm(sums, axis=1, keepdims=True).clip(min=1e-6)
    return centres


def _nearest(points: Float32Array, centres: Float32Array) -> tuple[IndexArray, Float32Array]:
    import torch  # Its partial sort is ten times as fast as numpy's.

    batches, against = torch.from_numpy(points).split(_BATCH), torch.from_numpy(centres).T
    cosines, nearest = zip(*((own @ against).topk(_NEAREST) for own in batches), strict=True)
    return torch.cat(nearest).numpy(), torch.cat(cosines).numpy()
