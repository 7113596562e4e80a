"""The compiled loops against plain statements of what they compute."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from hypothesis import given, strategies as st

import hemicycle
from hemicycle import compiling
from hemicycle.io import limits
from hemicycle.models.linear.features import design_of
from hemicycle.scoring.scorer import Scorer
from hemicycle.text.numbering import KeyIndex
from hemicycle.text.tokens import Tokeniser
from hemicycle.text.words import TokenRules, clean
from samples import LEFT, RECIPE, RIGHT

pieces = [
    *"aÄß1½.,:!@<>/ \n\t\xa0\xad\u0308\x00😀",
    *[
        "innen",
        "<a href='x y'>",
        "https://a.de/b",
        "&amp;",
        "ﬁ",
        "Bürger",
        "*",
        "·ne",
        "l'",
        "工资",
        "\u200c",
    ],
]
messy_texts = st.lists(st.sampled_from(pieces), max_size=12).map("".join)
prose = st.lists(st.sampled_from(f"{LEFT} {RIGHT} {RECIPE} SPD Qxzyvwort".split())).map(" ".join)


@given(st.lists(st.lists(st.integers(0, 2**64 - 1) | st.integers(0, 5))))
def test_keys_are_numbered_as_a_dictionary_would(batches):
    numbering, plain = KeyIndex(), {}
    for keys in [*batches, list(range(700))]:
        numbers, _ = numbering.number(np.array(keys, dtype=np.uint64))
        assert numbers.tolist() == [plain.setdefault(key, len(plain)) for key in keys]


@given(st.lists(st.lists(messy_texts, max_size=4), max_size=3), st.sampled_from([1, 2]))
def test_remembered_forms_give_the_tokens_of_the_whole_text(batches, version):
    rules = TokenRules(version=version)
    tokenise = Tokeniser(rules)
    for texts in batches:
        tokens = tokenise(texts)
        # A text with a tag is cleaned as a whole first.
        cleaned = clean([clean([text])[0] if "<" in text else text for text in texts])
        expected = rules.split_lower(cleaned).to_list()
        assert np.diff(tokens.bounds).tolist() == list(map(len, expected))
        assert tokens.types.gather(tokens.type_of).to_list() == [t for row in expected for t in row]


@given(st.lists(prose, min_size=1, max_size=3))
def test_scoring_sums_what_training_fitted(texts):
    model = hemicycle.load_model()
    words = model.parties.read(texts)
    for expert in (*model.parties.experts, *model.filter.experts):
        design = design_of(expert.vocabulary, words)
        fitted = design.terms @ (design.expansion @ expert.weights) + expert.bias
        assert expert.logits(words, np.arange(len(texts))) == pytest.approx(fitted, abs=1e-4)


@given(st.lists(prose, min_size=1, max_size=3))
def test_the_words_pulls_add_up_to_the_logits_of_each_text(texts):
    classifier = replace(hemicycle.load_model().parties, window_words=7)
    words = classifier.read(texts)
    slopes = np.random.default_rng(0).normal(size=(len(texts), len(classifier.labels)))
    sums = np.bincount(words.text_of, classifier.pulls(words, slopes), len(texts))
    change = classifier.logits(words) - classifier.biases(words)
    assert sums == pytest.approx((change * slopes).sum(axis=1), abs=1e-6)


@pytest.mark.parametrize("model", ["fast", "multilingual"])
def test_a_text_is_explained_in_a_batch_as_it_is_alone(model):
    texts = [None, LEFT, RECIPE, f"Die SPD irrt. {RIGHT} {LEFT}", "", RIGHT.upper(), RIGHT]
    alone = pl.concat(hemicycle.score([text], model=model, explain=True) for text in texts)
    pulls = "^.*_(words|sentences)$"
    together = hemicycle.score(texts, model=model, explain=True)
    assert together.select(pulls).equals(alone.select(pulls))
    assert together["left_words"][1]
    assert together["left_words"][2] is None


def test_python_and_machine_code_agree_to_the_last_bit(monkeypatch):
    classifier = hemicycle.load_model().parties
    texts = [LEFT, f"Die CDU/CSU-Fraktion will nicht, dass das so bleibt. {RIGHT}" * 4]
    results = []
    for call in (
        lambda self, *arguments: np.errstate(over="ignore")(self._loop)(*arguments),
        lambda self, *arguments: compiling._compile(self._loop)(*arguments),
    ):
        monkeypatch.setattr(compiling.compiled, "__call__", call)
        results.append(classifier.probabilities(classifier.read(texts)).tolist())
    assert results[0] == results[1]


def test_batches_threads_and_forgetting_change_no_score(monkeypatch):
    texts = [LEFT, None, RECIPE, RIGHT, f"{RIGHT} {LEFT}"] * 8
    alone = pl.concat(hemicycle.score([text]) for text in texts[:5])
    monkeypatch.setattr(limits, "BATCH_BYTES", 500)
    monkeypatch.setattr("hemicycle.scoring.scorer._REMEMBERED_FORMS", 60)
    assert hemicycle.score(texts).equals(pl.concat([alone] * 8))


def test_tables_that_an_interruption_left_half_done_are_never_used(monkeypatch):
    def interrupted(*_):
        raise KeyboardInterrupt

    tokenise, scorer = Tokeniser(), Scorer(hemicycle.load_model(), 0.8)
    texts = pl.Series([LEFT])
    with monkeypatch.context() as patch:
        patch.setattr(Tokeniser, "_learn", interrupted)
        for user in (tokenise, scorer):
            with pytest.raises(KeyboardInterrupt):
                user(texts)
    with pytest.raises(KeyboardInterrupt):
        tokenise(texts)
    assert scorer(texts)["position"].equals(hemicycle.score(LEFT)["position"])
