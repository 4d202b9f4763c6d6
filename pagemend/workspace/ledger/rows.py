"""The ledger's tables. Each is a record type whose fields are its Parquet columns."""

import os
from datetime import UTC, datetime
from typing import ClassVar, Literal

import msgspec

from pagereader.blocks import Box
from repair.records import Span

FILES_IN_A_BATCH = 1 << 32
"""A `file_id` is its batch's number times this, plus its place in the manifest."""


FULL_PATH = "(rtrim(source, '/') || '/' || path)"
"""SQL for a row's `shown_path`."""
BY_A_VLM = "starts_with(engine, 'vlm:')"
"""SQL for the calls and pages that a VLM wrote."""


def joined_path(source: str, path: str) -> str:
    """What `FULL_PATH` gives in SQL."""
    return f"{source.rstrip('/')}/{path}"


def batch_name(number: int) -> str:
    return f"{number:06}"


def batch_of(file_id: int) -> str:
    return batch_name(file_id // FILES_IN_A_BATCH)


def now() -> datetime:
    return datetime.now(UTC).replace(tzinfo=None)


class Row(msgspec.Struct, kw_only=True):
    table: ClassVar[str]
    batch: str


class FileRow(Row, kw_only=True):
    """A version of a source file. A batch's rows are its manifest."""

    table = "file_rows"
    file_id: int
    replaces: int | None
    document: str
    """The same for every version of the file."""
    origin: str
    """The SOURCE argument that found it."""
    source: str
    path: str
    raw_path: bytes | None
    """Set where the name on disk is not UTF-8."""
    stamp: str
    """Changes when the file does, and is had without reading the file."""
    size: int
    sha256: str | None
    pages: int
    kind: Literal["pdf", "locked", "image"]
    state: Literal["present", "quarantined", "deleted"]
    reason: str | None
    output: str
    recipe: str
    scan_id: str
    seen_at: datetime
    retry: Literal["demoted", "all"] | None = None
    """Where the row only asks for another try: of its failed and demoted pages, or of all."""

    @property
    def real_path(self) -> str:
        return os.fsdecode(self.raw_path) if self.raw_path else self.path

    @property
    def full_path(self) -> str:
        return joined_path(self.source, self.real_path)

    @property
    def shown_path(self) -> str:
        return joined_path(self.source, self.path)

    def successor(self, scan_id: str, seen_at: datetime, **changes: object) -> "FileRow":
        own = {"replaces": self.file_id, "scan_id": scan_id, "seen_at": seen_at, "retry": None}
        return msgspec.structs.replace(self, **(own | changes))


class EvidenceRow(Row, kw_only=True):
    table = "evidence_rows"
    sha256: str
    page: int
    version: int
    packed: bytes


class AnswerRow(Row, kw_only=True):
    table = "answer_rows"
    attempt_id: str
    answer: str
    """JSON of an `Answer`."""


class AttemptRow(Row, kw_only=True):
    table = "attempt_rows"
    attempt_id: str
    source: str
    path: str
    page: int
    key: str
    engine: str
    model: str
    version: str
    settings: str
    fingerprint: str
    call: str
    stage: str
    input_tokens: int
    output_tokens: int
    seconds: float
    outcome: str
    detail: str
    run_id: str
    created_at: datetime


class FindingRow(Row, kw_only=True):
    table = "finding_rows"
    source: str
    path: str
    page: int
    key: str | None
    kind: str
    message: str
    attempt_id: str | None
    engine: str | None
    span_start: int | None
    span_end: int | None
    box: Box | None
    created_at: datetime


class ResultRow(Row, kw_only=True):
    table = "result_rows"
    file_id: int
    published_at: datetime
    page: int
    result: str
    """JSON of a `PageResult`."""


class BlockRow(Row, kw_only=True):
    table = "block_rows"
    file_id: int
    published_at: datetime
    page: int
    blocks: str
    """JSON of the page's blocks, as they stand in the document."""


class AliasRow(Row, kw_only=True):
    """A page's key or an engine's fingerprint, and the `name` that its calls were first stored under."""

    table = "alias_rows"
    alias: str
    name: str


class PageRow(Row, kw_only=True):
    table = "page_rows"
    file_id: int
    published_at: datetime
    page: int
    status: str
    engine: str | None
    repaired: bool
    route: str | None
    route_reason: str | None
    reused: bool
    faults: list[str]
    reason: str | None
    spans: list[Span]
    characters: int
    key: str | None
    attempt_id: str | None


class PublicationRow(Row, kw_only=True):
    """Makes the page, block and result rows with its `file_id` and `published_at` current."""

    table = "publication_rows"
    file_id: int
    published_at: datetime
    document: str
    status: Literal["complete", "partial", "filtered", "quarantined", "deleted"]
    reason: str | None
    output: str | None
    failed_pages: int
    tally: str = "[]"
    """JSON rows of status, engine, repaired, a page count, a doubt and demoted, for a quick `status`."""


class OutputRow(Row, kw_only=True):
    """A published file's size, by which a scan notices that it was cut short."""

    table = "output_rows"
    name: str
    bytes: int
    written_at: datetime


class CompletionRow(Row, kw_only=True):
    """All of a batch's outputs are in place. It is its writer's last row, so that writer can be packed."""

    table = "completion_rows"
    failed_pages: int
    completed_at: datetime


WRITE_ORDER: tuple[type[Row], ...] = (
    FileRow,
    AliasRow,
    EvidenceRow,
    AnswerRow,
    AttemptRow,
    FindingRow,
    ResultRow,
    BlockRow,
    PageRow,
    OutputRow,
    PublicationRow,
    CompletionRow,
)
"""A row refers only to tables before its own, so a crash between two writes leaves nothing dangling."""

TABLES = {table.table: table for table in WRITE_ORDER}

BULKY = {EvidenceRow.table, AnswerRow.table, ResultRow.table, BlockRow.table}
"""Read a batch at a time, or for a query that names them."""
