"""CPU milliseconds to gather a page that needs no OCR, beside the share that pdfium takes whatever we do.

python -m benchmarks.page_cost FOLDER...
"""

import argparse
import gc
import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import numpy as np
from tabulate import tabulate

from pagemend.worker_main import ALLOCATIONS_BETWEEN_COLLECTIONS
from pagereader.evidence import PageRef
from pagereader.gather import gather
from pagereader.intake import inspect_file
from pagereader.key import page_key
from pagereader.pdf import open_document
from pagereader.pixels import glance


def costs(pdf: Path) -> Iterator[tuple[float, float]]:
    """For each such page: loading it, its characters and its key alone, and then all of its evidence."""
    with open_document(str(pdf), None) as document:
        for index in range(inspect_file(str(pdf), []).pages):
            started = time.process_time()
            with closing(document[index]) as page, closing(page.get_textpage()) as text_page:
                page_key(page, text_page, glance(page))
            keyed = time.process_time()
            evidence = gather(PageRef(str(pdf), index + 1))
            gc.collect(1)
            if evidence.layer == "trusted" and not evidence.unread:
                yield keyed - started, time.process_time() - keyed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folders", nargs="+", type=Path)
    gc.set_threshold(ALLOCATIONS_BETWEEN_COLLECTIONS)  # As in a worker.
    rows = []
    for folder in parser.parse_args().folders:
        pages = [cost for pdf in sorted(folder.rglob("*.pdf")) for cost in costs(pdf)]
        floor, whole = 1000 * np.array(pages).T
        rows.append([folder.name, len(pages), floor.mean(), whole.mean(), *np.percentile(whole, [50, 99])])
    print(tabulate(rows, ["set", "pages", "pdfium", "mean", "median", "99th"], "github", floatfmt=".1f"))


if __name__ == "__main__":
    main()
