"""An analysis's texts and scores. Views read only the numbers, and the few texts that they show."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Self

import polars as pl
import pyarrow.parquet as pq

from hemicycle.analyses.columns import columns_of
from hemicycle.analyses.preview import FILES_NAMED, inputs, unreadable_files
from hemicycle.analyses.records import Analysis, ReadSettings, ScoreSettings, ScoringOutcome
from hemicycle.analyses.store import AnalysisFolder
from hemicycle.errors import HemicycleError
from hemicycle.io.decoding import reading_in
from hemicycle.io.jobs import Job, run_job
from hemicycle.io.merging import Rows
from hemicycle.io.parts import ReadOptions
from hemicycle.io.writing import write_tables
from hemicycle.scoring.choice import ModelRequest
from hemicycle.scoring.grouping import GroupedTexts, Grouping, group_texts
from hemicycle.scoring.loading import ModelChoice, is_multilingual
from hemicycle.scoring.measures import measure_of
from hemicycle.scoring.task import ScoringOptions, ScoringTask

TEXTS_FILE, SCORES_FILE = "texts.parquet", "scores.parquet"
ROW = "hemicycle row"
"""The column of the stored texts that numbers them from 0."""

_TRAITS = ("mix", "^ .*$")
_ROWS_AT_ONCE = 2000


def score_inputs(
    results: Path, reading: ReadSettings, scoring: ScoreSettings, model: ModelChoice | None
) -> ScoringOutcome:
    """Score the files in the working folder. After an interruption, the same call goes on."""
    texts = results / TEXTS_FILE
    with (
        reading_in(reading.encoding),
        ModelRequest(model, scoring.dimensions).for_input(
            inputs(), ReadOptions(column=reading.text_column, sheet=reading.sheet), texts
        ) as (measure, given),
    ):
        if scoring.dimensions is None and is_multilingual(measure.model):
            measure = measure_of(measure.model, "all")
        options = ScoringOptions(scoring.min_political, quotes=scoring.quotes, for_groups=True)
        task = ScoringTask(measure, options)
        with run_job(Job(given, task, output=texts), "Scoring") as done:
            task.release()
            scratch = done.journal.folder
            write_tables(lambda: _numbered(rows.given for rows in done), texts, scratch)
            write_tables(lambda: (rows.results for rows in done), results / SCORES_FILE, scratch)
            first = next(iter(done))
    scores = pl.read_parquet(results / SCORES_FILE, columns=["status", "position"], glob=False)
    return ScoringOutcome(
        finished=datetime.now(UTC),
        release=version("hemicycle"),
        model=measure.model.source,
        fingerprint=measure.model.fingerprint(),
        dimensions=measure.dimensions,
        parties=measure.parties,
        has_files=done.layout.has_files,
        columns=columns_of(first.given, first.text_column),
        n_texts=len(scores),
        n_scored=scores["position"].count(),
        statuses=Counter(scores["status"]),
        unreadable=unreadable_files(done.layout.reasons),
        passed_over=tuple(given.passed_over[:FILES_NAMED]),
    )


def _numbered(tables: Iterator[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    done = 0
    for table in tables:
        yield table.with_columns(pl.int_range(done, done := done + len(table)).alias(ROW))


@dataclass(frozen=True)
class StoredScores:
    results: Path
    outcome: ScoringOutcome

    @classmethod
    def of(cls, folder: AnalysisFolder, analysis: Analysis) -> Self:
        if not analysis.outcome:
            raise HemicycleError("This analysis has no results yet. Score its texts first.")
        return cls(folder.results, analysis.outcome)

    @property
    def texts_file(self) -> Path:
        return self.results / TEXTS_FILE

    def scores(self) -> pl.DataFrame:
        """The columns that `score` adds."""
        return self._scan(SCORES_FILE).drop(*_TRAITS).collect()

    def details(self) -> pl.DataFrame:
        """The user's columns but that of the texts."""
        return self._scan(TEXTS_FILE).drop(pl.selectors.by_name(self.outcome.text_column)).collect()

    def has_column(self, name: str) -> bool:
        return any(column.name == name for column in self.outcome.columns)

    def every_row(self) -> pl.Series:
        return pl.repeat(True, self.outcome.n_texts, eager=True)

    def containing(self, pattern: str) -> pl.Series:
        texts = (rows.given[rows.text_column].cast(pl.String) for rows in self.batches())
        return pl.concat(own.str.contains(pattern).fill_null(False) for own in texts)

    def rows(self, numbers: list[int]) -> Rows:
        """A few of them, with their texts."""

        def picked(file: str) -> pl.DataFrame:
            table = self._scan(file)
            return pl.concat(
                [table.clear().collect(), *(table.slice(n, 1).collect() for n in numbers)]
            )

        given, results = picked(TEXTS_FILE).drop(ROW), picked(SCORES_FILE).drop(*_TRAITS)
        return Rows(given, results, self.outcome.text_column)

    def batches(self) -> Iterator[Rows]:
        """All rows, and at least one batch."""
        scores, done = self.scores(), 0
        if scores.is_empty():
            yield self.rows([])
        with pq.ParquetFile(self.texts_file) as file:
            for batch in file.iter_batches(_ROWS_AT_ONCE):
                given = pl.DataFrame(batch).drop(ROW)
                yield Rows(
                    given, scores[done : (done := done + len(given))], self.outcome.text_column
                )

    def grouped(self, grouping: Grouping) -> GroupedTexts:
        """In the order of the rows."""
        rows = Rows(self.details(), self._scan(SCORES_FILE).collect(), "")
        return group_texts([rows], grouping, self.outcome.parties, self.outcome.has_files)

    def _scan(self, file: str) -> pl.LazyFrame:
        return pl.scan_parquet(self.results / file, glob=False)
