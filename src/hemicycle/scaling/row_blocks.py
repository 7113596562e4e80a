"""A sparse matrix in blocks of rows, for all cores to work on."""

from collections.abc import Callable
from functools import reduce
from itertools import pairwise
from typing import TypeVar

import numpy as np

from hemicycle.arrays import Float64Array
from hemicycle.parallel.threads import thread_map
from hemicycle.text.counts import SparseMatrix

Result = TypeVar("Result")

_CELLS_A_BLOCK = 300_000
_MAX_BLOCKS = 8


class RowBlocks:
    """The matrix alone decides the blocks, so the number of cores changes no digit."""

    def __init__(self, matrix: SparseMatrix) -> None:
        count = min(_MAX_BLOCKS, 1 + matrix.nnz // _CELLS_A_BLOCK)
        cuts = np.searchsorted(matrix.indptr, np.arange(1, count) * matrix.nnz // count)
        rows = [slice(*ends) for ends in pairwise([0, *cuts, matrix.shape[0]])]
        self._blocks = [(matrix if count == 1 else matrix[own], own) for own in rows]

    def map(self, work: Callable[[SparseMatrix, slice], Result]) -> list[Result]:
        """`work` is given a block and the place of its rows."""
        return thread_map(lambda block: work(*block), self._blocks)

    def stacked(self, work: Callable[[SparseMatrix, slice], Float64Array]) -> Float64Array:
        return np.concatenate(self.map(work))

    def summed(self, work: Callable[[SparseMatrix, slice], Float64Array]) -> Float64Array:
        return reduce(np.add, self.map(work))

    def times(self, vectors: Float64Array) -> Float64Array:
        return self.stacked(lambda block, _: np.asarray(block @ vectors))

    def transposed_times(self, vectors: Float64Array) -> Float64Array:
        return self.summed(lambda block, rows: np.asarray(block.T @ vectors[rows]))
