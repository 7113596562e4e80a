"""A sparse matrix in blocks of rows, for all cores to work on."""

from collections.abc import Callable
from functools import reduce
from itertools import pairwise
from typing import TypeVar

import numpy as np
from scipy.sparse import csc_array, csr_array

from hemicycle.arrays import Float64Array
from hemicycle.parallel.threads import thread_map
from hemicycle.text.counts import SparseMatrix

Result = TypeVar("Result")

_CELLS_A_BLOCK = 500_000
_MAX_BLOCKS = 8


class RowBlocks:
    """The matrix alone decides the blocks, so the number of cores changes no digit."""

    def __init__(self, matrix: SparseMatrix) -> None:
        count = min(_MAX_BLOCKS, 1 + matrix.nnz // _CELLS_A_BLOCK)
        cuts = np.searchsorted(matrix.indptr, np.arange(1, count) * matrix.nnz // count)
        self._rows = [slice(*ends) for ends in pairwise([0, *cuts, matrix.shape[0]])]
        self._blocks = [_view(matrix, rows) for rows in self._rows]
        self._transposes = [_transposed(block) for block in self._blocks]

    def map(self, work: Callable[[SparseMatrix, slice], Result]) -> list[Result]:
        """`work` is given a block and the place of its rows."""
        return thread_map(lambda pair: work(*pair), zip(self._blocks, self._rows, strict=True))

    def stacked(self, work: Callable[[SparseMatrix, slice], Float64Array]) -> Float64Array:
        return np.concatenate(self.map(work))

    def summed(self, work: Callable[[SparseMatrix, slice], Float64Array]) -> Float64Array:
        return reduce(np.add, self.map(work))

    def times(self, vectors: Float64Array) -> Float64Array:
        return self.stacked(lambda block, _: np.asarray(block @ vectors))

    def transposed_times(self, vectors: Float64Array) -> Float64Array:
        pairs = zip(self._transposes, self._rows, strict=True)
        return reduce(np.add, thread_map(lambda own: np.asarray(own[0] @ vectors[own[1]]), pairs))


# scipy's slices and transposes would copy the cells of a block.
def _view(matrix: SparseMatrix, rows: slice) -> SparseMatrix:
    bounds = matrix.indptr[rows.start : rows.stop + 1]
    block: SparseMatrix = csr_array((len(bounds) - 1, matrix.shape[1]))
    cells = slice(bounds[0], bounds[-1])
    block.data, block.indices = matrix.data[cells], matrix.indices[cells]
    block.indptr = bounds - bounds[0]
    return block


def _transposed(block: SparseMatrix) -> csc_array[np.float64]:
    turned = csc_array(block.shape[::-1])
    turned.data, turned.indices, turned.indptr = block.data, block.indices, block.indptr
    return turned
