"""`hemicycle score`, `hemicycle serve` and `hemicycle models`."""

from __future__ import annotations

import re
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import rich_click as click

import hemicycle
from hemicycle import api
from hemicycle.api.frontend import log
from hemicycle.cli import options as shared
from hemicycle.cli.messages import printable
from hemicycle.cli.options import for_checks, for_groups, for_input, for_model, for_output
from hemicycle.cli.output import Priorities, emit, first_rows, pipe, show, text_columns

if TYPE_CHECKING:
    import polars as pl

    from hemicycle.api.files import Tables

_RUNTIME = ("truncate", "trust_remote_code", "float32")
_PULLS = r"(?:(\w+)_)?([a-z]+)_(words|sentences)"


@click.command()
@shared.inputs()
@shared.text
@shared.text_column
@shared.sheet
@shared.where
@shared.encoding
@for_input("--lines", is_flag=True, help="In plain text, each line is a text of its own.")
@for_groups("--by", multiple=True, metavar="COLUMN", help="Give means by it. Repeat for more.")
@shared.every(help="Give means by period.")
@for_groups("--window", default=1, help="With --every: a rolling window of so many periods.")
@for_groups("--flag", type=float, help="With --every: flag intervals this far from the centre.")
@for_groups("--for", "periods", type=int, help="For so many periods. Default: the window plus 2.")
@shared.background
@shared.experts
@shared.draws
@for_checks("--seed", default=0, help="Another seed gives other draws.")
@shared.output
@for_output("--between", type=(float, float), metavar="LO HI", help="Keep only this band.")
@for_output("--explain", is_flag=True, help="Show the words and sentences that pulled each way.")
@for_output("--contrast", is_flag=True, help="With --between: the terms that mark the band.")
@shared.report
@shared.chosen_model
@shared.dimensions
@shared.angles
@shared.min_political
@shared.quotes
@shared.checkpoint
@for_model("--float32", is_flag=True, help="Never run a transformer in bfloat16.")
@shared.cluster
def score(inputs: tuple[Path, ...], text: tuple[str, ...], **options: Any) -> None:
    """Place texts, or groups of them, between left (-1) and right (+1)."""
    source = shared.source_of(inputs, text)
    runtime = {name: options.pop(name) for name in _RUNTIME}
    if options["model"] or options["angles"] or options["filter"] or runtime["truncate"]:
        parts = {name: options.pop(name) for name in ("angles", "filter")}
        options["model"] = api.load_model(options["model"] or "fast", **parts, **runtime)
    is_shown = not options["output"] and sys.stdout.isatty()
    is_summary = options["by"] or options["every"] or options["contrast"]
    # Explanations are slow, so a terminal gets only those of the rows that it shows.
    if explains_shown := options["explain"] and is_shown and not is_summary:
        options["explain"] = False

    def to_terminal(tables: Tables) -> None:
        table, total = first_rows(tables)
        texts = text_columns(table, options["text_column"])
        table, first = _arranged(table, texts)
        show(table, total, first)
        if explains_shown and texts and table["position"].count():
            # The rows that are shown must not choose a model of their own.
            has_parties = table.columns[table.columns.index("political") + 1] != "position"
            model = options["model"] or ("fast" if has_parties else "multilingual")
            placed = table.drop_nulls("position")[texts[0]]
            asked = {"model": model, "dimensions": options["dimensions"], "min_political": 0}
            _show_pulls(api.score(placed, explain=True, **asked))

    options["output"] = options["output"] or (to_terminal if is_shown else pipe)
    api.score_files(source, **options)


def _arranged(table: pl.DataFrame, texts: list[str]) -> tuple[pl.DataFrame, Priorities]:
    """The columns that a terminal shows, and which of them first."""
    from hemicycle.api.models import DIMENSIONS

    names = table.columns

    def between(first: str, last: str) -> list[str]:
        return names[names.index(first) + 1 : names.index(last)]

    if "n_scored" in names:
        own = between("high", "sampling_low")
        further = [name for name in own if name in DIMENSIONS]
        first: list[Sequence[str]] = [
            *zip(names[: names.index("n")]),
            ["position", "low", "high"],
            ["flag"],
            ["expert"],
        ]
        first += [*zip(further), ["n_scored"], *([f"{name}_flag"] for name in further)]
        first += [[f"{name}_low", f"{name}_high"] for name in further] or [["adjusted"], own]
        return table.drop("^(sampling|adjusted)_(low|high)$", "n_distinct"), first
    if "status" not in names:  # A contrast.
        return table, [texts]
    if "quoted_share" in names and not table["quoted_share"].sum():
        table = table.drop("quoted_share", "own_position", "quoted_position")
    first = [["position", "status"], ["file"], texts, *zip(between("position", "status"))]
    return table, [*first, between("political", "position"), ["political"]]


def _show_pulls(explained: pl.DataFrame) -> None:
    from rich.console import Console
    from rich.padding import Padding
    from rich.text import Text

    from hemicycle.api.models import wording

    console, pulls = Console(), explained.select(f"^{_PULLS}$")
    for text, row in zip(explained["text"], pulls.iter_rows(named=True), strict=True):
        title = Text("\n" + " ".join(printable(text[:300]).split()), style="bold")
        console.print(title, no_wrap=True, overflow="ellipsis")
        for name, parts in row.items():
            if parts and (found := re.fullmatch(_PULLS, name)):
                dimension, side, kind = found.groups()
                own = wording(dimension or "position")
                end = own.sides.index(side)
                subject = f"{own.en.label}: {kind}" if dimension else kind.capitalize()
                heading = f"  {subject} pulling {own.directions['en'][end]}:"
                console.print(Text(heading, style=("magenta", "blue")[end]))
                console.print(Padding(Text(printable(parts)), (0, 0, 0, 4), expand=False))
    if any("¬" in (parts or "") for column in pulls for parts in column):
        log.info("¬ marks a word in a clause that negates or rejects.")


@click.command()
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8000,
    show_default=True,
    help="0 takes any that is free.",
)
@click.option("--host", default="127.0.0.1", help="Any other than 127.0.0.1 needs a token.")
@click.option("--token", help="The secret that requests must bring. Default: HEMICYCLE_TOKEN.")
@click.option(
    "--extension",
    metavar="ORIGIN",
    multiple=True,
    help="Accept this browser extension too. Its popup shows the origin.",
)
@click.option(
    "--data-folder", type=shared.PATH, help="Where analyses are kept. Default: HEMICYCLE_DATA."
)
@click.option("--browser/--no-browser", default=True, help="Open the page in the browser.")
@shared.chosen_model
def serve(**options: Any) -> None:
    """Analyse texts and files in the browser, and over a JSON API."""
    hemicycle.serve(**options)


@click.command()
@shared.output
def models(output: Path | None) -> None:
    """List the models that come with the package."""
    emit(api.list_models(), output)
