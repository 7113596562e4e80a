"""The one exception that callers need to catch."""

from importlib.util import find_spec


class HemicycleError(ValueError):
    """A problem that the user can put right. The message names the cause and the remedy."""


def require_extra(extra: str, *modules: str) -> None:
    if missing := [module for module in modules if not find_spec(module)]:
        raise HemicycleError(
            f"This needs {missing[0]}. Install it with: pip install 'hemicycle[{extra}]'"
        )
