"""Finds headings: those that the PDF states, and those that look the part. The document sets their levels."""

import re
from collections.abc import Iterator
from copy import copy
from itertools import groupby, pairwise
from math import inf

from rapidfuzz import fuzz

from pagereader.blocks import Box, HeadingStyle
from pagereader.boxes import enclose
from pagereader.layout.furniture.reasons import is_prose
from pagereader.layout.marking import find_mark
from pagereader.layout.parts import Part, TextLine, part_of
from pagereader.layout.patterns import (
    BULLET,
    CAPTION,
    CONTENTS,
    ITEM,
    SECTION,
    SECTION_NAME,
    breaks_off,
    ends_sentence,
    is_contents_entry,
    section_depth,
)
from pagereader.stated import HEADING_TAGS

# Times the size of the body text.
TITLE_SIZE, HEADING_SIZE, ROUGH_HEADING_SIZE, SMALL_CAPITALS = 1.45, 1.14, 1.4, 0.75
SMALLEST_BOLD, SMALLEST_PLAIN, LARGER = 0.88, 0.95, 1.07
HEADING_LETTERS, SHORT, ACRONYM = 160, 80, 3
SPACE_ABOVE, CLOSE_BELOW, MAX_SPACE_BELOW = 0.7, 1.5, 2.5  # Ems.
SAME_TITLE = 90  # Percent. An outline spells formulas and accents in its own way.
MAX_PARTS = 300  # A page with more is a map or a schematic, all in capitals.
EMPTY_SECTIONS = 3  # So many in a row, with no text, are a list of them.
SMALL_CAPITAL = 0.8  # Times a full one.
MAX_BOOKMARKS = 60  # On one page. More are an index's.
PROGRAM_NAME = re.compile(r"[-−]|\$\D")  # An option or a variable.
LABEL = re.compile(
    r"(?i:chapter|part|appendix|section|kapitel|chapitre|cap[ií]tulo)(?: \w{1,12})?\.?|\d{1,2}|[IVX]{1,5}"
)
NUMBERING = re.compile(r"(?:(?i:chapter|appendix|part) )?(?:[A-Z]|[IVX]+|\d+)(?:[.\-][A-Z\d]+)*[.):]? +")
RUN_IN_ABSTRACT = re.compile(r"(?:Abstract|ABSTRACT) ?[—–:.](?: ?- )? ?(?=\S)")
KEYWORDS = re.compile(r"(?i:index terms|key ?words) ?[—–:] ?\S|(?i:table|figure):")
ADMONITION = re.compile(r"(?i:note|warning|caution|important|tip|hint|danger|attention)[:!]?")
NEXT_SENTENCE = re.compile(r" [a-z]{3,}\. [A-Z][a-z]* [a-z]")
NOTED_NAME = re.compile(r"[¹²³⁴*†](?:,| and )")  # In a byline.
LIST_OF = re.compile(r"(?i:list of|figures|tables)")
AFFILIATION = re.compile(r"(?i:universi|institut|department|dept\.|college|laborator|school of|\w@\w)")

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


def is_heading(part: Part, parts: list[Part], body_size: float) -> bool:
    text, first = part.text, part.lines[0]
    if len(part.lines) > 4 or len(text) > HEADING_LETTERS or sum(map(str.isalpha, text[:20])) < 2:
        return False
    if (
        part.is_entry
        or BULLET.match(text)
        or PROGRAM_NAME.match(text)
        or is_contents_entry(text)
        or KEYWORDS.match(text)
    ):
        return False
    if ADMONITION.fullmatch(text) or (part.size < TITLE_SIZE * body_size and _is_running_text(text)):
        return False
    if part.size >= (ROUGH_HEADING_SIZE if first.measured else HEADING_SIZE) * body_size:
        return not (text.endswith(".") or text[0].islower()) or (
            len(text) < SHORT and not (text.endswith(".") and text[0].islower())
        )
    if (
        len(part.lines) > 2
        or part.size < SMALL_CAPITALS * body_size
        or text[0].islower()
        or text[-1] in ".,;"
    ):
        return False
    if all(line.bold for line in part.lines):
        if _is_field(first) or (first.fixed_width and part.size < LARGER * body_size and _is_code(first)):
            return False
        return part.size >= SMALLEST_BOLD * body_size or any(
            mark.style == "small_capitals" for mark in first.marks
        )
    numbered = SECTION.match(text)
    is_capitals = text.isupper() and sum(map(str.isalpha, text)) > ACRONYM
    if numbered and ("." in numbered[1] or is_capitals) and len(text) < SHORT and not breaks_off(text):
        return part.size >= (SMALLEST_BOLD if first.italic else SMALLEST_PLAIN) * body_size or is_capitals
    return (
        len(text) < SHORT
        and len(parts) < MAX_PARTS
        and not first.measured
        and _is_quiet_heading(part, parts, body_size)
    )


