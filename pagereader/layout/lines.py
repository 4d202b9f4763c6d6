"""Joins runs into lines, but never across a gutter or a rule."""

import re
from collections import defaultdict
from itertools import pairwise
from statistics import median

from msgspec.structs import replace

from pagereader.blocks import Box
from pagereader.layout.parts import TextLine, usual_size
from pagereader.layout.patterns import MARKER
from pagereader.lexicon import is_word
from pagereader.runs import Mark
from pagereader.scripts import RIGHT_TO_LEFT, SCRIPT_SIZE, SUPERSCRIPTS, UNSPACED

# Gaps, in ems.
TOUCHING = 0.12
WORD_SPACE = 0.55  # No gutter is this narrow.
LOOSE_SPACE = 1.3
STRETCHED_SPACE = 4.0  # Justified text in a narrow column, and the indent after a bullet, reach this.
OVERLAP, INDEX_OVERLAP = 0.6, 3.0  # An accent or an index stands over its neighbour.
ALIGNED = 0.3
GUTTER_ROWS = 3  # Rivers of spaces in justified text rarely line up with this many other lines.
GUTTER_REACH = 6.0

STOPS = frozenset(".,;:—")  # An earlier OCR gives these any size.
STEADY_LETTERS = 15
BAND = 4.0  # Points. Runs are indexed by the band that holds their middle.
MAX_BAND_WORK = 400  # No real row has more runs, and scattered glyphs must not cost quadratic time.
LEFTWARD = re.compile(f"[{RIGHT_TO_LEFT}]")
UNSPACED_PAIR = re.compile(f"[{UNSPACED}]{{2}}")
WORD = re.compile(r"\b[^\W\d_]{2,}\b")
NOTE_LETTERS = re.compile(r"[a-z](?:, ?[a-z\d])*")

Piece = tuple[str, tuple[Mark, ...]]


def join_runs(runs: list[TextLine], walls: list[Box], mirrored: bool) -> list[TextLine]:
    bands: dict[int, list[TextLine]] = defaultdict(list)
    runs = sorted(runs, key=lambda run: run.left)
    for run in runs:
        bands[int((run.top + run.bottom) / 2 / BAND)].append(run)
    groups: list[list[TextLine]] = []
    open_groups: dict[int, list[list[TextLine]]] = defaultdict(list)
    for run in runs:
        group = _group_before(run, open_groups)
        if group and _continues(group, run, bands) and not _walled(group[-1], run, walls):
            # An index under or over another leaves the line's end where it was.
            group.insert(len(group) - (run.right < group[-1].right - run.size), run)
        else:
            groups.append([run])
            open_groups[int((run.top + run.bottom) / 2 / BAND)].append(groups[-1])
    lines = [merge_runs(group, mirrored) for group in _join_stretched(groups, walls)]
    _steady_sizes([line for line in lines if line.measured and len(line.text) >= STEADY_LETTERS])
    return _attach_drop_caps(lines)


def _join_stretched(groups: list[list[TextLine]], walls: list[Box]) -> list[list[TextLine]]:
    """A justified line may have spaces as wide as gutters, but it ends where the prose around it does."""
    rows: list[list[list[TextLine]]] = []
    for group in sorted(groups, key=lambda group: group[0].drawn):
        if rows and (last := rows[-1][-1][-1]).drawn + 1 == group[0].drawn and last.bottom == group[0].bottom:
            rows[-1].append(group)
        else:
            rows.append([group])
    joined = []
    for place, row in enumerate(rows):
        words = [run for group in row for run in group] if len(row) > 1 else []
        near = [other[0] for other in rows[max(place - 1, 0) : place + 2] if len(other) == 1]
        if (
            len(words) > 2
            and _is_stretched(words, near)
            and not any(_walled(*pair, walls) for pair in pairwise(words))
        ):
            joined.append(words)
        else:
            joined += row
    return joined


def _is_stretched(words: list[TextLine], neighbours: list[list[TextLine]]) -> bool:
    first, size = words[0], words[0].size
    gaps = [word.left - last.right for last, word in pairwise(words)]
    return (
        0 < min(gaps) > max(gaps) - TOUCHING * size
        and not any(word.measured or " " in word.text for word in words[1:-1])
        and any(
            abs(line[-1].right - words[-1].right) < WORD_SPACE * size
            and line[0].left < first.left + 2 * size
            and 0 < abs(line[0].bottom - first.bottom) < 2 * size
            and len(WORD.findall(" ".join(run.text for run in line))) > 2
            for line in neighbours
        )
    )


