import polars as pl
import pytest
from hypothesis import given, strategies as st

from hemicycle.text.sentences import split_sentences


def split(text, language="de"):
    return split_sentences(pl.Series([text]), language)[0].str.strip_chars().to_list()


def test_a_quote_that_is_left_open_does_not_swallow_the_text():
    middle = ["Wir bauen z. B. neue Schulen.", "(Das kostet Geld.)"] * 30
    sentences = ['Das „Startchancen" wird größer.', *middle, "„Gute Arbeit“ lohnt sich."]
    assert split("\n".join(sentences)) == sentences


def test_bullets_and_texts_without_punctuation_are_split():
    assert split("Wir wollen\n• mehr Bahn\n• weniger Lärm") == [
        "Wir wollen",
        "mehr Bahn",
        "weniger Lärm",
    ]
    assert max(map(len, split("mehr Bahn " * 500))) <= 250


@given(
    st.lists(
        st.sampled_from(["Wort ", "Ende. ", "„", "“ ", "(", ")", "\n", "» ", "ß😀" * 200]),
        max_size=60,
    ),
    st.sampled_from(["de", "fr"]),
)
def test_nothing_is_lost_or_repeated(parts, language):
    text = "".join(parts)
    assert "".join("".join(split(text, language)).split()) == "".join(text.split())


@pytest.mark.parametrize(
    ("language", "sentences"),
    [
        ("sk", ["Zákon platí od 3. mája.", "Čo urobí vláda?", "Štát nemá peniaze."]),
        ("lv", ["Likums ir spēkā no 2020. gada 3. maija.", "Šodien balsojam."]),
        ("el", ["Ποιος θα πληρώσει;", "Όχι οι εργαζόμενοι.", "Το είπε ο κ. Υπουργός."]),
        ("fr", ["M. Untel a dit : « Il faut agir. »", "Évitons le pire.", "« Quand ? » dit-il."]),
        ("pt", ["O Sr. Presidente tem razão.", "É preciso agir."]),
        ("sv", ["Vi vill inte det.", "”Skatten ska ner.”", "Åtgärden kommer."]),
        ("pl", ["Pomoc dostaną np. Niemcy.", "„Kiedy?” pytają ludzie.", "Żaden nie wie."]),
        ("it", ["1. Meno tasse.", "2. Più lavoro."]),
        ("uk", ["Ціни зростають.", "Їх треба знизити."]),
    ],
)
def test_the_rules_of_other_languages(language, sentences):
    assert split(" ".join(sentences), language) == sentences
