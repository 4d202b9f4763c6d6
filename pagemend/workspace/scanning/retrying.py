"""Puts published documents into new batches, so that some of their pages get another try."""

import uuid
from collections.abc import Sequence
from fnmatch import fnmatchcase

from pagemend.results import PageResult
from pagemend.workspace import Workspace
from pagemend.workspace.ledger.rows import FileRow, now
from pagemend.workspace.recipe import Recipe
from pagemend.workspace.scanning.manifests import Manifests
from pagereader.errors import UsageError

DEMOTED = """SELECT file_id FROM latest_publications
             WHERE list_bool_or(json_extract(tally, '$[*][5]')::BOOLEAN[])"""
PUBLISHED = """SELECT * FROM current_files SEMI JOIN latest_publications USING (file_id)
               WHERE state = 'present' ORDER BY file_id"""


def queue_retries(workspace: Workspace, globs: Sequence[str]) -> None:
    """Takes up the documents that have demoted pages, and all pages of those that match a glob."""
    ledger, name, moment = workspace.ledger, uuid.uuid4().hex[:12], now()
    ledger.check_whole()
    with workspace.lock("scan"):
        manifests = Manifests(ledger, workspace.settings.batch_pages)
        demoted = {row["file_id"] for row in ledger.stream(DEMOTED)} if workspace.settings.has_vlm else set()
        chosen, unmatched, recipe = [], set(globs), str(Recipe.of(workspace.settings))
        for row in ledger.rows(FileRow, PUBLISHED) if globs or demoted else ():
            names = (row.path, row.shown_path)
            matched = {glob for glob in globs for each in names if glob == each or fnmatchcase(each, glob)}
            unmatched -= matched
            if matched or row.file_id in demoted:
                scope = "all" if matched else "demoted"
                chosen.append(row.successor(name, moment, recipe=recipe, retry=scope))
        if unmatched:
            raise UsageError(f"no converted document's path matches {min(unmatched)!r}")
        for row in chosen:
            manifests.add(row)
        manifests.commit()


def is_tried_anew(row: FileRow, earlier: PageResult) -> bool:
    """Of a page of a retry's row, given its result in the version that the row replaces."""
    return row.retry == "all" or earlier.failed or earlier.demoted
