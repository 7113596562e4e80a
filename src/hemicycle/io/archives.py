"""Every file in some folders and archives, within limits that stop an archive bomb."""

import gzip
import io
import os
import tarfile
import zipfile
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, TYPE_CHECKING, NamedTuple, NoReturn, cast

from hemicycle.errors import HemicycleError
from hemicycle.io.files import require_existing

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

MAX_FILE_BYTES = 200_000_000
"""For a file that must be read in one piece. CSV, Parquet and JSON Lines need not be."""
MAX_NESTING = 3
MIN_UNPACKED_ALLOWANCE = 1_000_000_000
MAX_UNPACKED_RATIO = 100  # Prose packs to a third, XML to a tenth.

_TAR_SUFFIXES = (".tar", ".tar.gz", ".tgz", ".tar.xz", ".tar.bz2")
_BYTES_A_MEMBER = 1000  # So that millions of empty files are over the limit too.

Choose = Callable[[list[str]], list[str]]
"""Picks from the relative names of all files in one folder or zip."""

hidden_files: ContextVar[Collection[str]] = ContextVar("hidden_files", default=())
"""Absolute paths that are not listed."""


class File(NamedTuple):
    """A file on disk."""

    path: str
    size: int
    changed: tuple[int, int]

    @property
    def name(self) -> str:
        return self.path.encode(errors="replace").decode().replace(os.sep, "/")

    @classmethod
    def at(cls, path: str) -> "File":
        try:
            facts = Path(path).stat()
        except OSError:  # A link that leads nowhere. Reading it will say so.
            return cls(path, 0, (0, 0))
        return cls(path, facts.st_size, (facts.st_mtime_ns, facts.st_ctime_ns))


@dataclass(frozen=True)
class Source:
    """A file to read. One inside an archive can be opened only until the walk moves on."""

    name: str
    open: Callable[[], IO[bytes]]
    size: int = 0
    path: Path | None = None
    """The absolute path, if these very bytes lie on disk."""
    failed: bool = False
    """An archive or folder whose files cannot be listed. `open` raises the reason."""
    position: Callable[[], int] = field(default=lambda: 0)
    """How far into the outermost archive the reading has come."""

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name.lower().removesuffix(".gz")).suffix

    def read_bytes(self) -> bytes:
        check_size(self.size)
        with self.open() as stream:
            return b"".join(_chunks(stream))


def check_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise HemicycleError(
            f"It is over the limit of {MAX_FILE_BYTES // 10**6:,} MB for a file of this kind. "
            "CSV, Parquet and JSON Lines files may have any size."
        )


def unpacked_allowance(size: int) -> int:
    return max(MIN_UNPACKED_ALLOWANCE, MAX_UNPACKED_RATIO * size)


