"""The evidence on which a line in the margin is left out. Its place and type alone are never enough."""

import re

from pagereader.layout.furniture.bands import (
    CLEAR_GAP,
    DISPLAY,
    MARGIN,
    TIGHT_GAP,
    TRIM,
    WIDE_GAP,
    Band,
    PageMetrics,
)
from pagereader.layout.furniture.wording import (
    CITATION,
    IMPRINT,
    MESSAGE,
    NAME_OF_WORK,
    NOTICE,
    OWN_NUMBER,
    PAGE_NUMBER,
    PAGE_REFERENCE,
)
from pagereader.layout.parts import Part
from pagereader.lexicon import is_word
from pagereader.stated import ARTIFACT

TAGGED = "the PDF tags it as a header, footer or watermark"
IS_NUMBER = "it is the page's number"
IS_NOTICE = "it is a notice of rights or a download stamp"
HOLDS_NUMBER = "it stands apart in the margin, and holds the page's number"
BESIDE_NUMBER = "it stands apart in the margin, with the page's number"
IS_IMPRINT = "it stands apart in the margin, and reads as an imprint or a letterhead"
BESIDE_IMPRINT = "it stands apart in the margin, with an imprint"
INTERRUPTS = "it stands in the margin, above a sentence that goes on from the page before"
LIKE_FOOTER = "it stands apart in the margin, in the type of the page's footer"
OUTSIDE = "it stands further out than the page's number or imprint"
ON_LATER_PAGE = "it is cut off from the text at the very edge of a numbered page that is not the first"
DRAWN_FIRST = "it stands apart at the foot, and is drawn before all the text"
CERTAIN = (TAGGED, IS_NOTICE)
"""Other pages may overrule the rest."""

LATER_PAGE = re.compile(r"(?!\D*0*1(?!\d)).*")
NUMBERED_HEADING = re.compile(r"\d [^|•·]+|\w+(?: \w+)? \d+")  # "3 Methods" or "Appendix 2".
SEPARATED_NUMBER = re.compile(r"^\d+ ?[|•·]|[|•·] ?\d+$")
DIVISION = re.compile(r"(?i:chapter|part|section|appendix) \w{1,4}\b")
SENTENCE_WORDS = 5
MINOR_WORD = 3  # Letters. A title leaves "of" and "and" in lower case.
HEADLINE = 1.35  # Ems.
LONG_WORD = re.compile(r"[^\W\d_]{4,}")
LOWER_WORD = re.compile(r"(?<!\S)[^\W\d_A-Z][^\W\d_]*[,;:.!?]?(?!\S)")


def own_reason(part: Part, band: Band, page: PageMetrics) -> str | None:
    """What the part's own words or tags show."""
    text = part.text
    if PAGE_NUMBER.fullmatch(text):
        return IS_NUMBER if is_tagged(part, page) or not _is_datum(part, band, page) else None
    if is_notice(part, page):
        return IS_NOTICE
    if is_message(part):
        return None
    if is_tagged(part, page):
        return TAGGED
    if page.is_body_type(part) and is_prose(text):
        return None
    is_heading = page.is_like_heading(part) and NUMBERED_HEADING.fullmatch(text)
    is_note = _may_be_note(part, band) and not SEPARATED_NUMBER.search(text)
    if PAGE_REFERENCE.search(text) or (
        OWN_NUMBER.search(text) and not (page.has_number() or is_heading or is_note)
    ):
        return HOLDS_NUMBER
    # The first or last of many references has the words of an imprint too.
    is_in_text = page.is_running_type(part) and band.depth > TRIM and band.gap < WIDE_GAP and not band.ruled
    wording = CITATION if page.is_like_heading(part) and len(band.worded) == 1 else IMPRINT
    return IS_IMPRINT if wording.search(text) and not is_in_text else None


def _may_be_note(part: Part, band: Band) -> bool:
    """A footer names something, in capitals. Any other phrase stays until other pages repeat it."""
    text = part.text
    is_phrase = any(len(word) > MINOR_WORD and word.islower() for word in LOWER_WORD.findall(text))
    return not (band.at_top or DIVISION.match(text)) and (
        is_phrase or "=" in text or (text.upper() == text.lower() and not text.isdecimal())
    )


def _is_name(text: str) -> bool:
    """Unlike "Prices Exclude VAT". Only English sets a note in Title Case, so other words are a name's."""
    return bool(NAME_OF_WORK.search(text)) or not all(map(is_word, LONG_WORD.findall(text)))


