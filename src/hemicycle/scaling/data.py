"""What a method is fitted on: documents that have been counted, grouped and trimmed."""

from dataclasses import dataclass, field

import numpy as np
import polars as pl
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from hemicycle.corpus.counts import Counts, Sparse
from hemicycle.corpus.documents import Documents
from hemicycle.corpus.language import main_language
from hemicycle.corpus.preprocessing import Preprocessing, count_terms, split_sentences
from hemicycle.corpus.tokens import Flags, Indices
from hemicycle.errors import HemicycleError


@dataclass(frozen=True)
class Data:
    documents: pl.DataFrame
    """`id`, `unreadable`, and the facts that the method needs."""
    counts: Counts
    sentences: Sparse | None
    """Over the same terms. For a count table, its rows before any grouping."""
    preprocessing: Preprocessing
    is_text: bool
    dropped: dict[str, int] = field(default_factory=dict)

    @property
    def status(self) -> pl.Series:
        """`ok` for all that have something to scale."""
        is_empty = pl.Series(self.counts.lengths == 0)
        reason = (
            pl.when(pl.col("id").is_null())
            .then(pl.lit("no_group"))
            .when("unreadable")
            .then(pl.lit("unreadable"))
            .when(is_empty)
            .then(pl.lit("empty"))
        )
        return self.documents.select(status=reason.otherwise(pl.lit("ok"))).to_series()

    def scorable(self, known: Counts) -> tuple[pl.Series, Indices]:
        """The status and the `ok` rows, given the counts of those terms that have a weight."""
        status = self.status
        is_unknown = (status == "ok").to_numpy() & (known.lengths == 0)
        status.scatter(np.flatnonzero(is_unknown), "unknown_words")
        return status, np.flatnonzero(status == "ok")

    def usable_rows(self) -> Indices:
        """In an order that their words decide, so that the input's order changes no digit."""
        rows = np.flatnonzero(self.status == "ok")
        return rows[np.argsort(content_keys(self.counts.matrix)[rows], kind="stable")]


def content_keys(matrix: Sparse) -> np.ndarray:
    return np.asarray(matrix @ np.random.default_rng(0).random(matrix.shape[1]))


def prepare(documents: Documents, preprocessing: Preprocessing, *, sentences: bool = False) -> Data:
    content, is_text = documents.content, isinstance(documents.content, pl.Series)
    language = preprocessing.language
    if language is None and (
        preprocessing.stop_words is not False or preprocessing.stem or (sentences and is_text)
    ):
        if not isinstance(content, pl.Series):
            raise HemicycleError("Stop words and stems of a count table need --language.")
        language = main_language(content)
    preprocessing = preprocessing.in_language(language) if language else preprocessing
    parts, document_of = _count_parts(documents, preprocessing, sentences=sentences)
    # Rows without a group count for nothing, not even towards the trimming.
    has_id = documents.table["id"].is_not_null().to_numpy()[document_of]
    whole = parts.summed(np.where(has_id, document_of, -1), len(documents.table))
    counts = preprocessing.trimmed(whole)
    if not len(counts.terms):
        limits = preprocessing.model_dump(include={"min_count", "min_documents", "max_share"})
        listed = ", ".join(f"{name}={value}" for name, value in limits.items())
        cause = (
            f"No term is left after trimming with {listed}"
            if len(whole.terms)
            else "There are no words"
        )
        raise HemicycleError(f"{cause}, so there is nothing to scale.")
    dropped = {
        "terms": len(whole.terms) - len(counts.terms),
        "tokens": int(whole.matrix.sum() - counts.matrix.sum()),
    }
    by_sentence = parts.renamed(parts.terms, counts.terms).matrix[has_id] if sentences else None
    return Data(documents.table, counts, by_sentence, preprocessing, is_text, dropped)


def prepare_new(documents: Documents, preprocessing: Preprocessing) -> Data:
    """For a fitted scale, whose own terms take the place of trimming."""
    parts, document_of = _count_parts(documents, preprocessing, sentences=False)
    counts = parts.summed(document_of, len(documents.table))
    return Data(
        documents.table, counts, None, preprocessing, isinstance(documents.content, pl.Series)
    )


def _count_parts(
    documents: Documents, preprocessing: Preprocessing, *, sentences: bool
) -> tuple[Counts, Indices]:
    content, document_of = documents.content, documents.document_of
    if isinstance(content, Counts):
        if preprocessing.ngrams > 1:
            raise HemicycleError("N-grams need the texts. A count table has lost the words' order.")
        names = preprocessing.terms_of(content.terms)
        return content if names.equals(content.terms) else content.renamed(names), document_of
    if sentences:
        content, text_of = split_sentences(content, preprocessing.language or "de")
        document_of = document_of[text_of]
    return count_terms(content, preprocessing), document_of


def main_component(matrix: Sparse, rows: str, link: str) -> Flags:
    """The rows that are linked by shared columns, if they are most of them."""
    n_rows, size = matrix.shape[0], sum(matrix.shape)
    starts = np.append(
        matrix.indptr, np.full(matrix.shape[1], matrix.nnz, dtype=matrix.indptr.dtype)
    )
    graph = csr_array((matrix.data, matrix.indices + n_rows, starts), shape=(size, size))
    labels = connected_components(graph, connection="weak")[1][:n_rows]
    sizes = np.bincount(labels)
    linked = np.sort(sizes[sizes > 1])[::-1]
    if not len(linked) or linked[0] <= linked[1:].sum():
        raise HemicycleError(
            f"The {n_rows} {rows} fall into {len(sizes)} groups that share no {link}, so they have "
            "no common scale. Scale each group apart."
        )
    return np.asarray(labels == sizes.argmax())
