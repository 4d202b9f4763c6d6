"""A page's glyphs as arrays, in the order in which they are drawn."""

import ctypes
import functools
import re
from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import NamedTuple, Self, TypeVar

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as pdfium_raw
from numpy.typing import NDArray

from pagereader.text_layer import bulk
from pagereader.text_layer.bulk import Flags, Floats, Handle, Ints
from pagereader.text_layer.space import transform

BOLD_NAME = re.compile(
    r"bold|black|heavy|demi|-medi(?!um)|(cm|cmss|sf|hfbr)bx|kp-medium|(cmb|sfs[xo]|sfb[il])\d|[-.](b|bi|bd)\b"
    r"|(libertine|biolinum)[ot][bz]",
    re.IGNORECASE,
)
MATH_NAME = re.compile(
    r"cmmi|cmsy|cmbsy|cmex|ms[ab]m|eu[fsr]m|rsfs|math|mtmi|mtsy|mtex|mt2|mt-?extra|[tp]xb?(mi|sy|ex)|euclid"
    r"|eu[fsr]b|euex|bbm\d|dsrom|bbold|kp-.*-m-",
    re.IGNORECASE,
)
ITALIC_NAME = re.compile(r"ital|obli|slant|cm(bx)?(ti|sl)|sf(ti|sl|bi)|[-.](it?|bi|\w+It)\b", re.IGNORECASE)
FIXED_WIDTH_NAME = re.compile(
    r"cour|mono(?!type)|consol|menlo|monl|cm(i|sl)?tt|sftt|txtt|typewriter|lettergothic", re.IGNORECASE
)
SUBSET_TAG = re.compile(r"^[A-Z]{6}\+")  # Its random letters may spell a style.
ITALIC_FLAG = 64
FIXED_ADVANCES = (0.46, 0.65)  # Ems. A bitmap font's size is a guess, which may be a little large.
LINE_END_HYPHENS = (0x2, 0xFFFE)  # What pdfium puts in place of a hyphen at the end of a line.
TILT = 0.26  # The sine of 15 degrees: more than a skewed scan, less than a watermark.
# A font's mean advance in ems lies between these. Outside them, its stated size is in units of its own.
NARROWEST, WIDEST, USUAL_ADVANCE = 0.12, 1.6, 0.48
WORD_GAP = 0.17  # Ems. TeX's thin space, and more than any kerning.
WIDE_SPACE = 0.36  # Of the font's height.
PROBE_STRIDE = 6
FIRST_IDEOGRAPH = 0x2E80
VERTICAL_GLYPHS = 3
PLAUSIBLE_SIZES = (4, 40)  # Points. At such sizes, odd advances are a font of accents or long arrows.


Value = TypeVar("Value", bound=np.generic)


def previous(column: NDArray[Value]) -> NDArray[Value]:
    """For each glyph, the value of the one before. `np.roll` gives the same, five times as slowly."""
    return np.concatenate((column[-1:], column[:-1]))


def following(column: NDArray[Value]) -> NDArray[Value]:
    return np.concatenate((column[1:], column[:1]))


def changes(column: Ints | Flags) -> Flags:
    """Whether each glyph is the first, or has another value than the one before."""
    return np.concatenate(([True], column[1:] != column[:-1]))


class Font(NamedTuple):
    name: str
    bold: bool
    math: bool
    italic: bool
    fixed_width: bool
    embedded: bool


@dataclass
class Glyphs:
    """`start` and `end` run along the text and `base` grows toward the next line, whatever its angle."""

    index: Ints
    code: Ints
    start: Floats
    end: Floats
    base: Floats
    size: Floats
    quarter: Ints
    """Quarter turns clockwise that set the glyph upright."""
    font: Ints
    address: Ints
    """Of the glyph's text object."""
    invisible: Flags
    tilted: Flags
    vertical: Flags
    spaced: Flags
    """A space comes before the glyph."""

    hidden: Flags
    """Drawn, but not seen."""
    struck: Flags
    link: Ints
    """Counts the page's links from 1."""

    def __len__(self) -> int:
        return len(self.code)

    def level(self) -> Flags:
        """Whether each glyph is drawn, and neither turned nor tilted."""
        is_upright: Flags = self.quarter == 0
        return is_upright & ~self.tilted & ~self.invisible

    def joined(self) -> Flags:
        """Whether each glyph goes on with the word of the one before."""
        gap = self.start - previous(self.end)
        joined: Flags = (gap < WORD_GAP * self.size) & (
            self.start > previous(self.start) - WORD_GAP * self.size
        )
        joined &= ~self.spaced & (abs(self.base - previous(self.base)) < 0.05 * self.size)
        joined[:1] = False
        return joined

    def cores(self) -> Floats:
        """Each glyph's box on the page, without the sides that its neighbours' ink may reach."""
        side = (self.end - self.start) / 4
        start, end = self.start + side, self.end - side
        top, bottom = self.base - 0.75 * self.size, self.base + 0.15 * self.size
        upright = np.array([start, top, end, bottom]).T
        if not self.quarter.any():
            return upright
        turned = [top, -end, bottom, -start], [-end, -bottom, -start, -top], [-bottom, start, -top, end]
        return np.choose(self.quarter[:, None], [upright, *(np.array(box).T for box in turned)])

    def centres(self) -> Floats:
        cores = self.cores()
        return (cores[:, :2] + cores[:, 2:]) / 2

    def take(self, chosen: Ints | Flags) -> Self:
        return type(self)(*[column[chosen] for column in vars(self).values()])


