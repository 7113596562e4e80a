import gzip
import io
import json
import tarfile
import unicodedata
from datetime import date, datetime
from email.message import EmailMessage
from functools import partial

import pandas as pd
import polars as pl
import pyreadstat
import pytest

import hemicycle
from documents import open_document, page, pdf, word, workbook, zipped
from hemicycle import HemicycleError
from hemicycle.io import archives, limits
from samples import LEFT, RIGHT

TABLE = pl.DataFrame({"id": ["007", "008"], "text": [LEFT, RIGHT]})
GERMAN_CSV = f'Artikel 2024;\r\n;\r\nid; TEXT \r\n007;"{LEFT}"\r\n;\r\n008;"{RIGHT}"\r\n'


@pytest.fixture
def read(tmp_path):
    def read(name, content, **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return hemicycle.read(tmp_path / name, **options)

    return read


def parquet(table):
    content = io.BytesIO()
    table.write_parquet(content)
    return content.getvalue()


def tarred(name, data):
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode="w:gz") as archive:
        member = tarfile.TarInfo(f"./{name}")
        member.size = len(data)
        archive.addfile(member, io.BytesIO(data))
    return content.getvalue()


TABLES = {
    "a.CSV": GERMAN_CSV.encode("cp1252"),
    "wide.csv": unicodedata.normalize("NFD", GERMAN_CSV).encode("utf-16"),
    "hint.csv": "sep=;\n" + TABLE.write_csv(separator=";"),
    "mac.csv": TABLE.write_csv(line_terminator="\r"),
    "a.tsv.gz": gzip.compress(TABLE.write_csv(separator="\t").encode("utf-8-sig")),
    "a.parquet": parquet(TABLE),
    "a.xlsx": workbook(Info=[["Stand: Mai"]], Daten=[["Liste"], [], ["id", "Text"], *TABLE.rows()]),
    "a.json": TABLE.write_json(),
    "lines.json": TABLE.write_ndjson(),
    "wrapped.json": json.dumps({"total": 2, "articles": TABLE.to_dicts()}, indent=1),
    "pandas.json": pd.DataFrame(TABLE.to_dicts()).to_json(),
    "columns.json": json.dumps(TABLE.to_dict(as_series=False)),
    "a.jsonl": TABLE.write_ndjson().replace("\n", "\r\n\r\n").encode("utf-8-sig"),
    "a.jsonl.gz": gzip.compress(TABLE.write_ndjson().encode()),
    "a.zip": zipped({"in/b.zip": zipped({"a.parquet": parquet(TABLE)}), "__MACOSX/._a.csv": "x"}),
    "gz.zip": zipped({"a.csv.gz": gzip.compress(GERMAN_CSV.encode())}),
    "a.tar.gz": tarred("a.csv", GERMAN_CSV.encode()),
}


@pytest.mark.parametrize("name", TABLES)
def test_every_kind_of_table_gives_the_same_scores(read, name):
    scores = hemicycle.score(read(name, TABLES[name]))
    assert scores.select("id", "position").equals(hemicycle.score(TABLE).select("id", "position"))


def test_excel_cells_keep_their_kind(read):
    rows = [
        ["nr", "tag", "anteil", "gemischt", None, "nr", "text"],
        [1, date(2024, 12, 31), 0.5, 7, None, True, LEFT],
        [],
        [2, datetime(2025, 1, 1, 8), 2, "007", None, False, 2024],
    ]
    table = read("a.xlsx", workbook(Blatt=rows))
    assert table.columns == ["nr", "tag", "anteil", "gemischt", "nr_6", "text"]
    assert table.rows() == [
        (1, datetime(2024, 12, 31), 0.5, "7", True, LEFT),
        (2, datetime(2025, 1, 1, 8), 2.0, "007", False, "2024"),
    ]


