"""What the flow knows of a page, on its way and at its end."""

import asyncio
from dataclasses import dataclass, field
from functools import cached_property

import msgspec

from pagemend.routing import Route
from pagereader.blocks import Box
from pagereader.evidence import Evidence, PageRef
from pagereader.packing import unpack
from repair.records import Answer, Audit, PageFields, Settled

Place = tuple[str, str, int]
"""A page's source, path and number."""


class Call(msgspec.Struct):
    """An engine's answer, before its audit."""

    id: str
    engine: str
    answer: Answer
    fingerprint: str = ""
    payer: tuple[Place, str | None] | None = None
    """The page that it was made for, and the hash of that page's file."""


@dataclass
class Content:
    """What is drawn on one or more pages. They take turns, so that the first pays for all."""

    turn: asyncio.Lock = field(default_factory=asyncio.Lock)
    calls: list[Call] | None = None


@dataclass(eq=False)
class PageWork:
    ref: PageRef
    packed: bytes = b""
    """Its evidence, once that is gathered."""
    trouble: str = ""
    """Why it cannot be."""
    key: str = ""
    route: Route | None = None
    may_pay: bool = True
    """False where it was published before under the same settings, so that no upgrade costs a VLM call."""
    calls: list[Call] = field(default_factory=list)
    """Candidates for the text, oldest first. Another converter's text is given here."""
    reading: Call | None = None
    """OCR's answer, where other engines' texts are checked against it. That alone makes it no candidate."""
    uncounted: set[str] = field(default_factory=set)
    """Calls behind a result that is to be bettered. They stay candidates, and use up no tries."""

    @cached_property
    def evidence(self) -> Evidence:
        return unpack(self.packed)


class PageResult(msgspec.Struct, omit_defaults=True):
    audit: Audit
    key: str | None = None
    size: tuple[float, float] = (0, 0)
    route: Route | None = None
    settled: Settled | None = None
    """None where no engine saw the page. What other pages decide is not yet applied to it."""
    audits: dict[str, Audit] = {}
    """By attempt id, oldest first."""
    reused: bool = False
    demoted: bool = False
    """It was meant for a VLM, no answer of one passed its audit, and a weaker engine wrote it."""
    fields: PageFields | None = None
    input_tokens: int = 0
    output_tokens: int = 0
    figures: list[Box] = []
    """Where the setting `figures` is on."""
    stated: dict[str, str] = {}
    """On the first page: the fields of the PDF's information dictionary that the front matter draws on."""

    @property
    def failed(self) -> bool:
        return self.audit.status == "failed"

    @property
    def repaired(self) -> bool:
        """Its first answer had a fault, and none stands."""
        return not self.failed and bool(self.settled and self.settled.repaired)
