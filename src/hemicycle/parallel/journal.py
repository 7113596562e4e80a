"""The results of the batches done so far, so that an interrupted job can go on."""

import io
import shutil
import struct
import tempfile
import time
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO

FORMAT_VERSION = 1
STALE_SECONDS = 7 * 24 * 3600

_FRAME = struct.Struct("<QI")  # A record's length and checksum.


class Journal:
    """Records, one after another. The first names the job. One that was cut off is dropped."""

    def __init__(self, file: IO[bytes], job: str, folder: Path | None = None) -> None:
        self._file, self.folder = file, folder
        self._heading = f"hemicycle journal {FORMAT_VERSION} {job}".encode()
        self._end = 0
        if next(self._records(), None) != self._heading:
            self._end = 0
            self.append(self._heading)

    @classmethod
    def in_memory(cls) -> "Journal":
        return cls(io.BytesIO(), "")

    @property
    def is_worth_keeping(self) -> bool:
        return self.folder is not None and self._end > _FRAME.size + len(self._heading)

    def __iter__(self) -> Iterator[bytes]:
        """Read to the end before appending."""
        records = self._records()
        next(records)
        return records

    def append(self, record: bytes) -> None:
        self._file.truncate(self._end)
        self._file.seek(self._end)
        for piece in (_FRAME.pack(len(record), zlib.crc32(record)), record):
            unwritten = memoryview(piece)
            while unwritten:  # The file has no buffer, which a full disk would leave unflushed.
                unwritten = unwritten[self._file.write(unwritten) :]
        self._end = self._file.tell()

    def _records(self) -> Iterator[bytes]:
        size, at = self._file.seek(0, io.SEEK_END), 0
        while at + _FRAME.size < size:
            self._file.seek(at)
            length, checksum = _FRAME.unpack(self._file.read(_FRAME.size))
            at += _FRAME.size + length
            if not length or at > size or zlib.crc32(record := self._file.read(length)) != checksum:
                return
            self._end = max(self._end, at)
            yield record


@contextmanager
def open_journal(
    folder: Path | None, job: str, *, useless_after: tuple[type[BaseException], ...]
) -> Iterator[Journal]:
    """The folder goes when the job ends well. Without one, or if it is in use, nothing is kept."""
    from filelock import FileLock, Timeout

    with ExitStack() as stack:
        try:
            if folder is not None:
                folder.mkdir(mode=0o700, parents=True, exist_ok=True)  # It holds the user's texts.
                stack.enter_context(FileLock(folder / "lock", timeout=0))
        except (Timeout, PermissionError):
            folder = None
        if folder is None:
            yield Journal(stack.enter_context(tempfile.TemporaryFile(buffering=0)), job)
            return
        path = folder / "journal"
        file = stack.enter_context(path.open("r+b" if path.exists() else "w+b", buffering=0))
        journal = Journal(file, job, folder)
        try:
            yield journal
        except BaseException as error:
            if isinstance(error, useless_after) or not journal.is_worth_keeping:
                _remove(folder, stack)
            raise
        _remove(folder, stack)


def _remove(folder: Path, files: ExitStack) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    files.close()  # Windows deletes no open file.
    if (folder / "journal").exists():
        shutil.rmtree(folder, ignore_errors=True)


def remove_stale(parent: Path) -> None:
    for journal in parent.glob("*/journal"):
        with suppress(OSError):
            if time.time() - journal.stat().st_mtime > STALE_SECONDS:
                shutil.rmtree(journal.parent)
