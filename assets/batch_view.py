"""What each partitioned asset shows: the ledger's view of its whole batch, whichever run did the work."""

from collections.abc import Sequence
from datetime import UTC
from typing import Any, NamedTuple

import dagster as dg

from assets.metadata import SHOWN_FAULTS, SHOWN_FILES, Row, pick, table, tally
from pagemend.evaluation.advice import Advice
from pagemend.workspace import Workspace
from pagemend.workspace.ledger import one_of
from pagemend.workspace.ledger.rows import FILES_IN_A_BATCH


class Metrics(NamedTuple):
    """A stage's metadata, and what its check finds at fault."""

    metadata: dict[str, Any]
    faults: list[Row]


def state_of(batch: Row) -> dict[str, dg.MetadataValue[Any]]:
    """Of a row of the view `batches`. One of these changes whenever a published batch's figures do."""
    state: dict[str, dg.MetadataValue[Any]] = {"documents": dg.MetadataValue.int(batch["files"])}
    if moment := batch["completed_at"]:
        state["completed"] = dg.MetadataValue.timestamp(moment.replace(tzinfo=UTC))
    return state


class BatchView:
    """Files that were since changed or deleted are left out, but the calls paid for them still count."""

    def __init__(self, workspace: Workspace, name: str) -> None:
        self.workspace, self.name, ledger = workspace, name, workspace.ledger
        sql = f"SELECT DISTINCT batch FROM file_rows WHERE replaces // {FILES_IN_A_BATCH} = ?"
        scope = {name, *(row["batch"] for row in ledger.stream(sql, [int(name)]))}

        def rows(view: str, order: str) -> list[Row]:
            return list(
                ledger.stream(f"SELECT * FROM {view} WHERE batch = ? ORDER BY {order}", [name], scope)
            )

        [self.row] = rows("batches", "batch")
        self.documents = rows("documents", "status = 'complete', path")
        self._pages = rows("pages", "path, page")
        self._calls = rows("attempts", "created_at")
        self._current = {(row["source"], row["path"]) for row in self.documents}
        self._findings = self._of_current(rows("findings", "path, page, created_at"))

    def ingested(self) -> Metrics:
        unfinished = set(map(_place, self._with_status("failed", "pending")))
        unreadable = [
            row for row in self._findings if row["kind"] == "unreadable" and _place(row) in unfinished
        ]
        files = table(pick(self.documents, "path", "pages", "source"), SHOWN_FILES)
        return Metrics({"pages": len(self._pages), "files": files}, _faults(unreadable, "message"))

    def converted(self) -> Metrics:
        first = [row for row in self._calls if row["stage"] == "convert"]
        metadata = {
            "routes": tally(row["route"] for row in self._pages if row["route"]),
            "route reasons": tally(row["route_reason"] for row in self._pages if row["route"]),
            "reused pages": sum(row["reused"] for row in self._pages),
            **_cost(first),
        }
        last = {_place(row): row for row in self._of_current(first)}.values()
        return Metrics(metadata, _faults([row for row in last if row["outcome"] != "ok"], "engine", "detail"))

    def audited(self) -> Metrics:
        stages = {row["attempt_id"]: row["stage"] for row in self._calls} | {None: None}
        if reused := {row["attempt_id"] for row in self._findings} - stages.keys():
            sql = f"SELECT attempt_id, stage FROM attempts WHERE {one_of('attempt_id', reused)}"
            stages |= {row["attempt_id"]: row["stage"] for row in self.workspace.ledger.stream(sql)}
        found = [row for row in self._findings if stages.get(row["attempt_id"]) == "convert"]
        metadata = {
            "pages with faults": len(set(map(_place, found))),
            "findings by kind": tally(row["kind"] for row in found),
        }
        return Metrics(metadata, _faults(found, "engine", "kind", "message"))

    def repaired(self) -> Metrics:
        mended = [row for row in self._pages if row["repaired"]]
        metadata = {
            "repaired pages": len(mended),
            "repaired": table(_faults(mended, "engine", "status")),
            **_cost([row for row in self._calls if row["stage"] == "repair"]),
        }
        return Metrics(metadata, _faults(self._with_status("failed"), "reason"))

    def published(self) -> Metrics:
        metadata = {
            "pages": len(self._pages),
            "documents by status": tally(row["status"] for row in self.documents),
            "pages by status": tally(row["status"] for row in self._pages),
            "pages by engine": tally(row["engine"] for row in self._pages if row["engine"]),
            "files": table(pick(self.documents, "path", "status", "pages", "output", "reason"), SHOWN_FILES),
            "folder": dg.MetadataValue.path(f"{self.workspace.location}/markdown"),
        }
        undelivered = self._with_status("failed", "pending")
        advised = [
            {**row, "what to do": self._advice(row) if index < SHOWN_FAULTS else ""}
            for index, row in enumerate(undelivered)
        ]
        return Metrics(metadata, _faults(advised, "reason", "what to do"))

    def first_markdown(self) -> str:
        name = next((row["output"] for row in self.documents if row["output"]), None)
        text = self.workspace.store.read(f"markdown/{name}") if name else None
        return (text or b"").decode(errors="replace")

    def _advice(self, page: Row) -> str:
        if page["status"] == "pending":
            return Advice(self.workspace).pending()
        return Advice(self.workspace).failed_page(page["faults"], page["reason"])

    def _with_status(self, *statuses: str) -> list[Row]:
        return [row for row in self._pages if row["status"] in statuses]

    def _of_current(self, rows: Sequence[Row]) -> list[Row]:
        return [row for row in rows if (row["source"], row["path"]) in self._current]


def _place(row: Row) -> tuple[str, str, int]:
    return row["source"], row["path"], row["page"]


def _faults(rows: Sequence[Row], *columns: str) -> list[Row]:
    return pick(rows, "path", "page", *columns)


def _cost(calls: Sequence[Row]) -> dict[str, Any]:
    return {
        "engine calls": len(calls),
        "calls by engine": tally(row["engine"] for row in calls),
        "input tokens": sum(row["input_tokens"] for row in calls),
        "output tokens": sum(row["output_tokens"] for row in calls),
    }
