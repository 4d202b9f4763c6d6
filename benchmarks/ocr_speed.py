"""`pagemend convert` beside rapidocr's defaults on scans: pages a second, memory and score.

python -m benchmarks.ocr_speed SET [--pages N]
SET is in olmOCR-Bench's format. A seeded sample is taken of its one-page PDFs that have no text layer.
"""

import argparse
import random
import shutil
import sys
import tempfile
from pathlib import Path

import pypdfium2 as pdfium
from tabulate import tabulate

from benchmarks.measuring import PAGEMEND, measure
from pagemend.evaluation.bench import pdfs_of, run_set

# Its defaults shrink a picture to 2,000 pixels, so that is the size at which it is given pages.
RAPIDOCR = """
import os, pathlib, sys
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
import pypdfium2
from rapidocr import RapidOCR

source, out, engine = pathlib.Path(sys.argv[1]), pathlib.Path(sys.argv[2]), RapidOCR()
for pdf in sorted(source.rglob("*.pdf")):
    page = pypdfium2.PdfDocument(pdf)[0]
    lines = engine(page.render(1999.9 / max(page.get_size())).to_pil()).txts or []
    target = out / "markdown" / pdf.relative_to(source).with_suffix(".md")
    target.parent.mkdir(parents=True, exist_ok=True)
    target.write_text("\\n".join(lines), encoding="utf-8")
"""


def is_scan(pdf: Path) -> bool:
    with pdfium.PdfDocument(pdf) as document:
        return len(document) == 1 and not document[0].get_textpage().count_chars()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("set", type=Path)
    parser.add_argument("--pages", type=int, default=28)
    arguments = parser.parse_args()
    pdfs = pdfs_of(arguments.set)
    scans = [pdf.relative_to(pdfs).as_posix() for pdf in sorted(pdfs.rglob("*.pdf")) if is_scan(pdf)]
    chosen = set(random.Random(0).sample(scans, min(arguments.pages, len(scans))))

    with tempfile.TemporaryDirectory() as name:
        source = Path(name) / "source"
        for scan in chosen:
            (source / scan).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(pdfs / scan, source / scan)
        commands = {
            "rapidocr": [sys.executable, "-c", RAPIDOCR, source],
            "pagemend": [PAGEMEND, "convert", source, "--set", "mineru_tier=off", "--out"],
        }
        rows = []
        for tool, command in commands.items():
            measured = measure([*command, Path(name) / tool])
            results = run_set(arguments.set, Path(name) / tool / "markdown", keep=chosen.__contains__)
            score = 100 * sum(bool(result.passed) for result in results) / len(results)
            rows.append(
                (
                    tool,
                    len(chosen) / measured.seconds,
                    measured.cpu_seconds / len(chosen),
                    measured.peak_megabytes,
                    score,
                )
            )
    print(f"{len(chosen)} of {len(scans)} scans, {len(results)} tests; start-up is included")
    print(
        tabulate(rows, ["converter", "pages/s", "CPU s a page", "peak MB", "score"], "github", floatfmt=".2f")
    )
    print(f"pagemend is {rows[1][1] / rows[0][1]:.2f} times as fast")


if __name__ == "__main__":
    main()
