"""Gathers a page's evidence."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from contextlib import closing

import msgspec
import pypdfium2 as pdfium
import pypdfium2.raw as pdfium_raw

from pagereader.engine import PageRef
from pagereader.errors import UnreadableError
from pagereader.evidence import Evidence
from pagereader.layout import lay_out
from pagereader.ocr.strips import box_of
from pagereader.ocr.survey import samples
from pagereader.page_objects import image_streams
from pagereader.pdf import open_page
from pagereader.pixels import Picture
from pagereader.runs import Run, Sheet
from pagereader.text_layer import read_sheet
from pagereader.trust.examination import Examination


def gather(ref: PageRef) -> Evidence:
    with open_page(ref) as page, closing(page.get_textpage()) as text_page:
        sheet = read_sheet(page, text_page)
        # Such a form's page is empty or says "Please wait". Its content is XML that pdfium does not draw.
        if page.pdf.get_formtype() == pdfium_raw.FORMTYPE_XFA_FULL and (len(page.pdf) == 1 or not sheet.runs):
            raise UnreadableError("it only stands in for an XFA form; print that to PDF from Adobe Reader")
        examination = Examination(ref, page, text_page, sheet)
        found = examination.findings()
        key = _key(page, sheet, found.runs, examination.pictures)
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
        sheet.images,
        unread=[box_of(strip) for strip in found.strips],
        samples=samples(found.probes),
        rotation=_main_angle(found.runs) if found.rotation is None else found.rotation,
        strips=found.strips,
        kept=msgspec.msgpack.encode(usable) if found.strips else b"",
    )


def _key(page: pdfium.PdfPage, sheet: Sheet, usable: Sequence[Run], pictures: Sequence[Picture]) -> str:
    """Hashes what the page comes to rather than the objects it is made of, which each new save reshuffles."""
    # A font's name holds a subset tag that depends on the other pages. Its glyphs are in the pictures.
    runs = [(run.text, run.box, run.size, run.bold, run.invisible, run.angle, run.math) for run in sheet.runs]
    placed = (sheet.width, sheet.height, runs, [run.text for run in usable], sheet.rules, sheet.images)
    digest = hashlib.sha256(msgspec.msgpack.encode(placed))
    for picture in pictures:
        digest.update(picture.pixels.data)
    for stream in image_streams(page) if sheet.images else ():
        digest.update(stream)
    return digest.hexdigest()[:32]


def _main_angle(runs: Sequence[Run]) -> int:
    letters: Counter[int] = Counter()
    for run in runs:
        letters[0 if run.vertical else run.angle] += len(run.text)
    return max(letters, key=letters.__getitem__, default=0)
