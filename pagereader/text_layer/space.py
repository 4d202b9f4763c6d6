"""From PDF coordinates to those of the page as a viewer shows it."""

import numpy as np
import pypdfium2 as pdfium

from pagereader.text_layer.bulk import Floats, Ints

MAX_PAIRS = 2_000_000  # Of a box and a point, that are held at once.


def display_matrix(page: pdfium.PdfPage) -> Floats:
    """A 3x2 matrix for row vectors (x, y, 1) that applies the crop box and /Rotate."""
    left, bottom, right, top = page.get_bbox()
    matrices = {
        0: (1, 0, 0, -1, -left, top),
        90: (0, 1, 1, 0, -bottom, -left),
        180: (-1, 0, 0, 1, right, -bottom),
        270: (0, -1, -1, 0, top, right),
    }
    return np.array(matrices[page.get_rotation()], dtype=float).reshape(3, 2)


def compose(inner: Floats, outer: Floats) -> Floats:
    """The matrices that apply each of `inner`, given as six numbers, and then `outer`."""
    product: Floats = inner.reshape(-1, 3, 2) @ outer[:2]
    product[:, 2] += outer[2]
    return product


def transform(corners: Floats, matrix: Floats) -> Floats:
    """Boxes, each given by two opposite corners, as rows of left, top, right and bottom."""
    (a, b), (c, d), (e, f) = matrix.tolist()
    x0, y0, x1, y1 = corners.T
    across, down, width, height = x0 + x1, y0 + y1, abs(x1 - x0), abs(y1 - y0)
    edges = []
    for by_x, by_y, shift in ((a, c, e), (b, d, f)):
        centre = (by_x * across + by_y * down) / 2 + shift
        half = (abs(by_x) * width + abs(by_y) * height) / 2
        edges.append((centre - half, centre + half))
    (left, right), (top, bottom) = edges
    return np.array([left, top, right, bottom]).T


def first_holding(boxes: Floats, points: Floats) -> Ints:
    """For each point, the number of the first box that holds it, or -1."""
    found = np.full(len(points), len(boxes))
    order = np.argsort(points[:, 1])
    lows, highs = np.searchsorted(points[order, 1], boxes[:, 1::2]).T
    step = 1 + MAX_PAIRS // max(len(points), 1)
    for first in range(0, len(boxes), step):
        box, level = spread(lows[first : first + step], highs[first : first + step])
        box, level = box + first, order[level]
        x = points[level, 0]
        holds = (boxes[box, 0] < x) & (x < boxes[box, 2])
        np.minimum.at(found, level[holds], box[holds])
    return np.where(found < len(boxes), found, -1)


def spread(starts: Ints, stops: Ints) -> tuple[Ints, Ints]:
    """For each member of these ranges, the number of its range and the member itself."""
    counts = np.maximum(stops - starts, 0)
    owners = np.arange(len(counts)).repeat(counts)
    return owners, np.arange(len(owners)) + (starts + counts - counts.cumsum())[owners]
