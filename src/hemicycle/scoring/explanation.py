"""Which words and sentences pulled a text to the left and to the right."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import polars as pl
from scipy.integrate import quad_vec
from scipy.special import expit
from sentencex import segment

from hemicycle.arrays import Float64Array
from hemicycle.display import Displayed
from hemicycle.models.linear.reading import NAME
from hemicycle.scoring.dimensions import POSITION, pull_columns, wording
from hemicycle.scoring.geometry import probability_slopes, project
from hemicycle.scoring.model import Model
from hemicycle.scoring.occlusion import occlusion_pulls
from hemicycle.text.words import clean

HIDDEN_NAME = "[name]"
"""The classifier sees that a party or politician is named, but not which."""

_TOP_WORDS = 8
_TOP_SENTENCES = 3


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


def explain_text(text: str, model: Model) -> Explanation:
    rules = model.parties.rules.tokens
    text = rules.normalise(pl.Series([text]))[0]
    cleaned = clean([text])
    words = model.parties.read(cleaned)
    sentences = pl.Series("sentence", _sentences(cleaned[0], model), dtype=pl.String)
    if model.network and model.network.shares(cleaned, words)[0]:
        position, pulls = occlusion_pulls(text, sentences.to_list(), model)
        no_words = pl.DataFrame(
            schema={"word": pl.String, "against": pl.Boolean, "pull": pl.Float64}
        )
        by_sentence = sentences.to_frame().with_columns(pull=pulls)
        return Explanation(position, position - float(pulls.sum()), no_words, by_sentence)

    angles = list(model.angles.values())
    bias, by_word = model.parties.contributions(words)
    pulls = by_word @ _mean_slopes(bias, by_word.sum(axis=0), angles)

    tokens = rules.split(sentences)
    sentence_of = np.repeat(np.arange(len(sentences)), tokens.list.len().to_numpy())[words.token_of]
    written = rules.split(cleaned)[0].gather(words.token_of)
    written.scatter(np.flatnonzero(words.stems.written.gather(words.stem_of) == NAME), HIDDEN_NAME)
    by_spelling = (
        pl.DataFrame({"word": written, "against": words.sign < 0, "pull": pulls})
        .group_by(pl.col("word").str.to_lowercase().alias("key"), "against", maintain_order=True)
        .agg(pl.col("word").first(), pl.col("pull").sum())
    )
    return Explanation(
        position=float(project(expit(bias + by_word.sum(axis=0)), angles)),
        baseline=float(project(expit(bias), angles)),
        words=by_spelling.select("word", "against", "pull").sort("pull", maintain_order=True),
        sentences=sentences.to_frame().with_columns(
            pull=np.bincount(sentence_of, pulls, len(sentences))
        ),
    )


def explanation_columns(
    texts: pl.Series, values: pl.DataFrame, explain: Callable[[str, str], Explanation | None]
) -> pl.DataFrame:
    """The strongest pulls of each text on each dimension where it has a value, for a table."""
    tables = []
    for column in values:
        names = pull_columns(column.name)
        found = (
            None if value is None else explain(text, column.name)
            for text, value in zip(texts, column, strict=True)
        )
        rows = [_strongest(own) if own else (None,) * len(names) for own in found]
        tables += pl.DataFrame(rows, dict.fromkeys(names, pl.String), orient="row").get_columns()
    return pl.DataFrame(tables)


def _mean_slopes(start: Float64Array, change: Float64Array, angles: list[float]) -> Float64Array:
    """The position's mean slope in each logit along the way there: integrated gradients."""

    def slopes_at(share: float) -> Float64Array:
        on_path = expit(start + share * change)
        return np.asarray(probability_slopes(on_path, angles) * on_path * (1 - on_path))

    return np.asarray(quad_vec(slopes_at, 0, 1, epsabs=1e-7)[0])


def _sentences(text: str, model: Model) -> list[str]:
    return [" ".join(part.split()) for part in segment(model.system.language, text) if part.strip()]


def _strongest(explanation: Explanation) -> tuple[str | None, ...]:
    against = pl.when("against").then(pl.lit("¬")).otherwise(pl.lit(""))
    words = explanation.words.filter(pl.col("word").str.contains(r"\w"))
    kinds = (
        (words.select(against + pl.col("word"), "pull"), _TOP_WORDS, ", "),
        (explanation.sentences, _TOP_SENTENCES, "\n"),
    )
    return tuple(
        separator.join(
            f"{part} ({pull:+.3f})"
            for part, pull in table.filter(pl.col("pull") * side >= 0.0005)
            .sort(pl.col("pull") * -side, maintain_order=True)
            .head(count)
            .iter_rows()
        )
        or None
        for table, count, separator in kinds
        for side in (-1, 1)
    )
