from dataclasses import replace

import polars as pl
import pytest

import hemicycle
from hemicycle.evaluation.names import on_party_names


@pytest.fixture(params=["fast", "accurate"])
def model(request):
    return hemicycle.load_model(request.param)


def without_rules(model, *names):
    rules = model.parties.rules.model_copy(update=dict.fromkeys(names, ()))
    return replace(model, parties=replace(model.parties, rules=rules))


def test_party_names_move_a_sentence_only_if_they_are_not_hidden(model):
    hidden, _ = on_party_names(model)
    shown, _ = on_party_names(without_rules(model, "party_names", "hidden_phrases"))
    assert hidden.value < 0.05
    assert shown.value > 0.5


@pytest.mark.parametrize(
    ("sentence", "names"),
    [
        ("{} stellt den Antrag vor.", ["Gregor Gysi", "Olaf Scholz", "Alice Weidel", "Habeck"]),
        ("{} Rede beginnt um neun Uhr.", ["Gysis", "Habecks", "Lindners", "Merz’"]),
    ],
)
def test_speakers_names_move_a_sentence_only_if_they_are_not_hidden(sentence, names):
    def shift(model):
        texts = [sentence.format(name) for name in names]
        positions = hemicycle.score(texts, model=model, min_political=0)["position"]
        return positions.max() - positions.min()

    model = hemicycle.load_model()
    assert shift(model) < 0.001
    assert shift(without_rules(model, "surnames", "first_names")) > 0.02


def test_evaluate_reports_the_shift_from_names_that_the_model_does_not_hide():
    pairs = {"left": ["Wir brauchen ein Tempolimit."], "right": ["Ein Tempolimit wäre Unsinn."]}
    table = hemicycle.evaluate(pairs=pl.DataFrame(pairs))
    assert table.filter(test="party names")["n"].item() == 24
    assert 0 < table.filter(test="politicians' names")["value"].item() < 0.3
