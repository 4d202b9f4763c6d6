"""Private copies of source files, so that none can change while its pages are being read."""

import hashlib
from pathlib import Path

from pagemend.settings import passwords
from pagemend.workers import TaskError, WorkerPool
from pagemend.workspace.ledger.rows import FileRow
from pagemend.workspace.sources import fetch
from pagereader.errors import UnreadableError
from pagereader.evidence import PageRef
from pagereader.packing import open_file

TRANSFER_THREADS = 8  # botocore keeps ten connections.


class UnavailableError(Exception):
    """The version of a file that a manifest names cannot be had now. The message says why."""


def sha256_of(file: Path) -> str:
    with file.open("rb") as handle:
        return hashlib.file_digest(handle, "sha256").hexdigest()


def fetch_document(row: FileRow, folder: Path, pool: WorkerPool, timeout: float) -> PageRef:
    """The first page of a PDF in `folder`. Raises `UnreadableError` if the file itself is at fault."""
    copy = folder / f"{row.file_id}.pdf"
    try:
        fetch(row.source, row.real_path, copy)
    except (FileNotFoundError, PermissionError, IsADirectoryError, NotADirectoryError) as error:
        raise UnavailableError("it can no longer be read") from error
    if sha256_of(copy) != row.sha256:
        raise UnavailableError("it has changed since the scan")
    if row.kind == "pdf":
        return PageRef(str(copy), 1)
    try:
        opening = pool.submit(open_file, str(copy), passwords(), f"{copy}.pdf", timeout=timeout * row.pages)
        file, _, password = opening.result()
    except (UnreadableError, TaskError) as error:
        raise (UnavailableError if row.kind == "locked" else UnreadableError)(str(error)) from error
    return PageRef(file, 1, password)
