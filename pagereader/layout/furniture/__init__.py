"""Running headers, footers and page numbers, as far as one page can tell."""

from pagereader.layout.furniture.bands import (
    CLEAR_GAP,
    LARGE,
    MARGIN,
    STAMP,
    TIGHT_GAP,
    TRIM,
    WIDE_GAP,
    Band,
    Page,
)
from pagereader.layout.furniture.signs import is_content, is_furniture, is_title
from pagereader.layout.furniture.wording import IMPRINT, PAGE_NUMBER, RIGHTS
from pagereader.layout.parts import Part
from pagereader.layout.patterns import ITEM, NOTE_MARK

__all__ = ["Page", "has_doubtful_margin", "mark_furniture"]

# How deep furniture can lie. A book's page on larger paper has wide margins, so a number reaches furthest.
INNER_REACH, REACH, PAGED_REACH, NUMBER_REACH = 0.15, 0.18, 0.215, 0.25
MAX_ROWS = 6
SHORT_LINES = 3


def mark_furniture(page: Page) -> None:
    rows = page.rows()
    _mark_from_edge(rows[::-1], page, at_top=False)
    _mark_from_edge(rows, page, at_top=True)
    for part in page.parts:
        if (
            part.role in ("paragraph", "figure")
            and len(part.lines) <= SHORT_LINES
            and _is_plainly_furniture(part, page)
        ):
            part.role = "furniture"
    if all(part.role == "furniture" for part in page.parts):  # Then there is no body for it to frame.
        for part in page.parts:
            if len(page.parts) == 1 or not PAGE_NUMBER.fullmatch(part.text):
                part.role = "table" if part.cells else "paragraph"


def has_doubtful_margin(page: Page) -> bool:
    """Whether a short text was kept that stands apart in a margin with no furniture outside it."""
    rows = page.rows()
    for at_top, (outer, inner, *_) in ((True, rows), (False, rows[::-1])) if len(rows) > 1 else ():
        if all(part.role in ("paragraph", "figure") and len(part.lines) <= SHORT_LINES for part in outer):
            band = page.measure(outer, inner, at_top, True)
            if band.depth < MARGIN and band.gap > CLEAR_GAP:
                return True
    return False


def _mark_from_edge(rows: list[list[Part]], page: Page, at_top: bool) -> None:
    """Takes rows until one fails. Rows that stand close together are judged as one band too."""
    pending: list[Part] = []
    neighbours: list[Part] = []
    outermost = was_outermost = True
    for row, inner in zip(rows[:MAX_ROWS], [*rows[1:], []], strict=False):
        pending += row
        band = page.measure(pending, inner, at_top, outermost)
        if band.depth > _reach(band, pending[0], page):
            return
        if any(is_content(part, band, page) for part in row):
            numbers = [part for part in pending if part not in band.worded and part.text[0] != "("]
            _take(numbers if outermost and len(pending) <= SHORT_LINES else [], band, page)
            return
        is_second_line = bool(neighbours) and (band.gap > 1.5 * CLEAR_GAP or band.ruled)
        if is_furniture(band, page) or (
            is_second_line
            and is_furniture(page.measure(neighbours + pending, inner, at_top, was_outermost), page)
        ):
            _take(pending, band, page)
            if at_top and band.paged and band.gap > WIDE_GAP:
                return
            # A page number alone vouches only for a line of the footer that sits right on top of it.
            is_close = band.gap < CLEAR_GAP if band.worded else not at_top and band.gap < TIGHT_GAP
            neighbours = pending if is_close and not band.ruled else []
            # A library's stamp at the very edge has the page's own header or footer still inside it.
            was_outermost, outermost = (
                outermost,
                outermost and band.depth < STAMP and not (band.paged or band.ruled),
            )
            pending = []
        elif band.gap > CLEAR_GAP:
            return


def _take(parts: list[Part], band: Band, page: Page) -> None:
    for part in parts:
        if not is_title(part, band, page):
            part.role = "furniture"


def _reach(band: Band, first: Part, page: Page) -> float:
    if not band.outermost:
        return REACH if band.imprint and not band.at_top else INNER_REACH
    if band.worded:
        return PAGED_REACH if band.paged and band.gap > CLEAR_GAP else REACH
    # A web page that was printed has its own page number wherever its text ends.
    is_centred = first.text.isdecimal() and abs(first.box[0] + first.box[2] - page.width) < 2 * first.size
    ends_text = not band.at_top and band.gap > WIDE_GAP and len(page.parts) > MAX_ROWS
    return 2 * NUMBER_REACH if is_centred and ends_text else NUMBER_REACH


def _is_plainly_furniture(part: Part, page: Page) -> bool:
    """These need no clear band, so a sidebar, a title or a footnote that stands level does not hide them."""
    text, (left, top, right, bottom) = part.text, part.box
    depth = min(bottom, page.height - top) / page.height
    at_side = text.isdecimal() and len(text) <= 4 and min(right, page.width - left) < MARGIN * page.width
    if at_side and sum(other.box[0] < right and other.box[2] > left for other in page.parts) == 1:
        return True
    if depth > REACH:
        return False
    if PAGE_NUMBER.fullmatch(text):
        return depth < TRIM and sum(other.box[1] < bottom and other.box[3] > top for other in page.parts) <= 3
    if part.size > LARGE * page.em or NOTE_MARK.match(text) or ITEM.match(text):
        return False
    if page.is_running_type(part):
        return text[0] == "©"
    return bool(
        RIGHTS.search(text[:40]) or ((depth < TRIM or page.is_over_title(part)) and IMPRINT.search(text))
    )
