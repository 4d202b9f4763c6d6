"""Tells the text that is drawn from the text that is only in the layer."""

from collections.abc import Sequence

import cv2
import numpy as np

from pagereader.ink import has_contrast
from pagereader.page_objects import switched_off, text_objects
from pagereader.pixels import Picture, glance, may_be_scan
from pagereader.runs import Run, Sheet
from pagereader.text_layer import TextLayer, bulk
from pagereader.trust.hidden import BEYOND_BUILT_IN_FONTS

LEGIBLE = 4  # Points.


def split_by_visibility(layer: TextLayer, sheet: Sheet, picture: Picture) -> tuple[list[Run], list[Run]]:
    """The runs that are drawn, and the unseen ones that lie over other ink, as an earlier OCR's do.

    The rest are dropped: white on white, under a redaction, or invisible over bare paper.
    """
    glyphs = picture
    if may_be_scan(sheet) and not all(run.invisible for run in sheet.runs):
        # Ink under a run proves nothing here: the scan may have been laid over it.
        with switched_off(text_objects(layer.page)):
            glyphs = Picture(
                np.asarray(cv2.absdiff(picture.pixels, glance(layer.page).pixels), np.uint8), picture.scale
            )
    drawn: list[Run] = []
    unseen: list[Run] = []
    for run in sheet.runs:
        shows = not run.invisible and (
            run.start < 0 or is_too_small(run, picture) or has_contrast(glyphs, run.box)
        )
        if not (shows or run.invisible or has_contrast(picture, run.box)):
            shows = _lacks_font(run, layer)
        (drawn if shows else unseen).append(run)
    return drawn, _over_ink(unseen, drawn, picture)


def is_too_small(run: Run, picture: Picture) -> bool:
    """Legible type that a picture of so vast a page cannot show."""
    return run.size >= LEGIBLE and run.size * picture.scale < 2


def _over_ink(unseen: Sequence[Run], drawn: Sequence[Run], picture: Picture) -> list[Run]:
    rest = picture.without(run.box for run in drawn) if unseen else picture
    return [run for run in unseen if has_contrast(rest, run.box)]


def _lacks_font(run: Run, layer: TextLayer) -> bool:
    """Text in a font that neither the file nor this machine has is drawn for other readers."""
    if not any(sign.isalpha() and ord(sign) >= BEYOND_BUILT_IN_FONTS for sign in run.text):
        return False
    text = bulk.function("FPDFText_GetTextObject", bulk.Handle)(layer.text, run.start)
    return bool(
        bulk.function("FPDFFont_GetIsEmbedded")(bulk.function("FPDFTextObj_GetFont", bulk.Handle)(text)) == 0
    )
