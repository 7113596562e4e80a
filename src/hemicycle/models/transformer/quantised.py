"""A transformer with 8-bit weights, which ONNX Runtime runs without torch."""

import hashlib
import json
import os
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hemicycle.models.transformer.checkpoint import Checkpoint, TokenisedText
from hemicycle.models.transformer.classifier import Runner, TransformerClassifier
from hemicycle.parallel.threads import thread_map

NETWORK_FILE, TOKENISER_FILE, CONFIG_FILE = "int8.onnx", "tokenizer.json", "config.json"


def import_onnxruntime() -> ModuleType:
    """By default, merely importing it reports to Microsoft."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    return onnxruntime  # type: ignore[no-any-return]


class QuantisedCheckpoint(Checkpoint):
    @cached_property
    def _settings(self) -> dict[str, Any]:
        return dict(json.loads(Path(self.source, CONFIG_FILE).read_bytes()))

    @property
    def labels(self) -> list[str]:
        return list(self._settings["labels"])

    @property
    def max_tokens(self) -> int:
        return int(self._settings["max_tokens"])

    @cached_property
    def tokeniser(self) -> Any:  # noqa: ANN401
        from tokenizers import Tokenizer

        return Tokenizer.from_file(str(Path(self.source, TOKENISER_FILE)))

    def tokenise(self, texts: Sequence[str]) -> list[TokenisedText]:
        return [(own.ids, own.special_tokens_mask) for own in map(self.tokeniser.encode, texts)]

    def fingerprint(self) -> str:
        return self._digest

    @cached_property
    def _digest(self) -> str:
        """Of the content, as the package is installed at other times on a cluster's machines."""
        with Path(self.source, NETWORK_FILE).open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()


class QuantisedClassifier(TransformerClassifier):
    def _load(self) -> Runner:
        onnxruntime = import_onnxruntime()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # Each core gets texts of its own.
        session = onnxruntime.InferenceSession(
            Path(self.checkpoint.source, NETWORK_FILE), options, ["CPUExecutionProvider"]
        )

        def logits(ids: Sequence[int]) -> NDArray[np.float32]:
            # Alone, because rounding to 8 bits would depend on the other texts of a batch.
            return np.asarray(session.run(None, {"input_ids": np.array([ids], np.int64)})[0])

        return lambda rows: np.vstack(thread_map(logits, rows), dtype=float)
