"""Stacks lines that stand one under another, and cuts the stacks into paragraphs."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise
from statistics import median

from pagereader.blocks import Box
from pagereader.boxes import enclose
from pagereader.layout.parts import Part, TextLine, part_of
from pagereader.layout.patterns import (
    BULLET,
    CAPTION,
    DASHED_NUMBER,
    ITEM,
    NOTE_SIGNS,
    breaks_off,
    ends_sentence,
    is_contents_entry,
    is_next_item,
    section_depth,
)
from pagereader.math.stand_ins import STAND_IN
from pagereader.stated import HEADING_TAGS

LINK = re.compile(r"(?:https?://|www\.)\S+")
SKYLINE_CELLS = 200
# In ems.
MAX_PITCH = 1.9  # From one baseline to the next, unless the whole page is set wider.
TIGHT_PITCH, DOUBLE_SPACED = 1.35, 2.9
EXTRA_LEAD = 0.28  # More space than this above a line sets it apart.
INDENT = 0.6
ROOM = 3  # A ragged margin leaves less than this after the next word.
LABEL_WIDTH = 11  # Narrower text is rarely a wrapped paragraph, unless it is a headline.
LONGEST_VERSE = 24
SIZE_CHANGE, ROUGH_SIZE_CHANGE = 1.09, 1.6
SMALL_TYPE = 0.75  # Times the size of the text around it.
HEADLINE = 13  # Points.
PROSE_LETTERS = 22  # Newspaper columns hold about 30 characters a line, and table cells fewer.


def stack_lines(lines: list[TextLine], insets: Sequence[Box] = ()) -> list[list[TextLine]]:
    """Each stack is a piece of a column in one size of type, with nothing branching off beside it."""
    if not lines:
        return []
    lines = sorted(lines, key=lambda line: line.top + line.bottom)
    above = _lines_above(lines)
    pitches = [
        (line.bottom - upper[0].bottom) / line.size
        for line, upper in above.items()
        if upper and len(line.text) > 2 * PROSE_LETTERS and not _may_begin(line, upper[0])
    ]
    limit = max(MAX_PITCH, 1.15 * min(median(pitches), DOUBLE_SPACED)) if len(pitches) > 4 else MAX_PITCH
    for line, upper in above.items():
        above[line] = [other for other in upper if line.bottom - other.bottom < limit * line.size]
    followers = Counter(other for upper in above.values() for other in upper)
    stacks: list[list[TextLine]] = []
    stack_of: dict[TextLine, list[TextLine]] = {}
    for line, upper in above.items():
        is_next = (
            len(upper) == 1
            and followers[upper[0]] == 1
            and (same_size(line, upper[0]) or _runs_on(upper[0], line))
        )
        if is_next and not any(_is_between(inset, upper[0], line) for inset in insets):
            stack = stack_of[upper[0]]
        else:
            stacks.append(stack := [])
        stack.append(line)
        stack_of[line] = stack
    return stacks


def _runs_on(upper: TextLine, lower: TextLine) -> bool:
    """Code or an acronym in smaller type may give its size to a whole line of a paragraph."""
    smaller, larger = sorted((upper, lower), key=lambda line: line.size)
    return (
        (any(mark.style == "code" for mark in smaller.marks) or lower.text[0].islower())
        and len(upper.text) > 2 * PROSE_LETTERS
        and not (upper.measured or upper.bold or ends_sentence(upper.text))
        and smaller.size > SMALL_TYPE * larger.size
        and lower.bottom - upper.bottom < TIGHT_PITCH * larger.size
        and abs(lower.left - upper.left) < 2 * larger.size
    )


def _may_begin(line: TextLine, upper: TextLine) -> bool:
    """Whether a sentence may begin with the line. If none can, its distance from the upper is the leading."""
    return line.text[0].isupper() and (len(upper.text) < PROSE_LETTERS or ends_sentence(upper.text))


def _is_between(inset: Box, upper: TextLine, lower: TextLine) -> bool:
    return upper.middle < inset[1] < lower.top and inset[0] < lower.right and lower.left < inset[2]


def _lines_above(lines: list[TextLine]) -> dict[TextLine, list[TextLine]]:
    """For each line, those in the nearest row above that it overlaps."""
    origin = min(line.left for line in lines)
    scale = SKYLINE_CELLS / max(max(line.right for line in lines) - origin, 1)
    skyline = [-1] * (SKYLINE_CELLS + 2)
    above = {}
    for number, line in enumerate(lines):
        first = int((line.left - origin) * scale + 0.5)
        last = max(int((line.right - origin) * scale + 0.5), first + 1)
        cells = skyline[first:last]
        if cells.count(cells[0]) == len(cells):
            above[line] = [lines[cells[0]]] if cells[0] >= 0 else []
        else:
            over = [lines[other] for other in sorted(set(cells), reverse=True) if other >= 0]
            above[line] = [other for other in over if over[0].bottom - other.bottom < 0.5 * other.size]
        skyline[first:last] = [number] * (last - first)
    return above


def same_size(one: TextLine, other: TextLine) -> bool:
    limit = ROUGH_SIZE_CHANGE if one.measured else SIZE_CHANGE
    return one.size < limit * other.size and other.size < limit * one.size


def is_prose(lines: list[TextLine]) -> bool:
    """Whether the lines are text that was wrapped to a column's width."""
    if len(lines) < 3:
        return False
    width = max(line.right - line.left for line in lines)
    full = sum(
        line.right - line.left > 0.75 * width >= 7 * line.size and len(line.text) >= PROSE_LETTERS
        for line in lines
    )
    return full >= max(2, 0.5 * len(lines))


