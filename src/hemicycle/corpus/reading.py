"""Files and streams to tables."""

from collections.abc import Sequence
from pathlib import Path

import polars as pl

from hemicycle.corpus import delimited
from hemicycle.corpus.columns import TEXT, Role
from hemicycle.errors import HemicycleError
from hemicycle.sources.files import is_archive, require_existing

_DELIMITED = (".csv", ".tsv")
_PLAIN = (".txt", ".md")


def read_table(path: Path, role: Role = TEXT, column: str | None = None) -> pl.DataFrame:
    """Read a table that has a column for `role`, or the one named."""
    require_existing(path)
    suffix = path.suffix.lower()
    if suffix == ".parquet":
        try:
            table = pl.read_parquet(path, glob=False)
        except pl.exceptions.PolarsError as error:
            raise HemicycleError(f"{path} is not a readable Parquet file: {error}") from error
    elif suffix in _DELIMITED:
        text = delimited.decode(path.read_bytes())
        table = delimited.parse(text, str(path), lambda row: bool(role.candidates(row, column)))
    else:
        raise HemicycleError(
            f"Cannot read {path}. Tables are .csv, .tsv or .parquet files; texts to score may also "
            "be .txt or .md files, or Bundestag protocols (.xml, or a folder or archive of them)."
        )
    try:
        role.find(table.columns, column)
    except HemicycleError as error:
        raise HemicycleError(f"{path}: {error}") from error
    return table


def read_texts(
    paths: Sequence[Path], *, text_column: str | None = None, lines: bool = False
) -> pl.DataFrame:
    """One table for all inputs, with all of their texts in one column."""
    protocols = [p for p in paths if p.is_dir() or is_archive(p) or p.suffix.lower() == ".xml"]
    tables = []
    for path in paths:
        require_existing(path)
        if path.suffix.lower() in _PLAIN and not path.is_dir():
            table = _plain(delimited.decode(path.read_bytes()), lines)
            tables.append(table.select(pl.lit(str(path)).alias("file"), pl.all()))
        elif path not in protocols:
            tables.append(read_table(path, TEXT, text_column))
        elif path is protocols[0]:  # All at once, as one sitting may be in several of them.
            tables.append(_speeches(protocols))
    names = [TEXT.find(table.columns, text_column) for table in tables]
    for table, name in zip(tables, names, strict=True):
        if name != names[0] and names[0] in table.columns:
            raise HemicycleError(
                f"The inputs keep their texts in {names[0]!r} and in {name!r}. "
                "Name one with --text-column."
            )
    renamed = [table.rename({name: names[0]}) for table, name in zip(tables, names, strict=True)]
    try:
        return pl.concat(renamed, how="diagonal_relaxed")
    except pl.exceptions.PolarsError as error:
        raise HemicycleError(f"The inputs' columns do not fit together: {error}") from error


def read_stream(
    content: bytes, *, text_column: str | None = None, lines: bool = False
) -> pl.DataFrame:
    """A table if it has a header that names a text column; otherwise plain text."""
    name = "Standard input"
    if content.startswith(b"PAR1") or b"<dbtplenarprotokoll" in content[:2000]:
        raise HemicycleError(f"{name} takes plain text or CSV. Give other files by their name.")
    text = delimited.decode(content)

    def is_header(row: Sequence[str]) -> bool:
        return bool(TEXT.candidates(row, text_column))

    # Prose may have a line such as "Rede", so one word is a header only if it is "text".
    is_table = any(
        len(names) > 1 or (rows_above == 0 and names[0].strip().lower() == "text")
        for _, rows_above, names in delimited.find_headers(text, is_header)
    )
    if text_column or (is_table and not lines):
        return delimited.parse(text, name, is_header)
    return _plain(text, lines)


def _plain(text: str, lines: bool) -> pl.DataFrame:
    return pl.DataFrame(
        {"text": text.splitlines() if lines else [text.strip()]}, {"text": pl.String}
    )


def _speeches(paths: Sequence[Path]) -> pl.DataFrame:
    from hemicycle.sources.bundestag.speeches import read_speeches  # Tables need no XML parser.

    return read_speeches(paths)
