"""The table test: a cell with given neighbours and headings."""

from rapidfuzz import fuzz

from pagemend.evaluation.bench.cases import Cell
from pagemend.evaluation.bench.grids import Grid, html_grids, pipe_grids
from pagemend.evaluation.bench.text import normalize

LEAST_SIMILARITY = 0.5
"""olmOCR-Bench's floor, however large `max_diffs` is."""
_STEPS = {"up": (-1, 0), "down": (1, 0), "left": (0, -1), "right": (0, 1)}


def check_cell(case: Cell, output: str) -> str | None:
    grids = html_grids(output) + ([] if case.ignore_markdown_tables else pipe_grids(output))
    faults = [
        _wrong_relation(case, grid, row, column)
        for grid in grids
        for row, texts in enumerate(grid.rows)
        for column, text in enumerate(texts)
        if _similarity(case.cell, text) >= _needed(case.cell, case)
    ]
    if not faults:
        return f"no table has the cell {case.cell!r}"
    return faults[0] if all(faults) else None


def _similarity(wanted: str, text: str) -> float:
    return fuzz.ratio(normalize(wanted), normalize(text)) / 100


def _needed(wanted: str, case: Cell) -> float:
    return max(LEAST_SIMILARITY, 1 - case.max_diffs / max(1, len(normalize(wanted))))


def _wrong_relation(case: Cell, grid: Grid, row: int, column: int) -> str | None:
    # As in olmOCR-Bench, a neighbour beyond the table's edge is not checked.
    candidates = {
        name: [grid.rows[row + down][column + across]]
        for name, (down, across) in _STEPS.items()
        if 0 <= row + down < len(grid.rows) and 0 <= column + across < len(grid.rows[0])
    }
    above = [texts[column] for texts in grid.rows[:row]]
    candidates["top_heading"] = _headings(
        case.top_heading, grid.over_column[column], above, grid.heading_rows
    )
    candidates["left_heading"] = _headings(
        case.left_heading, grid.beside_row[row], grid.rows[row][:column], grid.heading_columns
    )
    for name, texts in candidates.items():
        wanted = getattr(case, name)
        if wanted and not any(_similarity(wanted, text) >= _needed(wanted, case) for text in texts):
            return f"the cell {case.cell!r} does not have {wanted!r} as its `{name}`"
    return None


def _headings(wanted: str | None, declared: list[str], earlier: list[str], marked: set[int]) -> list[str]:
    """The marked headings; any earlier cell where none of those shares a character with the wanted one."""
    headings = declared + [text for at, text in enumerate(earlier) if at in marked]
    return headings if any(_similarity(wanted or "", text) for text in headings) else earlier
