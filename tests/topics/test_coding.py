import numpy as np
import pandas as pd
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import hemicycle
from hemicycle import HemicycleError
from hemicycle.topics.scheme import CODES, DOMAINS, TITLES, main_codes
from networks import write_checkpoint
from pages import ROOT

SENTENCES = {
    "de": [
        "Wir schützen Wälder, Flüsse und die Artenvielfalt.",
        "Die Polizei braucht mehr Personal gegen Kriminalität.",
    ],
    "en": [
        "We will protect forests, rivers and wildlife.",
        "The police need more officers to fight crime.",
    ],
    "fr": [
        "Nous protégerons la biodiversité contre la pollution.",
        "La police doit lutter contre la délinquance.",
    ],
    "nl": [
        "Wij beschermen de natuur en de biodiversiteit.",
        "De politie krijgt meer agenten tegen criminaliteit.",
    ],
    "es": [
        "Protegeremos la biodiversidad contra la contaminación.",
        "La policía necesita más agentes contra la delincuencia.",
    ],
    "pl": [
        "Będziemy chronić przyrodę i środowisko przed zanieczyszczeniem.",
        "Policja musi skutecznie zwalczać przestępczość.",
    ],
    "el": [
        "Θα προστατεύσουμε το περιβάλλον και τα δάση από τη ρύπανση.",
        "Η αστυνομία πρέπει να καταπολεμήσει την εγκληματικότητα.",
    ],
}
JAPANESE = "私たちは森林と河川を守り、働く人々の年金を引き上げることを約束します。"


@pytest.mark.parametrize("language", SENTENCES)
def test_the_built_in_model_codes_plain_sentences(language):
    found = hemicycle.code_topics(
        pd.DataFrame({"text": [*SENTENCES[language], " "], "document": [1, 2, 3]})
    )
    assert list(found.columns[:7]) == [
        "text",
        "document",
        "domain",
        "topic",
        "code",
        "probability",
        "status",
    ]
    assert list(found["code"][:2]) == ["501", "605"]
    assert list(found["status"]) == ["ok", "ok", "empty"]


def test_a_language_beyond_the_models_is_refused(run):
    result = run("topics", "-t", JAPANESE)
    assert (result.code, "--model" in result.err, "'ja'" in result.err) == (2, True, True)
    with pytest.raises(HemicycleError, match="knows no language"):
        hemicycle.code_topics(JAPANESE, language="ja")


def test_each_document_is_coded_in_its_own_language():
    texts = [*(" ".join(own * 4) for own in SENTENCES.values()), JAPANESE * 12]
    *coded, japanese = hemicycle.code_topics(texts, split=True).partition_by("row")
    assert [own["code"].to_list() for own in coded] == [["501", "605"] * 4] * len(SENTENCES)
    assert japanese["status"].to_list() == ["other_language"] * 12


@pytest.mark.parametrize("repeats", [1, 6])
def test_rows_of_a_mixed_table_have_the_margins_of_their_own_language(repeats):
    texts = {language: " ".join(SENTENCES[language][:1] * repeats) for language in ("de", "el")}
    table = pl.DataFrame(
        {"name": ["de"] * 9 + ["el", "ja"], "text": [texts["de"]] * 9 + [texts["el"], JAPANESE]}
    )
    assert hemicycle.code_topics(table)["status"].to_list() == ["ok"] * 10 + ["other_language"]
    among = hemicycle.code_topics(table, by="name").filter(name="el")
    alone = hemicycle.code_topics(table.filter(name="el"), by="name", language="el")
    assert_frame_equal(among, alone, abs_tol=1e-3)


def test_one_croatian_sentence_is_not_taken_for_a_neighbours():
    texts = ["Povećat ćemo mirovine i plaće učiteljima.", JAPANESE, *SENTENCES["de"]]
    assert hemicycle.code_topics(texts)["status"].to_list() == ["ok", "other_language", "ok", "ok"]
    assert hemicycle.code_topics(texts[0])["status"].item() == "ok"


def test_a_language_without_coded_sentences_has_wider_intervals():
    def width(language):
        found = hemicycle.code_topics(
            pl.DataFrame({"all": 1, "text": SENTENCES[language] * 500}), by="all"
        )
        return (found["rile_high"] - found["rile_low"]).item()

    assert width("es") > width("fr")


def test_only_neighbours_in_the_same_document_are_context():
    vague, (nature, police) = "Dafür werden wir sorgen.", SENTENCES["de"]
    table = pl.DataFrame({"text": [nature, police] * 3 + [vague] * 2, "document": ["a", "b"] * 4})
    *_, after_nature, after_police = hemicycle.code_topics(table, probabilities=True).to_dicts()
    assert after_nature["p_501"] > 2 * after_police["p_501"]
    assert after_police["p_605"] > 2 * after_nature["p_605"]
    apart = hemicycle.code_topics(table.with_columns(document=None))["probability"]
    assert apart[-1] == apart[-2] == hemicycle.code_topics(vague, language="de")["probability"][0]


