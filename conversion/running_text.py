"""Running headers and footers that only other pages of the document reveal."""

from collections.abc import Sequence


def find_running_text(edges_by_page: Sequence[Sequence[str]]) -> list[list[str]]:
    """For each page, those of its `Answer.edges` that are furniture."""
    return [[] for _ in edges_by_page]
