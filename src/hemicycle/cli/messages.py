"""The library's messages, warnings and errors, on standard error and in the words of a command."""

import ast
import logging
import re
import shlex
import sys
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial

import rich_click as click

from hemicycle.api.frontend import (
    HemicycleError,
    HemicycleWarning,
    IncompleteWarning,
    log,
    respell,
    showing,
)

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_FUNCTION = re.compile(r"`hemicycle\.(\w+)(?:\((\w+)=\.\.\.\))?`")


def printable(text: str) -> str:
    """Without the characters that would steer the terminal."""
    return _CONTROL.sub(" ", text)


def spelled(message: str, command: click.Command) -> str:
    """With the command's flags in place of Python's parameters."""

    def as_command(found: re.Match[str]) -> str:
        return f"`hemicycle {found[1]}{f' {_flag(found[2])}' if found[2] else ''}`"

    members = command.commands.values() if isinstance(command, click.Group) else [command]
    flags = {option.name: option.opts[0] for own in members for option in own.params}
    return respell(_FUNCTION.sub(as_command, message), partial(_spell, flags))


def _flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def _spell(flags: dict[str, str], name: str, source: str) -> str:
    try:
        value = ast.literal_eval(source) if source else ""
    except (ValueError, SyntaxError):  # A text of the user's that only looks like a parameter.
        return f"`{name}={source}`"
    if name not in flags and "settings" in flags:
        return f"--set {name}={str(value).lower() if isinstance(value, bool) else value or '...'}"
    flag = flags.get(name, _flag(name))
    if value is True or value == "":
        return flag
    values = value if isinstance(value, list) else [value]
    return " ".join(f"{flag} {shlex.quote(str(own))}" for own in values)


class _Printer(logging.Handler):
    def __init__(self, command: click.Command) -> None:
        super().__init__()
        self._command = command

    def emit(self, record: logging.LogRecord) -> None:
        over_a_bar = "\r\x1b[K" * sys.stderr.isatty()
        sys.stderr.write(f"{over_a_bar}{printable(spelled(record.getMessage(), self._command))}\n")


@contextmanager
def reporting(command: click.Command) -> Iterator[None]:
    """Exits with 1 if part of the work failed, with 2 after a mistake, and with 130 at Ctrl-C."""
    failures: list[object] = []

    def show(message: Warning | str, category: type[Warning], *_: object, **__: object) -> None:
        if issubclass(category, IncompleteWarning):
            failures.append(message)  # For the end, where no table pushes them out of sight.
        else:
            log.warning(message)

    with ExitStack() as stack:
        stack.callback(log.setLevel, log.level)
        log.setLevel(logging.INFO)
        log.addHandler(printer := _Printer(command))
        stack.callback(log.removeHandler, printer)
        stack.enter_context(warnings.catch_warnings(action="always", category=HemicycleWarning))
        warnings.showwarning = show
        stack.enter_context(showing(sys.stderr.isatty()))
        try:
            yield
        except BrokenPipeError:  # click ends quietly.
            raise
        except (HemicycleError, OSError) as error:
            log.error(f"Error: {error}")
            sys.exit(2)
        except KeyboardInterrupt:
            sys.exit(130)
        for failure in failures:
            log.warning(failure)
    if failures:
        sys.exit(1)