def test_documents_and_long_rows_are_split(run, tmp_path):
    (tmp_path / "rede.txt").write_text(" ".join(SENTENCES["de"]), "utf-8")
    assert run("topics", tmp_path / "rede.txt").table["text"].to_list() == SENTENCES["de"]
    assert run("topics", tmp_path / "rede.txt", "--by", "file").table.row(0)[:2] == (
        str(tmp_path / "rede.txt"),
        2,
    )
    short, long = " ".join(SENTENCES["de"]), " ".join(SENTENCES["de"] * 10)
    assert hemicycle.code_topics([short, long, None])["row"].to_list() == [1] + [2] * 20 + [3]


def test_sentences_that_name_their_file_stay_rows_of_one_document():
    texts = [" ".join([SENTENCES["de"][0]] * 2)] * 3 + ["Dafür werden wir sorgen."]
    found = hemicycle.code_topics(pl.DataFrame({"file": "programm.pdf", "text": texts}))
    together = hemicycle.code_topics(pl.DataFrame({"document": "a", "text": texts}))
    assert found.drop("file").equals(together.drop("document"))
    assert found["probability"][-1] != hemicycle.code_topics(texts[-1])["probability"].item()


def test_groups_get_shares_and_rile_with_intervals():
    table = hemicycle.read(ROOT / "examples" / "commentaries.csv").select("outlet", "text")
    found = hemicycle.code_topics(
        pl.concat([table, pl.DataFrame({"outlet": "leer", "text": ""})]), by="outlet", split=True
    )
    assert found["outlet"].to_list()[2:] == ["Der Bewahrer", "leer"]
    assert found.row(-1)[1:3] == (0, None)
    found = found[:3]
    assert found.select(list(DOMAINS)).sum_horizontal().to_numpy() == pytest.approx(1, abs=1e-4)
    for name in ("rile", "logit_rile", "economy"):
        assert ((found[f"{name}_low"] < found[name]) & (found[name] < found[f"{name}_high"])).all()
    assert (found["rile"].sign() == found["logit_rile"].sign()).all()


def test_codes_as_spreadsheets_write_them():
    written = pl.Series(["605.1", "605.2", "202,2", "0", "504.0", "H", "", None, "6071", "703_1"])
    assert main_codes(written).to_list() == [
        "605",
        "000",
        "000",
        "000",
        "504",
        None,
        None,
        None,
        "607",
        "703",
    ]
    assert main_codes(pl.Series([0.0, 416.2])).to_list() == ["000", "416"]
    with pytest.raises(HemicycleError, match="row 2: '999' is no code"):
        main_codes(pl.Series(["101", "999"]))


def checkpoint(folder, labels, favourite):
    from safetensors.numpy import load_file, save_file

    write_checkpoint(folder, labels=labels)
    weights = load_file(folder / "model.safetensors")
    weights["classifier.out_proj.bias"] = 50 * np.eye(len(labels), dtype="f4")[favourite]
    save_file(weights, folder / "model.safetensors", {"format": "pt"})
    return folder


@pytest.mark.parametrize("name", ["any", "manifestoberta-context"])
def test_a_checkpoint_with_the_projects_labels(name, tmp_path):
    labels = [f"{code} - {title}" for code, title in zip(CODES, TITLES, strict=True)][:0:-1]
    model = checkpoint(tmp_path / name, labels, 2)
    found = hemicycle.code_topics(["Uno.", "Dos."], model=model)
    assert found.select("domain", "code", "probability").rows() == [(7, "704", 1)] * 2


def test_a_checkpoint_of_domains_leaves_code_and_rile_empty(tmp_path):
    model = checkpoint(tmp_path / "a", sorted(title.lower() for title in DOMAINS.values()), 0)
    assert hemicycle.code_topics("Uno.", model=model).row(0)[1:4] == (4, "Economy", None)
    assert hemicycle.code_topics("Uno.", model=model, by="text").select("economy", "rile").row(
        0
    ) == (1, None)
    unnamed = checkpoint(tmp_path / "b", [f"LABEL_{n}" for n in range(8)], 0)
    with pytest.raises(HemicycleError, match="`labels=`"):
        hemicycle.code_topics("Uno.", model=unnamed)
    assert hemicycle.code_topics("Uno.", model=unnamed, labels=list("61420375"))["domain"][0] == 6
