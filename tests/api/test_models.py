"""No model ever stands in for the one that made some scores."""

from pathlib import Path

import polars as pl
import pytest

import hemicycle
from hemicycle import HemicycleError
from hemicycle.report import charts
from pages import ROOT
from samples import LEFT, RIGHT

HARBOUR = ROOT / "examples" / "harbour"


@pytest.fixture(scope="module")
def harbour(tmp_path_factory):
    statements = pl.read_csv(HARBOUR / "statements.csv")
    folder = tmp_path_factory.mktemp("models") / "harbour"
    model = hemicycle.train(
        folder, labelled=statements.to_pandas(), parties=HARBOUR / "parties.toml"
    )
    return model, hemicycle.score(statements, model=model)


def test_another_models_scores_are_summarised_as_they_are(harbour):
    model, scores = harbour
    found = hemicycle.summarise(scores, "party").sort("party")
    expected = scores.group_by("party").agg(pl.col("position", *model.angles).mean()).sort("party")
    assert found["n_scored"].sum() == scores["position"].count() > 30
    assert found.columns[6:-6] == model.system.keys
    assert found.select(expected.columns[1:]).to_numpy() == pytest.approx(
        expected.drop("party").to_numpy(), abs=1e-6
    )
    with pytest.raises(HemicycleError, match="another model"):
        hemicycle.summarise(scores, model="fast")


@pytest.mark.parametrize(
    "kept", [["position"], ["position", "status"], ["text", "position", "status"]]
)
def test_scores_that_lost_columns_are_not_scored_again(kept):
    scores = hemicycle.score([LEFT, RIGHT], angles="paper")
    found = hemicycle.summarise(scores.select(kept))
    assert found["position"].item() == pytest.approx(scores["position"].mean(), abs=1e-6)
    assert abs(found["position"].item() - hemicycle.summarise(scores["text"])["position"][0]) > 1e-3


def test_a_users_own_positions_are_not_taken_for_scores():
    expected = hemicycle.summarise([LEFT, RIGHT])
    ranked = pl.DataFrame({"text": [LEFT, RIGHT], "position": [1, 2]})
    assert hemicycle.summarise(ranked).equals(expected)
    rated = ranked.with_columns(position=pl.Series([0.9, 0.8]))
    with pytest.raises(HemicycleError, match="`model=`"):
        hemicycle.summarise(rated)
    assert hemicycle.summarise(rated, model="fast").equals(expected)


def test_a_report_or_chart_is_refused_the_wrong_model(harbour):
    model, scores = harbour
    for draw in (hemicycle.make_report, charts.half_circle):
        with pytest.raises(HemicycleError, match="another model"):
            draw(scores)
    assert "model “harbour”" in hemicycle.make_report(scores, model=model).methods
    # The same parties and angles, but other weights.
    other = hemicycle.load_model(ROOT / "tests" / "formats" / "model-v1", angles="paper")
    with pytest.raises(HemicycleError, match="another model"):
        hemicycle.make_report(hemicycle.score([LEFT, RIGHT], model=other, min_political=0))


def test_a_report_names_the_angles_that_were_used():
    scores = hemicycle.score([LEFT, RIGHT], angles="paper")
    assert "SPD -0.60" in hemicycle.make_report(scores).methods


def test_a_contrast_drops_the_stop_words_of_the_texts_own_language():
    texts = ["The wages of the workers must rise."] * 5 + ["Cut taxes now, cut spending."] * 5
    scores = pl.DataFrame({"text": texts, "position": [-0.8] * 5 + [0.8] * 5})
    terms = set(hemicycle.contrast(scores, (-1, 0))["term"])
    assert ("wages" in terms, "the" in terms) == (True, False)


def test_every_listed_model_loads_by_its_name():
    for name, task, language in hemicycle.list_models().select("model", "task", "language").rows():
        if task == "topics":
            found = hemicycle.code_topics("Europa", model=name, language=language.split()[0])
            assert found["status"].item() == "ok"
        elif name == "multilingual":
            assert list(hemicycle.load_model(name).settings.languages) == language.split()
        else:
            assert hemicycle.load_model(name).system.language == language


def test_the_name_of_a_file_is_not_scored_as_a_text():
    path = ROOT / "examples" / "commentaries.csv"
    with pytest.raises(HemicycleError, match="name of a file"):
        hemicycle.score(str(path))
    assert len(hemicycle.score(Path(path))) == 18
