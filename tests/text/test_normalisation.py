import html
import unicodedata

import ftfy
import polars as pl
import pytest
from hypothesis import given, strategies as st
from polars.testing import assert_frame_equal

import hemicycle
from hemicycle.text.normalisation import normalise

TEXTS = [
    "Wir fordern höhere Löhne für die Pflege. Die Kürzungen müssen zurückgenommen werden.",
    "Wir fordern höhere Renten für die Pflege. Vermögen müssen stärker besteuert werden.",
    "Wir müssen die Grenzen schließen. Ausländer müssen stärker abgeschoben werden.",
    "Wir müssen die Steuern für die Mittelständler senken und die Grenzen schließen.",
]


def entities(text):
    return text.encode("ascii", "xmlcharrefreplace").decode()


DAMAGES = {
    "entities": entities,
    "escaped twice": lambda text: html.escape(entities(text)),
    "mojibake": lambda text: text.encode().decode("latin-1"),
    "mojibake of a Mac": lambda text: text.encode().decode("mac_roman"),
    "decomposed": lambda text: unicodedata.normalize("NFD", text),
    "ligatures": lambda text: text.replace("fl", "ﬂ"),
    "full width": lambda text: text.replace("W", "Ｗ"),
    "invisible": lambda text: text.replace("ren", "r\xade\u200bn").replace("ss", "s\u200d\u200es"),
    "hyphenated": lambda text: text.replace("ssen", "s-\r\n sen").replace("dern", "\xad\ndern"),
}


def repaired(text):
    return normalise(pl.Series([text], dtype=pl.String))[0]


@pytest.mark.parametrize("damage", DAMAGES.values(), ids=DAMAGES)
def test_damage_is_undone(damage):
    assert [repaired(damage(text)) for text in TEXTS] == TEXTS


@pytest.mark.parametrize("word", ["налоги", "φόροι", "工资", "żądają", "l’été", "„gut“", "מס"])
def test_mojibake_of_other_scripts(word):
    assert repaired(f"x {word.encode().decode('latin-1')} y") == f"x {word} y"


@pytest.mark.parametrize(
    ("broken", "whole"),
    [
        ("Ver-\nmö-\ngen", "Vermögen"),
        ("GRUND-\nSTEUER", "GRUNDSTEUER"),
        ("EU-\nKommission", "EU-Kommission"),
        ("EU-Kommis-\nsion", "EU-Kommission"),
        ("EU-\nweit", "EU-weit"),
        ("AfD-\nnah", "AfD-nah"),
        ("christlich-\njüdische", "christlich-jüdische"),
        ("CDU-\nCSU", "CDU-CSU"),
        ("40-\njährig", "40-jährig"),
        ("rot-\ngrüne", "rot-grüne"),
        ("links-\nliberal ist links-liberal", "links-liberal ist links-liberal"),
        ("Haus-\nund Hofkosten", "Haus- und Hofkosten"),
        ("Ein-\nbzw. Ausfuhr", "Ein- bzw. Ausfuhr"),
        ("so-\nwie", "sowie"),
        ("pre-\nor post-war col-\nor", "pre- or post-war color"),
        ("Die Frau-\nen wollen mehr Geld", "Die Frauen wollen mehr Geld"),
        ("Wij steunen de land-\nen tuinbouw", "Wij steunen de land- en tuinbouw"),
        ("提高工\n资", "提高工资"),
    ],
)
def test_hyphens_at_the_end_of_a_line(broken, whole):
    assert repaired(broken) == whole


@pytest.mark.parametrize(
    "text",
    [
        None,
        "",
        "Haus- und Hof",
        "„Übermaß“ … 5 m²",
        "R&D;",
        "ja -\nnein",
        "می\u200cرود",
        "👩\u200d🌾",
    ],
)
def test_sound_texts_stay(text):
    assert repaired(text) == text


@given(st.lists(st.sampled_from(["entities", "escaped twice", "hyphenated"]), unique=True))
def test_layers_of_damage_are_undone(names):
    damaged = TEXTS[0]
    for name in names:
        damaged = DAMAGES[name](damaged)
    assert repaired(damaged) == TEXTS[0]


def ruined(text):
    return entities(DAMAGES["hyphenated"](text)).replace("&#246;", "Ã¶")


@pytest.mark.parametrize(
    "workflow", [hemicycle.score, lambda texts: hemicycle.code_topics(texts, language="de")]
)
def test_rows_get_the_clean_result_and_keep_their_text(workflow):
    damaged = list(map(ruined, TEXTS))
    found = workflow(damaged)
    assert found["text"].to_list() == damaged
    assert_frame_equal(found.drop("text"), workflow(TEXTS).drop("text"))


def test_explanations_contrasts_and_scales_get_the_clean_result():
    def results(texts):
        explanation = hemicycle.explain(texts[0])
        scale = hemicycle.fit_scale("ca", texts)
        contrast = hemicycle.contrast(hemicycle.score(texts), between=(-1, 0))
        placed = hemicycle.place(scale, texts)
        return explanation.words, explanation.sentences, scale.words, placed, contrast

    for found, expected in zip(results(list(map(ruined, TEXTS))), results(TEXTS), strict=True):
        assert_frame_equal(found, expected)


def test_only_the_damaged_lines_of_a_text_go_through_the_slow_repair(monkeypatch):
    seen, fix = [], ftfy.fix_text
    monkeypatch.setattr(ftfy, "fix_text", lambda text, **how: seen.append(text) or fix(text, **how))
    texts = pl.Series("own", ["Gut.\n\nDie Pﬂege\nzählt.\n", None, "Heil", "LÃ¶hne\nsteigen"])
    expected = pl.Series("own", ["Gut.\n\nDie Pflege\nzählt.\n", None, "Heil", "Löhne\nsteigen"])
    assert normalise(texts).equals(expected, check_names=True)
    assert seen == ["Die Pﬂege\n", "LÃ¶hne\n"]
