"""Texts to counts, by settings that are kept with every result."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import compress
from typing import Any, Literal, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray
from pydantic import Field, SerializerFunctionWrapHandler, model_serializer
from scipy.sparse import csr_array, vstack

from hemicycle.arrays import BoolArray, IndexArray
from hemicycle.errors import HemicycleError
from hemicycle.io.limits import batch_slices
from hemicycle.parallel.threads import thread_map
from hemicycle.records import Record
from hemicycle.text.counts import Counts, SparseMatrix
from hemicycle.text.numbering import KeyIndex, PoisonLock, RowCache
from hemicycle.text.phrases import Compounder, PhraseFinder, spans, without
from hemicycle.text.quanteda import QuantedaTokeniser
from hemicycle.text.stop_words import is_stop_word, stop_word_languages
from hemicycle.text.tokens import Tokeniser, Tokens, appended
from hemicycle.text.word_lists import EXACT, matches, split_entries
from hemicycle.text.words import CURRENT_RULES, TokenRules

_KEY_FACTOR = np.uint64(0x9E3779B97F4A7C15)
_STOP, _BREAK = -1, -2
_LEMMATISED = ("bg", "lv", "sk", "sl", "uk")  # Snowball has no stemmer for these.


class Preprocessing(Record):
    """These defaults change nothing. Texts are always in lower case and without punctuation."""

    preset: Literal["standard", "quanteda"] = "standard"
    """With `quanteda`, the tokens are that package's, and a method has no defaults of its own."""
    language: str | None = None
    other_languages: bool = False
    """Whether documents in another language than the rest get a position."""
    compounds: tuple[str, ...] = ()
    """Phrases that become one token each, before anything is left out."""
    stop_words: bool | None = False
    """None leaves them out if there is a list for the language."""
    remove: tuple[str, ...] = ()
    """Further words, glob patterns and phrases to leave out."""
    numbers: bool = True
    stem: bool = False
    ngrams: int = Field(default=1, ge=1, le=3)
    min_count: int = Field(default=1, ge=1)
    min_documents: int = Field(default=1, ge=1)
    max_share: float = Field(default=1, gt=0, le=1)
    """Of the documents that a term may be in."""

    @model_serializer(mode="wrap")
    def _without_unused(self, dump: SerializerFunctionWrapHandler) -> dict[str, Any]:
        """Stored runs and counts are named by the settings, and older ones know no compounds."""
        return {key: value for key, value in dump(self).items() if value or key != "compounds"}

    @property
    def removed_terms(self) -> list[str]:
        """The entries of `remove` that may name an n-gram or a compound."""
        return [e for e in self.remove if ("_" in e or " " in e) and e[0] != EXACT]

    def in_language(self, language: str) -> Self:
        has_list = language in stop_word_languages()
        stop_words = has_list if self.stop_words is None else self.stop_words
        return self.model_copy(update={"language": language, "stop_words": stop_words})

    def tokeniser(self, rules: TokenRules) -> Callable[[pl.Series], Tokens]:
        return QuantedaTokeniser() if self.preset == "quanteda" else Tokeniser(rules)

    def terms_of(self, words: pl.Series) -> pl.Series:
        """Null for a stop word or a number that is left out."""
        is_out = self._is_stop_word(words)
        if not self.numbers:
            is_out |= words.str.contains(
                r"^[\p{N}.,]+$" if self.preset == "quanteda" else r"^[\d.,]+$"
            )
        return self.stems_of(words).clone().scatter(is_out.arg_true(), None)

    def is_word(self, tokens: pl.Series) -> pl.Series:
        """And not punctuation."""
        return tokens.str.contains(r"^\w") | (self.preset == "quanteda")

    def stems_of(self, words: pl.Series) -> pl.Series:
        """A compound's words are stemmed one by one, as an n-gram's are, but not in quanteda."""
        if not self.stem:
            return words
        stems = self._stems(words)
        if not self.compounds or self.preset == "quanteda":
            return stems
        places = words.str.contains("_").arg_true()
        joined = ["_".join(self._stems(parts)) for parts in words.gather(places).str.split("_")]
        return stems.scatter(places, pl.Series(joined, dtype=pl.String))

    def _stems(self, words: pl.Series) -> pl.Series:
        if self.language in _LEMMATISED:
            from simplemma import lemmatize

            lemmas = [word and lemmatize(word, self.language).lower() for word in words]
            return pl.Series(lemmas, dtype=pl.String)
        from Stemmer import Stemmer

        try:
            stemmer = Stemmer("sr" if self.language == "hr" else self.language)
            return pl.Series(stemmer.stemWords(words.to_list()), dtype=pl.String)
        except KeyError:
            raise HemicycleError(
                f"There is no stemmer for the language {self.language!r}. Use `stem=False`."
            ) from None

    def trimmed(self, counts: Counts) -> Counts:
        spread = np.bincount(counts.matrix.indices, minlength=len(counts.terms))
        most = self.max_share * np.count_nonzero(counts.lengths)
        is_common = (counts.frequencies >= self.min_count) & (spread >= self.min_documents)
        return counts.of_terms(is_common & (spread <= most))

    def _is_stop_word(self, words: pl.Series) -> pl.Series:
        if not self.stop_words:
            return pl.repeat(False, len(words), eager=True)
        if self.language not in (known := stop_word_languages()):
            raise HemicycleError(
                f"There are stop words for {', '.join(known)}, not for {self.language!r}. "
                "Use `stop_words=False`, and list your own with `remove=`."
            )
        return is_stop_word(words, self.language)


