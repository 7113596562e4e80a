"""Small protocols and elections in the official layouts, written for these tests."""

import json
import random
from xml.sax.saxutils import escape

PARTIES = ["linke", "gruene", "spd", "fdp", "cdu_csu", "afd"]
GROUPS = ["DIE LINKE", "BÜNDNIS\xa090/DIE GRÜNEN", "SPD", "FDP", "CDU/CSU", "AfD"]

LEFT = (
    "Reiche und Konzerne müssen endlich höhere Steuern zahlen. Wir brauchen eine Vermögensteuer, "
    "einen Mietendeckel und einen Mindestlohn, der vor Armut schützt."
)
RIGHT = (
    "Illegale Migration muss an der Grenze gestoppt werden. Ausreisepflichtige Straftäter sind "
    "konsequent abzuschieben, damit die Bürger wieder sicher leben."
)
RECIPE = "Den Teig zehn Minuten kneten, die Äpfel schälen und den Kuchen goldbraun backen."
ENGLISH = "The government should raise taxes on the rich and spend the money on schools."


def speaker(name, group=None, *, id="1", role=None, stored_group=None):
    first, last = name.rsplit(" ", 1)
    office = f"<rolle><rolle_lang>{role}</rolle_lang></rolle>"
    detail = office if role else f"<fraktion>{stored_group or group}</fraktion>"
    label = f"{name}, {role}:" if role else f"{name} ({group}):"
    return (
        f'<p klasse="redner"><redner id="{id}"><name><vorname>{first}</vorname>'
        f"<nachname>{last}</nachname>{detail}</name></redner>{label}</p>"
    )


def words(text, style="J"):
    return f'<p klasse="{style}">{text}</p>'


def comment(text):
    return f"<kommentar>({text})</kommentar>"


CHAIR = "<name>Präsidentin Am Pult:</name>"


def protocol(*speeches, period=20, number=1, day="12.01.2022", printed="", annex="", each=99):
    """Each speech is a list of the elements above. An agenda item holds `each` speeches."""
    elements = [
        f'<rede id="ID{period}{number:03}{index:03}">{"".join(speech)}</rede>'
        for index, speech in enumerate(speeches)
    ]
    items = "".join(
        f'<tagesordnungspunkt top-id="Tagesordnungspunkt\xa0{at + 1}">'
        f"{''.join(elements[at : at + each])}</tagesordnungspunkt>"
        for at in range(0, len(elements), each)
    )
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n'
        '<!DOCTYPE dbtplenarprotokoll SYSTEM "dbtplenarprotokoll.dtd">\n'
        f'<dbtplenarprotokoll wahlperiode="{period}" sitzung-nr="{number}" sitzung-datum="{day}">'
        f"<vorspann><kopfdaten><veranstaltungsdaten><datum>{printed}</datum></veranstaltungsdaten>"
        f"</kopfdaten></vorspann><sitzungsverlauf>{items}</sitzungsverlauf>"
        f"<anlagen>{annex}</anlagen></dbtplenarprotokoll>\n"
    ).encode()


def write_election(folder, day, parties, theses, reason=None):
    """`theses` maps each text to one answer a party: 0 agree, 1 disagree, 2 neutral."""
    folder.mkdir(parents=True)
    opinions, comments = [], []
    for statement, answers in enumerate(theses.values()):
        for party, answer in enumerate(answers):
            id = len(opinions)
            link = {"party": party, "statement": statement, "answer": answer}
            opinions.append({"id": id, **link, "comment": id if reason else None})
            comments.append({"id": id, "text": f'"{reason(party)}"' if reason else ""})
    files = {
        "overview": {"title": "Wahl", "date": day},
        "party": [{"id": id, "name": name} for id, name in enumerate(parties)],
        "statement": [{"id": id, "label": "Titel", "text": text} for id, text in enumerate(theses)],
        "opinion": opinions,
        **({"comment": comments} if reason else {}),
    }
    for name, content in files.items():
        (folder / f"{name}.json").write_text(json.dumps(content), encoding="utf-8")


# A toy country in which each party has three words of its own.
CATCHWORDS = [
    ["Umverteilung", "Konzernmacht", "Enteignung"],
    ["Artenschutz", "Windräder", "Radwege"],
    ["Tarifbindung", "Respektrente", "Betriebsräte"],
    ["Gründergeist", "Wettbewerb", "Digitalisierung"],
    ["Mittelstand", "Heimatvereine", "Bundeswehr"],
    ["Grenzzäune", "Abschiebungen", "Altparteien"],
]
_FILLER = ["Gesetz", "Haushalt", "Regierung", "Parlament", "Ausschuss", "Reform", "Antrag"]
_PASTIMES = ["Kuchen", "Fußball", "Garten", "Urlaub", "Gitarre", "Katze", "Suppe", "Fahrrad"]


def toy_text(rng, vocabulary, sentences):
    return " ".join(
        "Wir sind für {} und auch für {} und {}.".format(*rng.choices(vocabulary, k=3))
        for _ in range(sentences)
    )


def party_text(rng, party, sentences=8):
    return toy_text(rng, CATCHWORDS[party] * 2 + _FILLER, sentences)


def write_toy_sources(folder):
    """Sources for `train` and `evaluate`. The last sitting and election are from 2025."""
    rng = random.Random(0)
    (folder / "protocols").mkdir()
    for number, day in enumerate(["12.01.2022", "16.03.2022", "15.01.2025"], start=1):
        speeches = [
            [
                speaker(f"Stimme Nummer{party}", GROUPS[party], id=party),
                words(escape(party_text(rng, party) + (" Spätwort." if "2025" in day else ""))),
                comment(f"Beifall bei der {GROUPS[party]}"),
            ]
            for party in list(range(6)) * 20
        ]
        content = protocol(*speeches, number=number, day=day, each=6)
        (folder / "protocols" / f"20{number:03}.xml").write_bytes(content)
    for day in ("2021-09-26", "2025-02-23"):
        theses = {
            f"Der Staat soll {word} bis {day[:4]} fördern.": [
                int(abs(p - own) > 1) for p in range(6)
            ]
            for own, catchwords in enumerate(CATCHWORDS)
            for word in catchwords
        }
        write_election(
            folder / "elections" / day, day, GROUPS, theses, lambda p: party_text(rng, p, 3)
        )

    def write_csv(name, header, rows):
        lines = [header, *(",".join(map(str, row)) for row in rows)]
        (folder / name).write_text("\n".join(lines), encoding="utf-8")

    write_csv(
        "manifestos.csv",
        "party,year,text",
        [(PARTIES[p], year, party_text(rng, p, 40)) for p in range(6) for year in (2017, 2021)],
    )
    write_csv(
        "political.csv",
        "political,text",
        [(flag, toy_text(rng, _FILLER if flag else _PASTIMES, 4)) for flag in [True, False] * 40],
    )
    write_csv(
        "news.csv", "outlet,text", [(f"Blatt {p}", party_text(rng, p)) for p in list(range(6)) * 10]
    )
    write_csv("ratings.csv", "outlet,rating", [(f"Blatt {p}", (p - 2.5) / 3) for p in range(6)])
    write_csv(
        "tweets.csv",
        "party,text",
        [(PARTIES[p], party_text(rng, p, 4)) for p in list(range(6)) * 5],
    )
