"""Writes a batch's Markdown and Dolma shard, and takes away what its documents replace."""

import itertools
from concurrent.futures import ThreadPoolExecutor

import msgspec

from pagemend.workspace.batch import Batch, BatchFile
from pagemend.workspace.fetching import TRANSFER_THREADS
from pagemend.workspace.ledger import one_of
from pagemend.workspace.ledger.compaction import merge_writers
from pagemend.workspace.ledger.rows import CompletionRow, PublicationRow, now
from pagemend.workspace.publishing import figures, markdown
from pagemend.workspace.publishing.document import publish_document
from pagemend.workspace.publishing.dolma import PublishedPages, rebuild_shard
from pagereader.errors import PagemendError


class SourcesChangedError(PagemendError):
    """Some files could not be had as the scan saw them. The rest of the batch is published."""


def publish(batch: Batch) -> None:
    with batch.workspace.lock("publish"):
        replaced = batch.replaced()
        standing = [file for file in batch.files if file.row.file_id not in replaced]
        earlier = _earlier_publications(batch)
        pages = _write_documents(batch, [file for file in standing if not file.unavailable], earlier)
        batch.files = []
        for name in sorted(
            {batch.name, *_with_copies(batch)} | {row.batch for row in earlier.values() if row.output}
        ):
            shard = rebuild_shard(batch.workspace, name, pages)
            batch.writer.add(msgspec.structs.replace(shard, batch=batch.name))
        batch.writer.flush()
    if missing := [each for each in standing if each.unavailable and not each.published]:
        raise SourcesChangedError(
            f"{len(missing)} of batch {batch.name}'s files stay pending, among them "
            f"{missing[0].row.path!r}: {missing[0].unavailable}."
        )
    published = batch.ledger.rows(PublicationRow, "SELECT * FROM latest_publications", [batch.name])
    failed = sum(row.failed_pages for row in published if row.file_id not in replaced)
    batch.writer.add(CompletionRow(batch=batch.name, failed_pages=failed, completed_at=now()))
    batch.writer.flush()
    merge_writers(batch.ledger, batch.name)


def _with_copies(batch: Batch) -> set[str]:
    """The batches with a copy of a file that came or went here: their records name the first copy."""
    versions = one_of("document", (row.document for row in batch.manifest))
    sql = f"""SELECT DISTINCT batch FROM current_files
              WHERE sha256 IN (SELECT sha256 FROM file_rows WHERE {versions})"""
    others = {row["batch"] for row in batch.ledger.stream(sql)} - {batch.name}
    return others and others & batch.ledger.completed_batches()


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


def _write_documents(
    batch: Batch, documents: list[BatchFile], earlier: dict[str, PublicationRow]
) -> PublishedPages:
    def write(document: BatchFile) -> PublicationRow:
        before = document.published or earlier.get(document.row.document)
        return publish_document(batch, document, before.output if before else None)

    documents.sort(key=lambda document: document.row.state == "present")
    threads = ThreadPoolExecutor(TRANSFER_THREADS)
    try:
        # Deletions end first, since a file that has moved takes its old name.
        rounds = itertools.groupby(documents, lambda document: document.row.state == "present")
        results = (result for _, some in rounds for result in threads.map(write, list(some)))
        written = list(batch.progress.track(results, "Publishing", len(documents), "files"))
    finally:
        threads.shutdown(cancel_futures=True)
    batch.writer.flush()
    if batch.workspace.location.startswith("s3://"):
        # No lock reaches other machines. What one replaced meanwhile must not stand; a scan restores gaps.
        replaced = batch.replaced()
        for document, publication in zip(documents, written, strict=True):
            if publication.file_id in replaced and publication.output:
                markdown.remove(batch.workspace.store, document.row, publication.output)
                figures.remove(batch.workspace.store, document.row, kept=())
    return {(row.file_id, row.published_at): file.pages for file, row in zip(documents, written, strict=True)}
