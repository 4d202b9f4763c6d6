"""A workspace as the report and the training set read it."""

import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import msgspec

from pagemend.engines.roster import traits_of
from pagemend.evaluation.corpus import PageHistory
from pagemend.workers import WorkerPool
from pagemend.workspace import Workspace
from pagemend.workspace.fetching import UnavailableError, fetch_document
from pagemend.workspace.ledger import one_of
from pagemend.workspace.ledger.rows import FileRow
from pagemend.workspace.results import load_calls, load_results
from pagereader.errors import PagemendError
from pagereader.evidence import PageRef
from repair.records import Attempt


class LedgerCorpus:
    def __init__(self, workspace: Workspace, pool: WorkerPool) -> None:
        self._workspace = workspace
        self._ledger = workspace.ledger
        self._pool = pool

    def query(self, sql: str, parameters: Sequence[object] = ()) -> list[dict[str, Any]]:
        return self._ledger.query(sql, parameters)

    def histories(self, pages: Iterable[tuple[str, str, int]]) -> Iterator[PageHistory]:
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
                    yield PageHistory(row.source, row.path, page, result.settled, attempts, result.size, ref)

    def _fetch(self, row: FileRow, folder: Path) -> PageRef | None:
        try:
            return fetch_document(row, folder, self._pool, self._workspace.settings.page_seconds)
        except (UnavailableError, PagemendError):
            return None
