"""Whole `scale` commands beside their peers in R, on the same input in the same run.

Usage: python benchmarks/scaling_speed.py wordfish|ca COUNTS.csv
       python benchmarks/scaling_speed.py lss TEXTS.parquet SEEDS.csv

Counts are compared with quanteda. LSS is compared with the steps that LSX leaves to quanteda and
RSpectra, which is the least that it takes. A peer is skipped unless `Rscript` has its packages.
"""

import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import polars as pl

REPEATS = 3
READ_COUNTS = """
cells <- read.csv(commandArgs(TRUE)[1], colClasses = c("factor", "factor", "numeric"))
x <- as.dfm(xtabs(count ~ doc + term, cells, sparse = TRUE))
"""
QUANTEDA_FITS = {"wordfish": "textmodel_wordfish(x)", "ca": "textmodel_ca(x, nd = 1)"}
LSX_STEPS = """
sentences <- corpus_reshape(corpus(read.csv(commandArgs(TRUE)[1])), "sentences")
words <- tokens(sentences, remove_punct = TRUE, remove_numbers = TRUE)
x <- dfm_trim(dfm(tokens_remove(words, stopwords("de"))), min_termfreq = 5)
vectors <- svds(as(x, "dgCMatrix"), k = 300, nu = 0)
"""


def run(*command: str | Path) -> tuple[float, str]:
    start = time.perf_counter()
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    return time.perf_counter() - start, done.stdout


def compare(peer: str, seconds: float, ours: float) -> None:
    print(f"{peer}: {seconds:.2f} s. Ours is {seconds / ours:.2f} times as fast.", flush=True)


def compare_with_r(peer: str, package: str, script: str, path: Path, ours: float) -> None:
    loading = f"suppressMessages({{library(quanteda); library({package})}})"
    probe = ["Rscript", "-e", loading]
    if not shutil.which("Rscript") or subprocess.run(probe, capture_output=True).returncode:
        print(f"{peer}: skipped, as R lacks quanteda or {package}.")
        return
    compare(peer, run("Rscript", "-e", loading + script, path)[0], ours)


def main(folder: Path, method: str, path: Path, seeds: Path | None = None) -> None:
    is_counts = path.suffix == ".csv"
    options = ["--counts"] * is_counts + (["--seeds", str(seeds)] if seeds else [])
    command = (sys.executable, "-m", "hemicycle", "scale", method, path, *options)
    ours = statistics.median(run(*command, "-o", folder / "out.csv")[0] for _ in range(REPEATS))
    print(f"hemicycle scale {method}: {ours:.2f} s", flush=True)
    if is_counts:
        script = f"{READ_COUNTS}fitted <- {QUANTEDA_FITS[method]}"
        compare_with_r("quanteda, whole script", "quanteda.textmodels", script, path, ours)
        return
    pl.read_parquet(path, columns=["text"]).write_csv(folder / "texts.csv")
    compare_with_r("LSX's slowest steps", "RSpectra", LSX_STEPS, folder / "texts.csv", ours)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary), sys.argv[1], *map(Path, sys.argv[2:]))
