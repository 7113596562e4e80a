import datetime
import tarfile

import polars as pl
import pytest
from hypothesis import given, strategies as st
from polars.testing import assert_frame_equal

import hemicycle
from hemicycle import HemicycleError
from hemicycle.datasets import parlamint
from hemicycle.io.formats.parlamint import tei, tsv
from hemicycle.io.xml import parse_xml
from parlamint import HEADER, NAMESPACE, write_tei, write_text


@pytest.fixture
def expected(tmp_path):
    return parlamint(write_tei(tmp_path / "expected"))


def test_party_role_and_government_are_those_of_the_day(expected):
    assert expected.select("speaker_id", "party", "role", "government").rows() == [
        ("A", "Red", "member", True),
        ("B", "Blue", "member", False),
        ("C", "crimson", "minister", True),
        ("A", "Red", "member", False),
        ("B", "Red", "member", False),
        ("C", "crimson", "guest", None),
    ]


def test_a_row_has_the_speakers_words_alone(expected):
    assert expected.row(0, named=True) == {
        **{"id": "u2019-03-05.1", "date": datetime.date(2019, 3, 5), "period": "Term 4"},
        **{"sitting": "7", "debate": "ParlaMint-IE_2019-03-05", "agenda_item": None},
        **{"speaker_id": "A", "speaker": "Member, A", "group": "Red", "party": "Red"},
        **{"role": "member", "government": True, "country": "IE", "language": "en"},
        "text": 'Wages must rise. "Now", I say.',
    }
    assert expected.select("language", "text").rows()[1:3] == [
        ("ga", "Caithfimid cánacha a ísliú."),
        ("en", "We build homes."),
    ]


@pytest.mark.parametrize(
    ("write", "options"),
    [
        (write_tei, {"annotated": True}),
        (write_tei, {"inline": True}),
        (write_text, {}),
        (write_text, {"tables": ["-meta-en.tsv"]}),
        (write_text, {"roles": {"chair": "Cathaoirleach", "regular": "Ball", "guest": "Aoi"}}),
        (
            write_text,
            {
                "tables": ["-meta.tsv"],
                "roles": {"chair": "ΠΡΟΕΔΡΕΥΟΝ", "regular": "Vast", "guest": "гість"},
                "header": HEADER.replace("Date", "From").replace("_MP", "_type"),
            },
        ),
    ],
)
def test_every_form_gives_the_same_rows(tmp_path, expected, write, options):
    assert_frame_equal(parlamint(write(tmp_path / "corpus", **options)), expected)


@pytest.mark.parametrize("reverse", [False, True])
def test_an_archive_of_all_forms_gives_each_speech_once(tmp_path, expected, run, reverse):
    folder = write_text(write_tei(write_tei(tmp_path / "corpus"), annotated=True))
    write_tei(folder, annotated=True, corpus="ParlaMint-IE-en")
    (folder / "00README.txt").write_text("About this corpus.")
    (folder / "ParlaMint-IE_2019-03-05-ana-meta.tsv").write_text("ID\tParent_ID\n")
    (folder / "ParlaMint-taxonomy-speaker_types.xml").write_text(f"<taxonomy {NAMESPACE}/>")
    with tarfile.open(packed := tmp_path / "ParlaMint-IE.tgz", "w:gz") as archive:
        for file in sorted(folder.rglob("*.*"), reverse=reverse):
            archive.add(file, file.relative_to(folder))
    assert_frame_equal(parlamint(packed), expected)
    assert_frame_equal(hemicycle.read(packed).drop("file"), expected)
    assert run("data", "parlamint", packed).table["id"].equals(expected["id"])


def test_a_translation_is_english(tmp_path, expected):
    found = parlamint(write_tei(tmp_path / "corpus", corpus="ParlaMint-IE-en"))
    assert found["language"].to_list() == ["en"] * len(expected)


@pytest.mark.parametrize(
    ("name", "rows"),
    [
        ("ParlaMint-IE.xml", 6),
        ("2019", 3),
        ("2019/ParlaMint-IE_2019-03-05.xml", 3),
        ("2019/ParlaMint-IE_2019-03-05.txt", 3),
        ("2019/ParlaMint-IE_2019-03-05-meta.tsv", 3),
    ],
)
def test_one_named_file_finds_those_that_it_needs(tmp_path, expected, name, rows):
    folder = write_tei(tmp_path / "corpus")
    path = (write_text(folder) if name.endswith(("txt", "tsv")) else folder) / name
    assert_frame_equal(parlamint(path), expected.head(rows))
    assert hemicycle.read(path)["text"].equals(expected["text"].head(rows))


