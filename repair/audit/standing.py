"""Whether a text with no fault is also verified."""

from repair.audit.checks.omissions import MIN_SYMBOLS
from repair.audit.comparison import Comparison

UNCHECKED = "nothing independent bears the text out"
OWN_WITNESS = "OCR wrote the text, and cannot vouch for itself"
MIN_VERIFIED = 0.7
"""Share of the text's words that the layer must bear out. The rest may be labels read from pictures."""


def is_borne_out(seen: Comparison) -> bool:
    """Whether evidence that the engine did not write covers the page and agrees with the text."""
    if seen.engine.copies_layer and (seen.page.unread or not seen.page.is_exact):
        return False
    if seen.page.unread:
        return seen.drawn.agrees
    enough = max(1, MIN_VERIFIED * len(seen.words))
    if seen.ours.paired.count(1) >= enough:
        return True
    doubtful = sum(not seen.is_reworded(word) for word in seen.alignment.added)
    return bool(seen.page.words.keys) and len(seen.words) - doubtful >= enough


def lost_its_formulas(seen: Comparison) -> bool:
    """Whether a formula of the page stayed plain text."""
    page, partners = seen.page, seen.theirs.partner
    if not page.has_math:
        return False
    if seen.engine.copies_layer or not seen.math:
        return True
    return any(
        sum(partners[word] >= 0 and not seen.is_reworded(partners[word]) for word in piece)
        >= max(MIN_SYMBOLS, len(piece) / 2)
        for piece in page.pieces(range(len(partners)))
        if page.block_at(piece.start)[0].kind == "formula"
    )
