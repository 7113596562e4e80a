"""Undo what storage and typesetting did to a text, before any model or method reads it."""

import re
from collections.abc import Callable
from functools import partial

import numpy as np
import polars as pl

from hemicycle.io.hyphens import LINE_END_HYPHEN, join_hyphenated

Change = Callable[[pl.Series], pl.Series]

# Misread UTF-8 has several characters from beyond ASCII in a row, not all in lower case.
# The first is never a quotation mark, which keeps "»Über" from ftfy.
_MAYBE_MOJIBAKE = r"[^\x00-\x7f\p{Ll}„»«][^\x00-\x7f]|[^\x00-\x7f„»«][^\x00-\x7f\p{Ll}]|[ÃÂ] "
_ENTITY = r"&#?[0-9A-Za-z]{1,24};"
_CONTROL_LIGATURE_OR_WIDE = r"[\x00-\x08\x0e-\x1f\x7f-\x9fĲĳǄ-ǌǱ-ǳ\ufb00-\ufb06\u3000\uff01-\uffee]"
_MAYBE_FOR_FTFY = f"{_MAYBE_MOJIBAKE}|{_ENTITY}|{_CONTROL_LIGATURE_OR_WIDE}"

_INVISIBLE = r"[\u034f\u061c\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff]"
_SPACE = r"[\u00a0\u2000-\u200a\u202f]"
_HYPHEN = r"[\u2010\u2011]"
# Persian, the scripts of India and emoji are spelt with joiners.
_STRAY_JOINER = r"(^|[\p{Latin}\p{Greek}\p{Cyrillic}\p{P}\d\s])[\u200c\u200d]+"
_IDEOGRAPH = r"([\p{Han}\p{Hiragana}\p{Katakana}])"
_MARK = r"[\p{M}\u1100-\u11ff\u00ad\u200c\u200d]"
_IRREGULAR = "|".join((_INVISIBLE, _SPACE, _HYPHEN, _MARK, _IDEOGRAPH))


def normalise(texts: pl.Series) -> pl.Series:
    """Repairs entities, mojibake, ligatures, widths, accents, hyphenation and invisible marks."""
    suspect = f"{_MAYBE_FOR_FTFY}|{_IRREGULAR}|{LINE_END_HYPHEN}"
    return where_found(texts.cast(pl.String), suspect, _repair)


def where_found(texts: pl.Series, pattern: str, change: Change) -> pl.Series:
    """Changes only the texts that have the pattern, which spares most of them the work."""
    return changed_where(texts, texts.str.contains(pattern), change)


def changed_where(texts: pl.Series, is_chosen: pl.Series, change: Change) -> pl.Series:
    rows = is_chosen.arg_true()
    if rows.is_empty():
        return texts
    # `scatter` would copy every text.
    places = np.arange(len(texts))
    places[rows.to_numpy()] = len(texts) + np.arange(len(rows))
    return pl.concat([texts, change(texts.gather(rows))]).gather(places)


def each(change: Callable[[str], str]) -> Change:
    return lambda texts: pl.Series([change(text) for text in texts], dtype=pl.String)


def _repair(texts: pl.Series) -> pl.Series:
    texts = where_found(texts, _MAYBE_FOR_FTFY, _fix_encoding)
    texts = where_found(texts, _IRREGULAR, _plain_characters)
    texts = where_found(texts, LINE_END_HYPHEN, each(join_hyphenated))
    return texts.str.replace_all("\u00ad", "", literal=True)


def _fix_encoding(texts: pl.Series) -> pl.Series:
    """ftfy is slow, so polars runs its test for mojibake first."""
    import ftfy.badness

    mojibake = re.sub(r"(\[[^]]*\])|#.*|[ \n]", r"\1", ftfy.badness.BADNESS_RE.pattern)
    fix = partial(ftfy.fix_text, unescape_html=True, uncurl_quotes=False)
    damage = f"{mojibake}|{_ENTITY}|{_CONTROL_LIGATURE_OR_WIDE}"

    def by_line(damaged: pl.Series) -> pl.Series:
        """ftfy takes each line by itself anyway, and a long text has few that need it."""
        lines = damaged.str.split("\n", inclusive=True).to_frame("line").with_row_index("text")
        lines = lines.explode("line")
        lines = lines.with_columns(line=where_found(lines["line"], damage, each(fix)))
        return lines.group_by("text", maintain_order=True).agg(pl.col("line").str.join())["line"]

    return where_found(texts, damage, by_line).alias(texts.name)


def _plain_characters(texts: pl.Series) -> pl.Series:
    return (
        texts.str.replace_all(_INVISIBLE, "")
        .str.replace_all(_STRAY_JOINER, "${1}")
        .str.replace_all(_SPACE, " ")
        .str.replace_all(_HYPHEN, "-")
        .str.replace_all(rf"{_IDEOGRAPH}\r?\n{_IDEOGRAPH}", "${1}${2}")
        .str.normalize("NFC")
    )
