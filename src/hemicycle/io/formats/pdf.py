"""The running text of a PDF, without its running heads, page numbers and hyphenation."""

import ctypes
import re
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from itertools import pairwise

import polars as pl
import pypdfium2 as pdfium
from pypdfium2 import raw

from hemicycle.errors import HemicycleError
from hemicycle.io.formats.layout import GUTTER, Span, column_lines, distance, spans
from hemicycle.io.formats.press.articles import PAGE_BREAK
from hemicycle.io.formats.press.exports import read_export
from hemicycle.io.hyphens import join_hyphenated
from hemicycle.io.limits import check_length
from hemicycle.io.parts import Document

MAX_PAGES = 20_000

_EDGE_LINES = 3
_MIN_REPEATS = 3
_MAX_LETTERS_ON_A_SCAN = 60  # A stamp or a page number may be real text.
# PDFium puts one of these for a hyphen at the end of a line, and drops the line break.
_LINE_BREAKS = str.maketrans(dict.fromkeys("\ufffe\x02", "-\n"))
_LONG_LINE = re.compile(r"[^\s\ufffe\x02][^\r\n\ufffe\x02]{8,}[^\s\ufffe\x02]")
_SPACE = re.compile(r"(?<=\S)\s+")
_WORD = re.compile(r"[^\s\ufffe\x02]+[\ufffe\x02]?")
_INDENT = 8  # Characters. A gap among them follows a bullet or a number.
_SAMPLED_LINES = 3  # One in so many.
_pdfium_lock = threading.Lock()  # PDFium is not safe for threads.


def read_pdf(content: bytes) -> Document | pl.DataFrame:
    with _pdfium_lock:
        pages = _pages(content)
    # An export's labels recur as running heads do.
    whole = PAGE_BREAK.join(join_hyphenated("\n".join(lines)) for lines in pages)
    if (articles := read_export(whole)) is not None:
        return articles
    text = "\n".join(line for lines in _without_running_heads(pages) for line in lines)
    return {"text": join_hyphenated(text)}


def _pages(content: bytes) -> list[list[str]]:
    try:
        document = pdfium.PdfDocument(content)
    except pdfium.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise HemicycleError(
                "It is an encrypted PDF. Save a copy without the password."
            ) from error
        raise
    with closing(document):
        if len(document) > MAX_PAGES:
            raise HemicycleError(f"It is over the limit of {MAX_PAGES:,} pages.")
        texts, scans, characters = [], 0, 0
        for page in document:
            with closing(page), closing(page.get_textpage()) as layer:
                check_length(characters := characters + layer.count_chars())
                texts.append(_in_reading_order(page, layer))
                if sum(map(str.isalpha, texts[-1][:1000])) < _MAX_LETTERS_ON_A_SCAN:
                    scans += _is_mostly_image(page)
    if 2 * scans > len(texts) or not any(map(str.strip, texts)):
        raise HemicycleError(
            "It is a scanned PDF: its pages are pictures, without text. "
            "Run text recognition (OCR) on it first."
            if scans
            else "It is a PDF without text. If it shows some, run text recognition (OCR) on it."
        )
    return [[line.strip() for line in text.splitlines() if line.strip()] for text in texts]


def _in_reading_order(page: pdfium.PdfPage, layer: pdfium.PdfTextPage) -> str:
    drawn: str = layer.get_text_range()
    text = drawn
    if len(text) != layer.count_chars():  # A place in the text must be that of its box.
        codes = (raw.FPDFText_GetUnicode(layer, at) for at in range(layer.count_chars()))
        text = "".join(chr(code) if 0 < code <= 0x10FFFF else " " for code in codes)
    if not _is_one_column(layer, text):
        lines = column_lines([*spans(_words(layer, text)), *_rules(page)])
        if lines:
            return "\n".join(lines)
    return drawn.translate(_LINE_BREAKS)


