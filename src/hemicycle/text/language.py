"""Tell languages apart, with py3langid's naive Bayes model run over many texts at once."""

import threading
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version

import numpy as np
import polars as pl
from numpy.typing import NDArray

from hemicycle.arrays import BoolArray, Float32Array, Float64Array, IndexArray, UInt32Array
from hemicycle.compiling import compiled
from hemicycle.errors import HemicycleError
from hemicycle.io.files import cache_folder, replacing
from hemicycle.text.numbering import RowCache
from hemicycle.text.tokens import Tokens
from hemicycle.text.words import clean

EUROPEAN_LANGUAGES = (
    *("bg", "ca", "cs", "da", "de", "el", "en", "es", "et", "fi", "fr", "ga", "hr", "hu"),
    *("it", "lt", "lv", "mt", "nl", "no", "pl", "pt", "ro", "sk", "sl", "sv", "tr", "uk"),
)
"""The official languages of the European Union, Catalan, Norwegian, Turkish and Ukrainian."""

# Common words that no neighbouring language writes the same way. They settle most texts at once.
_GERMAN_WORDS = (
    "und|nicht|ist|für|auf|wir|sich|auch|eine[mnrs]?|wird|dass|von|zu[mr]?|ich|sind|haben|wurde"
    "|müssen|können|sollen|wollen|brauchen|keine[mnrs]?|mehr|über|gegen|nach|oder|aber|wenn|noch"
)
_TOKENS_PER_GERMAN_WORD = 12
_SAMPLE_PARTS = 8
_SAMPLE_PART_LENGTH, _SHORT_PART_LENGTH = 250, 30
_SETTLED = 0.8
# A slogan of three words is too short to be sure of, so it gets the benefit of the doubt.
_ODDS_AGAINST = 3
_FEWEST_LETTERS, _SURELY_NOT = 20, 0.001
_EUROPEAN_PRIOR = 5
_VARIETIES = {"nn": "no", "ary": "ar", "arz": "ar", "wuu": "zh", "yue": "zh"}
_BATCH_SIZE = 1000

_loading = threading.Lock()


class LanguageDetector:
    """For the tokens of one tokeniser."""

    def __init__(self, language: str) -> None:
        self._language = language
        self._letters, self._markers = RowCache(), RowCache()

    def has_letters(self, tokens: Tokens) -> BoolArray:
        return _count_matches(tokens, self._letters, r"\p{L}") > 0

    def matches(self, texts: pl.Series, tokens: Tokens) -> BoolArray:
        markers = _count_matches(tokens, self._markers, f"^(?:{_GERMAN_WORDS})$")
        found = (markers >= 2) & (markers * _TOKENS_PER_GERMAN_WORD >= np.diff(tokens.bounds))
        found &= self._language == "de"
        doubtful = np.flatnonzero(~found & self.has_letters(tokens))
        if len(doubtful):
            odds = _probabilities(_samples(clean(texts.gather(doubtful))))
            own = odds[:, _model().languages.index(self._language)]
            found[doubtful] = odds.max(axis=1) <= _ODDS_AGAINST * own
        return found


def identify_languages(texts: pl.Series) -> pl.Series:
    """The ISO 639-1 code of each text, or null if it has no letters.

    Where a text could be in either of two languages, one of `EUROPEAN_LANGUAGES` is preferred.
    """
    cleaned = clean(texts)
    languages = pl.repeat(None, len(texts), dtype=pl.String, eager=True).alias("language")
    doubtful = cleaned.str.contains(r"\p{L}").arg_true()
    # A small sample settles most texts, in a fraction of the time.
    for part_length in (_SHORT_PART_LENGTH, _SAMPLE_PART_LENGTH):
        if len(doubtful):
            found, probability = _likeliest(_samples(cleaned.gather(doubtful), part_length))
            languages.scatter(doubtful, found)
            doubtful = doubtful.filter(probability < _SETTLED)
    return languages


def main_language(texts: pl.Series, likely: Collection[str] = ()) -> str:
    """That of most of a sample, which the texts' order does not change."""
    filled = texts.drop_nulls()
    samples = _samples(clean(filled.gather(filled.hash().arg_sort().head(200))))
    return str(_likeliest(samples.str.head(300).str.join(" "), likely)[0].item())


def is_surely_not(language: str, text: str) -> bool:
    """A few words, or mostly names and numbers, are never enough to be sure."""
    sample = clean(_samples(pl.Series([text])))
    if sample.str.count_matches(r"\p{L}").item() < _FEWEST_LETTERS:
        return False
    odds = dict(zip(_model().languages, _probabilities(sample)[0], strict=True))
    return bool(odds.get(language, 1) < _SURELY_NOT)


def check_language(language: str) -> None:
    if language not in EUROPEAN_LANGUAGES and language not in (known := _model().languages):
        raise HemicycleError(f"{language!r} is none of the languages {', '.join(sorted(known))}.")


def _count_matches(tokens: Tokens, known: RowCache, pattern: str) -> IndexArray:
    types = tokens.types
    return tokens.count(
        known.up_to(len(types), lambda new: types[new].str.contains(pattern).to_numpy())
    )


