"""Why a text with no fault is not verified. A text with no such doubt is."""

import re
from collections.abc import Iterator
from itertools import islice

from pagereader.evidence import HAZARD_DOUBTS, LAYER_DOUBTS
from pagereader.markdown.parsing import find_images
from repair.audit.comparison import Comparison, quote_text
from repair.audit.formulas import extent_of
from repair.audit.reference import Reference
from repair.audit.structure import words_in_other_cells, words_out_of_order

OWN_WITNESS = "OCR wrote the text, and cannot vouch for itself"
PARTLY_OWN_WITNESS = "OCR wrote some of the text, and cannot vouch for itself"
UNREAD = "some drawn text is missing from the text layer, and OCR has not read it"
UNSURE_FORMULA = "a formula could not be put together from its glyphs"
UNCHECKED_FORMULA = f"{UNSURE_FORMULA}, so nothing checks its LaTeX"
MIN_DESCRIPTION = 4
"""Fewer words only name a picture, as in "Company logo"."""
_LINK = re.compile(r"\]\(https?://([^()\s]+)\)")
_BOX = re.compile(r"([☑☒✓✔✗✘◉]|\[[xX]\])|☐|\[ \]")


def doubts_of_the_evidence(page: Reference) -> Iterator[str]:
    """Why the page itself gives no text to check against."""
    if not page.is_exact:
        yield LAYER_DOUBTS["garbled" if page.is_garbled else "hidden" if page.blocks else "absent"]
    elif page.unread and not page.lines:
        yield UNREAD


def doubts_of_a_copy(page: Reference) -> Iterator[str]:
    """For a text that is only the layer laid out, so that layout's own doubts stand."""
    if page.has_math:
        yield UNSURE_FORMULA
    yield from (HAZARD_DOUBTS[hazard] for hazard in page.hazards if not hazard.endswith("math"))


def doubts_of_structure(diff: Comparison) -> Iterator[str]:
    """Of what the words alone do not show. Order and cells count as checked where layout agrees."""
    if diff.page.has_math:
        yield UNCHECKED_FORMULA
    yield from islice(doubts_of_formulas(diff), 1)
    if words_out_of_order(diff):
        yield "the text and the page's layout give different reading orders"
    if words_in_other_cells(diff):
        yield "the text and the page's layout give a table different cells"
    if (ticks := _ticks(diff.page.words.text)) and ticks != _ticks(diff.text):
        yield "the text and the page have different boxes ticked"
    for start, end in find_images(diff.text):
        if len(diff.alignment.added.intersection(diff.words.within(start, end))) >= MIN_DESCRIPTION:
            yield "nothing checks what the text says of a picture"
    printed = "".join(diff.page.words.text.split()).replace("\\", "")
    for address in _LINK.findall(diff.text):
        if address.rstrip("/") not in printed:
            yield f"the page has no link to {quote_text(address)}"


def _ticks(text: str) -> list[bool]:
    return [bool(ticked) for ticked in _BOX.findall(text)]


def doubts_of_formulas(diff: Comparison) -> Iterator[str]:
    layer = diff.page.words
    for pair in diff.formulas:
        if pair.agrees or (
            pair.theirs and diff.may_be_left_out(diff.page.words_at(extent_of(pair.theirs)).start)
        ):
            continue
        if not pair.ours:
            yield f"the text lacks the formula {quote_text(layer.text[slice(*extent_of(pair.theirs))])}"
            continue
        written = quote_text(diff.text[slice(*extent_of(pair.ours))])
        if error := next((term.error for term in pair.ours if term.error), None):
            yield f"the formula {written} cannot be checked: {error}"
        elif not diff.page.has_math:
            yield f"the page's glyphs do not bear out the formula {written}"
