"""hemicycle's own position, as a method beside the others."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
import polars as pl
from pydantic import Field

from hemicycle.arrays import Float64Array, IndexArray
from hemicycle.errors import HemicycleError
from hemicycle.io.merging import Rows
from hemicycle.io.replication.recording import note_model
from hemicycle.records import refuse_unknown
from hemicycle.scaling.data import PreparedCorpus
from hemicycle.scaling.estimator import Anchors, Estimate, Method
from hemicycle.scaling.result import PositionEstimates
from hemicycle.scoring.dimensions import DIMENSIONS, POSITION
from hemicycle.scoring.grouping import Grouping, group_texts
from hemicycle.scoring.loading import DEFAULT_MODEL, MULTILINGUAL, is_multilingual, open_any_model
from hemicycle.scoring.measures import Measure, measure_of
from hemicycle.scoring.scorer import MIN_POLITICAL
from hemicycle.scoring.summary import mean_positions
from hemicycle.scoring.task import score_texts
from hemicycle.stats.intervals import t_quantile


@dataclass(kw_only=True)
class ModelScore(Method):
    name = "score"
    reads = "texts"
    summary = "texts"
    gives = ()
    has_own_sign = True

    model: str = DEFAULT_MODEL
    dimension: str = POSITION
    angles: str | None = None
    min_political: Annotated[float, Field(ge=0, le=1)] = MIN_POLITICAL

    @property
    def languages(self) -> tuple[str, ...]:
        return self._measure().languages

    @property
    def inactive(self) -> tuple[str, ...]:
        return () if is_multilingual(self.model) else ("dimension",)

    def require(self) -> None:
        refuse_unknown([self.dimension], DIMENSIONS, "`dimension=` knows no")
        self._measure()

    def _measure(self) -> Measure:
        return measure_of(open_any_model(self.model, self.angles), self.dimension)

    def _estimate(self, data: PreparedCorpus, anchors: Anchors) -> Estimate:
        texts, measure = data.usable_texts(), self._measure()
        note_model(measure.model.source, measure.model.fingerprint)
        found = score_texts(texts["text"], measure, min_political=self.min_political)
        is_silent = pl.col("position").is_not_null() & pl.col(self.dimension).is_null()
        scores = found.select(
            position=self.dimension,
            status=pl.when(is_silent).then(pl.lit("no_value")).otherwise("status"),
            document=texts["document"],
        )
        if not scores["position"].count():
            reasons = ", ".join(scores["status"].unique().sort())
            is_foreign = measure.language and "other_language" in scores["status"]
            hint = f" `model={MULTILINGUAL!r}` reads other languages." if is_foreign else ""
            raise HemicycleError(f"No text has a position: they are {reasons}.{hint}")
        rows, placed, margins = self._means(texts, found, measure)
        scored = scores.drop_nulls("position")["document"]
        n_scored = np.bincount(scored, minlength=len(data.documents))
        # A document keeps the status of its only scored text, or the commonest of its others.
        telling = scores.filter(
            pl.col("position").is_not_null() | (n_scored[scores["document"]] == 0)
        )
        own = telling.group_by("document").agg(pl.col("status").mode().min()).sort("document")
        status = data.status.scatter(own["document"], own["status"])
        status.scatter(np.flatnonzero(n_scored > 1), "ok")
        model_error = np.full(len(status), np.nan)
        model_error[rows] = margins
        details = pl.DataFrame({"n_scored": n_scored, "model_error": model_error}, nan_to_null=True)
        return Estimate(status, rows, placed, notes=measure.notes, details=details)

    def _means(
        self, texts: pl.DataFrame, scores: pl.DataFrame, measure: Measure
    ) -> tuple[IndexArray, PositionEstimates, Float64Array]:
        """As for the groups of `summarise`. A single text has no interval."""
        results = scores.hstack(measure.traits(texts["text"], scores))
        rows = Rows(texts.select("document"), results, "")
        grouped = group_texts([rows], Grouping(["document"]), (), several_files=False)
        means = mean_positions(grouped, self.dimension).sort(grouped.keys)
        document, position, margin, model = (column.to_numpy() for column in means)
        errors = np.where(np.isfinite(margin), margin / t_quantile(np.inf), np.nan)
        return document.astype(np.intp), PositionEstimates.on_line(position, errors), model