def test_two_sheets_with_texts_need_a_choice(read):
    content = workbook(Mai=[["text"], [LEFT]], Juni=[["Juni 2024"], [], ["Text"], [RIGHT]])
    with pytest.raises(HemicycleError, match=r"'Mai', 'Juni'.*`sheet=`"):
        read("a.xlsx", content)
    assert read("a.xlsx", content, sheet="Juni").rows() == [(RIGHT,)]


@pytest.mark.parametrize(
    ("lines", "whole"),
    [
        (["Wij willen meer geld voor de land-", "en tuinbouw."], "land- en tuinbouw"),
        (["Vi satsar på barn-", "och ungdomsvård."], "barn- och ungdomsvård"),
        (["Nie ma zgody w tej spra-", "wie, bo podatki rosna."], "sprawie"),
        (["Volem més diners per als serveis soci-", "als del país."], "socials"),
        (["Votamos na segunda-", "-feira."], "segunda-feira"),
    ],
)
def test_a_pdf_loses_the_hyphenation_of_other_languages(read, lines, whole):
    assert whole in read("a.pdf", pdf([lines]))["text"][0]


def test_a_pdf_loses_hyphenation_and_running_heads(read):
    bodies = [
        [
            "Wir wollen die Vermögen-",
            "steuer für die EU-",
            "Staaten, den Aus-",
            "und Umbau der Ge-",
        ],
        ["meinden und mehr Lohn."],
        ["Das ist gerecht."],
    ]
    pages = [["Programm der Partei", *body, f"Seite {n} von 3"] for n, body in enumerate(bodies, 1)]
    assert " ".join(read("a.pdf", pdf(pages))["text"][0].split()) == (
        "Wir wollen die Vermögensteuer für die EU-Staaten, den Aus- und Umbau der Gemeinden "
        "und mehr Lohn. Das ist gerecht."
    )


def test_a_pdf_with_a_picture_for_a_cover_is_no_scan(read):
    assert read("a.pdf", pdf([None, ["Mehr Lohn für alle."]]))["text"][0] == "Mehr Lohn für alle."


@pytest.mark.parametrize(("name", "party"), [("linke", "Linke"), ("spd", "SPD")])
def test_real_pdfs_score_like_their_clean_texts(shared, name, party):
    clean = pl.read_parquet(shared / "german" / "manifestos.parquet").filter(year=2025, party=party)
    read = hemicycle.read(shared / "german" / "pdf" / f"{name}_bundestagswahl_2025.pdf")
    expected = hemicycle.score(clean)["position"].item()
    assert hemicycle.score(read)["position"].item() == pytest.approx(expected, abs=0.05)


def test_word_gives_what_the_page_shows(read):
    box = "<w:p><w:r><w:t>Kasten</w:t></w:r></w:p>"
    body = (
        "<w:p><w:r><w:t>Steu</w:t></w:r><w:r><w:t>ern</w:t><w:tab/></w:r>"
        "<w:del><w:r><w:delText>rauf</w:delText></w:r></w:del>"
        "<w:ins><w:r><w:t>runter</w:t></w:r></w:ins></w:p>"
        "<w:tbl><w:tr><w:tc><w:p><w:r><w:t>Zelle</w:t></w:r></w:p></w:tc></w:tr></w:tbl>"
        f"<mc:Choice>{box}</mc:Choice><mc:Fallback>{box}</mc:Fallback>"
    )
    assert read("a.docx", word(body))["text"][0] == "Steuern\trunter\nZelle\nKasten"


def test_an_open_document_gives_what_the_page_shows(read):
    body = (
        "<text:tracked-changes><text:p>rauf</text:p></text:tracked-changes>"
        "<text:h>Steu<text:span>ern</text:span><text:tab/>runter</text:h>"
        "<text:p>Mehr<text:s/>Lohn<text:note><text:p>Fußnote</text:p></text:note> für\n  alle"
        "<office:annotation><text:p>Rand</text:p></office:annotation><text:line-break/>jetzt</text:p>"
        "<table:table><table:table-cell><text:p>Zelle</text:p></table:table-cell></table:table>"
    )
    expected = "Steuern\trunter\nMehr Lohn für alle\njetzt\nZelle"
    assert read("a.odt", open_document(body))["text"][0] == expected


