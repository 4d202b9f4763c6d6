"""Symbol fonts, whose glyphs come as the codes of their keys or as private-use characters."""

import numpy as np

from pagereader.text_layer.glyphs import Font, Glyphs

PRIVATE = 0xF000  # Windows adds this to a symbol font's codes.
SYMBOL = dict(
    zip(
        "abcdefghijklmnopqrstuvwxyzDFGLPQSWXY-£¥¬®°±³´µ¶·¸¹º»ÖåòÓÒÔ¢+=<>()[]/,.:;%0123456789",
        "αβχδεφγηιϕκλμνοπθρστυϖωξψζΔΦΓΛΠΘΣΩΞΨ−≤∞←→°±≥×∝∂•÷≠≡≈√∑∫©®™′+=<>()[]/,.:;%0123456789",
        strict=True,
    )
)
WINGDINGS = dict(zip("§¨Øüûýþvlnopqru¢¡\x9fàßáâè", "▪☐➢✓✗☒☑❖●■☐☐☐☐◆○○•→←↑↓➔", strict=True))
# Several journals' mathematics font has these signs at the codes of Icelandic letters, and no Unicode map.
JOURNAL_SIGNS = str.maketrans("ðÞþ¼½", "()+=[")


def decode_symbols(glyphs: Glyphs, fonts: list[Font]) -> None:
    _decode_journal_signs(glyphs, fonts)
    for number, font in enumerate(fonts):
        name = font.name.lower()
        if "wingdings" in name or "webdings" in name:
            # Wingdings 2 and 3 have other pictures. Those we do not know stay private, and not letters.
            known = (
                {}
                if any(kind in name.split("#")[0].split("+")[-1] for kind in ("2", "3", "web"))
                else WINGDINGS
            )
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


def _decode_journal_signs(glyphs: Glyphs, fonts: list[Font]) -> None:
    for number, font in enumerate(fonts):
        if "AdvP4C4E74" in font.name or "TeX_CM_Maths_Symbols" in font.name:
            places = np.flatnonzero(glyphs.font == number)
            glyphs.code[places] = [JOURNAL_SIGNS.get(code, code) for code in glyphs.code[places].tolist()]
