"""A part of the input, which whoever is given it can read."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import polars as pl

from hemicycle.corpus import limits
from hemicycle.corpus.columns import TEXT, Role

Document = dict[str, str | None]
"""A file that is one text: `text`, and what else it tells about itself."""


@dataclass(frozen=True)
class Wanted:
    """What to look for in the files."""

    role: Role = TEXT
    column: str | None = None
    sheet: str | None = None
    lines: bool = False

    def is_header(self, names: Sequence[str]) -> bool:
        return bool(self.role.candidates(names, self.column))

    def find(self, names: Sequence[str]) -> str:
        return self.role.find(names, self.column)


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


def parts_of(table: pl.DataFrame, column: str) -> Iterator[Part]:
    """For a table that had to be read in one piece."""
    for rows in limits.batch_slices(table[column]):
        piece = table[rows]
        yield Part(partial(pl.DataFrame, piece), column, limits.weight(piece))
