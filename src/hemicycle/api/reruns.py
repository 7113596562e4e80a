"""Repeat a result from its record. A record comes from a stranger, so it is only data."""

import inspect
import io
import logging
import os
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import polars as pl

from hemicycle import api
from hemicycle.display import Displayed
from hemicycle.errors import HemicycleError
from hemicycle.io.archives import hidden_files
from hemicycle.io.files import RECORD_SUFFIX, require_existing
from hemicycle.io.frames import Table
from hemicycle.io.replication import parameters
from hemicycle.io.replication.differences import differences, scanned
from hemicycle.io.replication.format import ReplicationRecord, record_path
from hemicycle.io.replication.recording import recording, tables_of
from hemicycle.progress import Progress, log, shows_progress
from hemicycle.records import read_record, refuse_unknown

_IN_THE_NUMBERS = ("table", "column", "output")
_LINES_OF_A_KIND = 8


@dataclass(frozen=True, repr=False)
class Rerun(Displayed):
    differences: pl.DataFrame
    """The `kind` and `name` of each, a `detail` in words, and for a column the largest `gap`."""

    @property
    def is_same(self) -> bool:
        """Whether the numbers came out as recorded, and the saved files still have them."""
        return not self.differences["kind"].is_in(_IN_THE_NUMBERS).any()

    def summary(self) -> list[str]:
        found = self.differences.sort("gap", descending=True, nulls_last=True, maintain_order=True)
        if self.is_same:
            lines = ["The numbers are the same."]
        elif found["kind"].is_in(["table", "column"]).any():
            lines = ["The numbers differ."]
        else:
            lines = ["The numbers are as recorded, but the saved result is not."]
        for (kind,), own in found.group_by("kind", maintain_order=True):
            listed = own.select("name", "detail").head(_LINES_OF_A_KIND).rows()
            lines += [f"{kind.capitalize()} {name} {detail}." for name, detail in listed]
            lines += [f"... and {len(own) - len(listed):,} more."] * (len(own) > len(listed))
        return lines

    def _overview(self) -> tuple[str, dict[str, pl.DataFrame]]:
        return " ".join(self.summary()), {}


@shows_progress
def rerun(
    record: str | Path,
    *,
    input: Table | Mapping[str, object] | None = None,
    url: str | None = None,
    download: bool = False,
    trust_remote_code: bool = False,
    progress: Progress = False,
) -> Rerun:
    """Repeat a saved result from its record, and tell whether the numbers are the same.

    It writes only to a temporary folder, and contacts no address that you do not name.

    Args:
        record: A file that ends in .record.json, or the file or folder that it belongs to.
        input: The texts, if they came from memory or standard input. Where several arguments did,
            a dictionary with each under its parameter's name.
        url: The OpenAI-compatible server for a method that asks one. It is sent the texts.
        download: Allow the models that the record names to be fetched from the Hugging Face hub.
        trust_remote_code: Run the Python files that come with a checkpoint.
        progress: As in `read`.

    Returns:
        `is_same`, and the table `differences`, with the inputs, models, versions, saved files and
        columns that differ. `summary()` puts it in words.

    Examples:
        >>> hemicycle.score_files("examples/commentaries.csv", by="outlet", output="outlets.csv")
        >>> hemicycle.rerun("outlets.csv.record.json").is_same
        True
    """
    require_existing(path := Path(record).expanduser())
    if not path.name.endswith(RECORD_SUFFIX) and record_path(path).exists():
        path = record_path(path)
    elif path.suffix != ".json":
        raise HemicycleError(f"{path} has no record: there is no {record_path(path)}.")
    old = read_record(ReplicationRecord, path)
    if not old.tables:
        raise HemicycleError(f"{path} has no numbers to compare.")
    with (
        TemporaryDirectory(ignore_cleanup_errors=True) as scratch,
        _environment(HEMICYCLE_CACHE=scratch, HEMICYCLE_LLM_URL=url or ""),
        _without_mention(scratch),
        ExitStack() as stack,
    ):
        replay = _Replay(path.parent, Path(scratch), input, url, download, trust_remote_code)
        for own in (*old.inputs, *old.outputs):
            replay.path(own.path or ".")
        replay.path(old.table_file or ".")
        folders = [replay.path(own) for name, own in _leaves("", old.arguments) if name == "$path"]
        stack.callback(hidden_files.reset, hidden_files.set(set(_results_in(folders, old))))
        try:
            workflow, args, kwargs = replay.call(old.workflow, old.arguments)
            with recording(workflow, args, kwargs, is_saved=True) as call:
                tables = tables_of(workflow(*args, **kwargs))
        except (TypeError, AttributeError) as error:
            raise HemicycleError(f"{path} may have a value of the wrong kind: {error}") from error
        again = next((tables[name].lazy() for name in old.tables if name in tables), None)
        if output := kwargs.get("output"):
            again = scanned(Path(output))
        return Rerun(differences(old, call.record(path.parent, tables), path.parent, again))


