"""Note what a workflow is given, and write that beside whatever is saved of its result."""

import hashlib
import inspect
import os
import time
import weakref
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import wraps
from pathlib import Path
from typing import IO, Any, ParamSpec, TypeVar

import polars as pl

from hemicycle.io.archives import File, list_files
from hemicycle.io.files import RECORD_SUFFIX, replacing
from hemicycle.io.frames import as_table
from hemicycle.io.replication.arguments import Argument, as_json, encoded, relative, with_file_ids
from hemicycle.io.replication.digests import (
    TableDigester,
    file_hash,
    memory_hash,
    stream_hash,
    table_digest,
)
from hemicycle.io.replication.format import (
    FileDigest,
    ReplicationRecord,
    TableDigest,
    library_versions,
    record_path,
)
from hemicycle.io.replication.parameters import DESTINATIONS, SAVED, UNRECORDED
from hemicycle.records import write_record

P = ParamSpec("P")
T = TypeVar("T")

ONLY_TABLE = "result"

_MAX_FILES_LISTED = 1000
_CLOCK_SLACK_NS = 3 * 10**9  # Some disks keep times in steps of two seconds.

_active: ContextVar["Recording | None"] = ContextVar("recording", default=None)
_origins: dict[int, tuple["Recording", str]] = {}
"""For each result in memory, by its `id`: the call that made it, and its name among the tables."""


@dataclass
class Recording:
    """One call. Its files are hashed only when a record is written."""

    workflow: str
    is_saved: bool
    """Whether a record is certain enough to be worth hashing what is only in memory."""
    arguments: dict[str, Argument] = field(default_factory=dict)
    read: dict[Path, list[File]] = field(default_factory=dict)
    """The files that no argument names, by the path that leads to them."""
    stream: str | None = None
    models: dict[str, Callable[[], str]] = field(default_factory=dict)
    tables: dict[str, TableDigest] = field(default_factory=dict)
    """Of the results that are not returned."""
    _hashes: dict[File, str | None] = field(default_factory=dict)

    def note(self, arguments: Mapping[str, object]) -> None:
        for name, value in arguments.items():
            if name in DESTINATIONS and value:
                suffix = ".parquet" if callable(value) else Path(str(value)).suffix
                self.arguments[name] = Argument({"$output": suffix})
            elif name not in (*SAVED, *UNRECORDED):
                hasher = memory_hash if self.is_saved else lambda _: None
                self.arguments[name] = encoded(name, value, _origin_as_argument, hasher)

    def whole(self) -> Argument:
        """As an argument of a later call."""
        parts = self.arguments.values()
        files = {path: own for part in parts for path, own in part.files.items()} | self.read
        values = with_file_ids({name: own.value for name, own in self.arguments.items()}, files)
        hashes = [own for part in parts for own in part.hashes]
        return Argument(
            {"$call": self.workflow, "arguments": values},
            files,
            [own or self.stream for own in hashes],
            {name: own for part in parts for name, own in part.models.items()} | self.models,
        )

    def record(self, folder: Path, tables: Mapping[str, pl.DataFrame]) -> ReplicationRecord:
        call = self.whole()
        return ReplicationRecord(
            format_version=1,
            created=datetime.now(UTC).isoformat(timespec="seconds"),
            workflow=self.workflow,
            arguments=as_json(call.value["arguments"], folder),
            inputs=(
                *(
                    own
                    for path in call.files
                    for own in self._digests(path, call.files[path], folder)
                ),
                *(FileDigest(path=None, sha256=own) for own in call.hashes),
            ),
            models={name: fingerprint() for name, fingerprint in call.models.items()},
            versions=library_versions(),
            tables=self.tables or {name: table_digest(own) for name, own in tables.items()},
        )

    def write(
        self, saved: Path, tables: Mapping[str, pl.DataFrame], since: int, *, is_table: bool
    ) -> None:
        """Of a folder, only the files written `since` then are the result's."""
        if not saved.exists():
            return
        path = record_path(saved)
        written = [
            file
            for file in list_files([saved])
            if saved.is_file()
            or (file.changed[0] > since - _CLOCK_SLACK_NS and not file.path.endswith(RECORD_SUFFIX))
        ]
        outputs = {
            "outputs": tuple(self._digests(saved, written, path.parent)),
            "table_file": saved.name if is_table else None,
        }
        with replacing(path) as partial:
            write_record(self.record(path.parent, tables).model_copy(update=outputs), partial)

    def _digests(self, path: Path, files: list[File], folder: Path) -> list[FileDigest]:
        """A file that has changed since it was read gets no hash."""
        for file in set(files) - self._hashes.keys():
            self._hashes[file] = file_hash(file.path) if File.at(file.path) == file else None
        if len(files) <= _MAX_FILES_LISTED:
            return [
                FileDigest(path=relative(f.path, folder), sha256=self._hashes[f]) for f in files
            ]
        digest = hashlib.sha256(" ".join(str(self._hashes[file]) for file in files).encode())
        name = relative(path, folder)
        return [FileDigest(path=name, sha256=digest.hexdigest(), n_files=len(files))]


