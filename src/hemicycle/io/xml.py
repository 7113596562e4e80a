"""XML, with no entity expanded and nothing loaded from elsewhere."""

from contextlib import suppress
from io import BytesIO

from lxml import etree

from hemicycle.errors import HemicycleError

Element = etree._Element


MAX_TAGS = 5_000_000  # Each takes 150 bytes once parsed. A Word file of 1,000 pages has a million.


def parse_xml(content: bytes) -> Element:
    if content.count(b"<") > MAX_TAGS:
        raise HemicycleError(f"It is over the limit of {MAX_TAGS:,} tags.")
    parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
    try:
        return etree.fromstring(content, parser)
    except etree.XMLSyntaxError as error:
        raise HemicycleError(f"It is not well-formed XML: {error}") from error


def root_tag(content: bytes) -> str | None:
    """Without parsing all of it. None if its beginning is not well-formed."""
    starts = etree.iterparse(BytesIO(content), events=("start",), resolve_entities=False)
    with suppress(etree.XMLSyntaxError):
        return str(next(starts)[1].tag)
    return None


def tidy(text: str | None) -> str:
    """Plain spaces and hyphens in place of the typesetter's."""
    text = (text or "").replace("\xad", "").replace("\u2011", "-").replace("\xa0", " ").strip()
    return text if text.isprintable() and "  " not in text else " ".join(text.split())


def text_of(element: Element) -> str:
    return tidy("".join(element.itertext()) if len(element) else element.text)
