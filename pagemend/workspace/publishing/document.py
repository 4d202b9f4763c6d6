"""Publishes one document: its figures and Markdown first, then the ledger rows that say it is there."""

import re
from collections import Counter
from collections.abc import Iterator
from datetime import datetime, timedelta

import msgspec
from rapidfuzz.distance import Levenshtein

from pagemend.document import Page
from pagemend.wording import counted
from pagemend.workspace.batch import Batch, BatchFile
from pagemend.workspace.ledger.rows import (
    BlockRow,
    FileRow,
    OutputRow,
    PageRow,
    PublicationRow,
    ResultRow,
    Row,
    now,
)
from pagemend.workspace.publishing import figures, markdown
from repair.records import Settled, Span

_QUOTED = re.compile(r"“[^”]*”|\d+")


def publish_document(batch: Batch, document: BatchFile, earlier_output: str | None) -> PublicationRow:
    row, store = document.row, batch.workspace.store
    moment = now()
    if document.published:  # Another machine's clock may be ahead of ours.
        moment = max(moment, document.published.published_at + timedelta(microseconds=1))
    publication = PublicationRow(
        batch=batch.name,
        file_id=row.file_id,
        published_at=moment,
        document=row.document,
        status=row.state if row.state != "present" else "quarantined" if document.crashed else "filtered",
        reason=document.rejection,
        output=None,
        failed_pages=0,
    )
    pages = []
    if row.state == "present" and not document.rejection:
        pages = document.pages
        assert len(pages) == row.pages, "every page is accounted for"
        sizes = {name: file.stat().st_size for name, file in document.figures.items()}
        for name, file in document.figures.items():
            store.move_in(name, file)
        publication.output = markdown.write(store, row, content := markdown.render(row, pages))
        for name, size in (sizes | {f"markdown/{publication.output}": len(content)}).items():
            batch.writer.add(OutputRow(batch=batch.name, name=name, bytes=size, written_at=moment))
        publication.failed_pages = sum(page.result.failed for page in pages)
        publication.status = "partial" if publication.failed_pages else "complete"
        if publication.failed_pages:
            publication.reason = f"{publication.failed_pages} of {counted(row.pages, 'page')} failed"
    if row.replaces is not None or document.published:
        for name in {row.output, earlier_output or row.output} - {publication.output}:
            markdown.remove(store, row, name)
        figures.remove(store, row, kept=document.figures)
    rows = list(_page_rows(row, pages, moment))
    demoted = {page.number for page in pages if page.result.demoted}
    kinds = Counter(
        (each.status, each.engine, each.repaired, _doubt(each), each.page in demoted)
        for each in rows
        if isinstance(each, PageRow)
    )
    publication.tally = msgspec.json.encode(
        [[*kind[:3], count, *kind[3:]] for kind, count in kinds.items()]
    ).decode()
    batch.writer.add(*rows, publication)
    return publication


def _doubt(page: PageRow) -> str | None:
    """The first one, without the words that it quotes, so that pages can be counted by it."""
    return (
        _QUOTED.sub("…", page.reason).partition("; ")[0]
        if page.status == "unverified" and page.reason
        else None
    )


def _page_rows(row: FileRow, pages: list[Page], moment: datetime) -> Iterator[Row]:
    for page in pages:
        number, result = page.number, page.result
        yield BlockRow(
            batch=row.batch,
            file_id=row.file_id,
            published_at=moment,
            page=number,
            blocks=msgspec.json.encode(page.blocks).decode(),
        )
        settled, findings = result.settled, result.audit.findings
        yield ResultRow(
            batch=row.batch,
            file_id=row.file_id,
            published_at=moment,
            page=number,
            result=msgspec.json.encode(result).decode(),
        )
        yield PageRow(
            batch=row.batch,
            file_id=row.file_id,
            published_at=moment,
            page=number,
            status=result.audit.status,
            engine=settled.engine if settled else None,
            repaired=result.repaired,
            route=result.route.target if result.route else None,
            route_reason=result.route.reason if result.route else None,
            reused=result.reused,
            faults=list(dict.fromkeys(finding.kind for finding in findings)),
            reason=page.reason,
            spans=moved_spans(settled, page.markdown) if settled else [],
            characters=len(page.markdown),
            key=result.key,
            attempt_id=settled.attempt_id if settled else None,
        )


def moved_spans(settled: Settled, text: str) -> list[Span]:
    """Who wrote what, once the document has left out or changed some of the page's blocks."""
    steps = list(Levenshtein.opcodes(settled.text, text)) if len(settled.spans) > 1 else []
    ends = [
        next(
            min(step.dest_start + span.end - step.src_start, step.dest_end)
            for step in steps
            if span.end <= step.src_end
        )
        for span in settled.spans[:-1]
    ]
    moved = zip([0, *ends], [*ends, len(text)], settled.spans, strict=False)
    return [Span(start, end, span.engine) for start, end, span in moved if start < end]
