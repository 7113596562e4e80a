"""The axes, marks and colours that the charts share."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from hemicycle.parties import germany
from hemicycle.report.chart import KEYS, MUTED, TEXT, Spec, wrapped
from hemicycle.report.tables import labels_of
from hemicycle.text.translator import Translator

Row = dict[str, Any]
Span = tuple[float, float]

INK, GREY, FAINT, ADJUSTED = "#1f3a5f", "#7d8794", "#b9c0c9", "#b4500a"
SHAPES = (
    *("circle", "square", "diamond", "triangle-down", "cross", "triangle-right", "triangle-left"),
    "M0-1.3.35-.45 1.25-.4.55.2.8 1.1 0 .6-.8 1.1-.55.2-1.25-.4-.35-.45Z",  # A star,
    "M-1-1 1 1V-1L-1 1Z",  # a bow tie,
    "M-1-1H1L-1 1H1Z",  # an hourglass,
    "M-1.3-.5H1.3V.5H-1.3Z",  # and two bars.
    "M-.5-1.3H.5V1.3H-.5Z",
)
UNIT: Span = (-1, 1)

_AMERICAN = {"D": "#2166ac", "Democratic": "#2166ac", "R": "#d6604d", "Republican": "#d6604d"}


@dataclass(frozen=True)
class Axis:
    """Without a title it only places the marks. Calling it gives the encoding of a field."""

    span: Span
    pixels: float
    title: str | None = None
    style: Spec = field(default_factory=dict)

    def __call__(self, name: str) -> Spec:
        scale = {"domain": list(self.span), "nice": False, "zero": False}
        return {"field": name, "type": "quantitative", "scale": scale, "axis": self._guide()}

    def to_pixels(self, value: float) -> float:
        return (value - self.span[0]) / (self.span[1] - self.span[0]) * self.pixels

    def to_value(self, pixels: float) -> float:
        return self.span[0] + pixels / self.pixels * (self.span[1] - self.span[0])

    def _guide(self) -> Spec | None:
        if self.title is None:
            return None
        return {
            "title": wrapped(self.title, self.pixels, 12) or None,
            "titleFontSize": 12,
            "titleFontWeight": "normal",
            "titlePadding": 8,
            "labelFontSize": 11,
            "labelFlush": False,
            "tickCount": 5,
            "gridColor": "#e8eaed",
            **self.style,
        }


def padded(values: Iterable[float | None]) -> Span:
    known = [value for value in values if value is not None] or [0]
    margin = (max(known) - min(known)) * 0.05 or 1
    return min(known) - margin, max(known) + margin


def dimension_axis(t: Translator, dimension: str) -> str:
    own = labels_of(t, dimension)
    return t("chart.axis", label=own.label, below=own.poles[0], above=own.poles[1])


def layer(kind: str, rows: Sequence[Row] | str, encoding: Spec, **style: object) -> Spec:
    """In a panel, `rows` is the name of a field that selects some of the panel's rows."""
    source: Spec = (
        {"transform": [{"filter": f"datum.{rows}"}]}
        if isinstance(rows, str)
        else {"data": {"values": list(rows)}}
    )
    return {"mark": {"type": kind, "aria": False, **style}, "encoding": encoding, **source}


def keyed(marks: Spec) -> Spec:
    """The marks carry their rows' `keys` and `description`."""
    description = {"expr": f"datum.description + '{KEYS}' + datum.keys"}
    return marks | {"mark": marks["mark"] | {"aria": True, "description": description}}


def points(rows: Sequence[Row] | str, x: Spec, y: Spec, size: int = 75) -> Spec:
    """A row that is `vague` gets a small hollow point, which claims less."""
    return keyed(
        layer(
            "point",
            rows,
            {"x": x, "y": y},
            fill={"expr": "datum.vague ? 'white' : datum.colour"},
            stroke={"expr": f"datum.vague ? '{MUTED}' : 'black'"},
            size={
                "expr": f"datum.shape == 'triangle-up' ? 110 : datum.vague ? {size / 2} : {size}"
            },
            shape={"expr": "datum.shape || 'circle'"},
            strokeWidth=0.8,
            opacity=1,
        )
    )


def text(rows: Sequence[Row] | str, position: Spec, name: str = "label", **style: object) -> Spec:
    style = {"fontSize": 12, "color": TEXT} | style
    return layer("text", rows, position | {"text": {"field": name}}, **style)


def view(layers: Sequence[Spec], x: Axis, y: Axis) -> Spec:
    drawn = [own for own in layers if "data" not in own or own["data"]["values"]]
    size = {"width": x.pixels, "height": y.pixels}
    return size | {"view": {"stroke": None}, "layer": drawn or list(layers[:1])}


def colour_of(label: str) -> str:
    """A label such as "SPD 2021" has its party's."""
    name = label.rstrip("0123456789, ")
    party = germany().find(name)
    return party.colour if party else _AMERICAN.get(name, INK)
