"""Tables for a spreadsheet, in the reader's language."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import IO, Literal

import polars as pl

from hemicycle.analyses.scores import StoredScores
from hemicycle.io.workbooks import write_workbook
from hemicycle.io.writing import Tables
from hemicycle.report.tables import spreadsheet_csv, translated
from hemicycle.text.translator import Locale, translator
from hemicycle.translation import translate

TableFormat = Literal["xlsx", "csv"]


def write_spreadsheet(tables: Tables, stream: IO[bytes], kind: TableFormat, locale: Locale) -> None:
    if kind == "xlsx":
        write_workbook(tables, stream)
        return
    t = translator(locale)
    for index, table in enumerate(tables()):
        header = spreadsheet_csv(table.clear(), t) if index else b""
        stream.write(spreadsheet_csv(table, t).removeprefix(header))


def write_all_rows(stored: StoredScores, path: Path, kind: TableFormat, locale: Locale) -> None:
    """The user's own columns stay as they are."""

    def tables() -> Iterator[pl.DataFrame]:
        for rows in stored.batches():
            results = rows.results
            if "reason" in results.columns:
                reasons = {own: translate(own, locale) for own in results["reason"].drop_nulls()}
                results = results.with_columns(pl.col("reason").replace(reasons))
            yield replace(rows, results=translated(results, translator(locale))).joined()

    with path.open("wb") as stream:
        write_spreadsheet(tables, stream, kind, locale)
