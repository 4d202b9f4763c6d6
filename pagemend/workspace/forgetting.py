"""Takes documents out of a workspace, and erases their text from the ledger."""

import uuid
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

import msgspec

from pagemend.workspace import Workspace
from pagemend.workspace.ledger import one_of, rows
from pagemend.workspace.ledger.compaction import delete_loose, delete_packed
from pagemend.workspace.ledger.parquet import quoted
from pagemend.workspace.ledger.rows import FULL_PATH, FileRow, joined_path, now
from pagemend.workspace.scanning.manifests import Manifests
from pagemend.workspace.sources import absolute, is_under
from pagereader.errors import UsageError


class Withdrawn(NamedTuple):
    versions: list[FileRow]
    """Every version that there ever was of the files."""
    current: list[FileRow]
    sources: list[str]


class Erased(NamedTuple):
    pages: int
    calls: int
    shared_pages: int
    """Those that another current document has too, and that so stay in the ledger."""
    batches: set[str]


def withdraw(workspace: Workspace, paths: Sequence[str]) -> Withdrawn:
    """Makes batches that delete the files, and keeps later scans from bringing them back."""
    with workspace.lock("scan"):
        manifests = Manifests(workspace.ledger, workspace.settings.batch_pages)
        found = dict(_versions(workspace, path) for path in paths)
        versions = {row.file_id: row for own in found.values() for row in own}
        sql = f"SELECT * FROM current_files WHERE {one_of('file_id', versions)} ORDER BY file_id"
        current = list(workspace.ledger.rows(FileRow, sql))
        with workspace.changing_settings() as settings:
            gone = [
                source for source in settings.sources if any(is_under(source, target) for target in found)
            ]
            sources = tuple(source for source in settings.sources if source not in gone)
            forgotten = tuple(dict.fromkeys([*settings.forgotten, *found]))
            workspace.save(msgspec.structs.replace(settings, sources=sources, forgotten=forgotten))
        scan, moment = uuid.uuid4().hex[:12], now()
        for row in current:
            manifests.add(row.successor(scan, moment, state="deleted", pages=0, reason=None))
        manifests.commit()
    return Withdrawn(list(versions.values()), current, gone)


def _versions(workspace: Workspace, path: str) -> tuple[str, list[FileRow]]:
    target = absolute(path)
    sql = f"""SELECT * FROM file_rows
              WHERE origin = {quoted(target)}
                 OR starts_with({FULL_PATH} || '/', {quoted(target.rstrip("/") + "/")})"""
    found = list(workspace.ledger.rows(FileRow, sql))
    if not found and target not in workspace.settings.sources:
        raise UsageError(
            f"{workspace.location} has nothing from {target}. Give the path of the source file or folder."
        )
    return target, found


def is_forgotten(workspace: Workspace, version: Mapping[str, Any]) -> bool:
    """Of a row of `history`, which keeps a name that `pagemend forget` has erased from Dagster."""
    path = joined_path(version["source"], version["path"])
    return version["change"] == "deleted" and any(
        is_under(path, place) or fnmatchcase(path, place.replace("**/", "*"))
        for place in workspace.settings.forgotten
    )


def erase(workspace: Workspace, versions: Sequence[FileRow]) -> Erased:
    """For files that are withdrawn. It reaches their pages under earlier names too, and can be run again."""
    ledger = workspace.ledger
    paths = one_of(FULL_PATH, (row.shown_path for row in versions))
    hashes = one_of("sha256", (row.sha256 for row in versions))
    keys = ledger.query(
        f"""WITH placed AS (FROM page_rows JOIN file_rows USING (file_id) WHERE key IS NOT NULL)
            SELECT key, key IN (SELECT key FROM placed SEMI JOIN current_files USING (sha256)) AS is_shared
            FROM (SELECT key FROM placed WHERE {hashes} UNION SELECT key FROM attempt_rows WHERE {paths})"""
    )
    by_key = one_of("key", (row["key"] for row in keys if not row["is_shared"]))
    files = ledger.query(
        f"""SELECT file_id, batch, sha256, sha256 IN (SELECT sha256 FROM current_files) AS is_shared
            FROM file_rows
            WHERE ({paths} OR {hashes} OR file_id IN (SELECT file_id FROM page_rows WHERE {by_key}))
              AND file_id NOT IN (SELECT file_id FROM current_files)"""
    )
    calls = ledger.query(f"SELECT batch FROM attempt_rows WHERE {by_key}")
    by_file = one_of("file_id", (row["file_id"] for row in files))
    # What is needed to find the rest goes last, and a call before its answer.
    conditions: dict[type[rows.Row], str] = {
        rows.EvidenceRow: one_of("sha256", (row["sha256"] for row in files if not row["is_shared"])),
        rows.FindingRow: f"{paths} OR {by_key}",
        rows.AttemptRow: by_key,
        rows.AnswerRow: "attempt_id NOT IN (SELECT attempt_id FROM attempt_rows)",
        rows.ResultRow: by_file,
        rows.BlockRow: by_file,
        rows.PageRow: by_file,
    }
    batches = {row["batch"] for row in (*files, *calls)}
    for table, condition in conditions.items():
        for batch in sorted(batches):
            with workspace.lock(f"batch-{batch}"):
                delete_loose(ledger, table, batch, condition)
        with workspace.lock("scan"):
            delete_packed(ledger, table, batches, condition)
    shared = sum(row["is_shared"] for row in keys)
    return Erased(len(keys) - shared, len(calls), shared, batches)
