"""Says what each paragraph is."""

from pagereader.blocks import Box
from pagereader.boxes import area, holds_centre
from pagereader.layout.formulas import is_formula
from pagereader.layout.paragraphs import PROSE_LETTERS
from pagereader.layout.parts import Part
from pagereader.layout.patterns import BULLET, CAPTION, ITEM, NOTE_MARK, NOTE_SIGNS, SECTION

# Times the size of the body text.
TITLE_SIZE, HEADING_SIZE, ROUGH_HEADING_SIZE, SMALL_PRINT = 1.45, 1.14, 1.4, 0.94
HEADING_LETTERS = 160
BACKGROUND = 0.7  # A picture over this share of the page is a scan or a backdrop, not a figure.
MAX_FIGURES = MAX_NOTES = 60


def mark_labels(parts: list[Part], pictures: list[Box], page: Box, body_size: float) -> None:
    """Short, small text among a figure's strokes. A picture that holds prose is only a panel."""
    figures = sorted((box for box in pictures if 30**2 < area(box) < BACKGROUND * area(page)), key=area)
    for figure in figures[-MAX_FIGURES:]:
        inside = [
            part for part in parts if part.role == "paragraph" and holds_centre(figure, part.box, body_size)
        ]
        labels = [
            part
            for part in inside
            if part.size < HEADING_SIZE * body_size
            and max(len(line.text) for line in part.lines) < 1.5 * PROSE_LETTERS
            and len(part.text) < 3 * PROSE_LETTERS
            and not CAPTION.match(part.lines[0].text)
        ]
        if sum(len(part.lines) for part in labels) > 0.6 * sum(len(part.lines) for part in inside):
            for part in labels:
                part.role = "figure"


def mark_roles(parts: list[Part], rules: list[Box], height: float, body_size: float) -> None:
    body = [part for part in parts if part.role == "paragraph"]
    # Beside a page of references or a table, ordinary paragraphs are larger than most of the text.
    sizes = [
        part.size
        for part in body
        if len(part.text) > 2 * HEADING_LETTERS and part.size < TITLE_SIZE * body_size
    ]
    text_size = body_size if body and body[0].lines[0].measured else max([body_size, *sizes])
    for part in body:
        first = part.lines[0].text
        if CAPTION.match(first):
            part.role = "caption"
        elif is_formula(part):
            part.role = "formula"
        elif _is_heading(part, text_size):
            part.role = "heading"
        elif BULLET.match(first) or ITEM.match(first):
            part.role = "list_item"
    headings = [part for part in body if part.role == "heading"]
    largest = max(headings, key=lambda part: part.size, default=None)
    if largest and largest.size >= TITLE_SIZE * body_size and largest.box[1] < height / 2:
        largest.role = "title"
    _mark_footnotes(
        [part for part in body if part.role in ("paragraph", "list_item")], rules, height, text_size
    )


def _is_heading(part: Part, body_size: float) -> bool:
    if len(part.lines) > 4:
        return False
    text = part.text
    if len(text) > HEADING_LETTERS or sum(map(str.isalpha, text[:20])) < 2 or BULLET.match(text):
        return False
    if part.size >= (ROUGH_HEADING_SIZE if part.lines[0].measured else HEADING_SIZE) * body_size:
        return len(text) < HEADING_LETTERS / 2 or not (text.endswith(".") or text[0].islower())
    if (
        len(part.lines) > 2
        or part.size < SMALL_PRINT**2 * body_size
        or text[0].islower()
        or text[-1] in ".,;"
    ):
        return False
    numbered = SECTION.match(text)
    return all(line.bold for line in part.lines) or bool(
        numbered and ("." in numbered[1] or text.isupper()) and len(text) < HEADING_LETTERS / 2
    )


def _mark_footnotes(parts: list[Part], rules: list[Box], height: float, body_size: float) -> None:
    """Small print with no body text under it, from the first that has a mark or a short rule over it."""
    large = [part.box for part in parts if part.size >= SMALL_PRINT * body_size]
    small = sorted(
        (part for part in parts if part.size < SMALL_PRINT * body_size and part.box[1] > height / 2),
        key=lambda part: part.box[1],
    )
    # Numbered references at the foot of one column go on at the head of the next.
    elsewhere = {part.size for part in parts if part.box[1] < height / 4 and len(part.lines) > 1}
    notes: list[Box] = []
    for part in small[-MAX_NOTES:]:
        left, top, right, _ = part.box
        if part.size in elsewhere and part.text[0] not in NOTE_SIGNS and not notes:
            continue
        if any(box[1] > top and box[0] < right and box[2] > left for box in large):
            continue
        ruled = any(
            0 < top - y < 2 * part.size and abs(x - left) < 2 * part.size and end - x < 0.7 * (right - left)
            for x, y, end, _ in rules
        )
        if (
            ruled
            or NOTE_MARK.match(part.lines[0].text)
            or any(box[0] < right and box[2] > left for box in notes)
        ):
            part.role = "footnote"
            notes.append(part.box)
