"""What a method may ask of whoever runs it."""

from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from numpy.typing import NDArray

Item = TypeVar("Item")
Arrays = dict[str, NDArray[Any]]


class Workspace:
    """This one shows and keeps nothing. The command line shows progress, and a sweep keeps work."""

    def track(self, items: Iterable[Item], label: str, total: int) -> Iterable[Item]:
        return items

    def once(self, key: tuple[object, ...], compute: Callable[[], Arrays]) -> Arrays:
        """`key` names all that the result depends on beside the data."""
        return compute()
