"""Time `hemicycle score` beside scikit-learn's TF-IDF on the same texts.

Usage: python benchmarks/score_speed.py TEXTS.parquet
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import polars as pl
from sklearn.feature_extraction.text import TfidfVectorizer

VOCABULARY_TEXTS = 5000
REPEATS = 3


def seconds(work: Callable[[], object], repeats: int = 1) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def hemicycle(*arguments: str | Path) -> None:
    subprocess.run([sys.executable, "-m", "hemicycle", *arguments], check=True, capture_output=True)


def main(path: Path, folder: Path) -> None:
    table = pl.read_parquet(path)
    table.write_csv(folder / "texts.csv")
    texts = table["text"].fill_null("").to_list()
    vectoriser = TfidfVectorizer(ngram_range=(1, 2)).fit(texts[:VOCABULARY_TEXTS])
    peer = seconds(lambda: vectoriser.transform(texts), REPEATS)
    print(f"{len(texts):,} texts")
    print(f"TfidfVectorizer.transform alone: {len(texts) / peer:,.0f} a second")

    os.environ["NUMBA_CACHE_DIR"] = str(folder / "compiled")
    for name, source, repeats in (
        ("Parquet, first run", path, 1),
        ("Parquet", path, REPEATS),
        ("CSV", folder / "texts.csv", REPEATS),
    ):
        output = folder / f"scores{source.suffix}"
        ours = seconds(partial(hemicycle, "score", source, "-o", output), repeats)
        print(f"score, {name}: {len(texts) / ours:,.0f} a second, {peer / ours:.1f} times the peer")
    command = partial(hemicycle, "score", path, "-o", folder / "scores.parquet")
    plain = seconds(command, REPEATS)
    for options in (("--explain",), ("--report", folder / "report.html")):
        ratio = seconds(partial(command, *options), REPEATS) / plain
        print(f"score {options[0]}: {ratio:.2f} times the time of plain score")
    for arguments in (
        ("score", "-t", "Reiche sollen mehr Steuern zahlen."),
        ("score", "-t", "Steuern runter!"),
        ("--help",),
    ):
        print(f"{' '.join(arguments)}: {seconds(partial(hemicycle, *arguments), 5):.2f} seconds")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]), Path(scratch))
