"""What one run knows about its batch, handed from stage to stage."""

import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec

from pagemend.engines.roster import Engines
from pagemend.flow import Call, Cascade, Page
from pagemend.interleave import Steps, interleave
from pagemend.progress import Progress
from pagemend.routing import Route
from pagemend.workspace import Workspace
from pagemend.workspace.ledger import one_of
from pagemend.workspace.ledger.rows import AnswerRow, AttemptRow, FileRow, FindingRow, PublicationRow, now
from pagemend.workspace.ledger.writer import Writer
from pagemend.workspace.results import PageResult, load_results
from pagereader.engine import Identity, PageRef
from pagereader.errors import UsageError
from repair.records import Finding


@dataclass(eq=False)
class Document:
    row: FileRow
    published: PublicationRow | None
    results: dict[int, PageResult]
    """By page number: at first the earlier publication's, at last every page's."""
    file: PageRef | None = None
    passed_filters: bool = False
    rejection: str | None = None
    """Why a filter turned it away."""
    unavailable: str | None = None
    """Why its file could not be had. It stays pending."""

    @property
    def unfinished_pages(self) -> list[int]:
        numbers = range(1, self.row.pages + 1)
        return [number for number in numbers if number not in self.results or self.results[number].failed]


@dataclass(eq=False, kw_only=True)
class Content(Page):
    """What is drawn on one or more pages of the batch. It is converted once."""

    key: str
    size: tuple[float, float]
    places: list[tuple[Document, int]] = field(default_factory=list)
    route: Route | None = None
    payers: dict[str, tuple[str, str, int]] = field(default_factory=dict)
    """For each call, the source, path and page that it was made for."""

    def describe(self, **more: Any) -> dict[str, Any]:
        document, number = self.places[0]
        return {"path": document.row.path, "page": number, **more}


class Batch:
    def __init__(
        self, name: str, run_id: str, workspace: Workspace, engines: Engines, progress: Progress
    ) -> None:
        self.name, self.run_id = name, run_id
        self.workspace, self.engines, self.progress = workspace, engines, progress
        self.ledger, self.settings = workspace.ledger, workspace.settings
        self.writer = Writer(self.ledger, name)
        self.folder: Path = workspace.state / "batches" / name
        self.manifest: list[FileRow] = []
        self.documents: list[Document] = []
        """Those with work left that no later version has replaced."""
        self.contents: list[Content] = []

    @contextmanager
    def opened(self) -> Iterator[None]:
        with self.workspace.lock(f"batch-{self.name}"), self.writer:
            self._load()
            shutil.rmtree(self.folder, ignore_errors=True)
            self.folder.mkdir(parents=True)
            try:
                yield
            finally:
                shutil.rmtree(self.folder, ignore_errors=True)

    def _load(self) -> None:
        here = [self.name]
        self.manifest = list(self.ledger.rows(FileRow, "SELECT * FROM file_rows ORDER BY file_id", here))
        if not self.manifest:
            raise UsageError(f"{self.workspace.location} has no batch {self.name}")
        replaced = self.replaced()
        latest = self.ledger.rows(PublicationRow, "SELECT * FROM latest_publications", here)
        published = {row.file_id: row for row in latest}
        unfinished = [
            row
            for row in self.manifest
            if row.file_id not in replaced
            and (row.file_id not in published or published[row.file_id].failed_pages)
        ]
        results = load_results(self.ledger, [row.file_id for row in unfinished if row.file_id in published])
        self.documents = [
            Document(row, published.get(row.file_id), results[row.file_id]) for row in unfinished
        ]

    def replaced(self) -> set[int]:
        """The files of this batch that have a later version now."""
        ids = {row.document: row.file_id for row in self.manifest}
        later = f"file_id > {self.manifest[-1].file_id} AND {one_of('document', ids)}"
        return {
            ids[row["document"]]
            for row in self.ledger.stream(f"SELECT document FROM file_rows WHERE {later}")
        }

    def work(self, steps: Iterable[Steps[Any]], doing: str, total: int) -> None:
        for _ in self.progress.track(interleave(steps, self.engines.window), doing, total):
            pass

    def cascade(self, stage: str) -> Cascade:
        def record(content: Page, identity: Identity, call: Call) -> None:
            assert isinstance(content, Content)
            document, number = content.places[0]
            row, answer = document.row, call.answer
            content.payers[call.id] = (row.source, row.path, number)
            self.writer.add(
                AnswerRow(batch=self.name, attempt_id=call.id, answer=msgspec.json.encode(answer).decode()),
                AttemptRow(
                    batch=self.name,
                    attempt_id=call.id,
                    source=row.source,
                    path=row.path,
                    page=number,
                    key=content.key,
                    engine=identity.name,
                    model=identity.model,
                    version=identity.version,
                    settings=identity.settings,
                    fingerprint=call.fingerprint,
                    call=msgspec.json.encode(answer.call).decode(),
                    stage=stage,
                    input_tokens=answer.input_tokens,
                    output_tokens=answer.output_tokens,
                    seconds=answer.seconds,
                    outcome=answer.outcome,
                    detail=answer.detail,
                    run_id=self.run_id,
                    created_at=now(),
                ),
            )

        return Cascade(self.engines, record)

    def record_finding(
        self, place: tuple[Document, int], finding: Finding, key: str | None = None, call: Call | None = None
    ) -> None:
        document, number = place
        start, end = finding.span or (None, None)
        self.writer.add(
            FindingRow(
                batch=self.name,
                source=document.row.source,
                path=document.row.path,
                page=number,
                key=key,
                kind=finding.kind,
                message=finding.message,
                attempt_id=call.id if call else None,
                engine=call.engine if call else None,
                span_start=start,
                span_end=end,
                box=finding.box,
                created_at=now(),
            )
        )

    def record_findings(self, content: Content, calls: Iterable[Call]) -> None:
        for call in calls:
            for finding in content.audits[call.id].findings:
                for place in content.places:
                    self.record_finding(place, finding, content.key, call)
