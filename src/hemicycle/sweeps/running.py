"""Run what a store does not have yet."""

import pickle
import shutil
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from functools import partial
from itertools import zip_longest
from pathlib import Path

import polars as pl
from filelock import FileLock, Timeout

from hemicycle.errors import HemicycleError
from hemicycle.io.files import replacing
from hemicycle.parallel import supervision
from hemicycle.parallel.cluster import DaskExecutor
from hemicycle.parallel.cores import n_cores
from hemicycle.parallel.executors import LocalExecutor, Task, as_finished
from hemicycle.sweeps.fitting import RunTask
from hemicycle.sweeps.plan import Run, SweepPlan
from hemicycle.sweeps.store import RunResult, is_store, open_store

_FINISHED = ("ok", "degenerate")


def states(plan: SweepPlan, path: Path | None, *, retry: bool = False) -> list[str]:
    """Each run's status in the store, or else `skipped` or `to_run`. It creates no file."""
    stored = {}
    if path and is_store(path):
        with open_store(path) as store:
            stored = store.statuses()
    kept = {k: s for k, s in stored.items() if s in _FINISHED or not (retry or s == "skipped")}
    return [kept.get(run.key, "skipped" if run.obstacle else "to_run") for run in plan.runs]


def overview(plan: SweepPlan, statuses: list[str]) -> pl.DataFrame:
    rows = [
        (run.corpus, run.method, status, run.obstacle if status == "skipped" else None)
        for run, status in zip(plan.runs, statuses, strict=True)
    ]
    table = pl.DataFrame(
        rows, dict.fromkeys(("corpus", "method", "status", "reason"), pl.String), orient="row"
    )
    counted = table.group_by(pl.all(), maintain_order=True).agg(runs=pl.len())
    return counted.select(pl.exclude("reason"), "reason")


def stored_estimates(plan: SweepPlan, path: Path) -> pl.DataFrame:
    """Those of the plan's runs, in its order."""
    with open_store(path) as store:
        rows = store.query("SELECT run, id, position, status FROM estimates ORDER BY run, rowid")
    runs = pl.DataFrame({"run": [run.key for run in plan.runs]})
    return runs.join(rows, "run", maintain_order="left_right").drop("run")


def run_sweep(
    plan: SweepPlan,
    path: Path,
    *,
    retry: bool = False,
    jobs: int | None = None,
    cluster: str | None = None,
) -> Iterator[tuple[Run, RunResult]]:
    """Gives each run once it is safe in the store."""
    path = path.resolve()
    folder = path.with_name(f"{path.name}.work")
    with ExitStack() as stack:
        store = stack.enter_context(open_store(path))
        folder.mkdir(mode=0o700, exist_ok=True)  # It holds the user's texts.
        try:
            stack.enter_context(FileLock(folder / "lock", timeout=0))
        except Timeout:
            raise HemicycleError(f"Another sweep is writing to {path}.") from None
        store.describe(plan.corpora.values())
        state_of = list(zip(plan.runs, states(plan, path, retry=retry), strict=True))
        for name, corpus in plan.corpora.items():
            skipped = (run for run, state in state_of if state == "skipped" and run.corpus == name)
            store.record(
                corpus.input_hash, ((r, RunResult("skipped", r.obstacle)) for r in skipped)
            )

        waiting = _mixed(run for run, state in state_of if state == "to_run")
        executor = DaskExecutor(cluster) if cluster else LocalExecutor(jobs or n_cores())
        stack.callback(supervision.stop_all, until=executor.close)
        limits = supervision.ProcessLimits(plan.grid.timeout, plan.grid.memory)
        tasks = (Task(partial(_supervised, _job(plan, run, folder), limits)) for run in waiting)
        for at, result in as_finished(executor, tasks):
            run, outcome = waiting[at], pickle.loads(result)
            store.record(plan.corpora[run.corpus].input_hash, [(run, outcome)])
            yield run, outcome
    shutil.rmtree(folder, ignore_errors=True)


def _mixed(runs: Iterable[Run]) -> list[Run]:
    """Runs of one method on one corpus, side by side, would wait for the same shared work."""
    groups: dict[tuple[str, str], list[Run]] = {}
    for run in runs:
        groups.setdefault((run.method, run.corpus), []).append(run)
    return [run for row in zip_longest(*groups.values()) for run in row if run]


def _job(plan: SweepPlan, run: Run, folder: Path) -> RunTask:
    own = plan.corpora[run.corpus]
    table = folder / f"{own.input_hash}.parquet"
    if not table.exists():
        with replacing(table) as partial:
            own.corpus.table.write_parquet(partial)
    return RunTask(run, table, own.corpus.columns, own.spec.counts, (own.spec.left, own.spec.right))


def _supervised(job: RunTask, limits: supervision.ProcessLimits) -> bytes:
    if not job.table.is_file():
        raise HemicycleError(
            f"A worker cannot read {job.table.parent}. It must be on a shared disk."
        )
    ending = supervision.supervise(job, limits)
    outcome = ending.result or RunResult(ending.status, ending.cause, seconds=ending.seconds)
    outcome.peak_mb = ending.peak_bytes / 1e6
    return pickle.dumps(outcome)
