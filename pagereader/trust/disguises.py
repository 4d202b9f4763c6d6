"""Glyphs that are not the characters which they claim to be, as the reach of their ink shows."""

from string import ascii_letters, digits
from typing import NamedTuple

import numpy as np

from pagereader.scripts import SUPERSCRIPTS
from pagereader.text_layer import TextLayer
from pagereader.text_layer.bulk import Floats, Ints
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
DOT = Reach((0.05, 0.4), (0.3, 0.6))
THICKEST_STROKE = 0.15  # Ems. The ideograph for "one" is no higher.
FIRST_KANA = 0x3041
FRACTION_SLASH = 0x2044
WIDEST_SUPERIOR = 0.45  # Ems. Few plain figures are narrower, so few need measuring.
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
    level = np.flatnonzero(suspects & glyphs.level())
    if len(level):
        _, firsts = np.unique(glyphs.font[level] * 128 + glyphs.code[level], return_index=True)
        glyphs.code[suspects & np.isin(glyphs.font, _misfitting_fonts(layer, level[firsts]))] = ord(UNKNOWN)


def unmask_bullets(layer: TextLayer) -> None:
    """A font's only glyph on the page may be a dot that is mapped to a kana or an ideograph."""
    glyphs = layer.glyphs
    for font in set(glyphs.font[(glyphs.code >= FIRST_KANA) & glyphs.level()].tolist()):
        places = np.flatnonzero(glyphs.font == font)
        if not np.ptp(glyphs.code[places]) and chr(glyphs.code[places[0]]).isalpha():
            (bottom,), (top,) = _reaches(layer, places[:1])
            if DOT.allows(bottom, top) and top - bottom > THICKEST_STROKE:
                glyphs.code[places] = ord("•")


def raise_superior_figures(layer: TextLayer) -> None:
    """A font's own raised figures are often mapped to plain ones, which would run into a word or a number."""
    glyphs = layer.glyphs
    is_digit = (glyphs.code >= ord("0")) & (glyphs.code <= ord("9"))
    if (glyphs.code == FRACTION_SLASH).any():  # Numerators look the same, and their slash explains them.
        next_other = np.flatnonzero(np.append(~is_digit, True))[np.cumsum(~is_digit)]
        is_digit &= np.append(glyphs.code, 0)[next_other] != FRACTION_SLASH
    places = np.flatnonzero(
        is_digit & (glyphs.end - glyphs.start < WIDEST_SUPERIOR * glyphs.size) & glyphs.level()
    )
    if len(places):
        raised = places[[*map(SUPERIOR.allows, *_reaches(layer, places))]]
        glyphs.code[raised] = [SUPERSCRIPTS[code] for code in glyphs.code[raised].tolist()]


def _reaches(layer: TextLayer, places: Ints) -> list[Floats]:
    """The bottoms and tops of the glyphs' ink, in ems above the baseline."""
    glyphs = layer.glyphs
    boxes = transform(ink_boxes(layer.text, glyphs.index[places].tolist()), layer.matrix)
    return [(glyphs.base[places] - boxes[:, side]) / glyphs.size[places] for side in (3, 1)]


def _misfitting_fonts(layer: TextLayer, places: Ints) -> list[int]:
    glyphs = layer.glyphs
    return [
        font
        for font, code, bottom, top in zip(
            glyphs.font[places].tolist(), glyphs.code[places].tolist(), *_reaches(layer, places), strict=True
        )
        if code in REACHES
        and top - bottom > THINNEST
        and not any(reach.allows(bottom, top) for reach in REACHES[code])
        and not ANY_NAME.match(layer.fonts[font].name)
    ]
