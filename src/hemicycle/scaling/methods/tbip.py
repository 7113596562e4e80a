"""Text-based ideal points: Vafa, Naidu and Blei (2020). Topics, each tilted by who speaks."""

from dataclasses import dataclass
from itertools import count
from typing import Annotated, Any, ClassVar, Literal

import numpy as np
import polars as pl
from pydantic import Field

from hemicycle.arrays import BoolArray, Float64Array, IndexArray
from hemicycle.progress import track
from hemicycle.scaling.data import PreparedCorpus, linked_actors
from hemicycle.scaling.estimator import Anchors, Estimate, Method, Positive, Seed
from hemicycle.scaling.result import PositionEstimates, word_table
from hemicycle.scaling.topic_models.anchoring import anchored_positions, can_anchor
from hemicycle.scaling.topic_models.ideal_points import LEAST_SPREAD, TRIAL_STEPS, IdealPoints
from hemicycle.scaling.topic_models.tables import topic_table
from hemicycle.stats.resampling import Errors, split_halves
from hemicycle.text.counts import Counts

_TRANSFORMS = {"none": np.positive, "binary": np.sign, "sqrt": np.sqrt, "log": np.log1p}
_INHERITING_ROUNDS = 15
_WIDER, _SAME_AXIS = 1.25, 0.8
_AGREES_WITH_ANCHORS = 0.9
_HALF_ROUNDS = 30


@dataclass(frozen=True)
class IdealPointFit:
    model: IdealPoints
    errors: Errors
    converged: bool
    is_anchored: bool


@dataclass(kw_only=True)
class TextBasedIdealPoints(Method):
    name = "tbip"
    required_columns: ClassVar[tuple[str, ...]] = ("actor",)
    level = "actor"
    summary = "counts, actor"
    gives = ("words", "topics")
    text_defaults: ClassVar[dict[str, Any]] = {
        "numbers": False,
        "stop_words": None,
        "min_documents": 3,
    }

    topics: Annotated[int, Field(ge=1, le=500)] = 50
    transform: Literal["none", "binary", "sqrt", "log"] = "none"
    batch_size: Positive | None = None
    pretraining: Positive = 60
    max_iterations: Positive = 300
    direction: Literal["auto", "strongest"] = "auto"
    intervals: Literal["halves", "variational"] = "halves"
    seed: Seed = 0

    def _estimate(self, data: PreparedCorpus, anchors: Anchors) -> Estimate:
        units = self.units(data)
        status, documents, rows, actor_of = linked_actors(data, units)
        counts = data.counts.of_rows(documents)
        fit = self._fit(counts, actor_of, sides_of(units.ids.gather(rows), anchors))
        return Estimate(
            status,
            rows,
            PositionEstimates.on_line(fit.model.x, *fit.errors),
            word_table(counts, mean_tilts([fit.model])),
            fit.converged,
            {"iterations": fit.model.iterations},
            notes=fit_notes([fit]),
            tables={"topics": tilted_topics(fit.model, counts.terms)},
            parameters={"verbosity": fit.model.verbosity.astype(float)},
        )

    def _fit(
        self,
        counts: Counts,
        actor_of: IndexArray,
        sides: Float64Array,
        earlier: IdealPoints | None = None,
    ) -> IdealPointFit:
        model, rounds, converged = self._strongest(counts, actor_of, earlier)
        is_anchored = False
        if self.direction == "auto" and can_anchor(model, sides):
            positions = anchored_positions(model, sides)
            (own, shared), (_, other) = np.cov(model.x, positions, aweights=model.tokens)
            if is_anchored := bool(shared**2 < _AGREES_WITH_ANCHORS**2 * own * other):
                model.hold(positions)
        seeds = count(self.seed + 1)

        def refit(kept: BoolArray) -> Float64Array:
            actors, own_of = np.unique(model.actor_of[kept], return_inverse=True)
            half = IdealPoints(model.matrix[kept], own_of, self.topics, next(seeds))
            half.factorise(range(_HALF_ROUNDS if is_anchored else min(rounds, _HALF_ROUNDS)))
            if not is_anchored:
                half.start_positions()
                half.fit(range(TRIAL_STEPS), self.batch_size)
            found = np.zeros(len(sides))
            found[actors] = anchored_positions(half, sides[actors]) if is_anchored else half.x
            return found

        x, least = model.x.astype(float)[:, None], model.errors[:, None]
        errors = Errors(least, np.full_like(least, np.inf))
        if self.intervals == "halves":
            splits = 3 if is_anchored else 1
            errors = split_halves(model.actor_of, refit, x, least, splits).at_least(least)
        return IdealPointFit(model, errors, converged, is_anchored)

    def _strongest(
        self, counts: Counts, actor_of: IndexArray, earlier: IdealPoints | None
    ) -> tuple[IdealPoints, int, bool]:
        """The model, the rounds of topics alone that its start had, and whether it converged."""
        order = np.argsort(actor_of, kind="stable")
        matrix = counts.matrix[order]
        matrix.data = _TRANSFORMS[self.transform](matrix.data).round()

        def started(rounds: int) -> IdealPoints:
            model = IdealPoints(matrix, actor_of[order], self.topics, self.seed)
            if earlier:
                model.inherit(earlier)
                model.factorise(range(rounds), only_documents=True)
            else:
                model.factorise(track(range(rounds), "Topics", rounds))
                model.start_positions()
                model.fit(track(range(TRIAL_STEPS), "Trying a start", TRIAL_STEPS), self.batch_size)
            return model

        rounds = self.pretraining
        model = started(_INHERITING_ROUNDS if earlier else self.pretraining)
        if not earlier and self.pretraining > 1:
            # Topics that are found first can split by side, and leave the positions little.
            rival = started(1)
            is_other = abs(np.corrcoef(rival.x, model.x)[0, 1]) < _SAME_AXIS
            is_wider = is_other and rival.spread > _WIDER * model.spread
            if is_wider or rival.evidence() > model.evidence():
                model, rounds = rival, 1
        steps = track(range(self.max_iterations), "Positions", self.max_iterations)
        return model, rounds, model.fit(steps, self.batch_size)


def sides_of(ids: pl.Series, anchors: Anchors) -> Float64Array:
    left, right = (ids.is_in(list(side)).to_numpy() for side in (anchors.left, anchors.right))
    return np.asarray(right - 1.0 * left)


def fit_notes(fits: list[IdealPointFit]) -> tuple[str, ...]:
    is_weak = any(fit.model.spread < 1.01 * LEAST_SPREAD for fit in fits)
    weak = "The topics leave the positions next to nothing to explain. Try fewer."
    anchored = (
        "The strongest difference in wording is not that between `left=` and `right=`, so the axis "
        "runs from one to the other. `direction='strongest'` gives the strongest instead."
    )
    return (weak,) * is_weak + (anchored,) * any(fit.is_anchored for fit in fits)


def mean_tilts(models: list[IdealPoints]) -> np.ndarray:
    """Each term's tilt, averaged over its tokens."""
    sums = sum((model.topic_tokens * model.eta).sum(axis=1) for model in models)
    tokens = sum(model.topic_tokens.sum(axis=1) for model in models)
    return np.asarray(sums / np.maximum(tokens, 1e-6), dtype=float)[:, None]


def tilted_topics(model: IdealPoints, terms: pl.Series) -> pl.DataFrame:
    """The likeliest words at -1, 0 and 1, as the authors show them."""
    neutral = np.log(model.beta.mean)
    sides = {"left": neutral - model.eta, "neutral": neutral, "right": neutral + model.eta}
    return topic_table(terms, model.topic_tokens.sum(axis=0), **sides)
