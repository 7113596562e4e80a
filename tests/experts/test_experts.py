"""Joining estimates to experts' positions. The files have invented numbers."""

import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from hypothesis import given, strategies as st
from scipy.stats import pearsonr

import hemicycle
from hemicycle import HemicycleError, HemicycleWarning
from hemicycle.experts.matching import match
from hemicycle.experts.reading import read_experts
from hemicycle.stats.correlation import correlations
from pages import ROOT

TREND = """\
country,eastwest,year,party_id,cmp_id,party,electionyear,eu_position,lrgen,immigrate_policy
3,1,2002,306,41221.0,PDS,2002,4,1.5,
3,1,2019,306,41223.0,LINKE,2017,4,1.1,3
3,1,2019,304,,GRUNEN,2017,7,3.1,2
3,1,2019,302,,SPD,2017,6,3.9,4
3,1,2019,301,,CDU,2017,6,6,6
3,1,2019,308,,CSU,2017,5,7,7
3,1,2019,311,,Piraten,2017,5,2.2,1
21,0,2019,2115,,SPD,2017,1,8.8,10
12,1,2019,1201,,CDU,2019,2,0.9,2
6,1,2014,610,,FN,2012,1,9.5,10
6,1,2019,610,,RN,2017,1,9.7,10
"""
LATEST = """country,party_id,party,family,electionyear,lrgen,galtan
3,306,DL,6,2021,1.3,2
3,311,BSW,6,2021,3.3,7
3,304,Grunen,7,2021,3.0,1
"""
VOTEVIEW = """congress,chamber,icpsr,state_abbrev,party_code,bioname,bioguide_id,nominate_dim1
113,Senate,1,OH,100,"ALDER, Robert Lee, Jr. (Bob)",A000001,-0.3
114,Senate,1,OH,100,"ALDER, Robert Lee, Jr. (Bob)",A000001,-0.4
114,Senate,2,UT,200,"VAN BIRCH, Ann",V000002,0.6
114,House,3,TX,200,"CEDAR, Max",C000003,0.8
114,House,4,NY,100,"CEDAR, Mia",C000004,-0.2
114,President,99,USA,100,"DOGWOOD, Dan",,-0.9
"""
FILES = ["trend.csv", "CHES_2024_final.csv"]


@pytest.fixture(autouse=True)
def _with_the_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, content in zip([*FILES, "members.csv"], (TREND, LATEST, VOTEVIEW), strict=True):
        Path(name).write_text(content)


def matched(source, dimensions=("position",), **columns):
    return match(pl.DataFrame(columns), read_experts(source), dimensions)


def test_german_parties_get_the_nearest_survey_under_any_spelling():
    cases = {
        ("Die Linke", 2005): 1.5,
        ("Die Linke", 2021): 1.1,
        ("Die Linke", 2025): 1.3,
        ("Bündnis 90/Die Grünen", 2017): 3.1,
        ("Gruene", 2025): 3.0,
        ("CDU/CSU", 2021): 6.5,
        ("CSU", 2021): 7,
        ("spd", 2021): 3.9,
        ("spd", 1990): None,
        ("Piraten", 2025): 2.2,
        ("BSW", 2025): 3.3,
        ("Volt", 2025): None,
    }
    parties, years = zip(*cases, strict=True)
    found = matched(FILES, party=parties, year=years)
    assert found.columns["expert"].to_list() == list(cases.values())
    assert found.columns["expert_year"].head(3).to_list() == [2002, 2019, 2024]
    assert found.notes == ("The experts have no position for 'Volt', 'spd 1990'.",)


def test_a_joint_group_with_one_half_missing_is_named():
    (note,) = matched({"CSU": 7}, party=["CDU/CSU"]).notes
    assert "compared with 'CSU' alone" in note


def test_a_party_that_is_missing_in_one_country_is_named_with_it():
    found = matched(FILES, party=["SPD", "SPD"], country=["DE", "FR"], year=2019)
    assert found.notes == ("The experts have no position for 'SPD (France)'.",)


def test_the_country_tells_namesakes_apart():
    parties, countries = ["SPD", "SPD", "CDU", "RN"], ["Deutschland", "CZ", "PRT", "France"]
    found = matched(FILES, party=parties, country=countries, date="01.05.2014")
    assert found.columns["expert"].to_list() == [3.9, 8.8, 0.9, 9.5]
    with pytest.raises(HemicycleError, match="Add a column 'country'"):
        matched(FILES, party=["SPD"])