def is_wrapped(lines: list[TextLine]) -> bool:
    """Prose, and no list of long entries."""
    return is_prose(lines) and not all(line.text[0].isupper() for line in lines[1:])


def is_in_column(line: TextLine, beside: TextLine, prose: Sequence[Box]) -> bool:
    """Whether the line lies in a column of the page's text, and the one beside it in the next."""
    return any(left < line.right and line.left < right < beside.left for left, _, right, _ in prose)


def prose_boxes(stacks: list[list[TextLine]]) -> list[Box]:
    return [enclose([line.box for line in stack]) for stack in stacks if is_wrapped(stack)]


def cut_paragraphs(stacks: list[list[TextLine]]) -> list[list[Part]]:
    """The paragraphs of each stack."""
    prose = prose_boxes(stacks)
    for stack in stacks:
        _set_margins(stack, prose)
    wrapped = [[pair for pair in pairwise(stack) if _wraps(*pair)] for stack in stacks]
    by_size: dict[int, list[float]] = defaultdict(list)
    for stack, pairs in zip(stacks, wrapped, strict=True):
        by_size[round(stack[0].size)] += [lower.bottom - upper.bottom for upper, lower in pairs]
    leadings = {size: _usual(pitches) for size, pitches in by_size.items() if pitches}
    groups = []
    for stack, pairs in zip(stacks, wrapped, strict=True):
        size = stack[0].size
        hanging = sum(lower.left - upper.left > INDENT * size for upper, lower in pairs)
        # Where few lines wrap, their spacing may be that of paragraphs, and the page's other text tells.
        is_own = 2 * len(pairs) >= len(stack) - 1 or hanging > 2 or stack[0].measured
        leading = math.inf if is_own else leadings.get(round(size), (MAX_PITCH - EXTRA_LEAD) * size)
        groups.append(_cut(stack, prose, leading) if len(stack) > 1 else [part_of(stack)])
    return groups


