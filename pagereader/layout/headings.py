"""Tells a heading by its looks. The document sets its level."""

import re
from math import inf

from pagereader.blocks import HeadingStyle
from pagereader.layout.furniture.reasons import is_prose
from pagereader.layout.parts import Part, TextLine
from pagereader.layout.patterns import (
    BULLET,
    CONTENTS,
    ITEM,
    SECTION,
    SECTION_NAME,
    breaks_off,
    ends_sentence,
    is_contents_entry,
    section_depth,
)

# Times the size of the body text.
TITLE_SIZE, HEADING_SIZE, ROUGH_HEADING_SIZE, SMALL_CAPITALS = 1.45, 1.14, 1.4, 0.75
SMALLEST_BOLD, SMALLEST_PLAIN, LARGER = 0.88, 0.95, 1.07
HEADING_LETTERS, SHORT, ACRONYM = 160, 80, 3
SPACE_ABOVE, CLOSE_BELOW, MAX_SPACE_BELOW = 0.7, 1.5, 2.5  # Ems.
MAX_PARTS = 300  # A page with more is a map or a schematic, all in capitals.
SMALL_CAPITAL = 0.8  # Times a full one.
PROGRAM_NAME = re.compile(r"[-−]|\$\D")  # An option or a variable.
LABEL = re.compile(
    r"(?i:chapter|part|appendix|section|kapitel|chapitre|cap[ií]tulo)(?: \w{1,12})?\.?|\d{1,2}|[IVX]{1,5}"
)
KEYWORDS = re.compile(r"(?i:index terms|key ?words) ?[—–:] ?\S|(?i:table|figure):")
ADMONITION = re.compile(r"(?i:note|warning|caution|important|tip|hint|danger|attention)[:!]?")
NEXT_SENTENCE = re.compile(r" [a-z]{3,}\. [A-Z][a-z]* [a-z]")
NOTED_NAME = re.compile(r"[¹²³⁴*†](?:,| and )")  # In a byline.


def is_heading(part: Part, parts: list[Part], body_size: float) -> bool:
    text, first = part.text, part.lines[0]
    if len(part.lines) > 4 or len(text) > HEADING_LETTERS or sum(map(str.isalpha, text[:20])) < 2:
        return False
    if (
        part.is_entry
        or BULLET.match(text)
        or PROGRAM_NAME.match(text)
        or is_contents_entry(text)
        or KEYWORDS.match(text)
    ):
        return False
    if ADMONITION.fullmatch(text) or (part.size < TITLE_SIZE * body_size and _is_running_text(text)):
        return False
    if part.size >= (ROUGH_HEADING_SIZE if first.measured else HEADING_SIZE) * body_size:
        return not (text.endswith(".") or text[0].islower()) or (
            len(text) < SHORT and not (text.endswith(".") and text[0].islower())
        )
    if (
        len(part.lines) > 2
        or part.size < SMALL_CAPITALS * body_size
        or text[0].islower()
        or text[-1] in ".,;"
    ):
        return False
    if all(line.bold for line in part.lines):
        if _is_field(first) or (
            first.fixed_width and part.size < LARGER * body_size and first.begins_in("code")
        ):
            return False
        return part.size >= SMALLEST_BOLD * body_size or any(
            mark.style == "small_capitals" for mark in first.marks
        )
    numbered = SECTION.match(text)
    is_capitals = text.isupper() and sum(map(str.isalpha, text)) > ACRONYM
    if numbered and ("." in numbered[1] or is_capitals) and len(text) < SHORT and not breaks_off(text):
        return part.size >= (SMALLEST_BOLD if first.italic else SMALLEST_PLAIN) * body_size or is_capitals
    return (
        len(text) < SHORT
        and len(parts) < MAX_PARTS
        and not first.measured
        and _is_quiet_heading(part, parts, body_size)
    )


def _is_field(line: TextLine) -> bool:
    """Its bold name may be so much longer than its value that the line counts as bold."""
    bold = [mark for mark in line.marks if mark.style == "bold"]
    return len(bold) == 1 and bold[0].text.endswith(":") and not line.text.endswith(":")


def _is_running_text(text: str) -> bool:
    """It breaks off, leads in, or goes on after a sentence."""
    is_open = len(text) > SHORT / 2 and (breaks_off(text) or (text[-1] == ":" and is_prose(text)))
    return bool(is_open or (len(text) > SHORT and NEXT_SENTENCE.search(text)))


def _is_quiet_heading(part: Part, parts: list[Part], body_size: float) -> bool:
    """In capitals or italics, set off or a little larger, right over text and with more space above."""
    text, (left, top, right, bottom) = part.text, part.box
    is_named = SECTION_NAME.fullmatch(text) or CONTENTS.fullmatch(text)
    is_capitals = text.isupper() and sum(map(str.isalpha, text)) > 0.6 * len(text) > 2 and "_" not in text
    is_italic = all(line.italic for line in part.lines) and part.size > SMALLEST_BOLD * body_size
    is_larger = part.size > LARGER * body_size and not (
        ITEM.match(text) or NOTED_NAME.search(text) or part.lines[0].begins_in("code")
    )
    is_set_off = len(part.lines) == 1 and text[0].isalnum() and (is_larger or part.is_set_off)
    if text[0] == "[" or not (
        is_set_off or ((is_named or is_capitals or is_italic) and not ends_sentence(text))
    ):
        return False
    column = [other for other in parts if other is not part and other.box[0] < right and other.box[2] > left]
    above = max(
        (other for other in column if other.box[1] < top), key=lambda other: other.box[3], default=None
    )
    below = min(
        (other for other in column if other.box[1] > top), key=lambda other: other.box[1], default=None
    )
    if is_named or section_depth(text):
        return not above or above.role != "caption" or top - above.box[3] > part.size
    if not below or (above and above.role == "caption"):
        return False
    over, under = top - above.box[3] if above else inf, below.box[1] - bottom
    if (
        is_set_off
        and under < min(over + 1, CLOSE_BELOW * part.size)
        and abs(below.box[0] - left) < 3 * part.size
    ):
        is_text = len(below.text) > SHORT / 2 or BULLET.match(below.text)
        return LARGER * below.size < part.size if is_larger else bool(is_text)
    return (
        below.role in ("paragraph", "list_item")
        and len(below.text) > HEADING_LETTERS
        and not below.text[0].islower()
        and not below.lines[0].italic
        and inf > over > max(SPACE_ABOVE * part.size, 0.9 * under)
        and under < MAX_SPACE_BELOW * part.size
    )


def style_of(part: Part) -> HeadingStyle:
    """A label such as "Chapter 2" and words in code have a type of their own, which says nothing."""
    lines = [line for line in part.lines if not LABEL.fullmatch(line.text)] or part.lines
    main = max(lines, key=lambda line: len(line.text))
    styles = {mark.style for mark in main.marks}
    is_small = any(
        mark.style == "small_capitals" and 2 * len(mark.text) > len(main.text) for mark in main.marks
    )
    return HeadingStyle(
        round(main.size / (SMALL_CAPITAL if is_small else 1), 1),
        main.bold or ("bold" in styles and ("code" in styles or bool(section_depth(main.text)))),
        main.italic,
        main.text.isupper() and not main.fixed_width,
        main.measured,
        part.depth,
        part.heads_slide,
        part.is_set_off,
    )
