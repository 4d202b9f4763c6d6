"""Drawn lines that neither the layer nor the text has, and text that the drawn lines have no room for."""

from collections.abc import Iterator

from pagereader.blocks import Line
from pagereader.boxes import enclose
from repair.audit.comparison import Comparison, Fault, quote_text
from repair.audit.drawn import LETTERS_PER_WORD, MIN_WITNESSES, expected_letters, letters, volumes
from repair.audit.reference import Reference
from repair.audit.scripts import count_scripts
from repair.audit.words import Words
from repair.records import Kind

ORDER = 110
MIN_EXPECTED = 30
"""Fewer letters' worth of ink may be a signature, a stamp or a logo."""
MIN_SURPLUS = 400
"""Letters. Line detection may miss a faint paragraph."""
FULL_LINE = 30
"""Letters. A missing sample this long is a line of the text itself."""
MIN_SHORT_SAMPLES = 2
"""One short sample may be a stamp or a label that a good conversion leaves out."""
MIN_PLAIN_WORDS = 0.6
"""Share of lower-case words in Latin prose. Misread Cyrillic mixes capitals and digits into its words."""
OCR_SCRIPTS = ("Latin", "CJK")


def check(seen: Comparison) -> Iterator[Fault]:
    page, end = seen.page, len(seen.text)
    if not page.unread:
        return
    drawn = seen.drawn
    script = next((name for name, _ in count_scripts(seen.words.keys).most_common(1)), OCR_SCRIPTS[0])
    # OCR reads other scripts as look-alike nonsense, so its samples say nothing about them.
    missing = drawn.missing if script in OCR_SCRIPTS or all(map(_is_plain_prose, drawn.missing)) else []
    full_lines = sum(letters(Words(line.text).keys) >= FULL_LINE for line in missing)
    if (
        full_lines >= MIN_WITNESSES
        and drawn.written >= FULL_LINE
        and not drawn.found
        and not any(seen.ours.paired)
    ):
        kind: Kind = "invention" if script in count_scripts(Words(missing[0].text).keys) else "wrong_script"
        message = f"The text has none of the page's sampled lines, such as {quote_text(missing[0].text)}."
        yield Fault(kind, message, (0, end), len(seen.words), fix="")
    elif fault := shortfall(page, drawn.written, end):
        yield fault
    elif full_lines or len(missing) >= MIN_SHORT_SAMPLES:
        share = round(drawn.expected / LETTERS_PER_WORD / (len(drawn.found) + len(missing)))
        for line in missing:
            yield Fault(
                "omission", f"The line {quote_text(line.text)} is missing.", (end, end), share, box=line.box
            )
    elif drawn.written > volumes(page)[1] * drawn.expected + MIN_SURPLUS and not page.words.keys:
        message = (
            f"The text has {drawn.written} letters, but the page has room for about {drawn.expected:.0f}."
        )
        yield Fault(
            "invention", message, (0, end), round((drawn.written - drawn.expected) / LETTERS_PER_WORD)
        )


def shortfall(page: Reference, written: int, end: int) -> Fault | None:
    """The fault of a text that ends at `end` and has too few letters for the unread lines."""
    expected = expected_letters(page)
    if expected < MIN_EXPECTED:
        return None
    # An earlier OCR found more or fewer letters than are there, so with it the whole page is weighed.
    shared = 0 if page.is_exact else letters(page.words.keys)
    if written + shared >= volumes(page)[0] * (expected + shared):
        return None
    message = (
        f"{len(page.unread)} lines that the text layer lacks hold about {expected:.0f} letters, "
        f"but the text has {written} for them."
    )
    words = round((expected - written) / LETTERS_PER_WORD)
    return Fault("omission", message, (end, end), words, box=enclose(page.unread))


def _is_plain_prose(line: Line) -> bool:
    words = line.text.split()
    plain = sum(word.isascii() and word.isalpha() and word.islower() for word in words)
    return plain >= MIN_PLAIN_WORDS * len(words)
