"""The finding of a comparison, as sentences that can be printed."""

from dataclasses import dataclass

from hemicycle.scoring.dimensions import POSITION, wording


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
    finding: Finding, group: str, reference: str, within: str, is_timeline: bool, dimension: str
) -> str:
    """`within` names the source whose periods or groups are compared, if there are several."""
    if finding.status == "reference":
        text = f"{group} is the reference."
    elif finding.status == "no_texts":
        text = f"{group} and {reference} cannot be compared, as one has no text with a position."
    elif finding.status == "few_shared_topics":
        text = (
            f"{group} and {reference} share too few topics for a fair comparison. The raw "
            f"difference of {finding.raw_difference:+z.2f} may only reflect what the texts "
            "are about."
        )
    else:
        text = " ".join(filter(None, _sentences(finding, group, reference, is_timeline, dimension)))
    subject = wording(dimension).en.label * (dimension != POSITION)
    heading = ", ".join(filter(None, [subject, within]))
    return f"{heading}: {text}" if heading else text


def _sentences(
    found: Finding, group: str, reference: str, is_timeline: bool, dimension: str
) -> list[str]:
    assert found.difference is not None
    sign = 1 if found.difference > 0 else -1
    side = wording(dimension).directions[sign > 0]

    def excludes_zero(low: float | None, high: float | None) -> bool:
        return low is not None and high is not None and low * high > 0

    is_clear = excludes_zero(found.low, found.high)
    beats_chance = excludes_zero(found.sampling_low, found.sampling_high)
    if is_clear and is_timeline:
        claim = f"the texts of {group} stand further {side} than those of {reference}"
    elif is_clear and dimension == POSITION:
        claim = f"{group} stands to the {side} of {reference}"
    elif is_clear:
        claim = f"{group} stands further {side} than {reference}"
    elif beats_chance:
        claim = (
            f"the texts of {group} score further {side} than those of {reference}, by more than "
            "chance but within the model's error"
        )
    else:
        claim = f"there is no clear difference between {group} and {reference}"
    opening = {
        (): "Over all texts",
        ("topic",): "On the same topics",
        ("period",): "In the same periods",
        ("topic", "period"): "On the same topics and in the same periods",
    }[found.adjusted_for]
    numbers = f"{found.difference:+z.2f}, 95% interval {found.low:+z.2f} to {found.high:+z.2f}"
    agreeing, compared = found.topic_signs.count(sign), len(found.topic_signs)
    return [
        f"{opening}, {claim} ({numbers}).",
        f"The direction is the same in {agreeing} of {compared} topics."
        * (beats_chance and compared > 1),
        f"The raw difference is {found.raw_difference:+z.2f}." * bool(found.adjusted_for),
        "Their texts are mostly from different periods, which may play a part."
        * found.is_of_other_times,
    ]
