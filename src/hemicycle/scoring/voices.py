"""The positions of a text's author and of those whom it quotes."""

from collections.abc import Callable
from typing import Literal

import polars as pl

from hemicycle.arrays import BoolArray
from hemicycle.text.quotations import rebuts, split_voices

Quotes = Literal["include", "exclude", "ignore"]

_NOTICEABLE, _LARGE, _MOST = 0.1, 0.25, 0.5  # Shares of quoted words.
_FEW_WORDS = 100


def with_voices(
    texts: pl.Series,
    whole: pl.DataFrame,
    place: Callable[[pl.Series], pl.DataFrame],
    quotes: Quotes,
    language: str,
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The scores that stand for each text, and the columns on its quotations."""
    if quotes == "ignore":
        return whole, pl.DataFrame()
    parts = split_voices(texts.set(whole["position"].is_null(), ""), language)
    own, voices, is_borrowed = _voice_positions(parts, place, whole, language)
    if quotes == "exclude":
        return own, voices
    return whole.with_columns(is_uncertain=pl.col("is_uncertain") | pl.Series(is_borrowed)), voices


def _voice_positions(
    voices: pl.DataFrame,
    place: Callable[[pl.Series], pl.DataFrame],
    whole: pl.DataFrame,
    language: str,
) -> tuple[pl.DataFrame, pl.DataFrame, BoolArray]:
    """The scores of the author's words, the columns on quotations, and where one decides the side.

    `place` gives the `position`, the number of `words` and `is_uncertain`, as `whole` has them.
    """
    has_quotes = voices["quoted"].str.contains(r"\pL")
    both = place(pl.concat(voices[name].set(~has_quotes, "") for name in ("own", "quoted")))
    own, quoted = both[: len(voices)], both[len(voices) :]
    own = pl.DataFrame([column.zip_with(has_quotes, whole[column.name]) for column in own])
    share = (quoted["words"] / (own["words"] + quoted["words"])).set(
        whole["position"].is_null(), None
    )
    table = pl.DataFrame(
        {
            "quoted_share": share,
            "own_position": own["position"],
            "quoted_position": quoted["position"],
        }
    )
    side = whole["position"].sign()
    author_agrees = ~own["is_uncertain"] & (own["position"].sign() == side)
    # A few neutral words on a topic lean as the topic does, and so does a rebuttal.
    is_weak = (share >= _MOST) | ((share >= _LARGE) & (own["words"] < _FEW_WORDS))
    leans = ((share >= _NOTICEABLE) & (quoted["position"].sign() == side)).fill_null(False)
    is_weak |= pl.Series(rebuts(voices["own"].set(~leans, ""), language))
    return own, table, (leans & (is_weak | ~author_agrees.fill_null(False))).to_numpy()
