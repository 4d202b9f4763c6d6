"""`pagemend convert` on scans: CPU seconds a page, memory, and the share of characters that are wrong.

python -m benchmarks.ocr_speed FOLDER [GLOB] [--rapidocr]
FOLDER holds pdfs/NAME.pdf, one scanned page each, and truth/NAME.txt. GLOB is eng-* unless given.
Each part of a NAME before its first `_` makes a row. `--rapidocr` adds rows for that tool's defaults.
"""

import argparse
import itertools
import resource
import shutil
import sys
import tempfile
import unicodedata
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein
from tabulate import tabulate

import pagemend
from benchmarks.measuring import PAGEMEND, measure
from pagereader.markdown.tables import flatten

# Its defaults shrink a picture to 2,000 pixels, so that is the size at which it is given pages.
RAPIDOCR = """
import os, pathlib, sys
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
import pypdfium2
from rapidocr import RapidOCR

source, out, engine = pathlib.Path(sys.argv[1]), pathlib.Path(sys.argv[2]), RapidOCR()
out.mkdir()
for pdf in sorted(source.glob("*.pdf")):
    page = pypdfium2.PdfDocument(pdf)[0]
    lines = engine(page.render(1999.9 / max(page.get_size())).to_pil()).txts or []
    (out / f"{pdf.name}.txt").write_text("\\n".join(lines), encoding="utf-8")
"""
SETTINGS = ("--set", "mineru_tier=off", "--set", "keep_furniture=true")  # The transcriptions have headers.
HEADER = ("scans", "converter", "pages", "failed", "CPU s a page", "peak MB", "% wrong")


class Converter(NamedTuple):
    name: str
    command: Callable[[Path, Path], Sequence[object]]
    """From the folder of PDFs and the one for its output."""
    page: Callable[[Path, str], tuple[str, bool]]
    """From that output and a PDF's name: its text, and whether it failed."""


def _published_page(out: Path, name: str) -> tuple[str, bool]:
    (page,) = pagemend.Workspace(out).document(name).pages
    return flatten(page.markdown).replace("\\", ""), page.status == "failed"


OURS = Converter(
    "pagemend", lambda source, out: [PAGEMEND, "convert", source, "--out", out, *SETTINGS], _published_page
)
PEER = Converter(
    "rapidocr",
    lambda source, out: [sys.executable, "-c", RAPIDOCR, source, out],
    lambda out, name: ((out / f"{name}.txt").read_text(encoding="utf-8"), False),
)


def _plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).split())


def _cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def run(converter: Converter, pdfs: Sequence[Path]) -> tuple[object, ...]:
    with tempfile.TemporaryDirectory() as folder:
        source, out = Path(folder, "source"), Path(folder, "out")
        source.mkdir()
        for pdf in pdfs:
            shutil.copyfile(pdf, source / pdf.name)
        before = _cpu_seconds()
        megabytes = measure(converter.command(source, out)).peak_megabytes
        seconds = _cpu_seconds() - before
        texts, failed = zip(*(converter.page(out, pdf.name) for pdf in pdfs), strict=True)
    truths = [_plain((pdf.parents[1] / "truth" / f"{pdf.stem}.txt").read_text("utf-8")) for pdf in pdfs]
    wrong = sum(map(Levenshtein.distance, map(_plain, texts), truths)) / sum(map(len, truths))
    return converter.name, len(pdfs), sum(failed), seconds / len(pdfs), round(megabytes), 100 * wrong


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("glob", nargs="?", default="eng-*")
    parser.add_argument("--rapidocr", action="store_true")
    arguments = parser.parse_args()
    scans = sorted((arguments.folder / "pdfs").glob(f"{arguments.glob}.pdf"))
    rows = []
    for name, group in itertools.groupby(scans, lambda pdf: pdf.stem.partition("_")[0]):
        pdfs = list(group)
        rows += [(name, *run(converter, pdfs)) for converter in (OURS, PEER)[: 1 + arguments.rapidocr]]
    print(tabulate(rows, HEADER, "github", floatfmt=".2f"))
    print("Start-up is included.")


if __name__ == "__main__":
    main()
