"""Plausible values of groups' means."""

from datetime import date

import numpy as np
import polars as pl
import pytest

import hemicycle
from hemicycle import HemicycleError
from pages import ROOT

MONTHS = [date(2024, month, 1) for month in (1, 2, 3, 4)]


def scores():
    rows = [(outlet, day) for outlet in "AB" for day in MONTHS for _ in range(12)]
    table = pl.DataFrame([*rows, ("C", MONTHS[0])], ["outlet", "date"], orient="row")
    return table.with_columns(position=np.random.default_rng(0).uniform(-0.6, 0.6, len(table)))


def draws_of(groups):
    return groups.select(r"^draw_\d+$").to_numpy()


def test_draws_fill_the_interval_and_one_outlet_shares_the_models_error():
    groups = hemicycle.summarise(scores(), "outlet", every="month", draws=1000)
    draws, (low, high, sampled) = draws_of(groups), groups["low", "high", "sampling_high"]
    is_inside = (low.to_numpy() <= draws.T) & (high.to_numpy() >= draws.T)
    assert is_inside[:, :8].mean() == pytest.approx(0.95, abs=0.015)
    assert draws[8].std() == pytest.approx(3**-0.5, abs=0.03)  # One text could be anywhere.
    total, sampling = high - groups["position"], sampled - groups["position"]
    expected = (total[0] ** 2 - sampling[0] ** 2) / (total[0] * total[1])
    found = np.corrcoef(draws)
    assert found[0, 1] == pytest.approx(expected, abs=0.06)
    assert np.abs(found[:4, 4:]).max() < 0.12


def test_overlapping_windows_share_their_sampling_error():
    groups = hemicycle.summarise(scores(), "outlet", every="month", window=2, draws=1000)
    found = np.corrcoef(draws_of(groups))
    assert found[1, 2] > found[1, 3] + 0.05


def test_the_command_line_gives_the_same_draws_for_each_dimension(run):
    path = ROOT / "examples" / "commentaries.csv"
    options = ("--dimensions", "economic", "--draws", 2, "--seed", 5)
    printed = run("score", path, "--by", "outlet", *options).table
    assert printed.columns[-4:] == ["draw_1", "draw_2", "economic_draw_1", "economic_draw_2"]
    found = hemicycle.summarise(path, "outlet", dimensions="economic", draws=2, seed=5)
    assert found["economic_draw_2"].to_list() == printed["economic_draw_2"].to_list()
    with pytest.raises(HemicycleError, match="needs `by=`"):
        hemicycle.score_files(path, draws=2)


def test_the_score_method_shares_the_models_error_too():
    articles = hemicycle.read(ROOT / "examples" / "commentaries.csv")
    halves = articles.sort("outlet").with_columns(half=pl.int_range(pl.len()) % 2)
    positions = hemicycle.scale("score", halves, by=["outlet", "half"], draws=1000)
    margins, found = positions["high"] - positions["position"], np.corrcoef(draws_of(positions))
    errors = positions["model_error"]
    assert found[0, 1] == pytest.approx(errors[0] * errors[1] / margins[0] / margins[1], abs=0.08)
    assert abs(found[0, 2]) < 0.1
