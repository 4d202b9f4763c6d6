"""Numbers that hang to the left of a heading or a footnote, too far off to have been read as one line."""

from pagereader.layout.lines import merge_runs
from pagereader.layout.parts import TextLine, rows_of

REACH = 3.5  # Ems: a tab stop.
MAX_DIGITS = 3


def attach_labels(lines: list[TextLine], mirrored: bool) -> list[TextLine]:
    """Tables have taken their cells by now, so a number this close before some words is their label."""
    if not any(map(_is_label, lines)):
        return lines
    attached: list[TextLine] = []
    for row in rows_of(lines):
        attached.append(row[0])
        for line in row[1:]:
            label = attached[-1]
            if (
                _is_label(label)
                and 0 < line.left - label.right < REACH * line.size
                and label.size < 1.1 * line.size
                and any(map(str.isalpha, line.text[:3]))
                and (label is row[0] or label.left - attached[-2].right > line.left - label.right)
            ):
                attached[-1] = merge_runs([label, line], mirrored)
            else:
                attached.append(line)
    return attached


def _is_label(line: TextLine) -> bool:
    return len(line.text) <= MAX_DIGITS and line.text.isdecimal()
