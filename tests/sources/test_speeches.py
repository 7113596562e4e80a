import tarfile
import zipfile
from datetime import date

import polars as pl
import pytest

import hemicycle
from hemicycle import HemicycleError
from hemicycle.io import archives
from hemicycle.io.formats.bundestag.speeches import read_sittings, speech_table
from hemicycle.parties import germany
from samples import CHAIR, PARTIES, comment, protocol, speaker, words

MAIN = speaker("Erste Rednerin", "SPD")
QUESTIONER = speaker("Zweiter Redner", "AfD", id="2")
INTERRUPTED = [
    MAIN,
    words("Der Anfang,"),
    comment("Beifall bei der SPD\xa0– N. N. [AfD]: Unsinn!"),
    words("und weiter.", "O"),
    CHAIR,
    words("Eine Zwischenfrage?"),
    QUESTIONER,
    words("Meine Frage."),
    comment("Beifall bei der AfD"),
    MAIN,
    words("Die Antwort."),
    comment("Beifall bei der SPD sowie bei Abgeordneten der FDP"),
    CHAIR,
    words("Als Nächstes spricht die Union."),
    comment("Beifall bei der CDU/CSU"),
]


def read_speeches(paths, passages=False):
    return speech_table(read_sittings(paths, system=germany()), germany(), passages=passages)


@pytest.fixture
def parse(tmp_path):
    def parse(*speeches, passages=False, **sitting):
        (tmp_path / "a.xml").write_bytes(protocol(*speeches, **sitting))
        return read_speeches([tmp_path], passages=passages)

    return parse


def counts(row, kind):
    return {party: row[f"{kind}_{party}"] for party in PARTIES if row[f"{kind}_{party}"]}


def test_only_the_main_speakers_words_and_applause_count(parse):
    (row,) = parse(INTERRUPTED).to_dicts()
    assert (row["speaker"], row["group"], row["debate"]) == ("Erste Rednerin", "SPD", "20-001-01")
    assert row["text"] == "Der Anfang, und weiter.\nDie Antwort."
    assert counts(row, "applause") == {"spd": 2, "fdp": 1}
    assert counts(row, "heckling") == {"afd": 1}
    assert counts(row, "closing_applause") == {"cdu_csu": 1}


def test_each_passage_gets_the_reaction_that_follows_it(parse):
    rows = parse(INTERRUPTED, passages=True).to_dicts()
    assert [(row["text"], counts(row, "applause")) for row in rows] == [
        ("Der Anfang,", {"spd": 1}),
        ("und weiter.", {}),
        ("Die Antwort.", {"spd": 1, "fdp": 1}),
    ]


def test_typesetting_and_editorial_matter_are_dropped(parse):
    text = 'CO<sub>2</sub>\u2011Preis<a id="s"/> für\xa0Ver\xadkehr'
    text += "<fussnote>Anlage 2</fussnote>\n  gilt."
    speech = [comment("Beifall bei der FDP"), MAIN, words(text), words("Ja: 12", "AL_Namen")]
    speech.append('<kommentar>(Beifall <a id="t"/>bei der SPD)</kommentar>')
    (row,) = parse(speech, annex=f'<rede id="x">{MAIN}{words("Zu Protokoll.")}</rede>').to_dicts()
    assert row["text"] == "CO2-Preis für Verkehr gilt."
    assert counts(row, "applause") == {"spd": 1}


def test_faulty_markup_is_read_by_its_text(parse):
    (row,) = parse(
        [
            MAIN,
            words("(Beifall bei der AfD)", "Z"),
            words("(Beifall bei der FDP)"),
            words("Vizepräsidentin Am Pult:", "O"),
            words("Ihre Zeit ist um."),
            "<name>Erste Rednerin (SPD):</name>",
            words("Danke."),
        ]
    ).to_dicts()
    assert row["text"] == "(Beifall bei der AfD)\nDanke."
    assert counts(row, "applause") == {"fdp": 1}


