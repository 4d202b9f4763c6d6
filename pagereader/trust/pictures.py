"""Tells a picture of a table or a formula from a photo, a chart or a logo, with no model.

Lines of prose show at a glance, and `ink` finds them. Cells and symbols are too short for that.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Literal

import cv2
import numpy as np
import pypdfium2 as pdfium

from pagereader import ink
from pagereader.blocks import Box
from pagereader.boxes import area, holds_centre, merge_nearby
from pagereader.pixels import Grey, Picture
from pagereader.runs import Run, Sheet
from pagereader.text_layer.bulk import Ints

Content = Literal["table", "formula"]

TABLE_CAPTION = re.compile(
    r"(tab(le|la|el+[ae]?|leau|\.)|таблица|quadro|cuadro) ?[a-z]?[\dIVX]|表 ?\d", re.IGNORECASE
)
MAX_PICTURES = 8
LETTERHEAD = 0.15  # Of the page's height.
BACKDROP = 0.7  # Of the page. A larger image is a scan or a background.
# In points.
SMALLEST = (24, 8)
FORMULA_HEIGHT = 110
TABLE_WIDTH, LETTERHEAD_TABLE_WIDTH = 120, 240  # Logos are narrower.

SCALE = 2.0  # Pixels to the point, at which small print falls into letters.
MOST_PIXELS = 1_500_000
FLAT_SHARE = 0.55  # Of a picture's pixels, in its three commonest tones. A photo has fewer.
PAPER = 200  # A formula stands on a ground as light as this.
CONTRAST = 48  # Grey levels between ink and its ground.
# In pixels.
RULE = 36  # No letter has so long a straight stroke.
LETTER_HEIGHTS = (5, 44)
STROKE = 4  # A formula's strokes are thinner, and a logo's are not.
SPECK = 4

LETTER_SHARE = 0.85  # Of the ink beside the rules. A chart's curves and a diagram's arrows hold more.
GRID_SHARE = 0.5  # Of the rows.
BOLD_SHARE = 0.05  # Of the ink.
FEWEST_LETTERS = 4


def captioned_figures(sheet: Sheet, captions: Sequence[Box]) -> list[Box]:
    """Groups of images with a figure's caption outside them. A scan has its captions in it."""
    return [
        group
        for group in (merge_nearby(sheet.images, ink.REACH) if captions else ())
        if area(group) < BACKDROP * sheet.width * sheet.height
        and any(ink.is_beside(group, caption) and not holds_centre(group, caption) for caption in captions)
    ]


def holds_table(page: pdfium.PdfPage, box: Box) -> bool:
    return content_of(_close_up(page, box, [])) == "table"


def written_pictures(
    page: pdfium.PdfPage, sheet: Sheet, drawn: Sequence[Run], glance: Picture
) -> Iterator[tuple[Box, Content]]:
    """Images and drawings that hold a table or a formula which the `drawn` runs lack."""
    images = [box for box in sheet.images if area(box) < BACKDROP * sheet.width * sheet.height]
    boxes = [
        box
        for box in merge_nearby(images + sheet.drawings, 1.0)
        if box[2] - box[0] >= SMALLEST[0]
        and box[3] - box[1] >= SMALLEST[1]
        and not ink.in_margin(box, sheet.height)
    ]
    for box in sorted(boxes, key=area)[-MAX_PICTURES:]:
        near = [run for run in drawn if ink.is_beside(box, run.box)]
        has_caption = any(TABLE_CAPTION.match(run.text) for run in near)
        if not has_caption and ink.figure_captions(near):
            continue
        inside = [run.box for run in near if holds_centre(box, run.box)]
        is_amid_text = box[3] > LETTERHEAD * sheet.height and any(run.box[3] < box[3] for run in drawn)
        may_be_formula = is_amid_text and not inside and box[3] - box[1] < FORMULA_HEIGHT
        may_be_table = len(inside) < 3 and box[2] - box[0] > (
            TABLE_WIDTH if is_amid_text else LETTERHEAD_TABLE_WIDTH
        )
        if (may_be_formula or may_be_table) and _is_flat(glance.window(box)):
            pixels = _close_up(page, box, inside)
            if (content := content_of(pixels, has_caption)) and (
                may_be_table if content == "table" else may_be_formula
            ):
                yield box, content


