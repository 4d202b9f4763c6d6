"""The images and text objects of a page, those inside form XObjects included."""

import ctypes
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as pdfium_raw

from pagereader.text_layer import bulk
from pagereader.text_layer.bulk import Handle, Ints


def _objects(page: pdfium.PdfPage, wanted: int) -> Iterator[Handle]:
    parents = [("FPDFPage_GetObject", bulk.handle_of(page.raw), pdfium_raw.FPDFPage_CountObjects(page))]
    while parents:
        getter, parent, count = parents.pop()
        items = bulk.values(getter, parent, map(ctypes.c_ulong, range(count)), Handle)
        for item, kind in zip(items, bulk.values("FPDFPageObj_GetType", None, items), strict=True):
            if kind == wanted:
                yield item
            elif kind == pdfium_raw.FPDF_PAGEOBJ_FORM:
                parents.append(
                    ("FPDFFormObj_GetObject", item, bulk.function("FPDFFormObj_CountObjects")(item))
                )


def image_streams(page: pdfium.PdfPage) -> Iterator[memoryview]:
    """The bytes of each image as the file holds them."""
    read = bulk.function("FPDFImageObj_GetImageDataRaw", ctypes.c_ulong)
    for image in _objects(page, pdfium_raw.FPDF_PAGEOBJ_IMAGE):
        size = read(image, None, ctypes.c_ulong(0))
        stream = ctypes.create_string_buffer(size)
        read(image, stream, ctypes.c_ulong(size))
        yield memoryview(stream)


def pixel_count(page: pdfium.PdfPage) -> int:
    """How many pixels the largest image has."""
    width, height, most = ctypes.c_uint(), ctypes.c_uint(), 0
    for image in _objects(page, pdfium_raw.FPDF_PAGEOBJ_IMAGE):
        bulk.function("FPDFImageObj_GetImagePixelSize")(image, ctypes.byref(width), ctypes.byref(height))
        most = max(most, width.value * height.value)
    return most


def text_objects(page: pdfium.PdfPage) -> Ints:
    return np.array([item.value for item in _objects(page, pdfium_raw.FPDF_PAGEOBJ_TEXT)], np.int64)


@contextmanager
def switched_off(addresses: Ints) -> Iterator[None]:
    objects = bulk.handles(addresses)
    set_active = bulk.function("FPDFPageObj_SetIsActive")
    for item in objects:
        set_active(item, 0)
    try:
        yield
    finally:
        for item in objects:
            set_active(item, 1)
