"""What the pixels show without a model: whether there is ink, and whether it lies like text."""

import re
from collections.abc import Sequence

import cv2
import numpy as np

from pagereader.blocks import Box
from pagereader.boxes import area, holds_centre, merge_nearby
from pagereader.pixels import SCAN_SHARE, Grey, Picture
from pagereader.runs import Run, Sheet

VISIBLE = 8  # Grey levels. Text that differs less from its ground cannot be read.
STROKE = 24  # The step between neighbouring pixels at the side of a letter's stem, in a glance.
WORD_GAP, SHORTEST_WORDS = 7, 14  # Pixels of a glance.
LINE_HEIGHTS = (3, 40)
LINE_FILL = 0.5  # A line's strokes, once joined, fill most of its box. A plotted curve does not.
PHRASE_WIDTH, PHRASE_ASPECT = 80, 12  # Three words or so: longer than most labels and logos.
REACH = 18.0  # Points within which marks belong together, as a chart and the titles of its axes do.
TEXT_SHARE = 0.7  # Of a region's strokes. In a chart or a photo, lines of text hold fewer.
MARGIN = 0.1  # Of the page's height. A phrase drawn out here is a logo or a stamp.
LETTERHEAD = 0.22  # Of the page's height. So is a whole image out here.
SIDEWAYS_SHARE = 0.2  # Of the page. An image this large may be a table that was turned to fit.
FIGURE_CAPTION = re.compile(
    r"(fig|abb|afb|рис|rys|obr|şekil|gambar)\w*\.? ?[a-z]?\d|[图図圖] ?\d", re.IGNORECASE
)
CAPTION_REACH = 36.0  # Points.

PAPER_PIXELS = 1_000_000  # The size of picture that the following are meant for.
PAPER_REACH = 25  # Pixels. Wider than any pen.
DARK = 0.62  # Of the paper's brightness. Show-through is paler; even worn print is darker.
EDGE = 0.04  # Of each side: the scanner's lid, the gutter's shadow, punched holes.
SPECK = 5  # Pixels across. A full stop is no larger, and a six-point letter is.
MOST_SPECKS = 2  # Larger marks that stand alone, and that no OCR reads, are dirt up to this many.
BLOT = 10  # Pixels across, above which a mark may be a lone letter.
EVEN_PAPER = 48  # Grey levels by which bare paper's tone varies. A photo's varies more.


def has_contrast(picture: Picture, box: Box) -> bool:
    window = picture.window(box)
    if not window.size:
        return False
    darkest, lightest = cv2.minMaxLoc(window)[:2]
    return lightest - darkest >= VISIBLE


def in_margin(box: Box, height: float, share: float = MARGIN) -> bool:
    return box[3] < share * height or box[1] > (1 - share) * height


def text_regions(picture: Picture, sheet: Sheet, drawn: Sequence[Run], captioned: Sequence[Box]) -> list[Box]:
    """Areas outside the `drawn` runs whose ink is mostly lines of text, as a chart's or a photo's is not.

    A figure is judged as a whole, unless it may be a scan. Those that are `captioned` are none.
    """
    page = sheet.width * sheet.height
    logos = [box for box in sheet.images if in_margin(box, sheet.height, LETTERHEAD)]
    explained = [run.box for run in drawn] + logos
    figures = [*captioned, *(box for box in sheet.images + sheet.drawings if area(box) < SCAN_SHARE * page)]
    regions = _level_regions(picture, explained, figures)
    if any(area(box) > SIDEWAYS_SHARE * page for box in sheet.images):
        flipped = Picture(np.asarray(cv2.transpose(picture.pixels), np.uint8), picture.scale)
        regions += map(_flip, _level_regions(flipped, [*map(_flip, explained)], [*map(_flip, figures)]))
    return [region for region in regions if not in_margin(region, sheet.height)]


def figure_captions(drawn: Sequence[Run]) -> list[Box]:
    return [run.box for run in drawn if FIGURE_CAPTION.match(run.text)]


