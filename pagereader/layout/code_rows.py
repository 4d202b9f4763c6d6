"""What its type says about one row of runs: that it is code, that it may be, or that it is not."""

import re
from enum import IntEnum
from functools import lru_cache
from itertools import pairwise

from pagereader.layout.parts import LEVEL, TextLine
from pagereader.layout.patterns import ITEM, PAGES
from pagereader.math.stand_ins import STAND_IN
from pagereader.scripts import BULLETS
from pagereader.text_layer.glyphs import FIXED_WIDTH_NAME

COMMENT = re.compile(r"(?:^|\s)(?:#+|//|/\*|--|;;|%)$")
OWN_COMMENT = re.compile(r"#|//|[(/][*∗]|⇒")
PROMPT = re.compile(r"(?:[$%]|>+) \S")
WRAP_SIGN = re.compile("[←↩↵⤶˒ ]+")
NUMBERED_SIGNS = re.compile(r"\d+(?: [^\w\s]{1,3})?")
"""A line's number alone, or with a brace, which it outweighs: the run has the number's font and size."""
SPREAD_SIGN = re.compile(r"\S [;)\]](?: |$)|[(\[] \w|: :")
# Spaces, in ems.
TIGHT_SPACE, COLUMN_SPACE = 0.2, 0.45  # Prose has its spaces between these.
SPREAD_GAP = 0.25

Row = list[TextLine]


class Kind(IntEnum):
    TEXT = 0
    BARE = 1
    """It has no two words a space apart, so it is code beside spread rows."""
    LOOSE = 2
    """It is code beside any code."""
    SPREAD = 3
    """LaTeX's listings spread each word of a proportional font over columns."""
    TYPED = 4


def drawn_rows(runs: list[TextLine]) -> list[Row]:
    rows: list[Row] = []
    for run in runs:
        if rows and abs(run.middle - rows[-1][-1].middle) < LEVEL * max(run.size, rows[-1][-1].size):
            rows[-1].append(run)
        else:
            rows.append([run])
    return rows


def kind_of(row: Row, may_be_spread: bool) -> Kind:
    first = row[0]
    if first.measured or (first.text[0] in BULLETS and not first.text[1:2].strip()) or _is_indexed(row[-1]):
        return Kind.TEXT
    if first.marks and all(mark.start for mark in first.marks) and ITEM.match(first.text):
        return Kind.TEXT  # Its label is in the text's font.
    if _is_typed(row):
        return Kind.TYPED
    is_bare = may_be_spread and not any(map(_has_word_space, row))
    if is_bare and any(map(is_spread, row)):
        return Kind.SPREAD
    if (
        OWN_COMMENT.match(first.text)
        or PROMPT.match(first.text)
        or not (first.bold > is_fixed(first) or any(map(_has_plain_letters, row)))
    ):
        return Kind.LOOSE
    return Kind.BARE if is_bare else Kind.TEXT


def is_fixed(run: TextLine) -> bool:
    return not run.measured and (
        run.fixed_width or (not (run.marks or run.math) and _is_named_fixed(run.font))
    )


@lru_cache(maxsize=256)
def _is_named_fixed(font: str) -> bool:
    return bool(FIXED_WIDTH_NAME.search(font))


def _is_typed(row: Row) -> bool:
    """A line's number before it, and a comment or an arrow after it, may be in the text's font."""
    if any(
        mark.style == "code" and not mark.start and COMMENT.search(mark.text) and mark.text[0] in "$>#/"
        for mark in row[0].marks
    ):
        return True
    for run in row[len(row) > 1 and row[0].text.isdecimal() :]:
        if not is_fixed(run):
            return run is not row[0] and bool(OWN_COMMENT.match(run.text) or WRAP_SIGN.fullmatch(run.text))
        if COMMENT.search(run.text):
            break
    return True


def _is_indexed(run: TextLine) -> bool:
    """An index sets a name as code, and its pages as text."""
    return bool(run.marks and run.text[-1].isdigit() and PAGES.search(run.text)) and all(
        mark.start + len(mark.text) < len(run.text) for mark in run.marks if mark.style == "code"
    )


def _has_plain_letters(run: TextLine) -> bool:
    """Signs and figures are often in the text's font, and may even have been read as a formula."""
    typed = "".join([mark.text for mark in run.marks if mark.style == "code"])
    if not typed:
        return not is_fixed(run) and bool(any(map(str.isalpha, run.text)) or STAND_IN.search(run.text))
    return sum(map(str.isalpha, run.text)) > sum(map(str.isalpha, typed))


def spaces_of(run: TextLine) -> list[tuple[str, float]]:
    """Each word with the points of space after it, if those are known."""
    words = run.text.split(" ")
    widths = [end - start for start, end in zip(run.spaces[::2], run.spaces[1::2], strict=True)]
    return list(zip(words, [*widths, 0], strict=True)) if len(words) == len(widths) + 1 else []


def _has_word_space(run: TextLine) -> bool:
    words = spaces_of(run)
    return (" " in run.text and not words) or any(
        TIGHT_SPACE < width / run.size < COLUMN_SPACE
        and len(edges := word[-2:] + after[:2]) > 2
        and edges.isalpha()
        for (word, width), (after, _) in pairwise(words)
    )


def is_spread(run: TextLine) -> bool:
    return bool(SPREAD_SIGN.search(run.text)) and any(
        0 < width < SPREAD_GAP * run.size for _, width in spaces_of(run)
    )
