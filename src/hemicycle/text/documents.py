"""A table as documents: their ids, who gave them where and when, and their texts or counts."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from hemicycle.arrays import Float64Array, IndexArray
from hemicycle.errors import HemicycleError
from hemicycle.io.cells import as_flat
from hemicycle.io.columns import PARTY, ColumnSpec, as_numbers, filled, find_column, refuse
from hemicycle.io.limits import as_texts
from hemicycle.io.merging import unreadable_rows
from hemicycle.io.names import as_names
from hemicycle.io.text_column import texts_of
from hemicycle.text.counts import Counts
from hemicycle.text.words import CURRENT_RULES, TokenRules

ID = ColumnSpec(("id", "doc", "doc_id", "document"), "id_column")
DOC = ColumnSpec(("doc", "doc_id", "document", "id"), "id_column")
TERM = ColumnSpec(("term", "word", "feature", "wort"))
COUNT = ColumnSpec(("count", "n", "frequency", "anzahl"))
METADATA = {
    "actor": ColumnSpec(
        ("actor", "speaker", "member", "author", "redner", "sprecher"), "actor_column"
    ),
    "debate": ColumnSpec(("debate", "debatte"), "debate_column"),
    "period": ColumnSpec(("period", "year", "periode", "wahlperiode", "jahr"), "period_column"),
    "party": PARTY,
}
NAME = ColumnSpec((*METADATA["actor"].names, "name", *PARTY.names), "actor_column")


@dataclass(frozen=True)
class ColumnNames:
    """The names that the user gave. The others are found by their usual names."""

    text: str | None = None
    id: str | None = None
    actor: str | None = None
    debate: str | None = None
    period: str | None = None
    by: tuple[str, ...] = ()
    """Rows that agree in these become one document."""
    party: str | None = None


@dataclass(frozen=True)
class Documents:
    table: pl.DataFrame
    """One row for each document: `id`, `unreadable`, and the metadata that were required."""
    content: pl.Series | Counts
    """One text, or row of counts, for each part."""
    document_of: IndexArray
    """For each part."""

    @classmethod
    def of_texts(
        cls,
        table: pl.DataFrame,
        columns: ColumnNames,
        required: tuple[str, ...],
    ) -> Self:
        texts = as_texts(texts_of(table, columns.text))
        failed = unreadable_rows(table, texts.name)
        ids = _grouped_ids(table, columns) if columns.by else _own_ids(table, columns, required)
        documents, document_of = _collect(table, ids, failed, columns, required)
        return cls(documents, texts, document_of)

    @classmethod
    def of_names(cls, table: pl.DataFrame, columns: ColumnNames) -> Self:
        """Each row's text is its actor's name."""
        roles = (METADATA["actor"], ColumnSpec(("name",)), NAME)
        role = next((r for r in roles if r.candidates(table.columns, columns.actor)), NAME)
        actors = as_names(as_ids(role.gather(table, columns.actor)))
        return cls.of_texts(
            pl.DataFrame({"text": actors, "actor": actors}), ColumnNames(), ("actor",)
        )

    @classmethod
    def of_counts(
        cls,
        cells: pl.DataFrame,
        columns: ColumnNames,
        required: tuple[str, ...],
        details: pl.DataFrame | None = None,
        matrix: Counts | None = None,
    ) -> Self:
        """Metadata are further columns of the cells, or of `details`, which lists the documents.

        With a `matrix`, `cells` has only the id of each of its rows.
        """
        name = DOC.find(cells.columns, columns.id)
        docs = as_ids(cells[name])
        refuse(docs.fill_null(""), docs.is_null(), "names no document")
        parts, part_of = factorize(docs)
        table = cells.with_columns(docs)
        if matrix is None:
            terms, counts = (cells[role.find(cells.columns)] for role in (TERM, COUNT))
            matrix = _counts_of_cells(part_of, terms, counts, len(parts))
            table = table.drop(terms.name, counts.name)
        if details is not None:
            table = with_details(table, name, details, columns)
        ids = _grouped_ids(table, columns) if columns.by else docs
        readable = pl.repeat(False, len(table), eager=True)
        documents, document_of_cell = _collect(table, ids, readable, columns, required)
        document_of = np.zeros(len(parts), dtype=np.intp)
        document_of[part_of] = document_of_cell
        refuse(docs, pl.Series(document_of[part_of] != document_of_cell), "is in two groups")
        return cls(documents, matrix, document_of)

    def normalised(self, rules: TokenRules = CURRENT_RULES) -> Self:
        if isinstance(self.content, Counts):
            return self
        return replace(self, content=rules.normalise(self.content))


def as_ids(column: pl.Series) -> pl.Series:
    """A spreadsheet's 2021.0 is 2021."""
    if column.dtype.is_float() and (column.drop_nulls() % 1 == 0).all():
        column = column.cast(pl.Int64, strict=False)
    written = as_flat(column).cast(pl.String)
    distinct = written.unique()  # A long table of counts has each id hundreds of times.
    ids = filled(distinct).str.normalize("NFC")
    return written if ids.equals(distinct) else written.replace_strict(distinct, ids)


