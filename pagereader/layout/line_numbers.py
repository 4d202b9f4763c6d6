"""The numbers down a manuscript's margins."""

from collections import defaultdict
from itertools import pairwise

from pagereader.layout.parts import TextLine, rows_of
from pagereader.layout.patterns import ends_sentence

MIN_LINES = 12
STRIP = 24  # Points. The numbers of one margin end within a strip this wide.


def line_numbers(runs: list[TextLine]) -> list[TextLine]:
    """They count up by one beside text that wraps, which a table's row numbers do not."""
    by_edge: dict[int, list[TextLine]] = defaultdict(list)
    for run in runs:
        if len(run.text) <= 4 and run.text.isdecimal():
            by_edge[round(run.right / STRIP)].append(run)
    columns = [column for column in by_edge.values() if _counts_up(column)]
    numbers = {number for column in columns for number in column}
    if not numbers:
        return []
    rows = [
        [run.text for run in row if run not in numbers] or [" "]
        for row in rows_of(runs)
        if {row[0], row[-1]} & numbers
    ]
    wrapped = sum(row[0][0].islower() and row[0].count(" ") > 4 for row in rows)
    # A transcript's lines are short, and few of them wrap.
    carried = sum(
        len(row) == 1 and row[0][0].islower() and last[-1][-1].isalpha() for last, row in pairwise(rows)
    )
    is_speech = carried > 1 and sum(ends_sentence(row[-1]) for row in rows) > len(rows) / 3
    return [number for column in columns for number in column] if is_speech or wrapped > len(rows) / 4 else []


def _counts_up(column: list[TextLine]) -> bool:
    downward = sorted(column, key=lambda run: run.top)
    steps = sum(int(lower.text) == int(upper.text) + 1 for upper, lower in pairwise(downward))
    return steps >= max(MIN_LINES, 0.8 * len(column))