def read_glyphs(
    text_page: pdfium.PdfTextPage, matrix: Floats, width: float, height: float
) -> tuple[Glyphs, list[Font]]:
    text = bulk.handle_of(text_page.raw)
    codes = _codes(text_page)
    codes[_inked_spaces(text, codes)] = 0xFFFD
    index, spaced = _drawn(codes, _math_in_spaces(text, codes))
    boxes = transform(bulk.floats("FPDFText_GetLooseCharBox", text, index.tolist(), 4), matrix)
    left, top, right, bottom = boxes.T
    is_on_page = (right > 0) & (bottom > 0) & (left < width) & (top < height)
    if not is_on_page.all():
        index, spaced, boxes = index[is_on_page], spaced[is_on_page], boxes[is_on_page]
        left, top, right, bottom = boxes.T
    if not len(index):
        kinds = {Ints: np.int64, Floats: np.float64, Flags: np.bool_}
        return Glyphs(*(np.zeros(0, kinds[field.type]) for field in fields(Glyphs))), []  # type: ignore[index]

    addresses = _owners(text, index)
    is_first = changes(addresses)
    firsts, owner = np.flatnonzero(is_first), np.cumsum(is_first) - 1
    objects = bulk.handles(addresses[firsts])
    font, fonts = _fonts(objects)
    modes = np.array(bulk.values("FPDFTextObj_GetTextRenderMode", None, objects))
    stated = bulk.floats("FPDFTextObj_GetFontSize", None, objects, 1)[:, 0]
    placed = bulk.floats("FPDFText_GetMatrix", text, index[firsts].tolist(), 6)
    along = placed[:, 0:2] @ matrix[:2] * np.where(stated < 0, -1, 1)[:, None]
    origin = placed[:, 4:6] @ matrix[:2] + matrix[2]
    scale = np.maximum(np.hypot(*along.T), 1e-9)
    size = abs(stated * (placed[:, 0] * placed[:, 3] - placed[:, 1] * placed[:, 2])) / scale
    quarter = np.rint(np.arctan2(-along[:, 1], along[:, 0]) / (np.pi / 2)).astype(np.int64) % 4

    start, end = left.copy(), right.copy()
    if quarter.any():
        start = np.choose(quarter[owner], [left, -bottom, -right, top])
        end = np.choose(quarter[owner], [right, -top, -left, bottom])
    origin_along, origin_across = _upright(origin, quarter)
    forward, sideways = _upright(along, quarter)
    slope = sideways / np.maximum(forward, 1e-9)
    base = origin_across[owner] + (start - origin_along[owner]) * slope[owner]
    size = _true_sizes(size[owner], end - start, font[owner])
    # Layout's work follows a glyph's extent, so a damaged matrix must not make one larger than the page.
    limit = max(width, height)
    size, base = np.minimum(size, limit), base.clip(-limit, limit)
    invisible = (modes == pdfium_raw.FPDF_TEXTRENDERMODE_INVISIBLE)[owner]
    tilted = (abs(sideways) > TILT * scale)[owner]
    shape = start, end, base, size, quarter[owner]
    vertical, hidden, struck = np.zeros((3, len(index)), bool)
    flags = invisible, tilted, vertical, spaced, hidden, struck
    glyphs = Glyphs(index, codes[index], *shape, font[owner], addresses, *flags, np.zeros_like(index))
    _turn_vertical_text(glyphs, boxes)
    for number in _evenly_spaced(glyphs):
        fonts[number] = fonts[number]._replace(fixed_width=True)
    return glyphs, fonts


