"""Tokens to stems, with party names hidden and each stem marked "for" or "against"."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl
from numpy.typing import NDArray

from hemicycle.corpus.tokens import Flags, Indices, Scan, Tokens
from hemicycle.models.linear.rules import ReadingRules
from hemicycle.models.linear.stance import signs

NAME = "_"  # The stem of every hidden name. No token contains it.


@dataclass(frozen=True)
class Words:
    """Word `i` is `stems[stem_of[i]]` in text `text_of[i]`, and was token `token_of[i]`."""

    stems: pl.Series
    stem_of: Indices
    text_of: Indices
    token_of: Indices
    sign: NDArray[np.float32]
    """1 for, -1 against, 0 for punctuation."""
    lengths: Indices
    """The number of words in each text, without punctuation."""

    def windows(self, most: int) -> tuple["Words", Indices]:
        """Cut each text into equal windows of at most `most` words; and give each window's text."""
        parts = np.maximum(1, -(-self.lengths // most))
        is_word = self.sign != 0
        before = (
            np.cumsum(is_word) - is_word - (np.cumsum(self.lengths) - self.lengths)[self.text_of]
        )
        own_parts = parts[self.text_of]
        part = np.minimum(
            before * own_parts // np.maximum(self.lengths, 1)[self.text_of], own_parts - 1
        )
        window_of = (np.cumsum(parts) - parts)[self.text_of] + part
        lengths = np.bincount(window_of[is_word], minlength=parts.sum())
        return replace(self, text_of=window_of, lengths=lengths), np.repeat(
            np.arange(len(parts)), parts
        )

    def select(self, wanted: Flags) -> "Words":
        """The words of the wanted texts, which are numbered afresh."""
        if wanted.all():
            return self
        kept = wanted[self.text_of]
        used = np.bincount(self.stem_of[kept], minlength=len(self.stems)) > 0
        return Words(
            stems=self.stems.filter(used),
            stem_of=(np.cumsum(used) - 1)[self.stem_of[kept]],
            text_of=(np.cumsum(wanted) - 1)[self.text_of[kept]],
            token_of=self.token_of[kept],
            sign=self.sign[kept],
            lengths=self.lengths[wanted],
        )


def read_words(tokens: Tokens, rules: ReadingRules) -> Words:
    scan = Scan(tokens)
    is_name = _names(scan, rules)
    merged = is_name & scan.previous(is_name)
    merged |= scan.matches(rules.before_name) & scan.following(is_name) & ~is_name
    kept = np.flatnonzero(~merged)

    stem_of_type = (
        tokens.types.replace(rules.irregular)
        .str.replace_many(list(rules.letters), list(rules.letters.values()))
        .str.replace(r"^\d[\d.,]*$", "0")
        .str.replace(rules.stem, "${1}")
        .append(pl.Series([NAME]))
    )
    stems = stem_of_type.unique().sort()
    index = stem_of_type.cast(pl.Enum(stems)).to_physical().to_numpy().astype(np.intp)
    stem_of = index[np.where(is_name, -1, tokens.type_of)[kept]]
    text_of = tokens.text_of[kept]
    is_word = scan.spread(tokens.types.str.contains(r"\w"))[kept]
    lengths = np.bincount(text_of[is_word], minlength=tokens.n_texts)
    return Words(stems, stem_of, text_of, kept, signs(scan, rules)[kept] * is_word, lengths)


def _names(scan: Scan, rules: ReadingRules) -> Flags:
    is_name = scan.spread(scan.tokens.types.is_in(rules.surnames))
    is_name |= scan.spread(scan.tokens.types.is_in(rules.first_names)) & scan.following(is_name)
    is_name |= scan.matches(rules.party_names)
    for phrases, hidden in ((rules.kept_phrases, False), (rules.hidden_phrases, True)):
        for positions in scan.phrases(phrases):
            is_name[positions] = hidden
    return is_name | (scan.matches(rules.after_name) & scan.previous(is_name))
