"""Makes a model's Markdown inert: it can show text, and can neither run, fetch nor hide anything.

What the page prints stays text even where it looks like markup.
"""

import re
from collections.abc import Iterator

from pagereader.markdown.code import code_spans
from pagereader.markdown.escaping import EMPHASIS
from pagereader.markdown.extents import Edit, Extent, apply_edits, blank_out, enclosing
from pagereader.markdown.math import find_math

_CONTROL = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*\x07|[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_ANGLE = re.compile(
    r"""<!--[^<>]*-->|<https?://[^\s<>\0]*>|<(?P<close>/?)(?P<name>[a-z]\w*)(?P<attributes>(?:\s[^<>\0]*)?/?)>
    | <(?=[a-z/!?]|[^\s<>]+@)""",
    re.IGNORECASE | re.VERBOSE,
)
_TABLE_PARTS = {"caption", "thead", "tbody", "tfoot", "tr", "th", "td"}
_FORMATTING = {
    "b",
    "i",
    "u",
    "s",
    "em",
    "strong",
    "del",
    "ul",
    "ol",
    "li",
    *(f"h{level}" for level in range(1, 7)),
}
_AUDITED = {"table", "sub", "sup", "br"}  # The audit closes one of these that has no partner.
_WRAPPERS = {"div", "span", "p", "a", "font", "small", "center", "figure", "figcaption", "html", "body"}
_EMPTY_WRAPPERS = {"img", "col", "colgroup", "hr"}
_SPAN = re.compile(r"""\b((?:col|row)span)\s*=\s*["']?(\d{1,4})""", re.IGNORECASE)
_TABLE = re.compile(r"<table\b(?:(?!<table\b).)*?(?:</table>|(?=<table\b|\n\n(?!\s*<))|\Z)", re.I | re.DOTALL)
_LOCAL = r"[\w./%#-]*+"
_REMOTE_IMAGE = re.compile(rf"(?<=!)(\[[^\[\]]*+\]\()(?!{_LOCAL}\))[^()]*+(?=\))")
_UNSAFE_LINK = re.compile(rf"\](?=\((?!https?://|mailto:|{_LOCAL}\)))", re.IGNORECASE)
_DEFINITION = re.compile(
    r"^[\s>*+\d.)-]{0,20}?\[(?:[^\[\]\\]|\\.){1,999}+\](?=:\s*(?:\S+|<.*>)(?:\s+[\"'(].*)?[ \t]*$)", re.M
)
_STARRED = re.compile(r"(?<!\S)(?=[^\s*_]*+[*_])\S++")
_STAR = re.compile(r"(?<!\\)(?:\*|(?<![^\W_])_|_(?![^\W_]))")
_PRODUCT = re.compile(r"\d\*\d")
_RISK = re.compile(r"<|\][(:]")
MAX_ROUNDS = 4
LONGEST_LINE = 4000  # Only a loop is longer, and the search for emphasis is quadratic in it.


def inert(markdown: str, printed: str = "") -> str:
    """`printed` is the page's own text, as far as it is known."""
    text = _CONTROL.sub("", markdown)
    for _ in range(MAX_ROUNDS):  # Taking a tag out can bring the halves of another together.
        before = text
        for edits in (_tags, _links, _printed_stars):
            text = apply_edits(text, edits(text, blank_out(text, _sure_code(text)), printed))
        if text == before:
            return text
    return text.replace("<", "&lt;").replace("](", "] (")


def _sure_code(text: str) -> list[Extent]:
    """None of it if a renderer would show some tag or link in it as such, as inside an HTML table."""
    code = code_spans(text)
    risks = sum(len(_RISK.findall(text, start, end)) for start, end in code)
    if not risks:
        return code
    from markdown_it import MarkdownIt

    tokens = MarkdownIt("commonmark").enable("table").parse(text)
    parts = (part for token in tokens for part in token.children or [token])
    shown = sum(len(_RISK.findall(part.content)) for part in parts if part.type in ("fence", "code_inline"))
    return code if shown == risks else []


def _tags(text: str, bare: str, printed: str) -> Iterator[Edit]:
    found = list(_ANGLE.finditer(bare))
    if not found:
        return
    math, tables = find_math(text), [table.span() for table in _TABLE.finditer(bare) if "<t" in table[0][1:]]
    sides = {(tag["name"].lower(), bool(tag["close"])) for tag in found if tag["name"]}
    for tag in found:
        name, start = (tag["name"] or "").lower(), tag.start()
        is_printed = tag[0] in printed and len(tag[0]) > 1
        is_paired = (name, not tag["close"]) in sides
        spans = "".join(f' {key.lower()}="{count}"' for key, count in _SPAN.findall(tag["attributes"] or ""))
        if enclosing(math, start):
            yield Edit(start, start + 1, "< ")  # The same formula, and no tag.
        elif (name in _TABLE_PARTS | {"table"} and enclosing(tables, start)) or (
            not is_printed and (name in _AUDITED or (name in _FORMATTING and is_paired))
        ):
            yield Edit(*tag.span(), f"<{tag['close']}{name}{spans}>")
        elif not is_printed and (name in _EMPTY_WRAPPERS or (name in _WRAPPERS and is_paired)):
            yield Edit(*tag.span(), "\n" * (name == "p" and bool(tag["close"])))
        elif not is_printed and tag[0].startswith("<!--") and text[start - 1 : start] in "\n":
            yield Edit(*tag.span())  # The model's own note, such as `<!-- image -->`.
        elif not (tag[0].startswith(("<http://", "<https://")) and not enclosing(tables, start)):
            yield Edit(start, start + 1, "&lt;")


def _links(text: str, bare: str, printed: str) -> Iterator[Edit]:
    images = [Edit(found.end(1), found.end()) for found in _REMOTE_IMAGE.finditer(bare)]
    bare = blank_out(bare, (edit[:2] for edit in images), "x")
    links = [Edit(found.end(), found.end(), " ") for found in _UNSAFE_LINK.finditer(bare)]
    # A definition hides its line, and may give any address to a link.
    links += [Edit(found.end(), found.end(), "\\") for found in _DEFINITION.finditer(bare)]
    yield from sorted(images + links)


def _printed_stars(text: str, bare: str, printed: str) -> Iterator[Edit]:
    """Stars and underscores that are on the page, in a line where they would make emphasis."""
    words, start = set(printed.split()), 0
    for line in blank_out(bare, find_math(text)).split("\n") if "*" in bare or "_" in bare else ():
        for word in _STARRED.finditer(line) if EMPHASIS.search(line[:LONGEST_LINE]) else ():
            is_bullet = word[0] == "*" and not line[: word.start()].strip()
            if (word[0] in words and not is_bullet) or _PRODUCT.search(word[0]):
                for star in _STAR.finditer(line, *word.span()):
                    if word[0] in words or _PRODUCT.match(line, star.start() - 1):
                        yield Edit(start + star.start(), start + star.start(), "\\")
        start += len(line) + 1
