"""Wordscores: Laver, Benoit and Garry (2003), with the rescaling of Martin and Vanberg (2008)."""

from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, Literal

import numpy as np
from pydantic import Field

from hemicycle.arrays import Float64Array
from hemicycle.errors import HemicycleError
from hemicycle.scaling.averaging import WordIntervals, mean_weights, rescaled
from hemicycle.scaling.data import PreparedCorpus
from hemicycle.scaling.estimator import Anchors, Estimate, Method, Placement
from hemicycle.scaling.passages import with_passage_errors
from hemicycle.scaling.result import PositionEstimates, word_table
from hemicycle.text.counts import Counts, SparseMatrix

_MIN_SPREAD = 1e-9


@dataclass(kw_only=True)
class Wordscores(Method):
    name = "wordscores"
    needs_anchors = True
    summary = "counts; `references=`, or `left=` and `right=`"
    has_own_sign = True
    takes_references = True
    text_defaults: ClassVar[dict[str, Any]] = {"numbers": False}

    smooth: Annotated[float, Field(ge=0, allow_inf_nan=False)] = 0.0
    scale: Literal["linear", "logit"] = "linear"
    rescale: Literal["none", "lbg", "mv"] = "none"
    intervals: WordIntervals = "auto"

    @property
    def resamples(self) -> bool:
        return self.intervals != "independent"

    def require(self) -> None:
        if self.scale == "logit" and not self.smooth:
            raise HemicycleError("scale=logit needs a smooth above 0.")

    def _estimate(self, data: PreparedCorpus, anchors: Anchors) -> Estimate:
        poles = dict.fromkeys(anchors.left, -1.0) | dict.fromkeys(anchors.right, 1.0)
        given = dict(sorted((anchors.references or poles).items()))
        if len(set(given.values())) < 2:
            raise HemicycleError(
                "Wordscores needs two known positions: `references=`, or `left=` and `right=`."
            )
        status, scores = data.status, np.array(list(given.values()))
        row_of = {name: row for row, name in enumerate(data.documents["id"])}
        for name in given:
            if status[row_of[name]] != "ok":
                raise HemicycleError(
                    f"The reference {name!r} has the status {status[row_of[name]]}."
                )
        references = data.counts.matrix[[row_of[name] for name in given]]
        is_scored = references.sum(axis=0) + self.smooth > 0
        counts, references = data.counts.of_terms(is_scored), references[:, is_scored]
        weights = self._word_scores(references, scores)

        status, rows = data.scorable(counts)
        constants = {"spread": scores.std(ddof=1), "slope": 1.0, "intercept": 0.0}
        if self.rescale == "mv":
            raw = references @ weights / references.sum(axis=1)
            low, high = (raw[scores == end].mean() for end in (scores.min(), scores.max()))
            slope = np.ptp(scores) / _checked(high - low)
            constants |= {"slope": slope, "intercept": scores.min() - slope * low}
        words = word_table(counts, weights[:, None])
        scored = Counts(counts.matrix[rows], counts.terms)
        own = rows.searchsorted([row_of[name] for name in given])

        def refit(half: SparseMatrix) -> Float64Array:
            is_known = half[own].sum(axis=0) + self.smooth > 0
            known = half[:, is_known]
            sums = known @ self._word_scores(known[own], scores)
            return np.asarray(sums / known.sum(axis=1).clip(min=1))[:, None]

        unscaled = mean_weights(scored.matrix, words, self.intervals)
        if self.resamples:
            unscaled = with_passage_errors(unscaled, data, rows, scored, refit, given=list(given))
        placed = self._rescaled(unscaled, constants)
        known = {"share of tokens scored": float(counts.matrix.sum() / data.counts.matrix.sum())}
        parameters = {"reference": np.full(len(rows), np.nan)}
        parameters["reference"][own] = scores
        if self.rescale != "none":
            parameters["raw_score"] = unscaled.positions[:, 0]
        return Estimate(
            status,
            rows,
            placed,
            words,
            diagnostics=known,
            constants=constants,
            parameters=parameters,
        )

    def _word_scores(self, references: SparseMatrix, scores: Float64Array) -> Float64Array:
        lengths = references.sum(axis=1) + self.smooth * references.shape[1]

        def summed_shares(by_reference: Float64Array) -> Float64Array:
            return np.asarray(
                by_reference / lengths @ references + self.smooth * (by_reference / lengths).sum()
            )

        if self.scale == "linear":
            return summed_shares(scores) / summed_shares(np.ones(len(scores)))
        if len(scores) != 2:
            raise HemicycleError("scale=logit needs exactly two references.")
        is_high = (scores == scores.max()).astype(float)
        return np.log(summed_shares(is_high) / summed_shares(1 - is_high))

    def _place(self, new: Placement) -> PositionEstimates:
        raw = mean_weights(new.counts.matrix, new.words, self.intervals)
        return self._rescaled(raw, new.constants)

    def _rescaled(self, raw: PositionEstimates, constants: dict[str, float]) -> PositionEstimates:
        if self.rescale != "lbg":
            return rescaled(raw, constants["slope"], constants["intercept"])
        slope = constants["spread"] / _checked(
            raw.positions.std(ddof=1) if len(raw.positions) > 1 else 0
        )
        return rescaled(raw, slope, raw.positions.mean() * (1 - slope))


def _checked(spread: float) -> float:
    if not spread > _MIN_SPREAD:
        raise HemicycleError(
            "The raw scores do not differ, so they cannot be rescaled. Use `rescale='none'`."
        )
    return spread
