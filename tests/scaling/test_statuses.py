"""Anchors that the axis does not separate, and documents that do not belong on a scale."""

import numpy as np
import polars as pl
import pytest

import hemicycle
from corpora import long_table, simulate
from hemicycle.scaling.anchors import Anchors
from hemicycle.scaling.methods import Wordfish
from simulated import programmes

ENGLISH = "We will raise the minimum wage, and we will close the borders of our country."
POLES = {"left": "d0", "right": "d11"}


def doubts(left, right, others, margin=0.05):
    at = np.array([left, right, *others], dtype=float)
    table = pl.DataFrame({"id": map(str, range(len(at))), "position": at, "high": at + margin})
    return " ".join(Anchors(["0"], ["1"]).doubts(table))


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ((0.8, 1.3, [-1, -0.9, -0.7, -0.6, 1]), "same side"),
        ((-0.2, 0.2, [-2, -1, 1, 2]), "far beyond"),
        ((-1, 1, [-0.5, 0.5], 1.5), "margin of error"),
    ],
)
def test_why_anchors_are_not_separated(arguments, reason):
    assert reason in doubts(*arguments)


def test_anchors_need_not_be_the_extremes():
    assert not doubts(-0.6, 0.7, [-1.5, -1, 0, 1, 1.6])
    assert not doubts(-1, 1, [])


@pytest.mark.parametrize("method", ["wordfish", "ca", "poisson-rr"])
def test_no_row_is_ok_without_separated_anchors(method):
    table = long_table(simulate(0, documents=12)[0])
    fitted = hemicycle.fit_scale(method, table, left="d9", right="d10")
    assert "does not separate the anchors (d9 at" in " ".join(fitted.provenance.notes)
    for positions in (fitted.positions, hemicycle.place(fitted, table)):
        assert set(positions["status"]) == {"uncertain"}
        assert positions["position"].null_count() == 0
    assert set(hemicycle.scale(method, table, **POLES)["status"]) == {"ok"}


@pytest.mark.parametrize("steps", [{}, {"stem": True, "stop_words": True, "ngrams": 2}])
def test_placing_a_text_in_another_language_or_in_other_words(steps):
    texts = [
        ENGLISH + " Mindestlohn!",
        "Gestern kochte Oma leckere Kartoffelsuppe, dazu gab es frisches Brot zum Mindestlohn.",
        "Wir erhöhen den Mindestlohn und schützen die Grenzen.",
    ]
    placed = Wordfish().fit(programmes(), preprocessing=steps, **POLES).predict(texts)
    assert placed["status"].to_list() == ["other_language", "unknown_words", "ok"]
    assert placed["position"].is_null().to_list() == [True, True, False]


@pytest.mark.parametrize("method", ["wordfish", "wordscores", "wordshoal"])
def test_a_stray_foreign_document_changes_nothing(method):
    stray = pl.DataFrame([{"id": "x", "actor": "x", "text": f"{ENGLISH} Wir! " * 20}])
    texts = pl.concat([programmes(), stray], how="diagonal").with_columns(debate=1)
    *others, last = hemicycle.fit_scale(method, texts, **POLES).positions.rows()
    assert last[:6] == ("x", None, None, None, None, "other_language")
    assert others == hemicycle.fit_scale(method, programmes(), **POLES).positions.rows()
    kept = hemicycle.fit_scale(method, texts, other_languages=True, **POLES)
    assert kept.positions["position"][-1] is not None
