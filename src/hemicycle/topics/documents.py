"""Which rows are one running text, and in what language. Batches do not change the answer."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import polars as pl

from hemicycle.io.merging import FILE, TEXT_MARK, TOTAL, text_name
from hemicycle.io.planning import DOCUMENT_SUFFIXES
from hemicycle.io.preview import Preview
from hemicycle.progress import track
from hemicycle.text.documents import as_ids
from hemicycle.text.language import (
    EUROPEAN_LANGUAGES,
    identify_languages,
    is_surely_not,
    main_language,
)
from hemicycle.text.normalisation import normalise
from hemicycle.topics.dataset import DOCUMENT

LONG_ROW = 800
"""Characters. One coded unit in ten thousand is longer."""

_SURE_OF_LANGUAGE, _MAY_STAND_OUT = 300, 20  # Characters.
_LIKELY = ("de", "en")  # For a few words that could be anything.
_LIKE_CROATIAN = ("bs", "sr")  # One sentence does not tell them apart.
_SAMPLE_BATCHES, _SAMPLE_TEXTS, _SAMPLE_ROWS = 16, 200, 30
_NO_FILE = ""


@dataclass(frozen=True)
class DocumentOptions:
    column: str | None = None
    language: str | None = None
    split: bool = False


@dataclass(frozen=True)
class DocumentIndex:
    """What a batch must know about the rest of the input."""

    options: DocumentOptions
    has_column: bool
    main_language: str
    cut_files: tuple[str, ...]
    cut: dict[str, str] = field(default_factory=dict)
    """The documents that have rows in several batches, with their languages."""

    def rows(self, table: pl.DataFrame) -> pl.DataFrame:
        """Each row's `text`, `is_split` and `document`, which is null if it stands alone."""
        texts, files = _texts(table), _files(table)
        suffix = files.str.to_lowercase().str.extract(r"\.\w+$", 0)
        is_whole_file = files.is_unique() & ~files.is_in(self.cut_files)
        is_split = (texts.str.len_chars() > LONG_ROW).fill_null(False) | self.options.split
        is_split |= suffix.is_in(DOCUMENT_SUFFIXES).fill_null(False) & is_whole_file
        names = _names(table, self.options) if self.has_column else files.set(is_split, None)
        return pl.DataFrame({"text": texts, "is_split": is_split, "document": names})

    def languages(self, rows: pl.DataFrame) -> pl.Series:
        """A short row has its document's, unless it is beyond doubt in another."""
        if self.options.language:
            return pl.repeat(self.options.language, len(rows), eager=True)
        texts, names = rows["text"], rows["document"]
        length = texts.str.len_chars().fill_null(0)
        is_short = length < _SURE_OF_LANGUAGE
        wanted = names.filter(is_short & ~names.is_in(list(self.cut))).drop_nulls()
        known = self.cut | _identified(_sample(rows.filter(names.is_in(wanted.implode()))))
        usual = names.replace_strict(known, default=None, return_dtype=pl.String)
        usual = usual.fill_null(self.main_language)
        own = identify_languages(texts.set(length < _MAY_STAND_OUT, None)).fill_null(usual)
        # A Croatian paragraph may look Bosnian, and would then get no code.
        doubtful = ((is_short | ~own.is_in(EUROPEAN_LANGUAGES)) & (own != usual)).arg_true()
        pairs = zip(doubtful, usual.gather(doubtful), texts.gather(doubtful), strict=True)
        kept = [row for row, language, text in pairs if not is_surely_not(language, text)]
        own = own.scatter(kept, usual.gather(kept)) if kept else own
        may_be_croatian = (
            is_short & own.is_in(_LIKE_CROATIAN) & ~texts.str.contains(r"\p{Cyrillic}")
        )
        return own.set(may_be_croatian.fill_null(False), "hr")


