"""LightOnOCR-3's answer: Markdown in which `![label](x1,y1,x2,y2)` opens each region."""

import re
from collections.abc import Iterator

from pagemend.engines.vlm.regions import Region
from pagereader.markdown.code import mask_code
from pagereader.markdown.extents import Edit, apply_edits, blank_out
from pagereader.markdown.math import find_math

_MARKER = re.compile(r"!\[([\w-]+)(\+?)\]\((\d+(?:, *\d+){3})\)")
_CUT_MARKER = re.compile(r"!\[[\w+-]*(?:\](?:\([\d, ]*)?)?\Z")
_DOLLAR_PAIR = re.compile(r"(?<![\\$])\\?\$(?=(?P<formula>[^$\n\0]+?)(?P<closing>\\?\$)(?!\$))")


def grounded_regions(raw: str, printed: str) -> list[Region]:
    before, *parts = _MARKER.split(_CUT_MARKER.sub("", raw))
    regions = [Region("text", "", before)]
    for label, continues, corners, text in zip(*[iter(parts)] * 4, strict=True):
        last = regions[-1]
        if continues and last.label == label == "text" and last.corners:  # It goes on in the next column.
            regions[-1] = last._replace(markdown=f"{last.markdown.rstrip()} {text.lstrip()}")
        else:
            regions.append(Region(label, corners, text))
    return [
        each._replace(markdown=apply_edits(each.markdown, _escaped_formulas(each.markdown, printed)))
        if each.label != "code"
        else each
        for each in regions
    ]


def _escaped_formulas(text: str, printed: str) -> Iterator[Edit]:
    r"""The model often writes `\$x\$` for `$x$`. Prices, and dollars that the page prints, stay."""
    end = 0
    for pair in _DOLLAR_PAIR.finditer(blank_out(mask_code(text), find_math(text))):
        start, formula = pair.start(), f"${pair['formula']}$"
        before, after = text[:start][-1:], text[pair.end("closing") :][:1]
        if start >= end and formula not in printed and find_math(before + formula + after):
            yield Edit(start, end := pair.end("closing"), formula)
