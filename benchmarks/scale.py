"""How a refresh, memory and `status` behave on large corpora of generated PDFs.

python -m benchmarks.scale [refresh] [memory] [status] [years]
"""

import contextlib
import io
import resource
import shutil
import statistics
import sys
import tempfile
from pathlib import Path
from unittest.mock import patch

from benchmarks.measuring import PAGEMEND, measure
from orchestration.cli import main
from pagemend.page_pool import page_pool
from pagemend.workspace import Workspace
from pagemend.workspace.ledger import parquet
from pagemend.workspace.ledger.compaction import LOOSE_BATCHES
from pagemend.workspace.ledger.parts import Part
from pagemend.workspace.ledger.rows import (
    FILES_IN_A_BATCH,
    CompletionRow,
    FileRow,
    PageRow,
    PublicationRow,
    batch_name,
)
from tests.support.pdfs import write_pdf

DOCUMENTS, REFRESHES = 20_000, 300
BATCHES, FILES, PAGES = 2500, 400, 10


def refresh(folder: Path) -> None:
    for number in range(DOCUMENTS):
        write_pdf(folder / f"source/{number // 500}/{number}.pdf", [number])
    command = [PAGEMEND, "convert", folder / "source", "--out", folder / "workspace"]
    ledger = Workspace(str(folder / "workspace")).ledger
    first = measure(command)
    calls = len(ledger.query("SELECT 1 FROM attempts"))
    again = measure(command)
    more = len(ledger.query("SELECT 1 FROM attempts")) - calls
    print(f"{DOCUMENTS:,} documents: {first.seconds:.0f} s, {first.peak_megabytes:.0f} MB at first;", end=" ")
    print(f"unchanged, {again.seconds:.1f} s ({again.seconds / first.seconds:.1%}) and {more} engine calls")


def memory(folder: Path) -> None:
    for pages in (500, 5000):
        pdf = write_pdf(folder / f"{pages}.pdf", range(pages))
        run = measure([PAGEMEND, "convert", pdf, "--out", folder / str(pages)])
        print(f"one PDF of {pages:,} pages: {run.seconds:.1f} s, {run.peak_megabytes:.0f} MB")


def status(folder: Path) -> None:
    """Multiplies the rows of one real document into a ledger with a real one's shape."""
    location = folder / "workspace"
    measure([PAGEMEND, "convert", write_pdf(folder / "a.pdf", range(PAGES)), "--out", location])
    connection = parquet.connect()
    for table in (FileRow, PageRow, PublicationRow, CompletionRow):
        real = parquet.select_all(table, list((location / "ledger" / table.table).iterdir()))
        connection.execute(f"CREATE OR REPLACE TABLE real AS {real}")
        for number in range(2, BATCHES + 1):
            batch, file_id = batch_name(number), f"({number * FILES_IN_A_BATCH} + range)"
            varied = {"batch": f"'{batch}'", "file_id": file_id}
            varied |= dict.fromkeys(("document", "path", "output", "sha256"), f"md5({file_id}::VARCHAR)")
            varied |= {"published_at": "published_at + to_microseconds(range)"}
            replaced = ", ".join(
                f"{sql} AS {name}" for name, sql in varied.items() if name in parquet.columns(table)
            )
            copies = 1 if table is CompletionRow else FILES
            select = f"SELECT real.* REPLACE ({replaced}) FROM range({copies}), real ORDER BY range"
            parquet.copy(connection, table, select, location / Part(table.table, batch, "made", 0, 0).name)
    [counted] = Workspace(str(location)).ledger.query("SELECT count(*) AS pages FROM pages")
    run = min(measure([PAGEMEND, "status", location]) for _ in range(3))
    print(f"status of {counted['pages']:,} pages in {BATCHES:,} batches: {run.seconds:.1f} s")


def years(folder: Path) -> None:
    """Each refresh adds a file. The last ones span a round of packing, and take turns with the first."""

    def grow(name: str, number: int) -> list[str]:
        write_pdf(folder / f"{name}/{number}.pdf", [number])
        return ["convert", str(folder / name), "--out", str(folder / f"{name}-workspace")]

    def cpu_seconds(arguments: list[str]) -> float:
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        measure([PAGEMEND, *arguments])
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before

    old, young, most_files = folder / "old-workspace", folder / "young-workspace", 0
    # The refreshes that are not timed share this process and its workers.
    with page_pool() as pool, patch.object(pool, "close"), patch("pagemend.engines.roster.page_pool") as made:
        made.return_value = pool
        for number in range(REFRESHES + 1):
            with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
                assert main(grow("old", number)) == 0
            most_files = max(most_files, len(list(old.glob("ledger/*/*"))))
            if number % 100 == 0:
                size = sum(file.stat().st_size for file in old.glob(".pagemend/dagster/**/*"))
                print(f"after {number} refreshes, Dagster's state has {size / 1e6:.1f} MB", flush=True)
    cpu_seconds(grow("young", 0))
    shutil.copytree(young, folder / "unrefreshed")
    firsts, lasts, first_refresh = [], [], grow("young", 1)
    for number in range(1, LOOSE_BATCHES + 1):
        shutil.rmtree(young)
        shutil.copytree(folder / "unrefreshed", young)
        firsts.append(cpu_seconds(first_refresh))
        lasts.append(cpu_seconds(grow("old", REFRESHES + number)))
    first, last = statistics.mean(firsts), statistics.mean(lasts)
    print(
        f"{REFRESHES} one-file refreshes: at most {most_files} ledger files; CPU time {first:.2f} s at first,"
    )
    print(f"then {last:.2f} s ({last / first:.2f} times), and {max(lasts):.2f} s at most")


if __name__ == "__main__":
    for each in (refresh, memory, status, years):
        if each.__name__ in sys.argv[1:] or not sys.argv[1:]:
            with tempfile.TemporaryDirectory() as scratch:
                each(Path(scratch))
