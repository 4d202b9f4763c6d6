"""How a refresh, memory and `status` behave on large corpora of generated PDFs.

python -m benchmarks.scale [refresh] [memory] [status]
"""

import sys
import tempfile
from pathlib import Path

from benchmarks.measuring import PAGEMEND, measure
from pagemend.workspace import Workspace
from pagemend.workspace.ledger import parquet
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

DOCUMENTS = 20_000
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


if __name__ == "__main__":
    for each in (refresh, memory, status):
        if each.__name__ in sys.argv[1:] or not sys.argv[1:]:
            with tempfile.TemporaryDirectory() as scratch:
                each(Path(scratch))
