"""Words and punctuation of many texts, as flat arrays."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

Indices = NDArray[np.intp]

_TOKEN = r"[\p{L}\p{N}]+|[.,;:!?]"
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