@pytest.mark.parametrize("style", ["J", "O", "Z"])
@pytest.mark.parametrize(
    ("text", "applause", "heckling"),
    [
        ("(Zuruf von der AfD: Unsinn!)", [], ["afd"]),
        ("(Gegenruf von der FDP: Nein!", [], ["fdp"]),
        ("(Lachen bei der AfD).", [], ["afd"]),
        ("(Dr. N. N. [Ort] [CDU/CSU]: Wann (etwa)?)", [], ["cdu_csu"]),
        ("(N. N. (AfD), an die SPD gewandt: Nie!)", [], ["afd"]),
        ("(Lebhafter Beifall bei der SPD – N. N. (FDP): Ach!)", ["spd"], ["fdp"]),
        ("(Heiterkeit und Beifall bei der SPD und des Abg. N. N. (FDP))", ["spd"], []),
        ("(Abg. N. N. (AfD) meldet sich zu Wort)", [], []),
        ("(Der Redner zeigt ein Bild)", [], []),
    ],
)
def test_a_reaction_tagged_as_a_paragraph_counts_as_one(parse, style, text, applause, heckling):
    (row,) = parse([MAIN, words("Eins."), words(text, style), words("Zwei.")]).to_dicts()
    assert row["text"] == "Eins.\nZwei."
    assert (list(counts(row, "applause")), list(counts(row, "heckling"))) == (applause, heckling)


@pytest.mark.parametrize(
    ("text", "style"),
    [
        ("(1) Widerspruch ist zulässig (Satz 2)", "J"),
        ("(Das nur nebenbei.)", "J"),
        ("(Beifall) steht oft im Protokoll.", "J"),
        ("(N. N. [AfD]: Unsinn!)", "Z"),
    ],
)
def test_a_speakers_own_brackets_and_quotations_stay(parse, text, style):
    (row,) = parse([MAIN, words("Ich las dies.", "Z"), words(text, style)]).to_dicts()
    assert (row["text"], counts(row, "heckling")) == (f"Ich las dies.\n{text}", {})


def test_each_turn_outside_a_rede_is_a_speech(tmp_path):
    questions = [words("Ich rufe die Fragestunde auf."), QUESTIONER, words("Wann?"), MAIN]
    questions += [words("Bald,"), comment("Beifall bei der SPD"), CHAIR, words("Die Zeit!")]
    questions += [MAIN, words("sehr bald.", "O"), QUESTIONER, words("Wirklich?")]
    item = f"<sitzungsverlauf><tagesordnungspunkt>{''.join(questions)}</tagesordnungspunkt>"
    content = protocol([MAIN, words("Rede.")]).decode().replace("<sitzungsverlauf>", item)
    after = f"</rede>{words('Danke.')}{QUESTIONER}{words('Noch eins.')}"
    (tmp_path / "a.xml").write_text(content.replace("</rede>", after), "utf-8")
    table = read_speeches([tmp_path])
    assert table.select("id", "debate", "group", "text", "applause_spd").rows() == [
        ("20-1-1", "20-001-02", "AfD", "Wann?", 0),
        ("20-1-2", "20-001-02", "SPD", "Bald, sehr bald.", 1),
        ("20-1-3", "20-001-02", "AfD", "Wirklich?", 0),
        ("ID20001000", "20-001-01", "SPD", "Rede.", 0),
        ("20-1-5", "20-001-01", "AfD", "Noch eins.", 0),
    ]


def test_the_printed_label_tells_apart_two_members_with_one_id(parse):
    first = speaker("Erste Rednerin", "CDU/CSU", id="7", stored_group="SPDCDU/CSU")
    second = speaker("Zweiter Redner", "SPD", id="7", stored_group="SPDCDU/CSU")
    (row,) = parse([first, words("Eins."), second, words("Zwei.")]).to_dicts()
    assert (row["group"], row["text"]) == ("CDU/CSU", "Eins.")


def test_titles_are_no_part_of_a_name(parse):
    table = parse([speaker("Prof. Dr. h. c. (Univ X) Erste Rednerin (Ort)", "SPD")])
    assert table.select("speaker", "group").row(0) == ("Erste Rednerin", "SPD")


def test_the_whole_house_is_the_groups_present(parse):
    rows = parse([MAIN, words("A."), comment("Beifall im ganzen Hause")], [QUESTIONER, words("B.")])
    assert counts(rows.row(0, named=True), "applause") == {"spd": 1, "afd": 1}


