"""Cuts a stream of file versions into batches, and makes each durable as soon as it is full."""

from pagemend.workspace.ledger import Ledger
from pagemend.workspace.ledger.rows import FILES_IN_A_BATCH, FileRow, batch_name
from pagereader.errors import PagemendError

BATCH_BYTES = 2 << 30  # A run keeps a copy of its batch's files on local disk.


class Manifests:
    """Make it before reading what is current: a scan that commits in between then takes our number."""

    def __init__(self, ledger: Ledger, batch_pages: int) -> None:
        self.batches: list[str] = []
        self._ledger = ledger
        self._batch_pages = batch_pages
        self._number = max(map(int, ledger.batch_names()), default=0) + 1
        self._rows: list[FileRow] = []
        self._pages = self._bytes = 0

    def add(self, row: FileRow) -> None:
        row.batch = batch_name(self._number)
        row.file_id = self._number * FILES_IN_A_BATCH + len(self._rows)
        self._rows.append(row)
        self._pages += max(1, row.pages)
        self._bytes += row.size if row.state == "present" else 0
        if self._pages >= self._batch_pages or self._bytes >= BATCH_BYTES:
            self.commit()

    def commit(self) -> None:
        if not self._rows:
            return
        if not self._ledger.add_manifest(self._rows):
            raise PagemendError(
                "another machine is scanning into this workspace. Nothing is lost: scan again."
            )
        self.batches.append(self._rows[0].batch)
        self._number += 1
        self._rows, self._pages, self._bytes = [], 0, 0
