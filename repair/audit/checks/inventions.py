"""Passages that are not on the page."""

import re
from collections.abc import Iterator

from repair.audit.comparison import Comparison, Fault, quote_text
from repair.audit.words import is_lexical

ORDER = 70
MIN_WORDS = 4
"""Fewer may be a label that the model added, or a symbol that it spelt out."""
MIN_WORDS_IN_LIST = 2
"""A list's items are short, and one more of them is a fault."""
MIN_PROSE = 8
"""Figures hold labels that the layer lacks, but rarely a sentence this long."""
MIN_PROSE_ON_SCANS = 25
"""An earlier OCR may have skipped a line or two."""
MIN_ADDED = 0.6
"""Share of a passage's words that the page lacks. Under it, the passage is the page's own, reordered."""
_ITEM = re.compile(r"^[ \t]*(?:[-*+•]|\d{1,3}[.)]) +", re.MULTILINE)


def check(diff: Comparison) -> Iterator[Fault]:
    page = diff.page
    if page.blank:
        if diff.math or not all(map(diff.is_reworded, range(len(diff.words)))):
            message = f"The page is blank, yet the text says {quote_text(diff.text)}."
            yield Fault("invention", message, (0, len(diff.text)), len(diff.words), fix="")
        return
    if not page.words.keys:
        return
    for run in diff.ours.runs():
        if _is_a_line_more(diff, run):
            yield diff.cut("invention", "{} is not on the page.", run)
            continue
        if len(run) < MIN_WORDS_IN_LIST:
            continue
        for part in _outside_tables(diff, diff.surplus(run)):
            words = [
                word for word in part if is_lexical(diff.words.keys[word]) and not diff.is_reworded(word)
            ]
            if (
                len(words) >= MIN_WORDS_IN_LIST
                and _is_invented(diff, part, words)
                and not diff.drawn.may_hold(run)
                and not _stands_for_a_picture(diff, run)
            ):
                yield diff.cut("invention", "{} is not on the page.", _trimmed(diff, part, words))


def _is_a_line_more(diff: Comparison, run: range) -> bool:
    """Whether the run is whole paragraphs or tables, however short, on a page where nothing can hold them."""
    page, words = diff.page, diff.words
    if not page.is_exact or page.images or page.drawn_lines or page.doubts:
        return False
    if min(words.pause(run.start), words.pause(run.stop)) < 3 or any(map(diff.is_reworded, run)):
        return False
    # A logo that is drawn with curves stands above or below all the text.
    is_inside = run.start > 0 and run.stop < len(words) and diff.ours.facing(run, diff.theirs) == range(0)
    return (
        (is_inside or diff.table_at(run.start) is not None)
        and diff.alignment.added.issuperset(run)
        and any(is_lexical(words.keys[word]) and not diff.may_be_added(word) for word in run)
        and all(block.kind != "figure" for block in page.blocks)
    )


def _outside_tables(diff: Comparison, run: range) -> Iterator[range]:
    """The parts of the run outside tables, and those that are a sentence within one cell."""
    start = run.start
    for table in diff.tables:
        inside = diff.words.within(table.start, table.end)
        if inside.start < run.stop and inside.stop > start:
            yield range(start, inside.start)
            start = inside.stop
    yield range(start, run.stop)
    if len(run) > MIN_PROSE and diff.is_in_one_cell(run):
        yield run


def _is_invented(diff: Comparison, run: range, words: list[int]) -> bool:
    added = sum(word in diff.alignment.added for word in words)
    if not diff.page.is_exact:
        least = MIN_PROSE_ON_SCANS
    elif _is_list_item(diff, run):
        least = MIN_WORDS_IN_LIST
    elif diff.page.has_pictures:
        least = MIN_PROSE
    else:
        least = MIN_WORDS
    if diff.page.is_exact and diff.page.has_pictures and least == MIN_PROSE and not _is_prose(diff, words):
        return False
    return len(words) >= least and added >= MIN_ADDED * len(words)


def _stands_for_a_picture(diff: Comparison, run: range) -> bool:
    """Whether the run is whole paragraphs at the place of a picture, such as a screenshot of text."""
    page = diff.page
    if not page.has_pictures or min(diff.words.pause(run.start), diff.words.pause(run.stop)) < 3:
        return False
    ends = [diff.ours.partner[word] for word in (run.start - 1, run.stop) if 0 <= word < len(diff.words)]
    if not ends or min(ends) < 0:
        return False
    top = page.box(range(ends[0], ends[0] + 1))[1] if run.start else 0
    bottom = page.box(range(ends[-1], ends[-1] + 1))[3] if run.stop < len(diff.words) else page.height
    return any(top <= (picture[1] + picture[3]) / 2 <= bottom for picture in page.pictures)


def _is_list_item(diff: Comparison, run: range) -> bool:
    """Whether the run is one whole item, in a text whose other items are on the page."""
    start, end = diff.words.passage(run)
    line_start = diff.text.rfind("\n", 0, start) + 1
    mark = _ITEM.match(diff.text, line_start)
    if not mark or mark.end() < start or "\n" in diff.text[start:end] or diff.words.pause(run.stop) < 2:
        return False
    others = (diff.words.within(*item.span()).stop for item in _ITEM.finditer(diff.text))
    return any(diff.ours.paired[word : word + 1] == b"\1" for word in others)


def _is_prose(diff: Comparison, words: list[int]) -> bool:
    """Labels come a few to a line, and mostly in capitals."""
    lines = 1 + sum(diff.words.pause(word) >= 2 for word in words[1:])
    plain = sum(not diff.words.written(word)[0].isupper() for word in words)
    return len(words) >= lines * MIN_PROSE / 2 and plain >= len(words) / 2


def _trimmed(diff: Comparison, run: range, words: list[int]) -> range:
    """The run without the formulas at its ends, which no layer can speak for."""
    start = next(
        (word + 1 for word in range(words[0], run.start - 1, -1) if diff.is_reworded(word)), run.start
    )
    stop = next((word for word in range(words[-1], run.stop) if diff.is_reworded(word)), run.stop)
    return range(start, stop)
