"""A table's cells, from the lines that stand in them."""

import msgspec

from pagereader import blocks
from pagereader.layout.joining import Joiner
from pagereader.layout.parts import Part, TextLine, part_of, rows_of
from pagereader.markdown.escaping import escape


class Cell(msgspec.Struct, gc=False):
    row: int
    column: int
    lines: list[TextLine]
    rows: int = 1
    columns: int = 1


def table_of(
    lines: list[TextLine], cells: list[Cell], joiner: Joiner, header_rows: int = 1, doubtful: bool = False
) -> Part:
    """Rows and columns in which no text starts are left out."""
    cells = sorted((cell for cell in cells if cell.lines), key=lambda cell: (cell.row, cell.column))
    rows = {row: place for place, row in enumerate(sorted({cell.row for cell in cells}))}
    columns = {column: place for place, column in enumerate(sorted({cell.column for cell in cells}))}
    slots: list[list[tuple[str, int, int] | None]] = [[("", 1, 1)] * len(columns) for _ in rows]
    for cell in cells:
        own = cell.lines if len(cell.lines) == 1 else [line for row in rows_of(cell.lines) for line in row]
        down = [rows[row] for row in range(cell.row, cell.row + cell.rows) if row in rows]
        across = [columns[at] for at in range(cell.column, cell.column + cell.columns) if at in columns]
        for row in down:
            slots[row][across[0] : across[-1] + 1] = [None] * len(across)
        slots[down[0]][across[0]] = joiner.join([line.text for line in own]), len(down), len(across)
    table = part_of([line for row in rows_of(lines) for line in row], "table")
    header_rows = max(header_rows, *(slot[1] for slot in slots[0] if slot))
    spans = any(None in row for row in slots)
    table.cells = [
        blocks.Cell(row, column, escape(slot[0]), slot[1], slot[2], row < (header_rows if spans else 1))
        for row, own in enumerate(slots)
        for column, slot in enumerate(own)
        if slot
    ]
    table.hard = spans or doubtful
    return table
