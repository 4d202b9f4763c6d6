"""Tables, found by their tags, by their rules or by the alignment of their cells."""

from pagereader.blocks import Box
from pagereader.layout.joining import Joiner
from pagereader.layout.parts import Part, TextLine
from pagereader.layout.tables.grid import Rules
from pagereader.layout.tables.search import Search
from pagereader.runs import Sheet


def find_tables(
    lines: list[TextLine],
    turned: list[TextLine],
    rules: tuple[list[Box], list[Box]],
    sheet: Sheet,
    joiner: Joiner,
) -> tuple[list[Part], bool]:
    """The tables, and whether any cells are in doubt, those of text that was not made a table included.

    `turned` is text at other angles, and `rules` the level and the upright ones. The entries of a
    contents page come back too, as paragraphs, since they must be read across as well.
    """
    if not lines:
        return [], False
    search = Search(lines, turned, Rules(*rules), sheet, joiner)
    search.by_tags()
    search.by_boxes()
    search.by_rules()
    search.by_alignment()
    return search.parts, search.has_doubt
