"""What a page's annotations say about its text. Boxes are in the PDF's own coordinates."""

import ctypes
from dataclasses import dataclass, field
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as pdfium_raw

from pagereader.blocks import Box

SCHEMES = ("http://", "https://", "ftp://", "mailto:")  # Others run programs or open local files.
LONGEST_ADDRESS = 2000
TICKABLE = (pdfium_raw.FPDF_FORMFIELD_CHECKBOX, pdfium_raw.FPDF_FORMFIELD_RADIOBUTTON)
WRITTEN = (pdfium_raw.FPDF_ANNOT_WIDGET, pdfium_raw.FPDF_ANNOT_FREETEXT)
PAINTED = (pdfium_raw.FPDF_ANNOT_SQUARE, pdfium_raw.FPDF_ANNOT_STAMP, pdfium_raw.FPDF_ANNOT_REDACT)
UNSHOWN = pdfium_raw.FPDF_ANNOT_FLAG_HIDDEN | pdfium_raw.FPDF_ANNOT_FLAG_NOVIEW


@dataclass
class Annotations:
    links: list[tuple[Box, str]] = field(default_factory=list)
    jumps: list[Box] = field(default_factory=list)
    """Links with no address, as those to other pages are."""
    checkboxes: list[tuple[Box, bool]] = field(default_factory=list)
    """Radio buttons too, and whether each is ticked."""
    strikeouts: list[Box] = field(default_factory=list)
    covers: list[Box] = field(default_factory=list)
    """Those that may hide what is under them."""
    has_writing: bool = False
    """There are form fields or typed notes, which the text layer lacks until the page is flattened."""


def read_annotations(page: pdfium.PdfPage) -> Annotations:
    found = Annotations()
    for index in range(pdfium_raw.FPDFPage_GetAnnotCount(page)):
        annotation = pdfium_raw.FPDFPage_GetAnnot(page, index)
        kind = pdfium_raw.FPDFAnnot_GetSubtype(annotation)
        found.has_writing |= kind in WRITTEN
        if not pdfium_raw.FPDFAnnot_GetFlags(annotation) & UNSHOWN:
            _note(annotation, kind, page.pdf, found)
        pdfium_raw.FPDFPage_CloseAnnot(annotation)
    return found


def _note(annotation: Any, kind: int, document: pdfium.PdfDocument, found: Annotations) -> None:
    if kind == pdfium_raw.FPDF_ANNOT_LINK:
        if address := _address(annotation, document):
            found.links += [(box, address) for box in _boxes(annotation)]
        else:
            found.jumps += _boxes(annotation)
    elif kind == pdfium_raw.FPDF_ANNOT_STRIKEOUT:
        found.strikeouts += _boxes(annotation)
    elif kind in PAINTED:
        found.covers += _boxes(annotation)
    elif (
        kind == pdfium_raw.FPDF_ANNOT_WIDGET
        and document.formenv
        and pdfium_raw.FPDFAnnot_GetFormFieldType(document.formenv, annotation) in TICKABLE
    ):
        is_ticked = bool(pdfium_raw.FPDFAnnot_IsChecked(document.formenv, annotation))
        found.checkboxes.append((_boxes(annotation)[0], is_ticked))


def _address(annotation: Any, document: pdfium.PdfDocument) -> str:
    if not (action := pdfium_raw.FPDFLink_GetAction(pdfium_raw.FPDFAnnot_GetLink(annotation))):
        return ""
    buffer = ctypes.create_string_buffer(LONGEST_ADDRESS)
    pdfium_raw.FPDFAction_GetURIPath(document, action, buffer, len(buffer))
    address = buffer.value.decode(errors="replace").strip()
    return address if address.lower().startswith(SCHEMES) else ""


def _boxes(annotation: Any) -> list[Box]:
    """One for each line that it spans, where it says so."""
    boxes = []
    quad, rect = pdfium_raw.FS_QUADPOINTSF(), pdfium_raw.FS_RECTF()
    for index in range(pdfium_raw.FPDFAnnot_CountAttachmentPoints(annotation)):
        pdfium_raw.FPDFAnnot_GetAttachmentPoints(annotation, index, quad)
        xs, ys = (quad.x1, quad.x2, quad.x3, quad.x4), (quad.y1, quad.y2, quad.y3, quad.y4)
        boxes.append((min(xs), min(ys), max(xs), max(ys)))
    pdfium_raw.FPDFAnnot_GetRect(annotation, rect)
    return boxes or [(rect.left, rect.bottom, rect.right, rect.top)]
