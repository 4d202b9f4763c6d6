"""Mends a table row by row where most of it is right, and replaces it where it is not."""

from collections.abc import Iterator

from pagereader.blocks import Cell
from pagereader.markdown.extents import Edit
from pagereader.markdown.tables import Row, Slot, Table, flatten, write_row
from repair.audit.checks import tables
from repair.audit.comparison import Comparison, Fault
from repair.patch.donors import Donors
from repair.patch.draft import removal

MIN_AGREEING = 0.5
"""Share of rows that must be right for a table to be worth keeping."""


def mends(diff: Comparison, fault: Fault, donors: Donors) -> Iterator[list[Edit]]:
    """Ways to mend the table, smallest first."""
    pair = next((pair for pair in tables.matched_tables(diff) if pair.span == fault.span), None)
    if pair is None:
        yield from (_widen(diff, table) for table in diff.tables if table[:2] == fault.span)
        return
    rows = tables.pair_rows(diff, pair)
    right = [(ours, theirs) for ours, theirs in rows if ours and theirs and _is_same(diff, ours, theirs)]
    is_worth_keeping = len(right) >= MIN_AGREEING * len(rows)
    fits = pair.ours[0].columns == pair.theirs[0].columns
    if is_worth_keeping and fits:
        yield list(_row_by_row(diff, pair, donors.author, True))
    if not is_worth_keeping or fits or pair.ours[0].width <= pair.theirs[0].width:
        for excerpt in donors.tables(pair.source):
            first, *rest = pair.ours
            yield [
                Edit(first.start, first.end, excerpt.text, excerpt.engine),
                *(removal(diff.text, *table[:2]) for table in rest),
            ]
    if donors.layer_is_free:
        widened = [edit for table in pair.ours for edit in _widen(diff, table)]
        yield [*_row_by_row(diff, pair, donors.author, False), *widened]


def _is_same(diff: Comparison, ours: Row, theirs: Row) -> bool:
    return "".join(tables.row_keys(diff.words, ours)) == "".join(tables.row_keys(diff.page.words, theirs))


def _row_by_row(diff: Comparison, pair: tables.TablePair, author: str, same_columns: bool) -> Iterator[Edit]:
    rows, lost = tables.pair_rows(diff, pair), tables.lost_keys(diff, pair)
    shifted = tables.shifted_rows(diff, rows)
    table, last = pair.ours[0], None
    for ours, theirs in rows:
        table = next((table for table in pair.ours if ours in table.rows), table)
        gone = tables.lost_cells(diff, ours, theirs, lost) if theirs else []
        if ours and theirs and (ours in shifted or (gone and same_columns)):
            yield Edit(ours.start, ours.end, _write_row(diff, theirs, table), author)
        elif ours and gone:
            yield from (fill_cell(diff, ours, cell, author) for cell in gone)
        elif theirs and gone and not last and not table.is_html:
            # Nothing fits above a pipe table's header, which has the rest of the row already.
            title = " ".join(_plain(diff, cell) for cell in gone)
            yield Edit(table.start, table.start, f"{title}\n\n", author)
        elif theirs and gone and (same_columns or len(gone) > 1):
            cells = [cell for cell in theirs.cells if last or diff.page.words.within(*cell[:2]) in gone]
            yield _add_row(table, last, _write_row(diff, theirs._replace(cells=cells), table), author)
        last = ours or last


def _add_row(table: Table, after: Row | None, row: str, author: str) -> Edit:
    if table.is_html:
        position = after.end if after else table.rows[0].start
    elif after is None or after == table.rows[0]:  # Only one row fits above the line of dashes.
        position = table.rows[1].start - 1 if len(table.rows) > 1 else table.end
    else:
        position = after.end
    return Edit(position, position, row if table.is_html else "\n" + row, author)


def _write_row(diff: Comparison, row: Row, table: Table) -> str:
    """A row of the layer in the form of our table."""
    cells = [""] * row.width
    for cell in row.cells:
        cells[cell.column] = diff.page.words.text[cell.start : cell.end].strip()
    return _row_of(cells, table)


def _row_of(cells: list[str], table: Table) -> str:
    width = table.columns
    while len(cells) > width and "" in cells:
        cells.remove("")
    cells = [*cells[: width - 1], " ".join(cells[width - 1 :]), *[""] * width][:width]
    return write_row([Cell(0, column, text) for column, text in enumerate(cells)], table.is_html)[0]


def fill_cell(diff: Comparison, row: Row, source: range, author: str) -> Edit:
    """Puts the layer's words after their neighbour in our row: in the next cell if that is empty."""
    text = _plain(diff, source)
    earlier = diff.theirs.partner[source.start - 1] if source.start else -1
    after = (
        diff.words.ends[earlier] if earlier >= 0 and row.start <= diff.words.ends[earlier] <= row.end else 0
    )
    number = sum(cell.start < after for cell in row.cells)
    for cell in row.cells[number : number + 1]:
        if _is_empty(diff, cell):
            return Edit(cell.start, cell.end, f" {text} ", author)
    if number == 0:
        return Edit(row.cells[0].start, row.cells[0].start, f" {text} ", author)
    cell, table = row.cells[number - 1], next(table for table in diff.tables if row in table.rows)
    if row.width < table.columns:
        return Edit(cell.end, cell.end, f"</td><td>{text}" if table.is_html else f"| {text} ", author)
    position = min(cell.end, diff.words.clinging(range(earlier, earlier + 1))[1])
    return Edit(position, position, f" {text}", author)


def fill_from_lines(diff: Comparison, gap: range, author: str) -> Edit | None:
    """Fills a gap that lies inside our table, from words that layout did not see as a table."""
    if not gap.start or gap.stop == len(diff.page.words):
        return None
    before, after = diff.theirs.partner[gap.start - 1], diff.theirs.partner[gap.stop]
    table = diff.table_at(before) if 0 <= before < after else None
    if table is None or table is not diff.table_at(after):
        return None
    upper, lower = (
        next(
            (row for row in table.rows if row.cells and row.start <= diff.words.starts[word] < row.end), None
        )
        for word in (before, after)
    )
    if not upper or not lower:
        return None
    if upper == lower or _is_empty(diff, upper.cells[-1]) or upper.width < table.columns:
        return fill_cell(diff, upper, gap, author)
    if _is_empty(diff, lower.cells[0]):
        return fill_cell(diff, lower, gap, author)
    if diff.words.pause(before + 1) < 2 or after != before + 1:  # The text has the cells in another order.
        return None
    return _add_row(table, upper, _row_of([_plain(diff, gap)], table), author)


def _plain(diff: Comparison, source: range) -> str:
    return flatten(diff.page.words.text[slice(*diff.page.words.clinging(source))]).rstrip(" .")


def _is_empty(diff: Comparison, cell: Slot) -> bool:
    return not diff.text[cell.start : cell.end].strip()


def _widen(diff: Comparison, table: Table) -> list[Edit]:
    """Gives the header as many cells as the longest row, so that none is dropped."""
    extra, header = tables.overflow(diff, table), table.rows[0]
    if not extra:
        return []
    dashes = diff.text[header.end : table.rows[1].start].rstrip()
    return [
        Edit(end, end, ("" if diff.text[end - 1] == "|" else " |") + cell * extra, diff.engine.name)
        for end, cell in ((header.end, " |"), (header.end + len(dashes), "---|"))
    ]
