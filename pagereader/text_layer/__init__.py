"""The text layer as positioned runs, with the graphics that layout needs."""

from collections.abc import Collection

import numpy as np
import pypdfium2 as pdfium

from pagereader.annotations import Annotations, read_annotations
from pagereader.blocks import Box
from pagereader.runs import Run, Sheet
from pagereader.stated import ARTIFACT
from pagereader.text_layer import bulk
from pagereader.text_layer.assembly import assemble
from pagereader.text_layer.bulk import Floats, Handle
from pagereader.text_layer.checkboxes import add_checkboxes
from pagereader.text_layer.clusters import fit_clusters
from pagereader.text_layer.glyphs import read_glyphs
from pagereader.text_layer.graphics import Graphics
from pagereader.text_layer.marked_content import Marks
from pagereader.text_layer.math_fonts import decode_math_fonts
from pagereader.text_layer.mending import attach_accents, drop_doubles, sort_visually
from pagereader.text_layer.space import display_matrix, first_holding, transform
from pagereader.text_layer.structure_tree import read_structure
from pagereader.text_layer.styles import strike_out
from pagereader.text_layer.symbols import decode_symbols
from pagereader.text_layer.underscores import write_underscores
from pagereader.text_layer.watermarks import mark_watermarks


class TextLayer:
    """A page's glyphs as pdfium gives them. `trust` corrects them before they are set as runs."""

    def __init__(self, page: pdfium.PdfPage, text_page: pdfium.PdfTextPage, annotations: Annotations) -> None:
        self.page, self.annotations = page, annotations
        self._text_page = text_page  # pdfium frees it with its last reference, and `text` points into it.
        self.width, self.height = page.get_size()
        self.matrix = display_matrix(page)
        self.graphics = Graphics(page, self.matrix)
        self.glyphs, self.fonts = read_glyphs(text_page, self.matrix, self.width, self.height)
        self.listed = self.glyphs.address
        """The text objects of which pdfium gives glyphs."""
        self.marks = Marks(bulk.handles(self.graphics.texts))
        self.structure = read_structure(page, self.matrix)
        decode_symbols(self.glyphs, self.fonts)
        self.text = text = bulk.handle_of(text_page.raw)
        decode_math_fonts(self.glyphs, self.fonts, text)
        self.glyphs = fit_clusters(self.glyphs, self.graphics, self.marks.clusters(), text)
        if annotations.checkboxes:  # A tick is a dingbat, whose code is that of a digit or a letter.
            boxes = self.to_display([box for box, _ in annotations.checkboxes])
            self.glyphs = self.glyphs.take(first_holding(boxes, self.glyphs.centres()) < 0)

    def to_display(self, boxes: list[Box]) -> Floats:
        """Boxes in the PDF's coordinates, as a viewer shows them."""
        return transform(np.array(boxes).reshape(-1, 4), self.matrix)

    def sheet(self, used: Collection[Box] = ()) -> Sheet:
        """Without the rules that formulas have `used`."""
        graphics, width, height = self.graphics, self.width, self.height
        rules = [rule for rule in graphics.rules if rule not in used]
        rules = strike_out(self.glyphs, rules) if len(self.glyphs) else rules
        runs = self._runs(rules) if len(self.glyphs) else []
        write_underscores(runs, graphics.bars)
        mark_watermarks(runs, height)
        sheet = Sheet(
            width, height, runs, rules, graphics.images, graphics.drawings(),
            dots=graphics.dots, fills=graphics.fills, cells=self.structure.cells,
        )  # fmt: skip
        if jumps := self.annotations.jumps:
            sheet.jumps = [*map(tuple, self.to_display(jumps).tolist())]
        if checkboxes := self.annotations.checkboxes:
            boxes = map(tuple, self.to_display([box for box, _ in checkboxes]).tolist())
            add_checkboxes(sheet, [*zip(boxes, [ticked for _, ticked in checkboxes], strict=True)])
        return sheet

    def tag(self, runs: list[Run]) -> None:
        """Gives each run the tag of its first glyph."""
        objects = bulk.values("FPDFText_GetTextObject", self.text, [run.start for run in runs], Handle)
        numbers = bulk.values("FPDFPageObj_GetMarkedContentID", None, objects)
        artifacts = Marks(objects).named(ARTIFACT).tolist()
        for run, number, artifact in zip(runs, numbers, artifacts, strict=True):
            run.tag = ARTIFACT if artifact else self.structure.headings.get(number, "")

    def _runs(self, rules: list[Box]) -> list[Run]:
        glyphs, links, strikeouts = self.glyphs, self.annotations.links, self.annotations.strikeouts
        if links:
            glyphs.link = first_holding(self.to_display([box for box, _ in links]), glyphs.centres()) + 1
        if strikeouts:
            glyphs.struck |= first_holding(self.to_display(strikeouts), glyphs.centres()) >= 0
        return assemble(
            sort_visually(attach_accents(glyphs)), self.fonts, rules, [address for _, address in links]
        )


def read_sheet(page: pdfium.PdfPage, text_page: pdfium.PdfTextPage | None = None) -> Sheet:
    """The layer as it stands, with no look at the pixels. Pass the page's `text_page` if it is open."""
    layer = TextLayer(page, text_page or page.get_textpage(), read_annotations(page))
    layer.glyphs = drop_doubles(layer.glyphs)
    sheet = layer.sheet()
    layer.tag(sheet.runs)
    return sheet
