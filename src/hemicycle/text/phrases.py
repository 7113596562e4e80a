"""Phrases among tokens: where they stand, and how they become one token."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from hemicycle.arrays import BoolArray, IndexArray, UInt32Array
from hemicycle.text.numbering import KeyIndex, PoisonLock, RowCache
from hemicycle.text.tokens import Tokens, appended
from hemicycle.text.word_lists import Stemming, TypeMatcher, incidence


@dataclass(frozen=True)
class PhraseMatches:
    """Each match's place among the phrases, its first token, and its number of tokens."""

    phrase: IndexArray
    start: IndexArray
    length: IndexArray


class PhraseFinder:
    """Follows a trie of the phrases' words from all tokens at once. Threads may share it."""

    def __init__(self, phrases: Sequence[Sequence[str]], stem: Stemming) -> None:
        words: dict[str, int] = {}
        edges: dict[tuple[int, int], int] = {}
        ends = []
        for phrase in phrases:
            node = 0
            for word in phrase:
                node = edges.setdefault((node, words.setdefault(word, len(words))), len(edges) + 1)
            ends.append(node)
        parents, labels = np.array(list(edges), dtype=np.intp).reshape(-1, 2).T
        n_nodes = len(edges) + 1
        self._children = incidence(parents, labels, (n_nodes, len(words)), np.arange(1, n_nodes))
        self._ends = incidence(ends, np.arange(len(ends)), (n_nodes, len(ends)))
        self._words_of = TypeMatcher(list(words), stem)
        self._longest = max(map(len, phrases), default=0)
        self.was_found = np.zeros(len(phrases), dtype=bool)

    def __call__(self, tokens: Tokens) -> PhraseMatches:
        """All matches, even those that overlap. None reaches from one text into the next."""
        words_of = self._words_of(tokens.types)
        starts = np.flatnonzero((np.diff(words_of.indptr) > 0).take(tokens.type_of))
        nodes, found = np.zeros_like(starts), [np.zeros((3, 0), dtype=np.intp)]
        for length in range(1, self._longest + 1):
            if not (words := words_of[tokens.type_of[starts + length - 1]].tocoo()).nnz:
                break
            nodes = np.asarray(self._children[nodes[words.row], words.col])
            starts, nodes = starts[words.row][nodes > 0], nodes[nodes > 0]
            ended = self._ends[nodes].tocoo()
            found.append(np.array([ended.col, starts[ended.row], np.full(ended.nnz, length)]))
            goes_on = ~np.isin(starts + length, tokens.bounds)
            starts, nodes = starts[goes_on], nodes[goes_on]
        matches = PhraseMatches(*np.hstack(found))
        self.was_found[matches.phrase] = True
        return matches


class Compounder:
    """Joins the tokens of each phrase, and of phrases that overlap, with underscores.

    As in `Tokeniser`, a type keeps its number from one call to the next, in any thread.
    """

    def __init__(self, finder: PhraseFinder) -> None:
        self._find, self._lock = finder, PoisonLock()
        self._numbers, self._number_of_type = KeyIndex(), RowCache()
        self._types = pl.Series(dtype=pl.String)

    def __call__(self, tokens: Tokens) -> tuple[Tokens, BoolArray]:
        """The new tokens, and which of the old ones were joined to the one before."""
        found = self._find(tokens)
        is_joined = np.zeros(len(tokens.type_of), dtype=bool)
        is_joined[spans(found.start + 1, found.length - 1)] = True
        parts = np.flatnonzero(is_joined | np.roll(is_joined, -1))
        is_first = ~is_joined[parts]
        words = {"word": tokens.types.gather(tokens.type_of[parts]), "of": np.cumsum(is_first)}
        names = pl.DataFrame(words).group_by("of", maintain_order=True)
        joined = names.agg(pl.col("word").str.join("_"))["word"]
        joined = joined.str.replace_all(r"_\p{Terminal_Punctuation}", "")  # As in "1. Mai".
        with self._lock:
            old = tokens.types
            known = self._number_of_type.up_to(len(old), lambda new: self._number(old[new]))
            type_of = known.take(tokens.type_of)
            type_of[parts[is_first]] = self._number(joined)
            types = self._types
        return without(Tokens(types, type_of, tokens.bounds), is_joined), is_joined

    def _number(self, words: pl.Series) -> UInt32Array:
        numbers, new = self._numbers.number(words.hash().to_numpy())
        self._types = appended(self._types, words.gather(new))
        return numbers


def spans(starts: IndexArray, lengths: IndexArray) -> IndexArray:
    """All places from each start on, one span after the other."""
    shifts = starts - (np.cumsum(lengths) - lengths)
    return np.asarray(np.repeat(shifts, lengths) + np.arange(lengths.sum()))


def without(tokens: Tokens, is_out: BoolArray) -> Tokens:
    if not len(places := np.flatnonzero(is_out)):
        return tokens
    bounds = tokens.bounds - np.searchsorted(places, tokens.bounds)
    return Tokens(tokens.types, tokens.type_of[~is_out], bounds)
