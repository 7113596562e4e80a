"""Every workflow on every dimension."""

import pickle
from datetime import date

import numpy as np
import polars as pl
import pytest
from hypothesis import given, strategies as st
from polars.testing import assert_frame_equal

import hemicycle
from hemicycle import HemicycleError
from hemicycle.scoring.dimensions import DIMENSIONS, parse_dimensions
from hemicycle.scoring.measures import measure_of
from hemicycle.scoring.task import ScoringOptions, ScoringTask
from programmes import FURTHER, LEFT, RIGHT, speeches

SPEECHES = speeches("en", "es")


@pytest.fixture(scope="module")
def scores():
    return hemicycle.score(SPEECHES, dimensions="all")


@pytest.fixture(scope="module")
def model():
    return hemicycle.load_model("multilingual")


def margin(model, dimension, language):
    return model.margins(dimension, pl.Series([language]))[0]


def invented(party="A", language="en", n=60, position=0.0, economic=0.0, **more):
    """Scores without texts. Every second one says nothing on the economy."""
    noise = np.linspace(-0.05, 0.05, n)
    values = [economic + own if at % 2 else None for at, own in enumerate(noise)]
    columns = {"party": party, **more, "language": language, "position": position + noise}
    return pl.DataFrame(columns | {"economic": values, "status": "ok"})


@given(st.lists(st.sampled_from(DIMENSIONS)))
def test_dimensions_come_in_one_order_however_they_are_written(names):
    expected = tuple(name for name in DIMENSIONS if name in ("position", *names))
    assert parse_dimensions(names) == parse_dimensions(" , ".join(names).upper()) == expected
    assert parse_dimensions([*names, "all"]) == DIMENSIONS


def test_the_columns_are_those_asked_for(scores):
    assert scores.columns[4:13] == ["language", "political", *DIMENSIONS, "status"]
    some = hemicycle.score(SPEECHES.to_pandas(), dimensions=["eu", "economic"])
    assert list(some.columns[6:10]) == ["position", "economic", "eu", "status"]


def test_files_texts_and_scores_give_the_same_groups(scores, run, tmp_path):
    SPEECHES.write_csv(path := tmp_path / "speeches.csv")
    groups = hemicycle.summarise(scores, "party")
    assert groups["party"].to_list() == ["Reds", "Blues"]
    assert_frame_equal(groups, hemicycle.summarise(SPEECHES, "party", dimensions="all"))
    assert_frame_equal(groups, run("score", path, "--by", "party", "--dimensions", "all").table)
    for name in FURTHER:
        assert groups[name][0] < groups[name][1]
        assert groups[f"{name}_n"].sum() == scores[name].count()
    found = run("compare", path, "--by", "party", "--dimensions", "all").table
    assert_frame_equal(found, hemicycle.compare(scores, "party"))


def test_a_dimension_counts_its_own_texts_and_has_its_own_error(model):
    table = invented(economic=0.3)
    row = hemicycle.summarise(table, "party").row(0, named=True)
    assert (row["n_scored"], row["economic_n"]) == (60, 30)
    assert row["economic"] == pytest.approx(table["economic"].mean(), abs=1e-6)
    alone = table.select(position="economic").drop_nulls()
    sampling = row["economic"] - hemicycle.summarise(alone)["sampling_low"].item()
    expected = np.hypot(sampling, margin(model, "economic", "en"))
    assert row["economic"] - row["economic_low"] == pytest.approx(expected, abs=1e-5)


def test_a_language_that_was_not_validated_has_wider_intervals():
    table = pl.concat([invented("A", "en"), invented("B", "xx")])
    groups = hemicycle.summarise(table, "party").sort("party")
    for high in ("high", "economic_high"):
        assert groups[high][0] < groups[high][1]


def test_authors_widen_a_dimensions_interval():
    table = invented(author=["x"] * 20 + ["y"] * 20 + ["z"] * 20)
    by_author, singly = (hemicycle.summarise(table, unit=unit) for unit in (None, "none"))
    assert by_author["economic_high"].item() > singly["economic_high"].item()


def test_copies_count_once_on_a_dimension(scores):
    again = pl.concat([scores, *[scores.drop_nulls("economic")[:1]] * 30])
    once, often = (hemicycle.summarise(own, "party") for own in (scores, again))
    assert_frame_equal(*(own.select("^economic(_low|_high)?$") for own in (once, often)))


def test_a_value_without_a_position_does_not_count():
    table = invented().with_columns(position=pl.when(pl.col("position") > 0).then("position"))
    assert hemicycle.summarise(table)["economic_n"].item() == 15


def test_no_texts_still_give_every_column():
    row = hemicycle.summarise([], dimensions="eu").row(0, named=True)
    assert (row["eu"], row["eu_low"], row["eu_n"]) == (None, None, 0)


def test_a_users_own_column_is_no_dimension_and_a_missing_one_is_refused():
    rated = hemicycle.score(SPEECHES.with_columns(economic=0.5))
    assert "economic" not in hemicycle.summarise(rated).columns
    with pytest.raises(HemicycleError, match="`dimensions='eu'`"):
        hemicycle.summarise(rated, dimensions="eu")


