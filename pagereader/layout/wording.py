"""What a part says, as a block."""

import re
from itertools import pairwise

from pagereader.blocks import Block
from pagereader.layout.headings import TITLE_SIZE, is_heading, style_of
from pagereader.layout.joining import Joiner
from pagereader.layout.listings import ADDRESS, listing_text
from pagereader.layout.lists import indent_of, split_marker
from pagereader.layout.marking import find_mark, marked_label, marked_paragraph
from pagereader.layout.paragraphs import LONGEST_VERSE, ends_early
from pagereader.layout.parts import Part, TextLine
from pagereader.layout.patterns import ITEM, LEADER, breaks_off, is_contents_entry, section_depth
from pagereader.markdown.escaping import escape_paragraph
from pagereader.markdown.tables import write_table

HARD_BREAK = "  \n"
EARLY_LINES = 0.2  # Of a paragraph's. Beside a picture, only the last of the short lines ends early.
MAX_WORDS = 5  # More, one to a line, are a list.
SHORT_LINE = 0.7  # Of the measure.
FIELD = re.compile(r"[A-Z][\w-]*(?: [\w-]+){0,2}: ")
FRESH_START = re.compile(r"[“\"'‘(+]?[0-9A-Za-zÀ-ԯ]")


def block_of(part: Part, joiner: Joiner, body_size: float, measure: float) -> Block:
    """It has no box or lines yet: those are in the frame of the page as it is shown.

    `measure` is the width of the page's longest line.
    """
    if part.cells:
        return Block(
            "table" if part.role == "table" else "furniture", write_table(part.cells)[0], cells=part.cells
        )
    if part.role == "code":
        return Block("code", listing_text(part), level=part.depth)
    heads = part.role in ("title", "heading")
    text = joiner.join([_in_true_case(line) if heads else line.text for line in part.lines])
    if "...." in text or ". . . ." in text:
        text = LEADER.sub(" ... ", text).strip()
    if part.role == "title" or part.role == "heading":
        is_minor = part.size < (1 + TITLE_SIZE) / 2 * body_size and not part.text.isupper()
        level = 1 if part.role == "title" else min(1 + (section_depth(text) or 1 + is_minor), 6)
        return Block("heading", marked_label(text, part.lines), level=level, style=style_of(part))
    if part.role == "list_item":
        marker, text = split_marker(text)
        first, *rest = pieces = _broken_at_ends(part)
        texts = [split_marker(joiner.join([line.text for line in first]))[1] if rest else text]
        texts += [joiner.join([line.text for line in lines]) for lines in rest]
        text = HARD_BREAK.join(map(marked_paragraph, texts, pieces))
        return Block("list_item", text, level=part.depth, marker=marker, indent=round(indent_of(part), 1))
    stands_out = part.lines[0].bold or part.size > body_size
    if part.role == "furniture" and part.is_edge and stands_out and is_heading(part, [], body_size):
        return Block(
            "furniture", escape_paragraph(text), style=style_of(part)
        )  # Other pages may bring it back.
    if part.role in ("formula", "furniture") or is_contents_entry(text):
        return Block(part.role, escape_paragraph(text))
    if part.role == "paragraph" and len(pieces := _as_broken(part, measure)) > 1:
        text = HARD_BREAK.join(
            marked_paragraph(joiner.join([line.text for line in lines]), lines) for lines in pieces
        )
        return Block("paragraph", text, level=part.depth)
    return Block(part.role, marked_paragraph(text, part.lines), level=part.depth)


def _in_true_case(line: TextLine) -> str:
    """Small capitals are lower case, though most programs draw them as capitals in a smaller size."""
    text = line.text
    for mark in line.marks:
        if mark.style == "small_capitals" and (start := find_mark(mark, text)) is not None:
            text = text[:start] + mark.text.lower() + text[start + len(mark.text) :]
    return text


