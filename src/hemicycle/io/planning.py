"""Decide how each input is read, and cut all of it into batches."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, wait
from contextlib import ExitStack, closing
from functools import cached_property, partial
from importlib import import_module
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn, cast

import polars as pl

from hemicycle.errors import HemicycleError
from hemicycle.io import limits
from hemicycle.io.archives import File, Source, check_size, list_files, reason_for, unpack
from hemicycle.io.batches import Batch, BatchEntry
from hemicycle.io.decoding import reading_in
from hemicycle.io.files import RECORD_SUFFIX
from hemicycle.io.formats import plain, social
from hemicycle.io.formats.parlamint.files import is_corpus_file, is_documentation, with_companions
from hemicycle.io.formats.press.exports import read_export, without_result_lists
from hemicycle.io.parts import Document, Part, ReadOptions, parts_of
from hemicycle.parallel.executors import LocalExecutor, Task

if TYPE_CHECKING:
    from hemicycle.io.formats.bundestag.protocol import Sitting
    from hemicycle.io.formats.bundestag.speeches import SittingCollector
    from hemicycle.io.formats.parlamint.speeches import CorpusCollector

# Modules and their functions by name, as some take half a second to import.
_TABLES = {
    **dict.fromkeys((".csv", ".tsv"), ("delimited", "parts")),
    **dict.fromkeys((".xlsx", ".xlsm", ".xls", ".ods"), ("excel", "parts")),
    **dict.fromkeys((".parquet", ".pq"), ("parquet", "parts")),
    **dict.fromkeys((".jsonl", ".ndjson"), ("records", "line_parts")),
    **dict.fromkeys((".dta", ".sav", ".zsav"), ("labelled", "parts")),
    ".json": ("records", "parts"),
}
_DOCUMENTS = {
    ".txt": ("plain", "read_text"),
    **dict.fromkeys((".md", ".markdown"), ("plain", "read_markdown")),
    ".pdf": ("pdf", "read_pdf"),
    ".docx": ("office", "read_word"),
    ".odt": ("office", "read_open_document"),
    ".rtf": ("rtf", "read_rtf"),
    **dict.fromkeys((".html", ".htm", ".xhtml"), ("web", "read_page")),
    **dict.fromkeys((".mhtml", ".mht"), ("web", "read_page_archive")),
}
DOCUMENT_SUFFIXES = tuple(_DOCUMENTS)
_XML = (".xml", ".rss", ".atom", ".rdf")
# These hold texts too. To pass them over in a folder would lose rows.
_SAVE_AS = {
    **dict.fromkeys((".doc", ".pages"), ".docx"),
    **dict.fromkeys((".epub", ".pptx", ".ppt", ".webarchive", ".eml", ".msg"), ".pdf"),
    **dict.fromkeys((".rds", ".rdata", ".numbers", ".feather", ".xlsb"), ".csv"),
    **dict.fromkeys((".7z", ".rar", ".bz2", ".xz", ".zst"), ".zip"),
}
_PAGE_FOLDERS = ("_files", "-Dateien")  # Where browsers put a saved page's frames and images.
_SLOW_FILE_BYTES = 50_000


def input_files(paths: Iterable[Path]) -> list[File]:
    return list_files(with_companions(paths), _choose)


def _choose(names: list[str]) -> list[str]:
    names = [name for name in names if not name.endswith(RECORD_SUFFIX)]
    pages = (name.rpartition(".")[0] for name in names if name.lower().endswith((".html", ".htm")))
    extras = {page + ending for page in pages for ending in _PAGE_FOLDERS}
    kept = (
        [name for name in names if extras.isdisjoint(map(str, Path(name).parents))]
        if extras
        else names
    )
    return without_result_lists(social.without_x_extras(kept))


class ReadPlan:
    """The same input always gives the same batches, whatever the machine."""

    def __init__(self, options: ReadOptions, *, alone: str | None = None) -> None:
        self._options = options
        self._alone = alone
        """The name of the one file asked for. If that is broken, there is nothing else to do."""
        self._sittings: SittingCollector | None = None
        self._protocols: list[tuple[str, Future[Sitting]]] = []
        self._resources = ExitStack()
        self._parlamint: CorpusCollector | None = None
        self._x_archive = social.XArchive()
        self.passed_over: list[str] = []

    def of_files(self, files: Sequence[File]) -> Iterator[Batch]:
        return _packed(self._entries(files), self._options)

    def of_source(self, source: Source, parts: Callable[[], Iterable[Part]]) -> Iterator[Batch]:
        return _packed(self._guarded(source, parts, 0, source.size), self._options)

    def _entries(self, files: Sequence[File]) -> Iterator[BatchEntry]:
        before, total = 0, sum(file.size for file in files)
        with self._resources:
            for file in files:
                for source in unpack(file, _choose):
                    yield from self._guarded(source, partial(self._parts, source), before, total)
                before += file.size
            for name, sitting in self._protocols:
                yield from self._guarded(Source(name, BytesIO), partial(self._add, sitting), 1, 1)
        for name, posts in self._x_archive.tables():
            for part in self._cut(parts_of(posts, "text")):
                yield BatchEntry(part, name, name == self._alone, progress=1)
        for name, table in self._parlamint.sittings() if self._parlamint else ():
            yield from self._guarded(Source(name, BytesIO), partial(_speech_parts, table), 1, 1)
        if self._sittings:
            from hemicycle.io.formats.bundestag.speeches import speech_table
            from hemicycle.parties import germany

            speeches = speech_table(self._sittings.in_order(), germany())
            self._sittings, self._protocols = None, []
            for part in self._cut(parts_of(speeches, "text")):
                yield BatchEntry(part, None, is_alone=False, progress=1)

    def _guarded(
        self, source: Source, parts: Callable[[], Iterable[Part]], done: int, total: int
    ) -> Iterator[BatchEntry]:
        def entry(part: Part) -> BatchEntry:
            reached = done + (stored if source.path else source.position())
            return BatchEntry(
                part, source.name, source.name == self._alone, reached / max(total, 1)
            )

        stored = 0
        try:
            for part in self._cut(parts()):
                stored += part.stored
                yield entry(part)
        except Exception as error:
            yield entry(Part(partial(_refuse, reason_for(error)), "text", 0))

    def _cut(self, parts: Iterable[Part]) -> Iterator[Part]:
        for part in parts:
            yield from (
                part.pieces(self._options.batch_bytes) if self._options.small_batches else [part]
            )

    def _parts(self, source: Source) -> Iterable[Part]:
        if source.failed:
            source.open()
        if is_corpus_file(source.name):
            return self._collect_parlamint(source)
        if is_documentation(source.name) and source.name != self._alone:
            self.passed_over.append(source.name)
            return ()
        return self._parts_by_suffix(source)

    def _parts_by_suffix(self, source: Source) -> Iterable[Part]:
        suffix = source.suffix
        if suffix in _TABLES:
            parts: Iterable[Part] = _function(*_TABLES[suffix])(source, self._options)
            return parts
        if suffix in _DOCUMENTS:
            is_lines = self._options.lines and _DOCUMENTS[suffix][0] == "plain"
            return plain.line_parts(source) if is_lines else [_document(source, self._options)]
        if suffix in _XML:
            return self._xml(source)
        if social.X_FILES.search(source.name):
            self._x_archive.add(source.name, source.read_bytes())
        elif suffix in _SAVE_AS:
            _refuse(f"hemicycle does not read {suffix} files. Save it as {_SAVE_AS[suffix]}.")
        elif source.name == self._alone:
            known = ", ".join([*_TABLES, *_DOCUMENTS, *_XML])
            _refuse(f"hemicycle reads {known}, and folders and archives of these.")
        else:
            self.passed_over.append(source.name)
        return ()

    def _collect_parlamint(self, source: Source) -> Iterable[Part]:
        from hemicycle.io.formats.parlamint.speeches import CorpusCollector

        # The speeches come at the end, as the list of speakers may be the last file.
        self._parlamint = self._parlamint or CorpusCollector()
        self._parlamint.add(source)
        return ()

    def _xml(self, source: Source) -> Iterable[Part]:
        from hemicycle.io.formats import feeds
        from hemicycle.io.formats.bundestag import protocol
        from hemicycle.io.formats.bundestag.speeches import SittingCollector
        from hemicycle.io.xml import parse_xml, root_tag

        content = source.read_bytes()
        if root_tag(content) == protocol.ROOT_TAG:
            self._begin(source.name, partial(protocol.read_whole_speeches, content))
            return ()
        root = parse_xml(content)
        if feeds.is_feed(root):
            return parts_of(feeds.read_feed(root), "text")
        if not SittingCollector.takes(root):
            _refuse(
                "It is no RSS or Atom feed, nor a plenary protocol of the 19th Bundestag or later: "
                f"its root element is <{root.tag!s}>."
            )
        self._collector().add(root)
        return ()

    def _begin(self, name: str, read: Callable[[], "Sitting"]) -> None:
        """Protocols are read on all cores. Only a few wait at a time, with their bytes."""
        self._protocols.append((name, self._executor.submit(Task(read, needs_process=True))))
        if len(self._protocols) > (most := self._executor.capacity()):
            wait([self._protocols[-most][1]])

    @cached_property
    def _executor(self) -> LocalExecutor:
        return self._resources.enter_context(closing(LocalExecutor()))

    def _add(self, sitting: "Future[Sitting]") -> Iterable[Part]:
        self._collector().add_sitting(sitting.result())
        return ()

    def _collector(self) -> "SittingCollector":
        """Its speeches come all at once and at the end, as one sitting may be in several files."""
        from hemicycle.io.formats.bundestag.speeches import SittingCollector
        from hemicycle.parties import germany

        self._sittings = self._sittings or SittingCollector(germany())
        return self._sittings


def _speech_parts(table: Callable[[], pl.DataFrame]) -> Iterator[Part]:
    return parts_of(table(), "text")


def _function(module: str, name: str) -> Callable[..., Any]:
    return cast(
        "Callable[..., Any]", getattr(import_module(f"hemicycle.io.formats.{module}"), name)
    )


def _document(source: Source, options: ReadOptions) -> Part:
    check_size(source.size)
    content = source.path or source.read_bytes()
    module, name = _DOCUMENTS[source.suffix]
    size = len(content) if isinstance(content, bytes) else source.size
    is_slow = module != "plain"
    weight = max(size, _SLOW_FILE_BYTES if is_slow else 10 * limits.BYTES_A_ROW)
    read = partial(_read_document, module, name, content, options.encoding)
    return Part(read, "text", weight, size, is_slow, is_one_text=True)


def _read_document(
    module: str, name: str, content: bytes | Path, encoding: str | None
) -> Document | pl.DataFrame:
    with reading_in(encoding):  # This may be another thread or process.
        document: Document | pl.DataFrame = _function(module, name)(
            content if isinstance(content, bytes) else content.read_bytes()
        )
    articles = read_export(document["text"] or "") if isinstance(document, dict) else None
    return document if articles is None else articles


def _refuse(reason: str) -> NoReturn:
    raise HemicycleError(reason)


def _packed(entries: Iterable[BatchEntry], options: ReadOptions) -> Iterator[Batch]:
    batch: list[BatchEntry] = []
    size = 0
    for entry in entries:
        if batch and size + entry.part.size > options.batch_bytes:
            yield Batch(batch, where=options.where)
            batch, size = [], 0
        batch.append(entry)
        size += entry.part.size
    if batch:
        yield Batch(batch, where=options.where)
