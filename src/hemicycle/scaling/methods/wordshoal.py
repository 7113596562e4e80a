"""Wordshoal: Lauderdale and Herzog (2016). Wordfish in each debate, then one factor over all."""

from contextlib import closing
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Literal

import numpy as np
import polars as pl
from pydantic import Field
from scipy.sparse import csr_array

from hemicycle.arrays import BoolArray, Float64Array, IndexArray
from hemicycle.errors import HemicycleError
from hemicycle.parallel.executors import InlineExecutor, LocalExecutor, Task, in_order
from hemicycle.scaling.data import PreparedCorpus, main_component
from hemicycle.scaling.estimator import Anchors, Estimate, Method
from hemicycle.scaling.lanczos import leading_eigenvectors
from hemicycle.scaling.poisson import fitting
from hemicycle.scaling.poisson.replication import replicate
from hemicycle.scaling.result import PositionEstimates
from hemicycle.scaling.svd import NoAxisError
from hemicycle.stats.resampling import jackknife, matched
from hemicycle.text.counts import SparseMatrix
from hemicycle.text.documents import factorize

_WORD_PRIOR_SD = 3.0
_DEBATE_PRECISION = 4.0  # Intercepts and slopes have a prior standard deviation of a half.
_STARTS = 8
_REFIT_STEPS = 50
_DEBATES_FOR_PROCESSES = 150


@dataclass(frozen=True)
class _Debate:
    speeches: pl.DataFrame
    """`id`, `debate`, `actor` and the first stage's `position`."""
    terms: IndexArray
    counts: Float64Array
    weights: Float64Array
    converged: bool


@dataclass(frozen=True)
class _Factor:
    theta: Float64Array
    errors: Float64Array
    intercepts: Float64Array
    slopes: Float64Array
    objective: float
    iterations: int
    converged: bool
    tau: Float64Array
    """Each actor's precision."""


