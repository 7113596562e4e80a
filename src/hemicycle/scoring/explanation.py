"""Which words and sentences pulled a text to the left and to the right."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import numpy as np
import polars as pl
from scipy.integrate import quad_vec
from sentencex import segment

from hemicycle.arrays import Float64Array, IndexArray
from hemicycle.display import Displayed
from hemicycle.models.linear.classifier import sigmoid
from hemicycle.models.linear.reading import Words
from hemicycle.scoring.dimensions import POSITION, pull_columns, wording
from hemicycle.scoring.geometry import probability_slopes, project
from hemicycle.scoring.model import Model
from hemicycle.scoring.occlusion import occlusion_pulls
from hemicycle.scoring.scorer import WordCache
from hemicycle.text.tokens import Tokens
from hemicycle.text.words import clean

HIDDEN_NAME = "[name]"
"""The classifier sees that a party or politician is named, but not which."""

_TOP_WORDS = 8
_TOP_SENTENCES = 3
_LEAST_SHOWN = 0.0005


@dataclass(frozen=True, repr=False)
class Explanation(Displayed):
    """`baseline` plus all pulls, of the words or of the sentences, is `position`.

    Where a transformer takes part, there are no words, and the baseline is all that no single
    sentence accounts for.
    """

    position: float
    baseline: float
    """Where a text of this length would stand if none of its words counted."""
    words: pl.DataFrame
    """`word`, `against` (it stands in a negated or rejecting clause) and `pull`, left first."""
    sentences: pl.DataFrame
    """`sentence` and `pull`, in reading order."""
    dimension: str = POSITION
    """The one on which `position` lies."""
    dimensions: dict[str, "Explanation"] = field(default_factory=dict)
    """The same for each further dimension that was asked for, if the text has a value there."""

    def _overview(self) -> tuple[str, dict[str, pl.DataFrame]]:
        label = wording(self.dimension).en.label
        text = f"{label} {self.position:+.2f}: a baseline of {self.baseline:+.2f} plus the pulls."
        others = ", ".join(f"{name} {own.position:+.2f}" for name, own in self.dimensions.items())
        text += f" Its `dimensions` have {others}." * bool(others)
        return text, {"sentences": self.sentences, "words": self.words}


@dataclass(frozen=True)
class Pulls:
    """The explanations of many texts on one dimension. The column `text` has their row numbers."""

    values: pl.Series
    baselines: Float64Array
    words: pl.DataFrame
    sentences: pl.DataFrame

    def explanation(self, text: int, dimension: str) -> Explanation:
        words, sentences = (
            table.filter(text=text).drop("text") for table in (self.words, self.sentences)
        )
        words = words.sort("pull", maintain_order=True)
        baseline = float(self.baselines[text])
        return Explanation(self.values[text], baseline, words, sentences, dimension)


def party_pulls(texts: pl.Series, model: Model, known: WordCache) -> Pulls:
    texts = model.parties.rules.tokens.normalise(texts)
    cleaned = clean(texts)
    tokens = known.tokenise(cleaned)
    words, angles = known.read(tokens), list(model.angles.values())
    biases, logits = model.parties.biases(words), model.parties.logits(words)
    values, baselines = project(sigmoid(logits), angles), project(sigmoid(biases), angles)
    pulls = model.parties.pulls(words, _mean_slopes(biases, logits - biases, angles))

    by_word = _by_spelling(words, pulls, tokens, known.tokenise_as_written(cleaned))
    sentences = _sentences(cleaned, model.system.language)
    firsts = np.searchsorted(sentences["text"], np.arange(len(texts) + 1))
    starts = known.tokenise(sentences["sentence"]).bounds
    places = _places(words, tokens, starts[firsts])
    sentence_of = np.searchsorted(starts[1:-1], places, side="right")
    by_sentence = np.bincount(sentence_of, pulls, len(sentences)).astype(float)

    if model.network:
        occluded = np.flatnonzero(model.network.shares(cleaned, words)).tolist()
        by_word = by_word.filter(~pl.col("text").is_in(occluded))
        for text in occluded:
            rows = slice(firsts[text], firsts[text + 1])
            own = sentences["sentence"][rows].to_list()
            values[text], by_sentence[rows] = occlusion_pulls(texts[text], own, model)
            baselines[text] = values[text] - by_sentence[rows].sum()
    return Pulls(pl.Series(values), baselines, by_word, sentences.with_columns(pull=by_sentence))


def explanation_columns(
    texts: pl.Series, values: pl.DataFrame, explain: Callable[[pl.Series], Mapping[str, Pulls]]
) -> pl.DataFrame:
    """The strongest pulls of each text on each dimension where it has a value, for a table."""
    placed = values.select(pl.any_horizontal(pl.all().is_not_null())).to_series().arg_true()
    found = explain(texts.gather(placed)) if len(placed) else {}
    columns = []
    for dimension in values:
        lists = _strongest(found[dimension.name]) if found else []
        for at, name in enumerate(pull_columns(dimension.name)):
            column = pl.Series(name, dtype=pl.String).clear(len(texts))
            if lists:
                column.scatter(placed.gather(lists[at]["text"]), lists[at]["listed"])
            columns.append(column.set(dimension.is_null(), None))
    return pl.DataFrame(columns)


def _mean_slopes(start: Float64Array, change: Float64Array, angles: list[float]) -> Float64Array:
    """The position's mean slope in each logit along the way there: integrated gradients."""

    def slopes_at(share: float) -> Float64Array:
        on_path = sigmoid(start + share * change)
        return np.asarray(probability_slopes(on_path, angles) * on_path * (1 - on_path))

    return np.asarray(quad_vec(slopes_at, 0, 1, epsabs=1e-7, norm="max")[0])


