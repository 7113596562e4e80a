"""Work through an input of any size, batch by batch, and go on after an interruption."""

import hashlib
import io
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field
from functools import partial
from importlib.metadata import version
from itertools import chain, islice
from pathlib import Path
from typing import Any

import polars as pl

from hemicycle.errors import HemicycleError
from hemicycle.io.archives import File
from hemicycle.io.batches import Batch, UnreadableError
from hemicycle.io.columns import ColumnSpec
from hemicycle.io.conditions import ConditionError
from hemicycle.io.files import cache_root
from hemicycle.io.merging import (
    REASON,
    RESULT_MARK,
    TALLY,
    Rows,
    TableLayout,
    mark_unreadable,
    text_name,
)
from hemicycle.io.reading import Input
from hemicycle.parallel.cores import trim_memory
from hemicycle.parallel.executors import Executor, InlineExecutor, LocalExecutor, Task, in_order
from hemicycle.parallel.journal import Journal, open_journal, remove_stale
from hemicycle.progress import log, step

_BATCHES_A_TRIM = 25


@dataclass(frozen=True)
class Job:
    given: Input
    work: Callable[[Any], pl.DataFrame]
    """Gives a row with a `status` for each text. It can be pickled; its `repr` has all settings."""
    keeps_texts: bool = True
    output: Path | None = None
    cluster: str | None = None
    check_first: Callable[[pl.DataFrame], object] = lambda _: None
    """Sees the first rows, if they have the only file's columns, and may refuse them."""
    group_columns: tuple[str, ...] = ()
    """The texts are kept anyway if their column is one of these."""
    takes_table: bool = False
    """Whether `work` is given all of a batch's columns, as read, and not just its texts."""


@dataclass(frozen=True)
class JobResults:
    journal: Journal
    layout: TableLayout
    _counts: dict[int, Counter[str]] = field(default_factory=dict)

    def __iter__(self) -> Iterator[Rows]:
        for index, record in enumerate(self.journal):
            rows = self.layout.rows(index, pl.read_ipc(record))
            counts = rows.results["status"].value_counts().sort("status")
            self._counts[index] = Counter(dict(counts.iter_rows()))
            yield rows

    def statuses(self) -> Counter[str]:
        """Quick once the rows have been gone through."""
        if len(self._counts) < self.layout.n_batches:
            deque(self, maxlen=0)
        return sum(self._counts.values(), Counter[str]())


@contextmanager
def run_job(job: Job, label: str) -> Iterator[JobResults]:
    """What is done is kept until the `with` block ends well."""
    useless_after = (UnreadableError, ConditionError, BrokenPipeError)
    with ExitStack() as files:
        journal = Journal.in_memory()
        try:
            with step(label, 1) as advance:
                if not (first := list(islice(job.given.batches, 2))):
                    raise job.given.nothing_found()
                if len(first) > 1:
                    place = (_folder(job), _name(job)) if job.given.files else (None, "")
                    journal = files.enter_context(open_journal(*place, useless_after=useless_after))
                with closing(_executor(job, len(first))) as executor:
                    layout = _run(job, chain(first, job.given.batches), journal, executor, advance)
            yield JobResults(journal, layout)
        except (KeyboardInterrupt, OSError, HemicycleError) as error:
            if journal.is_worth_keeping and not isinstance(error, useless_after):
                log.warning(f"The work so far is kept in {journal.folder}. Run again to go on.")
            raise


def _name(job: Job) -> str:
    settings = (
        version("hemicycle"),
        job.work,
        job.keeps_texts,
        job.group_columns,
        job.given.options,
    )
    return _digest(settings, ((Path(file.path).absolute(), file) for file in job.given.files))


def _folder(job: Job) -> Path:
    """Beside the output, where there must be room. One folder serves all states of an input."""
    if job.output:
        return job.output.with_name(f".{job.output.name}.progress")
    remove_stale(parent := cache_root() / "progress")
    return parent / _digest(Path.cwd(), [file.path for file in job.given.files])[:32]


def _digest(settings: object, items: Iterable[object]) -> str:
    digest = hashlib.sha256()
    for item in chain([settings], items):
        digest.update(ascii(item).encode())
    return digest.hexdigest()


def _executor(job: Job, n_batches: int) -> Executor:
    if job.cluster:
        from hemicycle.parallel.cluster import DaskExecutor

        return DaskExecutor(job.cluster)
    # Small batches are for work that keeps all cores busy by itself.
    is_serial = job.given.options.small_batches or n_batches == 1
    return InlineExecutor() if is_serial else LocalExecutor()


def _run(
    job: Job,
    batches: Iterator[Batch],
    journal: Journal,
    executor: Executor,
    advance: Callable[[float], object],
) -> TableLayout:
    layout, shares = TableLayout(), deque[float]()

    def note(record: bytes, share: float) -> int:
        layout.add(table := pl.read_ipc(record))
        if layout.n_batches == 1 and not layout.has_files:
            job.given.options.where.check_columns(layout.tallies)
            job.check_first(layout.rows(0, table).given)
        advance(min(share, 1))
        if layout.n_batches % _BATCHES_A_TRIM == 2:
            trim_memory()
        return len(table) - (TALLY in table.columns)

    def tasks() -> Iterator[Task[bytes]]:
        for batch in batches:
            shares.append(batch.progress)
            yield Task(
                partial(
                    _process, batch, job.work, job.keeps_texts, job.group_columns, job.takes_table
                ),
                batch.is_slow,
            )

    if n_done := sum(note(record, next(batches).progress) for record in journal):
        log.info(f"Going on after {n_done:,} rows that were done before.")
    for record in in_order(executor, tasks()):
        note(record, shares.popleft())
        journal.append(record)
    for file in job.given.files:
        if File.at(file.path) != file:
            raise UnreadableError(f"{file.name} changed while it was read. Run again.")
    job.given.options.where.finish(layout.tallies)
    return layout


def _process(
    batch: Batch,
    work: Callable[[Any], pl.DataFrame],
    keeps_texts: bool,
    group_columns: tuple[str, ...],
    takes_table: bool,
) -> bytes:
    table = batch.read()
    name = text_name(table.columns)
    texts = table[name] if name else pl.repeat(None, len(table), dtype=pl.String, eager=True)
    results = work(table if takes_table else texts)
    if REASON in table.columns:
        results = mark_unreadable(results, table[REASON].is_not_null())
    table = table.hstack([column.alias(RESULT_MARK + column.name) for column in results])
    if name and not (keeps_texts or ColumnSpec(group_columns).candidates([name[1:]])):
        table = table.with_columns(pl.lit(None, pl.String).alias(name))
    table.write_ipc(record := io.BytesIO())
    return record.getvalue()
