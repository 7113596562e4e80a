"""Tokens to stems, with party names hidden and each stem marked "for" or "against"."""

import tomllib
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from hemicycle.corpus.tokens import Indices, Tokens
from hemicycle.parties.system import PartySystem
from hemicycle.records import Record

NAME = "_"  # The stem of every hidden name. No token contains it.

Flags = NDArray[np.bool_]
Patterns = tuple[str, ...]
PatternPairs = tuple[tuple[str, str], ...]


class ReadingRules(Record):
    """See `german.toml`."""

    stem: str
    letters: dict[str, str]
    irregular: dict[str, str]
    before_name: Patterns
    after_name: Patterns
    clause_breaks: Patterns
    conjunctions: Patterns
    clause_openers: Patterns
    reversers: Patterns
    forward_reversers: Patterns
    reversing_pairs: PatternPairs
    cancelling_pairs: PatternPairs
    separable_reversers: PatternPairs
    comparisons: PatternPairs
    party_names: Patterns = ()
    hidden_phrases: tuple[str, ...] = ()
    kept_phrases: tuple[str, ...] = ()
    surnames: tuple[str, ...] = ()

    @classmethod
    def german(cls, system: PartySystem, surnames: Iterable[str] = ()) -> Self:
        return cls(
            **tomllib.loads(Path(__file__).with_name("german.toml").read_text("utf-8")),
            party_names=tuple(pattern for party in system.parties for pattern in party.mentions),
            hidden_phrases=system.phrases.hide,
            kept_phrases=system.phrases.keep,
            surnames=tuple(sorted(surnames)),
        )


