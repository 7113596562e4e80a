import re

import polars as pl
import pytest
from hypothesis import given, settings, strategies as st

import hemicycle
from hemicycle.text.quotations import split_voices

RIGHT = (
    "Wir müssen illegale Migranten abschieben, die Grenzen sichern und die Klimaideologie beenden"
)
LEFT = "Wir brauchen höhere Löhne, einen Mietendeckel und eine Steuer für Superreiche"


def voices(text, language="de"):
    own, quoted = split_voices(pl.Series([text]), language).row(0)
    return re.findall(r"\w+", own), re.findall(r"\w+", quoted)


@pytest.mark.parametrize("marks", ["„“", "“”", '""', "»«", "«»", '„"', "‚‘", "''"])
def test_every_kind_of_mark(marks):
    text = f"Am Tor stand: {marks[0]}Löhne rauf. Jetzt!{marks[1]} Es regnete."
    assert voices(text) == (["Am", "Tor", "stand", "Es", "regnete"], ["Löhne", "rauf", "Jetzt"])
    assert voices(text, "fr")[1] == ["Löhne", "rauf", "Jetzt"]


@pytest.mark.parametrize(
    "report",
    [
        "Die Steuern seien zu hoch.",
        "Laut Ministerium sind die Steuern zu hoch.",
        "Die Steuern sind dem Verband zufolge zu hoch.",
        "Die Ministerin forderte am 3. Mai niedrigere Steuern.",
        "Die Steuern sind zu hoch, so der Verband.",
        "Die Opposition wirft der Regierung Untätigkeit vor.",
        "Das Land habe versagt. Die Steuern müssten sinken.",
    ],
)
def test_reported_speech(report):
    assert voices(f"Der Rat tagte. {report} Es regnete.") == (
        ["Der", "Rat", "tagte", "Es", "regnete"],
        re.findall(r"\w+", report),
    )


@pytest.mark.parametrize(
    "text",
    [
        "Wir fordern niedrigere Steuern.",
        "Ich habe genug davon. Die Steuern müssten sinken.",
        "Gott sei Dank sinken die Steuern.",
        "Die Rohre sind 3\" dick und 5\" lang, da gibt's nichts, so geht's.",
        "Der Protest war laut und bunt.",
        "„Die Steuern müssen sinken.“",
        "Was wollen Sie? Wir wissen es: Sie wollen höhere Steuern.",
    ],
)
def test_the_authors_own_words(text):
    assert voices(text)[1] == []


@pytest.mark.parametrize("space", ["\n", " ", "\r\n\r\n"])
def test_an_interviews_answers_are_quoted(space):
    text = space.join(
        ["Frage: Was nun?", "Antwort: Runter damit.", "Und dann?", "Antwort: Nichts."]
    )
    assert voices(text)[0] == ["Frage", "Was", "nun", "Und", "dann"]


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*'„“”"»«.?!\n', " ", " Haus ", " sagte ", " Tür "]), max_size=25))
def test_no_word_is_lost_or_counted_twice(parts):
    own, quoted = voices(text := "".join(parts))
    assert sorted(own + quoted) == sorted(re.findall(r"\w+", text))


@pytest.mark.parametrize(("claim", "side"), [(RIGHT, 1), (LEFT, -1)])
def test_a_quoted_side_is_not_the_texts(claim, side):
    texts = [
        f"{claim}.",
        f"Der Landtag trat am Montag zusammen. „{claim}“, sagte die Fraktionsvorsitzende.",
        f"„{claim}.“ So tönt es seit Wochen. Es ist Unsinn, auf den keiner hereinfällt.",
    ]
    found = hemicycle.score(texts)
    assert found["status"].to_list() == ["ok", "uncertain", "uncertain"]
    assert found["quoted_share"][0] == 0
    assert found["own_position"][0] == found["position"][0]
    assert (found["quoted_position"][1:] * side > 0.5).all()
    assert hemicycle.score(texts, quotes="ignore")["position"].equals(found["position"])
    assert hemicycle.score(texts, quotes="exclude")["position"].equals(
        found["own_position"], check_names=False
    )


def test_an_author_who_takes_the_side_too_is_ok():
    text = f"{LEFT}. Die Armut wächst, und Konzerne zahlen zu wenig. "
    text += "Darum heißt die Losung „Mieten runter für alle“."
    assert hemicycle.score(text)["status"].item() == "ok"


def test_a_text_of_nothing_but_reports_has_no_position_of_its_own():
    found = hemicycle.score(f"„{RIGHT}“, sagte er.", quotes="exclude")
    assert found.select("position", "status", "quoted_share").row(0) == (None, "only_quotes", 1)


@pytest.mark.parametrize("language", ["", "fi"])
@pytest.mark.parametrize("marks", ["«»", "„”", "“”", "»«", "””", "»»", "‹›", "‘’", "''", '""'])
def test_the_marks_of_other_languages(marks, language):
    text = "Un {0}l’état d'abord{1} deux {0}non{1} trois".format(*marks)
    own, quoted = split_voices(pl.Series([text]), language).row(0)
    assert own.split() == ["Un", "deux", "trois"]
    assert quoted == "{0}l’état d'abord{1} {0}non{1}".format(*marks)


@pytest.mark.parametrize(
    "text", ["Сім'я купила м'яч.", "Hij rijdt 's avonds in Thomas' auto.", "L’état n’a qu’un but."]
)
def test_apostrophes_quote_nothing(text):
    assert split_voices(pl.Series([text]), "").row(0) == (text, "")