@pytest.mark.parametrize(
    "columns",
    [
        {"id": ["texts/linke-2002.pdf", "texts/linke-2021.pdf"]},
        {"party": ["41221", "41223"], "year": [2002, 2021]},
        {"party_id": [306, 306], "month": ["2002-03-01", "2021-03-01"]},
    ],
)
def test_other_ways_to_name_a_party_and_a_year(columns):
    assert matched(FILES, **columns).columns["expert"].to_list() == [1.5, 1.1]


def test_each_dimension_has_its_column_and_its_own_nearest_year():
    found = matched(FILES, ["position", "immigration", "eu"], party=["Linke", "Grüne"], year=2010)
    assert found.columns.rows() == [(1.5, 3, 4, 2002), (3.1, 2, 1, 2019)]
    table = pl.DataFrame({"party": ["BSW"]})
    assert match(table, read_experts(FILES[1], "galtan")).columns["expert"].item() == 7


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        ({"icpsr": [1.0, 2.0], "party": ["D", "D"], "congress": [113, 114]}, [-0.3, 0.6]),
        ({"bioguide_id": ["A000001"], "year": [2015]}, [-0.4]),
        (
            {"id": ["Bob Alder (D-OH)", "Ann Van Birch", "Mr. Alder"], "year": 2016},
            [-0.4, 0.6, -0.4],
        ),
        ({"speaker": ["M. Cedar", "CEDAR, Mia", "Eve Alder"], "year": 2016}, [None, -0.2, None]),
        ({"speaker": ["Cedar", "Cedar"], "state": ["TX", "NY"]}, [0.8, -0.2]),
        ({"party": ["Democratic", "R"], "year": 2016}, [-0.3, 0.7]),
    ],
)
def test_members_of_congress(columns, expected):
    assert matched("members.csv", **columns).columns["expert"].to_list() == pytest.approx(expected)


def test_a_plain_table_may_have_years_and_must_be_unambiguous():
    plain = pl.DataFrame({"Partei": "A", "Jahr": [2000, 2010], "position": ["1,5", "2"]})
    assert matched(plain, party="a", year=[2004, 2006]).columns["expert"].to_list() == [1.5, 2]
    ids = {"A 2000": 1, "A 2010": 2}
    assert matched(ids, party="A", year=[2000, 2010]).columns["expert"].to_list() == [1, 2]
    with pytest.raises(HemicycleError, match="listed twice"):
        read_experts(plain.drop("Jahr"))


@given(st.integers(4, 30), st.integers(0, 1000))
def test_one_pair_for_each_party_gives_the_textbooks_interval(n, seed):
    x, y = np.random.default_rng(seed).normal(size=(2, n))
    found = correlations(pl.DataFrame({"x": x, "y": y, "cluster": range(n), "g": 0}), ["g"])
    expected = pearsonr(x, y)
    assert found.row(0)[3:] == pytest.approx((expected.statistic, *expected.confidence_interval()))


def test_the_interval_covers_where_parties_recur():
    random, shape = np.random.default_rng(0), (2000, 7, 6)
    truth = random.normal(size=(*shape[:2], 1))
    x, y = (
        truth + 0.45 * random.normal(size=truth.shape) + 0.2 * random.normal(size=shape)
        for _ in "xy"
    )
    study, party, _ = np.indices(shape).reshape(3, -1)
    pairs = pl.DataFrame({"x": x.ravel(), "y": y.ravel(), "cluster": party, "study": study})
    true_r = 1 / (1 + 0.45**2 + 0.2**2)
    covers = (pl.col("low") < true_r) & (pl.col("high") > true_r)
    assert 0.93 < correlations(pairs, ["study"]).select(covers.mean()).item() < 0.99
    independent = pairs.with_columns(cluster=pl.int_range(pl.len()))
    assert correlations(independent, ["study"]).select(covers.mean()).item() < 0.75


def test_validity_is_over_parties_and_years_however_many_texts_they_have():
    parties = {"A": 1, "B": 2, "C": 4, "D": 5}
    rows = [
        (country, party, year, at * (-1 if year == 2002 else 1) + noise)
        for country in ("x", "y")
        for party, at in parties.items()
        for year in (2001, 2002)
        for noise in (-1, 1)
    ]
    table = pl.DataFrame(rows, ["country", "party", "year", "position"], orient="row")
    found = hemicycle.validate(table.to_pandas(), parties)
    assert found["group"].to_list()[1:] == ["x", "y", "2001", "2002"]
    assert found["r"].to_list() == pytest.approx([0, 0, 0, 1, -1], abs=1e-6)
    assert (found["n"][0], found["n_distinct"][0]) == (16, 8)


