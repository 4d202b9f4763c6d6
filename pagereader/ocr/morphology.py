"""Shapes in a mask of ink. OpenCV's own functions for these take several times as long on a whole page."""

import cv2
import numpy as np
from numpy.typing import NDArray

from pagereader.pixels import Grey


def components(ink: np.ndarray) -> NDArray[np.int64]:
    """The left, top, width and height of each connected mark."""
    outlines, family = cv2.findContours(ink, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    outer = np.flatnonzero(family[0, :, 3] < 0).tolist() if outlines else []
    return np.array([cv2.boundingRect(outlines[at]) for at in outer], np.int64).reshape(-1, 4)


def opened(ink: np.ndarray, width: int, height: int) -> Grey:
    """The parts that a bar of this size fits in."""

    def counts(mask: Grey) -> np.ndarray:
        size = (width | 1, height | 1)
        return cv2.boxFilter(mask, cv2.CV_16U, size, normalize=False, borderType=cv2.BORDER_CONSTANT)

    fits = counts(ink) == (width | 1) * (height | 1)
    return (counts(fits.view(np.uint8)) > 0 if fits.any() else fits).view(np.uint8)