def test_rich_text_gives_what_the_page_shows(read):
    content = (
        r"{\rtf1\ansi\ansicpg1250{\fonttbl{\f0 Arial;}}{\header Kopf}P\'b3aca "
        r"{\deleted rauf }\u8364? \u-10179?\u-8704?{\footnote Note}\par "
        r'{\field{\*\fldinst{HYPERLINK "https://example.org"}}{\fldrslt{\ul Link}}}\par '
        r"\trowd Eins\cell Zwei\cell\row}"
    )
    assert read("a.rtf", content)["text"][0] == "Płaca € 😀\nLink\nEins\nZwei"


@pytest.mark.parametrize("name", ["a.dta", "a.sav", "a.zsav"])
def test_stata_and_spss_give_labels_dates_and_whole_texts(tmp_path, name):
    long = f"{LEFT} " * 40 + "Schluß"
    is_stata = name == "a.dta"
    table = pd.DataFrame(
        {
            "nr": [1.0, 2.0, 3.0],
            "partei": [1, 2, "a" if is_stata else 99],
            "skala": [0, 5, 10],
            "datum": [date(2024, 12, 31), None, date(1959, 1, 2)],
            "text": [long, RIGHT, ""],
        }
    )
    labels = {"partei": {1: "Grüne", 2: "FDP"}, "skala": {0: "links", 10: "rechts"}}
    if is_stata:
        write = partial(pyreadstat.write_dta, missing_user_values={"partei": ["a"]})
    else:
        labels["partei"][99] = "keine Angabe"
        write = partial(
            pyreadstat.write_sav, missing_ranges={"partei": [99]}, compress=name == "a.zsav"
        )
    write(table, tmp_path / name, variable_value_labels=labels)
    assert hemicycle.read(tmp_path / name).rows() == [
        (1, "Grüne", "links", date(2024, 12, 31), long),
        (2, "FDP", "5", None, RIGHT),
        (3, None, "rechts", date(1959, 1, 2), None),
    ]


@pytest.mark.parametrize(
    ("shown", "number"),
    [("%tdnn/dd/YY", 23_467), ("%tm", 771), ("%tq", 257), ("MOYR8", 13_931_308_800)],
)
def test_a_date_is_a_date_however_it_is_displayed(tmp_path, shown, number):
    is_stata = shown.startswith("%")
    path = tmp_path / ("a.dta" if is_stata else "a.sav")
    write = pyreadstat.write_dta if is_stata else pyreadstat.write_sav
    write(pd.DataFrame({"tag": [number], "text": [LEFT]}), path, variable_format={"tag": shown})
    assert hemicycle.read(path)["tag"].to_list() == [date(2024, 4, 1)]


def test_a_compressed_spss_bomb_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(archives, "MIN_UNPACKED_ALLOWANCE", 1_000_000)
    table = pd.DataFrame({"text": ["a" * 2000] * 5000})
    pyreadstat.write_sav(table, tmp_path / "a.zsav", compress=True)
    with pytest.raises(HemicycleError, match="unpacks to more than the limit"):
        hemicycle.read(tmp_path / "a.zsav")


def test_markdown_loses_its_front_matter_and_link_targets(read):
    content = "---\ntitle: Entwurf\n---\n# Mehr [Lohn](seiten/lohn.md)\n\n---\nEnde"
    assert read("a.md", content)["text"][0] == "# Mehr [Lohn]\n\n---\nEnde"


