"""The multilingual model: texts in many languages to values on six dimensions."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, fields
from datetime import date
from pathlib import Path
from typing import Literal

import numpy as np
import polars as pl
from scipy.special import expit, softmax

from hemicycle.arrays import BoolArray, Float64Array
from hemicycle.display import Displayed
from hemicycle.errors import HemicycleError
from hemicycle.models.static.network import (
    CODE_LOGITS,
    StaticNetwork,
    load_arrays,
    load_network,
    save_arrays,
)
from hemicycle.models.static.passages import PassageReader
from hemicycle.models.static.positions import Evidence, PositionWeights
from hemicycle.records import Record, read_record, write_record
from hemicycle.scoring.dimensions import DIMENSIONS, POSITION
from hemicycle.scoring.scorer import DECIMALS, Quotes, check_options, scored_table
from hemicycle.scoring.voices import with_voices
from hemicycle.text.language import identify_languages
from hemicycle.text.normalisation import normalise
from hemicycle.text.sentences import sentences_by_language
from hemicycle.text.tokens import Tokeniser
from hemicycle.text.words import clean
from hemicycle.topics.scheme import DOMAINS, IN_DOMAIN

MULTILINGUAL_FILE, POSITIONS_FILE = "multilingual.json", "positions.safetensors"

UNTESTED_FACTOR = 1.25
"""So much wider is the margin of a language that was not validated."""


class MultilingualSettings(Record):
    format_version: Literal[1] = 1
    trained_until: date | None = None
    encoder: str
    seed: int = 0
    languages: tuple[str, ...]
    validated: tuple[str, ...] = ()
    """Those in which parties of a country outside the training data were compared with experts."""
    countries: tuple[str, ...] = ()
    """Those whose parties it learned from."""
    margins: dict[str, float] = dict.fromkeys(DIMENSIONS, 1.0)
    """For 95% of new countries' parties, the experts' position is at most this far off."""
    uncertain_below: float = 0.0
    metrics: dict[str, float] = {}  # noqa: RUF012


@dataclass(frozen=True, repr=False)
class MultilingualModel(Displayed):
    settings: MultilingualSettings
    network: StaticNetwork
    weights: PositionWeights
    source: str = ""
    """The name or folder by which another process can load it."""

    def margins(self, dimension: str, languages: pl.Series) -> Float64Array:
        """The model's own 95% error, for each text."""
        is_validated = languages.cast(pl.String).is_in(self.settings.validated).fill_null(False)
        return self.settings.margins[dimension] * np.where(is_validated, 1, UNTESTED_FACTOR)

    def fingerprint(self) -> str:
        """It differs whenever the scores may: the weights were fitted on this very network."""
        digest = hashlib.sha256(self.settings.model_dump_json().encode())
        for array in (self.network.head, self.weights.features, self.weights.stretch):
            digest.update(array.tobytes())
        return digest.hexdigest()

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.network.save(folder)
        arrays = {field.name: getattr(self.weights, field.name) for field in fields(self.weights)}
        save_arrays(arrays, folder / POSITIONS_FILE)
        write_record(self.settings, folder / MULTILINGUAL_FILE)

    def _overview(self) -> tuple[str, dict[str, pl.DataFrame]]:
        own = self.settings
        text = (
            f"The model {self.source} for {len(own.languages)} languages, trained on texts up to "
            f"{own.trained_until or 'an unknown date'}. Validated: {', '.join(own.validated)}."
        )
        margins = pl.DataFrame({"dimension": own.margins.keys(), "margin": own.margins.values()})
        return text, {"settings.margins": margins}


def load_multilingual(folder: Path) -> MultilingualModel:
    settings = read_record(MultilingualSettings, folder / MULTILINGUAL_FILE)
    names = tuple(field.name for field in fields(PositionWeights))
    network = load_network(folder)
    weights = PositionWeights(*load_arrays(folder / POSITIONS_FILE, names))
    if len(weights.words) != len(network.vectors):
        raise HemicycleError(f"{folder / POSITIONS_FILE} belongs to another model.")
    return MultilingualModel(settings, network, weights)


