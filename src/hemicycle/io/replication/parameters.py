"""What a workflow's parameter is to a record. Each name means the same in every workflow."""

import re

SAVED = ("output", "path", "report", "charts", "save", "store", "validity")
"""They name where a result is written. Each gets a record, and a rerun follows none of them."""
DESTINATIONS = ("output", "store")
"""Of those, the ones that a rerun fills with a temporary file."""
UNRECORDED = ("progress", "command", "cluster", "jobs", "cache", "retry", "trust_remote_code")
"""They change no number, may hold a secret, or are for whoever runs it to decide."""
TEXTS = ("texts", "text", "ids", "terms")
"""Their values are never stored."""
SMALL_TABLES = ("references", "seeds", "experts", "ratings")
"""A frame is stored whole, as it has no texts."""
MODELS = ("model", "filter", "vectors", "encoder", "base")
"""A string that is no file may be an id on the Hugging Face hub."""
SETTINGS_FILES = (*MODELS, "angles", "classes", "prompts", "targets")
FILES = (
    *SMALL_TABLES, *SETTINGS_FILES, "inputs", "paths", "documents", "fitted", "folder", "grid",
    "dictionary",
    "source", "articles", "bundestag", "wahlomat", "outlets", "tweets", "pairs", "political",
    "manifestos", "coded", "result", "positions",
)  # fmt: skip
"""A string names a file, if there is one. A `Path` does so under any name."""
IDS = ("left", "right", "target")
"""A document's id may be its file's path."""

BUILT_IN = (
    "fast", "accurate", "multilingual", "calibrated", "paper", "wahlomat", "corpus",
    "de", "en", "us",
)  # fmt: skip
"""Among the `SETTINGS_FILES`, they name no file, even if there is one."""


def without_secrets(address: str) -> str:
    """Only the scheme, host and port. A key may be in any other part."""
    return re.sub(r"(?s)^(\w+://)?(?:.*@)?([^/?#]*).*", r"\1\2", address)
