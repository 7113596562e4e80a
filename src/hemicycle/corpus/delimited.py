"""CSV and TSV as spreadsheets save them. Every cell stays text, so `007` stays `007`."""

import csv
import io
from collections.abc import Callable, Iterator, Sequence
from itertools import islice

import polars as pl
from charset_normalizer import from_bytes

from hemicycle.errors import HemicycleError

DELIMITERS = ",;\t|"
MAX_ROWS_ABOVE_HEADER = 20

HeaderTest = Callable[[Sequence[str]], bool]


def decode(content: bytes, name: str) -> str:
    best = from_bytes(content, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1).best()
    if best is None:
        raise HemicycleError(f"{name} is not text in UTF-8, UTF-16 or Windows-1252.")
    return str(best).removeprefix("\ufeff")


def find_header(text: str, delimiter: str, is_header: HeaderTest) -> tuple[int, list[str]] | None:
    rows = enumerate(islice(_rows(text[:100_000], delimiter), MAX_ROWS_ABOVE_HEADER + 1))
    headers = [(index, row) for index, (_, row) in rows if is_header(row)]
    # A title may be the very word that we look for, so a row with more names goes first.
    return next((h for h in headers if sum(map(bool, h[1])) > 1), headers[0] if headers else None)


def parse(text: str, name: str, is_header: HeaderTest) -> pl.DataFrame:
    """The header is the first row that passes the test, or else the very first."""
    for test in (is_header, any):
        found = [(d, *header) for d in DELIMITERS if (header := find_header(text, d, test))]
        if test is any:
            found = [(d, 0, next(_rows(text, d))[1]) for d, *_ in found]
        if found:
            break
    else:
        raise HemicycleError(f"{name} is empty.")
    widest = max(len(header) for *_, header in found)
    problems = []
    # Only a header of one column leaves the delimiter open.
    for delimiter, skipped, header in found:
        if len(header) == widest:
            try:
                return _table(
                    islice(_rows(text, delimiter, strict=True), skipped + 1, None), header
                )
            except csv.Error as error:
                problems.append(error)
    raise HemicycleError(f"{name}, {problems[0]}. Check its quotation marks and separators.")


def _rows(text: str, delimiter: str, *, strict: bool = False) -> Iterator[tuple[int, list[str]]]:
    """Rows with content, and the line on which each begins."""
    csv.field_size_limit(2**31 - 1)
    reader = csv.reader(
        io.StringIO(text, newline=""), delimiter=delimiter, strict=strict, skipinitialspace=False
    )
    line = 1
    try:
        for row in reader:
            if any(cell.strip() for cell in row):
                yield line, row
            line = reader.line_num + 1
    except csv.Error as error:
        raise csv.Error(f"line {line}: {error}") from error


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
