"""Sparse counts of terms in documents."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from hemicycle.arrays import BoolArray, Float64Array, IndexArray
from hemicycle.errors import HemicycleError

SparseMatrix = csr_array[np.float64]


@dataclass(frozen=True)
class Counts:
    matrix: SparseMatrix
    terms: pl.Series
    unmatched: tuple[str, ...] = ()
    """What was to be removed while counting, and did not occur."""

    @classmethod
    def from_matrix(cls, given: Any, terms: pl.Series) -> "Counts":  # noqa: ANN401
        """Of a sparse or dense matrix. The terms come out sorted."""
        matrix = csr_array(given, dtype=np.float64, copy=True)
        values = matrix.data
        is_count = (values >= 0) & (values == np.floor(values)) & (values < 2**53)
        if not is_count.all():
            cells, at = matrix.tocoo(), is_count.argmin()
            raise HemicycleError(
                f"{values[at]:g} in row {cells.row[at] + 1}, column {cells.col[at] + 1} of the "
                "matrix is no count: a whole number from 0 upwards."
            )
        return Counts(matrix, terms).renamed(terms)

    @property
    def lengths(self) -> Float64Array:
        return row_sums(self.matrix)

    @property
    def frequencies(self) -> Float64Array:
        return column_sums(self.matrix)

    def of_rows(self, rows: IndexArray) -> "Counts":
        """Without the terms that they do not have."""
        chosen = Counts(self.matrix[rows], self.terms)
        return chosen.of_terms(chosen.frequencies > 0)

    def of_terms(self, kept: BoolArray) -> "Counts":
        return self if kept.all() else Counts(self.matrix[:, kept], self.terms.filter(kept))

    def summed(self, group_of: IndexArray, n_groups: int) -> "Counts":
        if np.array_equal(group_of, np.arange(n_groups)):
            return self
        return Counts(csr_array(membership(group_of, n_groups).T.tocsr() @ self.matrix), self.terms)

    def renamed(self, names: pl.Series, vocabulary: pl.Series | None = None) -> "Counts":
        """Terms with the same name merge. Those without one, or outside `vocabulary`, go."""
        terms = names.drop_nulls().unique().sort() if vocabulary is None else vocabulary
        places = names.cast(pl.Enum(terms), strict=False).to_physical().cast(pl.Int64).fill_null(-1)
        merged = csr_array(self.matrix @ membership(places.to_numpy(), len(terms)))
        merged.sort_indices()
        return Counts(merged, terms.alias("term"))


def row_sums(matrix: SparseMatrix) -> Float64Array:
    return np.asarray(matrix.sum(axis=1))


def column_sums(matrix: SparseMatrix) -> Float64Array:
    return np.asarray(matrix.sum(axis=0))


def membership(group_of: IndexArray, n_groups: int) -> SparseMatrix:
    """A row for each member, with a one at its group. Group -1 is none."""
    is_member = group_of >= 0
    bounds = np.append(0, np.cumsum(is_member)).astype(np.int32)
    cells = (np.ones(bounds[-1]), group_of[is_member].astype(np.int32), bounds)
    return csr_array(cells, shape=(len(group_of), n_groups))
