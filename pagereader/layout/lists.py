"""List items: their bullets, drawn or written, and how deep each is nested."""

import re
from bisect import bisect_left
from collections import Counter
from itertools import pairwise

from pagereader.blocks import Box
from pagereader.layout.parts import Part, TextLine
from pagereader.layout.patterns import BULLET, ORDINAL, TICK, is_contents_entry, is_next_item
from pagereader.runs import Run

BARE_NUMBER = re.compile(r"\d\d? [^\W\d]")
LABEL_NUMBER = re.compile(r"(\d{1,3})[.)](?=\D)")
MAX_BULLETS = 100
SMALL = 0.67  # Times the size of what stands beside it.
# In ems.
DOT_SIZE, DOT_REACH = 0.6, 2.2  # A box to be ticked is larger.
ALIGNED = 0.8  # Labels such as "9." and "10." are set flush right.
MAX_INDENT = 12
BALL = 2
FLUSH = 0.3


def write_dots(dots: list[Box], runs: list[TextLine]) -> None:
    """Gives a bullet to each run that has a small shape before it, as browsers print lists."""
    downward = sorted(runs, key=lambda run: run.top) if dots else []
    tops, tallest = [run.top for run in downward], max((run.bottom - run.top for run in downward), default=0)
    for left, top, right, bottom in dots:
        middle = (top + bottom) / 2
        near = downward[bisect_left(tops, middle - tallest) : bisect_left(tops, middle)]
        level = [run for run in near if run.top + run.size / 4 < middle < run.bottom - run.size / 4]
        run = min(
            (run for run in level if run.right > left - run.size), key=lambda run: run.left, default=None
        )
        if (
            run
            and max(right - left, bottom - top) < DOT_SIZE * run.size
            and 0 < run.left - right < DOT_REACH * run.size
            and any(map(str.isalpha, run.text))
            and not BULLET.match(run.text)
        ):
            indent = run.left - left
            run.spaces = (right - left, indent, *(indent + side for side in run.spaces))
            run.text, run.left = f"• {run.text}", left


def write_ordinals(shapes: list[Box], lines: list[TextLine]) -> None:
    """Gives a full stop to each number that a slide sets on a ball or a tile before an item.

    From 10 on, a label may fill its tab stop, and gets back its space.
    """
    last = 0
    for line in lines:
        if number := LABEL_NUMBER.match(line.text):
            if int(number[1]) == last + 1 > 9 and line.text[number.end()] != " ":
                line.text = f"{number[0]} {line.text[number.end() :]}"
            last = int(number[1])
        if BARE_NUMBER.match(line.text) and (_has_small_number(line) or _begins_on(shapes, line)):
            line.text, line.is_labelled = line.text.replace(" ", ". ", 1), True


def _has_small_number(line: TextLine) -> bool:
    """The mark of a note is small too, but raised."""
    number = (line.runs or [line])[0]
    is_centred = abs(number.middle - line.middle) < line.size / 8
    return is_centred and number.size < SMALL * line.size and not line.measured


def _begins_on(shapes: list[Box], line: TextLine) -> bool:
    return any(
        left <= line.left < right < left + BALL * line.size and top < line.middle < bottom
        for left, top, right, bottom in shapes[:MAX_BULLETS]
    )


def fit_bullets(runs: list[TextLine]) -> None:
    """A box or a bullet may be far larger than its item, whose baseline it shares."""
    for bullet in [run for run in runs if len(run.text) == 1 and BULLET.match(run.text)][:MAX_BULLETS]:
        reach = 2 * bullet.size
        level = [
            run
            for run in runs
            if run.size < SMALL * bullet.size
            and 0 < bullet.bottom - run.bottom < bullet.size / 4
            and bullet.left - reach < run.right
        ]
        item = min(level, key=lambda run: run.left, default=None)
        if item and 0 < item.left - bullet.right < reach:
            bullet.top, bullet.bottom, bullet.size = item.top, item.bottom, item.size


