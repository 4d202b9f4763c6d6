"""Tables whose cells the PDF's tags state."""

from collections import defaultdict
from collections.abc import Iterator

from pagereader.boxes import enclose, holds_centre
from pagereader.layout.parts import TextLine
from pagereader.layout.tables.grid import Cell, Grid
from pagereader.layout.tables.phrases import cut, gaps_in
from pagereader.layout.tables.ruled import MAX_CELL_LINES
from pagereader.runs import TaggedCell

MAX_CELLS = 2_000
MAX_LONE_LINES = 4  # To a row. A table of one or two taller rows sets text in columns.


def tagged_grids(lines: list[TextLine], tagged: list[TaggedCell]) -> Iterator[tuple[list[TextLine], Grid]]:
    """Tags that disagree with where the text stands are passed over, as are tables that lay out a page."""
    tables: dict[int, list[TaggedCell]] = defaultdict(list)
    for cell in tagged[:MAX_CELLS]:
        tables[cell.table].append(cell)
    for own in tables.values():
        frame = enclose([cell.box for cell in own])
        inside = [line for line in lines if holds_centre(frame, line.box, line.size / 2)]
        if _stand_in_order(own) and (cells := _filled(own, inside)):
            heads = {cell.row for cell in own} - {cell.row for cell in own if not cell.is_header}
            first = own[0].row
            grid = Grid(
                cells, next(row for row in range(first + 1, first + len(own) + 2) if row not in heads)
            )
            tallest = max(len(cell.lines) for cell in cells)
            if grid.width > 1 and tallest <= (
                MAX_CELL_LINES if grid.height > 2 else MAX_LONE_LINES * grid.height
            ):
                yield inside, grid


def _stand_in_order(cells: list[TaggedCell]) -> bool:
    """Whether each column and row ends before the next begins. Some programs leave out the spans."""
    for axis in (0, 1):
        starts: dict[int, float] = {}
        ends: dict[int, float] = {}
        for cell in cells:
            first, count = (cell.row, cell.rows) if axis else (cell.column, cell.columns)
            starts[first] = min(starts.get(first, cell.box[axis]), cell.box[axis])
            ends[first + count] = max(ends.get(first + count, 0), cell.box[axis + 2])
        if any(end > starts.get(at, end) + 2 for at, end in ends.items()):
            return False
    return True


def _filled(tagged: list[TaggedCell], lines: list[TextLine]) -> list[Cell]:
    """No cells if the text cannot be shared out among them."""
    cells = [Cell(cell.row, cell.column, [], cell.rows, cell.columns) for cell in tagged]
    for line in lines:
        reach = line.size / 2
        level = [
            (cell.box, own)
            for cell, own in zip(tagged, cells, strict=True)
            if cell.box[1] - reach < line.middle < cell.box[3] + reach
            and cell.box[0] < line.right
            and cell.box[2] > line.left
        ]
        between = [
            (low, high)
            for low, high in gaps_in(line)
            if not any(box[0] < (low + high) / 2 < box[2] for box, _ in level)
        ]
        for piece in cut(line, between) if len(level) > 1 else [line]:
            x = (piece.left + piece.right) / 2
            found = [
                (max(box[1] - piece.middle, piece.middle - box[3]), at)
                for at, (box, _) in enumerate(level)
                if box[0] - reach < x < box[2] + reach
            ]
            if not found:
                return []
            level[min(found)[1]][1].lines.append(piece)
    return cells if all(cell.lines for cell in cells) else []
