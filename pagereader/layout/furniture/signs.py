"""Judges a band. No one sign is enough, so those of its place, its type and its words are added up."""

from pagereader.layout.formulas import is_formula
from pagereader.layout.furniture.bands import (
    CLEAR_GAP,
    DISPLAY,
    FINE_PRINT,
    FOOT,
    LARGE,
    LARGER,
    MARGIN,
    MAX_LINES,
    MAX_TABLE_LINES,
    SMALLER,
    STAMP,
    TIGHT_GAP,
    TRIM,
    WIDE_GAP,
    Band,
    PageMetrics,
)
from pagereader.layout.furniture.wording import (
    IMPRINT,
    NUMBERED,
    PAGE_NUMBER,
    PAGE_REFERENCE,
    RIGHTS,
    TEXT_SIGN,
)
from pagereader.layout.parts import Part
from pagereader.layout.patterns import BULLET, CAPTION, LEADER, NOTE_MARK, SECTION, ends_sentence
from pagereader.stated import HEADING_TAGS

ENOUGH = 3  # A page number beside the text is enough by itself.
TEXT_SIZE = 12.1 / 792  # Type up to 12 pt on a letter page looks large only beside a table's small print.
LONG_NOTE = 70
MAX_PARTS = 8  # More, side by side, are the labels of a map.


def is_content(part: Part, band: Band, page: PageMetrics) -> bool:
    """Whether the part is surely text, so that nothing from here inward is furniture."""
    text = part.text
    if part.role == "code" and len(part.lines) > 1:
        return True
    if len(part.lines) > (MAX_TABLE_LINES if part.role == "table" else MAX_LINES):
        return True
    if part.lines[0].tag in HEADING_TAGS:
        return True
    in_figure = part.role == "figure" and band.worded and band.depth > (MARGIN if band.at_top else FOOT)
    if part.role == "table" or in_figure:
        return not (RIGHTS.search(text) or PAGE_REFERENCE.search(text))
    if PAGE_NUMBER.fullmatch(text):
        return False
    if (
        TEXT_SIGN.search(text)
        or CAPTION.match(text)
        or BULLET.match(text)
        or is_formula(part)
        or LEADER.search(text)
    ):
        return True
    if not band.at_top and page.is_running_type(part) and page.is_under_heading(part):
        return True
    if band.at_top or part.size > page.em or not NOTE_MARK.match(text):
        return False
    if page.has_number() or page.refers_to(part):
        return True
    # "2 Annual Report" is a footer with its page number; a note is a sentence, an address or long.
    is_note = ends_sentence(text) or "http" in text[:9] or len(text) > LONG_NOTE
    return not text[0].isdecimal() or bool(is_note and not RIGHTS.search(text))


def is_title(part: Part, band: Band, page: PageMetrics) -> bool:
    """Large type at the top stays, unless something shows it to be a running head or a masthead."""
    if not band.at_top or part not in band.worded or page.is_over_title(part):
        return False
    is_large = part.size > max(LARGE * page.em, TEXT_SIZE * page.height)
    beside_imprint = band.imprint and not IMPRINT.search(part.text)
    return part.size > DISPLAY * page.em or (
        is_large and not (band.paged or beside_imprint or page.matches_footer(part))
    )


def is_furniture(band: Band, page: PageMetrics) -> bool:
    if not band.worded:  # More than two numbers in a row are a chart's axis.
        return band.paged <= 2 and (band.gap > TIGHT_GAP or band.depth < MARGIN)
    largest = max(band.worded, key=lambda part: part.size)
    running = page.is_running_type(largest)
    wrapped = running and any(len(part.lines) > 1 for part in band.worded)
    if len(band.worded) > MAX_PARTS or (running and band.at_top and not (band.outermost or band.paged)):
        return False
    if not (band.paged or band.imprint):
        is_slight = not running and largest.size < LARGER * page.em
        if (wrapped and band.depth > TRIM) or not _place_may_decide(band, is_slight):
            return False
    place = sum(band.depth < limit for limit in (STAMP, TRIM, MARGIN)) + band.ruled
    place += (band.gap > CLEAR_GAP) + (band.gap > WIDE_GAP) - (band.gap < TIGHT_GAP)
    signs = (
        _type_signs(band, largest, page)
        + _word_signs(band, page)
        + 2 * (band.runs_on and band.gap > TIGHT_GAP)
    )
    if band.at_top and signs <= 0 and not page.has_footer():
        return False  # With no page number anywhere, this is a first or only page, and that is its title.
    attached = band.gap < (WIDE_GAP if wrapped else TIGHT_GAP) and not band.ruled
    return place + signs >= ENOUGH and signs >= (2 if attached else -1 if band.depth < MARGIN else 1)


def _place_may_decide(band: Band, is_slight: bool) -> bool:
    """Where a band can be furniture although none of its words says so."""
    if band.at_top:
        return band.outermost and (band.depth < MARGIN or is_slight or band.runs_on)
    return band.depth < FOOT and (is_slight or (band.outermost and band.depth < MARGIN))


def _type_signs(band: Band, largest: Part, page: PageMetrics) -> int:
    size, lines = largest.size / page.em, max(len(part.lines) for part in band.worded)
    on_the_right = lines <= 2 and all(part.box[0] > 0.55 * page.width for part in band.worded)
    signs = (size < SMALLER) + on_the_right + (len(band.worded) > 1 and lines == 1) - min(lines - 1, 2)
    if band.at_top and (page.matches_footer(largest) or page.is_over_title(largest)):
        return signs + 1
    if band.at_top and (largest.size > TEXT_SIZE * page.height or band.gap < 1.5 * CLEAR_GAP):
        like_a_heading = (size > LARGER and band.gap < WIDE_GAP) + (size > LARGE)
        return signs - (size > DISPLAY) - (0 if band.paged else like_a_heading)
    return signs


def _word_signs(band: Band, page: PageMetrics) -> int:
    signs = (
        ENOUGH * bool(band.paged) + 2 * band.imprint + any(NUMBERED.search(part.text) for part in band.worded)
    )
    for part in band.worded:
        text, size = part.text, part.size / page.em
        is_sentence = text[-1] == "." and text[-4:-1].islower()
        if is_sentence and not (band.imprint or band.paged or size < FINE_PRINT):
            return signs - 2
        if SMALLER < size < LARGER and " " in text and (text[-1] in ".:,;" or text[0].islower()):
            return signs - 2
        if band.at_top and size > SMALLER and not band.paged and SECTION.match(text):
            return signs - 1
    return signs
