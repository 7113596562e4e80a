"""Party embeddings: Rheault and Cochrane (2020). An actor's vector helps to predict its words."""

from collections import Counter
from dataclasses import dataclass
from itertools import pairwise
from typing import Annotated, Any, ClassVar, Literal

import numpy as np
import polars as pl
from pydantic import Field

from hemicycle.arrays import BoolArray, Float64Array, IndexArray
from hemicycle.errors import HemicycleError
from hemicycle.models.word_vectors import (
    require_gensim,
    train_new_tags,
    train_vectors,
    with_phrases,
)
from hemicycle.scaling.data import PreparedCorpus, linked_actors
from hemicycle.scaling.estimator import Anchors, Estimate, Method, Positive, Seed
from hemicycle.scaling.pca import ScaleAxis, component_scores, principal_axis
from hemicycle.scaling.prompts import pole_words
from hemicycle.scaling.result import PositionEstimates
from hemicycle.scaling.units import Units
from hemicycle.scaling.workspace import Arrays, packed, unpacked
from hemicycle.stats.resampling import Errors, jackknife, matched

_TOKENS_A_MIN_COUNT = 20_000
_TOKENS_TO_SEE = 20_000_000  # With fewer, the actors' vectors tell little but their sizes.
_MIN_POLE_WORDS = 5
_PARTS = 10
_SPEED = 4
"""The parts take fewer and larger steps. Much larger ones would diverge."""

Poles = tuple[Float64Array, Float64Array]


