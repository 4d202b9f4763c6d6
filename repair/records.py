"""What the audit and the cascade say about a page."""

from typing import Literal

import msgspec

from pagereader.engine import Answer
from pagereader.evidence import Box

Status = Literal["verified", "unverified", "blank", "failed"]

Kind = Literal[
    "unreadable",
    "unaudited",
    "engine_error",
    "illegible",
    "marker",
    "empty",
    "omission",
    "truncation",
    "invention",
    "loop",
    "duplicate",
    "changed_number",
    "changed_word",
    "table",
    "unbalanced",
    "refusal",
    "summary",
    "leaked_prompt",
    "wrong_script",
]


class Finding(msgspec.Struct, omit_defaults=True):
    """A fault, located in the text, on the page, or both."""

    kind: str
    message: str
    """A sentence that a person can read."""
    span: tuple[int, int] | None = None
    """Character offsets in the audited text; empty where something is missing."""
    box: Box | None = None


class Audit(msgspec.Struct, omit_defaults=True):
    """The status is `failed` exactly when there are findings."""

    status: Status
    findings: list[Finding] = []


class Attempt(msgspec.Struct):
    """An engine's answer for a page, and its audit."""

    id: str
    engine: str
    answer: Answer
    audit: Audit


class Span(msgspec.Struct):
    """Who wrote `text[start:end]` of a settled page."""

    start: int
    end: int
    engine: str
    """`reader` also stands for a patch taken straight from the text layer."""


class Settled(msgspec.Struct):
    """The best text that a page's attempts give."""

    text: str
    audit: Audit
    attempt_id: str
    """The attempt that the text is built on."""
    engine: str
    spans: list[Span]
    repaired: bool
    """The first real answer had a fault, and this text is better."""
