"""One plenary protocol: follow who has the floor, and keep the main speaker's words."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date, datetime
from functools import cache, lru_cache

from lxml import etree

from hemicycle.errors import HemicycleError
from hemicycle.io.formats.bundestag.reactions import (
    WHOLE_HOUSE,
    CommentReader,
    Reactions,
    is_comment,
)
from hemicycle.io.xml import Element, parse_xml, text_of, tidy
from hemicycle.parties import PartySystem, germany

ROOT_TAG = "dbtplenarprotokoll"
NO_GROUP = "fraktionslos"

_CHAIR_LABEL = re.compile(r"(?:Vizep|Altersp|P)räsident(?:in)? (?:[A-ZÄÖÜ][\w.-]* ?){2,5}:")
_TITLES = re.compile(r"^(?:(?:Dr|Prof|h\. ?c|Ing|med|mult|habil)\.[- ]*(?:\([^)]*\) )?)+")
_SPEAKER_LABEL = re.compile(r"(?P<name>[^,(:]+)(?:\([^)]*\) ?)*(?:, (?P<role>[^:]+))?")
_WEEKDAYS = "Montag Dienstag Mittwoch Donnerstag Freitag Samstag Sonntag"
_MONTHS = "Januar Februar März April Mai Juni Juli August September Oktober November Dezember"


@dataclass(frozen=True)
class Speaker:
    id: str | None
    name: str
    group: str | None
    role: str | None

    def is_same(self, other: "Speaker") -> bool:
        # Some ids are shared between members of different groups, and some names vary.
        return self.name == other.name or (
            self.id is not None and (self.id, self.group) == (other.id, other.group)
        )


@dataclass(slots=True)
class Passage:
    """The main speaker's words up to the next reaction or interruption."""

    paragraphs: list[str] = field(default_factory=list)
    reactions: Reactions = field(default_factory=Reactions)
    continues_paragraph: bool = False


@dataclass
class Speech:
    id: str
    debate: str
    agenda_item: str | None
    speaker: Speaker | None = None
    passages: list[Passage] = field(default_factory=list)
    # After the chair's closing words: these greet the next speaker.
    closing: Reactions = field(default_factory=Reactions)

    def whole(self) -> Passage:
        """All passages as one."""
        total = Reactions()
        for passage in self.passages:
            total.add(passage.reactions)
        text = "".join(
            (" " if passage.continues_paragraph else "\n") + "\n".join(passage.paragraphs)
            for passage in self.passages
        )
        return Passage([text], total)


@dataclass
class Sitting:
    period: int
    number: int
    date: date
    speeches: list[Speech]


