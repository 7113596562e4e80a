"""Dictionaries as people save them, and what their entries match."""

import polars as pl
import pytest
import yaml
from hypothesis import given, settings, strategies as st

import hemicycle
from hemicycle import HemicycleError, HemicycleWarning
from hemicycle.words.dictionaries import read_dictionary

KEYS = {"Staat": ["steuer*", "öffentliche hand"], "Markt": ["no", "steuer*", "wettbewerb für alle"]}
FILES = {
    "tabs.dic": "%\n1\tStaat\n2\tMarkt\n%\nno\t2\nsteuer*\t1\t2\nöffentliche hand\t1\n"
    "wettbewerb für alle\t2\n",
    "spaces.DIC": "My list\n\n%\n 9   Staat\n10   Markt\n%\n\nno 10\nsteuer*  09 10\n"
    "öffentliche hand \t9\nwettbewerb für alle   10",
    "sheet.dic": "%\t\t\n1\tStaat\t\n2\tMarkt\t\n%\t\t\nno\t2\t\nsteuer*\t1\t2\n\t\t\n"
    '"öffentliche hand"\t1\t\nwettbewerb für alle\t\t2\n',
    "new.dicx": "sep=;\nDicTerm;Staat;Markt\nno;;X\nsteuer*;X;x\nöffentliche hand;X\n"
    "wettbewerb für alle;;X\n",
    "lists.yml": "# Mine\nStaat:\n- steuer*\n- öffentliche hand\n"
    "Markt: [no, 'steuer*']\nMarkt: wettbewerb für alle\n",
}


def read(folder, name, content, **options):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_dictionary(folder / name, **options)


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize(
    ("encoding", "ending"), [("utf-8-sig", "\n"), ("cp1252", "\r\n"), ("utf-16", "\r")]
)
def test_every_way_of_saving_it_gives_the_same_keys(name, encoding, ending, tmp_path):
    assert read(tmp_path, name, FILES[name].replace("\n", ending).encode(encoding)) == KEYS


@settings(max_examples=15, derandomize=True, deadline=None)
@given(
    st.dictionaries(
        st.text("abn", min_size=1),
        st.lists(st.from_regex(r"[*?#no1]{1,3}( [a-c*]{1,2})?", fullmatch=True), min_size=1),
        min_size=1,
    )
)
def test_what_yaml_writes_is_read_back(tmp_path_factory, keys):
    found = read(tmp_path_factory.getbasetemp(), "keys.yaml", yaml.dump({"top": keys}))
    assert found == {f"top.{key}": entries for key, entries in keys.items()}


def test_liwcs_rules_and_unknown_categories_are_named(tmp_path):
    content = "%\n1\ta\n2\tb\n%\nlike\t(1 2)1/2\nkind\t<of>1/2\n(i) wish*\t2\nhartz 4\t1\t7\n"
    with pytest.warns(HemicycleWarning) as caught:
        found = read(tmp_path, "rules.dic", content)
    assert found == {"a": ["like", "hartz 4"], "b": ["like", "wish*"]}
    assert "'like', 'kind', '(i) wish*'" in str(caught[0].message)
    assert "'hartz 4 7'" in str(caught[1].message)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.dic", "1\ta\nword\t1\n", "between two lines that have only %"),
        ("a.dic", "%\n1\ta\n1\tb\n%\nword\t1\n", "Line 3 gives the number 1 to a second"),
        ("a.dic", "%\n1\ta\n%\nword\t1\nother\n", "Line 5 gives 'other' no number"),
        ("a.dicx", "DicTerm,a\nword,0.5\n", "weights are not read"),
        ("a.yml", "a:\n- word\n- *steuer\n", "Line 3 is not valid YAML.* in quotes"),
        ("a.yml", "a:\n\t- word\n", "Line 2 is not valid YAML.* Indent with spaces"),
        ("a.yml", "a:\n- #metoo\n", "Line 2 has no entry"),
        ("a.yml", "a: tax, wage\n", "Line 1 runs several entries together"),
        ("a.yml", "a:\n  -tax\n  -wage\n", "Line 2 runs several entries together"),
        ("a.yml", "- word\n", "belongs to no key"),
        ("a.yml", "", "no entries"),
        ("a.txt", "word", "Name a .dic"),
    ],
)
def test_a_mistake_is_named(name, content, cause, tmp_path):
    with pytest.raises(HemicycleError, match=cause):
        read(tmp_path, name, content)


def test_entries_are_split_into_words_as_the_texts_are():
    keys = {"union": "CDU/CSU", "law": ["Hartz-IV", "agenda 2010"], "people": "Bürger*innen"}
    text = "Die CDU/CSU, liebe Bürger:innen, mag Hartz IV und die Agenda 2010. Hartz. IV"
    found = hemicycle.apply_dictionary(text, keys)
    assert found.select("n_tokens", *keys).row(0) == (14, 1, 2, 1)


def test_an_entry_never_matches_more_for_losing_its_symbols():
    keys = {"a": [":-p", "$*", "#*", "5%", "recht auf arbeit", "#Steuern"], "b": "nichts"}
    with pytest.warns(HemicycleWarning) as caught:
        found = hemicycle.apply_dictionary(
            "5 p Steuer, Recht auf Arbeit", keys, stop_words=True, stem=True, language="de"
        )
    assert found.select("n_tokens", "a").row(0) == (5, 1)
    assert "':-p', '$*', '#*', '5%', 'recht auf arbeit'." in str(caught[0].message)
    assert str(caught[1].message) == "Nothing matched the keys 'b'."


def test_every_row_and_column_is_kept():
    table = pl.DataFrame(
        {
            "id": 1,
            "party": ["Spd", "SPD ", None, "B"],
            "tax": 3,
            "text": ["tax", "Tax", "tax", None],
        }
    )
    found = hemicycle.apply_dictionary(table, {"tax": "tax"})
    assert found.columns == ["id", "party", "input_tax", "n_tokens", "tax", "status"]
    assert found["status"].to_list() == ["ok", "ok", "ok", "empty"]
    groups = hemicycle.apply_dictionary(table, {"tax": "tax"}, by="party")
    expected = [("Spd", 2, "ok"), (None, 1, "no_group"), ("B", 0, "empty")]
    assert groups.select("party", "tax", "status").rows() == expected
