"""Tables, found by their rules or by the alignment of their cells."""

from pagereader.blocks import Box
from pagereader.layout.joining import Joiner
from pagereader.layout.paragraphs import stack_lines
from pagereader.layout.parts import Part, TextLine, without
from pagereader.layout.tables.aligned import aligned_tables
from pagereader.layout.tables.ruled import ruled_tables
from pagereader.runs import Sheet


def find_tables(
    lines: list[TextLine],
    turned: list[TextLine],
    rules: tuple[list[Box], list[Box]],
    sheet: Sheet,
    joiner: Joiner,
) -> tuple[list[Part], bool]:
    """The tables, and whether any cells are in doubt, those of text that was not made a table included.

    `turned` is text at other angles, and `rules` the level and the upright ones.
    """
    level, upright = rules
    tables = ruled_tables(lines + turned, level, upright, joiner)
    taken = [line for table in tables for line in table.lines]
    tables += aligned_tables(stack_lines(without(taken, lines)), without(taken, turned), level, joiner)
    return tables, any(table.hard for table in tables)
