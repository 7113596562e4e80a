"""Look at the words of a corpus, as the scaling methods see them."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, get_args

from hemicycle.api.files import load_texts
from hemicycle.errors import HemicycleError
from hemicycle.io.columns import TEXT, as_tuple
from hemicycle.io.decoding import takes_encoding
from hemicycle.io.filtering import RowFilter, Where
from hemicycle.io.frames import Frame, Texts, frame_like
from hemicycle.io.parts import ReadOptions
from hemicycle.io.replication.recording import note_arguments, recorded
from hemicycle.progress import Progress, log_statuses, shows_progress, step
from hemicycle.records import refuse_unknown
from hemicycle.scaling.corpus import Ids, listed_ids
from hemicycle.scaling.word_files import with_words
from hemicycle.text.documents import ColumnNames
from hemicycle.words.collocations import SIZES, find_collocations
from hemicycle.words.corpus import TOKEN_STEPS, WordCorpus, read_steps
from hemicycle.words.dictionaries import read_dictionary
from hemicycle.words.keyness import KeynessMeasure, term_keyness
from hemicycle.words.kwic import keywords_in_context
from hemicycle.words.lookup import key_counts
from hemicycle.words.matrix import DocumentTermMatrix, counted, term_matrix, top_terms


@shows_progress
@takes_encoding
@recorded()
def count_words(
    texts: Texts,
    *,
    by: str | Sequence[str] = (),
    method: str | None = None,
    language: str | None = None,
    text_column: str | None = None,
    id_column: str | None = None,
    sheet: str | None = None,
    where: Where = (),
    encoding: str | None = None,
    progress: Progress = False,
    **settings: object,
) -> DocumentTermMatrix:
    """Count each term in each document.

    Args:
        texts: A list of texts, a pandas or polars frame, or a `Path` to read.
        by: Merge the rows that agree in this column, or in these columns, into one document.
        method: Take this scaling method's defaults, and so give the matrix that it is fitted on.
            Otherwise, nothing is left out unless the settings ask for it.
        language, settings: The preprocessing, from `preset` to `max_share`, as in `fit_scale`.
        text_column, id_column: Those columns, unless their names are obvious.
        sheet, where, encoding, progress: As in `read`.

    Returns:
        The scipy sparse `matrix`, with its `ids` and `terms`, and the tables `documents` and
        `words` of its totals. `long()` and `wide()` give it as a polars frame.

    Examples:
        >>> counts = hemicycle.count_words(["Tax cuts, tax cuts!", "Care, not cuts."])
        >>> counts.terms.to_list(), counts.matrix.toarray()[0].tolist()
        (['care', 'cuts', 'not', 'tax'], [0.0, 2.0, 0.0, 2.0])
    """
    steps = read_steps(settings | {"language": language}, method=method)
    columns = ColumnNames(text_column, id_column, by=listed_ids(by))
    corpus = _corpus(texts, columns, sheet, where, needs_ids=True)
    with step("Counting"):
        data, _ = counted(corpus, steps)
    log_statuses(data.status)
    return term_matrix(corpus, data)


@shows_progress
@takes_encoding
@recorded()
def top_words(
    texts: Texts,
    *,
    n: int = 20,
    by: str | Sequence[str] = (),
    language: str | None = None,
    text_column: str | None = None,
    sheet: str | None = None,
    where: Where = (),
    encoding: str | None = None,
    progress: Progress = False,
    **settings: object,
) -> Frame:
    """List the commonest terms, in all texts or in each group.

    Args:
        n: How many terms to list.
        by: The column, or the columns, whose values make the groups.
        texts, language, settings, text_column: As in `count_words`.
        sheet, where, encoding, progress: As in `read`.

    Returns:
        Each `term` with its `count`, its `share` of the tokens, its `rank`, and the number of
        `texts` that have it.

    Examples:
        >>> hemicycle.top_words(["Tax cuts, tax cuts!", "Care, not cuts."], n=1)["term"].item()
        'cuts'
    """
    if n < 1:
        raise HemicycleError("`n=` takes 1 or more.")
    steps = read_steps(settings | {"language": language})
    corpus = _corpus(texts, ColumnNames(text_column, by=listed_ids(by)), sheet, where)
    with step("Counting"):
        data, parts = counted(corpus, steps)
    log_statuses(data.status)
    return frame_like(texts, top_terms(corpus, data, parts, n))


@shows_progress
@takes_encoding
@recorded()
def apply_dictionary(
    texts: Texts,
    dictionary: str | Path | Mapping[str, Any],
    *,
    levels: int | None = None,
    by: str | Sequence[str] = (),
    language: str | None = None,
    text_column: str | None = None,
    sheet: str | None = None,
    where: Where = (),
    encoding: str | None = None,
    progress: Progress = False,
    **settings: object,
) -> Frame:
    """Count the words and phrases of each key of a dictionary.

    Args:
        dictionary: A LIWC (.dic, .dicx) or YAML file, or a mapping from each key to its words,
            patterns and phrases, or to further keys.
        levels: Merge the keys that are nested deeper than this into those above them.
        language, settings: The preprocessing, as in `fit_scale`, but without n-grams and trimming.
        texts, by, text_column: As in `count_words`.
        sheet, where, encoding, progress: As in `read`.

    Returns:
        A row for each document: its own columns, its number of tokens `n_tokens`, each key's
        count, and its `status`.

    Examples:
        >>> keys = {"tax": ["tax*", "fiscal policy"], "care": "care"}
        >>> hemicycle.apply_dictionary("Taxes are fiscal policy.", keys).to_dicts()
        [{'id': '1', 'n_tokens': 4, 'tax': 2, 'care': 0, 'status': 'ok'}]
    """
    steps = read_steps(settings | {"language": language}, TOKEN_STEPS)
    keys = read_dictionary(dictionary, levels)
    corpus = _corpus(texts, ColumnNames(text_column, by=listed_ids(by)), sheet, where)
    with step("Counting"):
        found = key_counts(corpus, steps, keys)
    log_statuses(found["status"])
    return frame_like(texts, found)


@shows_progress
@takes_encoding
@recorded()
def collocations(
    texts: Texts,
    *,
    size: int | Sequence[int] = 2,
    by: str | Sequence[str] = (),
    language: str | None = None,
    text_column: str | None = None,
    sheet: str | None = None,
    where: Where = (),
    encoding: str | None = None,
    progress: Progress = False,
    **settings: object,
) -> Frame:
    """Find the words that stand together more often than chance would have it.

    Args:
        size: The number of words: 2, 3 or both.
        by: Search each group of this column, or of these columns, apart.
        language, settings: As in `apply_dictionary`. `min_count` is the least count of a
            collocation, and is 2 by default.
        texts, text_column: As in `count_words`.
        sheet, where, encoding, progress: As in `read`.

    Returns:
        Each `collocation` with its `count`, its `length`, Blaheta and Johnson's `lambda`, and the
        Wald statistic `z`, by which the rows are sorted.

    Examples:
        >>> hemicycle.collocations("We tax land, and they tax land.")["collocation"].item()
        'tax land'
    """
    sizes = dict.fromkeys(as_tuple(size) or ["2"])
    refuse_unknown(sizes, list(map(str, SIZES)), "`size=` cannot be")
    known = (*TOKEN_STEPS, "min_count")
    steps = read_steps({"min_count": 2, **settings, "language": language}, known)
    corpus = _corpus(texts, ColumnNames(text_column, by=listed_ids(by)), sheet, where)
    with step("Counting"):
        return frame_like(texts, find_collocations(corpus, steps, list(map(int, sizes))))


@shows_progress
@takes_encoding
@recorded()
def keyness(
    texts: Texts,
    target: Ids,
    *,
    by: str | Sequence[str] = (),
    measure: KeynessMeasure = "chi2",
    language: str | None = None,
    text_column: str | None = None,
    id_column: str | None = None,
    sheet: str | None = None,
    where: Where = (),
    encoding: str | None = None,
    progress: Progress = False,
    **settings: object,
) -> Frame:
    """Find the terms that some documents use more, or less, than all the others.

    Args:
        target: The id of a document or of a group, or several. All others are the reference.
        measure: "chi2", the likelihood ratio "lr", Fisher's "exact" test, or "pmi".
        texts, by, language, settings, text_column, id_column: As in `count_words`.
        sheet, where, encoding, progress: As in `read`.

    Returns:
        Each `term` with its `keyness`, by which the rows are sorted, `p`, and its counts
        `n_target` and `n_reference`.

    Examples:
        >>> hemicycle.keyness(["Tax cuts, tax cuts!", "Care, not cuts."], target=1)["term"][0]
        'tax'
    """
    refuse_unknown([measure], get_args(KeynessMeasure), "`measure=` cannot be")
    steps = read_steps(settings | {"language": language})
    columns = ColumnNames(text_column, id_column, by=listed_ids(by))
    corpus = _corpus(texts, columns, sheet, where, needs_ids=True)
    with step("Counting"):
        data, _ = counted(corpus, steps)
    log_statuses(data.status)
    return frame_like(texts, term_keyness(data, listed_ids(target), measure))


@shows_progress
@takes_encoding
@recorded()
def kwic(
    texts: Texts,
    pattern: str | Path | Sequence[str | Path],
    *,
    window: int = 5,
    language: str | None = None,
    text_column: str | None = None,
    sheet: str | None = None,
    where: Where = (),
    encoding: str | None = None,
    progress: Progress = False,
    **settings: object,
) -> Frame:
    """Show keywords in their context, as they were written.

    Args:
        pattern: Words, patterns such as "sozial*" and phrases, or files of them.
        window: How many words to show on either side.
        language, settings: As in `apply_dictionary`.
        texts, text_column: As in `count_words`.
        sheet, where, encoding, progress: As in `read`.

    Returns:
        A row for each match: its text's own columns, the numbers of its first and last word
        (`from`, `to`), then `pre`, `keyword`, `post`, and the `pattern` that matched.

    Examples:
        >>> hemicycle.kwic("We will cut Taxes, they said.", "tax*", window=1).row(0)
        ('1', 4, 4, 'cut', 'Taxes', ', they', 'tax*')
    """
    steps = read_steps(settings | {"language": language}, TOKEN_STEPS)
    patterns = list(map(str, with_words({"queries": pattern})["queries"]))
    note_arguments(pattern=patterns)
    if window < 0 or not patterns:
        raise HemicycleError("Give a word as `pattern=`, and 0 or more words as `window=`.")
    corpus = _corpus(texts, ColumnNames(text_column), sheet, where)
    with step("Searching"):
        return frame_like(texts, keywords_in_context(corpus, steps, patterns, window))


def _corpus(
    texts: Texts, columns: ColumnNames, sheet: str | None, where: Where, *, needs_ids: bool = False
) -> WordCorpus:
    table = load_texts(texts, ReadOptions(TEXT, columns.text, sheet, where=RowFilter.of(where)))
    return WordCorpus.of(table, columns, needs_ids=needs_ids)
