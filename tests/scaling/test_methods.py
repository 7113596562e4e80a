import numpy as np
import polars as pl
import pytest
from hypothesis import given, strategies as st
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.special import logsumexp, softmax

import hemicycle
from corpora import long_table, simulate, toy_matrix
from hemicycle import HemicycleError
from hemicycle.scaling.averaging import sandwich_errors
from hemicycle.scaling.poisson.moments import model_sums
from hemicycle.scaling.poisson.time_varying import _denoised
from hemicycle.scaling.svd import correspondence_axes
from hemicycle.stats.fightin_words import fightin_words

TOY = long_table(toy_matrix())
REFERENCES = {f"d{n}": 0.75 * (n - 2) for n in range(5)}
seeds = st.integers(0, 10_000)


def fit(method, cells, **options):
    return hemicycle.fit_scale(method, cells, counts=True, **options)


def positions(method, cells, **options):
    return fit(method, cells, **options).positions["position"].to_numpy()


@pytest.mark.parametrize(("rescale", "last"), [("none", -0.4481), ("lbg", -0.5297), ("mv", -0.51)])
def test_wordscores_gives_the_published_numbers(rescale, last):
    found = positions("wordscores", TOY, references=REFERENCES, rescale=rescale)
    assert found[5] == pytest.approx(last, abs=1e-4)


def test_lbg_refuses_to_rescale_one_document():
    fitted = fit("wordscores", TOY, references=REFERENCES, rescale="lbg")
    with pytest.raises(HemicycleError, match="cannot be rescaled"):
        hemicycle.place(fitted, TOY.filter(doc="d5"), counts=True)


@pytest.mark.parametrize(
    ("method", "solver", "expected"),
    [
        ("wordfish", {}, [-1.35726, -0.61216, 0.09446, 0.73614, 1.45931, -0.32049]),
        (
            "wordfish",
            {"solver": "quanteda"},
            [-1.29057, -0.61644, 0.03351, 0.70961, 1.52334, -0.35945],
        ),
        ("ca", {}, [-1.19828, -0.76020, -0.10704, 0.93369, 1.67553, -0.54370]),
    ],
)
def test_the_toy_matrix(method, solver, expected):
    found = positions(method, TOY, left="d0", right="d4", **solver)
    assert found == pytest.approx(expected, abs=2e-5)


@pytest.mark.parametrize("size", [None, 1])
@pytest.mark.parametrize(("documents", "runs"), [(25, 12), (200, 2), (400, 1)])
def test_wordfishs_intervals_cover_the_truth(documents, runs, size):
    hits = []
    for seed in range(100, 100 + runs):
        matrix, truth = simulate(seed, documents, size=size)
        found = fit("wordfish", long_table(matrix), left="d0", right=f"d{documents - 1}").positions
        hits += [
            *((found["low"].to_numpy() <= truth[:, 0]) & (truth[:, 0] <= found["high"].to_numpy()))
        ]
    assert 0.90 <= np.mean(hits) <= 0.98


@pytest.mark.parametrize("method", ["wordfish", "poisson-rr"])
def test_two_dimensions_are_recovered_and_uncorrelated(method):
    matrix, truth = simulate(1, 40, 300, dimensions=2)
    found = (
        fit(method, long_table(matrix), dimensions=2).positions.select("^position.*$").to_numpy()
    )
    unexplained = np.linalg.lstsq(found, truth)[1] / 39
    assert (unexplained < 0.05).all()
    assert found.T @ found == pytest.approx(
        np.eye(2) * (39 if method == "wordfish" else 1), abs=1e-6
    )