def _is_field(line: TextLine) -> bool:
    """Its bold name may be so much longer than its value that the line counts as bold."""
    bold = [mark for mark in line.marks if mark.style == "bold"]
    return len(bold) == 1 and bold[0].text.endswith(":") and not line.text.endswith(":")


def _is_code(line: TextLine) -> bool:
    """It has no such mark on a page that is all typewritten."""
    return any(mark.style == "code" and not mark.start for mark in line.marks)


def _is_running_text(text: str) -> bool:
    """It breaks off, leads in, or goes on after a sentence."""
    is_open = len(text) > SHORT / 2 and (breaks_off(text) or (text[-1] == ":" and is_prose(text)))
    return bool(is_open or (len(text) > SHORT and NEXT_SENTENCE.search(text)))


def _is_quiet_heading(part: Part, parts: list[Part], body_size: float) -> bool:
    """In capitals or italics, set off or a little larger, right over text and with more space above."""
    text, (left, top, right, bottom) = part.text, part.box
    is_named = SECTION_NAME.fullmatch(text) or CONTENTS.fullmatch(text)
    is_capitals = text.isupper() and sum(map(str.isalpha, text)) > 0.6 * len(text) > 2 and "_" not in text
    is_italic = all(line.italic for line in part.lines) and part.size > SMALLEST_BOLD * body_size
    is_larger = part.size > LARGER * body_size and not (
        ITEM.match(text) or NOTED_NAME.search(text) or _is_code(part.lines[0])
    )
    is_set_off = len(part.lines) == 1 and text[0].isalnum() and (is_larger or part.is_set_off)
    if text[0] == "[" or not (
        is_set_off or ((is_named or is_capitals or is_italic) and not ends_sentence(text))
    ):
        return False
    column = [other for other in parts if other is not part and other.box[0] < right and other.box[2] > left]
    above = max(
        (other for other in column if other.box[1] < top), key=lambda other: other.box[3], default=None
    )
    below = min(
        (other for other in column if other.box[1] > top), key=lambda other: other.box[1], default=None
    )
    if is_named or section_depth(text):
        return not above or above.role != "caption" or top - above.box[3] > part.size
    if not below or (above and above.role == "caption"):
        return False
    over, under = top - above.box[3] if above else inf, below.box[1] - bottom
    if (
        is_set_off
        and under < min(over + 1, CLOSE_BELOW * part.size)
        and abs(below.box[0] - left) < 3 * part.size
    ):
        is_text = len(below.text) > SHORT / 2 or BULLET.match(below.text)
        return LARGER * below.size < part.size if is_larger else bool(is_text)
    return (
        below.role in ("paragraph", "list_item")
        and len(below.text) > HEADING_LETTERS
        and not below.text[0].islower()
        and not below.lines[0].italic
        and inf > over > max(SPACE_ABOVE * part.size, 0.9 * under)
        and under < MAX_SPACE_BELOW * part.size
    )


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


def style_of(part: Part) -> HeadingStyle:
    """A label such as "Chapter 2" and words in code have a type of their own, which says nothing."""
    lines = [line for line in part.lines if not LABEL.fullmatch(line.text)] or part.lines
    main = max(lines, key=lambda line: len(line.text))
    styles = {mark.style for mark in main.marks}
    is_small = any(
        mark.style == "small_capitals" and 2 * len(mark.text) > len(main.text) for mark in main.marks
    )
    return HeadingStyle(
        round(main.size / (SMALL_CAPITAL if is_small else 1), 1),
        main.bold or ("bold" in styles and ("code" in styles or bool(section_depth(main.text)))),
        main.italic,
        main.text.isupper() and not main.fixed_width,
        main.measured,
        part.depth,
        part.heads_slide,
        part.is_set_off,
    )
