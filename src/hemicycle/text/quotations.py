"""Tell the author's own words from quoted and reported speech."""

import tomllib
from collections.abc import Sequence
from functools import cache

import numpy as np
import polars as pl

from hemicycle.arrays import BoolArray
from hemicycle.resources import RESOURCES
from hemicycle.text.normalisation import changed_where, where_found
from hemicycle.text.punctuation import PunctuatedSentences
from hemicycle.text.words import clean

_PAIRS = (("„", '“”"'), (",,", '“”"'), ("“", "”“"), ("”", "”"), ("»", "«"), ("«", "»"), ("‚", "‘’"))
# German and English models were made without these.
_FURTHER_PAIRS = (("»", "»"), ("‹", "›"), ("›", "‹"), ("‘", "’"))
_APOSTROPHES = {"'": "\ue000", "’": "\ue001"}  # And what stands in for them for a while.
_NAME = r"\p{Lu}[\pL.-]*(?: \p{Lu}[\pL-]*){0,2}: "
_MIN_QUESTIONS = 4


def split_voices(texts: pl.Series, language: str) -> pl.DataFrame:
    """Each text's `own` and `quoted` words.

    Quotation marks count in any language, and `language` may be "" for a mixture. Reported speech
    and interviews need a language's word lists.
    """
    texts = where_found(texts.fill_null(""), "<", clean)  # Attributes are no quotations.
    if language not in ("de", "en"):
        voices = _by_marks(_with_hidden_apostrophes(texts), _PAIRS + _FURTHER_PAIRS)
        shown = {hidden: mark for mark, hidden in _APOSTROPHES.items()}
        return voices.select(pl.col("own", "quoted").str.replace_many(shown))
    voices = _by_marks(texts, _PAIRS)
    if not (rules := _rules(language)):
        return voices.select("own", "quoted")
    sentences = PunctuatedSentences(voices["own"])
    is_reported = _is_reported(sentences, _is_interview(voices["text"], rules["address"]), rules)
    quoted = voices["quoted"] + " " + sentences.joined(is_reported)
    return pl.DataFrame({"own": sentences.joined(~is_reported), "quoted": quoted})


def rebuts(own: pl.Series, language: str) -> BoolArray:
    """Whether the author's own words contradict anything."""
    rules = _rules(language)
    return _matches(own, rules["rebutting"]) if rules else np.zeros(len(own), dtype=bool)


def _is_reported(
    sentences: PunctuatedSentences, is_interview: BoolArray, rules: dict[str, str]
) -> BoolArray:
    def has(kind: str, where: BoolArray) -> BoolArray:
        return _matches(sentences.written, rules[kind], where)

    kinds = ("reporting", "reporting_in_third_person", "attribution")
    may_report = _matches(sentences.written, "|".join(rules[kind] for kind in kinds))
    reports, in_third_person, is_reported = (has(kind, may_report) for kind in kinds)
    is_reported |= reports & ~has("idioms", reports)
    is_reported |= in_third_person & ~has("first_person", in_third_person)
    in_interview = is_interview[sentences.text_of]
    is_reported |= in_interview & ~_matches(sentences.written, r"\?\s*$", in_interview)
    follows = np.roll(is_reported, 1) & (np.diff(sentences.text_of, prepend=-1) == 0)
    return is_reported | has("continuing", follows)


def _matches(texts: pl.Series, pattern: str, where: BoolArray | None = None) -> BoolArray:
    """Only the texts `where` are searched."""
    if where is None:
        return np.array(texts.str.contains(pattern))
    found = where.copy()
    if where.any():
        found[where] = texts.gather(np.flatnonzero(where)).str.contains(pattern)
    return found


def _by_marks(texts: pl.Series, pairs: Sequence[tuple[str, str]]) -> pl.DataFrame:
    quotation = _quotation(pairs)
    # Marks around the whole text set it off from nothing.
    bare = texts.str.strip_chars()
    bare = bare.zip_with(~bare.str.contains(f"^(?:{quotation})$"), bare.str.slice(1))
    quoted = bare.str.extract_all(quotation).list.join(" ")
    # The mark that ends a quoted sentence ends the author's too.
    own = where_found(
        bare,
        f"[.!?][\"'{''.join(ends for _, ends in pairs)}]",
        lambda some: some.str.replace_all(_quotation(pairs, "[.!?]"), " ———. "),
    )
    own = changed_where(own, quoted != "", lambda some: some.str.replace_all(quotation, " "))
    return pl.DataFrame({"text": bare, "own": own, "quoted": quoted})


def _with_hidden_apostrophes(texts: pl.Series) -> pl.Series:
    """Those within a word, and those of the Dutch "'s" and "'t", are no quotation marks."""
    for mark, hidden in _APOSTROPHES.items():
        texts = texts.str.replace_all(rf"(\pL){mark}(\pL)", f"${{1}}{hidden}${{2}}")
        texts = texts.str.replace_all(rf"{mark}([st][ -])", f"{hidden}${{1}}")
    return texts


def _quotation(marks: Sequence[tuple[str, str]], ending: str = "") -> str:
    pairs = [
        f"{start}[^{start[0] * (len(start) == 1)}{ends}]*{ending}[{ends}]" for start, ends in marks
    ]
    # Straight marks look the same at both ends, and also stand for inches and apostrophes.
    last = ending or r"[^\s{0}]"
    straight = [rf"(?-u:\B){m}[^\s{m}][^{m}]*{last.format(m)}{m}(?-u:\B)" for m in "\"'"]
    return "|".join(pairs + straight)


def _is_interview(texts: pl.Series, address: str) -> BoolArray:
    """Names stand before the answers, or questions to someone take turns with paragraphs."""
    answers = texts.str.count_matches(rf"\?\s+{_NAME}").to_numpy()
    opens = _matches(texts, rf"(?m)^{_NAME}[^\n]*\?\s+{_NAME}", answers == 1)
    questions = texts.str.count_matches(r"\? *\r?\n").to_numpy()
    alternates = questions >= _MIN_QUESTIONS
    paragraphs = texts.filter(alternates).str.count_matches(r"\n\s*").to_numpy()
    alternates[alternates] = 4 * questions[alternates] >= paragraphs
    return opens | _matches(texts, rf"{address}[^.\n]*\? *\r?\n", alternates) | (answers > 1)


@cache
def _rules(language: str) -> dict[str, str]:
    if language != "de":
        return {}
    lists = tomllib.loads((RESOURCES / "languages/german_quotations.toml").read_text("utf-8"))
    # Unlike \b, these ends keep the search on its fast path in text with umlauts.
    return {
        kind: words if isinstance(words, str) else rf"(?:^|\s)(?:{'|'.join(words)})(?:[\s.,:;!?]|$)"
        for kind, words in lists.items()
    }