def _as_broken(part: Part, measure: float) -> list[list[TextLine]]:
    """The lines between those breaks that the author made."""
    lines = part.lines
    if len(lines) == 1 or _is_verse(part, measure) or _is_list_of_words(part) or _begin_afresh(lines):
        return [[line] for line in lines]
    return _broken_in_centre(part) or _broken_at_ends(part)


def _broken_in_centre(part: Part) -> list[list[TextLine]]:
    """Centred lines, as on a cover, were broken by their author if one has room for the next word."""
    left, _, right, _ = part.box
    if part.lines[0].measured or any(
        abs(line.left + line.right - left - right) > line.size / 2 for line in part.lines
    ):
        return []
    pieces, has_room = [[part.lines[0]]], False
    for upper, lower in pairwise(part.lines):
        if not (breaks_off(upper.text) or (lower.text[0].islower() and not ADDRESS.match(lower.text))):
            pieces.append([])
            has_room |= 2 * (upper.left - left) > lower.first_word + lower.size
        pieces[-1].append(lower)
    return pieces if has_room else []


def _broken_at_ends(part: Part) -> list[list[TextLine]]:
    lines = part.lines
    if len(lines) == 1 or lines[0].measured or not _many_end_early(lines):
        return [lines]
    pieces = [[lines[0]]]
    for upper, lower in pairwise(lines):
        is_open = breaks_off(upper.text) or ITEM.match(lower.text)
        if not is_open and ends_early(upper, lower, max(upper.margin, part.box[2])):
            pieces.append([])
        pieces[-1].append(lower)
    return pieces


def _begin_afresh(lines: list[TextLine]) -> bool:
    """Each at one margin, with code, a capital or a field's name, as wrapped lines hardly ever do."""
    names = all(line.begins_in("code") for line in lines)
    capitals = len(lines) > MAX_WORDS and all(
        line.text[0].isupper() and not line.text.isupper() for line in lines
    )
    return (
        (names or capitals or all(FIELD.match(line.text) for line in lines))
        and not any(line.fixed_width and line.text.count(" ") > MAX_WORDS for line in lines)  # Typed prose.
        and not lines[0].measured
        and all(abs(line.left - lines[0].left) < 1 for line in lines)
        and not any(breaks_off(line.text) or line.text[-1] == "," for line in lines[:-1])
    )


def _is_list_of_words(part: Part) -> bool:
    is_sparse = len(part.lines) > MAX_WORDS and part.text.count(" ") < 1.2 * len(part.lines)
    return is_sparse and "- " not in part.text and part.text.isascii()


def _many_end_early(lines: list[TextLine]) -> bool:
    early = sum(
        ends_early(upper, lower, _own_margin(before, upper, lower))
        and abs(upper.left + upper.right - lower.left - lower.right) > upper.size  # They are not centred.
        and upper.top < lower.top
        for before, upper, lower in zip([lines[0], *lines], lines, lines[1:], strict=False)
    )
    return early >= EARLY_LINES * (len(lines) - 1)


def _own_margin(before: TextLine, upper: TextLine, lower: TextLine) -> float:
    """A narrow paragraph wraps long before its column does. A term or a command over a line does not."""
    is_term = lower.left - upper.left > 2 * lower.size
    is_command = upper.text[0].islower() and 2 * upper.right < upper.left + upper.margin
    return upper.margin if before is upper and (is_term or is_command) else max(lower.right, before.right)


def _is_verse(part: Part, measure: float) -> bool:
    """Or an address: short lines, each of which begins afresh, as wrapped ones hardly ever do."""
    lines = part.lines
    return (
        part.box[2] - part.box[0] < min(SHORT_LINE * measure, LONGEST_VERSE * part.size)
        and all(
            (FRESH_START.match(line.text) and not line.text[0].islower()) or "@" in line.text[1:]
            for line in lines
        )
        and not any(ITEM.match(line.text) for line in lines)
        and not any(breaks_off(line.text) for line in lines[:-1])
        and (len(lines) > 2 or lines[0].right - lines[0].left < lines[1].right - lines[1].left)
    )