@pytest.mark.parametrize("name", ["a.html", "old.htm", "a.mhtml"])
def test_a_web_page_gives_its_article(read, name):
    content = page([LEFT, RIGHT])
    if name == "old.htm":
        content = content.replace("utf-8", "iso-8859-1").encode("cp1252")
    elif name == "a.mhtml":
        message = EmailMessage()
        message.add_related(content, subtype="html", cte="quoted-printable")
        content = bytes(message)
    row = read(name, content).row(0, named=True)
    assert (row["date"], row["text"]) == ("2025-02-03", f"{LEFT}\n{RIGHT}")


@pytest.mark.parametrize("menu", ["nav", 'div class="menu"'])
def test_a_short_article_comes_without_the_menu(read, menu):
    text = "Die Mieten in der Stadt sind erneut gestiegen, und der Rat will sie nun deckeln."
    content = page([text]).replace("<nav>", f"<{menu}>").replace("</nav>", f"</{menu[:3]}>")
    assert read("a.html", content)["text"][0] == text


@pytest.mark.parametrize(
    "inline",
    [
        "<time>Montag</time>",
        '<b><time datetime="2020-01-06">Montag</time></b>',
        '<span class="timestamp">Montag</span>',
        '<span class="author"><i>Mon</i>tag</span>',
        "<label>Montag</label>",
        '<button class="glossary">Montag</button>',
        "<output>Montag</output>",
        "<math><mi>Montag</mi></math>",
        'Montag<span style="display:none"> Werbung</span>',
    ],
)
def test_a_sentence_keeps_its_inline_elements(read, inline):
    content = page([f"Die Reform gilt ab {inline} für alle. <button>Teilen</button>", LEFT, RIGHT])
    row = read("a.html", content).row(0, named=True)
    assert row["text"].split() == f"Die Reform gilt ab Montag für alle. {LEFT} {RIGHT}".split()
    assert row["date"] == "2025-02-03"


RSS = """<rss xmlns:content="http://purl.org/rss/1.0/modules/content/"><channel><title>Bote</title>
<item><title>Lohn &amp; Brot</title><link>https://example.org/1</link><guid>1</guid>
<pubDate>Tue, 31 Dec 2024 23:30:00 +0100</pubDate><description>Kurz</description>
<content:encoded><![CDATA[<p>Gr&ouml;&szlig;er</p><p>und <b>mehr</b></p>]]></content:encoded>
</item><item><description>Nur kurz</description></item></channel></rss>"""
ATOM = """<feed xmlns="http://www.w3.org/2005/Atom"><title>Bote</title>
<entry><title>Lohn &amp; Brot</title><link rel="edit" href="x"/><link href="https://example.org/1"/>
<id>1</id><updated>2024-12-31T23:30:00+01:00</updated><summary>Kurz</summary><content type="xhtml">
<div xmlns="http://www.w3.org/1999/xhtml"><p>Größer</p><p>und <b>mehr</b></p></div></content>
</entry><entry><summary>Nur kurz</summary></entry></feed>"""


@pytest.mark.parametrize(("name", "content"), [("a.rss", RSS), ("a.xml", ATOM)])
def test_a_feed_gives_a_row_for_each_entry(read, name, content):
    table = read(name, content)
    assert table.select("outlet", "id", "url", "text").rows() == [
        ("Bote", "1", "https://example.org/1", "Lohn & Brot\nGrößer\nund mehr"),
        ("Bote", None, None, "Nur kurz"),
    ]
    assert hemicycle.summarise(table, every="day")["day"].to_list() == [date(2024, 12, 31), None]


def test_entities_are_not_expanded(read, tmp_path):
    (tmp_path / "secret").write_text("geheim")
    entities = f'<!ENTITY a "lang"><!ENTITY b SYSTEM "{(tmp_path / "secret").as_uri()}">'
    item = "<item><title>Vor &a;&b;nach</title></item>"
    feed = f"<!DOCTYPE rss [{entities}]><rss><channel>{item}</channel></rss>"
    assert read("a.rss", feed)["text"].to_list() == ["Vor nach"]


