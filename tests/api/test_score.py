import cmath
import unicodedata
from datetime import date

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, strategies as st
from scipy import stats

import hemicycle
from hemicycle import HemicycleError
from samples import ENGLISH, LEFT, PARTIES, RECIPE, RIGHT

NEUTRAL = "Der Bundestag hat am Donnerstag über den Haushalt beraten."
SCORE_COLUMNS = ["political", *PARTIES, "position", "status"]
SCORE_COLUMNS += ["quoted_share", "own_position", "quoted_position"]


def position(text, **options):
    return hemicycle.score(text, **options)["position"][0]


def test_every_row_comes_back_with_its_status():
    texts = [LEFT, RIGHT, NEUTRAL, RECIPE, ENGLISH, "Налоги нужно снизить.", " \n", None, "12 !"]
    scores = hemicycle.score(texts)
    assert scores.columns == ["text", *SCORE_COLUMNS]
    assert scores["status"].to_list() == [
        *("ok", "ok", "uncertain", "not_political"),
        *["other_language"] * 2,
        *["empty"] * 3,
    ]
    assert scores["position"][0] < -0.5 < 0.5 < scores["position"][1]
    assert scores["position"].is_null().to_list() == [False] * 3 + [True] * 6


@pytest.mark.parametrize("texts", [[], [RECIPE], [None]])
def test_nothing_to_place_still_gives_a_table(texts):
    assert hemicycle.score(texts, explain=True).shape == (len(texts), 17)
    assert hemicycle.summarise(texts).select("n", "n_scored", "position").row(0) == (
        len(texts),
        0,
        None,
    )


def test_the_position_is_the_direction_of_the_summed_party_vectors():
    angles = dict(zip(PARTIES, [-1, -0.724, -0.598, 0, 0.421, 1], strict=True))
    for row in hemicycle.score([LEFT, RIGHT, NEUTRAL], angles="paper").iter_rows(named=True):
        total = sum(cmath.rect(row[party], angle * cmath.pi / 2) for party, angle in angles.items())
        assert row["position"] == pytest.approx(cmath.phase(total) / (cmath.pi / 2), abs=1e-4)


POOL = [
    LEFT,
    RIGHT,
    NEUTRAL,
    RECIPE,
    ENGLISH,
    "",
    "Wir wollen das nicht",
    "Union",
    (LEFT + RIGHT) * 50,
]


@given(st.lists(st.sampled_from(POOL), min_size=2, max_size=5))
def test_a_row_does_not_depend_on_its_neighbours(texts):
    assert hemicycle.score(texts, model="fast").row(-1) == hemicycle.score(
        texts[-1], model="fast"
    ).row(0)


@given(st.text(max_size=40))
def test_any_text_gets_a_status_and_an_explanation_that_adds_up(text):
    row = hemicycle.score(f"{text} {LEFT}", model="fast", min_political=0).row(0, named=True)
    if row["status"] != "other_language":
        explanation = hemicycle.explain(f"{text} {LEFT}", min_political=0)
        total = explanation.baseline + explanation.sentences["pull"].sum()
        assert total == pytest.approx(row["position"], abs=1e-4)


def test_the_end_of_a_long_text_counts_as_much_as_its_beginning():
    opening, rest = f"{LEFT} " * 40, f"{RIGHT} " * 400
    assert position(opening + rest) > 0.5
    assert position(opening + rest) == pytest.approx(position(rest + opening), abs=0.02)


@pytest.mark.parametrize(
    "variant",
    [
        unicodedata.normalize("NFD", LEFT),
        LEFT.replace(" ", "\r\n").replace("Steuern", "Steu\xadern"),
        f"<p>{LEFT}</p> https://example.org/afd @jemand",
        LEFT.upper(),
        f"{LEFT} 👍",
    ],
)
def test_how_a_text_is_typed_does_not_move_it(variant):
    assert position(variant) == position(LEFT)


def test_a_text_that_both_ends_approve_of_names_no_side():
    row = hemicycle.score(f"{LEFT} {RIGHT} " * 60).row(0, named=True)
    assert min(row["linke"], row["afd"]) > 0.3
    assert row["status"] == "uncertain"


def test_half_an_emoji_is_no_obstacle():
    assert position(f"{LEFT} \ud83d") == pytest.approx(position(LEFT), abs=0.05)


