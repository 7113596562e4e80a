"""What a user gives to be scaled: texts, a long table of counts, or a document-term matrix."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import narwhals as nw
import numpy as np
import polars as pl
from scipy.sparse import issparse

from hemicycle.errors import HemicycleError
from hemicycle.io.cells import series_of
from hemicycle.io.columns import TEXT, ColumnSpec, as_numbers, as_tuple, refuse
from hemicycle.io.filtering import RowFilter
from hemicycle.io.frames import Frame, Table, as_frame, as_polars, names_of
from hemicycle.io.parts import ReadOptions
from hemicycle.io.reading import frame_table, read_table
from hemicycle.text.counts import Counts
from hemicycle.text.documents import (
    COUNT,
    DOC,
    ID,
    METADATA,
    NAME,
    TERM,
    ColumnNames,
    Documents,
    as_ids,
    joined_ids,
    with_details,
)

POSITION = ColumnSpec(("position", "score", "reference"))

Ids = str | int | Sequence[str | int]
Names = Iterable[str | int]


@dataclass(frozen=True)
class Corpus:
    table: pl.DataFrame
    """Texts, the cells of a long table, or the ids of the matrix's rows."""
    columns: ColumnNames
    is_counts: bool = False
    details: pl.DataFrame | None = None
    matrix: Counts | None = None
    column_terms: tuple[str, ...] | None = None
    """The terms in the order in which the matrix was given."""
    where: RowFilter = field(default_factory=RowFilter)
    """The conditions by which its rows were chosen."""

    @classmethod
    def of(
        cls,
        source: Frame,
        columns: ColumnNames,
        *,
        counts: bool = False,
        documents: Table | None = None,
        ids: Names | None = None,
        terms: Names | None = None,
    ) -> Self:
        """With `counts`, a frame is a long table. Otherwise its columns say what it is."""
        details = None if documents is None else read_table(documents, DOC, columns.id)
        if not is_matrix(source):
            frame = as_frame(source)
            counts = counts or _is_long(frame, columns)
            if counts or not _is_wide(frame, columns):
                if ids is not None or terms is not None:
                    raise HemicycleError("`ids=` and `terms=` are for a document-term matrix.")
                options = ReadOptions(TERM) if counts else ReadOptions(TEXT, columns.text)
                return cls(frame_table(frame, options), columns, counts, details)
            source, ids, own_terms = _unpack_wide(frame, columns, ids)
            terms = own_terms if terms is None else terms
        if len(source.shape) != 2:
            raise HemicycleError(
                "A matrix needs a row for each document and a column for each term, "
                f"but this has the shape {source.shape}."
            )
        n_rows, n_columns = source.shape
        if ids is None and details is not None:  # Its rows are those of the matrix.
            if len(details) != n_rows:
                raise HemicycleError(f"`documents=` has {len(details)} rows, not {n_rows}.")
            if not DOC.candidates(details.columns, columns.id):
                details = details.with_row_index(columns.id or "doc", 1)
            ids = details[DOC.find(details.columns, columns.id)]
        if terms is None:  # With the width in them, these match no other matrix's columns.
            terms = (f"column {at + 1} of {n_columns}" for at in range(n_columns))
        names = _names("ids", range(1, n_rows + 1) if ids is None else ids, n_rows, "rows")
        refuse(names, ~names.is_first_distinct(), "is listed twice")
        vocabulary = _names("terms", terms, n_columns, "columns")
        matrix = Counts.from_matrix(source, vocabulary)
        table = names.alias(columns.id or "doc").to_frame()
        return cls(table, columns, True, details, matrix, tuple(vocabulary))

    def documents(self, required: tuple[str, ...]) -> Documents:
        if self.table.is_empty():
            raise HemicycleError("The table has no rows, so there is nothing to scale.")
        if self.is_counts:
            return Documents.of_counts(
                self.table, self.columns, required, self.details, self.matrix
            )
        if self.details is not None:
            raise HemicycleError(
                "`documents=` is for `counts=True`. Texts have their details beside them."
            )
        return Documents.of_texts(self.table, self.columns, required)

    def rows(self) -> pl.DataFrame:
        """What is known of each text, or of each document of the counts, in their order."""
        if not self.is_counts:
            return self.table
        name = DOC.find(self.table.columns, self.columns.id)
        table = self.table.with_columns(as_ids(self.table[name])).unique(
            name, keep="first", maintain_order=True
        )
        return (
            table if self.details is None else with_details(table, name, self.details, self.columns)
        )


