"""Cuts lines at gaps between words, since a line may run across near columns."""

from collections.abc import Collection
from itertools import pairwise

from msgspec.structs import replace

from pagereader.layout.lines import LEFTWARD, merge_runs
from pagereader.layout.parts import TextLine, rows_of
from pagereader.layout.patterns import NUMBER
from pagereader.scripts import BULLETS

Gap = tuple[float, float]

# In ems.
WORD_SPACE, FIXED_SPACE = 0.38, 0.7  # An unstretched space is narrower.
CELL_GAP = 0.75
LEAST_SPACE = 0.15
EVEN, UNEVEN = 1.05, 1.4  # Justification stretches all the spaces of a line alike.
MAX_STRETCH = 6.0
SENTENCE_SPACE = 2.2  # Times a space.
CURRENCIES = frozenset("$€£¥")  # Accounts set these far from their number.
SUFFIXES = frozenset("%)")


def phrase_rows(lines: list[TextLine]) -> list[list[TextLine]]:
    """Rows of text, in pieces that no gap wider than a space parts."""
    return [_with_signs([piece for line in row for piece in phrases(line)]) for row in rows_of(lines)]


def phrases(line: TextLine) -> list[TextLine]:
    if not (gaps := gaps_in(line)):
        return [line]
    advance = (line.right - line.left) / len(line.text)
    is_typed = line.fixed_width or any(abs(right - left - advance) < advance / 50 for left, right in gaps)
    limit = (FIXED_SPACE if line.measured or is_typed else WORD_SPACE) * line.size
    wide = [(left, right) for left, right in gaps if right - left > limit]
    if wide and len(gaps) > 2 and any(word[0].islower() for word in line.text.split()):
        if is_justified([line]):
            return [line]
        # Sentences may have one size of space within them and a wider one between.
        space = min(right - left for left, right in gaps) * (SENTENCE_SPACE if ". " in line.text else UNEVEN)
        wide = [(left, right) for left, right in wide if right - left > min(space, CELL_GAP * line.size)]
    return cut(line, wide)


def is_justified(row: list[TextLine]) -> bool:
    """Whether lines side by side are the words of one sentence, with its spaces stretched."""
    words = " ".join([line.text for line in row]).split()
    if len(words) < 3 or 2 * sum(word[0].islower() for word in words) < len(words):
        return False
    widths = [right - left for line in row for left, right in gaps_in(line)]
    widths = sorted(widths + [line.left - last.right for last, line in pairwise(row)])
    stops = sum(word[-1] in ".,:;?!" for word in words[:-1])  # TeX stretches the spaces after these more.
    is_even = len(widths) > 1 and widths[-1] < EVEN * widths[0]
    limit = min(MAX_STRETCH * row[0].size / (1 if is_even else 2), MAX_STRETCH * widths[0]) if widths else 0
    if len(widths) <= stops or widths[-1] > limit:
        return False
    return widths[-1 - stops] < UNEVEN * widths[0] and not NUMBER.fullmatch(row[-1].text)


def gaps_in(line: TextLine) -> list[Gap]:
    if line.runs:
        gaps = [(last.right, run.left) for last, run in pairwise(line.runs)]
        gaps += [gap for run in line.runs for gap in _spaces(run)]
    else:
        gaps = _spaces(line)
    least = LEAST_SPACE * line.size
    return gaps and sorted([gap for gap in gaps if gap[1] - gap[0] > least])


def _spaces(run: TextLine) -> list[Gap]:
    if not run.spaces or len(run.spaces) != 2 * run.text.count(" "):
        return []
    left, sides = run.left, iter(run.spaces)
    return [(left + start, left + next(sides)) for start in sides]


def cut(line: TextLine, gaps: Collection[Gap]) -> list[TextLine]:
    if not gaps:
        return [line]
    groups: list[list[TextLine]] = []
    for run in line.runs or [line]:
        for piece in _cut_run(run, gaps):
            if not groups or (groups[-1][-1].right, piece.left) in gaps:
                groups.append([])
            groups[-1].append(piece)
    mirrored = bool(LEFTWARD.search(line.text))
    return [merge_runs(group, mirrored) for group in groups]


def _cut_run(run: TextLine, gaps: Collection[Gap]) -> list[TextLine]:
    spaces = _spaces(run)
    places = [at for at, space in enumerate(spaces) if space in gaps]
    if not places:
        return [run]
    words, pieces = run.text.split(" "), []
    for before, last in pairwise([-1, *places, len(spaces)]):
        left = spaces[before][1] if before >= 0 else run.left
        right = spaces[last][0] if last < len(spaces) else run.right
        own = tuple(side - left for space in spaces[before + 1 : last] for side in space)
        text = " ".join(words[before + 1 : last + 1])
        start = sum(len(word) + 1 for word in words[: before + 1])
        marks = tuple(
            replace(mark, text=run.text[low:high], start=low - start)
            for mark in run.marks
            if (low := max(mark.start, start)) < (high := min(mark.start + len(mark.text), start + len(text)))
        )
        pieces.append(replace(run, text=text, left=left, right=right, spaces=own, marks=marks))
    return [piece for piece in pieces if piece.text]


def join_phrases(last: TextLine, line: TextLine) -> TextLine:
    """One phrase, which is not cut again."""
    mirrored = bool(LEFTWARD.search(last.text + line.text))
    return replace(merge_runs([last, line], mirrored), runs=None, spaces=())


def _with_signs(row: list[TextLine]) -> list[TextLine]:
    joined = [row[0]]
    for line in row[1:]:
        last = joined[-1]
        is_marked = last.text in BULLETS and line.left - last.right < 2 * line.size and len(line.text) > 3
        is_priced = last.text in CURRENCIES and NUMBER.fullmatch(line.text)
        is_closed = line.text in SUFFIXES and last.text[-1].isdigit() and line.left - last.right < line.size
        if is_marked or is_priced or is_closed:
            joined[-1] = join_phrases(last, line)
        else:
            joined.append(line)
    return joined
