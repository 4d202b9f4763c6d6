"""Running headers, footers and page numbers, as far as one page can tell."""

from collections.abc import Iterator

from pagereader.layout.furniture.bands import (
    CLEAR_GAP,
    LARGE,
    MARGIN,
    STAMP,
    TIGHT_GAP,
    TRIM,
    WIDE_GAP,
    Band,
    PageMetrics,
)
from pagereader.layout.furniture.reasons import (
    CERTAIN,
    IS_IMPRINT,
    IS_NOTICE,
    IS_NUMBER,
    TAGGED,
    is_message,
    is_notice,
    is_prose,
    is_tagged,
    own_reason,
    reason_by_company,
)
from pagereader.layout.furniture.signs import is_content, is_furniture, is_title
from pagereader.layout.furniture.wording import CITATION, IMPRINT, MESSAGE, PAGE_NUMBER, RIGHTS
from pagereader.layout.parts import Part, Role
from pagereader.layout.patterns import ITEM, NOTE_MARK

__all__ = ["PageMetrics", "mark_furniture"]

# How deep furniture can lie. A book's page on larger paper has wide margins, so a number reaches furthest.
INNER_REACH, REACH, PAGED_REACH, NUMBER_REACH = 0.15, 0.18, 0.215, 0.25
MAX_ROWS = 6
SHORT_LINES = 3


def mark_furniture(page: PageMetrics) -> None:
    """Finds what lies where furniture does, and leaves out as much of that as there is evidence for."""
    suspects = _suspects(page)
    reasons = {part: own_reason(part, band, page) for part, (_, band) in suspects.items()}
    proven = [part for part, reason in reasons.items() if reason]
    for part, (_, band) in suspects.items():
        reasons[part] = reasons[part] or reason_by_company(part, band, page, proven)
    for part, (role, _) in suspects.items():
        part.role = role
        _leave_out(part, reasons[part])
    for part in page.parts:
        if (
            part.role in ("paragraph", "figure")
            and len(part.lines) <= SHORT_LINES
            and (reason := _plain_reason(part, page))
        ):
            _leave_out(part, reason)
        elif not part.left_out and is_tagged(part, page):
            _leave_out(part, None)
    if all(part.role == "furniture" for part in page.parts):  # Then there is no body for it to frame.
        for part in page.parts:
            if len(page.parts) == 1 or not PAGE_NUMBER.fullmatch(part.text):
                part.role, part.left_out = "table" if part.cells else "paragraph", None


def _suspects(page: PageMetrics) -> dict[Part, tuple[Role, Band]]:
    """Each with its own role. Meanwhile it counts as furniture, since footers tell how headers are set."""
    rows = page.rows()
    suspects: dict[Part, tuple[Role, Band]] = {}
    for at_top in (False, True):
        for parts, band in _bands(rows if at_top else rows[::-1], page, at_top):
            for part in parts:
                if part.role != "furniture" and not is_title(part, band, page):
                    suspects[part], part.role = (part.role, band), "furniture"
    return suspects


def _bands(rows: list[list[Part]], page: PageMetrics, at_top: bool) -> Iterator[tuple[list[Part], Band]]:
    """Gives rows until one fails. Rows that stand close together are judged as one band too."""
    pending: list[Part] = []
    neighbours: list[Part] = []
    outermost = was_outermost = True
    for row, inner in zip(rows[:MAX_ROWS], [*rows[1:], []], strict=False):
        pending += row
        band = page.measure(pending, inner, at_top, outermost)
        if band.depth > _reach(band, pending[0], page):
            return
        if band.worded and band.depth > TRIM and page.is_last_entry(row, inner):
            return
        if any(is_content(part, band, page) for part in row):
            numbers = [part for part in pending if part not in band.worded and part.text[0] != "("]
            yield numbers if outermost and len(pending) <= SHORT_LINES else [], band
            return
        is_second_line = bool(neighbours) and (band.gap > 1.5 * CLEAR_GAP or band.ruled)
        joint = page.measure(neighbours + pending, inner, at_top, was_outermost) if is_second_line else band
        if is_furniture(band, page) or (is_second_line and is_furniture(joint, page)):
            yield pending, joint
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


def _leave_out(part: Part, reason: str | None) -> None:
    """With no reason it stays, until other pages give one."""
    part.is_edge = reason not in CERTAIN and not MESSAGE.search(part.text)
    if reason:
        part.role, part.left_out = "furniture", reason


def _reach(band: Band, first: Part, page: PageMetrics) -> float:
    if not band.outermost:
        return REACH if band.imprint and not band.at_top else INNER_REACH
    if band.worded:
        return PAGED_REACH if band.paged and band.gap > CLEAR_GAP else REACH
    # A web page that was printed has its own page number wherever its text ends.
    is_centred = first.text.isdecimal() and abs(first.box[0] + first.box[2] - page.width) < 2 * first.size
    ends_text = not band.at_top and band.gap > WIDE_GAP and len(page.parts) > MAX_ROWS
    return 2 * NUMBER_REACH if is_centred and ends_text else NUMBER_REACH


def _plain_reason(part: Part, page: PageMetrics) -> str | None:
    """These need no clear band, so a sidebar, a title or a footnote that stands level does not hide them."""
    text, (left, top, right, bottom) = part.text, part.box
    depth = min(bottom, page.height - top) / page.height
    if PAGE_NUMBER.fullmatch(text):
        at_side = text.isdecimal() and min(right, page.width - left) < MARGIN * page.width
        if not at_side and depth >= TRIM:
            return None
        in_column = sum(other.box[0] < right and other.box[2] > left for other in page.parts)
        in_row = sum(other.box[1] < bottom and other.box[3] > top for other in page.parts)
        is_alone = (at_side and in_column == 1) or (depth < TRIM and in_row <= 3)
        return (
            IS_NUMBER
            if is_alone and not (page.has_number() or part.is_edge or page.is_in_cell(part))
            else None
        )
    if depth > REACH or part.size > LARGE * page.em or NOTE_MARK.match(text) or ITEM.match(text):
        return None
    if depth < MARGIN and is_tagged(part, page) and not is_message(part):
        return TAGGED
    if text[0] == "©":
        return IS_NOTICE
    if page.is_running_type(part):
        return None
    if is_notice(part, page):
        return IS_NOTICE
    is_outside = depth < TRIM or page.is_over_title(part) or RIGHTS.search(text[:40])
    wording = CITATION if page.is_like_heading(part) and not page.is_over_title(part) else IMPRINT
    is_imprint = wording.search(text) and not (is_prose(text) or is_message(part))
    return IS_IMPRINT if is_imprint and is_outside else None
