"""The text layer as positioned runs, with the graphics that layout needs."""

import pypdfium2 as pdfium

from pagereader.runs import Sheet
from pagereader.text_layer.assembly import assemble
from pagereader.text_layer.glyphs import read_glyphs
from pagereader.text_layer.graphics import Graphics
from pagereader.text_layer.mending import attach_accents, drop_doubles, sort_visually
from pagereader.text_layer.space import display_matrix
from pagereader.text_layer.symbols import decode_symbols
from pagereader.text_layer.table_tags import tagged_cells


def read_sheet(page: pdfium.PdfPage, text_page: pdfium.PdfTextPage | None = None) -> Sheet:
    """Pass the page's `text_page` if it is open already."""
    width, height = page.get_size()
    matrix = display_matrix(page)
    graphics = Graphics(page, matrix)
    runs = []
    if found := read_glyphs(text_page or page.get_textpage(), matrix, width, height):
        glyphs, fonts = found
        decode_symbols(glyphs, fonts)
        runs = assemble(sort_visually(attach_accents(drop_doubles(glyphs))), fonts, graphics.rules)
    return Sheet(
        width,
        height,
        runs,
        graphics.rules,
        graphics.images,
        graphics.drawings(),
        dots=graphics.dots,
        fills=graphics.fills,
        cells=tagged_cells(page, matrix),
    )
