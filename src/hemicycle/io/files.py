"""Files on disk: say what is there, and replace a file in one step."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs

from hemicycle.errors import HemicycleError

CACHE_FORMAT = "v1"
RECORD_SUFFIX = ".record.json"
"""Of the replication record beside a result."""


def cache_root() -> Path:
    return Path(os.environ.get("HEMICYCLE_CACHE") or platformdirs.user_cache_path("hemicycle"))


def cache_folder(cache: str | Path | None, source: str) -> Path:
    folder = Path(cache or cache_root()).expanduser() / CACHE_FORMAT / source
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def paths_among(values: object) -> list[Path]:
    """The paths in a value or in nested lists of values, without the frames and streams."""
    if isinstance(values, list | tuple):
        return [path for value in values for path in paths_among(value)]
    return [Path(values).expanduser()] if isinstance(values, str | Path) else []


def require_existing(path: Path) -> None:
    if path.exists():
        return
    folder = path.parent
    if not folder.is_dir():
        raise HemicycleError(f"{path} does not exist, nor does the folder {folder}.")
    names = sorted(entry.name for entry in folder.iterdir() if not entry.name.startswith("."))
    listed = ", ".join(names[:20]) + (", ..." if len(names) > 20 else "")
    raise HemicycleError(f"{path} does not exist. Its folder holds: {listed or 'nothing'}.")


def require_new_folder(folder: Path, content: str) -> None:
    if folder.exists() and not (folder.is_dir() and not any(folder.iterdir())):
        raise HemicycleError(f"{folder} already exists. Name a new folder for the {content}.")


@contextmanager
def replacing(target: Path, scratch: Path | None = None) -> Iterator[Path]:
    """Give a path to write to, which becomes `target` only if the writing ends well.

    `scratch` is a folder on the same disk that belongs to this process alone.
    """
    hidden = target.with_name(f".{target.name}.{os.getpid()}.part")
    partial = scratch / "output" if scratch else hidden
    try:
        yield partial
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)
