"""How a stage tells whoever is watching how far it is."""

from collections.abc import Iterable
from typing import TypeVar

Item = TypeVar("Item")


class Progress:
    """Shows nothing. The command line brings its own."""

    def track(self, items: Iterable[Item], doing: str, total: int, unit: str = "pages") -> Iterable[Item]:
        return items
