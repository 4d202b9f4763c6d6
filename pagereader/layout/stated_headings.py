"""Headings that the PDF's tags or outline state, those run in to a paragraph, and entries that only link."""

import re
from collections.abc import Iterator
from copy import copy

from rapidfuzz import fuzz

from pagereader.blocks import Box
from pagereader.layout.headings import HEADING_LETTERS, MAX_PARTS, SHORT
from pagereader.layout.marking import find_mark
from pagereader.layout.parts import Part, TextLine, part_of
from pagereader.layout.patterns import (
    CAPTION,
    SECTION_NAME,
    is_contents_entry,
    section_depth,
)
from pagereader.stated import HEADING_TAGS

SAME_TITLE = 90  # Percent. An outline spells formulas and accents in its own way.
MAX_BOOKMARKS = 60  # On one page. More are an index's.
NUMBERING = re.compile(r"(?:(?i:chapter|appendix|part) )?(?:[A-Z]|[IVX]+|\d+)(?:[.\-][A-Z\d]+)*[.):]? +")
RUN_IN_ABSTRACT = re.compile(r"(?:Abstract|ABSTRACT) ?[—–:.](?: ?- )? ?(?=\S)")

Bookmarks = list[tuple[int, str]]


def cut_off_headings(group: list[Part], bookmarks: Bookmarks) -> list[Part]:
    """Parts the headings that were taken for the start of their paragraph."""
    titles = {_letters(title) for _, title in bookmarks[:MAX_BOOKMARKS]}
    return [piece for part in group for piece in _cut(part, titles)]


def _cut(part: Part, titles: set[str]) -> Iterator[Part]:
    first, *rest = part.lines
    if part.role != "paragraph" or len(part.text) < SHORT:
        yield part
    elif (
        rest
        and not rest[0].text[0].islower()
        and _is_named(first.text, titles)
        and not _is_named(part.text, titles)
    ):
        yield from (part_of([first]), part_of(rest))
    elif length := _run_in(first, titles, bool(rest) and rest[0].left < first.left - first.size / 2):
        heading, remainder = _split(first, length)
        yield part_of([heading], "heading")
        yield part_of([remainder, *rest] if remainder.text else rest)
    else:
        yield part


def _is_named(text: str, titles: set[str]) -> bool:
    return bool(SECTION_NAME.fullmatch(text)) or (_letters(text) or "?") in titles


def _run_in(line: TextLine, titles: set[str], is_indented: bool) -> int:
    """The length of the heading that begins the line. Bold words with no number or bookmark are only bold."""
    if abstract := RUN_IN_ABSTRACT.match(line.text):
        return abstract.end()
    numbering = NUMBERING.match(line.text)
    for mark in line.marks[:3]:
        start = find_mark(mark, line.text)
        if (
            mark.style in ("bold", "italic")
            and start is not None
            and start <= (numbering.end() if numbering else 0)
        ):
            end = start + len(mark.text)
            end += line.text[end : end + 1] in (".", ":")
            # An item of a list has its label hang out instead.
            is_numbered = (
                line.text[end - 1] in ".:"
                and any(map(str.isalpha, mark.text))
                and (section_depth(line.text) > 1 or (numbering and is_indented))
            )
            is_subject = line.text[end - 1] not in ".:" and line.text[end:].lstrip()[:1].islower()
            if end < len(line.text) and (
                is_numbered or (_letters(line.text[:end]) in titles and not is_subject)
            ):
                return end
    return 0


def _split(line: TextLine, length: int) -> tuple[TextLine, TextLine]:
    cut = line.left + line.letter_width * length
    heading, remainder = copy(line), copy(line)
    heading.text, heading.right, heading.marks = line.text[:length].rstrip(" .:—–-"), cut, ()
    heading.bold |= any(mark.style == "bold" for mark in line.marks[:2])
    heading.italic |= any(mark.style == "italic" for mark in line.marks[:2])
    remainder.text, remainder.left = line.text[length:].strip(), cut
    remainder.marks = tuple(mark for mark in line.marks if mark.start + len(mark.text) > length)
    return heading, remainder


def _letters(title: str) -> str:
    numbering = NUMBERING.match(title)
    return "".join(filter(str.isalpha, title[numbering.end() if numbering else 0 :])).casefold()


def mark_entries(parts: list[Part], jumps: list[Box]) -> None:
    """A page that is mostly links to others is the contents, or a talk's outline, in whatever type."""
    body = [part for part in parts if part.role == "paragraph" and not part.is_edge]
    if 2 * len(jumps) > len(body) > 1 and len(jumps) < MAX_PARTS:
        linked = [part for part in body if any(_spans(jump, part.lines[0]) for jump in jumps)]
        has_title = any(part.heads_slide for part in parts)  # A part's own slide may link its two names.
        for part in linked if 2 * len(linked) > max(len(body), 0 if has_title else 4) else ():
            part.is_entry = True


def _spans(jump: Box, line: TextLine) -> bool:
    shared = min(jump[2], line.right) - max(jump[0], line.left)
    return jump[1] < line.middle < jump[3] and 2 * shared > line.right - line.left


def mark_stated_headings(parts: list[Part], bookmarks: Bookmarks) -> None:
    short = [
        part
        for part in parts
        if part.role in ("paragraph", "heading", "figure") and len(part.text) < 2 * HEADING_LETTERS
    ]
    for part in short:
        tag = part.lines[0].tag
        is_sentence = len(part.text) > HEADING_LETTERS and part.text[-1] == "."
        if (
            tag in HEADING_TAGS
            and any(map(str.isalnum, part.text))
            and not is_sentence
            and not CAPTION.match(part.text)
        ):
            part.role, part.depth = "title" if tag == "Title" else "heading", HEADING_TAGS.index(tag)
    letters = {
        part: _letters(part.text)
        for part in short
        if bookmarks and not (part.is_entry or is_contents_entry(part.text) or part.lines[0].is_labelled)
    }
    for depth, title in bookmarks[:MAX_BOOKMARKS]:
        wanted = _letters(title)
        alike = [part for part, own in letters.items() if wanted and fuzz.ratio(own, wanted) >= SAME_TITLE]
        if best := max(
            alike,
            key=lambda part: (part.text[-1] != ".", part.size, part.lines[0].bold, not part.is_edge),
            default=None,
        ):
            del letters[best]
            if best.role != "title":
                best.role, best.depth, best.is_edge = "heading", best.depth or depth, False
