"""Surnames to hide. Who is mentioned shows who governed at the time, not where a text stands."""

import numpy as np
import polars as pl

from hemicycle.corpus.tokens import clean, split_tokens, tokenise

_TITLES = r"^(herrn?|frau|kolleg(e|en|in)|(bundes)?(minister|kanzler)(in)?)$"
_MIN_SHARE_AS_NAME = 0.3


def find_surnames(speeches: pl.DataFrame) -> list[str]:
    """Speakers' surnames that often follow a title or first name. "Frei" and "Weil" do not."""
    names = speeches["speaker"].drop_nulls().unique().str.to_lowercase().str.split(" ")
    surnames = split_tokens(names.list.last()).explode().drop_nulls().to_list()
    tokens = tokenise(clean(speeches["text"]))
    is_first_name = tokens.types.is_in(names.list.first().to_list())
    introduces = (tokens.types.str.contains(_TITLES) | is_first_name).to_numpy()[tokens.type_of]
    as_name = np.bincount(tokens.type_of[1:], introduces[:-1], len(tokens.types))
    mostly_name = as_name >= _MIN_SHARE_AS_NAME * np.bincount(tokens.type_of)
    return tokens.types.filter(tokens.types.is_in(surnames).to_numpy() & mostly_name).to_list()
