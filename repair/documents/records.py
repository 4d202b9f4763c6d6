"""A converted document, its pages, and what becomes of them."""

from collections.abc import Sequence
from typing import Protocol

import msgspec

from pagereader.markdown.extents import Edit, Extent
from repair.records import Finding, Status

STAMP = "repaired-pages-mineru"
MENDED = "mended-pages"
FAILED = "failed-pages"


class ConvertedText(msgspec.Struct):
    text: str
    """As it is in the file, line ends and all, without the front matter."""
    source: str | None = None
    """The PDF that it names."""
    only_page: int | None = None
    page_count: int | None = None
    """Of the PDF, as the document states it."""
    pages: dict[int, Extent] | None = None
    """Offsets that are stated beside the text."""
    for_training: bool = False
    """Text that fails its audit must not be added, even under a marker."""


class PagePart(msgspec.Struct):
    """One page's share of a document's text."""

    page: int
    start: int
    end: int
    visible: list[Extent]
    """What the audit sees: no comments, and with any passages that stand among a neighbour's text."""
    exact: bool = True
    """False where the bounds are a guess, so that text which seems missing may only be next door."""


class Mend(msgspec.Struct):
    """What was done to a page. Cutting needs no engine."""

    page: int
    engines: list[str]
    faults: list[str]


class PageReport(msgspec.Struct):
    page: int | None
    """None for trouble with a whole document."""
    status: Status
    findings: list[Finding]
    """Their spans are offsets in `ConvertedText.text`."""
    doubt: str | None = None


class Revision(msgspec.Struct):
    """A document after its repair."""

    text: str
    pages: dict[int, Extent]
    edits: list[list[Edit]]
    """Each list applies to the text that the one before it left."""
    mends: list[Mend]
    failed: list[int]
    time: str


class StoredText(Protocol):
    """A document in its file format."""

    document: ConvertedText

    def rewrite(self, revision: Revision) -> bytes: ...


def merged_mends(earlier: object, mends: Sequence[Mend]) -> list[Mend]:
    """One entry a page, from these mends and the list that an earlier run stamped."""
    try:
        known = msgspec.convert(earlier, list[Mend])
    except msgspec.ValidationError:
        known = []
    by_page: dict[int, Mend] = {}
    for mend in [*known, *mends]:
        merged = by_page.setdefault(mend.page, Mend(mend.page, [], []))
        merged.engines = sorted({*merged.engines, *mend.engines})
        merged.faults = sorted({*merged.faults, *mend.faults})
    return [by_page[page] for page in sorted(by_page)]


def line_end(text: str) -> str:
    """The one that the text mostly uses."""
    pairs = text.count("\r\n")
    counts = {"\n": text.count("\n") - pairs, "\r\n": pairs, "\r": text.count("\r") - pairs}
    return max(counts, key=counts.__getitem__)
