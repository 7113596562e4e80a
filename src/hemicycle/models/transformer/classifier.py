"""Logits from a transformer, for texts of any length."""

from __future__ import annotations

import threading
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING, Any, cast

import numpy as np
from numpy.typing import NDArray

from hemicycle.models.transformer.checkpoint import Checkpoint

if TYPE_CHECKING:
    from torch import Tensor

Runner = Callable[[Sequence[Sequence[int]]], NDArray[np.float64]]
"""From each text's token ids to its logits."""

LABEL_TOLERANCE = 0.25
"""For a network whose best label is all that counts."""

_TRIAL_TEXTS = (
    "Die Steuern auf große Vermögen müssen steigen.",
    "Wir wollen die Grenzen schließen und schneller abschieben.",
    "Der Ausschuss berät am Mittwoch über den Haushalt. Die Opposition verlangt mehr Geld für "
    "Schulen, die Regierung verweist auf die Schuldenbremse und will die Wirtschaft entlasten.",
    "Am Sonntag bleibt es kühl und regnerisch.",
)
_LARGE = 1_500_000_000  # Weights. Such a network is left in the precision that it came in.


@dataclass(frozen=True)
class Runtime:
    truncate: bool = False
    remote_code: bool = False
    float32: bool = False
    tolerance: float | None = None
    """How far bfloat16 may move a logit, if further than for a position."""


class TransformerClassifier:
    """The weights are loaded with the first text that needs them."""

    def __init__(self, checkpoint: Checkpoint, runtime: Runtime, network: Any = None) -> None:  # noqa: ANN401
        self.checkpoint, self.runtime = checkpoint, runtime
        self._network = network
        self._runner: Runner | None = None
        self._lock = threading.Lock()  # torch uses all cores by itself.

    def logits(self, texts: Sequence[str], max_tokens: int | None = None) -> NDArray[np.float64]:
        """A long text gets the mean over equal windows, or with `truncate` its first alone."""
        with self._lock:
            self._runner = self._runner or self._load()
            windows = self.windows(texts, max_tokens)
            logits = self._runner([window for text in windows for window in text])
        counts = np.array([len(text) for text in windows])
        return np.asarray(np.add.reduceat(logits, np.cumsum(counts) - counts) / counts[:, None])

    def pair_logits(
        self, pairs: Sequence[tuple[str, str]], max_tokens: int | None = None
    ) -> NDArray[np.float64]:
        """The longer of a pair's two texts is cut to fit."""
        most = min(max_tokens or self.checkpoint.max_tokens, self.checkpoint.max_tokens)
        with self._lock:
            self._runner = self._runner or self._load()
            first, second = ([unicodedata.normalize("NFC", p[at]) for p in pairs] for at in (0, 1))
            encoded = self.checkpoint.tokeniser(first, second, truncation=True, max_length=most)
            return self._runner(encoded["input_ids"])

    def windows(self, texts: Sequence[str], max_tokens: int | None = None) -> list[list[list[int]]]:
        most = min(max_tokens or self.checkpoint.max_tokens, self.checkpoint.max_tokens)
        plain = [unicodedata.normalize("NFC", text).replace("\r\n", "\n") for text in texts]
        return [self._cut(*text, most) for text in self.checkpoint.tokenise(plain)]

    def _cut(self, ids: list[int], is_added: list[int], most: int) -> list[list[int]]:
        if len(ids) <= most:
            return [ids or [self.checkpoint.padding]]
        start, end = is_added.index(0), len(ids) - is_added[::-1].index(0)
        room, body = most - (len(ids) - (end - start)), ids[start:end]
        count = -(-len(body) // room)
        cuts = (
            [0, room]
            if self.runtime.truncate
            else [len(body) * n // count for n in range(count + 1)]
        )
        return [ids[:start] + body[a:b] + ids[end:] for a, b in pairwise(cuts)]

    def _load(self) -> Runner:
        is_given = self._network is not None
        network = self._network if is_given else self.checkpoint.classifier()

        from hemicycle.models.transformer import batching, precision

        device = network.device if is_given else batching.best_device()
        separator = self.checkpoint.tokeniser.sep_token_id
        has_segments = getattr(network.config, "type_vocab_size", 0) > 1 and separator is not None

        def forward(batch: dict[str, Tensor]) -> Tensor:
            if has_segments:  # BERT is told where a pair's second text begins.
                is_end = (batch["input_ids"] == separator).long()
                batch = batch | {"token_type_ids": (is_end.cumsum(1) - is_end).clamp(max=1)}
            return cast("Tensor", network(**batch).logits)

        runner = batching.BatchRunner(forward, self.checkpoint.padding, device)
        if is_given:  # It is being trained, and has its precision from there.
            return runner
        may_cast = batching.has_fast_bfloat16(device) and not self.runtime.float32
        if may_cast and network.num_parameters() > _LARGE and network.dtype.itemsize == 2:
            network.to(device)
            return runner
        network.requires_grad_(False).float().to(device)
        if may_cast and precision.gains_from_bfloat16(network):
            trial = [text[0] for text in self.windows(_TRIAL_TEXTS)]
            precision.Bfloat16Cast(network, device).keep_if_harmless(
                lambda: runner(trial), self.runtime.tolerance
            )
        return runner