class ProtocolReader:
    def __init__(self, system: PartySystem) -> None:
        self._system = system
        self._group = cache(self._group_named)
        self._reactions = lru_cache(4096)(CommentReader(system).read)  # Applause repeats itself.

    def read(self, root: Element) -> Sitting:
        """Spoken speeches only: those in the annex were handed in, so nobody could applaud."""
        try:
            period, number = int(root.get("wahlperiode", "")), int(root.get("sitzung-nr", ""))
            day = _sitting_date(root)
        except ValueError as error:
            raise HemicycleError(f"It lacks its period, number or date: {error}") from error
        etree.strip_elements(root, "fussnote", with_tail=False)
        speeches: list[Speech] = []
        items = root.findall("sitzungsverlauf/*")
        # Items without a `rede` are numbered last, which keeps the ids in users' tables valid.
        numbered = sorted(items, key=lambda item: item.find("rede") is None)
        for item in items:
            for speech_id, children in self._turns(item):
                speech = Speech(
                    id=speech_id or f"{period}-{number}-{len(speeches) + 1}",
                    debate=f"{period}-{number:03}-{numbered.index(item) + 1:02}",
                    agenda_item=tidy(item.get("top-id")) or None,
                )
                self._follow_floor(children, speech)
                speeches.append(speech)
        self._share_out_whole_house(speeches)
        return Sitting(period, number, day, speeches)

    def _turns(self, item: Element) -> list[tuple[str | None, list[Element]]]:
        """Each `rede` with its id. Outside them, as in question time, each speaker's turn."""
        turns: list[tuple[str | None, list[Element]]] = []
        speaker = None
        for child in item:
            if child.tag == "rede":
                turns.append((child.get("id"), list(child)))
                speaker = None
            elif _is_speaker(child):
                before, speaker = speaker, self._speaker(child)
                if not (before and before.is_same(speaker)):
                    turns.append((None, []))
            if speaker:
                turns[-1][1].append(child)
        return turns

    def _follow_floor(self, children: list[Element], speech: Speech) -> None:
        floor = "nobody"
        interrupted = True
        for child in children:
            kind, text = _classify(child)
            if kind == "speaker":
                speaker = self._speaker(child)
                speech.speaker = speech.speaker or speaker
                floor = "main speaker" if speaker.is_same(speech.speaker) else "questioner"
                speech.closing = Reactions()
            elif kind == "chair":
                floor = "chair"
            elif (kind, floor) == ("words", "main speaker"):
                if interrupted:
                    speech.passages.append(Passage(continues_paragraph=child.get("klasse") == "O"))
                speech.passages[-1].paragraphs.append(text)
            elif (kind, floor) == ("comment", "main speaker"):
                speech.passages = speech.passages or [Passage()]
                speech.passages[-1].reactions.add(self._reactions(text))
            elif (kind, floor) == ("comment", "chair"):
                speech.closing.add(self._reactions(text))
            if kind != "nothing":
                interrupted = kind != "words"

    def _speaker(self, element: Element) -> Speaker:
        """The printed label comes first: the structured fields are doubled in some markers."""
        marker = element.find("redner")
        if marker is None:
            marker, label = element, text_of(element)
        else:
            label = tidy(marker.tail)
        printed = _SPEAKER_LABEL.match(_TITLES.sub("", label))
        stored_name = (
            f"{marker.findtext('name/vorname', '')} {marker.findtext('name/nachname', '')}"
        )
        candidates = [*re.findall(r"\(([^)]*)\)", label), tidy(marker.findtext("name/fraktion"))]
        return Speaker(
            id=next(iter(marker.get("id", "").split()), None),
            name=tidy(printed and printed["name"]) or tidy(stored_name),
            group=next(filter(None, map(self._group, candidates)), None),
            role=tidy(marker.findtext("name/rolle/rolle_lang") or (printed and printed["role"]))
            or None,
        )

    def _group_named(self, spelling: str) -> str | None:
        if party := self._system.find(spelling):
            return party.name
        return NO_GROUP if spelling.lower() == NO_GROUP else None

    def _share_out_whole_house(self, speeches: list[Speech]) -> None:
        """The whole house is the groups that speak or applaud in this sitting."""
        everything = [s.closing for s in speeches]
        everything += [passage.reactions for s in speeches for passage in s.passages]
        present = {key for reactions in everything for key in reactions.applause} - {WHOLE_HOUSE}
        present |= {
            k for s in speeches if s.speaker and (k := self._system.key_of(s.speaker.group))
        }
        for reactions in everything:
            for counts in (reactions.applause, reactions.heckling):
                if times := counts.pop(WHOLE_HOUSE, 0):
                    counts.update({key: counts.get(key, 0) + times for key in present})


def read_whole_speeches(content: bytes) -> Sitting:
    """For a process of its own. With one passage to a speech, the result is quick to hand back."""
    sitting = _bundestag_reader().read(parse_xml(content))
    for speech in sitting.speeches:
        speech.passages = [speech.whole()]
    return sitting


@cache
def _bundestag_reader() -> ProtocolReader:
    return ProtocolReader(germany())


def _is_speaker(child: Element) -> bool:
    if child.tag == "name":
        return text_of(child).endswith("):")
    return child.get("klasse") == "redner"


def _classify(child: Element) -> tuple[str, str]:
    """What a part of a speech is. The markup is wrong in a few places, so the text has a say."""
    if (tag := child.tag) == "kommentar":
        return "comment", text_of(child)
    if _is_speaker(child):
        return "speaker", ""
    style, text = child.get("klasse", ""), text_of(child)
    if tag == "name":
        return "comment" if text.startswith("(") else "chair", text
    if tag != "p" or not text or style in ("T", "p") or style.startswith(("AL_", "T_")):
        return "nothing", ""
    if is_comment(text) and not (style == "Z" and _is_in_quotation(child)):
        return "comment", text
    return "chair" if _CHAIR_LABEL.fullmatch(text) else "words", text


def _is_in_quotation(paragraph: Element) -> bool:
    """Speakers quote earlier protocols, reactions and all."""
    before = next(paragraph.itersiblings("p", preceding=True), paragraph)
    text = text_of(before)
    return text.endswith(":") or (before.get("klasse") == "Z" and not text.endswith("“"))


def _sitting_date(root: Element) -> date:
    """The attributes have typing errors; the printed date can be checked against its weekday."""
    printed = tidy(root.findtext("vorspann/kopfdaten/veranstaltungsdaten/datum"))
    if match := re.fullmatch(r"(\w+), den (\d+)\. (\w+) (\d{4})", printed):
        weekday, day, month, year = match.groups()
        with suppress(ValueError):
            found = date(int(year), _MONTHS.split().index(month) + 1, int(day))
            if _WEEKDAYS.split()[found.weekday()] == weekday:
                return found
    return datetime.strptime(root.get("sitzung-datum", ""), "%d.%m.%Y").date()
