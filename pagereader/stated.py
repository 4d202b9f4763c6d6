"""What a PDF states about itself: the tags that layout heeds, its outline and its metadata."""

import contextlib
from collections import defaultdict
from itertools import islice
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # The main process takes the tags from here, and loads no pdfium.
    from pypdfium2 import PdfDocument

HEADING_TAGS = ("Title", "H1", "H2", "H3", "H4", "H5", "H6")
ARTIFACT = "Artifact"
"""Headers and footers have this tag, and so does whatever a careless producer did not tag otherwise."""
MAX_BOOKMARKS = 20_000
METADATA_FIELDS, LONGEST_FIELD = ("Title", "Author", "Subject", "doi"), 2000


def outline_of(document: "PdfDocument") -> dict[int, list[tuple[int, str]]]:
    """By page number, the depth from 1 and the title of each entry."""
    entries = defaultdict(list)
    for bookmark in islice(document.get_toc(), MAX_BOOKMARKS):
        if (target := bookmark.get_dest()) and (index := target.get_index()) is not None:
            with contextlib.suppress(UnicodeDecodeError):
                entries[index + 1].append((bookmark.level + 1, bookmark.get_title()))
    return entries


def metadata_of(document: "PdfDocument") -> dict[str, str]:
    found = {}
    for name in METADATA_FIELDS:
        with contextlib.suppress(UnicodeDecodeError):
            found[name] = document.get_metadata_value(name)[:LONGEST_FIELD]
    return {name: value for name, value in found.items() if value}
