"""The pieces that formulas are built from: a glyph, a word, or something already built."""

import functools
import re
import unicodedata
from collections.abc import Sequence
from string import digits

import msgspec
import numpy as np

from pagereader.blocks import Box
from pagereader.math.symbols import DELIMITERS, FUNCTIONS, KNOWN, LETTERS, OPERATORS, symbol_of
from pagereader.math.tree import Face, Row, Symbol
from pagereader.math.variants import CONFUSED, variant
from pagereader.text_layer.bulk import Floats, Handle
from pagereader.text_layer.glyphs import Font, Glyphs, ink_boxes
from pagereader.text_layer.math_fonts import EXTENSION, family_of
from pagereader.text_layer.space import transform

# In ems.
AXIS = 0.25  # Above the baseline. Signs, bars, operators and tall delimiters are centred on it.
TOUCHING = 0.125
TALL = 1.12  # A delimiter of the text's size is no taller.
HEIGHTS = (1.5, 2.1, 2.7, 3.3)  # Between those of \big, \Big, \bigg, \Bigg and what is taller.
KNOWN_WORDS = 1024  # That are kept for each font.
STRETCHY = DELIMITERS | OPERATORS | {"√", "⨿"}
VARIATION_SELECTORS = "".join(map(chr, range(0xFE00, 0xFE10)))
AS_DELIMITER = {"∣": "|", "∥": "‖"}  # Only the space around it makes a bar a relation.
AS_OPERATOR = dict(zip("∪∩⊎⊔∧∨⊕⊗⊙⨿", "⋃⋂⨄⨆⋀⋁⨁⨂⨀∐", strict=True))  # An extension font has only large signs.
SANS = re.compile(r"cmss|sfss|sans|sanl|helv|arial|biolinum|sf-kp", re.IGNORECASE)


class Atom(msgspec.Struct, gc=False, eq=False):
    text: str
    """Empty for what was built."""
    row: Row
    left: float
    top: float
    right: float
    bottom: float
    """Left and right are those of its advance, and top and bottom those of its ink."""
    axis: float
    size: float
    glyphs: list[int]
    is_math: bool = False
    """Only a formula has such a thing."""
    is_italic: bool = False
    """In the italics of the text, from which some fonts take their variables."""
    is_centred: bool = False
    """It has no baseline, and its size may not be that of its line."""
    is_doubtful: bool = False
    ink: tuple[float, float] = (0, 0)
    """A glyph's, from left to right."""
    bars: tuple[Box, ...] = ()

    @property
    def centre(self) -> float:
        return (self.left + self.right) / 2

    @property
    def face(self) -> Face:
        return first.face if isinstance(first := self.row[0], Symbol) else ""

    @property
    def is_tall(self) -> bool:
        return self.is_centred and self.text in DELIMITERS


def bounds(atoms: Sequence[Atom]) -> Box:
    return (
        min([atom.left for atom in atoms]),
        min([atom.top for atom in atoms]),
        max([atom.right for atom in atoms]),
        max([atom.bottom for atom in atoms]),
    )


def compound(row: Row, pieces: Sequence[Atom], main: Atom, text: str = "", bar: Box | None = None) -> Atom:
    """One atom in place of several. It stands on its line as `main` does."""
    left, top, right, bottom = bounds(pieces)
    if bar:
        left, top, right, bottom = (
            min(left, bar[0]),
            min(top, bar[1]),
            max(right, bar[2]),
            max(bottom, bar[3]),
        )
    return Atom(
        text, row, left, top, right, bottom, main.axis, main.size,
        [glyph for piece in pieces for glyph in piece.glyphs],
        any(piece.is_math for piece in pieces), main.is_italic, main.is_centred,
        any(piece.is_doubtful for piece in pieces), (left, right),
        sum((piece.bars for piece in pieces), (bar,) if bar else ()),
    )  # fmt: skip


def centre_on_ink(atom: Atom) -> Atom:
    atom.axis, atom.is_centred, atom.is_math = (atom.top + atom.bottom) / 2, True, True
    if atom.text in DELIMITERS:
        height = 1 + sum(atom.bottom - atom.top > limit * atom.size for limit in HEIGHTS)
        atom.row = (Symbol(atom.text, height=height),)
    return atom