def _is_flat(pixels: Grey) -> bool:
    tones = np.sort(np.bincount(pixels[::2, ::2].ravel() // 8, minlength=3))
    return bool(pixels.size and tones[-3:].sum() >= FLAT_SHARE * tones.sum())


def _close_up(page: pdfium.PdfPage, box: Box, runs: list[Box]) -> Grey:
    """Without the runs."""
    (width, height), (left, top, right, bottom) = page.get_size(), box
    scale = min(SCALE, (MOST_PIXELS / area(box)) ** 0.5)
    bitmap = page.render(scale, crop=(left, height - bottom, width - right, top), grayscale=True)
    picture = Picture(np.array(bitmap.to_numpy()).reshape(bitmap.height, bitmap.width), scale)
    return picture.without((a - left, b - top, c - left, d - top) for a, b, c, d in runs).pixels


def content_of(pixels: Grey, has_table_caption: bool = False) -> Content | None:
    if min(pixels.shape) < 2 * SPECK:
        return None
    # The ground is taken piece by piece, since cells may be shaded.
    ground = cv2.medianBlur(np.ascontiguousarray(pixels[::4, ::4]), 7)
    ground = cv2.resize(ground, pixels.shape[::-1], interpolation=cv2.INTER_NEAREST)
    strokes = (cv2.absdiff(pixels, ground) > CONTRAST).view(np.uint8)
    rules = _opened(strokes, 1, RULE) | _opened(strokes, RULE, 1)
    marks = strokes * (cv2.dilate(rules, np.ones((3, 3), np.uint8)) == 0)
    shapes = cv2.connectedComponentsWithStats(marks)[2][1:].astype(np.int64)
    shapes = shapes[shapes[:, 4] > SPECK]
    _, _, width, height, size = shapes.T
    is_letter = (height >= LETTER_HEIGHTS[0]) & (height <= LETTER_HEIGHTS[1]) & (size > 0.15 * width * height)
    if is_letter.sum() < FEWEST_LETTERS:
        return None
    share = size[is_letter | (height < LETTER_HEIGHTS[0])].sum() / size.sum()
    solid = pixels < np.median(ground) - 2 * CONTRAST
    solid[solid.mean(axis=1) > 0.6] = False  # A table's dark head runs right across, as bars do not.
    has_bars = _opened(solid.view(np.uint8), 2 * RULE, RULE // 2).any()
    if share >= LETTER_SHARE and (has_table_caption or (not has_bars and _is_grid(shapes[is_letter]))):
        return "table"
    dark = (pixels < (np.median(ground) + pixels.min()) / 2).view(np.uint8)
    is_fine = np.count_nonzero(_opened(dark, STROKE, STROKE)) < BOLD_SHARE * np.count_nonzero(dark)
    is_boxed = np.count_nonzero(_opened(strokes, 3 * RULE, 1)) > 0
    return (
        "formula" if is_fine and np.median(ground) > PAPER and share >= GRID_SHARE and not is_boxed else None
    )


def _opened(marks: Grey, height: int, width: int) -> Grey:
    """The parts that a bar of this size fits in."""
    bar = np.ones((height, width), np.uint8)
    return np.asarray(
        cv2.morphologyEx(marks, cv2.MORPH_OPEN, bar, borderType=cv2.BORDER_CONSTANT, borderValue=[0]),
        np.uint8,
    )


def _is_grid(letters: Ints) -> bool:
    """Whether most rows have two or more cells that line up with cells of the next row or the one after."""
    em = float(np.median(letters[:, 3]))
    letters = letters[np.argsort(letters[:, 1] + letters[:, 3] / 2)]
    middles = letters[:, 1] + letters[:, 3] / 2
    rows = [_cells(row, em) for row in np.split(letters, np.flatnonzero(np.diff(middles) > em / 2) + 1)]
    lined_up = sum(
        any(
            (abs(row[:, None] - other).min(axis=(1, 2)) < em / 2).sum() >= 2
            for other in rows[at + 1 : at + 3]
        )
        for at, row in enumerate(rows)
    )
    return lined_up >= max(2, GRID_SHARE * (len(rows) - 1))


def _cells(row: Ints, em: float) -> Ints:
    """The left side, the middle and the right side of each group of letters."""
    row = row[np.argsort(row[:, 0])]
    rights = np.maximum.accumulate(row[:, 0] + row[:, 2])
    cuts = [0, *(np.flatnonzero(row[1:, 0] - rights[:-1] > 1.5 * em) + 1).tolist(), len(row)]
    return np.array([(row[a, 0], (row[a, 0] + rights[b - 1]) // 2, rights[b - 1]) for a, b in pairwise(cuts)])
