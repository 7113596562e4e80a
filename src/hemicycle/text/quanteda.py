"""The tokens of quanteda 4's `tokens(remove_punct = TRUE)` in lower case, as seen in its output.

They are Unicode's words (UAX 29), joined at hyphens, with links, tags and symbols kept.
"""

import re

import numpy as np
import polars as pl

from hemicycle.text.numbering import KeyIndex, PoisonLock
from hemicycle.text.tokens import Tokens, appended

_MARKS = r"[\p{wb=Extend}\p{wb=Format}\p{wb=ZWJ}]*"
_LETTER = rf"[\p{{wb=ALetter}}\p{{wb=Hebrew_Letter}}\p{{Hangul}}]{_MARKS}"
_DIGIT = rf"\p{{wb=Numeric}}{_MARKS}"
_IN_WORD = rf"[\p{{wb=MidLetter}}\p{{wb=MidNumLet}}'--[:：﹕]]{_MARKS}"
_IN_NUMBER = rf"[\p{{wb=MidNum}}\p{{wb=MidNumLet}}']{_MARKS}"
_HEBREW = r"""[א-ת](?:"[א-ת]|'\B)"""
_RUN = rf"{_HEBREW}|{_LETTER}(?:{_IN_WORD}{_LETTER})*|{_DIGIT}(?:{_IN_NUMBER}{_DIGIT})*"
_PART = rf"(?:{_RUN})(?:\p{{Pd}}{_MARKS}(?:{_RUN})|{_RUN})*"
_WORD = rf"(?:{_PART}|\p{{wb=ExtendNumLet}})+"
_HOST = r"[-a-zA-Z0-9@%._+~#=]+\.[a-z]{2,4}"
_LINK = rf"(?:{_PART}://|www\.){_HOST}[-a-zA-Z0-9@:%_+.~#?&/=]*"
_ADDRESS = r"[A-Za-z0-9_][-A-Za-z0-9_.+]*@[A-Za-z][A-Za-z0-9_]*(?:[-.][A-Za-z0-9_]+)*\.[a-z]+"
_TAG = r"#[\p{L}\p{N}_]+#?|@[a-zA-Z0-9_][\p{L}\p{N}_]*"
_UNSPACED = r"(?:[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005\u3041-\u30fa\u3400-\u9fff]\u30fc*)+"
_SYMBOL = rf"\p{{wb=RI}}{{2}}|\S(?:{_MARKS}\u200d\p{{Extended_Pictographic}})*{_MARKS}"
_TOKEN = "|".join((_LINK, _ADDRESS, _TAG, _UNSPACED, _WORD, _SYMBOL))
_DROPPED = r"^(?:\p{P}|[\p{Z}\p{C}\p{M}]+)$"


class QuantedaTokeniser:
    """As in `Tokeniser`, a type keeps its number from one call to the next, in any thread."""

    def __init__(self) -> None:
        self._numbers, self._types = KeyIndex(), pl.Series(dtype=pl.String)
        self._lock = PoisonLock()

    def __call__(self, texts: pl.Series) -> Tokens:
        texts = texts.fill_null("").str.normalize("NFC")
        if texts.str.contains(_UNSPACED).any():
            texts = pl.Series([re.sub(_UNSPACED, _with_spaces, text) for text in texts])
        word = pl.element().filter(~pl.element().str.contains(_DROPPED)).str.to_lowercase()
        lists = texts.str.extract_all(_TOKEN).list.eval(word)
        tokens = lists.explode().drop_nulls()
        with self._lock:
            type_of, new = self._numbers.number(tokens.hash().to_numpy())
            self._types = types = appended(self._types, tokens.gather(new))
        return Tokens(types, type_of, np.cumsum([0, *lists.list.len()], dtype=np.intp))


def _with_spaces(run: re.Match[str]) -> str:
    from icu4py.breakers import WordBreaker

    return f" {' '.join(WordBreaker(run[0], 'und'))} "
