"""Surnames to hide. Who is mentioned shows who governed at the time, not where a text stands."""

import numpy as np
import polars as pl

from hemicycle.corpus.tokens import clean, split_tokens, tokenise

_TITLES = "herr herrn frau kollege kollegin kollegen minister ministerin bundesminister bundesministerin kanzler kanzlerin bundeskanzler bundeskanzlerin"
_MIN_SHARE_AS_NAME = 0.3


def find_surnames(speeches: pl.DataFrame) -> list[str]:
    """Speakers' surnames that often follow a title or first name. "Frei" and "Weil" do not."""
    names = speeches["speaker"].drop_nulls().unique().str.to_lowercase().str.split(" ")
    surnames = split_tokens(names.list.last()).explode().drop_nulls().to_list()
    introductions = [*_TITLES.split(), *names.list.first()]
    tokens = tokenise(clean(speeches["text"]))
    introduces = tokens.types.is_in(introductions).to_numpy()[tokens.type_of]
    as_name = np.bincount(tokens.type_of[1:], introduces[:-1], len(tokens.types))
    mostly_name = as_name >= _MIN_SHARE_AS_NAME * np.bincount(tokens.type_of)
    return tokens.types.filter(tokens.types.is_in(surnames).to_numpy() & mostly_name).to_list()
