"""Choose each language's words, and have a sentence encoder give them vectors that align."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from hemicycle.arrays import Float32Array
from hemicycle.io.limits import batch_slices
from hemicycle.models.static.lexicon import UNKNOWN, Lexicon, as_keys
from hemicycle.progress import track
from hemicycle.text.tokens import Tokeniser
from hemicycle.training.multilingual.names import are_names, listed_names

WIDTH = 256  # So many principal components hold 98% of LaBSE's variance among words.

_WORDS_A_LANGUAGE, _ALWAYS_KEPT = 19_000, 2500
_MIN_SHARED, _ENDING = 5, 2  # Letters.
_LONG_ENDINGS = ("et", "fi", "hu", "tr")
_PRIOR_TOKENS = 200_000  # A word that is twice in a small corpus is not that common.
_WORD = r"^[\p{Latin}\p{Greek}\p{Cyrillic}'·]{1,30}$"
_WORDS_A_FILE, _WORDS_A_BATCH, _MAX_PIECES = 10_000, 256, 10


@dataclass(frozen=True)
class WordVectors:
    lexicon: Lexicon
    vectors: Float32Array
    """A unit vector for each row of the lexicon."""
    frequencies: Float32Array


def word_vectors(
    texts: pl.DataFrame, frequencies: pl.DataFrame | None, encoder: str, cache: Path
) -> WordVectors:
    """Both tables have a `language`. Words of a text that is marked `is_own` are always taken."""
    words = choose_words(texts, frequencies)
    vectors = _principal_components(_encoded(words["word"], encoder, cache))
    is_kept = ~are_names(words["key"], vectors, texts)
    words = words.with_columns(is_kept=is_kept).sort("key")
    words = words.with_columns(
        row=pl.when("is_kept").then(pl.col("is_kept").cum_sum()).otherwise(UNKNOWN)
    )
    kept = words.filter("is_kept")
    return WordVectors(
        _with_stems(words),
        np.pad(vectors[kept["index"].to_numpy()], ((1, 0), (0, 0))),
        np.pad(kept["frequency"].to_numpy().astype(np.float32), (1, 0)),
    )


def choose_words(texts: pl.DataFrame, frequencies: pl.DataFrame | None) -> pl.DataFrame:
    """The commonest words, but of rarer ones that differ only in their ending just one."""
    listed = [] if frequencies is None else [frequencies.with_columns(is_own=False)]
    table = pl.concat([*_counted(texts), *listed], how="diagonal_relaxed")
    table = (
        table.filter(pl.col("word").str.contains(_WORD))
        .with_columns(key=pl.col("word").map_batches(as_keys, pl.String))
        .sort("frequency", "word", descending=True)
        .group_by("language", "key", maintain_order=True)
        .agg(pl.col("word", "frequency").first(), pl.col("is_own").any())
    )
    chosen = (
        own.filter(list(_are_chosen(own, _ENDING + (language in _LONG_ENDINGS))))
        for (language,), own in table.group_by("language")
    )
    by_frequency = pl.concat(chosen).sort("frequency", "word", descending=True)
    return by_frequency.unique("key", keep="first", maintain_order=True).with_row_index()


def _counted(texts: pl.DataFrame) -> Iterator[pl.DataFrame]:
    for (language, is_own), own in texts.group_by("language", "is_own"):
        tokenise, counts = Tokeniser(), np.zeros(0, dtype=np.intp)
        for rows in batch_slices(own["text"]):
            tokens = tokenise(own["text"][rows])
            more = np.bincount(tokens.type_of, minlength=len(tokens.types))
            counts = np.pad(counts, (0, len(more) - len(counts))) + more
        frequency = (counts - 0.9) / (counts.sum() + _PRIOR_TOKENS)
        yield pl.DataFrame({"word": tokens.types, "frequency": frequency}).with_columns(
            language=pl.lit(language), is_own=is_own
        )


def _are_chosen(words: pl.DataFrame, ending: int) -> Iterator[bool]:
    stems, count = set[str](), 0
    for key, is_own in words.select("key", "is_own").iter_rows():
        own = [key[:end] for end in range(max(_MIN_SHARED, len(key) - ending), len(key) + 1)]
        is_new = count < _ALWAYS_KEPT or stems.isdisjoint(own)
        if is_chosen := is_new and (is_own or count < _WORDS_A_LANGUAGE):
            stems.update(own)
            count += 1
        yield is_chosen


def _with_stems(words: pl.DataFrame) -> Lexicon:
    """A stem stands for the commonest word that has it, so that other endings are found too."""
    words, key = words.sort("index"), pl.col("key")
    stems = (
        words.filter(key.str.len_chars() >= _MIN_SHARED + cut).select(key.str.head(-cut), "row")
        for cut in range(1, _ENDING + 2)
    )
    table = pl.concat([words.select("key", "row"), *stems]).unique("key", keep="first").sort("key")
    return Lexicon(table["key"], table["row"].to_numpy().astype(np.uint32), listed_names())


def _encoded(words: pl.Series, encoder: str, cache: Path) -> np.ndarray:
    """It is the longest step, so what is done is kept in `cache`."""
    cache.mkdir(parents=True, exist_ok=True)
    stored = [pl.read_parquet(path) for path in sorted(cache.glob("*.parquet"))]
    done = pl.concat([words.clear(), *(own["word"] for own in stored)])
    missing = words.filter(~words.is_in(done.implode()))
    for start in track(range(0, len(missing), _WORDS_A_FILE), "Encoding words"):
        own = missing[start : start + _WORDS_A_FILE]
        stored.append(pl.DataFrame({"word": own, "vector": _encode(own.to_list(), encoder)}))
        stored[-1].write_parquet(partial := cache / "partial")
        partial.rename(cache / f"{len(stored):04}.parquet")
    found = words.to_frame().join(pl.concat(stored), on="word", maintain_order="left")
    return found["vector"].to_numpy()


def _encode(words: list[str], encoder: str) -> np.ndarray:
    """Capitalised where the encoder knows that form better, as it does German nouns."""
    import torch
    from transformers import AutoModel, AutoTokenizer

    tokeniser, network = AutoTokenizer.from_pretrained(encoder), AutoModel.from_pretrained(encoder)
    lower = [word.removesuffix("σ") + "ς" * word.endswith("σ") for word in words]
    forms = (lower, [word.capitalize() for word in lower])
    both = (tokeniser(own, truncation=True, max_length=_MAX_PIECES)["input_ids"] for own in forms)
    pieces = [min(pair, key=len) for pair in zip(*both, strict=True)]
    order = np.argsort([len(own) for own in pieces], kind="stable")
    vectors = np.zeros((len(words), network.config.hidden_size), dtype=np.float16)
    with torch.inference_mode():
        for rows in np.array_split(order, -(-len(order) // _WORDS_A_BATCH)):
            batch = tokeniser.pad({"input_ids": [pieces[at] for at in rows]}, return_tensors="pt")
            vectors[rows] = torch.nn.functional.normalize(network(**batch).pooler_output).numpy()
    return vectors


def _principal_components(vectors: np.ndarray) -> Float32Array:
    """Half whitened, so that the first few do not outweigh all others."""
    sample = vectors[:: 1 + len(vectors) // 60_000].astype(np.float32)
    variances, axes = np.linalg.eigh(np.cov(sample.T))
    top = slice(None, -WIDTH - 1, -1)
    rotation = (axes[:, top] * (variances[top] + 1e-4 * variances.mean()) ** -0.25).astype("f4")
    centre = sample.mean(axis=0)
    reduced = np.vstack([(own - centre) @ rotation for own in np.array_split(vectors, 20)])
    return np.asarray(reduced / np.linalg.norm(reduced, axis=1, keepdims=True))
