import re

import numpy as np
import polars as pl
import pytest
from hypothesis import given, strategies as st

from hemicycle.text.punctuation import PunctuatedSentences

SENTENCE = re.compile(r"(?s).*?(?:[^\d\s.][^\s.]{2}[.!?]\s|\d{4}\.\s|\?\s)|.+")
TEXTS = st.lists(st.text("aßé„17 \n.!?", max_size=40), max_size=4)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Es eilt. Wir handeln! Wo? Da", ["Es eilt. ", "Wir handeln! ", "Wo? ", "Da"]),
        ("Am 100. Tag, z. B. in Köln.", ["Am 100. Tag, z. B. in Köln."]),
        ("Das war 2015.\nSeither nie.", ["Das war 2015.\n", "Seither nie."]),
    ],
)
def test_ordinals_and_initials_end_no_sentence(text, expected):
    assert PunctuatedSentences(pl.Series([text])).written.to_list() == expected


@given(TEXTS, st.integers(0, 99))
def test_any_choice_of_sentences_is_joined_in_order(texts, seed):
    found = PunctuatedSentences(pl.Series(texts, dtype=pl.String))
    is_chosen = np.random.default_rng(seed).random(len(found.written)) < 0.5
    joined = found.joined(is_chosen)
    assert len(joined) == len(texts)
    for row, text in enumerate(texts):
        is_own = found.text_of == row
        assert list(filter(None, found.written.filter(is_own))) == SENTENCE.findall(text)
        assert joined[row] == "".join(found.written.filter(is_own & is_chosen))
