"""What all methods have in common. One writes `_estimate`, and gets the rest."""

from abc import abstractmethod
from collections.abc import Mapping
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from functools import partial
from importlib.metadata import version
from typing import Annotated, Any, ClassVar, Literal

import numpy as np
import polars as pl
from pydantic import Field, ValidationError

from hemicycle.arrays import Float64Array, IndexArray
from hemicycle.errors import HemicycleError
from hemicycle.parallel.threads import single_blas_thread
from hemicycle.records import refuse_unknown
from hemicycle.scaling.anchors import Anchors as Anchors
from hemicycle.scaling.axis_checks import with_axis_checks
from hemicycle.scaling.corpus import Corpus
from hemicycle.scaling.data import (
    Counting,
    PreparedCorpus,
    count_parts,
    prepare,
    prepare_new,
    prepare_uncounted,
)
from hemicycle.scaling.foreign import foreign_to, has_few_known_words
from hemicycle.scaling.orientation import axis_signs, by_groups, checked_anchors, flipped_table
from hemicycle.scaling.passages import with_passage_errors
from hemicycle.scaling.result import (
    PositionEstimates,
    Provenance,
    Scale,
    position_table,
)
from hemicycle.scaling.sklearn_interface import SklearnInterface, invalid_setting
from hemicycle.scaling.stability import half_positions, held_scores
from hemicycle.scaling.units import Units
from hemicycle.scaling.variables import study_design, unit_variables, with_variables
from hemicycle.scaling.word_files import unmatched_notes, with_terms
from hemicycle.scaling.workspace import MemoryWorkspace
from hemicycle.text.counts import Counts, SparseMatrix
from hemicycle.text.documents import Documents
from hemicycle.text.preprocessing import Preprocessing
from hemicycle.text.word_lists import matches
from hemicycle.text.words import CURRENT_RULES

Level = Literal["document", "actor"]
Reads = Literal["counts", "tokens", "texts", "names"]
Seed = Annotated[int, Field(ge=0, lt=2**32)]
Positive = Annotated[int, Field(ge=1)]


@dataclass(frozen=True)
class Placement:
    """Documents to place, and the fitted scale to place them on."""

    counts: Counts
    """Over the terms of `words`. No row is empty."""
    documents: pl.DataFrame
    words: pl.DataFrame
    constants: dict[str, float]


@dataclass(frozen=True)
class Estimate:
    status: pl.Series
    """For every id."""
    rows: IndexArray
    placed: PositionEstimates
    words: pl.DataFrame | None = None
    """`term`, `count`, `weight`, and whatever else the method has."""
    converged: bool = True
    diagnostics: dict[str, float] = field(default_factory=dict)
    constants: dict[str, float] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    tables: dict[str, pl.DataFrame] = field(default_factory=dict)
    details: pl.DataFrame | None = None
    """Further columns, for every id."""
    parameters: dict[str, Float64Array] = field(default_factory=dict)
    """The model's other parameters for each of the `rows`. A flip must not change them."""
    is_oriented: bool = False
    """Whether it has a sign of its own, though its method need not."""


