"""Hashes a new or changed file and counts its pages, or says why it must be quarantined."""

import errno
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

from pagemend.engines.roster import Engines
from pagemend.settings import passwords
from pagemend.workers import TaskError
from pagemend.workspace.fetching import sha256_of
from pagemend.workspace.sources import Entry, fetch
from pagereader.errors import UnreadableError
from pagereader.packing import inspect_in_worker

MAX_FILE_BYTES = 2 << 30
END_BYTES = 1 << 16  # Far more padding than readers allow after a PDF's end mark.
CRASHED = "opening it failed"
MACHINE_FAULTS = {
    errno.ENOSPC, errno.EDQUOT, errno.EMFILE, errno.ENFILE, errno.ENOMEM, errno.EIO, errno.ESTALE
}  # fmt: skip
"""These say nothing about the file, so they stop the scan and quarantine nothing."""


class FileProbe(NamedTuple):
    sha256: str | None = None
    pages: int = 0
    kind: Any = "pdf"
    reason: str | None = None
    """Why the file is quarantined."""
    lacks_end: bool = False
    """A PDF with no end mark. It may open, and yet have only some of its pages."""


def probe(root: str, entry: Entry, engines: Engines) -> FileProbe:
    if entry.size > MAX_FILE_BYTES:
        return FileProbe(reason=f"it is over the limit of {MAX_FILE_BYTES >> 30} GiB; split it")
    if entry.size < 0:
        return FileProbe(reason="it is a pipe or device, not a file")
    try:
        if not root.startswith("s3://"):
            return _probe_file(Path(root, entry.path), engines)
        with tempfile.NamedTemporaryFile(prefix="pagemend-") as copy:
            fetch(root, entry.path, Path(copy.name))
            return _probe_file(Path(copy.name), engines)
    except OSError as error:
        if error.errno in MACHINE_FAULTS:
            raise
        return FileProbe(reason=f"it cannot be read: {error.strerror or error}")


def _probe_file(file: Path, engines: Engines) -> FileProbe:
    sha256 = sha256_of(file)
    task = engines.pool.submit(
        inspect_in_worker, str(file), passwords(), timeout=engines.settings.page_seconds
    )
    try:
        kind, pages, _ = task.result()
    except UnreadableError as error:
        return FileProbe(sha256, reason=str(error))
    except TaskError as error:
        return FileProbe(sha256, reason=f"{CRASHED}: {error}")
    with file.open("rb") as handle:
        handle.seek(max(0, file.stat().st_size - END_BYTES))
        return FileProbe(sha256, pages, kind, lacks_end=kind != "image" and b"%%EOF" not in handle.read())


def may_open_now(sha256: str | None, reason: str) -> bool:
    """Whether a quarantined file deserves another look though it has not changed."""
    locked = "PAGEMEND_PASSWORDS" in reason
    return sha256 is None or reason.startswith(CRASHED) or (locked and bool(passwords()))
