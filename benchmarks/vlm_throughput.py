"""Pages a second sent to a server that answers at once, beside olmOCR's pipeline.

python -m benchmarks.vlm_throughput FOLDER
FOLDER holds pages/pdfs/ and outputs/pages/. The server runs on the same cores. `sent` counts from the start of the
command until its last page first reaches the server; `delivered`, until the command ends.
"""

import argparse
import resource
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from benchmarks.peers import peer_python, run_olmocr
from benchmarks.replay import OLMOCR_2, Page, Recogniser, load_pages, run_pagemend
from tests.support.server import ANCHORED_MODEL, Request, ScriptedServer


def measure(
    label: str, model: str, identify: Callable[[Request], Page], run: Callable[[Path, str], None], pages: int
) -> float:
    arrivals: dict[Page, float] = {}

    def script(request: Request) -> str:
        page = identify(request)
        arrivals.setdefault(page, time.perf_counter())
        return page.answer

    with ScriptedServer(script, models=[model]) as server, tempfile.TemporaryDirectory() as folder:
        started, cpu = time.perf_counter(), _cpu_seconds()
        run(Path(folder) / "workspace", server.url)
        delivered, cpu = pages / (time.perf_counter() - started), _cpu_seconds() - cpu
    sent = len(arrivals) / (max(arrivals.values()) - started)
    print(f"{label:28} {len(arrivals):6} {sent:8.1f} {delivered:12.1f} {cpu:14.1f}", flush=True)
    return sent


def _cpu_seconds() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def compare(pages: Sequence[Page]) -> None:
    pdfs = list(dict.fromkeys(page.pdf for page in pages))
    recognise = Recogniser(pages)
    peer_python("olmocr")
    print(f"{'':28} {'pages':>6} {'sent/s':>8} {'delivered/s':>12} {'CPU seconds':>14}")
    theirs = measure(
        "olmOCR's pipeline",
        OLMOCR_2,
        lambda request: pages[request.number % len(pages)],  # It checks nothing, so it is spared the lookup.
        lambda workspace, url: run_olmocr(pdfs, workspace, url, OLMOCR_2),
        len(pages),
    )
    ours = [
        measure(
            f"pagemend, {profile}",
            model,
            lambda request: recognise(request.image),
            lambda workspace, url: run_pagemend(pdfs, workspace, url, "--route", "vlm"),
            len(pages),
        )
        for profile, model in (("olmocr-2", OLMOCR_2), ("olmocr (anchored)", ANCHORED_MODEL))
    ]
    print(f"sent, against olmOCR: {ours[0] / theirs:.1f}x with olmocr-2, {ours[1] / theirs:.1f}x anchored")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    compare(load_pages(parser.parse_args().folder, ["pages"]))
