"""The images and text objects of a page, those inside form XObjects included."""

import ctypes
from collections.abc import Iterator
from contextlib import contextmanager

import pypdfium2 as pdfium
import pypdfium2.raw as pdfium_raw

from pagereader.text_layer import bulk
from pagereader.text_layer.bulk import Handle, Ints
from pagereader.text_layer.object_lists import object_lists


def _objects(page: pdfium.PdfPage, kind: int) -> list[Handle]:
    return [item for own in object_lists(page).values() for item in own.of_kind(kind)]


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
    return bulk.addresses(_objects(page, pdfium_raw.FPDF_PAGEOBJ_TEXT))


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
