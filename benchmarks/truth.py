"""Scores any converter's Markdown against true Markdown, by letters and digits alone."""

from collections import Counter
from pathlib import Path
from statistics import mean

from rapidfuzz.distance import Indel

from benchmarks.table_cells import neighbours
from benchmarks.verified_pages import letters
from pagemend.evaluation.bench.text import page_of
from pagereader.blocks import Block
from pagereader.markdown.parsing import parse_markdown


def blocks_of(file: Path) -> list[Block]:
    return [block for block, _ in parse_markdown(page_of(file.read_text("utf-8"), None))]


def score_against_truth(truth: Path, markdown: Path) -> dict[str, float]:
    """In percent. A truth that holds only tables is scored on them alone."""
    texts, headings, tables = [], [], []
    for file in sorted(truth.glob("*.md")):
        both = true, found = blocks_of(file), blocks_of(markdown / file.name)
        grids = [neighbours(block.cells) for block in found if block.cells]
        tables += [neighbours(block.cells) in grids for block in true if block.cells]
        if not all(block.cells for block in true):
            whole = (letters(" ".join(block.text for block in blocks)) for blocks in both)
            texts.append(Indel.normalized_similarity(*whole))
        wanted, given = (Counter(letters(one.text) for one in own if one.kind == "heading") for own in both)
        if wanted:
            headings.append(2 * (wanted & given).total() / (wanted + given).total())
    scores = {"text": texts, "headings F1": headings, "exact tables": tables}
    return {name: 100 * mean(values) for name, values in scores.items() if values}