def test_an_x_archive_gives_whole_posts_and_nothing_private(read):
    long = f"{LEFT} {RIGHT} {LEFT}"
    when = "Tue Dec 31 10:00:00 +0000 2024"
    texts = ["Lohn &amp; Brot", "RT @konto: Fremd", f"{long[:250]}… https://t.co/a"]
    posts = [
        {"tweet": {"id_str": f"187400000000000000{n}", "created_at": when, "full_text": text}}
        for n, text in enumerate(texts)
    ]
    notes = [{"noteTweet": {"core": {"text": long}}}]
    archive = {
        "Your archive.html": page([LEFT]),
        "data/README.txt": "Hilfe",
        "data/tweets.js": f"window.YTD.tweets.part0 = {json.dumps(posts)}",
        "data/note-tweet.js": f"window.YTD.note_tweet.part0 = {json.dumps(notes)}",
        "data/direct-messages.js": 'window.YTD.direct_messages.part0 = [{"text": "privat"}]',
    }
    assert read("x.zip", zipped(archive)).select("id", "kind", "text").rows() == [
        ("1874000000000000000", "post", "Lohn & Brot"),
        ("1874000000000000001", "repost", "RT @konto: Fremd"),
        ("1874000000000000002", "post", long),
    ]


def test_an_x_archive_gives_each_post_once_in_its_last_version(read):
    def script(*posts):
        entries = [{"tweet": {"id_str": n, "full_text": t, "edit_info": e}} for n, t, e in posts]
        return f"window.YTD.tweets.part0 = {json.dumps(entries)}"

    long = f"{LEFT} {RIGHT} {LEFT}"
    first = {"initial": {"editTweetIds": ["98", "99", "100"]}}
    edit = {"edit": {"initialTweetId": "98", "editControlInitial": first["initial"]}}
    notes = [
        {"noteTweet": {"createdAt": "2024-01-02", "core": {"text": long}}},
        {"noteTweet": {"createdAt": "2024-01-01", "core": {"text": f"{long} Entwurf"}}},
    ]
    archive = {
        "data/tweets.js": script(("100", "Lohn", edit), ("99", "Lon", edit), ("7", "Brot", {})),
        "data/tweets-part1.js": script(("98", "Lhon", first)),
        "data/community-tweet.js": script(("7", "Brot", {}), ("8", f"{long[:250]}…", {})),
        "data/deleted-tweets.js": script(("9", "Gelöscht", {})),
        "data/note-tweet.js": f"window.YTD.note_tweet.part0 = {json.dumps(notes)}",
    }
    rows = read("x.zip", zipped(archive)).select("id", "text").rows()
    assert sorted(rows) == [("100", "Lohn"), ("7", "Brot"), ("8", long)]


def test_a_mastodon_archive_gives_posts_and_nothing_private(read):
    streams = "https://www.w3.org/ns/activitystreams"
    items = [
        {"object": {"to": [f"{streams}#Public"], "content": "<p>Lohn &amp;<br>Brot</p>"}},
        {"object": "https://example.org/posts/1"},
        {"type": "Announce", "object": {"content": "<p>Lohn &amp;<br>Brot</p>"}},
        {"object": {"to": ["https://example.org/users/a"], "content": "<p>privat</p>"}},
    ]
    archive = {
        "outbox.json": json.dumps({"@context": [streams], "orderedItems": items}),
        "actor.json": json.dumps({"@context": [streams], "summary": "Über mich"}),
        "likes.json": json.dumps({"@context": streams, "orderedItems": ["https://example.org/2"]}),
    }
    assert read("m.zip", zipped(archive)).select("kind", "text").rows() == [
        ("post", "Lohn &\nBrot"),
        ("repost", None),
        ("repost", None),
        ("direct", None),
    ]


