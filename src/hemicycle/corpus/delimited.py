"""CSV and TSV as spreadsheets save them. Every cell stays text, so `007` stays `007`."""

import csv
import io
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import polars as pl
from bs4 import UnicodeDammit

from hemicycle.errors import HemicycleError

DELIMITERS = ",;\t|"
MAX_ROWS_ABOVE_HEADER = 20

_HEADER_CHARACTERS = 100_000

HeaderTest = Callable[[Sequence[str]], bool]


def decode(content: bytes) -> str:
    """By byte order mark, else UTF-8, else Windows-1252. Guessing garbles short files."""
    return UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""


class Header(NamedTuple):
    delimiter: str
    rows_above: int
    names: list[str]


def find_headers(
    text: str, is_header: HeaderTest, within: int = MAX_ROWS_ABOVE_HEADER
) -> list[Header]:
    """The first row that passes the test. Several names beat one, which may be a title.

    Only a header of one column leaves the delimiter open, and gives several results.
    """
    found = []
    for delimiter in DELIMITERS:
        filled = (
            row for _, row in _rows(text[:_HEADER_CHARACTERS], delimiter) if _has_content(row)
        )
        rows = list(islice(filled, within + 2))
        for index, row in enumerate(rows[: within + 1]):
            if is_header(row) and (index == 0 or _follows_title(rows, index)):
                found.append(Header(delimiter, index, row))

    def rank(header: Header) -> tuple[bool, int, int]:
        return sum(map(bool, header.names)) < 2, header.rows_above, -len(header.names)

    best = min(map(rank, found), default=None)
    return [header for header in found if rank(header) == best]


def _follows_title(rows: list[list[str]], index: int) -> bool:
    """Narrower rows above and as wide a row below. Else it is data that looks like a header."""
    above = max(sum(map(bool, row)) for row in rows[:index])
    below = len(rows[index + 1]) if index + 1 < len(rows) else 0
    return above < sum(map(bool, rows[index])) <= below


def parse(text: str, name: str, is_header: HeaderTest) -> pl.DataFrame:
    """If no row passes as the header, the first one is taken, so that errors can list its names."""
    headers = find_headers(text, is_header) or find_headers(text, any, within=0)
    if not headers:
        raise HemicycleError(f"{name} is empty.")
    problems = []
    for header in headers:
        try:
            return _table(_body(text, header), header.names)
        except csv.Error as error:
            problems.append(error)
    raise HemicycleError(f"{name}, {problems[0]}. Check its quotation marks and separators.")


def _rows(text: str, delimiter: str, *, strict: bool = False) -> Iterator[tuple[int, list[str]]]:
    """Each row, with the line on which it begins."""
    csv.field_size_limit(2**31 - 1)
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, strict=strict)
    line = 1
    try:
        for row in reader:
            yield line, row
            line = reader.line_num + 1
    except csv.Error as error:
        raise csv.Error(f"line {line}: {error}") from error


def _has_content(row: list[str]) -> bool:
    return any(cell.strip() for cell in row)


def _body(text: str, header: Header) -> Iterator[tuple[int, list[str]]]:
    """Blank rows are layout, except in a table of one column: there they are empty texts."""
    rows = _rows(text.rstrip("\r\n"), header.delimiter, strict=True)
    filled = ((line, row) for line, row in rows if _has_content(row))
    next(islice(filled, header.rows_above, None))
    return rows if len(header.names) == 1 else filled


def _table(rows: Iterator[tuple[int, list[str]]], header: list[str]) -> pl.DataFrame:
    columns: list[list[str | None]] = [[] for _ in header]
    for line, row in rows:
        if any(row[len(header) :]):
            raise csv.Error(f"line {line}: {len(row)} cells under a header of {len(header)}")
        for index, column in enumerate(columns):
            column.append(row[index] or None if index < len(row) else None)
    table: dict[str, list[str | None]] = {}
    for number, (name, column) in enumerate(zip(header, columns, strict=True), start=1):
        if name in table:
            raise csv.Error(f"header: two columns are named {name!r}")
        if name or any(column):
            table[name or f"column_{number}"] = column
    return pl.DataFrame(table, schema=dict.fromkeys(table, pl.String))