class TokenSteps:
    """Tokenises, joins the `compounds`, and takes out what `remove` lists. Threads may share it."""

    def __init__(self, preprocessing: Preprocessing, rules: TokenRules = CURRENT_RULES) -> None:
        self.tokenise = preprocessing.tokeniser(rules)
        # In quanteda, words are joined and removed before stemming.
        stem = (Preprocessing() if preprocessing.preset == "quanteda" else preprocessing).stems_of

        def finder(entries: Sequence[str], shortest: int) -> PhraseFinder:
            split = split_entries(entries, preprocessing.tokeniser(rules)) if entries else {}
            return PhraseFinder([split[e] * (len(split[e]) >= shortest) for e in entries], stem)

        self._compounds = preprocessing.compounds
        self._to_join = finder([entry.replace("_", " ") for entry in self._compounds], 2)
        self._join = Compounder(self._to_join)
        # An entry with an underscore names a term such as an n-gram, whose words stay.
        self._removed = [e for e in preprocessing.remove if "_" not in e or e[0] == EXACT]
        self._to_remove = finder(self._removed, 1)

    def __call__(self, texts: pl.Series) -> Tokens:
        tokens = self.joined(self.tokenise(texts))[0]
        return without(tokens, self.is_removed(tokens))

    def joined(self, tokens: Tokens) -> tuple[Tokens, BoolArray]:
        """And which of the given tokens were joined to the one before."""
        if not self._compounds:
            return tokens, np.zeros(len(tokens.type_of), dtype=bool)
        return self._join(tokens)

    def is_removed(self, tokens: Tokens) -> BoolArray:
        is_out = np.zeros(len(tokens.type_of), dtype=bool)
        if self._removed:
            found = self._to_remove(tokens)
            is_out[spans(found.start, found.length)] = True
        return is_out

    @property
    def found(self) -> set[str]:
        """The entries that have occurred so far."""
        joined = compress(self._compounds, self._to_join.was_found)
        return {*joined, *compress(self._removed, self._to_remove.was_found)}


def _without(
    counts: Counts, entries: Sequence[str], preprocessing: Preprocessing, *, are_stems: bool
) -> tuple[Counts, set[str]]:
    """The other terms, and the entries that matched."""
    if not entries:
        return counts, set()
    found = matches(entries, counts.terms, preprocessing.stems_of, are_stems=are_stems)
    is_kept = np.ones(len(counts.terms), dtype=bool)
    is_kept[np.concatenate(list(found.values()))] = False
    return counts.of_terms(is_kept), {entry for entry, places in found.items() if len(places)}


def recount_terms(counts: Counts, preprocessing: Preprocessing) -> Counts:
    """As `count_terms`, for a table of counts."""
    if preprocessing.ngrams > 1:
        raise HemicycleError("N-grams need the texts. A count table has lost the words' order.")
    if preprocessing.compounds:
        raise HemicycleError("Compounds need the texts. A count table has lost the words' order.")
    counts, found = _without(counts, preprocessing.remove, preprocessing, are_stems=False)
    names = preprocessing.terms_of(counts.terms)
    counts = counts if names.equals(counts.terms) else counts.renamed(names)
    return _noting(counts, preprocessing, found)


def count_terms(
    texts: pl.Series, preprocessing: Preprocessing, rules: TokenRules = CURRENT_RULES
) -> Counts:
    """Nothing is trimmed yet."""
    counter = _Counter(preprocessing, rules)
    batches = thread_map(counter, (texts[rows] for rows in batch_slices(texts)))
    # In alphabetical order, so that nothing depends on which text came first.
    order = counter.terms.arg_sort().to_numpy()
    parts = thread_map(partial(_Occurrences.counted, column_of=np.argsort(order)), batches)
    del batches
    matrix = csr_array(vstack(parts, format="csr"))
    counts = Counts(matrix, counter.terms.gather(order).alias("term"))
    if preprocessing.compounds or preprocessing.remove:  # They may take all of a word's tokens.
        counts = counts.of_terms(counts.frequencies > 0)
    if preprocessing.ngrams > 1 and counts.terms.is_duplicated().any():  # An n-gram and a compound.
        counts = counts.renamed(counts.terms)
    # An n-gram reaches across stop words, so a phrase may match it and no text.
    counts, found = _without(counts, preprocessing.removed_terms, preprocessing, are_stems=True)
    return _noting(counts, preprocessing, found | counter.tokenise.found)


