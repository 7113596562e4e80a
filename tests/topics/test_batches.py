"""However the input is cut into batches, and wherever they run, the results are the same."""

from pathlib import Path

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from scipy.special import softmax

import hemicycle
from hemicycle.io import limits
from hemicycle.topics import context, results, task
from hemicycle.topics.model import built_in

SUBJECTS = [
    ["Wir schützen Wälder und Flüsse.", "Die Artenvielfalt ist bedroht."],
    ["Die Polizei braucht mehr Personal.", "Kriminalität muss bestraft werden."],
    ["Die Renten müssen steigen.", "Gute Pflege darf niemanden arm machen."],
]
OTHERS = ["Dafür werden wir sorgen.", "Das ist unser Ziel.", "", "17."]
GREEK = "Θα προστατεύσουμε το περιβάλλον και τα δάση από τη ρύπανση."


@pytest.fixture
def table():
    rng = np.random.default_rng(0)
    texts = [str(rng.choice(SUBJECTS[row // 25 % 3] + OTHERS)) for row in range(600)]
    texts[300], texts[450:455] = " ".join(SUBJECTS[0] * 20), [GREEK] * 5
    return pl.DataFrame(
        {
            "text": texts,
            "party": rng.choice(["Grüne", "Grüne", "GRÜNE ", "SPD"], 600),
            "chapter": [None if row % 97 == 0 else row // 14 for row in range(600)],
        }
    )


def in_small_batches(monkeypatch):
    monkeypatch.setattr(limits, "BATCH_BYTES", 7000)
    monkeypatch.setattr(results, "_UNITS_AT_ONCE", 120)


@pytest.mark.parametrize("by", [(), "party"])
@pytest.mark.parametrize("document", [None, "chapter", "party"])
def test_batches_cut_no_context(table, document, by, monkeypatch):
    options = {"document_column": document, "by": by, "probabilities": True}
    expected = hemicycle.code_topics(table, **options)
    in_small_batches(monkeypatch)
    assert_frame_equal(hemicycle.code_topics(table, **options), expected, abs_tol=2e-4)


def test_shares_are_the_means_of_the_units(table, monkeypatch):
    in_small_batches(monkeypatch)
    units = hemicycle.code_topics(table, probabilities=True).filter(status="ok")
    greens = units.filter(pl.col("party") != "SPD")
    found = hemicycle.code_topics(table, by="party").filter(party="Grüne")
    assert found["n"].item() == len(greens)
    assert found["welfare"].item() == pytest.approx(greens["p_welfare"].mean(), abs=1e-4)


def test_a_files_last_row_alone_in_a_batch_is_no_whole_file(monkeypatch):
    in_small_batches(monkeypatch)
    rows = pl.DataFrame({"file": "programm.pdf", "text": [" ".join(SUBJECTS[0])] * 71})
    assert len(hemicycle.code_topics(rows)) == 71


def test_an_interrupted_job_goes_on(table, tmp_path, monkeypatch):
    expected, work, calls = hemicycle.code_topics(table), task.CodingTask.__call__, []
    in_small_batches(monkeypatch)
    table.write_parquet(source := tmp_path / "rows.parquet", row_group_size=50)

    def failing(self, batch):
        if batch["chapter"].max() > 35:
            raise OSError("No space left")
        return work(self, batch)

    monkeypatch.setattr(task.CodingTask, "__call__", failing)
    with pytest.raises(OSError, match="No space"):
        hemicycle.code_topics(source, output=tmp_path / "out.parquet")
    monkeypatch.setattr(
        task.CodingTask,
        "__call__",
        lambda self, batch: calls.append(len(batch)) or work(self, batch),
    )
    hemicycle.code_topics(source, output=tmp_path / "out.parquet")
    assert 0 < sum(calls) < len(table) / 2
    assert_frame_equal(pl.read_parquet(tmp_path / "out.parquet"), expected, abs_tol=2e-4)
    assert not list(tmp_path.glob(".*.progress"))


def test_a_cluster_gives_the_same_rows(table, run, tmp_path, monkeypatch):
    from distributed import LocalCluster

    expected = hemicycle.code_topics(table)
    in_small_batches(monkeypatch)
    table.write_parquet(source := tmp_path / "rows.parquet", row_group_size=200)
    settings = {"n_workers": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(**settings) as cluster:
        address = cluster.scheduler_address
        assert run("topics", source, "-o", tmp_path / "out.parquet", "--cluster", address).code == 0
        with pytest.raises(hemicycle.HemicycleError, match="as its folder"):
            hemicycle.code_topics(table, model=built_in(), cluster=address)
    assert_frame_equal(pl.read_parquet(tmp_path / "out.parquet"), expected, abs_tol=2e-4)


@pytest.mark.filterwarnings("ignore:Unreadable")
def test_a_broken_file_among_others_is_a_row(tmp_path):
    (folder := tmp_path / "texts").mkdir()
    (folder / "a.txt").write_text(" ".join(SUBJECTS[0]), "utf-8")
    (folder / "b.pdf").write_bytes(b"%PDF-1.4 and nothing else")
    for source in (folder, hemicycle.read(folder)):
        found = hemicycle.code_topics(source)
        assert found["status"].to_list() == ["ok", "ok", "unreadable"]
        assert found["reason"].count() == 1
    groups = hemicycle.code_topics(folder, by="file", document_column="file")
    assert [(Path(file).name, n) for file, n in groups["file", "n"].rows()] == [
        ("a.txt", 2),
        ("b.pdf", 0),
    ]


@pytest.mark.parametrize("texts", [[], [None], ["", "17."]])
def test_nothing_to_code(texts):
    table = pl.DataFrame(
        {"text": texts, "party": ["a"] * len(texts)}, dict.fromkeys(("text", "party"), str)
    )
    assert hemicycle.code_topics(table)["status"].to_list() == ["empty"] * len(texts)
    assert hemicycle.code_topics(table, by="party")["n"].sum() == 0


@pytest.mark.parametrize("seed", range(3))
def test_context_is_the_weighted_sum_of_a_documents_other_sentences(seed):
    rng = np.random.default_rng(seed)
    bounds = np.cumsum([0, 1, *rng.integers(1, 29, 5)])
    logits = rng.normal(size=(bounds[-1], 4)).astype(np.float32)
    prior = np.array([0.1, 0.2, 0.3, 0.4], np.float32)
    rows = np.arange(len(logits))
    document = np.searchsorted(bounds, rows, "right")
    distance = np.abs(rows[:, None] - rows)
    is_neighbour = (document[:, None] == document) & (distance > 0)
    found = context.features(logits, bounds, prior)
    for at, decay in enumerate(np.exp(-1 / np.array(context.REACHES)), 1):
        weights = is_neighbour * (1 - decay) / 2 * decay ** (distance - 1.0)
        expected = np.log1p(weights @ (softmax(logits, axis=1) - prior) / prior / 1.2)
        assert found[:, 4 * at : 4 * at + 4] == pytest.approx(expected, abs=1e-5)


def test_each_text_has_the_shares_of_its_own_sentences(table, monkeypatch):
    table = table[280:460].with_row_index("topic")
    groups = hemicycle.code_topics(table, by="topic", split=True).sort("topic").drop("topic")
    in_small_batches(monkeypatch)
    found = hemicycle.code_topics(table, per_text=True)
    assert found[:, :4].equals(table.rename({"topic": "input_topic"}))
    assert_frame_equal(found.select(groups.columns), groups, abs_tol=2e-4)
    assert found.select("n", "domain", "topic").row(20) == (40, 5, "Welfare and Quality of Life")
    assert found.filter(text="").select("n", "topic", "status").row(0) == (0, None, "empty")


def test_periods_follow_the_order_that_a_late_date_settles(table, tmp_path, run, monkeypatch):
    dates = ["01/02/2024"] * 100 + [None] * 20 + ["03/02/2024"] * 79 + ["13/01/2024"]
    months = ["2024-02-01"] * 100 + [None] * 20 + ["2024-02-01"] * 79 + ["2024-01-01"]
    table = table[:200].with_columns(Datum=pl.Series(dates), month=pl.Series(months))
    table.drop("month").write_csv(path := tmp_path / "texts.csv")
    expected = hemicycle.code_topics(table.filter(pl.col("chapter") > 2), by=["party", "month"])
    in_small_batches(monkeypatch)
    found = run("topics", path, "--every", "month", "--by", "party", "--where", "chapter > 2")
    whole = hemicycle.code_topics(path, every="month")
    assert whole["month"].cast(pl.String).to_list() == ["2024-01-01", "2024-02-01", None]
    assert_frame_equal(found.table, expected.sort("party", "month", nulls_last=True), abs_tol=2e-4)


def test_unclear_dates_need_their_order():
    table = pl.DataFrame({"sent": "01/02/2024", "text": SUBJECTS[0]})
    options = {"every": "month", "date_column": "sent"}
    with pytest.raises(hemicycle.HemicycleError, match="date_order='dmy'"):
        hemicycle.code_topics(table, **options)
    assert hemicycle.code_topics(table, date_order="mdy", **options)["month"].item().month == 1
