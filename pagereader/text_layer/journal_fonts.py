"""The symbol fonts of journals, which pass signs off as other characters: "P 5 0:05" for "P = 0.05"."""

import re
from collections.abc import Mapping
from string import ascii_letters, ascii_lowercase, ascii_uppercase, digits
from typing import NamedTuple

import numpy as np

from pagereader.evidence import PageRef
from pagereader.text_layer import bulk
from pagereader.text_layer.bulk import Handle
from pagereader.text_layer.glyph_names import declared_names, embedded_names, font_of
from pagereader.text_layer.glyphs import Font, Glyphs
from pagereader.text_layer.math_fonts import EXTENSION, ITALIC, SYMBOLS, UNKNOWN
from pagereader.text_layer.symbols import SYMBOL

NUMBERED_NAME = re.compile(r"[CH.](\d+)")
# Linotype's glyph names are numbers of its catalogue. Each run starts at its key.
LINOTYPE = {
    first + offset: sign
    for first, signs in {
        5007: "—–", 5037: "ℵ", 6036: "ℏ", 7001: "∀∃", 9001: "ΑΒΓΔΕΖΗΘΙΚΛΜΝΞΟΠΡΣΤΥΦΧΨΩ",
        9251: "αβγδεζηθικλμνξοπρσςτυφχψωϖϑϕ", 9280: "ϵϐϰ", 11001: "+−×÷=±∓∝∞", 11011: "∼", 11015: "≈",
        11017: "≦", 11021: "<>", 11032: "′″°", 11080: "·", 11083: "∅≧", 11088: "⩽", 11091: "⩾", 11124: "≶≷",
        11128: "∂", 11229: "≃", 11270: "≪≫", 11341: "|", 11349: "≤≥≲", 11407: "≳/", 11612: "∇", 11630: "‴",
        20648: "‖", 20841: "|", 20849: "()[]", 20856: "⟩", 20885: "∫", 22073: "□", 33355: "⩽⩾",
    }.items()
    for offset, sign in enumerate(signs)
}  # fmt: skip


class JournalFont(NamedTuple):
    name: re.Pattern[str]
    numbers: Mapping[int, str]
    """The signs of glyphs whose names are numbers, such as C14."""
    disguises: Mapping[int, str]
    """The signs that are mapped to characters which the font does not have."""


def _tex_font(name: str, slots: str, extra: str = "", disguises: str = "") -> JournalFont:
    """3B2 has TeX's fonts under other names, and a few more signs from slot 133 on."""
    numbers = {**dict(enumerate(slots)), **dict(enumerate(extra, 133)), 255: slots[0]}
    own = {code: sign for code, sign in enumerate(slots) if chr(code) not in slots + extra}
    own |= {ord("’"): slots[ord("'")], ord("‘"): slots[ord("`")]}
    return JournalFont(re.compile(name), numbers, own | dict(zip(map(ord, disguises), extra, strict=False)))


ROMAN = dict(enumerate("ΓΔΘΛΞΠΣΥΦΨΩ")) | dict(enumerate("ıȷ`´ˇ˘¯˚", 16)) | {95: "˙", 127: "¨"}
JOURNAL_FONTS = (
    _tex_font("AdvP4C4E51|TeX_?CM_?Maths_?Italic|BG-Maths-Italic", ITALIC),
    _tex_font("AdvP4C4E74|TeX_?CM_?Maths_?Symbols|BG-Maths-Symbol", SYMBOLS, "()+=[]", "ðÞþ¼½"),
    _tex_font("AdvP4C4E46|TeX_?CM_?Maths_?Extension|BG-Maths-Extension", EXTENSION),
    JournalFont(re.compile("AdvP4C4E59|TeX_?CM_?Roman|BG-Maths-Roman"), ROMAN, {ord("_"): "˙"}),
    JournalFont(re.compile("MathematicalPi|Universal-Greek"), LINOTYPE, {}),
    JournalFont(re.compile("AdvPSSym"), {ord(key): sign for key, sign in SYMBOL.items()}, {}),
    JournalFont(
        re.compile("AdvPSMP1[013]"),
        {},
        dict(zip(map(ord, ascii_lowercase), "αβγδεζηθικλμνξοπρστυφχψω", strict=False)),
    ),
    # TIPA keeps phonetic letters at the codes of capitals, digits and signs.
    JournalFont(
        re.compile("TeX-[tx]ipa"), {}, dict.fromkeys(map(ord, f'{ascii_uppercase}{digits}@:;"'), UNKNOWN)
    ),
    # These have no Latin letter or digit, and nothing says what they have.
    JournalFont(
        re.compile("AdvPSMP|AdvGreek|AdvPS4721B4|AdvPS3FDD77|AdvP80516|TeX-[tx]ipx"),
        {},
        dict.fromkeys(map(ord, ascii_letters + digits), UNKNOWN),
    ),
)
ANY_NAME = re.compile("|".join(font.name.pattern for font in JOURNAL_FONTS))


def decode_journal_fonts(glyphs: Glyphs, fonts: list[Font], text: Handle, ref: PageRef) -> None:
    for number, font in enumerate(fonts):
        if not ANY_NAME.match(font.name) or not len(places := np.flatnonzero(glyphs.font == number)):
            continue
        known = next(each for each in JOURNAL_FONTS if each.name.match(font.name))
        errors = bulk.values("FPDFText_HasUnicodeMapError", text, glyphs.index[places].tolist())
        names = None
        for place, code, error in zip(places.tolist(), glyphs.code[places].tolist(), errors, strict=True):
            if error != 1 and code >= ord(" "):
                glyphs.code[place] = ord(known.disguises.get(code, chr(code)))
                continue
            # With no map, pdfium gives the code. A subset may renumber its glyphs, but keeps their names.
            if names is None:
                names = declared_names(ref, font) or embedded_names(font_of(int(glyphs.address[place])))
            found = NUMBERED_NAME.fullmatch(names.get(code, ""))
            glyphs.code[place] = ord(known.numbers.get(int(found[1]), UNKNOWN) if found else UNKNOWN)
        is_raised = glyphs.base[places] < glyphs.base[places - 1] - glyphs.size[places] / 5
        glyphs.code[places[is_raised & (glyphs.code[places] == ord("◦"))]] = ord("°")
