"""Results go to a file, to a terminal as a table or to a pipe as CSV; messages go to stderr."""

from __future__ import annotations

import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from rich import box
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn
from rich.table import Table
from rich.text import Text

if TYPE_CHECKING:
    import polars as pl

MAX_ROWS_SHOWN = 60

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_MIN_TEXT_WIDTH = 20

Priorities = Sequence[Sequence[str]]
"""The columns that a narrow terminal keeps first. Those listed together stay or go together."""


def say(message: str) -> None:
    sys.stderr.write(printable(message) + "\n")


def printable(text: str) -> str:
    """Without the characters that would steer the terminal."""
    return _CONTROL.sub(" ", text)


@contextmanager
def progress(label: str, total: int | None = None) -> Iterator[Callable[..., None]]:
    columns = (label, BarColumn(), MofNCompleteColumn(), TimeElapsedColumn())
    hidden = not sys.stderr.isatty()
    with Progress(*columns, console=Console(stderr=True), transient=True, disable=hidden) as bar:
        task = bar.add_task(label, total=total)
        yield lambda steps=1: bar.advance(task, steps)


def goes_to_terminal(output: Path | None) -> bool:
    return output is None and sys.stdout.isatty()


def emit(
    table: pl.DataFrame, output: Path | None, *, first: Priorities = (), decimals: int = 2
) -> None:
    from hemicycle.corpus.writing import as_csv, write_table

    if output is not None:
        write_table(table, output)
        say(f"Wrote {len(table):,} rows to {output}.")
    elif goes_to_terminal(output):
        _show(table, first, decimals)
    else:
        sys.stdout.buffer.write(as_csv(table))
        sys.stdout.buffer.flush()


def _show(table: pl.DataFrame, first: Priorities, decimals: int) -> None:
    console = Console()
    cells = {c.name: [_cell(value, decimals) for value in c.head(MAX_ROWS_SHOWN)] for c in table}
    wanted = {name: max(map(len, [name, *column])) for name, column in cells.items()}
    room = console.width + 1
    widths: dict[str, int] = {}
    others = [[name] for name in table.columns if not any(name in names for names in first)]
    for names in (*first, *others):
        asked = {name: min(wanted[name], _MIN_TEXT_WIDTH) for name in names if name not in widths}
        if (needed := sum(asked.values()) + len(asked)) <= room:
            widths |= asked
            room -= needed
    for name in widths:  # What is left over goes to the columns that were cut.
        extra = min(wanted[name] - widths[name], room)
        widths[name] += extra
        room -= extra

    shown = [name for name in table.columns if name in widths]
    view = Table(box=box.SIMPLE_HEAD, show_edge=False, padding=0)
    for name in shown:
        numeric = table[name].dtype.is_numeric()
        view.add_column(
            Text(printable(name)),
            width=widths[name],
            no_wrap=True,
            justify="right" if numeric else "left",
        )
    for row in zip(*(cells[name] for name in shown), strict=True):
        view.add_row(*map(Text, row))
    console.print(view)
    if len(table) > MAX_ROWS_SHOWN or len(shown) < table.width:
        rows = [f"{len(table) - MAX_ROWS_SHOWN:,} more rows"] if len(table) > MAX_ROWS_SHOWN else []
        hidden = [name for name in table.columns if name not in widths]
        columns = hidden if len(hidden) < 10 else [f"{len(hidden)} more columns"]
        say(f"Not shown: {', '.join(rows + columns)}. -o FILE writes everything.")


def _cell(value: object, decimals: int) -> str:
    if isinstance(value, float):
        return f"{value:z.{decimals}f}"
    return "" if value is None else " ".join(printable(str(value)[:300]).split())
