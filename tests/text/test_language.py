import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings, strategies as st
from py3langid.langid import MODEL_FILE, LanguageIdentifier

from hemicycle.text import language
from hemicycle.text.language import EUROPEAN_LANGUAGES, identify_languages

SENTENCES = {
    "bg": "Правителството трябва да намали данъците за семействата с деца.",
    "ca": "El govern ha d'abaixar els impostos a les famílies amb fills.",
    "cs": "Vláda musí snížit daně rodinám s dětmi.",
    "da": "Regeringen er nødt til at sænke skatten for familier med børn.",
    "de": "Die Regierung muss die Steuern für Familien mit Kindern senken.",
    "el": "Η κυβέρνηση πρέπει να μειώσει τους φόρους για τις οικογένειες με παιδιά.",
    "en": "The government must lower taxes for families with children.",
    "es": "El gobierno debe bajar los impuestos a las familias con hijos.",
    "et": "Valitsus peab lastega perede makse langetama.",
    "fi": "Hallituksen on alennettava lapsiperheiden veroja.",
    "fr": "Le gouvernement doit baisser les impôts des familles avec enfants.",
    "ga": "Caithfidh an rialtas cánacha a ísliú do theaghlaigh a bhfuil páistí acu.",
    "hr": "Vlada mora smanjiti poreze obiteljima s djecom.",
    "hu": "A kormánynak csökkentenie kell a gyermekes családok adóját.",
    "it": "Il governo deve abbassare le tasse alle famiglie con figli.",
    "lt": "Vyriausybė turi sumažinti mokesčius šeimoms su vaikais.",
    "lv": "Valdībai ir jāsamazina nodokļi ģimenēm ar bērniem.",
    "mt": "Il-gvern għandu jnaqqas it-taxxi għall-familji bit-tfal.",
    "nl": "De regering moet de belastingen voor gezinnen met kinderen verlagen.",
    "no": "Regjeringen er nødt til å senke skattene for familier med barn.",
    "pl": "Rząd musi obniżyć podatki rodzinom z dziećmi.",
    "pt": "O governo tem de baixar os impostos às famílias com filhos.",
    "ro": "Guvernul trebuie să reducă impozitele pentru familiile cu copii.",
    "sk": "Vláda musí znížiť dane rodinám s deťmi.",
    "sl": "Vlada mora znižati davke družinam z otroki.",
    "sv": "Regeringen måste sänka skatten för familjer med barn.",
    "tr": "Hükümet çocuklu ailelerin vergilerini düşürmelidir.",
    "uk": "Уряд повинен знизити податки для сімей з дітьми.",
}
OTHERS = {
    "ru": "Правительство должно снизить налоги для семей с детьми, потому что жизнь дорожает.",
    "ar": "يجب على الحكومة أن تخفض الضرائب على الأسر التي لديها أطفال.",
    "zh": "政府应该为有孩子的家庭减税。",
    "no": "Regjeringa må ikkje auke skattane for familiar med born, for dei har det vanskeleg.",
}


@pytest.mark.parametrize("repeats", [1, 80])
@pytest.mark.parametrize("sentences", [SENTENCES, OTHERS])
def test_each_text_gets_its_language(sentences, repeats):
    texts = pl.Series([f"{sentence} " * repeats for sentence in sentences.values()])
    assert identify_languages(texts).to_list() == list(sentences)
    assert tuple(SENTENCES) == EUROPEAN_LANGUAGES


def test_texts_without_letters_have_no_language():
    texts = pl.Series([None, "", "12 %", SENTENCES["fi"].upper(), "https://example.org"])
    assert identify_languages(texts).to_list() == [None, None, None, "fi", None]
    assert identify_languages(texts.clear()).dtype == pl.String


def test_an_abstract_does_not_decide():
    text = f"{SENTENCES['en']} " * 5 + f"{SENTENCES['pl']} " * 90
    assert identify_languages(pl.Series([text])).item() == "pl"


def test_batches_do_not_change_the_result(monkeypatch):
    monkeypatch.setattr(language, "_BATCH_SIZE", 5)
    assert identify_languages(pl.Series(SENTENCES.values())).to_list() == list(SENTENCES)


@pytest.fixture(scope="module")
def reference():
    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)


@settings(max_examples=30, derandomize=True, deadline=None)
@given(st.lists(st.text() | st.sampled_from(list(SENTENCES.values())), min_size=1, max_size=5))
def test_probabilities_are_those_of_the_library(reference, texts):
    samples = pl.Series(texts).str.normalize("NFKC")
    for text, own in zip(samples, language._probabilities(samples), strict=True):
        found = dict(zip(language._model().languages, own, strict=True))
        assert found == pytest.approx(dict(reference.rank(text)), abs=1e-4)


def test_the_model_is_unpacked_once_and_needs_no_sound_cache(tmp_path, monkeypatch):
    record, unpacked = np.array(([1, 2],), [("rows", np.int32, 2)]), []
    monkeypatch.setattr(language, "_unpacked_arrays", lambda: unpacked.append(1) or record)

    def times_unpacked():
        assert language._stored_arrays()["rows"].tolist() == [1, 2]
        return len(unpacked)

    assert (times_unpacked(), times_unpacked()) == (1, 1)
    (stored,) = tmp_path.rglob("*.npy")
    stored.write_bytes(stored.read_bytes()[:-1])
    assert (times_unpacked(), times_unpacked()) == (2, 2)
    monkeypatch.setenv("HEMICYCLE_CACHE", str(stored))  # No folder can be made in a file.
    assert times_unpacked() == 3
