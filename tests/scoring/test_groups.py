import json

import numpy as np
import polars as pl
import pytest

import hemicycle
from groups import outlet
from hemicycle.scoring import summary
from pages import ROOT

ARTICLES = ROOT / "examples" / "commentaries.csv"


def covered(groups, truth=0, prefix="sampling_"):
    return ((groups[f"{prefix}low"] <= truth) & (truth <= groups[f"{prefix}high"])).mean()


def width(groups, prefix=""):
    return (groups[f"{prefix}high"] - groups[f"{prefix}low"]).to_numpy()


@pytest.fixture(scope="module")
def outlets():
    rng = np.random.default_rng(0)
    return pl.concat(outlet(rng, str(number)) for number in range(400))


@pytest.fixture(scope="module")
def scores():
    return hemicycle.score(hemicycle.read(ARTICLES))


def test_ten_authors_are_ten_pieces_of_evidence(outlets):
    assert 0.92 <= covered(hemicycle.summarise(outlets, "outlet")) <= 0.98
    assert covered(hemicycle.summarise(outlets, "outlet", unit="none")) < 0.7


@pytest.mark.parametrize(("name", "unit"), [("Autor", None), ("speaker", None), ("wer", "wer")])
def test_the_authors_column_is_found(outlets, name, unit):
    some = outlets.head(600)
    found = hemicycle.summarise(some.rename({"author": name}), "outlet", unit=unit)
    assert found.equals(hemicycle.summarise(some, "outlet"))


def test_one_author_is_no_whole_outlet_but_is_one_author():
    rng = np.random.default_rng(0)
    table = pl.concat([outlet(rng, "blog", sizes=(200,)), outlet(rng, "paper")])
    assert width(hemicycle.summarise(table, "outlet").filter(outlet="blog"), "sampling_") > 0.7
    assert width(hemicycle.summarise(table, "author").filter(author="blog 0"), "sampling_") < 0.1


def test_the_interval_has_the_models_error_too(outlets):
    found = hemicycle.summarise(outlets.head(200), "outlet")
    margin = hemicycle.load_model().margin
    assert 0.2 < margin < 0.35
    assert width(found) == pytest.approx(np.hypot(width(found, "sampling_"), 2 * margin), abs=1e-5)


def test_short_texts_widen_the_models_error(outlets):
    def margin(text):
        texts = pl.format("{} {}", pl.int_range(200), pl.lit(text))
        table = outlets.head(200).with_columns(text=texts, status=pl.lit("ok"))
        found = hemicycle.summarise(table)
        return (width(found) ** 2 - width(found, "sampling_") ** 2) ** 0.5 / 2

    assert margin("lang" * 150) == pytest.approx(hemicycle.load_model().margin, abs=1e-4)
    assert margin("kurz") == pytest.approx(np.hypot(margin("lang" * 150), 0.4), abs=1e-4)


def test_untested_angles_and_a_file_have_their_own_error(tmp_path, run):
    padded = hemicycle.read(ARTICLES).with_columns(pl.col("text") + " " * 400)
    padded.write_parquet(long := tmp_path / "long.parquet")

    def margin(*options):
        found = run("score", long, "--by=outlet", *options).table.filter(outlet="Der Stadtbote")
        upper = [
            found[name].item() - found["position"].item() for name in ("high", "sampling_high")
        ]
        return (upper[0] ** 2 - upper[1] ** 2) ** 0.5

    assert margin("--angles=paper") == pytest.approx(0.5, abs=1e-4)
    names = ["Die Solidarische", "Der Stadtbote", "Der Bewahrer"]
    ratings = pl.DataFrame({"outlet": names, "rating": [-0.8, 0, 0.8]})
    found = hemicycle.calibrate(ARTICLES, ratings, min_texts=5)
    found.save(path := tmp_path / "angles.json")
    assert margin("--angles", path) == pytest.approx(found.model_margin, abs=1e-4)
    path.write_text(json.dumps({"format_version": 1, "angles": found.angles}))
    assert margin("--angles", path) == pytest.approx(0.5, abs=1e-4)


