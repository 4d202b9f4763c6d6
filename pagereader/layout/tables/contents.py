"""Contents pages, which are read across as tables are, but as lines of text."""

import re

from pagereader.layout.parts import Part, TextLine, part_of, rows_of
from pagereader.layout.patterns import LEADER

ENTRY = re.compile(r"(?P<title>.*[^\W\d].*?)[\s.·…](?P<page>\d{1,4}|[ivxl]{1,6})")
FIGURES = re.compile(r"\s[-–(]?\d[\d.,]*[%)]?[\s.·…]*$")
MIN_ENTRIES = 0.6  # Of the rows. The rest are the titles of parts, and first lines of long entries.


def contents_entries(lines: list[TextLine]) -> list[Part]:
    """Each title with its page number, if the lines are titles before numbers that never go back."""
    rows = rows_of(lines)
    texts = [" ".join([line.text for line in row]) for row in rows]
    found = [ENTRY.fullmatch(text[-200:]) for text in texts]
    entries = [entry for entry in found if entry]
    pages = [int(entry["page"]) for entry in entries if entry["page"].isdecimal()]
    if len(entries) < max(2, MIN_ENTRIES * len(rows)) or pages != sorted(pages):
        return []
    if 2 * sum(bool(FIGURES.search(entry["title"])) for entry in entries) >= len(entries):
        return []
    has_leaders = 2 * sum(bool(LEADER.search(text)) for text in texts) > len(entries)
    has_headings = not found[0] and len(rows[0]) > 1 and not texts[0].lower().endswith(("page", "pages"))
    is_rising = len(entries) > 2 and 2 * len({entry["page"] for entry in entries}) > len(entries)
    if not has_leaders and (has_headings or not is_rising or any(len(row) > 3 for row in rows)):
        return []
    groups: list[list[TextLine]] = []
    for at, row in enumerate(rows):
        if not at or found[at - 1] or not row[0].text[0].islower():
            groups.append([])
        groups[-1] += row
    if (
        not found[0] and groups[0] == rows[0] and rows[1][0].top - rows[0][0].bottom > rows[0][0].size
    ):  # The running head, whose parts are judged one by one.
        groups[:1] = [[line] for line in rows[0]]
    return [part_of(group) for group in groups]
