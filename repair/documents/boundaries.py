"""Page boundaries that a document states, and the parts of its text that are the user's own."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence

from pagereader.markdown.code import code_spans, mask_code
from pagereader.markdown.extents import Extent
from repair.documents.records import ConvertedText, PagePart
from repair.markers import COMMENT

# Ours and docling's comments, marker's numbered rule, and the form feed of pdftotext.
SEPARATOR = re.compile(
    r"<!--\s*+page[\s:=_-]*+(?:(?P<number>[0-9]{1,6})|break)\s*+-->|^\{[0-9]{1,6}\}-{20,}+|\f",
    re.IGNORECASE | re.MULTILINE,
)
_QUARTO = re.compile(r"^:{3,}+[^\n]*+|\{\{<[^{}\n]*>\}\}", re.MULTILINE)
_QUARTO_CELL = re.compile(r"\s*+`{3,}+\{")
_LINE_ENDS = re.compile(r"(?:[ \t]*+\r?\n)*+")


def annotations(text: str) -> list[Extent]:
    """Comments, separators and Quarto's cells and directives: no page shows them, so they are left be."""
    outside_code = mask_code(text)
    found = [match.span() for each in (COMMENT, _QUARTO, SEPARATOR) for match in each.finditer(outside_code)]
    found += [(start, end) for start, end in code_spans(text) if _QUARTO_CELL.match(text, start)]

    def with_line_ends(start: int, end: int) -> Extent:
        after = text[start - 1 : start] in "\n" and _LINE_ENDS.match(text, end)
        return start, after.end() if after else end

    return merged(with_line_ends(*extent) for extent in found)


def merged(extents: Iterable[Extent]) -> list[Extent]:
    """In order, with those that touch made one."""
    joined: list[Extent] = []
    for start, end in sorted(extents):
        if joined and start <= joined[-1][1]:
            start, earlier_end = joined.pop()
            end = max(end, earlier_end)
        joined.append((start, end))
    return joined


def stated_parts(document: ConvertedText, pages: Sequence[int]) -> list[PagePart] | None:
    """None where the boundaries have to be recovered."""
    extents = _stated_extents(document, pages)
    if extents is None:
        return None
    hidden = annotations(document.text)
    return [
        PagePart(page, *extent, without([extent], hidden))
        for page, extent in zip(pages, extents, strict=True)
    ]


def _stated_extents(document: ConvertedText, pages: Sequence[int]) -> list[Extent] | None:
    text = document.text
    if len(pages) == 1:
        return [(0, len(text))]
    if document.pages:
        extents: list[Extent] = []
        for page in pages:
            end = extents[-1][1] if extents else 0
            extents.append(document.pages.get(page, (end, end)))
        return extents
    separators = list(SEPARATOR.finditer(text))
    numbers = [int(found["number"]) for found in separators if found["number"]]
    if numbers and numbers != list(range(numbers[0], numbers[0] + len(separators))):
        return None
    starts = [0, *(found.end() for found in separators)]
    ends = [*(found.start() for found in separators), len(text)]
    extents = list(zip(starts, ends, strict=True))
    if len(extents) == len(pages):  # Between the pages, unless the last page's is all that is missing.
        return extents if not numbers or text[: ends[0]].strip() else None
    if len(extents) != len(pages) + 1:
        return None
    opens, closes = (not text[start:end].strip() for start, end in (extents[0], extents[-1]))
    if separators[0][0] == "\f":
        return extents[:-1] if closes else None
    return extents[1:] if opens else None


def without(extents: Iterable[Extent], holes: Sequence[Extent]) -> list[Extent]:
    """What is left of the extents outside the ordered holes."""
    left = []
    for start, end in extents:
        index = bisect_right(holes, start, key=lambda hole: hole[1])
        while index < len(holes) and holes[index][0] < end:
            left.append((start, holes[index][0]))
            start = holes[index][1]
            index += 1
        left.append((start, end))
    return [(start, end) for start, end in left if start < end]
