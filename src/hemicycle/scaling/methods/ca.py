"""Correspondence analysis: the leading axes of the standardised residuals (Lowe 2016)."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
import polars as pl
from pydantic import Field

from hemicycle.arrays import Float64Array, IndexArray
from hemicycle.scaling.averaging import sandwich_errors
from hemicycle.scaling.data import PreparedCorpus, linked_documents
from hemicycle.scaling.estimator import Anchors, Estimate, Method, Placement
from hemicycle.scaling.passages import with_passage_errors
from hemicycle.scaling.poisson.estimates import MAX_JACKKNIFED
from hemicycle.scaling.result import (
    PositionEstimates,
    numbered,
    outlier_notes,
    weights_of,
    word_table,
)
from hemicycle.scaling.svd import correspondence_axes, require_axes
from hemicycle.stats.resampling import Errors, jackknife
from hemicycle.text.counts import Counts, SparseMatrix, column_sums, row_sums


@dataclass(kw_only=True)
class CorrespondenceAnalysis(Method):
    name = "ca"

    dimensions: Annotated[int, Field(ge=1, le=50)] = 1
    axis: Annotated[int, Field(ge=1, le=50)] = 1
    """The first that is given."""
    smooth: Annotated[float, Field(ge=0, allow_inf_nan=False)] = 0.0

    @property
    def _n_axes(self) -> int:
        return self.axis - 1 + self.dimensions

    def _axes(self, counts: Counts) -> tuple[Float64Array, Float64Array, Float64Array]:
        values, positions, weights = correspondence_axes(counts.matrix, self._n_axes, self.smooth)
        require_axes(len(values), self._n_axes)
        return values, positions, weights

    def _positions(self, data: PreparedCorpus) -> tuple[IndexArray, Float64Array]:
        _, rows, counts = linked_documents(data, self._n_axes)
        return rows, self._axes(counts)[1][:, self.axis - 1 :]

    def _estimate(self, data: PreparedCorpus, anchors: Anchors) -> Estimate:
        wanted, given = self._n_axes, slice(self.axis - 1, None)
        status, rows, counts = linked_documents(data, wanted)
        values, positions, weights = self._axes(counts)
        masses = counts.frequencies + self.smooth * len(rows)
        words = word_table(counts, weights[:, given]).with_columns(mass=masses / masses.sum())
        constants = {
            numbered("singular value", at): value for at, value in enumerate(values[given])
        }
        placed = self._place(Placement(counts, data.documents, words, constants))

        def refit(part: SparseMatrix) -> Float64Array:
            matrix = part[:, column_sums(part) > 0]
            is_filled, again = row_sums(matrix) > 0, np.zeros_like(positions)
            axes = correspondence_axes(matrix[is_filled], wanted, self.smooth)[1]
            again[is_filled, : axes.shape[1]] = axes
            return again[:, given]

        if len(rows) <= MAX_JACKKNIFED:
            least = self._multinomial_errors(counts, words, values[given])
            found = jackknife(
                counts.frequencies, lambda kept: refit(counts.matrix[:, kept]), placed.positions
            )
            placed = PositionEstimates(placed.positions, *found.at_least(least))
        placed = with_passage_errors(placed, data, rows, counts, refit)
        notes = outlier_notes(data.documents["id"].gather(rows), placed.positions[:, 0])
        lengths = counts.lengths + self.smooth * len(words)
        mass = {"mass": lengths / lengths.sum()}
        return Estimate(
            status, rows, placed, words, True, constants, constants, notes, parameters=mass
        )

    def _place(self, new: Placement) -> PositionEstimates:
        """As supplementary rows: the mean of the words' coordinates, over the singular value."""
        counts, words, constants = new.counts, new.words, new.constants
        weights, values = weights_of(words), np.array(list(constants.values()))
        lengths = counts.lengths[:, None] + self.smooth * len(words)
        means = (counts.matrix @ weights + self.smooth * weights.sum(axis=0)) / lengths
        by_axis = [
            sandwich_errors(counts.matrix, words["count"].to_numpy(), *axis)
            for axis in zip(weights.T, means.T, strict=True)
        ]
        errors, df = np.stack(by_axis, axis=-1)
        found = Errors(errors * counts.lengths[:, None] / lengths / values, df)
        least = self._multinomial_errors(counts, words, values)
        return PositionEstimates(means / values, *found.at_least(least))

    def _multinomial_errors(
        self, counts: Counts, words: pl.DataFrame, values: Float64Array
    ) -> Float64Array:
        """Coordinates have variance one, of which the axis explains its squared singular value."""
        lengths = counts.lengths[:, None]
        return np.asarray(
            np.sqrt(lengths * (1 - values**2).clip(min=0))
            / (lengths + self.smooth * len(words))
            / values
        )
