"""The report's lists of pages and of documents. Each has a bound, whatever the size of the corpus."""

import hashlib
from collections.abc import Sequence
from typing import Any, NamedTuple

from pagemend.evaluation.summary import PAGE_STATUSES
from pagemend.results import Place
from pagemend.workspace.ledger import Ledger, one_of
from pagemend.workspace.ledger.rows import FULL_PATH, batch_of, joined_path

MOST_LISTED = 10_000
MOST_DOCUMENTS = 1_000_000
LISTS = {status: f"status = '{status}'" for status in PAGE_STATUSES} | {"repaired": "repaired"}
"""Each list's condition on the view `pages`."""

NEWEST = "file_id DESC, page"
_STATE = "CASE WHEN repaired THEN 'repaired' ELSE status END"
_ENTRIES = f"""
    WITH places AS (SELECT file_id, page FROM pages WHERE {{condition}} ORDER BY {{order}} LIMIT {{limit}}),
    listed AS (
        SELECT file_id, source, path, page, status, {_STATE} AS state, reason, faults, route, route_reason,
               list_sort(list_distinct([span.engine FOR span IN spans])) AS writers, engine,
               CASE WHEN repaired OR status = 'failed' THEN key END AS key
        FROM pages SEMI JOIN places USING (file_id, page)
    ), found AS (
        SELECT attempt_id, list(DISTINCT kind ORDER BY kind) AS kinds,
               first(message ORDER BY span_end - span_start DESC, span_start, message) AS message
        FROM finding_rows SEMI JOIN listed USING (key) GROUP BY attempt_id
    ), tries AS (
        SELECT key, list({{{{engine: engine, kinds: kinds, message: message}}}} ORDER BY created_at) AS tries
        FROM attempt_rows SEMI JOIN listed USING (key) LEFT JOIN found USING (attempt_id)
        WHERE stage <> 'witness' GROUP BY key
    )
    SELECT listed.* EXCLUDE (key), coalesce(tries, []) AS tries, pages, output
    FROM listed LEFT JOIN tries USING (key)
    JOIN (SELECT file_id, pages, output FROM documents) USING (file_id)
    ORDER BY {NEWEST}
"""


class ListedPage(NamedTuple):
    file_id: int
    source: str
    path: str
    page: int
    status: str
    state: str
    """`repaired`, or else its status."""
    reason: str | None
    faults: list[str]
    """The kinds that still stand."""
    route: str | None
    route_reason: str | None
    writers: list[str]
    engine: str | None
    tries: list[dict[str, Any]]
    """Of a failed or repaired page."""
    pages: int
    """Of its document, like `output`."""
    output: str | None

    @property
    def place(self) -> Place:
        return self.source, self.path, self.page

    @property
    def full_path(self) -> str:
        return joined_path(self.source, self.path)

    @property
    def file(self) -> str:
        """Stays the same from one report to the next, and takes no character from the path."""
        return f"pages/{hashlib.sha256(repr(self.place).encode()).hexdigest()[:16]}.html"

    @property
    def first_fault(self) -> str | None:
        return next((each["message"] for each in self.tries if each["message"]), None)


def read_entries(ledger: Ledger, condition: str, limit: int, order: str = NEWEST) -> list[ListedPage]:
    """The first pages in that order, newest first."""
    sql = _ENTRIES.format(condition=condition, order=order, limit=limit)
    return [ListedPage(**row) for row in ledger.stream(sql)] if limit > 0 else []


def read_list(ledger: Ledger, name: str, drawn: Sequence[ListedPage]) -> list[ListedPage]:
    """Those that are drawn, and then the newest."""
    own = (entry for entry in drawn if name in (entry.state, entry.status))
    entries = {entry.place: entry for entry in (*own, *read_entries(ledger, LISTS[name], MOST_LISTED))}
    return list(entries.values())[:MOST_LISTED]


def read_states(ledger: Ledger, drawn: Sequence[ListedPage]) -> dict[int, list[str]]:
    """Of all pages of the documents that have a page drawn, by file id."""
    ids = {entry.file_id for entry in drawn}
    sql = f"""SELECT file_id, list({_STATE} ORDER BY page) FROM pages WHERE {one_of("file_id", ids)}
              GROUP BY file_id"""
    return dict(ledger.execute(sql, batches=set(map(batch_of, ids))).fetchall())


def read_documents(ledger: Ledger, root: str, drawn: Sequence[ListedPage]) -> list[tuple[Any, ...]]:
    """For search.js: each one's path under `root`, pages, status, reason, first view and count of views."""
    views: dict[int, tuple[str, int]] = {}
    for entry in sorted(drawn, key=lambda entry: entry.page):
        file, count = views.get(entry.file_id, (entry.file, 0))
        views[entry.file_id] = file, count + 1
    sql = f"""SELECT file_id, {FULL_PATH} AS path, pages, status, coalesce(reason, '') FROM documents
              ORDER BY {one_of("file_id", views)} DESC, path LIMIT {MOST_DOCUMENTS}"""
    return [
        (path.removeprefix(root), *rest, *views.get(file_id, ()))
        for file_id, path, *rest in ledger.execute(sql).fetchall()
    ]
