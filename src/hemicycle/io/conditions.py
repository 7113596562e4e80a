"""A condition on a column, such as "year >= 2013" or "party in SPD,AfD". No code is run."""

import operator
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date

import polars as pl

from hemicycle.errors import HemicycleError
from hemicycle.io.columns import DATE, TRUTHS, ColumnSpec, as_numbers, filled
from hemicycle.io.dates import DateOrder, as_dates
from hemicycle.io.names import name_keys

_QUOTED = r"""(?:"[^"]*"|'[^']*'|`[^`]*`|[“„][^“”]*[“”]|[‘‚][^‘’]*[‘’])"""
_NAME = rf"""{_QUOTED}|[^=<>!~&|"'`()]+?"""
_OPERATOR = (
    r"\s*(?:[=!~<>]=|<>|[=<>≥≤≠]|%in%)"
    r"|\s+(?:(?:not\s+)?(?:in|contains)\b|is\s+(?:not\s+)?(?:missing|null|na)\b)"
)
_VALUE = rf"""{_QUOTED}|[^,=<>&|"'`“„‘‚\s][^,=<>&|]*?"""
_CONDITION = re.compile(rf"\s*({_NAME})({_OPERATOR})\s*(.*?)\s*", re.IGNORECASE | re.DOTALL)
_JOINT = re.compile(
    rf"{_QUOTED}|(\s+(?:and|or)\s+|\s*(?:&&?|\|\|?)\s*)(?=(?:{_NAME})(?:{_OPERATOR}))",
    re.IGNORECASE,
)
_SPELLINGS = {
    "==": "=", "~=": "!=", "<>": "!=", "≠": "!=", "≥": ">=", "≤": "<=", "%in%": "in",
    "is null": "is missing", "is na": "is missing",
    "is not null": "is not missing", "is not na": "is not missing",
}  # fmt: skip
_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_NEGATIONS = ("!=", "not in", "not contains", "is not missing")
_NUMBER = r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?"
_DAY = r"\d{4}-\d\d?-\d\d?|\d\d?\.\d\d?\.\d{4}"
_YEAR = ColumnSpec(("year", "jahr"))


class ConditionError(HemicycleError):
    """It would come again, so the work so far is of no use."""


@dataclass(frozen=True)
class Condition:
    column: str
    relation: str
    values: tuple[str, ...]

    def __str__(self) -> str:
        def written(word: str) -> str:
            if re.fullmatch(r"[\w./+-]+", word):
                return word
            return f"'{word}'" if '"' in word else f'"{word}"'

        values = ", ".join(map(written, self.values))
        return f"{written(self.column)} {self.relation} {values}".strip()

    @property
    def is_negated(self) -> bool:
        return self.relation in _NEGATIONS

    def source(self, columns: list[str]) -> ColumnSpec | None:
        """A table that has only dates has years too."""
        own = ColumnSpec((self.column,))
        if own.candidates(columns):
            return own
        return DATE if _YEAR.candidates([self.column]) and DATE.candidates(columns) else None

    def matches(
        self, cells: pl.Series, is_kept: pl.Series, order: DateOrder | None
    ) -> list[pl.Series]:
        """For each value, the rows that have it, or that lie on the right side of it.

        The rows that are no longer kept need not be numbers or dates.
        """
        is_dated = cells.dtype in (pl.Date, pl.Datetime) or bool(DATE.candidates([cells.name]))
        if not self.values:
            text = filled(cells).str.to_lowercase()
            return [text.is_null() | text.is_in(["na", "nan", "n/a", "null"])]
        if "contains" in self.relation:
            keys = name_keys(cells.cast(pl.String))
            return [keys.str.contains(_key(value), literal=True) for value in self.values]
        remaining = cells.zip_with(is_kept, cells.clear(len(cells)))
        try:
            return [
                self._on_dates(as_dates(remaining, order), value)
                if _is_time(value, is_dated)
                else self._on_values(cells, remaining, value)
                for value in self.values
            ]
        except HemicycleError as error:  # A row's number counts only within its batch.
            cause = re.sub(r", row \d+", "", str(error), count=1)
            raise ConditionError(f"Cannot tell whether {self}. {cause}") from error

    def _on_dates(self, days: pl.Series, value: str) -> pl.Series:
        """A year or a month stands for all of its days."""
        first, last = _period(value)
        if self.relation in _ORDERS:
            end = last if self.relation in (">", "<=") else first
            return pl.Series(_ORDERS[self.relation](days, end))
        return days.is_between(first, last)

    def _on_values(self, cells: pl.Series, remaining: pl.Series, value: str) -> pl.Series:
        if self.relation in _ORDERS:
            compare, numbers = _ORDERS[self.relation], as_numbers(remaining)
            found = pl.Series(compare(numbers, float(value)))
            differs = found != compare(numbers * 1000, float(value))
            is_unclear = _may_have_thousands(remaining) & differs
            for cell in remaining.filter(is_unclear.fill_null(False)).head(1):
                raise HemicycleError(f"{cell!r} may have thousands or decimals.")
            return found
        if cells.dtype == pl.Boolean and value.lower() in TRUTHS:
            return cells == TRUTHS[value.lower()]
        text = filled(cells)
        found = name_keys(text) == _key(value)
        # 2021.0 is 2021, but long ids differ in digits that a float does not have.
        if re.fullmatch(_NUMBER, value) and abs(float(value)) < 2**53:
            numbers = text.str.replace(",", ".").cast(pl.Float64, strict=False)
            found |= (numbers == float(value)).fill_null(False)
        return found