@dataclass(kw_only=True)
class Wordshoal(Method):
    name = "wordshoal"
    required_columns = ("actor", "debate")
    level = "actor"
    summary = "counts, actor, debate"

    min_speakers: Annotated[int, Field(ge=2)] = 2
    solver: Literal["converged", "quanteda"] = "converged"
    max_iterations: Annotated[int, Field(ge=1)] = 5000

    def _estimate(self, data: PreparedCorpus, anchors: Anchors) -> Estimate:
        usable = data.documents.with_row_index("row")[data.usable_rows()]
        groups = usable.drop_nulls(["actor", "debate"]).partition_by("debate")
        debates = self._first_stage(data.counts.matrix, groups)
        if not debates:
            raise HemicycleError(
                f"No debate has {self.min_speakers} actors whose words overlap and differ."
            )
        speeches = pl.concat(debate.speeches for debate in debates)
        actors, matrix = _actors_by_debates(speeches)
        linked = actors.filter(main_component(matrix, "actors", "debate"))
        debates = [debate for debate in debates if debate.speeches["actor"][0] in linked]
        speeches = pl.concat(debate.speeches for debate in debates)
        factor = _best_factor(speeches, self.max_iterations)

        if np.abs(factor.theta).max() < 1e-3:
            raise HemicycleError(
                "The debates are too few, or agree too little, to outweigh the priors."
            )

        ids = self.units(data).ids
        spoke = usable["actor"].drop_nulls().implode()
        reasons = {
            "no_group": ids.is_null(),
            "empty": ~ids.is_in(spoke),
            "no_debate": ~ids.is_in(actors.implode()),
            "disconnected": ~ids.is_in(linked.implode()),
            "ok": ids.is_not_null(),
        }
        first = np.argmax(
            [reason.fill_null(False).to_numpy() for reason in reasons.values()], axis=0
        )
        row_of = {actor: row for row, actor in enumerate(ids)}
        rows = np.array([row_of[actor] for actor in speeches["actor"].unique(maintain_order=True)])
        by_debate = {"intercept": factor.intercepts, "weight": factor.slopes}
        names = speeches["debate"].unique(maintain_order=True)
        n_left_out = data.documents["debate"].drop_nulls().n_unique() - len(debates)
        return Estimate(
            pl.Series("status", list(reasons)).gather(first),
            rows,
            self._with_errors(speeches, factor),
            _word_table(data.counts.terms, debates, factor.slopes),
            factor.converged and all(debate.converged for debate in debates),
            {
                "debates": len(debates),
                "iterations": factor.iterations,
                "objective": factor.objective,
            },
            notes=(f"{n_left_out:,} debates were left out: too few speakers, or no link.",)
            * bool(n_left_out),
            tables={"debates": pl.DataFrame({"debate": names, **by_debate}), "speeches": speeches},
            parameters={"tau": factor.tau},
        )

    def _with_errors(self, speeches: pl.DataFrame, factor: _Factor) -> PositionEstimates:
        """The model's own errors take the debates' parameters as known. They are the least."""
        simple = PositionEstimates.on_line(factor.theta, factor.errors)
        if self.solver == "quanteda" or len(factor.slopes) < 2:
            return simple
        scores = speeches["position"].to_numpy()
        actor_of, debate_of = _numbers(speeches["actor"]), _numbers(speeches["debate"])

        def refit(kept: BoolArray) -> Float64Array:
            own = kept[debate_of]
            again = _fit_factor(
                scores[own], actor_of[own], debate_of[own], factor.theta, _REFIT_STEPS
            )
            return matched(again.theta, simple.positions)

        found = jackknife(np.bincount(debate_of).astype(float), refit, simple.positions)
        # With few actors the factor comes to follow one or two, in every refit alike.
        even = _fit_factor(scores, actor_of, debate_of, factor.theta, _REFIT_STEPS, is_even=True)
        errors, df = found.at_least(simple.errors)
        bias = matched(even.theta, simple.positions) - simple.positions
        return PositionEstimates(simple.positions, np.hypot(errors, bias), df)

    def _first_stage(self, matrix: SparseMatrix, groups: list[pl.DataFrame]) -> list[_Debate]:
        """So small a fit keeps Python's interpreter busy, so many debates go to processes."""
        is_many = len(groups) > _DEBATES_FOR_PROCESSES
        tasks = (
            Task(partial(self._scale_debate, matrix[rows["row"].to_numpy()], rows), is_many)
            for rows in (own.sort("row") if self.solver == "quanteda" else own for own in groups)
        )
        with closing(LocalExecutor() if is_many else InlineExecutor()) as executor:
            return [debate for debate in in_order(executor, tasks) if debate]

    def _scale_debate(self, counts: SparseMatrix, rows: pl.DataFrame) -> _Debate | None:
        if rows["actor"].n_unique() < self.min_speakers:
            return None
        replicates = self.solver == "quanteda"
        cells = counts.tocoo()
        terms, columns = np.unique(cells.col, return_inverse=True)
        # An actor's speeches in one debate are one statement. The R package keeps them apart.
        speeches = rows if replicates else rows.unique("actor", keep="first", maintain_order=True)
        speech_of = np.arange(len(rows)) if replicates else _numbers(rows["actor"])
        matrix = csr_array((cells.data, (speech_of[cells.row], columns)))
        try:
            is_linked = main_component(matrix, "speeches", "word")
        except HemicycleError:
            return None
        is_used = matrix[is_linked].sum(axis=0) > 0
        matrix, speeches = matrix[is_linked][:, is_used], speeches.filter(is_linked)
        if speeches["actor"].n_unique() < self.min_speakers:
            return None
        try:
            if replicates:
                solution = replicate(matrix, _WORD_PRIOR_SD, 1e-3)[0]
            else:
                solution = fitting.fit(matrix, 1, _WORD_PRIOR_SD, 1000, one_start=True)
        except NoAxisError:
            return None
        theta = solution.theta[:, 0]
        sign = 1 if theta[0] <= theta[1] else -1
        table = speeches.select("id", "debate", "actor", position=sign * theta)
        return _Debate(
            table,
            terms[is_used].astype(np.intp),
            matrix.sum(axis=0),
            sign * solution.beta[:, 0],
            solution.converged,
        )


def _numbers(names: pl.Series) -> IndexArray:
    """By first appearance. The speeches are in an order that no name decides."""
    return factorize(names)[1]


