"""A corpus as the user names it: in files or in memory, and perhaps only some of its rows."""

from dataclasses import dataclass, field, replace

from hemicycle.io.columns import TEXT
from hemicycle.io.filtering import RowFilter
from hemicycle.io.frames import Table, Texts
from hemicycle.io.parts import ReadOptions
from hemicycle.io.reading import is_stored, read_all
from hemicycle.scaling.corpus import Corpus, Names
from hemicycle.text.documents import COUNT, DOC, NAME, TERM, ColumnNames, as_ids


@dataclass(frozen=True)
class CorpusSource:
    texts: Texts
    counts: bool = False
    documents: Table | None = None
    ids: Names | None = None
    terms: Names | None = None
    sheet: str | None = None
    where: RowFilter = field(default_factory=RowFilter)

    def corpus(self, columns: ColumnNames, *, has_names: bool = False) -> Corpus:
        """Files of texts are filtered while they are read, so that they need not fit in memory."""
        source, where = self.texts, self.where
        if is_stored(source):
            role, chosen = (TERM, None) if self.counts else (TEXT, columns.text)
            options = ReadOptions(
                *(NAME, columns.actor) if has_names else (role, chosen), self.sheet
            )
            if not self.counts:
                options, where = replace(options, where=where), RowFilter()
            # Only among texts is a broken file a row. Counts or names would silently be missing.
            source = read_all(source, options, strict=not options.has_texts)
        corpus = Corpus.of(
            source,
            columns,
            counts=self.counts,
            documents=self.documents,
            ids=self.ids,
            terms=self.terms,
        )
        return replace(_filtered(corpus, where) if where else corpus, where=self.where)


def _filtered(corpus: Corpus, where: RowFilter) -> Corpus:
    """Of counts, whole documents are kept, by what they or their details say."""
    rows = corpus.rows()
    if not corpus.is_counts:
        return replace(corpus, table=where.of_table(rows))
    name = DOC.find(corpus.table.columns, corpus.columns.id)
    if corpus.matrix is None:
        rows = rows.drop(role.find(rows.columns) for role in (TERM, COUNT))
    is_kept = as_ids(corpus.table[name]).is_in(where.of_table(rows)[name].implode())
    matrix = corpus.matrix and corpus.matrix.of_rows(is_kept.arg_true().to_numpy())
    return replace(corpus, table=corpus.table.filter(is_kept), matrix=matrix)