@dataclass(frozen=True)
class _Replay:
    """Turns a record's arguments into values, and refuses those that would do harm."""

    folder: Path
    scratch: Path
    input: object
    url: str | None
    download: bool
    trust_remote_code: bool

    def call(
        self, name: object, arguments: object
    ) -> tuple[Callable[..., Any], tuple[Any, ...], dict[str, Any]]:
        known = [own for own in dir(api) if hasattr(getattr(api, own), "is_recorded")]
        refuse_unknown([str(name)], known, "The record cannot be repeated: there is no workflow")
        if not isinstance(arguments, dict):
            raise HemicycleError("The record is not valid: a call has no arguments.")
        workflow = getattr(api, str(name))
        values = {key: self._argument(key, value) for key, value in arguments.items()}
        signature = inspect.signature(workflow)
        if "trust_remote_code" in signature.parameters:
            values["trust_remote_code"] = self.trust_remote_code
        if values.get("grid"):
            self._check_grid(values["grid"])
        first = next(iter(signature.parameters.values()))
        args = tuple(values.pop(first.name, ())) if first.kind is first.VAR_POSITIONAL else ()
        try:
            signature.bind(*args, **values)
        except TypeError as error:
            raise HemicycleError(f"The record does not suit this release: {error}.") from error
        return workflow, args, values

    def path(self, name: object) -> Path:
        """As short as it would be typed here, since a file's path may be a document's id."""
        if not isinstance(name, str) or re.match(r"[/\\]|\w:[/\\]", name):
            raise HemicycleError(f"The record has the path {name!r}, which is not relative.")
        path = self.folder.resolve() / name
        with suppress(ValueError):  # It is on another drive.
            path = Path(os.path.relpath(path))
        return path

    def _argument(self, name: str, value: Any) -> Any:  # noqa: ANN401
        if name in parameters.DESTINATIONS:
            suffix = value.get("$output") if isinstance(value, dict) else None
            if re.fullmatch(r"(\.\w+)?", str(suffix)):
                return self.scratch / f"{name}{suffix}"
        if name in (*parameters.SAVED, *parameters.UNRECORDED):
            raise HemicycleError(f"The record sets {name!r}, which no record may do.")
        if name == "url":
            if value and not self.url:
                raise HemicycleError(
                    f"The record asks the language model at {str(value)[:200]!r}. To send it, or "
                    "another server, the texts and your key, name it with `url=`."
                )
            return self.url
        return self._value(name, value)

    def _value(self, name: str, value: Any) -> Any:  # noqa: ANN401
        match value:
            case {"$path": way}:
                path = self.path(way)
                if name not in parameters.IDS:
                    require_existing(path)
                is_text = name in (*parameters.IDS, *parameters.SETTINGS_FILES)
                return path.as_posix() if is_text else path
            case {"$call": called, "arguments": arguments}:
                workflow, args, kwargs = self.call(called, arguments)
                result = workflow(*args, **kwargs)
                return tables_of(result).get(str(value["table"])) if "table" in value else result
            case {"$table": dict(columns)}:
                return pl.DataFrame(columns, dict.fromkeys(columns, pl.String), strict=False)
            case {"$memory": kind}:
                return self._given(name, kind)
            case list():
                return [self._value(name, own) for own in value]
            case dict():
                return {key: self._value(name, own) for key, own in value.items()}
        self._check_name(name, value)
        return value

    def _given(self, name: str, kind: object) -> object:
        value = self.input.get(name) if isinstance(self.input, Mapping) else self.input
        if value is None:
            raise HemicycleError(
                f"The record lacks its {name}, which came from a {kind} and not from a file. Give "
                "the same with `input=`."
            )
        if not isinstance(value, str | Path):
            return value
        require_existing(path := Path(value).expanduser())
        return io.BytesIO(path.read_bytes()) if kind == "stream" else path

    def _check_name(self, name: str, value: object) -> None:
        if isinstance(value, str) and re.match(r"[/\\]{2}", value):  # Windows would log in there.
            raise HemicycleError(f"The record has the path {value!r}, which is not relative.")
        is_model = name in parameters.MODELS and value not in (None, *parameters.BUILT_IN)
        if is_model and not self.download:
            raise HemicycleError(
                f"The record names the model {value!r}, which is not among its files. "
                "`download=True` lets it be fetched from the Hugging Face hub."
            )

    def _check_grid(self, path: str | Path) -> None:
        """It comes with the record, and may name servers and models too."""
        from hemicycle.sweeps.grid import Grid

        for name, value in _leaves("", read_record(Grid, Path(path)).model_dump(mode="json")):
            if name == "url" and value != self.url:
                raise HemicycleError(
                    f"The grid asks the language model at {str(value)[:200]!r}. To send it the "
                    "texts and your key, name it with `url=`."
                )
            is_local = (Path(path).parent / str(value)).exists
            if (
                name not in parameters.MODELS
                or str(value).startswith(("/", "\\"))
                or not is_local()
            ):
                self._check_name(name, value)


def _results_in(folders: list[Path], old: ReplicationRecord) -> Iterator[str]:
    """What was made of these very inputs and saved among them cannot have been one of them."""
    hashes = [own.sha256 for own in old.inputs]
    for path in (own for folder in folders for own in folder.glob(f"**/*{RECORD_SUFFIX}")):
        with suppress(HemicycleError):
            other = read_record(ReplicationRecord, path)
            if [own.sha256 for own in other.inputs] == hashes:
                for own in other.outputs:
                    yield os.path.abspath(path.parent / str(own.path))  # noqa: PTH100


@contextmanager
def _without_mention(scratch: str) -> Iterator[None]:
    """Its files are gone by the time that anyone reads of them."""

    def is_shown(message: logging.LogRecord) -> bool:
        return scratch not in message.getMessage()

    log.addFilter(is_shown)
    try:
        yield
    finally:
        log.removeFilter(is_shown)


def _leaves(name: str, value: object) -> Iterator[tuple[str, object]]:
    if isinstance(value, dict | list):
        for key, own in value.items() if isinstance(value, dict) else ((name, v) for v in value):
            yield from _leaves(key, own)
    else:
        yield name, value


@contextmanager
def _environment(**variables: str) -> Iterator[None]:
    before = {name: os.environ.get(name) for name in variables}
    os.environ.update(variables)
    try:
        yield
    finally:
        for name, value in before.items():
            del os.environ[name]
            os.environ.update({} if value is None else {name: value})
