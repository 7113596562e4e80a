"""The one exception that callers need to catch."""


class HemicycleError(ValueError):
    """A problem that the user can put right. The message names the cause and the remedy."""