def test_a_word_that_changes_sides_is_followed_over_time():
    rng, theta = np.random.default_rng(0), np.tile(np.linspace(-1.5, 1.5, 6), 3)
    beta = np.tile(rng.normal(0, 0.4, 40), (18, 1))
    beta[:, 0] = np.repeat([-0.8, -0.8, 0.8], 6)
    cells = long_table(rng.poisson(60 * np.exp(theta[:, None] * beta)))
    cells = cells.with_columns(period=pl.col("doc").str.slice(1).cast(int) // 6 + 9)
    fitted = fit("poisson-rr", cells, over_time=True, left="d0", right="d5")
    assert np.corrcoef(fitted.positions["position"], theta)[0, 1] > 0.99
    by_period = fitted.words.select("weight 9", "weight 10", "weight 11").to_numpy()
    assert np.sign(by_period[0]).tolist() == [-1, -1, 1]
    assert (np.ptp(by_period[1:], axis=1) < 1e-3).mean() > 0.8


def parliament():
    rng, theta, parts = np.random.default_rng(0), np.linspace(-1.5, 1.5, 20), []
    for debate in range(25):
        speakers = rng.choice(20, 8, replace=False)
        rates = 4 * np.exp(
            rng.normal(0, 0.5, 80) + np.outer(theta[speakers], rng.normal(0, 0.4, 80))
        )
        cells = long_table(rng.poisson(rates), [f"{debate}-m{speaker}" for speaker in speakers])
        parts.append(cells.with_columns(debate=debate, member=pl.col("doc").str.extract("(m.*)")))
    return pl.concat(parts), theta


def test_wordshoal_ignores_names_and_survives_a_debate_of_one_speech():
    cells, theta = parliament()
    lone = cells.head(30).with_columns(doc=pl.lit("lone"), debate=99, member=pl.lit("m-lone"))
    fitted = fit("wordshoal", pl.concat([cells, lone]), left="m0", right="m19")
    found = dict(fitted.positions.select("id", "position").iter_rows())
    assert np.corrcoef([found[f"m{n}"] for n in range(20)], theta)[0, 1] > 0.97
    assert fitted.positions["status"].to_list() == ["ok"] * 20 + ["no_debate"]
    assert fitted.provenance.converged
    renamed = cells.with_columns(pl.col("member").str.reverse(), debate=-pl.col("debate")).reverse()
    again = fit("wordshoal", renamed, left="0m", right="91m").positions
    assert again["position"].to_list() == pytest.approx(
        [found[name[::-1]] for name in again["id"]], abs=1e-6
    )


def test_lss_names_missing_seeds_and_refuses_an_empty_pole():
    fitted = fit("lss", TOY, left_seeds="w3,unheard", right_seeds=["w3*"], k=3)
    assert "unheard" in fitted.provenance.notes[0]
    assert fitted.tables["seeds"]["share"].to_list() == pytest.approx([-0.5] + [1 / 8] * 8)
    with pytest.raises(HemicycleError, match="No right seed word is among the terms: x, y"):
        fit("lss", TOY, left_seeds="w3", right_seeds="x,y")


def test_fightin_words_by_its_formula():
    first, second = np.array([30.0, 70]), np.array([10.0, 90])
    expected = (np.log(130 / 470) - np.log(110 / 490)) / np.sqrt(1 / 130 + 1 / 110)
    assert fightin_words(first, second, first + second)[0] == pytest.approx(expected)


@given(seeds, st.floats(0.1, 3))
def test_the_grid_gives_the_sums_of_the_dense_matrix(seed, spread):
    rng = np.random.default_rng(seed)
    psi, beta = rng.normal(0, 2, 50), rng.normal(0, spread, (50, 1))
    theta, lengths = rng.normal(0, 1, (600, 1)), rng.uniform(1, 900, 600)
    sums, logs = model_sums(psi, beta, theta, lengths), psi + theta @ beta.T
    shares = softmax(logs, axis=1)
    assert sums.log_totals == pytest.approx(logsumexp(logs, axis=1), abs=1e-4)
    assert sums.documents.mean == pytest.approx(shares @ beta, abs=2e-3)
    assert sums.words.total == pytest.approx(lengths @ shares, rel=1e-4)


@given(seeds, st.floats(0.1, 1))
def test_the_grid_of_weights_copes_with_words_too_rare_for_a_float(seed, spread):
    rng = np.random.default_rng(seed)
    psi, beta = rng.normal(0, 2, 1500), rng.normal(0, spread, (1500, 1))
    theta, lengths = rng.uniform(-2, 2, (300, 1)), rng.uniform(1, 900, 300)
    psi[0], beta[0], theta[0] = -900, 10, 91
    sums, logs = model_sums(psi, beta, theta, lengths), psi + theta @ beta.T
    expected = softmax(logs, axis=1) * lengths[:, None]
    assert sums.log_totals == pytest.approx(logsumexp(logs, axis=1), abs=1e-6)
    assert sums.words.total == pytest.approx(expected.sum(axis=0), rel=1e-4, abs=1e-100)
    means = expected.T @ theta / expected.sum(axis=0)[:, None]
    assert sums.words.mean == pytest.approx(means, abs=1e-4)


@given(seeds, st.sampled_from([(6, 30), (30, 6), (160, 170)]), st.sampled_from([0, 0.5]))
def test_correspondence_axes_are_those_of_the_dense_residuals(seed, shape, smooth):
    counts = np.random.default_rng(seed).poisson(3, shape) + np.eye(*shape)
    shares = (counts + smooth) / (counts + smooth).sum()
    expected = np.outer(shares.sum(axis=1), shares.sum(axis=0))
    vectors, values, _ = np.linalg.svd((shares - expected) / np.sqrt(expected))
    found, rows, _ = correspondence_axes(csr_array(counts), 2, smooth)
    assert found == pytest.approx(values[:2])
    assert abs(rows) == pytest.approx(
        abs(vectors[:, :2]) / np.sqrt(shares.sum(axis=1))[:, None], abs=1e-5
    )


@given(seeds)
def test_the_sandwich_is_the_sum_over_all_cells(seed):
    rng = np.random.default_rng(seed)
    counts, masses = rng.poisson(1, (4, 9)) + np.eye(4, 9), rng.dirichlet(np.ones(9))
    weights, lengths = rng.normal(size=9), counts.sum(axis=1)
    means, centre = counts @ weights / lengths, masses @ weights
    tilts = np.outer(means - centre, weights - centre) / (masses @ (weights - centre) ** 2)
    residuals = counts - np.outer(lengths, masses) * (1 + tilts)
    expected = np.linalg.norm(residuals * (weights - means[:, None]), axis=1) / lengths
    found = sandwich_errors(csr_array(counts), masses * 1e12, weights, means)
    assert found.errors == pytest.approx(expected)


@given(seeds)
def test_no_search_beats_the_fused_lasso(seed):
    rng = np.random.default_rng(seed)
    target, curvature = rng.normal(size=(3, 1)), rng.uniform(1, 9, (3, 1))
    duals = np.zeros((3, 1)), np.zeros((4, 1))
    found = [_denoised(target, curvature, (0.5, 1.5), duals) for _ in range(40)][-1][:, 0]

    def loss(b):
        return (
            curvature[:, 0] @ (b - target[:, 0]) ** 2 / 2
            + 0.5 * abs(b).sum()
            + 1.5 * abs(np.diff(b)).sum()
        )

    assert loss(found) <= minimize(loss, found + 0.1, method="Nelder-Mead").fun + 1e-7
