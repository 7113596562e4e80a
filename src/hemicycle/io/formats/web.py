"""Saved web pages: the article, without navigation, comments and advertisements."""

import email
import email.policy
import re
import warnings
from copy import deepcopy

import polars as pl
from lxml.html import HtmlElement

from hemicycle.errors import HemicycleError
from hemicycle.io import xml
from hemicycle.io.decoding import decode
from hemicycle.io.formats.front_pages import is_front_page
from hemicycle.io.formats.html import text_in
from hemicycle.io.formats.press.exports import read_export
from hemicycle.io.parts import Document

with warnings.catch_warnings():  # It looks for a proxy library, though it downloads nothing here.
    warnings.simplefilter("ignore")
    from trafilatura import bare_extraction, load_html
    from trafilatura.settings import Document as Article, use_config

MAX_TAGS = 200_000  # A newspaper's page has some thousands.

_NONE_FOUND = "No article was found in this page."
_NO_ARTICLE = [
    "//nav",
    "//footer",
    "//*[@role='navigation' or @role='contentinfo']",
    # A notice about cookies can be longer than the article. Some sites open that in a dialog too.
    "//*[self::dialog or @role='dialog' or @role='alertdialog'][not(.//article)]",
]
# The extractor takes these for furniture, by their tag or by a class such as "date" or "author".
_INLINE = ("time", "span", "a", "label", "button", "output", "math", "blink", "noindex")
_FORMATTING = ("span", "a", "b", "i", "em", "strong", "u", "small", "mark", "q", "nobr")
_HIDDEN = re.compile(r"hidden|hide|sr-only|screen-?reader|display: ?none")
_SETTINGS = deepcopy(use_config())
# An article under this many characters makes it fall back on the whole page, menus and all.
_SETTINGS["DEFAULT"]["MIN_EXTRACTED_SIZE"] = "60"


def read_page(content: bytes) -> Document | pl.DataFrame:
    """One article, or those of a press database's export, which may be far larger than a page."""
    root = load_html(decode(content)) if content.count(b"<") <= xml.MAX_TAGS else None
    articles = None if root is None else read_export(text_in(root))
    return read_article(content) if articles is None else articles


def read_article(content: bytes) -> Document:
    if content.count(b"<") > MAX_TAGS:
        raise HemicycleError(f"It is over the limit of {MAX_TAGS:,} tags for a page.")
    if (root := load_html(decode(content))) is None:
        raise HemicycleError(_NONE_FOUND)
    if is_front_page(root):
        raise HemicycleError(
            "This is a front page or a list of articles, not one article. Open the article itself."
        )
    _keep_sentences_whole(root)
    article = bare_extraction(
        root,
        with_metadata=True,
        include_comments=False,
        prune_xpath=_NO_ARTICLE,
        config=_SETTINGS,
        # The extensive search takes a year in the footer for the day of publication.
        date_extraction_params={"extensive_search": False, "original_date": True},
    )
    if not isinstance(article, Article) or not article.text:
        raise HemicycleError(_NONE_FOUND)
    return {"title": article.title, "date": article.date, "url": article.url, "text": article.text}


def _keep_sentences_whole(root: HtmlElement) -> None:
    for element in list(root.iter(*_INLINE)):
        looks = " ".join(element.get(name, "") for name in ("class", "style"))
        is_hidden = _HIDDEN.search(looks) or element.get("aria-hidden") == "true"
        if is_hidden or "hidden" in element.attrib or not _is_in_a_sentence(element):
            continue
        if element.tag == "time":  # It may also tell the day of publication.
            element.addprevious(copy := deepcopy(element))
            copy.tail = None
        element.attrib.clear()
        element.tag = "a" if element.tag == "a" else "span"


def _is_in_a_sentence(element: HtmlElement) -> bool:
    parent, previous = element.getparent(), element.getprevious()
    if parent is None:
        return False
    before = (parent.text if previous is None else previous.tail) or ""
    if re.search(r"[\w,:(„“\"»«–]$", before.rstrip()) or re.search(r"[\w.,]", element.tail or ""):
        return True
    return parent.tag in _FORMATTING and _is_in_a_sentence(parent)


def read_page_archive(content: bytes) -> Document | pl.DataFrame:
    """A page that a browser saved as a single file."""
    for part in email.message_from_bytes(content, policy=email.policy.default).walk():
        page = part.get_payload(decode=True)
        if part.get_content_type() == "text/html" and isinstance(page, bytes):
            return read_page(page)
    raise HemicycleError("No page was found in this file.")
