import numpy as np
import polars as pl
import pytest

import hemicycle
from hemicycle import HemicycleError
from hemicycle.scoring.dimensions import DIMENSIONS
from hemicycle.training.multilingual import examples, regression, words
from multilingual import write_sources

TABLES = ("texts", "coded", "translations")


def arguments(folder):
    tables = {name: folder / f"{name}.parquet" for name in TABLES}
    return tables | {"encoder": str(folder / "my-encoder"), "steps": 80, "held_out": "es"}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("multilingual")
    with pytest.MonkeyPatch.context() as monkeypatch:
        write_sources(folder, monkeypatch)
        hemicycle.train_multilingual(folder / "model", **arguments(folder))
    return folder


def test_the_saved_model_orders_the_parties_and_codes_topics(folder):
    parties = pl.read_parquet(folder / "texts.parquet").filter(country="gb")
    found = hemicycle.score(parties["text"], model=folder / "model", min_political=0)
    assert np.corrcoef(found["position"], parties["position"])[0, 1] > 0.9
    coded = pl.read_parquet(folder / "coded.parquet").filter(country="gb")
    topics = hemicycle.code_topics(coded.select("text", "document"), model=folder / "model")
    assert (topics["code"] == coded["cmp_code"]).mean() > 0.5
    assert not (folder / ".model.progress").exists()


def test_a_country_that_is_held_out_leaves_no_trace_in_the_weights(folder, tmp_path, monkeypatch):
    write_sources(tmp_path, monkeypatch)
    is_held, texts = pl.col("country") == "es", pl.read_parquet(tmp_path / "texts.parquet")
    texts.with_columns(
        *(pl.when(is_held).then(-pl.col(name)).otherwise(name) for name in DIMENSIONS),
        text=pl.when(is_held).then(pl.col("text") + " palabrasnuevas" * 50).otherwise("text"),
    ).write_parquet(tmp_path / "texts.parquet")
    changed = hemicycle.train_multilingual(tmp_path / "model", **arguments(tmp_path))
    first = hemicycle.load_model(folder / "model")
    assert changed.settings.countries == ("fr", "gb")
    assert changed.network.lexicon.keys.equals(first.network.lexicon.keys)
    assert changed.settings.margins == pytest.approx(first.settings.margins, abs=0.01)
    assert changed.weights.words == pytest.approx(first.weights.words, abs=0.01)


def test_wrong_tables_are_refused_before_the_long_steps(folder):
    with pytest.raises(HemicycleError, match="no country 'spain'"):
        hemicycle.train_multilingual(folder / "a", **arguments(folder) | {"held_out": "spain"})
    raw = pl.read_parquet(folder / "texts.parquet").with_columns(eu=6.5)
    with pytest.raises(HemicycleError, match="'eu' must run from -1 to"):
        hemicycle.train_multilingual(folder / "a", **arguments(folder) | {"texts": raw})


def test_encoded_words_are_not_encoded_again(folder, tmp_path, monkeypatch):
    first = words._encoded(pl.Series("word", ["tax", "jobs"]), str(folder / "my-encoder"), tmp_path)
    monkeypatch.setattr(words, "_encode", None)
    again = words._encoded(pl.Series("word", ["jobs", "tax"]), "gone", tmp_path)
    assert (again == first[::-1]).all()
    assert (first[0] != first[1]).any()


def test_the_office_contrast_measures_office_and_not_position_or_country():
    rng = np.random.default_rng(0)
    position, country = rng.uniform(-1, 1, 60), rng.integers(4, size=60)
    governs = position + rng.normal(size=60) > 0
    cases = pl.DataFrame({"country": country, "genre": "speech", "government": governs})
    contrast = regression._office_contrast(cases, position, rng.random(60))
    assert contrast @ (0.3 * governs + 2 * position + country) == pytest.approx(0.3)


def test_both_sides_of_a_pair_are_held_out_together():
    pairs = examples.own_statements().filter(kind="pair")
    left, right = pairs.gather_every(2), pairs.gather_every(2, 1)
    assert (set(left["side"]), set(right["side"])) == ({-1}, {1})
    assert left["is_held"].equals(right["is_held"])
