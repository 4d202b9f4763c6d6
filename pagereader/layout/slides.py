"""What a slide has and a page has not: a title in any type, and a bar for finding one's way in the talk."""

from pagereader.boxes import holds_centre
from pagereader.layout.parts import Part, TextLine, usual_size
from pagereader.layout.patterns import BULLET, CAPTION, ITEM
from pagereader.runs import Sheet

RIM = 0.2  # Of the slide's width and height.
TINY = 0.62  # Times the size of the text.
BAR_ENTRIES = 5
TITLE_LETTERS = 60
LARGEST_TEXT = 14 / 792  # Of the page's height.
LARGER = 1.1
SLIDE_LETTERS = 1000  # A page with more is a wide page of a report.
BANNER = 0.8  # Of the slide's width.


def text_size(lines: list[TextLine], sheet: Sheet) -> float:
    """A slide's navigation may have more letters than its text, and a chapter's first page no text at all."""
    size = usual_size(lines)
    if (
        sheet.width < sheet.height
        and not lines[0].measured
        and sum(len(line.text) for line in lines) < TITLE_LETTERS
    ):
        return min(size, LARGEST_TEXT * sheet.height)
    inner = [line for line in lines if not _is_on_rim(line, sheet)] if sheet.width > sheet.height else []
    has_bar = bool(inner) and len(lines) - len(inner) > 2 and size < TINY * usual_size(inner)
    return usual_size(inner) if has_bar else size


def mark_slide(parts: list[Part], sheet: Sheet, body_size: float) -> list[Part]:
    """Marks the title. Gives the parts but for the navigation, which other slides may repeat."""
    if sheet.width <= sheet.height:
        return parts
    rest = []
    for part in parts:
        if (
            part.role != "code"
            and part.size < TINY * body_size
            and all(_is_on_rim(line, sheet) for line in part.lines)
        ):
            part.is_edge = True
        else:
            rest.append(part)
    text = [part for part in rest if not part.left_out or part.size > LARGER * body_size]
    first = min(text, key=lambda part: part.box[1], default=None)
    if first and _is_title(first, text, sheet, len(parts) - len(rest) >= BAR_ENTRIES):
        first.role, first.left_out, first.is_edge = "heading", None, False
    return rest


def _is_title(first: Part, parts: list[Part], sheet: Sheet, has_bar: bool) -> bool:
    if (
        first.role not in ("paragraph", "furniture")
        or len(first.lines) > 2
        or first.box[3] > RIM * sheet.height
    ):
        return False
    banners = (box for box in sheet.fills if box[2] - box[0] > BANNER * sheet.width)
    if first.role == "paragraph" and (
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
        and not (first.lines[0].measured or BULLET.match(first.text) or CAPTION.match(first.text))
        and first.text[-1] not in ".:"
        and any(map(str.isalpha, first.text))
    )


def _is_on_rim(line: TextLine, sheet: Sheet) -> bool:
    across = min(line.right, sheet.width - line.left) / sheet.width
    return min(across, min(line.bottom, sheet.height - line.top) / sheet.height) < RIM
