"""A passage's word vectors are summed, and one hidden layer reads the sum."""

from dataclasses import dataclass, fields
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.numpy import load_file, save_file
from scipy.sparse import csr_array

from hemicycle.arrays import Float32Array
from hemicycle.errors import HemicycleError
from hemicycle.models.static.lexicon import Lexicon
from hemicycle.models.static.passages import Bags
from hemicycle.resources import RESOURCES

NETWORK_FILE = "network.safetensors"
SHIPPED_FOLDER = RESOURCES / "models/multilingual"

N_CODES, N_DIMENSIONS = 57, 6
# The logits: each manifesto code; whether the passage bears on a dimension, and on which side;
# whether it is political; and whether it is from a speech.
CODE_LOGITS = slice(0, N_CODES)
RELEVANCE = slice(N_CODES, N_CODES + N_DIMENSIONS)
STANCE = slice(RELEVANCE.stop, RELEVANCE.stop + N_DIMENSIONS)
POLITICAL, SPOKEN = STANCE.stop, STANCE.stop + 1
N_OUTPUTS = SPOKEN + 1

_ENTRIES_AT_ONCE = 1000  # So many vectors stay in the processor's cache.

DAMPING = 0.25
"""A sum is scaled to a mean square of 1, but one of a few empty words stays small."""


@dataclass(frozen=True)
class StaticNetwork:
    lexicon: Lexicon
    vectors: NDArray[np.int8]
    scales: NDArray[np.float16]
    """Each vector is its whole numbers times this."""
    importance: Float32Array
    """From 0 to 1. Articles and prepositions have little."""
    hidden: Float32Array
    factors: Float32Array
    """Two halves whose results are multiplied, so that "cut" can reverse "taxes"."""
    head: Float32Array
    bias: Float32Array

    def features(self, bags: Bags) -> Float32Array:
        sums, _ = self._scaled_sums(bags)
        left, right = np.split(sums @ self.factors, 2, axis=1)
        return np.hstack([sums, np.maximum(sums @ self.hidden, 0), left * right])

    def logits(self, features: Float32Array) -> Float32Array:
        return features @ self.head + self.bias

    def contributions(self, bags: Bags, weights: Float32Array) -> Float32Array:
        """For each entry of `bags`, its part of its passage's `features` times `weights`.

        The parts add up exactly, as no layer has a bias. A product is shared by its two factors.
        """
        sums, norms = self._scaled_sums(bags)
        width = sums.shape[1]
        direct, by_hidden, by_product = np.split(weights, [width, width + self.hidden.shape[1]], 1)
        left, right = np.split(sums @ self.factors, 2, axis=1)
        slopes = direct + (by_hidden * (sums @ self.hidden > 0)) @ self.hidden.T
        slopes += np.hstack([by_product * right, by_product * left]) @ self.factors.T / 2
        slopes /= norms
        passage_of = np.repeat(np.arange(len(slopes)), np.diff(bags.indptr))
        parts = np.empty(len(passage_of), dtype=np.float32)
        for start in range(0, len(parts), _ENTRIES_AT_ONCE):
            some = slice(start, start + _ENTRIES_AT_ONCE)
            parts[some] = np.vecdot(slopes[passage_of[some]], self._rows(bags.indices[some]))
        return parts

    def _scaled_sums(self, bags: Bags) -> tuple[Float32Array, Float32Array]:
        is_used = np.zeros(len(self.vectors), dtype=bool)
        is_used[bags.indices] = True
        used, place = np.flatnonzero(is_used), np.zeros(len(is_used), dtype=np.int32)
        place[used] = np.arange(len(used))
        cells = bags.data, place[bags.indices], bags.indptr
        sums = np.asarray(csr_array(cells, shape=(bags.shape[0], len(used))) @ self._rows(used))
        norms = np.sqrt(np.square(sums).mean(axis=1, keepdims=True) + np.float32(DAMPING))
        return sums / norms, norms

    def _rows(self, rows: NDArray[Any]) -> Float32Array:
        return np.asarray(self.vectors[rows] * self.scales[rows, None].astype(np.float32))

    def save(self, folder: Path) -> None:
        arrays = {field.name: getattr(self, field.name) for field in fields(self)[1:]}
        arrays |= {
            "importance": self.importance.astype(np.float16),
            "keys": _as_bytes(self.lexicon.keys),
            "names": _as_bytes(pl.Series(self.lexicon.names, dtype=pl.String)),
            # Neighbouring keys have neighbouring rows, so the steps compress well.
            "row_steps": np.diff(self.lexicon.rows.astype(np.int32), prepend=np.int32(0)),
        }
        save_arrays(arrays, folder / NETWORK_FILE)


def load_network(folder: Path) -> StaticNetwork:
    return _shipped() if folder == SHIPPED_FOLDER else _load(folder)


def save_arrays(arrays: dict[str, NDArray[Any]], path: Path) -> None:
    save_file({name: np.ascontiguousarray(array) for name, array in arrays.items()}, path)
    path.chmod(path.parent.stat().st_mode & 0o666)  # safetensors lets only the owner read it.


def load_arrays(path: Path, names: tuple[str, ...]) -> list[NDArray[Any]]:
    try:
        arrays = load_file(path)
        return [arrays[name] for name in names]
    except (OSError, SafetensorError, KeyError) as error:
        raise HemicycleError(f"{path} is missing or damaged: {error}") from error


@cache
def _shipped() -> StaticNetwork:
    """Positions and topics share it."""
    return _load(SHIPPED_FOLDER)


def _load(folder: Path) -> StaticNetwork:
    stored = ("keys", "row_steps", "names", *(field.name for field in fields(StaticNetwork)[1:]))
    keys, steps, names, vectors, scales, importance, *layers = load_arrays(
        folder / NETWORK_FILE, stored
    )
    rows = np.cumsum(steps, dtype=np.int32).view(np.uint32)
    lexicon = Lexicon(_as_lines(keys), rows, tuple(filter(None, _as_lines(names))))
    # Sparse products check no bounds.
    if not lexicon.n_rows == len(vectors) == len(scales) == len(importance):
        raise HemicycleError(f"{folder / NETWORK_FILE} is damaged: its tables differ in length.")
    return StaticNetwork(lexicon, vectors, scales, importance.astype(np.float32), *layers)


def _as_bytes(lines: pl.Series) -> NDArray[np.uint8]:
    return np.frombuffer(lines.str.join("\n").item().encode(), dtype=np.uint8)


def _as_lines(content: NDArray[np.uint8]) -> pl.Series:
    return pl.Series([content.tobytes()]).cast(pl.String).str.split("\n").explode()