def _evenly_spaced(glyphs: Glyphs) -> list[int]:
    """The fonts in which an "i" or a "t" is as wide as other letters. Many lack the flag that says so."""
    shared = glyphs.start == previous(glyphs.start)  # The letters of a ligature have one width.
    small = glyphs.code | 0x20
    letters = np.flatnonzero((small >= ord("a")) & (small <= ord("z")) & ~shared & ~following(shared))
    font, width = glyphs.font[letters], ((glyphs.end - glyphs.start) / glyphs.size)[letters]
    narrow = (small[letters] == ord("i")) | (glyphs.code[letters] == ord("t"))
    count, narrows = np.bincount(font), np.bincount(font, narrow)
    # The Latin letters of Chinese and Japanese fonts are half an em wide, and no code.
    has_ideographs = ((glyphs.code >= FIRST_IDEOGRAPH) & (glyphs.code < 0xD800)).any()
    least = 0.51 if has_ideographs else FIXED_ADVANCES[0]
    fitting = np.bincount(font, (width > least) & (width < FIXED_ADVANCES[1]))
    return np.flatnonzero((narrows > 0) & (count > narrows + 1) & (fitting == count)).tolist()


def _codes(text_page: pdfium.PdfTextPage) -> Ints:
    count = text_page.count_chars()
    text = bulk.handle_of(text_page.raw)
    units = (ctypes.c_uint16 * (2 * count + 1))()
    written = bulk.function("FPDFText_GetText")(text, 0, count, units) - 1
    if written == count:
        codes = np.frombuffer(units, np.uint16, count).astype(np.int64)
    else:  # The text leaves out control codes, so its indexes are not those of the glyphs.
        codes = np.array(bulk.values("FPDFText_GetUnicode", text, range(count)), np.int64)
    suspects = np.flatnonzero((codes == LINE_END_HYPHENS[0]) | (codes == LINE_END_HYPHENS[1]))
    hyphens = np.array(bulk.values("FPDFText_IsHyphen", text, suspects.tolist())) == 1
    codes[suspects[hyphens]] = ord("-")
    codes[(codes < 0) | (codes > 0x10FFFF)] = 0xFFFD
    return codes


def _inked_spaces(text: Handle, codes: Ints) -> list[int]:
    """Ligatures that are mapped to a space, as in "informa on". They are wider than true spaces."""
    small = (codes >= ord("a")) & (codes <= ord("z"))
    spaces = np.flatnonzero((codes == 0x20) & previous(small) & following(small))
    left, top, right, bottom = bulk.floats("FPDFText_GetLooseCharBox", text, spaces.tolist(), 4).T
    height = abs(top - bottom)
    wide = right - left > WIDE_SPACE * height
    if not 0 < 2 * np.count_nonzero(wide) <= len(spaces):
        return []
    left, bottom, right, top = ink_boxes(text, spaces[wide].tolist()).T
    least = WIDE_SPACE * height[wide]
    inked = spaces[wide][(np.minimum(top - bottom, 2 * (right - left)) > least) & (least > 0)].tolist()
    placed = bulk.floats("FPDFText_GetMatrix", text, inked, 6)
    return [space for space, slope in zip(inked, placed[:, 1].tolist(), strict=True) if not slope]


def ink_boxes(text: Handle, indexes: Sequence[int]) -> Floats:
    """Left, bottom, right and top of each character's ink, in the PDF's coordinates."""
    return bulk.floats("FPDFText_GetCharBox", text, indexes, 4, pointers=4, kind=ctypes.c_double)[
        :, [0, 2, 1, 3]
    ]


def _math_in_spaces(text: Handle, codes: Ints) -> Ints:
    """TeX's fonts for mathematics have no space, and with no Unicode map a delimiter may have its code."""
    spaces = np.flatnonzero((codes == 0x20) | (codes == 0x9) | (codes == 0xA0))
    spaces = spaces[np.array(bulk.values("FPDFText_HasUnicodeMapError", text, spaces.tolist())) == 1]
    if len(spaces):
        font, fonts = _fonts(bulk.values("FPDFText_GetTextObject", text, spaces.tolist(), Handle))
        spaces = spaces[np.array([each.math for each in fonts])[font]]
    return np.asarray(spaces, np.int64)


def _drawn(codes: Ints, inked: Ints) -> tuple[Ints, Flags]:
    """The indexes of all but spaces and pdfium's own line breaks, and whether a space comes before each."""
    space = (codes == 0x20) | (codes == 0xA0) | (codes == 0x9) | ((codes >= 0x2000) & (codes <= 0x200A))
    space[inked] = False
    line_break = np.zeros(len(codes), bool)
    returns = np.flatnonzero((codes[:-1] == 0xD) & (codes[1:] == 0xA))
    line_break[returns] = line_break[returns + 1] = True
    index = np.flatnonzero(~(space | line_break))
    return index, space[index - 1]


