"""Unlabelled sentences on which a small transformer learns to answer like a large one."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import TypeVar

import numpy as np
import polars as pl

from hemicycle.text.sentences import split_sentences
from hemicycle.training.data import read_written

T = TypeVar("T")

_WORDS = (3, 24)
_SHARES = {"statements": 0.15, "varied": 0.27, "sentences": 0.42, "reversed": 0.11, "joined": 0.05}
_NEGATIONS = {"nicht", "nie", "niemals"}
_TAKE_NEGATION = {"soll", "sollen", "muss", "müssen", "darf", "dürfen", "ist", "sind", "wir"}


def sentence_table(tables: Sequence[pl.Series], language: str) -> pl.DataFrame:
    """Each distinct `text`, the `table` that it is from, and whether it `stands_alone`."""
    written = read_written("statements")
    own = [written["left"], written["right"], read_written("sentences").filter("political")["text"]]
    parts = []
    for number, texts in enumerate([pl.concat(t.alias("text") for t in own), *tables]):
        sentences, at = split_sentences(texts, language)
        alone = np.bincount(at)[at] == 1
        columns = {"text": sentences.str.strip_chars(), "table": number, "stands_alone": alone}
        parts.append(pl.DataFrame(columns))
    return pl.concat(parts).unique("text", keep="first", maintain_order=True)


def transfer_set(sentences: pl.DataFrame, size: int, seed: int) -> list[str]:
    """Statements, sentences from longer texts, and variants that differ from them in one word.

    The variants show which word decides between "for" and "against" (Tang et al. 2019).
    """
    rng, n_words = np.random.default_rng(seed), pl.col("text").str.count_matches(r"\S+")
    counts = {kind: round(share * size) for kind, share in _SHARES.items()}
    # In turn from each table, so that the largest does not crowd out the others.
    shuffled = sentences[rng.permutation(len(sentences))].filter(
        pl.col("stands_alone") | n_words.is_between(*_WORDS)
    )
    shuffled = shuffled.sort(pl.int_range(pl.len()).over("table"), maintain_order=True)
    statements = shuffled.filter("stands_alone")["text"].head(counts["statements"]).to_list()
    others = shuffled.filter(~pl.col("stands_alone"))["text"].head(counts["sentences"]).to_list()
    editor = _Editor(statements, rng)

    def drawn(kind: str, texts: list[str]) -> list[str]:
        return [texts[at] for at in rng.integers(len(texts), size=counts[kind])]

    short = [text for text in statements + others if len(text.split()) <= _WORDS[1] // 2]
    pairs = zip(drawn("joined", short), drawn("joined", short), strict=True)
    made = [
        *map(editor.varied, drawn("varied", statements)),
        *map(editor.reversed, drawn("reversed", others or statements)),
        *map(" ".join, pairs),
    ]
    return list(dict.fromkeys(statements + others + made))


class _Editor:
    def __init__(self, statements: Sequence[str], rng: np.random.Generator) -> None:
        self._rng, self._opposites = rng, _opposites()
        self._nouns = [word for text in statements for word in text.split()[1:] if _is_noun(word)]

    def varied(self, text: str) -> str:
        """Another subject, the opposite demand, or both."""
        words, draw = text.split(), self._rng.random()
        if draw < 0.75 and (nouns := [at for at, w in enumerate(words) if at and _is_noun(w)]):
            words[self._one_of(nouns)] = self._one_of(self._nouns)
        return self.reversed(" ".join(words)) if draw > 0.45 else " ".join(words)

    def reversed(self, text: str) -> str:
        words = text.split()
        edits = [(at, "") for at, word in enumerate(words) if word in _NEGATIONS]
        for at, word in enumerate(words):
            bare = word.rstrip(".,!?")
            if bare in self._opposites:
                edits.append((at, self._one_of(self._opposites[bare]) + word[len(bare) :]))
        if not edits:
            edits = [(at, f"{w} nicht") for at, w in enumerate(words) if w in _TAKE_NEGATION]
        if edits:
            at, words[at] = self._one_of(edits)
        return " ".join(filter(None, words))

    def _one_of(self, items: Sequence[T]) -> T:
        return items[int(self._rng.integers(len(items)))]


def _is_noun(word: str) -> bool:
    return word.istitle() and word.isalpha()


def _opposites() -> dict[str, list[str]]:
    """The words in which the left and the right statement of a pair differ, if that is all."""
    found: Counter[tuple[str, str]] = Counter()
    for pair in read_written("statements").select("left", "right").iter_rows():
        left, right = ({word.rstrip(".,!?") for word in text.split()} for text in pair)
        if len(left - right) == len(right - left) == 1:
            found[(left - right).pop(), (right - left).pop()] += 1
    opposites = defaultdict(list)
    for one, other in found.elements():
        opposites[one].append(other)
        opposites[other].append(one)
    return dict(opposites)
