"""A book's index, whose lines are short entries and no paragraphs. It is written as a nested list."""

import re
from string import digits

from pagereader.layout.paragraphs import INDENT
from pagereader.layout.parts import Part, TextLine, part_of
from pagereader.layout.patterns import BULLET, ITEM, PAGES, breaks_off, is_contents_entry

# The fewest entries, and their share of the lines. Heads and the first halves of long entries have no pages.
IN_PAGE, IN_STACK = (8, 0.33), (4, 0.6)
WIDEST = 32  # Ems. References, which may end in their pages too, are set wider.
TURNOVER = re.compile(r"(?:[,;]|\b[Ss]ee(?: also)?)$")


def index_entries(stacks: list[list[TextLine]]) -> list[list[Part]]:
    """For each stack. A title, or a note on how to use the index, has none."""
    is_whole_page = _is_index([line for stack in stacks for line in stack], *IN_PAGE)
    return [
        _entries(stack)
        if (is_whole_page and any(map(_has_pages, stack))) or _is_index(stack, *IN_STACK)
        else []
        for stack in stacks
    ]


def _is_index(lines: list[TextLine], fewest: int, share: float) -> bool:
    """Leaders alone do not tell it from a table of contents, whose entries have one page each."""
    if len(lines) < fewest:
        return False
    narrow = [line for line in lines if line.right - line.left < WIDEST * line.size]
    listing_pages = sum(_ends_in_pages(line.text) and line.text[0] not in digits for line in narrow)
    return listing_pages >= fewest and sum(map(_has_pages, narrow)) >= share * len(lines)


def _entries(stack: list[TextLine]) -> list[Part]:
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


def _ends_in_pages(text: str) -> bool:
    return bool(PAGES.search(text[-16:]))


def _has_pages(line: TextLine) -> bool:
    text = line.text
    return (_ends_in_pages(text) or is_contents_entry(text)) and not (BULLET.match(text) or ITEM.match(text))


def _goes_on(entry: list[TextLine], line: TextLine, margin: float) -> bool:
    """A subentry is indented too, but follows its entry's pages, or a line with room to spare."""
    last = entry[-1]
    if line.left < entry[0].left + INDENT * line.size:
        return False
    is_full = margin - last.right < line.first_word + line.size
    is_open = TURNOVER.search(last.text) or breaks_off(last.text)
    return bool(is_open or (is_full and not _has_pages(last)))
