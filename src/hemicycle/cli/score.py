"""`hemicycle score`."""

from __future__ import annotations

import sys
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from rich.console import Console
from rich.padding import Padding
from rich.text import Text
from typer import Argument, Option

from hemicycle.cli.options import MinPolitical, ModelName, Output, TextColumn
from hemicycle.cli.output import (
    MAX_ROWS_SHOWN,
    Priorities,
    emit,
    goes_to_terminal,
    printable,
    progress,
    say,
)
from hemicycle.errors import HemicycleError

if TYPE_CHECKING:
    import polars as pl

    from hemicycle.spectrum.model import Model

_NOTES = {
    "uncertain": "a position, but too little evidence to name a side",
    "not_political": "no position; --min-political 0 gives one anyway",
}


class Every(StrEnum):
    day = "day"
    week = "week"
    month = "month"
    year = "year"


def score(
    inputs: Annotated[
        list[Path] | None,
        Argument(help="CSV, Parquet, text files or Bundestag XML. '-' is standard input."),
    ] = None,
    text: Annotated[
        list[str] | None, Option("--text", "-t", help="A text to score. Repeat for more.")
    ] = None,
    by: Annotated[
        list[str] | None, Option(help="Give means by this column. Repeat for more.")
    ] = None,
    every: Annotated[Every | None, Option(help="Give means by period.")] = None,
    between: Annotated[
        tuple[float, float] | None,
        Option(metavar="LO HI", help="Keep only the texts, or groups, in this band."),
    ] = None,
    explain: Annotated[
        bool, Option("--explain", help="Show the words and sentences that pulled left and right.")
    ] = False,
    output: Output = None,
    model: ModelName = "fast",
    angles: Annotated[
        str | None,
        Option(help="calibrated, wahlomat, paper, or a file from `hemicycle calibrate`."),
    ] = None,
    filter: Annotated[str | None, Option(help="Use the political filter of this model.")] = None,
    min_political: MinPolitical = 0.8,
    text_column: TextColumn = None,
    date_column: Annotated[str | None, Option(help="The column of dates, for --every.")] = None,
    lines: Annotated[
        bool, Option("--lines", help="In plain text, each line is a text of its own.")
    ] = False,
) -> None:
    """Place texts, or groups of them, between left (-1) and right (+1)."""
    from hemicycle.corpus.columns import TEXT, renames_for
    from hemicycle.corpus.writing import check_output
    from hemicycle.spectrum.model import load_model
    from hemicycle.spectrum.scoring import score_texts
    from hemicycle.spectrum.summary import group_keys, summarise_scores

    if between and not -1 <= between[0] <= between[1] <= 1:
        raise HemicycleError("--between takes the lower end and then the upper, from -1 to 1.")
    if explain and (by or every):
        raise HemicycleError("--explain works on single texts. Leave out --by and --every.")
    check_output(output, inputs or [])
    loaded = load_model(model, angles=angles, filter=filter)
    table = _read(inputs or [], text or [], text_column, lines)
    texts = table[TEXT.find(table.columns, text_column)]
    keys = group_keys(table, by or [], every.value if every else None, date_column)
    with progress("Scoring"):
        scores = score_texts(texts, loaded, min_political=min_political)

    parties = loaded.system.keys
    first: Priorities
    if keys:
        result = summarise_scores(scores, keys, parties)
        first = [
            *zip(result.columns[: len(keys)]),
            ["position", "low", "high"],
            ["n_scored"],
            parties,
        ]
    else:
        renamed = renames_for(table.columns, scores.columns)
        result = table.rename(renamed).hstack(scores)
        text_name = renamed.get(texts.name, texts.name)
        first = [["position", "status"], [text_name], parties, ["political"]]
    if between:
        in_band = result["position"].is_between(*between)
        say(f"{in_band.sum():,} of {len(result):,} rows lie between {between[0]} and {between[1]}.")
        result = result.filter(in_band)
    if explain:
        _emit_explained(result, result[text_name], loaded, output, first)
    else:
        emit(result, output, first=first)
    _count_statuses(scores["status"], grouped=bool(keys))


def _read(
    inputs: list[Path], texts: list[str], text_column: str | None, lines: bool
) -> pl.DataFrame:
    from hemicycle.corpus.columns import series_of
    from hemicycle.corpus.reading import read_stream, read_texts

    from_stream = Path("-") in inputs
    if (texts and inputs) or (from_stream and len(inputs) > 1):
        raise HemicycleError("Give files, -t or standard input, but only one of the three.")
    if texts:
        return series_of("text", texts).to_frame()
    if inputs and not from_stream:
        with progress("Reading"):
            return read_texts(inputs, text_column=text_column, lines=lines)
    content = sys.stdin.buffer.read() if from_stream or not sys.stdin.isatty() else b""
    if not content:
        raise HemicycleError('Nothing to score. Name a file, or try -t "Die Mieten müssen sinken."')
    return read_stream(content, text_column=text_column, lines=lines)


def _emit_explained(
    result: pl.DataFrame, texts: pl.Series, model: Model, output: Path | None, first: Priorities
) -> None:
    from hemicycle.corpus.columns import renames_for
    from hemicycle.spectrum.explanation import explanation_columns

    if goes_to_terminal(output):
        emit(result, output, first=first)
        shown = texts.head(MAX_ROWS_SHOWN)
        _show_pulls(shown, explanation_columns(shown, result["position"].head(len(shown)), model))
    else:
        with progress("Explaining"):
            pulls = explanation_columns(texts, result["position"], model)
        emit(result.rename(renames_for(result.columns, pulls.columns)).hstack(pulls), output)


def _show_pulls(texts: pl.Series, pulls: pl.DataFrame) -> None:
    console = Console()
    for text, row in zip(texts, pulls.iter_rows(named=True), strict=True):
        if any(row.values()):
            title = Text("\n" + " ".join(printable(text[:300]).split()), style="bold")
            console.print(title, no_wrap=True, overflow="ellipsis")
        for name, parts in row.items():
            if parts:
                side, kind = name.split("_")
                heading = Text(
                    f"  {kind.capitalize()} pulling {side}:",
                    style="magenta" if side == "left" else "blue",
                )
                console.print(heading)
                console.print(Padding(Text(printable(parts)), (0, 0, 0, 4), expand=False))
    if any("¬" in (parts or "") for column in pulls for parts in column):
        say("¬ marks a word in a clause that negates or rejects.")


def _count_statuses(statuses: pl.Series, *, grouped: bool) -> None:
    notes = _NOTES | (
        {"uncertain": "alone they name no side, but they count in the means"} if grouped else {}
    )
    counts = sorted(statuses.value_counts().iter_rows(), key=lambda row: (-row[1], row[0]))
    for status, count in counts:
        if status != "ok":
            say(
                f"{count:,} of {len(statuses):,} {status}"
                + (f": {notes[status]}." if status in notes else ".")
            )
