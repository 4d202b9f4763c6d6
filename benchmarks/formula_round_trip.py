"""Typesets random formulas with several programs, reads them back, and counts those with the same tree.

python -m benchmarks.formula_round_trip FOLDER [--seeds 0 1 2] [--producers pdflatex typst ...]

FOLDER keeps the PDFs for the next run. The DOCX for LibreOffice is made with libraries that come with MinerU.
"""

import argparse
import random
import re
import subprocess
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import docx
import pypdfium2 as pdfium
from latex2mathml.converter import convert as to_mathml
from mathml2omml import convert as to_omml

from pagereader.evidence import PageRef
from pagereader.gather import gather
from pagereader.math.parsing import parse_latex

BEFORE, AFTER = (
    "The same argument shows that the quantity",
    "is bounded on every compact subset of the domain.",
)
OFFICE = "http://schemas.openxmlformats.org/"
# The converter's roots and hats are not those that Word writes.
NO_DEGREE = '<m:radPr><m:degHide m:val="1"/></m:radPr><m:deg/>'
OVER_HAT = re.compile(r"<m:limUpp>(<m:e>.*?</m:e>)<m:lim>.*?</m:lim></m:limUpp>")
LETTERS = [(letter, letter) for letter in "abcknxyzAFT2357"] + [
    (f"\\{name} ", name) for name in ("alpha", "beta", "lambda", "mu", "pi", "omega")
]
SIGNS = [("+", "+"), ("-", "-"), (r"\times ", "times"), (r"\pm ", "plus.minus")]
RELATIONS = [("=", "="), (r"\leq ", "<="), (r"\neq ", "!="), (r"\to ", "->")]
# Their slots, and the term in LaTeX and in Typst. L is a letter and E an expression.
TERMS = [
    ("LL", "{}{}", "{} {}"),
    ("LE", "{}^{{{}}}", "{}^({})"),
    ("LL", "{}_{{{}}}", "{}_({})"),
    ("LLL", "{}_{{{}}}^{{{}}}", "{}_({})^({})"),
    ("EE", r"\frac{{{}}}{{{}}}", "frac({}, {})"),
    ("E", r"\sqrt{{{}}}", "sqrt({})"),
    ("E", r"\left({}\right)", "lr(({}))"),
    ("L", r"\hat{{{}}}", "hat({})"),
    ("L", r"\sin {}", "sin {}"),
    ("LE", r"\sum_{{i=1}}^{{{}}}{}", "sum_(i=1)^({}) {}"),
    ("LLE", r"\int_{{{}}}^{{{}}}{}", "integral_({})^({}) {}"),
]
MATRIX = ("LLLL", r"\begin{{pmatrix}}{}&{}\\{}&{}\end{{pmatrix}}", "mat({}, {}; {}, {})")


class Source(NamedTuple):
    latex: str
    typst: str
    is_display: bool = False


def expression(chance: random.Random, depth: int, is_display: bool = False) -> Source:
    def term() -> tuple[str, str]:
        if not depth:
            return chance.choice(LETTERS)
        slots, latex, typst = chance.choice(TERMS + [MATRIX] * is_display)
        parts = [chance.choice(LETTERS) if slot == "L" else expression(chance, depth - 1) for slot in slots]
        return latex.format(*(part[0] for part in parts)), typst.format(*(part[1] for part in parts))

    pieces = [term(), chance.choice(SIGNS), term()][: chance.choice((1, 3))]
    return Source("".join(piece[0] for piece in pieces), " ".join(piece[1] for piece in pieces))


def formulas(seed: int, count: int = 20) -> list[Source]:
    chance, found = random.Random(seed), []
    for number in range(count):
        is_display = number % 2 == 1
        left, right = (expression(chance, depth, is_display) for depth in (1, 1 + is_display))
        relation = chance.choice(RELATIONS)
        typst = f"{left.typst} {relation[1]} {right.typst}"
        found.append(Source(left.latex + relation[0] + right.latex, typst, is_display))
    return found


def prose(sources: list[Source], write: Callable[[Source], str], paragraph: str = "{}\n\n") -> str:
    return "".join(paragraph.format(f"{BEFORE} {write(source)} {AFTER}") for source in sources)


