"""A transformer in a folder or on the Hugging Face hub, whole or as an adapter on a base."""

from __future__ import annotations

import hashlib
import json
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from hemicycle.errors import HemicycleError, require_extra

ADAPTER_FILE = "adapter_config.json"

TokenisedText = tuple[list[int], list[int]]
"""The ids, and for each whether the tokeniser added it."""

_UNBOUNDED = 1_000_000  # Tokenisers without a limit state a huge one.
_DEFAULT_TOKENS = 512


def is_checkpoint(source: str | Path) -> bool:
    path = Path(source)
    if path.exists():
        return (path / "config.json").is_file()
    return isinstance(source, str) and bool(re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", source))


def require_torch() -> None:
    require_extra("transformers", "torch", "transformers", "peft")


@dataclass(frozen=True)
class Checkpoint:
    source: str
    remote_code: bool = False
    """Whether Python files that come with the checkpoint may run."""
    tokeniser_source: str | None = None
    """For a checkpoint that comes without its tokeniser."""

    @cached_property
    def base(self) -> str:
        """Where the full weights are."""
        adapter = Path(self.source, ADAPTER_FILE)
        if not adapter.is_file():
            return self.source
        return str(json.loads(adapter.read_text("utf-8"))["base_model_name_or_path"])

    @cached_property
    def config(self) -> Any:  # noqa: ANN401
        with self._loading():
            from transformers import CONFIG_MAPPING, AutoConfig, BertConfig, PretrainedConfig

            settings, _ = PretrainedConfig.get_config_dict(self.source)
            kind = settings.get("model_type")
            if kind is None and str(settings.get("architectures")).startswith("['Bert"):
                return BertConfig.from_pretrained(self.source)  # From before `model_type`.
            if kind == "eurobert":  # Its own code has another name for how it pools tokens.
                pooling = settings.get("clf_pooling", settings.get("classifier_pooling", "late"))
                return CONFIG_MAPPING[kind].from_pretrained(self.source, classifier_pooling=pooling)
            if "auto_map" in settings and kind not in CONFIG_MAPPING and not self.remote_code:
                raise HemicycleError(
                    f"{self.source} comes with Python code of its own, which would run on your "
                    "machine. If you trust it, add `trust_remote_code=True`."
                )
            return AutoConfig.from_pretrained(self.source, trust_remote_code=self.remote_code)

    @property
    def _runs_code(self) -> bool:
        """EuroBERT's code fails under transformers 5, which has that architecture built in."""
        return self.remote_code and self.config.model_type != "eurobert"

    @property
    def labels(self) -> list[str]:
        return [str(label) for _, label in sorted(self.config.id2label.items())]

    @cached_property
    def tokeniser(self) -> Any:  # noqa: ANN401
        with self._loading():
            from transformers import AutoTokenizer

            if self.tokeniser_source:
                return AutoTokenizer.from_pretrained(self.tokeniser_source)
            return AutoTokenizer.from_pretrained(
                self.base, config=self.config, trust_remote_code=self._runs_code
            )

    def tokenise(self, texts: Sequence[str]) -> list[TokenisedText]:
        encoded = self.tokeniser(list(texts), return_special_tokens_mask=True, verbose=False)
        return list(zip(encoded["input_ids"], encoded["special_tokens_mask"], strict=True))

    @property
    def max_tokens(self) -> int:
        positions = getattr(self.config, "max_position_embeddings", None) or _UNBOUNDED
        if "roberta" in self.config.model_type or self.config.model_type == "camembert":
            positions -= 2  # They count positions from after the padding's id.
        most = int(min(positions, self.tokeniser.model_max_length))
        return most if most < _UNBOUNDED else _DEFAULT_TOKENS

    @cached_property
    def padding(self) -> int:
        """A decoder classifies by its last token that is not this one."""
        candidates = (self.config.pad_token_id, self.tokeniser.pad_token_id)
        spare = (self.tokeniser.unk_token_id, self.tokeniser.eos_token_id, 0)
        return int(next(token for token in (*candidates, *spare) if token is not None))

    def classifier(self) -> Any:  # noqa: ANN401
        """With any adapter merged in."""
        network, missing = self._classifier()
        if self.base != self.source:
            with self._loading():
                from peft import PeftModel

                adapted = PeftModel.from_pretrained(network.float(), self.source)
                return adapted.merge_and_unload().eval()
        if missing:  # They would be random numbers, and so would the scores.
            raise HemicycleError(
                f"{self.source} is no trained classifier: it lacks {min(missing)}. "
                "Fine-tune it with `hemicycle.train(base=...)`."
            )
        return network.eval()

    def new_classifier(self, labels: Sequence[str], *, exclusive: bool) -> tuple[Any, set[str]]:
        """To be trained. Also gives the names of the weights that are new."""
        self.config.update(
            {"problem_type": f"{'single' if exclusive else 'multi'}_label_classification"}
        )
        self.config.id2label = dict(enumerate(labels))
        self.config.label2id = {label: index for index, label in enumerate(labels)}
        network, missing = self._classifier()
        return network.float(), missing

    def encoder(self) -> Any:  # noqa: ANN401
        with self._loading():
            from transformers import AutoModel

            options = {"config": self.config, "trust_remote_code": self._runs_code}
            return AutoModel.from_pretrained(self.source, **options).float().eval()

    def fingerprint(self) -> str:
        folder = Path(self.source)
        files = sorted(path for path in folder.glob("*") if path.is_file())
        stamps = [(path.name, path.stat().st_size, path.stat().st_mtime_ns) for path in files]
        if self.base != self.source:  # Small, and installed at other times on other machines.
            weights = (folder / "adapter_model.safetensors").read_bytes()
            return f"{self.base} {hashlib.sha256(weights).hexdigest()}"
        place = str(folder.absolute()) if files else self.source  # As a job's workers name it.
        return repr((place, getattr(self.config, "_commit_hash", None), stamps))

    def _classifier(self) -> tuple[Any, set[str]]:
        with self._loading():
            from transformers import AutoModelForSequenceClassification

            self.config.pad_token_id = self.padding
            network, report = AutoModelForSequenceClassification.from_pretrained(
                self.base,
                config=self.config,
                dtype="auto",
                trust_remote_code=self._runs_code,
                output_loading_info=True,
                ignore_mismatched_sizes=True,
            )
        return network, {*report["missing_keys"], *(key for key, *_ in report["mismatched_keys"])}

    @contextmanager
    def _loading(self) -> Iterator[None]:
        require_torch()
        from transformers.utils import logging

        logging.set_verbosity_error()
        logging.disable_progress_bar()
        try:
            yield
        except HemicycleError:
            raise
        except Exception as error:
            cause = str(error).strip().partition("\n")[0][:300] or type(error).__name__
            where = "" if Path(self.base).exists() else ", as a folder or from the Hugging Face hub"
            raise HemicycleError(f"Cannot load the model {self.base!r}{where}: {cause}") from error
