"""From positioned runs to blocks in reading order."""

from collections import Counter

from msgspec.structs import replace

from pagereader.blocks import Block, BlockKind, Box, Line
from pagereader.boxes import area, holds_centre, turn
from pagereader.evidence import Hazard
from pagereader.layout.edges import mark_edges
from pagereader.layout.figures import LABELS, add_figures
from pagereader.layout.furniture.wording import MESSAGE, RIGHTS
from pagereader.layout.lines import LEFTWARD
from pagereader.layout.lists import unknown_bullets
from pagereader.layout.page import arrange
from pagereader.layout.parts import TextLine
from pagereader.markdown.escaping import escape_paragraph
from pagereader.math.stand_ins import write_formulas
from pagereader.runs import Run, Sheet

TEXT = ("paragraph", "list_item")
SIDE_MARGIN = 0.12  # Of the page. Sideways text out here is a stamp, a tab or a running title.
WATERMARK_SIZE = 28  # Points. Slanted text this large is a watermark, and never a table's heading.
FRAME_FONTS = ("LCIRCLE", "LINE10", "LINEW10")  # LaTeX draws ovals and slanted lines with glyphs.
LABEL_REACH = 40  # Points from a chart to the label of its axis.
LABEL_LETTERS = 60  # Shorter sideways text is the label of an axis.


def lay_out(sheet: Sheet) -> tuple[list[Block], list[Hazard]]:
    """Text at each angle is laid out by itself, and the angle with the most text comes first."""
    waiting = {drawn: run for drawn, run in enumerate(sheet.runs) if run.text.strip("\ufffd ")}
    watermarks = [waiting.pop(drawn) for drawn in _watermarks(waiting)]
    corners = [waiting.pop(drawn) for drawn, run in list(waiting.items()) if run.font.startswith(FRAME_FONTS)]
    letters: Counter[int] = Counter()
    for run in waiting.values():
        letters[run.angle] += 0 if run.tilted else len(run.text)
    blocks: list[Block] = []
    hazards: set[Hazard] = set()
    for angle, _ in letters.most_common():
        found, risks = _at_angle(waiting, angle, sheet)
        if blocks:
            _mark_sideways(found, sheet)
        if not blocks or any(block.kind not in ("figure", "furniture") for block in found):
            hazards.update(risks)
        blocks += found
    for run in waiting.values():
        blocks.append(_loose(run, "figure"))
    charts = [block.box for block in blocks if block.left_out == LABELS]
    for block in blocks:  # Those that are turned or slanted.
        if block.kind == "figure" and any(holds_centre(box, block.box, LABEL_REACH) for box in charts):
            block.left_out = LABELS
    blocks += [_loose(run, "furniture", "it is a watermark") for run in watermarks]
    blocks += [_loose(run, "furniture", "it is a piece of a drawn line") for run in corners]
    mark_edges([block for block in blocks if not block.left_out], sheet)
    if blocks:
        add_figures(blocks, sheet)
    write_formulas(blocks, sheet.formulas)
    return blocks, sorted(hazards)


def _watermarks(runs: dict[int, Run]) -> list[int]:
    """A page that has nothing else keeps them as its text."""
    found = [
        drawn for drawn, run in runs.items() if run.watermark or (run.tilted and run.size >= WATERMARK_SIZE)
    ]
    return found if len(found) < len(runs) else []


def _loose(run: Run, kind: BlockKind, left_out: str | None = None) -> Block:
    return Block(kind, escape_paragraph(run.text), run.box, [Line(run.text, run.box)], left_out=left_out)


def _at_angle(waiting: dict[int, Run], angle: int, sheet: Sheet) -> tuple[list[Block], list[Hazard]]:
    """Turns the page upright, and mirrors it if it reads from the right, so that one layout serves all.

    Removes from `waiting` the runs that it has laid out.
    """
    runs = {drawn: run for drawn, run in waiting.items() if run.angle == angle and not run.tilted}
    if not runs:
        return [], []
    for drawn in runs:
        del waiting[drawn]
    width, height = (sheet.height, sheet.width) if angle % 180 else (sheet.width, sheet.height)
    text = "".join([run.text for run in runs.values()])
    mirrored = bool(LEFTWARD.search(text)) and 2 * len(LEFTWARD.findall(text)) > sum(map(str.isalpha, text))

    def mirror(box: Box) -> Box:
        return (width - box[2], box[1], width - box[0], box[3]) if mirrored else box

    def there(box: Box) -> Box:
        return mirror(turn(box, angle, sheet.width, sheet.height)) if angle or mirrored else box

    def back(box: Box) -> Box:
        return turn(mirror(box), -angle % 360, width, height) if angle or mirrored else box

    def line_of(drawn: int, run: Run) -> TextLine:
        measured = run.invisible or not run.font
        return TextLine(
            run.text, *there(run.box), max(run.size, 0.1), run.bold, run.font, run.math, drawn, measured,
            marks=run.marks, italic=run.italic, fixed_width=run.fixed_width, tag=run.tag,
            spaces=() if mirrored else run.spaces,
        )  # fmt: skip

    lines = [line_of(drawn, run) for drawn, run in runs.items()]
    turned = [line_of(drawn, run) for drawn, run in waiting.items() if run.size < WATERMARK_SIZE]
    for line in turned:  # A turned heading belongs to the cell in which its foot stands.
        line.top, line.right = line.bottom - line.size, min(line.right, line.left + 2 * line.size)
    graphics = ([there(box) for box in boxes] for boxes in (sheet.rules, sheet.images, sheet.drawings))
    upright = Sheet(width, height, [], *graphics)
    upright.fills = [there(box) for box in sheet.fills]
    upright.jumps = [there(box) for box in sheet.jumps]
    upright.cells = [replace(cell, box=there(cell.box)) for cell in sheet.cells]
    upright.bookmarks, upright.dots = (
        sheet.bookmarks,
        [there(box) for box in sheet.dots + unknown_bullets(sheet.runs)],
    )
    parts, hazards = arrange(lines, turned, upright, mirrored)
    for line in (line for part, _ in parts if turned for line in part.lines):
        if run := waiting.pop(line.drawn, None):
            line.left, line.top, line.right, line.bottom = there(run.box)
    return [
        replace(
            block,
            box=back(part.box),
            lines=[Line(line.text, back(line.box)) for line in part.lines],
            left_out=part.left_out,
            is_edge=part.is_edge,
            size=round(part.size, 1) if part.role in TEXT and not part.lines[0].measured else 0,
        )
        for part, block in parts
    ], hazards


def _mark_sideways(blocks: list[Block], sheet: Sheet) -> None:
    charts = [
        box for box in sheet.images + sheet.drawings if 50**2 < area(box) < sheet.width * sheet.height / 2
    ]
    for block in blocks:
        left, _, right, _ = block.box
        text = " ".join(line.text for line in block.lines)
        at_side = len(block.lines) <= 3 and min(right, sheet.width - left) < SIDE_MARGIN * sheet.width
        is_short = len(text) < LABEL_LETTERS
        is_label = is_short and any(holds_centre(box, block.box, LABEL_REACH) for box in charts)
        is_text = block.kind in ("caption", "table") or (MESSAGE.search(text) and not RIGHTS.search(text))
        if at_side and not (is_label or is_text):
            block.kind, block.text, block.cells = "furniture", escape_paragraph(text), []
            block.left_out, block.is_edge = "it runs along the side of the page, across the text", False
        elif is_short or block.kind == "furniture":
            block.kind, block.text, block.cells = "figure", escape_paragraph(text), []
            block.left_out = None
