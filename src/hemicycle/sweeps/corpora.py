"""A grid's corpora: read once, cut down to what the methods use, and named by their content."""

import hashlib
from dataclasses import dataclass, replace
from pathlib import Path

import polars as pl

from hemicycle.errors import HemicycleError, warn
from hemicycle.experts.matching import match, matching_columns, years_of
from hemicycle.experts.reading import CODES, COUNTRY, NAMES, Experts, read_experts
from hemicycle.io.columns import TEXT, as_tuple, find_column
from hemicycle.io.conditions import Condition
from hemicycle.io.filtering import RowFilter, Where
from hemicycle.io.limits import as_texts
from hemicycle.io.names import as_names, spelled_as
from hemicycle.io.reading import read_table
from hemicycle.io.replication.recording import note_files
from hemicycle.io.text_column import texts_of
from hemicycle.records import refuse_unknown
from hemicycle.scaling.corpus import Corpus
from hemicycle.stats.sampling import content_hashes, stratified_sample
from hemicycle.sweeps.grid import CorpusSpec
from hemicycle.text.documents import COUNT, DOC, ID, METADATA, TERM, ColumnNames, as_ids
from hemicycle.text.language import main_language
from hemicycle.text.normalisation import normalise
from hemicycle.text.tokens import reads_as_version_1


@dataclass(frozen=True)
class SweepCorpus:
    name: str
    spec: CorpusSpec
    corpus: Corpus
    """With the columns `id`, `party` and the other metadata, under those names."""
    language: str | None
    input_hash: str
    experts: dict[str, float]
    """By names such as "SPD" or "SPD 2021"."""

    @property
    def metadata(self) -> list[str]:
        return [column for column in METADATA if column in self.corpus.table.columns]


def prepare_corpus(
    name: str, spec: CorpusSpec, folder: Path, where: Where = (), experts: Experts | None = None
) -> SweepCorpus:
    """Paths start from `folder`."""
    try:
        table = _sample(_row_filter(spec, where).of_table(_read(spec, folder)), spec)
        corpus = _reduced(table, spec)
        documents = corpus.documents(("party",)).table
        sides = spec.model_dump(include={"left", "right"}, exclude_none=True)
        spellings = zip(sides, spelled_as(sides.values(), documents["party"]), strict=True)
        spec = spec.model_copy(update=dict(spellings))
        if bool(spec.left) != bool(spec.right) or (spec.left and spec.left == spec.right):
            raise HemicycleError("Give both left and right, and different parties.")
        parties = documents["party"].drop_nulls().unique().to_list()
        refuse_unknown(filter(None, (spec.left, spec.right)), parties, "There is no party")
        rated = _expert_positions(table, corpus, spec, experts or _own_experts(spec, folder))
    except HemicycleError as error:
        raise HemicycleError(f"Corpus {name}: {error}") from error
    texts = None if spec.counts else as_texts(corpus.table["text"])
    language = spec.language or (None if texts is None else main_language(normalise(texts)))
    digest = hashlib.sha256(repr((corpus.columns.by, corpus.table.columns)).encode())
    for rows in corpus.table.iter_slices(1000):
        digest.update(rows.write_csv(include_header=False).encode())
    # Stored runs count only if today's tokeniser would have given them the same words.
    if texts is not None and not reads_as_version_1(texts):
        digest.update(b"tokens 2")
    return SweepCorpus(name, spec, corpus, language, digest.hexdigest(), rated)


def _own_experts(spec: CorpusSpec, folder: Path) -> Experts:
    if isinstance(spec.experts, dict):
        return read_experts(spec.experts)
    note_files(paths := [folder / Path(path).expanduser() for path in _listed(spec.experts)])
    return read_experts(paths, spec.expert_column)


def _expert_positions(
    table: pl.DataFrame, corpus: Corpus, spec: CorpusSpec, experts: Experts
) -> dict[str, float]:
    """Under the corpus's own names of parties or actors, with the year if that matters."""
    if not experts:
        return {}
    rows = table.select(matching_columns(table.columns))
    rows = rows.drop(own for role in NAMES for own in role.candidates(rows.columns))
    rows = rows.with_columns(corpus.table.select("^(party|actor|period)$"))
    if spec.country and not COUNTRY.candidates(rows.columns):
        rows = rows.with_columns(country=pl.lit(spec.country))
    matches = match(rows := rows.unique(maintain_order=True), experts)
    for note in matches.notes:
        warn(note)
    is_party = matches.by.names.name in ("party", *CODES["party_id"].names)
    periods = years_of(rows.select("^period$")) if "period" in rows.columns else None
    names = rows["party" if is_party else "actor"]
    if experts.is_dated and periods is not None and periods.count():
        names = names + " " + periods.cast(pl.Int64).cast(pl.String)
    found = pl.DataFrame({"id": names, "position": matches.columns["expert"]}).drop_nulls()
    return dict(found.group_by("id", maintain_order=True).mean().iter_rows())


def at_level(corpus: Corpus, level: str) -> Corpus:
    """A method that places actors gets the rows unmerged."""
    return replace(corpus, columns=ColumnNames()) if level == "actor" else corpus


def _read(spec: CorpusSpec, folder: Path) -> pl.DataFrame:
    paths = [folder / Path(path).expanduser() for path in _listed(spec.path)]
    note_files(paths)
    return read_table(paths, TERM) if spec.counts else read_table(paths, TEXT, spec.text_column)


def _row_filter(spec: CorpusSpec, further: Where) -> RowFilter:
    if isinstance(spec.where, dict):
        own = tuple(Condition(name, "in", as_tuple(values)) for name, values in spec.where.items())
    else:
        own = RowFilter.of(spec.where).conditions
    return RowFilter(
        (*own, *RowFilter.of(further).conditions), is_strict=isinstance(spec.where, dict)
    )


def _sample(table: pl.DataFrame, spec: CorpusSpec) -> pl.DataFrame:
    if spec.sample is None or spec.sample >= len(table):
        return table
    if spec.counts:
        raise HemicycleError("A table of counts cannot be sampled.")
    hashes = content_hashes(as_texts(texts_of(table, spec.text_column)))
    parties = as_names(as_ids(METADATA["party"].gather(table, spec.party_column))).fill_null("")
    return table[stratified_sample(hashes, parties.rank("dense").to_numpy(), spec.sample)]


def _reduced(table: pl.DataFrame, spec: CorpusSpec) -> Corpus:
    kept = {"party": METADATA["party"].gather(table, spec.party_column)}
    for column, role in METADATA.items():
        chosen = getattr(spec, f"{column}_column")
        if chosen or role.candidates(table.columns):
            kept[column] = role.gather(table, chosen)
    kept.setdefault("actor", kept["party"])
    if spec.counts or spec.id_column or ID.candidates(table.columns):
        kept["id"] = (DOC if spec.counts else ID).gather(table, spec.id_column)
    by = tuple(name if name in kept else f"by {name}" for name in _listed(spec.by))
    for name in set(by) - set(kept):
        kept[name] = table[find_column(table.columns, name.removeprefix("by "))]
    columns = {name: as_ids(kept[name]) for name in sorted(kept)}
    columns |= {name: as_names(column) for name, column in columns.items() if name != "id"}
    if spec.counts:
        columns |= {role.names[0]: table[role.find(table.columns)] for role in (TERM, COUNT)}
    else:
        columns["text"] = texts_of(table, spec.text_column)
    reduced = pl.DataFrame(columns)
    return Corpus(reduced, ColumnNames(by=by), spec.counts)


def _listed(names: str | tuple[str, ...]) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else names
