"""Code manifesto topics."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryFile

import polars as pl

from hemicycle.api.files import load_texts
from hemicycle.errors import HemicycleError, warn
from hemicycle.io.columns import DATE, TEXT, ColumnSpec, as_tuple, free_name
from hemicycle.io.dates import DateOrder, as_dates, day_texts
from hemicycle.io.decoding import takes_encoding
from hemicycle.io.files import paths_among
from hemicycle.io.filtering import RowFilter, Where
from hemicycle.io.frames import Frame, Texts, frame_like
from hemicycle.io.jobs import Job, JobResults, run_job
from hemicycle.io.parts import ReadOptions
from hemicycle.io.preview import Preview, previewed
from hemicycle.io.reading import Input, from_table, is_stored, open_input
from hemicycle.io.replication.recording import note_model, recorded
from hemicycle.io.writing import Tables, check_outputs, check_report, deliver
from hemicycle.models.static.network import SHIPPED_FOLDER
from hemicycle.parallel.threads import single_blas_thread
from hemicycle.progress import Progress, log_statuses, shows_progress
from hemicycle.records import refuse_unknown
from hemicycle.scoring.grouping import INTERVALS, Grouping, Period
from hemicycle.text.translator import Locale, translator
from hemicycle.topics.documents import DocumentOptions, survey
from hemicycle.topics.model import AnyTopicModel, load_topic_model
from hemicycle.topics.networks import TopicNetwork
from hemicycle.topics.predict import TopicOutputs
from hemicycle.topics.results import TopicResults
from hemicycle.topics.task import CodingTask, TopicModelAddress, fingerprint_of


@shows_progress
@takes_encoding
@recorded()
def code_topics(
    texts: Texts,
    *,
    output: str | Path | Callable[[Tables], object] | None = None,
    by: str | Sequence[str] = (),
    every: Period | None = None,
    date_column: str | None = None,
    date_order: DateOrder | None = None,
    per_text: bool = False,
    model: str | Path | AnyTopicModel | None = None,
    language: str | None = None,
    split: bool = False,
    probabilities: bool = False,
    labels: Sequence[str] = (),
    trust_remote_code: bool = False,
    text_column: str | None = None,
    document_column: str | None = None,
    sheet: str | None = None,
    report: str | Path | None = None,
    charts: str | Path | None = None,
    locale: Locale = "en",
    credit: str | None = None,
    command: str | None = None,
    cluster: str | None = None,
    where: Where = (),
    encoding: str | None = None,
    progress: Progress = False,
) -> Frame:
    """Code sentences into the Manifesto Project's domains and codes.

    Args:
        texts: A text, a list of texts, a pandas or polars frame, or a `Path` to read. Files
            are coded in batches, and after an interruption the same call goes on.
        output: As in `score_files`. With it, the rows are never all in memory.
        by: Give topic shares and RILE by this column or these columns, or by "file".
        every: Give them by "day", "week", "month" or "year", within each group of `by`.
        date_column, date_order: As in `summarise`.
        per_text: Split every row into sentences, and give the row's own shares and main topic.
        model: A result or folder of `train(coded=...)`, or a checkpoint's folder or hub id.
        language: A code such as "de" or "pl". The default is each text's own.
        split: Split every row into sentences, and not only the long ones.
        probabilities: Add a column for every domain and code.
        labels: The codes or domains that a checkpoint's labels stand for, in their order.
        trust_remote_code: Run the Python files that come with a checkpoint.
        document_column: Rows that agree in this column are one running text.
        report, charts: An HTML file and a folder to write, as in `make_report`.
        locale, credit, command: For these two, as in `make_report`.
        cluster: As in `score`.
        text_column, sheet, progress: As in `read`.
        where, encoding: As in `read`.

    Returns:
        Each unit's `domain`, `topic`, `code`, `probability` and `status`. With `by` or `every`,
        each group's shares and `rile`, with their intervals. With `per_text`, each row with these,
        its main `topic` and its `status`. None if there is an `output`.

    Examples:
        >>> hemicycle.code_topics("Wir erhöhen die Renten und stärken die Pflege.")["topic"][0]
        'Welfare and Quality of Life'
    """
    path = Path(output).expanduser() if isinstance(output, str | Path) else None
    paths = texts if is_stored(texts) else ()
    grouping, is_grouped = Grouping(as_tuple(by), every, date_column, date_order), bool(by or every)
    if per_text and is_grouped:
        raise HemicycleError(
            "`per_text=True` gives single texts, so it takes no `by=` or `every=`."
        )
    options = ReadOptions(TEXT, text_column, sheet, where=RowFilter.of(where, date_order))
    check_outputs([path], paths)
    check_report(report, charts, paths)
    t = translator(locale)
    own = load_topic_model(model or SHIPPED_FOLDER.name, trust_remote_code, labels)
    if language and own.settings.languages:
        refuse_unknown([language], own.settings.languages, "The topic model knows no language")
    source = _source_of(model)
    if cluster and not source:
        raise HemicycleError("A cluster loads the model itself, so give `model=` as its folder.")
    address = TopicModelAddress(source, trust_remote_code, tuple(labels), fingerprint_of(own))
    note_model(source, lambda: address.fingerprint)
    gives_shares = is_grouped or per_text
    wanted = TopicOutputs(not gives_shares, bool(gives_shares or report or charts), probabilities)
    is_corrected = all(part.settings.correction.documents for part in own.parts)
    keys = _GroupKeys(grouping, paths_among(paths), t("chart.all_texts"))

    with ExitStack() as stack:
        given = stack.enter_context(_opened(texts, own, source, options))
        preview = stack.enter_context(previewed(given, path))
        split = split or per_text or (hasattr(texts, "read") and _is_one_cell(preview))
        documents = survey(preview, DocumentOptions(document_column, language, split))
        if not given.options.small_batches:
            stack.enter_context(single_blas_thread())
        task = CodingTask(own, address, documents, wanted)
        job = Job(
            preview.input, task, per_text, path, cluster, keys.check, as_tuple(by), takes_table=True
        )
        done = stack.enter_context(run_job(job, "Coding"))
        scratch = stack.enter_context(TemporaryFile(dir=done.journal.folder))
        results = TopicResults(done, own, wanted, scratch)
        if refusal := results.refusal():
            stack.close()  # The job's progress is of no use.
            raise refusal
        shares = results.shares(keys.of(done)) if is_grouped or report or charts else pl.DataFrame()
        if every:
            shares = shares.sort(shares.columns[: shares.columns.index("n")], nulls_last=True)
        single = results.texts if per_text else results.units
        rows: Tables = (lambda: [shares]) if is_grouped else single
        found = deliver(rows, output if callable(output) else path, done.journal.folder)
    log_statuses(results.statuses)
    given.report(done.layout.reasons)
    if gives_shares and own.has_codes and not is_corrected:
        warn("This model's RILE is not corrected, and its intervals rest on an assumed error.")
    if report or charts:
        from hemicycle.report.topics import predictions_report

        name, n_units = Path(source).name, results.statuses.total()
        page = predictions_report(t, shares, name, n_units, is_corrected=is_corrected)
        page.signed(credit, command).write(report, charts)
    return None if found is None else frame_like(texts, found)


def _source_of(model: str | Path | AnyTopicModel | None) -> str:
    """By which another process finds it. It is empty for a model in memory."""
    if isinstance(model, AnyTopicModel):
        return ""
    if not model or model == SHIPPED_FOLDER.name:
        return SHIPPED_FOLDER.name
    return str(Path(model).absolute() if Path(model).exists() else model)


def _opened(
    texts: Texts, model: AnyTopicModel, source: str, options: ReadOptions
) -> AbstractContextManager[Input]:
    network = model.parts[0].classifier
    options = replace(options, small_batches=isinstance(network, TopicNetwork))
    # Such a network reads a sentence's neighbours itself, so no batch may part them.
    whole = isinstance(network, TopicNetwork) and network.reads_pairs
    if is_stored(texts) and source and not whole:
        return open_input(texts, options)
    return nullcontext(from_table(load_texts(texts, options), options, whole=whole))


def _is_one_cell(preview: Preview) -> bool:
    """Plain text in a stream is a document too."""
    return len(preview) == 1 and next(preview.quick_tables()).shape == (1, 1)


@dataclass(frozen=True)
class _GroupKeys:
    grouping: Grouping
    paths: list[Path]
    everything: str
    """The name of the only group, if none are asked for."""

    def check(self, table: pl.DataFrame) -> None:
        self._columns(table)
        if self.grouping.every:
            DATE.gather(table, self.grouping.date_column)

    def of(self, job: JobResults) -> Iterator[pl.DataFrame]:
        """For each batch, its rows' groups, with any period's first day as the last key."""
        if not (every := self.grouping.every):
            for rows in job:
                whole = pl.select(texts=pl.repeat(self.everything, len(rows.given)))
                yield self._columns(rows.given) if self.grouping.by else whole
            return
        # Whether the day or the month comes first may show only in the last batch.
        written = (day_texts(DATE.gather(rows.given, self.grouping.date_column)) for rows in job)
        days = as_dates(pl.concat(written), self.grouping.date_order)
        periods, done = days.dt.truncate(f"1{INTERVALS[every]}").alias(every), 0
        for rows in job:
            groups = self._columns(rows.given).rename(lambda name: free_name(name, [every]))
            yield pl.DataFrame([*groups, periods[done : (done := done + len(rows.given))]])

    def _columns(self, table: pl.DataFrame) -> pl.DataFrame:
        by = self.grouping.by
        if self.paths and "file" not in table.columns and "file" in by:
            table = table.with_columns(file=pl.lit(self.paths[0].as_posix()))
        return pl.DataFrame([ColumnSpec((name,)).gather(table) for name in dict.fromkeys(by)])