def test_copies_count_once(scores):
    first = scores.head(1)
    reprint = hemicycle.score(first[:, :4].with_columns(text="Berlin (dpa) - " + pl.col("text")))
    counts = ["n", "n_scored"]
    once = hemicycle.summarise(scores, "outlet").drop(counts)
    copied = pl.concat([scores, *[first] * 200])
    assert hemicycle.summarise(copied, "outlet").drop(counts).equals(once)
    assert hemicycle.summarise(copied.drop("text"), "outlet")["position"].equals(once["position"])
    found = hemicycle.summarise(pl.concat([scores, reprint]), "outlet")
    assert found["n_distinct"].equals(once["n_distinct"])


def test_a_group_of_one_text_has_the_widest_interval_and_tops_nothing():
    rng = np.random.default_rng(0)
    papers = [outlet(rng, name, centre) for name, centre in (("a", -0.4), ("b", 0.1), ("c", 0.4))]
    singles = [outlet(rng, name, centre, (1,)) for name, centre in (("far", 3), ("near", -3))]
    found = hemicycle.summarise(pl.concat(papers + singles), "outlet")
    assert found["outlet"].gather([0, -1]).to_list() == ["a", "c"]
    assert found.filter(n=1).select("low", "high").rows() == [(-1, 1)] * 2


def test_a_change_of_topic_moves_only_the_raw_position():
    rng = np.random.default_rng(0)

    def year(number, share):
        mix = {"rents": (share, -0.4), "borders": (1 - share, 0.4)}
        rows = outlet(rng, "a", sizes=(1,) * 500, author_spread=0, mix=mix)
        return rows.with_columns(pl.col("date").dt.replace(year=number, day=1))

    found = hemicycle.summarise(pl.concat([year(2023, 0.8), year(2024, 0.2)]), every="year")
    assert found["position"].diff()[1] == pytest.approx(0.48, abs=0.08)
    assert found["adjusted"].diff()[1] == pytest.approx(0, abs=0.05)


def test_a_group_with_topics_of_its_own_has_no_adjusted_position():
    rng = np.random.default_rng(0)
    table = pl.concat([outlet(rng, "a"), outlet(rng, "b"), outlet(rng, "c", mix={"own": (1, 0)})])
    assert hemicycle.summarise(table, "outlet").drop_nulls("adjusted")[
        "outlet"
    ].sort().to_list() == ["a", "b"]
    assert hemicycle.summarise(table, "topic")["adjusted"].count() == 2


def test_outlets_near_the_threshold_are_seldom_flagged():
    rng = np.random.default_rng(0)
    table = pl.concat(outlet(rng, str(n), 0.3, (1,) * 600, text_spread=0.5) for n in range(60))
    found = hemicycle.summarise(table, "outlet", every="week", window=4, flag=0.3, periods=2)
    assert found.drop_nulls("flag")["outlet"].n_unique() <= 3


def test_long_windows_are_worked_through_in_parts(outlets, monkeypatch):
    some = outlets.head(600).with_columns(date=pl.when(pl.int_range(600) > 3).then("date"))
    whole = hemicycle.summarise(some, "outlet", every="month", window=3)
    monkeypatch.setattr(summary, "_ROWS_AT_ONCE", 300)
    assert hemicycle.summarise(some, "outlet", every="month", window=3).equals(whole)
    assert whole.filter(pl.col("month").is_null())["n"].sum() == 4


def test_the_order_of_rows_does_not_matter(scores):
    shuffled = scores.sample(fraction=1, shuffle=True, seed=0)
    assert hemicycle.summarise(shuffled, "outlet").equals(hemicycle.summarise(scores, "outlet"))


def test_one_whole_programme_has_an_interval_and_one_article_has_none():
    sentence = "Wir senken die Steuern und bauen die Bürokratie für den Mittelstand ab. "
    table = pl.DataFrame(
        {"kind": ["programme", "article"], "text": [sentence * 600, sentence * 400]}
    )
    groups = hemicycle.summarise(hemicycle.score(table, model="multilingual"), by="kind")
    programme, article = (groups.filter(kind=kind) for kind in table["kind"])
    assert programme["position"].item() - programme["sampling_low"].item() == pytest.approx(
        0.392, 0.01
    )
    assert (article["low"].item(), article["high"].item()) == (-1, 1)