@pytest.mark.parametrize(
    "command", [["score"], ["score", "--by", "outlet"], ["scale", "score", "--by", "outlet"]]
)
def test_the_commands_agree_with_validate(command, run):
    texts, ratings = (ROOT / "examples" / name for name in ("commentaries.csv", "ratings.csv"))
    found = run(*command, texts, "--experts", ratings, "--validity", "r.csv", "-o", "rows.csv")
    assert set(pl.read_csv("rows.csv")["expert"]) == {2, 5, 8}
    r = pl.read_csv("r.csv")["r"].item()
    assert r == pytest.approx(hemicycle.validate("rows.csv")["r"].item())
    assert (r > 0.9, f"Correlation with the experts: r = {r:.2f}" in found.err) == (True, True)
    unmatched = run(*command, texts, "--experts", "trend.csv")
    assert (unmatched.code, "position" in unmatched.table.columns) == (1, True)
    assert "Nothing was compared" in unmatched.err


@pytest.mark.parametrize("time", [{"year": "2003"}, {"date": "2003-05-01"}])
def test_a_group_has_the_year_of_its_texts(time):
    scores = pl.DataFrame({"party": "Linke", "position": [-0.5, -0.7], **time})
    assert hemicycle.summarise(scores, "party", experts=FILES)["expert"].item() == 1.5


def test_a_table_of_runs_is_matched_in_the_year_of_its_context():
    runs = pl.DataFrame({"party": ["Linke", "Grüne", "BSW"], "position": [1.3, 3.0, 3.3]})
    runs = runs.with_columns(year=2025, corpus=1, stem=True)
    found = hemicycle.sensitivity(
        runs, parameters="stem", context=["year", "corpus"], experts=FILES
    )
    assert found.validity["r"].abs().item() == pytest.approx(1)


def test_a_sweep_by_party_and_year_is_validated():
    places = {"Linke": 1, "Grüne": 3, "SPD": 4, "CDU/CSU": 7, "Volt": 5}
    rows = [
        (party, year, "links " * (10 - at) + "rechts " * (at + year % 3))
        for party, at in places.items()
        for year in (2009, 2021)
    ]
    pl.DataFrame(rows, ["party", "year", "text"], orient="row").write_csv("texts.csv")
    Path("grid.toml").write_text(
        '[corpora.c]\npath = "texts.csv"\nby = ["party", "year"]\nlanguage = "de"\n'
        'left = "Linke"\nright = "CDU/CSU"\n[methods.wordscores]\n'
    )
    with pytest.warns(HemicycleWarning, match="no position for 'Volt'"):
        swept = hemicycle.sweep("grid.toml", "runs.sqlite", experts=FILES, validity="r.csv", jobs=1)
    with closing(sqlite3.connect("runs.sqlite")) as store:
        stored = dict(store.execute("SELECT id, position FROM experts"))
        estimates = pl.read_database("SELECT party, period, position FROM estimates", store)
    assert (stored["Linke 2009"], stored["Linke 2021"]) == (1.5, 1.1)
    with pytest.warns(HemicycleWarning, match="'Volt'"):
        expected = hemicycle.validate(estimates, FILES).select("r", "low", "high").to_numpy()
    with pytest.warns(HemicycleWarning, match="'Volt'"):
        given = hemicycle.sensitivity("runs.sqlite", experts=FILES, draws=0)
    assert pl.read_csv("r.csv").select("r", "low", "high").to_numpy() == pytest.approx(expected)
    for table in (swept, given.validity, hemicycle.sensitivity("runs.sqlite", draws=0).validity):
        assert table.select("r", "low", "high").row(0) == pytest.approx(expected[0])
    assert given.validity_by_year["year"].to_list() == ["2009", "2021"]
    only = hemicycle.sensitivity("runs.sqlite", where="period = 2021", draws=0)
    assert only.validity["r"].item() == pytest.approx(expected[2, 0])


def test_the_real_files_name_nearly_every_senator(shared):
    authors = pl.read_csv(shared / "us" / "senate_114_counts" / "authors_nominate.csv")
    found = matched(
        shared / "positions" / "dw_nominate_senate.csv", id=authors["author"], year=2015
    )
    is_right = found.columns["expert"] == authors["nominate_dim1"]
    assert is_right.all()
    assert is_right.count() >= 95