def is_beside(box: Box, caption: Box) -> bool:
    return (
        caption[1] - CAPTION_REACH <= box[3]
        and box[1] <= caption[3] + CAPTION_REACH
        and caption[0] - CAPTION_REACH <= box[2]
        and box[0] <= caption[2] + CAPTION_REACH
    )


def _flip(box: Box) -> Box:
    return box[1], box[0], box[3], box[2]


def _level_regions(picture: Picture, explained: Sequence[Box], figures: Sequence[Box]) -> list[Box]:
    pixels, scale = picture
    if pixels.shape[1] < PHRASE_WIDTH:
        return []
    strokes = Picture((cv2.absdiff(pixels[:, 1:], pixels[:, :-1]) > STROKE).view(np.uint8), scale)
    for box in explained:
        strokes.window(box, 1.0)[:] = 0
    lines = [(a / scale, b / scale, c / scale, d / scale) for a, b, c, d in _lines(strokes.pixels)]
    phrases = [line for line in lines if _is_phrase(line, scale)]
    if not phrases:
        return []
    groups = merge_nearby([*lines, *figures], REACH)
    regions = [group for group in groups if any(holds_centre(group, phrase) for phrase in phrases)]
    _erase_rules(strokes.pixels)
    totals = [np.count_nonzero(strokes.window(region, REACH)) for region in regions]
    for line in lines:
        strokes.window(line, (line[3] - line[1]) / 2)[:] = 0
    return [
        region
        for region, total in zip(regions, totals, strict=True)
        if np.count_nonzero(strokes.window(region, REACH)) <= (1 - TEXT_SHARE) * total
    ]


def _is_phrase(line: Box, scale: float) -> bool:
    return line[2] - line[0] >= max(PHRASE_WIDTH / scale, PHRASE_ASPECT * (line[3] - line[1]))


def _lines(strokes: Grey) -> list[Box]:
    # Few rows of a usual page hold more strokes than a table's rules make.
    rows = np.flatnonzero(cv2.reduce(strokes, 1, cv2.REDUCE_SUM, dtype=cv2.CV_32S) >= SHORTEST_WORDS)
    if len(rows) < LINE_HEIGHTS[0]:
        return []
    joined = cv2.morphologyEx(
        strokes[rows[0] : rows[-1] + 1], cv2.MORPH_CLOSE, np.ones((1, WORD_GAP), np.uint8)
    )
    words = cv2.morphologyEx(joined, cv2.MORPH_OPEN, np.ones((LINE_HEIGHTS[0], SHORTEST_WORDS), np.uint8))
    lines: list[Box] = []
    for outline in cv2.findContours(words, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]:
        left, top, width, height = cv2.boundingRect(outline)
        filled = cv2.countNonZero(words[top : top + height, left : left + width])
        if height <= LINE_HEIGHTS[1] and filled >= LINE_FILL * width * height:
            lines.append((left, top + int(rows[0]), left + width, top + int(rows[0]) + height))
    return lines


def _erase_rules(strokes: Grey) -> None:
    strokes[cv2.morphologyEx(strokes, cv2.MORPH_OPEN, np.ones((LINE_HEIGHTS[1] + 1, 1), np.uint8)) > 0] = 0


def is_bare(picture: Picture) -> bool:
    """Whether the page shows only paper, specks and pale marks. Pale marks may yet be writing."""
    pixels = picture.pixels
    above, before = (int(EDGE * side) for side in pixels.shape)
    pixels = pixels[above : pixels.shape[0] - above, before : pixels.shape[1] - before]
    paper = cv2.morphologyEx(pixels, cv2.MORPH_CLOSE, np.ones((PAPER_REACH, PAPER_REACH), np.uint8))
    if np.ptp(np.percentile(paper[::4, ::4], [1, 99])) > EVEN_PAPER:
        return False
    dark = (pixels < DARK * np.median(paper[::4, ::4])).view(np.uint8)
    sizes = cv2.connectedComponentsWithStats(dark)[2][1:, 2:4].max(axis=1)
    return bool((sizes > SPECK).sum() <= MOST_SPECKS and not (sizes > BLOT).any())
