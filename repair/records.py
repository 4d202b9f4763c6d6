"""What engines, the audit and the cascade say about a page."""

from enum import IntEnum
from typing import Literal

import msgspec

from pagereader.blocks import Block, Box
from pagereader.ocr.lines import ReadLine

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
    "changed_formula",
    "table",
    "unbalanced",
    "refusal",
    "summary",
    "leaked_prompt",
    "wrong_script",
]


Outcome = Literal["ok", "loop", "length", "invalid", "rotated", "overflow", "error"]
"""How a call ended. `ok` says only that the engine finished: the audit judges the text.

`loop`: we hung up on a repetition. `length`: the token limit cut it. `invalid`: it could not be parsed.
`rotated`: the model asked for a turned image. `overflow`: the prompt was too long.
`error`: the engine crashed, hung or refused this page.
"""


SETUP_OUTCOMES = ("rotated", "overflow")
"""The model was asked in the wrong way, and has not yet tried to read the page."""


class Rank(IntEnum):
    """Engines by how well they keep a page's structure, best first."""

    MODEL = 0
    SMALL_MODELS = 1
    BUILT_IN = 2
    FLAT = 3
    """It writes no formulas and poor tables."""


class Traits(msgspec.Struct, frozen=True):
    """All that the audit and the cascade know of an engine."""

    name: str
    rank: Rank = Rank.MODEL
    deterministic: bool = True
    """Asking again would give the same answer."""
    copies_layer: bool = False
    """It takes its words from the text layer wherever there is one."""
    reads_ink: bool = True
    """It can supply lines that the layer lacks."""
    shares_ocr: bool = False
    """It reads ink with the recogniser that makes the evidence, which so cannot vouch for it."""


EXTERNAL = Traits("external")
"""Another converter."""
READER = Traits("reader", Rank.BUILT_IN, copies_layer=True, reads_ink=False)
"""Also the author of a patch that is taken straight from the text layer."""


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
    blocks: list[Block] = []
    """The blocks behind `text`, from OCR."""
    regions: list[Block] = []
    """The same from a model that gives boxes, with the furniture that it left out. No audit trusts them."""
    lines: list[ReadLine] = []
    """From OCR: every line that it saw, with its confidence. The audit checks other texts against them."""
    input_tokens: int = 0
    output_tokens: int = 0
    seconds: float = 0.0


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
    doubt: str | None = None
    """Why it is `unverified`."""

    @property
    def reason(self) -> str | None:
        return self.findings[0].message if self.findings else self.doubt


class Attempt(msgspec.Struct):
    """An engine's answer for a page, and its audit."""

    id: str
    engine: Traits
    answer: Answer
    audit: Audit


class Span(msgspec.Struct):
    """Who wrote `text[start:end]` of a settled page."""

    start: int
    end: int
    engine: str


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
    blocks: list[Block] = []
    """The text, and what was left out of it."""
