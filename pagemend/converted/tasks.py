"""What the pass runs in worker processes."""

from collections.abc import Mapping, Sequence

from pagereader.errors import UnreadableError
from pagereader.packing import pack, unpack
from pagereader.reader import write_markdown
from pagereader.running_text import find_running_text
from repair.documents.fit import Fit, fit
from repair.documents.printed import PrintedPage
from repair.documents.records import Part
from repair.documents.recovery import recover_parts

Packed = Mapping[int, bytes | None]
"""Each page's evidence, or None for a page that cannot be read."""


def open_pdf(file: str, passwords: Sequence[str], spare_name: str) -> tuple[str, int, str | None]:
    """The file to read, its page count and its password. A picture becomes a PDF under the spare name."""
    from pagereader.intake import inspect_file, picture_to_pdf

    try:
        opened = inspect_file(file, passwords)
    except OSError as error:
        raise UnreadableError(str(error.strerror)) from error
    if opened.kind == "image":
        picture_to_pdf(file, opened.pages, spare_name)
        file = spare_name
    return file, opened.pages, opened.password


def mark_running_text(packed: Packed) -> Packed:
    """The pages with headers or footers that only the other pages reveal, which a mend must not bring in."""
    pages = {number: unpack(evidence) for number, evidence in sorted(packed.items()) if evidence}
    edges = [write_markdown(page.blocks, page.height, keep_furniture=False).edges for page in pages.values()]
    marked = {}
    for (number, page), running in zip(pages.items(), find_running_text(edges), strict=True):
        for block in page.blocks:
            if block.markdown in running:
                block.role = "furniture"
        if running:
            marked[number] = pack(page)
    return marked


def measure_fit(text: str, packed: Packed, recognised: Mapping[int, str]) -> Fit:
    return fit(text, _printed(packed, recognised))


def divide(text: str, packed: Packed, recognised: Mapping[int, str]) -> list[Part]:
    return recover_parts(text, _printed(packed, recognised))


def _printed(packed: Packed, recognised: Mapping[int, str]) -> list[PrintedPage]:
    return [
        PrintedPage(number, unpack(evidence) if evidence else None, recognised.get(number, ""))
        for number, evidence in packed.items()
    ]