@dataclass(kw_only=True)
class Method(SklearnInterface):
    """Its fields are its settings."""

    level: ClassVar[Level] = "document"
    reads: ClassVar[Reads] = "counts"
    """Only `counts` can come from a count table, and only they and `tokens` are preprocessed."""
    fixed_steps: ClassVar[tuple[str, ...]] = ()
    """The settings of the preprocessing that would not work."""
    summary: ClassVar[str] = "counts"
    """What it needs, in words."""
    gives: ClassVar[tuple[str, ...]] = ("words",)
    """Which of the tables `words` and `topics` it has."""
    has_own_sign: ClassVar[bool] = False
    midpoint: ClassVar[float] = 0.0
    """About which the scale is flipped."""
    merges_actors: ClassVar[bool] = False
    """Whether naming the column of actors asks for their means."""
    needs_sentences: ClassVar[bool] = False
    text_defaults: ClassVar[dict[str, Any]] = {"numbers": False, "min_documents": 2}

    @property
    def required_columns(self) -> tuple[str, ...]:
        """Which of actor, debate and period it needs."""
        return ()

    @property
    def needs_anchors(self) -> bool:
        return False

    @property
    def languages(self) -> tuple[str, ...]:
        """Empty if any will do."""
        return ()

    @property
    def inactive(self) -> tuple[str, ...]:
        """The settings that the others leave without effect."""
        return ()

    @property
    def resamples(self) -> bool:
        """False if its settings ask for the errors that the method's authors give."""
        return True

    @property
    def preprocessing_steps(self) -> list[str]:
        """The settings of the preprocessing that it takes."""
        if self.reads in ("texts", "names"):
            return ["language"]
        return [step for step in Preprocessing.model_fields if step not in self.fixed_steps]

    @property
    def _has_encoder(self) -> bool:
        """Whether a model reads the texts, so that their counts play no part."""
        return self.reads in ("texts", "names")

    def require(self) -> None:
        """Refuse at once if a library, a file or a setting is missing, or two settings clash."""

    def check(self, *, is_counts: bool) -> None:
        """Refuse what cannot work, before anything is read."""
        self.set_params()
        if is_counts and self.reads != "counts":
            raise HemicycleError(f"{self.name} reads {self.reads}, so it takes no table of counts.")
        self.require()

    def preprocessing(self, steps: Mapping[str, object], *, is_counts: bool) -> Preprocessing:
        """The given steps, and the method's defaults for the others."""
        known = self.preprocessing_steps
        refuse_unknown(steps, known, f"{self.name} has no setting")
        defaults = {k: v for k, v in self.text_defaults.items() if k in known and not is_counts}
        replicates = self.get_params().get("solver") == "quanteda" and not is_counts
        if steps.get("preset", "quanteda" if replicates else None) == "quanteda":
            defaults = {"preset": "quanteda"}
        if self.get_params().get("vectors", "corpus") != "corpus":  # They may be multilingual.
            defaults["other_languages"] = True
        try:
            return Preprocessing.model_validate({**defaults, **steps})
        except ValidationError as error:
            raise invalid_setting(error) from error

    def prepare(
        self, corpus: Corpus, steps: Mapping[str, object], count: Counting = count_parts
    ) -> PreparedCorpus:
        self.check(is_counts=corpus.is_counts)
        preprocessing = self.preprocessing(steps, is_counts=corpus.is_counts)
        if self.reads == "names":
            names = Documents.of_names(corpus.table, corpus.columns)
            return prepare_uncounted(names, preprocessing.language or "en")
        documents = self._merged(corpus).documents(self.required_columns)
        if self.reads == "texts":
            return prepare_uncounted(documents, preprocessing.language)
        return prepare(documents, preprocessing, sentences=self.needs_sentences, count=count)

    def _merged(self, corpus: Corpus) -> Corpus:
        if self.merges_actors and (actor := corpus.columns.actor) and not corpus.columns.by:
            return replace(corpus, columns=replace(corpus.columns, by=(actor,)))
        return corpus

    def fit_checked(self, corpus: Corpus, data: PreparedCorpus, anchors: Anchors) -> Scale:
        """With what the axis goes with, unless the anchors have told the method where it runs."""
        data = replace(data, workspace=MemoryWorkspace())
        corpus, units = self._merged(corpus), self.units(data)
        variables = unit_variables(corpus, data, units)
        is_usable = np.bincount(units.of_document, (data.status == "ok").to_numpy()) > 0
        named = by_groups(anchors, units, variables, corpus, is_usable, learns=self.needs_anchors)
        scale = self.fit_prepared(data, named)
        positions = with_variables(scale.positions, variables, data, units)
        scale = scale.with_tables({"positions": positions}, design=study_design(corpus, anchors))
        if self.needs_anchors or self.reads == "names":
            return scale
        halves = None
        if not self._has_encoder:
            with single_blas_thread():
                halves = half_positions(data.counts, partial(self._place_half, data, units, scale))
        is_guided = self.has_own_sign or self.get_params().get("projection", "pca") != "pca"
        return with_axis_checks(scale, corpus, data, units, halves, is_guided=is_guided)

    def _place_half(
        self, data: PreparedCorpus, units: Units, scale: Scale, half: Counts
    ) -> Float64Array:
        """The methods that place actors are slow, so there the fitted weights score the half."""
        if self.level == "actor":
            return held_scores(half.summed(units.of_document, len(units.ids)), scale.words)
        rows, found = self._positions(replace(data, counts=half, texts=None))
        positions = np.full(len(data.documents), np.nan)
        positions[rows] = found[:, 0]
        return positions

    def _positions(self, data: PreparedCorpus) -> tuple[IndexArray, Float64Array]:
        """The placed rows and their positions. A method whose errors are slow leaves them out."""
        found = self._estimate(data, Anchors())
        return found.rows, found.placed.positions

    def fit_prepared(self, data: PreparedCorpus, anchors: Anchors) -> Scale:
        units = self.units(data)
        if anchors.references and not self.takes_references:
            raise HemicycleError(
                f"{self.name} takes no references. Orient it with `left=` and `right=`."
            )
        anchors = checked_anchors(anchors, units, self.level)
        # torch may share the BLAS library, and needs its threads.
        with nullcontext() if self._has_encoder else single_blas_thread():
            estimate = self._estimate_with_lists(data, anchors)
        positions = position_table(units.ids, estimate.status, estimate.rows, estimate.placed)
        signs, notes = axis_signs(
            positions.hstack(units.table.drop("id")),
            estimate.placed,
            estimate.words,
            anchors,
            is_oriented=self.has_own_sign or estimate.is_oriented,
        )
        flipped = self.midpoint * (1 - signs) + estimate.placed.positions * signs
        placed = replace(estimate.placed, positions=flipped)
        status = units.with_foreign(estimate.status, data.status)
        positions = position_table(units.ids, status, estimate.rows, placed)
        if doubts := anchors.doubts(positions):
            positions = positions.with_columns(status.replace("ok", "uncertain"))
        details = [] if estimate.details is None else estimate.details.get_columns()
        for name, values in estimate.parameters.items():
            every = np.full(len(positions), np.nan)
            every[estimate.rows] = values
            details.append(pl.Series(name, every, nan_to_null=True))
        positions = positions.hstack([*units.table.get_columns()[1:], *details])
        tables = ({} if estimate.words is None else {"words": estimate.words}) | estimate.tables
        tables = {"positions": positions} | {n: flipped_table(t, signs) for n, t in tables.items()}
        if not estimate.converged:
            notes += ("The fit did not converge. Trim more, or raise max_iterations.",)
        left_out = status.filter(status != "ok").value_counts().sort("status")
        provenance = Provenance.model_validate(
            {
                "format_version": 2,
                "release": version("hemicycle"),
                "method": self.name,
                "settings": self.get_params(),
                "preprocessing": data.preprocessing,
                "tokens": CURRENT_RULES,
                "is_text": data.is_text,
                "converged": estimate.converged,
                "diagnostics": estimate.diagnostics,
                "dropped": data.dropped | dict(left_out.iter_rows()),
                "notes": (*data.notes, *estimate.notes, *notes, *doubts),
                "signs": signs.tolist(),
                "constants": estimate.constants,
                "tables": list(tables),
            }
        )
        return Scale(provenance, tables)

    @single_blas_thread()
    def place(self, scale: Scale, corpus: Corpus) -> pl.DataFrame:
        """Place new documents on a scale that was fitted with these settings."""
        if not self.can_place():
            raise HemicycleError(
                f"{self.name} cannot place new texts. Scale them together with the old ones."
            )
        about = scale.provenance
        data = prepare_new(corpus.documents(self.required_columns), about.steps(), about.tokens)
        signs = np.array(scale.provenance.signs)
        words = flipped_table(scale.words, signs)
        if corpus.matrix and not data.counts.terms.is_in(words["term"].implode()).any():
            raise HemicycleError(
                "None of the matrix's columns is a term of the scale. Name them with `terms=`, "
                "or give the same columns as in the fit."
            )
        known = data.counts.renamed(data.counts.terms, words["term"])
        data = data.without(foreign_to(scale, known, data.counts, data.texts))
        status, rows = data.scorable(known, has_few_known_words(scale, known, data.counts))
        if "uncertain" in scale.positions["status"]:
            status = status.replace("ok", "uncertain")
        counts = Counts(known.matrix[rows], known.terms)
        new = Placement(counts, data.documents[rows], words, scale.provenance.constants)
        placed = self._place(new)

        def again(half: SparseMatrix) -> Float64Array:
            return self._place(replace(new, counts=Counts(half, counts.terms))).positions

        if self.resamples:
            placed = with_passage_errors(
                placed, data, rows, counts, again, has_fixed_scale=True, rules=about.tokens
            )
        placed = replace(placed, positions=placed.positions * signs)
        positions = position_table(data.documents["id"], status, rows, placed)
        units = Units.of(data.documents, ["id"])
        variables = unit_variables(corpus, data, units)
        return with_variables(positions, variables, replace(data, counts=known), units)

    @abstractmethod
    def _estimate(self, data: PreparedCorpus, anchors: Anchors) -> Estimate: ...

    def _estimate_with_lists(self, data: PreparedCorpus, anchors: Anchors) -> Estimate:
        settings, stem = self.get_params(), data.preprocessing.stems_of
        lists = with_terms(settings, data.counts.terms, stem)
        estimate = replace(self, **lists)._estimate(data, anchors)
        for key in sorted(lists.keys() - {"queries"}):  # A query that matches nothing is refused.
            assert estimate.words is not None
            found = matches(settings[key], estimate.words["term"], stem, are_stems=True)
            notes = unmatched_notes(key, [entry for entry in found if not len(found[entry])])
            estimate = replace(estimate, notes=(*estimate.notes, *notes))
        return estimate

    def _place(self, new: Placement) -> PositionEstimates:
        raise NotImplementedError

    @classmethod
    def can_place(cls) -> bool:
        return cls._place is not Method._place

    def units(self, data: PreparedCorpus) -> Units:
        if self.level == "document":
            return Units.of(data.documents, ["id"])
        return Units.of(
            data.documents, [f for f in ("actor", "period") if f in self.required_columns]
        )
