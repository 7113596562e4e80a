"""Find a word's vector, or those of its parts, by its longest known beginning."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from hemicycle.arrays import IndexArray, UInt32Array, UInt64Array
from hemicycle.models.linear.hashing import look_up

UNKNOWN = 0
"""The row of zeros. Names and punctuation have it too."""

MAX_PARTS = 3
MIN_STEM = 4
"""Letters. A shorter key stands only for the whole word."""

_MAX_KEY = 30
# Spellings that vary within a language, or that upper case loses. Greek stress moves with endings.
_FOLDED = {"ß": "ss", **dict(zip("ςşţıάέήίόύώϊϋΐΰ", "σșțiαεηιουωιυιυ", strict=True))}


def as_keys(words: pl.Series) -> pl.Series:
    """The words are in lower case."""
    return words.str.replace_many(_FOLDED).str.head(_MAX_KEY * MAX_PARTS)


@dataclass(frozen=True)
class Lexicon:
    keys: pl.Series
    """Words and stems."""
    rows: UInt32Array
    names: tuple[str, ...] = ()
    """Those made of ordinary words, such as "Law and Justice", can be told only by their case."""

    @cached_property
    def n_rows(self) -> int:
        return int(self.rows.max()) + 1

    def without_names(self, texts: pl.Series) -> pl.Series:
        if not self.names:
            return texts
        return texts.str.replace_all(self._name_pattern, "${1} ${2}")

    def parts(self, words: pl.Series) -> UInt32Array:
        """For each word, the rows of its parts: "klimaschutzpläne" may have two."""
        found = np.full((len(words), MAX_PARTS), UNKNOWN, dtype=np.uint32)
        rest, word_of = as_keys(words), np.arange(len(words))
        for part in range(MAX_PARTS):
            found[word_of, part], used = self._longest(rest)
            # An ending is no word, and what follows an unknown beginning cannot be told.
            goes_on = (used > 0) & (rest.str.len_chars().to_numpy() - used > MIN_STEM)
            rest = pl.select(pl.lit(rest).str.slice(pl.Series(used))).to_series().filter(goes_on)
            word_of = word_of[goes_on]
        return found

    def _longest(self, words: pl.Series) -> tuple[UInt32Array, IndexArray]:
        """The row of each word's longest beginning that is a key, and its length."""
        hashes, rows = self._index
        lengths = words.str.len_chars().to_numpy().clip(max=_MAX_KEY)
        found, used = np.full(len(words), UNKNOWN, np.uint32), np.zeros(len(words), np.intp)
        for length in range(lengths.max(initial=0), 0, -1):
            fits = lengths >= length if length >= MIN_STEM else lengths == length
            tried = np.flatnonzero(fits & (used == 0))
            wanted = words.gather(tried).str.head(length).hash().to_numpy()
            at = look_up(hashes, wanted)
            is_key = at >= 0
            found[tried[is_key]], used[tried[is_key]] = rows[at[is_key]], length
        return found, used

    @cached_property
    def _name_pattern(self) -> str:
        longest_first = pl.Series(sorted(self.names, key=len, reverse=True)).str.escape_regex()
        names = longest_first.str.replace_all(" ", r"\s+", literal=True).str.join("|").item()
        return rf"(^|\P{{L}})(?:(?:{names})(\P{{L}}|$))+"

    @cached_property
    def _index(self) -> tuple[UInt64Array, UInt32Array]:
        table = pl.DataFrame({"hash": self.keys.hash(), "row": self.rows}).sort("hash")
        return table["hash"].to_numpy(), table["row"].to_numpy()
