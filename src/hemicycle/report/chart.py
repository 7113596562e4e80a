"""A chart that can be printed as it is: a Vega-Lite plot with its title, legend and source."""

import re
import textwrap
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from html import escape
from typing import Any, Literal

import polars as pl

from hemicycle.report.tables import spreadsheet_csv
from hemicycle.text.translator import Translator, sentences

Spec = dict[str, Any]
Size = Literal["wide", "narrow"]

WIDE, NARROW = 640, 340
TEXT, MUTED = "#1a1a1a", "#555555"
KEYS = "\u2063"
"""Vega passes on only a mark's description, so its keys follow there after this invisible sign."""

_LETTER = 0.52  # The mean width of a letter in running text, in font sizes.
_NO_BREAK = "\xa0"
_UNPRINTABLE = re.compile(f"[\x00-\x1f\x7f-\x9f\ue000-\uf8ff\ufffc-\uffff{KEYS}]")


@dataclass(frozen=True)
class Chart:
    t: Translator
    title: str
    plot: Callable[[int], Spec]
    """Given the width in pixels."""
    data: pl.DataFrame
    """The numbers that are drawn, under headers for the reader."""
    subtitle: str = ""
    legend: Sequence[str] = ()
    note: str = ""
    """How to read it, and what it leaves out."""
    source: str = ""

    def svg(self, size: Size = "wide") -> str:
        """A mark that stands for texts has an `aria-label`, and its keys as JSON in `data-keys`."""
        import vl_convert

        width = WIDE if size == "wide" else NARROW
        footer = [*wrapped(self.note, width, 11), *wrapped(self.source, width, 11)]
        below = {"text": footer, "orient": "bottom", "fontSize": 11, "fontWeight": "normal"}
        spec = {
            "title": self._heading(width),
            "vconcat": [
                {"vconcat": [self.plot(width)], "title": _title(**below, color=MUTED, offset=10)}
            ],
            "config": self._config(),
            "padding": 8,
        }
        drawn = vl_convert.vegalite_to_svg(spec, allowed_base_urls=[])
        label = escape(printable(f"{self.title}. {self.subtitle}"))
        drawn = drawn.replace(KEYS, '" data-keys="')
        return drawn.replace("<svg ", f'<svg role="graphics-document" aria-label="{label}" ', 1)

    def png(self, size: Size = "wide") -> bytes:
        return as_png(self.svg(size))

    def pdf(self, size: Size = "wide") -> bytes:
        return as_pdf(self.svg(size))

    def csv(self) -> bytes:
        """For Datawrapper or a spreadsheet."""
        return spreadsheet_csv(self.data, self.t)

    def altair(self) -> Any:  # noqa: ANN401
        """One view without the source, so that it can be changed and combined with others."""
        import altair

        spec = self.plot(WIDE) | {"title": self._heading(WIDE, self.note)}
        # Altair combines no charts that have a configuration.
        spec |= {} if self.t.locale == "en" else {"config": self._config()}
        kind = altair.FacetChart if "facet" in spec else altair.LayerChart
        return kind.from_dict(spec)

    def _heading(self, width: int, note: str = "") -> Spec:
        # A legend's entry stays on one line.
        legend = f"{_NO_BREAK * 3} ".join(own.replace(" ", _NO_BREAK) for own in self.legend)
        parts = (sentences([self.subtitle, note]), legend)
        lines = [line for own in parts for line in wrapped(own, width, 12)]
        return _title(
            text=wrapped(self.title, width, 17),
            subtitle=lines,
            fontSize=16,
            color=TEXT,
            subtitleFontSize=12,
            subtitleLineHeight=17,
            subtitleColor=MUTED,
            subtitlePadding=6,
            offset=12,
        )

    def _config(self) -> Spec:
        signs = {"decimal": "decimal", "thousands": "group", "minus": "minusSign"}
        number = {ours: self.t.symbols[babels] for ours, babels in signs.items()}
        return {"locale": {"number": number | {"grouping": [3], "currency": ["", ""]}}}


def as_png(svg: str) -> bytes:
    import vl_convert

    return vl_convert.svg_to_png(svg, scale=3)


def as_pdf(svg: str) -> bytes:
    import vl_convert

    return vl_convert.svg_to_pdf(svg)


def printable(text: str) -> str:
    """Without the characters that XML forbids, or that a font shows as a box or question mark."""
    return _UNPRINTABLE.sub(" ", text)


def wrapped(text: str, width: float, font_size: int) -> list[str]:
    letters = int(width / (_LETTER * font_size))
    return textwrap.wrap(printable(text), letters, break_on_hyphens=False)


def _title(**properties: object) -> Spec:
    return {"anchor": "start", "frame": "bounds", **properties}
