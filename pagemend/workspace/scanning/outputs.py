"""Finds published files that have since been deleted, emptied or cut short."""

from pagemend.workspace import Workspace
from pagemend.workspace.ledger import one_of
from pagemend.workspace.ledger.rows import FileRow
from pagemend.workspace.publishing import markdown
from pagemend.workspace.publishing.dolma import shard_name
from pagemend.workspace.results import load_pages

_PUBLISHED = """
    SELECT file_id, batch, 'markdown/' || output AS name FROM documents
    WHERE output IS NOT NULL AND batch IN (SELECT batch FROM completion_rows)"""


def damaged_outputs(workspace: Workspace) -> dict[int, str | None]:
    """The documents to publish again, each with its Markdown file if a stump of that is in the way."""
    ledger, store = workspace.ledger, workspace.store
    sizes = dict(store.sizes("markdown/")) | dict(store.sizes("dolma/"))
    sql = "SELECT name, arg_max(bytes, written_at) AS bytes FROM output_rows GROUP BY name"
    written = {row["name"]: row["bytes"] for row in ledger.stream(sql)}
    damaged: dict[int, str | None] = {}
    shrunk = {}
    for row in ledger.query(_PUBLISHED):
        name, shard = row["name"], shard_name(row["batch"])
        if name not in sizes or not sizes.get(shard) or sizes[shard] != written.get(shard, sizes[shard]):
            damaged[row["file_id"]] = None
        if name in sizes and sizes[name] < written.get(name, 1):
            shrunk[row["file_id"]] = name
    pages = load_pages(ledger, shrunk)
    for file in (
        ledger.rows(FileRow, f"SELECT * FROM file_rows WHERE {one_of('file_id', shrunk)}") if shrunk else ()
    ):
        # Any other change is someone's edit, which stays.
        if markdown.render(file, pages[file.file_id]).startswith(store.read(shrunk[file.file_id]) or b""):
            damaged[file.file_id] = shrunk[file.file_id]
    return damaged
