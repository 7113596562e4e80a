"""The life of an analysis in the web app: files, a preview, jobs, downloads, and its deletion."""

import copy
import math
import secrets
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO, Self, TypeVar

from hemicycle.analyses.columns import check_metadata, metadata_names
from hemicycle.analyses.downloads import TableFormat, write_all_rows
from hemicycle.analyses.jobs import BackgroundJobs, BusyError, Changes
from hemicycle.analyses.menu import ModelMenu
from hemicycle.analyses.preview import preview_files
from hemicycle.analyses.records import (
    Analysis,
    ColumnRoles,
    JobState,
    ReadSettings,
    ScoreSettings,
    ViewSettings,
)
from hemicycle.analyses.scores import ROW, StoredScores, score_inputs
from hemicycle.analyses.store import AnalysisFolder, AnalysisStore, NoSuchAnalysisError, empty
from hemicycle.analyses.views import ViewSource
from hemicycle.analyses.workers import Workers
from hemicycle.api.scaling import fit_scale
from hemicycle.api.topics import code_topics
from hemicycle.errors import HemicycleError
from hemicycle.parallel.supervision import ProcessLimits
from hemicycle.records import Record
from hemicycle.scoring.loading import AnyModel, ModelChoice
from hemicycle.scoring.measures import ModelAddress
from hemicycle.text.translator import Locale

__all__ = [
    "Analysis",
    "AnalysisEntry",
    "BusyError",
    "CancelledError",
    "ColumnRoles",
    "ModelMenu",
    "NoSuchAnalysisError",
    "ReadSettings",
    "ScoreSettings",
    "ViewSettings",
    "Workbench",
]

T = TypeVar("T")

_READING = ProcessLimits(seconds=300, gigabytes=3)


class AnalysisEntry(Record):
    id: str
    analysis: Analysis | None = None
    problem: str | None = None
    """Why it cannot be opened. It can still be deleted."""


