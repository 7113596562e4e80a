"""Fine-tune an encoder or decoder for independent or exclusive labels, in full or with LoRA.

`transformers.Trainer` would not shorten this: it saves by steps and not by time, sizes a batch for
each process, cannot split one by a budget of tokens, and always switches dropout on.
"""

import hashlib
import shutil
import time
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import torch
from accelerate import Accelerator, DistributedDataParallelKwargs
from safetensors.torch import load, save
from torch import nn

from hemicycle.errors import HemicycleError
from hemicycle.io.files import replacing
from hemicycle.models.transformer import batching, precision
from hemicycle.models.transformer.checkpoint import Checkpoint
from hemicycle.models.transformer.classifier import Runtime, TransformerClassifier
from hemicycle.models.transformer.presets import Schedule
from hemicycle.progress import log

SAVE_SECONDS = 120.0

_SORTED_BATCHES = 30  # So many batches are drawn together and sorted by length, to spare padding.
_HEADS = {"classifier", "score"}  # Not BERT's pooler: at LoRA's learning rate it saturates.


class _Learner(nn.Module):
    """Each stratum but the first has an intercept of its own, which scoring then leaves out."""

    def __init__(self, network: Any, n_strata: int, n_labels: int) -> None:  # noqa: ANN401
        super().__init__()
        self.network = network
        self.intercepts = nn.Parameter(torch.zeros(n_strata, n_labels))

    def forward(self, batch: dict[str, torch.Tensor], strata: torch.Tensor) -> torch.Tensor:
        logits: torch.Tensor = self.network(**batch).logits.float()
        # Scaled, as they have much further to go than the network's weights.
        return logits + 30 * self.intercepts[strata] * (strata > 0)[:, None]


@dataclass(frozen=True)
class _Examples:
    tokens: list[list[int]]
    targets: torch.Tensor
    weights: torch.Tensor
    """For each label; 0 where it is unknown."""
    strata: torch.Tensor


