import polars as pl
import pytest

from hemicycle import HemicycleError
from hemicycle.text.language import EUROPEAN_LANGUAGES
from hemicycle.text.preprocessing import Preprocessing, count_terms

# A function word, words that must stay, and two forms of one word.
WORDS = {
    "bg": ("като", "не без живот", "данък данъците"),
    "ca": ("amb", "no sense poder", "família famílies"),
    "cs": ("nebo", "ne proti strana", "rodina rodinami"),
    "da": ("og", "ikke mod mand", "skat skatten"),
    "de": ("und", "nicht gegen staat", "steuer steuern"),
    "el": ("είναι", "δεν χωρίς αριστερά", "φόρος φόρους"),
    "en": ("and", "not against state", "tax taxes"),
    "es": ("pero", "no estado trabajo empleo", "impuesto impuestos"),
    "et": ("aga", "ei pole", "riigile riigiga"),
    "fi": ("mutta", "ei ilman oikea", "koulu koulussa"),
    "fr": ("avec", "pas état droite", "impôt impôts"),
    "ga": ("agus", "ní gan", "fear bhfear"),
    "hr": ("ali", "ne nije", "porez porezima"),
    "hu": ("és", "nem ellen bal", "kormány kormánynak"),
    "it": ("della", "non stato paese", "tassa tasse"),
    "lt": ("iš", "ne prieš", "šeima šeimoms"),
    "lv": ("un", "ne pret", "nodoklis nodokļiem"),
    "nl": ("het", "niet vrij gelijk", "belasting belastingen"),
    "no": ("og", "ikke arbeid folk makt", "skatt skattene"),
    "pl": ("oraz", "nie bez", "rodzina rodzinami"),
    "pt": ("com", "não estado povo trabalho", "imposto impostos"),
    "ro": ("și", "nu fără drept", "impozit impozitele"),
    "sk": ("alebo", "nie bez", "rodina rodinám"),
    "sl": ("in", "ne proti", "družina družinam"),
    "sv": ("och", "inte vänster höger", "skatt skatten"),
    "tr": ("ve", "değil iş", "vergi vergiler"),
    "uk": ("але", "не без", "податок податків"),
}


def terms(text, **steps):
    return count_terms(pl.Series([text]), Preprocessing(**steps)).terms.to_list()


@pytest.mark.parametrize("language", sorted(set(EUROPEAN_LANGUAGES) - {"mt"}))
def test_function_words_go_and_forms_merge(language):
    function_word, kept, forms = WORDS[language]
    found = terms(f"{function_word} {kept}", language=language, stop_words=True)
    assert sorted(found) == sorted(kept.split())
    assert len(terms(forms, language=language, stem=True)) == 1


@pytest.mark.parametrize("step", ["stop_words", "stem"])
def test_maltese_has_neither(step):
    with pytest.raises(HemicycleError, match=f"'mt'. Use `{step}=False`"):
        terms("il-gvern", language="mt", **{step: True})
    assert Preprocessing(stop_words=None).in_language("mt").stop_words is False