def test_ministers_get_their_party(parse, tmp_path):
    member = "<ID>9</ID><BIOGRAFISCHE_ANGABEN><PARTEI_KURZ>CSU</PARTEI_KURZ></BIOGRAFISCHE_ANGABEN>"
    with zipfile.ZipFile(tmp_path / "stammdaten.zip", "w") as archive:
        archive.writestr("MDB_STAMMDATEN.XML", f"<DOCUMENT><MDB>{member}</MDB></DOCUMENT>")
    people = [("Nancy Faeser", "8"), ("Neues Kabinettsmitglied", "9"), ("Ein Gast", "10")]
    table = parse(*([speaker(name, id=id, role="Amt")] for name, id in people))
    assert table["group"].to_list() == ["SPD", "CDU/CSU", None]
    assert table["role"].to_list() == ["Amt"] * 3


@pytest.mark.parametrize(
    ("printed", "day"),
    [("Mittwoch, den 18. Mai 2022", 18), ("Mittwoch, den 19. Mai 2022", 8), ("", 8)],
)
def test_the_printed_date_wins_if_its_weekday_fits(parse, printed, day):
    assert parse([MAIN], day="08.05.2022", printed=printed)["date"][0] == date(2022, 5, day)


def test_a_sitting_in_two_editions_counts_once_and_in_full(tmp_path):
    (tmp_path / "early.xml").write_bytes(protocol([MAIN]))
    (tmp_path / "final.xml").write_bytes(b"\xef\xbb\xbf" + protocol([MAIN], [QUESTIONER]))
    with tarfile.open(tmp_path / "all.tar.xz", "w:xz") as archive:
        archive.add(tmp_path / "final.xml", "wp20/20001.xml")
        archive.add(__file__, "wp20/._20001.xml")
    table = read_speeches([tmp_path / "early.xml", tmp_path / "all.tar.xz", tmp_path / "early.xml"])
    assert table["group"].to_list() == ["SPD", "AfD"]


def test_protocols_read_on_all_cores_give_the_same_speeches(tmp_path):
    speech = [MAIN, words("Ja."), comment("Beifall bei der SPD"), words("Nein.")]
    for number in range(1, 10):
        (tmp_path / f"{number}.xml").write_bytes(protocol(speech, number=number))
    expected = speech_table(read_sittings([tmp_path], system=germany()), germany())
    (tmp_path / "cut.xml").write_bytes(protocol(speech)[:-30])
    with pytest.warns(match="cut.xml: It is not well-formed"):
        found = hemicycle.read(tmp_path)
    assert len(expected) == 9
    assert found.drop_nulls("text").select(expected.columns).equals(expected)


def test_entities_are_not_expanded(tmp_path):
    (tmp_path / "own.txt").write_text("Geheim")
    declaration = f'[<!ENTITY x SYSTEM "{(tmp_path / "own.txt").as_uri()}">]'.encode()
    content = protocol([MAIN, words("Vor &x; nach")])
    (tmp_path / "a.xml").write_bytes(
        content.replace(b'SYSTEM "dbtplenarprotokoll.dtd"', declaration)
    )
    assert read_speeches([tmp_path])["text"][0] == "Vor &x; nach"


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.xml", b"<rss/>", "not a plenary protocol"),
        ("a.xml", protocol([MAIN])[:-30], "not well-formed"),
        ("a.xml", b"<dbtplenarprotokoll/>", "lacks its period"),
        ("a.zip", b"no zip", "damaged"),
        ("a.xml", b" " * 5000, "over the limit"),
        ("a.txt", b"", "No plenary protocol"),
    ],
)
def test_bad_files_are_named(tmp_path, monkeypatch, name, content, message):
    monkeypatch.setattr(archives, "MAX_FILE_BYTES", 4000)
    (tmp_path / name).write_bytes(content)
    with pytest.raises(HemicycleError, match=message):
        read_speeches([tmp_path])


def test_all_official_sittings_parse(shared):
    table = read_speeches(sorted((shared / "bundestag").glob("*.tar.xz")))
    sittings = table.select("period", "sitting", "date").unique().sort("period", "sitting")
    assert table["id"].n_unique() == len(table) == 64_606
    assert sittings["date"].is_sorted()
    assert table["group"].null_count() < 45
    assert (table["speaker"] != "").all()
    latest = table.filter(pl.col("period") == 21)
    assert latest["applause_fdp"].sum() == latest["applause_bsw"].sum() == 0
    # The next speaker's applause would have Linke clap for every tenth AfD speech.
    assert (latest.filter(pl.col("group") == "AfD")["applause_linke"] > 0).mean() < 0.03
