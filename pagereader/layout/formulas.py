"""Finds mathematics. Plain text cannot hold it, so the point is to know that it is there."""

import re

from pagereader.blocks import Box
from pagereader.layout.parts import Part, TextLine, part_of
from pagereader.layout.patterns import is_contents_entry
from pagereader.math.stand_ins import STAND_IN, stands_for_display

RELATION = re.compile("[=≈≡≤≥≠∝∼≃≅⩽⩾∈⊂⊆→⇒⇔↔⇌<>]")
OPERATOR = re.compile("[∑∏∫∮√∂∇∞∀∃∈∉⊂⊆⊗⊕∪∩⟨⟩⎛-⎭\uf8e6-\uf8fe\U0001d400-\U0001d7ff]")
SYMBOL = re.compile("[-+−×·∙*/^()\\[\\]{}|α-ωΑ-Ω∆₀-₉⁰¹²³⁴-⁹\ufffd\ue000-\uf8ff]")
WORD = re.compile(
    r"(?<![^\W\d_])(?!sin|cos|tan|log|exp|max|min|lim)[^\W\d_¹²³⁰-₉Α-ω\U0001d400-\U0001d7ff]{3,}"
)
EQUATION_NUMBER = re.compile(r"[(\[]\s?[A-Z]?\.?\d{1,3}(?:[.\-]\d{1,3})*[a-z]?\s?[)\]]")
NEXT_TERM = re.compile("[+−×·=] ")
MAX_LINES = 12  # Fractions and limits count as lines.
MAX_WORD_SHARE = 0.45  # Of a formula's characters. Prose with a formula in it has more.
LOST_SYMBOL = 10  # In trusted text, a glyph with no Unicode is a sign or a Greek letter, and it is lost.
MAX_PIECES = 500  # A page with more is a map or a schematic.
INLINE_GLYPHS = 30  # Fewer are a few variables and signs, which plain text holds well enough.


def find_displays(runs: list[TextLine]) -> list[Part]:
    """Those that were read from the glyphs."""
    return [part_of([run], "formula") for run in runs if stands_for_display(run.text)]


def has_unread_display(parts: list[Part]) -> bool:
    return any(part.role == "formula" and not stands_for_display(part.text) for part in parts)


def is_formula(part: Part) -> bool:
    if len(part.lines) > MAX_LINES:
        return False
    text = part.text
    if "://" in text or STAND_IN.search(text) or is_contents_entry(text):
        return False
    math = sum(line.math for line in part.lines) + len(OPERATOR.findall(text))
    related = RELATION.search(text)
    if not (math or related):
        return False
    glyphs = len(text) - text.count(" ")
    if _is_wordy(text):
        return bool(related and EQUATION_NUMBER.fullmatch(text.rsplit(" ", 1)[-1]) and len(part.lines) == 1)
    if related and related[0] not in "<>":
        return math + len(SYMBOL.findall(text)) >= 2
    return math >= max(3, glyphs / 4)


def _is_wordy(text: str) -> bool:
    return sum(map(len, WORD.findall(text))) > MAX_WORD_SHARE * (len(text) - text.count(" "))


def has_inline_math(parts: list[Part]) -> bool:
    prose = [part for part in parts if part.role in ("paragraph", "list_item")]
    # TeX takes the dots of a leader from its font for mathematics.
    lines = [line for part in prose if not is_contents_entry(part.text) for line in part.lines]
    text = "".join([line.text for line in lines])
    return (
        sum(line.math for line in lines)
        - len(STAND_IN.findall(text))
        + 2 * len(OPERATOR.findall(text))
        + LOST_SYMBOL * text.count("\ufffd")
        >= INLINE_GLYPHS
    )


def mark_scattered_formulas(parts: list[Part], rules: list[Box]) -> None:
    """Pieces too small to tell by themselves: beside an equation's number, or at a fraction's bar."""
    pieces = [
        part
        for part in parts
        if part.role in ("paragraph", "list_item", "heading") and len(part.lines) <= 3 and not part.depth
    ]
    if len(pieces) > MAX_PIECES:
        return
    for number in (part for part in pieces if EQUATION_NUMBER.fullmatch(part.text)):
        level = [
            part
            for part in parts
            if len(part.lines) <= 3 and part.box[1] < number.box[3] and part.box[3] > number.box[1]
        ]
        if related := [part for part in level if part.role not in ("table", "code") and "=" in part.text]:
            for part in (number, *related):
                part.role = "formula"
    lines = [(line, part) for part in pieces for line in part.lines]
    for left, y, right, _ in rules:
        near = [
            (line, part)
            for line, part in lines
            if abs(line.middle - y) < 1.1 * line.size and left - 1 < line.left and line.right < right + 1
        ]
        snug = any(right - left < line.right - line.left + line.size for line, _ in near)
        if (
            snug
            and len({line.middle < y for line, _ in near}) == 2
            and not any(WORD.search(line.text) for line, _ in near)
        ):
            for _, part in near:
                part.role = "formula"
    _mark_equations_around_bars(pieces, rules)
    _mark_further_terms(pieces, [part.box for part in parts if part.role == "formula"])


def _mark_equations_around_bars(pieces: list[Part], rules: list[Box]) -> None:
    """A numerator may be read as one line with the equation's left side, which outreaches the bar."""
    for part in pieces:
        if len(part.lines) > 1 and "=" in part.text and not _is_wordy(part.text):
            upper, lower = part.lines[0], part.lines[-1]
            if any(
                upper.middle < y < lower.middle
                and part.box[0] < left < lower.left
                and lower.right < right + 1
                for left, y, right, _ in rules
            ):
                part.role = "formula"


def _mark_further_terms(pieces: list[Part], formulas: list[Box]) -> None:
    """A formula set in a text font goes on to the right of a fraction, with a sign."""
    for part in pieces:
        left, top, _, bottom = part.box
        if NEXT_TERM.match(part.text) and any(
            box[1] < bottom and top < box[3] and abs(left - box[2]) < 2 * part.size for box in formulas
        ):
            part.role = "formula"
