"""Dictionaries from LIWC and YAML files, and from mappings."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import zip_longest
from pathlib import Path
from typing import Any

import yaml

from hemicycle.errors import HemicycleError, warn
from hemicycle.io.decoding import decode
from hemicycle.io.files import require_existing
from hemicycle.text.word_lists import shortened

Key = tuple[str, ...]
Entries = Iterator[tuple[Key, list[str]]]


def read_dictionary(
    source: str | Path | Mapping[str, Any], levels: int | None = None
) -> dict[str, list[str]]:
    """Each key's entries. Nested keys are joined by dots, and merge below so many levels."""
    if levels is not None and levels < 1:
        raise HemicycleError("`levels=` takes 1 or more.")
    keys: dict[str, list[str]] = {}
    for key, entries in _nested(source, ()) if isinstance(source, Mapping) else _read(Path(source)):
        keys.setdefault(".".join(key[:levels]), []).extend(entries)
    if not any(keys.values()):
        raise HemicycleError("The dictionary has no entries.")
    return keys


def _read(path: Path) -> list[tuple[Key, list[str]]]:
    readers = {".dic": _liwc, ".dicx": _liwc_table, ".yml": _yaml, ".yaml": _yaml}
    require_existing(path := path.expanduser())
    if path.suffix.lower() not in readers or path.is_dir():
        raise HemicycleError(f"{path} is no dictionary. Name a {', '.join(readers)} file.")
    try:
        text = re.sub(r"\r\n?", "\n", decode(path.read_bytes())).lstrip("\ufeff").rstrip("\x1a")
        return list(readers[path.suffix.lower()](text))
    except HemicycleError as error:
        raise HemicycleError(f"{path}: {error}") from error


def _nested(value: object, key: Key) -> Entries:
    if isinstance(value, Mapping):
        for name, own in value.items():
            yield from _nested(own, (*key, str(name)))
    elif isinstance(value, str) and value.strip():
        yield key, [value.strip()]
    elif isinstance(value, Iterable) and not isinstance(value, str):
        if not (items := list(value)):
            yield key, []
        for item in items:
            yield from _nested(item, key)
    else:
        raise HemicycleError(f"The key {'.'.join(key)!r} has {value!r}, which is no word.")


def _yaml(text: str) -> Entries:
    """Through its nodes, so that "no" stays a word, and a key that is repeated loses nothing."""

    def entries(node: yaml.Node, key: Key) -> Entries:
        line = node.start_mark.line + 1
        if isinstance(node, yaml.MappingNode):
            for name, own in node.value:
                yield from entries(own, (*key, str(name.value).strip()))
        elif not key:
            raise HemicycleError(f"Line {line} belongs to no key. Write `key: [word, word]`.")
        elif isinstance(node, yaml.SequenceNode):
            yield from (pair for own in node.value for pair in entries(own, key))
        elif not (entry := " ".join(node.value.split())):
            raise HemicycleError(f"Line {line} has no entry. Put one that starts with # in quotes.")
        elif not getattr(node, "style", None) and (node.end_mark.line >= line or ", " in entry):
            raise HemicycleError(
                f"Line {line} runs several entries together. List them in brackets, or each on "
                "a line that starts with a hyphen and a space."
            )
        else:
            yield key, [entry]

    try:
        root = yaml.compose(text, yaml.BaseLoader)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        problem = f"Line {mark.line + 1} is" if mark else "This is"
        raise HemicycleError(
            f"{problem} not valid YAML: {getattr(error, 'problem', error)}. Indent with spaces, "
            'and put an entry that starts with * or ? in quotes, as in "*steuer".'
        ) from error
    yield from entries(root, ()) if root else ()


