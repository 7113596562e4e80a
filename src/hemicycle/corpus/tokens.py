"""Words and punctuation of many texts, as flat arrays."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

Flags = NDArray[np.bool_]
Indices = NDArray[np.intp]

# The marks in "1,5" and "Bürger:innen" end no clause.
_TOKEN = r"\d+(?:[.,]\d+)+|:innen\b|[\p{L}\p{N}]+|[.,;:!?]"
_NOT_PROSE = r"https?://\S+|www\.\S+|\B@\w+|</?[a-zA-Z][^<>]{0,200}>|&[a-z]{2,6};"
_INVISIBLE = r"[\u00ad\u200b-\u200d\u2060\ufeff]"


@dataclass(frozen=True)
class Tokens:
    """Token `i` is `types[type_of[i]]` and stands in text `text_of[i]`. Types are lower case."""

    types: pl.Series
    type_of: Indices
    text_of: Indices
    n_texts: int


def clean(texts: Sequence[str] | pl.Series) -> pl.Series:
    """One form of each letter, without links, handles, tags and invisible characters."""
    series = pl.Series("text", texts, dtype=pl.String).fill_null("").str.normalize("NFKC")
    return series.str.replace_all(_INVISIBLE, "").str.replace_all(_NOT_PROSE, " ")


def split_tokens(cleaned: pl.Series) -> pl.Series:
    return cleaned.str.extract_all(_TOKEN)


def tokenise(cleaned: pl.Series) -> Tokens:
    lists = split_tokens(cleaned.str.to_lowercase())
    lengths = lists.list.len().to_numpy()
    flat = lists.filter(lists.list.len() > 0).explode().drop_nulls()
    # Sorted, so that a text's terms are summed in the same order in every batch.
    types = flat.unique().sort()
    type_of = flat.cast(pl.Enum(types)).to_physical().to_numpy().astype(np.intp)
    return Tokens(types, type_of, np.repeat(np.arange(len(lists)), lengths), len(lists))


class Scan:
    """Questions about all tokens at once. No answer looks across the end of a text."""

    def __init__(self, tokens: Tokens) -> None:
        self.tokens = tokens
        self.starts_text: Flags = np.diff(tokens.text_of, prepend=-1) != 0

    def spread(self, by_type: pl.Series) -> Flags:
        return np.asarray(by_type.to_numpy().take(self.tokens.type_of))

    def matches(self, patterns: Sequence[str]) -> Flags:
        return self.spread(self.tokens.types.str.contains(f"^(?:{'|'.join(patterns)})$"))

    def previous(self, flags: Flags) -> Flags:
        return np.roll(flags, 1) & ~self.starts_text

    def following(self, flags: Flags) -> Flags:
        return np.roll(flags & ~self.starts_text, -1)

    def phrases(self, phrases: Sequence[str]) -> Iterator[Indices]:
        """The token positions of each phrase, one row for each time that it occurs."""
        types, type_of = self.tokens.types, self.tokens.type_of
        wanted = types.is_in(" ".join(phrases).split())
        index = dict(zip(types.filter(wanted), wanted.arg_true(), strict=True))
        candidates = np.flatnonzero(self.spread(wanted))
        for words in map(str.split, phrases):
            if words and all(word in index for word in words):
                starts = candidates[type_of[candidates] == index[words[0]]]
                found = starts[starts + len(words) <= len(type_of), None] + np.arange(len(words))
                fits = (type_of[found] == [index[word] for word in words]).all(axis=1)
                yield found[fits & ~self.starts_text[found[:, 1:]].any(axis=1)]
