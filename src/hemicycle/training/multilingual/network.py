"""Train the network on all its tasks at once.

A word's vector is a function of the encoder's, never a free parameter. So what is learned of a word
holds for its translations too, which no labelled text may contain.
"""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from scipy.sparse import vstack
from torch import Tensor, nn
from torch.nn import functional

from hemicycle.arrays import Float32Array, IndexArray
from hemicycle.models.static.network import (
    CODE_LOGITS,
    DAMPING,
    N_OUTPUTS,
    POLITICAL,
    RELEVANCE,
    SPOKEN,
    STANCE,
    StaticNetwork,
)
from hemicycle.models.static.passages import Bags
from hemicycle.progress import track
from hemicycle.training.multilingual.examples import Examples
from hemicycle.training.multilingual.words import WordVectors

_WORD_HIDDEN, _WIDTH, _HIDDEN, _PRODUCTS = 768, 96, 384, 64
_RATE, _DECAY, _SMOOTHING = 3e-3, 0.05, 0.04
_NOISE, _WORD_DROPOUT, _FEW_WORDS = 0.5, 0.15, 10
_COMMON = 2e-3  # A word of this frequency counts half (Arora, Liang and Ma 2017).
_TRANSLATIONS_A_STEP, _AGREEMENT = 32, 0.15
_LEVELS = 31  # Of a stored number on each side of zero. More would not fit the package.


class _Network(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.word_hidden, self.gate = nn.Linear(width, _WORD_HIDDEN), nn.Linear(_WORD_HIDDEN, 1)
        self.word_out, self.shortcut = nn.Linear(_WORD_HIDDEN, _WIDTH), nn.Linear(width, _WIDTH)
        self.hidden = nn.Linear(_WIDTH, _HIDDEN, bias=False)
        self.factors = nn.Linear(_WIDTH, 2 * _PRODUCTS, bias=False)
        self.head = nn.Linear(_WIDTH + _HIDDEN + _PRODUCTS, N_OUTPUTS)

    def words(self, vectors: Tensor, rarity: Tensor) -> tuple[Tensor, Tensor]:
        """Each word's vector and its importance."""
        hidden = self.word_hidden(vectors).relu()
        importance = self.gate(hidden).float().sigmoid() * rarity
        return (self.word_out(hidden) + self.shortcut(vectors)).float() * importance, importance

    def forward(self, sums: Tensor) -> Tensor:
        sums = sums / (sums.square().mean(dim=1, keepdim=True) + DAMPING).sqrt()
        sums = functional.dropout(sums, 0.1)
        left, right = self.factors(sums).chunk(2, dim=1)
        hidden = functional.dropout(self.hidden(sums).relu(), 0.2)
        logits: Tensor = self.head(torch.cat([sums, hidden, left * right], dim=1))
        return logits.float()


def train_network(
    words: WordVectors,
    tasks: Sequence[tuple[Examples, int, float]],
    translations: tuple[Bags, Bags],
    steps: int,
    seed: int,
) -> StaticNetwork:
    """Each task has its examples, its rows in a step and its weight in the loss."""
    torch.manual_seed(seed)
    rng, width = np.random.default_rng(seed), words.vectors.shape[1]
    vectors = torch.from_numpy(words.vectors) * width**0.5
    rarity = torch.from_numpy(_COMMON / (_COMMON + words.frequencies))[:, None]
    network, noise = _Network(width), _NOISE * torch.randn(1 << 16, width)
    optimiser = torch.optim.AdamW(network.parameters(), _RATE, weight_decay=_DECAY, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, _RATE, steps + 1, pct_start=0.1, anneal_strategy="linear", cycle_momentum=False
    )
    draws = [_draws(examples, count, rng) for examples, count, _ in tasks]
    has_bfloat16 = torch.ops.mkldnn._is_mkldnn_bf16_supported()
    for _ in track(range(steps), "Training the network"):
        drawn = [next(own) for own in draws]
        pairs = rng.integers(translations[0].shape[0], size=_TRANSLATIONS_A_STEP)
        parts = [task[0].bags[rows] for task, rows in zip(tasks, drawn, strict=True)]
        parts += [side[pairs] for side in translations]
        bags = vstack(parts, format="csr")
        used, place = np.unique(bags.indices, return_inverse=True)
        used = np.pad(used, (0, -len(used) % 512))  # Each new size would compile a new kernel.
        lengths = np.diff(bags.indptr)
        stays = (rng.random(bags.nnz) > _WORD_DROPOUT) | np.repeat(lengths < _FEW_WORDS, lengths)
        with torch.autocast("cpu", torch.bfloat16, enabled=has_bfloat16):
            noisy = vectors[used] + noise[rng.integers(len(noise), size=len(used))]
            sums = functional.embedding_bag(
                torch.from_numpy(place),
                network.words(noisy, rarity[used])[0],
                torch.from_numpy(bags.indptr[:-1]).long(),
                mode="sum",
                per_sample_weights=torch.from_numpy(stays).float(),
            )
            *by_task, original, translated = network(sums).split([own.shape[0] for own in parts])
        loss = _AGREEMENT * functional.mse_loss(original, translated)
        loss += _AGREEMENT / 2 * (original - translated)[:, CODE_LOGITS.stop :].square().mean()
        for (examples, _, weight), rows, logits in zip(tasks, drawn, by_task, strict=True):
            loss += weight * _loss(logits, examples, rows)
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
    return _exported(network, words, vectors, rarity)


def _draws(examples: Examples, count: int, rng: np.random.Generator) -> Iterator[IndexArray]:
    ends = np.cumsum(examples.weights)
    while True:
        yield np.searchsorted(ends, rng.random(count) * ends[-1])


def _loss(logits: Tensor, examples: Examples, rows: IndexArray) -> Tensor:
    labels = torch.from_numpy(examples.labels[rows])
    smoothed = labels.nan_to_num() * (1 - _SMOOTHING) + _SMOOTHING / 2
    losses = functional.binary_cross_entropy_with_logits(logits, smoothed, reduction="none")
    by_logit = (losses * ~labels.isnan()).mean(dim=0)
    loss = by_logit[STANCE].sum() + 0.7 * by_logit[RELEVANCE].sum()
    loss = loss + 0.4 * by_logit[POLITICAL] + by_logit[SPOKEN]
    if examples.code_of is None:
        return loss
    truth = torch.from_numpy(examples.code_of[rows])
    return loss + 2 * functional.cross_entropy(logits[:, CODE_LOGITS], truth, label_smoothing=0.02)


@torch.no_grad()
def _exported(
    network: _Network, words: WordVectors, vectors: Tensor, rarity: Tensor
) -> StaticNetwork:
    def plain(tensor: Tensor) -> Float32Array:
        return np.ascontiguousarray(tensor.detach().numpy())

    batches = map(network.words, vectors.split(20_000), rarity.split(20_000))
    table, importance = (plain(torch.cat(own)) for own in zip(*batches, strict=True))
    scales = (np.abs(table).max(axis=1) / _LEVELS).clip(min=1e-6).astype(np.float16)
    return StaticNetwork(
        words.lexicon,
        (table / scales[:, None]).round().astype(np.int8),
        scales,
        importance[:, 0].astype(np.float16).astype(np.float32),  # As on disk.
        plain(network.hidden.weight.T),
        plain(network.factors.weight.T),
        plain(network.head.weight.T),
        plain(network.head.bias),
    )
