"""`pagemend read`."""

import argparse
import itertools
import logging
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from pagemend.page_pool import shared_pool

_RANGE = re.compile(r"\s*(\d{1,9})\s*(?:-\s*(\d{1,9})\s*)?")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", metavar="FILE", help="a PDF or a picture; - reads it from stdin")
    add("--pages", type=_pages, metavar="LIST", help="such as 2-5 or 1,4-6 (default: all)")
    add(
        "--server",
        metavar="URL",
        help="a VLM for the hard pages, as a base URL ending in /v1. Key: PAGEMEND_API_KEY",
    )
    add("--model", metavar="NAME", help="the model to ask for (default: the server's)")
    add("--keep-furniture", action="store_true", help="keep running headers, footers and page numbers")
    add("--json", action="store_true", help="print a JSON line a block, those left out included")


def _pages(text: str) -> Iterator[int]:
    found = [_RANGE.fullmatch(part) for part in text.split(",")]
    ranges = [range(int(each[1]), int(each[2] or each[1]) + 1) for each in found if each]
    if len(ranges) < len(found) or not all(ranges):
        raise argparse.ArgumentTypeError(f"{text!r} is not a list of pages such as 2-5 or 1,4-6")
    return itertools.chain(*ranges)


def run(arguments: argparse.Namespace) -> int:
    shared_pool()  # Its worker loads on another core, while the rest is imported here.
    import msgspec

    import pagemend
    from pagemend.progress import printable

    pdf = sys.stdin.buffer.read() if arguments.file == "-" else Path(arguments.file)
    document = pagemend.read(
        pdf, arguments.pages, arguments.server, model=arguments.model, keep_furniture=arguments.keep_furniture
    )
    names = ("kind", "text", "page", "box", "section", "engine", "left_out")
    blocks = (
        {name: getattr(block, name) for name in names}
        | {"status": page.status}
        | ({"rows": block.rows} if block.cells else {})
        for page in document.pages
        for block in page.blocks
    )
    sys.stdout.buffer.write(
        msgspec.json.Encoder().encode_lines(blocks) if arguments.json else document.markdown.encode()
    )
    sys.stdout.flush()
    failed = [page for page in document.pages if page.status == "failed"]
    for page in failed:
        logging.getLogger("pagemend").warning("Page %d failed: %s", page.number, printable(str(page.reason)))
    return 3 if failed else 0
