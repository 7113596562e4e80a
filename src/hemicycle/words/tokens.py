"""The methods' tokens in their order, for what needs more than counts."""

from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np
import polars as pl
from numpy.typing import NDArray

from hemicycle.arrays import BoolArray
from hemicycle.errors import warn
from hemicycle.io.limits import batch_slices
from hemicycle.parallel.threads import thread_map
from hemicycle.scaling.word_files import unmatched_step_notes
from hemicycle.text.numbering import RowCache
from hemicycle.text.phrases import without
from hemicycle.text.preprocessing import Preprocessing, TokenSteps
from hemicycle.text.tokens import Tokens
from hemicycle.text.word_lists import WordMatcher, shortened, split_entries
from hemicycle.text.words import CURRENT_RULES

T = TypeVar("T")

WORD, DROPPED, PUNCTUATION = range(3)

# Without its symbols, ":-p" would match "p", and "$*" or "#*" every word.
_NEEDS_SYMBOLS = r"^[:;]|[%()]|.=|[\p{S}--=]|^[\W_]*[^\w\s*?][\W_]*$"


class TokenReader:
    """Tells the words that count from the other tokens. Threads may share it."""

    def __init__(self, preprocessing: Preprocessing) -> None:
        self.preprocessing, self._steps = preprocessing, TokenSteps(preprocessing)
        self.tokenise, self._kind_of_type = self._steps.tokenise, RowCache()
        self._terms = preprocessing.removed_terms
        self._is_removed = WordMatcher(self._terms, preprocessing.stems_of, are_stems=True)
        self._found: set[str] = set()

    def map(self, work: Callable[[slice], T], texts: pl.Series) -> list[T]:
        """Over batches of the texts. Then it names the settings' entries that matched nothing."""
        results = thread_map(work, batch_slices(texts))
        steps = self.preprocessing
        unmatched = {*steps.compounds, *steps.remove} - self._steps.found - self._found
        for note in unmatched_step_notes(steps, unmatched):
            warn(note)
        return results

    def marked(self, given: Tokens) -> tuple[Tokens, NDArray[np.int8], BoolArray]:
        """With compounds; each token's kind; and which given tokens joined the one before."""
        tokens, is_joined = self._steps.joined(given)
        types = tokens.types
        kinds = self._kind_of_type.up_to(len(types), lambda new: self._kinds(types[new]))
        kind_of = kinds.take(tokens.type_of)
        kind_of[self._steps.is_removed(tokens)] = DROPPED
        return tokens, kind_of, is_joined

    def kept(self, texts: pl.Series) -> tuple[Tokens, BoolArray]:
        """The words that count and the punctuation between them; and which are words."""
        tokens, kinds, _ = self.marked(self.tokenise(texts))
        return without(tokens, kinds == DROPPED), kinds[kinds != DROPPED] == WORD

    def phrases(self, entries: Sequence[str]) -> dict[str, set[tuple[str, ...]]]:
        """The ways in which each entry can stand among the tokens: as words, or as a compound."""
        steps, listed = self.preprocessing, pl.Series(list(dict.fromkeys(entries)), dtype=pl.String)
        if steps.preset == "quanteda":  # It only splits its entries at spaces.
            split = {entry: entry.lower().split() for entry in listed}
        else:
            split = split_entries(listed.to_list(), steps.tokeniser(CURRENT_RULES))
            split |= {entry: [] for entry in listed.filter(listed.str.contains(_NEEDS_SYMBOLS))}
        words = pl.Series(list({word for own in split.values() for word in own}), dtype=pl.String)
        dropped = set(words.filter(steps.terms_of(words).is_null()))
        joined = {entry.lower().replace("_", " ") for entry in steps.compounds}
        if lost := [
            entry
            for entry, own in split.items()
            if not own or (dropped.intersection(own) and entry.lower() not in joined)
        ]:
            warn(
                "These entries cannot match, as the preprocessing drops their symbols or words: "
                f"{shortened(lost, 10)}."
            )
        return {e: {tuple(own), ("_".join(own),)} if own else set() for e, own in split.items()}

    def _kinds(self, types: pl.Series) -> NDArray[np.int8]:
        terms = self.preprocessing.terms_of(types)
        kinds = np.where(terms.is_null(), DROPPED, WORD).astype(np.int8)
        if self._terms:
            removed = self._is_removed(terms.fill_null("")).tocoo()
            kinds[removed.row] = DROPPED
            self._found.update(self._terms[at] for at in removed.col)
        kinds[~self.preprocessing.is_word(types).to_numpy()] = PUNCTUATION
        return kinds
