"""Files on disk: walk folders and archives, and replace a file in one step."""

import lzma
import os
import tarfile
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import IO

from hemicycle.errors import HemicycleError

MAX_MEMBER_BYTES = 100 * 2**20  # The longest protocol has 4 MB, the members' master data 15 MB.
ARCHIVE_SUFFIXES = (".zip", ".tar", ".tar.gz", ".tgz", ".tar.xz", ".tar.bz2")


def is_archive(path: Path) -> bool:
    return path.name.lower().endswith(ARCHIVE_SUFFIXES)


def require_existing(path: Path) -> None:
    if path.exists():
        return
    folder = path.parent
    if not folder.is_dir():
        raise HemicycleError(f"{path} does not exist, nor does the folder {folder}.")
    names = sorted(entry.name for entry in folder.iterdir() if not entry.name.startswith("."))
    listed = ", ".join(names[:20]) + (", ..." if len(names) > 20 else "")
    raise HemicycleError(f"{path} does not exist. Its folder holds: {listed or 'nothing'}.")


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """Give a path to write to, which becomes `target` only if the writing ends well."""
    partial = target.with_name(f".{target.name}.{os.getpid()}.part")
    try:
        yield partial
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


def walk(paths: Iterable[Path], suffix: str) -> Iterator[tuple[PurePosixPath, bytes]]:
    """Yield each named file, and each file with this suffix inside a folder or an archive."""
    for path in paths:
        require_existing(path)
        if path.is_dir():
            inside = (entry for entry in sorted(path.rglob("*")) if entry.is_file())
            yield from walk((e for e in inside if _wanted(e.name, suffix) or is_archive(e)), suffix)
        elif is_archive(path):
            yield from _members(path, suffix)
        else:
            with path.open("rb") as stream:
                yield _read(PurePosixPath(path.as_posix()), stream)


def _wanted(name: str, suffix: str) -> bool:
    # macOS adds a hidden "._" twin of every file to the archives that it writes.
    return name.lower().endswith(suffix) and not PurePosixPath(name).name.startswith(".")


def _members(path: Path, suffix: str) -> Iterator[tuple[PurePosixPath, bytes]]:
    base = PurePosixPath(path.as_posix())
    try:
        if path.suffix.lower() == ".zip":
            with zipfile.ZipFile(path) as zipped:
                for name in zipped.namelist():
                    if _wanted(name, suffix):
                        with zipped.open(name) as packed:
                            yield _read(base / name, packed)
        else:
            with tarfile.open(path) as tar:
                for member in tar:
                    wanted = member.isfile() and _wanted(member.name, suffix)
                    if wanted and (stream := tar.extractfile(member)):
                        yield _read(base / member.name, stream)
    except (zipfile.BadZipFile, tarfile.TarError, lzma.LZMAError, zlib.error, EOFError) as error:
        raise HemicycleError(f"{path} is damaged or not an archive: {error}") from error


def _read(name: PurePosixPath, stream: IO[bytes]) -> tuple[PurePosixPath, bytes]:
    content = stream.read(MAX_MEMBER_BYTES + 1)
    if len(content) > MAX_MEMBER_BYTES:
        raise HemicycleError(f"{name} is over the limit of {MAX_MEMBER_BYTES // 2**20} MB a file.")
    return name, content
