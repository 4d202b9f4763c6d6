"""Writes a batch's Markdown and Dolma shard, and takes away what its documents replace."""

from concurrent.futures import ThreadPoolExecutor

from assets.metadata import Shown, preview, tally
from pagemend.workspace.batch import Batch, Document
from pagemend.workspace.fetching import TRANSFER_THREADS
from pagemend.workspace.filtering import reject_by_converted_text
from pagemend.workspace.ledger import one_of
from pagemend.workspace.ledger.rows import CompletionRow, PublicationRow, now
from pagemend.workspace.publishing import markdown
from pagemend.workspace.publishing.document import publish_document
from pagemend.workspace.publishing.dolma import rebuild_shard
from pagereader.errors import PagemendError


class SourcesChangedError(PagemendError):
    """Some files could not be had as the scan saw them. The rest of the batch is published."""


def publish(batch: Batch) -> Shown:
    reject_by_converted_text(batch)
    batch.contents = []  # Frees the evidence.
    with batch.workspace.lock("publish"):
        replaced = batch.replaced()
        standing = [document for document in batch.documents if document.row.file_id not in replaced]
        earlier = _earlier_publications(batch)
        _write_documents(batch, [document for document in standing if not document.unavailable], earlier)
        batch.documents = []
        for name in sorted({batch.name} | {row.batch for row in earlier.values() if row.output}):
            rebuild_shard(batch.workspace, name)
    if missing := [each for each in standing if each.unavailable and not each.published]:
        raise SourcesChangedError(
            f"{len(missing)} of batch {batch.name}'s files stay pending, among them "
            f"{missing[0].row.path!r}: {missing[0].unavailable}."
        )
    shown = _describe(batch)
    batch.writer.add(CompletionRow(batch=batch.name, failed_pages=len(shown.faults), completed_at=now()))
    batch.writer.flush()
    batch.ledger.compact(batch.name)
    return shown


def _earlier_publications(batch: Batch) -> dict[str, PublicationRow]:
    """For each document, what the last of its versions before this batch published."""
    rows = batch.ledger.rows(
        PublicationRow,
        f"""SELECT * FROM publication_rows
            WHERE file_id < {batch.manifest[0].file_id}
              AND {one_of("document", (row.document for row in batch.manifest))}
            ORDER BY file_id, published_at""",
    )
    return {row.document: row for row in rows}


def _write_documents(batch: Batch, documents: list[Document], earlier: dict[str, PublicationRow]) -> None:
    def write(document: Document) -> PublicationRow:
        before = document.published or earlier.get(document.row.document)
        return publish_document(batch, document, before.output if before else None)

    threads = ThreadPoolExecutor(TRANSFER_THREADS)
    try:
        written = list(
            batch.progress.track(threads.map(write, documents), "Publishing", len(documents), "files")
        )
    finally:
        threads.shutdown(cancel_futures=True)
    batch.writer.flush()
    if batch.workspace.location.startswith("s3://"):
        # No lock reaches other machines. What one replaced meanwhile must not stand; a scan restores gaps.
        replaced = batch.replaced()
        for document, publication in zip(documents, written, strict=True):
            if publication.file_id in replaced and publication.output:
                markdown.remove(batch.workspace.store, document.row, publication.output)


def _describe(batch: Batch) -> Shown:
    replaced, here = batch.replaced(), [batch.name]
    documents = batch.ledger.query("SELECT * FROM documents ORDER BY file_id", batches=here)
    documents = [row for row in documents if row["file_id"] not in replaced]
    sql = "SELECT file_id, path, page, status, engine, repaired, reason FROM pages ORDER BY file_id, page"
    pages = [row for row in batch.ledger.stream(sql, batches=here) if row["file_id"] not in replaced]
    first = next((row["output"] for row in documents if row["output"]), None)
    sample = batch.workspace.store.read(f"markdown/{first}") if first else None
    metadata = {
        "pages": len(pages),
        "repaired pages": sum(row["repaired"] for row in pages),
        "documents by status": tally(row["status"] for row in documents),
        "pages by status": tally(row["status"] for row in pages),
        "pages by engine": tally(row["engine"] or "none" for row in pages),
        "preview": preview((sample or b"").decode(errors="replace")),
    }
    failed = [row for row in pages if row["status"] == "failed"]
    return Shown(metadata, [{name: row[name] for name in ("path", "page", "reason")} for row in failed])
