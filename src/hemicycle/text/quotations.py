"""Tell the author's own words from quoted and reported speech."""

import tomllib
from collections.abc import Sequence
from functools import cache

import polars as pl

from hemicycle.resources import RESOURCES
from hemicycle.text.normalisation import where_found
from hemicycle.text.words import clean

_PAIRS = (("„", '“”"'), (",,", '“”"'), ("“", "”“"), ("”", "”"), ("»", "«"), ("«", "»"), ("‚", "‘’"))
# German and English models were made without these.
_FURTHER_PAIRS = (("»", "»"), ("‹", "›"), ("›", "‹"), ("‘", "’"))
_APOSTROPHES = {"'": "\ue000", "’": "\ue001"}  # And what stands in for them for a while.
_SENTENCE = r"(?s).*?(?:[^\d\s.][^\s.]{2}[.!?]\s|\d{4}\.\s|\?\s|$)"
_NAME = r"\p{Lu}[\pL.-]*(?: \p{Lu}[\pL-]*){0,2}: "
_MIN_QUESTIONS = 4


def split_voices(texts: pl.Series, language: str) -> pl.DataFrame:
    """Each text's `own` and `quoted` words, and whether the author `rebuts` anything.

    Quotation marks count in any language, and `language` may be "" for a mixture. Reported speech
    and interviews need a language's word lists.
    """
    texts = where_found(texts.fill_null(""), "<", clean)  # Attributes are no quotations.
    if language not in ("de", "en"):
        voices = _by_marks(_with_hidden_apostrophes(texts), _PAIRS + _FURTHER_PAIRS)
        shown = {hidden: mark for mark, hidden in _APOSTROPHES.items()}
        return voices.select(pl.col("own", "quoted").str.replace_many(shown), rebuts=False)
    voices = _by_marks(texts, _PAIRS)
    if not (rules := _rules(language)):
        return voices.select("own", "quoted", rebuts=False)
    voices = voices.with_columns(is_interview=_is_interview(pl.col("text"), rules["address"]))

    def has(kind: str, where: pl.Expr | None = None) -> pl.Expr:
        """Only the sentences `where` are searched."""
        sentence = pl.col("sentence") if where is None else pl.when(where).then("sentence")
        return sentence.str.contains(rules[kind]).fill_null(False)

    reports, in_third_person = pl.col("reports"), pl.col("in_third_person")
    is_quoted = (reports & ~has("idioms", reports)) | has("attribution")
    is_quoted |= in_third_person & ~has("first_person", in_third_person)
    is_quoted |= pl.col("is_interview") & ~pl.col("sentence").str.contains(r"\?\s*$")
    follows = (pl.col("is_quoted").shift() & (pl.col("row").diff() == 0)).fill_null(False)
    sentences = (
        voices.select("is_interview", sentence=pl.col("own").str.extract_all(_SENTENCE))
        .with_row_index("row")
        .explode("sentence")
        .with_columns(reports=has("reporting"), in_third_person=has("reporting_in_third_person"))
        .with_columns(is_quoted=is_quoted)
        .with_columns(is_quoted=pl.col("is_quoted") | has("continuing", follows))
        .group_by("row", maintain_order=True)
        .agg(
            own=pl.col("sentence").filter(~pl.col("is_quoted")).str.join(),
            reported=pl.col("sentence").filter("is_quoted").str.join(),
        )
    )
    return sentences.select(
        "own",
        quoted=voices["quoted"] + " " + sentences["reported"],
        rebuts=pl.col("own").str.contains(rules["rebutting"]),
    )


def _by_marks(texts: pl.Series, pairs: Sequence[tuple[str, str]]) -> pl.DataFrame:
    text, quotation = pl.col("text"), _quotation(pairs)
    # Marks around the whole text set it off from nothing.
    bare = texts.str.strip_chars()
    bare = bare.zip_with(~bare.str.contains(f"^(?:{quotation})$"), bare.str.slice(1))
    # The mark that ends a quoted sentence ends the author's too.
    ended = text.str.replace_all(_quotation(pairs, "[.!?]"), " ———. ")
    return pl.DataFrame({"text": bare}).with_columns(
        own=ended.str.replace_all(quotation, " "),
        quoted=text.str.extract_all(quotation).list.join(" "),
    )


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


def _is_interview(text: pl.Expr, address: str) -> pl.Expr:
    """Names stand before the answers, or questions to someone take turns with paragraphs."""
    answers = text.str.count_matches(rf"\?\s+{_NAME}")
    opens = pl.when(answers > 0).then(text).str.contains(rf"(?m)^{_NAME}[^\n]*\?\s+{_NAME}")
    questions = text.str.count_matches(r"\? *\r?\n")
    alternates = (questions >= _MIN_QUESTIONS) & (4 * questions >= text.str.count_matches(r"\n\s*"))
    addresses = pl.when(alternates).then(text).str.contains(rf"{address}[^.\n]*\? *\r?\n")
    return (opens | addresses | (answers > 1)).fill_null(False)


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
