"""Prints seeded documents through four producers, reads them back, and counts the parts that return.

python -m benchmarks.round_trip FOLDER [--seeds 0 1 2] [--producers chromium pdflatex libreoffice typst]
FOLDER keeps the sources and PDFs. Typst comes from PyPI; the other producers must be on PATH.
"""

import argparse
import html
import random
import subprocess
import textwrap
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from pathlib import Path

from msgspec.structs import replace

import pagemend
from pagereader.blocks import Block, Cell

VOCABULARY = """harbour board tide quay silt barge pilot channel winter survey marsh basin crane ferry lock
gate wall dredger mooring beacon cargo ledger season council report measures raises follows covers needs
the a of under beside after every small northern deep public annual"""
WORDS = VOCABULARY.split()
STATEMENTS = ("{0} = {1}({2}, 3)", "{0}[{1}]  = {2} + 1", "print({0}, {1})", "return {0}")
OPENERS = ("if {0} > {1}:", "for {0} in {1}:", "while {0}:")


class Author:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)

    def phrase(self, least: int, most: int) -> str:
        return " ".join(self.random.sample(WORDS, self.random.randint(least, most))).capitalize()

    def paragraph(self) -> Block:
        return Block(
            "paragraph", " ".join(f"{self.phrase(8, 16)}." for _ in range(self.random.randint(2, 6)))
        )

    def items(self, level: int = 0) -> Iterator[Block]:
        is_ordered = self.random.random() < 0.5
        for number in range(1, self.random.randint(3, 5)):
            text = self.phrase(2, self.random.choice([4, 4, 24]))
            yield Block("list_item", text, level=level, marker=f"{number}." if is_ordered else "-")
            if self.random.random() < 0.12:
                yield replace(self.random.choice([self.paragraph, self.code])(), level=level + 1)
            if level < 2 and self.random.random() < 0.25:
                yield from self.items(level + 1)

    def code(self) -> Block:
        lines, depth = [], 0
        for _ in range(self.random.randint(1, 7)):
            opens = depth < 2 and self.random.random() < 0.3
            for form in [self.random.choice(OPENERS)] * opens + [self.random.choice(STATEMENTS)]:
                lines.append("    " * depth + form.format(*self.random.sample(WORDS, 3)))
                depth += form in OPENERS
            lines += [""] * (len(lines) > 1 and self.random.random() < 0.2)
            depth -= depth > 0 and self.random.random() < 0.4
        return Block("code", "\n".join(lines).strip())

    def table(self) -> Block:
        rows, columns = self.random.randint(3, 7), self.random.randint(2, 4)
        cells = [
            Cell(row, column, str(self.random.randint(1, 9999)) if row and column else self.phrase(1, 2))
            for row in range(rows)
            for column in range(columns)
        ]
        return Block("table", "", cells=cells)

    def document(self) -> list[Block]:
        blocks, level = [Block("heading", self.phrase(4, 7), level=1), self.paragraph()], 1
        for _ in range(12):
            level = self.random.randint(2, min(level + 1, 4))
            blocks += [Block("heading", self.phrase(2, 5), level=level), self.paragraph()]
            part = self.random.choice([self.items, lambda: [self.code()], lambda: [self.table()]])
            blocks += [*part(), self.paragraph()]
        return blocks


def with_lists(
    blocks: Sequence[Block], write: Callable[[Block], str], ends: dict[bool, tuple[str, str]]
) -> str:
    """`ends` open and close a list, by whether it is ordered."""
    pieces, closers = [], list[str]()
    for block in [*blocks, Block("paragraph", "")]:
        depth = 0 if block.kind == "heading" else block.level + (block.kind == "list_item")
        while len(closers) > depth:
            pieces.append(closers.pop())
        if len(closers) < depth:
            opening, closing = ends[block.marker != "-"]
            pieces.append(opening)
            closers.append(closing)
        pieces.append(write(block))
    return "\n".join(pieces)


def as_html(blocks: Sequence[Block]) -> str:
    def write(block: Block) -> str:
        if block.cells:
            rows = "".join("<tr><td>" + "<td>".join(row) for row in block.rows)
            return f"<table border=1 cellspacing=0 cellpadding=4>{rows}</table>"
        tag = {"heading": f"h{block.level}", "code": "pre", "list_item": "li"}.get(block.kind, "p")
        return f"<{tag}>{html.escape(block.text)}" + f"</{tag}>" * (tag != "li")

    return "<!doctype html>" + with_lists(blocks, write, {True: ("<ol>", "</ol>"), False: ("<ul>", "</ul>")})


