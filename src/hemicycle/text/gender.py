"""Gender-inclusive spellings as single words, so that their endings count as no words."""

import polars as pl

from hemicycle.text.normalisation import where_found

_DOTS = "·•⋅∙‧"
_MARK = f"(?:[*∗:_/{_DOTS}]|/-)"
_STEM = r"([\p{L}\p{M}]{2})"
_FRENCH = "e|ne|te|se|fe|ve|ère|ière|t?rice|euse|eure|esse|enne|elle|ive|ale|que|che"
_SECOND_ENDING = (
    "[rnm]|e[rnm]?|[aoi]|[ao]s|[td]?oras?|nes?|t?rices?|euses?|zze|nja"  # German and Romance
    "|t?k[aiy]|к[аи]|ες|τριες|ות|ים|ית|[הת]"  # Slavic, Greek and Hebrew
)

# These become the feminine, which "BürgerInnen" is in lower case anyway.
_GERMAN_RULES = (
    (r"\b([Aa]u(?:ß|ss)en)/(innen)", "${1} ${2}"),
    (rf"{_STEM}(?:\(-?((?i:inn?|innen))\)|{_MARK}(inn){_MARK})", "${1}${2}${3}"),
    (rf"{_STEM}(?:{_MARK}((?i:in|innen)\b|innen)|[-.'’!](innen|INNEN)\b)", "${1}${2}${3}"),
    (rf"(^|\s){_MARK}innen\b", "${1}"),
)
# These lose the feminine ending and keep the plural, unless the word has its "s" or "x".
_FRENCH_ENDINGS = (
    rf"(?i:[-./*:_{_DOTS}](?:{_FRENCH}|le)[-./*:_{_DOTS}](s))\b",
    rf"[.{_DOTS}](?:{_FRENCH})(s?)\b",
    rf"\((?:{_FRENCH}|le)(s?)\)(?:\((s)\)|(s))?",
)
_FRENCH_RULES = (
    (rf"(\p{{L}}[sx])(?:{'|'.join(_FRENCH_ENDINGS)})", "${1}"),
    (rf"(\p{{L}}[^\P{{L}}ao])(?:{'|'.join(_FRENCH_ENDINGS)})", "${1}${2}${3}${4}${5}${6}"),
    # Not the Catalan "cel·les".
    (rf"(?:(nnel|[iu]el|turel)[.{_DOTS}]le|([eo]n)-ne|(é)[-/]e)(s?)\b", "${1}${2}${3}${4}"),
)
# All others lose their second ending.
_OTHER_RULES = (
    (rf"{_STEM}(?:{_MARK}(?:{_SECOND_ENDING})\b|\(-?(?:{_SECOND_ENDING}|e?s)\))", "${1}"),
    (r"(as)/-?es\b|([א-ת]{2})\.(?:ות|ים|ית|[הת])\b|([OA]S)/[OA]S\b", "${1}${2}${3}"),
    (r"(\p{Lu})@S\b", "${1}OS"),
    (r"(\p{L})@(s?)($|[^\w.]|\.$|\.\W)", "${1}o${2}${3}"),
)
_RULES = (*_GERMAN_RULES, *_FRENCH_RULES, *_OTHER_RULES)


def merge_gender_forms(texts: pl.Series) -> pl.Series:
    """Turns "Bürger*innen" into "Bürgerinnen", "élu·e·s" into "élus", "amig@s" into "amigos"."""
    return where_found(texts, "|".join(pattern for pattern, _ in _RULES), _merged)


def _merged(texts: pl.Series) -> pl.Series:
    for pattern, replacement in _RULES:
        texts = texts.str.replace_all(pattern, replacement)
    return texts
