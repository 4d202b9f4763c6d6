"""Says what each paragraph is."""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from functools import lru_cache
from operator import itemgetter

from pagereader.blocks import Box
from pagereader.layout.formulas import is_formula
from pagereader.layout.headings import HEADING_LETTERS, LARGER, SHORT, TITLE_SIZE, is_heading
from pagereader.layout.paragraphs import begins_bold
from pagereader.layout.parts import Part, TextLine
from pagereader.layout.patterns import BULLET, CAPTION, ITEM, NOTE_MARK, NOTE_SIGNS, section_depth

SMALL_PRINT = 0.94  # Times the size of the body text.
MAX_NOTES = 60
SUBSET = re.compile(r"^[A-Z]{6}\+|[#\d]")
NAME = re.compile(r"(?:[\w.,&/'’-]+ ){0,5}[\w-]+\??")
_TOP = itemgetter(1)


def mark_roles(parts: list[Part], rules: list[Box], height: float, body_size: float) -> None:
    body = [part for part in parts if part.role == "paragraph"]
    # Beside a page of references or a table, ordinary paragraphs are larger than most of the text.
    sizes = [
        part.size
        for part in body
        if len(part.text) > 2 * HEADING_LETTERS and part.size < TITLE_SIZE * body_size
    ]
    text_size = body_size if body and body[0].lines[0].measured else max([body_size, *sizes])
    faces = {_face(line.font) for part in body if len(part.text) > SHORT for line in part.lines}
    for part in body:
        first = part.lines[0].text
        if len(part.lines) == 1 and part.size > SMALL_PRINT * text_size:
            part.is_set_off = _has_own_face(part.lines[0], faces) or _is_underlined(part.lines[0], rules)
        if CAPTION.match(first):
            part.role = "caption"
        elif is_formula(part):
            part.role = "formula"
        elif not (part.is_edge and part.size < SMALL_PRINT * body_size) and is_heading(
            part, parts, text_size
        ):
            part.role = "heading"
        elif BULLET.match(first) or ITEM.match(first):
            part.role = "list_item"
    _demote_terms([part for part in body if len(part.lines) == 1 and part.lines[0].bold], text_size)
    _demote_clauses(body, text_size)
    _mark_footnotes(
        [part for part in body if part.role in ("paragraph", "list_item")], rules, height, text_size
    )


@lru_cache(256)
def _face(font: str) -> str:
    """One name for its subsets and sizes. A bitmap font has only a number, and may be bold for all that."""
    return SUBSET.sub("", font) or font


def _has_own_face(line: TextLine, faces: set[str]) -> bool:
    is_plain = not (line.marks or line.math) and NAME.fullmatch(line.text)
    return bool(is_plain and faces) and _face(line.font) not in faces


def _is_underlined(line: TextLine, rules: list[Box]) -> bool:
    """From end to end, and not as a link is. The rules are sorted downward."""
    near = rules[bisect_left(rules, line.middle, key=_TOP) : bisect_left(rules, line.bottom + 1, key=_TOP)]
    return any(
        abs(left - line.left) + abs(right - line.right) < line.size for left, _, right, _ in near
    ) and not any(mark.style == "link" for mark in line.marks)


def _demote_terms(bold: list[Part], body_size: float) -> None:
    """Among terms in lower case, one that begins with a capital is a term too."""
    looks = {part: (round(part.box[0]), part.size, part.lines[0].font) for part in bold}
    terms = Counter(looks[part] for part in bold if part.role == "paragraph" and part.text[0].islower())
    for part in bold:
        is_plain = part.size <= body_size and not section_depth(part.text)
        if part.role == "heading" and is_plain and terms[looks[part]] > 1:
            part.role = "paragraph"


def _demote_clauses(parts: list[Part], body_size: float) -> None:
    """Of numbered paragraphs in one type, a short one is no more a heading than the others."""
    clauses: dict[tuple[int, float, int, bool], list[Part]] = defaultdict(list)
    for part in parts:
        if part.size < LARGER * body_size and not part.text.isupper() and (depth := section_depth(part.text)):
            clauses[depth, part.size, round(part.box[0]), begins_bold(part.lines[0])].append(part)
    for (*_, is_bold), alike in clauses.items():
        headings = [part for part in alike if part.role == "heading"]
        for part in headings if 2 * len(headings) + is_bold <= len(alike) else ():
            part.role = "list_item" if ITEM.match(part.text) else "paragraph"


def _mark_footnotes(parts: list[Part], rules: list[Box], height: float, body_size: float) -> None:
    """Small print with no body text under it, from the first that has a mark or a short rule over it."""
    large = [part.box for part in parts if part.size >= SMALL_PRINT * body_size]
    small = sorted(
        (part for part in parts if part.size < SMALL_PRINT * body_size and part.box[1] > height / 2),
        key=lambda part: part.box[1],
    )
    # Numbered references at the foot of one column go on at the head of the next.
    elsewhere = {part.size for part in parts if part.box[1] < height / 4 and len(part.lines) > 1}
    notes: list[Box] = []
    for part in small[-MAX_NOTES:]:
        left, top, right, _ = part.box
        if part.size in elsewhere and part.text[0] not in NOTE_SIGNS and not notes:
            continue
        if any(box[1] > top and box[0] < right and box[2] > left for box in large):
            continue
        ruled = any(
            0 < top - y < 2 * part.size and abs(x - left) < 2 * part.size and end - x < 0.7 * (right - left)
            for x, y, end, _ in rules
        )
        if (
            ruled
            or NOTE_MARK.match(part.lines[0].text)
            or any(box[0] < right and box[2] > left for box in notes)
        ):
            part.role = "footnote"
            notes.append(part.box)
