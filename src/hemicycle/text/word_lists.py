"""Lists of words, glob patterns and phrases, and what they match."""

import re
import unicodedata
from collections.abc import Callable, Sequence

import numpy as np
import polars as pl
from numpy.typing import ArrayLike
from scipy.sparse import csr_array, vstack

from hemicycle.arrays import IndexArray
from hemicycle.text.numbering import PoisonLock
from hemicycle.text.tokens import Tokens

Stemming = Callable[[pl.Series], pl.Series]
Incidence = csr_array[np.int32]

EXACT = "="
"""Before an entry, it turns off patterns, phrases and stemming."""

# Letters that take the wildcards through a tokeniser.
_WILDCARDS = {"*": "qqanyqq", "?": "qqoneqq"}
_EDGE = "\0"


def is_pattern(entry: str) -> bool:
    return not entry.startswith(EXACT) and any(sign in entry for sign in _WILDCARDS)


def shortened(entries: Sequence[str], most: int = 20) -> str:
    rest = f" and {len(entries) - most:,} more" * (len(entries) > most)
    return ", ".join(map(repr, entries[:most])) + rest


class WordMatcher:
    """Which entries match which words, whatever their case and inflection."""

    def __init__(self, entries: Sequence[str], stem: Stemming, *, are_stems: bool = False) -> None:
        self._stem, self._are_stems, self.n_entries = stem, are_stems, len(entries)
        parts = [re.split(r"[\s_]+", unicodedata.normalize("NFC", e).lower()) for e in entries]
        distinct = pl.Series(list({part for own in parts for part in own}), dtype=pl.String)
        stems = dict(zip(distinct, stem(distinct), strict=True))
        keys, patterns = [], []
        for at, (entry, own) in enumerate(zip(entries, parts, strict=True)):
            if entry.startswith(EXACT):
                keys.append((at, entry.lower()))
            elif is_pattern(entry):
                patterns.append((at, *_search_for("_".join(own))))
            else:
                keys += [(at, " " + "_".join(way)) for way in (own, [stems[p] for p in own])]
        schema = {"entry": pl.Int64, "key": pl.String}
        self._keys = pl.DataFrame(keys, schema, orient="row")
        self._patterns = pl.DataFrame(patterns, {**schema, "regex": pl.String}, orient="row")

    def __call__(self, words: pl.Series) -> Incidence:
        """A row for each word, and a column for each entry."""
        lower = words.str.to_lowercase()
        written = lower.str.replace_all(" ", "_", literal=True)
        stems = written if self._are_stems else self._stem(written)
        known = _numbered(EXACT + lower, " " + stems)
        pairs = [known.join(self._keys, left_on="word", right_on="key")]
        if len(self._patterns):
            forms = _numbered(written) if stems is written else _numbered(written, stems)
            # One pass finds the fixed parts of all patterns, of which a dictionary has thousands.
            parts = self._patterns["key"].unique().to_list()
            held = (_EDGE + forms["word"] + _EDGE).str.extract_many(parts, overlapping=True)
            likely = forms.with_columns(key=held).explode("key").join(self._patterns, on="key")
            fits = pl.col("word").str.contains(pl.col("regex")).fill_null(True)
            pairs.append(likely.sort("entry").filter(fits))
        found = pl.concat(own.select("index", "entry") for own in pairs).unique()
        return incidence(found["index"], found["entry"], (len(words), self.n_entries))


class TypeMatcher:
    """For a tokeniser's types, which only ever grow. Threads may share it."""

    def __init__(self, entries: Sequence[str], stem: Stemming) -> None:
        self._match, self._lock = WordMatcher(entries, stem), PoisonLock()
        self._known = incidence([], [], (0, len(entries)))
        self._is_plain = np.array([not is_pattern(entry) for entry in entries], dtype=bool)

    def __call__(self, types: pl.Series) -> Incidence:
        """At least a row for each type. No pattern matches punctuation."""
        with self._lock:
            if len(new := types[self._known.shape[0] :]):
                found = self._match(new).tocoo()
                is_mark = new.str.contains(r"^\p{Terminal_Punctuation}$").to_numpy()
                kept = ~is_mark[found.row] | self._is_plain[found.col]
                rows = incidence(found.row[kept], found.col[kept], found.shape)
                self._known = csr_array(vstack([self._known, rows], format="csr"))
            return self._known


def incidence(
    rows: ArrayLike, columns: ArrayLike, shape: tuple[int, int], values: ArrayLike = 1
) -> Incidence:
    cells = np.asarray(rows, dtype=np.int32), np.asarray(columns, dtype=np.int32)
    return csr_array((np.full(len(cells[0]), values, dtype=np.int32), cells), shape=shape)


def _search_for(glob: str) -> tuple[str, str | None]:
    """Its longest fixed part, and a regular expression if finding that part is not enough."""
    part = max(re.split(r"[*?]", _EDGE + glob + _EDGE), key=lambda own: len(own.strip(_EDGE)))
    regex = pl.escape_regex(glob).replace(r"\*", ".*").replace(r"\?", ".")
    return part, f"^{regex}$" if re.search(r"[*?]", glob.strip("*")) else None


def _numbered(*forms: pl.Series) -> pl.DataFrame:
    return pl.concat(words.to_frame("word").with_row_index() for words in forms)


def matches(
    entries: Sequence[str], words: pl.Series, stem: Stemming, *, are_stems: bool = False
) -> dict[str, IndexArray]:
    """The places of the words that each entry matches."""
    found = WordMatcher(entries, stem, are_stems=are_stems)(words).tocsc()
    places = np.split(found.indices.astype(np.intp), found.indptr[1:-1])
    return dict(zip(entries, places, strict=False))


def split_entries(
    entries: Sequence[str], tokenise: Callable[[pl.Series], Tokens]
) -> dict[str, list[str]]:
    """Each entry in the tokens that a text would have, so that "CDU/CSU" is a phrase."""
    hidden = pl.Series(entries, dtype=pl.String).str.strip_chars(".,;:! ")
    tokens = tokenise(hidden.str.replace_many(_WILDCARDS))
    types = tokens.types.str.replace_many({word: sign for sign, word in _WILDCARDS.items()})
    words, bounds = types.gather(tokens.type_of).to_list(), tokens.bounds
    return {
        entry: [entry] if entry.startswith(EXACT) else words[bounds[at] : bounds[at + 1]]
        for at, entry in enumerate(entries)
    }
