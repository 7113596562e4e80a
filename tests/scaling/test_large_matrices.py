import subprocess
import sys

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings, strategies as st
from scipy.sparse import block_diag, csr_array, random_array
from threadpoolctl import threadpool_info, threadpool_limits

import hemicycle
from hemicycle.scaling import row_blocks
from hemicycle.scaling.lanczos import leading_eigenvectors
from hemicycle.scaling.methods import METHODS, Wordscores, wordshoal
from hemicycle.scaling.methods.lss import _gram_times
from hemicycle.scaling.poisson import fitting
from hemicycle.scaling.row_blocks import RowBlocks

seeds = st.integers(0, 10_000)


@given(seeds, st.floats(0, 0.5))
def test_blocks_multiply_as_the_whole_matrix_does(seed, density):
    rng = np.random.default_rng(seed)
    matrix = random_array((12, 30), density=density, format="csr", random_state=rng)
    by_row, by_column = rng.random((12, 2)), rng.random((30, 2))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(row_blocks, "_CELLS_A_BLOCK", 3)
        blocks = RowBlocks(matrix)
    assert blocks.times(by_column) == pytest.approx(matrix @ by_column)
    assert blocks.transposed_times(by_row) == pytest.approx(matrix.T @ by_row)
    of_rows, of_columns = blocks.both_products(by_column, by_row)
    assert of_rows == pytest.approx(matrix @ by_column)
    assert of_columns == pytest.approx(matrix.T @ by_row)
    gram = blocks.summed(lambda block, _: _gram_times(block, by_column))
    assert gram == pytest.approx(matrix.T @ (matrix @ by_column))


@settings(max_examples=20)
@given(seeds, st.sampled_from([1, 8, 40]), st.sampled_from([0, 3, 50, 600]))
def test_lanczos_finds_the_leading_eigenvectors_whatever_the_rank(seed, count, rank):
    half = np.random.default_rng(seed).poisson(0.1, (rank, 225)).astype(float)
    factor = np.hstack([half, half])  # Words that always come together.
    matrix = factor.T @ factor
    values, vectors = leading_eigenvectors(lambda v: matrix @ v, 450, count)
    assert values == pytest.approx(np.linalg.eigvalsh(matrix)[::-1][:count], abs=1e-8)
    assert np.abs(matrix @ vectors - vectors * values).max() < 1e-6
    assert np.abs(vectors.T @ vectors - np.eye(count)).max() < 1e-10


def test_a_few_formulaic_documents_neither_take_the_axis_nor_slow_the_fit():
    rng = np.random.default_rng(0)
    theta, beta = rng.normal(size=6000), rng.normal(0, 0.5, 400)
    speeches = csr_array(rng.poisson(0.3 * np.exp(np.outer(theta, beta))))
    matrix = block_diag([speeches, np.full((3, 8), 5)], format="lil", dtype=float)
    matrix[6000:, 0] = 1
    solution = fitting.fit(csr_array(matrix), 1, 3.0, 1000)
    assert abs(np.corrcoef(solution.theta[:6000, 0], theta)[0, 1]) > 0.95
    assert solution.converged
    assert solution.iterations < 60


def test_debates_scaled_in_processes_give_the_same_positions(monkeypatch):
    rng = np.random.default_rng(0)
    theta, beta = np.linspace(-1, 1, 8), rng.normal(size=30)
    rows = [
        (f"{debate}-{actor}", f"d{debate}", f"a{actor}", f"w{term}", count)
        for debate in range(6)
        for actor in range(8 if debate < 5 else 1)  # The last has too few speakers.
        for term, count in enumerate(rng.poisson(5 * np.exp(theta[actor] * beta)))
    ]
    cells = pl.DataFrame(rows, ["doc", "debate", "actor", "term", "count"], orient="row")
    expected = hemicycle.fit_scale("wordshoal", cells).positions
    monkeypatch.setattr(wordshoal, "_DEBATES_FOR_PROCESSES", 0)
    assert hemicycle.fit_scale("wordshoal", cells).positions.equals(expected)


def test_a_fit_keeps_blas_to_one_thread_and_gives_the_others_back():
    def threads():
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    class Watched(Wordscores):
        def _estimate(self, data, anchors):
            during.append(threads())
            return super()._estimate(data, anchors)

    during = []
    with threadpool_limits(2):
        before = threads()
        Watched().fit(["tax", "cut"], left=1, right=2)
        assert (during, threads()) == ([{1}], before)


def test_each_method_is_listed_under_its_own_name():
    assert [method.name for method in METHODS.values()] == list(hemicycle.methods()["method"])


def test_one_method_loads_none_of_the_others_libraries():
    script = (
        "import sys, hemicycle; hemicycle.fit_scale('wordscores', ['a', 'b'], left=1, right=2); "
        "print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"httpx", "scipy.optimize", "sklearn", "altair", "numba"} & set(loaded)
