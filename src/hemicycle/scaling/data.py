"""What a method is fitted on: documents that have been counted, grouped and trimmed."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from hemicycle.arrays import BoolArray, Float64Array, IndexArray
from hemicycle.errors import HemicycleError
from hemicycle.scaling.foreign import stray_documents
from hemicycle.scaling.svd import require_axes
from hemicycle.scaling.units import Units
from hemicycle.scaling.word_files import unmatched_step_notes
from hemicycle.scaling.workspace import Workspace
from hemicycle.text.counts import Counts, SparseMatrix
from hemicycle.text.documents import Documents, factorize
from hemicycle.text.language import main_language
from hemicycle.text.preprocessing import Preprocessing, count_terms, recount_terms, term_sequences
from hemicycle.text.sentences import split_sentences
from hemicycle.text.words import CURRENT_RULES, TokenRules

Counting = Callable[..., tuple[Counts, IndexArray]]


@dataclass(frozen=True)
class PreparedCorpus:
    documents: pl.DataFrame
    """`id`, `unreadable`, and the metadata that the method needs."""
    counts: Counts
    sentences: SparseMatrix | None
    """Over the same terms. For a count table, its rows before any grouping."""
    preprocessing: Preprocessing
    texts: pl.DataFrame | None
    """Each `text` that is not blank, with the row of its `document`. None for a count table."""
    document_of: IndexArray
    """For each row of the input: a text, or a document of the counts."""
    dropped: dict[str, int] = field(default_factory=dict)
    workspace: Workspace = field(default_factory=Workspace)
    notes: tuple[str, ...] = ()
    is_foreign: BoolArray | None = None

    @property
    def is_text(self) -> bool:
        return self.texts is not None

    @property
    def lengths(self) -> Float64Array:
        """In tokens, or in characters if nothing was counted."""
        if self.texts is None or len(self.counts.terms):
            return self.counts.lengths
        sizes = self.texts["text"].str.len_chars()
        return np.bincount(self.texts["document"], sizes, len(self.documents)).astype(float)

    @property
    def status(self) -> pl.Series:
        """`ok` for all that have something to scale."""
        is_empty = pl.Series(self.counts.lengths == 0)
        if self.texts is not None and not len(self.counts.terms):  # Nothing was counted.
            is_empty.scatter(self.texts["document"].unique().sort(), False)
        reason = (
            pl.when(pl.col("id").is_null())
            .then(pl.lit("no_group"))
            .when("unreadable")
            .then(pl.lit("unreadable"))
            .when(False if self.is_foreign is None else pl.Series(self.is_foreign))
            .then(pl.lit("other_language"))
            .when(is_empty)
            .then(pl.lit("empty"))
        )
        return self.documents.select(status=reason.otherwise(pl.lit("ok"))).to_series()

    def without(self, is_foreign: BoolArray) -> "PreparedCorpus":
        return replace(self, is_foreign=is_foreign)

    def scorable(
        self, known: Counts, has_few: BoolArray | bool = False
    ) -> tuple[pl.Series, IndexArray]:
        """The status and the `ok` rows, given the counts of those terms that have a weight."""
        status = self.status
        is_unknown = (status == "ok").to_numpy() & ((known.lengths == 0) | has_few)
        status.scatter(np.flatnonzero(is_unknown), "unknown_words")
        return status, np.flatnonzero(status == "ok")

    def usable_rows(self) -> IndexArray:
        """In an order that their words decide, so that the input's order changes no digit."""
        rows = np.flatnonzero(self.status == "ok")
        return rows[np.argsort(content_keys(self.counts.matrix)[rows], kind="stable")]

    def usable_texts(self) -> pl.DataFrame:
        assert self.texts is not None
        return self.texts.filter((self.status == "ok").gather(self.texts["document"]))

    def whole_texts(self) -> dict[int, str]:
        """By the document's row, in an order that the texts decide."""
        merged = self.usable_texts().group_by("document", maintain_order=True)
        texts = merged.agg(pl.col("text").str.join("\n\n")).sort("text", maintain_order=True)
        return dict(texts.iter_rows())

    def sentence_texts(self) -> pl.DataFrame:
        """As `usable_texts`, with a row for each sentence."""
        texts = self.usable_texts()
        sentences, text_of = split_sentences(texts["text"], self.preprocessing.language or "de")
        table = texts.drop("text")[text_of].with_columns(text=sentences.str.strip_chars())
        return table.filter(pl.col("text").str.contains(r"\w"))

    def term_sequences(self) -> tuple[list[NDArray[np.int32]], IndexArray]:
        """Of the usable texts, in an order that they decide; and the document of each."""
        texts = self.usable_texts().sort("text", maintain_order=True)
        sequences = term_sequences(texts["text"], self.preprocessing, self.counts.terms)
        return sequences, texts["document"].to_numpy()


def content_keys(matrix: SparseMatrix) -> np.ndarray:
    return np.asarray(matrix @ np.random.default_rng(0).random(matrix.shape[1]))


def count_parts(
    documents: Documents,
    preprocessing: Preprocessing,
    *,
    sentences: bool,
    rules: TokenRules = CURRENT_RULES,
) -> tuple[Counts, IndexArray]:
    content, document_of = documents.content, documents.document_of
    if isinstance(content, Counts):
        return recount_terms(content, preprocessing), document_of
    if sentences:
        content, text_of = split_sentences(content, preprocessing.language or "de")
        document_of = document_of[text_of]
    return count_terms(content, preprocessing, rules), document_of


