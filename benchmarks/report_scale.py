"""How long `report` takes on a ledger of a million pages, one in twenty of them repaired.

python -m benchmarks.report_scale [MILLIONS]
"""

import sys
import tempfile
from pathlib import Path

from benchmarks.measuring import PAGEMEND, measure
from pagemend.workspace import Workspace
from pagemend.workspace.ledger import parquet, rows
from pagemend.workspace.ledger.parts import Part
from tests.support.pdfs import write_pdf
from tests.support.server import Request, ScriptedServer

BATCHES, FILES, PAGES = 250, 200, 20
"""At a million pages. For more, the batches grow."""
ILLUSTRATED = 500
COPIED = (rows.FileRow, rows.AttemptRow, rows.FindingRow, rows.PageRow, rows.PublicationRow)
COPIED_ONCE = (rows.AnswerRow, rows.ResultRow, rows.BlockRow, rows.CompletionRow)
"""A batch must have them, and the report reads their text only for the pages that it draws."""


def omit_a_paragraph(request: Request) -> str:
    return request.text.partition("\n\n")[2]


def multiply(workspace: Path, files: int) -> None:
    """Fills further batches with copies of the first one's rows."""
    connection = parquet.connect()
    for table in (*COPIED, *COPIED_ONCE):
        real = parquet.select_all(table, list((workspace / "ledger" / table.table).iterdir()))
        connection.execute(f"CREATE OR REPLACE TABLE real AS {real}")
        for number in range(2, BATCHES + 1):
            batch, file_id = rows.batch_name(number), f"({number * rows.FILES_IN_A_BATCH} + range)"
            varied = {"batch": f"'{batch}'", "file_id": file_id, "origin": "'elsewhere'"}
            for name in ("document", "path", "output", "sha256", "key", "attempt_id"):
                varied[name] = f"md5(concat({file_id}, {name}))"
            columns = [f"{sql} AS {name}" for name, sql in varied.items() if name in parquet.columns(table)]
            copies = files if table in COPIED else 1
            select = f"SELECT real.* REPLACE ({', '.join(columns)}) FROM range({copies}), real ORDER BY range"
            parquet.copy(connection, table, select, workspace / Part(table.table, batch, "made", 0, 0).name)


def main(folder: Path, millions: int) -> None:
    workspace = folder / "workspace"
    with ScriptedServer(lambda request: omit_a_paragraph(request) if request.shows(0) else None) as server:
        flags = ["--out", workspace, "--server", server.url, "--route", "vlm", "--set", "mineru_tier=off"]
        measure([PAGEMEND, "convert", write_pdf(folder / "copied/a.pdf", range(PAGES)), *flags])
        multiply(workspace, millions * FILES)
        server.script = omit_a_paragraph
        shown = write_pdf(folder / "shown/b.pdf", range(PAGES, PAGES + ILLUSTRATED))
        measure([PAGEMEND, "convert", shown, *flags])
    sql = "SELECT count(*) AS pages, count_if(repaired) AS repaired FROM pages"
    print("{pages:,} pages, {repaired:,} repaired".format(**Workspace(str(workspace)).ledger.query(sql)[0]))
    for images in (0, ILLUSTRATED):
        run = measure([PAGEMEND, "report", workspace, "--images", images])
        sizes = [file.stat().st_size for file in (workspace / "report").rglob("*.html")]
        index, search = (
            (workspace / f"report/{name}.html").stat().st_size for name in ("index", "documents")
        )
        print(f"{images} pictures: {run.seconds:.1f} s, {run.cpu_seconds:.1f} s of CPU,", end=" ")
        print(f"{run.peak_megabytes:.0f} MB of memory;", end=" ")
        print(f"{len(sizes)} files, {sum(sizes) / 1e6:.0f} MB in all,", end=" ")
        print(f"the search {search / 1e6:.1f} MB, the index {index / 1e3:.0f} kB")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), int(sys.argv[1]) if sys.argv[1:] else 1)
