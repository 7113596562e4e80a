"""TBIP beside the package poisson-topicmodels, on the 114th Senate in the same run.

Usage: python benchmarks/tbip_speed.py SENATE_FOLDER PEER_PYTHON [PATIENCE]

The folder has Vafa, Naidu and Blei's counts.npz and author_indices.npy, and authors_nominate.csv
with `author_index` and `nominate_dim1`. PEER_PYTHON has the package installed. The peer runs until
it reaches the target, or for PATIENCE (default 12) times as long as our shortest fit.
"""

import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import polars as pl
from scipy.sparse import load_npz

import hemicycle

TARGET = 0.8
# The package's own training loop, which has no way to look at the positions in between.
PEER = """
import sys, time, numpy as np
from jax import jit, random
from numpyro.infer import SVI, TraceMeanField_ELBO
from optax import adam
from poisson_topicmodels import TBIP
from scipy.sparse import csr_matrix, load_npz

folder, target, seconds = sys.argv[1], float(sys.argv[2]), float(sys.argv[3])
truth, counts = np.array(sys.argv[4:], dtype=float), csr_matrix(load_npz(folder + "/counts.npz"))
authors = np.load(folder + "/author_indices.npy")
start, r, steps = time.perf_counter(), 0, 0
model = TBIP(counts, np.arange(counts.shape[1]).astype(str), 50, authors, batch_size=512)
svi = SVI(model._model, model._guide, adam(0.01), TraceMeanField_ELBO())
state = svi.init(random.PRNGKey(0), *model._get_batch(random.PRNGKey(0), counts))
update = jit(svi.update)
while r < target and time.perf_counter() - start < seconds:
    steps += 1
    state, _ = update(state, *model._get_batch(random.PRNGKey(steps), counts))
    r = abs(np.corrcoef(svi.get_params(state)["mu_x"], truth)[0, 1])
print(time.perf_counter() - start, r, steps)
"""


def main(folder: str, peer_python: str, patience: str = "12") -> None:
    cells = load_npz(Path(folder, "counts.npz")).tocoo()
    actors = np.load(Path(folder, "author_indices.npy"))[cells.row]
    table = pl.DataFrame(
        {"doc": cells.row, "term": cells.col, "count": cells.data, "actor": actors}
    )
    members = pl.read_csv(Path(folder, "authors_nominate.csv")).sort("author_index")
    truth = members["nominate_dim1"].to_numpy()

    for label, settings in (("defaults", {}), ("shortest", {"max_iterations": 1})):
        start = time.perf_counter()
        found = hemicycle.fit_scale("tbip", table, counts=True, **settings).positions
        ours = time.perf_counter() - start
        r = abs(np.corrcoef(found.sort(pl.col("id").cast(int))["position"], truth)[0, 1])
        print(f"ours, {label}: r {r:.3f} in {ours:.0f} s", flush=True)
    if r < TARGET:
        sys.exit("Our shortest fit misses the target.")

    arguments = map(str, (folder, TARGET, float(patience) * ours, *truth))
    done = subprocess.run([peer_python, "-c", PEER, *arguments], stdout=subprocess.PIPE, check=True)
    seconds, r, steps = map(float, done.stdout.split()[-3:])
    print(f"peer: r {r:.3f} in {seconds:.0f} s and {steps:.0f} steps")
    print(f"ours is {'over ' * (r < TARGET)}{seconds / ours:.0f} times as fast to r {TARGET}")


if __name__ == "__main__":
    main(*sys.argv[1:])
