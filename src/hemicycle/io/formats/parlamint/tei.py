"""The TEI form: sittings, and the lists of persons and organisations that they point to."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from lxml import etree

from hemicycle.errors import HemicycleError
from hemicycle.io.formats.parlamint.turns import (
    Person,
    SittingHeader,
    Turn,
    language_code,
    spoken_words,
)
from hemicycle.io.xml import Element, text_of

TEI = "{http://www.tei-c.org/ns/1.0}"
ID, _LANGUAGE = (f"{{http://www.w3.org/XML/1998/namespace}}{name}" for name in ("id", "lang"))

_STAGE_NOTES = [TEI + tag for tag in ("note", "kinesic", "vocal", "incident", "gap")]
_TOKENS = TEI + "w", TEI + "pc"
# A parliamentary group goes before a party. Release 2.1 calls it a political group.
_PARTY_ROLES = ("parliamentaryGroup", "politicalGroup"), ("politicalParty",)


class _Organisation(NamedTuple):
    role: str | None
    name: str


class Participants:
    """The persons and organisations of one corpus."""

    def __init__(self) -> None:
        self._persons: dict[str, Element] = {}
        self._organisations: dict[str, _Organisation] = {}
        self._relations: list[dict[str, str]] = []

    @property
    def is_complete(self) -> bool:
        return bool(self._persons and self._organisations)

    def add(self, root: Element) -> None:
        self._persons |= {f"#{own.get(ID)}": own for own in root.iter(TEI + "person")}
        for org in root.iter(TEI + "org"):
            names = [n for n in org.findall(TEI + "orgName") if n.get("full") in ("abb", "init")]
            own_id = org.get(ID, "")
            name = text_of(_in_own_language(names)[-1]) if names else own_id.rpartition(".")[2]
            self._organisations[f"#{own_id}"] = _Organisation(org.get("role"), name)
        self._relations += [dict(own.items()) for own in root.iter(TEI + "relation")]

    def speaker(self, who: str | None, day: str) -> Person:
        if who not in self._persons:
            return Person(who and who.removeprefix("#"))
        person = self._persons[who]
        affiliations = [own for own in person.findall(TEI + "affiliation") if _holds(own, day)]
        roles = {own.get("role") for own in affiliations}
        references = {own.get("ref", "") for own in affiliations}
        joined = [self._organisations[own] for own in references & self._organisations.keys()]
        groups, parties = ([o.name for o in joined if o.role in kind] for kind in _PARTY_ROLES)
        names = person.findall(TEI + "persName")
        names = [own for own in names if _holds(own, day)] or names
        return Person(
            person.get(ID),
            _surname_first(_in_own_language(names)[0]) if names else None,
            tuple(groups or parties),
            is_member="MP" in roles or any(own.role == "parliament" for own in joined),
            is_minister="minister" in roles,
            status=self._status(references, day),
        )

    def _status(self, references: set[str], day: str) -> str | None:
        for status, side in (("coalition", "mutual"), ("opposition", "active")):
            for relation in self._relations:
                is_named = not references.isdisjoint(relation.get(side, "").split())
                if is_named and relation.get("name") == status and _holds(relation, day):
                    return status
        return None


class _Utterance(NamedTuple):
    kind: str
    who: str | None
    language: str | None


@dataclass(frozen=True)
class TeiSitting:
    header: SittingHeader
    utterances: dict[str, _Utterance]

    def turns(self, participants: Participants) -> dict[str, Turn]:
        speaking = {own.who for own in self.utterances.values()}
        speakers = {who: participants.speaker(who, self.header.date) for who in speaking}
        return {
            key: Turn(own.kind, speakers[own.who], own.language)
            for key, own in self.utterances.items()
        }


def read_sitting(root: Element) -> tuple[TeiSitting, dict[str, str]]:
    """And the words of each turn."""
    for element in root.iter(*_STAGE_NOTES, TEI + "seg"):
        element.tail = f" {element.tail or ''}"
    etree.strip_elements(root, *_STAGE_NOTES, with_tail=False)
    utterances, texts = {}, {}
    for number, u in enumerate(root.iter(TEI + "u"), 1):
        key, labels = u.get(ID) or f"{root.get(ID)}.u{number}", u.get("ana", "").split()
        kind = next((own for own in ("chair", "guest") if f"#{own}" in labels), "regular")
        languages = {language_code(_language(own)) for own in u.findall(TEI + "seg") or [u]}
        language = "mul" if len(languages) > 1 else languages.pop() or None
        utterances[key] = _Utterance(kind, u.get("who"), language)
        texts[key] = "" if kind == "chair" else spoken_words(_words(u))
    return TeiSitting(_header(root), utterances), texts


def _header(root: Element) -> SittingHeader:
    date = root.find(f"{TEI}teiHeader//{TEI}setting/{TEI}date")
    if date is None or not (day := date.get("when") or date.get("from")):
        raise HemicycleError("It lacks the date of the sitting.")
    meetings = root.findall(f"{TEI}teiHeader//{TEI}titleStmt/{TEI}meeting")
    # The text form has a meeting's number up to release 3.0, and its label after that.
    is_numbered = root.findtext(f"{TEI}teiHeader//{TEI}edition", "").startswith(("1", "2", "3"))

    def label(kind: str) -> str | None:
        if not (found := [own for own in meetings if f"#parla.{kind}" in own.get("ana", "")]):
            return None
        meeting = _in_own_language(found)[0]
        return (is_numbered and meeting.get("n")) or text_of(meeting) or meeting.get("n")

    sitting = label("sitting") or label("meeting") or label("session")
    return SittingHeader(day[:10], label("term"), sitting, label("agenda"))


def _words(u: Element) -> str:
    # In annotated files, a contraction holds the words that it stands for.
    tokens = [own for own in u.iter(*_TOKENS) if next(own.iterancestors(*_TOKENS), None) is None]
    if not tokens:
        return "".join(u.itertext())
    return "".join(
        " " * (own.get("join") not in ("left", "both") and not _joins_right(before))
        + ((own.text or "").strip() or "".join(map(text_of, own)))
        for before, own in zip([u, *tokens], tokens, strict=False)
    )


def _joins_right(token: Element) -> bool:
    return token.get("join") in ("right", "both")


def _holds(dated: Element | dict[str, str], day: str) -> bool:
    return dated.get("from", day)[:10] <= day <= dated.get("to", day)[:10]


def _language(element: Element) -> str:
    parent = element.getparent()
    return element.get(_LANGUAGE) or ("" if parent is None else _language(parent))


def _in_own_language(names: list[Element]) -> list[Element]:
    """Or else in the next best: transliterations and English come last."""

    def rank(name: Element) -> tuple[bool, bool, bool]:
        own, files = _language(name), _language(name.getroottree().getroot())
        return own != files, own == "en", own.endswith("-Latn")

    best = min(map(rank, names))
    return [name for name in names if rank(name) == best]


def _surname_first(name: Element) -> str:
    def joined(parts: Iterable[Element]) -> str:
        return " ".join(map(text_of, parts))

    patronyms = name.findall(f"{TEI}surname[@type='patronym']")
    surnames = name.iterchildren(TEI + "nameLink", TEI + "surname")
    family = joined(own for own in surnames if own not in patronyms)
    given = joined([*name.findall(TEI + "forename"), *patronyms])
    return ", ".join(filter(None, (family, given))) or text_of(name)
