"""Fetches a batch's files and gathers each unfinished page's evidence, or reads it back."""

from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

import msgspec

from assets.metadata import Shown, tally
from pagemend.interleave import Steps
from pagemend.workers import TaskError
from pagemend.workspace.batch import Batch, Content, Document
from pagemend.workspace.fetching import TRANSFER_THREADS, UnavailableError, fetch_document
from pagemend.workspace.filtering import reject_by_text_layer
from pagemend.workspace.ledger import one_of
from pagemend.workspace.ledger.rows import EvidenceRow
from pagemend.workspace.results import PageResult
from pagereader.engine import PageRef
from pagereader.errors import UnreadableError
from pagereader.packing import gather_packed, unpack
from pagereader.version import READER_VERSION
from repair.records import Audit, Finding


def ingest(batch: Batch) -> Shown:
    ingestion = _Ingestion(batch)
    twins = defaultdict(list)
    for document in batch.documents:
        if document.row.state == "present":
            twins[document.row.sha256].append(document)
    total = sum(len(_unfinished(documents)) for documents in twins.values())
    threads = ThreadPoolExecutor(TRANSFER_THREADS)
    try:
        fetched = zip(twins.values(), threads.map(ingestion.fetch, twins.values()), strict=True)
        steps = (each for documents, file in fetched if file for each in ingestion.pages(documents, file))
        batch.work(steps, "Reading", total)
    finally:
        threads.shutdown(wait=False, cancel_futures=True)
    for content in ingestion.contents.values():  # Workers finish in any order; who pays must not vary.
        content.places.sort(key=lambda place: (place[0].row.file_id, place[1]))
    batch.contents = sorted(
        ingestion.contents.values(), key=lambda each: (each.places[0][0].row.file_id, each.places[0][1])
    )
    reject_by_text_layer(batch)
    metadata = {
        "documents": sum(map(len, twins.values())),
        "pages": len(ingestion.layers) + len(ingestion.unreadable),
        "distinct pages": len(ingestion.contents),
        "text layers": tally(ingestion.layers),
    }
    return Shown(metadata, ingestion.unreadable)


def _unfinished(twins: list[Document]) -> dict[int, list[Document]]:
    wanting = defaultdict(list)
    for document in twins:
        for number in document.unfinished_pages:
            wanting[number].append(document)
    return wanting


class _Ingestion:
    """Works on twins, which are documents with the same bytes."""

    def __init__(self, batch: Batch) -> None:
        self.contents: dict[str, Content] = {}
        self.layers: list[str] = []
        self.unreadable: list[dict[str, object]] = []
        self._batch = batch
        hashes = one_of("sha256", {document.row.sha256 for document in batch.documents})
        seen_in = {row["batch"] for row in batch.ledger.stream(f"SELECT batch FROM file_rows WHERE {hashes}")}
        sql = f"SELECT * FROM evidence_rows WHERE version = {READER_VERSION} AND {hashes}"
        self._stored = {
            (row.sha256, row.page): row.packed for row in batch.ledger.rows(EvidenceRow, sql, seen_in)
        }

    def fetch(self, twins: list[Document]) -> PageRef | UnreadableError | None:
        batch = self._batch
        for document in twins:
            try:
                return fetch_document(
                    document.row, batch.folder, batch.engines.pool, batch.settings.page_seconds
                )
            except UnreadableError as error:
                return error
            except UnavailableError as error:
                document.unavailable = str(error)
        return None

    def pages(self, twins: list[Document], file: PageRef | UnreadableError) -> Iterator[Steps[None]]:
        for document in twins:
            document.file = file if isinstance(file, PageRef) else None
        for number, wanting in _unfinished([each for each in twins if not each.unavailable]).items():
            yield self._page(file, number, wanting)

    def _page(self, file: PageRef | UnreadableError, number: int, wanting: list[Document]) -> Steps[None]:
        batch, sha256 = self._batch, str(wanting[0].row.sha256)
        if isinstance(file, UnreadableError):
            return self._give_up(number, wanting, file)
        ref = msgspec.structs.replace(file, number=number)
        packed = self._stored.get((sha256, number))
        if packed is None:
            try:
                packed = yield batch.engines.pool.submit(
                    gather_packed, ref, timeout=batch.settings.page_seconds
                )
            except (TaskError, UnreadableError) as error:
                return self._give_up(number, wanting, error)
            batch.writer.add(
                EvidenceRow(
                    batch=batch.name, sha256=sha256, page=number, version=READER_VERSION, packed=packed
                )
            )
        evidence = unpack(packed)
        content = Content(ref, packed, key=evidence.key, size=(evidence.width, evidence.height))
        self.contents.setdefault(evidence.key, content).places += [(document, number) for document in wanting]
        self.layers += [evidence.layer] * len(wanting)
        return None

    def _give_up(self, number: int, wanting: list[Document], error: Exception) -> None:
        finding = Finding("unreadable", f"The page could not be read: {error}.")
        for document in wanting:
            document.results.setdefault(number, PageResult(Audit("failed", [finding])))
            self._batch.record_finding((document, number), finding)
            self.unreadable.append({"path": document.row.path, "page": number, "fault": finding.message})