def _noting(counts: Counts, preprocessing: Preprocessing, found: set[str]) -> Counts:
    entries = (*preprocessing.compounds, *preprocessing.remove)
    return replace(counts, unmatched=tuple(e for e in entries if e not in found))


def term_sequences(
    texts: pl.Series, preprocessing: Preprocessing, terms: pl.Series
) -> list[NDArray[np.int32]]:
    """Each text's words in their order, as places in `terms`. Other words are left out."""
    tokenise, place_of_type, vocabulary = TokenSteps(preprocessing), RowCache(), pl.Enum(terms)

    def places(words: pl.Series) -> IndexArray:
        known = preprocessing.terms_of(words).cast(vocabulary, strict=False)
        return known.to_physical().cast(pl.Int32).fill_null(-1).to_numpy()

    sequences = []
    for rows in batch_slices(texts):
        tokens = tokenise(texts[rows])
        known = place_of_type.up_to(len(tokens.types), lambda n: places(tokens.types[n]))  # noqa: B023
        sequences += [own[own >= 0] for own in np.split(known[tokens.type_of], tokens.bounds[1:-1])]
    return sequences[: len(texts)]


@dataclass(frozen=True)
class _Occurrences:
    """The text and the term of each token and n-gram in a batch."""

    text_of: NDArray[np.int32]
    term_of: NDArray[np.int32]
    n_texts: int

    def counted(self, column_of: IndexArray) -> SparseMatrix:
        """numpy sorts whole numbers many times as fast as scipy sorts cells."""
        keys = self.text_of.astype(np.int64) << 32 | column_of.take(self.term_of)
        cells, counts = np.unique(keys, return_counts=True)
        bounds = np.searchsorted(cells, np.arange(self.n_texts + 1) << 32).astype(np.int32)
        columns = (cells & 0xFFFFFFFF).astype(np.int32)
        return csr_array((counts.astype(float), columns, bounds), (self.n_texts, len(column_of)))


class _Counter:
    """A term keeps its number from one batch to the next. Threads may share it."""

    def __init__(self, preprocessing: Preprocessing, rules: TokenRules) -> None:
        self._preprocessing, self.tokenise = preprocessing, TokenSteps(preprocessing, rules)
        self._numbering, self._term_of_type, self._lock = KeyIndex(), RowCache(), PoisonLock()
        self.terms = pl.Series(dtype=pl.String)

    def __call__(self, texts: pl.Series) -> _Occurrences:
        tokens = self.tokenise(texts)
        text_of = np.repeat(np.arange(len(texts), dtype=np.int32), np.diff(tokens.bounds))
        with self._lock:
            types = tokens.types
            known = self._term_of_type.up_to(len(types), lambda new: self._number(types[new]))
        term_of = known.take(tokens.type_of)
        grams: list[tuple[NDArray[np.integer], ...]] = [
            (text_of[term_of >= 0], term_of[term_of >= 0])
        ]
        if self._preprocessing.ngrams > 1:
            with self._lock:
                grams += self._phrases(text_of[term_of != _STOP], term_of[term_of != _STOP])
        rows, terms = (np.concatenate(part, dtype=np.int32) for part in zip(*grams, strict=True))
        return _Occurrences(rows, terms, len(texts))

    def _number(self, words: pl.Series) -> IndexArray:
        terms = self._preprocessing.terms_of(words)
        is_word = self._preprocessing.is_word(words)
        numbers = np.where(is_word, _STOP, _BREAK)
        kept = (is_word & terms.is_not_null()).to_numpy()
        numbers[kept], new = self._numbering.number(terms.filter(kept).hash().to_numpy())
        self.terms = appended(self.terms, terms.filter(kept).gather(new))
        return numbers

    def _phrases(
        self, text_of: IndexArray, term_of: IndexArray
    ) -> Iterator[tuple[IndexArray, IndexArray]]:
        """They reach across stop words, but not across punctuation."""
        starts, last = np.flatnonzero(term_of >= 0), term_of[term_of >= 0]
        for extra in range(1, self._preprocessing.ngrams):
            ends = np.minimum(starts + extra, len(term_of) - 1)
            fits = (
                (ends == starts + extra) & (term_of[ends] >= 0) & (text_of[ends] == text_of[starts])
            )
            starts, last, added = starts[fits], last[fits], term_of[ends[fits]]
            numbers, new = self._numbering.number(
                ((last << 32) + added + 1).astype(np.uint64) * _KEY_FACTOR
            )
            names = self.terms.gather(last[new]) + "_" + self.terms.gather(added[new])
            self.terms, last = appended(self.terms, names), numbers.astype(np.intp)
            yield text_of[starts], last
