"""Keywords in context. They are found among the tokens, and shown as they were written."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from hemicycle.arrays import IndexArray
from hemicycle.errors import warn
from hemicycle.scaling.word_files import unmatched_notes
from hemicycle.text.normalisation import where_found
from hemicycle.text.phrases import PhraseFinder, without
from hemicycle.text.preprocessing import Preprocessing
from hemicycle.text.tokens import Tokens, as_bytes
from hemicycle.text.words import clean
from hemicycle.words.corpus import WordCorpus, beside
from hemicycle.words.tokens import DROPPED, WORD, TokenReader

_AROUND_A_WORD = r"(?s)^([\p{P}--#@]*)(.+?)(\p{P}*)$"


def keywords_in_context(
    corpus: WordCorpus, steps: Preprocessing, patterns: Sequence[str], window: int
) -> pl.DataFrame:
    texts, steps = corpus.texts(steps)
    if steps.preset != "quanteda":  # The tokeniser would take out the HTML tags, and only it.
        texts = where_found(texts, "<", clean)
    reader = TokenReader(steps)
    ways = [(entry, way) for entry, own in reader.phrases(patterns).items() for way in sorted(own)]
    find = PhraseFinder([way for _, way in ways], steps.stems_of)

    def of_batch(rows: slice) -> pl.DataFrame:
        tokens, _ = reader.kept(texts[rows])
        hits = rows.start + np.unique(tokens.bounds.searchsorted(find(tokens).start, "right") - 1)
        found = _passages(texts.gather(hits), reader, find, window)
        return found.with_columns(row=hits[found["row"].to_numpy()])

    found = pl.concat(reader.map(of_batch, texts))
    names = pl.Series([entry for entry, _ in ways], dtype=pl.String)
    found = found.with_columns(pattern=names.gather(found["pattern"]))
    matched = set(found["pattern"].unique())
    for note in unmatched_notes("pattern", [e for e in patterns if e not in matched]):
        warn(note)
    return beside(corpus.details[found["row"]], found.drop("row"))


def _passages(
    texts: pl.Series, reader: TokenReader, find: PhraseFinder, window: int
) -> pl.DataFrame:
    """A form is what stands between spaces. Read one by one, forms tell where each token is."""
    lists = texts.str.replace_many(dict.fromkeys("\t\n\v\f\r", " ")).str.split(" ")
    forms = lists.explode().drop_nulls()
    by_form = reader.tokenise(forms)
    form_of = np.repeat(np.arange(len(forms)), np.diff(by_form.bounds))
    text_bounds = np.append(0, np.cumsum(lists.list.len().to_numpy(), dtype=np.intp))
    whole = Tokens(by_form.types, by_form.type_of, by_form.bounds[text_bounds])
    tokens, kinds, is_joined = reader.marked(whole)
    is_kept = kinds != DROPPED
    first_form, last_form = form_of[~is_joined][is_kept], form_of[~np.roll(is_joined, -1)][is_kept]
    tokens, words = without(tokens, ~is_kept), np.flatnonzero(kinds[is_kept] == WORD)

    phrases, starts, ends = _longest(find, tokens)
    rows = tokens.bounds.searchsorted(starts, "right") - 1
    # From here on, only words are counted.
    first, stop = words.searchsorted(starts), words.searchsorted(ends)
    least, most = (
        words.searchsorted(tokens.bounds[rows]),
        words.searchsorted(tokens.bounds[rows + 1]),
    )
    opening, closing = first_form[starts], last_form[ends - 1] + 1
    before = np.append(first_form[words], 0)[(first - window).clip(min=least)]
    after = np.append(last_form[words], 0)[(stop + window).clip(max=most) - 1] + 1
    cuts = [
        np.where(first - window < least, text_bounds[rows], np.minimum(before, opening)),
        opening,
        closing,
        np.where(stop + window > most, text_bounds[rows + 1], np.maximum(after, closing)),
    ]
    found = {"row": rows, "from": first - least + 1, "to": stop - least}
    return pl.DataFrame(found).hstack(_written(forms, cuts)).with_columns(pattern=phrases)


def _longest(find: PhraseFinder, tokens: Tokens) -> IndexArray:
    """The phrase, start and end of the matches that lie within no longer one, as in quanteda."""
    found = find(tokens)
    table = pl.DataFrame({"phrase": found.phrase, "start": found.start})
    table = table.with_columns(end=found.start + found.length)
    end = pl.col("end")
    spans = table.select("start", end).unique().sort("start", -end)
    outer = spans.filter(end > end.cum_max().shift(fill_value=0))
    return table.join(outer, ["start", "end"], "semi").sort("start", "phrase").to_numpy().T


def _written(forms: pl.Series, cuts: list[IndexArray]) -> pl.DataFrame:
    """The punctuation on either side of the keyword goes to its context."""
    content, ends = as_bytes(forms)
    offsets = np.append(0, ends)

    def between(at: int) -> pl.Series:
        spans = zip(offsets[cuts[at]].tolist(), offsets[cuts[at + 1]].tolist(), strict=True)
        return pl.Series([content[a:b] for a, b in spans], dtype=pl.Binary).cast(pl.String)

    marks = between(1).str.strip_chars_end(" ").str.extract_groups(_AROUND_A_WORD)
    leading, keyword, trailing = marks.struct.unnest()
    parts = {"pre": between(0) + leading, "keyword": keyword, "post": trailing + " " + between(2)}
    return pl.DataFrame(parts).select(pl.all().str.replace_all(" {2,}", " ").str.strip_chars(" "))
