"""Samples that the content decides, so that no pattern in the order of rows can bias them."""

from collections.abc import Sequence
from hashlib import blake2b
from typing import Any
from zlib import crc32

import numpy as np
import polars as pl
from numpy.typing import NDArray

from hemicycle.arrays import BoolArray, IndexArray, UInt32Array


def content_hashes(texts: pl.Series) -> UInt32Array:
    """The same on every machine and with every release of polars, unlike its own hash."""
    return np.fromiter(map(crc32, texts.fill_null("").cast(pl.Binary)), np.uint32, len(texts))


def stratified_sample(hashes: UInt32Array, groups: NDArray[Any], size: int) -> IndexArray:
    """The rows, ascending. Each group gets its share, and at least one if there is room."""
    if len(hashes) <= size:
        return np.arange(len(hashes))
    _, group_of, counts = np.unique(groups, return_inverse=True, return_counts=True)
    least = int(len(counts) <= size)
    others = np.cumsum(counts - least)
    quotas = least + np.diff(others * (size - least * len(counts)) // others[-1], prepend=0)
    group = np.repeat(np.arange(len(counts)), quotas)
    rank = np.arange(size) - (np.cumsum(quotas) - quotas)[group]
    # Evenly spaced, as the lowest hashes would take all copies of a text or none.
    offsets = (2 * rank + 1) * counts[group] // (2 * quotas[group])
    return np.sort(np.lexsort((hashes, group_of))[(np.cumsum(counts) - counts)[group] + offsets])


def drawn_by_batch(
    hashes: Sequence[UInt32Array], groups: NDArray[Any], size: int
) -> list[BoolArray]:
    """Which rows of each batch are in the stratified sample of them all."""
    is_drawn = np.zeros(len(groups), dtype=bool)
    is_drawn[stratified_sample(np.concatenate(hashes), groups, size)] = True
    return np.split(is_drawn, np.cumsum([len(own) for own in hashes])[:-1])


def capped_sample(texts: pl.DataFrame, group: str, most: int, seed: int) -> pl.DataFrame:
    """At most so many of each group's. A text's chance depends on no other text, nor on order."""
    salt = seed.to_bytes(8, "big")
    lots = [blake2b(text.encode(), digest_size=8, salt=salt).digest() for text in texts["text"]]
    drawn = texts.sort(pl.Series(lots, dtype=pl.Binary), maintain_order=True)
    return drawn.filter(pl.int_range(pl.len()).over(group) < most)