def _usual(pitches: list[float]) -> float:
    return sorted(pitches)[len(pitches) // 3]


def _set_margins(stack: list[TextLine], prose: Sequence[Box]) -> None:
    """Wrapped lines show their own margin. For others it is that of the running text around them."""
    rights = [line.right for line in stack]
    least, widest = 0.0, max(rights)
    if not is_prose(stack):
        left, size = min(line.left for line in stack), stack[0].size
        around = (box[2] for box in prose if box[0] < left + size and widest < box[2] + size)
        least = min(around, default=left + LONGEST_VERSE * size if len(stack) == 1 else 0)
    for place, line in enumerate(stack):
        # Beside a picture, only the nearest lines have the same margin.
        near = [widest] if ends_sentence(line.text) else rights[max(place - 2, 0) : place + 3]
        line.margin = max(least, *near)


def ends_early(upper: TextLine, lower: TextLine, margin: float) -> bool:
    """Whether the lower line's first word had ample room on the upper, so that it did not wrap there."""
    return margin - upper.right > lower.first_word + ROOM * lower.size


def _wraps(upper: TextLine, lower: TextLine) -> bool:
    return (
        len(upper.text) >= PROSE_LETTERS
        and not ends_sentence(upper.text)
        and not ends_early(upper, lower, upper.margin)
    )


def _cut(stack: list[TextLine], prose: Sequence[Box], leading: float) -> list[Part]:
    pitches = [lower.bottom - upper.bottom for upper, lower in pairwise(stack)]
    usual_pitch = _usual(pitches)
    if all(ends_sentence(line.text) for line in stack[:-1]):  # Nothing shows that it is double-spaced.
        usual_pitch = min(usual_pitch, (MAX_PITCH - EXTRA_LEAD) * stack[0].size)
    usual_pitch = min(usual_pitch, leading)
    column_edge = _column_edge(stack, prose)
    paragraphs, rights = [[stack[0]]], [line.right for line in stack]
    for place, line in enumerate(stack[1:], 1):
        lead = (pitches[place - 1] - usual_pitch) / line.size
        last = stack[place - 1].text
        if lead > EXTRA_LEAD and STAND_IN.search(last + line.text) and not ends_sentence(last):
            lead = 0  # A tall formula pushes its lines apart.
        margin = max(column_edge, *rights[max(place - 3, 0) : place + 2])
        if lead > EXTRA_LEAD * (2 if line.measured else 1) or _begins_paragraph(line, paragraphs[-1], margin):
            paragraphs.append([])
        paragraphs[-1].append(line)
    return [part_of(lines) for lines in paragraphs]


def _column_edge(stack: list[TextLine], prose: Sequence[Box]) -> float:
    """Long lines that each begin afresh have not wrapped, so only the text around them shows the margin."""
    if not all(line.text[0].isupper() for line in stack[1:]):
        return 0
    left, _, right, _ = enclose([line.box for line in stack])
    size, text = stack[0].size, " ".join([line.text for line in stack])
    if (
        right - left < LONGEST_VERSE * size
        or text.isupper()
        or stack[0].bold
        or any(breaks_off(line.text) for line in stack[:-1])
    ):
        return 0
    return min((box[2] for box in prose if box[0] < left + size and right < box[2] + size), default=0)


def _begins_entry(line: TextLine, earlier: list[TextLine]) -> bool:
    """Whether the line is marked as the next item of a list, of a table of contents or of the notes."""
    text, first, last = line.text, earlier[0].text, earlier[-1].text
    if line.is_labelled or is_contents_entry(last) or (len(earlier) == 1 and DASHED_NUMBER.fullmatch(first)):
        return True
    is_clause = (
        line.runs and " " not in line.runs[0].text and line.runs[1].left - line.runs[0].right > line.size
    )
    if section_depth(text) > 1 and (
        is_clause or (line.bold and earlier[-1].bold) or section_depth(first) > 1
    ):
        return True
    if BULLET.match(text):
        # A dash may begin a wrapped line too, but not under a short one.
        is_led_in = last[-1] == ":" or len(last) < PROSE_LETTERS or ends_early(earlier[-1], line, line.margin)
        return text[0] not in "-–*∗" or bool(BULLET.match(first) or ITEM.match(first) or is_led_in)
    if ITEM.match(text) and not CAPTION.match(first):
        is_first = text.startswith("1. ") and len(last) < PROSE_LETTERS and len(earlier) == 1
        if is_first or (earlier[-1].bold and not line.bold) or is_next_item(text, first):
            return True
        return last[-1] not in "-," and bool(
            ends_sentence(last) or last[-1] == ";" or ITEM.match(first) or BULLET.match(first)
        )
    if LINK.fullmatch(text) and LINK.fullmatch(last):
        return True
    if text[0] in NOTE_SIGNS:
        return first[0] in NOTE_SIGNS
    return text[0] == "©" and last[-1] == "."


def _stands_apart(upper: TextLine, lower: TextLine) -> bool:
    """A running head flush right over double-spaced text, or a page number centred under a footer."""
    if lower.text.isdecimal():
        return abs(upper.left + upper.right - lower.left - lower.right) < lower.size < lower.left - upper.left
    return len(lower.text) > 2 * PROSE_LETTERS and upper.left > (lower.left + lower.right) / 2


def begins_bold(line: TextLine) -> bool:
    return line.bold or line.begins_in("bold")


def _begin_alike(first: TextLine, line: TextLine) -> bool:
    """Each with a bold term, at the same margin."""
    return abs(first.left - line.left) < 1 and all(begins_bold(each) > each.bold for each in (first, line))


def _is_next_term(line: TextLine, earlier: list[TextLine]) -> bool:
    """A manual's entry may begin in lower case. It is bold, marked or outdented."""
    last = earlier[-1]
    ended = ends_sentence(last.text)
    is_outdented = line.left < last.left - INDENT * line.size
    if line.bold > last.bold and ended:
        return is_outdented or line.text[-1] != "." or " " in line.text  # Or it is the paragraph's last word.
    is_term = is_outdented or any(not mark.start for mark in line.marks)
    is_done = (ended or last.text[-1] == ";" or _begin_alike(earlier[0], line)) and ends_early(
        last, line, last.margin
    )
    return is_term and is_done and not (last.bold and line.bold)


def _is_centred(upper: TextLine, lower: TextLine) -> bool:
    is_shifted = abs(lower.left - upper.left) > INDENT * lower.size
    return is_shifted and abs(lower.left + lower.right - upper.left - upper.right) < lower.size


def _is_term_over(term: TextLine, line: TextLine, margin: float) -> bool:
    """A command or a bold term over its description, which may begin in lower case."""
    if term.fixed_width and not line.fixed_width:
        return True
    is_other = line.left - term.left > INDENT / 2 * line.size or not begins_bold(line)
    return term.bold and is_other and ends_early(term, line, margin) and not _is_centred(term, line)


def _begins_paragraph(line: TextLine, earlier: list[TextLine], margin: float) -> bool:
    last = earlier[-1]
    if line.tag != last.tag or line.tag in HEADING_TAGS:
        return line.tag != last.tag or bool(section_depth(line.text))
    if _begins_entry(line, earlier) or _is_next_term(line, earlier):
        return True
    if len(earlier) == 1 and (_stands_apart(last, line) or _is_term_over(last, line, margin)):
        return True
    ended = ends_sentence(last.text)
    if last.text[-1] in "-," or line.text[0].islower():
        return False
    is_open = breaks_off(last.text) or (begins_bold(line) and not ends_early(last, line, margin))
    if last.bold > line.bold and (ended or (earlier[0].bold and not is_open)):
        return True
    if CAPTION.match(line.text) and (ended or begins_bold(line) > last.bold):
        return True
    is_flush = len(earlier) > 1 and abs(earlier[-2].left - last.left) < line.size / 10
    if _is_centred(last, line) and not (ended and is_flush):
        return False  # Centred lines are as short as their author likes.
    if margin - last.right > line.first_word + (1 if ended else ROOM) * line.size:
        return True
    is_label = margin - last.left < LABEL_WIDTH * line.size and line.size < HEADLINE and not line.bold
    if (
        is_label
        and len(earlier) == 1
        and line.text[0].isupper()
        and last.text[0].isupper()
        and not last.text.isupper()
    ):
        return True
    # A first line is indented, or it hangs to the left of the others.
    return ended and len(earlier) > 1 and abs(line.left - last.left) > INDENT * line.size
