"""The full references of the works that a methods paragraph cites."""

import re
import tomllib

from hemicycle.resources import RESOURCES


def references_in(text: str) -> list[str]:
    listed = tomllib.loads((RESOURCES / "reports/references.toml").read_text("utf-8"))
    return sorted(
        reference
        for cited, reference in listed.items()
        if re.search(r"\b{}\b[^()]*\({}\)".format(*cited.split()), text)
    )