def is_matrix(source: object) -> bool:
    """An array of strings holds texts."""
    return issparse(source) or (isinstance(source, np.ndarray) and source.dtype.kind in "biuf")


def listed_ids(ids: Ids) -> tuple[str, ...]:
    return tuple(as_ids(pl.Series(as_tuple(ids), dtype=pl.String)).fill_null(""))


def read_references(source: Mapping[Any, float] | Table | None) -> dict[str, float]:
    """Known positions by id. A row without a position is left out."""
    if source is None or isinstance(source, Mapping):
        pairs = [(str(name), float(value)) for name, value in (source or {}).items()]
        source = pl.DataFrame(pairs, {"id": pl.String, "position": pl.Float64}, orient="row")
    table = read_table(source, POSITION)
    ids = _reference_ids(table)
    positions = as_numbers(table[POSITION.find(table.columns)])
    refuse(ids, ~ids.is_first_distinct(), "is listed twice")
    refuse(positions.cast(pl.String), ids.is_null(), "has no id")
    return dict(pl.DataFrame({"id": ids, "position": positions}).drop_nulls().iter_rows())


def _reference_ids(table: pl.DataFrame) -> pl.Series:
    """Without ids, a party or actor, with its period if the table has one."""
    if ID.candidates(table.columns) or not (names := NAME.candidates(table.columns)):
        return as_ids(table[ID.find(table.columns)])
    keys = [names[0], *METADATA["period"].candidates(table.columns)[:1]]
    return joined_ids(pl.DataFrame([as_ids(table[name]) for name in keys]))


def _names(parameter: str, given: Names, size: int, unit: str) -> pl.Series:
    values = (name.item() if isinstance(name, np.generic) else name for name in given)
    names = as_ids(series_of(parameter, values))
    if len(names) != size:
        raise HemicycleError(
            f"The matrix has {size} {unit}, but there are {len(names)} {parameter}. "
            f"Give `{parameter}=` one for each."
        )
    refuse(names.fill_null(""), names.is_null(), "is no name")
    return names


def _not_numeric(frame: nw.DataFrame[Any]) -> list[str]:
    if _is_sparse(frame):  # narwhals knows no sparse types.
        return []
    return [name for name, kind in frame.schema.items() if not kind.is_numeric()]


def _is_sparse(frame: nw.DataFrame[Any]) -> bool:
    return frame.implementation.is_pandas() and hasattr(frame.to_native(), "sparse")


def _is_long(frame: nw.DataFrame[Any], columns: ColumnNames) -> bool:
    """A wide frame may have the words "term" and "count" too, but as numbers among others."""
    names, strings = names_of(frame), _not_numeric(frame)
    if columns.text or not (TERM.candidates(names) and COUNT.candidates(names)):
        return False
    roles = (DOC, TERM, COUNT, *METADATA.values())
    if all(any(role.candidates([name]) for role in roles) for name in names):
        return True
    return any(n in strings for n in TERM.candidates(names)) and not TEXT.candidates(names)


def _is_wide(frame: nw.DataFrame[Any], columns: ColumnNames) -> bool:
    """All columns are numbers, but for one of ids."""
    strings = _not_numeric(frame)
    is_numeric = not strings or strings == DOC.candidates(list(map(str, strings)), columns.id)[:1]
    return is_numeric and len(frame.columns) - len(strings) > 1 and not columns.text


def _unpack_wide(
    frame: nw.DataFrame[Any], columns: ColumnNames, ids: Names | None
) -> tuple[Any, Names | None, list[str]]:
    """The matrix, the ids and the terms."""
    names, index = names_of(frame), nw.maybe_get_index(frame)
    chosen = [DOC.find(names, columns.id)] if columns.id else _not_numeric(frame)
    if chosen := chosen or [name for name in names if name == "doc_id"]:
        ids = as_polars(frame, chosen[0]) if ids is None else ids
        frame = frame.drop(chosen)
    elif ids is None and index is not None and (index.name or index.dtype.kind not in "iu"):
        ids = index
    elif ids is None and (unclear := DOC.candidates(names)):
        raise HemicycleError(
            f"The column {unclear[0]!r} could hold ids or the counts of a term. "
            "Rename it to 'doc_id' if it holds ids, or else give `ids=`."
        )
    matrix = frame.to_native().sparse.to_coo() if _is_sparse(frame) else frame.to_numpy()
    return matrix, ids, frame.columns
