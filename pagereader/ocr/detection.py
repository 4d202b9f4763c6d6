"""Finds lines of text in a picture."""

import math
from collections.abc import Iterator

import cv2
import numpy as np

from pagereader.evidence import Strip
from pagereader.ink import VISIBLE, has_contrast
from pagereader.ocr import gutters, models
from pagereader.ocr.morphology import components
from pagereader.ocr.strips import LONG, angle, box_of, is_long, slant
from pagereader.pixels import Grey, Picture, dark_marks, resize

# The detector's time follows its pixels, so the page is shrunk until small letters are this high.
LETTER_PIXELS = 4.5
FEWEST_PIXELS = 300_000  # Keeps a printed letterhead legible above large handwriting.
MOST_PIXELS = 6_000_000  # A broadsheet of small print.
MISSED_LETTERS, MISSED_SHARE = 100, 0.06  # More marks of a letter's size than both, outside any line, ...
RETRY_PIXELS = 2.8  # ... and the detector looks again at this many times the pixels.
ROUGH_PIXELS = 3_000_000  # Enough to measure letters and to see rules.
RULE_PIXELS, LETTER_SHARE = 3, 0.25  # A line's ink is higher than both: pixels, and a share of its thickness.
SOLID, DOTTED = 0.7, 0.9  # Dots and dashes fill this much of their boxes, and make this much of a leader.
LEVEL = 0.01  # A slope that short lines need not follow.
TILE = 960  # Bounds the detector's memory. Like OVERLAP, a multiple of the network's stride.
OVERLAP = 32
STRIDE = 32
MARGIN = 24  # Pixels of paper that the detector sees around the ink. With fewer, the lines' ends shift.
TEXT_PROBABILITY = 0.3  # These three are PaddleOCR's own.
LINE_PROBABILITY = 0.5
GROWTH = 1.6
TIGHTNESS = 0.7  # PaddleOCR's boxes take in parts of the lines above and below.
SMALLEST_CORE = 6  # Pixels. A page number has more.
# How many times longer than thick a core must be to stand on end, to show its own slant, and to bend.
ON_END, SLANTABLE, BENDABLE = 2.5, 6, 16


def find_lines(picture: Picture) -> list[Strip]:
    """Each line, running rightwards or, if it stands on end, downwards."""
    rough = picture.shrunk(ROUGH_PIXELS)
    ink = Picture(dark_marks(rough.pixels), rough.scale)
    letter, centres = _letters(ink.pixels)
    rules = Picture(gutters.find_rules(ink.pixels, letter), ink.scale)

    pixels = max(rough.pixels.size * (LETTER_PIXELS / letter) ** 2, FEWEST_PIXELS)
    probability = _text_probability(_shrink(picture, rough, pixels))
    if _misses_letters(probability, centres):
        probability = _text_probability(_shrink(picture, rough, RETRY_PIXELS * pixels))
    height, width = probability.shape
    if has_rules := rules.pixels.any():
        probability[resize(rules.pixels * np.uint8(255), width, height) > 0] = 0

    points_per_pixel = np.array(picture.pixels.shape[::-1]) / (width, height) / picture.scale
    pixel = math.sqrt(points_per_pixel.prod())
    cores = [core * points_per_pixel for core in _cores(probability)]
    strips = [_fit(core, pixel, 0.0) for core in cores]
    if abs(slope := math.tan(slant(strips))) > LEVEL:
        strips = [_fit(core, pixel, slope) for core in cores]
    strips = [strip for strip in strips if _has_letters(rough, strip)]
    if has_rules:
        strips = [gutters.stop_at_rules(strip, rules) for strip in strips]
    return gutters.split_crossings(strips, ink)


def _has_letters(picture: Picture, strip: Strip) -> bool:
    """The detector also marks lines to write on, and sometimes bare paper."""
    box = box_of(strip)
    if not has_contrast(picture, box):
        return False
    if angle(strip) or not is_long(strip):
        return True
    window, thickness = picture.window(box), strip.thickness * picture.scale
    first_word = window[:, : LONG * len(window)]
    return (np.ptp(first_word) > np.ptp(window) / 2 and _is_lettered(first_word, thickness)) or _is_lettered(
        window, thickness
    )


def _is_lettered(pixels: Grey, thickness: float) -> bool:
    """Not a rule or a row of dots."""
    window = pixels.astype(np.int16)
    is_ink = abs(window - np.median(window)) > np.ptp(window) / 4
    lettered_rows = np.count_nonzero(np.diff(is_ink, axis=1).sum(axis=1) > 2)  # A rule has just its two ends.
    if lettered_rows <= max(RULE_PIXELS, LETTER_SHARE * thickness):
        return False
    _, _, widths, heights, areas = cv2.connectedComponentsWithStats(is_ink.view(np.uint8))[2][1:].T
    return bool(np.mean(areas >= SOLID * widths * heights) < DOTTED)


