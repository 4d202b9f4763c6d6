"""From PDF coordinates to those of the page as a viewer shows it."""

import numpy as np
import pypdfium2 as pdfium

from pagereader.text_layer.bulk import Floats, Ints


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
    """The matrix that applies `inner`, given as six numbers, and then `outer`."""
    product: Floats = inner.reshape(3, 2) @ outer[:2]
    product[2] += outer[2]
    return product


def transform(corners: Floats, matrix: Floats) -> Floats:
    """Boxes, each given by two opposite corners, as rows of left, top, right and bottom."""
    (a, b), (c, d), (e, f) = matrix
    x0, y0, x1, y1 = corners.T
    edges = []
    for by_x, by_y, shift in ((a, c, e), (b, d, f)):
        centre = (by_x * (x0 + x1) + by_y * (y0 + y1)) / 2 + shift
        half = (abs(by_x * (x1 - x0)) + abs(by_y * (y1 - y0))) / 2
        edges.append((centre - half, centre + half))
    (left, right), (top, bottom) = edges
    return np.array([left, top, right, bottom]).T


def first_holding(boxes: Floats, points: Floats) -> Ints:
    """For each point, the number of the first box that holds it, or -1."""
    found = np.full(len(points), -1)
    order = np.argsort(points[:, 1])
    bands = np.searchsorted(points[order, 1], boxes[:, 1::2]).tolist()
    for number in reversed(range(len(boxes))):
        level = order[slice(*bands[number])]
        x = points[level, 0]
        found[level[(boxes[number, 0] < x) & (x < boxes[number, 2])]] = number
    return found
