"""Cut an encoder's vocabulary down to the pieces that one language needs."""

import json
from collections.abc import Sequence
from itertools import chain
from pathlib import Path

import numpy as np
import torch
from tokenizers import Tokenizer
from transformers import PreTrainedTokenizerFast

from hemicycle.errors import HemicycleError
from hemicycle.models.transformer.checkpoint import Checkpoint

_ALPHABET_END = "\u0250"  # All Latin letters stay, so that any word can still be spelt.


def with_vocabulary_of(base: Checkpoint, texts: Sequence[str], size: int, to: Path) -> Checkpoint:
    """A copy of the base with the texts' commonest pieces. Most multilingual weights are pieces."""
    settings = json.loads(base.tokeniser.backend_tokenizer.to_str())
    if settings["model"]["type"] != "Unigram":
        raise HemicycleError(
            f"{base.source} has no SentencePiece vocabulary. Try `base='multilingual-minilm'`."
        )
    pieces = settings["model"]["vocab"]
    ids = chain.from_iterable(base.tokeniser(list(texts), verbose=False)["input_ids"])
    counts = np.bincount(np.fromiter(ids, int), minlength=len(pieces))
    is_kept = np.array([len(piece) == 1 and piece < _ALPHABET_END for piece, _ in pieces])
    is_kept[np.argsort(-counts, kind="stable")[: min(size, np.count_nonzero(counts))]] = True
    # The settings name these by id, and they come first, so their ids do not change.
    marks = {
        name: getattr(base.tokeniser, name)
        for name in ("unk_token", "pad_token", "cls_token", "sep_token")
    }
    last_mark = max(base.tokeniser.convert_tokens_to_ids(list(marks.values())))
    is_kept[: last_mark + 1] = True
    kept = np.flatnonzero(is_kept)
    settings["model"]["vocab"] = [pieces[at] for at in kept]
    settings["added_tokens"] = [t for t in settings["added_tokens"] if t["id"] <= last_mark]
    tokeniser = Tokenizer.from_str(json.dumps(settings | {"padding": None, "truncation": None}))
    PreTrainedTokenizerFast(tokenizer_object=tokeniser, **marks).save_pretrained(to)

    network = base.encoder()
    vectors = network.get_input_embeddings().weight.detach()[kept]
    network.set_input_embeddings(torch.nn.Embedding.from_pretrained(vectors, freeze=False))
    network.config.vocab_size = len(kept)
    network.save_pretrained(to)
    return Checkpoint(str(to))
