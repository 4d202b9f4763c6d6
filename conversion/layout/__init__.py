"""From positioned runs to blocks in reading order."""

from collections import defaultdict

from conversion.boxes import turn
from conversion.evidence import Block, Box, Hazard, Line
from conversion.layout.lines import LEFTWARD
from conversion.layout.markdown import escape_paragraph
from conversion.layout.page import arrange
from conversion.layout.parts import TextLine
from conversion.runs import Run, Sheet

SIDE_MARGIN = 0.1  # Of the page. Sideways text out here is a stamp, a tab or a running title.
LABEL_LETTERS = 60  # Shorter sideways text is the label of an axis.


def lay_out(sheet: Sheet) -> tuple[list[Block], list[Hazard]]:
    """Text at each angle is laid out by itself, and the angle with the most text comes first."""
    by_angle: dict[int, list[Run]] = defaultdict(list)
    tilted = []
    for run in sheet.runs:
        if run.text.strip("\ufffd "):
            (tilted if run.tilted else by_angle[run.angle]).append(run)
    blocks: list[Block] = []
    hazards: set[Hazard] = set()
    for angle, runs in sorted(by_angle.items(), key=lambda item: -sum(len(run.text) for run in item[1])):
        found, risks = _at_angle(runs, angle, sheet)
        if blocks:
            _mark_sideways(found, sheet)
        if not blocks or any(block.role not in ("figure", "furniture") for block in found):
            hazards.update(risks)
        blocks += found
    blocks += [
        Block("figure", run.box, escape_paragraph(run.text), [Line(run.text, run.box)]) for run in tilted
    ]
    return blocks, sorted(hazards)


def _at_angle(runs: list[Run], angle: int, sheet: Sheet) -> tuple[list[Block], list[Hazard]]:
    """Turns the page upright, and mirrors it if it reads from the right, so that one layout serves all."""
    width, height = (sheet.height, sheet.width) if angle % 180 else (sheet.width, sheet.height)
    text = "".join([run.text for run in runs])
    mirrored = bool(LEFTWARD.search(text)) and 2 * len(LEFTWARD.findall(text)) > sum(map(str.isalpha, text))

    def mirror(box: Box) -> Box:
        return (width - box[2], box[1], width - box[0], box[3]) if mirrored else box

    def there(box: Box) -> Box:
        return mirror(turn(box, angle, sheet.width, sheet.height)) if angle or mirrored else box

    def back(box: Box) -> Box:
        return turn(mirror(box), -angle % 360, width, height) if angle or mirrored else box

    lines = [
        TextLine(
            run.text,
            *there(run.box),
            max(run.size, 0.1),
            run.bold,
            run.font,
            run.math,
            drawn,
            run.invisible or not run.font,
        )
        for drawn, run in enumerate(runs)
    ]
    graphics = ([there(box) for box in boxes] for boxes in (sheet.rules, sheet.images, sheet.drawings))
    parts, hazards = arrange(lines, Sheet(width, height, [], *graphics), mirrored)
    blocks = [
        Block(
            part.role, back(part.box), part.markdown, [Line(line.text, back(line.box)) for line in part.lines]
        )
        for part in parts
    ]
    return blocks, hazards


def _mark_sideways(blocks: list[Block], sheet: Sheet) -> None:
    for block in blocks:
        left, _, right, _ = block.box
        text = " ".join(line.text for line in block.lines)
        if len(block.lines) <= 3 and (
            right < SIDE_MARGIN * sheet.width or left > (1 - SIDE_MARGIN) * sheet.width
        ):
            block.role, block.markdown = "furniture", escape_paragraph(text)
        elif len(text) < LABEL_LETTERS:
            block.role, block.markdown = "figure", escape_paragraph(text)
