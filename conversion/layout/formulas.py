"""Finds mathematics. Plain text cannot hold it, so the point is to know that it is there."""

import re

from conversion.layout.parts import Part

RELATION = re.compile("[=≈≡≤≥≠∝∼≃≅⩽⩾∈⊂⊆→⇒⇔↔⇌<>¼]")
OPERATOR = re.compile("[∑∏∫∮√∂∇∞∀∃∈∉⊂⊆⊗⊕∪∩⟨⟩⎛-⎭\uf8e6-\uf8fe\U0001d400-\U0001d7ff]")
SYMBOL = re.compile("[-+−×·∙*/^()\\[\\]{}|α-ωΑ-Ω∆₀-₉⁰¹²³⁴-⁹\ufffd\ue000-\uf8ff]")
WORD = re.compile(r"(?<![^\W\d_])(?!sin|cos|tan|log|exp|max|min|lim)[^\W\d_Α-ω\U0001d400-\U0001d7ff]{3,}")
EQUATION_NUMBER = re.compile(r"[(ð\[]\s?[A-Z]?\.?\d{1,3}(?:[.\-]\d{1,3})*[a-z]?\s?[)Þ\]]")
MAX_WORD_SHARE = 0.45  # Of a formula's characters. Prose with a formula in it has more.
LOST_SYMBOL = 10  # In trusted text, a glyph with no Unicode is a sign or a Greek letter, and it is lost.
INLINE_GLYPHS = 30  # Fewer are a few variables and signs, which plain text holds well enough.


def is_formula(part: Part) -> bool:
    if len(part.lines) > 8:
        return False
    text = part.text
    math = sum(line.math for line in part.lines) + len(OPERATOR.findall(text))
    related = RELATION.search(text)
    if not (math or related):
        return False
    glyphs = len(text) - text.count(" ")
    if sum(map(len, WORD.findall(text))) > MAX_WORD_SHARE * glyphs:
        return bool(related and EQUATION_NUMBER.fullmatch(text.rsplit(" ", 1)[-1]) and len(part.lines) == 1)
    if related and related[0] not in "<>¼":
        return math + len(SYMBOL.findall(text)) >= 2
    return math >= max(3, glyphs / 4)


def has_inline_math(parts: list[Part]) -> bool:
    lines = [line for part in parts if part.role in ("body", "list") for line in part.lines]
    text = "".join([line.text for line in lines])
    return (
        sum(line.math for line in lines)
        + 2 * len(OPERATOR.findall(text))
        + LOST_SYMBOL * text.count("\ufffd")
        >= INLINE_GLYPHS
    )
