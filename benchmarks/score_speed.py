"""Time `hemicycle score` beside scikit-learn's TF-IDF on the same texts.

Usage: python benchmarks/score_speed.py TEXTS.parquet
"""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import polars as pl
from sklearn.feature_extraction.text import TfidfVectorizer

VOCABULARY_TEXTS = 5000


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def score(*arguments: str | Path) -> None:
    command = [sys.executable, "-m", "hemicycle", "score", *arguments]
    subprocess.run(command, check=True, capture_output=True)


def main(path: Path) -> None:
    texts = pl.read_parquet(path)["text"].fill_null("").to_list()
    vectoriser = TfidfVectorizer(ngram_range=(1, 2)).fit(texts[:VOCABULARY_TEXTS])
    peer = seconds(lambda: vectoriser.transform(texts))
    with tempfile.TemporaryDirectory() as folder:
        ours = seconds(lambda: score(path, "-o", Path(folder, "scores.parquet")))
    print(f"{len(texts):,} texts")
    print(f"TfidfVectorizer.transform alone: {len(texts) / peer:,.0f} a second")
    print(f"hemicycle score, whole command:  {len(texts) / ours:,.0f} a second")
    print(f"ratio: {peer / ours:.2f}")
    print(f"one sentence: {seconds(lambda: score('-t', 'Die Mieten müssen sinken.')):.1f} seconds")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
