"""Private copies of source files, so that none can change while its pages are being read."""

import hashlib
from pathlib import Path

from pagemend.settings import passwords
from pagemend.workers import TaskError, WorkerPool
from pagemend.workspace.ledger.rows import FileRow
from pagemend.workspace.sources import fetch
from pagereader.engine import PageRef
from pagereader.errors import UnreadableError

TRANSFER_THREADS = 8  # botocore keeps ten connections.


class UnavailableError(Exception):
    """The version of a file that a manifest names cannot be had now. The message says why."""


def sha256_of(file: Path) -> str:
    with file.open("rb") as handle:
        return hashlib.file_digest(handle, "sha256").hexdigest()


def inspect_in_worker(file: str, candidates: list[str]) -> tuple[str, int, str | None]:
    from pagereader.intake import inspect_file

    kind, pages, password = inspect_file(file, candidates)
    return kind, pages, password


def _picture_to_pdf(file: str, pages: int, target: str) -> None:
    from pagereader.intake import picture_to_pdf

    picture_to_pdf(file, pages, target)


def fetch_document(row: FileRow, folder: Path, pool: WorkerPool, timeout: float) -> PageRef:
    """The first page of a PDF in `folder`. Raises `UnreadableError` if the file itself is at fault."""
    copy = folder / f"{row.file_id}.pdf"
    try:
        fetch(row.source, row.real_path, copy)
    except (FileNotFoundError, PermissionError, IsADirectoryError, NotADirectoryError) as error:
        raise UnavailableError("it can no longer be read") from error
    if sha256_of(copy) != row.sha256:
        raise UnavailableError("it has changed since the scan")
    if row.kind == "locked":
        try:
            *_, password = pool.submit(inspect_in_worker, str(copy), passwords(), timeout=timeout).result()
        except (UnreadableError, TaskError) as error:
            raise UnavailableError(str(error)) from error
        return PageRef(str(copy), 1, password)
    if row.kind == "image":
        picture = copy.rename(copy.with_suffix(".picture"))
        try:
            pool.submit(
                _picture_to_pdf, str(picture), row.pages, str(copy), timeout=timeout * row.pages
            ).result()
        except TaskError as error:
            raise UnreadableError(f"the picture cannot be read: {error}") from error
    return PageRef(str(copy), 1)
