"""Why a text with no fault is not verified. A text with no such doubt is."""

from collections.abc import Iterator
from itertools import pairwise

from pagereader.evidence import HAZARD_DOUBTS, LAYER_DOUBTS
from pagereader.markdown.tables import Row, Table
from repair.audit.alignment import SURE
from repair.audit.checks.omissions import MIN_SYMBOLS
from repair.audit.comparison import Comparison
from repair.audit.reference import Reference
from repair.audit.words import Words

OWN_WITNESS = "OCR wrote the text, and cannot vouch for itself"
PARTLY_OWN_WITNESS = "OCR wrote some of the text, and cannot vouch for itself"
UNREAD = "some drawn text is missing from the text layer, and OCR has not read it"
PLAIN_FORMULA = "a formula stayed plain text"
RUNNING_TEXT = ("paragraph", "heading", "list_item", "code")
"""Other blocks float, and may rightly stand in several places."""


def doubts_of_the_evidence(page: Reference) -> Iterator[str]:
    """Why the page itself gives no text to check against."""
    if not page.is_exact:
        yield LAYER_DOUBTS["garbled" if page.is_garbled else "hidden" if page.blocks else "absent"]
    elif page.unread and not page.lines:
        yield UNREAD


def doubts_of_a_copy(page: Reference) -> Iterator[str]:
    """For a text that is only the layer laid out, so that layout's own doubts stand."""
    if page.has_math:
        yield PLAIN_FORMULA
    yield from (HAZARD_DOUBTS[hazard] for hazard in page.hazards if not hazard.endswith("math"))


def doubts_of_structure(seen: Comparison) -> Iterator[str]:
    """Order and cells count as checked where the text and layout, which read them apart, agree."""
    if _lost_its_formulas(seen):
        yield PLAIN_FORMULA
    if not _has_the_same_order(seen):
        yield "the text and the page's layout give different reading orders"
    if _cells(seen.words, seen.tables) != _cells(seen.page.words, seen.page.tables):
        yield "the text and the page's layout give a table different cells"


def _has_the_same_order(seen: Comparison) -> bool:
    places = [
        tile.other
        for tile in sorted(seen.alignment.tiles)
        if tile.length >= SURE
        and all(
            seen.page.block_at(word)[0].kind in RUNNING_TEXT
            for word in (tile.other, tile.other + tile.length - 1)
        )
    ]
    return all(one < other for one, other in pairwise(places))


def _cells(words: Words, tables: list[Table]) -> list[list[tuple[int, str]]]:
    def filled(row: Row) -> list[tuple[int, str]]:
        inside = ((cell.column, words.within(cell.start, cell.end)) for cell in row.cells)
        cells = [(column, "".join(words.keys[own.start : own.stop])) for column, own in inside if own]
        # A cell that spans columns may be written in each of them.
        return cells[:1] if len({text for _, text in cells}) == 1 else cells

    return sorted(filter(None, (filled(row) for table in tables for row in table.rows)))


def _lost_its_formulas(seen: Comparison) -> bool:
    """Whether a formula of the page stayed plain text."""
    page, partners = seen.page, seen.theirs.partner
    if not page.has_math:
        return False
    return not seen.math or any(
        sum(partners[word] >= 0 and not seen.is_reworded(partners[word]) for word in piece)
        >= max(MIN_SYMBOLS, len(piece) / 2)
        for piece in page.pieces(range(len(partners)))
        if page.block_at(piece.start)[0].kind == "formula"
    )
