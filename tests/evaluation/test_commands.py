from dataclasses import replace

import polars as pl
import pytest

import hemicycle
from hemicycle.evaluation.published import on_teasers
from hemicycle.scoring.outlets import read_outlets
from samples import CATCHWORDS, LEFT, RECIPE, RIGHT


def figures(result):
    return {(test, measure): (value, n) for test, measure, value, n in result.table.rows()}


def test_evaluate_runs_every_test_on_unseen_data_only(run, toy):
    tweets = f"--tweets={toy.folder / 'tweets.csv'}"
    result = run("evaluate", "--model", toy.model, *toy.options, tweets, "--split")
    found = figures(result)
    assert found["speeches", "macro AUC"] == (pytest.approx(1, abs=0.01), 120)
    assert (
        found["speeches", "mean position, Linke"][0]
        < 0
        < found["speeches", "mean position, AfD"][0]
    )
    assert found["theses", "macro AUC"] == (pytest.approx(1, abs=0.1), 18)
    assert found["outlets", "r, leave-one-out"] == (pytest.approx(1, abs=0.1), 6)
    assert found["tweets", "top party is the author's"][0] > 0.8
    assert found["80/20 split", "parties, micro-F1, speeches"][0] > 0.8
    assert "The filter was trained on these" in result.err


def test_a_model_is_never_tested_on_its_training_period(run, toy):
    result = run("evaluate", "--bundestag", toy.folder / "protocols")
    assert result.code == 2
    assert "Train one with --until" in result.err


def test_a_pair_without_both_positions_is_wrong(run, tmp_path):
    pairs = pl.DataFrame({"left": [LEFT, RIGHT, LEFT, LEFT], "right": [RIGHT, LEFT, RECIPE, RIGHT]})
    pairs.write_csv(tmp_path / "pairs.csv")
    found = figures(run("evaluate", "--pairs", tmp_path / "pairs.csv"))
    assert found["pairs", "in the right order"] == (0.5, 4)
    assert found["statements", "status ok"] == (7 / 8, 8)
    assert found["statements", "on the right side, of those ok"] == (round(5 / 7, 4), 7)


def test_teasers_are_compared_with_their_own_outlets_full_texts(toy):
    left, right = (f"Wir sind für {a} und auch für {b} und {c}. " for a, b, c in CATCHWORDS[::5])
    rows = [("a", "teaser", left), ("a", "full", right), ("b", "teaser", left), ("b", "full", left)]
    table = pl.DataFrame(rows * 10, schema=["outlet", "kind", "text"], orient="row")
    model = replace(hemicycle.load_model(toy.model), filter=None)
    first, second = hemicycle.score([left, right], model=model)["position"]
    gap, noise = on_teasers(model, read_outlets(table))
    assert (gap.value, gap.n) == (pytest.approx((second - first) / 2), 2)
    assert noise.value == pytest.approx(0)


def test_the_filter_is_tested_on_new_texts(run, tmp_path):
    labelled = pl.DataFrame({"text": [LEFT, RIGHT, RECIPE], "political": ["ja", "nein", "nein"]})
    labelled.write_csv(tmp_path / "labelled.csv")
    found = figures(run("evaluate", "--political", tmp_path / "labelled.csv"))
    assert found["filter", "F1 on unseen texts"] == (round(2 / 3, 4), 3)


def test_calibrated_angles_can_be_scored_with(run, toy, tmp_path):
    news, angles = toy.folder / "news.csv", tmp_path / "angles.json"
    ratings = f"--ratings={toy.folder / 'ratings.csv'}"
    fitted = run("calibrate", news, ratings, "--model", toy.model, "--max-shift", 0.1, "-o", angles)
    assert "Leave-one-out: MAE" in fitted.err
    means = run("score", news, "--by", "outlet", "--model", toy.model, "--angles", angles).table
    both = means.join(fitted.table, on="outlet").filter(pl.col("n_distinct") == pl.col("n_scored"))
    assert len(both) > 3
    assert both["position"].to_list() == pytest.approx(both["after"].to_list(), abs=1e-4)


def test_calibration_needs_rated_outlets(run, toy):
    assert "found 0" in run("calibrate", toy.folder / "news.csv").err


def test_the_shipped_model_keeps_its_figures_on_the_test_sets(run, shared):
    names = {"outlets": "news.parquet", "tweets": "posts.parquet", "pairs": "opposed_pairs.csv"}
    found = figures(run("evaluate", *(f"--{o}={shared / 'german' / n}" for o, n in names.items())))
    assert found["outlets", "MAE, leave-one-out"][0] <= 0.14
    assert found["outlets", "r, leave-one-out"][0] >= 0.89
    assert found["tweets", "pass the filter"][0] >= 0.70
    assert found["tweets", "top party is the author's"][0] >= 0.38
    assert found["pairs", "in the right order"][0] >= 0.80
    assert found["statements", "status ok"][0] >= 0.25
    assert found["statements", "on the right side, of those ok"][0] >= 0.85


def test_accurate_tells_for_from_against():
    left = ["Wir brauchen ein Tempolimit.", "Die Vermögensteuer soll wieder erhoben werden."]
    right = ["Ein Tempolimit wäre Unsinn.", "Die Vermögensteuer soll nicht wieder erhoben werden."]
    long = f"{LEFT} {RIGHT} " * 6
    found = hemicycle.score([*left, *right, long], model="accurate")
    assert found["position"][:4].sign().to_list() == [-1, -1, 1, 1]
    assert found["afd"][4] == hemicycle.score(long)["afd"][0]
    # Rarer wordings may be beyond it, but then it must not name the wrong side.
    rare = ["Ein Tempolimit ist überfällig.", "Die Vermögensteuer darf niemals zurückkommen."]
    found = hemicycle.score(rare, model="accurate").with_columns(side=pl.Series([-1, 1]))
    assert found.filter(pl.col("position").sign() != pl.col("side"), status="ok").is_empty()


def test_accurate_keeps_its_figures_on_the_pairs(run, shared):
    pairs = shared / "german" / "opposed_pairs.csv"
    found = figures(run("evaluate", "--model=accurate", "--pairs", pairs))
    assert found["pairs", "in the right order"][0] >= 0.90
    assert found["statements", "status ok"][0] >= 0.60
    assert found["statements", "on the right side, of those ok"][0] >= 0.85
