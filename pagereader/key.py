"""A page's key: a hash of what the PDF draws, with nothing in it that pagemend has read or judged.

It goes by the outcome and not by the file's objects, which each new save reshuffles. Changing it makes an
edited file pay again for its unchanged pages.
"""

import hashlib

import pypdfium2 as pdfium

from pagereader.page_objects import image_streams
from pagereader.pixels import Picture


def page_key(page: pdfium.PdfPage, text_page: pdfium.PdfTextPage, glance: Picture) -> str:
    digest = hashlib.sha256(repr(page.get_size()).encode())
    digest.update(text_page.get_text_range(errors="replace").encode())
    digest.update(glance.pixels.data)  # It tells glyphs apart where their codes do not.
    for stream in image_streams(page):
        digest.update(stream)
    return digest.hexdigest()[:32]
