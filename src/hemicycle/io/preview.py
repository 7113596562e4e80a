"""Look at texts from all over an input before the work on it starts."""

import io
import pickle
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import IO

import numpy as np
import polars as pl

from hemicycle.io.batches import Batch
from hemicycle.io.merging import text_name
from hemicycle.io.reading import Input
from hemicycle.parallel.executors import LocalExecutor, Task, in_order
from hemicycle.progress import step

_IN_MEMORY_BYTES = 20_000_000


@dataclass(frozen=True)
class _ReadBatch(Batch):
    """So that no PDF is read twice."""

    content: bytes

    @property
    def is_slow(self) -> bool:
        return False

    def read(self, *, has_texts: bool = True) -> pl.DataFrame:
        return pl.read_ipc(self.content)


class Preview:
    """Sets all batches aside in a file of its own. Most only name a place in the input."""

    def __init__(self, given: Input, spool: IO[bytes]) -> None:
        self._spool = spool
        with step("Reading"):
            self._offsets = [self._put(batch) for batch in given.batches]
        self.input = replace(given, batches=map(self._get, range(len(self))))
        """It takes the place of the given one, whose batches are used up."""

    def __len__(self) -> int:
        return len(self._offsets)

    def texts(self, n_batches: int) -> Iterator[pl.Series]:
        """Of so many batches, evenly spaced."""
        count = min(n_batches, len(self))
        chosen = ((2 * np.arange(count) + 1) * len(self) // (2 * count or 1)).tolist()
        self.read_once(chosen)
        for at in chosen:
            table = self._get(at).read()
            if name := text_name(table.columns):
                yield table[name]

    def quick_tables(self) -> Iterator[pl.DataFrame]:
        """Every batch, without the files that are slow to read."""
        for batch in map(self._get, range(len(self))):
            if not batch.is_slow:
                yield batch.read()
            elif entries := [entry for entry in batch.entries if not entry.part.is_slow]:
                yield replace(batch, entries=entries).read()

    def read_once(self, batches: Iterable[int]) -> None:
        """After this, none of them is slow to read."""
        if not (chosen := [at for at in batches if self._get(at).is_slow]):
            return
        tasks = (Task(partial(_content, self._get(at)), needs_process=True) for at in chosen)
        with closing(LocalExecutor()) as executor, step("Reading"):
            for at, content in zip(chosen, in_order(executor, tasks), strict=True):
                self._offsets[at] = self._put(_ReadBatch(self._get(at).entries[-1:], content))

    def _put(self, batch: Batch) -> int:
        offset = self._spool.seek(0, io.SEEK_END)
        pickle.dump(batch, self._spool)
        return offset

    def _get(self, at: int) -> Batch:
        self._spool.seek(self._offsets[at])
        batch: Batch = pickle.load(self._spool)
        return batch


@contextmanager
def previewed(given: Input, output: Path | None) -> Iterator[Preview]:
    """What an archive unpacks to may be large, and beside the output there must be room."""
    folder = str(output.parent) if output else None
    with SpooledTemporaryFile(_IN_MEMORY_BYTES, dir=folder) as spool:
        yield Preview(given, spool)


def _content(batch: Batch) -> bytes:
    return batch.read().write_ipc(None).getvalue()