@dataclass(frozen=True)
class Words:
    """Word `i` is `stems[stem_of[i]]` in text `text_of[i]`, and was token `token_of[i]`."""

    stems: pl.Series
    stem_of: Indices
    text_of: Indices
    token_of: Indices
    sign: NDArray[np.float32]
    """1 for, -1 against, 0 for punctuation."""
    lengths: Indices
    """The number of words in each text, without punctuation."""

    def windows(self, most: int) -> tuple["Words", Indices]:
        """Cut each text into equal windows of at most `most` words; and give each window's text."""
        parts = np.maximum(1, -(-self.lengths // most))
        is_word = self.sign != 0
        before = (
            np.cumsum(is_word) - is_word - (np.cumsum(self.lengths) - self.lengths)[self.text_of]
        )
        own_parts = parts[self.text_of]
        part = np.minimum(
            before * own_parts // np.maximum(self.lengths, 1)[self.text_of], own_parts - 1
        )
        window_of = (np.cumsum(parts) - parts)[self.text_of] + part
        lengths = np.bincount(window_of[is_word], minlength=parts.sum())
        return replace(self, text_of=window_of, lengths=lengths), np.repeat(
            np.arange(len(parts)), parts
        )

    def select(self, wanted: Flags) -> "Words":
        """The words of the wanted texts, which are numbered afresh."""
        if wanted.all():
            return self
        kept = wanted[self.text_of]
        used = np.bincount(self.stem_of[kept], minlength=len(self.stems)) > 0
        return Words(
            stems=self.stems.filter(used),
            stem_of=(np.cumsum(used) - 1)[self.stem_of[kept]],
            text_of=(np.cumsum(wanted) - 1)[self.text_of[kept]],
            token_of=self.token_of[kept],
            sign=self.sign[kept],
            lengths=self.lengths[wanted],
        )


def read_words(tokens: Tokens, rules: ReadingRules) -> Words:
    scan = _Scan(tokens)
    is_name = _names(scan, rules)
    is_name |= scan.matches(rules.after_name) & scan.previous(is_name)
    merged = is_name & scan.previous(is_name)
    merged |= scan.matches(rules.before_name) & scan.following(is_name) & ~is_name
    kept = np.flatnonzero(~merged)

    stem_of_type = (
        tokens.types.replace(rules.irregular)
        .str.replace_many(list(rules.letters), list(rules.letters.values()))
        .str.replace(r"^\d+$", "0")
        .str.replace(rules.stem, "${1}")
        .append(pl.Series([NAME]))
    )
    stems = stem_of_type.unique().sort()
    index = stem_of_type.cast(pl.Enum(stems)).to_physical().to_numpy().astype(np.intp)
    stem_of = index[np.where(is_name, -1, tokens.type_of)[kept]]
    text_of = tokens.text_of[kept]
    is_word = scan.matches((r"\w+",))[kept]
    lengths = np.bincount(text_of[is_word], minlength=tokens.n_texts)
    return Words(stems, stem_of, text_of, kept, _signs(scan, rules)[kept] * is_word, lengths)


class _Scan:
    """Questions about all tokens at once. No answer looks across the end of a text."""

    def __init__(self, tokens: Tokens) -> None:
        self.tokens = tokens
        self.starts_text: Flags = np.diff(tokens.text_of, prepend=-1) != 0

    def spread(self, by_type: pl.Series) -> Flags:
        flags: Flags = by_type.to_numpy()[self.tokens.type_of]
        return flags

    def matches(self, patterns: Patterns) -> Flags:
        return self.spread(self.tokens.types.str.contains(f"^(?:{'|'.join(patterns)})$"))

    def previous(self, flags: Flags) -> Flags:
        return np.roll(flags, 1) & ~self.starts_text

    def following(self, flags: Flags) -> Flags:
        return np.roll(flags & ~self.starts_text, -1)

    def phrases(self, phrases: Iterable[Iterable[str]]) -> Iterable[Indices]:
        """For each phrase of word patterns, its occurrences as rows of token positions."""
        for first, *others in phrases:
            found = np.flatnonzero(self.matches((first,)))[:, None]
            for word in others:
                if not len(found):
                    break
                found = found[found[:, -1] + 1 < len(self.starts_text)]
                after = found[:, -1] + 1
                fits = self.tokens.types.gather(self.tokens.type_of[after]).str.contains(
                    f"^(?:{word})$"
                )
                found = np.column_stack([found, after])[fits.to_numpy() & ~self.starts_text[after]]
            yield found


def _names(scan: _Scan, rules: ReadingRules) -> Flags:
    is_name = scan.matches(rules.party_names) | scan.spread(scan.tokens.types.is_in(rules.surnames))
    for phrases, hidden in ((rules.kept_phrases, False), (rules.hidden_phrases, True)):
        for positions in scan.phrases(phrase.split() for phrase in phrases):
            is_name[positions] = hidden
    return is_name


def _signs(scan: _Scan, rules: ReadingRules) -> NDArray[np.float32]:
    """-1 under an odd number of reversers: in "kein Verbot von X", X keeps its +1."""
    starts = scan.starts_text | scan.matches(rules.clause_breaks)
    starts |= scan.matches(rules.conjunctions) & scan.following(scan.matches(rules.clause_openers))
    clause = np.cumsum(starts) - 1
    first = np.flatnonzero(starts)

    def count_so_far(flags: Flags) -> Indices:
        total = np.cumsum(flags)
        counts: Indices = total - (total - flags)[first][clause]
        return counts

    def completed(pairs: PatternPairs) -> Flags:
        flags = np.zeros(len(clause), dtype=bool)
        for opening, closing in pairs:
            openers = np.flatnonzero(scan.matches((opening,)))
            closers = np.flatnonzero(scan.matches((closing,)))
            since = np.searchsorted(openers, closers) - np.searchsorted(
                openers, first[clause[closers]]
            )
            flags[closers[since > 0]] = True
        return flags

    ends = np.roll(starts, -1)
    reverses = scan.matches(rules.reversers) | (completed(rules.separable_reversers) & ends)
    for pairs, value in ((rules.reversing_pairs, True), (rules.cancelling_pairs, False)):
        for positions in scan.phrases(pairs):
            reverses[positions] = False
            reverses[positions[:, 0]] = value
    turns = np.bincount(clause[reverses], minlength=len(first))[clause]
    turns += count_so_far(scan.matches(rules.forward_reversers) | completed(rules.comparisons))
    return np.where(turns & 1, np.float32(-1), np.float32(1))
