"""One run of a sweep, as a supervised process does it."""

import time
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

import polars as pl

from hemicycle.errors import HemicycleError
from hemicycle.io.replication.format import library_versions
from hemicycle.scaling.corpus import Corpus
from hemicycle.scaling.estimator import Anchors
from hemicycle.scaling.settings import read_settings
from hemicycle.sweeps.corpora import at_level
from hemicycle.sweeps.plan import Run
from hemicycle.sweeps.shared_work import SharedWork
from hemicycle.sweeps.store import ESTIMATES, RunResult
from hemicycle.text.documents import ColumnNames


@dataclass(frozen=True)
class RunTask:
    run: Run
    table: Path
    """The corpus, in the folder of shared work."""
    columns: ColumnNames
    is_counts: bool
    poles: tuple[str | None, str | None]

    def __call__(self) -> RunResult:
        start = time.perf_counter()
        shared = SharedWork(self.table.parent)
        try:
            outcome = self._fit(shared)
        except MemoryError as error:
            outcome = RunResult("out_of_memory", str(error))
        except HemicycleError as error:
            outcome = RunResult("failed", str(error))
        except Exception as error:
            outcome = RunResult("failed", f"{type(error).__name__}: {error}")
        seconds = time.perf_counter() - start
        return replace(
            outcome,
            seconds=seconds,
            reused_seconds=shared.reused_seconds,
            versions=library_versions(),
        )

    def _fit(self, shared: SharedWork) -> RunResult:
        method, steps = read_settings(self.run.method, self.run.settings)
        corpus = at_level(Corpus(_read(self.table), self.columns, self.is_counts), method.level)
        shared.scope = (self.table.name, corpus.columns.by, library_versions())
        data = method.prepare(corpus, steps, shared.count_parts)
        shared.scope += (data.preprocessing, method.required_columns)
        units = _units(self.table, corpus.columns, self.is_counts, method.level)
        anchors = Anchors()
        if method.needs_anchors:  # The others keep their own signs.
            ids = data.documents["id"].filter(data.status == "ok")
            usable = units.filter(pl.col("id").is_in(ids.implode()))
            left, right = (usable.filter(party=pole)["id"].to_list() for pole in self.poles)
            anchors = Anchors(left, right)
        fitted = method.fit_prepared(replace(data, workspace=shared), anchors)

        positions = fitted.positions
        key = "actor" if "actor" in positions.columns else "id"
        known = units.select(pl.col("id").alias(key), pl.exclude("id", *positions.columns))
        table = positions.join(known, on=key, how="left", maintain_order="left")
        rows = table.select(
            pl.col(n) if n in table.columns else pl.lit(None).alias(n) for n in ESTIMATES
        )
        placed = positions["position"].drop_nulls()
        is_sound = placed.is_finite().all() and placed.n_unique() > 1
        about = fitted.provenance
        status = "ok" if is_sound else "degenerate"
        return RunResult(
            status, None, about.converged, " ".join(about.notes), estimates=rows.rows()
        )


@lru_cache(maxsize=2)
def _units(path: Path, columns: ColumnNames, is_counts: bool, level: str) -> pl.DataFrame:
    """The party of each document or actor, and what else is known of it. All runs share this."""
    table = _read(path)
    if level == "actor":
        actors = table.drop_nulls("actor").group_by("actor")
        return actors.agg(pl.col("party").drop_nulls().mode().min()).with_columns(id="actor")
    documents = Corpus(table, columns, is_counts).documents(("party",))
    if is_counts:
        return documents.table.select("id", "party")
    known = table.select(r"^(actor|period)$", row=documents.document_of).group_by("row")
    shared = known.agg(pl.when(pl.all().n_unique() == 1).then(pl.all().first())).sort("row")
    return documents.table.select("id", "party").hstack(shared.drop("row"))


@lru_cache(maxsize=1)
def _read(path: Path) -> pl.DataFrame:
    return pl.read_parquet(path.read_bytes())
