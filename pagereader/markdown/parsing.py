"""Any engine's Markdown as blocks. What is broken or unknown stays as it is, in a paragraph."""

import re
import textwrap
from collections.abc import Iterator

from pagereader.blocks import Block
from pagereader.markdown.code import fenced_code
from pagereader.markdown.extents import Extent, blank_out, overlaps
from pagereader.markdown.math import find_math
from pagereader.markdown.tables import cells_of, find_tables

_WHOLE = "\1"  # Stands for code, a table or a formula, inside which no block begins.
_HEADING, _ITEM = r"[ ]{0,3}\#{1,6}[ \t]+(?=\S)", r"[ \t]*(?:[-*+]|\d{1,9}[.)])[ \t]+(?=\S)"
_ALONE = rf"[ \t]*{_WHOLE}+[ \t]*$"
_BLOCK = re.compile(
    rf"""^(?:(?P<whole>{_ALONE})
    | (?P<heading>{_HEADING})(?P<title>.*)
    | (?P<item>{_ITEM})?(?P<text>.*\S.*(?:\n(?![ \t]*$|{_ALONE}|{_HEADING}|{_ITEM}).*)*))""",
    re.MULTILINE | re.VERBOSE,
)
_IMAGE = re.compile(r"!\[[^\[\]]*+\]\([^()]*+\)")


def find_images(text: str) -> list[Extent]:
    return [match.span() for match in _IMAGE.finditer(text)] if "![" in text else []


def parse_markdown(text: str) -> Iterator[tuple[Block, Extent]]:
    """Each block, and where in the text it stands."""
    wholes = {extent: _code(text[slice(*extent)]) for extent in fenced_code(text)}
    for table in find_tables(text):
        wholes[table.start, table.end] = Block(
            "table", text[table.start : table.end], cells=cells_of(text, table)
        )
    taken = sorted(wholes)
    formulas = (extent for extent in find_math(text) if not overlaps(taken, extent))
    wholes |= {extent: Block("formula", text[slice(*extent)]) for extent in formulas}
    indents: list[int] = []
    for found in _BLOCK.finditer(blank_out(text, sorted(wholes), _WHOLE)):
        line = text[slice(*found.span())].expandtabs(4)
        indent = len(line) - len(line.lstrip(" "))
        indents = [] if found["heading"] else [outer for outer in indents if outer < indent - 1]
        if found["whole"]:
            start = found.start() + found[0].index(_WHOLE)
            block = wholes.get((start, start + found[0].count(_WHOLE))) or Block(
                "paragraph", text[start : found.end()]
            )
        elif found["heading"]:
            block = Block(
                "heading", text[slice(*found.span("title"))].rstrip(), level=found["heading"].count("#")
            )
        elif found["item"]:
            body = re.sub(r"(?<=  \n) +", "", text[slice(*found.span("text"))].rstrip())
            block = Block("list_item", body, marker=found["item"].strip())
        else:
            body = text[slice(*found.span())].rstrip()
            body = re.sub(r"(?m)^[ \t]+", "", body) if indents else body
            block = Block("figure" if _IMAGE.fullmatch(body) else "paragraph", body)
        if block.kind in ("list_item", "paragraph", "code"):
            block.level = len(indents)
        else:
            indents = []
        indents += [indent] * bool(found["item"])
        yield block, found.span()


def _code(fenced: str) -> Block:
    opening, *lines, _ = textwrap.dedent(fenced).split("\n")
    return Block("code", "\n".join(lines), marker=opening.strip(" \t\r`~").replace("`", ""))
