"""The views of an analysis, as the web app shows and offers them."""

import io
from typing import Literal

import polars as pl

from hemicycle.analyses.downloads import TableFormat, write_spreadsheet
from hemicycle.analyses.selection import group_column
from hemicycle.analyses.views import NumberFormat, View, ViewSource, view_of
from hemicycle.api.reports import (
    Locale,
    Section,
    Size,
    column_labels,
    translated,
    value_labels,
)
from hemicycle.errors import HemicycleError
from hemicycle.io.names import as_names
from hemicycle.records import Record
from hemicycle.scoring.grouping import Period
from hemicycle.text.documents import as_ids

__all__ = [
    "ChartFormat",
    "TableFormat",
    "TablePage",
    "ViewPage",
    "ViewSource",
    "chart_file",
    "group_names",
    "table_file",
    "table_page",
    "view_chart_file",
    "view_page",
]

ChartFormat = Literal["svg", "png", "pdf", "csv"]

_ROWS_A_PAGE = 50
_GROUPS_OFFERED = 500


class TableColumn(Record):
    name: str
    label: str
    format: NumberFormat | Period | Literal["text"]


class TableRow(Record):
    cells: list[str | int | float | None]
    keys: dict[str, str | None]
    """They select the row's texts, as a mark's `data-keys` do."""


class TablePage(Record):
    offset: int
    size: int
    total: int
    columns: list[TableColumn]
    rows: list[TableRow]


class ViewSection(Record):
    heading: str
    reading: str
    """What it means, and how far to trust it."""
    svg: str | None


class ViewPage(Record):
    sections: list[ViewSection]
    sentences: list[str]
    """The findings of a comparison, ready to print."""
    notes: list[str]
    """What to beware of."""
    table: TablePage
    methods: str
    references: list[str]
    command: str | None


def view_page(source: ViewSource, locale: Locale, size: Size) -> ViewPage | None:
    """Nothing if a job has yet to make it."""
    if source.job_result and not source.job_result.exists():
        return None
    view = made_view(source, locale)
    sections = [
        ViewSection(heading=s.heading, reading=s.text, svg=s.chart.svg(size) if s.chart else None)
        for s in view.sections
    ]
    return ViewPage(
        sections=sections,
        sentences=list(view.sentences),
        notes=list(view.notes),
        table=table_page(source, locale, 0),
        methods=view.report.methods,
        references=view.report.references,
        command=view.report.command,
    )


def made_view(source: ViewSource, locale: Locale) -> View:
    if source.job_result and not source.job_result.exists():
        raise HemicycleError("This view has not been made yet.")
    return view_of(source, locale)


def table_page(source: ViewSource, locale: Locale, offset: int) -> TablePage:
    view, period = made_view(source, locale), source.settings.period
    page, labels = view.table.slice(offset, _ROWS_A_PAGE), column_labels(list(view.shown), locale)
    columns, values = [], []
    for name, number in view.shown.items():
        is_period = period and name == view.keys[-1]
        kind = number or (period if period and is_period else "text")
        columns.append(TableColumn(name=name, label=labels[name], format=kind))
        own = page[name] if number else page[name].cast(pl.String)
        is_ours = name == "status" and name not in view.keys
        values.append(own.replace(value_labels(name, locale)) if is_ours else own)
    keys = {name: page[name].cast(pl.String) for name in view.keys}
    rows = [
        TableRow(cells=list(cells), keys={name: own[at] for name, own in keys.items()})
        for at, cells in enumerate(pl.DataFrame(values).fill_nan(None).iter_rows())
    ]
    total = len(view.table)
    return TablePage(offset=offset, size=_ROWS_A_PAGE, total=total, columns=columns, rows=rows)


def table_file(source: ViewSource, locale: Locale, kind: TableFormat) -> bytes:
    """With all its rows and columns."""
    table = translated(made_view(source, locale).table, locale)
    write_spreadsheet(lambda: [table], stream := io.BytesIO(), kind, locale)
    return stream.getvalue()


def view_chart_file(source: ViewSource, locale: Locale, number: int, kind: ChartFormat) -> bytes:
    sections = made_view(source, locale).sections
    return chart_file(sections[number] if number < len(sections) else None, kind)


def chart_file(section: Section | None, kind: ChartFormat) -> bytes:
    if not (chart := section and section.chart):
        raise HemicycleError("There is no such chart.")
    if kind == "svg":
        return chart.svg().encode()
    return chart.csv() if kind == "csv" else chart.png() if kind == "png" else chart.pdf()


def group_names(source: ViewSource) -> list[str]:
    """Of the largest groups, in alphabetical order."""
    if not (by := source.settings.by):
        return []
    names = as_names(as_ids(group_column(source.stored, by))).drop_nulls().alias("name")
    return sorted(names.value_counts(sort=True)["name"].head(_GROUPS_OFFERED), key=str.casefold)
