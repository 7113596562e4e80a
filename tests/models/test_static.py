"""The multilingual model as it is shipped."""

import shutil

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings, strategies as st

import hemicycle
from hemicycle import HemicycleError
from hemicycle.models.static.lexicon import Lexicon
from hemicycle.models.static.network import SHIPPED_FOLDER
from hemicycle.models.static.passages import PassageReader
from hemicycle.scoring.dimensions import DIMENSIONS
from hemicycle.scoring.multilingual import passage_pulls

KEYS = ["klima", "klimaschutz", "plan", "pläne", "eu", "strasse", "λαοσ", "tax", "rich"]
LEXICON = Lexicon(pl.Series(KEYS), np.arange(1, 10, dtype=np.uint32), ("Tax Party", "Rich"))

TAXES = {
    "es": (
        "Los más ricos deben pagar más impuestos para financiar hospitales públicos.",
        "Liberaremos a las empresas de impuestos excesivos y de trabas burocráticas.",
    ),
    "pl": (
        "Najbogatsi powinni płacić więcej, aby zmniejszyć nierówności i biedę pracowników.",
        "Uwolnimy przedsiębiorców od wysokich podatków i zbędnej biurokracji.",
    ),
    "fi": (
        "Rikkaiden on maksettava enemmän, jotta eriarvoisuus ja köyhyys vähenevät.",
        "Vapautamme yrittäjät korkeista veroista ja turhasta byrokratiasta.",
    ),
    "el": (
        "Οι πλούσιοι πρέπει να πληρώσουν για να μειωθούν οι ανισότητες και η φτώχεια.",
        "Θα απαλλάξουμε τις επιχειρήσεις από την υπερφορολόγηση και τη γραφειοκρατία.",
    ),
    "uk": (
        "Найбагатші мають платити більше, щоб подолати нерівність і бідність працівників.",
        "Ми звільнимо підприємців від високих податків і зайвої бюрократії.",
    ),
    "tr": (
        "Eşitsizliği ve yoksulluğu azaltmak için zenginler daha fazla vergi ödemelidir.",
        "Girişimcileri yüksek vergilerden ve gereksiz bürokrasiden kurtaracağız.",
    ),
}
PIECES = st.sampled_from(
    [*(text for pair in TAXES.values() for text in pair), "Partido", "Popular", ".", "\n", "<b>"]
) | st.text(max_size=12)


def parts(word):
    return [KEYS[row - 1] for row in LEXICON.parts(pl.Series([word]))[0] if row]


def test_a_word_is_its_longest_known_beginnings():
    assert parts("klimaschutzpläne") == ["klimaschutz", "pläne"]
    assert parts("klimas") == ["klima"]
    assert (parts("straße"), parts("λαός")) == (["strasse"], ["λαοσ"])
    assert (parts("eu"), parts("eule"), parts("taxi")) == (["eu"], [], [])


def test_names_are_masked_as_whole_words_in_their_case():
    texts = pl.Series(["Tax\nParty, Rich Rich Rich", "tax the rich", "Richer"])
    assert np.diff(PassageReader(LEXICON)(texts).bags.indptr).tolist() == [0, 2, 1]


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.lists(st.lists(st.sampled_from(["tax", "plan", "other", ".", "3"]), max_size=120)))
def test_passages_lose_no_word_and_cross_no_text(texts):
    found = PassageReader(LEXICON)(pl.Series([" ".join(own) for own in texts], dtype=pl.String))
    assert (np.diff(found.bounds) >= 1).all()
    known = [own.count("tax") + own.count("plan") for own in texts]
    assert np.diff(found.bags.indptr[found.bounds]).tolist() == known
    assert np.diff(found.bags.indptr).max(initial=0) <= 55


@pytest.mark.parametrize("language", TAXES)
def test_a_statement_has_its_side_and_no_value_on_other_topics(language):
    found = hemicycle.score(list(TAXES[language]), dimensions="all")
    assert found["language"].to_list() == [language] * 2
    for name in ("position", "economic"):
        assert found[name][0] < -0.1 < 0.1 < found[name][1]
    assert found["immigration"].count() == found["environment"].count() == 0


def test_a_text_can_be_left_on_one_dimension_and_right_on_another():
    text = (
        "We will raise the minimum wage, strengthen the unions and tax large fortunes. "
        "Illegal migrants must be deported, and our borders must be closed."
    )
    found = hemicycle.score(text, dimensions="all")
    assert found["economic"].item() < 0 < found["immigration"].item()


def test_the_party_that_is_named_changes_nothing():
    names = ["Vox", "Podemos", "Partido Popular", "Prawo i Sprawiedliwość", "Ciudadanos"]
    texts = [f"{name} propone una reforma de las pensiones." for name in names]
    assert hemicycle.score(texts, model="multilingual", min_political=0)["position"].n_unique() == 1


def test_what_cannot_be_placed_says_why():
    texts = {
        "Stir the melted butter into the flour and bake the dough until golden.": "not_political",
        "Правительство должно снизить налоги и защитить наши границы.": "other_language",
        "12 + 30": "empty",
    }
    found = hemicycle.score([*texts, None], dimensions="all")
    assert found["status"].to_list() == [*texts.values(), "empty"]
    assert found.select(DIMENSIONS).count().row(0) == (0,) * len(DIMENSIONS)


@settings(max_examples=12, deadline=None, derandomize=True)
@given(st.lists(st.lists(PIECES, max_size=8).map(" ".join), min_size=1, max_size=4))
def test_the_pulls_add_up_to_the_value_that_a_text_has_alone(texts):
    model = hemicycle.load_model("multilingual")
    read, names = PassageReader(model.network.lexicon), ["position", "economic"]
    for name, (values, *tables) in passage_pulls(pl.Series(texts), read, model, names).items():
        for row in values.is_not_null().arg_true():
            alone = passage_pulls(pl.Series([texts[row]]), read, model, [name])[name][0].item()
            sums = [table.filter(text=row)["pull"].sum() for table in tables]
            assert [alone, *sums] == pytest.approx([values[row]] * 3, abs=1e-4)


def test_a_language_that_was_not_validated_has_a_wider_margin():
    model = hemicycle.load_model("multilingual")
    german, maltese = model.margins("economic", pl.Series(["de", "mt"]))
    assert 0 < german < maltese


def test_a_damaged_folder_is_refused(tmp_path):
    for name in ("multilingual.json", "positions.safetensors"):
        shutil.copy(SHIPPED_FOLDER / name, tmp_path)
    (tmp_path / "network.safetensors").write_bytes(b"torn")
    with pytest.raises(HemicycleError, match=r"network\.safetensors is missing or damaged"):
        hemicycle.load_model(tmp_path)
