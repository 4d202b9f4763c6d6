"""A page as grey pixels."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import cv2
import numpy as np
import pypdfium2 as pdfium
from numpy.typing import NDArray

from pagereader.blocks import Box
from pagereader.boxes import area
from pagereader.page_objects import pixel_count
from pagereader.runs import Sheet

Grey = NDArray[np.uint8]

GLANCE_PIXELS = (400_000, 4_000_000)  # The least and most; between them, a pixel to the point.
CLOSE_PIXELS = (1_000_000, 9_000_000)  # The most is a letter page at 300 dpi.
CLOSE_SCALE = 2.8  # 200 dpi, for what is not a scan.
LONGEST_SIDE = 30_000  # OpenCV's limit is 32,767.
LINEAR_SHRINK = 0.6  # Down to here, linear resizing skips no pixel, and takes a sixth of the time.
DARKER = (31, 20)  # Than the mean of a square so many pixels wide, by so many grey levels.
SCAN_SHARE = 0.5  # Images over this much of a page may be a scan of it.

cv2.setNumThreads(1)  # The worker pool is the parallelism.


class Picture(NamedTuple):
    pixels: Grey
    scale: float
    """Pixels to the point."""

    def window(self, box: Box, margin: float = 0.0) -> Grey:
        """A view of the pixels that a box touches."""
        scale = self.scale
        return self.pixels[
            max(0, int((box[1] - margin) * scale)) : max(0, int((box[3] + margin) * scale) + 1),
            max(0, int((box[0] - margin) * scale)) : max(0, int((box[2] + margin) * scale) + 1),
        ]

    def shrunk(self, most_pixels: int) -> "Picture":
        shrink = min(1.0, math.sqrt(most_pixels / self.pixels.size))
        height, width = (round(side * shrink) for side in self.pixels.shape)
        method = cv2.INTER_LINEAR if shrink > LINEAR_SHRINK else cv2.INTER_AREA
        pixels = cv2.resize(self.pixels, (max(1, width), max(1, height)), interpolation=method)
        return Picture(np.asarray(pixels, np.uint8), self.scale * shrink)

    def without(self, boxes: Iterable[Box]) -> "Picture":
        """A copy in which each box is filled with the tone of its paper."""
        copy = Picture(self.pixels.copy(), self.scale)
        for box in boxes:
            if (window := copy.window(box)).size:
                tones = np.sort(window, axis=None, kind="stable")  # Five times as fast as `np.median`.
                window[:] = (int(tones[(tones.size - 1) // 2]) + int(tones[tones.size // 2])) // 2
        return copy


def may_be_scan(sheet: Sheet) -> bool:
    return sum(map(area, sheet.images)) >= SCAN_SHARE * sheet.width * sheet.height


def glance(page: pdfium.PdfPage) -> Picture:
    """Fine enough to see where ink is. The page's key hashes it, so it must stay as it is."""
    return _draw(page, page.get_width() * page.get_height(), GLANCE_PIXELS)


def close_up(page: pdfium.PdfPage, sheet: Sheet) -> Picture:
    """Fine enough to read. A scan keeps its own resolution, whatever size its page claims to be."""
    scanned = may_be_scan(sheet) and len(sheet.images) <= 3  # Layered compression stacks two or three.
    largest = pixel_count(page) * sheet.width * sheet.height / max(map(area, sheet.images)) if scanned else 0
    drawn = sheet.width * sheet.height * CLOSE_SCALE**2
    is_only_scan = scanned and not sheet.drawings
    return _draw(page, largest if is_only_scan else max(largest, drawn), CLOSE_PIXELS)


def _draw(page: pdfium.PdfPage, pixels: float, limits: tuple[int, int]) -> Picture:
    width, height = page.get_size()
    pixels = min(max(pixels, limits[0]), limits[1])
    # pdfium rounds sizes up, and one pixel too many would blur a scan by resampling it.
    scale = min(math.sqrt(pixels / (width * height)), LONGEST_SIDE / max(width, height)) * (1 - 1e-6)
    bitmap = page.render(scale, grayscale=True)
    return Picture(np.array(bitmap.to_numpy()).reshape(bitmap.height, bitmap.width), scale)


def dark_marks(pixels: Grey) -> Grey:
    """1 where a pixel is clearly darker than its surroundings, however the paper is lit."""
    marks = cv2.adaptiveThreshold(pixels, 1, cv2.ADAPTIVE_THRESH_MEAN_C, cv2.THRESH_BINARY_INV, *DARKER)
    return np.asarray(marks, np.uint8)


def resize(pixels: Grey, width: int, height: int) -> Grey:
    method = cv2.INTER_AREA if width * height < pixels.size else cv2.INTER_LINEAR
    return np.asarray(cv2.resize(pixels, (max(1, width), max(1, height)), interpolation=method), np.uint8)
