"""A call's arguments as JSON. What JSON lacks is an object with one of these keys:

`$path`, from the record's folder; `$call`, the result of an earlier call; `$table`, a small frame;
`$memory`, what was not stored; `$output`, the ending of a file that was written.
"""

import io
import os
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from hemicycle.io.archives import File
from hemicycle.io.cells import as_flat
from hemicycle.io.frames import as_table
from hemicycle.io.planning import input_files
from hemicycle.io.replication import parameters

_MOST_CELLS = 20_000


@dataclass(frozen=True)
class Argument:
    value: Any
    """As for JSON, but with absolute paths."""
    files: dict[Path, list[File]] = field(default_factory=dict)
    """As they were when the call began."""
    hashes: list[str | None] = field(default_factory=list)
    """One for each part that is only in memory."""
    models: dict[str, Callable[[], str]] = field(default_factory=dict)


def encoded(
    name: str,
    value: Any,  # noqa: ANN401
    origin: Callable[[object], Argument | None],
    hasher: Callable[[object], str | None],
) -> Argument:
    """`origin` knows the results of earlier calls. No text is ever kept."""
    if known := origin(value):
        return known
    if _is_file(name, value):
        path = Path(value).expanduser().absolute()
        return Argument(path, {path: input_files([path])} if path.exists() else {})
    if isinstance(value, list | tuple | set) and (
        name not in parameters.TEXTS or _are_paths(value)
    ):
        parts = [encoded(name, own, origin, hasher) for own in value]
        return Argument(
            [own.value for own in parts],
            {path: files for own in parts for path, files in own.files.items()},
            [digest for own in parts for digest in own.hashes],
            {model: digest for own in parts for model, digest in own.models.items()},
        )
    if value is None or name not in parameters.TEXTS:
        with suppress(TypeError):
            return Argument(_plain(name, value))
    kind = "stream" if isinstance(value, io.IOBase) else type(value).__name__
    return Argument({"$memory": kind}, hashes=[hasher(value)])


def _is_file(name: str, value: object) -> bool:
    if not isinstance(value, str):
        return isinstance(value, os.PathLike)
    if name in parameters.TEXTS:
        return "." in value[1:] and os.path.isfile(value)  # noqa: PTH113 - It takes any text.
    is_built_in = name in parameters.SETTINGS_FILES and value in parameters.BUILT_IN
    is_there = os.path.exists(os.path.expanduser(value))  # noqa: PTH110, PTH111
    return name in parameters.FILES and not is_built_in and is_there


def _are_paths(values: Iterable[object]) -> bool:
    return isinstance(next(iter(values), None), os.PathLike)


def _plain(name: str, value: Any) -> Any:  # noqa: ANN401
    if isinstance(value, np.generic):
        return _plain(name, value.item())
    if name == "url" and value:
        return parameters.without_secrets(str(value))
    if isinstance(value, float) and not np.isfinite(value):
        return None
    if isinstance(value, str | int | float | None):
        return value
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, Mapping):
        return {str(key): _plain(name, own) for key, own in value.items()}
    if isinstance(value, list | tuple | range):
        return [_plain(name, own) for own in value]
    is_frame = name in parameters.SMALL_TABLES and hasattr(value, "columns")
    if is_frame and np.prod((table := as_table(value)).shape) <= _MOST_CELLS:
        return {"$table": {own.name: as_flat(own).cast(pl.String).to_list() for own in table}}
    raise TypeError


def with_file_ids(values: dict[str, Any], files: Mapping[Path, list[File]]) -> dict[str, Any]:
    """An anchor that is named by its file must move with that file."""

    def moving(name: object) -> object:
        if isinstance(name, list):
            return list(map(moving, name))
        if not isinstance(name, str) or not Path(name).suffix:
            return name
        path, known = Path(name).absolute(), {f.path for own in files.values() for f in own}
        return path if known.intersection(map(str, (path, *path.parents))) else name

    return values | {name: moving(values[name]) for name in parameters.IDS if name in values}


def as_json(value: Any, folder: Path) -> Any:  # noqa: ANN401
    if isinstance(value, Path):
        return {"$path": relative(value, folder)}
    if isinstance(value, dict):
        return {key: as_json(own, folder) for key, own in value.items()}
    return [as_json(own, folder) for own in value] if isinstance(value, list) else value


def relative(path: str | Path, folder: Path) -> str:
    """A way that leads upwards must not pass through a link."""
    try:
        way = Path(os.path.relpath(path, folder))
        if way.parts[:1] == ("..",):
            way = Path(
                os.path.relpath(Path(path).parent.resolve(), folder.resolve()), Path(path).name
            )
    except ValueError:  # It is on another drive.
        way = Path(Path(path).name)
    return way.as_posix().encode(errors="replace").decode()