def test_for_and_against_fall_on_different_sides():
    demand = "Die Erbschaftsteuer für große Vermögen soll {} werden."
    assert position(demand.format("erhöht")) < 0 < position(demand.format("abgeschafft"))


@pytest.mark.parametrize("text", [f"{LEFT} {RIGHT}", f"{LEFT} {RIGHT} " * 60, "Kein Tempolimit!"])
def test_pulls_add_up_to_the_position(text):
    explanation = hemicycle.explain(text, min_political=0)
    for pulls in (explanation.words["pull"], explanation.sentences["pull"]):
        assert explanation.baseline + pulls.sum() == pytest.approx(
            position(text, min_political=0), abs=1e-4
        )


def test_explanations_point_at_the_right_parts():
    explanation = hemicycle.explain(f"{LEFT} {RIGHT} Das sagt die SPD.")
    assert np.sign(explanation.sentences["pull"][:4]).to_list() == [-1, -1, 1, 1]
    pulls = dict(explanation.words.select("word", "pull").rows())
    assert pulls["Vermögensteuer"] < 0 < pulls["Illegale"]
    assert "[name]" in pulls
    with pytest.raises(HemicycleError, match="not_political"):
        hemicycle.explain(RECIPE)


def test_pandas_in_gives_pandas_out_with_its_index():
    frame = pd.DataFrame(
        {"Text": [LEFT, np.nan, RIGHT], "position": [1, 2, 3], "blatt": ["a", None, "a"], 7: 0},
        index=[9, 9, 4],
    )
    scores = hemicycle.score(frame)
    assert list(scores.columns) == ["Text", "input_position", "blatt", 7, *SCORE_COLUMNS]
    assert scores.index.tolist() == [9, 9, 4]
    assert scores["status"].tolist() == ["ok", "empty", "ok"]
    assert list(frame.columns) == ["Text", "position", "blatt", 7]
    summary = hemicycle.summarise(scores, by="blatt")
    assert isinstance(summary, pd.DataFrame)
    assert summary["n_scored"].tolist() == [2, 0]


def scored(positions, **columns):
    parties = dict.fromkeys(PARTIES, 0.5)
    return pl.DataFrame({**columns, "position": positions}).with_columns(
        **parties, status=pl.lit("ok")
    )


def test_means_have_students_interval_and_no_row_is_lost():
    values = [-0.3, 0.2, 0.8, 0.3]
    table = scored([*values, None, -0.5, None], blatt=["a", "a", "a ", "a", "a", None, "c"])
    summary = hemicycle.summarise(table, by="blatt")
    assert summary.columns[:12] == ["blatt", "n", "n_scored", "position", "low", "high", *PARTIES]
    low, high = stats.ttest_1samp(values, 0).confidence_interval()
    assert summary.select(*summary.columns[:4], "sampling_low", "sampling_high").rows() == [
        ("a", 5, 4, 0.25, pytest.approx(low, abs=1e-6), pytest.approx(high, abs=1e-6)),
        (None, 1, 1, -0.5, -1, 1),
        ("c", 1, 0, None, None, None),
    ]


def test_weeks_begin_on_monday():
    table = scored([0.5, 0.1, 0.3], Datum=["06.01.2025", "31.12.2024", "05.01.2025"])
    summary = hemicycle.summarise(table, every="week").select("week", "position")
    assert summary.rows() == [(date(2024, 12, 30), 0.2), (date(2025, 1, 6), 0.5)]


def test_pandas_timestamps_keep_their_local_day():
    stamps = pd.to_datetime(["2025-01-01 00:30", None]).tz_localize("Europe/Berlin")
    summary = hemicycle.summarise(
        pd.DataFrame({"text": [LEFT, RIGHT], "date": stamps}), every="year"
    )
    assert summary["year"][0] == pd.Timestamp("2025-01-01")
    assert summary["n"].tolist() == [1, 1]


@pytest.mark.parametrize(
    ("texts", "message"), [([LEFT, 3], "Item 1"), (pl.DataFrame({"text": [1]}), "not text")]
)
def test_what_is_not_text_is_refused(texts, message):
    with pytest.raises(HemicycleError, match=message):
        hemicycle.score(texts)
