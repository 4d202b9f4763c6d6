"""Gathers a page's evidence."""

import hashlib

from conversion.engine import PageRef
from conversion.evidence import Evidence
from conversion.layout import lay_out
from conversion.pdf import open_page, render
from conversion.text_layer import read_sheet

VERSION = 1
"""Raise it when evidence changes, so that stored evidence is gathered again."""


def gather(ref: PageRef) -> Evidence:
    with open_page(ref) as page:
        sheet = read_sheet(page)
        image = render(page, 600, grey=True)
    blocks, hazards = lay_out(sheet)
    key = hashlib.sha256(image.tobytes() + repr(sheet).encode()).hexdigest()[:32]
    blank = not blocks and image.getextrema() == (255, 255)
    return Evidence(key, sheet.width, sheet.height, "trusted" if blocks else "absent", blank, blocks, hazards)
