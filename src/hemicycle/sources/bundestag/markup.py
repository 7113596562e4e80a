"""XML plumbing shared by the protocols and the members' master data."""

from pathlib import PurePath

from lxml import etree

from hemicycle.errors import HemicycleError

Element = etree._Element


def parse_xml(name: PurePath, content: bytes) -> Element:
    parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
    try:
        root = etree.fromstring(content, parser)
    except etree.XMLSyntaxError as error:
        raise HemicycleError(f"{name} is not well-formed XML: {error}") from error
    etree.strip_elements(root, "fussnote", with_tail=False)
    return root


def tidy(text: str | None) -> str:
    """Plain spaces and hyphens in place of the typesetter's."""
    return " ".join((text or "").replace("\xad", "").replace("\u2011", "-").split())


def text_of(element: Element) -> str:
    return tidy("".join(element.itertext()))