def prepare(
    documents: Documents,
    preprocessing: Preprocessing,
    *,
    sentences: bool = False,
    count: Counting = count_parts,
) -> PreparedCorpus:
    documents = documents if preprocessing.preset == "quanteda" else documents.normalised()
    content, is_text = documents.content, isinstance(documents.content, pl.Series)
    language = preprocessing.language
    if language is None and (
        preprocessing.stop_words is not False or preprocessing.stem or (sentences and is_text)
    ):
        if not isinstance(content, pl.Series):
            raise HemicycleError("Stop words and stems of a count table need `language=`.")
        language = main_language(content)
    preprocessing = preprocessing.in_language(language) if language else preprocessing
    parts, document_of = count(documents, preprocessing, sentences=sentences)
    # Rows without a group count for nothing, not even towards the trimming.
    has_id = documents.table["id"].is_not_null().to_numpy()[document_of]
    whole = parts.summed(np.where(has_id, document_of, -1), len(documents.table))
    texts, notes = _texts(documents), unmatched_step_notes(preprocessing, parts.unmatched)
    is_foreign = np.zeros(len(documents.table), dtype=bool)
    if (
        texts is not None
        and preprocessing.preset != "quanteda"
        and not preprocessing.other_languages
    ):
        is_foreign = stray_documents(whole, texts, language)
    if is_foreign.any():
        has_id &= ~is_foreign[document_of]
        whole = parts.summed(np.where(has_id, document_of, -1), len(documents.table))
        whole = whole.of_terms(whole.frequencies > 0)
        notes += (
            f"Documents in another language than the rest were left out: {is_foreign.sum():,}. "
            "`other_languages=True` keeps them.",
        )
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
    return PreparedCorpus(
        documents.table,
        counts,
        by_sentence,
        preprocessing,
        texts,
        documents.document_of,
        dropped,
        notes=notes,
    ).without(is_foreign)


def prepare_uncounted(documents: Documents, language: str | None) -> PreparedCorpus:
    """For a method that reads the texts as they are."""
    texts = _texts(documents.normalised())
    if texts is None or texts.is_empty():
        raise HemicycleError("There are no words, so there is nothing to scale.")
    nothing = Counts(csr_array((len(documents.table), 0)), pl.Series("term", dtype=pl.String))
    preprocessing = Preprocessing(language=language or main_language(texts["text"]))
    return PreparedCorpus(
        documents.table, nothing, None, preprocessing, texts, documents.document_of
    )


def _texts(documents: Documents) -> pl.DataFrame | None:
    if isinstance(documents.content, Counts):
        return None
    texts = pl.DataFrame({"text": documents.content, "document": documents.document_of})
    return texts.filter(pl.col("text").str.contains(r"\w"))


def prepare_new(
    documents: Documents, preprocessing: Preprocessing, rules: TokenRules
) -> PreparedCorpus:
    """For a fitted scale, whose own terms take the place of trimming."""
    documents = documents if preprocessing.preset == "quanteda" else documents.normalised(rules)
    parts, document_of = count_parts(documents, preprocessing, sentences=False, rules=rules)
    counts = parts.summed(document_of, len(documents.table))
    return PreparedCorpus(
        documents.table, counts, None, preprocessing, _texts(documents), documents.document_of
    )


def linked_documents(data: PreparedCorpus, dimensions: int) -> tuple[pl.Series, IndexArray, Counts]:
    """For a method that finds its own axis: the status, and the rows that can share one."""
    status, rows = data.status, data.usable_rows()
    counts = data.counts.of_rows(rows)
    if (
        len(rows) > 1
        and not (is_linked := main_component(counts.matrix, "documents", "word")).all()
    ):
        status.scatter(np.sort(rows[~is_linked]), "disconnected")
        rows, counts = rows[is_linked], counts.of_rows(np.flatnonzero(is_linked))
    if min(counts.matrix.shape) <= dimensions:
        raise HemicycleError(
            f"This needs at least {dimensions + 1} documents and terms. "
            f"There are {len(rows)} documents with words, and {len(counts.terms)} terms."
        )
    return status, rows, counts


def linked_actors(
    data: PreparedCorpus, units: Units, is_wanted: BoolArray | None = None
) -> tuple[pl.Series, IndexArray, IndexArray, IndexArray]:
    """The status; the documents and the actors that share a scale; each document's actor in these.

    The documents' order decides that of the actors, so their names change nothing.
    """
    documents = data.usable_rows()
    is_kept = units.ids.is_not_null().to_numpy()[units.of_document]
    documents = documents[(is_kept if is_wanted is None else is_kept & is_wanted)[documents]]
    rows, actor_of = factorize(pl.Series(units.of_document[documents]))
    if len(rows) < 2:
        raise HemicycleError(
            f"This needs at least 2 actors with words, and there are {len(rows)}. "
            "`actor_column=` names their column."
        )
    summed = data.counts.of_rows(documents).summed(actor_of, len(rows))
    is_linked = main_component(summed.matrix, "actors", "word")
    shares = summed.matrix[is_linked] / summed.lengths[is_linked, None]
    if (shares.max(axis=0) - shares.min(axis=0)).max() < 1e-12:
        require_axes(0, 1)
    status = units.status(rows.to_numpy()).scatter(rows.filter(~is_linked).sort(), "disconnected")
    documents = documents[is_linked[actor_of]]
    rows, actor_of = factorize(pl.Series(units.of_document[documents]))
    return status, documents, rows.to_numpy(), actor_of


def main_component(matrix: SparseMatrix, rows: str, link: str) -> BoolArray:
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
