"""Tell the typesetter's hyphens at the ends of lines from the author's."""

import re

LINE_END_HYPHEN = r"[-\u2010\u00ad¬][ \t]*[\r\n\f\u2028]\s*|\u00ad "

_BROKEN = re.compile(rf"\b(\w+[*:/]?)(?:{LINE_END_HYPHEN})(?=(\w+)(.{{0,30}}))")
# Polish, Portuguese and Czech repeat the author's hyphen on the next line.
_REPEATED = re.compile(r"-(?<=[^\W\d]-)[ \t]*\r?\n(?=-[^\W\dA-ZÄÖÜ])")

# After a suspended hyphen, as in "Haus- und Hofkosten". In other languages, some are syllables.
_CONJUNCTION = re.compile(
    r"(und|oder|bzw|beziehungsweise|sowie|bis|als|wie|noch|statt|sondern|and|och|eller|sekä|vagy)\b"
    r"|u\.|(or|to) \w+-"
)
_CONJUNCTIONS_OF = {
    "en": ("nl", "af"),
    "of": ("nl", "af"),
    "og": ("da", "no", "nb", "nn", "is"),
    "ja": ("fi", "et"),
    "tai": ("fi",),
    "és": ("hu",),
}
_SYLLABLES_OF = {"wie": "pl", "als": "ca"}
_ENDS_LIKE_CONJUNCTION = re.compile(r"(so|irgend)wie|dennoch|(an|\w*werk)statt|kürbis|thousand")

_COLOUR = "(rot|grün|schwarz|gelb|blau)"
_ADJECTIVE = r"(\w{3,}(isch|lich)|deutsch|baden|nordrhein|rheinland|schleswig)"
# Common compounds in lower case. No rule tells the others from broken words.
_COMPOUND = re.compile(
    rf"({_COLOUR}-{_COLOUR}|{_ADJECTIVE}-\w{{3,}}isch)(e[mnrs]?)?|sozial-öko\w+"
    r"|self-\w{5,}|well-(known|being|paid)|\w{3,}-(based|owned|term|income)|peut-être|\w+-mêmes?"
)
_LONGEST_ACRONYM = 4


def join_hyphenated(text: str) -> str:
    """Whereas "Ver-mögen" is one word, "EU-Staaten" and "Aus- und Umbau" keep their hyphen."""
    compounds = set(re.findall(r"\b(?=(\w+-\w+))", text.lower()))

    def joined(found: re.Match[str]) -> str:
        first, second, rest = found.groups()
        if _is_suspended(
            first, second, rest, text[max(0, found.start() - 200) : found.end() + 200]
        ):
            return f"{first}- "
        is_soft = "\u00ad" in found[0]
        return first if is_soft or _is_one_word(first, second, compounds) else f"{first}-"

    return _BROKEN.sub(joined, _REPEATED.sub("", text))


def _is_suspended(first: str, second: str, rest: str, context: str) -> bool:
    if second in _CONJUNCTIONS_OF:
        return _language(context) in _CONJUNCTIONS_OF[second]
    if second in _SYLLABLES_OF and _language(context) == _SYLLABLES_OF[second]:
        return False
    is_word = _ENDS_LIKE_CONJUNCTION.fullmatch((first + second).lower())
    return bool(_CONJUNCTION.match((second + rest).lower())) and not is_word


def _language(context: str) -> str:
    from py3langid import classify  # Takes half a second.

    return str(classify(context)[0])


def _is_one_word(first: str, second: str, compounds: set[str]) -> bool:
    hyphenated = f"{first}-{second}".lower()
    if hyphenated in compounds or _COMPOUND.fullmatch(hyphenated):
        return False
    if first[-1].isdigit() or second[0].isdigit():
        return False
    if first[-1].isupper():
        return second.isupper() and len(first) > _LONGEST_ACRONYM
    return not second[0].isupper()
