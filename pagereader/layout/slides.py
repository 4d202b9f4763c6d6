"""What a slide has and a page has not: a title in any type, and a bar for finding one's way in the talk."""

from itertools import pairwise

from pagereader.boxes import holds_centre
from pagereader.layout.parts import Part, TextLine, usual_size, without
from pagereader.layout.patterns import BULLET, CAPTION, ITEM
from pagereader.runs import Sheet

RIM, EDGE = 0.2, 0.1  # Of the slide's width and height.
TINY, SMALL = 0.62, 0.8  # Times the size of the text.
BAR_ENTRIES = 5
TITLE_LETTERS, TITLE_LINES = 60, 3
LARGEST_TEXT, SLIDE_TEXT = 14 / 792, 11 / 270  # Of the page's height.
LARGER = 1.1
SLIDE_LETTERS = 1000  # A page with more is a wide page of a report.
DIVIDER_LETTERS = 400
MAX_PARTS = 60  # A page with more is a drawing or a form.
PANEL = 10  # Ems. A narrower box is a diagram's.
BANNER = 0.8  # Of the slide's width.


def text_size(lines: list[TextLine], bar: list[TextLine], sheet: Sheet) -> float:
    """A slide's navigation may have more letters than its text, and a chapter's first page no text at all."""
    size = usual_size(lines)
    if lines[0].measured:
        return size
    if not sheet.may_be_slide:
        is_bare = sum(len(line.text) for line in lines) < TITLE_LETTERS
        return min(size, LARGEST_TEXT * sheet.height) if is_bare else size
    rest = without(bar, lines)
    highest = min(rest, key=lambda line: line.top)
    title = [line for line in rest if abs(line.size - highest.size) < 0.1]
    is_title = len(title) <= TITLE_LINES and title[-1].bottom - highest.top < 2 * len(title) * highest.size
    text = without(title if is_title else [], rest) or rest
    is_titles = bar and sum(len(line.text) for line in text) < TITLE_LETTERS
    return min(usual_size(text), SLIDE_TEXT * sheet.height if is_titles else sheet.height)


def navigation(lines: list[TextLine], sheet: Sheet) -> list[TextLine]:
    """The lines along a slide's edges whose type is much smaller than any of its text."""
    if not sheet.may_be_slide or not lines or lines[0].measured:
        return []
    rim = [line for line in lines if _is_on_rim(line, sheet)]
    text = without(rim, lines) or [max(lines, key=lambda line: line.size)]
    size, sizes = usual_size(text), {line.size for line in text}
    return [
        line
        for line in rim
        if line.size < TINY * size
        or (line.size < SMALL * size and line.size not in sizes and _is_on_rim(line, sheet, EDGE))
    ]


def mark_slide(parts: list[Part], bar: list[TextLine], sheet: Sheet, body_size: float) -> list[Part]:
    """Marks the title. Gives the parts but for the navigation, which other slides may repeat."""
    if not sheet.may_be_slide:
        return parts
    turns = {turn for line in bar for turn in line.turns}
    rest = []
    for part in parts:
        if all(turns.issuperset(line.turns) for line in part.lines):
            part.is_edge = True
        else:
            rest.append(part)
    text = [part for part in rest if not part.left_out or part.size > LARGER * body_size]
    first_row = min((part.lines[0].middle for part in text), default=0)
    first = max((part for part in text if part.box[1] < first_row), key=lambda part: part.size, default=None)
    if first and _is_title(first, text, sheet, len(parts) - len(rest) >= BAR_ENTRIES):
        first.role, first.left_out, first.is_edge, first.heads_slide = "heading", None, False, True
        for part in text:  # A logo beside the title, if other slides have it too.
            part.is_edge |= part.box[0] > first.box[2] and part.box[1] < first.box[3]
        alike = [part for part in text if part.role == "paragraph" and _type_of(part) == _type_of(first)]
        are_titles = all(
            len(part.lines) == 1 and _is_phrase(part.text) and not ITEM.match(part.text) for part in alike
        )
        if are_titles and 2 * (len(alike) + 1) <= len(text):  # Each has something under it.
            for part in alike:
                part.role = "heading"
    for part in text if len(text) < MAX_PARTS else ():
        if part.role == "paragraph" and _heads_panel(part, text, sheet):
            part.role, part.is_set_off = "heading", True
    return rest


