"""Chandra's answer: a `div` of HTML for each region, with its label and box as attributes."""

import html
import re
import textwrap
from collections.abc import Iterator

from bs4 import BeautifulSoup
from bs4.element import NavigableString, PageElement, Tag

from pagemend.engines.vlm.regions import Region
from pagereader.blocks import Block
from pagereader.markdown.escaping import escape
from pagereader.markdown.writing import INDENT, write_block

_FORMULA = re.compile(r"(<math\b[^<>]*>)((?:(?!</?math\b|</div>).)*)", re.DOTALL)
_CUT_TAG = re.compile(r"<[a-z/][^<>]*\Z")
_MARKS = {"b": "**", "strong": "**", "i": "*", "del": "~~", "code": "`"}
_KEPT_IN_TABLES = ("tr", "td", "th", "b", "strong", "i", "del")
_NUMBERED = re.compile(r"\d+[.)]\s")


def html_regions(raw: str) -> Iterator[Region]:
    # In a formula, `a<b` opens no tag.
    raw = _FORMULA.sub(lambda found: found[1] + html.escape(html.unescape(found[2])), raw)
    soup = BeautifulSoup(f"<body>{_CUT_TAG.sub('', raw)}", "html.parser")
    regions = soup.select("body > div") or soup.select("body")
    for region in regions:
        yield Region(str(region.get("data-label")), region.get("data-bbox"), _inside(region, False))


def _inside(tag: Tag, in_table: bool) -> str:
    text = ""
    for child in tag.children:
        piece = _markdown(child, in_table)
        text += piece.lstrip(" ") if text.endswith(("\n", " ")) else piece
    return text


def _markdown(node: PageElement, in_table: bool) -> str:
    """A table stays HTML, and so does what is in it."""
    if not isinstance(node, Tag):
        text = re.sub(r"\s+", " ", str(node)) if type(node) is NavigableString else ""  # Not a comment.
        return html.escape(text, quote=False) if in_table else escape(text)
    if node.name == "math":
        formula = " ".join(node.get_text().split())
        is_display = node.get("display") == "block" and not in_table
        return f"\n\n\\[{formula}\\]\n\n" if is_display else rf"\({formula}\)"
    if node.name == "input":
        is_box = node.get("type") in ("checkbox", "radio")
        return ("☑ " if node.has_attr("checked") else "☐ ") if is_box else escape(str(node.get("value", "")))
    if node.name in ("sub", "sup") or (in_table and node.name in _KEPT_IN_TABLES):
        spans = "".join(f' {name}="{node[name]}"' for name in ("rowspan", "colspan") if node.has_attr(name))
        return f"<{node.name}{spans}>{_inside(node, in_table).strip()}</{node.name}>"
    if in_table:
        return _inside(node, True) + " " * (node.name in ("br", "p", "li", "div"))
    return _block(node)


def _block(tag: Tag) -> str:
    if tag.name == "table":
        captions = "".join(_inside(caption.extract(), False) for caption in tag.select("caption"))
        return f"\n\n{captions}\n\n<table>{_inside(tag, True)}</table>\n\n"
    if tag.name == "pre":
        return f"\n\n{write_block(Block('code', tag.get_text().strip(chr(10))))}\n\n"
    if tag.name in ("ul", "ol"):
        return "\n\n" + "\n".join(_items(tag)) + "\n\n"
    inner = tag.get_text() if tag.name == "code" else _inside(tag, False)
    if re.fullmatch("h[1-6]", tag.name):
        return f"\n\n{'#' * int(tag.name[1])} {' '.join(inner.split())}\n\n"
    if tag.name in _MARKS and (words := inner.strip()):  # A mark must touch its words.
        return inner.replace(words, _MARKS[tag.name] + words + _MARKS[tag.name], 1)
    return f"\n\n{inner.strip()}\n\n" if tag.name in ("p", "div", "hr") else inner + "\n" * (tag.name == "br")


def _items(tag: Tag) -> Iterator[str]:
    """Where the page has markers of its own, the model writes them in the items and turns the list's off."""
    counts = tag.name == "ol" and tag.get("type", "1") == "1" and "none" not in str(tag.get("style"))
    number = 0
    for item in tag.find_all(True, recursive=False):
        first, _, rest = re.sub(r"\n\s*\n", "\n", _markdown(item, False).strip()).partition("\n")
        if item.name != "li":
            yield textwrap.indent(f"{first}\n{rest}".strip(), INDENT)
            continue
        number = int(value) if re.fullmatch(r"\d{1,9}", value := str(item.get("value"))) else number + 1
        marker = "" if _NUMBERED.match(first) else f"{number}. " if counts else "- "
        yield f"{marker}{first.rstrip()}\n{textwrap.indent(rest, INDENT)}".rstrip()