def _owners(text: Handle, index: Ints) -> Ints:
    """Each glyph's text object. An object's glyphs are adjacent, so most lie between two that were asked."""

    def ask(chosen: Ints) -> Ints:
        return np.array(
            bulk.values("FPDFText_GetTextObject", text, chosen.tolist(), ctypes.c_size_t), np.int64
        )

    probes = ask(index[::PROBE_STRIDE])
    addresses = probes.repeat(PROBE_STRIDE)[: len(index)]
    unsure = np.append(probes[1:] != probes[:-1], True).repeat(PROBE_STRIDE)[: len(index)]
    unsure[::PROBE_STRIDE] = False
    addresses[unsure] = ask(index[unsure])
    return addresses


def _turn_vertical_text(glyphs: Glyphs, boxes: Floats) -> None:
    """Chinese and Japanese that is written downward reads as a line does once the page is turned left."""
    left, top, right, bottom = boxes.T
    ideograph = (glyphs.code >= FIRST_IDEOGRAPH) & (glyphs.code < 0xA000) & (glyphs.quarter == 0)
    if not ideograph.any():
        return
    drop = np.diff(top + bottom) / 2 / glyphs.size[1:]
    under = (abs(np.diff(left + right)) < glyphs.size[1:]) & (drop > 0.4) & (drop < 1.4)
    stretch = np.append(0, np.cumsum(~under))
    vertical = (np.bincount(stretch, ideograph) >= VERTICAL_GLYPHS)[stretch]
    middle = (np.bincount(stretch, left + right) / 2 / np.bincount(stretch))[stretch]
    for column, values in (
        (glyphs.start, top),
        (glyphs.end, bottom),
        (glyphs.base, 0.3 * glyphs.size - middle),
        (glyphs.quarter, 3),
        (glyphs.vertical, True),
    ):
        np.copyto(column, values, where=vertical)


def _upright(points: Floats, quarter: Ints) -> tuple[Floats, Floats]:
    x, y = points.T
    return (
        (np.choose(quarter, [x, -y, -x, y]), np.choose(quarter, [y, x, -y, -x])) if quarter.any() else (x, y)
    )


def _fonts(objects: list[Handle]) -> tuple[Ints, list[Font]]:
    """Each object's font number, and the fonts. Two fonts of one name get different names."""
    addresses = bulk.values("FPDFTextObj_GetFont", None, objects, ctypes.c_size_t)
    numbers = {address: number for number, address in enumerate(dict.fromkeys(addresses))}
    buffer = ctypes.create_string_buffer(256)
    fonts = []
    for address, number in numbers.items():
        buffer.value = b""
        bulk.function("FPDFFont_GetBaseFontName")(Handle(address), buffer, ctypes.c_size_t(len(buffer)))
        flags = max(bulk.function("FPDFFont_GetFlags")(Handle(address)), 0)
        embedded = bulk.function("FPDFFont_GetIsEmbedded")(Handle(address)) != 0
        fonts.append(_font(buffer.value, number, flags, embedded))
    return np.array([numbers[address] for address in addresses]), fonts


@functools.lru_cache(maxsize=1024)
def _font(base_name: bytes, number: int, flags: int, embedded: bool) -> Font:
    name = SUBSET_TAG.sub("", base_name.decode("latin-1"))
    bold, math = bool(BOLD_NAME.search(name)), bool(MATH_NAME.search(name))
    italic = not math and bool(ITALIC_NAME.search(name) or flags & ITALIC_FLAG)
    return Font(f"{name}#{number}", bold, math, italic, bool(FIXED_WIDTH_NAME.search(name)), embedded)


def _true_sizes(size: Floats, advance: Floats, font: Ints) -> Floats:
    """Type 3 fonts are scaled by a matrix that pdfium does not give, so their glyphs' widths stand in."""
    size = np.maximum(size, 1e-3)
    mean_advance = np.bincount(font, advance / size) / np.maximum(np.bincount(font), 1)
    wrong = ((mean_advance < NARROWEST) & (mean_advance > 0)) | (mean_advance > WIDEST)
    mean_size = np.bincount(font, size) / np.maximum(np.bincount(font), 1)
    wrong &= (mean_size < PLAUSIBLE_SIZES[0]) | (mean_size > PLAUSIBLE_SIZES[1])
    corrected: Floats = np.maximum(size * np.where(wrong, mean_advance / USUAL_ADVANCE, 1)[font], 0.1)
    return corrected
