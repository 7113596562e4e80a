"""A first look at an analysis's files, which lie in the working folder."""

import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path

import polars as pl
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum

from hemicycle.analyses.columns import columns_of, likely_roles
from hemicycle.analyses.records import ColumnRoles, FilePreview, ReadSettings, UnreadableFile
from hemicycle.errors import HemicycleError
from hemicycle.io.archives import list_files
from hemicycle.io.batches import Batch
from hemicycle.io.cells import as_flat
from hemicycle.io.decoding import reading_in
from hemicycle.io.merging import TableLayout
from hemicycle.io.parts import ReadOptions
from hemicycle.io.preview import previewed
from hemicycle.io.reading import open_input
from hemicycle.io.text_column import Sample, mean_words, text_candidates

FILES_NAMED = 50

_BATCHES, _SLOW_FILES_A_BATCH = 6, 4
_ROWS_SHOWN, _CHARACTERS_SHOWN = 5, 130
_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")


@dataclass(frozen=True)
class _GuessingOptions(ReadOptions):
    """Where the command line would ask, the page shows a guess that the user can change."""

    guesses: list[str] = field(default_factory=list)

    def find(self, sample: Sample) -> str:
        if self.column or len(found := text_candidates(sample)) == 1 or not sample:
            return super().find(sample)
        self.guesses.append(max(found or sample, key=lambda name: mean_words(sample[name])))
        return self.guesses[-1]


@dataclass(frozen=True)
class _FirstLook:
    settings: ReadSettings
    table: pl.DataFrame = field(default_factory=pl.DataFrame)
    text_column: str = ""
    is_whole: bool = False
    reasons: Mapping[str, str] = field(default_factory=dict)
    passed_over: tuple[str, ...] = ()
    n_files: int = 0
    """With those inside archives."""
    problem: str | None = None

    @property
    def needs_sheet(self) -> bool:
        problems = (self.problem or "", *self.reasons.values())
        return any("sheet" in HemicycleError(problem).parameters for problem in problems)

    @property
    def characters(self) -> int:
        return 0 if self.problem else int(self.table[self.text_column].str.len_bytes().sum())


def inputs() -> list[Path]:
    """One file is named, so that its rows get no column `file`, as on the command line."""
    entries = list(islice(Path().iterdir(), 2))
    return entries if len(entries) == 1 else [Path()]


def preview_files(
    settings: ReadSettings, *, whole: bool = False
) -> tuple[ReadSettings, FilePreview, ColumnRoles]:
    """The settings come back with any guess that it takes to read the files."""
    files = [file.name for file in list_files(inputs())]
    sheets = _sheets([name for name in files if name.lower().endswith(_WORKBOOKS)])
    look = _look(settings, whole)
    if look.needs_sheet and not settings.sheet:
        looks = (_look(settings.model_copy(update={"sheet": name}), whole) for name in sheets)
        look = max(looks, key=lambda own: own.characters, default=look)
    columns = columns_of(look.table, look.text_column)
    shown = (
        [cell and shortened(cell, _CHARACTERS_SHOWN) for cell in as_flat(column).cast(pl.String)]
        for column in look.table.head(_ROWS_SHOWN)
    )
    preview = FilePreview(
        files=tuple(files[:FILES_NAMED]),
        n_files=len(files),
        sheets=sheets,
        columns=columns,
        rows=tuple(zip(*shown, strict=True)),
        n_rows=len(look.table) if look.is_whole else None,
        unreadable=unreadable_files(look.reasons),
        passed_over=look.passed_over[:FILES_NAMED],
        problem=look.problem,
    )
    return look.settings, preview, likely_roles(look.table, columns, look.n_files)


def shortened(text: str, characters: int) -> str:
    return text if len(text) <= characters else f"{text[:characters].rstrip()}…"


def unreadable_files(reasons: Mapping[str, str]) -> tuple[UnreadableFile, ...]:
    first = islice(reasons.items(), FILES_NAMED)
    return tuple(UnreadableFile(file=file, reason=reason) for file, reason in first)


def _sheets(workbooks: list[str]) -> tuple[str, ...]:
    names: dict[str, None] = {}
    for path in workbooks[:FILES_NAMED]:
        # Reading a broken workbook will say what is wrong with it.
        with suppress(CalamineError, OSError), CalamineWorkbook.from_path(path) as workbook:
            own = (s.name for s in workbook.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet)
            names |= dict.fromkeys(own)
    return tuple(names)


def _look(settings: ReadSettings, whole: bool) -> _FirstLook:
    try:
        with reading_in(settings.encoding):
            return _sampled(settings, whole)
    except HemicycleError as error:
        return _FirstLook(settings, problem=str(error))


def _sampled(settings: ReadSettings, whole: bool) -> _FirstLook:
    """From all over the input, as an export is often sorted by outlet."""
    options = _GuessingOptions(column=settings.text_column, sheet=settings.sheet)
    layout, tables, files = TableLayout(), [], set[str | None]()
    with open_input(inputs(), options) as given, previewed(given, None) as preview:
        if not len(preview):
            raise given.nothing_found()
        stride = 1 if whole else math.ceil(len(preview) / _BATCHES)
        is_whole = stride == 1
        for at, batch in enumerate(preview.input.batches):
            files.update(entry.file for entry in batch.entries)
            if at % stride:
                continue
            sample = batch if whole else _with_few_slow_files(batch)
            is_whole &= len(sample.entries) == len(batch.entries)
            tables.append(sample.read())
            layout.add(tables[-1])
    rows = [layout.rows(*numbered) for numbered in enumerate(tables)]
    if options.guesses:
        settings = settings.model_copy(update={"text_column": options.guesses[0]})
    table = pl.concat(own.given for own in rows)
    passed_over = tuple(given.passed_over)
    return _FirstLook(
        settings, table, rows[0].text_column, is_whole, layout.reasons, passed_over, len(files)
    )


def _with_few_slow_files(batch: Batch) -> Batch:
    slow = [at for at, entry in enumerate(batch.entries) if entry.part.is_slow]
    dropped = set(slow[_SLOW_FILES_A_BATCH:])
    return replace(batch, entries=[e for at, e in enumerate(batch.entries) if at not in dropped])
