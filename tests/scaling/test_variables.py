"""What a scale keeps beside its positions, anchors by party, and plausible values."""

import json
from datetime import date

import numpy as np
import polars as pl
import pytest

import hemicycle
from hemicycle import HemicycleError

pytestmark = pytest.mark.filterwarnings("ignore::hemicycle.HemicycleWarning")

PLACES = {"Linke": -1.5, "Gruene": -0.5, "FDP": 0.5, "AfD": 1.5}
WORDS = np.array([f"wort{a}{b}" for a in "abcdef" for b in "abcdefgh"])


def speeches(places=None):
    """Two for each party and year."""
    random, rows = np.random.default_rng(0), []
    places = places or {(party, y): at for party, at in PLACES.items() for y in (2013, 2017)}
    for (party, year), at in places.items():
        rates = np.exp(np.linspace(-1, 1, len(WORDS)) * at)
        for number in (1, 2):
            text = " ".join(random.choice(WORDS, 300, p=rates / rates.sum()))
            rows.append((party, year, date(year, 9, 1), number, f"{party} {number}", "old", text))
    names = ["party", "year", "election", "number", "speaker", "status", "text"]
    return pl.DataFrame(rows, names, orient="row").cast({"year": pl.Int16})


def fit(method="wordfish", texts=None, **options):
    texts = speeches() if texts is None else texts
    return hemicycle.fit_scale(method, texts, **{"by": ["party", "year"]} | options)


def test_groups_keep_what_is_constant_in_them_with_its_type():
    texts = speeches()
    texts[1, "party"] = "LINKE "
    positions = fit(texts=texts).positions
    assert positions.columns[6:] == [
        *("alpha", "n_texts", "n_tokens", "party", "year", "election", "input_status")
    ]
    assert positions.row(0)[7:] == (2, 600, "Linke", 2013, date(2013, 9, 1), "old")
    assert positions.schema["year"] == pl.Int16


def test_a_column_may_have_any_name(tmp_path):
    positions = fit(texts=speeches().rename({"election": "^.*$", "status": "*"})).positions
    assert positions.columns[-2:] == ["^.*$", "*"]
    hemicycle.write(positions, tmp_path / "positions.dta")


def test_an_actor_keeps_its_party_unless_it_changed():
    texts = speeches()
    texts[0, "party"] = "FDP"
    positions = fit(texts=texts, by="speaker").positions
    assert positions["party"].head(2).to_list() == [None, "Linke"]
    assert "year" not in positions.columns


def test_new_documents_keep_their_columns_too():
    placed = hemicycle.place(fit(), speeches().head(2))
    assert placed.select("n_tokens", "speaker").rows() == [(300, "Linke 1"), (300, "Linke 2")]


def test_alpha_gives_each_document_its_length():
    fitted = fit(left="AfD", right="Linke")
    own, words = fitted.positions.row(0, named=True), fitted.words
    expected = np.exp(own["alpha"] + words["psi"] + words["weight"] * own["position"]).sum()
    assert expected == pytest.approx(600)


def test_alpha_is_quantedas_with_its_solver(shared):
    folder = shared / "r-reference"
    found = hemicycle.scale("wordfish", folder / "lbg_counts.csv", counts=True, solver="quanteda")
    expected = pl.read_csv(folder / "lbg_wordfish_poisson_docs.csv")["alpha"]
    assert found["alpha"].to_numpy() == pytest.approx(expected.to_numpy(), abs=1e-5)


@pytest.mark.parametrize("by", [["party", "year"], ()])
def test_a_party_anchors_all_its_documents(by):
    positions = fit(by=by, left="afd", right="Bündnis 90/Die Grünen").positions
    means = positions.group_by("party").agg(pl.mean("position")).sort("position")
    assert means["party"].to_list() == list(reversed(PLACES))
    with pytest.raises(HemicycleError, match="no document 'SPD'"):
        fit(by=by, left="SPD", right="AfD")


def test_a_drift_over_time_does_not_decide_the_direction():
    places = {("Linke", 2005): 2.5, ("Linke", 2009): 1.5, ("Linke", 2013): -1, ("AfD", 2013): 0}
    found = dict(fit(texts=speeches(places), left="Linke", right="AfD").positions[:, :2].rows())
    assert found["Linke 2013"] < found["AfD 2013"]


def test_references_by_party_give_way_to_a_documents_own(tmp_path):
    references = {"AfD 2017": 2.0, "Linke": -1.0, "AfD": 1.0}
    fitted = fit("wordscores", references=references, where="party != FDP", save=tmp_path / "s")
    assert fitted.positions["reference"].to_list() == [-1, -1, None, None, 1, 2]
    design = json.loads((tmp_path / "s" / "scale.json").read_text("utf-8"))["design"]
    assert (design["references"], design["by"]) == (references, ["party", "year"])
    methods = hemicycle.make_report(hemicycle.load_scale(tmp_path / "s")).methods
    for fact in ("party != FDP, which left out 4", "12 texts", "2013 to 2017", "Linke (-1)"):
        assert fact in methods
    table = pl.DataFrame({"party": ["Linke", "AfD"], "year": 2017, "position": [-1, 1]})
    assert fit("wordscores", references=table).positions["reference"].count() == 2


def test_draws_fill_the_interval_and_follow_the_seed_alone():
    positions = fit(draws=1000).positions
    draws = positions.select("^draw_.*$").to_numpy()
    is_inside = (positions["low"].to_numpy() < draws.T) & (positions["high"].to_numpy() > draws.T)
    assert is_inside.mean() == pytest.approx(0.95, abs=0.01)
    assert np.abs(np.corrcoef(draws) - np.eye(8)).max() < 0.12
    reordered = fit(texts=speeches().reverse(), draws=1000).positions.reverse()
    assert reordered["draw_7"].to_numpy() == pytest.approx(positions["draw_7"].to_numpy())
    assert (fit(draws=1000, seed=1).positions["draw_7"] != positions["draw_7"]).all()
