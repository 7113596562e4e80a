"""The texts of an analysis: those behind a point, a page at a time, and one of them in full."""

from contextlib import suppress
from datetime import date
from typing import Annotated, Any

import polars as pl
from pydantic import Field

from hemicycle.analyses.columns import TITLE
from hemicycle.analyses.passages import MarkedPassage, passages_of, strongest, unmarked
from hemicycle.analyses.preview import shortened
from hemicycle.analyses.records import ViewSettings
from hemicycle.analyses.selection import Order, Selection, ordered, selected
from hemicycle.analyses.views import ViewSource
from hemicycle.api.explanations import ScoredText
from hemicycle.api.reports import Locale
from hemicycle.api.topics import code_topics
from hemicycle.api.views import made_view
from hemicycle.errors import HemicycleError
from hemicycle.io.cells import as_flat
from hemicycle.io.dates import as_dates
from hemicycle.io.merging import Rows
from hemicycle.records import Record
from hemicycle.scoring.measures import measure_of
from hemicycle.text.language import identify_languages
from hemicycle.text.sentences import sentences_by_language
from hemicycle.topics.scheme import DOMAINS
from hemicycle.translation import translate

_TEXTS_A_PAGE, _PASSAGES_A_TEXT = 10, 2
_TITLE_CHARACTERS, _BEGINNING_CHARACTERS = 200, 400


class TextsRequest(Record):
    view: ViewSettings = ViewSettings()
    keys: dict[str, str | tuple[float, float] | None] | None = None
    """Those of a mark or a row of that view. Without them, all texts are listed."""
    status: str | None = None
    order: Order = "ascending"
    offset: Annotated[int, Field(ge=0, lt=2**31)] = 0


class ListedText(Record):
    row: int
    """From 0."""
    title: str | None
    details: list[str]
    """Its group, author and file."""
    day: date | None
    status: str
    reason: str | None
    value: float | None
    topic_share: float | None
    beginning: str
    passages: list[MarkedPassage]


class TextsPage(Record):
    offset: int
    size: int
    total: int
    n_scored: int
    texts: list[ListedText]


def list_texts(source: ViewSource, request: TextsRequest, locale: Locale) -> TextsPage:
    stored = source.stored
    if request.keys is not None:
        selection = selected(source, made_view(source, locale), request.keys)
    elif request.status:
        selection = Selection(stored.scores()["status"] == request.status)
    else:
        selection = Selection(stored.every_row())
    every = ordered(source, selection, request.order)
    page = every.slice(request.offset, _TEXTS_A_PAGE)
    rows = stored.rows(page["row"].to_list())
    texts = rows.given[rows.text_column].cast(pl.String).fill_null("")
    passages = _passages(source, selection, texts, page["value"].is_not_null())
    listed = [
        ListedText(
            row=row,
            value=value,
            topic_share=share,
            beginning=shortened(texts[at], _BEGINNING_CHARACTERS),
            passages=passages.get(at, []),
            **_description(source, rows, at, locale),
        )
        for at, (row, value, share) in enumerate(page.iter_rows())
    ]
    return TextsPage(
        offset=request.offset,
        size=_TEXTS_A_PAGE,
        total=len(every),
        n_scored=every["value"].count(),
        texts=listed,
    )


def stored_text(source: ViewSource, row: int, locale: Locale) -> ScoredText:
    """Scored again as it was in the run, this time with its passages."""
    stored, analysis = source.stored, source.analysis
    if not 0 <= row < stored.outcome.n_texts:
        raise HemicycleError("There is no such text.")
    rows, scoring = stored.rows([row]), analysis.scoring
    return ScoredText(
        rows.given[rows.text_column].item(),
        source.models.behind(stored.outcome),
        stored.outcome.dimensions,
        scoring.min_political,
        locale,
        scoring.quotes,
        analysis.credit,
    )


def _description(source: ViewSource, rows: Rows, at: int, locale: Locale) -> dict[str, Any]:
    roles, given, results = source.analysis.roles, rows.given[at], rows.results.row(at, named=True)
    cells = {own.name: as_flat(own).cast(pl.String).item() for own in given.drop(rows.text_column)}
    files = source.folder.inputs() if source.stored.outcome.n_texts == 1 else []
    names = [*(cells[name] for name in TITLE.candidates(list(cells))), cells.get("file"), *files]
    title = next(filter(None, names), None)
    details = [cells.get(name or "") for name in (source.settings.by or roles.group, roles.author)]
    day = None
    if roles.date in cells:
        try:
            day = as_dates(as_flat(given[roles.date]), roles.date_order).item()
        except HemicycleError:
            details.append(cells[roles.date])
    reason = results.get("reason")
    return {
        "title": title and shortened(title, _TITLE_CHARACTERS),
        "details": [
            own for own in dict.fromkeys([*details, cells.get("file")]) if own and own != title
        ],
        "day": day,
        "status": results["status"],
        "reason": reason and translate(reason, locale),
    }


def _passages(
    source: ViewSource, selection: Selection, texts: pl.Series, has_value: pl.Series
) -> dict[int, list[MarkedPassage]]:
    """By the text's place on the page."""
    if selection.topic or selection.term:
        found = _sentences(selection, texts).group_by("at").head(_PASSAGES_A_TEXT)
        languages = identify_languages(texts)
        return {
            at: unmarked(own["sentence"].to_list(), texts[at], languages[at])
            for (at,), own in found.group_by("at")
        }
    dimension, placed = source.settings.dimensions[0], has_value.arg_true()
    with suppress(HemicycleError):  # Without the model, the list still has the texts' beginnings.
        measure = measure_of(source.models.behind(source.stored.outcome), dimension)
        if len(placed) and not measure.is_heavy:  # A transformer would take minutes for a page.
            passages = passages_of(texts.gather(placed), measure, source.analysis.scoring.quotes)
            return {
                at: strongest(own[dimension], _PASSAGES_A_TEXT)
                for at, own in zip(placed, passages, strict=True)
            }
    return {}


def _sentences(selection: Selection, texts: pl.Series) -> pl.DataFrame:
    """Those on the topic, the likeliest first, or those with the word."""
    if selection.topic and len(texts):
        units = code_topics(texts.to_frame("text").with_row_index("at"), split=True)
        on_topic = units.filter(topic=DOMAINS[selection.topic]).sort("probability", descending=True)
        return pl.DataFrame(on_topic.select("at", sentence="text"))
    every = sentences_by_language(texts, identify_languages(texts).fill_null("en"))
    return every.filter(pl.col("sentence").str.contains(selection.term or "")).rename(
        {"text": "at"}
    )
