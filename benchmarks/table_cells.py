"""How many tables the reader gets exactly right, among those that it doubts and those that it does not.

python -m benchmarks.table_cells SET
SET holds pdfs/ and truth/*.md. A table is exact if each filled cell has its true neighbours to the right and
below, as in the ICDAR 2013 competition. Doubt is a page's, so a true table counts as doubted if the page that
holds most of its text is.
"""

import argparse
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

import pypdfium2 as pdfium
from rapidfuzz import fuzz

from benchmarks.verified_pages import is_held_out, letters
from pagereader.blocks import Cell
from pagereader.evidence import PageRef
from pagereader.gather import gather
from pagereader.markdown.tables import cells_of, find_tables


def neighbours(cells: Sequence[Cell]) -> Counter[tuple[int, str, str]]:
    texts = [letters(cell.text) for cell in cells]
    places = [
        ((row, column), number)
        for number, cell in enumerate(cells)
        for row in range(cell.row, cell.row + cell.rows)
        for column in range(cell.column, cell.column + cell.columns)
        if texts[number]
    ]
    pairs = {
        (axis, one[2], other[2])
        for axis in (0, 1)
        for one, other in pairwise(sorted((place[axis], place[1 - axis], cell) for place, cell in places))
        if one[0] == other[0] and one[2] != other[2]
    }
    return Counter((axis, texts[one], texts[other]) for axis, one, other in pairs)


def count_tables(pdf: Path, truth: str) -> Counter[str]:
    with pdfium.PdfDocument(pdf) as document:
        pages = [gather(PageRef(str(pdf), number + 1)) for number in range(len(document))]
    found = [neighbours(block.cells) for page in pages for block in page.blocks if block.kind == "table"]
    texts = [letters(" ".join(block.text for block in page.blocks)) for page in pages]
    counts = Counter[str]()
    for table in find_tables(truth):
        cells = cells_of(truth, table)
        wanted = letters(" ".join(cell.text for cell in cells))
        page = pages[max(range(len(pages)), key=lambda at: fuzz.partial_ratio(wanted[:300], texts[at]))]
        is_exact, is_sure = neighbours(cells) in found, not page.all_doubts
        counts.update(tables=1, exact=is_exact, sure=is_sure, sure_and_exact=is_sure and is_exact)
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("set", type=Path)
    folder = parser.parse_args().set
    totals = {name: Counter[str]() for name in ("Tuning", "Held out", "All")}
    for pdf in sorted((folder / "pdfs").glob("*.pdf")):
        truth = (folder / "truth" / f"{pdf.stem}.md").read_text(encoding="utf-8")
        counts = count_tables(pdf, truth) if find_tables(truth) else Counter[str]()
        for name in ("Held out" if is_held_out(pdf) else "Tuning", "All"):
            totals[name].update(counts)
    print("| Files | Tables | Exact | On pages with no doubt | Exact among those |\n|---|---|---|---|---|")
    for name, total in totals.items():
        exact = f"{total['exact']} ({total['exact'] / max(total['tables'], 1):.0%})"
        precise = f"{total['sure_and_exact']} ({total['sure_and_exact'] / max(total['sure'], 1):.0%})"
        print(f"| {name} | {total['tables']} | {exact} | {total['sure']} | {precise} |")


if __name__ == "__main__":
    main()
