"""The interface of everything that turns a page into text."""

from concurrent.futures import Future
from typing import Literal, Protocol

import msgspec

from pagereader.evidence import Evidence

Outcome = Literal["ok", "loop", "length", "invalid", "rotated", "overflow", "error"]
"""How a call ended. `ok` says only that the engine finished: the audit judges the text.

`loop`: we hung up on a repetition. `length`: the token limit cut it. `invalid`: it could not be parsed.
`rotated`: the model asked for a turned image. `overflow`: the prompt was too long.
`error`: the engine crashed, hung or refused this page.
"""


class PageRef(msgspec.Struct, frozen=True):
    """One page of a PDF on local disk."""

    file: str
    number: int
    """Counted from 1."""
    password: str | None = None

    def __repr__(self) -> str:
        return f"PageRef({self.file!r}, {self.number})"  # Keeps the password out of logs.


class PageFields(msgspec.Struct, omit_defaults=True):
    """What a VLM says about a page beside its text, named as in olmOCR's answers."""

    primary_language: str | None = None
    is_rotation_valid: bool = True
    rotation_correction: int = 0
    is_table: bool = False
    is_diagram: bool = False


class Answer(msgspec.Struct, omit_defaults=True):
    """The result of one engine call."""

    text: str = ""
    """Markdown in the project's dialect; whatever was salvaged if the outcome is not `ok`."""
    outcome: Outcome = "ok"
    detail: str = ""
    """Why the outcome is not `ok`, for a person."""
    fields: PageFields | None = None
    call: dict[str, float] = {}
    """Settings of this call alone, such as `temperature`, `rotation` and `anchor_budget`."""
    edges: list[str] = []
    """Paragraphs of `text` at the top or bottom of the page, which other pages may show to be furniture."""
    input_tokens: int = 0
    output_tokens: int = 0
    seconds: float = 0.0


class Job(msgspec.Struct):
    """A page for an engine to convert."""

    page: PageRef
    evidence: Evidence
    earlier: list[Answer] = []
    """This engine's earlier answers for the page, oldest first, from which it picks how to try again."""


class Identity(msgspec.Struct, frozen=True):
    """An answer is reused only for the same page content and the same name, model and settings."""

    name: str
    """`vlm:<profile>`, `mineru:<tier>`, `reader` or `ocr`."""
    model: str
    version: str
    settings: str = "{}"
    """JSON of the settings that affect results. Never a secret or an address."""


class Engine(Protocol):
    """One `submit` is one call and one row of the ledger; the caller decides whether to call again."""

    @property
    def identity(self) -> Identity: ...

    @property
    def capacity(self) -> int:
        """How many jobs in flight keep the engine busy. The caller submits no more than this."""

    def submit(self, job: Job) -> Future[Answer]:
        """A page's own trouble is an outcome. The future raises only what must stop the run."""
