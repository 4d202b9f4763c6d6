"""Puts the parts of a page in order."""

from itertools import pairwise
from statistics import median_high, median_low

from pagereader.blocks import Box
from pagereader.boxes import enclose
from pagereader.layout.order import reading_order
from pagereader.layout.paragraphs import PROSE_LETTERS
from pagereader.layout.parts import Part, TextLine, rows_of
from pagereader.layout.patterns import SECTION, ends_sentence

SLIGHT_LINES = 3  # A longer stack of single lines is a list, and is read downward.
SCATTERED = 80  # So many loose labels are a map, a schematic or a form, and have no plain order.
LARGE_HEADING = 1.1  # Times the size of the text. A form's labels are only bold.
HEAD_REACH = 12  # Ems. A picture may stand between a heading and its text.
FLOWING = ("paragraph", "list_item", "code", "heading")
MAX_INDENT = 6  # Ems. What begins further right may be in the next column.
MAX_INSETS = 12  # How many parts may stand between the halves of a paragraph.


def in_order(groups: list[list[Part]], rules: list[Box], body_size: float) -> tuple[list[Part], bool]:
    """The parts in reading order, and whether that order is in doubt. Each group is read in one piece.

    Geometry decides, unless sentences run on better in the order in which the page is drawn.
    """
    downward = sorted((part for group in groups for part in group), key=lambda part: part.box[1])
    if _is_one_column(downward):
        return downward, False
    groups = [
        piece for group in groups for piece in ([[part] for part in group] if _is_slight(group) else [group])
    ]
    slight = {index for index, group in enumerate(groups) if _is_slight(group)}
    loose = len(slight)
    slight -= _heads_of_columns(groups, body_size)
    titles = {index for index, group in enumerate(groups) if group[0].role == "title"}
    drawn = [group[0].lines[len(group[0].lines) // 2].drawn for group in groups]
    prose = {index for index, group in enumerate(groups) if _is_prose(group, body_size)}
    boxes = [enclose([part.box for part in group]) for group in groups]
    dividers = _dividers(rules, [boxes[index] for index in prose], boxes)
    is_scan = all(group[0].lines[0].measured for group in groups)
    cores = [*map(_core, groups), *dividers] if is_scan else []
    order = reading_order(boxes + dividers, drawn + [-1] * len(dividers), slight, titles, prose, cores)
    by_place = [index for index in order if index < len(groups)]
    by_drawing = _as_drawn(by_place, prose, groups, drawn)
    orders = [[groups[index] for index in order if index in prose] for order in (by_place, by_drawing)]
    doubtful = loose > SCATTERED
    if orders[0] != orders[1] and not orders[0][0][0].lines[0].measured:
        faults, faults_as_drawn = map(_faults, orders)
        if faults_as_drawn < faults:
            by_place = by_drawing
        doubtful |= min(faults, faults_as_drawn) > 0 or faults == faults_as_drawn
    return [part for index in by_place for part in groups[index]], doubtful


def _is_one_column(downward: list[Part]) -> bool:
    """Nothing stands side by side, and the text is drawn from the top down."""
    turns = [part.lines[0].drawn for part in downward if part.role in FLOWING and not part.is_edge]
    return turns == sorted(turns) and all(
        lower.box[1] > upper.box[3] - lower.size / 4 for upper, lower in pairwise(downward)
    )


def _core(group: list[Part]) -> Box:
    """Where most of its lines lie. One that OCR ran across the gutter does not widen it."""
    lefts, tops, rights, bottoms = zip(*(line.box for part in group for line in part.lines), strict=True)
    return median_high(lefts), min(tops), median_low(rights), max(bottoms)


def _dividers(rules: list[Box], prose: list[Box], boxes: list[Box]) -> list[Box]:
    """Rules that run under two columns, and so end both."""
    dividers = []
    for left, y, right, _ in rules if len(prose) > 2 else ():
        over = [box for box in prose if box[3] < y + 1 and left < (box[0] + box[2]) / 2 < right]
        if (
            over
            and min(box[2] for box in over) < max(box[0] for box in over)
            and not any(box[1] - 2 < y < box[3] + 2 and box[0] < right and left < box[2] for box in boxes)
        ):
            dividers.append((left, y, right, y))
    return dividers[:MAX_INSETS]


def are_interleaved(runs: list[TextLine]) -> bool:
    """Whether two runs of words lie in one another, so that their letters are out of order."""
    worded = [run for run in runs if len(run.text) > 2 and not (run.measured or run.math)]
    return any(
        min(one.right, other.right) - other.left > one.size
        and abs(one.bottom - other.bottom) < one.size / 10
        and all(any(map(str.islower, run.text)) for run in (one, other))
        for row in rows_of(worded)
        for one, other in pairwise(row)
    )


def goes_back(ordered: list[Part]) -> bool:
    """Whether text is read after some that stands under it in its own column, and was drawn later too."""
    text = [part for part in ordered if part.role in FLOWING and not (part.is_edge or part.lines[0].measured)]
    return any(
        first.middle < last.top
        and last.left - 2 * first.size < first.right
        and first.left < last.left + MAX_INDENT * first.size
        and first.drawn < last.drawn
        for last, first in ((earlier.lines[-1], later.lines[0]) for earlier, later in pairwise(text))
    )


def _as_drawn(by_place: list[int], prose: set[int], groups: list[list[Part]], drawn: list[int]) -> list[int]:
    """The groups of prose in their order of drawing. A heading stays before its text, and all else after."""
    rank: dict[int, int] = {}
    current, headings = -1, []
    for index in by_place:
        if index in prose:
            current = drawn[index]
        rank[index] = current
        if groups[index][-1].role == "heading" and index not in prose:
            headings.append(index)
        else:
            rank |= dict.fromkeys(headings, current)
            headings = []
    return sorted(by_place, key=rank.__getitem__)


def _is_slight(group: list[Part]) -> bool:
    return len(group) <= SLIGHT_LINES and all(len(part.lines) == 1 or part.role == "title" for part in group)


def _heads_of_columns(groups: list[list[Part]], body_size: float) -> set[int]:
    """Large headings side by side, each of which is read with what stands under it."""
    heads = {
        group[0].lines[0]: index
        for index, group in enumerate(groups)
        if group[0].role == "heading" and group[0].size > LARGE_HEADING * body_size
    }
    rows = [row for row in rows_of(list(heads)) if len(row) > 1]
    return {heads[line] for row in rows if all(_has_text_under(line, groups) for line in row) for line in row}


def _has_text_under(line: TextLine, groups: list[list[Part]]) -> bool:
    centre = (line.left + line.right) / 2
    return any(
        part.box[0] < centre + line.size
        and line.left < part.box[2]
        and 0 < part.box[1] - line.middle < HEAD_REACH * line.size
        for group in groups
        for part in group
    )


def _is_prose(group: list[Part], body_size: float) -> bool:
    """Whether the group is a numbered heading or holds running text."""
    return bool(_number(group)) or any(
        part.role in ("paragraph", "list_item", "code")
        and len(part.lines) > 1
        and len(part.lines[0].text) >= PROSE_LETTERS
        and abs(part.size / body_size - 1) < 0.06
        for part in group
    )


def _number(group: list[Part]) -> list[int]:
    numbered = group[0].role == "heading" and SECTION.match(group[0].lines[0].text)
    return [int(level) for level in numbered[1].split(".")] if numbered else []


def _faults(groups: list[list[Part]]) -> int:
    """How often numbers run back, a sentence goes on after a full stop, or one starts after a hyphen."""
    numbers = list(filter(None, map(_number, groups)))
    faults = sum(later < earlier for earlier, later in pairwise(numbers))
    for before, after in pairwise(groups):
        end, start = before[-1].lines[-1].text, after[0].lines[0].text
        if start[0].islower() and after[0].role == "paragraph":
            faults += ends_sentence(end)
        else:
            faults += end[-1] == "-"
    return faults


def notes_last(ordered: list[Part]) -> list[Part]:
    """Footnotes would interrupt the text at the foot of each column. Code that is under one goes with it."""
    notes: list[Part] = []
    for part in ordered:
        left, top, right, _ = part.box
        is_under = any(
            note.box[1] < top and note.box[0] < right and left < note.box[2] for note in notes[-1:]
        )
        if part.role == "footnote" or (part.role == "code" and is_under):
            notes.append(part)
    return [part for part in ordered if part not in notes] + notes
