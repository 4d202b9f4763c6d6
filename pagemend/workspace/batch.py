"""What one run knows about its batch."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from pagemend.document import Page
from pagemend.engines.roster import Engines
from pagemend.progress import Progress
from pagemend.results import PageResult
from pagemend.workspace import Workspace
from pagemend.workspace.ledger import one_of
from pagemend.workspace.ledger.rows import FileRow, PublicationRow
from pagemend.workspace.ledger.writer import Writer
from pagemend.workspace.results import load_results
from pagemend.workspace.scanning.retrying import is_tried_anew
from pagereader.errors import UsageError
from pagereader.evidence import PageRef


@dataclass(eq=False)
class BatchFile:
    row: FileRow
    published: PublicationRow | None
    results: dict[int, PageResult]
    """By page number: at first the earlier publication's, at last every page's."""
    uncounted: dict[int, set[str]]
    """By page number: the calls that an earlier run made for a page which now gets another try."""
    pages: list[Page] = field(default_factory=list)
    """Assembled when the last of them is done."""
    figures: dict[str, Path] = field(default_factory=dict)
    """Local files, by the names that they are to have in the store."""
    ref: PageRef | None = None
    is_filtered: bool = False
    rejection: str | None = None
    """Why a filter turned it away."""
    crashed: bool = False
    """No filter did: one crashed on it."""
    unavailable: str | None = None
    """Why its file could not be had. It stays pending."""

    @property
    def unfinished_pages(self) -> list[int]:
        """A result from format 1 has no blocks, and gets them from the stored answers."""
        done = {
            number
            for number, result in self.results.items()
            if not result.failed and (not result.settled or result.settled.blocks)
        }
        return [number for number in range(1, self.row.pages + 1) if number not in done]


class Batch:
    def __init__(
        self, name: str, run_id: str, workspace: Workspace, engines: Engines, progress: Progress
    ) -> None:
        self.name, self.run_id = name, run_id
        self.workspace, self.engines, self.progress = workspace, engines, progress
        self.ledger, self.settings = workspace.ledger, workspace.settings
        self.writer = Writer(self.ledger, name)
        self.folder: Path = workspace.state / "batches" / name
        self.files: list[BatchFile] = []
        """Those with work left that no later version has replaced."""

    @contextmanager
    def opened(self) -> Iterator[None]:
        with self.workspace.lock(f"batch-{self.name}"), self.writer:
            self._load()
            shutil.rmtree(self.folder, ignore_errors=True)
            self.folder.mkdir(parents=True)
            try:
                yield
            finally:
                shutil.rmtree(self.folder, ignore_errors=True)

    @cached_property
    def manifest(self) -> list[FileRow]:
        rows = list(self.ledger.rows(FileRow, "SELECT * FROM file_rows ORDER BY file_id", [self.name]))
        if not rows:
            raise UsageError(f"{self.workspace.location} has no batch {self.name}")
        return rows

    def _load(self) -> None:
        here = [self.name]
        replaced = self.replaced()
        latest = self.ledger.rows(PublicationRow, "SELECT * FROM latest_publications", here)
        published = {row.file_id: row for row in latest}
        unfinished = [
            row
            for row in self.manifest
            if row.file_id not in replaced
            and (row.file_id not in published or published[row.file_id].failed_pages)
        ]
        retried = {row.file_id: row.replaces or 0 for row in unfinished if row.retry}
        ids = [row.file_id if row.file_id in published else retried.get(row.file_id) for row in unfinished]
        results, self.files = load_results(self.ledger, list(filter(None, ids))), []
        for row in unfinished:
            own, before = results[row.file_id], results[retried.get(row.file_id, 0)]
            anew = {page: result for page, result in before.items() if is_tried_anew(row, result)}
            anew |= {page: result for page, result in own.items() if result.failed}
            uncounted = {page: set(result.audits) for page, result in anew.items()}
            self.files.append(BatchFile(row, published.get(row.file_id), own, uncounted))

    def replaced(self) -> set[int]:
        """The files of this batch that have a later version now."""
        ids = {row.document: row.file_id for row in self.manifest}
        later = f"file_id > {self.manifest[-1].file_id} AND {one_of('document', ids)}"
        return {
            ids[row["document"]]
            for row in self.ledger.stream(f"SELECT document FROM file_rows WHERE {later}")
        }
