"""A corpus as a table, with one row for each turn that is not the chair's."""

import datetime
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import polars as pl

from hemicycle.errors import HemicycleError, IncompleteWarning, warn
from hemicycle.io.archives import Source, list_files, reason_for, unpack
from hemicycle.io.formats.parlamint import tei, tsv
from hemicycle.io.formats.parlamint.files import (
    CORPUS,
    SITTING_ENDING,
    is_corpus_file,
    with_companions,
)
from hemicycle.io.formats.parlamint.turns import SittingHeader, Turn
from hemicycle.io.xml import parse_xml
from hemicycle.progress import track

_SCHEMA = pl.Schema(
    {"id": pl.String, "date": pl.Date}
    | dict.fromkeys(("period", "sitting", "debate", "agenda_item"), pl.String)
    | dict.fromkeys(("speaker_id", "speaker", "group", "party", "role"), pl.String)
    | {"government": pl.Boolean, "country": pl.String, "language": pl.String}
)
_NAME = re.compile(rf"(?P<sitting>{CORPUS}.*?)(?P<ending>{SITTING_ENDING})")
_BEST_FIRST = (".xml", ".txt", ".ana.xml")


@dataclass
class _SittingFiles:
    """What has been read of a sitting so far."""

    name: str
    country: str
    is_translated: bool
    file: str
    texts: pl.DataFrame | None = None
    rank: int = len(_BEST_FIRST)
    """That of the form which the texts come from."""
    tei_form: tei.TeiSitting | None = None
    metadata: dict[str, pl.DataFrame] = field(default_factory=dict)


class CorpusCollector:
    """Takes a corpus's files in any order, and keeps one form of each sitting."""

    def __init__(self) -> None:
        self._sittings: dict[str, _SittingFiles] = {}
        self._participants = defaultdict[str, tei.Participants](tei.Participants)

    def add(self, source: Source) -> None:
        found = _NAME.fullmatch(source.name.rpartition("/")[2])
        # The tables of the annotated form describe sentences.
        if not found or found["sitting"].endswith("-ana"):
            return
        name, country, ending = found.group("sitting", "country", "ending")
        if "_" not in name or "-taxonomy" in name:
            self._participants[country].add(parse_xml(source.read_bytes()))
            return
        new = _SittingFiles(name, country, bool(found["translated"]), source.name)
        own = self._sittings.get(name, new)
        if ending not in _BEST_FIRST:
            own.metadata[ending] = tsv.read_metadata(source.read_bytes())
        elif (rank := _BEST_FIRST.index(ending)) < own.rank:
            if ending == ".txt":
                texts = tsv.read_texts(source.read_bytes())
            else:
                own.tei_form, texts = tei.read_sitting(parse_xml(source.read_bytes()))
            columns = {"id": list(texts), "text": list(texts.values())}
            own.texts = pl.DataFrame(columns, dict.fromkeys(columns, pl.String))
            own.rank, own.file = rank, source.name
        self._sittings[name] = own

    def sittings(self) -> Iterator[tuple[str, Callable[[], pl.DataFrame]]]:
        """Each one's file, and what gives its table. An original goes before its translation."""
        names = set(self._sittings)
        for name in sorted(names):
            own = self._sittings.pop(name)
            if not (own.is_translated and name.replace("-en", "", 1) in names):
                yield own.file, partial(self._table, own)

    def _table(self, own: _SittingFiles) -> pl.DataFrame:
        if own.texts is None:
            raise HemicycleError(f"Its texts are missing. Add {own.name}.txt.")
        header, turns = self._described(own)
        if lost := len(turns.keys() - set(own.texts["id"])):
            warn(f"{own.file} lacks {lost:,} of the turns in its metadata.", IncompleteWarning)
        spoken = own.texts.filter(pl.col("text") != "")
        if missing := [key for key in spoken["id"] if key not in turns]:
            raise HemicycleError(f"Its metadata lack the speech {missing[0][:100]!r}.")
        speeches = [key for key, turn in turns.items() if turn.kind != "chair"]
        spoken = spoken.filter(pl.col("id").is_in(speeches))
        rows = [_row(key, turns[key], header, own) for key in spoken["id"]]
        return pl.DataFrame(rows, _SCHEMA, orient="row").hstack(spoken.select("text"))

    def _described(self, own: _SittingFiles) -> tuple[SittingHeader, dict[str, Turn]]:
        participants = self._participants[own.country]
        if own.tei_form and participants.is_complete:
            return own.tei_form.header, own.tei_form.turns(participants)
        english = own.metadata.get("-meta-en.tsv")
        metadata = own.metadata.get("-meta.tsv", english)
        if metadata is not None:
            return tsv.header_of(metadata), tsv.turns_of(metadata, english, own.country)
        corpus = f"ParlaMint-{own.country}"
        lists = f"{corpus}.xml, with {corpus}-listPerson.xml and -listOrg.xml if it has them"
        needed = lists if own.tei_form else f"{own.name}-meta.tsv"
        raise HemicycleError(f"It does not say who speaks. Add {needed}.")


def read_corpora(paths: Iterable[Path]) -> pl.DataFrame:
    """From files, folders and archives, of which only one file is open at a time."""
    paths, collector = list(paths), CorpusCollector()
    files = list_files(with_companions(paths))
    sources = (source for own in files for source in unpack(own))
    tables = []
    try:
        for source in track(sources, "Reading sittings"):
            file = source.name
            if source.failed:
                source.open()
            if is_corpus_file(file):
                collector.add(source)
        for file, table in collector.sittings():  # noqa: B007
            tables.append(table())
    except Exception as error:
        raise HemicycleError(f"{file}: {reason_for(error)}") from error
    if not tables:
        raise HemicycleError(
            f"No ParlaMint sitting in {', '.join(map(str, paths))}. "
            "The files must keep their names, such as ParlaMint-SI_2020-05-27.xml."
        )
    return pl.concat(tables)


def _row(key: str, turn: Turn, header: SittingHeader, own: _SittingFiles) -> tuple[object, ...]:
    speaker = turn.speaker
    party = ";".join(sorted(set(speaker.parties))) or None
    in_coalition = {"coalition": True, "opposition": False}.get(speaker.status or "")
    return (
        *(key, datetime.date.fromisoformat(header.date), header.term, header.sitting),
        *(own.name, header.agenda_item, speaker.id, speaker.name, party, party, _role(turn)),
        speaker.is_minister or in_coalition,
        own.country,
        "en" if own.is_translated else turn.language,
    )


def _role(turn: Turn) -> str:
    if turn.speaker.is_minister:
        return "minister"
    if turn.speaker.is_member:
        return "member"
    return "guest" if turn.kind == "guest" else "other"
