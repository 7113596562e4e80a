"""Who applauded and who heckled, from the stenographers' comments."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cache, lru_cache

from hemicycle.parties import PartySystem

WHOLE_HOUSE = "*"

_EVENT_BREAK = re.compile(r"\s*[–—]\s*|\s+-\s*|-\s+|\)\s*\(")
_MEMBERS_GROUP = re.compile(r"\[[^\[\]]*\]?|\S+\]")
_ADDRESSEE = re.compile(r",? (?:an|zu[mr]?) [^,]* gewandt")
_INTERJECTION = re.compile(r"\[([^\[\]]+)\]?(?:,[^\[\]]*)?\s*$")
_KINDS = (
    r"(?P<applause>Beifall)"
    r"|(?P<heckling>Zurufe?|Gegenrufe?|Lachen|Widerspruch)"
    r"|(?P<other>Heiterkeit|Unruhe|erheb\w+)"
    r"|(?P<house>(?:ganzen|gesamten) Hause?|allen Fraktionen)"
)
_STAGE_DIRECTION = r"Abg\.|Abgeordnete\b|D(?:er|ie) Redner|Glocke|Unterbrechung|Zustimmung"
_COMMENT = re.compile(
    rf"\((?:\w+ (?:und )?)?(?:{_KINDS}|{_STAGE_DIRECTION})(?:[^)]*|.*\)\W?)"
    r"|\([^:()]+(?:\]|\([^:()]+\))[^:()]*:(?:[^)]*|.*\)\W?)"
)


def is_comment(paragraph: str) -> bool:
    """Whether all of it is a reaction or a member's heckle, in the stenographers' brackets."""
    return bool(_COMMENT.fullmatch(paragraph))


@dataclass(slots=True)
class Reactions:
    """The number of reactions by party key."""

    applause: dict[str, int] = field(default_factory=dict)
    heckling: dict[str, int] = field(default_factory=dict)

    def add(self, other: "Reactions") -> None:
        for key, times in other.applause.items():  # Counters are slow to make and to update.
            self.applause[key] = self.applause.get(key, 0) + times
        for key, times in other.heckling.items():
            self.heckling[key] = self.heckling.get(key, 0) + times


class CommentReader:
    def __init__(self, system: PartySystem) -> None:
        self._key_of = cache(system.key_of)
        self._event = lru_cache(20_000)(self._read_event)  # Far fewer differ than of the comments.
        names = sorted((n for party in system.parties for n in party.names), key=len, reverse=True)
        self._group = re.compile(rf"\b(?:{'|'.join(map(re.escape, names))})\b", re.IGNORECASE)
        self._round_group = re.compile(rf"(?<= )\(({self._group.pattern})\)", re.IGNORECASE)
        self._term = re.compile(rf"{_KINDS}|(?P<group>(?i:{self._group.pattern}))")

    def read(self, comment: str) -> Reactions:
        """A group's applause counts, whole or in part; one member's does not. Any heckle does."""
        reactions = Reactions()
        quoting = False
        if "(" in comment[1:]:  # A member's group belongs in square brackets.
            comment = self._round_group.sub(r"[\1]", comment)
        for event in _EVENT_BREAK.split(comment.strip("()[ ")):
            head, colon, _ = event.partition(":")
            # A dash inside a heckle starts no new event. Only heckles end like sentences.
            if quoting and not colon and event.endswith(("!", "?", ".", "…", "“")):
                continue
            quoting = quoting or bool(colon)
            reactions.add(self._event(head, bool(colon)))
        return reactions

    def _read_event(self, head: str, is_quoted: bool) -> Reactions:
        head = _ADDRESSEE.sub("", head)
        named = self._named_groups(_MEMBERS_GROUP.sub(" ", head))
        if is_quoted and (speaker := _INTERJECTION.search(head)):
            named["heckling"] |= self._keys(speaker[1])
        elif "heckling" in named and "applause" not in named:
            named["heckling"] |= self._keys(head)
        return Reactions(dict.fromkeys(named["applause"], 1), dict.fromkeys(named["heckling"], 1))

    def _keys(self, text: str) -> set[str]:
        return {key for name in self._group.findall(text) if (key := self._key_of(name))}

    def _named_groups(self, event: str) -> defaultdict[str, set[str]]:
        """The groups after each kind of reaction; `Lachen und Beifall bei X` gives X both."""
        named: defaultdict[str, set[str]] = defaultdict(set)
        kinds: list[set[str]] = []
        answered = False
        for term in self._term.finditer(event):
            if term.lastgroup in ("group", "house"):
                for groups in kinds:
                    groups.add(self._key_of(term[0]) or WHOLE_HOUSE)
                answered = True
            else:
                kinds = [*([] if answered else kinds), named[str(term.lastgroup)]]
                answered = False
        return named
