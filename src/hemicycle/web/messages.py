"""The library's messages in the page's language, and in the words of its controls."""

import ast
from contextlib import suppress
from functools import partial
from typing import Annotated, Any, cast

from fastapi import Depends, Request
from fastapi.responses import JSONResponse
from pydantic import BaseModel

from hemicycle.api.analyses import Analysis, BusyError, NoSuchAnalysisError
from hemicycle.api.frontend import translate
from hemicycle.api.reports import Locale
from hemicycle.web.guard import language_of

CONTROLS = {
    "sheet": ("Sheet", "Tabellenblatt"),
    "text_column": ("Column of texts", "Textspalte"),
    "encoding": ("Encoding", "Zeichenkodierung"),
    "by": ("Group by", "Gruppieren nach"),
    "date_column": ("Column of dates", "Datumsspalte"),
    "date_order": ("Order in dates", "Reihenfolge im Datum"),
    "unit": ("Column of authors", "Autorenspalte"),
    "model": ("Model", "Modell"),
    "dimensions": ("Dimension", "Dimension"),
    "quotes": ("Quotations", "Zitate"),
    "min_political": ("Place them too", "Trotzdem einordnen"),
    "every": ("Period", "Zeitraum"),
    "reference": ("Against", "Bezugsgruppe"),
    "left": ("Known as left", "Steht sicher links"),
    "right": ("Known as right", "Steht sicher rechts"),
}
"""What the page calls each parameter, in English and German."""
_CHOICES = {"dmy": ("Day first", "Tag zuerst"), "mdy": ("Month first", "Monat zuerst")}
_QUOTED = ("“{}”", "„{}“")
_ELSEWHERE = ("{} (command line)", "{} (Kommandozeile)")
_STATUSES: dict[type, int] = {NoSuchAnalysisError: 404, BusyError: 409}
_MESSAGES = ("problem", "reason", "step")


class Problem(BaseModel):
    detail: str
    parameter: str | None = None
    """The one that the user can change to put it right."""


def locale_of(request: Request) -> Locale:
    return cast("Locale", language_of(request.headers))


ReaderLocale = Annotated[Locale, Depends(locale_of)]


def worded(message: str, locale: Locale) -> str:
    return translate(message, locale, partial(_spell, int(locale == "de")))


def problem_of(request: Request, error: Exception) -> Problem:
    detail = worded(str(error), locale_of(request))
    return Problem(detail=detail, parameter=getattr(error, "parameter", None))


def refusal(request: Request, error: Exception) -> JSONResponse:
    status = _STATUSES.get(type(error), 400)
    return JSONResponse(problem_of(request, error).model_dump(), status)


def for_reader(analysis: Analysis, locale: Locale) -> Analysis:
    """With the messages that it keeps translated."""

    def visit(value: Any, name: str = "") -> Any:  # noqa: ANN401
        if isinstance(value, dict):
            return {key: visit(own, key) for key, own in value.items()}
        if isinstance(value, tuple):
            return tuple(map(visit, value))
        return worded(value, locale) if value and name in _MESSAGES else value

    return Analysis.model_validate(visit(analysis.model_dump()))


def _spell(language: int, name: str, source: str) -> str:
    value = None
    with suppress(ValueError, SyntaxError):
        value = ast.literal_eval(source)
    if name not in CONTROLS:
        return _ELSEWHERE[language].format(f"{name}={source}" if source else name)
    control = CONTROLS[name][language]
    if isinstance(value, str):
        control += f": {_CHOICES[value][language] if value in _CHOICES else value}"
    return _QUOTED[language].format(control)
