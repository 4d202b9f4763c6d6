"""Tables, lists, code and sentences that go on overleaf. Each page keeps its own part, to be cited."""

import textwrap
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain

from msgspec.structs import replace

from pagereader.blocks import Block, Cell
from pagereader.layout.joining import Joiner
from pagereader.layout.patterns import breaks_off, ends_sentence
from pagereader.markdown.tables import write_table
from pagereader.markdown.writing import write_markdown

SAME_WIDTH = 0.2  # Share by which the text of a table's parts may differ in width.
FLOATS = ("footnote", "caption", "table", "figure")
LONG_TEXT = 100  # Characters. A label may well end in "of" or a dash.
MAX_SPACES, TAB = 25, 8.5
FLUSH, SAME_INDENT, MAX_INDENT = 2, 6, 60  # Points.


def carry_over(pages: Mapping[int, list[Block]]) -> None:
    for number, blocks in pages.items():
        if (flow := _flow(pages.get(number - 1, []))) and flow[-1].cells:
            _gather_row(flow[-1], pages[number - 1], blocks)
    flows = {number: _flow(blocks) for number, blocks in pages.items()}
    for number, after in flows.items():
        if after and (before := flows.get(number - 1)):
            if before[-1].cells and after[0].cells:
                _repeat_head(before[-1], after[0])
            if before[-1].kind == after[0].kind == "code":
                _indent_again(before[-1], after[0])
            _nest_again(_open_items(chain(flows.get(number - 2, []), before)), after)


def _flow(blocks: Sequence[Block]) -> list[Block]:
    return [block for block in blocks if block.text and not block.left_out and block.kind != "footnote"]


def _gather_row(table: Block, earlier: Sequence[Block], blocks: list[Block]) -> None:
    """By itself, a table's last row overleaf is only words side by side, and may even pass for a header."""
    headers = [block.box for block in earlier if block.left_out]
    rest = [
        block
        for block in blocks
        if block.text
        and block.text != str(block.page)
        and not (block.left_out and any(abs(box[1] - block.box[1]) < SAME_INDENT for box in headers))
    ]
    top = min((block.box[1] for block in rest), default=0)
    row = sorted((block for block in rest if block.box[1] < top + FLUSH), key=lambda block: block.box[0])
    (head, *body), texts = table.rows, [block.text for block in row]
    if (
        len(row) == len(head) > 1
        and all(block.kind in ("paragraph", "furniture") for block in row)
        and abs(row[0].box[0] - table.box[0]) < FLUSH
        and body
        and _is_data(texts, head, body)
    ):
        cells = [Cell(0, column, text) for column, text in enumerate(texts)]
        box = table.box[0], top, table.box[2], max(block.box[3] for block in row)
        whole = replace(row[0], kind="table", text=write_table(cells)[0], box=box, cells=cells, left_out=None)
        blocks[:] = [whole, *(block for block in blocks if block not in row)]


def _repeat_head(first: Block, second: Block) -> None:
    """Gives the second part the head of the first, so that no row of data is taken for one."""
    upper, lower = first.rows, second.rows
    widths = sorted(block.box[2] - block.box[0] for block in (first, second))
    if len(upper[0]) != len(lower[0]) or widths[0] < (1 - SAME_WIDTH) * widths[1]:
        return
    height = max((cell.row + cell.rows for cell in first.cells if cell.is_header and not cell.row), default=1)
    height = max([height, *(cell.row + 1 for cell in first.cells if cell.is_header and cell.column)])
    head = [cell for cell in first.cells if cell.row < height]
    if height >= len(upper) or any(cell.row + cell.rows > height for cell in head):
        return
    if lower[0] != upper[0] and _is_data(lower[0], upper[0], upper[height:] + lower[1:]):
        second.cells = [*head, *_lowered(second.cells, height)]
        second.text = write_table(second.cells)[0]


def _lowered(cells: Sequence[Cell], rows: int) -> list[Cell]:
    return [replace(cell, row=cell.row + rows, is_header=False) for cell in cells]


def _is_data(row: list[str], head: list[str], body: list[list[str]]) -> bool:
    """Whether the row is like the body in every column, and in some column more so than the head is."""
    shapes = [{_shape(text) for text in column} for column in zip(*body, strict=True)]
    fits = all(not text or _shape(text) in usual for text, usual in zip(row, shapes, strict=True))
    return fits and any(
        text and _shape(title) not in usual for text, title, usual in zip(row, head, shapes, strict=True)
    )


