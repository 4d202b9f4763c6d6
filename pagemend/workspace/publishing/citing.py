"""A document's authors, DOI and language. Each is left out unless the document leaves no doubt of it."""

import re
from collections.abc import Sequence

from pagemend.document import Page
from pagemend.engines.roster import traits_of
from pagemend.language import language_of
from pagemend.workspace.publishing.authors import authors_of, plain
from pagereader.blocks import Block

FIRST_PAGES = 3  # A cover and its blank back may come first.
SAMPLE_CHARACTERS = 20_000
_DOI = re.compile(r"(?:\bdoi(?:\.org/|:? ?)|^)(10\.\d{4,9}/\S+)", re.IGNORECASE)
_DOI_ALONE = re.compile(r"(?:doi:? ?)?(?:https?://(?:dx\.)?doi\.org/)?10\.\S+", re.IGNORECASE)
_WHOLE_DOI = re.compile(r"10\.\d+/(?=.*\d)(?:[\w./:;-]|\([\w.-]+\))*[a-z\d]", re.IGNORECASE | re.ASCII)


def citation(pages: Sequence[Page]) -> dict[str, object]:
    stated = pages[0].result.stated if pages else {}
    found = {
        "authors": authors_of(
            [each for page in pages[:FIRST_PAGES] for each in page.blocks], stated.get("Author", "")
        ),
        "doi": _doi([stated.get("doi", ""), stated.get("Subject", "")], pages[:FIRST_PAGES]),
        "language": prose_language(
            [each for page in pages if not page.result.failed for each in page.blocks]
        ),
    }
    return {name: value for name, value in found.items() if value}


def prose_language(blocks: Sequence[Block]) -> str | None:
    prose = [block.text for block in blocks if not block.left_out and block.kind not in ("code", "formula")]
    step = 1 + sum(map(len, prose)) // SAMPLE_CHARACTERS
    return language_of(" ".join(prose[::step]))


def _doi(stated: Sequence[str], pages: Sequence[Page]) -> str | None:
    """The one in the PDF's fields, its margins or a line of the first page: any other may be a citation."""
    exact = [
        (page.number, block.kind == "furniture" or block.is_edge, plain(block.text))
        for page in pages
        if page.result.settled
        and (page.status == "verified" or not traits_of(page.result.settled.engine).reads_ink)
        for block in page.blocks
        if "10." in block.text
    ]
    first_page = [text for number, _, text in exact if number == 1 and _DOI.search(text)]
    alone = first_page if len(first_page) == 1 and _DOI_ALONE.fullmatch(first_page[0]) else []
    for texts in (stated, [text for _, is_margin, text in exact if is_margin], alone):
        # A full stop with more text after it may be where the DOI's line breaks.
        found = {match[1].rstrip(",;>") for text in texts for match in _DOI.finditer(text.rstrip(". "))}
        if found:
            doi = min(found)
            return doi if len(set(map(str.lower, found))) == 1 and _WHOLE_DOI.fullmatch(doi) else None
    return None
