"""Words and punctuation of many texts, as flat arrays."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from hemicycle.arrays import BoolArray, IndexArray, UInt32Array, UInt64Array
from hemicycle.compiling import compiled
from hemicycle.io.limits import batch_slices
from hemicycle.text.normalisation import normalise
from hemicycle.text.numbering import KeyIndex, PoisonLock
from hemicycle.text.words import CURRENT_RULES, VERSION_1_RULES, Texts, TokenRules, clean

_FNV_START, _FNV_PRIME = np.uint64(0xCBF29CE484222325), np.uint64(0x100000001B3)


@dataclass(frozen=True)
class Tokens:
    """Token `i` is `types[type_of[i]]`. Text `t` has those from `bounds[t]` on."""

    types: pl.Series
    type_of: UInt32Array
    bounds: IndexArray

    def count(self, by_type: BoolArray) -> IndexArray:
        """How many tokens of each text are of the flagged types."""
        counts = np.empty(len(self.bounds) - 1, dtype=np.intp)
        _count(self.type_of, self.bounds, by_type, counts)
        return counts


def tokenise(texts: Texts, rules: TokenRules = CURRENT_RULES) -> Tokens:
    return Tokeniser(rules)(texts)


def reads_as_version_1(texts: pl.Series) -> bool:
    """Whether the current rules repair nothing in these texts, and find the same tokens."""
    both = Tokeniser(VERSION_1_RULES), Tokeniser(CURRENT_RULES)
    for batch in (texts[rows] for rows in batch_slices(texts)):
        old, new = (own.types.gather(own.type_of) for own in (split(batch) for split in both))
        if not (old.equals(new) and normalise(batch).equals(batch)):
            return False
    return True


class Tokeniser:
    """Cleans, splits and lower-cases texts. A type keeps its number from one call to the next.

    A form is what stands between spaces. Only forms never seen before go through the patterns.
    Threads may share it: its arrays are replaced, never changed.
    """

    def __init__(self, rules: TokenRules = CURRENT_RULES, *, keeps_case: bool = False) -> None:
        self._split = rules.split if keeps_case else rules.split_lower
        self._forms, self._type_numbers = KeyIndex(), KeyIndex()
        self._lock = PoisonLock()
        self._types = pl.Series(dtype=pl.String)
        self._form_bounds = np.zeros(1, dtype=np.uint32)
        self._form_types = np.zeros(0, dtype=np.uint32)

    @property
    def n_forms(self) -> int:
        return self._forms.count

    def __call__(self, texts: Texts) -> Tokens:
        content, ends = _joined(pl.Series("text", texts, dtype=pl.String).fill_null(""))
        keys = np.empty(len(content) // 2 + 1, dtype=np.uint64)
        stops = np.zeros(len(keys) + 1, dtype=np.uint32)
        bounds = np.zeros(len(ends) + 1, dtype=np.intp)
        _hash_forms(np.frombuffer(content, dtype=np.uint8), ends, keys, stops, bounds)
        with self._lock:
            form_of, new = self._forms.number(keys[: bounds[-1]])
            if len(new):
                spans = zip(stops[new].tolist(), stops[new + 1].tolist(), strict=True)
                forms = pl.Series([content[start:stop] for start, stop in spans])
                self._learn(forms.cast(pl.String))
            types, tables = self._types, (self._form_bounds, self._form_types)

        type_of = np.empty(2 * len(form_of), dtype=np.uint32)
        token_bounds = np.zeros_like(bounds)
        if (needed := _expand(form_of, bounds, *tables, token_bounds, type_of)) > len(type_of):
            type_of = np.empty(needed, dtype=np.uint32)
            _expand(form_of, bounds, *tables, token_bounds, type_of)
        return Tokens(types, type_of[:needed], token_bounds)

    def _learn(self, forms: pl.Series) -> None:
        lists = self._split(clean(forms))
        tokens = lists.explode().drop_nulls()
        type_of, new = self._type_numbers.number(tokens.hash().to_numpy())
        self._types = appended(self._types, tokens.gather(new))
        ends = np.cumsum(lists.list.len().to_numpy(), dtype=np.uint32) + self._form_bounds[-1]
        self._form_bounds = np.append(self._form_bounds, ends)
        self._form_types = np.append(self._form_types, type_of)


def appended(strings: pl.Series, more: pl.Series) -> pl.Series:
    """Copies only now and then, yet does not end up in thousands of pieces."""
    return pl.concat([strings, more], rechunk=strings.n_chunks() > 100)


def as_bytes(texts: pl.Series) -> tuple[bytes, IndexArray]:
    """All texts in UTF-8, each followed by a space, and where each of them ends."""
    ends = np.cumsum(texts.str.len_bytes().to_numpy() + 1, dtype=np.intp)
    return b" ".join([*texts.cast(pl.Binary).to_list(), b""]), ends


def _joined(texts: pl.Series) -> tuple[bytes, IndexArray]:
    tagged = texts.str.contains("<", literal=True).arg_true()  # Only a tag spans several forms.
    if len(tagged):
        texts = texts.clone().scatter(tagged, clean(texts.gather(tagged)))
    return as_bytes(texts)


@compiled
def _hash_forms(
    content: NDArray[np.uint8],
    ends: IndexArray,
    keys: UInt64Array,
    stops: UInt32Array,
    bounds: IndexArray,
) -> None:
    """Form `i` lies between `stops[i]` and `stops[i + 1]`, after some spaces."""
    found, start, key, in_form = np.uint64(0), 0, _FNV_START, False
    for text in range(len(ends)):
        for at in range(start, ends[text]):  # Without branches, which words' ends would mislead.
            byte = content[np.uint64(at)]
            is_space = (byte == 32) | ((byte >= 9) & (byte <= 13))
            keys[found] = key
            stops[found + np.uint64(1)] = at
            found += np.uint64(is_space & in_form)
            key = _FNV_START if is_space else (key ^ np.uint64(byte)) * _FNV_PRIME
            in_form = not is_space
        start = ends[text]
        bounds[text + 1] = found


@compiled
def _expand(
    form_of: UInt32Array,
    bounds: IndexArray,
    form_bounds: UInt32Array,
    form_types: UInt32Array,
    token_bounds: IndexArray,
    type_of: UInt32Array,
) -> int:
    """Gives the number of tokens, even if `type_of` has no room for them all."""
    found = 0
    for text in range(len(bounds) - 1):
        for form in form_of[bounds[text] : bounds[text + 1]]:
            for at in range(form_bounds[form], form_bounds[form + 1]):
                if found < len(type_of):
                    type_of[found] = form_types[at]
                found += 1
        token_bounds[text + 1] = found
    return found


@compiled
def _count(
    type_of: UInt32Array, bounds: IndexArray, by_type: BoolArray, counts: IndexArray
) -> None:
    for text in range(len(counts)):
        count = 0
        for number in type_of[bounds[text] : bounds[text + 1]]:
            count += by_type[number]
        counts[text] = count
