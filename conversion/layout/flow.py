"""Puts the parts of a page in order, and joins paragraphs that a column's end or an inset broke."""

from conversion.boxes import enclose
from conversion.layout.order import reading_order
from conversion.layout.paragraphs import PROSE_LETTERS, same_size
from conversion.layout.parts import Part
from conversion.layout.patterns import SENTENCE_END

MAX_INSETS = 12  # How many parts may stand between the halves of a paragraph.


def in_order(groups: list[list[Part]]) -> list[Part]:
    """Each group is read as one piece, from its first part to its last."""
    boxes = [enclose([part.box for part in group]) for group in groups]
    order = reading_order(boxes, [group[0].lines[0].drawn for group in groups])
    return [part for index in order for part in groups[index]]


def join_broken(parts: list[Part]) -> list[Part]:
    joined: list[Part] = []
    for part in parts:
        if part.role == "body" and (first_half := _first_half(part, joined)):
            first_half.lines = first_half.lines + part.lines
            first_half.box = enclose([first_half.box, part.box])
        else:
            joined.append(part)
    return joined


def _first_half(part: Part, earlier: list[Part]) -> Part | None:
    first = part.lines[0]
    for skipped, other in enumerate(reversed(earlier[-MAX_INSETS:])):
        last = other.lines[-1]
        if other.role in ("body", "list") and same_size(first, last) and len(other.text) >= PROSE_LETTERS:
            if SENTENCE_END.search(last.text):
                return None
            if first.text[0].islower():
                return other
            filled = len(other.lines) > 1 and last.right > other.lines[-2].right - last.size
            flush = len(part.lines) > 1 and first.left < part.lines[1].left + first.size / 2
            return other if filled and flush and first.top < last.top and first.bold == last.bold else None
        if other.role in ("heading", "title", "math") and not first.text[0].islower():
            return None
        if other.role == "math" and not skipped:
            return None
    return None


def is_doubtful(parts: list[Part]) -> bool:
    """Whether the page's geometry and its order of drawing disagree about the body text."""
    drawn = [part.lines[0].drawn for part in parts if part.role == "body" and len(part.lines) > 2]
    return sum(later < earlier for earlier, later in zip(drawn, drawn[1:], strict=False)) > 1
