"""A part of the input, which whoever is given it can read."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import cast

import polars as pl

from hemicycle.errors import HemicycleError
from hemicycle.io import limits
from hemicycle.io.cells import as_flat
from hemicycle.io.columns import TEXT, ColumnSpec
from hemicycle.io.decoding import named_encoding
from hemicycle.io.filtering import RowFilter
from hemicycle.io.text_column import Sample, choose_text
from hemicycle.progress import log

Document = dict[str, str | None]
"""A file that is one text: `text`, and what else it tells about itself."""


@dataclass(frozen=True)
class ReadOptions:
    """What to look for in the files."""

    role: ColumnSpec = TEXT
    column: str | None = None
    sheet: str | None = None
    lines: bool = False
    small_batches: bool = False
    encoding: str | None = field(default_factory=named_encoding.get)
    where: RowFilter = field(default_factory=RowFilter)

    @property
    def has_texts(self) -> bool:
        return self.role is TEXT

    @property
    def batch_bytes(self) -> int:
        return limits.HEAVY_BATCH_BYTES if self.small_batches else limits.BATCH_BYTES

    def is_header(self, names: Sequence[str]) -> bool:
        return bool(self.role.candidates(names, self.column))

    def find(self, sample: Sample) -> str:
        if not self.has_texts:
            return self.role.find(list(sample), self.column)
        column = choose_text(sample, self.column)
        if self.role.candidates(list(sample), self.column) != [column]:
            log.info(f"The texts are taken from {column!r}. `text_column=` names another column.")
        return column


@dataclass(frozen=True)
class Part:
    read: Callable[[], pl.DataFrame | Document]
    """It can be pickled. Where it can, it names a place on disk instead of holding the bytes."""
    column: str
    """The one with the texts."""
    size: int
    """About how many bytes it takes once read."""
    stored: int = 0
    """How many bytes of a file on disk it stands for."""
    is_slow: bool = False
    """Reading it keeps Python's interpreter busy, so threads would not help."""
    is_one_text: bool = False

    def pieces(self, size: int) -> Iterator["Part"]:
        """Each reads the whole part and keeps its share, which is nothing beside heavy work."""
        count = 1 if self.is_one_text else max(1, round(self.size / size))
        for index in range(count):
            read = partial(_piece, self, index, count) if count > 1 else self.read
            yield replace(self, read=read, size=self.size // count, stored=self.stored // count)


def _piece(part: Part, index: int, count: int) -> pl.DataFrame:
    try:
        table = cast("pl.DataFrame", part.read())
    except HemicycleError:
        if index:  # The first piece has told why.
            return pl.DataFrame(schema={part.column: pl.String})
        raise
    return table[len(table) * index // count : len(table) * (index + 1) // count]


def parts_of(table: pl.DataFrame, column: str) -> Iterator[Part]:
    """For a table that had to be read in one piece."""
    for rows in limits.batch_slices(as_flat(table[column]).cast(pl.String)):
        piece = table[rows]
        yield Part(partial(pl.DataFrame, piece), column, limits.weight(piece))