def with_details(
    table: pl.DataFrame, name: str, details: pl.DataFrame, columns: ColumnNames
) -> pl.DataFrame:
    """`name` is the table's column of ids."""
    listed = as_ids(details[DOC.find(details.columns, columns.id)])
    refuse(listed, listed.is_duplicated(), "is listed twice")
    further = details.drop(listed.name, *table.columns, strict=False)
    further = further.with_columns(listed.alias(name))
    return table.join(further, on=name, how="left", maintain_order="left")


def _counts_of_cells(rows: IndexArray, terms: pl.Series, counts: pl.Series, n_rows: int) -> Counts:
    """A cell that is named twice gets the sum."""
    terms = terms.cast(pl.String)
    refuse(terms.fill_null("").alias(terms.name), terms.is_null(), "is no term")
    (names, name_of), values = factorize(terms), _as_counts(counts)
    names = names.str.normalize("NFC")
    vocabulary = names.unique().sort().alias("term")
    columns = names.cast(pl.Enum(vocabulary)).to_physical().to_numpy().astype(np.int32)
    cells = (rows.astype(np.int32), columns[name_of])
    matrix = csr_array((values, cells), shape=(n_rows, len(vocabulary)))
    matrix.eliminate_zeros()
    return Counts(matrix, vocabulary)


def _as_counts(column: pl.Series) -> Float64Array:
    """A million cells have few different counts, so each is read once."""
    distinct, place_of = factorize(column.cast(pl.String))
    rows = pl.Series(np.maximum.accumulate(place_of).searchsorted(np.arange(len(distinct))))
    written, values = filled(distinct).fill_null(""), as_numbers(distinct, rows)
    is_unclear = written.str.contains(r"^[1-9]\d{0,2}[.,]\d{3}$")
    refuse(written, is_unclear, "may have thousands or decimals", rows)
    is_count = (values >= 0) & (values == values.floor()) & (values < 2**53)
    refuse(written, ~is_count.fill_null(False), "is no count: a whole number from 0 upwards", rows)
    return np.asarray(values.to_numpy()[place_of])


def _own_ids(table: pl.DataFrame, columns: ColumnNames, required: tuple[str, ...]) -> pl.Series:
    numbers = pl.int_range(1, len(table) + 1, eager=True).cast(pl.String)
    if "actor" in required:  # The result names actors.
        return numbers
    files = as_ids(table["file"]) if "file" in table.columns else numbers
    generated = files.zip_with(files.is_unique(), files + " " + numbers).fill_null(numbers)
    if not (columns.id or ID.candidates(table.columns)):
        return generated
    ids = as_ids(ID.gather(table, columns.id))
    ids = ids.fill_null(
        generated.zip_with(~generated.is_in(ids.drop_nulls().implode()), "row " + generated)
    )
    refuse(
        ids,
        ~ids.is_first_distinct(),
        f"is not the first of its name. `by={ids.name!r}` would merge them",
    )
    return ids


def group_keys(table: pl.DataFrame, columns: ColumnNames) -> list[pl.Series]:
    """Each row's values for `by`."""
    return [
        _metadata(table, name, columns)
        if name in METADATA and name not in table.columns
        else as_names(as_ids(table[find_column(table.columns, name)]))
        for name in columns.by
    ]


def _grouped_ids(table: pl.DataFrame, columns: ColumnNames) -> pl.Series:
    """Null where one of the values is missing."""
    keys = group_keys(table, columns)
    return joined_ids(pl.DataFrame({str(at): key for at, key in enumerate(keys)}))


def joined_ids(keys: pl.DataFrame) -> pl.Series:
    ids = keys.select(pl.concat_str(pl.all(), separator=" ")).to_series()
    if ids.drop_nulls().n_unique() != keys.drop_nulls().n_unique():
        ids = keys.select(pl.concat_str(pl.all(), separator=" | ")).to_series()
    return ids


def _metadata(table: pl.DataFrame, column: str, columns: ColumnNames) -> pl.Series:
    role, chosen = METADATA[column], getattr(columns, column)
    if column == "actor" and not role.candidates(table.columns) and PARTY.candidates(table.columns):
        role = ColumnSpec(PARTY.names, role.parameter)
    return as_names(as_ids(role.gather(table, chosen))).alias(column)


def _collect(
    table: pl.DataFrame,
    ids: pl.Series,
    unreadable: pl.Series,
    columns: ColumnNames,
    required: tuple[str, ...],
) -> tuple[pl.DataFrame, IndexArray]:
    known = [_metadata(table, column, columns) for column in required]
    rows = pl.DataFrame([ids.alias("id"), unreadable.alias("unreadable"), *known])
    grouped = rows.group_by("id", maintain_order=True)
    for column in required:
        kinds = grouped.agg(pl.col(column).n_unique()).drop_nulls("id").filter(pl.col(column) > 1)
        if len(kinds):
            raise HemicycleError(
                f"{kinds['id'][0]!r} has more than one {column}. Add `by={column!r}`."
            )
    documents = grouped.agg(
        pl.col("unreadable").all(), *(pl.col(column).first() for column in required)
    )
    return documents, factorize(ids)[1]


def factorize(values: pl.Series) -> tuple[pl.Series, IndexArray]:
    """In order of first appearance, and each value's place among them."""
    distinct = values.unique(maintain_order=True)
    places = values.replace_strict(distinct, np.arange(len(distinct)), return_dtype=pl.Int64)
    return distinct, places.to_numpy()
