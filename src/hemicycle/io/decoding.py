"""Bytes as text. chardet names a file's encoding, which must then hold for all of it."""

import codecs
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import wraps
from typing import ParamSpec, Self, TypeVar, cast

import chardet

from hemicycle.errors import HemicycleError

P = ParamSpec("P")
T = TypeVar("T")

named_encoding: ContextVar[str | None] = ContextVar("encoding", default=None)

USUAL_CODE_PAGE = "cp1252"

_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
_ASIAN = ("cp932", "euc_jis_2004", "gb18030", "big5hkscs", "cp949")
# Among all that chardet knows, a short German text would pass for something rare.
_CANDIDATES = (
    *_UNICODE, *_ASIAN, *(f"cp{page}" for page in (*range(1250, 1258), 850, 866, 874)),
    "ascii", "iso8859-1", "iso8859-2", "iso8859-5", "iso8859-7", "koi8-r", "koi8-u", "mac-roman",
)  # fmt: skip
_MAX_RUNS_CUT = 200
# In even steps, which UTF-16 survives.
_LONG_ASCII = re.compile(rb"(?<![\0-\x7f])([\0-\x7f]{24})(?:[\0-\x7f]{16}(?=[\0-\x7f]{12}))++")
# What UTF-8 looks like in a code page, and no language does: "fÃ¼r", "â€ž", "Ð½Ð°Ð´".
_GARBLED = re.compile(
    rb"[\xc3-\xef][\x80-\xbf](?:(?<=[a-z][\xc3-\xc5].)|(?<=\xc3.)[a-z]{2}|(?<=\xe2\x80)[\x90-\xa6]"
    rb"|(?:[\xce-\xd1\xd7-\xd9][\x80-\xbf]){3}|[\x80-\xbf](?:[\xe0-\xe9][\x80-\xbf]{2}){2}"
    rb"|(?<=^\xef\xbb)\xbf)"
)


@dataclass(frozen=True)
class Encoding:
    name: str
    is_guess: bool = False
    """A code page takes any bytes, so a wrong guess would raise no error."""

    @classmethod
    def of(cls, content: bytes) -> Self:
        """A name that the user gave holds for the files that are not Unicode."""
        # chardet judges by the beginning, where long runs of ASCII would tell it nothing.
        sample = (
            content if content.isascii() else _LONG_ASCII.sub(rb"\1", content, count=_MAX_RUNS_CUT)
        )
        found = chardet.detect(
            sample, include_encodings=_CANDIDATES, prefer_superset=True, compat_names=False
        )
        if (name := found["encoding"]) is None:
            raise HemicycleError(
                f"It is not text, but of the type {found['mime_type']}. Check its name's ending."
            )
        if name in _UNICODE:
            return cls(name)
        named = named_encoding.get()
        return cls(named or name, is_guess=not named and name not in _ASIAN)

    def decode(self, content: bytes, first_line: int = 1) -> str:
        garbled = self.is_guess and _GARBLED.search(content)
        try:
            text = content.decode("utf-8" if garbled else self.name)
        except UnicodeDecodeError as error:
            line = first_line + content.count(b"\n", 0, error.start)
            raise HemicycleError(
                f"Line {line:,} has the byte 0x{error.object[error.start]:02X}, which is not "
                f"{'utf-8' if garbled else self.name}. Correct the line, or name the file's "
                "encoding with `encoding=`."
            ) from error
        if garbled:
            line = first_line + content.count(b"\n", 0, garbled.start())
            raise HemicycleError(
                f"Line {line:,} is utf-8, but earlier lines are {self.name}. Save the file in one "
                "encoding, or name it with `encoding=`."
            )
        return text


def decode(content: bytes) -> str:
    """A whole file."""
    return Encoding.of(content).decode(content)


@contextmanager
def reading_in(encoding: str | None) -> Iterator[None]:
    try:
        b"a".decode(encoding or "utf-8", "ignore")
    except (LookupError, ValueError):
        raise HemicycleError(
            f"`encoding=` takes a name such as cp1252, cp1251 or mac-roman, not {encoding!r}."
        ) from None
    token = named_encoding.set(codecs.lookup(encoding).name if encoding else named_encoding.get())
    try:
        yield
    finally:
        named_encoding.reset(token)


def takes_encoding(workflow: Callable[P, T]) -> Callable[P, T]:
    """Let the workflow's `encoding` argument hold for every file that it reads."""

    @wraps(workflow)
    def run(*args: P.args, **kwargs: P.kwargs) -> T:
        with reading_in(cast("str | None", kwargs.get("encoding"))):
            return workflow(*args, **kwargs)

    return run
