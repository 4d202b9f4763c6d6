"""A book's index, whose lines are short entries and no paragraphs. It is written as a nested list."""

import re

from pagereader.layout.paragraphs import INDENT
from pagereader.layout.parts import Part, TextLine, part_of
from pagereader.layout.patterns import BULLET, ITEM, PAGES, breaks_off, is_contents_entry

FEWEST_ENTRIES = 8
SHARE = 0.33  # Of the lines. Heads, cross-references and the first halves of long entries have no pages.
WIDEST = 32  # Ems. References, which may end in their pages too, are set wider.
TURNOVER = re.compile(r"(?:[,;]|\b[Ss]ee(?: also)?)$")


def is_index(lines: list[TextLine]) -> bool:
    """Leaders alone do not tell it from a table of contents, whose entries have one page each."""
    narrow = [line for line in lines if line.right - line.left < WIDEST * line.size]
    listing_pages = sum(bool(PAGES.search(line.text[-16:])) for line in narrow)
    return listing_pages >= FEWEST_ENTRIES and sum(map(_has_pages, narrow)) >= SHARE * len(lines)


def cut_entries(stack: list[TextLine]) -> list[Part] | None:
    """None for a stack that has no entry, such as a title or a note on how to use the index."""
    if not any(map(_has_pages, stack)):
        return None
    margin, entries = max(line.right for line in stack), [[stack[0]]]
    for line in stack[1:]:
        if _goes_on(entries[-1], line, margin):
            entries[-1].append(line)
        else:
            entries.append([line])
    return [_part(lines) for lines in entries]


def _part(lines: list[TextLine]) -> Part:
    first = lines[0]
    if len(first.text) == 1 or (first.bold and not _has_pages(first)):  # It heads the entries.
        return part_of(lines)
    first.text = f"• {first.text}"
    return part_of(lines, "list_item")


def _has_pages(line: TextLine) -> bool:
    text = line.text
    return bool(PAGES.search(text[-16:]) or is_contents_entry(text)) and not (
        BULLET.match(text) or ITEM.match(text)
    )


def _goes_on(entry: list[TextLine], line: TextLine, margin: float) -> bool:
    """A subentry is indented too, but follows its entry's pages, or a line with room to spare."""
    last = entry[-1]
    if line.left < entry[0].left + INDENT * line.size:
        return False
    is_full = margin - last.right < line.first_word + line.size
    is_open = TURNOVER.search(last.text) or breaks_off(last.text)
    return bool(is_open or (is_full and not _has_pages(last)))