def _steady_sizes(lines: list[TextLine]) -> None:
    """A recognised line's height is often too great. The width of its letters is the steadier measure."""
    if lines and min(line.letter_width for line in lines) > 0:
        ratio = median(line.size / line.letter_width for line in lines)
        for line in lines:
            line.size = min(line.size, 1.1 * ratio * line.letter_width)


def _group_before(run: TextLine, open_groups: dict[int, list[list[TextLine]]]) -> list[TextLine] | None:
    """The nearest line so far that ends level with the run, on its left."""
    best, best_distance = None, STRETCHED_SPACE * run.size
    for band in range(int((run.top - BAND / 2) / BAND), int((run.bottom + BAND / 2) / BAND) + 1):
        for group in open_groups[band][-3:] if band in open_groups else ():
            last = group[-1]
            gap = run.left - last.right
            if gap >= best_distance:
                continue
            heights = last.bottom - last.top, run.bottom - run.top
            shared = min(last.bottom, run.bottom) - max(last.top, run.top)
            if shared < 0.5 * min(heights) or (
                max(heights) > 2.2 * min(heights) and not (run.measured and STOPS & {run.text, last.text})
            ):
                continue
            is_index = len(run.text) < 5 or len(last.text) < 5
            distance = abs(gap) + min(heights) - shared
            overlap = (
                INDEX_OVERLAP if is_index or (run.measured and abs(run.drawn - last.drawn) == 1) else OVERLAP
            )
            if gap > -overlap * max(run.size, last.size) and distance < best_distance:
                best, best_distance = group, distance
    return best


def _continues(group: list[TextLine], run: TextLine, bands: dict[int, list[TextLine]]) -> bool:
    last = group[-1]
    gap = (run.left - last.right) / max(last.size, run.size)
    in_turn = abs(run.drawn - last.drawn) == 1
    are_lines = min(len(run.text), len(last.text)) > STEADY_LETTERS
    if gap <= (WORD_SPACE if in_turn and run.font else TOUCHING) and (run.font or not are_lines):
        return True
    is_note = last.text.isdecimal() and last.size < SCRIPT_SIZE * run.size
    # A table's last figure looks like a section's number, but the next column's line is not drawn next.
    is_figure = last.text[0].isdigit() and last.text[-1].isdigit() and abs(run.drawn - last.drawn) > 2
    is_apart = is_figure and gap > LOOSE_SPACE / 2
    if (
        len(group) == 1
        and not is_apart
        and (is_note or MARKER.fullmatch(last.text))
        and any(map(str.isalpha, run.text[:12]))
    ):
        return True
    if len(run.text) < 15 and last.text.endswith((". . .", "....")):
        return True
    if (gap > LOOSE_SPACE and not in_turn) or (gap > WORD_SPACE and _is_in_margin(run, last, bands)):
        return False
    support, bridged = _channel(last, run, bands)
    # Two long pieces that were not drawn in turn are most likely lines of two columns.
    space = WORD_SPACE if are_lines and not (in_turn and run.font) else LOOSE_SPACE
    # A justified line's spaces are all alike.
    is_stretched = (
        len(group) > 2 and abs(last.left - group[-2].right - run.left + last.right) < TOUCHING * run.size
    )
    return support < GUTTER_ROWS and (gap <= space or bridged or (is_stretched and not are_lines))


def _is_in_margin(run: TextLine, last: TextLine, bands: dict[int, list[TextLine]]) -> bool:
    """Whether the lines around end just where `last` does, as justified ones do beside a marginal note."""
    home, reach = int(last.middle / BAND), int(GUTTER_REACH * last.size / BAND)
    ends = [
        other.right
        for band in range(home - reach, home + reach + 1)
        for other in bands.get(band, [])[:MAX_BAND_WORK]
        if other.left < last.right - last.size and len(other.text) > STEADY_LETTERS and not other.measured
    ]
    flush = sum(abs(end - last.right) < TOUCHING * last.size for end in ends)
    return flush > GUTTER_ROWS and max(ends) < run.left