class Workbench:
    """The analyses in one folder. Threads may share it."""

    def __init__(self, model: AnyModel | None = None, folder: str | Path | None = None) -> None:
        self.models, self.store = ModelMenu(model), AnalysisStore(folder)
        self._workers = Workers()
        self._jobs = BackgroundJobs(self._workers)

    def in_folder(self, folder: str | Path) -> Self:
        """With other analyses, and the same models and processes."""
        other = copy.copy(self)
        other.store = AnalysisStore(folder)
        return other

    def close(self) -> None:
        self._jobs.close()

    def create(self, name: str, credit: str | None = None) -> Analysis:
        return self.store.create(name).update(credit=credit or None)

    def entries(self) -> list[AnalysisEntry]:
        """The newest first."""
        found = []
        for folder in self.store.folders():
            try:
                found.append(
                    AnalysisEntry(id=folder.path.name, analysis=self._jobs.current(folder))
                )
            except HemicycleError as error:
                found.append(AnalysisEntry(id=folder.path.name, problem=str(error)))
        return sorted(found, key=lambda e: -e.analysis.created.timestamp() if e.analysis else 0)

    def get(self, id: str) -> Analysis:
        return self._jobs.current(self.store.open(id))

    def set_labels(self, id: str, name: str, credit: str | None) -> Analysis:
        self.store.open(id).update(name=name, credit=credit or None)
        return self.get(id)

    def set_roles(self, id: str, roles: ColumnRoles) -> Analysis:
        analysis = self.get(id)
        described = analysis.outcome or analysis.preview
        check_metadata(_named(roles), described.columns if described else ())
        self.store.open(id).update(roles=roles)
        return self.get(id)

    def delete(self, id: str) -> None:
        self._jobs.stop(folder := self.store.open(id))
        self._jobs.require_unlocked(folder)
        self.store.delete(folder)

    @contextmanager
    def receiving(self, id: str, name: str) -> Iterator[IO[bytes]]:
        """A stream for one file, which counts once it is whole. It replaces any of that name."""
        self._jobs.require_unlocked(folder := self.store.open(id))
        target, partial = folder.file(name), folder.scratch / secrets.token_hex(8)
        try:
            with partial.open("wb") as stream:
                yield stream
            self._jobs.require_unlocked(folder := self.store.open(id))
            if folder.read().preview:
                folder.update(preview=None, job=None)
            folder.clear_results()
            target.parent.mkdir(parents=True, exist_ok=True)
            partial.replace(target)
        except OSError as error:
            raise HemicycleError(f"The file cannot be stored: {error.strerror}.") from error
        finally:
            partial.unlink(missing_ok=True)

    def remove_files(self, id: str) -> Analysis:
        self._jobs.require_unlocked(folder := self.store.open(id))
        self._jobs.stop(folder)
        analysis = folder.update(reading=ReadSettings(), preview=None, outcome=None, job=None)
        empty(folder.files)
        empty(folder.results)
        return analysis

    def preview(self, id: str, reading: ReadSettings, *, whole: bool = False) -> Analysis:
        """Results that were read in another way are dropped."""
        self._jobs.require_unlocked(folder := self.store.open(id))
        self._jobs.stop(folder)  # An earlier preview must not end after this one.
        reading, preview, roles = self.in_worker(id, partial(preview_files, reading, whole=whole))
        before = folder.read()
        if reading != before.reading:
            folder.clear_results()
        if _named(before.roles) and _named(before.roles) <= set(metadata_names(preview.columns)):
            roles = before.roles
        return folder.update(reading=reading, preview=preview, roles=roles)

    def start_scoring(
        self, id: str, scoring: ScoreSettings, reading: ReadSettings | None = None
    ) -> Analysis:
        """By default the files are read as in the last preview."""
        folder, model = self.store.open(id), self.models.for_another_process(scoring.model)
        reading = reading or folder.read().reading

        def prepare() -> None:
            folder.clear_results()
            folder.update(reading=reading, scoring=scoring)

        work = partial(_score, folder.results, reading, scoring, model)
        self._jobs.start(folder, JobState(task="score"), work, prepare)
        return self.get(id)

    def source(self, id: str, view: ViewSettings) -> ViewSource:
        folder = self.store.open(id)
        source = ViewSource(
            folder, folder.read().model_copy(update={"job": None}), view, self.models
        )
        source.check()
        return source

    def start_view(self, id: str, view: ViewSettings) -> Analysis:
        """Topics and scales take a job. The other views need none."""
        source = self.source(id, view)
        if view.kind in ("topics", "scale"):
            work = _code_topics if view.kind == "topics" else _scale
            call = partial(work, source.folder, source.stored, view)
            self._jobs.start(source.folder, JobState(task=view.kind), call)
        return self.get(id)

    def cancel(self, id: str) -> Analysis:
        self._jobs.stop(folder := self.store.open(id))
        self._jobs.require_unlocked(folder)
        if (job := self.get(id).job) and job.state == "interrupted":
            folder.update(job=job.model_copy(update={"state": "cancelled"}))
        return self.get(id)

    def scores(self, id: str) -> StoredScores:
        return StoredScores.of(folder := self.store.open(id), folder.read())

    def export(self, id: str, kind: TableFormat, locale: Locale) -> Path:
        """A file of all rows, which the caller deletes."""
        path = self.store.open(id).scratch / f"{secrets.token_hex(8)}.{kind}"
        try:
            call = partial(write_all_rows, self.scores(id), path, kind, locale)
            self.in_worker(id, call, ProcessLimits(math.inf))
        except BaseException:
            path.unlink(missing_ok=True)
            raise
        return path

    def in_worker(self, id: str, call: Callable[[], T], limits: ProcessLimits = _READING) -> T:
        """In another process, whose working folder has the analysis's files."""
        folder = self.store.open(id)
        return self._workers.run(self._workers.reserve(folder.files, folder.scratch), call, limits)


def _named(roles: ColumnRoles) -> set[str]:
    return {name for name in (roles.group, roles.date, roles.author) if name}


def _score(
    results: Path,
    reading: ReadSettings,
    scoring: ScoreSettings,
    model: ModelChoice | ModelAddress | None,
) -> Changes:
    chosen = model.open() if isinstance(model, ModelAddress) else model
    return {"outcome": score_inputs(results, reading, scoring, chosen)}


def _code_topics(folder: AnalysisFolder, stored: StoredScores, view: ViewSettings) -> Changes:
    """Each text's own shares tell which texts stand behind a group's."""
    texts, column = stored.texts_file, stored.outcome.text_column
    for by in (ROW, view.topics_by):
        if not folder.topics(by).exists():
            code_topics(texts, by=by, split=True, text_column=column, output=folder.topics(by))
    return {}


def _scale(folder: AnalysisFolder, stored: StoredScores, view: ViewSettings) -> Changes:
    if not folder.scale(view).exists():
        fit_scale(
            view.method,
            stored.texts_file,
            by=view.by or (),
            left=view.left or (),
            right=view.right or (),
            text_column=stored.outcome.text_column,
            save=(unfinished := folder.scratch / secrets.token_hex(8)),
        )
        unfinished.rename(folder.scale(view))
    return {}
