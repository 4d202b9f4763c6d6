"""Check boxes and radio buttons as text, so that a chosen answer can be told from the others."""

import numpy as np

from pagereader.blocks import Box
from pagereader.runs import Run, Sheet
from pagereader.text_layer.assembly import ASCENT
from pagereader.text_layer.space import first_holding

TICKED, UNTICKED = "☑", "☐"
CHECKBOX_FONT = "checkbox"
LABEL_REACH = 4.0  # Times the box's height.


def add_checkboxes(sheet: Sheet, checkboxes: list[tuple[Box, bool]]) -> None:
    """Each takes the size and the baseline of the nearest text on its line, and is drawn beside that."""
    if not checkboxes:
        return
    runs = sheet.runs
    places = {id(run): float(place) for place, run in enumerate(runs)}
    boxes = []
    for (left, top, right, bottom), is_ticked in checkboxes:
        level = [run for run in runs if not run.angle and top < run.box[1] + run.size / 2 < bottom]
        label = min(level, key=lambda run: max(run.box[0] - right, left - run.box[2]), default=None)
        size, place = ASCENT * (bottom - top), float(len(runs))
        if label and max(label.box[0] - right, left - label.box[2]) < LABEL_REACH * (bottom - top):
            size, top, bottom = label.size, label.box[1], label.box[3]
            place = places[id(label)] + (0.4 if label.box[0] < left else -0.4)
        # It is drawn a little narrow, so that a space always parts it from its label.
        inset = (right - left) / 4
        boxes.append(
            Run(
                TICKED if is_ticked else UNTICKED,
                (left + inset, top, right - inset, bottom),
                size,
                CHECKBOX_FONT,
            )
        )
        places[id(boxes[-1])] = place
    sheet.runs = sorted(runs + boxes, key=lambda run: places[id(run)])
    # Their own strokes are no table's walls, and no bullets.
    outlines = np.array([box for box, _ in checkboxes]) + np.array([-1, -1, 1, 1])
    for shapes in (sheet.rules, sheet.fills, sheet.dots, sheet.drawings):
        corners = first_holding(outlines, np.array(shapes).reshape(-1, 2)).reshape(-1, 2).tolist()
        shapes[:] = [
            shape for shape, (one, other) in zip(shapes, corners, strict=True) if not one == other >= 0
        ]