def _is_one_column(layer: pdfium.PdfTextPage, text: str) -> bool:
    """A quick look: no line stands beside another, and those sampled have no gap in them."""
    box, handle = raw.FPDFText_GetLooseCharBox, layer.raw
    first, last = raw.FS_RECTF(), raw.FS_RECTF()
    lines = []
    for number, line in enumerate(_LONG_LINE.finditer(text)):
        start, end = line.span()
        box(handle, start, first)
        box(handle, end - 1, last)
        lines.append(_span(first, last, end - start, first.bottom))
        if number % _SAMPLED_LINES == 0:
            gutter = GUTTER * lines[-1].height
            for space in _SPACE.finditer(text, start + _INDENT, end):
                box(handle, space.start() - 1, first)
                box(handle, space.end(), last)
                if abs(last.left - first.right) > gutter:
                    return False
    lines.sort(key=lambda line: line.bottom)
    return not any(
        upper.bottom < lower.top and distance(lower, upper) > 0 for lower, upper in pairwise(lines)
    )


def _words(layer: pdfium.PdfTextPage, text: str) -> Iterator[Span]:
    first, last, handle = raw.FS_RECTF(), raw.FS_RECTF(), layer.raw
    x, baseline = ctypes.c_double(), ctypes.c_double()
    for word in _WORD.finditer(text):
        raw.FPDFText_GetCharOrigin(handle, word.start(), x, baseline)
        raw.FPDFText_GetLooseCharBox(handle, word.start(), first)
        raw.FPDFText_GetLooseCharBox(handle, word.end() - 1, last)
        span = _span(first, last, len(word[0]), baseline.value)
        yield span._replace(text=word[0].translate(_LINE_BREAKS).rstrip(), drawn=word.start())


def _span(first: raw.FS_RECTF, last: raw.FS_RECTF, letters: int, bottom: float) -> Span:
    left, right = min(first.left, last.left), max(first.right, last.right)
    # Some fonts tell only each letter's own height, and a typewriter's spaces are wide.
    height = max(first.top - first.bottom, 2 * (right - left) / letters)
    return Span(left, bottom, right, bottom + height)


def _rules(page: pdfium.PdfPage) -> list[Span]:
    """They part the rows of a table, whose cells may look like columns."""
    paths = (Span(*path.get_bounds()) for path in page.get_objects([raw.FPDF_PAGEOBJ_PATH], 1))
    return [path for path in paths if path.height < 3 < path.right - path.left]


def _is_mostly_image(page: pdfium.PdfPage) -> bool:
    boxes = (image.get_bounds() for image in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]))
    covered = sum((right - left) * (top - bottom) for left, bottom, right, top in boxes)
    return bool(3 * covered > page.get_width() * page.get_height())


def _without_running_heads(pages: list[list[str]]) -> list[list[str]]:
    """A line that opens or closes several pages, whatever its numbers, is no part of the text."""
    edges = Counter(
        shape
        for lines in pages
        for shape in set(map(_shape, lines[:_EDGE_LINES] + lines[-_EDGE_LINES:]))
    )
    inner = Counter(_shape(line) for lines in pages for line in lines[_EDGE_LINES:-_EDGE_LINES])
    needed = max(2, min(_MIN_REPEATS, len(pages)))

    def is_running(line: str) -> bool:
        shape = _shape(line)
        # The end of a sentence, such as "werden.", may well recur.
        is_prose = line[0].islower() and line.endswith((".", ","))
        return edges[shape] >= needed and edges[shape] > inner[shape] and not is_prose

    def body(lines: list[str]) -> list[str]:
        start, end = 0, len(lines)
        while start < min(end, _EDGE_LINES) and is_running(lines[start]):
            start += 1
        while end > max(start, len(lines) - _EDGE_LINES) and is_running(lines[end - 1]):
            end -= 1
        return lines[start:end]

    bodies = list(map(body, pages))
    return bodies if any(bodies) else pages


def _shape(line: str) -> str:
    return re.sub(r"\d+", "0", line)
