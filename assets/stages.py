"""What each partitioned asset shows: the ledger's view of its whole batch, whichever run did the work."""

from collections.abc import Iterable
from typing import Any

from assets.metadata import StageReport, preview, table, tally
from pagemend.workspace.batch import Batch

Rows = list[dict[str, Any]]


class BatchView:
    """It leaves out the files that have a later version."""

    def __init__(self, batch: Batch) -> None:
        replaced, here = batch.replaced(), [batch.name]
        documents = batch.ledger.query("SELECT * FROM documents ORDER BY file_id", batches=here)
        self._documents = [row for row in documents if row["file_id"] not in replaced]
        current = {(row["source"], row["path"]) for row in self._documents}

        def rows(sql: str) -> Rows:
            return [
                row
                for row in batch.ledger.stream(sql, batches=here)
                if (row["source"], row["path"]) in current
            ]

        self._pages = rows("SELECT * EXCLUDE (spans) FROM pages ORDER BY file_id, page")
        self._calls = rows("SELECT * FROM attempts ORDER BY created_at")
        self._findings = rows("SELECT * FROM findings ORDER BY path, page, created_at")
        self._failed = [row for row in self._pages if row["status"] == "failed"]
        self._store = batch.workspace.store

    def ingested(self) -> StageReport:
        unfinished = {_place(row) for row in self._pages if row["status"] in ("failed", "pending")}
        unreadable = [
            row for row in self._findings if row["kind"] == "unreadable" and _place(row) in unfinished
        ]
        return StageReport(
            {"documents": len(self._documents), "pages": len(self._pages)}, _faults(unreadable, "message")
        )

    def converted(self) -> StageReport:
        first = [row for row in self._calls if row["stage"] == "convert"]
        metadata = {
            "routes": tally(row["route"] for row in self._pages if row["route"]),
            "route reasons": tally(row["route_reason"] for row in self._pages if row["route"]),
            "engine calls": len(first),
            "calls by engine": tally(row["engine"] for row in first),
            "reused pages": sum(row["reused"] for row in self._pages),
            "input tokens": sum(row["input_tokens"] for row in first),
            "output tokens": sum(row["output_tokens"] for row in first),
        }
        last = {_place(row): row for row in first}.values()
        return StageReport(
            metadata, _faults((row for row in last if row["outcome"] != "ok"), "engine", "detail")
        )

    def audited(self) -> StageReport:
        later = {row["attempt_id"] for row in self._calls if row["stage"] == "repair"} | {None}
        found = [row for row in self._findings if row["attempt_id"] not in later]
        metadata = {
            "pages with faults": len(set(map(_place, found))),
            "findings by kind": tally(row["kind"] for row in found),
        }
        return StageReport(metadata, _faults(found, "kind", "message"))

    def repaired(self) -> StageReport:
        mended = [row for row in self._pages if row["repaired"] and row["status"] != "failed"]
        metadata = {
            "pages mended": len(mended),
            "calls by engine": tally(row["engine"] for row in self._calls if row["stage"] == "repair"),
            "mended": table(_faults(mended, "engine")),
        }
        return StageReport(metadata, _faults(self._failed, "reason"))

    def published(self) -> StageReport:
        first = next((row["output"] for row in self._documents if row["output"]), None)
        sample = self._store.read(f"markdown/{first}") if first else None
        metadata = {
            "pages": len(self._pages),
            "repaired pages": sum(row["repaired"] for row in self._pages),
            "documents by status": tally(row["status"] for row in self._documents),
            "pages by status": tally(row["status"] for row in self._pages),
            "pages by engine": tally(row["engine"] or "none" for row in self._pages),
            "preview": preview((sample or b"").decode(errors="replace")),
        }
        return StageReport(metadata, _faults(self._failed, "reason"))


def _place(row: dict[str, Any]) -> tuple[str, str, int]:
    return row["source"], row["path"], row["page"]


def _faults(rows: Iterable[dict[str, Any]], *columns: str) -> Rows:
    return [{name: row[name] for name in ("path", "page", *columns)} for row in rows]
