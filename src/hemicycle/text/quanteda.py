"""The tokens of quanteda 4's `tokens(remove_punct = TRUE)` in lower case, as seen in its output.

They are Unicode's words (UAX 29), joined at hyphens, with links, tags and symbols kept.
"""

import re
from functools import partial

import numpy as np
import polars as pl

from hemicycle.text.normalisation import each, where_found
from hemicycle.text.tokens import Tokeniser, Tokens, appended
from hemicycle.text.words import Texts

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
_AROUND, _LATIN = '.,;:!?()"„“”', "[A-Za-zÀ-ÖØ-öø-ſ]+"
_PLAIN = rf"^[{_AROUND}]*{_LATIN}(?:-{_LATIN})*[{_AROUND}]*$"
_NO_TAG = "\ufdd0"  # No character. It stands in for "<", as `Tokeniser` would take out HTML tags.


class QuantedaTokeniser(Tokeniser):
    """No token spans a space, so here too only new forms go through the patterns."""

    def __call__(self, texts: Texts) -> Tokens:
        given = pl.Series("text", texts, dtype=pl.String)
        return super().__call__(where_found(given, "<", lambda own: _swapped(own, "<", _NO_TAG)))

    def _learn(self, forms: pl.Series) -> None:
        found = _tokens(forms)
        tokens = found["token"].str.to_lowercase()
        type_of, new = self._type_numbers.number(tokens.hash().to_numpy())
        self._types = appended(self._types, tokens.gather(new))
        ends = np.bincount(found["index"], minlength=len(forms)).cumsum(dtype=np.uint32)
        self._form_bounds = np.append(self._form_bounds, ends + self._form_bounds[-1])
        self._form_types = np.append(self._form_types, type_of)


def _tokens(forms: pl.Series) -> pl.DataFrame:
    """Each `token`, with the `index` of its form. Most forms need no more than a glance."""
    table, token = forms.to_frame("token").with_row_index(), pl.col("token")
    is_plain = forms.str.contains(_PLAIN)
    plain = table.filter(is_plain).with_columns(token.str.strip_chars(_AROUND))
    others = _swapped(forms.filter(~is_plain), _NO_TAG, "<").str.normalize("NFC")
    others = where_found(others, _UNSPACED, each(partial(re.sub, _UNSPACED, _with_spaces)))
    split = table.filter(~is_plain).with_columns(token=others.str.extract_all(_TOKEN))
    split = split.explode("token").filter(~token.str.contains(_DROPPED))
    return pl.concat([plain, split]).sort("index", maintain_order=True)


def _swapped(texts: pl.Series, old: str, new: str) -> pl.Series:
    return texts.str.replace_all(old, new, literal=True)


def _with_spaces(run: re.Match[str]) -> str:
    from icu4py.breakers import WordBreaker

    return f" {' '.join(WordBreaker(run[0], 'und'))} "
