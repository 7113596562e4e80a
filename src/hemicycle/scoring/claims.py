"""Short texts whose position shows only their subject: plain facts, and verdicts on a name."""

from typing import Self

import numpy as np
import polars as pl

from hemicycle.arrays import BoolArray
from hemicycle.models.linear.reading import Words
from hemicycle.models.linear.rules import Patterns
from hemicycle.records import Record, read_record
from hemicycle.resources import RESOURCES
from hemicycle.text.words import clean

_WORDS_A_HINT = 20


class ClaimRules(Record):
    """See `german_claims.toml`."""

    opinions: Patterns
    hints: Patterns
    reports: Patterns
    fact_words: int = 60
    """In a longer report, the choice of facts and words does show a side."""
    name_words: int = 12
    """So short a text with a name is for or against that name, which the classifier cannot see."""

    @classmethod
    def of(cls, language: str) -> Self | None:
        path = RESOURCES / "languages/german_claims.toml"
        return read_record(cls, path) if language == "de" else None

    def takes_no_side(self, texts: pl.Series, words: Words, wanted: BoolArray) -> BoolArray:
        found = np.zeros(len(texts), dtype=bool)
        if len(short := np.flatnonzero(wanted & (words.lengths <= self.fact_words))):
            found[short] = ~self.is_claim(texts.gather(short))
        for text in np.flatnonzero(wanted & (words.lengths <= self.name_words)):
            found[text] |= 0 in words.stem_of[words.bounds[text] : words.bounds[text + 1]]
        return found

    def is_claim(self, texts: pl.Series) -> BoolArray:
        """Whether each text demands or judges something."""
        tokens = clean(texts).str.to_lowercase().str.extract_all(r"\d+,\d+|\w+|[!?#]")
        plain = tokens.list.join(" ")
        opinions, hints, reports = (
            plain.str.count_matches(f"(?:^| )(?:{'|'.join(patterns)})(?: |$)")
            for patterns in (self.opinions, self.hints, self.reports)
        )
        is_hinted = hints > tokens.list.len() // _WORDS_A_HINT
        return ((opinions > 0) | (is_hinted & (reports == 0))).to_numpy()
