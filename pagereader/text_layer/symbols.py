"""Symbol fonts, whose glyphs come as the codes of their keys or as private-use characters."""

import re

import numpy as np

from pagereader.text_layer.glyphs import WIDEST, Font, Glyphs

LOGO_GLYPHS = 3
PICTURE_FONT = re.compile(r"logos|icons|awesome", re.IGNORECASE)
PRIVATE = 0xF000  # Windows adds this to a symbol font's codes.
SOFT_HYPHEN = 0xAD
SYMBOL = dict(
    zip(
        "abcdefghijklmnopqrstuvwxyzDFGLPQSWXY-£¥¬®°±³´µ¶·¸¹º»ÖåòÓÒÔ¢+=<>()[]/,.:;%0123456789",
        "αβχδεφγηιϕκλμνοπθρστυϖωξψζΔΦΓΛΠΘΣΩΞΨ−≤∞←→°±≥×∝∂•÷≠≡≈√∑∫©®™′+=<>()[]/,.:;%0123456789",
        strict=True,
    )
)
WINGDINGS = dict(zip("§¨Øüûýþvlnopqru¢¡\x9fàßáâè*(", "▪☐➢✓✗☒☑❖●■☐☐☐☐◆○○•→←↑↓➔✉☎", strict=True))
WINGDINGS_2 = dict(zip("OPQRST£", "✗✓☒☑☒☒☐", strict=True))


def decode_symbols(glyphs: Glyphs, fonts: list[Font]) -> None:
    _decode_hollow_bullets(glyphs, fonts)
    _unmap_logos(glyphs, fonts)
    _decode_drawn_hyphens(glyphs)
    for number, font in enumerate(fonts):
        name = font.name.lower()
        if "wingdings" in name or "webdings" in name:
            # Wingdings 3 and Webdings have other pictures. Unknown ones stay private, and not letters.
            family = name.split("#")[0].split("+")[-1]
            known = {} if "3" in family or "web" in family else WINGDINGS_2 if "2" in family else WINGDINGS
            places = np.flatnonzero(
                (glyphs.font == number) & ((glyphs.code <= 0xFF) | (glyphs.code >> 8 == PRIVATE >> 8))
            )
        elif "symbol" in name:
            known, places = (
                SYMBOL,
                np.flatnonzero((glyphs.font == number) & (glyphs.code >> 8 == PRIVATE >> 8)),
            )
        else:
            continue
        keys = (glyphs.code[places] & 0xFF).tolist()
        glyphs.code[places] = [ord(known.get(chr(key), chr(PRIVATE + key))) for key in keys]


def _unmap_logos(glyphs: Glyphs, fonts: list[Font]) -> None:
    """A font of logos or icons keeps them at the codes of letters, and the page uses one or two."""
    for number in np.flatnonzero(np.bincount(glyphs.font) <= LOGO_GLYPHS).tolist():
        for place in np.flatnonzero(glyphs.font == number).tolist():
            is_wide = glyphs.end[place] - glyphs.start[place] > WIDEST * glyphs.size[place]
            is_picture = (is_wide or PICTURE_FONT.search(fonts[number].name)) and not fonts[number].math
            if is_picture and glyphs.code[place] < 0x80 and not glyphs.invisible[place]:
                glyphs.code[place] = 0xFFFD


def _decode_hollow_bullets(glyphs: Glyphs, fonts: list[Font]) -> None:
    """Word's is a lone "o" in Courier New that begins a line of another font."""
    for number, font in enumerate(fonts):
        if "courier" in font.name.lower():
            own = glyphs.font == number
            begins = abs(glyphs.base - np.roll(glyphs.base, 1)) > glyphs.size / 2
            apart = np.roll(glyphs.start, -1) - glyphs.end > glyphs.size / 2
            glyphs.code[own & (glyphs.code == ord("o")) & begins & apart & ~np.roll(own, -1)] = ord("◦")


def _decode_drawn_hyphens(glyphs: Glyphs) -> None:
    """Some fonts map their one hyphen to the soft hyphen. A true one takes no room inside a line."""
    room = np.minimum(glyphs.end, np.roll(glyphs.start, -1)) - glyphs.start
    glyphs.code[(glyphs.code == SOFT_HYPHEN) & (room > glyphs.size / 5)] = ord("-")
