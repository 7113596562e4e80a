"""Tell a front page or a section's page from an article. It has teasers, and no text of its own."""

from collections.abc import Iterator
from dataclasses import dataclass

from lxml import etree
from lxml.html import HtmlElement

_MIN_TEASERS = 5
_LINK_WORDS = 5  # A shorter link on a line of its own is a menu's or a byline's.
_PROSE_WORDS = 5  # Shorter pieces of text are dates, credits and labels.
_HEADLINE_WORDS = 4  # A section's title is shorter.
# The words of a news flash, of more than a teaser says, and of a whole text.
_BRIEF, _OVER_A_TEASER, _WHOLE = 25, 70, 120

_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_FURNITURE = {"head", "script", "style", "noscript", "template", "nav", "footer", "aside", "dialog"}
_FURNITURE_ROLES = {"navigation", "contentinfo", "complementary", "dialog", "alertdialog"}
_TEXT_BESIDE = (
    "(preceding-sibling::node()[1] | following-sibling::node()[1])[self::text()][normalize-space()]"
)


@dataclass
class _Stretch:
    """The prose from a teaser's link, or the page's own headline, up to the next."""

    is_teaser: bool = False
    headline_words: int = 0
    words: int = 0


def is_front_page(root: HtmlElement) -> bool:
    """In doubt it is an article, as a refusal loses a text."""
    stretches = list(_stretches(root))
    if sum(own.is_teaser for own in stretches) < _MIN_TEASERS:
        return False
    # Some sites say this on every page, so it lowers the bar and does not settle the matter.
    says_article = bool(root.xpath("//meta[@property='og:type' and @content='article']"))

    def is_article(own: _Stretch) -> bool:
        if own.headline_words >= (1 if says_article else _HEADLINE_WORDS):
            return own.words >= _BRIEF
        if says_article:
            return own.words >= _OVER_A_TEASER
        return not own.is_teaser and own.words >= _WHOLE

    # A teaser may interrupt an article. Many whole texts, each under a link, are a blog's front.
    n_whole = sum(own.words >= _WHOLE for own in stretches)
    return not (any(map(is_article, stretches)) or 0 < n_whole < _MIN_TEASERS)


def _stretches(root: HtmlElement) -> Iterator[_Stretch]:
    has_one_h1 = len(root.findall(".//h1")) == 1  # That one may link to its own page.
    stretch, walk = _Stretch(), etree.iterwalk(root, events=("start", "end", "comment"))
    for event, element in walk:
        if event != "start":
            stretch.words += _prose_words(element.tail)
        elif element.tag in _FURNITURE or element.get("role") in _FURNITURE_ROLES:
            walk.skip_subtree()
        elif _is_teaser(element) and not (has_one_h1 and element.xpath("descendant-or-self::h1")):
            yield stretch
            stretch = _Stretch(is_teaser=True)
            walk.skip_subtree()
        elif element.tag == "h1":
            yield stretch
            stretch = _Stretch(headline_words=len(element.text_content().split()))
            walk.skip_subtree()
        else:
            stretch.words += _prose_words(element.text)
    yield stretch


def _is_teaser(element: HtmlElement) -> bool:
    """A heading that leads to another page, or a long link that is no part of a sentence."""
    if element.tag in _HEADINGS:
        return any(map(_leads_away, element.iter("a")))
    if element.tag != "a" or not _leads_away(element):
        return False
    if next(element.iter(*_HEADINGS), None) is not None:
        return True
    # An empty link may lie over a whole teaser, and carry its headline as a label.
    label = " ".join(element.itertext()).strip() or element.get("aria-label") or ""
    return len(label.split()) >= _LINK_WORDS and not element.xpath(_TEXT_BESIDE)


def _leads_away(link: HtmlElement) -> bool:
    return not link.get("href", "#").startswith(("#", "mailto:", "javascript:"))


def _prose_words(text: str | None) -> int:
    words = len((text or "").split())
    return words if words >= _PROSE_WORDS else 0
