"""What a slide has and a page has not: a title in any type, and a bar for finding one's way in the talk."""

from pagereader.boxes import holds_centre
from pagereader.layout.parts import Part, TextLine, usual_size
from pagereader.runs import Sheet

RIM = 0.2  # Of the slide's width and height.
TINY = 0.62  # Times the size of the text.
BAR_ENTRIES = 5
LARGER = 1.3
TITLE_LETTERS = 50
BANNER = 0.8  # Of the slide's width.


def text_size(lines: list[TextLine], sheet: Sheet) -> float:
    """A slide's navigation may have more letters than its text."""
    size = usual_size(lines)
    inner = [line for line in lines if not _is_on_rim(line, sheet)] if sheet.width > sheet.height else []
    has_bar = bool(inner) and len(lines) - len(inner) >= BAR_ENTRIES and size < TINY * usual_size(inner)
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
    first = min((part for part in rest if not part.left_out), key=lambda part: part.box[1], default=None)
    if first and first.role == "paragraph" and len(first.lines) < 3 and first.box[3] < RIM * sheet.height:
        banners = (box for box in sheet.fills if box[2] - box[0] > BANNER * sheet.width)
        has_bar = len(parts) - len(rest) >= BAR_ENTRIES
        alike = [part for part in rest if part.size > first.size / LARGER]
        # Code takes no part in the size of the text, so a title over nothing else has that size.
        if all(part.role == "code" for part in rest if part not in alike) and len(alike) < len(rest):
            for part in alike if all(len(part.text) < TITLE_LETTERS for part in alike) else ():
                part.role = "heading" if part.role == "paragraph" and part.text[-1] not in ".:" else part.role
        if has_bar or any(box[3] < RIM * sheet.height and holds_centre(box, first.box) for box in banners):
            first.role = "heading"
    return rest


def _is_on_rim(line: TextLine, sheet: Sheet) -> bool:
    across = min(line.right, sheet.width - line.left) / sheet.width
    return min(across, min(line.bottom, sheet.height - line.top) / sheet.height) < RIM
