"""A method as scikit-learn's users expect it: `get_params`, `set_params`, `fit` and `predict`."""

import re
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
import polars as pl
from numpy.typing import ArrayLike
from pydantic import TypeAdapter, ValidationError

from hemicycle.errors import HemicycleError
from hemicycle.io.frames import Frame, Table, Texts, frame_like
from hemicycle.records import suggestion
from hemicycle.scaling.anchors import Anchors
from hemicycle.scaling.corpus import Corpus, Ids, Names, is_matrix, listed_ids
from hemicycle.scaling.data import (
    PreparedCorpus,
)
from hemicycle.scaling.result import (
    Scale,
)
from hemicycle.scaling.word_files import with_words
from hemicycle.text.documents import ColumnNames

if TYPE_CHECKING:
    from sklearn.utils import Tags


@dataclass(kw_only=True)
class SklearnInterface(ABC):
    """The constructor only stores settings, and `fit` sets `scale_`."""

    name: ClassVar[str]
    takes_references: ClassVar[bool] = False

    @abstractmethod
    def prepare(self, corpus: Corpus, steps: Mapping[str, object]) -> PreparedCorpus: ...

    @abstractmethod
    def fit_checked(self, corpus: Corpus, data: PreparedCorpus, anchors: Anchors) -> Scale: ...

    @abstractmethod
    def place(self, scale: Scale, corpus: Corpus) -> pl.DataFrame: ...

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {setting.name: getattr(self, setting.name) for setting in fields(self)}

    def set_params(self, **settings: object) -> Self:
        """Text, as from a command line, becomes the setting's type."""
        if unknown := set(settings) - set(self.get_params()):
            raise HemicycleError(f"{self.name} has no setting {min(unknown)!r}.")
        try:
            checked = TypeAdapter(type(self)).validate_python(self.get_params() | settings)
        except ValidationError as error:
            raise invalid_setting(error) from error
        vars(self).update(checked.get_params())
        return self

    def __sklearn_tags__(self) -> "Tags":
        from sklearn.utils import InputTags, Tags, TargetTags  # Only scikit-learn calls this.

        return Tags(None, TargetTags(False), input_tags=InputTags(sparse=True, string=True))

    def fit(
        self,
        X: Texts,
        y: ArrayLike | None = None,
        *,
        left: Ids = (),
        right: Ids = (),
        references: Mapping[Any, float] | Table | None = None,
        by: str | Sequence[str] = (),
        ids: Names | None = None,
        terms: Names | None = None,
        documents: Table | None = None,
        preprocessing: Mapping[str, object] | None = None,
    ) -> Self:
        """Fit the scale, with the same result as `hemicycle.fit_scale`.

        Args:
            X: A list of texts, a frame of texts, a long frame of `doc`, `term` and `count`, or a
                document-term matrix: a scipy sparse matrix, a numpy array or a frame.
            y: For Wordscores, each document's reference position, and NaN where it has none. As
                in scikit-learn, a method that needs no references ignores it.
            left, right, references, by, ids, terms, documents: As in `hemicycle.fit_scale`.
            preprocessing: Any of its settings from `preset` to `max_share`, such as
                `{"stem": True}`.

        Returns:
            The estimator. Its `positions_` are the table of positions, and its `scale_` is the
            whole scale, with the words' weights and the notes on the fit.

        Examples:
            >>> from hemicycle.scaling.methods import Wordscores
            >>> counts = pl.DataFrame({"tax": [4, 1, 0], "cut": [0, 3, 4]})
            >>> fitted = Wordscores().fit(counts, [-1, float("nan"), 1])
            >>> fitted.positions_["position"].to_list()
            [-1.0, 0.5, 1.0]
        """
        columns = ColumnNames(by=listed_ids(by))
        corpus = Corpus.of(X, columns, documents=documents, ids=ids, terms=terms)
        method = replace(self, **with_words(self.get_params()))
        data = method.prepare(corpus, with_words(preprocessing or {}))
        if y is not None and self.takes_references:
            if references is not None:
                raise HemicycleError("Give either `y=` or `references=`, not both.")
            references = _references_of(y, data.documents["id"])
        self.scale_ = method.fit_checked(corpus, data, Anchors.of(left, right, references))
        self.positions_ = frame_like(X, self.scale_.positions)
        self._column_terms = corpus.column_terms
        return self

    def predict(
        self,
        X: Texts,
        *,
        by: str | Sequence[str] = (),
        ids: Names | None = None,
        terms: Names | None = None,
        documents: Table | None = None,
    ) -> Frame:
        """Place new documents on the fitted scale, with the same result as `hemicycle.place`.

        Args:
            X, by, ids, documents: As in `fit`.
            terms: The terms of a matrix's columns. By default they are those of the fitted matrix.

        Returns:
            Each document's `id`, `position`, standard error `se`, 95% interval from `low` to
            `high`, and `status`.

        Examples:
            >>> from hemicycle.scaling.methods import Wordscores
            >>> fitted = Wordscores().fit(["tax", "cut"], left=1, right=2)
            >>> fitted.predict(["cut cut cut tax"])["position"].item()
            0.5
        """
        if not hasattr(self, "scale_"):
            raise HemicycleError(f"This {type(self).__name__} is not fitted yet. Call `fit` first.")
        terms = self._column_terms if terms is None and is_matrix(X) else terms
        columns = ColumnNames(by=listed_ids(by))
        corpus = Corpus.of(X, columns, documents=documents, ids=ids, terms=terms)
        fitted = type(self)().set_params(**self.scale_.provenance.settings)
        return frame_like(X, fitted.place(self.scale_, corpus))


def _references_of(y: ArrayLike, ids: pl.Series) -> dict[str, float]:
    positions = np.asarray(y, dtype=float)
    if positions.shape != (len(ids),):
        raise HemicycleError(
            f"`y=` needs a number or NaN for each of the {len(ids)} documents, "
            f"but it has the shape {positions.shape}."
        )
    return {name: at for name, at in zip(ids, positions, strict=True) if not np.isnan(at)}


def invalid_setting(error: ValidationError) -> HemicycleError:
    problem = error.errors()[0]
    choices = re.findall(r"'([^']+)'", problem.get("ctx", {}).get("expected", ""))
    return HemicycleError(
        f"{problem['loc'][0]}={problem['input']!r} is not valid. {problem['msg']}."
        + suggestion(str(problem["input"]), choices)
    )
