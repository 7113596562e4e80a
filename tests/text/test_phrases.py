"""Patterns and phrases among tokens, and compounds as a step of the preprocessing."""

import json
from fnmatch import fnmatchcase

import polars as pl
import pytest
from hypothesis import given, settings, strategies as st

import hemicycle
from hemicycle.sweeps.plan import make_plan
from hemicycle.text.phrases import PhraseFinder
from hemicycle.text.preprocessing import Preprocessing, count_terms
from hemicycle.text.tokens import Tokeniser

TEXTS = [
    "Die Freien Wähler wollen das Recht auf Arbeit, am 1. Mai. Freie",
    "Wähler und freie Wähler wollen Recht und Arbeit, die CDU/CSU nicht.",
]


def counts(texts=TEXTS, **steps):
    found = count_terms(pl.Series(texts), Preprocessing(language="de", **steps))
    assert found.terms.is_unique().all()
    return dict(zip(found.terms, found.frequencies, strict=True))


def words(letters, most):
    return st.lists(st.text(letters, min_size=1, max_size=3), min_size=1, max_size=most)


@settings(max_examples=30, derandomize=True, deadline=None)
@given(st.lists(words("ab", 8), min_size=1, max_size=3), st.lists(words("ab*?", 3), max_size=4))
def test_it_finds_what_a_plain_search_finds(texts, phrases):
    tokenise, find = Tokeniser(), PhraseFinder(phrases, lambda words: words)
    for batch in (texts[:1], texts):  # The second has new types.
        tokens = tokenise([" ".join(text) for text in batch])
        expected = [
            (number, first + at, len(phrase))
            for number, phrase in enumerate(phrases)
            for first, text in zip(tokens.bounds, batch, strict=False)
            for at in range(len(text) - len(phrase) + 1)
            if all(map(fnmatchcase, text[at:], phrase))
        ]
        found = find(tokens)
        assert sorted(zip(found.phrase, found.start, found.length, strict=True)) == sorted(expected)


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        ({"compounds": ["frei* Wähler"]}, {"freien_wähler": 1, "freie_wähler": 1}),
        ({"compounds": ["wählern_wollen"], "stem": True}, {"wahl_woll": 2}),
        ({"compounds": ["Recht auf Arbeit"], "stop_words": True}, {"recht_auf_arbeit": 1}),
        ({"compounds": ["recht auf", "auf arbeit"]}, {"recht_auf_arbeit": 1}),
        ({"compounds": ["CDU/CSU", "1. Mai"], "numbers": False}, {"cdu_csu": 1, "1_mai": 1}),
        ({"compounds": ["freie wähler"], "remove": ["wähler"]}, {"freie_wähler": 1}),
        ({"compounds": ["freie wähler"], "remove": ["freie wähler"]}, {}),
        ({"compounds": ["arbeit *"]}, {}),
        ({"compounds": ["arbeit *"], "preset": "quanteda"}, {"arbeit_am": 1, "arbeit_die": 1}),
    ],
)
def test_which_compounds_are_made(steps, expected):
    assert {term: n for term, n in counts(**steps).items() if "_" in term} == expected


def test_a_compound_takes_the_place_of_its_words():
    found = counts(compounds=["frei* wähler"])
    assert (found["wähler"], found["freie"], "freien" in found) == (1, 1, False)


def test_a_compound_and_an_ngram_of_one_name_are_one_term():
    texts = ["Recht Arbeit. Recht auf Arbeit."]
    assert counts(texts, compounds=["recht arbeit"], ngrams=2, stop_words=True)["recht_arbeit"] == 2


def test_a_saved_scale_joins_the_words_of_new_texts(tmp_path):
    poles = {"left": 1, "right": 2, "language": "de"}
    chosen = "cdu csu,rote socken,recht"
    fitted = hemicycle.fit_scale("wordscores", TEXTS, compounds=chosen, save=tmp_path, **poles)
    assert "In `compounds=`, nothing matched 'rote socken', 'recht'." in fitted.provenance.notes
    assert hemicycle.place(tmp_path, ["CDU CSU"])["position"].item() == 1
    with pytest.raises(hemicycle.HemicycleError, match="Compounds need the texts"):
        hemicycle.fit_scale("ca", pl.DataFrame({"a": [1, 2], "b": [2, 1]}), compounds=chosen)


def test_unused_compounds_leave_no_trace_in_what_names_a_stored_run(tmp_path):
    pl.DataFrame({"party": ["a", "b"], "text": TEXTS}).write_csv(tmp_path / "texts.csv")
    (tmp_path / "grid.toml").write_text(
        '[corpora.a]\npath = "texts.csv"\n[methods.ca]\ncompounds = [[], ["cdu csu"]]'
    )
    plain, joined = make_plan(tmp_path / "grid.toml").runs
    assert "compounds" not in json.dumps([plain.settings, Preprocessing().model_dump()])
    assert joined.settings["compounds"] == ("cdu csu",)
