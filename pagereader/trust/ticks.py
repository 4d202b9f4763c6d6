"""Check boxes and radio buttons that are only drawn, as on a printed web page or a flattened form."""

import numpy as np

from pagereader.blocks import Box
from pagereader.pixels import Picture
from pagereader.runs import Run
from pagereader.text_layer.bulk import Floats

SIDES = (6.0, 18.0)  # Points.
SQUARE = 1.15  # The most by which one side is longer, or one box of a form larger than another.
MAX_SHAPES = 1500  # More small squares are a plot's markers.
MOST_PARTS = 5  # Paths in one box. A hatched swatch of a legend has more.
LABEL_GAP = 1.5  # Times the box's side.
PAPER, TICK = 225, 60  # Grey levels: an empty box is lighter, and a tick differs by more from its ground.
TICKS = frozenset("xX✓✔✗✘×")


def drawn_checkboxes(shapes: Floats, runs: list[Run], picture: Picture) -> list[tuple[Box, bool]]:
    """Only where some are ticked and some are empty: boxes that are all alike may be bullets."""
    sides = shapes[:, 2:] - shapes[:, :2]
    shapes, sides = shapes[small := sides.max(axis=1) <= SIDES[1]], sides[small]
    squares = shapes[(sides.min(axis=1) >= SIDES[0]) & (sides.max(axis=1) <= SQUARE * sides.min(axis=1))]
    if len(squares) < 2 or len(shapes) > MAX_SHAPES or not runs:
        return []
    labels = np.array([run.box for run in runs])
    middles, taken = labels[:, 1::2].mean(axis=1), np.zeros(len(shapes), bool)
    found: list[tuple[Box, bool | None, bool]] = []
    for left, top, right, bottom in squares[np.argsort(squares[:, 0] - squares[:, 2])].tolist():
        box, side = (left, top, right, bottom), right - left
        gaps = np.maximum(labels[:, 0] - right, left - labels[:, 2])
        is_label = (top < middles) & (middles < bottom) & (gaps > -1) & (gaps < LABEL_GAP * side)
        if not is_label.any() or taken[parts := _centred_in(box, shapes)].any():
            continue
        taken |= parts
        if typed := [runs[at].text for at in np.flatnonzero(_centred_in(box, labels)).tolist()]:
            found.append((box, True if TICKS.issuperset(typed) else None, False))  # The text has its tick.
        else:
            found.append((box, _is_ticked(box, shapes[parts], picture), True))
    checkboxes = []
    for box, is_ticked, is_drawn in found:
        side = box[2] - box[0]
        alike = {state for other, state, _ in found if 1 / SQUARE < (other[2] - other[0]) / side < SQUARE}
        if is_drawn and alike == {True, False}:
            checkboxes.append((box, bool(is_ticked)))
    return checkboxes


def _centred_in(box: Box, others: Floats) -> np.ndarray:
    centres = (others[:, :2] + others[:, 2:]) / 2
    return np.asarray(((centres > box[:2]) & (centres < box[2:])).all(axis=1))


def _is_ticked(box: Box, parts: Floats, picture: Picture) -> bool | None:
    """None for a swatch, an icon or a solid bullet."""
    side = box[2] - box[0]
    inside = picture.window(box, -0.3 * side)
    if not inside.size or len(parts) > MOST_PARTS:
        return None
    if inside.min() >= PAPER:
        return False if np.ptp(picture.window(box)) > TICK / 2 else None
    has_dot = (parts[:, 2] - parts[:, 0]).min() < 0.75 * side
    return True if len(parts) > 1 and (has_dot or np.ptp(inside) > TICK) else None
