"""Settings that take words: files, patterns and phrases."""

import json

import polars as pl
import pytest

import hemicycle
from hemicycle.errors import HemicycleError
from hemicycle.scaling.methods import LatentSemanticScaling, Wordscores
from hemicycle.sweeps.plan import make_plan
from simulated import programmes

TEXTS = [
    "Die Freien Wähler wollen soziale Steuern. Sozialstaat heißt Recht auf Arbeit. Freie",
    "Wähler der CDU/CSU wollen die Steuer senken, und die CSU will freie Fahrt.",
]


def fit(texts=TEXTS, **options):
    return hemicycle.fit_scale("wordscores", texts, left=1, right=2, language="de", **options)


def counts(**options):
    return dict(fit(**options).words.select("term", "count").iter_rows())


def removed(remove, **options):
    before, after = counts(**options), counts(remove=remove, **options)
    return {term: n - after.get(term, 0) for term, n in before.items() if n != after.get(term)}


@pytest.mark.parametrize(
    ("remove", "options", "expected"),
    [
        ("SOZIAL*", {}, {"soziale": 1, "sozialstaat": 1}),
        ("c?u", {}, {"cdu": 1, "csu": 2}),
        ("CDU/CSU", {}, {"cdu": 1, "csu": 1}),
        ("frei* Wähler", {}, {"freien": 1, "wähler": 1}),
        ("freie Wähler", {}, {}),  # Not from one text into the next.
        ("sozialen Steuer", {"stem": True}, {"sozial": 1, "steu": 1}),
        ("Fahrten", {"stem": True}, {"fahrt": 1}),
        ("=steuern", {"stem": True}, {"steu": 1}),
        ("wahl", {"stem": True}, {"wahl": 2}),
        ("recht_arbeit", {"ngrams": 2, "stop_words": True}, {"recht_arbeit": 1}),
        ("Fahrt", {"ngrams": 2}, {"fahrt": 1, "freie_fahrt": 1}),
    ],
)
def test_what_an_entry_removes(remove, options, expected):
    assert removed(remove, **options) == expected


def test_it_names_what_matched_nothing():
    notes = fit(remove=["steuer", "rente*", "freie arbeit", "sozial*", "!"]).provenance.notes
    assert "In `remove=`, nothing matched 'rente*', 'freie arbeit', '!'." in notes


def test_patterns_and_phrases_in_a_table_of_counts():
    table = pl.DataFrame({"Tax cut": [1, 5], "taxes": [2, 2], "care": [5, 1], "war": [1, 4]})
    fitted = fit(table, remove="tax cut,*xes,peace")
    assert fitted.words["term"].to_list() == ["care", "war"]
    assert "'peace'" in fitted.provenance.notes[0]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("stop.txt", "\ufeff# Mine\r\nsozial*\r\n\r\nFreien Wähler | a party\r\n"),
        ("stop", "sozial*, Freien Wähler"),
        ("stop.csv", "sozial*\nFreien Wähler\n"),
        ("stop.csv", 'why;term\nx;sozial*\ny;"Freien Wähler"\n'),
        ("stop.json", '["sozial*", "Freien Wähler"]'),
        ("stop.json", '[{"word": "sozial*"}, {"word": "Freien Wähler"}]'),
    ],
)
def test_a_saved_scale_holds_a_files_words(name, content, tmp_path):
    (path := tmp_path / name).write_text(content, "utf-8")
    fitted = fit(remove=f"{path},csu", save=tmp_path / "scale")
    estimator = Wordscores().fit(TEXTS, left=1, right=2, preprocessing={"remove": [path, "csu"]})
    path.unlink()
    for scale in (hemicycle.load_scale(tmp_path / "scale"), estimator.scale_):
        assert scale.provenance.preprocessing.remove == ("sozial*", "Freien Wähler", "csu")
    assert hemicycle.place(tmp_path / "scale", TEXTS).equals(fitted.positions.drop("reference"))


@pytest.mark.parametrize("name", ["stop.txt", "./stop", "lists/stop.CSV"])
def test_a_missing_file_is_no_word(name):
    with pytest.raises(HemicycleError, match="does not exist"):
        fit(remove=name)


def test_seeds_from_a_file(tmp_path):
    (path := tmp_path / "left.txt").write_text("armut\nsolidar*")
    method = LatentSemanticScaling(left_seeds=[str(path)], right_seeds=["grenzen"], k=5)
    assert method.fit(programmes()).scale_.provenance.settings["left_seeds"] == (
        "armut",
        "solidar*",
    )
    assert method.left_seeds == [str(path)]


def test_patterns_among_the_words_of_the_poles():
    pytest.importorskip("gensim")
    poles = {"left_words": "solidar*,armut,rente", "right_words": "Grenz*"}
    notes = hemicycle.fit_scale(
        "party-embeddings", programmes(20), epochs=1, phrases=False, **poles
    ).provenance.notes
    assert "2 left and 1 right words" in notes[0]
    assert "In `left_words=`, nothing matched 'rente'." in notes


def test_a_scale_of_format_1_still_ignores_patterns_and_stems(tmp_path):
    fitted = fit(remove="=freien", stem=True, ngrams=2, save=tmp_path)
    stored = json.loads((tmp_path / "scale.json").read_text("utf-8"))
    stored["preprocessing"]["remove"] = ["freien", "sozial*", "recht auf", "recht_auf"]
    (tmp_path / "scale.json").write_text(json.dumps(stored | {"format_version": 1}))
    assert hemicycle.place(tmp_path, TEXTS).equals(fitted.positions.drop("reference"))


def test_a_runs_key_follows_the_files_content(tmp_path):
    programmes().with_columns(party="id").write_csv(tmp_path / "texts.csv")
    (tmp_path / "grid.toml").write_text(
        '[corpora.a]\npath = "texts.csv"\n[methods.ca]\nremove = [["stop.txt"], ["armut"]]'
    )

    def runs(words):
        (tmp_path / "stop.txt").write_text(words)
        return make_plan(tmp_path / "grid.toml").runs

    first, second = runs("grenzen"), runs("grenz*")
    assert [a.key == b.key for a, b in zip(first, second, strict=True)] == [False, True]
    assert second[0].settings["remove"] == ("grenz*",)
    assert second[0].profile["remove"] == ["stop.txt"]
    assert len(runs("armut")) == 1
