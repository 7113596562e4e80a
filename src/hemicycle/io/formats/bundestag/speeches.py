"""Protocols as a table, with one row per speech or per passage."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import polars as pl

from hemicycle.errors import HemicycleError
from hemicycle.io.archives import walk
from hemicycle.io.formats.bundestag import members, protocol
from hemicycle.io.formats.bundestag.protocol import Passage, Sitting, Speech
from hemicycle.io.xml import Element, parse_xml
from hemicycle.parties import PartySystem
from hemicycle.progress import track

_DESCRIPTION = {
    "date": pl.Date,
    "period": pl.Int64,
    "sitting": pl.Int64,
    "debate": pl.String,
    "agenda_item": pl.String,
    "speaker_id": pl.String,
    "speaker": pl.String,
    "group": pl.String,
    "role": pl.String,
}


def speech_table(
    sittings: list[Sitting], system: PartySystem, *, passages: bool = False
) -> pl.DataFrame:
    counts = ["applause", "heckling", *([] if passages else ["closing_applause"])]
    schema: dict[str, Any] = {
        "id": pl.String,
        **({"speech": pl.String} if passages else {}),
        **_DESCRIPTION,
        "text": pl.String,
        **{f"{count}_{party.key}": pl.Int64 for count in counts for party in system.parties},
    }

    def table(sitting: Sitting) -> pl.DataFrame:  # All rows at once would take a gigabyte.
        rows = [
            _describe(sitting, speech) | row
            for speech in sitting.speeches
            for row in (_passage_rows(speech) if passages else [_speech_row(speech)])
        ]
        return pl.DataFrame(rows, schema=schema)

    return pl.concat([pl.DataFrame(schema=schema), *map(table, sittings)]).with_columns(
        pl.col(f"^({'|'.join(counts)})_.*$").fill_null(0)
    )


class SittingCollector:
    """Collects protocols, and the members' master data, which may come before or after them."""

    def __init__(self, system: PartySystem) -> None:
        self._members = members.Members(system)
        self._reader = protocol.ProtocolReader(system)
        self._sittings: dict[tuple[int, int], Sitting] = {}

    @staticmethod
    def takes(root: Element) -> bool:
        is_master_data = root.tag == members.ROOT_TAG and root.find("MDB") is not None
        return is_master_data or root.tag == protocol.ROOT_TAG

    def add(self, root: Element) -> None:
        if not self.takes(root):
            raise HemicycleError(
                "It is not a plenary protocol of the 19th Bundestag or later: "
                f"its root element is <{root.tag!s}>, not <{protocol.ROOT_TAG}>."
            )
        if root.tag == members.ROOT_TAG:
            self._members.add_master_data(root)
        else:
            self.add_sitting(self._reader.read(root))

    def add_sitting(self, sitting: Sitting) -> None:
        # Of two editions of a sitting, the preliminary one lacks the last speeches.
        key = (sitting.period, sitting.number)
        if key not in self._sittings or len(sitting.speeches) > len(self._sittings[key].speeches):
            self._sittings[key] = sitting

    def in_order(self) -> list[Sitting]:
        for sitting in self._sittings.values():
            for speech in sitting.speeches:
                if speech.speaker:
                    speech.speaker = self._members.with_group(speech.speaker, sitting.date)
        return [self._sittings[key] for key in sorted(self._sittings)]


def read_sittings(paths: Iterable[Path], *, system: PartySystem) -> list[Sitting]:
    """Read protocols, and the members' master data if present, from files, folders and archives."""
    paths, sittings = list(paths), SittingCollector(system)
    for name, content in track(walk(paths, ".xml"), "Reading sittings"):
        try:
            sittings.add(parse_xml(content))
        except HemicycleError as error:
            raise HemicycleError(f"{name}: {error}") from error
    if not (found := sittings.in_order()):
        raise HemicycleError(f"No plenary protocol (.xml) in {', '.join(map(str, paths))}.")
    return found


def _describe(sitting: Sitting, speech: Speech) -> dict[str, object]:
    speaker = speech.speaker
    person = (speaker.id, speaker.name, speaker.group, speaker.role) if speaker else (None,) * 4
    values = (sitting.date, sitting.period, sitting.number, speech.debate, speech.agenda_item)
    return dict(zip(_DESCRIPTION, (*values, *person), strict=True))


def _speech_row(speech: Speech) -> dict[str, object]:
    closing = {f"closing_applause_{key}": n for key, n in speech.closing.applause.items()}
    return {"id": speech.id, **_contents(speech.whole()), **closing}


def _passage_rows(speech: Speech) -> Iterator[dict[str, object]]:
    for number, passage in enumerate(speech.passages or [Passage()], start=1):
        yield {"id": f"{speech.id}-{number}", "speech": speech.id, **_contents(passage)}


def _contents(passage: Passage) -> dict[str, object]:
    return {
        "text": "\n".join(passage.paragraphs).strip(),
        **{f"applause_{key}": n for key, n in passage.reactions.applause.items()},
        **{f"heckling_{key}": n for key, n in passage.reactions.heckling.items()},
    }
