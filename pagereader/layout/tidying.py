"""What the parts before and after a heading show: its label, the title, a byline, the contents."""

import re
from itertools import groupby, pairwise

from pagereader.boxes import enclose
from pagereader.layout.headings import HEADING_LETTERS, HEADING_SIZE, LABEL, SHORT, TITLE_SIZE
from pagereader.layout.parts import Part
from pagereader.layout.patterns import (
    CONTENTS,
    SECTION_NAME,
    is_contents_entry,
    section_depth,
)

EMPTY_SECTIONS = 3  # So many in a row, with no text, are a list of them.
LIST_OF = re.compile(r"(?i:list of|figures|tables)")
AFFILIATION = re.compile(r"(?i:universi|institut|department|dept\.|college|laborator|school of|\w@\w)")


def tidy_headings(parts: list[Part], height: float, body_size: float) -> list[Part]:
    """Joins "Chapter 2" to the heading after it, finds the page's title, and demotes a byline."""
    tidy: list[Part] = []
    for part in parts:
        while tidy and (
            _is_label_of(tidy[-1], part, body_size) or _is_first_line_of(tidy[-1], part, body_size)
        ):
            label = tidy.pop()
            part.lines, part.text = label.lines + part.lines, f"{label.text} {part.text}"
            part.box, part.depth = enclose([label.box, part.box]), part.depth or label.depth
        tidy.append(part)
    _demote_contents(tidy)
    headings = [part for part in tidy if part.role in ("heading", "title")]
    largest = max(headings, key=lambda part: part.size, default=None)
    if largest and largest.box[1] < height / 2:
        if largest.size >= TITLE_SIZE * body_size:
            largest.role = "title"
        _drop_byline(tidy[tidy.index(largest) + 1 :])
    return tidy


def _is_label_of(label: Part, part: Part, body_size: float) -> bool:
    """As "CHAPTER" is over "ONE", and both are over the chapter's title."""
    return (
        part.role == "heading"
        and (label.role == "heading" or (label.role == "paragraph" and label.size > HEADING_SIZE * body_size))
        and bool(LABEL.fullmatch(label.text))
        and -2 * part.size < part.box[1] - label.box[3] < 4 * part.size
        and (label.text.isalpha() or not section_depth(part.text))
        and (part.size >= 0.9 * label.size or not label.text[0].isalpha())
    )


def _is_first_line_of(upper: Part, part: Part, body_size: float) -> bool:
    """A large heading's lines are broken where its author likes."""
    return (
        upper.role == part.role == "heading"
        and upper.depth == part.depth
        and upper.size == part.size >= TITLE_SIZE * body_size
        and upper.lines[-1].font == part.lines[0].font
        and 0 <= part.box[1] - upper.box[3] < part.size / 2
        and not section_depth(part.text)
    )


def _has_page_number(heading: Part, numbers: list[Part]) -> bool:
    last = heading.lines[-1]
    return any(
        number.box[0] > last.right and number.box[1] < last.middle < number.box[3] for number in numbers
    )


def _is_unstated_section(part: Part) -> bool:
    return part.role == "heading" and not part.depth and bool(section_depth(part.text))


def _demote_contents(parts: list[Part]) -> None:
    """What seems a heading is an entry beside a page number, among its like, or under "Contents"."""
    listed = [place for place, part in enumerate(parts) if is_contents_entry(part.text)]
    if len(listed) > 2:
        numbers = [part for part in parts if part.text.isdecimal()]
        for place, part in enumerate(parts):
            is_wrapped = listed[0] < place and place + 1 in listed and _is_unstated_section(part)
            if part.role == "heading" and (
                is_wrapped or _has_page_number(part, numbers) or part.text.split()[-1].isdecimal()
            ):
                part.role = "paragraph"
    for is_numbered, stretch in groupby(parts, _is_unstated_section):
        entries = list(stretch)
        depths = [section_depth(part.text) for part in entries] if is_numbered else []
        if sum(later <= earlier for earlier, later in pairwise(depths)) >= EMPTY_SECTIONS:
            for part in entries:
                part.role = "paragraph"
    start = next((place for place, part in enumerate(parts) if CONTENTS.fullmatch(part.text)), len(parts))
    end = listed[-1] if len(listed) > 2 else len(parts)
    for part, after in zip(parts[start + 1 : end], [*parts[start + 2 :], None], strict=False):
        if after and after.role == "paragraph" and len(after.text) > SHORT and after.text[-1] in ".:":
            return
        if part.role == "heading" and not part.depth and not LIST_OF.match(part.text):
            part.role = "paragraph"


def _drop_byline(after_title: list[Part]) -> None:
    """Names between a title and the text, with an address under them."""
    for place, part in enumerate(after_title):
        if (
            len(part.text) > 2 * HEADING_LETTERS
            or SECTION_NAME.fullmatch(part.text)
            or section_depth(part.text)
        ):
            return
        near = (
            other.text for other in after_title[place : place + 3] if len(other.text) < 2 * HEADING_LETTERS
        )
        if (
            part.role == "heading"
            and not part.depth
            and " " in part.text
            and any(map(AFFILIATION.search, near))
        ):
            part.role = "paragraph"