BROKEN = {
    "scan.pdf": (pdf([None, None]), "scanned PDF"),
    "locked.pdf": (pdf([["Geheim"]], encrypted=True), "encrypted PDF"),
    "locked.docx": (b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), "encrypted"),
    "a.pdf": (b"%PDF-1.4 and no more", "damaged"),
    "a.xlsx": (b"id,text", "damaged"),
    "a.parquet": (parquet(TABLE)[:-20], "damaged"),
    "a.zip": (b"PK", "damaged"),
    "a.csv.gz": (gzip.compress(GERMAN_CSV.encode())[:-30], "damaged"),
    "a.jsonl": ('{"text": "a"}\n{"text": \n', "Line 2 is not valid JSON"),
    "deep.json": ("[" * 100_000, "damaged"),
    "list.json": ('[{"text": ["a"]}]', "lists or objects"),
    "numbers.parquet": (parquet(pl.DataFrame({"text": [1]})), "not text"),
    "a.xml": ("<rezepte/>", "no RSS or Atom feed"),
    "a.html": ("<html><body></body></html>", "No article"),
    "long.html": ("<br>" * 200_001, "limit of 200,000 tags"),
    "long.rss": ("<a/>" * 5_000_001, "limit of 5,000,000 tags"),
    "a.txt": (bytes(100), "not text"),
    "a.rtf": ("Nur Text", "not in Rich Text Format"),
    "locked.odt": (zipped({"content.xml": bytes(range(100))}), "encrypted"),
    "a.dta": (b"id,text", "damaged"),
    "a.sav": (b"id,text", "damaged"),
    "a.doc": (b"", r"Save it as \.docx"),
    "a.jpg": (b"", r"reads \.csv"),
}


@pytest.mark.parametrize("name", BROKEN)
def test_a_broken_file_says_what_it_is(read, name):
    content, message = BROKEN[name]
    with pytest.raises(HemicycleError, match=f"{name}: .*{message}"):
        read(name, content)


BOMB = b"text\n" + b"a\n" * 2_000_000
BOMBS = {
    "a.zip": zipped({"a.csv": BOMB}),
    "a.csv.gz": gzip.compress(BOMB),
    "a.tar.gz": tarred("a.csv", BOMB),
    "a.xlsx": zipped({"xl/sharedStrings.xml": BOMB}),
    "a.docx": word("<w:p/>" * 200_000),
    "a.odt": open_document("<text:p/>" * 200_000),
}


@pytest.mark.parametrize("name", BOMBS)
def test_an_archive_bomb_is_refused(read, monkeypatch, name):
    monkeypatch.setattr(archives, "MIN_UNPACKED_ALLOWANCE", 1_000_000)
    with pytest.raises(HemicycleError, match="unpacks to more than the limit of 1 MB"):
        read(name, BOMBS[name])


def test_nested_archives_share_one_allowance_and_have_a_depth(read, monkeypatch):
    monkeypatch.setattr(archives, "MIN_UNPACKED_ALLOWANCE", 1_000_000)
    inner = zipped({"a.txt": " " * 600_000})
    deep = zipped({"c.zip": zipped({"d.zip": zipped({"a.txt": LEFT})})})
    reasons = read("a.zip", zipped({"0.zip": deep, "1.zip": inner, "2.zip": inner}))["reason"]
    assert "nested more than 3 deep" in reasons[0]
    assert reasons[1] is None
    assert "unpacks to more" in reasons[2]


def test_a_text_over_the_limit_is_refused_everywhere(read, monkeypatch):
    monkeypatch.setattr(limits, "MAX_TEXT_CHARACTERS", 10)
    assert len(read("a.csv", "text\n" + "ä" * 10)) == 1
    for name, content in {"a.csv": f"text\n{LEFT}", "a.txt": LEFT, "a.pdf": pdf([[LEFT]])}.items():
        with pytest.raises(HemicycleError, match="limit of 10 characters"):
            read(name, content)
    with pytest.raises(HemicycleError, match="limit of 10 characters"):
        hemicycle.score(LEFT)
