"""Conditions on rows."""

import operator
from datetime import date
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from hypothesis import given, strategies as st

import hemicycle
from hemicycle import HemicycleError, HemicycleWarning
from hemicycle.io import limits
from hemicycle.io.conditions import Condition, parse_conditions
from hemicycle.io.filtering import RowFilter
from samples import LEFT, RIGHT

TABLE = pl.DataFrame(
    {
        "id": list("abcde"),
        "Party": ["SPD", "afd ", "Law and Justice", None, "CDU/CSU"],
        "seats": ["9", "10", "1,5", "NA", "100.0"],
        "date": ["22.09.2013", "24.09.2017", "26.09.2021", "", "27.09.2009"],
        "in office": [True, False, False, None, True],
        "text": [LEFT, RIGHT, RIGHT + " Ja.", LEFT + " Ja.", RIGHT + " Nein."],
    }
)


@pytest.fixture(autouse=True)
def _in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    TABLE.write_csv("in.csv")


@pytest.mark.parametrize(
    ("where", "kept"),
    [
        ("seats >= 10", "be"),
        ("seats<2", "c"),
        ("seats > 1,5", "abe"),
        ("seats = 100", "e"),
        ("seats is missing", "d"),
        ("party in SPD,AfD", "ab"),
        ("party IN ('SPD', 'CDU/CSU')", "ae"),
        ('party %in% c("SPD", "AfD")', "ab"),
        ("party not in [SPD, AfD]", "cde"),
        ("party == Law and Justice", "c"),
        ("party != SPD and year >= 2013", "bc"),
        ("party != SPD & seats is not missing", "bce"),
        ("party contains cdu", "e"),
        ("date > 2013", "bc"),
        ("date <= 2017-09", "abe"),
        ("date < 24.09.2017", "ae"),
        ("date = 2021-09-26", "c"),
        ("year in 2009, 2021", "ce"),
        ("'in office' = true", "ae"),
        (["seats > 5", "seats < 50"], "ab"),
    ],
)
def test_files_and_frames_keep_the_same_rows(where, kept):
    assert "".join(hemicycle.read("in.csv", where=where)["id"]) == kept
    assert "".join(hemicycle.read(TABLE, where=where)["id"]) == kept


@pytest.mark.parametrize(
    ("where", "message"),
    [
        ("prty = SPD", "no column 'prty'.* Did you mean 'Party'"),
        ("prty != SPD", "no column"),
        ("party = SDP", "None of the 5 rows has party = SDP. No row has 'SDP'.* mean 'SPD'"),
        ("party > 3", "'SPD' is not a number"),
        ("seats > many", "needs one number"),
        ("seats > 1,000", "needs one number"),
        ("party = SPD or party = AfD", "knows no 'or'"),
        ("party != SPD | seats > 3", "knows no 'or'"),
        ("2013 <= year <= 2017", "cannot read"),
        ("party", "cannot read"),
        ("party =", "cannot read"),
        ("__import__('os').getcwd()", "cannot read"),
    ],
)
def test_a_mistake_is_named(where, message, run):
    with pytest.raises(HemicycleError, match=message):
        hemicycle.read("in.csv", where=where)
    assert run("score", "in.csv", "--where", where).code == 2


def test_a_value_that_no_row_has_gives_a_warning():
    with pytest.warns(HemicycleWarning, match="No row has 'SDP'"):
        assert len(hemicycle.read("in.csv", where="party in SDP,AfD")) == 1


def test_a_comma_that_decides_the_matter_is_not_guessed():
    words = pl.DataFrame({"words": ["1,234", "12"]})
    assert len(RowFilter.of("words > 1").of_table(words)) == 2
    with pytest.raises(HemicycleError, match="thousands or decimals"):
        RowFilter.of("words > 100").of_table(words)


def test_a_german_point_for_thousands_loses_no_rows():
    with pytest.raises(HemicycleError, match=r"'1\.200' may have thousands"):
        RowFilter.of("words > 500").of_table(pl.DataFrame({"words": ["1.200", "950", None]}))
    for decimals in (["1.200", "950.000"], ["1.200", "950", "2.5"], [1.234, 950.0]):
        assert len(RowFilter.of("x > 500").of_table(pl.DataFrame({"x": decimals}))) == 1


