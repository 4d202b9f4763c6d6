"""How busy `convert` keeps a server, from its first request to its last answer.

python -m benchmarks.server_use [prose] [tenth] [scans] [--daemon]
The server is scripted: 16 slots, half a second a page. `prose` sends 1,200 generated pages in six batches.
In `tenth`, one page in ten has a formula and goes to the server. `scans` sends pictures of 96 pages.
"""

import argparse
import json
import subprocess
import tempfile
import threading
import time
from pathlib import Path

import pypdfium2 as pdfium
from reportlab.pdfgen.canvas import Canvas

from tests.support.command import EXECUTABLE, free_port, wait_until
from tests.support.pdfs import page_text, write_pdf, write_scan
from tests.support.server import Request, ScriptedServer

SLOTS, PAGE_SECONDS, BATCHES = 16, 0.5, 6
PAGES = {"prose": 1200, "tenth": 1200, "scans": 96}


def write_corpus(folder: Path, kind: str) -> None:
    length = 1 if kind == "scans" else 10
    for first in range(0, PAGES[kind], length):
        file, seeds = folder / f"{first:04}.pdf", range(first, first + length)
        if kind == "scans":
            write_scan(file, [0], dpi=150 + first)  # One text, which the server knows, in distinct pictures.
        elif write_pdf(file, seeds) and kind == "tenth":
            add_formula_page(file, first)


def add_formula_page(file: Path, number: int) -> None:
    canvas = Canvas(str(extra := file.with_suffix(".tmp")))
    canvas.drawString(200, 500, f"y = (a + {number}) / (b - c) + x * (d + e)")
    canvas.save()
    with pdfium.PdfDocument(file.read_bytes()) as document, pdfium.PdfDocument(extra.read_bytes()) as page:
        document.del_page(0)
        document.import_pages(page)
        document.save(file)
    extra.unlink()


def measure(kind: str, daemon: bool) -> str:
    slots, spells = threading.Semaphore(SLOTS), []

    def script(request: Request) -> str | None:
        with slots:
            started = time.monotonic()
            time.sleep(PAGE_SECONDS)
            spells.append((started, time.monotonic()))
        return page_text(0) if kind == "scans" else None

    with tempfile.TemporaryDirectory() as scratch, ScriptedServer(script) as server:
        source, workspace = Path(scratch, "source"), Path(scratch, "workspace")
        write_corpus(source, kind)
        flags = ["--server", server.url, "--set", f"batch_pages={PAGES[kind] // BATCHES}"]
        flags += ["--route", "vlm"] * (kind == "prose") + ["--scan-only"] * daemon
        began = time.monotonic()
        subprocess.run([EXECUTABLE, "convert", source, "--out", workspace, *flags], capture_output=True)
        if daemon:
            with subprocess.Popen([EXECUTABLE, "ui", workspace, "--port", str(free_port())]) as ui:
                wait_until(lambda: len(list(workspace.glob("ledger/completion_rows/*"))) >= BATCHES, 600)
                ui.terminate()
        status = subprocess.run([EXECUTABLE, "status", workspace, "--json"], capture_output=True).stdout
    first, last = min(spells)[0], max(end for _, end in spells)
    busy = sum(end - start for start, end in spells) / SLOTS / (last - first)
    return (
        f"{kind}: {busy:.1%} busy over {last - first:.1f} s; {len(spells)} requests, the first after "
        f"{first - began:.1f} s; pages: {json.loads(status)['pages']}"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kinds", nargs="*", default=list(PAGES))
    parser.add_argument("--daemon", action="store_true", help="let Dagster's sensor launch the batches")
    arguments = parser.parse_args()
    for kind in arguments.kinds:
        print(measure(kind, arguments.daemon), flush=True)
