"""Running headers, footers and page numbers, as far as one page can tell.

No one sign is enough, so signs are added up for each band of text, from the page's edge inward.
"""

import re
from collections import Counter

from conversion.boxes import enclose
from conversion.evidence import Box
from conversion.layout.parts import Part
from conversion.layout.patterns import BULLET, CAPTION, ITEM, NOTE_MARK, RIGHTS, SECTION, SENTENCE_END

PAGE_WORD = r"(?:p[aá]g(?:e|ina|\.)?|p\.|seite|stron?a|sid[ae]|sayfa|halaman|sheet|стр\.?|страница|第)"
PAGE_NUMBER = re.compile(
    rf"(?i:\W{{0,3}}(?:{PAGE_WORD}\s*)?(?:[a-z]{{1,2}}[-–.]?)?\d{{1,4}}"
    r"(?:\s*(?:of|/|de|von|sur|di|van|z|из|[-–])\s*\d{1,4})?\W{0,3}(?:p ?a ?g ?e|页)?)"
    r"|\W{0,2}(?:[ivxl]{1,6}|[IVX]{2,6})\W{0,2}"
)
IMPRINT = re.compile(
    rf"(?i:{RIGHTS.pattern}|https?://|www\.|\bvol(?:ume|\.)? ?\d|\b{PAGE_WORD} ?\d|\bet al\b|\brev(?:ision|\.)"
    r"|confidential|\b(?:tel|fax|phone)\b|\bjournal\b|\bproceedings\b|licen[sc]e|preprint)"
    r"|\b(?:19|20)\d\d\b.{0,12}\d[-–]\d"
)
"""What publishers and letterheads print."""
NUMBERED = re.compile(
    r"^\d{1,4} ?[|•·/–—]|(?:[|•·/–—] ?|[^\W\d]\.? )\d{1,4}$|^\d{2,4} [^\W\d]|\b(?:19|20)\d\d\b"
)
"""A year, or a number at either end that may be the page's."""
SOURCE_NOTE = re.compile(r"(?i:sources?|notes?|fonte|fuente|quelle|nota)\s?:|【?(?:出典|资料来源|注)")
WORDED = re.compile(r"\d|[^\W_]{2}|^[ivx]$")  # Anything else alone in a margin is a speck or an ornament.

# Shares of the page's height, from its nearer edge.
STAMP, TRIM, MARGIN, INNER_REACH, REACH, NUMBER_REACH = 0.045, 0.07, 0.10, 0.15, 0.18, 0.25
# In ems of the body text.
TIGHT_GAP, CLEAR_GAP, WIDE_GAP = 0.45, 0.9, 2.2
FINE_PRINT, SMALLER, LARGER, LARGE, DISPLAY = 0.7, 0.95, 1.05, 1.25, 1.7
TEXT_SIZE = 12.1 / 792  # Type up to 12 pt on a letter page looks large only beside a table's small print.
ENOUGH = 3
MAX_BANDS, MAX_LINES, MAX_TABLE_LINES = 6, 6, 12


