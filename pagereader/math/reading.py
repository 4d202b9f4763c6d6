"""Reads a page's formulas, and leaves stand-ins for them among its glyphs."""

import re
import unicodedata
from dataclasses import dataclass, field
from itertools import pairwise
from string import ascii_letters, digits

import numpy as np

from pagereader.blocks import Box
from pagereader.math.atoms import AXIS, TOUCHING, Atom, bounds, read_atoms
from pagereader.math.building import build
from pagereader.math.canonical import canonical
from pagereader.math.displays import find_displays
from pagereader.math.fusing import fuse
from pagereader.math.inline import STOPS, ProseLine
from pagereader.math.merging import merge_fragments
from pagereader.math.parsing import LatexError, parse_latex
from pagereader.math.rows import AtomLine, Term, extent, read_terms, split_lines
from pagereader.math.stand_ins import stand_in
from pagereader.math.symbols import LETTERS, NEGATION, OPERATORS, bracket_depth, symbol_of
from pagereader.math.tree import Row, Symbol, leaves
from pagereader.math.writing import write_latex
from pagereader.runs import Formula, Run, Sheet
from pagereader.text_layer import TextLayer
from pagereader.text_layer.glyphs import Font, Glyphs
from pagereader.text_layer.graphics import Graphics
from pagereader.text_layer.math_fonts import family_of
from pagereader.text_layer.spelling import spell

# Their characters are what they claim to be. Publishers' fonts pass Greek letters off as Latin ones.
PLAIN_FONT = re.compile(r"times|liberation|stix|symbol|cambria|nimbus|arial|dejavu|calibri", re.IGNORECASE)
TEX_ROMAN = re.compile(r"cmr\d|r?[tp]xr#", re.IGNORECASE)
MATH_LETTERS = 0xD835  # The first half, in UTF-16, of each of Unicode's mathematical letters.
MATH_SIGNS = [*map(ord, "∑∏∫∮√∂∇∈⎛⎜⎝⎡⎣")]
# TeX takes these from its fonts for mathematics in prose too.
TEXT_SIGNS = [*map(ord, "•·∗†‡§¶◦±×−∼.,/<>{}|\\")]
SMALL_LETTERS = frozenset((Symbol(letter),) for letter in "abcdefghijkmnopqrstuxz")
COUNTED = (LETTERS | {*ascii_letters, *digits}) - {*"φϕεϵhℏ"}  # The others may be read as one another.
MAX_BARS, MAX_GLYPHS = 1500, 20_000  # A page with more is a chart or a map.
SMALL_PRINT = 0.79  # Of the page's type. That of footnotes is 0.8 or more.
OVERHANG = 4  # Points by which a bar may be longer than its formula.
LATE_NEGATION = re.compile(f"{NEGATION} ?(.)")


@dataclass
class PageFormulas:
    glyphs: Glyphs
    """The page's, with stand-ins for inline formulas and without displays."""
    formulas: list[Formula] = field(default_factory=list)
    displays: list[Run] = field(default_factory=list)
    """A stand-in for each."""
    bars: set[Box] = field(default_factory=set)
    """The rules that are part of a formula."""

    def add_to(self, sheet: Sheet) -> None:
        sheet.formulas = self.formulas
        for display in self.displays:
            later = (place for place, run in enumerate(sheet.runs) if run.start > display.start)
            sheet.runs.insert(next(later, len(sheet.runs)), display)


def read_formulas(layer: TextLayer) -> PageFormulas:
    """Only a page with a sign of mathematics is looked at. Adds the stand-ins' fonts to the layer's."""
    glyphs, fonts, graphics = layer.glyphs, layer.fonts, layer.graphics
    if not 0 < len(glyphs) <= MAX_GLYPHS or len(graphics.bars) > MAX_BARS:
        return PageFormulas(glyphs)
    in_math_font = np.array([bool(family_of(font)) for font in fonts])[glyphs.font]
    has_math_font = in_math_font.any() and not np.isin(glyphs.code[in_math_font], TEXT_SIGNS).all()
    has_math_font |= _has_roman_signs(glyphs, fonts)
    has_math_font |= (glyphs.code == MATH_LETTERS).any()  # Chromium's fonts may have no names.
    if not (has_math_font or _has_equations(glyphs, fonts)):
        return PageFormulas(glyphs)
    drawn = graphics.find(glyphs.address)
    turns = graphics.turns[drawn] if drawn.min() >= 0 else np.zeros(len(glyphs))
    atoms = read_atoms(glyphs, fonts, layer.text, layer.matrix, turns, graphics.bars)
    return _Reader(glyphs, fonts, atoms, graphics, bool(has_math_font)).read()