def _samples(texts: pl.Series, part_length: int = _SAMPLE_PART_LENGTH) -> pl.Series:
    """Parts from all over each text: an English abstract does not make it English."""

    def sample(text: str) -> str:
        stride = max(len(text) // _SAMPLE_PARTS, part_length)
        return "".join([text[at : at + part_length] for at in range(0, len(text), stride)])

    return pl.Series([sample(text) for text in texts.to_list()], dtype=pl.String)


def _likeliest(samples: pl.Series, likely: Collection[str] = ()) -> tuple[pl.Series, Float64Array]:
    """Each sample's language, and its posterior probability."""
    codes = pl.Series(_model().languages).replace(_VARIETIES)
    prior = np.where(codes.is_in(EUROPEAN_LANGUAGES), _EUROPEAN_PRIOR, 1.0)
    prior *= np.where(codes.is_in(list(likely)), _ODDS_AGAINST, 1)
    prior *= (codes.str.len_chars() == 2).to_numpy()  # The others have no code in ISO 639-1.
    odds = prior * (_probabilities(samples).astype(float) + np.finfo(float).tiny)
    return codes.gather(odds.argmax(axis=1)), odds.max(axis=1) / odds.sum(axis=1)


@dataclass(frozen=True)
class _NaiveBayes:
    """An automaton that finds byte n-grams, and their weights in each class."""

    transitions: UInt32Array
    row_of_state: IndexArray
    ngram_of_state: IndexArray
    weights: Float32Array
    intercepts: Float32Array
    languages: list[str]
    language_of_class: Float32Array
    """An indicator matrix: Serbian and Uzbek have a class for each of two scripts."""


def _model() -> _NaiveBayes:
    with _loading:
        return _loaded_model()


@cache
def _loaded_model() -> _NaiveBayes:
    stored = _stored_arrays()
    classes = stored["classes"].tolist()
    languages = list(dict.fromkeys(classes))
    return _NaiveBayes(
        stored["transitions"],
        stored["rows"].astype(np.intp),
        stored["ngrams"].astype(np.intp),
        stored["weights"],
        stored["intercepts"],
        languages,
        np.equal.outer(classes, languages).astype(np.float32),
    )


def _stored_arrays() -> NDArray[np.void]:
    """Unpacking the model takes half a second, so a copy is cached and mapped into memory."""
    name = f"py3langid-{version('py3langid')}.npy"
    with suppress(OSError, ValueError, EOFError):  # It is not there yet, or is cut short.
        return np.asarray(np.load(cache_folder(None, "languages") / name, mmap_mode="r"))
    record = _unpacked_arrays()
    with (
        suppress(OSError),
        replacing(cache_folder(None, "languages") / name) as partial,
        partial.open("wb") as file,
    ):
        np.save(file, record)
    return record


def _unpacked_arrays() -> NDArray[np.void]:
    """As the fields of one record, because numpy cannot map an archive of several arrays."""
    from py3langid.langid import MODEL_DIR, MODEL_FILE
    from py3langid.modelio import load_model

    weights, intercepts, classes, transitions, rows, ngrams = load_model(MODEL_DIR / MODEL_FILE)
    fields = {
        "transitions": (np.uint32, transitions),
        "rows": (np.int32, rows),
        "ngrams": (np.int32, ngrams),
        "weights": (np.float32, weights),
        "intercepts": (np.float32, intercepts),
        "classes": ("U8", classes),
    }
    record = np.empty((), [(name, kind, np.shape(own)) for name, (kind, own) in fields.items()])
    for name, (_, own) in fields.items():
        record[name] = own
    return record


def _probabilities(samples: pl.Series) -> Float32Array:
    """For each sample and language, as py3langid's `rank` gives them."""
    starts = range(0, len(samples), _BATCH_SIZE)
    return np.vstack([_batch_probabilities(samples.slice(at, _BATCH_SIZE)) for at in starts])


def _batch_probabilities(samples: pl.Series) -> Float32Array:
    from scipy.sparse import csr_array

    model = _model()
    encoded = [(text.lower() if text.isupper() else text).encode() for text in samples.to_list()]
    lengths = np.array([len(text) for text in encoded])
    data = np.frombuffer(b"".join(encoded), dtype=np.uint8)
    ngrams, counts = np.empty(len(data), np.intp), np.zeros(len(data), np.float32)
    bounds, place_of = np.zeros(len(samples) + 1, np.intp), np.full(len(model.weights), -1)
    automaton = model.transitions, model.row_of_state, model.ngram_of_state
    found = _count_ngrams(data, lengths.cumsum(), *automaton, place_of, ngrams, counts, bounds)
    shape = len(samples), len(model.weights)
    scores = csr_array((np.log1p(counts[:found]), ngrams[:found], bounds), shape) @ model.weights
    scores += model.intercepts
    scores[np.diff(bounds) == 0] = 0
    scores /= np.sqrt(np.maximum(lengths, 1))[:, None]
    odds: Float32Array = np.exp(scores - scores.max(axis=1, keepdims=True))
    odds /= odds.sum(axis=1, keepdims=True)
    return odds @ model.language_of_class


@compiled
def _count_ngrams(
    data: NDArray[np.uint8],
    ends: IndexArray,
    transitions: UInt32Array,
    row_of_state: IndexArray,
    ngram_of_state: IndexArray,
    place_of: IndexArray,
    ngrams: IndexArray,
    counts: Float32Array,
    bounds: IndexArray,
) -> int:
    """Fill a sparse matrix with a row for each text, and give the number of its entries."""
    start = found = 0
    for text in range(len(ends)):
        state = 0
        for at in range(start, ends[text]):
            state = transitions[256 * row_of_state[state] + data[at]]
            ngram = ngram_of_state[state]
            if ngram < 0:
                continue
            if place_of[ngram] < bounds[text]:
                place_of[ngram], ngrams[found] = found, ngram
                found += 1
            counts[place_of[ngram]] += 1
        start, bounds[text + 1] = ends[text], found
    return found
