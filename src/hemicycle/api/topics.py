"""Code manifesto topics."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, ExitStack, nullcontext
from functools import partial
from pathlib import Path
from tempfile import TemporaryFile

import polars as pl

from hemicycle.api.files import load_texts
from hemicycle.errors import HemicycleError, warn
from hemicycle.io.columns import TEXT, ColumnSpec, as_tuple
from hemicycle.io.decoding import takes_encoding
from hemicycle.io.files import paths_among
from hemicycle.io.frames import Frame, Texts, frame_like
from hemicycle.io.jobs import Job, run_job
from hemicycle.io.parts import ReadOptions
from hemicycle.io.preview import Preview, previewed
from hemicycle.io.reading import Input, from_table, is_stored, open_input
from hemicycle.io.writing import Tables, check_outputs, check_report, deliver
from hemicycle.models.static.network import SHIPPED_FOLDER
from hemicycle.parallel.threads import single_blas_thread
from hemicycle.progress import Progress, log_statuses, shows_progress
from hemicycle.records import refuse_unknown
from hemicycle.text.translator import Locale, translator
from hemicycle.topics.documents import DocumentOptions, survey
from hemicycle.topics.model import AnyTopicModel, load_topic_model
from hemicycle.topics.networks import TopicNetwork
from hemicycle.topics.predict import TopicOutputs
from hemicycle.topics.results import TopicResults
from hemicycle.topics.task import CodingTask, TopicModelAddress, fingerprint_of


@shows_progress
@takes_encoding
def code_topics(
    texts: Texts,
    *,
    output: str | Path | Callable[[Tables], object] | None = None,
    by: str | Sequence[str] = (),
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
    encoding: str | None = None,
    progress: Progress = False,
) -> Frame:
    """Code sentences into the Manifesto Project's domains and codes.

    Args:
        texts: A text, a list of texts, a pandas or polars frame, or a `Path` to read. Files
            are coded in batches, and after an interruption the same call goes on.
        output: As in `score_files`. With it, the rows are never all in memory.
        by: Give topic shares and RILE by this column or these columns, or by "file".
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
        encoding: As in `read`.

    Returns:
        Each unit's `domain`, `topic`, `code`, `probability` and `status`. With `by`, each
        group's shares and `rile`, with their intervals. None if there is an `output`.

    Examples:
        >>> hemicycle.code_topics("Wir erhöhen die Renten und stärken die Pflege.")["topic"][0]
        'Welfare and Quality of Life'
    """
    path = Path(output).expanduser() if isinstance(output, str | Path) else None
    paths, groups = texts if is_stored(texts) else (), as_tuple(by)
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
    wanted = TopicOutputs(not groups, bool(groups or report or charts), probabilities)
    is_corrected = all(part.settings.correction.documents for part in own.parts)
    keys_of = partial(_keys, groups, paths_among(paths), t("chart.all_texts"))

    with ExitStack() as stack:
        given = stack.enter_context(_opened(texts, own, source, text_column, sheet))
        preview = stack.enter_context(previewed(given, path))
        split = split or (hasattr(texts, "read") and _is_one_cell(preview))
        documents = survey(preview, DocumentOptions(document_column, language, split))
        if not given.options.small_batches:
            stack.enter_context(single_blas_thread())
        task = CodingTask(own, address, documents, wanted)
        job = Job(preview.input, task, False, path, cluster, keys_of, groups, takes_table=True)
        done = stack.enter_context(run_job(job, "Coding"))
        scratch = stack.enter_context(TemporaryFile(dir=done.journal.folder))
        results = TopicResults(done, own, wanted, scratch)
        if refusal := results.refusal():
            stack.close()  # The job's progress is of no use.
            raise refusal
        shares = results.shares(keys_of) if wanted.shares else pl.DataFrame()
        rows: Tables = (lambda: [shares]) if groups else results.units
        found = deliver(rows, output if callable(output) else path, done.journal.folder)
    log_statuses(results.statuses)
    given.report(done.layout.reasons)
    if groups and own.has_codes and not is_corrected:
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
    texts: Texts, model: AnyTopicModel, source: str, column: str | None, sheet: str | None
) -> AbstractContextManager[Input]:
    network = model.parts[0].classifier
    options = ReadOptions(TEXT, column, sheet, small_batches=isinstance(network, TopicNetwork))
    # Such a network reads a sentence's neighbours itself, so no batch may part them.
    whole = isinstance(network, TopicNetwork) and network.reads_pairs
    if is_stored(texts) and source and not whole:
        return open_input(texts, options)
    return nullcontext(from_table(load_texts(texts, options), options, whole=whole))


def _is_one_cell(preview: Preview) -> bool:
    """Plain text in a stream is a document too."""
    return len(preview) == 1 and next(preview.quick_tables()).shape == (1, 1)


def _keys(
    by: tuple[str, ...], paths: list[Path], everything: str, table: pl.DataFrame
) -> pl.DataFrame:
    if not by:
        return pl.select(texts=pl.repeat(everything, len(table)))
    if paths and "file" not in table.columns and "file" in by:
        table = table.with_columns(file=pl.lit(paths[0].as_posix()))
    return pl.DataFrame([ColumnSpec((name,)).gather(table) for name in dict.fromkeys(by)])