@dataclass(kw_only=True)
class PartyEmbeddings(Method):
    name = "party-embeddings"
    level = "actor"
    reads = "tokens"
    summary = "texts, actor; with `over_time=True`, period; extra embeddings"
    fixed_steps = ("ngrams",)
    text_defaults: ClassVar[dict[str, Any]] = {"numbers": False, "stop_words": None}

    size: Annotated[int, Field(ge=2, le=2000)] = 100
    window: Positive = 20
    epochs: Positive | None = None
    """From 5 to 50, by the corpus's size."""
    rarest: Positive | None = None
    """The lowest count of a word or phrase: 50, or less in a small corpus."""
    subsample: Annotated[float, Field(ge=0, lt=1)] = 0.0001
    """Words with a larger share are skipped now and then."""
    phrases: bool = True
    over_time: bool = False
    period_control: bool = True
    projection: Literal["auto", "words", "pca"] = "auto"
    component: Positive = 1
    left_words: tuple[str, ...] = ()
    right_words: tuple[str, ...] = ()
    seed: Seed = 0

    @property
    def required_columns(self) -> tuple[str, ...]:
        return ("actor", "period") if self.over_time else ("actor",)

    @property
    def inactive(self) -> tuple[str, ...]:
        return () if self.over_time else ("period_control",)

    def require(self) -> None:
        require_gensim()
        if bool(self.left_words) != bool(self.right_words):
            raise HemicycleError("Give both left_words and right_words.")
        if self.component > 1 and self.projection != "pca":
            raise HemicycleError("component is for projection=pca.")
        if self.left_words and self.projection == "pca":
            raise HemicycleError("projection=pca takes no left_words and right_words.")

    def _estimate(self, data: PreparedCorpus, anchors: Anchors) -> Estimate:
        units = self.units(data)
        status, documents, rows, _ = linked_actors(data, units)
        training = (
            self.size,
            self.window,
            self.epochs,
            self.rarest,
            self.subsample,
            self.phrases,
            self.seed,
        )
        learnt = data.workspace.once(
            (self.name, _PARTS, *training, self.over_time, self.period_control),
            lambda: self._train(data, units, set(documents.tolist())),
        )
        status.scatter(np.setdiff1d(rows, learnt["rows"]), "empty")
        rows, vectors = learnt["rows"], learnt["actors"].astype(float)
        terms = unpacked(learnt["terms"])
        poles, notes = self._poles(terms, learnt["words"].astype(float), data)
        axis = _guided(vectors, *poles) if poles else principal_axis(vectors, self.component)
        errors = self._errors(
            vectors, learnt["parts"], learnt["tokens"], poles, axis.positions[:, None]
        )
        words = learnt["words"] / np.linalg.norm(learnt["words"], axis=1, keepdims=True)
        weights = {"count": learnt["counts"], "weight": words @ axis.direction}
        return Estimate(
            status,
            rows,
            PositionEstimates.on_line(axis.positions, *errors),
            terms.to_frame().with_columns(**weights),
            diagnostics={"explained": axis.explained},
            notes=notes,
            is_oriented=bool(poles),
        )

    def _train(self, data: PreparedCorpus, units: Units, documents: set[int]) -> Arrays:
        terms = np.array(data.counts.terms.to_list(), dtype=object)
        own = [pair for pair in zip(*data.term_sequences(), strict=True) if pair[1] in documents]
        texts = [terms[sequence].tolist() for sequence, _ in own]
        texts = with_phrases(texts) if self.phrases else texts
        counts = Counter(word for text in texts for word in text)
        rarest = self.rarest or int(np.clip(counts.total() // _TOKENS_A_MIN_COUNT, 2, 50))
        texts = [[word for word in text if counts[word] >= rarest] for text in texts]
        unit_of = units.of_document[[document for _, document in own]]
        rows = list(dict.fromkeys(unit for unit, text in zip(unit_of, texts, strict=True) if text))
        if len(rows) < 2:
            raise HemicycleError(f"Fewer than two actors have a word that occurs {rarest} times.")
        tags = [[f"actor {unit}"] for unit in unit_of]
        if self.over_time and self.period_control:
            periods = units.table["period"].gather(unit_of)
            tags = [[*tag, f"period {period}"] for tag, period in zip(tags, periods, strict=True)]
        epochs = self.epochs or int(np.clip(_TOKENS_TO_SEE // counts.total(), 5, 50))
        model = train_vectors(
            texts,
            tags,
            self.seed,
            vector_size=self.size,
            window=self.window,
            epochs=epochs,
            sample=self.subsample,
        )
        words, tokens = model.wv, np.bincount(unit_of, list(map(len, texts)))
        passages, part_tags = _in_parts(texts, tags, unit_of, tokens)
        train_new_tags(model, passages, part_tags, -(-epochs // _SPEED), _SPEED)
        names = [[f"actor {row} {part}" for part in range(_PARTS)] for row in rows]
        return {
            "rows": np.array(rows),
            "actors": model.dv[[f"actor {row}" for row in rows]],
            "parts": np.array([model.dv[own] for own in names]),
            "tokens": tokens[rows],
            "terms": packed(words.index_to_key),
            "counts": np.array([counts[word] for word in words.index_to_key]),
            "words": words.vectors,
        }

    def _errors(
        self,
        vectors: Float64Array,
        parts: Float64Array,
        tokens: Float64Array,
        poles: Poles | None,
        positions: Float64Array,
    ) -> Errors:
        """Without each tenth of every actor's text, and of the words that mark the sides."""
        means = parts.mean(axis=1)
        # The parts' vectors have seen fewer words, and so are shorter.
        unit = np.sqrt(vectors.var(axis=0).sum() / max(means.var(axis=0).sum(), 1e-30))

        def refit(kept: BoolArray) -> Float64Array:
            moved = vectors + unit * (parts[:, kept].mean(axis=1) - means)
            if not poles:
                return matched(component_scores(moved, self.component), positions)
            fewer = (side[np.resize(kept, len(side))] if len(side) > 1 else side for side in poles)
            return matched(_guided(moved, *fewer).positions, positions)

        return jackknife(np.ones(_PARTS), refit, positions).at_least_typical(tokens)

    def _poles(
        self, terms: pl.Series, words: Float64Array, data: PreparedCorpus
    ) -> tuple[Poles | None, tuple[str, ...]]:
        """The vectors of the left words and of the right ones, if there are enough."""
        if self.projection == "pca":
            return None, ()
        given = (self.left_words, self.right_words)
        listed = given if self.left_words else pole_words(data.preprocessing.language)
        stems = [
            data.preprocessing.stems_of(pl.Series([w.lower() for w in side], dtype=pl.String))
            for side in listed
        ]
        left, right = (words[terms.is_in(side.implode()).to_numpy()] for side in stems)
        found = f"{len(left)} left and {len(right)} right words have a vector"
        is_free = self.projection == "auto" and not self.left_words
        if is_free and min(len(left), len(right)) < _MIN_POLE_WORDS:
            return None, (f"Only {found}, so the axis is the first principal component.",)
        if not (len(left) and len(right)) or np.array_equal(left, right):
            raise HemicycleError(f"{found}. Set other left_words and right_words.")
        return (left, right), (f"The axis runs between two lists of words: {found}.",)


def _guided(actors: Float64Array, left: Float64Array, right: Float64Array) -> ScaleAxis:
    direction = right.mean(axis=0) - left.mean(axis=0)
    direction /= max(np.linalg.norm(direction), 1e-300)
    positions = (actors - actors.mean(axis=0)) @ direction
    return ScaleAxis(positions, direction, positions.var() / actors.var(axis=0).sum())


def _in_parts(
    texts: list[list[str]], tags: list[list[str]], unit_of: IndexArray, tokens: np.ndarray
) -> tuple[list[list[str]], list[list[str]]]:
    """Cut each actor's run of texts into equal parts, whose tags take the place of the actor's."""
    passages, part_tags, seen = [], [], np.zeros(len(tokens), dtype=int)
    for text, (actor, *others), unit in zip(texts, tags, unit_of, strict=True):
        cuts = (np.arange(_PARTS + 1) * int(tokens[unit]) // _PARTS - seen[unit]).clip(min=0)
        passages += [text[start:end] for start, end in pairwise(cuts)]
        part_tags += [[f"{actor} {part}", *others] for part in range(_PARTS)]
        seen[unit] += len(text)
    return passages, part_tags
