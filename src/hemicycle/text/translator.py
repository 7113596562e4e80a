"""The wording of results in the reader's language, with its numbers, dates and plurals."""

import tomllib
from collections.abc import Iterable
from datetime import date
from functools import cache
from string import Formatter
from typing import Any, Literal

from hemicycle.records import refuse_unknown
from hemicycle.resources import RESOURCES
from hemicycle.translation import LANGUAGES

Locale = Literal["en", "de"]

_PATTERNS = {"": "#,##0.###", "signed": "+0.00;-0.00", "decimal": "0.00", "fine": "#,##0.000"}


class Translator(Formatter):
    """Fills in the entries of `resources/reports`. An entry with plural forms goes by `n`."""

    def __init__(self, locale: Locale) -> None:
        import babel

        self.locale = locale
        self._entries = tomllib.loads((RESOURCES / f"reports/{locale}.toml").read_text("utf-8"))
        self._babel = babel.Locale.parse(self._entries["babel"])
        self.symbols: dict[str, str] = self._babel.number_symbols["latn"]

    def __call__(self, key: str, /, **values: Any) -> str:  # noqa: ANN401
        table, name = key.split(".")
        entry = self._entries[table][name]
        if isinstance(entry, dict):
            entry = entry[self._babel.plural_form(values["n"])]
        return self.format(entry, **values)

    def names(self, table: str) -> dict[str, str]:
        """Such as those of the columns or the statuses."""
        return dict(self._entries[table])

    def language_name(self, code: str) -> str:
        return str(self._babel.languages.get(code, code))

    def format_field(self, value: Any, format_spec: str = "") -> str:  # noqa: ANN401
        """A date takes a CLDR skeleton, and a number "percent" or the name of a pattern."""
        from babel import dates, lists, numbers

        if isinstance(value, date):
            return dates.format_skeleton(format_spec or "yMMMMd", value, locale=self._babel)
        if isinstance(value, list):
            return lists.format_list(value, locale=self._babel)
        if isinstance(value, bool) or not isinstance(value, int | float):
            return str(value)
        if format_spec == "percent":
            return numbers.format_percent(value, locale=self._babel)
        # Adding zero keeps a value that rounds to zero from having a minus sign.
        rounded = round(value, 2 if format_spec in ("signed", "decimal") else 3) + 0
        return numbers.format_decimal(rounded, _PATTERNS[format_spec], self._babel)


@cache
def translator(locale: Locale) -> Translator:
    refuse_unknown([locale], LANGUAGES, "`locale=` knows no")
    return Translator(locale)


def sentences(parts: Iterable[str]) -> str:
    return " ".join(filter(None, parts))
