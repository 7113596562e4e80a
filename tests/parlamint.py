"""A small invented corpus in each of the forms that ParlaMint publishes."""

import re

NAMESPACE = 'xmlns="http://www.tei-c.org/ns/1.0"'
DAYS = ("2019-03-05", "2021-03-02")

PERSONS = """
<person xml:id="A"><persName><forename>A</forename><surname>Member</surname></persName>
  <affiliation role="member" ref="#house"/><affiliation role="member" ref="#group.red"/>
  <affiliation role="member" ref="#party.crimson"/></person>
<person xml:id="B"><persName><forename>B</forename><surname>Member</surname></persName>
  <affiliation role="member" ref="#house" from="2016"/>
  <affiliation role="member" ref="#group.blue" to="2019-03-05T12:00:00"/>
  <affiliation role="member" ref="#group.red" from="2020-01"/></person>
<person xml:id="C"><persName><forename>C</forename><surname>Minister</surname></persName>
  <affiliation role="minister" ref="#cabinet" from="2018-01-01" to="2020-06-30"/>
  <affiliation role="member" ref="#party.crimson"/></person>
"""
ORGANISATIONS = """
<org xml:id="house" role="parliament"/><org xml:id="cabinet" role="government"/>
<org xml:id="group.red" role="parliamentaryGroup"><orgName full="yes">The Red Group</orgName>
  <orgName full="abb" xml:lang="fr">Rouge</orgName><orgName full="abb">Red</orgName></org>
<org xml:id="group.blue" role="parliamentaryGroup"><orgName full="abb">Blue</orgName></org>
<org xml:id="party.crimson" role="politicalParty"/>
<listRelation>
  <relation name="coalition" mutual="#group.red" from="2018-01-01" to="2020-06-30"/>
  <relation name="opposition" active="#group.blue" passive="#cabinet" to="2020-06-30"/>
  <relation name="opposition" active="#group.red" passive="#cabinet" from="2020-07-01"/>
</listRelation>
"""
# Who speaks, as what, in which language, and the words with their stage notes.
TURNS = [
    ("B", "chair", "en", "I call Member A."),
    ("A", "regular", "en", 'Wages must rise. [[Applause [left]]] "Now", I say.'),
    ("B", "regular", "ga", "Caithfimid cánacha a ísliú."),
    ("B", "regular", "en", "[[Inaudible]]"),
    ("C", "guest", "en", "We build[[Noise]]homes."),
]
# MP, minister, party and its status, by day and speaker.
FACTS = {
    (DAYS[0], "A"): "MP notMinister Red Coalition",
    (DAYS[0], "B"): "MP notMinister Blue Opposition",
    (DAYS[0], "C"): "notMP Minister crimson -",
    (DAYS[1], "A"): "MP notMinister Red Opposition",
    (DAYS[1], "B"): "MP notMinister Red Opposition",
    (DAYS[1], "C"): "notMP notMinister crimson -",
}
HEADER = (
    "ID Date Term Session Meeting Sitting Agenda Lang Speaker_role Speaker_MP Speaker_minister "
    "Speaker_party Party_status Speaker_ID Speaker_name"
)
ROLES = {"chair": "Chairperson", "regular": "Regular", "guest": "Guest"}


def _write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content, encoding="utf-8")


def _segment(text, annotated):
    def token(found):
        join = ' join="right"' * bool(re.match(r"[^\s\[]", found.string[found.end() :]))
        inner = '<w norm="x"/><w norm="y"/>' * (found[0] == "must")
        return f"<w{join}>{found[0]}{inner}</w>\n"

    parts = re.split(r"\[\[(.*?\]?)\]\]", text)
    words = [re.sub(r"\w+|\S", token, own) if annotated else own for own in parts[::2]]
    notes = [f"<kinesic>\n<desc>{own}</desc></kinesic>" for own in parts[1::2]]
    return "".join(own + note for own, note in zip(words, [*notes, ""], strict=True))


def write_tei(folder, *, annotated=False, inline=False, corpus="ParlaMint-IE"):
    ending = ".ana.xml" if annotated else ".xml"
    lists, included = "", [f"{day[:4]}/{corpus}_{day}{ending}" for day in DAYS]
    for day, name in zip(DAYS, included, strict=True):
        turns = "".join(
            f'<note>Speaker</note><u xml:id="u{day}.{at}" who="#{who}" ana="#{kind} topic:other">'
            f'<seg xml:lang="{language}">{_segment(text, annotated)}</seg></u>'
            for at, (who, kind, language, text) in enumerate(TURNS)
        )
        _write(
            folder / name,
            f'<TEI {NAMESPACE} xml:lang="en"><teiHeader><titleStmt>'
            '<meeting n="4" ana="#parla.term">Term 4</meeting>'
            '<meeting n="7" ana="#parla.meeting.regular"/></titleStmt>'
            f'<setting><date when="{day}"/></setting></teiHeader><text>{turns}</text></TEI>',
        )
    for tag, content in (("listPerson", PERSONS), ("listOrg", ORGANISATIONS)):
        whole = f'<{tag} {NAMESPACE} xml:lang="en">{content}</{tag}>'
        if inline:
            lists += whole
        else:
            included.append(f"ParlaMint-IE-{tag}.xml")
            _write(folder / included[-1], whole)
    include = '<include xmlns="http://www.w3.org/2001/XInclude" href="{}"/>'
    links = "".join(map(include.format, included))
    root = f'<teiCorpus {NAMESPACE} xml:lang="en">{lists}{links}</teiCorpus>'
    _write(folder / f"{corpus}{ending}", root)
    return folder


def write_text(folder, *, tables=("-meta.tsv", "-meta-en.tsv"), roles=ROLES, header=HEADER):
    for day in DAYS:
        stem = folder / day[:4] / f"ParlaMint-IE_{day}"
        lines = [f"u{day}.{at}\t{turn[3]}\n" for at, turn in enumerate(TURNS)]
        _write(stem.with_suffix(".txt"), "".join(lines))
        for ending in tables:
            rows = [header.split()] + [
                [
                    *(f"u{day}.{at}", day, "Term 4", "-", "7", "-", "-"),
                    {"en": "English", "ga": "Irish"}[language],
                    (ROLES if "-en" in ending else roles)[kind],
                    *FACTS[day, who].split(),
                    *(who, f"{'Minister' if who == 'C' else 'Member'}, {who}"),
                ]
                for at, (who, kind, language, _) in enumerate(TURNS)
            ]
            _write(stem.with_name(stem.name + ending), "\n".join(map("\t".join, rows)) + "\n")
    return folder
