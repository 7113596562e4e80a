"""A report as one HTML file, without scripts or links to anything else."""

import re
from base64 import b64encode
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from html import escape
from importlib.metadata import version
from pathlib import Path
from typing import Self

import polars as pl

from hemicycle.io.files import replacing
from hemicycle.io.replication.recording import running_record
from hemicycle.progress import log
from hemicycle.report.chart import Chart, as_pdf, as_png, printable
from hemicycle.report.citations import references_in
from hemicycle.report.tables import spreadsheet_csv, translated, unnamed
from hemicycle.scoring.dimensions import POSITION
from hemicycle.text.translator import Translator, sentences, translator

MAX_TABLE_ROWS = 500
"""A longer table comes with a download of all its rows."""

_NOT_SHOWN = {"created", "outputs", "table_file", "tables"}
_POLICY = "default-src 'none'; style-src 'unsafe-inline'"
_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; color: #1a1a1a; background: white; max-width: 56rem; margin: 2rem auto; padding: 0 1rem }
h2 { margin: 2.5rem 0 0; font-size: 1.2rem } p, li { max-width: 44rem; overflow-wrap: anywhere } figure { margin: 1rem 0 }
svg { max-width: 100%; height: auto } .table { overflow-x: auto } summary { cursor: pointer }
table { border-collapse: collapse; font-size: .85rem; font-variant-numeric: tabular-nums }
th, td { padding: .2rem .6rem; border-bottom: 1px solid #ddd; text-align: left; vertical-align: top }
pre { white-space: pre-wrap; overflow-wrap: anywhere } .narrow { display: none }
@media screen and (max-width: 560px) { .narrow { display: block } .wide { display: none } }
"""  # noqa: E501


@dataclass(frozen=True)
class Section:
    heading: str
    text: str = ""
    """What the result means, and how far to trust it."""
    chart: Chart | None = None
    table: pl.DataFrame | None = None
    """Under the result's own column names."""
    name: str = ""
    """The kind of view, such as "groups" or "trends". It is the same in every language."""
    dimension: str = POSITION


@dataclass(frozen=True)
class Report:
    title: str
    sections: list[Section]
    methods: str
    t: Translator = field(default_factory=lambda: translator("en"))
    basis: str = ""
    """The texts and the model, briefly enough to stand under each chart."""
    command: str | None = None
    record: str | None = None
    """The replication record as JSON, without the results."""

    @property
    def references(self) -> list[str]:
        return references_in(self.methods)

    @property
    def tables(self) -> dict[str, pl.DataFrame]:
        """The numbers of each section that has any."""
        found = (
            own.chart.data if own.table is None and own.chart else own.table
            for own in self.sections
        )
        return {f"section {n}": own for n, own in enumerate(found, 1) if own is not None}

    def signed(self, credit: str | None, command: str | None) -> Self:
        """With the source under each chart, and the software in the methods."""
        t, release = self.t, version("hemicycle")
        named = t("page.source", credit=credit.rstrip(". ")) if credit else t("page.own_source")
        source = sentences([named, self.basis, t("page.software", release=release)])
        sections = [
            replace(own, chart=own.chart and replace(own.chart, source=source))
            for own in self.sections
        ]
        methods = sentences([self.methods, t("page.software", release=release)])
        return replace(self, sections=sections, methods=methods, command=command)

    def html(self) -> str:
        body = "\n".join(part for own in self.sections for part in _section(own, self.t))
        return (
            f'<!doctype html>\n<html lang="{self.t.locale}">\n<meta charset="utf-8">\n'
            f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">\n'
            '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
            f"<title>{escape(self.title)}</title>\n<style>{_STYLE}</style>\n"
            f"<main>\n<h1>{escape(self.title)}</h1>\n{body}\n{self._end()}</main>\n</html>\n"
        )

    def write(self, page: str | Path | None, charts: str | Path | None = None) -> None:
        if page:
            record = running_record((path := Path(page).expanduser()).parent)
            shown = record.model_dump_json(indent=1, exclude=_NOT_SHOWN) if record else None
            with replacing(path) as partial:
                partial.write_text(replace(self, record=shown).html(), "utf-8")
            log.info(f"Wrote the report to {page}.")
        if charts:
            self._write_charts(Path(charts).expanduser())
            log.info(f"Wrote the charts to {charts}.")

    def _repr_html_(self) -> str:
        style = "width: 100%; height: 40rem; border: 0"
        return f'<iframe sandbox style="{style}" srcdoc="{escape(self.html())}"></iframe>'

    def __repr__(self) -> str:
        return f"<Report {self.title!r}: {', '.join(s.heading for s in self.sections)}>"

    def _end(self) -> str:
        end = f"<h2>{self.t('page.methods')}</h2>\n<p>{escape(self.methods)}</p>\n"
        if references := self.references:
            end += f"<ul>{''.join(f'<li>{escape(own)}</li>' for own in references)}</ul>\n"
        if self.command:
            end += f"<h2>{self.t('page.command')}</h2>\n<pre>{escape(self.command)}</pre>\n"
        if self.record:
            summary = f"<summary>{self.t('page.record')}</summary>"
            end += f"<details>{summary}<pre>{escape(self.record, quote=False)}</pre></details>\n"
        return end

    def _write_charts(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        drawn = [(own.heading, own.chart) for own in self.sections if own.chart]
        for number, (heading, chart) in enumerate(drawn, 1):
            words = "-".join(re.findall(r"[^\W_]+", heading.lower()))
            svg = chart.svg()
            files = {"svg": svg.encode(), "png": as_png(svg), "pdf": as_pdf(svg)}
            for suffix, content in (files | {"csv": chart.csv()}).items():
                (folder / f"{number:02}-{words[:60]}.{suffix}").write_bytes(content)


def _section(section: Section, t: Translator) -> Iterator[str]:
    yield f"<h2>{escape(section.heading)}</h2>"
    if section.text:
        yield f"<p>{escape(section.text)}</p>"
    if section.chart:
        yield f'<figure class="wide">{section.chart.svg("wide")}</figure>'
        yield f'<figure class="narrow">{section.chart.svg("narrow")}</figure>'
    if section.table is not None:
        table = _table(translated(section.table, t), t)
        folded = f"<details><summary>{t('page.numbers')}</summary>{table}</details>"
        yield folded if section.chart else table


def _table(table: pl.DataFrame, t: Translator) -> str:
    header = "".join(f'<th scope="col">{escape(name)}</th>' for name in table.columns)
    columns = [_cells(own, t) for own in unnamed(table.head(MAX_TABLE_ROWS)).values()]
    rows = ("".join(f"<td>{cell}</td>" for cell in row) for row in zip(*columns, strict=True))
    body = "".join(f"<tr>{row}</tr>\n" for row in (header, *rows))
    shown = f'<div class="table" tabindex="0"><table>{body}</table></div>'
    if len(table) <= MAX_TABLE_ROWS:
        return shown
    content = b64encode(spreadsheet_csv(table, t)).decode()
    link = f'<a download="table.csv" href="data:text/csv;base64,{content}">'
    first, every = t("page.first_rows", n=MAX_TABLE_ROWS), t("page.all_rows", n=len(table))
    return f"<p>{first} {link}{every}</a></p>{shown}"


def _cells(column: pl.Series, t: Translator) -> Sequence[str]:
    """Whole numbers stay plain, as they may be years or ids."""
    spec = "fine" if column.dtype.is_float() else "yMMMd" if column.dtype == pl.Date else None
    return [
        "" if own is None else escape(t.format_field(own, spec) if spec else printable(str(own)))
        for own in (column.fill_nan(None) if column.dtype.is_float() else column)
    ]