def as_latex(blocks: Sequence[Block]) -> str:
    def write(block: Block) -> str:
        if block.cells:
            rows = "".join(" & ".join(row) + r" \\ \hline " for row in block.rows)
            return rf"\begin{{center}}\begin{{tabular}}{{{'|l' * len(block.rows[0])}|}}\hline {rows}\end{{tabular}}\end{{center}}"  # noqa: E501
        if block.is_title:
            return rf"\title{{{block.text}}}\author{{}}\date{{}}\maketitle"
        if block.kind == "heading":
            return rf"\{'sub' * (block.level - 2)}section*{{{block.text}}}"
        if block.kind == "code":
            return f"\\begin{{verbatim}}\n{block.text}\n\\end{{verbatim}}"
        return rf"\item {block.text}" if block.marker else f"\n{block.text}\n"

    ends = {
        True: (r"\begin{enumerate}", r"\end{enumerate}"),
        False: (r"\begin{itemize}", r"\end{itemize}"),
    }
    return rf"\documentclass{{article}}\begin{{document}}{with_lists(blocks, write, ends)}\end{{document}}"


def as_typst(blocks: Sequence[Block]) -> str:
    def write(block: Block) -> str:
        if block.cells:
            cells = ", ".join(f"[{cell.text}]" for cell in block.cells)
            return f"#table(columns: {len(block.rows[0])}, {cells})\n"
        if block.kind == "list_item":
            return f"{'  ' * block.level}{'-' if block.marker == '-' else '+'} {block.text}"
        if block.kind == "heading":
            return f"\n{'=' * block.level} {block.text}\n"
        text = f"```\n{block.text}\n```" if block.kind == "code" else block.text
        return f"\n{textwrap.indent(text, '  ' * block.level)}\n"

    return "\n".join(map(write, blocks))


def printed(blocks: Sequence[Block], producer: str, stem: Path) -> Path:
    suffix, write = {"pdflatex": (".tex", as_latex), "typst": (".typ", as_typst)}.get(
        producer, (".html", as_html)
    )
    source, pdf = stem.with_suffix(suffix), stem.with_suffix(".pdf")
    source.write_text(write(blocks), encoding="utf-8")
    if producer == "typst":
        import typst

        typst.compile(source, output=pdf)
        return pdf
    command = {
        "chromium": [
            "chromium",
            "--headless",
            "--no-sandbox",
            "--no-pdf-header-footer",
            f"--print-to-pdf={pdf}",
        ],
        "pdflatex": ["pdflatex", "-interaction=batchmode"],
        "libreoffice": ["libreoffice", "--headless", "--writer", "--convert-to", "pdf"],
    }[producer]
    subprocess.run([*command, source], cwd=stem.parent, check=True, capture_output=True)
    return pdf


def parts_of(blocks: Sequence[Block]) -> Counter[tuple[str, int, str]]:
    """A listing that a page's end cut counts as one. A paragraph in an item counts as an item.

    An item's letter, as TeX prints it, is ignored.
    """
    parts: Counter[tuple[str, int, str]] = Counter()
    for (kind, level), own in groupby(blocks, lambda block: (block.kind, block.level)):
        if kind == "code":
            parts[kind, level, "\n".join(block.text for block in own)] += 1
        elif kind == "table":
            parts.update((kind, cell.column, cell.text) for block in own for cell in block.cells)
        elif kind in ("heading", "list_item"):
            parts.update((kind, level, block.text.lstrip("(abcdiv.) ")) for block in own)
        elif kind == "paragraph" and level:
            parts.update(("list_item", level, block.text[:40]) for block in own)
    return parts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seeds", type=int, nargs="+", default=range(5))
    parser.add_argument("--producers", nargs="+", default=["chromium", "pdflatex", "libreoffice", "typst"])
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    print("| Producer | Headings | List items | Listings | Cells |\n|---|---|---|---|---|")
    for producer in arguments.producers:
        outcomes: dict[str, Counter[str]] = defaultdict(Counter)
        for seed in arguments.seeds:
            blocks = Author(seed).document()
            pdf = printed(blocks, producer, arguments.folder.resolve() / f"{producer}-{seed}")
            read = parts_of(pagemend.read(pdf).blocks)
            for part, count in parts_of(blocks).items():
                outcomes[part[0]].update(written=count, read=min(count, read[part]))
        kinds = ("heading", "list_item", "code", "table")
        print(
            f"| {producer} |",
            *(f"{outcomes[kind]['read']} of {outcomes[kind]['written']} |" for kind in kinds),
        )


if __name__ == "__main__":
    main()