def test_a_root_file_includes_nothing_outside_its_folder(tmp_path, expected):
    root = write_tei(tmp_path / "corpus") / "ParlaMint-IE.xml"
    root.write_text(root.read_text().replace('"2021/', '"../expected/2021/'))
    with pytest.raises(HemicycleError, match="outside its folder"):
        parlamint(root)


def test_a_sitting_that_the_root_file_includes_is_not_lost(tmp_path):
    folder = write_tei(tmp_path / "corpus")
    (folder / "2021/ParlaMint-IE_2021-03-02.xml").unlink()
    with pytest.raises(HemicycleError, match=r"2021-03-02\.xml does not exist"):
        parlamint(folder / "ParlaMint-IE.xml")


def test_what_is_missing_is_named(tmp_path):
    with pytest.raises(HemicycleError, match="No ParlaMint sitting"):
        parlamint(tmp_path)
    with pytest.raises(HemicycleError, match=r"Add ParlaMint-IE_2019-03-05-meta\.tsv"):
        parlamint(write_text(tmp_path / "a", tables=[]))
    roles = dict.fromkeys(("chair", "regular", "guest"), "Cathaoirleach")
    with pytest.raises(HemicycleError, match="'Cathaoirleach' is the chair's"):
        parlamint(write_text(tmp_path / "b", tables=["-meta.tsv"], roles=roles))
    (write_tei(tmp_path / "c") / "ParlaMint-IE-listOrg.xml").unlink()
    with pytest.raises(HemicycleError, match="listOrg"):
        parlamint(tmp_path / "c")


def test_a_text_file_that_was_changed_loses_no_speech_silently(tmp_path, expected):
    path = write_text(tmp_path / "corpus") / "2019/ParlaMint-IE_2019-03-05.txt"
    text = path.read_text("utf-8")
    path.write_bytes(text.replace("\n", "\r").encode("utf-16"))
    assert_frame_equal(parlamint(path), expected.head(3))
    path.write_text(text.replace("\t", ";"), "utf-8")
    with pytest.raises(HemicycleError, match="not an id, a tab and a speech"):
        parlamint(path)
    path.write_text("")
    with pytest.warns(hemicycle.HemicycleWarning, match="lacks 5 of the turns"):
        assert parlamint(path).is_empty()


def test_a_sitting_without_turns_is_no_fault(tmp_path, expected):
    folder = write_text(tmp_path / "corpus")
    (folder / "ParlaMint-IE_2020-01-01.txt").write_text("")
    (folder / "ParlaMint-IE_2020-01-01-meta.tsv").write_text(HEADER.replace(" ", "\t"))
    assert_frame_equal(parlamint(folder), expected)


def test_among_texts_a_broken_sitting_is_a_row(tmp_path):
    folder = write_text(tmp_path / "corpus", tables=["-meta.tsv"])
    (folder / "2021/ParlaMint-IE_2021-03-02-meta.tsv").unlink()
    with pytest.warns(hemicycle.HemicycleWarning, match="who speaks"):
        table = hemicycle.read(folder)
    assert table.select(pl.col("text", "reason").count()).row(0) == (3, 1)


@pytest.mark.parametrize(
    ("name", "country", "code"),
    [("Frans", "BE", "fr"), (None, "BE", None), (None, "NO", "no"), ("Dansk", "DK", "da")],
)
def test_languages_are_named_in_the_parliaments_own(name, country, code):
    assert tsv._language(name, country) == code


@given(st.lists(st.tuples(st.text("aé .,\"'", max_size=8), st.text("n (", max_size=4))))
def test_both_forms_drop_the_same_notes(parts):
    body = "".join(f"{words}<note>{note}</note>" for words, note in parts)
    header = '<teiHeader><setting><date when="2020-01-01"/></setting></teiHeader>'
    xml = f'<TEI {NAMESPACE}>{header}<u xml:id="u"><seg>{body}</seg></u></TEI>'
    line = "u\t" + "".join(f"{words}[[{note}]]" for words, note in parts)
    spoken = {"u": " ".join(" ".join(words for words, _ in parts).split())}
    assert tei.read_sitting(parse_xml(xml.encode()))[1] == tsv.read_texts(line.encode()) == spoken


@pytest.mark.parametrize("suffix", [".csv", ".parquet"])
def test_a_large_table_is_written_whole(tmp_path, expected, monkeypatch, suffix):
    monkeypatch.setattr("hemicycle.io.writing._ROW_GROUP_BYTES", 100)
    hemicycle.write(expected, path := tmp_path / f"speeches{suffix}")
    assert hemicycle.read(path)["text"].equals(expected["text"])
