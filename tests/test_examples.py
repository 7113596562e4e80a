"""The examples that need the research data."""

import re
import runpy
import sys

import polars as pl

import hemicycle
from pages import ROOT


def run_example(monkeypatch, name, *arguments):
    monkeypatch.setattr(sys, "argv", [name, *map(str, arguments)])
    runpy.run_path(str(ROOT / "examples" / name))


def test_the_german_programmes_become_an_archive(shared, tmp_path, monkeypatch):
    surveys = [shared / "positions" / f"ches_{n}.csv" for n in ("trend_1999_2019", "2024")]
    programmes = shared / "german" / "manifestos.parquet"
    run_example(monkeypatch, "german_programmes.py", programmes, tmp_path, *surveys)
    assert len((ROOT / "examples" / "german_programmes.py").read_text("utf-8").splitlines()) < 30
    validity = pl.read_csv(tmp_path / "validity.csv")
    assert validity.select("group", "n").rows() == [(None, 20), (2017, 7), (2021, 6), (2025, 7)]
    assert validity["r"].min() > 0.85
    figures = " ".join(path.name for path in (tmp_path / "figures").glob("*.pdf"))
    assert all(name in figures for name in ("over-time", "and-experts", "weight-and-frequency"))
    assert "Electoral Studies 75" in (tmp_path / "report.html").read_text("utf-8")
    assert hemicycle.rerun(tmp_path / "positions.dta").differences.is_empty()


def test_the_irish_budget_debate_comes_out_as_published(shared, monkeypatch, capsys):
    run_example(monkeypatch, "irish_budget.py", shared / "r-reference" / "irish2010_texts.csv")
    printed = capsys.readouterr().out
    assert printed.count("(published") == 14
    assert [float(gap) < 1e-5 for gap in re.findall(r"gap in \w+: (.*)", printed)] == [True, True]
