import json
import os
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, suppress
from functools import partial

import numpy as np
import polars as pl
import psutil
import pytest

import hemicycle
from hemicycle.parallel.supervision import ProcessLimits, stop_all, supervise
from hemicycle.scaling.data import count_parts
from hemicycle.sweeps.plan import make_plan
from hemicycle.sweeps.shared_work import SharedWork
from hemicycle.text.documents import ColumnNames, Documents
from hemicycle.text.preprocessing import Preprocessing
from simulated import programmes

CORPUS = """
[corpora.toy]
path = "toy.csv"
left = "L"
right = "R"
experts = { L = 1, M = 5, R = 9 }
"""


@pytest.fixture
def grid(tmp_path):
    parties = pl.Series("party", list("LLLLMMMMRRRR"))
    programmes(30).select("id", "text", parties).write_csv(tmp_path / "toy.csv")

    def write(methods, top=""):
        (tmp_path / "grid.toml").write_text(top + CORPUS + methods, "utf-8")
        return tmp_path / "grid.toml"

    return write


def query(store, sql):
    with closing(sqlite3.connect(store, timeout=30)) as db:
        return db.execute(sql).fetchall()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[methods.wordfsh]", "Did you mean 'wordfish'"),
        ("[methods.wordfish]\nprior_ds = [1]", "Did you mean 'prior_sd'"),
        ('[methods.wordfish]\nsolver = ["converged", "quanteta"]', "Did you mean 'quanteda'"),
        ("[methods.ca]\n[preprocessing]\nstemm = [true]", "Did you mean 'stem'"),
        ("[methods.ca]\nmin_count = [1, 0]", "min_count=0 is not valid"),
        ("[methods.ca]\naxis = []", "axis has no values"),
        ('langauge = "de"\n[methods.ca]', "Did you mean 'language'"),
        ('where = { party = "Q" }\n[methods.ca]', "No row has 'Q' in the column 'party'"),
        ("[methods.lss.choices.words.a]\nfr = { left_seed = 1 }", "Did you mean 'left_seeds'"),
        ('[methods.semscale]\nvectors = "absent.vec"', "does not exist"),
    ],
)
def test_a_mistake_anywhere_stops_it_before_it_starts(text, message, grid, run, tmp_path):
    result = run("sweep", grid(text), "--store", tmp_path / "runs.sqlite")
    assert result.code == 2
    assert message in result.err
    assert not (tmp_path / "runs.sqlite").exists()


def test_the_plan_leaves_out_what_has_no_effect_and_says_what_cannot_apply(grid, run, tmp_path):
    methods = """
[preprocessing]
stem = [true, false]
[methods.wordshoal]
[methods.lamp]
[methods.cptm]
[methods.wordscores]
scale = ["linear", "logit"]
[methods.poisson-rr]
size_penalty = [1, 2, 3]
"""
    plan = run(
        "sweep", grid(methods, "seeds = [0, 1, 2]"), "--dry-run", "--store", tmp_path / "s"
    ).table
    assert plan.select("method", "status", "runs").rows() == [
        ("wordshoal", "skipped", 2),
        ("lamp", "skipped", 3),
        ("cptm", "to_run", 3),
        ("wordscores", "to_run", 2),
        ("wordscores", "skipped", 2),
        ("poisson-rr", "to_run", 2),
    ]
    assert "no debate" in plan["reason"][0]
    assert not (tmp_path / "s").exists()


def test_the_store_has_native_estimates_and_a_larger_grid_adds_only_what_is_new(grid, tmp_path):
    store, small = (
        tmp_path / "runs.sqlite",
        "[methods.wordfish]\nstem = true\nmin_count = [1, 99999]",
    )
    hemicycle.sweep(grid(small + "\n[methods.wordshoal]"), store)
    first = query(store, "SELECT * FROM runs WHERE method = 'wordfish'")
    assert dict(query(store, "SELECT status, substr(error, 1, 15) FROM runs")) == {
        "ok": None,
        "failed": "No term is left",
        "skipped": "The corpus has ",
    }
    alone = hemicycle.fit_scale("wordfish", programmes(30), stem=True).positions
    stored = np.array(query(store, "SELECT position, se FROM estimates"))
    assert stored == pytest.approx(alone.select("position", "se").to_numpy(), abs=1e-9)
    seconds, memory, versions = query(
        store, "SELECT seconds, peak_mb, versions FROM runs WHERE status = 'ok'"
    )[0]
    assert (seconds > 0, memory > 20, "numpy" in json.loads(versions)) == (True, True, True)

    hemicycle.sweep(
        grid(small + "\nprior_sd = [3, 1]\n[methods.wordscores]\nsmooth = [0, 1]"), store
    )
    every = query(store, "SELECT * FROM runs")
    assert (len(every), set(first) <= set(every)) == (7, True)
    summary = hemicycle.sensitivity(store, draws=20).summary
    assert summary.select("method", "runs", "failed").rows() == [
        ("wordfish", 2, 2),
        ("wordscores", 2, 0),
    ]
    assert summary["validity"].min() > 0.98
    assert sorted(path.name for path in tmp_path.glob("runs*")) == [
        "runs.sqlite",
        "runs.sqlite.record.json",
    ]

    (tmp_path / "toy.csv").write_text(
        (tmp_path / "toy.csv").read_text("utf-8").replace("Armut", "Not"), "utf-8"
    )
    hemicycle.sweep(grid("[methods.ca]"), store)
    assert hemicycle.sensitivity(store).summary["method"].to_list() == ["ca"]