class FineTuner:
    """Under `accelerate launch`, each process takes its share of every batch."""

    def __init__(
        self,
        base: Checkpoint,
        labels: Sequence[str],
        strata: Sequence[str],
        schedule: Schedule,
        seed: int,
        *,
        exclusive: bool = False,
    ) -> None:
        self._base, self._labels, self._strata = base, list(labels), list(strata)
        self._schedule, self._seed, self._exclusive = schedule, seed, exclusive
        # Some weights of a base, such as its pooler, take no part in the loss.
        parallel = DistributedDataParallelKwargs(
            find_unused_parameters=True, broadcast_buffers=False
        )
        is_cpu = batching.best_device().type == "cpu"
        self._accelerator = Accelerator(cpu=is_cpu, kwargs_handlers=[parallel])
        self._device = self._accelerator.device
        torch.manual_seed(seed)
        network, new_weights = base.new_classifier(labels, exclusive=exclusive)
        if is_cpu:  # There, the fused kernel's gradient takes longer than all the rest.
            network.set_attn_implementation("eager")
        if schedule.lora_rank:
            network = _with_lora(network, new_weights, schedule.lora_rank)
        self._network = network.to(self._device)
        if batching.has_fast_bfloat16(self._device) and precision.gains_from_bfloat16(network):
            precision.Bfloat16Cast(network, self._device).cast_frozen_weights()
        self._learner = _Learner(network, len(strata), len(labels)).to(self._device)
        self._parallel = self._accelerator.prepare_model(self._learner)
        self._trained = {n: p for n, p in self._learner.named_parameters() if p.requires_grad}

    def fit(self, table: pl.DataFrame, progress: Path, **changes: float) -> None:
        """`table` has `text`, `weight`, `stratum` and the labels. Resumes from `progress`."""
        schedule = self._schedule.model_copy(update=changes)
        examples = self._examples(table)
        batches = _batches(list(map(len, examples.tokens)), schedule, self._seed)
        epochs = min(schedule.stop_after or schedule.epochs, schedule.epochs)
        last = len(batches) // schedule.epochs * epochs
        groups = [
            {
                "params": [p for p in self._trained.values() if (p.ndim > 1) == decays],
                "weight_decay": schedule.weight_decay * decays,
            }
            for decays in (True, False)
        ]
        optimiser = torch.optim.AdamW(groups, fused=True)
        done = self._load_progress(progress, optimiser)
        if done:
            self.log(f"Going on after step {done:,} of {last:,}")
        self._learner.train(schedule.dropout)
        self.log(f"{last - done:,} steps of {schedule.batch_size} texts")
        saved, losses = time.monotonic(), []
        for step in range(done, last):
            rising = (step + 1) / max(1, schedule.warm_up * len(batches))
            for group in optimiser.param_groups:
                group["lr"] = schedule.learning_rate * min(rising, 1 - step / len(batches))
            torch.manual_seed(self._seed + step)  # For the same dropout after an interruption.
            losses.append(self._accumulate(examples, batches[step]))
            nn.utils.clip_grad_norm_(self._trained.values(), 1.0)
            optimiser.step()
            optimiser.zero_grad()
            if time.monotonic() - saved >= SAVE_SECONDS or step + 1 == last:
                self._save_progress(progress, optimiser, step + 1)
                self.log(f"Step {step + 1:,} of {last:,}, loss {np.mean(losses):.3f}")
                saved, losses = time.monotonic(), []
        self._learner.eval()

    @property
    def is_main(self) -> bool:
        return bool(self._accelerator.is_main_process)

    def log(self, message: str) -> None:
        if self.is_main:
            log.info(message)

    def classifier_at(self, progress: Path) -> TransformerClassifier:
        """Restores the weights that an earlier `fit` ended with."""
        self._learner.load_state_dict(_read(progress)["weights"], strict=False)
        return TransformerClassifier(self._base, Runtime(), self._network)

    def save(self, folder: Path) -> None:
        shutil.rmtree(folder, ignore_errors=True)  # An interrupted run may have begun it.
        self._network.save_pretrained(folder)
        if self._schedule.lora_rank:
            path = folder / "adapter_model.safetensors"  # Half the size, and the same scores.
            halved = {name: weight.half() for name, weight in load(path.read_bytes()).items()}
            path.unlink()  # Only its owner could read it.
            path.write_bytes(save(halved))
            self._base.config.save_pretrained(folder)
            (folder / "README.md").unlink(missing_ok=True)  # peft's blank model card.
        else:
            self._base.tokeniser.save_pretrained(folder)

    def _examples(self, table: pl.DataFrame) -> _Examples:
        first = TransformerClassifier(self._base, Runtime(truncate=True))
        windows = first.windows(table["text"].to_list(), self._schedule.max_tokens)
        targets = table.select(self._labels).to_numpy().astype(np.float32)
        weight = table["weight"].to_numpy().astype(np.float32)
        weights = ~np.isnan(targets) * (weight / weight.mean())[:, None]
        strata = [self._strata.index(name) for name in table["stratum"]]
        arrays = np.nan_to_num(targets), weights, strata
        tensors = (torch.tensor(array, device=self._device) for array in arrays)
        return _Examples([text[0] for text in windows], *tensors)

    def _accumulate(self, examples: _Examples, batch: list[int]) -> float:
        """The gradient of one batch, in pieces that fit the memory."""
        rank, processes = self._accelerator.process_index, self._accelerator.num_processes
        own = batch[rank::processes]
        # Processes' gradients are averaged, and each must take part even if it has no text.
        scale = processes / len(batch) * bool(own)
        own = own or batch[:1]
        lengths = [len(examples.tokens[index]) for index in own]
        pieces = list(batching.by_budget(lengths, lambda: batching.token_budget(self._device) // 2))
        total = 0.0
        for piece in pieces:
            rows = [own[index] for index in piece]
            waits = piece is not pieces[-1]
            with self._accelerator.no_sync(self._parallel) if waits else nullcontext():
                tokens = [examples.tokens[row] for row in rows]
                logits = self._parallel(
                    batching.padded(tokens, self._base.padding, self._device), examples.strata[rows]
                )
                loss = scale * self._loss(logits, examples.targets[rows], examples.weights[rows])
                self._accelerator.backward(loss)
            total += loss.item()
        if not np.isfinite(total):
            raise HemicycleError("The training diverged. Lower `learning_rate=`.")
        return total

    def _loss(
        self, logits: torch.Tensor, targets: torch.Tensor, weights: torch.Tensor
    ) -> torch.Tensor:
        if self._exclusive:
            return -(weights * targets * logits.log_softmax(dim=1)).sum()
        summed = nn.functional.binary_cross_entropy_with_logits(
            logits, targets, weights, reduction="sum"
        )
        return summed / len(self._labels)

    def _save_progress(self, path: Path, optimiser: torch.optim.Optimizer, step: int) -> None:
        if self.is_main:
            weights = {name: parameter.data for name, parameter in self._trained.items()}
            with replacing(path) as partial:
                torch.save(
                    {"step": step, "weights": weights, "optimiser": optimiser.state_dict()}, partial
                )

    def _load_progress(self, path: Path, optimiser: torch.optim.Optimizer) -> int:
        state = _read(path) if path.exists() else None
        self._accelerator.wait_for_everyone()
        if state is None:
            return 0
        self._learner.load_state_dict(state["weights"], strict=False)
        optimiser.load_state_dict(state["optimiser"])
        return int(state["step"])


def progress_folder(
    work: Path, base: Checkpoint, schedule: Schedule, seed: int, examples: pl.DataFrame
) -> Path:
    """Named by a hash of all inputs, so that only the same training resumes from it."""
    identity = base.fingerprint(), schedule, seed, examples.write_csv()
    folder = work / hashlib.sha256(repr(identity).encode()).hexdigest()[:32]
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def _read(progress: Path) -> dict[str, Any]:
    return dict(torch.load(progress, map_location="cpu", weights_only=True))


def _with_lora(network: Any, new_weights: set[str], rank: int) -> Any:  # noqa: ANN401
    from peft import LoraConfig, get_peft_model

    present = {name.rpartition(".")[2] for name, _ in network.named_modules()}
    heads = _HEADS & present
    heads |= {name.rpartition(".")[0] for name in new_weights if not heads & set(name.split("."))}
    settings = LoraConfig(
        r=rank,
        lora_alpha=2 * rank,
        target_modules=list(precision.inner_layers(network)),
        modules_to_save=sorted(heads),
    )
    return get_peft_model(network, settings)


def _batches(lengths: list[int], schedule: Schedule, seed: int) -> list[list[int]]:
    rng, size = np.random.default_rng(seed), schedule.batch_size
    batches: list[list[int]] = []
    for _ in range(schedule.epochs):
        order, epoch = rng.permutation(len(lengths)).tolist(), []
        for start in range(0, len(order), size * _SORTED_BATCHES):
            drawn = sorted(order[start : start + size * _SORTED_BATCHES], key=lengths.__getitem__)
            epoch += [drawn[at : at + size] for at in range(0, len(drawn), size)]
        batches += [epoch[index] for index in rng.permutation(len(epoch))]
    return batches