def parse_conditions(text: str) -> list[Condition]:
    """Several may be joined by "and"."""
    return [_parse(part, text) for part in _split(text)]


def _split(text: str) -> Iterator[str]:
    start = 0
    for joint in _JOINT.finditer(text):
        if joint[1] and _CONDITION.fullmatch(text[start : joint.start()]):
            if joint[1].strip().lower() not in ("and", "&", "&&"):
                raise ConditionError(
                    f"`where=` knows no 'or', as in {text!r}. List a column's values instead: "
                    "party in SPD,AfD."
                )
            yield text[start : joint.start()]
            start = joint.end()
    yield text[start:]


def _parse(part: str, whole: str) -> Condition:
    unclear = ConditionError(
        f"`where=` cannot read {whole!r}. Write a column, one of = != < <= > >= in contains, and a "
        "value, such as year >= 2013 or party in SPD,AfD. Put quotation marks around a value that "
        "has one of , = < > &."
    )
    if not (found := _CONDITION.fullmatch(part)):
        raise unclear
    relation = " ".join(found[2].lower().split())
    relation, listed = _SPELLINGS.get(relation, relation), found[3]
    if relation.endswith("in"):
        listed = re.sub(r"(?s)^c?\((.*)\)$|^\[(.*)\]$|^\{(.*)\}$", r"\1\2\3", listed)
    values, rest = [], listed.strip()
    while value := re.match(rf"({_VALUE})\s*(?:,\s*|$)", rest):
        values.append(_unquoted(value[1]))
        rest = rest[value.end() :]
    if rest or bool(values) == relation.endswith("missing") or not all(map(_key, values)):
        raise unclear
    if relation in _ORDERS:
        bound = re.sub(r"^([+-]?\d+),(\d{1,2})$", r"\1.\2", ",".join(values))
        if not (re.fullmatch(_NUMBER, bound) or _is_time(bound, is_dated=True)):
            raise ConditionError(
                f"In {whole!r}, {relation} needs one number, or a date such as 2021-09-26."
            )
        values = [bound]
    return Condition(_unquoted(found[1].strip()), relation, tuple(values))


def _may_have_thousands(cells: pl.Series) -> pl.Series:
    """A point is a decimal one, unless the column looks German: 950 beside 1.200, and no 1.5."""
    text = filled(cells)
    has_point = text.str.contains(r"^[1-9]\d{0,2}\.\d{3}$")
    is_german = (
        text.str.contains(r"^\d{3}$").any()
        and (has_point == text.str.contains(".", literal=True)).all()
    )
    return text.str.contains(r"^[1-9]\d{0,2},\d{3}$") | (has_point & is_german)


def _unquoted(word: str) -> str:
    return word[1:-1] if re.fullmatch(_QUOTED, word) else word


def _key(value: str) -> str:
    return str(name_keys(pl.Series([value])).item() or "")


def _is_time(value: str, is_dated: bool) -> bool:
    is_month = re.fullmatch(r"\d{4}-(0[1-9]|1[0-2])", value)
    is_year = re.fullmatch(r"[12]\d{3}", value)
    return bool(re.fullmatch(_DAY, value) or (is_dated and (is_month or is_year)))


def _period(value: str) -> tuple[date, date]:
    length, start = {4: ("1y", "-01-01"), 7: ("1mo", "-01")}.get(len(value), ("1d", ""))
    first = as_dates(pl.Series("where", [value + start]))
    return first.item(), first.dt.offset_by(length).dt.offset_by("-1d").item()
