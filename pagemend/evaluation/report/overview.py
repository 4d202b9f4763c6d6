"""What the report reads from the ledger's views."""

import hashlib
from collections import Counter
from typing import Any, NamedTuple

from pagemend.workspace.corpus import Corpus

STATUSES = ("verified", "unverified", "blank", "failed", "pending")
SHOWN_REFRESHES = 20
SHOWN_DOCUMENTS = 100

_TALLY = (
    "SELECT engine, status, count(*) AS pages, count(*) FILTER (repaired) AS repaired FROM pages GROUP BY ALL"
)
_REFRESHES = f"SELECT * FROM refreshes ORDER BY seen_at DESC LIMIT {SHOWN_REFRESHES}"
_DOCUMENTS = "SELECT status, count(*) AS documents FROM documents GROUP BY ALL"
_LEFT_OUT = f"""
    SELECT source, path, status, reason FROM documents WHERE status IN ('quarantined', 'filtered')
    ORDER BY status DESC, path LIMIT {SHOWN_DOCUMENTS}
"""
_TROUBLE = """
    WITH trouble AS (
        SELECT source, path, page, status, engine, reason, faults, key, route_reason, file_id,
               list_sort(list_distinct([span.engine FOR span IN spans])) AS writers
        FROM pages WHERE status = 'failed' OR repaired
    ), found AS (
        SELECT attempt_id, list(DISTINCT kind ORDER BY kind) AS kinds,
               first(message ORDER BY span_end - span_start DESC, span_start, message) AS message
        FROM findings SEMI JOIN trouble USING (key) GROUP BY attempt_id
    ), tries AS (
        SELECT key, list({engine: engine, kinds: kinds, message: message} ORDER BY created_at) AS tries
        FROM attempts SEMI JOIN trouble USING (key) LEFT JOIN found USING (attempt_id)
        WHERE stage <> 'witness' GROUP BY key
    )
    SELECT * EXCLUDE (key) FROM trouble LEFT JOIN tries USING (key) ORDER BY path, source, page
"""


class Trouble(NamedTuple):
    """A failed or repaired page."""

    source: str
    path: str
    page: int
    status: str
    engine: str | None
    reason: str | None
    faults: list[str]
    """The kinds that still stand."""
    route_reason: str | None
    file_id: int
    writers: list[str]
    tries: list[dict[str, Any]] | None

    @property
    def place(self) -> tuple[str, str, int]:
        return self.source, self.path, self.page

    @property
    def file(self) -> str:
        """Stays the same from one report to the next, and takes no character from the path."""
        return f"pages/{hashlib.sha256(repr(self.place).encode()).hexdigest()[:16]}.html"

    @property
    def kinds(self) -> list[str]:
        found = (kind for each in self.tries or () for kind in each["kinds"] or ())
        return list(dict.fromkeys([*found, *self.faults]))

    @property
    def why(self) -> str | None:
        return self.reason or next((each["message"] for each in self.tries or () if each["message"]), None)


class Overview(NamedTuple):
    pages: Counter[str]
    by_engine: dict[str, Counter[str]]
    repaired: int
    documents: dict[str, int]
    left_out: list[dict[str, Any]]
    refreshes: list[dict[str, Any]]
    trouble: list[Trouble]
    found: Counter[str]
    """Pages, by kind of finding."""
    standing: Counter[str]


def read_overview(corpus: Corpus) -> Overview:
    tally = corpus.query(_TALLY)
    by_engine: dict[str, Counter[str]] = {}
    for row in tally:
        by_engine.setdefault(row["engine"] or "no engine", Counter())[row["status"]] = row["pages"]
    trouble = [Trouble(**row) for row in corpus.query(_TROUBLE)]
    return Overview(
        sum(by_engine.values(), Counter[str]()),
        dict(sorted(by_engine.items(), key=lambda item: (-item[1].total(), item[0]))),
        sum(row["repaired"] for row in tally),
        {row["status"]: row["documents"] for row in corpus.query(_DOCUMENTS)},
        corpus.query(_LEFT_OUT),
        corpus.query(_REFRESHES),
        trouble,
        Counter(kind for page in trouble for kind in page.kinds),
        Counter(kind for page in trouble for kind in page.faults),
    )
