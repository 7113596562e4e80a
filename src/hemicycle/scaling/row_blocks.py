"""A sparse matrix in blocks of rows, for all cores to work on."""

from collections.abc import Callable
from functools import reduce
from itertools import pairwise
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csc_array, csr_array

from hemicycle.arrays import Float64Array
from hemicycle.compiling import vectorised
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

    def both_products(
        self, by_column: Float64Array, by_row: Float64Array
    ) -> tuple[Float64Array, Float64Array]:
        """`times(by_column)` and `transposed_times(by_row)`, in one pass over the cells."""
        columns, rows = np.ascontiguousarray(by_column.T), np.ascontiguousarray(by_row.T)
        row_sums = np.empty_like(rows)

        def column_sums(block: SparseMatrix, own: slice) -> Float64Array:
            sums, cells = np.zeros_like(columns), (block.data, block.indices, block.indptr)
            for at in range(len(sums)):
                _multiply(*cells, columns[at], rows[at, own], row_sums[at, own], sums[at])
            return sums

        return row_sums.T, self.summed(column_sums).T


@vectorised
def _multiply(
    counts: Float64Array,
    columns: NDArray[np.integer],
    bounds: NDArray[np.integer],
    by_column: Float64Array,
    by_row: Float64Array,
    row_sums: Float64Array,
    column_sums: Float64Array,
) -> None:
    for row in range(len(row_sums)):
        total, factor = 0.0, by_row[row]
        for cell in range(np.uint64(bounds[row]), np.uint64(bounds[row + 1])):
            count, column = counts[cell], np.uint32(columns[cell])
            total += count * by_column[column]
            column_sums[column] += count * factor
        row_sums[row] = total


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
