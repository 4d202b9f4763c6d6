"""Gathers a page's evidence."""

import functools
from collections import Counter
from collections.abc import Sequence
from contextlib import closing

import msgspec
import pypdfium2.raw as pdfium_raw

from pagereader.accounting import miscounts, tally_glyphs, tally_runs
from pagereader.blocks import Box
from pagereader.errors import UnreadableError
from pagereader.evidence import Evidence, Hazard, PageRef
from pagereader.key import page_key
from pagereader.layout.sheet import lay_out
from pagereader.math.reading import PageFormulas, read_formulas
from pagereader.ocr.strips import box_of
from pagereader.ocr.survey import samples
from pagereader.pdf import open_with_file
from pagereader.pixels import Picture, close_up, glance
from pagereader.runs import Formula, Run, Sheet
from pagereader.stated import metadata_of
from pagereader.text_layer import TextLayer
from pagereader.text_layer.checkboxes import CHECKBOX_FONT, add_checkboxes
from pagereader.text_layer.journal_fonts import decode_journal_fonts
from pagereader.text_layer.mending import drop_doubles
from pagereader.trust.disguises import raise_superior_figures, unmask_bullets, unmask_signs
from pagereader.trust.examination import Examination
from pagereader.trust.hidden import hidden_glyphs
from pagereader.trust.ligatures import mend_ligatures
from pagereader.trust.ticks import drawn_checkboxes
from pagereader.trust.unlisted import UNLISTED_DOUBT, fill_in, unlisted_words


def gather(ref: PageRef) -> Evidence:
    with open_with_file(ref) as (page, pdf), closing(page.get_textpage()) as text_page:
        picture = glance(page)
        layer = TextLayer(page, text_page, pdf.annotations[ref.number])
        decode_journal_fonts(layer.glyphs, layer.fonts, layer.text, ref)
        unmask_signs(layer)
        unmask_bullets(layer)
        raise_superior_figures(layer)
        unlisted = unlisted_words(layer, picture)
        sheet, visible = read_visible(layer, picture, unlisted)
        layer.tag(sheet.runs)
        sheet.bookmarks = pdf.outline.get(ref.number, [])
        metadata = metadata_of(page.pdf) if ref.number == 1 else {}
        # Such a form's page is empty or says "Please wait". Its content is XML that pdfium does not draw.
        if page.pdf.get_formtype() == pdfium_raw.FORMTYPE_XFA_FULL and (len(page.pdf) == 1 or not sheet.runs):
            raise UnreadableError("it only stands in for an XFA form; print that to PDF from Adobe Reader")
        key = page_key(page, text_page, picture)
        found = Examination(ref, layer, sheet, picture).findings()
    usable = msgspec.structs.replace(sheet, runs=found.runs)
    blocks, hazards = lay_out(usable)
    if len(found.runs) != len(sheet.runs) or found.layer != "trusted":
        visible.update(tally_runs(found.runs))
        visible.subtract(tally_runs(sheet.runs))  # What is garbled or unseen has its own account.
    return Evidence(
        key,
        sheet.width,
        sheet.height,
        found.layer,
        found.blank,
        blocks,
        sorted({*hazards, *_doubtful_math(sheet.formulas)}),
        found.doubts
        + [UNLISTED_DOUBT] * bool(unlisted)
        + miscounts(visible, blocks, found.runs, sheet.formulas),
        [formula for formula in sheet.formulas if formula.latex],
        images=sheet.images,
        unread=[box_of(strip) for strip in found.strips],
        samples=samples(found.probes),
        rotation=_main_angle(found.runs) if found.rotation is None else found.rotation,
        strips=found.strips,
        kept=msgspec.msgpack.encode(usable) if found.strips else b"",
        metadata=metadata,
    )


def read_visible(
    layer: TextLayer, picture: Picture, unlisted: Sequence[Box] = ()
) -> tuple[Sheet, Counter[str]]:
    """The sheet without the glyphs that nobody sees, and a count of pdfium's characters in it."""
    layer.glyphs.hidden = hidden_glyphs(layer, picture)
    glyphs = drop_doubles(layer.glyphs)
    bare = Sheet(layer.width, layer.height, [])
    look = functools.cache(lambda: close_up(layer.page, bare))
    glyphs = glyphs.take(~glyphs.hidden) if glyphs.hidden.any() else glyphs
    glyphs = mend_ligatures(glyphs, layer.fonts, look)
    layer.glyphs = fill_in(glyphs, unlisted, look)
    # OCR's letters have no sizes or baselines of their own to build formulas from.
    math = read_formulas(layer) if layer.glyphs is glyphs else PageFormulas(layer.glyphs)
    layer.glyphs = math.glyphs
    visible = tally_glyphs(layer.glyphs)
    sheet = layer.sheet(math.bars)
    math.add_to(sheet)
    if not layer.annotations.checkboxes:
        add_checkboxes(sheet, drawn_checkboxes(layer.graphics.shapes[:, :4], sheet.runs, picture))
    visible.update(run.text for run in sheet.runs if run.font == CHECKBOX_FONT)
    return sheet, visible


def _doubtful_math(formulas: Sequence[Formula]) -> list[Hazard]:
    return ["display_math" if each.is_display else "inline_math" for each in formulas if not each.is_sure]


def _main_angle(runs: Sequence[Run]) -> int:
    letters: Counter[int] = Counter()
    for run in runs:
        letters[0 if run.vertical else run.angle] += len(run.text)
    return max(letters, key=letters.__getitem__, default=0)
