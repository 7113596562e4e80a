"""Function words that say nothing about a position."""

import fnmatch
import re
import tomllib
from functools import cache
from typing import Any

import polars as pl

from hemicycle.resources import RESOURCES


def stop_word_languages() -> list[str]:
    return sorted([*_own_lists(), *_exceptions()["kept"]])


def is_stop_word(words: pl.Series, language: str) -> pl.Series:
    if language in _own_lists():
        return words.str.to_lowercase().is_in(_own_lists()[language].split())
    return _respelled(words.str.to_lowercase(), language).is_in(_library_list(language))


@cache
def _library_list(language: str) -> list[str]:
    from stopwordsiso import stopwords

    patterns = _respelled(pl.Series(_exceptions()["kept"][language].split()), language)
    kept = re.compile("|".join(map(fnmatch.translate, patterns)))
    words = _respelled(pl.Series(list(stopwords(language))), language)
    return [word for word in words if not (kept.match(word) or word.isdigit())]


def _respelled(words: pl.Series, language: str) -> pl.Series:
    letters, same = _exceptions()["same_letters"].get(language, ("", ""))
    return words.str.replace_many(list(letters), list(same)) if letters else words


@cache
def _own_lists() -> dict[str, str]:
    return tomllib.loads((RESOURCES / "languages/stop_words.toml").read_text("utf-8"))


@cache
def _exceptions() -> dict[str, Any]:
    return tomllib.loads((RESOURCES / "languages/stop_word_exceptions.toml").read_text("utf-8"))