def test_after_a_kill_nothing_is_lost_or_repeated(grid, tmp_path):
    store, path = tmp_path / "runs.sqlite", grid(f"[methods.ca]\nsmooth = {list(range(40))}")
    with subprocess.Popen(
        [sys.executable, "-m", "hemicycle", "sweep", path, "--store", store]
    ) as sweep:
        done = []
        while not done and sweep.poll() is None:
            with suppress(sqlite3.OperationalError):
                done = store.exists() and query(store, "SELECT * FROM runs")
            time.sleep(0.01)
        workers = psutil.Process(sweep.pid).children()
        sweep.send_signal(signal.SIGKILL)
    done = query(store, "SELECT * FROM runs")
    assert 0 < len(done) < 40
    left = psutil.wait_procs(workers, timeout=3)[1]
    assert workers
    assert all(worker.status() == psutil.STATUS_ZOMBIE for worker in left)
    hemicycle.sweep(path, store)
    assert set(done) < set(query(store, "SELECT * FROM runs"))
    assert query(store, "SELECT count(*), count(DISTINCT run) FROM estimates") == [(480, 40)]


def test_a_call_that_hangs_dies_or_eats_memory_is_ended_and_the_next_one_runs():
    calls = [
        partial(time.sleep, 60),
        partial(os._exit, 3),
        partial(eval, "len(b'x' * 10**9) + __import__('time').sleep(60)"),
        os.getpid,
    ]
    try:
        endings = [
            supervise(call, ProcessLimits(1 if at == 0 else 30, 0.3))
            for at, call in enumerate(calls)
        ]
    finally:
        stop_all(until=lambda: None)
    assert [ending.status for ending in endings] == ["timeout", "failed", "out_of_memory", "ok"]
    assert not psutil.pid_exists(endings[-1].result)


def test_a_dask_cluster_gives_the_same_estimates(grid, run, tmp_path):
    from distributed import LocalCluster

    path, sql = grid("[methods.ca]\nsmooth = [0, 1]"), "SELECT * FROM estimates ORDER BY run, id"
    with LocalCluster(
        n_workers=1,
        threads_per_worker=1,
        processes=False,
        protocol="tcp",
        host="127.0.0.1",
        dashboard_address=None,
    ) as cluster:
        assert (
            run(
                "sweep", path, "--store", tmp_path / "a", "--cluster", cluster.scheduler_address
            ).code
            == 0
        )
    hemicycle.sweep(path, tmp_path / "b", jobs=1)
    assert len(query(tmp_path / "a", sql)) == 24
    assert query(tmp_path / "a", sql) == query(tmp_path / "b", sql)


def test_texts_are_counted_once_for_all_stop_words_and_stems(tmp_path):
    documents = Documents.of_texts(programmes(10), ColumnNames(), ())
    for steps in ({}, {"stem": True}, {"stop_words": True, "numbers": False, "min_count": 4}):
        preprocessing = Preprocessing(language="de", **steps)
        shared, _ = SharedWork(tmp_path).count_parts(documents, preprocessing, sentences=True)
        alone, _ = count_parts(documents, preprocessing, sentences=True)
        assert shared.terms.equals(alone.terms)
        assert (shared.matrix != alone.matrix).nnz == 0
    assert len(list(tmp_path.glob("*.npz"))) == 1


@pytest.mark.parametrize("size", [2, 100, 256])
def test_a_sample_keeps_both_of_two_alternating_parties(size, grid, tmp_path):
    texts = [f"Rede Nummer {number}" for number in range(1024)]
    pl.DataFrame({"text": texts, "party": ["L", "R"] * 512}).write_csv(tmp_path / "toy.csv")
    plan = make_plan(grid(f'sample = {size}\nlanguage = "de"\n[methods.ca]'))
    parties = plan.corpora["toy"].corpus.table["party"]
    assert sorted(parties) == ["L"] * (size // 2) + ["R"] * (size // 2)


@pytest.mark.parametrize(
    ("text", "is_kept"), [("Mehr Lohn.", True), ("Mieter*innen", False), ("L&ouml;hne", False)]
)
def test_runs_of_the_old_tokeniser_count_only_if_it_found_the_same_words(
    text, is_kept, grid, tmp_path, monkeypatch
):
    pl.DataFrame({"text": [text, "Markt"], "party": ["L", "R"]}).write_csv(tmp_path / "toy.csv")
    path = grid('language = "de"\n[methods.ca]')
    today = make_plan(path).runs[0].key
    monkeypatch.setattr("hemicycle.sweeps.corpora.reads_as_version_1", lambda _: True)
    assert (make_plan(path).runs[0].key == today) == is_kept


def test_other_files_are_not_taken_for_a_store(grid, run, tmp_path):
    query(tmp_path / "other.db", "CREATE TABLE mine (x)")
    for name in ("other.db", "toy.csv"):
        before = (tmp_path / name).read_bytes()
        assert run("sweep", grid("[methods.ca]"), "--store", tmp_path / name).code == 2
        assert (tmp_path / name).read_bytes() == before
