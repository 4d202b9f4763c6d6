"""DocTags, the markup of IBM's Docling models, as regions. Output may stop anywhere."""

import re
from collections.abc import Iterator

from pagemend.engines.vlm.regions import Region
from pagereader.blocks import Cell
from pagereader.markdown.escaping import escape
from pagereader.markdown.tables import write_table

_ELEMENTS = (
    r"title|section_header_level_\d|text|paragraph|caption|footnote|reference|formula|code|list_item"
    r"|(?:un)?ordered_list|otsl|document_index|picture|chart|page_header|page_footer|smiles"
    r"|checkbox_(?:un)?selected|key_value_region|form|inline|doctag"
)
_ELEMENT = re.compile(rf"<(/?)({_ELEMENTS})>")
_NOISE = re.compile(r"<(?:page_break|end_of_utterance|\|end_of_text\||/?(?:key|value|link)_\d+)>")
_LOCATION = re.compile(r"<loc_(\d+)>")
_CELL = re.compile(r"<(fcel|ecel|ched|rhed|srow|lcel|ucel|xcel)>")
_LANGUAGE = re.compile(r"<_([^<>]+)_>")
# Raised and lowered letters in running text are written as a formula of their own, set off by a space.
_SCRIPT = re.compile(r" ?\$([_^])\{([^{}$\\<>]+)\}\$")
# Each token of LaTeX comes apart, so that 12 is `1 2`. A space counts only in text, or to end a command.
_TOKEN = re.compile(r"(\\(?:text[a-z]*|mbox) ?\{[^{}]*\}|\\[A-Za-z]+ (?=[A-Za-z])|\\.)| ")
_NUMBERED = re.compile(r"\d+[.)]\s")
_LISTS = ("ordered_list", "unordered_list")


def doctags_regions(raw: str) -> Iterator[Region]:
    parts = _ELEMENT.split(_NOISE.sub("", raw))
    yield Region("text", "", _LOCATION.sub("", parts[0]))
    lists: list[int | None] = []  # For each open list, its last number if it is numbered.
    for closes, name, located in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
        if name in _LISTS:
            lists = lists[:-1] if closes else [*lists, 0 if name == "ordered_list" else None]
        corners, body = _LOCATION.findall(located)[:4], _LOCATION.sub("", located).strip()
        if not body:
            continue
        if name == "formula":
            body = _TOKEN.sub(r"\1", body)
        elif name != "code":
            body = _SCRIPT.sub(_as_tag, body)
        if closes:
            yield Region("text", corners, body)
        elif name == "list_item":
            yield Region(name, corners, _list_item(body, lists), max(0, len(lists) - 1))
        else:
            yield Region(name, corners, _block(name, body))


def _as_tag(script: re.Match[str]) -> str:
    name = "sup" if script[1] == "^" else "sub"
    return f"<{name}>{script[2].strip()}</{name}>"


def _block(name: str, body: str) -> str:
    if name.startswith("section_header"):
        return f"{'#' * min(6, int(name[-1]) + 1)} {body}"
    if name == "code":
        language = _LANGUAGE.match(body)
        label = language[1].lower().replace("unknown", "") if language else ""
        return f"```{label}\n{body[language.end() if language else 0 :]}\n```"
    if name.startswith("checkbox"):
        return f"- [{'x' if name == 'checkbox_selected' else ' '}] {body}"
    return _table(body) if name in ("otsl", "document_index") else body


def _list_item(body: str, lists: list[int | None]) -> str:
    marker = "- "
    if lists and (last := lists[-1]) is not None:
        lists[-1] = last + 1
        marker = f"{last + 1}. "
    return ("" if _NUMBERED.match(body) else marker) + body


def _table(otsl: str) -> str:
    """`lcel` continues the cell on its left, `ucel` the one above, and `xcel` both."""
    cells: list[Cell] = []
    above: dict[int, Cell] = {}
    for row, parts in enumerate(parts for parts in map(_CELL.split, otsl.split("<nl>")) if len(parts) > 1):
        for column, (kind, text) in enumerate(zip(parts[1::2], parts[2::2], strict=True)):
            if kind == "lcel" and cells and cells[-1].row == row:
                cells[-1].columns += 1
                above.pop(column, None)
            elif kind == "ucel" and column in above:
                above[column].rows += 1
            elif kind != "xcel":
                above[column] = Cell(row, column, escape(" ".join(text.split())), is_header=kind == "ched")
                cells.append(above[column])
    return write_table(cells)[0] if any(cell.text for cell in cells) else ""