def _shape(text: str) -> tuple[bool, bool, bool]:
    return any(map(str.isdigit, text)), any(map(str.isalpha, text)), len(text) > 30


def _indent_again(first: Block, second: Block) -> None:
    """A listing that is cut inside a function has no line overleaf that shows where its margin is."""
    advance = (first.box[2] - first.box[0]) / max(map(len, first.text.split("\n")))
    indent = (second.box[0] - first.box[0]) / advance if advance else 0
    deepest = max(len(line) - len(line.lstrip()) for line in first.text.split("\n"))
    if 1 < indent < min(deepest + TAB, MAX_SPACES) and abs(indent - round(indent)) < 0.2:
        second.text = textwrap.indent(second.text, " " * round(indent))


def _is_item(block: Block) -> bool:
    return block.kind == "list_item" and bool(block.marker)


def _open_items(blocks: Iterable[Block]) -> list[Block]:
    """Those that the last block is, or stands in."""
    items: list[Block] = []
    for block in blocks:
        items = [item for item in items if item.level < block.level and block.kind != "heading"]
        items += [block] * _is_item(block)
    return items


def _nest_again(items: list[Block], after: Sequence[Block]) -> None:
    """Only where something lines up with an earlier item: facing pages have margins of their own."""
    nested, outer = [], items
    for block in after if items else ():
        outer = _holders(block, outer)
        if not (outer or _is_item(block)):
            break
        nested.append((block, outer[-1] if outer else None))
        outer = outer + [block] * _is_item(block)
    if any(_lines_up(block, item) for block, _ in nested for item in items):
        for block, holder in nested:
            block.level = max(block.level, holder.level + 1 if holder else 0)


def _holders(block: Block, items: list[Block]) -> list[Block]:
    left = block.box[0]
    if _is_item(block):
        return [item for item in items if SAME_INDENT < left - item.box[0] < 3 * MAX_INDENT]
    holders = [item for item in items if item.indent and item.box[0] + item.indent < left + FLUSH]
    is_text = block.kind == "paragraph" and holders and _lines_up(block, holders[-1])
    return holders if is_text or block.kind == "code" else []


def _lines_up(block: Block, item: Block) -> bool:
    """With the item's label or its words, or as the first of a list under it."""
    offset = block.box[0] - item.box[0]
    if not _is_item(block):
        return abs(offset - item.indent) < (MAX_INDENT if block.kind == "code" else FLUSH)
    is_first = block.marker == "1." or block.marker == "-" != item.marker or block.text.startswith("(a) ")
    return abs(offset) < SAME_INDENT or (is_first and 0 < offset < MAX_INDENT)


def running_texts(pages: Sequence[Sequence[Block]]) -> list[str]:
    """Each page's Markdown, so written that they join into one text with no break inside a sentence."""
    shown = [[block for block in blocks if block.text and not block.left_out] for blocks in pages]
    last = max((place for place, blocks in enumerate(shown) if blocks), default=0)
    texts, is_joined = [], False
    for place, (blocks, after) in enumerate(zip(shown, [*shown[1:], []], strict=False)):
        end, start = (
            next((block for block in own if block.kind not in FLOATS), None) for own in (blocks[::-1], after)
        )
        is_held = is_joined and end is blocks[0] and len(blocks) > 1  # Its floats have no place before it.
        if end and start and not is_held and _goes_on(end, start):
            after.sort(key=lambda block: block is not start)
            text = write_markdown([*(block for block in blocks if block is not end), end])
            word = start.text.split(maxsplit=1)[0]
            texts.append(Joiner([end.text, start.text]).join([text, word])[: -len(word)])
            is_joined = True
        else:
            texts.append(write_markdown(blocks) + "\n\n" * bool(blocks and place < last))
            is_joined = False
    return texts


def _goes_on(end: Block, start: Block) -> bool:
    if end.kind not in ("paragraph", "list_item") or start.kind != "paragraph":
        return False
    is_open = breaks_off(end.text) and len(end.text) > LONG_TEXT
    return is_open or (start.text.lstrip("*")[:1].islower() and not ends_sentence(end.text))
