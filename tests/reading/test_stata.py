"""Stata output, read back by pandas, which does not use the library that wrote it."""

import re
from datetime import date, datetime

import pandas as pd
import polars as pl
from hypothesis import given, strategies as st

import hemicycle
from hemicycle.io.stata import stata_names


def test_every_kind_of_column_arrives(tmp_path):
    long = "Grüße 🙂 " * 5000
    columns = {
        "text": [long, None],
        "CDU/CSU": [0.25, float("nan")],
        "in": [True, None],
        "year": ["2013", None],
        "code": ["007", "8"],
        "post": [2**60 + 1, None],
        "day": [date(1950, 3, 1), None],
        "written": ["2024-12-31", None],
        "time": [datetime(2024, 1, 2, 3, 4, 5), None],
        "tags": [["a"], None],
        "nothing": [None, None],
    }
    hemicycle.write(pl.DataFrame(columns), tmp_path / "out.dta")
    with pd.read_stata(tmp_path / "out.dta", iterator=True) as reader:
        found, labels = reader.read(), reader.variable_labels()
    days = map(pd.Timestamp, ("1950-03-01", "2024-12-31", "2024-01-02 03:04:05"))
    assert found.iloc[0].to_list()[:-1] == [
        long,
        0.25,
        1,
        2013,
        "007",
        str(2**60 + 1),
        *days,
        '["a"]',
    ]
    assert found.iloc[1].replace("", None).isna().sum() == len(columns) - 1
    assert (labels["CDU_CSU"], labels["v_in"]) == ("CDU/CSU", "in")
    assert hemicycle.read(tmp_path / "out.dta")["text"].to_list() == [long, None]


def test_a_result_without_rows_is_a_file_too(tmp_path):
    hemicycle.write(pl.DataFrame(schema={"text": pl.String, "n": pl.Int64}), tmp_path / "out.dta")
    assert pd.read_stata(tmp_path / "out.dta").columns.to_list() == ["text", "n"]


@given(
    st.lists(st.text("aä_ 1/字", max_size=40) | st.sampled_from(["if", "a_", "_n"]), unique=True)
)
def test_names_are_valid_and_distinct(names):
    found = stata_names(names)
    assert len(set(found)) == len(names)
    for old, new in zip(names, found, strict=True):
        assert re.fullmatch(r"[A-Za-z_]\w{0,31}", new, re.ASCII)
        assert new not in ("if", "_n")
        assert new == old or not re.fullmatch(r"a[a_1]{0,31}", old)
