"""A file that is sent, scored and answered in one request. Its analysis is gone with the reply."""

import base64
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import polars as pl

from hemicycle.analyses.records import FilePreview, ReadSettings, ScoreSettings
from hemicycle.analyses.scores import StoredScores
from hemicycle.api.analyses import Workbench
from hemicycle.errors import HemicycleError
from hemicycle.io.formats.web import read_article
from hemicycle.io.writing import write_tables
from hemicycle.records import Record
from hemicycle.scoring.dimensions import POSITION
from hemicycle.scoring.grouping import Grouping
from hemicycle.scoring.summary import summarise_groups

MAX_GROUPS = 300

_GROUPED_COLUMNS = 50
_POLL_SECONDS = 0.05


class UploadColumns(Record):
    columns: list[str]
    text_column: str
    rows: int


def describe_upload(
    workbench: Workbench, content: bytes, suffix: str, encoding: str | None
) -> UploadColumns:
    with _uploaded(workbench, content, suffix, ReadSettings(encoding=encoding)) as (_, _, preview):
        return UploadColumns(
            columns=[column.name for column in preview.columns],
            text_column=next(column.name for column in preview.columns if column.kind == "text"),
            rows=preview.n_rows or 0,
        )


def score_upload(
    workbench: Workbench,
    content: bytes,
    suffix: str,
    reading: ReadSettings,
    output: str,
    dimensions: str | None,
    on_rows: Callable[[int, int], object],
) -> dict[str, Any]:
    """The counts by status, the groups by each column that has few values, and the whole file."""
    with _uploaded(workbench, content, suffix, reading) as (own, id, preview):
        total, done = preview.n_rows or 0, -1
        job = own.start_scoring(id, ScoreSettings(dimensions=dimensions or POSITION), reading).job
        while job and job.state == "running":
            if (reached := round((job.share or 0) * total)) > done:
                on_rows(done := reached, total)
            time.sleep(_POLL_SECONDS)
            job = own.get(id).job
        if job and job.problem:
            raise HemicycleError(job.problem)
        on_rows(total, total)
        path = own.store.open(id).scratch / f"scores.{output}"
        return own.in_worker(id, partial(_result, own.scores(id), path))


def article_in(html: str) -> str | None:
    # The mark outranks whatever encoding the page names.
    return read_article(html.encode("utf-8-sig", errors="replace"))["text"]


@contextmanager
def _uploaded(
    workbench: Workbench, content: bytes, suffix: str, reading: ReadSettings
) -> Iterator[tuple[Workbench, str, FilePreview]]:
    with TemporaryDirectory() as folder:
        own = workbench.in_folder(folder)
        id = own.create("upload").id
        try:
            with own.receiving(id, f"upload{suffix}") as stream:
                stream.write(content)
            preview = own.preview(id, reading, whole=True).preview
            if not preview or preview.problem:
                raise HemicycleError(preview and preview.problem)
            yield own, id, preview
        finally:
            own.delete(id)


def _result(stored: StoredScores, path: Path) -> dict[str, Any]:
    details = stored.details()
    keys = [
        own.name
        for own in stored.outcome.columns
        if own.kind != "text"
        and not details[own.name].dtype.is_nested()
        and details[own.name].n_unique() <= MAX_GROUPS
    ]

    def groups(*by: str) -> list[dict[str, Any]]:
        table = summarise_groups(stored.grouped(Grouping(by)), Grouping(by))
        if by:
            table = table.select(pl.nth(0).cast(pl.String).alias("group")).hstack(table[:, 1:])
        return table.to_dicts()

    write_tables(lambda: (rows.joined() for rows in stored.batches()), path)
    return {
        "statuses": dict(sorted(stored.outcome.statuses.items())),
        "overall": groups(),
        "groups": [{"column": key, "rows": groups(key)} for key in keys[:_GROUPED_COLUMNS]],
        "file": base64.b64encode(path.read_bytes()).decode(),
        "dimensions": stored.outcome.dimensions,
    }
