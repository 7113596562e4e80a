"""Wordfish: Slapin and Proksch (2008). With several dimensions it is Wordkrill (Riesch 2025)."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Literal

from pydantic import Field

from hemicycle.arrays import Float64Array, IndexArray
from hemicycle.errors import HemicycleError
from hemicycle.scaling.data import PreparedCorpus, linked_documents
from hemicycle.scaling.estimator import Anchors, Estimate, Method, Placement
from hemicycle.scaling.passages import with_passage_errors
from hemicycle.scaling.poisson import estimates, fitting
from hemicycle.scaling.poisson.estimates import Intervals
from hemicycle.scaling.poisson.replication import Dispersion, replicate
from hemicycle.scaling.result import PositionEstimates, outlier_notes
from hemicycle.text.counts import Counts


@dataclass(kw_only=True)
class Wordfish(Method):
    name = "wordfish"

    dimensions: Annotated[int, Field(ge=1, le=10)] = 1
    prior_sd: Annotated[float, Field(ge=0.001, le=1000)] = 3.0
    intervals: Intervals = "auto"
    max_iterations: Annotated[int, Field(ge=1)] = 1000
    solver: Literal["converged", "quanteda"] = "converged"
    dispersion: Dispersion = "poisson"
    dispersion_floor: Annotated[float, Field(ge=0, allow_inf_nan=False)] = 0.0

    @property
    def resamples(self) -> bool:
        return self.intervals == "auto" and self.solver != "quanteda"

    def require(self) -> None:
        replicates = self.solver == "quanteda"
        if replicates and (self.dimensions > 1 or self.intervals not in ("auto", "poisson")):
            raise HemicycleError(
                "solver=quanteda has one dimension, and the package's own intervals."
            )
        if not replicates and (self.dispersion != "poisson" or self.dispersion_floor):
            raise HemicycleError(
                "dispersion is for solver=quanteda. The default intervals allow for any."
            )

    def _estimate(self, data: PreparedCorpus, anchors: Anchors) -> Estimate:
        replicates = self.solver == "quanteda"
        status, rows, counts = linked_documents(data, self.dimensions)
        constants = estimates.constants_of(counts, self.prior_sd)
        if replicates:
            solution, errors, phi, alpha = replicate(
                counts.matrix, self.prior_sd, 1e-6, self.dispersion, self.dispersion_floor
            )
            placed = PositionEstimates(solution.theta, errors)
            words = estimates.words_of(counts, solution).with_columns(dispersion=phi)
            constants["pull"] = 1 / (solution.beta**2).sum()  # Its prior is on the positions.
        else:
            solution = self._solve(counts)
            placed = estimates.with_errors(counts, solution, self.prior_sd, self.intervals)
            words, alpha = estimates.words_of(counts, solution), estimates.alphas(counts, solution)
        if self.resamples:
            refit = partial(fitting.fit_roughly, dimensions=self.dimensions, prior_sd=self.prior_sd)
            placed = with_passage_errors(placed, data, rows, counts, refit)
        notes = outlier_notes(data.documents["id"].gather(rows), solution.theta[:, 0])
        if replicates:
            notes += (
                "Like quanteda, this stops short of the maximum, and its intervals are too narrow.",
            )
        diagnostics = estimates.diagnostics_of(solution)
        return Estimate(
            status,
            rows,
            placed,
            words,
            solution.converged,
            diagnostics,
            constants,
            notes,
            parameters={"alpha": alpha},
        )

    def _positions(self, data: PreparedCorpus) -> tuple[IndexArray, Float64Array]:
        if self.solver == "quanteda":
            return super()._positions(data)
        _, rows, counts = linked_documents(data, self.dimensions)
        return rows, self._solve(counts, fitting.fit_for_check).theta

    def _solve(
        self, counts: Counts, fit: Callable[..., fitting.Solution] = fitting.fit
    ) -> fitting.Solution:
        solution = fit(counts.matrix, self.dimensions, self.prior_sd, self.max_iterations)
        return fitting.rotated(solution, solution.beta)

    def _place(self, new: Placement) -> PositionEstimates:
        return estimates.place_new(new.counts, new.words, new.constants, self.intervals)
