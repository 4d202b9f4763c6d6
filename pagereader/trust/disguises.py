"""Finds the symbol fonts that no name gives away, by the ink of the characters that they claim to draw."""

from string import ascii_letters, digits
from typing import NamedTuple

import numpy as np

from pagereader.text_layer import TextLayer
from pagereader.text_layer.bulk import Ints
from pagereader.text_layer.glyphs import changes, following, ink_boxes, previous
from pagereader.text_layer.journal_fonts import ANY_NAME
from pagereader.text_layer.math_fonts import UNKNOWN
from pagereader.text_layer.space import transform


class Reach(NamedTuple):
    """Where a character's ink may end in any typeface, in ems above the baseline."""

    bottom: tuple[float, float] = (-1, 2)
    top: tuple[float, float] = (-1, 2)

    def allows(self, bottom: float, top: float) -> bool:
        return self.bottom[0] <= bottom <= self.bottom[1] and self.top[0] <= top <= self.top[1]


SUPERIOR = Reach((0.15, 0.5), (0.6, 1))
"""Raised figures and letters may be drawn on the line's own baseline."""
THINNEST = 0.01  # Ems. A glyph with less draws nothing.
NEVER_DESCENDING = "abcdehilmnorstuvw0168"
REACHES = {
    ord(character): reaches
    for characters, reaches in {
        ascii_letters + digits: [Reach((-0.5, 0.1), (0.3, 2)), SUPERIOR],
        NEVER_DESCENDING: [Reach((-0.12, 0.1), (0.3, 2)), SUPERIOR],
        ".,": [Reach(top=(0, 0.35)), Reach(bottom=(0.15, 0.5))],
        ":;": [Reach(top=(0.25, 2))],
        "'\"`": [Reach(bottom=(0.2, 2))],
        "=": [Reach(bottom=(0, 2))],
    }.items()
    for character in characters
}


def unmask_signs(layer: TextLayer) -> None:
    """Withdraws the ASCII of each font that spells no word, if one of its glyphs cannot be what it claims."""
    glyphs = layer.glyphs
    if len(layer.fonts) < 2:
        return
    small = glyphs.code | 0x20
    is_letter = (small >= ord("a")) & (small <= ord("z"))
    goes_on = is_letter & previous(is_letter) & ~changes(glyphs.font) & ~glyphs.spaced
    spells = np.bincount(glyphs.font, goes_on & following(goes_on)) > 0
    is_ascii = (glyphs.code > ord(" ")) & (glyphs.code <= ord("~"))
    suspects = ~spells[glyphs.font] & is_ascii
    level = np.flatnonzero(suspects & (glyphs.quarter == 0) & ~glyphs.tilted & ~glyphs.invisible)
    if len(level):
        _, firsts = np.unique(glyphs.font[level] * 128 + glyphs.code[level], return_index=True)
        glyphs.code[suspects & np.isin(glyphs.font, _misfitting_fonts(layer, level[firsts]))] = ord(UNKNOWN)


def _misfitting_fonts(layer: TextLayer, places: Ints) -> list[int]:
    glyphs = layer.glyphs
    boxes = transform(ink_boxes(layer.text, glyphs.index[places].tolist()), layer.matrix)
    tops, bottoms = ((glyphs.base[places] - boxes[:, side]) / glyphs.size[places] for side in (1, 3))
    return [
        font
        for font, code, bottom, top in zip(
            glyphs.font[places].tolist(), glyphs.code[places].tolist(), bottoms, tops, strict=True
        )
        if code in REACHES
        and top - bottom > THINNEST
        and not any(reach.allows(bottom, top) for reach in REACHES[code])
        and not ANY_NAME.match(layer.fonts[font].name)
    ]
