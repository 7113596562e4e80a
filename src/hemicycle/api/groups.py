"""Summarise and compare groups of texts."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from hemicycle.api.models import load_model
from hemicycle.errors import HemicycleError
from hemicycle.io.columns import TEXT, as_tuple
from hemicycle.io.dates import DateOrder
from hemicycle.io.decoding import takes_encoding
from hemicycle.io.filtering import RowFilter, Where
from hemicycle.io.frames import (
    ExpertSource,
    Frame,
    Texts,
    as_frame,
    as_table,
    frame_like,
    frame_sample,
)
from hemicycle.io.jobs import Job, run_job
from hemicycle.io.merging import Rows
from hemicycle.io.parts import ReadOptions
from hemicycle.io.reading import is_stored
from hemicycle.io.replication.recording import recorded
from hemicycle.io.text_column import choose_text, text_candidates
from hemicycle.io.totals import log_totals, total_labels
from hemicycle.io.writing import check_report
from hemicycle.parties import Angles
from hemicycle.progress import Progress, shows_progress
from hemicycle.records import refuse_unknown
from hemicycle.report.facts import ScoringFacts
from hemicycle.scoring.choice import ModelRequest, log_scored
from hemicycle.scoring.dimensions import DIMENSIONS, POSITION, Dimensions
from hemicycle.scoring.draws import with_group_draws
from hemicycle.scoring.frames import PULL_COLUMNS, ScoredTable, has_scores
from hemicycle.scoring.grouping import (
    NONE,
    GroupedTexts,
    Grouping,
    Period,
    group_texts,
    group_years,
)
from hemicycle.scoring.loading import DEFAULT_MODEL, ModelChoice
from hemicycle.scoring.scorer import MIN_POLITICAL, Quotes
from hemicycle.scoring.summary import summarise_groups
from hemicycle.scoring.task import ScoringOptions, ScoringTask
from hemicycle.stats.draws import check_draws
from hemicycle.text.translator import Locale, translator

if TYPE_CHECKING:
    from hemicycle.experts.reading import Experts

_NO_TEXTS = ("political", "status", "reason", "^(own|quoted)_(share|position)$", *PULL_COLUMNS)


@takes_encoding
@recorded()
def summarise(
    texts: Texts,
    by: str | Sequence[str] = (),
    *,
    every: Period | None = None,
    date_column: str | None = None,
    date_order: DateOrder | None = None,
    window: int = 1,
    flag: float | None = None,
    periods: int | None = None,
    unit: str | None = None,
    topic_column: str | None = None,
    experts: ExpertSource | None = None,
    expert_column: str | None = None,
    draws: int = 0,
    seed: int = 0,
    text_column: str | None = None,
    model: ModelChoice | None = None,
    dimensions: Dimensions = None,
    where: Where = (),
    encoding: str | None = None,
) -> Frame:
    """Give each group's mean position, with its 95% interval.

    Args:
        texts: The result of `score`, whose positions are used as they are. Texts that have no
            scores are scored first.
        by: The column, or the columns, whose values make the groups.
        every: Group by "day", "week", "month" or "year" too.
        date_column: The column of dates, unless its name is obvious.
        date_order: "dmy" or "mdy", if dates such as 01/02/2024 could be either.
        window: Let each period take in the texts of so many periods, up to itself.
        flag: Flag the periods whose whole interval stays this far from the centre.
        periods: For how many periods it must stay there. The default is the window plus two.
        unit: The column of authors or speakers, unless its name is obvious; or "none". One
            person's texts are alike, so they count for less than independent ones.
        topic_column: The column of topics, unless its name is obvious. Without one, or with
            "none", topics are found from the words.
        experts, expert_column: As in `validate`. The groups get the column `expert`.
        draws: Add so many plausible values of each position, from `draw_1` on. The model's error
            is the same in all rows of one outlet or party.
        seed: Another seed gives other draws.
        text_column: The column of texts, unless its name is obvious.
        model: The model that made the scores, or is to make them. The default is as in `score`.
        dimensions: As in `score`. For texts that have scores, the default is all that they have.
        where, encoding: As in `read`.

    Returns:
        A row for each group: `n`, `n_scored`, the mean `position`, its interval from `low` to
        `high`, and the mean of each party's score. `sampling_low` and `sampling_high` leave out
        the model's own error. `adjusted` is the position at the same mix of topics and periods
        for all groups. `n_distinct` counts copies of a text once, as the means do. A further
        dimension has columns such as `economic`, `economic_low`, `economic_high` and `economic_n`.

    Examples:
        >>> scores = hemicycle.score(hemicycle.read("examples/commentaries.csv"))
        >>> hemicycle.summarise(scores, by="outlet")["position"].sign().to_list()
        [-1.0, -1.0, 1.0]
    """
    grouping = Grouping(
        as_tuple(by), every, date_column, date_order, window, flag, periods, unit, topic_column
    )
    check_draws(draws, seed)
    rated = requested_experts(experts, expert_column)
    grouping = replace(grouping, with_years=bool(rated))
    request = ModelRequest(model, dimensions)
    reading = ReadOptions(TEXT, text_column, where=RowFilter.of(where, date_order))
    grouped, _ = _grouped(texts, grouping, request, reading)
    return frame_like(texts, extended_groups(grouped, grouping, rated, None, draws, seed))


@shows_progress
@takes_encoding
@recorded()
def compare(
    texts: Texts,
    by: str | Sequence[str] = (),
    *,
    reference: object = None,
    every: Period | None = None,
    adjust: str | Sequence[str] | None = "topic,period",
    per_topic: bool = False,
    unit: str | None = None,
    topic_column: str | None = None,
    date_column: str | None = None,
    date_order: DateOrder | None = None,
    report: str | Path | None = None,
    charts: str | Path | None = None,
    locale: Locale = "en",
    credit: str | None = None,
    command: str | None = None,
    model: ModelChoice | None = None,
    dimensions: Dimensions = None,
    angles: str | Path | Angles | None = None,
    min_political: float = MIN_POLITICAL,
    quotes: Quotes = "include",
    text_column: str | None = None,
    sheet: str | None = None,
    where: Where = (),
    encoding: str | None = None,
    cluster: str | None = None,
    progress: Progress = False,
) -> Frame:
    """Tell whether groups differ, or one has moved, once topics and periods are allowed for.

    Args:
        texts: The result of `score`, texts to score, or a `Path` or a list of them to read.
        by: The column whose values are compared. With several, the last one's values are compared
            within each value of the others.
        reference: The group, or the period such as 2019, that the others are compared with. The
            default is the largest group, or the first period.
        every: Compare the days, weeks, months or years, within each group of `by`.
        adjust: "topic", "period", both, or "none".
        per_topic: Give the difference within each topic instead.
        unit, topic_column, date_column, date_order, model, dimensions: As in `summarise`.
        report, charts: An HTML file and a folder to write, as in `make_report`.
        locale, credit, command: As in `make_report`. The sentences are in that language too.
        angles, min_political, quotes, cluster: As in `score`, for texts that have no scores yet.
        text_column, sheet, where, encoding, progress: As in `read`.

    Returns:
        A row for each group, the reference last: the `n` of distinct texts with a position, the
        `raw_difference`, the adjusted `difference` with its interval from `low` to `high`, a
        `status`, and a `sentence` to print. A positive difference is to the right. With further
        dimensions, each has its own rows, which the column `dimension` tells apart.

    Examples:
        >>> articles = hemicycle.read("examples/commentaries.csv")
        >>> found = hemicycle.compare(articles, "outlet", reference="Die Solidarische")
        >>> found.filter(outlet="Der Bewahrer")["low"].item() > 0
        True
    """
    from hemicycle.scoring.comparison import ADJUSTMENTS, compare_groups

    wanted = {name.strip() for own in as_tuple(adjust) for name in own.split(",")} - {NONE}
    refuse_unknown(wanted, (*ADJUSTMENTS, NONE), "`adjust=` knows no")
    if not by and not every:
        raise HemicycleError("Say what to compare: the groups of `by=`, or periods with `every=`.")
    check_report(report, charts, texts if is_stored(texts) else ())
    grouping = Grouping(
        as_tuple(by), every, date_column, date_order, unit=unit, topic_column=topic_column
    )
    reading = ReadOptions(TEXT, text_column, sheet, where=RowFilter.of(where, date_order))
    request = ModelRequest(model, dimensions, angles)
    t = translator(locale)
    grouped, facts = _grouped(
        texts, grouping, request, reading, min_political, quotes, cluster, with_parties=False
    )
    compared = partial(compare_groups, grouped, grouping, reference, wanted, locale=locale)
    table = compared(per_topic=per_topic)
    if report or charts:
        from hemicycle.report.comparisons import comparison_report

        page = comparison_report(t, facts(), table, compared(per_topic=not per_topic))
        page.signed(credit, command).write(report, charts)
    return frame_like(texts, table)


def requested_experts(
    source: ExpertSource | None, column: str | None, validity: str | Path | None = None
) -> "Experts | None":
    if not (column or validity or hasattr(source, "columns") or source):
        return None
    from hemicycle.api.validation import checked_experts  # It loads scipy.

    return checked_experts(source, column, validity)


def extended_groups(
    texts: GroupedTexts,
    grouping: Grouping,
    experts: "Experts | None",
    validity: str | Path | None,
    draws: int,
    seed: int,
) -> pl.DataFrame:
    """The groups' means, with the experts' positions and the draws if they are asked for."""
    groups = summarise_groups(texts, grouping)
    if experts:
        from hemicycle.api.validation import validated

        keys, years = groups.columns[: len(texts.keys)], group_years(groups, texts)
        rows, _ = validated(lambda: [groups], experts, texts.dimensions, keys, years, validity)
        (groups,) = rows()
    return with_group_draws(groups, texts, grouping, draws, seed) if draws else groups


def _grouped(
    texts: Texts,
    grouping: Grouping,
    request: ModelRequest,
    reading: ReadOptions,
    min_political: float = MIN_POLITICAL,
    quotes: Quotes = "include",
    cluster: str | None = None,
    *,
    with_parties: bool = True,
) -> tuple[GroupedTexts, Callable[[], ScoringFacts]]:
    """Only texts without scores are scored. The facts are gathered only if a report asks."""
    if not is_stored(texts):
        texts = as_frame(texts).to_native()
        is_named = request.model is not None or request.angles is not None
        if has_scores(texts, is_model_named=is_named):
            model = request.model or DEFAULT_MODEL
            loaded = load_model(model, angles=request.angles) if is_named else None
            scored = ScoredTable(
                reading.where.of_table(as_table(texts)), loaded, request.dimensions
            )
            facts = partial(ScoringFacts.of_scores, scored, reading.column, grouping, reading.where)
            return _grouped_scores(scored, grouping, reading.column), facts
    # Looking for quotations changes no mean unless they are to be left out.
    options = ScoringOptions(
        min_political, False, "ignore" if quotes == "include" else quotes, True
    )
    with request.for_input(texts, reading) as (measure, given):
        task = ScoringTask(measure, options)
        job = Job(given, task, False, None, cluster, grouping.check, tuple(grouping.by))
        with run_job(job, "Scoring") as results:
            task.release()
            parties = measure.parties if with_parties else ()
            grouped = group_texts(results, grouping, parties, results.layout.has_files)
            log_scored(statuses := results.statuses(), measure, with_uncertain=False)
    given.report(results.layout.reasons)
    days, languages = grouped.rows["day"], grouped.rows.select(" language", POSITION)
    return grouped, lambda: ScoringFacts(
        statuses,
        measure.model,
        days,
        languages.drop_nulls()[" language"],
        min_political,
        quotes,
        reading.where,
    )


def _grouped_scores(
    scored: ScoredTable, grouping: Grouping, text_column: str | None
) -> GroupedTexts:
    table, texts = scored.table, None
    own = table.drop(*DIMENSIONS, *scored.parties, *_NO_TEXTS, strict=False)
    sample, is_kept = frame_sample(as_frame(own)), pl.repeat(True, len(table), eager=True)
    found = [choose_text(sample, text_column)] if text_column else text_candidates(sample)
    if found and (text_column or "political" in table.columns or TEXT.candidates(found)):
        log_totals(totals := total_labels(own, found[0], has_texts=True))
        texts, is_kept = own[found[0]], totals.is_null()
    results = scored.scores.hstack(scored.traits(texts))
    rows = Rows(table.filter(is_kept), results.filter(is_kept), "")
    return group_texts([rows], grouping, scored.parties, several_files=table.columns[0] == "file")