@given(
    st.lists(st.integers(-50, 50) | st.dates(date(1900, 1, 1), date(2099, 1, 1)), min_size=2),
    st.sampled_from([("<=", operator.le), (">=", operator.ge), ("=", operator.eq)]),
)
def test_text_compares_as_what_it_spells(values, relation):
    bound, (sign, compare) = values[0], relation
    values = [value for value in values if type(value) is type(bound)]
    table = pl.DataFrame({"x": list(map(str, values))})
    kept = RowFilter.of(f"x {sign} {bound}").kept(table)
    assert kept.to_list() == [compare(value, bound) for value in values]


@given(
    st.lists(st.from_regex(r"[a-zä][a-z ,=&<'/()]{0,8}", fullmatch=True), min_size=1, max_size=3)
)
def test_a_condition_is_written_as_it_is_read(values):
    condition = Condition("a column", "not in", tuple(values))
    assert parse_conditions(f"{condition} and {condition}") == [condition] * 2


@pytest.mark.parametrize("by", [(), ("--by", "Party")])
def test_batches_change_nothing_and_the_count_is_said(by, run, monkeypatch):
    many = pl.concat([TABLE] * 40).sort("id").with_row_index("n")
    many.write_csv("many.csv")
    many.filter(pl.col("id").is_in(["b", "c"])).write_csv("chosen.csv")
    monkeypatch.setattr(limits, "BATCH_BYTES", 3000)
    monkeypatch.setattr("hemicycle.io.formats.blocks._FIRST_BLOCK_BYTES", 300)
    found = run("score", "many.csv", "--where", "year > 2013", *by)
    assert found.out == run("score", "chosen.csv", *by).out
    assert "Kept 80 of 200 rows, with year > 2013; left out 120." in found.err


def test_a_job_goes_on_only_under_the_same_conditions(run, monkeypatch):
    pl.concat([TABLE] * 40).write_csv("many.csv")
    monkeypatch.setattr(limits, "BATCH_BYTES", 3000)
    monkeypatch.setattr("hemicycle.io.formats.blocks._FIRST_BLOCK_BYTES", 300)

    def interrupt(label, done, _):
        if label == "Scoring" and done > 0.5:
            raise KeyboardInterrupt

    for where, resumes, n in (("year > 2013", True, 80), ("year > 2017", False, 40)):
        with pytest.raises(KeyboardInterrupt):
            hemicycle.score_files(
                "many.csv", where="year > 2013", output="o.csv", progress=interrupt
            )
        said = run("score", "many.csv", "--where", where, "-o", "o.csv").err
        assert ("Going on after" in said, f"Kept {n} of 200" in said) == (resumes, True)
        assert len(pl.read_csv("o.csv")) == n


@pytest.mark.filterwarnings("ignore::hemicycle.IncompleteWarning")
def test_among_files_a_broken_one_stays_and_a_column_may_come_late():
    Path("folder").mkdir()
    Path("folder/a.txt").write_text(LEFT, "utf-8")
    Path("folder/b.pdf").write_bytes(b"%PDF-1.4 torn")
    TABLE.write_csv("folder/c.csv")
    scored = hemicycle.score_files("folder", where="party = SPD")
    assert scored.select("file", "id").rows() == [("folder/b.pdf", None), ("folder/c.csv", "a")]
    assert len(hemicycle.read("folder", where="file contains .txt")) == 2


def test_a_pandas_frame_keeps_its_index():
    scored = hemicycle.score(TABLE.to_pandas(), where="seats >= 10")
    assert scored.index.to_list() == [1, 4]
    assert hemicycle.summarise(scored, "id", where="seats > 10")["id"].to_list() == ["e"]


@pytest.mark.filterwarnings("ignore::hemicycle.HemicycleWarning")
def test_counts_are_chosen_by_their_documents_details():
    matrix = np.random.default_rng(0).poisson(5, (5, 12))
    details, ids = TABLE.select("id", "seats"), TABLE["id"].to_list()
    cells = pl.DataFrame(matrix).with_columns(doc=TABLE["id"])
    cells = cells.unpivot(index="doc", variable_name="term", value_name="count")
    expected = hemicycle.scale("ca", matrix[[0, 1, 4]], ids=list("abe"))["position"].to_numpy()
    for found in (
        hemicycle.scale("ca", matrix, ids=ids, documents=details, where="seats > 5"),
        hemicycle.scale("ca", cells, documents=details, where="seats > 5"),
    ):
        assert found["position"].to_numpy() == pytest.approx(expected)