def reason_for(error: Exception) -> str:
    """Parsers raise what they like at a damaged file."""
    if isinstance(error, HemicycleError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return f"It cannot be opened: {error.strerror}."
    return f"It is damaged, or not what its name says: {str(error)[:200] or type(error).__name__}"


def list_files(paths: Iterable[Path], choose: Choose = list) -> list[File]:
    """Folders give their files in the order of their names. No file comes twice."""
    found: dict[str, File] = {}
    for path in paths:
        require_existing(path)
        inside = choose(sorted(_in_folder(path, frozenset()))) if path.is_dir() else [""]
        for file in (str(path / name) for name in inside):
            found.setdefault(os.path.abspath(file), File.at(file))  # noqa: PTH100
    hidden = hidden_files.get()
    return [file for name, file in found.items() if name not in hidden]


def unpack(file: File, choose: Choose = list) -> Iterator[Source]:
    """The file itself, or the files in it."""
    path = Path(file.path).absolute()
    name = file.name
    source = Source(name, lambda: path.open("rb"), file.size, path)
    if not _is_packed(name) and not path.is_dir():
        yield source
        return
    try:
        if path.is_dir():  # Listed only because it cannot be looked into.
            os.scandir(path).close()
        with source.open() as stream:
            yield from _Unpacker(file.size, choose, stream.tell).members(name, stream, 1)
    except Exception as error:
        yield _failed(name, error)


def walk(paths: Iterable[Path], suffix: str) -> Iterator[tuple[PurePosixPath, bytes]]:
    """Yield each named file, and each file with this suffix inside a folder or an archive."""
    paths = list(paths)
    named = {path.absolute() for path in paths}
    for file in list_files(paths):
        for source in unpack(file):
            if source.suffix == suffix or source.failed or source.path in named:
                try:
                    content = source.read_bytes()
                except Exception as error:
                    raise HemicycleError(f"{source.name}: {reason_for(error)}") from error
                yield PurePosixPath(source.name), content


def _in_folder(folder: Path, above: frozenset[Path]) -> Iterator[str]:
    if folder.resolve() in above:  # A link back up.
        return
    try:
        entries = [entry for entry in os.scandir(folder) if _is_visible(entry.name)]
    except PermissionError:
        yield ""
        return
    for entry in entries:
        if entry.is_dir():
            inside = _in_folder(Path(entry), above | {folder.resolve()})
            yield from (f"{entry.name}/{name}" for name in inside)
        elif entry.is_file() or entry.is_symlink():
            yield entry.name


def _is_visible(name: str) -> bool:
    """Not hidden, no lock file of Office's, and not the twins that macOS adds to archives."""
    return not any(part.startswith((".", "~$", "__MACOSX")) for part in _steps(name))


def _steps(name: str) -> Sequence[str]:
    return [step for step in name.split("/") if step not in (".", "..")]


def _is_packed(name: str) -> bool:
    return name.lower().endswith((".zip", ".gz", *_TAR_SUFFIXES))


def _failed(name: str, error: Exception) -> Source:
    return Source(name, partial(_refuse, reason_for(error)), failed=True)


def _refuse(reason: str) -> NoReturn:
    raise HemicycleError(reason)


def _chunks(stream: IO[bytes]) -> Iterator[bytes]:
    total = 0
    while chunk := stream.read(1 << 20):
        check_size(total := total + len(chunk))
        yield chunk


class _Unpacker:
    """An archive on disk and all those inside it share one allowance. Nothing goes to disk."""

    def __init__(self, size: int, choose: Choose, position: Callable[[], int]) -> None:
        self._allowance = unpacked_allowance(size)
        self._spent = 0
        self._choose, self._position = choose, position

    def members(self, name: str, stream: IO[bytes], depth: int) -> Iterator[Source]:
        if name.lower().endswith(_TAR_SUFFIXES):
            members = self._in_tar(name, stream)
        elif name.lower().endswith(".zip"):
            members = self._in_zip(name, stream)
        else:
            yield self._gunzipped(name, stream)
            return
        for member in members:
            if not _is_packed(member.name):
                yield member
                continue
            try:
                if depth == MAX_NESTING:
                    _refuse(f"Archives are nested more than {MAX_NESTING} deep.")
                yield from self.members(member.name, self._seekable(member), depth + 1)
            except Exception as error:
                yield _failed(member.name, error)

    def _seekable(self, member: Source) -> IO[bytes]:
        """A zip is read back and forth, which a packed stream is slow at."""
        is_zip = member.name.lower().endswith(".zip")
        return io.BytesIO(member.read_bytes()) if is_zip else member.open()

    def _in_zip(self, name: str, stream: IO[bytes]) -> Iterator[Source]:
        with zipfile.ZipFile(stream) as archive:
            members = [member for member in archive.infolist() if not member.is_dir()]
            self._spend(sum(member.file_size + _BYTES_A_MEMBER for member in members))
            chosen = set(self._choose([m.filename for m in members if _is_visible(m.filename)]))
            for member in sorted(members, key=lambda member: member.filename):
                if member.filename in chosen:
                    opener: Callable[[], IO[bytes]] = partial(archive.open, member)
                    if member.flag_bits & 1:
                        opener = partial(_refuse, "It is encrypted. Unpack it with its password.")
                    inner = f"{name}/{member.filename}"
                    yield Source(inner, opener, member.file_size, position=self._position)

    def _in_tar(self, name: str, stream: IO[bytes]) -> Iterator[Source]:
        with tarfile.open(fileobj=stream, errors="replace") as archive:
            for member in archive:
                self._spend(member.size + _BYTES_A_MEMBER)
                if member.isfile() and _is_visible(member.name) and self._choose([member.name]):
                    opener = cast("Callable[[], IO[bytes]]", partial(archive.extractfile, member))
                    inner = "/".join([name, *_steps(member.name)])
                    yield Source(inner, opener, member.size, position=self._position)

    def _gunzipped(self, name: str, stream: IO[bytes]) -> Source:
        def opened() -> IO[bytes]:
            stream.seek(0)
            return io.BufferedReader(_Metered(gzip.GzipFile(fileobj=stream), self._check))

        # gzip does not say how large it unpacks. So try, for as long as it looks like a bomb.
        with opened() as trial:
            total = 0
            while chunk := trial.read(1 << 23):
                total += len(chunk)
                if total < MAX_UNPACKED_RATIO * stream.tell():
                    break
        return Source(name, opened, position=self._position)

    def _spend(self, size: int) -> None:
        self._spent += size
        self._check(0)

    def _check(self, further: int) -> None:
        if self._spent + further > self._allowance:
            raise HemicycleError(
                f"It unpacks to more than the limit of {self._allowance // 10**6:,} MB. "
                "If it is what it should be, unpack it yourself."
            )


class _Metered(io.RawIOBase):
    def __init__(self, stream: gzip.GzipFile, check: Callable[[int], None]) -> None:
        self._stream, self._check = stream, check

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: "WriteableBuffer") -> int:
        count = self._stream.readinto(buffer)
        self._check(self._stream.tell())
        return count
