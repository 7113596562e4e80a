"""How often each key of a dictionary occurs in each document."""

from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import csr_array

from hemicycle.arrays import BoolArray, IndexArray
from hemicycle.compiling import compiled
from hemicycle.errors import warn
from hemicycle.io.columns import free_name
from hemicycle.text.counts import membership
from hemicycle.text.phrases import PhraseFinder, spans
from hemicycle.text.preprocessing import Preprocessing
from hemicycle.text.tokens import Tokens
from hemicycle.text.word_lists import Incidence, TypeMatcher, incidence, shortened
from hemicycle.words.corpus import WordCorpus, beside
from hemicycle.words.tokens import TokenReader


def key_counts(
    corpus: WordCorpus, steps: Preprocessing, dictionary: Mapping[str, Sequence[str]]
) -> pl.DataFrame:
    """Each document's details, `n_tokens`, a column for each key, and its `status`."""
    texts, steps = corpus.texts(steps)
    reader = TokenReader(steps)
    count = _KeyCounter(reader, list(dictionary.values()))

    def of_batch(rows: slice) -> NDArray[np.int64]:
        tokens, is_word = reader.kept(texts[rows])
        n_words = np.diff(np.flatnonzero(is_word).searchsorted(tokens.bounds))
        return np.column_stack([n_words, count(tokens)])

    table = corpus.documents.table
    merging = membership(corpus.documents.document_of, len(table)).T
    counts = (merging @ np.vstack(reader.map(of_batch, texts))).astype(np.int64)
    if absent := [key for key, n in zip(dictionary, counts.sum(axis=0)[1:], strict=True) if not n]:
        warn(f"Nothing matched the keys {shortened(absent, 10)}.")
    names = [free_name(key, ["n_tokens", "status"]) for key in dictionary]
    found = pl.DataFrame(counts, ["n_tokens", *names], orient="row")
    status = (
        pl.when(table["id"].is_null())
        .then(pl.lit("no_group"))
        .when(table["unreadable"])
        .then(pl.lit("unreadable"))
        .when(n_tokens=0)
        .then(pl.lit("empty"))
    )
    return beside(corpus.details, found.with_columns(status=status.otherwise(pl.lit("ok"))))


class _KeyCounter:
    """A token counts once for a key, in the longest of that key's entries, as in quanteda."""

    def __init__(self, reader: TokenReader, keys: Sequence[Sequence[str]]) -> None:
        ways = reader.phrases([entry for entries in keys for entry in entries])
        keys_of: dict[tuple[str, ...], set[int]] = {}
        for at, entries in enumerate(keys):
            for way in (way for entry in entries for way in ways[entry]):
                keys_of.setdefault(way, set()).add(at)

        def table(phrases: Sequence[tuple[str, ...]]) -> Incidence:
            pairs = [(at, key) for at, phrase in enumerate(phrases) for key in keys_of[phrase]]
            rows, columns = np.reshape(pairs, (-1, 2)).T
            return incidence(rows, columns, (len(phrases), len(keys)))

        words = [way for way in keys_of if len(way) == 1]
        phrases = [way for way in keys_of if len(way) > 1]
        stem = reader.preprocessing.stems_of
        self._match, self._keys_of_word = TypeMatcher([w for (w,) in words], stem), table(words)
        self._find, self._keys_of_phrase = PhraseFinder(phrases, stem), table(phrases)

    def __call__(self, tokens: Tokens) -> NDArray[np.int32]:
        keys_of_type = (self._match(tokens.types) @ self._keys_of_word).sign()
        cells = np.ones(len(tokens.type_of), np.int32), tokens.type_of, tokens.bounds
        by_type = csr_array(cells, shape=(len(tokens.bounds) - 1, keys_of_type.shape[0]))
        counts = (by_type @ keys_of_type).toarray()

        keys, starts, lengths = self._phrases(tokens)
        if len(keys):  # A phrase counts in place of its words.
            text_of = tokens.bounds.searchsorted(starts, "right") - 1
            within = keys_of_type[tokens.type_of[spans(starts, lengths)], np.repeat(keys, lengths)]
            words = np.add.reduceat(within, np.cumsum(lengths) - lengths)
            np.add.at(counts, (text_of, keys), 1 - words)
        return counts

    def _phrases(self, tokens: Tokens) -> IndexArray:
        """The key, start and length of those that count: the longest, and then the first."""
        found = self._find(tokens)
        pairs = self._keys_of_phrase[found.phrase].tocoo()
        matches = np.array([pairs.col, found.start[pairs.row], found.length[pairs.row]])
        matches = matches[:, np.lexsort([matches[1], -matches[2], matches[0]])]
        is_free = np.ones(pairs.nnz, dtype=bool)
        keys, starts, lengths = np.ascontiguousarray(matches)
        _claim(is_free, keys, starts, lengths, np.full(len(tokens.type_of), -1))
        return matches[:, is_free]


@compiled
def _claim(
    is_free: BoolArray, keys: IndexArray, starts: IndexArray, lengths: IndexArray, owner: IndexArray
) -> None:
    """In their order, matches take their tokens, unless the same key has taken one of them."""
    for match in range(len(is_free)):
        for at in range(starts[match], starts[match] + lengths[match]):
            is_free[match] &= owner[at] != keys[match]
        if is_free[match]:
            owner[starts[match] : starts[match] + lengths[match]] = keys[match]
