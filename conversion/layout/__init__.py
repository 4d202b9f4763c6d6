"""From positioned runs to blocks in reading order."""

from conversion.evidence import Block, Hazard, Line
from conversion.runs import Sheet


def lay_out(sheet: Sheet) -> tuple[list[Block], list[Hazard]]:
    return [Block("body", run.box, run.text, [Line(run.text, run.box)]) for run in sheet.runs], []
