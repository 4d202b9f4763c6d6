"""pagemend beside the converters that need no GPU: speed, memory and quality, a table for each set.

python -m benchmarks.side_by_side SET...
A set holds pdfs/, and for quality either truth/*.md or tests in olmOCR-Bench's format.
"""

import argparse
import functools
import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path

import pypdfium2 as pdfium
from tabulate import tabulate

from benchmarks.measuring import PAGEMEND, Measured, measure
from benchmarks.peers import peer_python
from benchmarks.truth import score_against_truth
from pagemend.evaluation.bench import run_set, summarise
from pagereader.errors import UnreadableError
from pagereader.evidence import PageRef
from pagereader.gather import gather
from pagereader.intake import inspect_file
from tests.support.pdfs import write_pdf

QUICK_PEERS = ("liteparse", "pdf-inspector")
PEERS = (*QUICK_PEERS, "pymupdf4llm", "mineru")
RUNS, LONG_RUN_SECONDS = 3, 15  # A short job is timed by its best run, since start-up varies.


def convert(tool: str, source: Path, out: Path) -> Measured:
    shutil.rmtree(out, ignore_errors=True)
    if tool == "pagemend":
        return measure([PAGEMEND, "convert", source, "--out", out, "--set", "mineru_tier=flash"])
    script = Path(__file__).with_name("peer_convert.py")
    return measure([peer_python(tool), "-P", script, tool, source, out / "markdown"])


def best_run(tool: str, source: Path, out: Path) -> Measured:
    first = convert(tool, source, out)
    more = RUNS - 1 if first.seconds < LONG_RUN_SECONDS else 0
    return min([first, *(convert(tool, source, out) for _ in range(more))])


@functools.cache
def start_up(tool: str) -> Measured:
    with tempfile.TemporaryDirectory() as scratch:
        return best_run(tool, write_pdf(Path(scratch, "one/page.pdf"), [1]).parent, Path(scratch, "out"))


def needs_no_ocr(pdf: Path) -> bool:
    """Every page's text is in a sound text layer, so that all the converters have the same job."""
    try:
        pages = (gather(PageRef(str(pdf), n + 1)) for n in range(inspect_file(str(pdf), []).pages))
        return all(page.blank or (page.layer == "trusted" and not page.unread) for page in pages)
    except UnreadableError:
        return False


def quality(test_set: Path, markdown: Path) -> dict[str, float]:
    if (test_set / "truth").is_dir():
        return score_against_truth(test_set / "truth", markdown)
    if any(file for file in test_set.glob("*.jsonl") if "dolma" not in file.name):
        return dict(summarise(run_set(test_set, markdown)).categories)
    return {}


def compare(title: str, source: Path, peers: Sequence[str], test_set: Path | None = None) -> None:
    counts = [len(pdfium.PdfDocument(pdf)) for pdf in source.rglob("*.pdf")]
    rows: list[dict[str, float]] = []
    for tool in ("pagemend", *peers):
        with tempfile.TemporaryDirectory() as scratch:
            out = Path(scratch, "out")
            idle, whole = start_up(tool), best_run(tool, source, out)
            rate = sum(counts) / (whole.seconds - idle.seconds)
            rows.append(
                {
                    "start-up s": idle.seconds,
                    "pages/s": rate,
                    "pagemend's ratio": (rows[0]["pages/s"] if rows else rate) / rate,
                    "CPU ms a page": 1000 * (whole.cpu_seconds - idle.cpu_seconds) / sum(counts),
                    "peak MB": whole.peak_megabytes,
                    "files given up": len(counts) - len(list(Path(out, "markdown").rglob("*.md"))),
                    **(quality(test_set, out / "markdown") if test_set else {}),
                }
            )
    print(f"\n{title}: {len(counts)} documents, {sum(counts)} pages")
    print(tabulate(rows, "keys", "github", floatfmt=".2f", showindex=("pagemend", *peers)), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("sets", nargs="+", type=Path)
    for test_set in parser.parse_args().sets:
        compare(test_set.name, test_set / "pdfs", PEERS, test_set)
        with tempfile.TemporaryDirectory() as plain:
            for number, pdf in enumerate(filter(needs_no_ocr, sorted(test_set.rglob("*.pdf")))):
                shutil.copyfile(pdf, Path(plain, f"{number}.pdf"))
            if any(Path(plain).iterdir()):
                compare(f"{test_set.name} that need no OCR", Path(plain), QUICK_PEERS)


if __name__ == "__main__":
    main()
