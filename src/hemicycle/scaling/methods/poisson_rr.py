"""The Poisson reduced rank model: Jentsch, Lee and Mammen (2021), and over time (2020)."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Annotated

import numpy as np
import polars as pl
from pydantic import Field

from hemicycle.arrays import BoolArray, Float64Array, IndexArray
from hemicycle.errors import HemicycleError
from hemicycle.scaling.data import PreparedCorpus, linked_documents
from hemicycle.scaling.estimator import Anchors, Estimate, Method, Placement
from hemicycle.scaling.passages import with_passage_errors
from hemicycle.scaling.poisson import estimates, fitting, placing
from hemicycle.scaling.poisson.replication import MAX_CELLS
from hemicycle.scaling.poisson.time_varying import TimeVaryingFit, fit_time_varying
from hemicycle.scaling.result import PositionEstimates, outlier_notes
from hemicycle.scaling.units import in_time_order
from hemicycle.stats.resampling import jackknife
from hemicycle.text.counts import Counts

Penalty = Annotated[float, Field(ge=0, allow_inf_nan=False)]

_CHANGE_PENALTIES = (100.0, 20.0, 4.0)


@dataclass(kw_only=True)
class PoissonReducedRank(Method):
    name = "poisson-rr"
    summary = "counts; with `over_time=True`, period"

    dimensions: Annotated[int, Field(ge=1, le=10)] = 1
    prior_sd: Annotated[float, Field(ge=0.001, le=1000)] = 10.0
    max_iterations: Annotated[int, Field(ge=1)] = 2000
    over_time: bool = False
    size_penalty: Penalty = 1.0
    """Not chosen by BIC, which prefers an axis that a few words carry."""
    change_penalty: Penalty | None = None

    @property
    def required_columns(self) -> tuple[str, ...]:
        return ("period",) if self.over_time else ()

    @property
    def inactive(self) -> tuple[str, ...]:
        return () if self.over_time else ("size_penalty",)

    def require(self) -> None:
        if self.over_time and self.dimensions > 1:
            raise HemicycleError("`over_time=True` has one dimension.")
        if not self.over_time and self.change_penalty is not None:
            raise HemicycleError("change_penalty is for `over_time=True`.")

    def _estimate(self, data: PreparedCorpus, anchors: Anchors) -> Estimate:
        status, rows, counts = linked_documents(data, self.dimensions)
        periods = _periods(data.documents[rows], counts) if self.over_time else None
        solution = self._solve(counts)
        if periods:
            estimate = self._time_varying(status, rows, counts, solution, *periods)
        else:
            estimate = Estimate(
                status,
                rows,
                estimates.with_errors(counts, solution, self.prior_sd, "auto"),
                estimates.words_of(counts, solution),
                solution.converged,
                estimates.diagnostics_of(solution),
                estimates.constants_of(counts, self.prior_sd),
                parameters={"alpha": estimates.alphas(counts, solution)},
            )
        assert estimate.words is not None
        refit = partial(fitting.fit_roughly, dimensions=self.dimensions, prior_sd=self.prior_sd)
        placed = with_passage_errors(estimate.placed, data, rows, counts, refit)
        unit = (len(rows) - 1) ** -0.5  # The model's positions are a vector of length one.
        return replace(
            estimate,
            placed=_times(placed, unit),
            words=estimate.words.with_columns(pl.col("^weight.*$") / unit),
            constants=estimate.constants | {"unit": unit},
            notes=outlier_notes(data.documents["id"].gather(rows), estimate.placed.positions[:, 0]),
        )

    def _positions(self, data: PreparedCorpus) -> tuple[IndexArray, Float64Array]:
        if self.over_time:
            return super()._positions(data)
        _, rows, counts = linked_documents(data, self.dimensions)
        return rows, self._solve(counts, fitting.fit_for_check).theta

    def _solve(
        self, counts: Counts, fit: Callable[..., fitting.Solution] = fitting.fit
    ) -> fitting.Solution:
        solution = fit(counts.matrix, self.dimensions, self.prior_sd, self.max_iterations)
        return fitting.rotated(solution, solution.beta - solution.beta.mean(axis=0))

    def _time_varying(
        self,
        status: pl.Series,
        rows: IndexArray,
        counts: Counts,
        static: fitting.Solution,
        names: list[str],
        period_of: IndexArray,
    ) -> Estimate:
        dense, limit = counts.matrix.toarray(), self.max_iterations
        start = TimeVaryingFit(
            static.psi, np.tile(static.beta.T, (len(names), 1)), static.theta[:, 0]
        )
        changes = _CHANGE_PENALTIES if self.change_penalty is None else [self.change_penalty]
        choices = [(self.size_penalty, change) for change in changes]
        rough = {
            pair: fit_time_varying(dense, period_of, start, pair, 1e-3, min(limit, 60))
            for pair in choices
        }
        penalties = min(rough, key=lambda pair: rough[pair].bic(dense.size))
        best = fit_time_varying(dense, period_of, rough[penalties], penalties, 1e-5, limit)
        if not np.abs(best.weights).max() > 1e-6:
            raise HemicycleError("The penalty leaves no word a weight. Lower size_penalty.")

        def refit(kept: BoolArray) -> Float64Array:
            return fit_time_varying(
                dense[:, kept], period_of, best.of_words(kept), penalties, 5e-4, 30
            ).theta[:, None]

        simple = placing.poisson_errors(
            counts.matrix, best.psi, best.weights.mean(axis=0)[:, None], best.theta[:, None]
        )
        errors = jackknife(counts.frequencies, refit, simple.positions).at_least(simple.errors)
        overall = replace(static, psi=best.psi, beta=best.weights.mean(axis=0)[:, None])
        by_period = {
            f"weight {name}": weights for name, weights in zip(names, best.weights, strict=True)
        }
        diagnostics = {
            "iterations": best.iterations,
            "size_penalty": penalties[0],
            "change_penalty": penalties[1],
        }
        return Estimate(
            status,
            rows,
            PositionEstimates(simple.positions, *errors),
            estimates.words_of(counts, overall).with_columns(**by_period),
            best.converged,
            diagnostics,
            {"pull": 0.0, "shortest": counts.lengths.min()},
        )

    def _place(self, new: Placement) -> PositionEstimates:
        counts, words, constants = new.counts, new.words, new.constants
        words = words.with_columns(pl.col("^weight.*$") * constants["unit"])
        if not self.over_time:
            return _times(estimates.place_new(counts, words, constants, "auto"), constants["unit"])
        found = np.zeros((3, len(new.documents), 1))
        for period in new.documents["period"].unique():
            if f"weight {period}" not in words.columns:
                raise HemicycleError(f"The scale has no word weights for the period {period!r}.")
            rows = np.flatnonzero(new.documents["period"] == period)
            own = words.with_columns(weight=words[f"weight {period}"])
            placed = estimates.place_new(
                Counts(counts.matrix[rows], counts.terms), own, constants, "auto"
            )
            found[:, rows] = np.array([placed.positions, placed.errors, placed.df])
        return _times(PositionEstimates(*found), constants["unit"])


def _times(placed: PositionEstimates, unit: float) -> PositionEstimates:
    return PositionEstimates(placed.positions * unit, placed.errors * unit, placed.df)


def _periods(documents: pl.DataFrame, counts: Counts) -> tuple[list[str], IndexArray]:
    """In order of time, and each document's place among them."""
    if counts.matrix.shape[0] * counts.matrix.shape[1] > MAX_CELLS:
        raise HemicycleError(
            f"`over_time=True` takes up to {MAX_CELLS:,} cells. Use `by=['actor', 'period']`."
        )
    periods = documents["period"]
    if periods.has_nulls():
        raise HemicycleError(f"{documents['id'].filter(periods.is_null())[0]!r} has no period.")
    ordered = in_time_order(periods)
    return ordered.to_list(), periods.cast(pl.Enum(ordered)).to_physical().to_numpy().astype(
        np.intp
    )
