"""A topic model for coding: a classifier, the stage for context, and the correction of RILE."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal

import numpy as np
import polars as pl
from safetensors.numpy import save
from scipy.special import softmax

from hemicycle.arrays import Float32Array, IndexArray
from hemicycle.display import Displayed
from hemicycle.errors import HemicycleError
from hemicycle.io.limits import batch_slices
from hemicycle.models.linear.classifier import LinearClassifier
from hemicycle.models.linear.storage import load_classifier, save_classifier
from hemicycle.models.static.network import NETWORK_FILE, SHIPPED_FOLDER, load_arrays, load_network
from hemicycle.models.transformer.checkpoint import is_checkpoint
from hemicycle.records import Record, read_record, write_record
from hemicycle.text.words import CURRENT_RULES, TokenRules
from hemicycle.topics.context import ContextModel
from hemicycle.topics.networks import TopicNetwork
from hemicycle.topics.rile import RileCorrection
from hemicycle.topics.scheme import CODES
from hemicycle.topics.static import StaticTopics, TermWeights

SETTINGS_FILE, CONTEXT_FILE, NETWORK_FOLDER = "topics.json", "context.safetensors", "transformer"

_TOPICS_FOLDER, _ANY_LANGUAGE = "topics", "any"


class TopicModelSettings(Record):
    format_version: Literal[1, 2] = 2
    language: str | None = None
    """None takes any."""
    languages: tuple[str, ...] = ()
    """In a multilingual model, those that this part codes."""
    trained_until: int | None = None
    n_units: int = 0
    correction: RileCorrection = RileCorrection()
    metrics: dict[str, float] = {}  # noqa: RUF012


@dataclass(frozen=True, repr=False)
class TopicModel(Displayed):
    settings: TopicModelSettings
    classifier: LinearClassifier | TopicNetwork | StaticTopics
    context: ContextModel | None = None

    @property
    def has_codes(self) -> bool:
        """Otherwise it knows only the domains."""
        return len(self.classifier.labels) == len(CODES)

    @property
    def tokens(self) -> TokenRules:
        own = self.classifier
        return own.rules.tokens if isinstance(own, LinearClassifier) else CURRENT_RULES

    @property
    def parts(self) -> tuple["TopicModel", ...]:
        return (self,)

    def fingerprint(self) -> str:
        """The stage for context is fitted to the classifier, so it changes with that."""
        digest = hashlib.sha256(self.settings.model_dump_json().encode())
        if self.context:
            digest.update(self.context.weights.tobytes())
        if isinstance(self.classifier, TopicNetwork):
            digest.update(self.classifier.classifier.checkpoint.fingerprint().encode())
        return digest.hexdigest()

    def logits(self, texts: pl.Series, bounds: IndexArray) -> Float32Array:
        if isinstance(own := self.classifier, TopicNetwork):
            return own.logits(texts.to_list(), bounds).astype(np.float32)
        batches = (texts[rows] for rows in batch_slices(texts))
        if isinstance(own, StaticTopics):
            return np.vstack(list(map(own.logits, batches)))
        return np.vstack([own.logits(own.read(batch)).astype(np.float32) for batch in batches])

    def for_language(self, language: str) -> "TopicModel | None":
        return self if self.settings.language in (None, language) else None

    def probabilities(self, texts: pl.Series, bounds: IndexArray) -> Float32Array:
        """Each running text `d` has the rows from `bounds[d]` on."""
        return self.in_context(self.logits(texts, bounds), bounds)

    def in_context(self, logits: Float32Array, bounds: IndexArray) -> Float32Array:
        if self.context:
            return self.context.probabilities(logits, bounds)
        return np.asarray(softmax(logits, axis=1))

    def save(self, folder: Path) -> None:
        assert self.context is not None
        folder.mkdir(parents=True, exist_ok=True)
        if isinstance(self.classifier, TopicNetwork):
            self.classifier.copy_to(folder / NETWORK_FOLDER)
        elif isinstance(self.classifier, LinearClassifier):
            save_classifier(self.classifier, folder / "codes")
        (folder / CONTEXT_FILE).write_bytes(save(vars(self.context)))
        write_record(self.settings, folder / SETTINGS_FILE)

    def _overview(self) -> tuple[str, dict[str, pl.DataFrame]]:
        metrics = pl.DataFrame(
            list(self.settings.metrics.items()), ["measure", "value"], orient="row"
        )
        text = f"A topic model, trained on {self.settings.n_units:,} coded units."
        return text, {"settings.metrics": metrics}


@dataclass(frozen=True, repr=False)
class MultilingualTopics(Displayed):
    """One network codes all languages. Where there were coded sentences, their terms help it."""

    parts: tuple[TopicModel, ...]
    """One with terms for each language that had coded sentences, and last the one for all."""

    has_codes, tokens = True, CURRENT_RULES

    @property
    def settings(self) -> TopicModelSettings:
        return self.parts[-1].settings

    def for_language(self, language: str) -> TopicModel | None:
        return next((own for own in self.parts if language in own.settings.languages), None)

    def save(self, folder: Path) -> None:
        """Beside the network, which the model of positions has saved."""
        for own in self.parts:
            own.save(folder / _TOPICS_FOLDER / (own.settings.language or _ANY_LANGUAGE))
        if isinstance(first := self.parts[0].classifier, StaticTopics) and first.terms:
            first.terms.save(folder / _TOPICS_FOLDER)

    def _overview(self) -> tuple[str, dict[str, pl.DataFrame]]:
        return self.parts[-1]._overview()


AnyTopicModel = TopicModel | MultilingualTopics


@cache
def built_in() -> MultilingualTopics:
    return _load_multilingual(SHIPPED_FOLDER)


def built_in_settings() -> TopicModelSettings:
    """Without loading the weights."""
    path = SHIPPED_FOLDER / _TOPICS_FOLDER / _ANY_LANGUAGE / SETTINGS_FILE
    return read_record(TopicModelSettings, path)


def load_topic_model(
    model: str | Path | AnyTopicModel, remote_code: bool = False, labels: Sequence[str] = ()
) -> AnyTopicModel:
    """The built-in one, a folder from training, or anyone's checkpoint."""
    if isinstance(model, AnyTopicModel):
        return model
    folder = Path(model)
    if model == SHIPPED_FOLDER.name:
        return built_in()
    if (folder / NETWORK_FILE).is_file():
        return _load_multilingual(folder)
    if not (folder / SETTINGS_FILE).is_file():
        if is_checkpoint(model):
            return TopicModel(
                TopicModelSettings(), TopicNetwork.open(str(model), remote_code, tuple(labels))
            )
        raise HemicycleError(
            f"There is no topic model {str(model)!r}. Give a Hugging Face id, or a folder with a "
            f"{SETTINGS_FILE} from `hemicycle.train(coded=...)` or a config.json."
        )
    return load_trained_topics(folder, remote_code)