def _channel(last: TextLine, run: TextLine, bands: dict[int, list[TextLine]]) -> tuple[int, bool]:
    """Follows the white space before `run` up and down the page.

    Returns how many other runs start along it, and whether the next or previous line covers the whole gap.
    """
    size, home = run.size, int(run.middle / BAND)
    support, bridged = 0, False
    # The channel is as wide as the narrowest gutter, or as the gap if that is less.
    edge = run.left - ALIGNED * size
    far_edge = min(max(last.right, run.left - WORD_SPACE * size), edge)
    for step in (-1, 1):
        for band in range(home + step, home + step * (int(GUTTER_REACH * size / BAND) + 1), step):
            if band not in bands:
                continue
            row = [
                other
                for other in bands[band][:MAX_BAND_WORK]
                if other.right > far_edge and other.left < run.left + ALIGNED * size
            ]
            if blockers := [other for other in row if other.left < edge and other is not last]:
                is_word_by_word = run.measured and bool(run.font)  # As an earlier OCR's layer is.
                covers = is_word_by_word or blockers[0].left < last.right
                bridged |= abs(band - home) * BAND < 1.8 * size and covers
                break
            support += len(row) > (last in row)
            if support >= GUTTER_ROWS:
                return support, bridged
    return support, bridged


def _walled(last: TextLine, run: TextLine, walls: list[Box]) -> bool:
    return any(
        last.right - last.size / 2 <= x <= run.left + 1 and top < run.middle < bottom
        for x, top, _, bottom in walls
    )


def merge_runs(group: list[TextLine], mirrored: bool) -> TextLine:
    if len(group) == 1:
        return group[0]
    main = max(group, key=lambda run: len(run.text) * run.size**3)
    if main.measured:
        size = usual_size(group)
        main = next(run for run in group if run.size == size)
    pieces = [_as_set(group[0], main)]
    for last, run in pairwise(group):
        gap = (run.left - last.right) / main.size
        closed = (gap < TOUCHING and not run.measured) or (
            gap < WORD_SPACE and UNSPACED_PAIR.match(last.text[-1] + run.text[0])
        )
        pieces += [("" if closed else " ", ()), _as_set(run, main)]
    if mirrored != any(LEFTWARD.search(run.text) for run in group):
        pieces.reverse()
    text, marks = joined(pieces)
    words = [run for run in group if len(run.text) > 2] + [main]
    return replace(
        main,
        text=text,
        left=group[0].left,
        right=max(run.right for run in group),
        bold=all(run.bold for run in words),
        italic=all(run.italic for run in words),
        fixed_width=all(run.fixed_width for run in words),
        math=sum(run.math for run in group),
        runs=group,
        marks=marks,
    )


def joined(pieces: list[Piece]) -> Piece:
    text, marks = "", list[Mark]()
    for piece, own in pieces:
        marks += [replace(mark, start=len(text) + mark.start) for mark in own]
        text += piece
    return text, tuple(marks)


def _as_set(run: TextLine, main: TextLine) -> Piece:
    raised = run.size < SCRIPT_SIZE * main.size and main.bottom - run.bottom > 0.28 * main.size
    if not raised or run.measured:
        return run.text, run.marks
    if run.text.isdecimal():
        return run.text.translate(SUPERSCRIPTS), ()
    return run.text, (*run.marks, Mark("raised", run.text, 0)) if NOTE_LETTERS.fullmatch(
        run.text
    ) else run.marks


def _attach_drop_caps(lines: list[TextLine]) -> list[TextLine]:
    """Puts a large initial at the start of the first line beside it, and squares those lines up."""
    initials = [line for line in lines if len(line.text) <= 2 and line.text[-1].isupper()]
    for initial in sorted(initials, key=lambda line: -line.size)[:12]:
        beside = [
            line
            for line in lines
            if line.size < 0.55 * initial.size
            and -line.size < line.left - initial.right < 1.5 * line.size
            and initial.top < line.middle < initial.bottom - 0.15 * initial.size
        ]
        first = min(beside, key=lambda line: line.top, default=None)
        if first and len(first.text) > 8 and first.text[0].isalpha():
            space = " " * _is_a_word(initial.text, first.text)
            first.text, first.marks = joined([(initial.text + space, ()), (first.text, first.marks)])
            first.runs = None
            for line in beside:
                line.left = initial.left
            lines.remove(initial)
    return lines


def _is_a_word(initial: str, line: str) -> bool:
    """Nothing on the page tells "A second" from "After"."""
    rest = re.split(r"\W", line, maxsplit=1)[0]
    return initial[-1] in "AIO" and is_word(rest) and not is_word(initial[-1] + rest)
