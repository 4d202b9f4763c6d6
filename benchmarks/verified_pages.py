"""How many pages are `verified` with no VLM, and how many of those are wrong all the same.

python -m benchmarks.verified_pages SET [--only GLOB]
SET is DP-Bench as opendataloader-bench packs it: one-page files in pdfs/, truth/*.md and elements.json.
A page is wrong if it lacks a line of a paragraph, heading, list, caption or footnote, has a table where the
truth has none, or has a true table under 0.7 TEDS (Zhong et al., 2019).
"""

import argparse
import hashlib
import json
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path

from apted import APTED, Config
from rapidfuzz import fuzz
from rapidfuzz.distance import Levenshtein

import pagemend
from pagereader.blocks import Block, Cell
from pagereader.markdown.tables import cells_of, find_tables
from pagereader.math.parsing import LatexError, parse_latex
from pagereader.math.tree import leaves

CONTENT = ("Paragraph", "Heading1", "List", "Caption", "Footnote")
MIN_TEDS = 0.7
MIN_LIKENESS = 80  # Percent. The truth was typed from pictures, and has slips of its own.
MIN_LETTERS = 4
INLINE_FORMULA = re.compile(r"\\\((.+?)\\\)")
MARKUP = re.compile(r"</?\w[^<>]*>|\]\([^()]*\)|&\w+;")


@dataclass
class Node:
    kind: object
    text: str = ""
    children: list["Node"] = field(default_factory=list)

    def size(self) -> int:
        return 1 + sum(child.size() for child in self.children)


class Costs(Config):
    def rename(self, one: Node, other: Node) -> float:
        return Levenshtein.normalized_distance(one.text, other.text) if one.kind == other.kind else 1


def as_signs(formula: re.Match[str]) -> str:
    try:
        return "".join(symbol.text for _, symbol in leaves(parse_latex(formula[1])))
    except LatexError:
        return formula[1]


def letters(text: str) -> str:
    text = INLINE_FORMULA.sub(as_signs, MARKUP.sub("", text))
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text).lower()))


def tree_of(cells: Sequence[Cell]) -> Node:
    rows = [
        [Node((cell.rows, cell.columns), letters(cell.text)) for cell in row]
        for _, row in groupby(cells, lambda cell: cell.row)
    ]
    return Node("table", children=[Node("row", "", row) for row in rows if any(cell.text for cell in row)])


def teds(one: Sequence[Cell], other: Sequence[Cell]) -> float:
    trees = tree_of(one), tree_of(other)
    return 1 - APTED(*trees, Costs()).compute_edit_distance() / max(tree.size() for tree in trees)


def faults(blocks: Sequence[Block], elements: list[dict], truth: str, size: Sequence[float]) -> Iterator[str]:
    written = letters(" ".join(f"{block.marker} {block.text}" for block in blocks))
    for element in (each for each in elements if each["category"] in CONTENT):
        for line in element["text"].split("\n"):
            wanted = letters(line)
            if len(wanted) >= MIN_LETTERS and fuzz.partial_ratio(wanted, written) < MIN_LIKENESS:
                yield f"lacks {element['category']} {line[:60]!r}"
                break
    tables = [block for block in blocks if block.kind == "table"]
    places = [each["box"] for each in elements if each["category"] == "Table"]
    for table in tables:
        x, y = ((table.box[axis] + table.box[axis + 2]) / 2 / size[axis] for axis in (0, 1))
        if not any(left < x < right and top < y < bottom for left, top, right, bottom in places):
            yield f"has a false table {table.text[:60]!r}"
    for true_table in find_tables(truth):
        best = max((teds(cells_of(truth, true_table), table.cells) for table in tables), default=0)
        if best < MIN_TEDS:
            yield f"has a table of {best:.2f} TEDS"


def is_held_out(pdf: Path) -> bool:
    return int(hashlib.sha256(pdf.name.encode()).hexdigest(), 16) % 3 == 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("set", type=Path)
    parser.add_argument("--only", default="*.pdf", metavar="GLOB")
    parser.add_argument("--show-held-out", action="store_true", help="name the faults of held-out pages too")
    arguments = parser.parse_args()
    elements = json.loads((arguments.set / "elements.json").read_text(encoding="utf-8"))
    counts = {name: Counter[str]() for name in ("Tuning", "Held out", "All")}
    reasons = Counter[str]()
    for pdf in sorted((arguments.set / "pdfs").glob(arguments.only)):
        document = pagemend.read(pdf)
        page, truth = document.pages[0], (arguments.set / "truth" / f"{pdf.stem}.md").read_text("utf-8")
        is_verified = page.status == "verified"
        found = is_verified and list(faults(document.blocks, elements[pdf.name], truth, page.result.size))
        if found and (arguments.show_held_out or not is_held_out(pdf)):
            print(f"{pdf.name}: {'; '.join(found)}")
        reasons.update(page.reason.split("; ") if page.reason else [])
        for name in ("Held out" if is_held_out(pdf) else "Tuning", "All"):
            counts[name].update(pages=1, verified=is_verified, wrong=bool(found))
    print("\n| Files | Pages | Verified | Wrong among those |\n|---|---|---|---|")
    for name, count in counts.items():
        pages, verified, wrong = count["pages"], count["verified"], count["wrong"]
        shares = f"{verified} ({verified / max(pages, 1):.0%}) | {wrong} ({wrong / max(verified, 1):.1%})"
        print(f"| {name} | {pages} | {shares} |")
    for reason, number in reasons.most_common():
        print(f"{number:4} not verified because {reason}")


if __name__ == "__main__":
    main()