def read_atoms(
    glyphs: Glyphs, fonts: list[Font], text: Handle, matrix: Floats, turns: Floats, bars: list[Box]
) -> list[Atom]:
    """The upright glyphs in the order of drawing, which `turns` gives. A word of the text is one atom."""
    order = np.lexsort((glyphs.index, turns))
    order = order[glyphs.level()[order]]
    if not len(order):
        return []
    own, families = glyphs.take(order), [family_of(font) for font in fonts]
    is_text = np.array([not family or family.face == "upright" for family in families])[own.font]
    small = own.code | 0x20
    is_letter = is_text & (
        ((small >= ord("a")) & (small <= ord("z")))
        | ((own.code >= 0xDF) & (own.code < 0x250) & (own.code != 0xF7))
        | ((own.code >= 0x400) & (own.code < 0x1D00))
    )
    gap = (own.start - np.roll(own.end, 1)) / own.size
    goes_on = is_letter & np.roll(is_letter, 1) & (own.font == np.roll(own.font, 1)) & own.joined()
    for _, y, end, _ in bars if any(font.italic for font in fonts) else ():  # A root may end inside "mx".
        goes_on &= (abs(own.start - end) > 0.8) | (abs(own.base - own.size / 2 - y) > own.size / 2 + 1)
    goes_on = (goes_on & (gap < TOUCHING)) | (own.code >> 10 == 0xDC00 >> 10) | (own.code >> 4 == 0xFE0)
    firsts = np.flatnonzero(~goes_on[1:]) + 1
    firsts, lasts = np.append(0, firsts), np.append(firsts, len(own)) - 1
    inks = transform(ink_boxes(text, own.index[firsts].tolist()), matrix).tolist()
    letters, places = "".join(map(chr, own.code.tolist())), order.tolist()
    styles = [_style_of(font._replace(name=font.name.rstrip(digits))) for font in fonts]
    columns = (firsts, lasts, own.font[firsts], own.start[firsts], own.end[lasts], own.base[firsts])
    atoms = []
    for first, last, font, start, end, base, size, ink in zip(
        *(column.tolist() for column in columns), own.size[firsts].tolist(), inks, strict=True
    ):
        word, row, is_math, is_doubtful = styles[font].read(letters[first : last + 1])
        top, bottom = (ink[1], ink[3]) if len(word) == 1 else (base - 0.68 * size, base + 0.05 * size)
        if word in CONFUSED:
            sign = variant(word, (ink[2] - ink[0]) / size, (base - top) / size, int(own.address[first]))
            row = (msgspec.structs.replace(row[0], text=sign),)
        atom = Atom(
            word, row, start, top, end, bottom, base - AXIS * size, size, places[first : last + 1],
            is_math, fonts[font].italic and not fonts[font].fixed_width, False, is_doubtful, (ink[0], ink[2]),
        )  # fmt: skip
        atoms.append(centre_on_ink(atom) if styles[font].is_extension else atom)
    _centre_tall_signs(atoms, float(np.median(own.size)))
    return atoms


def _centre_tall_signs(atoms: list[Atom], usual_size: float) -> None:
    """Some producers make a sign tall by setting it in larger type."""
    for place, atom in enumerate(atoms):
        if atom.text in STRETCHY:
            around = (
                other.size for other in atoms[max(place - 10, 0) : place + 10] if other.text not in STRETCHY
            )
            size = max([usual_size, *around])
            if is_scaled := atom.size > 1.1 * size:
                atom.size = size
            if atom.text in OPERATORS or is_scaled or atom.bottom - atom.top > TALL * atom.size:
                centre_on_ink(atom)


class _Style:
    """What a font makes of its characters."""

    def __init__(self, font: Font) -> None:
        self._font, self._family = font, family_of(font)
        self.is_extension = bool(self._family and self._family.slots == EXTENSION)
        self._symbol = functools.cache(self._read_symbol)
        self.read = functools.lru_cache(maxsize=KNOWN_WORDS)(self._read)

    def _read(self, raw: str) -> tuple[str, Row, bool, bool]:
        """The text, its symbols, whether only formulas have it, and whether it may be something else."""
        family = self._family
        if len(raw) > 1 and raw.isascii():  # A word.
            row = tuple(map(self._symbol, raw))
            if raw in FUNCTIONS and row[0].face == "sans":  # Slides set all their formulas so.
                row = tuple([Symbol(letter, "upright") for letter in raw])
            return raw, row, False, self._font.math and not family
        text = raw.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        text = text[0] + text[1:].strip(VARIATION_SELECTORS)
        symbols = tuple(map(self._symbol, text))
        sign = symbols[0].text
        is_plain = sign.isascii() and sign.isalnum()
        is_math = sign in LETTERS or (is_plain and not text.isascii() and len(text) == 1)
        is_math |= bool(family and (family.face != "upright" or not text.isascii()) and not sign.isdigit())
        is_letter = sign.isalnum() and unicodedata.category(sign) != "Lm"  # Those are loose accents.
        is_doubtful = not (sign in KNOWN or is_letter) or (self._font.math and not family)
        is_prose = text in "-–'’•"  # In a formula these are other signs.
        return (
            text if is_prose else "".join([symbol.text for symbol in symbols]),
            symbols,
            is_math,
            is_doubtful,
        )

    def _read_symbol(self, character: str) -> Symbol:
        if character == "-" and not self._family:
            return Symbol("‐")
        character = (AS_DELIMITER | AS_OPERATOR if self.is_extension else AS_DELIMITER).get(
            character, character
        )
        symbol, font, family = symbol_of(character), self._font, self._family
        if symbol.face or not symbol.text.isalnum() or ord(character) > 0xFFFF or character == "ℎ":
            return symbol
        face: Face = ""
        if family and family.face != "upright":
            face = family.face if character.isascii() or family.face == "bold_italic" else ""
        elif font.bold:
            face = "bold_italic" if font.italic or not character.isascii() else "bold"
        elif character.isalpha() and symbol.text not in LETTERS and (font.fixed_width or not font.italic):
            face = "typewriter" if font.fixed_width else "sans" if SANS.search(font.name) else "upright"
        return Symbol(symbol.text, face)


_style_of = functools.lru_cache(maxsize=64)(_Style)
"""A document's pages share their fonts, and most of their words."""
