import numpy as np
import polars as pl
import pytest
from hypothesis import given, strategies as st

import hemicycle
from hemicycle.scoring import contrast
from hemicycle.stats.sampling import content_hashes, stratified_sample
from samples import LEFT, RIGHT

ROWS = st.lists(st.tuples(st.sampled_from("abcdefgh"), st.integers(0, 4)), min_size=1, max_size=60)


def drawn(rows, size):
    texts, groups = zip(*rows, strict=True)
    chosen = stratified_sample(content_hashes(pl.Series(texts)), np.array(groups), size)
    assert len(set(chosen)) == len(chosen)
    return sorted(rows[at] for at in chosen)


@given(ROWS, st.integers(1, 70), st.randoms())
def test_every_group_has_its_share_whatever_the_order(rows, size, random):
    sample = drawn(rows, size)
    assert len(sample) == min(size, len(rows))
    assert drawn(random.sample(rows, len(rows)), size) == sample
    groups = {group for _, group in rows}
    for group in groups:
        found, whole = (sum(own == group for _, own in table) for table in (sample, rows))
        assert found >= (size >= len(groups))
        assert abs(found - whole * len(sample) / len(rows)) <= len(groups)


@pytest.mark.parametrize("are_copies", [False, True])
def test_alternating_outlets_both_reach_the_report_and_the_contrast(
    are_copies, run, tmp_path, monkeypatch
):
    monkeypatch.setattr(contrast, "MAX_TEXTS", 200)
    texts = [f"{text} {'' if are_copies else n}" for n in range(300) for text in (LEFT, RIGHT)]
    pl.DataFrame({"outlet": ["a", "b"] * 300, "text": texts}).write_csv(path := tmp_path / "a.csv")
    terms = run("score", path, "--between", -1, 0, "--contrast").table
    assert terms.filter(term="mindestlohn").select("share_inside", "share_outside").row(0) == (1, 0)
    assert terms.equals(hemicycle.contrast(hemicycle.score(path), (-1, 0)))
    for by in ((), "outlet"):
        report = hemicycle.make_report(hemicycle.score(path), by=by)
        (histogram,) = (own.chart.data for own in report.sections if own.heading == "All positions")
        assert histogram["Texts"].sum() == 200
        assert histogram.filter(pl.col("To") <= 0)["Texts"].sum() == pytest.approx(100, abs=12)
