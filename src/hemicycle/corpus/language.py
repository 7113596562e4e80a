"""Tell German from other languages."""

from functools import cache
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

# Common words that no neighbouring language writes the same way. They settle most texts at once.
_GERMAN_WORDS = r"(?i)\b(?:und|nicht|ist|für|auf|wir|sich|auch|eine[mnrs]?|wird|dass|von|zu[mr]?)\b"
_CHARACTERS_PER_GERMAN_WORD = 110
_SAMPLE_PARTS = 8
_SAMPLE_PART_LENGTH = 250
# A slogan of three words is too short to be sure of, so German gets the benefit of the doubt.
_ODDS_AGAINST_GERMAN = 3


def is_german(cleaned: pl.Series) -> NDArray[np.bool_]:
    markers = cleaned.str.count_matches(_GERMAN_WORDS)
    plain = (markers >= 2) & (markers * _CHARACTERS_PER_GERMAN_WORD >= cleaned.str.len_chars())
    german = np.array(plain, dtype=bool)
    for index in np.flatnonzero(~german).tolist():
        odds = dict(_identifier().rank(_sample(cleaned[index])))
        german[index] = max(odds.values()) <= _ODDS_AGAINST_GERMAN * odds["de"]
    return german


def _sample(text: str) -> str:
    """Parts from all over the text: an English abstract does not make it English."""
    stride = max(len(text) // _SAMPLE_PARTS, _SAMPLE_PART_LENGTH)
    return "".join(text[at : at + _SAMPLE_PART_LENGTH] for at in range(0, len(text), stride))


@cache
def _identifier() -> Any:  # noqa: ANN401
    from py3langid.langid import MODEL_FILE, LanguageIdentifier  # Takes half a second.

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
