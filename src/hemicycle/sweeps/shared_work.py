"""Work that runs have in common, kept in a folder so that one process does it for all."""

import hashlib
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from filelock import FileLock
from scipy.sparse import csr_array

from hemicycle.arrays import IndexArray
from hemicycle.io.files import replacing
from hemicycle.scaling.data import count_parts
from hemicycle.scaling.workspace import Arrays, Workspace, packed, unpacked
from hemicycle.text.counts import Counts
from hemicycle.text.documents import Documents
from hemicycle.text.preprocessing import Preprocessing

_TRIMMING = {"min_count", "min_documents", "max_share"}


class SharedWork(Workspace):
    def __init__(self, folder: Path, *scope: object) -> None:
        self._folder, self.scope = folder, scope
        self.reused_seconds = 0.0
        """How much longer the run would have taken alone."""

    def once(self, key: tuple[object, ...], compute: Callable[[], Arrays]) -> Arrays:
        path = self._folder / f"{hashlib.sha256(repr((self.scope, key)).encode()).hexdigest()}.npz"
        asked = time.perf_counter()
        with FileLock(path.with_suffix(".lock")):
            if not path.exists():
                start = time.perf_counter()
                arrays = compute()
                with replacing(path) as partial, partial.open("wb") as file:
                    np.savez(
                        file, allow_pickle=False, _seconds=time.perf_counter() - start, **arrays
                    )
                return arrays
        with np.load(path) as file:
            arrays = dict(file)
        self.reused_seconds += float(arrays.pop("_seconds")) - (time.perf_counter() - asked)
        return arrays

    def count_parts(
        self, documents: Documents, preprocessing: Preprocessing, *, sentences: bool
    ) -> tuple[Counts, IndexArray]:
        """Stop words and stems of single words follow from the counts of all words."""
        if isinstance(documents.content, Counts):
            return count_parts(documents, preprocessing, sentences=sentences)
        has_phrases = preprocessing.ngrams > 1 or any(
            (preprocessing.remove, preprocessing.compounds)
        )
        plain = Preprocessing(preset=preprocessing.preset, language=preprocessing.language)
        steps = preprocessing if has_phrases else plain

        def count() -> Arrays:
            counts, document_of = count_parts(documents, steps, sentences=sentences)
            cells = {name: getattr(counts.matrix, name) for name in ("data", "indices", "indptr")}
            lists = {"terms": packed(counts.terms), "unmatched": packed(counts.unmatched)}
            return cells | lists | {"document_of": document_of}

        kept = self.once(("counts", steps.model_dump(exclude=_TRIMMING), sentences), count)
        terms, document_of = unpacked(kept["terms"]), kept["document_of"]
        cells = kept["data"], kept["indices"], kept["indptr"]
        matrix = csr_array(cells, shape=(len(document_of), len(terms)))
        counts = Counts(matrix, terms, tuple(unpacked(kept["unmatched"])))
        return counts if has_phrases else counts.renamed(preprocessing.terms_of(terms)), document_of