def _liwc(text: str) -> Entries:
    """Numbered categories between two lines of %, and then each entry with its numbers."""
    lines = [(n, line.rstrip()) for n, line in enumerate(text.split("\n"), 1) if line.strip()]
    marks = [at for at, (_, line) in enumerate(lines) if line.strip() == "%"]
    if len(marks) < 2:
        raise HemicycleError("A LIWC file lists its categories between two lines that have only %.")
    categories = _categories(lines[marks[0] + 1 : marks[1]])
    found: dict[Key, list[str]] = {key: [] for key in categories.values()}
    listed = [(n, line.strip()) for n, line in lines[marks[1] + 1 :]]
    # Only where tabs part the columns can an entry end in a number, as "hartz 4" does.
    has_tabs = all("\t" in line for _, line in listed)
    layout = r"(.+?)\s*\t(.*)" if has_tabs else r"(.+?)\s+((?:[\d<]|\([\d\s]+\)).*)"
    simplified, unknown = [], []
    for number, line in listed:
        if not (parts := re.fullmatch(layout, line)):
            raise HemicycleError(f"Line {number} gives {line[:60]!r} no number of a category.")
        written = " ".join(parts[1].strip('"').split())  # A spreadsheet may add the quotes.
        entry = " ".join(re.sub(r"\([\w\s*']+\)", " ", written).split())
        ids = re.findall(r"[^\s/,;]+", re.sub(r"\([\d\s]+\)", " ", parts[2]))
        if entry != written or re.search(r"[(<]", parts[2]):
            simplified.append(written)
        for own in () if "<" in parts[2] or not entry else ids:
            if own.isdecimal() and int(own) in categories:
                found[categories[int(own)]].append(entry)
            else:
                unknown.append(f"{entry} {own}")
    if simplified:
        warn(
            "LIWC's rules on neighbouring words are not applied. As in quanteda, what stands in "
            f"( ) is ignored, and an entry with < > is left out: {shortened(simplified, 5)}."
        )
    if unknown:
        warn(f"The dictionary does not define these entries' categories: {shortened(unknown, 5)}.")
    parents = {key[:-1] for key in found}
    yield from ((key, own) for key, own in found.items() if own or key not in parents)


def _categories(lines: list[tuple[int, str]]) -> dict[int, Key]:
    """One that is indented belongs to the last one above it that is indented less."""
    keys: dict[int, Key] = {}
    above: list[tuple[int, str]] = []
    for number, line in lines:
        if not (parts := re.fullmatch(r"(\s*)(\d+)\s+(.+)", line.expandtabs(4))):
            raise HemicycleError(f"Line {number} should have a category's number and its name.")
        if int(parts[2]) in keys:
            raise HemicycleError(f"Line {number} gives the number {parts[2]} to a second category.")
        # A single space only aligns the numbers.
        depth, name = len(parts[1]) // 2, parts[3]
        above = [*(own for own in above if own[0] < depth), (depth, " ".join(name.split()))]
        keys[int(parts[2])] = tuple(name for _, name in above)
    return keys


def _liwc_table(text: str) -> Entries:
    """LIWC-22's: a row for each entry, with an X in the column of each of its categories."""
    if not (header := re.search(r"(?im)^.*\bdicterm\b.*", text)):
        raise HemicycleError("A .dicx file needs the column DicTerm.")
    separator = max(",;\t", key=header[0].count)
    rows = csv.reader(io.StringIO(text[header.start() :]), delimiter=separator)
    names = [name.strip() for name in next(rows)]
    yield from (((name,), []) for name in names if name.lower() not in ("", "dicterm"))
    for row in rows:
        cells = list(zip_longest(names, map(str.strip, row), fillvalue=""))
        entry = next((cell for name, cell in cells if name.lower() == "dicterm"), "")
        for name, cell in cells:
            if name.lower() == "dicterm" or cell in ("", "0"):
                continue
            if cell.lower() not in ("x", "1") or not (name and entry):
                raise HemicycleError(
                    f"{entry!r} has {cell!r} under {name!r}. Mark a category with X: weights are "
                    "not read."
                )
            yield (name,), [entry]