def _actors_by_debates(
    speeches: pl.DataFrame, values: Float64Array | None = None
) -> tuple[pl.Series, SparseMatrix]:
    cells = _numbers(speeches["actor"]), _numbers(speeches["debate"])
    matrix = csr_array((np.ones(len(speeches)) if values is None else values, cells))
    return speeches["actor"].unique(maintain_order=True), matrix


def _best_factor(speeches: pl.DataFrame, limit: int) -> _Factor:
    """The posterior has several modes. Each leading axis of the first stage is a start."""
    scores = speeches["position"].to_numpy()
    actors, matrix = _actors_by_debates(speeches, scores)
    values, starts = leading_eigenvectors(
        lambda v: np.asarray(matrix @ (matrix.T @ v)), len(actors), _STARTS
    )
    cells = _numbers(speeches["actor"]), _numbers(speeches["debate"])
    found = [
        _fit_factor(scores, *cells, start / start.std(), limit) for start in starts.T[values > 1e-9]
    ]
    return max(found, key=lambda factor: round(factor.objective, 6))


def _fit_factor(
    scores: Float64Array,
    actor_of: IndexArray,
    debate_of: IndexArray,
    theta: Float64Array,
    limit: int,
    *,
    is_even: bool = False,
) -> _Factor:
    """Exact conditional modes, in turn: for an actor's gamma(1, 1) precision, that of its log.

    With `is_even`, all actors have the same precision.
    """
    by_actor = partial(np.bincount, actor_of, minlength=len(theta))
    n_speeches, tau = by_actor(), np.ones(len(theta))
    iterations, moved = 0, np.inf
    while iterations < limit and moved > 1e-9:
        at, weight = theta[actor_of], tau[actor_of]
        h0, h1, h2 = (
            np.bincount(debate_of, weight * at**power) + prior
            for power, prior in enumerate((_DEBATE_PRECISION, 0.0, _DEBATE_PRECISION))
        )
        g0, g1 = (np.bincount(debate_of, weight * scores * at**power) for power in range(2))
        a, b = (h2 * g0 - h1 * g1) / (h0 * h2 - h1**2), (h0 * g1 - h1 * g0) / (h0 * h2 - h1**2)
        rest, slope = scores - a[debate_of], b[debate_of]
        precision = tau * by_actor(slope**2) + 1
        before, theta = theta, tau * by_actor(slope * rest) / precision
        squares = by_actor((rest - slope * theta[actor_of]) ** 2)
        tau = (2 + n_speeches) / (2 + squares)
        if is_even:
            tau[:] = (2 + len(scores)) / (2 + squares.sum())
        # Only the priors fix the scale's origin and unit, which the steps above are slow to find.
        shift = (_DEBATE_PRECISION * a @ b - theta.sum()) / (len(theta) + _DEBATE_PRECISION * b @ b)
        theta, a = theta + shift, a - b * shift
        unit = (_DEBATE_PRECISION * (b @ b + 1e-300) / (theta @ theta + 1e-300)) ** 0.25
        theta, b = theta * unit, b / unit
        iterations, moved = iterations + 1, np.abs(theta - before).max()
    fit = ((1 + n_speeches / 2) * np.log(tau) - tau * (1 + squares / 2)).sum()
    objective = fit - (theta @ theta + _DEBATE_PRECISION * (a @ a + b @ b)) / 2
    return _Factor(theta, precision**-0.5, a, b, float(objective), iterations, moved <= 1e-9, tau)


def _word_table(terms: pl.Series, debates: list[_Debate], slopes: Float64Array) -> pl.DataFrame:
    """A word's weight in each debate times that debate's slope, averaged over its uses."""
    counts, sums = np.zeros((2, len(terms)))
    for debate, slope in zip(debates, slopes, strict=True):
        counts[debate.terms] += debate.counts
        sums[debate.terms] += debate.counts * debate.weights * slope
    used = counts > 0
    return pl.DataFrame(
        {
            "term": terms.filter(used),
            "count": counts[used].astype(int),
            "weight": sums[used] / counts[used],
        }
    )
