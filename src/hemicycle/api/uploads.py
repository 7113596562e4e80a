"""A file from the browser. Another process reads and writes it, and it is gone with the reply."""

import base64
import os
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

import polars as pl

from hemicycle.api.files import write
from hemicycle.api.scoring import score
from hemicycle.errors import HemicycleError, IncompleteWarning
from hemicycle.io.decoding import reading_in
from hemicycle.io.formats.web import read_article
from hemicycle.io.merging import Rows
from hemicycle.io.parts import ReadOptions
from hemicycle.io.reading import read_all
from hemicycle.io.text_column import Sample, sample_of, text_candidates, texts_of
from hemicycle.parallel.supervision import ProcessLimits, stop_all, supervise
from hemicycle.scoring.choice import ModelRequest
from hemicycle.scoring.dimensions import Dimensions
from hemicycle.scoring.grouping import Grouping, group_texts
from hemicycle.scoring.loading import AnyModel
from hemicycle.scoring.summary import summarise_groups

MAX_ROWS, MAX_GROUPS = 200_000, 300

_LIMITS = ProcessLimits(seconds=300, gigabytes=3)
_GROUPED_COLUMNS = 50

T = TypeVar("T")


class _FirstCandidate(ReadOptions):
    """Where several columns could hold the texts, the page's menu lets the user choose."""

    def find(self, sample: Sample) -> str:
        return next(iter(text_candidates(sample)), None) or super().find(sample)


def describe_upload(content: bytes, suffix: str, encoding: str | None) -> dict[str, Any]:
    """The columns, and the one that seems to have the texts."""
    return _isolated(partial(_describe, content, suffix, encoding))


def score_upload(
    content: bytes,
    suffix: str,
    encoding: str | None,
    column: str,
    output: str,
    model: AnyModel | None,
    dimensions: Dimensions,
    on_rows: Callable[[int, int], object],
) -> dict[str, Any]:
    """The counts by status, the groups by each column that has few values, and the whole file."""
    table = _isolated(
        partial(_read, content, suffix, ReadOptions(column=column, encoding=encoding))
    )
    on_rows(0, len(table))
    texts = texts_of(table, column)
    measure = ModelRequest(model, dimensions).for_texts(texts)
    scores = score(
        table,
        model=measure.model,
        dimensions=dimensions,
        text_column=column,
        progress=lambda _, share, __: on_rows(round(share * len(table)), len(table)),
    )
    results = scores.select(*measure.parties, *measure.dimensions)
    results = results.hstack(measure.traits(texts, scores))
    found = _isolated(partial(_result, scores, texts.name, output, results, measure.parties))
    return found | {"dimensions": measure.dimensions}


def article_in(html: str) -> str | None:
    # The mark outranks whatever encoding the page names.
    return read_article(html.encode("utf-8-sig", errors="replace"))["text"]


def stop_workers() -> None:
    stop_all(until=lambda: None)


def _isolated(call: Callable[[Path], T]) -> T:
    """The call gets a folder, which goes even if its process is killed."""
    with TemporaryDirectory() as folder:
        ended = supervise(partial(_caught, call, Path(folder)), _LIMITS)
    if ended.result is None:
        raise HemicycleError(f"The file could not be worked on. {ended.cause}")
    if isinstance(ended.result, HemicycleError):
        raise ended.result
    return ended.result


def _caught(call: Callable[[Path], T], folder: Path) -> T | HemicycleError:
    try:
        with warnings.catch_warnings(action="ignore", category=IncompleteWarning):  # Rows say it.
            return call(folder)
    except HemicycleError as error:
        return HemicycleError(str(error).replace(f"{folder}{os.sep}", ""))


def _read(content: bytes, suffix: str, options: ReadOptions, folder: Path) -> pl.DataFrame:
    (path := folder / f"upload{suffix}").write_bytes(content)
    with reading_in(options.encoding):
        table = read_all(path, options)
    if table.schema.get("file") == pl.String:
        table = table.with_columns(pl.col("file").str.strip_prefix(f"{folder.as_posix()}/"))
    if len(table) > MAX_ROWS:
        raise HemicycleError(f"The file has over {MAX_ROWS:,} rows. Use the command line.")
    return table


def _describe(content: bytes, suffix: str, encoding: str | None, folder: Path) -> dict[str, Any]:
    table = _read(content, suffix, _FirstCandidate(encoding=encoding), folder)
    column = (text_candidates(sample_of(table)) or table.columns)[0]
    return {"columns": table.columns, "text_column": column, "rows": len(table)}


def _result(
    scores: pl.DataFrame,
    column: str,
    output: str,
    results: pl.DataFrame,
    parties: tuple[str, ...],
    folder: Path,
) -> dict[str, Any]:
    given = scores[:, : scores.columns.index("political")]
    keys = [
        key.name
        for key in given
        if key.name != column and not key.dtype.is_nested() and key.n_unique() <= MAX_GROUPS
    ]

    def groups(*by: str) -> list[dict[str, Any]]:
        texts = group_texts([Rows(given, results, column)], Grouping(by), parties, False)
        table = summarise_groups(texts, Grouping(by))
        if by:
            table = table.select(pl.nth(0).cast(pl.String).alias("group")).hstack(table[:, 1:])
        return table.to_dicts()

    write(scores, path := folder / f"scores.{output}")
    return {
        "statuses": dict(scores["status"].value_counts().sort("status").iter_rows()),
        "overall": groups(),
        "groups": [{"column": key, "rows": groups(key)} for key in keys[:_GROUPED_COLUMNS]],
        "file": base64.b64encode(path.read_bytes()).decode(),
    }
