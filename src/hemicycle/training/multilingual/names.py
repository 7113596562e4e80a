"""Names of parties, people and places. They get no vector, so that no text is placed by them."""

import tomllib
from functools import cache
from typing import Any

import numpy as np
import polars as pl
from sklearn.linear_model import LogisticRegression

from hemicycle.arrays import BoolArray, Float32Array
from hemicycle.models.static.lexicon import as_keys
from hemicycle.resources import RESOURCES

_FIRST_IN_SENTENCE = r'(^|[.!?:\n"„“«•-])\s*\S+'
_CAPITALISE_COMMON_NOUNS = ("de", "en")  # English does in titles and headings.
_SAMPLE_CHARACTERS = 20_000
_LIKELY, _POSSIBLE = 0.45, 0.15
_LIKE_A_SUBJECT, _LIKE_A_PARTY = 0.72, 0.86  # Cosines.


def listed_names() -> tuple[str, ...]:
    return tuple(sorted({name for own in _lists()["parties"].values() for name in own}))


def are_names(keys: pl.Series, vectors: Float32Array, texts: pl.DataFrame) -> BoolArray:
    """Words that texts capitalise teach a classifier what names' vectors are like."""
    usage = keys.to_frame("key").join(_capitals(texts), on="key", how="left", maintain_order="left")
    count, share = usage["count"].fill_null(0).to_numpy(), usage["share"].to_numpy()
    is_upper, is_lower = (count >= 2) & (share > 0.9), (count >= 2) & (share < 0.3)
    is_name = is_upper
    if is_upper.any() and is_lower.any():
        is_clear = is_upper | is_lower
        classifier = LogisticRegression(C=3, max_iter=500).fit(
            vectors[is_clear], is_upper[is_clear]
        )
        odds = classifier.predict_proba(vectors)[:, 1]
        is_common = (count >= 3) & (share < 0.5)
        is_name = ((odds > _LIKELY) & ~is_common) | ((odds > _POSSIBLE) & is_upper)

    def likeness(kind: str) -> Float32Array:
        is_seed = keys.is_in(as_keys(pl.Series(_lists()[kind])).implode()).to_numpy()
        return np.asarray((vectors @ vectors[is_seed].T).max(axis=1, initial=0))

    is_name &= likeness("subjects") < _LIKE_A_SUBJECT
    return np.asarray(is_name | (likeness("families") > _LIKE_A_PARTY))


def _capitals(texts: pl.DataFrame) -> pl.DataFrame:
    """How often each word stands within a sentence, and the share of that with a capital."""
    sample = texts.filter(~pl.col("language").is_in(_CAPITALISE_COMMON_NOUNS))["text"]
    within = sample.str.head(_SAMPLE_CHARACTERS).str.replace_all(_FIRST_IN_SENTENCE, "")
    forms = within.str.extract_all(r"\p{L}+").explode().drop_nulls().value_counts()
    count, is_upper = pl.col("count"), pl.col("text").str.contains(r"^\p{Lu}")
    return (
        forms.with_columns(key=as_keys(forms["text"].str.to_lowercase()))
        .group_by("key")
        .agg(count.sum(), share=(count * is_upper).sum() / count.sum())
    )


@cache
def _lists() -> dict[str, Any]:
    return tomllib.loads((RESOURCES / "training/multilingual/names.toml").read_text("utf-8"))
