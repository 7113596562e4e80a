"""The document-term matrix that a method would be fitted on, and its commonest terms."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from hemicycle.arrays import IndexArray
from hemicycle.display import Displayed
from hemicycle.errors import HemicycleError, warn
from hemicycle.io.columns import free_name
from hemicycle.progress import log
from hemicycle.scaling.data import PreparedCorpus, count_parts, prepare
from hemicycle.text.counts import Counts, SparseMatrix
from hemicycle.text.preprocessing import Preprocessing
from hemicycle.words.corpus import WordCorpus, beside

MAX_WIDE_TERMS, MAX_WIDE_CELLS = 16_000, 10_000_000  # A spreadsheet has 16,384 columns.


@dataclass(frozen=True, repr=False)
class DocumentTermMatrix(Displayed):
    matrix: SparseMatrix
    """A row for each of `ids`, and a column for each of `terms`."""
    ids: pl.Series
    terms: pl.Series
    documents: pl.DataFrame
    """In the order of `ids`. A last row stands for any texts that belong to no group."""
    words: pl.DataFrame
    """Each `term` with its `count` in all documents."""
    preprocessing: Preprocessing

    def long(self) -> pl.DataFrame:
        """`doc`, `term` and `count`. A document without terms keeps one row, whose count is 0."""
        sizes = np.diff(self.matrix.indptr)
        gaps = self.matrix.indptr[:-1][sizes == 0]
        return pl.DataFrame(
            {
                "doc": self.ids.gather(np.repeat(np.arange(len(sizes)), sizes.clip(min=1))),
                "term": self.terms.gather(np.insert(self.matrix.indices, gaps, 0)),
                "count": np.insert(self.matrix.data.astype(np.int64), gaps, 0),
            }
        )

    def wide(self) -> pl.DataFrame:
        """`doc_id`, and a column for each term."""
        n_rows, n_terms = self.matrix.shape
        if n_terms > MAX_WIDE_TERMS or n_rows * n_terms > MAX_WIDE_CELLS:
            raise HemicycleError(
                f"{n_rows:,} documents by {n_terms:,} terms are too many for a wide table. Use "
                "the long one, merge documents with `by=`, or drop rare terms with `min_count=`."
            )
        names = [free_name(term, ["doc_id"]) for term in self.terms]
        cells = pl.DataFrame(self.matrix.toarray().astype(np.int64), names, orient="row")
        return cells.insert_column(0, self.ids.alias("doc_id"))

    def summary(self) -> str:
        sizes = (*self.matrix.shape, self.matrix.sum())
        return "{:,} documents have {:,} terms, with {:,.0f} tokens.".format(*sizes)

    def _overview(self) -> tuple[str, dict[str, pl.DataFrame]]:
        return self.summary(), {"documents": self.documents, "words": self.words}


def counted(corpus: WordCorpus, steps: Preprocessing) -> tuple[PreparedCorpus, Counts]:
    """As for a method; and the counts of the single texts, before merging and trimming."""
    parts: list[Counts] = []

    def count(*given: Any, **options: Any) -> tuple[Counts, IndexArray]:  # noqa: ANN401
        counts, document_of = count_parts(*given, **options)
        parts.append(counts)
        return counts, document_of

    data = prepare(corpus.documents, steps, count=count)
    for note in data.notes:
        warn(note)
    if data.dropped["terms"]:
        log.info("Trimming dropped {terms:,} terms, with {tokens:,} tokens.".format(**data.dropped))
    return data, parts[0]


def term_matrix(corpus: WordCorpus, data: PreparedCorpus) -> DocumentTermMatrix:
    ids, matrix = data.documents["id"], data.counts.matrix
    own = pl.DataFrame({"n_tokens": data.counts.lengths.astype(np.int64), "status": data.status})
    documents = beside(corpus.details, own).sort(pl.col("id").is_null(), maintain_order=True)
    if ids.has_nulls():
        matrix = matrix[ids.is_not_null().to_numpy()]
    matrix.sort_indices()
    terms = data.counts.terms
    words = pl.DataFrame({"term": terms, "count": data.counts.frequencies.astype(np.int64)})
    return DocumentTermMatrix(matrix, ids.drop_nulls(), terms, documents, words, data.preprocessing)


def top_terms(corpus: WordCorpus, data: PreparedCorpus, parts: Counts, n: int) -> pl.DataFrame:
    """In each group, or else in all texts together. Terms with one count have one rank."""
    n_groups = len(corpus.details) if corpus.by else 1
    group_of = np.arange(len(corpus.details)) * bool(corpus.by)
    is_counted = (data.status == "ok").to_numpy()[data.document_of]
    has_term = replace(parts, matrix=parts.matrix.sign())
    spread = has_term.summed(np.where(is_counted, group_of[data.document_of], -1), n_groups)
    spread = spread.renamed(spread.terms, data.counts.terms)
    cells = data.counts.summed(group_of, n_groups).matrix.tocoo()
    count = pl.col("count")
    found = (
        pl.DataFrame({"group": cells.row, "term": cells.col, "count": cells.data.astype(np.int64)})
        .with_columns(
            share=count / count.sum().over("group"),
            rank=count.rank("min", descending=True).over("group").cast(pl.Int64),
        )
        .filter(pl.col("rank") <= n)
        .sort("group", "rank", "term")
        .filter(pl.int_range(pl.len()).over("group") < n)
    )
    groups, terms = found.drop_in_place("group").to_numpy(), found["term"].to_numpy()
    found = found.with_columns(
        term=data.counts.terms.gather(terms), texts=spread.matrix[groups, terms].astype(np.int64)
    )
    return beside(corpus.details.select(corpus.by)[groups], found) if corpus.by else found