def _places(words: Words, tokens: Tokens, bounds: IndexArray) -> IndexArray:
    """Each word's token in another reading of the same texts, which starts them at `bounds`."""
    shift = (bounds - tokens.bounds)[words.text_of]
    # Should the readings differ, a word still stays within its text.
    return np.minimum(words.token_of + shift, bounds[words.text_of + 1] - 1)


def _by_spelling(
    words: Words, pulls: Float64Array, tokens: Tokens, written: Tokens
) -> pl.DataFrame:
    """A row for each word of each text, whatever its case, as it is first written."""
    key = np.where(words.stem_of == 0, -1, tokens.type_of[words.token_of].astype(int))
    spelling = written.type_of[_places(words, tokens, written.bounds)]
    rows = {"text": words.text_of, "against": words.sign < 0, "spelling": spelling, "pull": pulls}
    merged = (
        pl.DataFrame(rows | {"key": key})
        .group_by("text", "key", "against", maintain_order=True)
        .agg(pl.col("spelling").first(), pl.col("pull").sum())
    )
    word = written.types.gather(merged["spelling"]).set(merged["key"] < 0, HIDDEN_NAME)
    return merged.select("text", word.alias("word"), "against", "pull")


def _sentences(texts: pl.Series, language: str) -> pl.DataFrame:
    lists = [
        [" ".join(part.split()) for part in segment(language, text) if part.strip()]
        for text in texts
    ]
    sentences = pl.Series([sentence for own in lists for sentence in own], dtype=pl.String)
    text_of = np.repeat(np.arange(len(lists)), [len(own) for own in lists])
    return pl.DataFrame({"text": text_of, "sentence": sentences})


def _strongest(pulls: Pulls) -> list[pl.DataFrame]:
    """For each of the `pull_columns`, the `text` and what is `listed` for it."""
    words = pulls.words.filter(pl.col("word").str.contains(r"\w"))
    word = pl.when("against").then("¬" + pl.col("word")).otherwise("word")
    kinds = (
        (words, word, _TOP_WORDS, ", "),
        (pulls.sentences, pl.col("sentence"), _TOP_SENTENCES, "\n"),
    )
    lists = []
    for table, part, count, separator in kinds:
        for strength in (-pl.col("pull"), pl.col("pull")):
            top = (
                table.filter(strength >= _LEAST_SHOWN)
                .sort(-strength, maintain_order=True)
                .group_by("text")
                .head(count)
            )
            numbers = pl.Series([f" ({pull:+.3f})" for pull in top["pull"]], dtype=pl.String)
            shown = top.select("text", listed=part + numbers)
            lists.append(shown.group_by("text").agg(pl.col("listed").str.join(separator)))
    return lists