def load_trained_topics(folder: Path, remote_code: bool) -> TopicModel:
    settings, context = _later_stages(folder)
    if (folder / NETWORK_FOLDER).is_dir():
        return TopicModel(
            settings, TopicNetwork.open(str(folder / NETWORK_FOLDER), remote_code), context
        )
    return TopicModel(settings, load_classifier(folder / "codes"), context)


def _load_multilingual(folder: Path) -> MultilingualTopics:
    network, folder = load_network(folder), folder / _TOPICS_FOLDER
    coded = sorted(own.parent for own in folder.glob(f"*/{SETTINGS_FILE}"))
    coded = [own for own in coded if own.name != _ANY_LANGUAGE]
    with_terms = StaticTopics(network, TermWeights.load(folder) if coded else None)
    classifiers = dict.fromkeys(coded, with_terms) | {folder / _ANY_LANGUAGE: StaticTopics(network)}
    stages = ((own, *_later_stages(path)) for path, own in classifiers.items())
    return MultilingualTopics(tuple(TopicModel(s, own, context) for own, s, context in stages))


def _later_stages(folder: Path) -> tuple[TopicModelSettings, ContextModel]:
    settings = read_record(TopicModelSettings, folder / SETTINGS_FILE)
    return settings, ContextModel(*load_arrays(folder / CONTEXT_FILE, ("prior", "weights")))
