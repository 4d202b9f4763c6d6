"""Labels that hang to the left of their text, too far off to have been read as one line with it."""

import re
from itertools import pairwise

from pagereader.layout.lines import joined, merge_runs
from pagereader.layout.paragraphs import LONGEST_VERSE, TIGHT_PITCH, is_in_column, prose_boxes, stack_lines
from pagereader.layout.parts import TextLine, rows_of
from pagereader.layout.patterns import ITEM, ends_sentence
from pagereader.layout.tables.phrases import is_justified

REACH, TERM_REACH = 3.5, 16  # Ems: a tab stop, and a few.
MAX_DIGITS = 3
TERM_LETTERS = 36
WORDS = re.compile(r"[^\W\d]{2}\S* \S*[^\W\d]")
CATEGORY = re.compile(r"\[[^\W\d][\w -]{1,30}\]|\([a-z]{4}[a-z ]{0,20}\)")
MARGIN = 0.1  # Of the page's height. A header's parts stand side by side too.


def attach_labels(lines: list[TextLine], height: float, mirrored: bool) -> list[TextLine]:
    """Tables have taken their cells by now, so a number or a term before some words is their label."""
    rows = rows_of([piece for line in lines for piece in _without_category(line, mirrored)])
    inner = [row for row in rows if MARGIN < row[0].middle / height < 1 - MARGIN]
    if len(rows) > 1 and rows[0] in inner and _is_running_head(rows[0], rows[1]):
        inner.remove(rows[0])
    terms = _terms(inner, lines)
    attached: list[TextLine] = []
    definition = None
    for row in rows:
        if definition and len(row) == 1 and _goes_on(definition, row[0]):
            pieces = [(definition.text, definition.marks), (" ", ()), (row[0].text, row[0].marks)]
            definition.text, definition.marks = joined(pieces)
            definition.bottom = row[0].bottom
            continue
        definition = None
        attached.append(row[0])
        for line in row[1:]:
            label = attached[-1]
            if label in terms or (
                _is_number_of(label, line)
                and (label is row[0] or label.left - attached[-2].right > line.left - label.right)
            ):
                attached[-1] = merge_runs([label, line], mirrored)
                attached[-1].is_labelled = label in terms and not is_justified([label, line])
            elif _is_category_of(label, line):
                pieces = [(label.text, label.marks), (" ", ()), (line.text, line.marks)]
                # Texinfo's goes first, since the definition may wrap.
                label.text, label.marks = joined(pieces[::-1] if line.text[0] == "[" else pieces)
                label.is_labelled, definition = True, label
            else:
                attached.append(line)
    return attached


def _without_category(line: TextLine, mirrored: bool) -> list[TextLine]:
    """A long definition comes near enough to its category to be read as one line with it."""
    runs = line.runs if line.text[-1] == "]" else None
    if runs and CATEGORY.fullmatch(runs[-1].text) and "(" in line.text and line.begins_in("code"):
        return [merge_runs(runs[:-1], mirrored), runs[-1]]
    return [line]


def _goes_on(definition: TextLine, line: TextLine) -> bool:
    """Its arguments wrap, further in and in another type."""
    is_open = definition.text.count("(") > definition.text.count(")")
    return is_open and line.left > definition.left and line.top - definition.bottom < line.size / 2


def _is_running_head(first: list[TextLine], second: list[TextLine]) -> bool:
    """A book's margins are wide, so its page's number is known by the space under it."""
    return first[0].text.isdecimal() and second[0].top - first[0].bottom > first[0].size


def _is_number_of(label: TextLine, line: TextLine) -> bool:
    """As a heading or a footnote has one."""
    return (
        len(label.text) <= MAX_DIGITS
        and label.text.isdecimal()
        and 0 < line.left - label.right < REACH * line.size
        and label.size < 1.1 * line.size
        and any(map(str.isalpha, line.text[:3]))
    )


def _is_category_of(term: TextLine, line: TextLine) -> bool:
    """As a manual sets "[Function]" at the far end of a definition's first line."""
    turns = term.turns
    return bool(CATEGORY.fullmatch(line.text)) and (
        line.turns[0] == max(turns) + 1 or line.turns[-1] == min(turns) - 1
    )


def _is_mid_sentence(line: TextLine, lines: list[TextLine]) -> bool:
    """The line above is as full as justified text is, and has not ended its sentence."""
    em = line.size
    ends = [other.right for other in lines if abs(other.left - line.left) < 1]
    return any(
        0 < line.top - above.top < TIGHT_PITCH * em
        and above.left < line.left + 2 * em < above.right - LONGEST_VERSE * em
        and not ends_sentence(above.text)
        and sum(abs(end - above.right) < em / 8 for end in ends) > 2
        for above in lines
    )


def _terms(rows: list[list[TextLine]], lines: list[TextLine]) -> set[TextLine]:
    """An option, a speaker or a field's name, from which the pen goes straight on to what is said of it."""
    wide = [line for line in lines if line.right - line.left > LONGEST_VERSE * line.size]
    pairs = [
        (label, line)
        for row in rows
        for label, line in pairwise(row[:2])
        if len(label.text) <= TERM_LETTERS
        and not (line.measured or label.math or (ITEM.match(label.text) and ITEM.match(line.text)))
        and min(line.turns) == max(label.turns) + 1
        and 0 < line.left - label.right < TERM_REACH * line.size
        and label.size < 1.25 * line.size < (2 if label.fixed_width else 1.6) * label.size
        and not _is_mid_sentence(line, wide)
    ]
    # One that stands at the tab stop of others needs no words to show it.
    tabs = {
        round(line.left)
        for label, line in pairs
        if label.text[-1] == ":" or (len(label.text) <= len(line.text) and WORDS.search(line.text))
    }
    prose = prose_boxes(stack_lines(lines)) if tabs else []
    return {
        label for label, line in pairs if round(line.left) in tabs and not is_in_column(label, line, prose)
    }
