"""Place texts between left and right."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from hemicycle.api.files import filtered, load_texts, one_input
from hemicycle.api.groups import extended_groups, requested_experts
from hemicycle.errors import HemicycleError
from hemicycle.io.cells import series_of
from hemicycle.io.columns import TEXT, ColumnSpec, as_tuple, renames_for
from hemicycle.io.dates import DateOrder
from hemicycle.io.decoding import takes_encoding
from hemicycle.io.filtering import RowFilter, Where
from hemicycle.io.frames import (
    ExpertSource,
    Frame,
    Table,
    Texts,
    as_frame,
    as_table,
    frame_like,
    frame_sample,
    names_of,
    series_like,
)
from hemicycle.io.jobs import Job, JobResults, run_job
from hemicycle.io.merging import mark_unreadable, unreadable_rows
from hemicycle.io.parts import ReadOptions
from hemicycle.io.reading import is_stored
from hemicycle.io.replication.recording import recorded
from hemicycle.io.text_column import choose_text
from hemicycle.io.writing import Tables, check_outputs, check_report, deliver
from hemicycle.parties import Angles
from hemicycle.progress import Progress, log, shows_progress
from hemicycle.report.facts import ScoringFacts, days_in
from hemicycle.scoring.choice import ModelRequest, log_scored
from hemicycle.scoring.dimensions import POSITION, Dimensions
from hemicycle.scoring.grouping import Grouping, Period, group_texts
from hemicycle.scoring.loading import ModelChoice
from hemicycle.scoring.scorer import MIN_POLITICAL, Quotes
from hemicycle.scoring.summary import check_band
from hemicycle.scoring.task import ScoringOptions, ScoringTask, score_texts
from hemicycle.stats.draws import check_draws
from hemicycle.text.translator import Locale, translator

if TYPE_CHECKING:
    from hemicycle.scoring.explanation import Explanation

__all__ = ["MIN_POLITICAL", "explain", "score", "score_files"]


@shows_progress
@takes_encoding
@recorded()
def score(
    texts: Texts,
    *,
    model: ModelChoice | None = None,
    dimensions: Dimensions = None,
    angles: str | Path | Angles | None = None,
    filter: str | Path | None = None,
    min_political: float = MIN_POLITICAL,
    quotes: Quotes = "include",
    text_column: str | None = None,
    explain: bool = False,
    cluster: str | None = None,
    where: Where = (),
    encoding: str | None = None,
    progress: Progress = False,
) -> Frame:
    """Place each text between left (-1) and right (+1).

    Args:
        texts: A text, a list of texts, a pandas or polars frame, or a `Path` to read.
        model: As in `load_model`, whose result it may also be. The default is "fast" if most
            texts are German and no further dimension is asked for, and else "multilingual".
        dimensions: "all", or any of "economic", "cultural", "immigration", "environment" and
            "eu". `position` is always given.
        angles, filter: As in `load_model`. Without a `model`, they are for "fast".
        min_political: A text that is less likely to be political gets no position.
        quotes: "include" scores the whole text, and "exclude" only the author's own words.
            "ignore" does not look for quotations, which is faster.
        text_column: The column of texts, unless its name is obvious.
        explain: Add the words and sentences that pulled left and right.
        cluster: The address of a Dask scheduler to run on.
        progress: As in `read`.
        where, encoding: As in `read`.

    Returns:
        Every row in its order, with `political`, each party's score, `position`, `status`,
        `quoted_share`, `own_position` and `quoted_position` after its own columns. A pandas frame
        gives a pandas frame with the same index. "multilingual" gives the `language` and the
        further dimensions, and no parties.

    Examples:
        >>> scores = hemicycle.score(["Reiche sollen mehr Steuern zahlen.", "Good morning, all."])
        >>> scores["position"][0] < 0, scores["status"][1]
        (True, 'other_language')
        >>> text = "Hay que cerrar las fronteras y expulsar a todos los inmigrantes ilegales."
        >>> hemicycle.score(text, dimensions="all")["immigration"].item() > 0
        True
    """
    options = ReadOptions(TEXT, text_column, where=RowFilter.of(where))
    frame = as_frame(
        load_texts(texts, options) if is_stored(texts) else filtered(texts, options.where)
    )
    column = choose_text(frame_sample(frame), text_column)
    table = as_table(frame.to_native(), ColumnSpec((column, "file", "reason")))
    measure = ModelRequest(model, dimensions, angles, filter).for_texts(table[column])
    scores = score_texts(
        table[column],
        measure,
        min_political=min_political,
        explain=explain,
        quotes=quotes,
        cluster=cluster,
    )
    if (is_broken := unreadable_rows(table, column)).any():
        scores = mark_unreadable(scores, is_broken).with_columns(table["reason"])
        frame = frame.drop("reason")
    statuses = Counter(dict(scores["status"].value_counts().sort("status").iter_rows()))
    log_scored(statuses, measure, with_uncertain=False)
    kept = frame.rename(renames_for(names_of(frame), scores.columns))
    return kept.with_columns(series_like(frame, series) for series in scores).to_native()


@shows_progress
@takes_encoding
@recorded()
def score_files(
    *inputs: Table,
    output: str | Path | Callable[[Tables], object] | None = None,
    by: str | Sequence[str] = (),
    every: Period | None = None,
    window: int = 1,
    flag: float | None = None,
    periods: int | None = None,
    unit: str | None = None,
    topic_column: str | None = None,
    between: tuple[float, float] | None = None,
    explain: bool = False,
    contrast: bool = False,
    experts: ExpertSource | None = None,
    expert_column: str | None = None,
    validity: str | Path | None = None,
    draws: int = 0,
    seed: int = 0,
    report: str | Path | None = None,
    charts: str | Path | None = None,
    locale: Locale = "en",
    credit: str | None = None,
    command: str | None = None,
    model: ModelChoice | None = None,
    dimensions: Dimensions = None,
    angles: str | Path | Angles | None = None,
    filter: str | Path | None = None,
    min_political: float = MIN_POLITICAL,
    quotes: Quotes = "include",
    text_column: str | None = None,
    date_column: str | None = None,
    date_order: DateOrder | None = None,
    sheet: str | None = None,
    lines: bool = False,
    cluster: str | None = None,
    where: Where = (),
    encoding: str | None = None,
    progress: Progress = False,
) -> Frame:
    """Score files of any size in batches. After an interruption, the same call goes on.

    Args:
        inputs: Files, folders or archives; or one binary stream, or one frame.
        output: A file to write the rows to, so that they are never all in memory. Or a function,
            which is given another that yields the rows batch by batch.
        by, every, window, flag, periods, unit, topic_column, date_column, date_order: As in
            `summarise`. With `by` or `every`, the result has a row for each group.
        between: Keep only the texts, or the groups, whose position is in this band.
        contrast: Give the terms that set that band apart instead, as `contrast` does.
        experts, expert_column: As in `validate`. The rows get the column `expert`.
        validity: A file to write the result of `validate` to.
        draws, seed: As in `summarise`.
        report, charts: An HTML file and a folder to write, as in `make_report`.
        locale, credit, command: For these two, as in `make_report`.
        model, dimensions, angles, filter, min_political, quotes, explain, cluster: As in `score`.
        text_column, sheet, lines, progress: As in `read`.
        where, encoding: As in `read`.

    Returns:
        The rows that `hemicycle score` prints, or None if there is an `output`.

    Examples:
        >>> hemicycle.score_files("examples/commentaries.csv", by="outlet")["outlet"].to_list()
        ['Die Solidarische', 'Der Stadtbote', 'Der Bewahrer']
    """
    source = one_input(inputs)
    grouping = Grouping(
        as_tuple(by), every, date_column, date_order, window, flag, periods, unit, topic_column
    )
    is_grouped, is_reported = bool(by or every), bool(report or charts)
    _check_request(is_grouped, between, explain, contrast, draws)
    check_draws(draws, seed)
    rated = requested_experts(experts, expert_column, validity)
    grouping = replace(grouping, with_years=bool(rated))
    if rated and contrast:
        raise HemicycleError("`contrast=True` gives terms, which `experts=` cannot rate.")
    path = Path(output).expanduser() if isinstance(output, str | Path) else None
    check_outputs([path, validity], [source, experts])
    check_report(report, charts, source)
    t = translator(locale) if is_reported else None
    request = ModelRequest(model, dimensions, angles, filter)
    if is_grouped and not is_reported and quotes == "include":
        quotes = "ignore"  # The means are the same, and no text's status is shown.
    options = ReadOptions(TEXT, text_column, sheet, lines, where=RowFilter.of(where, date_order))
    keeps_texts = not is_grouped or is_reported
    check = grouping.check if is_grouped else grouping.keys

    with ExitStack() as stack:
        measure, given = stack.enter_context(request.for_input(source, options, path))
        task = ScoringTask(measure, ScoringOptions(min_political, explain, quotes, is_grouped))
        job = Job(given, task, keeps_texts, path, cluster, check, as_tuple(by))
        results = stack.enter_context(run_job(job, "Scoring"))
        task.release()
        several = results.layout.has_files
        table = groups = compared = None
        if is_grouped:
            texts = group_texts(results, grouping, measure.parties, several)
            table = groups = extended_groups(texts, grouping, rated, validity, draws, seed)
        if contrast or is_reported:
            from hemicycle.scoring.contrast import contrast_dimensions, sample_scored

            sample = sample_scored(results, Grouping(grouping.by), several)
        if contrast and between:
            table = contrast_dimensions(sample, between, measure.language, measure.dimensions)
        rows: Tables = partial(_rows, results, table)
        if rated and table is None:
            from hemicycle.api.validation import validated

            rows, compared = validated(rows, rated, measure.dimensions, output=validity)
        rows = _in_band(rows, None if contrast else between)
        found = deliver(rows, output if callable(output) else path, results.journal.folder)
        statuses = results.statuses()
        if t:
            from hemicycle.report.texts import score_report

            days = days_in((own.given for own in results), grouping)
            facts = ScoringFacts(
                statuses, measure.model, days, None, min_political, quotes, options.where
            )
            facts = replace(facts, expert_sources=sorted(rated.sources) if rated else ())
            page = score_report(t, sample, facts, groups, window, between, measure, compared)
            page.signed(credit, command).write(report, charts)
    log_scored(statuses, measure, with_uncertain=not is_grouped)
    given.report(results.layout.reasons)
    return None if found is None else frame_like(source, found)


def explain(
    text: str,
    *,
    model: ModelChoice | None = None,
    dimensions: Dimensions = None,
    angles: str | Path | Angles | None = None,
    min_political: float = MIN_POLITICAL,
) -> Explanation:
    """Split a text's position into the pull of each word and of each sentence.

    Args:
        text: One text.
        model, dimensions, angles, min_political: As in `score`.

    Returns:
        The `position`, the `baseline` of a text without any words, and the tables `words` and
        `sentences`. The baseline and the pulls of either table add up to the position. Its
        `dimensions` hold the same for each further one on which the text has a value.

    Examples:
        >>> found = hemicycle.explain("Wir brauchen kein Tempolimit. Die Steuern müssen sinken.")
        >>> found.sentences["pull"].sign().to_list()
        [1.0, 1.0]
    """
    texts = series_of("text", [text])
    measure = ModelRequest(model, dimensions, angles).for_texts(texts)
    result = score_texts(texts, measure, min_political=min_political).row(0, named=True)
    if result[POSITION] is None:
        raise HemicycleError(f"This text has no position to explain: it is {result['status']}.")
    found = {
        name: pulls.explanation(0, name)
        for name, pulls in measure.pulls(texts).items()
        if result[name] is not None
    }
    return replace(found.pop(POSITION), dimensions=found)


def _check_request(
    is_grouped: bool, between: tuple[float, float] | None, explain: bool, contrast: bool, draws: int
) -> None:
    check_band(between)
    if draws and not is_grouped:
        raise HemicycleError("`draws=` needs `by=` or `every=`, as a single text has no interval.")
    if explain and is_grouped:
        raise HemicycleError("`explain=True` is for single texts. Leave out `by=` and `every=`.")
    if contrast and (is_grouped or explain or not between):
        raise HemicycleError(
            "`contrast=True` needs `between=`, and goes without `by=`, `every=` and `explain=`."
        )


def _rows(results: JobResults, summary: pl.DataFrame | None) -> Iterable[pl.DataFrame]:
    return (own.joined() for own in results) if summary is None else [summary]


def _in_band(tables: Tables, band: tuple[float, float] | None) -> Tables:
    if band is None:
        return tables
    is_inside, counts = pl.col("position").is_between(*band), Counter[str]()
    for table in tables():
        counts.update(all=len(table), kept=table.select(is_inside.sum()).item())
    log.info(f"{counts['kept']:,} of {counts['all']:,} rows lie between {band[0]} and {band[1]}.")
    return lambda: (table.filter(is_inside) for table in tables())
