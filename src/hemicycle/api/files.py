"""Read and write tables."""

from pathlib import Path
from typing import IO

import polars as pl

from hemicycle.errors import HemicycleError
from hemicycle.io.cells import unmixed
from hemicycle.io.columns import TEXT
from hemicycle.io.decoding import takes_encoding
from hemicycle.io.filtering import RowFilter, Where
from hemicycle.io.frames import Frame, Table, Texts, as_frame, as_table
from hemicycle.io.parts import ReadOptions
from hemicycle.io.reading import as_paths, frame_table, is_stored, read_all
from hemicycle.io.replication.recording import recorded, save_record
from hemicycle.io.text_column import sample_of, text_candidates
from hemicycle.io.writing import Tables, as_csv, check_outputs, check_report, write_tables
from hemicycle.progress import Progress, shows_progress

__all__ = [
    "TEXT",
    "Tables",
    "as_csv",
    "as_table",
    "check_outputs",
    "check_report",
    "read",
    "sample_of",
    "text_candidates",
    "unmixed",
    "write",
]


@shows_progress
@takes_encoding
@recorded()
def read(
    *paths: str | Path | IO[bytes],
    text_column: str | None = None,
    sheet: str | None = None,
    lines: bool = False,
    where: Where = (),
    encoding: str | None = None,
    progress: Progress = False,
) -> pl.DataFrame:
    """Read files, folders and archives into memory, as the command line does.

    Args:
        paths: Tables, documents, feeds, folders or archives; or one binary stream.
        text_column: The column of texts, unless its name is obvious.
        sheet: The sheet of a workbook, if several have texts.
        lines: In plain text, take each line as a text of its own.
        where: One or more conditions that a row must meet, such as "year >= 2013",
            "party in SPD,AfD", "speaker != Unknown" or "title contains Klima".
        progress: True shows a bar. A function is told the step, how much is done, and the total.
        encoding: Such as "cp1251", for the files that are not Unicode. The default is a guess.

    Returns:
        A polars frame. With several files, it has the column `file`. A broken one among them
        gives a warning and one row, which has a `reason` in place of a text.

    Examples:
        >>> hemicycle.read("examples/commentaries.csv").columns
        ['outlet', 'date', 'title', 'text']
    """
    options = ReadOptions(TEXT, text_column, sheet, lines, where=RowFilter.of(where))
    return read_all(one_input(paths), options)


def write(table: Frame, path: str | Path, *, source: object = None) -> None:
    """Write a table as the command line does: whole or not at all, and safe for spreadsheets.

    A result gets a replication record beside it, if it came from files or from a scale.

    Args:
        table: A pandas or polars frame.
        path: A file that ends in .csv, .tsv, .xlsx, .parquet, .jsonl or .dta.
        source: If you have changed the table, the result that it was made from, for the record.

    Returns:
        Nothing.

    Examples:
        >>> hemicycle.write(hemicycle.score("Die Steuern müssen sinken."), "scores.xlsx")
        >>> hemicycle.read("scores.xlsx")["text"].to_list()
        ['Die Steuern müssen sinken.']
    """
    check_outputs([path])
    whole = table if isinstance(table, pl.DataFrame) else as_table(table)
    write_tables(lambda: [whole], saved := Path(path).expanduser())
    save_record(table if source is None else source, saved, is_table=source is None)


def one_input(arguments: tuple[Table, ...]) -> Table:
    """A stream or a frame stands alone. Anything else is paths, or lists of them."""
    if not arguments:
        raise HemicycleError("Name a file or folder to read.")
    if len(arguments) == 1 and any(hasattr(arguments[0], name) for name in ("read", "columns")):
        return arguments[0]
    return [path for argument in arguments for path in as_paths(argument)]


def filtered(texts: Texts, rows: RowFilter) -> Frame:
    """A frame of the same kind, with the same index."""
    frame = as_frame(texts)
    if rows:
        frame = frame[rows.kept(as_table(frame.to_native())).arg_true().to_numpy()]
    return frame.to_native()


def load_texts(texts: Texts, options: ReadOptions) -> pl.DataFrame:
    """Only among texts is a broken file a row. Counts or names would silently be missing."""
    if is_stored(texts):
        return read_all(texts, options, strict=not options.has_texts)
    return frame_table(texts, options)