class Margins:
    """Marks the furniture among a page's parts."""

    def __init__(
        self, parts: list[Part], rules: list[Box], width: float, height: float, body_size: float
    ) -> None:
        self._parts, self._width, self._height, self._em = parts, width, height, body_size
        self._rules = [rule for rule in rules if rule[2] - rule[0] > 20 * body_size]
        self._lines_by_size: Counter[float] = Counter()
        for part in parts:
            self._lines_by_size[part.size] += len(part.lines)

    def mark(self) -> None:
        bands = _bands(
            [part for part in self._parts if len(part.lines) > 1 or WORDED.search(part.lines[0].text)]
        )
        self._mark_from_edge(bands[::-1], at_top=False)
        self._mark_from_edge(bands, at_top=True)
        for part in self._parts:
            if self._is_plainly_furniture(part):
                part.role = "furniture"
        if all(part.role == "furniture" for part in self._parts):  # Then there is no body for it to frame.
            for part in self._parts:
                if len(self._parts) == 1 or not PAGE_NUMBER.fullmatch(part.text):
                    part.role = "table" if part.markdown else "body"

    def _is_plainly_furniture(self, part: Part) -> bool:
        """These need no clear band, so a sidebar or a footnote that stands level does not hide them."""
        depth = min(part.box[3], self._height - part.box[1]) / self._height
        if depth > REACH or part.role != "body" or len(part.lines) > 3 or part.size > LARGE * self._em:
            return False
        text = part.text
        if depth < TRIM and len(part.lines) == 1 and PAGE_NUMBER.fullmatch(text):
            return (
                sum(other.box[1] < part.box[3] and other.box[3] > part.box[1] for other in self._parts) <= 3
            )
        if NOTE_MARK.match(text) or ITEM.match(text) or self._is_running_type(part):
            return False
        return bool(
            RIGHTS.search(text[:40]) or (depth < TRIM and len(part.lines) == 1 and IMPRINT.search(text))
        )

    def _is_running_type(self, part: Part) -> bool:
        """Whether much else on the page is set in the part's size, as the last of many references is."""
        return self._lines_by_size[part.size] > 2 * MAX_LINES

    def _mark_from_edge(self, bands: list[list[Part]], at_top: bool) -> None:
        def inward(box: Box) -> tuple[float, float]:
            return (box[1], box[3]) if at_top else (self._height - box[3], self._height - box[1])

        pending: list[Part] = []
        outermost = True
        for place, band in enumerate(bands[:MAX_BANDS]):
            pending += band
            inner = bands[place + 1] if place + 1 < len(bands) else []
            _, end = inward(enclose([part.box for part in band]))
            following = min((inward(part.box)[0] for part in inner), default=self._height)
            depth, gap = (
                end / self._height,
                (following - end) / min(self._em, 1.2 * max(part.size for part in band)),
            )
            is_number = len(pending) == 1 and bool(PAGE_NUMBER.fullmatch(pending[0].text))
            reach = (NUMBER_REACH if is_number else REACH) if outermost else INNER_REACH
            if depth > reach and not (
                is_number and not at_top and _stands_alone(band[0], bands[place + 1 :])
            ):
                return
            if any(self._is_content(part, at_top) for part in band):
                for part in pending:
                    if depth < REACH and outermost and len(pending) <= 3 and PAGE_NUMBER.fullmatch(part.text):
                        part.role = "furniture"
                return
            ruled = any(end - 2 < inward(rule)[0] < following for rule in self._rules)
            setting = (depth < STAMP) + (depth < TRIM) + (depth < MARGIN) + ruled - (at_top and not outermost)
            setting += (gap > CLEAR_GAP) + (gap > WIDE_GAP) - (gap < TIGHT_GAP)
            signs = self._signs(pending, gap, at_top) + 2 * (at_top and gap > TIGHT_GAP and _runs_on(inner))
            running = any(len(part.lines) > 1 and self._is_running_type(part) for part in pending)
            attached = gap < (WIDE_GAP if running else TIGHT_GAP) and not ruled
            if setting + signs >= ENOUGH and signs >= (2 if attached else -1 if outermost else 0):
                for part in pending:
                    is_title = (
                        at_top and part.size > DISPLAY * self._em and not PAGE_NUMBER.fullmatch(part.text)
                    )
                    part.role = part.role if is_title else "furniture"
                outermost, pending = outermost and (depth < STAMP or (is_number and not at_top)), []
            elif gap > CLEAR_GAP:
                return

    def _is_content(self, part: Part, at_top: bool) -> bool:
        if len(part.lines) > (MAX_TABLE_LINES if part.role == "table" else MAX_LINES):
            return True
        text = part.text
        if part.role == "table":
            return not IMPRINT.search(text)
        if PAGE_NUMBER.fullmatch(text):
            return False
        if (
            CAPTION.match(text)
            or SOURCE_NOTE.match(text)
            or BULLET.match(text)
            or re.search(r"[^\W\d]-$", text)
        ):
            return True
        # "2 Annual Report" is a footer with its page number; a note is a sentence, an address or long.
        is_plain = text[0].isdecimal() and not (
            SENTENCE_END.search(text) or "http" in text[:9] or len(text) > 70 or text[1:2] in ".)"
        )
        is_note = NOTE_MARK.match(text) and not is_plain
        return bool(not at_top and is_note and part.size < self._em and not RIGHTS.search(text))

    def _signs(self, parts: list[Part], gap: float, at_top: bool) -> int:
        """How much the band's own text and type speak for furniture, or against it."""
        worded = [(part, part.text) for part in parts if not PAGE_NUMBER.fullmatch(part.text)]
        if not worded:
            return ENOUGH + 1 if len(parts) <= 2 else 0  # More numbers in a row are a chart's axis.
        largest = max((part for part, _ in worded), key=lambda part: part.size)
        size, lines = largest.size / self._em, max(len(part.lines) for part in parts)
        paged = len(worded) < len(parts)
        imprint = any(IMPRINT.search(text) for _, text in worded)
        signs = 3 * paged + 2 * imprint + any(NUMBERED.search(text) for _, text in worded)
        signs += (size < SMALLER) + (len(parts) > 1 and lines == 1) - (lines > 1) - (lines > 2)
        signs += all(part.box[0] > 0.55 * self._width for part in parts) and lines <= 2
        if at_top and (self._matches_footer(largest) or self._is_over_title(largest)):
            signs += 1
        elif at_top and (largest.size > TEXT_SIZE * self._height or gap < 1.5 * CLEAR_GAP):
            signs -= (size > DISPLAY) + (0 if paged else (size > LARGER and gap < WIDE_GAP) + (size > LARGE))
        for part, text in worded:
            in_body_type = SMALLER < part.size / self._em < LARGER and " " in text
            is_sentence = (
                text[-1] == "." and text[-4:-1].islower() and not (imprint or paged or size < FINE_PRINT)
            )
            if is_sentence or (in_body_type and (text[-1] in ".:,;" or text[0].islower())):
                return signs - 2
            if at_top and SECTION.match(text) and part.size > SMALLER * self._em and not paged:
                return signs - 1
        return signs

    def _is_over_title(self, part: Part) -> bool:
        """What stands in the margin above a larger title is the masthead."""
        return any(
            other.size > LARGE * max(part.size, self._em)
            and part.box[3] < other.box[1] < self._height / 3
            and len(other.text) > 12
            for other in self._parts
        )

    def _matches_footer(self, part: Part) -> bool:
        """Headers and footers are set alike, in a type that little else on the page has."""
        return not self._is_running_type(part) and any(
            other.role == "furniture" and other.box[1] > self._height / 2 and other.size == part.size
            for other in self._parts
        )


def _bands(parts: list[Part]) -> list[list[Part]]:
    bands: list[list[Part]] = []
    reach = float("-inf")
    for part in sorted(parts, key=lambda part: part.box[1]):
        if part.box[1] > reach - 0.2 * part.size:
            bands.append([])
        bands[-1].append(part)
        reach = max(reach, part.box[3])
    return bands


def _stands_alone(number: Part, above: list[list[Part]]) -> bool:
    """Whether a number is centred well below all else, as on a page that was printed onto larger paper."""
    if not above or not number.text.isdecimal():
        return False
    left, _, right, bottom = enclose([part.box for band in above for part in band])
    centred = abs(left + right - number.box[0] - number.box[2]) < 2 * number.size
    return centred and number.box[1] - bottom > WIDE_GAP * number.size


def _runs_on(band: list[Part]) -> bool:
    """Whether the band begins in the middle of a sentence, which nothing of the text itself can precede."""
    lines = min(band, key=lambda part: part.box[0] + 4 * part.box[1]).lines if band else []
    return len(lines) > 1 and lines[0].text[0].islower() and not ITEM.match(lines[0].text)
