"""Leading eigenvectors of a large matrix, by the block Lanczos method.

ARPACK takes one vector at a time. For the hundreds that LSS needs, that is many times as slow.
"""

from collections.abc import Callable

import numpy as np

from hemicycle.arrays import Float64Array
from hemicycle.parallel.threads import thread_map
from hemicycle.text.numbering import with_room

_DENSE_SIZE = 150
_MAX_BLOCK = 16
_ROWS_AT_ONCE = 4000
_ROUNDING = 1e-14
TOLERANCE = 1e-9
"""Of each vector's residual, as a share of its eigenvalue."""


def leading_eigenvectors(
    times: Callable[[Float64Array], Float64Array],
    size: int,
    count: int,
    whole: Callable[[], Float64Array] | None = None,
    tolerance: float = TOLERANCE,
) -> tuple[Float64Array, Float64Array]:
    """Of a positive semi-definite matrix, largest first. `whole` gives all of it, if quicker."""
    if size > max(_DENSE_SIZE, 10 * count):
        return _lanczos(times, size, count, tolerance)
    values, vectors = np.linalg.eigh(whole() if whole else times(np.eye(size)))
    return values[::-1][:count], vectors[:, ::-1][:, :count]


def _lanczos(
    times: Callable[[Float64Array], Float64Array], size: int, count: int, tolerance: float
) -> tuple[Float64Array, Float64Array]:
    random, width = np.random.default_rng(0), min(_MAX_BLOCK, 1 + count // 16)
    basis = np.zeros((6 * count + 30, size))  # A vector in each row.
    basis[:width] = np.linalg.qr(random.standard_normal((size, width)))[0].T
    couplings: list[Float64Array] = []
    done, next_check, rounding = width, 3 * count, _ROUNDING
    while True:
        recent = basis[max(0, done - 2 * width) : done]
        image = times(np.ascontiguousarray(recent[-width:].T)).T
        couplings.append(image @ recent.T)
        rest = image - couplings[-1] @ recent
        rounding = max(rounding, _ROUNDING * np.abs(couplings[-1]).max())
        if (is_full := done + width > size) or done >= next_check:
            values, small = _ritz_pairs(couplings, count)
            last = small[-width:]
            squares = ((rest @ rest.T @ last) * last).sum(axis=0)
            if is_full or (squares <= (tolerance * values + rounding) ** 2).all():
                return values, basis[:done].T @ small
            next_check = done + done // 8
        # If the matrix has no further directions, the noise gives some that are new to the basis.
        rest += rounding * (random.random(rest.shape) - 0.5)
        basis = with_room(basis, done + width)
        basis[done : done + width] = _orthonormal(rest, basis[:done])
        done += width


def _ritz_pairs(couplings: list[Float64Array], count: int) -> tuple[Float64Array, Float64Array]:
    """The leading eigenpairs of the matrix within the basis, where it is block tridiagonal."""
    width = len(couplings[0])
    lower = np.zeros((width * len(couplings),) * 2)
    for end, coupling in zip(range(width, len(lower) + 1, width), couplings, strict=True):
        lower[end - width : end, end - coupling.shape[1] : end] = coupling
    values, vectors = np.linalg.eigh(lower)
    return values[::-1][:count], vectors[:, ::-1][:, :count]


def _orthonormal(vectors: Float64Array, basis: Float64Array) -> Float64Array:
    """To each other and to the basis. They are scaled up first, or rounding would undo it."""
    vectors = np.linalg.qr(vectors.T)[0].T
    step = max(_ROWS_AT_ONCE, 2_000_000 // len(basis))
    parts = [slice(at, at + step) for at in range(0, basis.shape[1], step)]
    shares = sum(thread_map(lambda part: vectors[:, part] @ basis[:, part].T, parts))
    vectors = vectors - np.hstack(thread_map(lambda part: shares @ basis[:, part], parts))
    return np.linalg.inv(np.linalg.cholesky(vectors @ vectors.T)) @ vectors
