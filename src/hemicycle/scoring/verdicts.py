"""The finding of a comparison, as sentences that can be printed."""

from dataclasses import dataclass

from hemicycle.scoring.dimensions import POSITION, wording
from hemicycle.text.translator import Locale, Translator, sentences, translator


@dataclass(frozen=True)
class Finding:
    status: str
    raw_difference: float | None = None
    difference: float | None = None
    low: float | None = None
    high: float | None = None
    sampling_low: float | None = None
    sampling_high: float | None = None
    topic_overlap: float | None = None
    adjusted_for: tuple[str, ...] = ()
    is_of_other_times: bool = False
    topic_signs: tuple[float, ...] = ()
    """Of the difference in each topic on which both groups have several texts."""


REFERENCE = Finding("reference", 0, 0, 0, 0, 0, 0)


def verdict(
    finding: Finding,
    group: str,
    reference: str,
    within: str,
    is_timeline: bool,
    dimension: str,
    locale: Locale,
) -> str:
    """`within` names the source whose periods or groups are compared, if there are several."""
    t, names = translator(locale), {"group": group, "reference": reference}
    if finding.status == "ok":
        text = sentences(_sentences(t, finding, names, is_timeline, dimension))
    else:
        text = t(f"verdict.{finding.status}", raw=finding.raw_difference, **names)
    subject = getattr(wording(dimension), locale).label * (dimension != POSITION)
    heading = ", ".join(filter(None, [subject, within]))
    return f"{heading}: {text}" if heading else text


def _sentences(
    t: Translator, found: Finding, names: dict[str, str], is_timeline: bool, dimension: str
) -> list[str]:
    assert found.difference is not None
    sign = 1 if found.difference > 0 else -1

    def excludes_zero(low: float | None, high: float | None) -> bool:
        return low is not None and high is not None and low * high > 0

    beats_chance = excludes_zero(found.sampling_low, found.sampling_high)
    if not excludes_zero(found.low, found.high):
        kind = "within_error" if beats_chance else "unclear"
    elif is_timeline:
        kind = "moved"
    else:
        kind = "beside" if dimension == POSITION else "further"
    claim = t(f"verdict.{kind}", side=wording(dimension).directions[t.locale][sign > 0], **names)
    opening = t(f"verdict.{'_'.join(('opening', *found.adjusted_for))}")
    agreeing, compared = found.topic_signs.count(sign), len(found.topic_signs)
    return [
        t("verdict.finding", opening=opening, claim=claim, **vars(found)),
        t("verdict.topics", agreeing=agreeing, n=compared) * (beats_chance and compared > 1),
        t("verdict.raw", raw=found.raw_difference) * bool(found.adjusted_for),
        t("verdict.other_times") * found.is_of_other_times,
    ]