class MultilingualScorer:
    """Scores one batch after another, from any number of threads."""

    def __init__(
        self,
        model: MultilingualModel,
        min_political: float,
        quotes: Quotes = "include",
        dimensions: Sequence[str] = (POSITION,),
    ) -> None:
        check_options(min_political, quotes)
        self.model, self._min_political, self._quotes = model, min_political, quotes
        self._dimensions, self._read = dimensions, PassageReader(model.network.lexicon)

    def __call__(self, texts: pl.Series) -> pl.DataFrame:
        texts, settings = normalise(texts), self.model.settings
        languages = identify_languages(texts).alias("language")
        in_language = languages.is_in(settings.languages).fill_null(False).to_numpy()
        evidence = self._evidence(texts)
        political = expit(evidence.political_logits).astype(float)
        political[~in_language] = np.nan
        passes = political.round(DECIMALS) >= self._min_political

        whole = self._place(evidence, passes)

        def place_part(part: pl.Series) -> pl.DataFrame:
            return self._place(self._evidence(part), part.str.contains(r"\pL").to_numpy())

        placed, voices = with_voices(texts, whole, place_part, self._quotes, "")
        reasons = {
            "empty": languages.is_null().to_numpy(),
            "other_language": ~in_language,
            "not_political": ~passes,
        }
        scores = scored_table(placed, self._dimensions, voices, political, reasons)
        return scores.insert_column(0, languages)

    def _evidence(self, texts: pl.Series) -> Evidence:
        return Evidence(self.model.network, self._read(texts))

    def _place(self, evidence: Evidence, wanted: BoolArray) -> pl.DataFrame:
        has_value = evidence.has_value & wanted[:, None]
        values = np.where(has_value, self.model.weights.values(evidence), np.nan)
        bags, bounds = evidence.passages.bags, evidence.passages.bounds
        words = np.diff(bags.indptr[bounds])
        found = dict(zip(DIMENSIONS, values.T, strict=True)) | {
            "words": words,
            "is_uncertain": np.abs(values[:, 0]) <= self.model.settings.uncertain_below,
        }
        return pl.DataFrame(found, nan_to_null=True)


def domain_shares(
    texts: pl.Series, read: PassageReader, model: MultilingualModel
) -> tuple[pl.Series, Float64Array]:
    """Each text's main manifesto domain, and each domain's share."""
    evidence = Evidence(model.network, read(texts))
    shares = evidence.text_means(softmax(evidence.logits[:, CODE_LOGITS], axis=1)) @ IN_DOMAIN
    return pl.Series(list(DOMAINS)).gather(shares.argmax(axis=1)), shares


def passage_pulls(
    texts: pl.Series, read: PassageReader, model: MultilingualModel, dimensions: Sequence[str]
) -> dict[str, tuple[pl.Series, pl.DataFrame, pl.DataFrame]]:
    """For each dimension the values, and the pulls of the words and of the sentences.

    Either kind adds up to the value of its `text`, which is a row number.
    """
    texts, without_names = normalise(texts), model.network.lexicon.without_names
    evidence = Evidence(model.network, read(texts))
    token_of, token_bounds = evidence.passages.token_of, evidence.passages.tokens.bounds
    text_of = np.searchsorted(token_bounds, token_of, side="right") - 1
    written = Tokeniser(keeps_case=True)(without_names(texts))
    entries = pl.DataFrame(
        {
            "text": text_of,
            "key": evidence.passages.tokens.type_of[token_of],
            "word": written.types.gather(written.type_of[token_of]),
        }
    )

    sentences = sentences_by_language(clean(texts), identify_languages(texts).fill_null("en"))
    lengths = np.diff(read(sentences["sentence"]).tokens.bounds)
    own, start = sentences["text"].to_numpy(), np.cumsum(lengths) - lengths
    # Counted anew in each text, in case a sentence ends within a name.
    start = start - start[np.searchsorted(own, own)] + token_bounds[own]
    sentence_of = np.searchsorted(np.minimum(start, token_bounds[own + 1]), token_of, "right") - 1

    values, found = np.where(evidence.has_value, model.weights.values(evidence), np.nan), {}
    for name, at in ((name, DIMENSIONS.index(name)) for name in dimensions):
        pulls = model.weights.entry_pulls(evidence, at)
        words = (
            entries.with_columns(pull=pulls)
            .group_by("text", "key", maintain_order=True)
            .agg(pl.col("word").first(), against=False, pull=pl.col("pull").sum())
        )
        found[name] = (
            pl.Series(name, values[:, at], nan_to_null=True),
            words.drop("key"),
            sentences.with_columns(pull=np.bincount(sentence_of, pulls, len(sentences))),
        )
    return found
