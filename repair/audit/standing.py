"""Why a text with no fault is not verified. A text with no such doubt is."""

from collections.abc import Iterator

from pagereader.evidence import HAZARD_DOUBTS, LAYER_DOUBTS
from repair.audit.checks.omissions import MIN_SYMBOLS
from repair.audit.comparison import Comparison
from repair.audit.reference import Reference
from repair.audit.structure import words_in_other_cells, words_out_of_order

OWN_WITNESS = "OCR wrote the text, and cannot vouch for itself"
PARTLY_OWN_WITNESS = "OCR wrote some of the text, and cannot vouch for itself"
UNREAD = "some drawn text is missing from the text layer, and OCR has not read it"
PLAIN_FORMULA = "a formula stayed plain text"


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
    if words_out_of_order(seen):
        yield "the text and the page's layout give different reading orders"
    if words_in_other_cells(seen):
        yield "the text and the page's layout give a table different cells"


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