def _is_datum(number: Part, band: Band, page: PageMetrics) -> bool:
    """Whether it is a chapter's number, or a cell of a row that the page's end cut off from its table."""
    if not number.text.isdecimal():
        return False
    if number.size > DISPLAY * page.em and not number.lines[0].measured:
        return True
    level = [
        other for other in band.numbers if other.text.isdecimal() and abs(other.box[1] - number.box[1]) < 2
    ]
    # A spread has two pages.
    is_spread = len(level) == 2 and abs(int(level[0].text) - int(level[1].text)) <= 1
    is_in_row = (band.gap < TIGHT_GAP and not band.ruled) or page.is_adrift(number)
    is_attached = band.worded and is_in_row and page.is_body_type(number)
    return (
        (len(level) > 1 and not is_spread)
        or bool(is_attached)
        or (bool(band.worded) and page.is_in_cell(number))
    )


def reason_by_company(part: Part, band: Band, page: PageMetrics, proven: list[Part]) -> str | None:
    """What follows from the furniture that is `proven`, and from the text."""
    if is_message(part) or any(number not in proven for number in band.numbers):
        return None
    if _may_be_note(part, band):
        return DRAWN_FIRST if _is_of_template(part, band, page) and not is_prose(part.text) else None
    if band.at_top and part.size > HEADLINE * page.em and page.is_flush(part) and not band.runs_on:
        return None  # A slide's title may well have the number beside it.
    if not (band.at_top or band.imprint or _is_name(part.text)):  # A note may stand by the number too.
        proven = [
            other for other in proven if not PAGE_NUMBER.fullmatch(other.text) or other.box[3] < part.box[1]
        ]
    _, top, _, bottom = part.box
    is_apart = band.gap > CLEAR_GAP or band.ruled
    for other in proven:
        is_level = other.box[1] < bottom and top < other.box[3]
        if is_level and (is_apart or not page.is_body_type(part)):
            return BESIDE_NUMBER if other in band.numbers else BESIDE_IMPRINT
    if page.is_body_type(part) and is_prose(part.text):
        return None
    half = page.height / 2
    if any(bottom < other.box[1] < half or half < other.box[3] < top for other in proven):
        return OUTSIDE
    if band.runs_on:
        return INTERRUPTS
    return _reason_by_type(part, band, page, proven)


def _reason_by_type(part: Part, band: Band, page: PageMetrics, proven: list[Part]) -> str | None:
    if not page.is_like_heading(part):
        is_text = page.is_body_type(part) and page.is_flush(part)
        if not is_text and any(other in band.numbers or other in band.worded for other in proven):
            return BESIDE_NUMBER if band.numbers else BESIDE_IMPRINT
        if (
            band.at_top
            and band.depth < MARGIN
            and any(other.size == part.size for other in proven)
            and not page.is_running_type(part)
        ):
            return LIKE_FOOTER
    numbers = (PAGE_NUMBER.fullmatch(other.text) or OWN_NUMBER.search(other.text) for other in proven)
    is_later_page = any(LATER_PAGE.fullmatch(number[0]) for number in numbers if number)
    is_cut_off = band.depth < TRIM and (band.gap > WIDE_GAP or band.ruled)
    if _is_of_template(part, band, page):
        return DRAWN_FIRST
    if page.is_like_heading(part) and band.gap < WIDE_GAP and page.is_flush(part) and len(band.worded) == 1:
        return None
    if is_later_page and is_cut_off and (band.at_top or not page.is_like_heading(part)):
        return ON_LATER_PAGE
    return None


def _is_of_template(part: Part, band: Band, page: PageMetrics) -> bool:
    return not band.at_top and band.depth < MARGIN and band.gap > CLEAR_GAP and page.is_drawn_first(part)


def is_tagged(part: Part, page: PageMetrics) -> bool:
    """The tag means nothing where the text has it too."""
    return part.lines[0].tag == ARTIFACT and not page.is_untagged


def is_notice(part: Part, page: PageMetrics) -> bool:
    """The text itself may speak of copyright, and a reference cites a DOI: only set phrases count."""
    return bool(NOTICE.search(part.text)) and not (
        page.is_body_type(part) and is_prose(part.text) and part.text[0] != "©"
    )


def is_message(part: Part) -> bool:
    """Whether it tells the reader something: a sentence, an amount or a warning."""
    text = part.text
    return bool(MESSAGE.search(text)) or (text[-1] in ".!?" and not text.endswith("...") and is_prose(text))


def is_prose(text: str) -> bool:
    lower = sum(word.islower() for word in LOWER_WORD.findall(text))
    return lower >= SENTENCE_WORDS - 1 and 2 * lower > text.count(" ") + 1
