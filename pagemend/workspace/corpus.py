"""A workspace as the report and the training set read it."""

import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from pagemend.engines.roster import traits_of
from pagemend.progress import Progress
from pagemend.results import Place
from pagemend.workers import TaskError, WorkerPool
from pagemend.workspace import Workspace
from pagemend.workspace.fetching import UnavailableError, fetch_document
from pagemend.workspace.ledger import one_of
from pagemend.workspace.ledger.rows import FileRow
from pagemend.workspace.results import load_calls, load_results
from pagereader.errors import PagemendError, UnreadableError
from pagereader.evidence import PageRef
from repair.records import Attempt, Settled

Result = TypeVar("Result")

CHUNK_PAGES = 64
"""Bounds the PDFs copied and the results held at once."""


class PageHistory(msgspec.Struct):
    """A current page: what was published, and every attempt behind it."""

    source: str
    path: str
    page: int
    settled: Settled | None
    """None for a page that no engine saw: a blank one, or one that cannot be opened."""
    attempts: list[Attempt]
    size: tuple[float, float]
    """Width and height in points: the frame of every finding's box."""
    ref: PageRef | None
    """Valid during the work on it. None if the source file has changed or is out of reach."""
    demoted: bool = False


class Corpus:
    def __init__(self, workspace: Workspace, pool: WorkerPool, progress: Progress) -> None:
        self.workspace, self._pool, self._progress = workspace, pool, progress
        self._ledger, self._seconds = workspace.ledger, workspace.settings.page_seconds
        self.query, self.store, self.workers = workspace.ledger.query, workspace.store, pool.size

    def call(self, function: Callable[..., Result], /, *arguments: Any) -> Result:
        """Runs in a worker process. Raises `UnreadableError` if it fails, hangs or crashes."""
        try:
            return self._pool.submit(function, *arguments, timeout=self._seconds).result()
        except TaskError as error:
            raise UnreadableError(str(error)) from error

    def for_each_page(
        self, places: Sequence[Place], work: Callable[[PageHistory], Result]
    ) -> Iterator[Result]:
        """In the same order for any number of workers, if the places are in the order of their files."""
        size = max(1, min(CHUNK_PAGES, -(-len(places) // self.workers)))
        chunks = [places[start : start + size] for start in range(0, len(places), size)]
        with (
            ThreadPoolExecutor(self.workers) as threads,
            self._progress.meter("Reading", len(places)) as advance,
        ):
            for start in range(0, len(chunks), self.workers):
                some = chunks[start : start + self.workers]
                for results in threads.map(lambda chunk: list(map(work, self._histories(chunk))), some):
                    yield from results
                    advance(len(results))

    def _histories(self, pages: Iterable[Place]) -> Iterator[PageHistory]:
        wanted = defaultdict(list)
        for source, path, page in pages:
            wanted[source, path].append(page)
        by_batch = defaultdict(list)
        paths = one_of("path", (path for _, path in wanted))
        sql = f"SELECT * FROM current_files WHERE {paths} ORDER BY file_id"
        for row in self._ledger.rows(FileRow, sql):
            if (row.source, row.path) in wanted:
                by_batch[row.batch].append(row)
        with tempfile.TemporaryDirectory(prefix="pagemend-") as folder:
            for rows in by_batch.values():
                results = load_results(self._ledger, [row.file_id for row in rows])
                chosen = [
                    (row, page, results[row.file_id][page])
                    for row in rows
                    for page in wanted[row.source, row.path]
                    if page in results[row.file_id]
                ]
                keys = {result.key for _, _, result in chosen if result.key}
                calls = {call.id: call for _, call in load_calls(self._ledger, keys)}
                files: dict[int, PageRef | None] = {}
                for row, page, result in chosen:
                    if row.file_id not in files:
                        files[row.file_id] = self._fetch(row, Path(folder))
                    first = files[row.file_id]
                    attempts = [
                        Attempt(
                            attempt_id, traits_of(calls[attempt_id].engine), calls[attempt_id].answer, audit
                        )
                        for attempt_id, audit in result.audits.items()
                    ]
                    ref = first and msgspec.structs.replace(first, number=page)
                    yield PageHistory(
                        row.source, row.path, page, result.settled, attempts, result.size, ref, result.demoted
                    )

    def _fetch(self, row: FileRow, folder: Path) -> PageRef | None:
        try:
            return fetch_document(row, folder, self._pool, self._seconds)
        except (UnavailableError, PagemendError):
            return None
