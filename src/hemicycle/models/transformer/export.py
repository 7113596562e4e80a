"""Write a trained transformer as ONNX, with 8-bit weights."""

import json
import logging
import warnings
from pathlib import Path

import torch

from hemicycle.models.transformer import quantised
from hemicycle.models.transformer.checkpoint import Checkpoint


def export_quantised(checkpoint: Checkpoint, folder: Path) -> quantised.QuantisedCheckpoint:
    quantised.import_onnxruntime()
    from onnxruntime.quantization import quantize_dynamic

    folder.mkdir(exist_ok=True)
    network = checkpoint.classifier().float()
    network.set_attn_implementation("eager")
    logging.disable(logging.WARNING)  # Both libraries give advice that is not for our users.
    try:
        with warnings.catch_warnings(action="ignore"):
            exported = torch.onnx.export(
                network,
                (torch.ones(1, 9, dtype=torch.long),),
                input_names=["input_ids"],
                dynamic_shapes=({1: "tokens"},),
                verbose=False,
            )
        assert exported is not None
        graph = exported.model_proto
        del graph.graph.value_info[:]  # The quantiser infers the shapes again.
        for node in graph.graph.node:
            del node.metadata_props[:]  # Stack traces, with the paths of whoever exports it.
        # In the full range, sums overflow on processors that lack the VNNI instructions.
        quantize_dynamic(
            graph, folder / quantised.NETWORK_FILE, per_channel=True, reduce_range=True
        )
    finally:
        logging.disable(logging.NOTSET)
    tokeniser = checkpoint.tokeniser.backend_tokenizer
    tokeniser.save(str(folder / quantised.TOKENISER_FILE), pretty=False)
    settings = {"labels": checkpoint.labels, "max_tokens": checkpoint.max_tokens}
    (folder / quantised.CONFIG_FILE).write_text(json.dumps(settings), "utf-8")
    return quantised.QuantisedCheckpoint(str(folder))
