"""Scoring as the work of a job. Another process is sent the model's name, and loads it there."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from importlib.metadata import version

import polars as pl

from hemicycle.errors import HemicycleError
from hemicycle.io.jobs import Job, run_job
from hemicycle.io.limits import batch_slices
from hemicycle.io.parts import ReadOptions
from hemicycle.io.reading import from_table
from hemicycle.parallel.cores import trim_memory
from hemicycle.scoring.loading import AnyModel
from hemicycle.scoring.measures import Measure, ModelAddress, measure_of
from hemicycle.scoring.scorer import MIN_POLITICAL, Quotes

_loading = threading.Lock()


def score_texts(
    texts: pl.Series,
    model: AnyModel | Measure,
    *,
    min_political: float = MIN_POLITICAL,
    explain: bool = False,
    quotes: Quotes = "include",
    cluster: str | None = None,
) -> pl.DataFrame:
    """One row for each text, with the scorer's columns. A bare model gives `position` alone."""
    measure = model if isinstance(model, Measure) else measure_of(model)
    options = ReadOptions(column=texts.name or None, small_batches=measure.is_heavy)
    given = from_table(texts.to_frame(texts.name or "text"), options)
    task = ScoringTask(measure, ScoringOptions(min_political, explain, quotes))
    job = Job(given, task, False, cluster=cluster)
    with run_job(job, "Scoring") as results:
        return pl.concat(rows.results for rows in results)


@dataclass(frozen=True)
class ScoringOptions:
    min_political: float = MIN_POLITICAL
    explain: bool = False
    quotes: Quotes = "include"
    for_groups: bool = False


class ScoringTask:
    def __init__(self, measure: Measure, options: ScoringOptions) -> None:
        self._measure, self._options = measure, options
        self._scorer = measure.scorer(options.min_political, options.quotes)

    def release(self) -> None:
        """Give back the memory of all the words seen."""
        self._scorer = self._measure.scorer(self._options.min_political, self._options.quotes)
        trim_memory()

    def __call__(self, texts: pl.Series) -> pl.DataFrame:
        # Parquet tells only the mean length of its texts, so a batch may be far too large.
        return pl.concat(self._score(texts[rows]) for rows in batch_slices(texts))

    def _score(self, texts: pl.Series) -> pl.DataFrame:
        scores, measure = self._scorer(texts), self._measure
        if self._options.for_groups:
            return scores.hstack(measure.traits(texts, scores))
        if not self._options.explain:
            return scores
        from hemicycle.scoring.explanation import explanation_columns

        return scores.hstack(
            explanation_columns(texts, scores.select(measure.dimensions), measure.pulls)
        )

    def __repr__(self) -> str:
        return repr(self.remote)

    def __reduce__(self) -> tuple[Callable[..., object], tuple[object, ...]]:
        return partial, (_run_remotely, self.remote)

    @cached_property
    def remote(self) -> "_RemoteTask":
        measure = self._measure
        fingerprint = f"{version('hemicycle')} {measure.model.fingerprint()}"
        return _RemoteTask(measure.address, measure.dimensions, fingerprint, self._options)


@dataclass(frozen=True)
class _RemoteTask:
    model: ModelAddress
    dimensions: tuple[str, ...]
    fingerprint: str
    options: ScoringOptions


def _run_remotely(remote: _RemoteTask, texts: pl.Series) -> pl.DataFrame:
    with _loading:
        task = _loaded(remote)
    return task(texts)


@lru_cache(maxsize=1)
def _loaded(remote: _RemoteTask) -> ScoringTask:
    task = ScoringTask(measure_of(remote.model.open(), remote.dimensions), remote.options)
    if task.remote.fingerprint != remote.fingerprint:
        raise HemicycleError(
            f"A worker has another release of hemicycle, or another model {remote.model.source!r}."
        )
    return task