def survey(preview: Preview, options: DocumentOptions) -> DocumentIndex:
    """A file that is slow to read lies in one batch, so only a named column makes it matter."""
    if options.column:
        preview.read_once(range(len(preview)))
    columns, files, names = dict[str, None](), [], []
    for table in track(preview.quick_tables(), "Finding documents", len(preview)):
        columns |= dict.fromkeys("file" if name == FILE else name for name in table.columns)
        files.append(_files(table).unique())
        names.append(_names(table, options).drop_nulls().unique())
    if options.column:
        DOCUMENT.find([name.removeprefix(TEXT_MARK) for name in columns], options.column)
    has_column = bool(DOCUMENT.candidates(list(columns), options.column))
    found = DocumentIndex(options, has_column, options.language or "", _repeated(files))

    cut = _repeated(names) if has_column else found.cut_files
    languages = {}
    if cut and not options.language:
        rows = (found.rows(table) for table in preview.quick_tables())
        languages = _identified(_merged(own.filter(own["document"].is_in(cut)) for own in rows))
    main = options.language or _main_language(preview)
    return replace(found, main_language=main, cut={name: languages.get(name, main) for name in cut})


def _texts(table: pl.DataFrame) -> pl.Series:
    """A row of totals is left out later, and must be nobody's context."""
    if not (name := text_name(table.columns)):
        return _nulls(table)
    return table[name].set(table[TOTAL].is_not_null(), None) if TOTAL in table else table[name]


def _files(table: pl.DataFrame) -> pl.Series:
    name = FILE if FILE in table else "file"
    return (table[name].cast(pl.String) if name in table else _nulls(table)).fill_null(_NO_FILE)


def _names(table: pl.DataFrame, options: DocumentOptions) -> pl.Series:
    table = table.rename({FILE: "file"}) if FILE in table and "file" not in table else table
    if DOCUMENT.candidates(table.columns, options.column):
        return as_ids(DOCUMENT.gather(table, options.column))
    return _nulls(table)


def _nulls(table: pl.DataFrame) -> pl.Series:
    return pl.repeat(None, len(table), dtype=pl.String, eager=True)


def _repeated(by_batch: list[pl.Series]) -> tuple[str, ...]:
    names = pl.concat([pl.Series(dtype=pl.String), *by_batch])
    return tuple(names.filter(names.is_duplicated()).unique().sort())


def _main_language(preview: Preview) -> str:
    filled = (own.filter(own.str.contains(r"\pL")) for own in preview.texts(_SAMPLE_BATCHES))
    drawn = (own.gather(own.hash().arg_sort().head(_SAMPLE_TEXTS)) for own in filled)
    texts = pl.concat([pl.Series(dtype=pl.String), *(own.str.head(LONG_ROW) + "" for own in drawn)])
    return main_language(normalise(texts), _LIKELY) if len(texts) else _LIKELY[0]


def _sample(rows: pl.DataFrame) -> pl.DataFrame:
    """Of each document, the beginnings of some rows, which their content picks."""
    text = pl.col("text")
    starts = rows.select("document", text.str.head(_SURE_OF_LANGUAGE))
    drawn = starts.filter(text.str.contains(r"\pL")).sort(text.hash())
    # Joined to nothing, so that a text no longer holds its whole batch in memory.
    return drawn.filter(pl.int_range(pl.len()).over("document") < _SAMPLE_ROWS).select(
        "document", text + ""
    )


def _merged(batches: Iterable[pl.DataFrame]) -> pl.DataFrame:
    samples: list[pl.DataFrame] = []
    for rows in batches:
        samples.append(_sample(rows))
        if sum(map(len, samples)) > 2 * len(samples[0]):
            samples = [_sample(pl.concat(samples))]
    return _sample(pl.concat(samples))


def _identified(sample: pl.DataFrame) -> dict[str, str]:
    """Those documents that are long enough to tell."""
    joined = sample.group_by("document").agg(pl.col("text").str.join(" "))
    long = joined.filter(pl.col("text").str.len_chars() >= _SURE_OF_LANGUAGE)
    found = zip(long["document"], identify_languages(normalise(long["text"])), strict=True)
    return {name: language for name, language in found if language}