def unknown_bullets(runs: list[Run]) -> list[Box]:
    """Glyphs with no Unicode that stand alone, one under another, as dots."""
    lone = [run for run in runs if run.text == "\ufffd" and not run.math]
    lefts = Counter(round(run.box[0]) for run in lone)
    places = [(run.box[0], (run.box[1] + run.box[3]) / 2) for run in lone if lefts[round(run.box[0])] > 1]
    return [(x, y, x + 1, y) for x, y in places[:MAX_BULLETS]]


def split_marker(text: str) -> tuple[str, str]:
    """Markdown's marker for the item, and its text. A label that Markdown lacks stays in the text."""
    if TICK.match(text):
        return "-", text
    if bullet := BULLET.match(text):
        return "-", text[bullet.end() :]
    if ordinal := ORDINAL.match(text):
        return ordinal[0], text[ordinal.end() + 1 :]
    return "" if text[0] == "[" else "-", text


def nest(parts: list[Part]) -> None:
    """An item is nested in the nearest one before it that begins further left. So are text and code."""
    outer: list[Part] = []
    for part in (part for part in parts if part.role == "list_item" or not part.is_edge):
        if part.role != "list_item" or part.text[0] == "[":
            while outer and not _belongs_to(outer[-1], part):
                outer.pop()
            part.depth = part.depth if part.role in ("heading", "title") else len(outer)
            continue
        left = part.lines[0].left
        if outer and part.box[1] < outer[-1].lines[0].top:  # The list goes on in the next column.
            alike = [_kind(other) == _kind(part) for other in outer]
            outer = outer[: alike.index(True)] if any(alike) else []
        else:
            if outer and is_next_item(part.text, outer[-1].text):  # However carelessly it is indented.
                outer.pop()
            outer = [other for other in outer if _is_within(left, other, _kind(other) == _kind(part))]
        part.depth = len(outer)
        outer.append(part)


def end_items(parts: list[Part]) -> None:
    """What stands out to the left of an item, or of a term's description, is no part of it in any case."""
    for item, part in pairwise(parts):
        first, last = part.lines[0], item.lines[-1]
        if (
            part.box[1] > last.top
            and first.left < item.box[0] - part.size / 2
            and first.right > item.box[0] - MAX_INDENT * part.size
        ):
            is_term = first.fixed_width and last.text[-1] == ";"
            first.is_labelled |= is_term or (item.role == "list_item" and bool(BULLET.match(item.text)))


def _belongs_to(item: Part, part: Part) -> bool:
    """Whether it stands under the item's words, clear of its label. Code may be indented further."""
    first, hang = item.lines[0], indent_of(item)
    indent = (part.box[0] - first.left - hang) / item.size
    return (
        part.role in ("paragraph", "code")
        and not (first.measured or is_contents_entry(item.text))
        and part.box[1] > first.top
        and hang > FLUSH * item.size
        and -FLUSH < indent < (MAX_INDENT / 2 if part.role == "code" else FLUSH)
    )


def indent_of(item: Part) -> float:
    """From its label to its words, or to its next line."""
    first = item.lines[0]
    label, *words = first.runs or [first]
    if len(item.lines) > 1:
        return max(item.lines[1].left - first.left, 0)
    if " " in label.text:
        return label.spaces[1] if label.spaces else 0
    return words[0].left - first.left if words else 0


def _is_within(left: float, other: Part, is_alike: bool) -> bool:
    indent = (left - other.lines[0].left) / other.size
    return (ALIGNED if is_alike else ALIGNED / 2) < indent < MAX_INDENT


def _kind(part: Part) -> str:
    """Alike for the labels of one list: "1." for "12.", and "(a)" for "(iv)"."""
    label = part.text[0] if BULLET.match(part.text) else part.text.split()[0]
    return re.sub("[a-z]+", "a", re.sub(r"\d+", "1", label))
