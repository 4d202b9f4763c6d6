"""Finds published files that have since been deleted, emptied or cut short."""

from pagemend.workspace import Workspace
from pagemend.workspace.ledger import one_of
from pagemend.workspace.ledger.rows import FileRow
from pagemend.workspace.publishing import figures, markdown
from pagemend.workspace.publishing.dolma import shard_name
from pagemend.workspace.results import load_pages

_PUBLISHED = """
    SELECT file_id, batch, 'markdown/' || output AS name FROM documents
    WHERE output IS NOT NULL AND batch IN (SELECT batch FROM completion_rows)"""
_FIGURES = f"""
    SELECT file_id, name, o.bytes FROM output_rows o JOIN documents d
    ON o.batch = d.batch AND written_at = published_at WHERE starts_with(name, '{figures.FOLDER}')
    AND suffix(name, '.png')"""


def damaged_outputs(workspace: Workspace) -> dict[int, str | None]:
    """The documents to publish again, each with its Markdown file if a cut copy is in the way."""
    ledger, store = workspace.ledger, workspace.store
    sizes = dict(store.sizes("markdown/")) | dict(store.sizes("dolma/"))
    sql = "SELECT name, arg_max(bytes, written_at) AS bytes FROM output_rows GROUP BY name"
    written = {row["name"]: row["bytes"] for row in ledger.stream(sql)}
    drawn = ledger.stream(_FIGURES) if workspace.settings.figures else ()
    damaged: dict[int, str | None] = {
        row["file_id"]: None for row in drawn if sizes.get(row["name"], 0) < row["bytes"]
    }
    shrunk = {}
    for row in ledger.query(_PUBLISHED):
        name, shard = row["name"], shard_name(row["batch"])
        size = sizes.get(shard, 0)  # A batch with no text has no shard, and format 1 noted no sizes.
        if name not in sizes or size != written.get(shard, size or None):
            damaged[row["file_id"]] = None
        if name in sizes and sizes[name] < written.get(name, 1):
            shrunk[row["file_id"]] = name
    pages = load_pages(ledger, shrunk)
    sql = f"SELECT * FROM file_rows WHERE {one_of('file_id', shrunk)}"
    for file in ledger.rows(FileRow, sql) if shrunk else ():
        # Any other change is someone's edit, which stays.
        if markdown.render(file, pages[file.file_id]).startswith(store.read(shrunk[file.file_id]) or b""):
            damaged[file.file_id] = shrunk[file.file_id]
    return damaged