def _shrink(picture: Picture, rough: Picture, pixels: float) -> Grey:
    source = (rough if pixels <= rough.pixels.size else picture).pixels
    shrink = min(math.sqrt(min(pixels, MOST_PIXELS) / source.size), 1.0)
    height, width = (max(1, round(side * shrink / STRIDE)) * STRIDE for side in source.shape)
    return resize(source, width, height)


def _letters(ink: Grey) -> tuple[float, np.ndarray]:
    """The height in pixels of the page's smaller letters, and where they lie as shares of its sides."""
    marks = components(ink)
    centres = marks[:, :2] + marks[:, 2:] / 2
    short, long = marks[:, 2:].min(axis=1), marks[:, 2:].max(axis=1)
    sizes = np.sort(short[(short >= 4) & (long < 12 * short) & (short < min(ink.shape) / 3)])
    if not sizes.size:
        return math.inf, centres[:0]
    # Weighting by size keeps specks and broken strokes from outvoting the letters.
    size = float(sizes[np.searchsorted(np.cumsum(sizes) / sizes.sum(), 0.45)])
    return size, centres[abs(short - size) < size / 3] / ink.shape[::-1]


def _misses_letters(probability: models.Floats, centres: np.ndarray) -> bool:
    """Closely set print beside a photo can vanish from the detector's view."""
    near_text = cv2.dilate(probability, np.ones((5, 5), np.uint8)) > TEXT_PROBABILITY
    xs, ys = (centres * probability.shape[::-1]).astype(int).T
    return bool(np.count_nonzero(~near_text[ys, xs]) > max(MISSED_LETTERS, MISSED_SHARE * len(centres)))


def _cores(probability: models.Floats) -> Iterator[np.ndarray]:
    """The detector marks the core of each line. This gives each core's points."""
    marked = (probability > TEXT_PROBABILITY).astype(np.uint8)
    count, labels, stats, _ = cv2.connectedComponentsWithStats(marked, connectivity=4)
    for label in range(1, count):
        left, top, across, down, area = stats[label]
        window = np.s_[top : top + down, left : left + across]
        inside = labels[window] == label
        if area >= SMALLEST_CORE and probability[window][inside].mean() >= LINE_PROBABILITY:
            yield np.argwhere(inside)[:, ::-1] + np.array([left + 0.5, top + 0.5])


def _text_probability(picture: Grey) -> models.Floats:
    probability = np.zeros(picture.shape, np.float32)
    inked = _inked_span(picture), _inked_span(picture.T)
    _fill_in_tiles(probability[inked], picture[inked])
    return probability


def _inked_span(rows: Grey) -> slice:
    """Leaves out bare margins."""
    inked = np.flatnonzero(np.ptp(rows, axis=1) >= VISIBLE)
    if not inked.size:
        return slice(None)
    length = min(math.ceil((inked[-1] + 1 - inked[0] + 2 * MARGIN) / STRIDE) * STRIDE, len(rows))
    first = int(np.clip((inked[0] + inked[-1] + 1 - length) // 2, 0, len(rows) - length))
    return slice(first, first + length)


def _fill_in_tiles(probability: models.Floats, picture: Grey) -> None:
    for top, bottom in _cuts(picture.shape[0]):
        for left, right in _cuts(picture.shape[1]):
            above, before = min(top, OVERLAP), min(left, OVERLAP)
            tile = picture[top - above : bottom + OVERLAP, left - before : right + OVERLAP]
            if tile.min() == tile.max():
                continue
            found = models.text_probability(tile)[above:, before:]
            probability[top:bottom, left:right] = found[: bottom - top, : right - left]


def _cuts(length: int) -> list[tuple[int, int]]:
    step = math.ceil(length / math.ceil(length / TILE) / STRIDE) * STRIDE
    return [(start, min(start + step, length)) for start in range(0, length, step)]


def _fit(points: np.ndarray, pixel: float, usual_slope: float) -> Strip:
    """Follows a core's middle and grows it to the whole line."""
    wide, high = np.ptp(points, axis=0) + pixel
    on_end = high > ON_END * wide
    along, across = points.T[::-1] if on_end else points.T
    span = float(high if on_end else wide)
    middle = (along.min() + along.max()) / 2
    core = len(points) * pixel**2 / span
    if span > SLANTABLE * core:
        curve = np.polyfit(along - middle, across, 2 if span > BENDABLE * core else 1)
    else:
        curve = np.array([-usual_slope if on_end else usual_slope, across.mean()])
    core += pixel
    growth = GROWTH * span * core / (2 * (span + core))
    stops = np.array([-1, 0, 1]) * (span / 2 + growth)
    spine = np.stack([stops + middle, np.polyval(curve, stops)], axis=1)
    start, centre, end = ((float(x), float(y)) for x, y in (spine[:, ::-1] if on_end else spine))
    return Strip(start, centre, end, TIGHTNESS * (core + 2 * growth))
