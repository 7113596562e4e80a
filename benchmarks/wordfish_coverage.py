"""How often Wordfish's 95% interval covers the true position, beside quanteda's kind of interval.

Usage: python benchmarks/wordfish_coverage.py [DOCUMENTS_IN_ALL]
"""

import sys
from itertools import product
from pathlib import Path

import numpy as np

import hemicycle

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from corpora import long_table, simulate


def covered(seed: int, documents: int, tokens: int, size: int | None, intervals: str) -> np.ndarray:
    matrix, truth = simulate(seed, documents, 500, tokens, size)
    found = hemicycle.fit_scale("wordfish", long_table(matrix), counts=True, intervals=intervals)
    position, low, high = found.positions.select("position", "low", "high").to_numpy().T
    theta = truth[:, 0] * np.sign(position @ truth[:, 0])
    return (low <= theta) & (theta <= high)


def main(total: int = 1000) -> None:
    print("documents tokens counts            default Poisson")
    for documents, tokens, size in product((25, 50, 200, 500), (300, 5000), (None, 1)):
        seeds = range(max(1, total // documents))
        ours, peer = (
            np.mean([covered(seed, documents, tokens, size, intervals) for seed in seeds])
            for intervals in ("auto", "poisson")
        )
        kind = "negative binomial" if size else "Poisson"
        print(f"{documents:9} {tokens:6} {kind:17} {ours:7.3f} {peer:7.3f}", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
