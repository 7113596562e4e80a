"""How large a text and a batch may be."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from hemicycle.errors import HemicycleError

MAX_TEXT_CHARACTERS = 10_000_000  # A programme of 1,000 pages has about 3 million.
BATCH_BYTES = 2_000_000
BATCH_ROWS = 20_000


def check_length(characters: int) -> None:
    if characters > MAX_TEXT_CHARACTERS:
        raise HemicycleError(
            f"A text is over the limit of {MAX_TEXT_CHARACTERS:,} characters. Split it."
        )


def as_texts(column: pl.Series) -> pl.Series:
    if column.dtype not in (pl.String, pl.Categorical, pl.Enum, pl.Binary) and column.count():
        raise HemicycleError(f"Column {column.name!r} holds {column.dtype}, not text.")
    texts = column.cast(pl.String)
    check_length(texts.drop_nulls().str.len_chars().to_numpy().max(initial=0))
    return texts


def batch_slices(texts: pl.Series) -> Iterator[slice]:
    """At least one, so that a table without rows keeps its columns."""
    sizes = texts.str.len_bytes().fill_null(0).to_numpy().clip(min=BATCH_BYTES // BATCH_ROWS)
    batch_of = (np.cumsum(sizes, dtype=int) - sizes) // BATCH_BYTES
    starts = [0, *(np.flatnonzero(np.diff(batch_of)) + 1).tolist()]
    return map(slice, starts, [*starts[1:], len(texts)])
