"""Time `hemicycle score --dimensions all` beside the sentence encoder that it learned from.

Usage: python benchmarks/multilingual_speed.py SPEECHES.parquet
"""

import sys
import tempfile
import time
from pathlib import Path

from speed import measure

PEER_TEXTS, BATCH = 20, 32


def encoder_rate(path: Path) -> float:
    """Texts a second, in bfloat16 and sorted by length, without the time to load it."""
    import polars as pl
    import torch
    from transformers import AutoModel, AutoTokenizer

    import hemicycle
    from hemicycle.text.sentences import split_sentences

    name = hemicycle.load_model("multilingual").settings.encoder
    tokeniser = AutoTokenizer.from_pretrained(name)
    network = AutoModel.from_pretrained(name, dtype=torch.bfloat16)
    texts = pl.read_parquet(path)["text"].sample(PEER_TEXTS, seed=0)
    sentences = sorted(split_sentences(texts, "en")[0], key=len)
    start = time.perf_counter()
    with torch.inference_mode():
        for at in range(0, len(sentences), BATCH):
            network(**tokeniser(sentences[at : at + BATCH], padding=True, return_tensors="pt"))
    return PEER_TEXTS / (time.perf_counter() - start)


def main(path: Path, output: Path) -> None:
    from pyarrow.parquet import read_metadata

    rates = {}
    for options in (["--dimensions", "all"], ["--dimensions", "all", "--by", "party"]):
        took, peak = measure("-m", "hemicycle", "score", path, *options, "-o", output)
        rates[f"{' '.join(options)}, {peak:.0f} MB"] = read_metadata(path).num_rows / took
    peer = encoder_rate(path)  # Last, as a child's peak memory starts from its parent's.
    print(f"The encoder alone: {peer:.1f} a second")
    for name, rate in rates.items():
        print(f"score {name}: {rate:,.0f} a second, {rate / peer:.0f} times the encoder")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]), Path(scratch, "scores.parquet"))