def _has_roman_signs(glyphs: Glyphs, fonts: list[Font]) -> bool:
    """Whether TeX took "=" or "+" from another roman font than the text's, as it does only in a formula."""
    is_roman = np.array([bool(TEX_ROMAN.match(font.name)) for font in fonts])
    if not is_roman.any() or is_roman[np.bincount(glyphs.font).argmax()]:
        return False
    return bool(np.isin(glyphs.code[is_roman[glyphs.font]], (ord("="), ord("+"))).any())


def _has_equations(glyphs: Glyphs, fonts: list[Font]) -> bool:
    """In the fonts of the text, with signs from any font."""
    if not (glyphs.code == ord("=")).any():
        return False
    return any("STIX" in font.name for font in fonts) or bool(np.isin(glyphs.code, MATH_SIGNS).any())


class _Reader:
    def __init__(
        self, glyphs: Glyphs, fonts: list[Font], atoms: list[Atom], graphics: Graphics, has_math_font: bool
    ) -> None:
        self._source, self._fonts, self._graphics = glyphs, fonts, graphics
        self._has_math_font = has_math_font
        self._is_plain = np.array([bool(family_of(font) or PLAIN_FONT.search(font.name)) for font in fonts])
        # A stand-in has the font of its text, so that layout sees no change of type.
        self._first_stand_in_font = len(fonts)
        fonts += [font._replace(math=True, italic=False, fixed_width=False) for font in fonts]
        self._body_font = int(np.bincount(glyphs.font).argmax())
        self.glyphs = glyphs.take(np.arange(len(glyphs)))
        self.formulas, self.displays, self.bars = list[Formula](), list[Run](), set[Box]()
        self._keep, self._order = np.ones(len(glyphs), bool), np.arange(len(glyphs))
        has_own_letters = any(atom.is_math and atom.row in SMALL_LETTERS for atom in atoms)
        atoms = build(fuse(atoms), graphics.bars)
        used = {bar for atom in atoms for bar in atom.bars}
        self._spare_bars = [bar for bar in graphics.bars if bar not in used]
        self._lines = [ProseLine(line, not has_own_letters) for line in merge_fragments(split_lines(atoms))]
        self._places = {line: place for place, line in enumerate(self._lines)}

    def read(self) -> PageFormulas:
        self._read_displays()
        self._read_inline()
        order = np.argsort(self._order, kind="stable")
        return PageFormulas(
            self.glyphs.take(order[self._keep[order]]), self.formulas, self.displays, self.bars
        )

    def _read_displays(self) -> None:
        pictures = self._graphics.drawings() + self._graphics.images
        usual_size = float(np.median(self._source.size))
        for display in find_displays(self._lines, self._spare_bars, pictures):
            lines, row = [line for line, _ in display.lines], display.row()
            number = [atom for term in display.number for atom in term.atoms]
            formula = self._formula(row, display.atoms, lines)
            if len(lines) == 1 and any(map(_has_limits_beside, display.lines[0][1])):
                formula.latex = r"\textstyle " + formula.latex.replace(r"\tfrac", r"\frac")
            formula.is_display, formula.number = True, self._printed(number).replace(" ", "")
            formula.is_small = lines[0].size < SMALL_PRINT * usual_size
            atoms = display.atoms + number
            places = [glyph for atom in atoms for glyph in atom.glyphs]
            self._keep[places] = False
            text = stand_in(len(self.formulas), True) * len(places)
            start, size = int(self._source.index[places].min()), round(lines[0].size, 2)
            self.displays.append(
                Run(text, bounds(atoms), size, self._fonts[self._body_font].name, math=len(text), start=start)
            )
            self.formulas.append(formula)

    def _read_inline(self) -> None:
        head: tuple[Formula, Row] | None = None
        for line in self._lines:
            if not self._keep[line.terms[0].base.glyphs[0]]:  # It is a display, or the number of one.
                head = None
                continue
            rest = None
            if head and self._has_math_font:
                rest = line.opening_span(bracket_depth(symbol.text for _, symbol in leaves(head[1])))
            for span in line.spans:
                terms = line.terms[span.start : span.stop]
                if not self._has_math_font and all(
                    term.base.text not in OPERATORS and not term.base.bars for term in terms
                ):
                    continue  # Italics and Unicode's scripts say as much, as in "n = 5".
                row, atoms = read_terms(terms, line.line), [atom for term in terms for atom in term.atoms]
                formula = self._formula(row, atoms, [line])
                self._leave_stand_in(atoms, line.line)
                self.formulas.append(formula)
                if head and span is rest:
                    head[0].latex, formula.latex = write_latex(row := head[1] + row), ""
                    head[0].is_sure &= formula.is_sure
                    formula = head[0]
                head = formula, row
            head = head if line.is_open_ended() else None

    def _leave_stand_in(self, atoms: list[Atom], line: AtomLine) -> None:
        """As many glyphs, spread evenly on the line, so that layout sees a word of the formula's length."""
        glyphs, main = self.glyphs, line.main
        places = sorted(glyph for atom in atoms for glyph in atom.glyphs)
        words = [atom for atom in line.atoms if len(atom.text) > 2 and not atom.is_math]
        font = (
            self._source.font[max(words, key=lambda word: len(word.text)).glyphs[0]]
            if words
            else self._body_font
        )
        left, _, right, _ = bounds(atoms)
        stops = (
            atom.left for atom in line.atoms if atom.text in STOPS and 0 < atom.left - right < main.size / 4
        )
        right = next(stops, right)  # The gap after a slanted letter is no space.
        step = (right - left) / len(places)
        starts = left + step * np.arange(len(places))
        glyphs.code[places], glyphs.font[places] = (
            ord(stand_in(len(self.formulas), False)),
            self._first_stand_in_font + font,
        )
        glyphs.start[places], glyphs.end[places] = starts, starts + step
        glyphs.base[places], glyphs.size[places] = main.axis + AXIS * main.size, main.size
        glyphs.spaced[places] = glyphs.struck[places] = False
        glyphs.address[places] = -len(self.formulas)
        before = [atom.right for atom in line.atoms if atom.left < left]
        glyphs.spaced[places[0]] = left - max(before, default=0) > TOUCHING * main.size
        if places[-1] + 1 < len(glyphs) and abs(glyphs.start[places[-1] + 1] - right) < TOUCHING * main.size:
            glyphs.spaced[places[-1] + 1] = False
        self._order[places] = places[0]

    def _formula(self, row: Row, atoms: list[Atom], lines: list[ProseLine]) -> Formula:
        latex, box, text = write_latex(row), bounds(atoms), self._printed(atoms)
        self.bars.update(bar for atom in atoms for bar in atom.bars)
        is_sure = not (
            any(atom.is_doubtful for atom in atoms)
            or (len(atoms) == 1 and atoms[0].is_centred and bool(atoms[0].text))
            or self._has_stray_bar(box)
            or self._has_stray_glyph(box, lines)
        )
        places = [glyph for atom in atoms for glyph in atom.glyphs]
        is_sure &= self._has_math_font or bool(self._is_plain[self._source.font[places]].all())
        return Formula(latex, text, box, is_sure and _round_trips(latex, row, text))

    def _printed(self, atoms: list[Atom]) -> str:
        places = [glyph for atom in atoms for glyph in atom.glyphs]
        spaces, codes = self._source.spaced[places].tolist(), self._source.code[places].tolist()
        text = "".join([" " * spaced + chr(code) for spaced, code in zip(spaces, codes, strict=True)])
        return spell(LATE_NEGATION.sub(rf"\1{NEGATION}", text)).strip()

    def _has_stray_bar(self, box: Box) -> bool:
        left, top, right, bottom = box
        return any(
            left - OVERHANG < bar[0] < right
            and left < bar[2] < right + OVERHANG
            and top - 2 < bar[1] < bottom + 2
            for bar in self._spare_bars
        )

    def _has_stray_glyph(self, box: Box, lines: list[ProseLine]) -> bool:
        """Whether something that was drawn in turn stands against the formula, and may be a part of it."""
        first, last, size = self._places[lines[0]], self._places[lines[-1]], lines[0].size
        for place in range(max(first - 1, 0), min(last + 2, len(self._lines))):
            other = self._lines[place]
            if (
                other in lines
                or other.words > 2
                or other.line.left > box[2] + size
                or other.line.right < box[0] - size
            ):
                continue
            top, bottom = extent(other.line)
            is_small = min(other.size, size) < 0.8 * max(other.size, size)
            is_mark = is_small or not any(atom.text.isalnum() or not atom.text for atom in other.line.atoms)
            if max(top - box[3], box[1] - bottom) < (0.4 if is_mark else -0.1) * size:
                return True
        return any(extent(lower.line)[0] < upper.line.main.axis for upper, lower in pairwise(lines))


def _has_limits_beside(term: Term) -> bool:
    is_small = term.base.bottom - term.base.top < 1.2 * term.base.size
    return is_small and term.base.text in OPERATORS and len(term.atoms) > 1


def _round_trips(latex: str, row: Row, printed: str) -> bool:
    """Whether the LaTeX parses back to the tree, and that has each of the glyphs' letters and digits once."""
    try:
        if parse_latex(latex) != canonical(row):
            return False
    except LatexError:
        return False
    signs = (symbol_of(sign).text for sign in unicodedata.normalize("NFC", printed))
    written = (symbol.text for _, symbol in leaves(row))
    return sorted(sign for sign in signs if sign in COUNTED) == sorted(
        sign for sign in written if sign in COUNTED
    )