def test_each_dimension_is_flagged_by_its_own_side():
    months = [invented(economic=0.9, date=date(2024, month, 1)) for month in (1, 2, 3)]
    found = hemicycle.summarise(pl.concat(months), every="month", window=2, flag=0.05, periods=2)
    assert found["economic_n"].to_list() == [30, 60, 60]
    assert found["economic_flag"].to_list() == [None, "market", "market"]
    assert not found["flag"].count()


def test_a_comparison_has_rows_for_each_dimension_and_speaks_of_its_poles(model):
    table = pl.concat([invented("A", economic=0.9), invented("B", n=80, economic=-0.9)])
    found = hemicycle.compare(table, "party", adjust="none")
    assert found.select("party", "dimension", "n").rows() == [
        *(("A", "position", 60), ("B", "position", 80)),
        *(("A", "economic", 30), ("B", "economic", 40)),
    ]
    assert "no clear difference" in found["sentence"][0]
    said = "Economy: Over all texts, A stands further towards the market than B (+1.80"
    assert found["sentence"][2].startswith(said)
    row = found.row(2, named=True)
    sampling, own = row["difference"] - row["sampling_low"], margin(model, "economic", "en")
    expected = np.hypot(sampling, np.sqrt(2) * own)
    assert row["difference"] - row["low"] == pytest.approx(expected, abs=1e-5)
    alone = hemicycle.compare(table, "party", adjust="none", dimensions="position")
    assert alone.equals(found[:2].drop("dimension"))


def test_the_models_error_cancels_over_time_only_in_the_same_language():
    def beyond_sampling(language):
        years = [invented(year=2020), invented(language=language, year=2024)]
        row = hemicycle.compare(pl.concat(years), "year", adjust="none").row(0, named=True)
        return row["high"] - row["sampling_high"]

    assert beyond_sampling("en") == pytest.approx(0, abs=1e-5)
    assert beyond_sampling("fr") > 0.02


def test_an_explanation_adds_up_on_each_dimension():
    text = f"{LEFT['en'][0]} {RIGHT['en'][2]}"
    row = hemicycle.score(text, dimensions="all", explain=True).row(0, named=True)
    found = hemicycle.explain(text, dimensions="all")
    assert list(found.dimensions) == [name for name in FURTHER if row[name] is not None]
    for name, own in {"position": found, **found.dimensions}.items():
        assert own.baseline + own.sentences["pull"].sum() == pytest.approx(row[name], abs=1e-4)
    assert LEFT["en"][0] in row["economic_state_sentences"]
    assert RIGHT["en"][2] in row["immigration_restrictive_sentences"]


def test_a_terminal_shows_dimensions_and_their_pulls(run):
    out = run(
        "score", "-t", RIGHT["es"][2], "--dimensions=immigration", "--explain", terminal=True
    ).out
    assert "immigration" in out.splitlines()[0]
    assert "Immigration: sentences pulling towards restriction" in out


def test_a_contrast_takes_the_band_on_each_dimension_and_keeps_languages_apart():
    rows = [
        ("en", "The mills need wages.", -0.8, 0.8),
        ("en", "The mills need profits.", 0.8, -0.8),
    ]
    rows += [("es", "Los molinos piden beneficios.", 0.8, -0.8)] * 3
    scores = pl.DataFrame(rows * 5, ["language", "text", "position", "economic"], orient="row")
    found = hemicycle.contrast(scores, (0.5, 1))
    assert found.select("dimension", "term").rows() == [
        ("position", "profits"),
        ("economic", "wages"),
    ]


def test_the_command_line_contrasts_as_python_does(scores, run, tmp_path):
    SPEECHES.write_csv(path := tmp_path / "speeches.csv")
    found = run("score", path, "--dimensions", "all", "--between", 0, 1, "--contrast").table
    assert_frame_equal(found, hemicycle.contrast(scores, (0, 1)))
    assert found["dimension"].unique(maintain_order=True).to_list() == list(DIMENSIONS)


def test_a_worker_gets_the_models_name_and_the_dimensions(model):
    task = ScoringTask(measure_of(model, "eu"), ScoringOptions(for_groups=True))
    assert len(sent := pickle.dumps(task)) < 2000
    assert pickle.loads(sent)(SPEECHES["text"]).equals(task(SPEECHES["text"]))
    assert repr(task) != repr(ScoringTask(measure_of(model), ScoringOptions(for_groups=True)))


@pytest.mark.parametrize(
    ("language", "settings"),
    [("de", {}), ("es", {"model": "multilingual", "dimension": "immigration"})],
)
def test_the_scaling_method_has_the_intervals_of_groups(language, settings):
    table = speeches(language).drop("speaker")
    table = pl.concat([table, *[table[1]] * 5])
    name = settings.get("dimension", "position")
    groups = hemicycle.summarise(table, "party", dimensions=name).sort("party")
    found = hemicycle.scale("score", table, by="party", **settings).sort("id")
    ends = ("low", "high") if name == "position" else (f"{name}_low", f"{name}_high")
    scaled = found.select(pl.col("position", "low", "high").clip(-1, 1)).to_numpy()
    assert scaled == pytest.approx(groups.select(name, *ends).to_numpy(), abs=1e-5)
