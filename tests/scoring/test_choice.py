"""Which model scores a run for which none is named."""

import io
import logging

import polars as pl
import pytest

import hemicycle
from documents import word
from hemicycle import HemicycleError
from hemicycle.io.batches import Batch
from hemicycle.scoring.task import ScoringTask
from programmes import LEFT, RIGHT, speeches

SLOGANS = ["Mieten deckeln!", "Tempolimit jetzt", "Digital first", "Refugees welcome", "Asyl"]


def is_multilingual(scores):
    assert ("language" in scores.columns) != ("afd" in scores.columns)
    return "language" in scores.columns


def sorted_table(n_german, n_spanish):
    german = [f"{LEFT['de'][at % 5]} {at}" for at in range(n_german)]
    spanish = [f"{RIGHT['es'][at % 5]} {at}" for at in range(n_spanish)]
    return pl.DataFrame({"id": range(n_german + n_spanish), "text": german + spanish})


@pytest.fixture
def small_batches(monkeypatch):
    monkeypatch.setattr("hemicycle.io.limits.BATCH_BYTES", 2000)
    monkeypatch.setattr("hemicycle.io.formats.blocks._FIRST_BLOCK_BYTES", 2000)


def test_mostly_foreign_texts_all_get_the_multilingual_model_and_it_is_said_once(run):
    result = run("score", "-t", LEFT["de"][0], "-t", LEFT["es"][0], "-t", RIGHT["en"][0])
    assert result.table["language"].to_list() == ["de", "es", "en"]
    assert result.table["position"].count() == 3
    assert result.err.count("'multilingual'") == 1


def test_mostly_german_texts_stay_with_fast_and_the_others_get_a_hint(run, tmp_path, caplog):
    texts = [*LEFT["de"][:2], RIGHT["es"][0], None, "", "2024"]
    with caplog.at_level(logging.INFO, "hemicycle"):
        scores = hemicycle.score(texts)
    assert scores.equals(hemicycle.score(texts, model="fast"))
    assert "1 of 6 other_language: no position; `model='multilingual'`" in caplog.text
    pl.concat([speeches("de"), speeches("es")[:3]]).write_csv(path := tmp_path / "mixed.csv")
    for command in ("score", "compare"):
        assert "--model multilingual" in run(command, path, "--by", "party").err


@pytest.mark.parametrize("texts", [*([own] for own in SLOGANS), SLOGANS, [], [None, "12"]])
def test_slogans_and_texts_without_words_stay_with_fast(texts):
    assert not is_multilingual(hemicycle.score(texts))


@pytest.mark.parametrize(
    "text", [RIGHT["en"][2], "Il faut taxer les riches.", "Trzeba obniżyć podatki."]
)
def test_one_short_foreign_sentence_is_enough(text):
    assert is_multilingual(hemicycle.score(text))


def test_a_plain_german_sentence_needs_no_language_identifier(monkeypatch):
    monkeypatch.setattr("hemicycle.text.language._model", pytest.fail)
    stream = io.BytesIO("Die Steuern müssen sinken, und zwar sofort.".encode())
    assert not is_multilingual(hemicycle.score_files(stream))


@pytest.mark.usefixtures("small_batches")
@pytest.mark.parametrize(("n_german", "n_spanish"), [(60, 900), (900, 60), (430, 530), (530, 430)])
def test_the_whole_of_a_sorted_input_decides_wherever_it_comes_from(n_german, n_spanish, tmp_path):
    table = sorted_table(n_german, n_spanish)
    expected = hemicycle.score(table)
    assert is_multilingual(expected) == (n_spanish > n_german)
    table[:n_german].write_csv(tmp_path / "a.csv")
    table[n_german:].write_csv(tmp_path / "b.csv")
    stream = io.BytesIO(table.reverse().write_csv().encode())
    assert hemicycle.score_files(tmp_path)["position"].equals(expected["position"])
    assert hemicycle.score_files(stream)["position"].reverse().equals(expected["position"])


def test_a_document_is_read_once(tmp_path, monkeypatch):
    for at, text in enumerate(RIGHT["es"]):
        (tmp_path / f"{at}.docx").write_bytes(word(f"<w:p><w:r><w:t>{text}</w:t></w:r></w:p>"))
    reads, read = [], Batch.read
    monkeypatch.setattr(Batch, "read", lambda own: (reads.append(own), read(own))[1])
    assert hemicycle.score_files(tmp_path)["language"].to_list() == ["es"] * 5
    assert len(reads) == 1


@pytest.mark.usefixtures("small_batches")
def test_a_job_goes_on_with_the_same_model_although_only_german_is_left(run, tmp_path, monkeypatch):
    sorted_table(60, 90).reverse().write_csv(path := tmp_path / "in.csv")
    expected, score = run("score", path).table, ScoringTask.__call__

    def interrupted(task, texts):
        if texts.str.contains("Reiche").any():
            raise KeyboardInterrupt
        return score(task, texts)

    with monkeypatch.context() as patch:
        patch.setattr(ScoringTask, "__call__", interrupted)
        assert run("score", path).code == 130
    result = run("score", path)
    assert "Going on after" in result.err
    assert is_multilingual(result.table)
    assert result.table.equals(expected)


def test_a_further_dimension_takes_the_position_from_the_multilingual_model_too(run):
    result = run("score", "-t", LEFT["de"][0], "--dimensions", "economic")
    named = hemicycle.score(LEFT["de"][0], model="multilingual")
    assert result.table["position"].equals(named["position"])
    assert result.err.count("'multilingual'") == 1
    assert not is_multilingual(hemicycle.score(LEFT["de"][0], dimensions="position"))


def test_angles_are_for_fast_whatever_the_language():
    assert hemicycle.score(LEFT["es"], angles="paper")["status"].to_list() == ["other_language"] * 5


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ("--model fast --dimensions all", "use --model multilingual"),
        ("--dimensions economy", "Did you mean 'economic'"),
        ("--model multilingual --angles paper", "--angles places parties"),
        ("--model multilingual --filter fast", "--filter is not for"),
        ("--model multilingual --truncate", "--truncate is for transformers"),
        ("--filter multilingual", "--filter cannot be"),
    ],
)
def test_options_that_clash_are_refused_with_the_way_on(options, said, run):
    result = run("score", "-t", LEFT["de"][0], *options.split())
    assert (result.code, said in result.err) == (2, True), result.err


def test_a_model_without_angles_cannot_be_calibrated():
    with pytest.raises(HemicycleError, match="multilingual model has none"):
        hemicycle.calibrate(speeches("de"), model="multilingual")


@pytest.mark.parametrize("order", [1, -1])
def test_the_stacked_results_of_two_models_are_refused(order):
    results = [hemicycle.score(speeches(language)) for language in ("de", "es")]
    stacked = pl.concat(results[::order], how="diagonal")
    for use in (
        lambda: hemicycle.summarise(stacked, "party"),
        lambda: hemicycle.compare(stacked, "party"),
        lambda: hemicycle.contrast(stacked, (0, 1)),
        lambda: hemicycle.make_report(stacked),
    ):
        with pytest.raises(HemicycleError, match="two scales"):
            use()


def test_the_other_kind_of_model_never_stands_in():
    for language, model in (("de", "multilingual"), ("es", "fast")):
        with pytest.raises(HemicycleError, match="another model"):
            hemicycle.summarise(hemicycle.score(speeches(language)), model=model)
