"""Texts to bags of word parts, one for each passage of about a sentence."""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import csr_array

from hemicycle.arrays import Float32Array, IndexArray, UInt32Array
from hemicycle.compiling import compiled
from hemicycle.models.static.lexicon import MAX_PARTS, UNKNOWN, Lexicon
from hemicycle.text.numbering import RowCache
from hemicycle.text.tokens import Tokeniser, Tokens

Bags: TypeAlias = "csr_array[np.float32, tuple[int, int]]"

_MIN_WORDS, _MAX_WORDS = 6, 50  # The first keeps "Dr." from ending one, the second cuts tables.
_WORD, _STOP = 1, 2
_REMEMBERED_FORMS = 1_000_000  # Each takes about 100 bytes.


@dataclass(frozen=True)
class Passages:
    bags: Bags
    """How often each row of the lexicon occurs in each passage."""
    bounds: IndexArray
    """Text `t` has the passages from `bounds[t]` on."""
    tokens: Tokens
    token_of: UInt32Array
    """For each entry of `bags`."""

    def by_text(self, values: Float32Array) -> Float32Array:
        """The sums of the passages' rows."""
        return np.add.reduceat(values, self.bounds[:-1]) if len(values) else values


class PassageReader:
    """Threads may share it. It remembers the parts of the words that it has seen."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon, self._memory = lexicon, (Tokeniser(), RowCache())

    def __call__(self, texts: pl.Series, *, split: bool = True) -> Passages:
        """The texts are normalised. Without `split`, each is one passage."""
        if self._memory[0].n_forms > _REMEMBERED_FORMS:
            self._memory = Tokeniser(), RowCache()
        tokenise, looked_up = self._memory
        try:
            tokens = tokenise(self._lexicon.without_names(texts))
            known = looked_up.up_to(len(tokens.types), lambda new: self._look_up(tokens.types[new]))
        except BaseException:
            self._memory = Tokeniser(), RowCache()  # Their locks stay shut.
            raise
        rows, token_of = np.empty((2, MAX_PARTS * len(tokens.type_of)), dtype=np.uint32)
        starts = np.zeros(len(tokens.type_of) // _MIN_WORDS + len(texts) + 1, dtype=np.int32)
        bounds = np.zeros(len(texts) + 1, dtype=np.intp)
        _fill(tokens.type_of, tokens.bounds, known, split, rows, token_of, starts, bounds)
        starts = starts[: bounds[-1] + 1]
        filled = int(starts[-1])
        cells = np.ones(filled, np.float32), rows[:filled].view(np.int32), starts
        bags = csr_array(cells, shape=(int(bounds[-1]), self._lexicon.n_rows), dtype=np.float32)
        return Passages(bags, bounds, tokens, token_of[:filled])

    def _look_up(self, types: pl.Series) -> UInt32Array:
        is_stop = types.is_in([".", "!", "?"]).to_numpy()
        kind = np.where(types.str.contains(r"\p{L}"), _WORD, _STOP * is_stop)
        return np.column_stack([self._lexicon.parts(types), kind.astype(np.uint32)])


@compiled
def _fill(
    type_of: UInt32Array,
    token_bounds: IndexArray,
    known: UInt32Array,
    split: bool,
    rows: UInt32Array,
    token_of: UInt32Array,
    starts: NDArray[np.int32],
    bounds: IndexArray,
) -> None:
    """Every text has a passage. A few words at its end join the passage before them."""
    filled, done = 0, 0
    for text in range(len(token_bounds) - 1):
        words = 0
        for at in range(token_bounds[text], token_bounds[text + 1]):
            number = type_of[at]
            for part in range(MAX_PARTS):
                if known[number, part] != UNKNOWN:
                    rows[filled], token_of[filled] = known[number, part], at
                    filled += 1
            kind = known[number, MAX_PARTS]
            words += int(kind == _WORD)
            if split and words >= (_MIN_WORDS if kind == _STOP else _MAX_WORDS):
                done, words = done + 1, 0
                starts[done] = filled
        if words >= _MIN_WORDS or done == bounds[text]:
            done += 1
        starts[done] = filled
        bounds[text + 1] = done
