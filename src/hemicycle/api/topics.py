"""Code manifesto topics."""

from collections.abc import Sequence
from pathlib import Path

import polars as pl

from hemicycle.api.files import load_texts
from hemicycle.errors import warn
from hemicycle.io.columns import TEXT, as_tuple, find_column
from hemicycle.io.decoding import takes_encoding
from hemicycle.io.files import paths_among
from hemicycle.io.frames import Frame, Texts, frame_like
from hemicycle.io.parts import ReadOptions
from hemicycle.io.reading import is_stored
from hemicycle.io.writing import check_report
from hemicycle.progress import Progress, log_statuses, shows_progress, step
from hemicycle.records import refuse_unknown
from hemicycle.topics.model import AnyTopicModel, built_in, load_topic_model
from hemicycle.topics.predict import CodingOptions, code_table
from hemicycle.topics.shares import group_shares


@shows_progress
@takes_encoding
def code_topics(
    texts: Texts,
    *,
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
    encoding: str | None = None,
    progress: Progress = False,
) -> Frame:
    """Code sentences into the Manifesto Project's domains and codes.

    Args:
        texts: A text, a list of texts, a pandas or polars frame, or a `Path` to read.
        by: Give topic shares and RILE by this column or these columns, or by "file".
        model: A result or folder of `train(coded=...)`, or a checkpoint's folder or hub id.
        language: A code such as "de" or "pl". The default is each document's own.
        split: Split every row into sentences, and not only the long ones.
        probabilities: Add a column for every domain and code.
        labels: The codes or domains that a checkpoint's labels stand for, in their order.
        trust_remote_code: Run the Python files that come with a checkpoint.
        document_column: Rows that agree in this column are one running text.
        report, charts: An HTML file and a folder to write, as in `make_report`.
        text_column, sheet, progress: As in `read`.
        encoding: As in `read`.

    Returns:
        Each unit's `domain`, `topic`, `code`, `probability` and `status`. With `by`, each
        group's shares and `rile`, with their intervals.

    Examples:
        >>> hemicycle.code_topics("Wir erhöhen die Renten und stärken die Pflege.")["topic"][0]
        'Welfare and Quality of Life'
    """
    check_report(report, charts, texts if is_stored(texts) else ())
    own = load_topic_model(model, trust_remote_code, labels) if model else built_in()
    if language and own.settings.languages:
        refuse_unknown([language], own.settings.languages, "The topic model knows no language")
    table, groups = load_texts(texts, ReadOptions(TEXT, text_column, sheet)), as_tuple(by)
    if hasattr(texts, "read"):
        split = split or table.shape == (1, 1)  # Plain text in a stream is a document too.
    elif is_stored(texts) and "file" in groups and "file" not in table.columns:
        table = table.with_columns(file=pl.lit(paths_among(texts)[0].as_posix()))
    for name in groups:
        find_column(table.columns, name)
    with step("Coding"):
        found = code_table(table, CodingOptions(text_column, document_column, language, split), own)
    log_statuses(found.status)
    if groups and found.codes is not None and not found.is_corrected:
        warn("This model's RILE is not corrected, and its intervals rest on an assumed error.")
    if report or charts:
        from hemicycle.report.studies import predictions_report

        source = "a model of your own" if isinstance(model, AnyTopicModel) else model
        predictions_report(found, groups, source).write(report, charts)
    if groups:
        return frame_like(texts, group_shares(found, groups, codes=probabilities))
    return frame_like(texts, found.table(probabilities=probabilities))