def recorded(*, always: bool = False) -> Callable[[Callable[P, T]], Callable[P, T]]:
    """Let all that is saved of this workflow's result have a record, and `rerun` repeat it.

    `parameters.py` must know each of its parameters that names a file, an address or texts. A
    result of texts in memory has a record only if the call itself saves it, or with `always`.
    """

    def decorate(workflow: Callable[P, T]) -> Callable[P, T]:
        @wraps(workflow)
        def run(*args: P.args, **kwargs: P.kwargs) -> T:
            given = _arguments(workflow, args, kwargs)
            saved = {n: given[n] for n in SAVED if given.get(n) and not callable(given[n])}
            is_piped = callable(given.get("output")) and not saved
            is_off = os.environ.get("HEMICYCLE_RECORDS") == "0"
            if _active.get() or is_off or is_piped or given.get("dry_run"):
                return workflow(*args, **kwargs)
            start = time.time_ns()
            with recording(workflow, args, kwargs, is_saved=always or bool(saved)) as call:
                result = workflow(*args, **kwargs)
            for name, path in saved.items():
                is_table = name == "output" and ONLY_TABLE in call.tables
                call.write(Path(path).expanduser(), tables_of(result), start, is_table=is_table)
            if call.is_saved or all(call.whole().hashes):
                _remember(result, call)
            return result

        run.is_recorded = True  # type: ignore[attr-defined]
        return run

    return decorate


@contextmanager
def recording(
    workflow: Callable[..., object],
    args: tuple[object, ...],
    kwargs: Mapping[str, object],
    *,
    is_saved: bool,
) -> Iterator[Recording]:
    """The workflows that run inside are part of this call."""
    call = Recording(workflow.__name__, is_saved)
    call.note(_arguments(workflow, args, kwargs))
    token = _active.set(call)
    try:
        yield call
    finally:
        _active.reset(token)


def note_arguments(**arguments: object) -> None:
    """Settings as they were settled, in place of those that were given."""
    if call := _active.get():
        call.note(arguments)


def note_model(source: str, fingerprint: Callable[[], str]) -> None:
    if call := _active.get():
        # A checkpoint's own has its path.
        call.models[Path(source).name] = lambda: hashlib.sha256(fingerprint().encode()).hexdigest()


def note_files(paths: Iterable[Path]) -> None:
    """Inputs that only another input names."""
    if call := _active.get():
        for path in (own for own in paths if own.absolute() not in call.read):
            call.read |= encoded("paths", path, _origin_as_argument, memory_hash).files


def note_stream(copy: IO[bytes]) -> None:
    if call := _active.get():
        copy.seek(0)
        call.stream = stream_hash(copy)


def note_table(name: str, table: Callable[[], pl.DataFrame]) -> None:
    """A result that is neither returned nor delivered."""
    if (call := _active.get()) and call.is_saved:
        call.tables[name] = table_digest(table())


def noting_rows(tables: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    """For a result that is never in memory all at once."""
    if not (call := _active.get()) or not call.is_saved:
        yield from tables
        return
    digester = TableDigester()
    for table in tables:
        digester.add(table)
        yield table
    call.tables[ONLY_TABLE] = digester.digest()


def running_record(folder: Path) -> ReplicationRecord | None:
    """All but the results, for a report to show."""
    call = _active.get()
    return replace(call, tables={}).record(folder, {}) if call else None


def save_record(result: object, saved: Path, *, is_table: bool = False) -> None:
    """For what was just written of a result in memory. One of unknown origin gets no record."""
    if origin := _origins.get(id(result)):
        call, name = origin
        tables = {name if n == ONLY_TABLE else n: own for n, own in tables_of(result).items()}
        call.write(saved, tables, 0, is_table=is_table)


def tables_of(result: Any) -> dict[str, pl.DataFrame]:  # noqa: ANN401
    """A frame, or the frames that a scale, a report or any other result has."""
    if hasattr(result, "columns"):
        return {ONLY_TABLE: result if isinstance(result, pl.DataFrame) else as_table(result)}
    parts = getattr(result, "tables", None) or getattr(result, "__dict__", {})
    return {name: own for name, own in parts.items() if isinstance(own, pl.DataFrame)}


def _arguments(
    workflow: Callable[..., object], args: tuple[object, ...], kwargs: Mapping[str, object]
) -> dict[str, Any]:
    bound = inspect.signature(workflow).bind(*args, **kwargs)
    bound.apply_defaults()
    return {n: v for n, v in bound.arguments.items() if n != "settings"} | bound.kwargs


def _remember(result: object, call: Recording) -> None:
    parts = {} if hasattr(result, "columns") else tables_of(result)
    for name, part in (parts | {ONLY_TABLE: result}).items():
        with suppress(TypeError):  # Such as None.
            weakref.finalize(part, _origins.pop, id(part), None).atexit = False
            _origins[id(part)] = call, name


def _origin_as_argument(value: object) -> Argument | None:
    if not (origin := _origins.get(id(value))):
        return None
    call = origin[0].whole()
    return (
        call if origin[1] == ONLY_TABLE else replace(call, value=call.value | {"table": origin[1]})
    )
