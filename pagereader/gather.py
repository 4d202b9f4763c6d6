"""Gathers a page's evidence."""

from collections import Counter
from collections.abc import Sequence
from contextlib import closing

import msgspec
import pypdfium2.raw as pdfium_raw

from pagereader.errors import UnreadableError
from pagereader.evidence import Evidence, PageRef
from pagereader.key import page_key
from pagereader.layout import lay_out
from pagereader.ocr.strips import box_of
from pagereader.ocr.survey import samples
from pagereader.pdf import open_page
from pagereader.pixels import glance
from pagereader.runs import Run
from pagereader.text_layer import read_sheet
from pagereader.trust.examination import Examination


def gather(ref: PageRef) -> Evidence:
    with open_page(ref) as page, closing(page.get_textpage()) as text_page:
        sheet = read_sheet(page, text_page)
        # Such a form's page is empty or says "Please wait". Its content is XML that pdfium does not draw.
        if page.pdf.get_formtype() == pdfium_raw.FORMTYPE_XFA_FULL and (len(page.pdf) == 1 or not sheet.runs):
            raise UnreadableError("it only stands in for an XFA form; print that to PDF from Adobe Reader")
        picture = glance(page)
        key = page_key(page, text_page, picture)
        found = Examination(ref, page, text_page, sheet, picture).findings()
    usable = msgspec.structs.replace(sheet, runs=found.runs)
    blocks, hazards = lay_out(usable)
    return Evidence(
        key,
        sheet.width,
        sheet.height,
        found.layer,
        found.blank,
        blocks,
        hazards,
        images=sheet.images,
        unread=[box_of(strip) for strip in found.strips],
        samples=samples(found.probes),
        rotation=_main_angle(found.runs) if found.rotation is None else found.rotation,
        strips=found.strips,
        kept=msgspec.msgpack.encode(usable) if found.strips else b"",
    )


def _main_angle(runs: Sequence[Run]) -> int:
    letters: Counter[int] = Counter()
    for run in runs:
        letters[0 if run.vertical else run.angle] += len(run.text)
    return max(letters, key=letters.__getitem__, default=0)
