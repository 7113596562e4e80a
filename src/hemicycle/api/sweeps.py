"""Sweeps and their analysis."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import polars as pl

from hemicycle.api.validation import checked_experts
from hemicycle.errors import HemicycleError
from hemicycle.io.columns import as_tuple
from hemicycle.io.decoding import takes_encoding
from hemicycle.io.filtering import RowFilter, Where
from hemicycle.io.frames import ExpertSource, Table
from hemicycle.io.reading import read_table
from hemicycle.io.replication.recording import note_table, recorded
from hemicycle.io.writing import check_outputs, write_tables
from hemicycle.progress import Progress, log, shows_progress, step, track
from hemicycle.sweeps.plan import make_plan
from hemicycle.sweeps.running import overview, run_sweep, states, stored_estimates
from hemicycle.sweeps.sensitivity.analysis import (
    Sensitivity,
    SensitivityOptions,
    analyse,
    validity_of,
)
from hemicycle.sweeps.sensitivity.estimates import SCORE, from_store, from_table
from hemicycle.sweeps.store import is_store


@shows_progress
@takes_encoding
@recorded()
def sweep(
    grid: str | Path,
    store: str | Path | None = None,
    *,
    experts: ExpertSource | None = None,
    expert_column: str | None = None,
    validity: str | Path | None = None,
    dry_run: bool = False,
    retry: bool = False,
    jobs: int | None = None,
    cluster: str | None = None,
    where: Where = (),
    encoding: str | None = None,
    progress: Progress = False,
) -> pl.DataFrame:
    """Run every combination of corpora, methods, settings and seeds that the store lacks.

    Args:
        grid: A TOML file of corpora, methods and settings.
        store: The SQLite file that keeps the runs.
        experts, expert_column: As in `validate`, for every corpus, in place of the grid's own.
        validity: A file to write each method's correlation with them to, also within each year.
        dry_run: Only give the plan, and run nothing.
        retry: Also repeat the runs that failed.
        jobs: How many runs go at a time. The default is one for each core.
        cluster, progress: As in `score`.
        where: As in `read`, for every corpus, beside its own `where` in the grid.
        encoding: As in `read`.

    Returns:
        The number of `runs` by `corpus`, `method` and `status`, with the `reason` for any skip.
        With `experts`, also the runs' mean `r`, and a usual run's interval from `low` to `high`.

    Examples:
        >>> plan = hemicycle.sweep("examples/sweeps/small.toml", dry_run=True)
        >>> plan["status"].unique().to_list()
        ['to_run']
    """
    if not (store or dry_run):
        raise HemicycleError("Name the file for the results, such as `store='runs.sqlite'`.")
    check_outputs([validity], [grid, experts])
    rated = checked_experts(experts, expert_column)
    with step("Planning"):
        plan, path = make_plan(Path(grid), where, rated), Path(store) if store else None
    before = states(plan, path, retry=retry)
    log.info(f"{len(before):,} runs, of which {before.count('to_run'):,} are to run.")
    if dry_run or path is None:
        return overview(plan, before)
    finished = run_sweep(plan, path, retry=retry, jobs=jobs, cluster=cluster)
    problems = Counter(
        f"{run.method} on {run.corpus}: {result.error}"
        for run, result in track(finished, "Running", before.count("to_run"))
        if result.error
    )
    for problem, count in problems.most_common(10):
        log.info(f"{count:,} times, {problem}")
    after = states(plan, path)
    note_table("estimates", lambda: stored_estimates(plan, path))
    log.info(", ".join(f"{n:,} {status}" for status, n in Counter(after).most_common()) + ".")
    counts = overview(plan, after)
    if not (rated or validity) or "ok" not in after:
        return counts
    found = validity_of(from_store(path, RowFilter()))
    if validity:
        write_tables(lambda: [found], Path(validity).expanduser())
    overall = found.filter(pl.col("year").is_null())
    overall = overall.select("corpus", "method", "r", "low", "high", status=pl.lit("ok"))
    return counts.join(overall, ["corpus", "method", "status"], "left", maintain_order="left")


@takes_encoding
@recorded()
def sensitivity(
    source: Table,
    *,
    parameters: Sequence[str] = (),
    context: Sequence[str] = (),
    left: str | None = None,
    right: str | None = None,
    experts: ExpertSource | None = None,
    expert_column: str | None = None,
    draws: int = 1000,
    seed: int = 0,
    context_first: bool = False,
    negate: bool = False,
    party_column: str | None = None,
    where: Where = (),
    encoding: str | None = None,
) -> Sensitivity:
    """Measure how much each method's results depend on the researcher's choices.

    Args:
        source: A store from `sweep`, or a table with `party`, `position` and perhaps `method`.
        parameters: A table's columns of choices.
        context: A table's columns that are no choices, such as the genre.
        left, right: The parties that belong on either side.
        experts, expert_column: As in `validate`. The default is those of the sweep.
        draws, seed: The size and the seed of the bootstrap.
        context_first: Remove the context by least squares before the ICC is estimated.
        negate: Flip reversed runs about 0, and not about the middle of their scale.
        party_column: The column of parties, unless its name is obvious.
        where: As in `read`. For a store, it chooses the estimates by `corpus`, `method`, `party`,
            `actor` or `period`.
        encoding: As in `read`.

    Returns:
        The tables `summary`, with a row for each method, `shares`, `landscapes`, `validity` and
        `validity_by_year`.

    Examples:
        >>> runs = {"party": ["SPD", "AfD"] * 2, "stem": [0, 0, 1, 1], "position": [-1, 1, 2, -2]}
        >>> found = hemicycle.sensitivity(pl.DataFrame(runs), parameters=["stem"], draws=0)
        >>> found.summary["rank_stability"].round(2).item()
        -1.0
    """
    if bool(left) != bool(right) or (left and left == right):
        raise HemicycleError("Give both `left=` and `right=`, with different parties.")
    poles = (left, right) if left and right else None
    options = SensitivityOptions(
        draws, seed, context_first, negate, poles, checked_experts(experts, expert_column)
    )
    if not (isinstance(source, str | Path) and is_store(Path(source))):
        table = read_table(source, SCORE, where=where)
        return analyse(
            from_table(table, as_tuple(parameters), as_tuple(context), party_column), options
        )
    if parameters or context or party_column:
        raise HemicycleError("A store knows its parameters, context and parties. Leave them out.")
    return analyse(from_store(Path(source), RowFilter.of(where)), options)
