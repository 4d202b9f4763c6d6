"""Seconds that each command takes on one page, a usual corpus and ten times that, all generated.

python -m benchmarks.commands
"""

import json
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from dagster import DagsterRunStatus
from dagster_graphql import DagsterGraphQLClient
from tabulate import tabulate

import pagemend
from benchmarks.measuring import PAGEMEND, measure
from tests.support.command import free_port, wait_until
from tests.support.pdfs import paragraphs, write_pdf
from tests.support.server import ScriptedServer
from tests.support.services import running

SIZES = {"1 page": (1, 1), "300 pages": (30, 10), "3,000 pages": (300, 10)}


def make_set(folder: Path, documents: int, pages: int) -> Path:
    tests = []
    for number in range(documents):
        write_pdf(folder / f"pdfs/{number}.pdf", range(number * pages, (number + 1) * pages))
        text = paragraphs(number * pages)[0][:60]
        tests.append({"pdf": f"{number}.pdf", "page": 1, "id": str(number), "type": "present", "text": text})
    (folder / "tests.jsonl").write_text("".join(json.dumps(test) + "\n" for test in tests))
    return folder / "pdfs"


def from_python(pdf: Path) -> float:
    pagemend.read(pdf, pages=[1])  # Starts the workers.
    started = time.perf_counter()
    pagemend.read(pdf)
    return time.perf_counter() - started


def from_the_ui(pdfs: Path, folder: Path) -> float:
    """From the request that the Materialize button sends until the run has succeeded."""
    workspace, port = folder / "launched", free_port()
    measure([PAGEMEND, "convert", write_pdf(folder / "first.pdf", [-1]), "--out", workspace])
    with running([PAGEMEND, "ui", workspace, "--port", port], folder / "ui.log", port):
        client = DagsterGraphQLClient("127.0.0.1", port)
        time.sleep(10)  # Lets the daemon finish starting.
        measure([PAGEMEND, "convert", pdfs, "--out", workspace, "--scan-only"])
        started = time.perf_counter()
        run = client.submit_job_execution("convert_batch", tags={"dagster/partition": "000002"})
        wait_until(lambda: client.get_run_status(run) == DagsterRunStatus.SUCCESS or time.sleep(0.8), 600)
        return time.perf_counter() - started


def main() -> None:
    seconds: defaultdict[str, list[float]] = defaultdict(list)
    for documents, pages in SIZES.values():
        with tempfile.TemporaryDirectory() as name, ScriptedServer() as server:
            folder = Path(name)
            pdfs, workspace, taught = make_set(folder / "set", documents, pages), folder / "w", folder / "v"
            whole = write_pdf(folder / "whole.pdf", range(documents * pages))
            commands = {
                "--help": ["--help"],
                "doctor": ["doctor"],
                "convert": ["convert", pdfs, "--out", workspace],
                "convert, unchanged": ["convert", pdfs, "--out", workspace],
                "convert --route vlm": [
                    "convert",
                    pdfs,
                    "--out",
                    taught,
                    "--server",
                    server.url,
                    "--route=vlm",
                ],
                "read": ["read", whole],
                "chunks": ["chunks", workspace],
                "status": ["status", workspace],
                "sql": ["sql", workspace, "SELECT status, count(*) FROM pages GROUP BY 1"],
                "retry": ["retry", workspace],
                "report": ["report", workspace],
                "audit": ["audit", workspace / "markdown"],
                "repair": ["repair", workspace / "markdown", "--out", folder / "mended"],
                "bench": ["bench", folder / "set", workspace / "markdown"],
                "dataset": ["dataset", taught, "--out", folder / "dataset"],
            }
            for label, arguments in commands.items():
                seconds[label].append(measure([PAGEMEND, *arguments]).seconds)
            seconds["pagemend.read, warm"].append(from_python(whole))
            seconds["a run from the UI"].append(from_the_ui(pdfs, folder))
    print(tabulate([[label, *row] for label, row in seconds.items()], ["seconds", *SIZES], "github", ".2f"))


if __name__ == "__main__":
    main()
