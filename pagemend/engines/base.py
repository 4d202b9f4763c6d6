"""What every engine is."""

import hashlib
import json
import time
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack
from typing import ClassVar

import msgspec

from pagemend.runner import Runner
from pagemend.settings import Settings
from pagemend.workers import TaskError
from pagereader.errors import UnreadableError
from pagereader.evidence import Evidence, PageRef
from pagereader.version import READER_VERSION
from repair.records import Answer, Traits


class Job(msgspec.Struct):
    """A page for an engine to convert."""

    page: PageRef
    evidence: Evidence
    earlier: list[Answer] = []
    """This engine's earlier answers for the page, oldest first, from which it picks how to try again."""

    @property
    def printed(self) -> str:
        return "\n".join(line.text for block in self.evidence.blocks for line in block.lines)


class Identity(msgspec.Struct, frozen=True):
    """What the ledger says of a call's engine."""

    name: str
    model: str
    version: str
    settings: str = "{}"
    """JSON of the settings that affect results. Never a secret or an address."""

    @property
    def fingerprint(self) -> str:
        """Equal for calls that may stand for one another. No upgrade is a reason to pay for a page again."""
        return hashlib.sha256(msgspec.json.encode([self.name, self.model, self.settings])).hexdigest()[:16]


class Engine(ABC):
    """Making one costs nothing. It is started when a page first needs it."""

    kind: ClassVar[str]
    """Its name, or what stands before the colon in it."""
    order: ClassVar[int]
    """Its place in the cascade, which begins with the lowest."""
    identity: Identity | None = None
    """None where this machine and these settings do not give the engine. A forecast until it has started."""
    capacity = 0
    """How many jobs keep it busy, beyond those in the page workers."""
    known_good = True
    """Its servers have answered before, so that silence is an outage and not a wrong address."""

    def __init__(self, settings: Settings, runner: Runner) -> None:
        self.settings, self.runner = settings, runner

    @classmethod
    @abstractmethod
    def traits(cls, name: str) -> Traits: ...

    @property
    def fingerprint(self) -> str:
        assert self.identity
        return self.identity.fingerprint

    async def start(self, stack: AsyncExitStack) -> None:  # noqa: B027 - most have nothing to start.
        """What it puts on the stack is closed when the run ends."""

    @abstractmethod
    async def convert(self, job: Job) -> Answer:
        """One call, and one row of the ledger. It raises only what must stop the run."""


def built_in_identity(name: str, model: str, settings: Settings) -> Identity:
    """These cost no money, so a new revision of theirs does read pages again."""
    shared = json.dumps({"keep_furniture": settings.keep_furniture, "revision": READER_VERSION})
    return Identity(name, model, str(READER_VERSION), shared)


def timed(convert: Callable[[Job], Answer], job: Job) -> Answer:
    started = time.perf_counter()
    answer = convert(job)
    answer.seconds = answer.seconds or time.perf_counter() - started
    return answer


async def or_error(name: str, call: Awaitable[Answer]) -> Answer:
    """A worker's crash is the outcome of its call."""
    try:
        return await call
    except (TaskError, UnreadableError) as error:
        return Answer(outcome="error", detail=f"{name} failed: {error}")
