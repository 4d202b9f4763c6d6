"""Pages a second sent to a server that answers at once, beside olmOCR's pipeline.

python -m benchmarks.vlm_throughput FOLDER
FOLDER holds pages/pdfs/ and outputs/pages/. The server runs on the same cores, and gives olmOCR's recorded
answer or else the page's text layer. `sent` counts from the start of the command until its last page first
reaches the server; `delivered`, until the command ends.
"""

import argparse
import resource
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from benchmarks.peers import peer_python, run_olmocr
from benchmarks.replay import OLMOCR_2, Page, Recogniser, load_pages, run_pagemend
from pagereader.evidence import PageRef
from pagereader.gather import gather
from pagereader.markdown.writing import write_markdown
from tests.support.server import ANCHORED_MODEL, Request, ScriptedServer

PEER = "olmOCR's pipeline"
MODELS = {PEER: OLMOCR_2, "pagemend, olmocr-2": OLMOCR_2, "pagemend, anchored": ANCHORED_MODEL}


class Seconds(NamedTuple):
    sent: float
    delivered: float
    cpu: float


def measure(tool: str, pages: Sequence[Page], recognise: Recogniser) -> Seconds:
    arrivals: dict[Page, float] = {}

    def script(request: Request) -> str | None:
        # olmOCR checks no answer, so its cores are spared the decoding of its PNGs.
        page = pages[request.number % len(pages)] if tool == PEER else recognise(request.image)
        arrivals.setdefault(page, time.perf_counter())
        return page.answer

    pdfs = list(dict.fromkeys(page.pdf for page in pages))
    with ScriptedServer(script, models=[MODELS[tool]]) as server, tempfile.TemporaryDirectory() as folder:
        started, cpu = time.perf_counter(), cpu_seconds()
        if tool == PEER:
            run_olmocr(pdfs, Path(folder) / "workspace", server.url, MODELS[tool])
        else:
            run_pagemend(pdfs, Path(folder) / "workspace", server.url, "--route", "vlm")
        return Seconds(max(arrivals.values()) - started, time.perf_counter() - started, cpu_seconds() - cpu)


def cpu_seconds() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def sort_pages(pages: Sequence[Page]) -> dict[str, list[Page]]:
    """Pages without a whole text layer are apart, since their evidence takes OCR."""
    groups: dict[str, list[Page]] = {"born-digital": [], "scanned or garbled": []}
    for page in pages:
        if page.answer is None:
            evidence = gather(PageRef(str(page.pdf), page.number))
            page = page._replace(answer=write_markdown(evidence.blocks))
            if evidence.layer == "trusted" and not evidence.unread:
                groups["born-digital"].append(page)
                continue
        groups["scanned or garbled"].append(page)
    return groups


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--born-digital", action="store_true", help="leave out the other pages")
    arguments = parser.parse_args()
    groups = list(sort_pages(list(load_pages(arguments.folder, "pages"))).items())
    peer_python("olmocr")
    for group, pages in groups[: 1 if arguments.born_digital else None]:
        recognise = Recogniser(pages, side=48)
        print(f"{f'{len(pages)} {group} pages':32} sent/s  against olmOCR  delivered/s  CPU ms a page")
        for tool in MODELS:
            seconds = measure(tool, pages, recognise)
            if tool == PEER:
                theirs = seconds
            rates = f"{len(pages) / seconds.sent:6.1f} {theirs.sent / seconds.sent:14.1f}x"
            costs = f"{len(pages) / seconds.delivered:12.1f} {1000 * seconds.cpu / len(pages):14.0f}"
            print(f"  {tool:30} {rates} {costs}", flush=True)


if __name__ == "__main__":
    main()
