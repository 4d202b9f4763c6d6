"""pagemend beside the converters that need no GPU: pages a second, memory, and with --score quality.

python -m benchmarks.side_by_side FOLDER...       the born-digital documents in these folders
python -m benchmarks.side_by_side --score SET     every PDF of a test set
"""

import argparse
import shutil
import tempfile
from pathlib import Path

import pypdfium2 as pdfium
from tabulate import tabulate

from benchmarks.measuring import PAGEMEND, Measured, measure
from benchmarks.peers import peer_python
from pagemend.evaluation.bench import run_set, summarise
from pagereader.errors import UnreadableError
from pagereader.evidence import PageRef
from pagereader.gather import gather
from pagereader.intake import inspect_file
from tests.support.pdfs import write_pdf

PEERS = ("pymupdf4llm", "mineru", "liteparse")


def convert(tool: str, source: Path, out: Path) -> Measured:
    if tool == "pagemend":
        return measure([PAGEMEND, "convert", source, "--out", out, "--set", "mineru_tier=flash"])
    script = Path(__file__).with_name("peer_convert.py")
    return measure([peer_python(tool), "-P", script, tool, source, out / "markdown"])


def is_born_digital(pdf: Path) -> bool:
    """Every page's text is in a sound text layer, so that all the converters have the same job."""
    try:
        pages = (gather(PageRef(str(pdf), n + 1)) for n in range(inspect_file(str(pdf), []).pages))
        return all(page.blank or (page.layer == "trusted" and not page.unread) for page in pages)
    except UnreadableError:
        return False


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--score", action="store_true")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        source = arguments.folders[0] / "pdfs" if arguments.score else scratch / "source"
        if not arguments.score:
            source.mkdir()
            found = sorted(pdf for folder in arguments.folders for pdf in folder.rglob("*.pdf"))
            for number, pdf in enumerate(filter(is_born_digital, found)):
                shutil.copyfile(pdf, source / f"{number}.pdf")
        counts = [len(pdfium.PdfDocument(pdf)) for pdf in source.rglob("*.pdf")]
        one_page = write_pdf(scratch / "one/page.pdf", [1]).parent
        rows = []
        for tool in ("pagemend", *PEERS):
            start_up = min(convert(tool, one_page, scratch / f"{tool}-{turn}") for turn in range(3))
            whole = convert(tool, source, scratch / tool)
            rate = sum(counts) / (whole.seconds - start_up.seconds)
            row = {
                "converter": tool,
                "start-up s": start_up.seconds,
                "pages/s": rate,
                "pagemend's lead": (rows[0]["pages/s"] if rows else rate) / rate,
                "CPU ms a page": 1000 * (whole.cpu_seconds - start_up.cpu_seconds) / sum(counts),
                "peak MB": whole.peak_megabytes,
            }
            if arguments.score:
                row |= summarise(run_set(arguments.folders[0], scratch / tool / "markdown")).categories
            rows.append(row)
    print(f"{len(counts)} documents, {sum(counts)} pages")
    print(tabulate(rows, "keys", "github", floatfmt=".1f"))


if __name__ == "__main__":
    main()
