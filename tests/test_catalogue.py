"""The catalogues against the source: every message that a page can show has its German."""

import ast
import re
from functools import cache
from string import Formatter

import pytest

from hemicycle.errors import HemicycleError
from hemicycle.translation import LANGUAGES, catalogue, translate
from pages import ROOT

SOURCE = ROOT / "src" / "hemicycle"
SHOWN = re.compile(
    r"(analyses|api|io|scaling|scoring|text|topics|web)/|errors|records|parallel/(exec|super)"
)
NOT_SHOWN = re.compile(
    r"api/(calibration|datasets|distillation|enrichment|evaluation|reruns|sweeps|training)"
    r"|api/(validation|words)"
    r"|io/(frames|replication)|web/server"
    r"|scaling/(llm/|sklearn|methods/(ask_and|cgcot|lamp|summarise))"
    r"|scoring/(calibration|geometry|networks|outlets|verdicts)|topics/(dataset|networks|rile)"
)
# They describe an object to a programmer.
DESCRIBING = {"_overview", "__repr__", "__str__", "methods", "_documentation"}
NO_MESSAGES = (
    *("is not missing", "is not n"),
    *("a model of your own", "be bg bs", "Your archive.", "share of tokens", "the uncertain range"),
    *("the context model", "Die Löhne", "Column of"),
)
VALUE = "\0"


def strings_in(node):
    """With VALUE for each replacement field. Docstrings and classes' constants are left out."""
    match node:
        case ast.Expr(value=ast.Constant()):
            return
        case ast.FunctionDef(name=name) if name in DESCRIBING:
            return
        case ast.ClassDef(body=body):
            inside = [
                own for own in body if isinstance(own, ast.FunctionDef | ast.AsyncFunctionDef)
            ]
        case ast.Constant(value=str(text)):
            yield re.sub(r"\{\w+(:[^}]*)?\}", VALUE, text)
            return
        case ast.JoinedStr(values=values):
            yield "".join(v.value if isinstance(v, ast.Constant) else VALUE for v in values)
            inside = [v.value for v in values if isinstance(v, ast.FormattedValue)]
        case _:
            inside = ast.iter_child_nodes(node)
    for child in inside:
        yield from strings_in(child)


@cache
def strings():
    return [
        (path.relative_to(SOURCE).as_posix(), text.strip())
        for path in sorted(SOURCE.rglob("*.py"))
        for text in strings_in(ast.parse(path.read_text("utf-8")))
    ]


def is_sentence(text):
    return bool(re.search(rf"^[^a-z].* [a-z]{{2}}.*[.?][ {VALUE}]*$", text))


def is_message(text):
    """A sentence, or three words of one."""
    if "|" in text or text.startswith(NO_MESSAGES):
        return False
    is_prose = re.search(r"\b[A-Za-z]+ [a-z]+ [a-z]{2,}\b", text)
    return is_sentence(text) or bool(is_prose and re.search(r"\b(is|has|are|the|no|be|of)\b", text))


def has_entry(text, entries):
    """One entry, or one for each sentence. A part of a sentence must occur in an entry."""
    pattern = re.compile(".*".join(map(re.escape, text.split(VALUE))))
    if any(map(pattern.fullmatch if is_sentence(text) else pattern.search, entries)):
        return True
    if VALUE not in text and translate(text, "de") != text:
        return True
    first, *rest = re.split(rf"(?<=\.)(?:{VALUE}? |{VALUE})|^{VALUE} (?=[A-Z])", text, maxsplit=1)
    return bool(rest) and all(
        not re.search("[a-z]", part) or has_entry(part, entries) for part in (first, *rest)
    )


def test_every_message_has_its_german():
    entries = list(catalogue("de"))
    shown = [(f, text) for f, text in strings() if SHOWN.match(f) and not NOT_SHOWN.match(f)]
    messages = [(file, text) for file, text in shown if is_message(text)]
    assert len(messages) > 200
    missing = [
        f"{file}: {text.replace(VALUE, '{}')}"
        for file, text in messages
        if not has_entry(text, entries)
    ]
    assert not missing, "Add to resources/locales/de.po:\n" + "\n".join(missing)


def test_no_entry_outlives_its_message():
    source = set(re.findall(r"[A-Za-z_]+", " ".join(text for _, text in strings())))
    fixed = {entry: re.sub(r"\{.*?\}", " ", entry) for entry in catalogue("de")}
    assert [e for e, text in fixed.items() if set(re.findall(r"[A-Za-z_]+", text)) - source] == []
    assert set(catalogue("en")) <= set(fixed)


def fields(text):
    return {name for _, name, *_ in Formatter().parse(text) if name}


@pytest.mark.parametrize("language", LANGUAGES)
def test_placeholders_and_parameters_agree(language):
    for entry, wording in catalogue(language).items():
        assert wording, entry
        assert fields(wording) <= fields(entry), entry
        assert "cause" not in fields(wording), "An exception's text is not for a reader."
        assert set(HemicycleError(wording).parameters) <= set(HemicycleError(entry).parameters)
        assert not re.search(r"--[a-z]|`hemicycle\.", wording) or "--" in entry, entry


@pytest.mark.parametrize("language", LANGUAGES)
def test_no_entry_hides_another(language):
    """Each message, filled in, comes out as its own entry words it."""
    wordings, inner = catalogue(language), translate("empty", language)
    for entry in catalogue("de"):
        plain = entry.replace(":text}", "}")
        nested = re.findall(r"\{(\w+):text\}", entry)
        values = {name: f"<{name}>" for name in fields(entry)}
        message = plain.format_map(values | dict.fromkeys(nested, "empty"))
        expected = wordings.get(entry, plain).format_map(values | dict.fromkeys(nested, inner))
        assert translate(message, language) == expected
