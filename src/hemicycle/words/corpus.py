"""Texts whose words are to be looked at, and what is known of each document."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import polars as pl
from pydantic import ValidationError

from hemicycle.errors import HemicycleError
from hemicycle.io.columns import renames_for
from hemicycle.io.replication.recording import note_arguments
from hemicycle.io.text_column import texts_of
from hemicycle.records import refuse_unknown
from hemicycle.scaling.methods import method_named
from hemicycle.scaling.sklearn_interface import invalid_setting
from hemicycle.scaling.word_files import with_words
from hemicycle.text.documents import ID, ColumnNames, Documents, group_keys
from hemicycle.text.language import main_language
from hemicycle.text.preprocessing import Preprocessing

TOKEN_STEPS = ("preset", "language", "compounds", "remove", "stop_words", "numbers", "stem")
"""Those that need no counts."""


def read_steps(
    settings: Mapping[str, object],
    known: Sequence[str] = tuple(Preprocessing.model_fields),
    method: str | None = None,
) -> Preprocessing:
    """Nothing is left out unless the settings, or the method's defaults, ask for it."""
    steps = with_words({key: value for key, value in settings.items() if value is not None})
    if method:
        if (estimator := method_named(method)).reads not in ("counts", "tokens"):
            raise HemicycleError(f"{method} counts no words, so it has no matrix.")
        chosen, known = (
            estimator.preprocessing(steps, is_counts=False),
            estimator.preprocessing_steps,
        )
    else:
        refuse_unknown(steps, known, "This takes no setting")
        try:
            chosen = Preprocessing.model_validate({"other_languages": True} | steps)
        except ValidationError as error:
            raise invalid_setting(error) from error
    note_arguments(**chosen.model_dump(include=set(known)))
    return chosen


@dataclass(frozen=True)
class WordCorpus:
    documents: Documents
    details: pl.DataFrame
    """A row for each document, with the columns that name or describe it."""
    by: list[str]
    """Those columns of `details` that make the groups."""

    @classmethod
    def of(cls, table: pl.DataFrame, columns: ColumnNames, *, needs_ids: bool = False) -> Self:
        """Without `needs_ids`, a column of ids is one like any other, and may repeat its values."""
        if table.is_empty():
            raise HemicycleError("The table has no rows, so there are no words.")
        text = texts_of(table, columns.text).name
        own = table.drop(text)
        named = [] if columns.by else ID.candidates(own.columns, columns.id)
        if named and not needs_ids:
            unnamed = table.select(pl.col(text), "^(file|reason)$")
            return cls(Documents.of_texts(unnamed, ColumnNames(text), ()), own, [])
        documents = Documents.of_texts(table, columns, ())
        if columns.by:
            keys = list({key.name: key for key in group_keys(table, columns)}.values())
            own = _shared(keys, own, pl.Series(documents.document_of))
            if not needs_ids:
                return cls(documents, own, [key.name for key in keys])
        return cls(documents, beside(own.drop(named[:1]), documents.table.select("id"), 1), [])

    def texts(self, steps: Preprocessing) -> tuple[pl.Series, Preprocessing]:
        """As the methods read them; and the steps, with the language if they need one."""
        documents = self.documents if steps.preset == "quanteda" else self.documents.normalised()
        texts = documents.content
        assert isinstance(texts, pl.Series)
        if steps.language or steps.stop_words is not False or steps.stem:
            steps = steps.in_language(steps.language or main_language(texts))
        return texts, steps


def beside(theirs: pl.DataFrame, ours: pl.DataFrame, n_first: int = 0) -> pl.DataFrame:
    """So many of our columns come first. One of the user's gives way to ours of the same name."""
    renamed = theirs.rename(renames_for(theirs.columns, ours.columns))
    return pl.DataFrame([*ours[:, :n_first], *renamed, *ours[:, n_first:]])


def _shared(keys: list[pl.Series], table: pl.DataFrame, group_of: pl.Series) -> pl.DataFrame:
    """For each group, its keys and the columns that never vary within a group."""
    firsts = group_of.arg_unique()
    first_of = firsts.gather(group_of)
    others = table.drop((key.name for key in keys), strict=False)
    constant = [column for column in others if column.equals(column.gather(first_of))]
    return pl.DataFrame([*keys, *constant])[firsts]