def mathml(source: Source) -> str:
    return to_mathml(source.latex, display="block" if source.is_display else "inline")


def as_latex(sources: list[Source]) -> str:
    body = prose(sources, lambda each: (r"\[{}\]" if each.is_display else "${}$").format(each.latex))
    return rf"\documentclass{{article}}\usepackage{{amsmath}}\begin{{document}}{body}\end{{document}}"


def as_typst(sources: list[Source]) -> str:
    return prose(sources, lambda each: ("$ {} $" if each.is_display else "${}$").format(each.typst))


def as_html(sources: list[Source]) -> str:
    style = "<style>math { font-family: 'Latin Modern Math' }</style>"
    return f'<!DOCTYPE html><meta charset="utf-8">{style}{prose(sources, mathml, "<p>{}</p>")}'


def as_word(sources: list[Source]) -> str:
    def paragraph(source: Source) -> str:
        before, after = (
            f'<w:r><w:t xml:space="preserve">{text}</w:t></w:r>' for text in (f"{BEFORE} ", f" {AFTER}")
        )
        math = to_omml(mathml(source)).replace("<m:rad>", f"<m:rad>{NO_DEGREE}")
        math = OVER_HAT.sub(r"<m:acc>\1</m:acc>", math)
        if source.is_display:
            math = f"</w:p><w:p><m:oMathPara>{math}</m:oMathPara></w:p><w:p>"
        return f"<w:p>{before}{math}{after}</w:p>"

    return (
        f'<w:document xmlns:w="{OFFICE}wordprocessingml/2006/main"'
        f' xmlns:m="{OFFICE}officeDocument/2006/math">'
        f"<w:body>{''.join(map(paragraph, sources))}</w:body></w:document>"
    )


def write_docx(body: str, path: Path) -> None:
    document = docx.Document()
    document.element.body[:] = docx.oxml.parse_xml(body)[0][:]
    document.save(path)


PRODUCERS = {
    "pdflatex": (".tex", as_latex, "pdflatex -interaction=batchmode"),
    "typst": (".typ", as_typst, ""),
    "chromium": (
        ".html",
        as_html,
        "chromium --headless --no-sandbox --no-pdf-header-footer --print-to-pdf={}",
    ),
    "libreoffice": (".docx", as_word, "libreoffice --headless --convert-to pdf"),
}


def printed(sources: list[Source], producer: str, stem: Path) -> Path:
    suffix, write, command = PRODUCERS[producer]
    source, pdf = stem.with_suffix(suffix), stem.with_suffix(".pdf")
    if pdf.exists():
        return pdf
    if suffix == ".docx":
        write_docx(write(sources), source)
    else:
        source.write_text(write(sources), encoding="utf-8")
    if command:
        words = [word.format(pdf) for word in command.split()]
        subprocess.run([*words, source], cwd=stem.parent, check=True, capture_output=True)
    else:
        import typst

        typst.compile(source, output=pdf)
    return pdf


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seeds", nargs="+", type=int, default=[0, 1, 2])
    parser.add_argument("--producers", nargs="+", default=list(PRODUCERS))
    parser.add_argument("--show", action="store_true", help="print the formulas that are wrong or in doubt")
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    for producer in arguments.producers:
        counts: Counter[str] = Counter()
        for seed in arguments.seeds:
            sources = formulas(seed)
            pdf = printed(sources, producer, arguments.folder.resolve() / f"{producer}-{seed}")
            truth = {parse_latex(source.latex) for source in sources}
            counts["formulas"] += len(truth)
            for number in range(1, len(pdfium.PdfDocument(pdf)) + 1):
                page = gather(PageRef(str(pdf), number))
                for formula in page.formulas:
                    is_right = formula.is_sure and parse_latex(formula.latex) in truth
                    verdict = "right" if is_right else "sure and wrong" if formula.is_sure else "doubted"
                    counts[verdict] += 1
                    counts["wrong on a page with no doubt"] += not (is_right or page.all_doubts)
                    if arguments.show and not is_right:
                        print(pdf.name, verdict, formula.latex)
        print(producer, dict(counts))


if __name__ == "__main__":
    main()
