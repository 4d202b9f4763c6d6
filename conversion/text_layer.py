"""The text layer as positioned runs."""

import pypdfium2 as pdfium

from conversion.runs import Run, Sheet


def read_sheet(page: pdfium.PdfPage) -> Sheet:
    width, height = page.get_size()
    text_page = page.get_textpage()
    runs, start = [], 0
    for line in text_page.get_text_range().split("\r\n"):
        if line.strip():
            first = text_page.get_charbox(start, loose=True)
            last = text_page.get_charbox(min(start + len(line.rstrip()), text_page.count_chars()) - 1, True)
            runs.append(
                Run(line, (first[0], height - first[3], last[2], height - first[1]), first[3] - first[1])
            )
        start += len(line) + 2
    return Sheet(width, height, runs)