def _heads_panel(part: Part, parts: list[Part], sheet: Sheet) -> bool:
    """A phrase in the top left corner of a box, right over the box's text."""
    (left, top, right, bottom), em = part.box, part.size
    return (
        len(part.lines) == 1
        and len(part.text) < TITLE_LETTERS
        and part.text[0].isupper()
        and _is_phrase(part.text)
        and any(
            0 < left - box[0] < em and -em / 4 < top - box[1] < em and right < box[2] > left + PANEL * em
            for box in sheet.drawings + sheet.fills
            if box[0] > 1
        )
        and any(
            em / 4 < other.box[1] - bottom < 1.5 * em and -1 < other.box[0] - left < 2 * em for other in parts
        )
    )


def mark_divider(parts: list[Part], sheet: Sheet) -> None:
    """The title of a talk, or of a part of it, stands anywhere on its slide."""
    if not sheet.may_be_slide or sum(len(part.text) for part in parts if not part.is_edge) > DIVIDER_LETTERS:
        return
    headings = [part for part in parts if part.role in ("heading", "title")]
    worded = [part for part in parts if not part.is_edge and any(map(str.isalpha, part.text))]
    if not headings and len(worded) == 1 and _stands_alone(worded[0], sheet):
        worded[0].role, headings = "heading", worded
    if headings:
        max(headings, key=lambda part: (part.heads_slide, part.size)).heads_slide = True


def _stands_alone(part: Part, sheet: Sheet) -> bool:
    return (
        part.role == "paragraph"
        and part.size > LARGER * SLIDE_TEXT * sheet.height
        and len(part.text) < TITLE_LETTERS
        and _is_phrase(part.text)
        and not part.lines[0].measured
    )


def by_columns(ordered: list[Part], sheet: Sheet) -> list[Part]:
    """A slide's columns are too short to show. Its order of drawing does, if it goes down each in turn."""
    if not sheet.may_be_slide or sum(len(part.text) for part in ordered) > 2 * SLIDE_LETTERS:
        return ordered
    body = [part for part in ordered[1:] if not (part.is_edge or part.left_out or part.lines[0].measured)]
    drawn = sorted(body, key=lambda part: part.lines[0].drawn)
    turns = [(last, part) for last, part in pairwise(drawn) if part.box[1] < last.box[1] + last.size / 2]
    if not turns or not all(
        part.box[0] > last.box[2] and part.box[1] < last.box[1] - last.size / 2 for last, part in turns
    ):
        return ordered
    own = iter(drawn)
    return [next(own) if part in body else part for part in ordered]


def _is_title(first: Part, parts: list[Part], sheet: Sheet, has_bar: bool) -> bool:
    if (
        first.role not in ("paragraph", "furniture")
        or len(first.lines) > TITLE_LINES
        or first.lines[0].bottom > RIM * sheet.height
    ):
        return False
    banners = (box for box in sheet.fills if box[2] - box[0] > BANNER * sheet.width)
    if (first.role == "paragraph" or any(map(str.isalpha, first.text))) and (
        has_bar or any(box[3] < RIM * sheet.height and holds_centre(box, first.box) for box in banners)
    ):
        return True
    sizes = [part.size for part in parts if part is not first]
    return (
        sum(len(part.text) for part in parts if part.role != "code") < SLIDE_LETTERS
        and bool(sizes)
        and first.size >= max(sizes)
        and first.size > LARGER * min(sizes)
        and (first.size > LARGER * max(sizes) or not ITEM.match(first.text))
        and not first.lines[0].measured
        and (_is_phrase(first.text) or (first.text[-1] in ".:" and first.size > LARGER * max(sizes)))
    )


def _type_of(part: Part) -> tuple[str, float]:
    return part.lines[0].font, round(part.size, 1)


def _is_phrase(text: str) -> bool:
    return (
        text[-1] not in ".:"
        and any(map(str.isalpha, text))
        and not (BULLET.match(text) or CAPTION.match(text))
    )


def _is_on_rim(line: TextLine, sheet: Sheet, depth: float = RIM) -> bool:
    across = min(line.right, sheet.width - line.left) / sheet.width
    return min(across, min(line.bottom, sheet.height - line.top) / sheet.height) < depth
