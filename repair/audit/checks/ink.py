"""Drawn lines that nothing read, and for which the text has far too few letters."""

from collections.abc import Iterator

from pagereader.boxes import enclose
from repair.audit.comparison import Comparison, Fault
from repair.audit.drawn import LEAST_VOLUME, LETTERS_PER_WORD, expected_letters, letters
from repair.audit.reading import is_clean
from repair.audit.reference import Reference

ORDER = 110
MIN_EXPECTED = 30
"""Fewer letters' worth of ink may be a signature, a stamp or a logo."""


def check(diff: Comparison) -> Iterator[Fault]:
    page = diff.page.layer or diff.page
    if not page.unread or is_clean(diff.page.lines):
        return
    written = letters(diff.words.keys) - letters(page.words.keys) if diff.page.lines else diff.drawn.written
    if fault := shortfall(page, max(0, written), len(diff.text)):
        yield fault


def shortfall(page: Reference, written: int, end: int) -> Fault | None:
    """The fault of a text that ends at `end` and has too few letters for the unread lines."""
    expected = expected_letters(page)
    if expected < MIN_EXPECTED:
        return None
    # An earlier OCR found more or fewer letters than are there, so with it the whole page is weighed.
    shared = 0 if page.is_exact else letters(page.words.keys)
    if written + shared >= LEAST_VOLUME * (expected + shared):
        return None
    message = (
        f"{len(page.unread)} lines that the text layer lacks hold about {expected:.0f} letters, "
        f"but the text has {written} for them."
    )
    words = round((expected - written) / LETTERS_PER_WORD)
    return Fault("omission", message, (end, end), words, box=enclose(page.unread))
