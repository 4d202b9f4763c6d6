"""Carries out the cascade's policy for a page: calls engines, audits, and settles.

A call that was ever made for the same content and settings is replayed instead of paid for again.
"""

import functools
import hashlib
import uuid
from collections.abc import Callable
from dataclasses import dataclass, field

import msgspec

from pagemend.engines.roster import Engines
from pagemend.interleave import Steps
from pagemend.workers import TaskError
from pagereader.engine import Answer, Engine, Identity, Job, PageRef
from pagereader.packing import unpack
from repair.cascade import next_engine, settle
from repair.records import Attempt, Audit, Finding, Settled, Span


class Call(msgspec.Struct):
    """An engine's answer, before its audit."""

    id: str
    engine: str
    answer: Answer
    fingerprint: str = ""


@dataclass(eq=False)
class Page:
    ref: PageRef
    packed_evidence: bytes
    calls: list[Call] = field(default_factory=list)
    """Candidates for the text, oldest first."""
    remembered: list[Call] = field(default_factory=list)
    """Calls for the same content in the ledger, oldest first."""
    forgiven: set[str] = field(default_factory=set)
    """Calls of a run that left the page failed. They do not count against this run's budget."""
    audits: dict[str, Audit] = field(default_factory=dict)
    settled: Settled | None = None

    @property
    def attempts(self) -> list[Attempt]:
        return [Attempt(call.id, call.engine, call.answer, self.audits[call.id]) for call in self.calls]

    @property
    def needs_settling(self) -> bool:
        return len(self.calls) > 1 or any(audit.findings for audit in self.audits.values())

    def first_as_it_stands(self) -> Settled:
        return _as_it_stands(self.attempts[0])


@functools.cache
def fingerprint(identity: Identity) -> str:
    """Leaves out the version: upgrading a library is no reason to pay for a page again."""
    described = msgspec.json.encode([identity.name, identity.model, identity.settings])
    return hashlib.sha256(described).hexdigest()[:16]


def _audit(packed_evidence: bytes, answer: Answer, engine: str) -> Audit:
    from repair.audit import audit

    return audit(unpack(packed_evidence), answer, engine)


def _settle(packed_evidence: bytes, attempts: list[Attempt]) -> Settled:
    return settle(unpack(packed_evidence), attempts)


def _as_it_stands(attempt: Attempt) -> Settled:
    text = attempt.answer.text
    return Settled(
        text, attempt.audit, attempt.id, attempt.engine, [Span(0, len(text), attempt.engine)], False
    )


def _may_differ_next_time(call: Call) -> bool:
    return call.engine.startswith("vlm:") or call.answer.outcome == "error"


class Cascade:
    """Each method gives steps for `interleave(steps, engines.window)`, and ends with the page."""

    def __init__(
        self, engines: Engines, on_call: Callable[[Page, Identity, Call], None] = lambda *_: None
    ) -> None:
        self._engines = engines
        self._on_call = on_call
        self._run = functools.partial(engines.pool.submit, timeout=engines.settings.page_seconds)

    def call(self, page: Page, engine: Engine) -> Steps[Page]:
        mark = fingerprint(engine.identity)
        if not self._replay(page, mark):
            earlier = [call.answer for call in page.calls if call.fingerprint == mark]
            answer = yield engine, Job(page.ref, unpack(page.packed_evidence), earlier)
            call = Call(uuid.uuid4().hex, engine.identity.name, answer, mark)
            page.calls.append(call)
            self._on_call(page, engine.identity, call)
        return page

    def audit(self, page: Page) -> Steps[Page]:
        for call in page.calls:
            if call.id not in page.audits:
                try:
                    page.audits[call.id] = yield self._run(
                        _audit, page.packed_evidence, call.answer, call.engine
                    )
                except TaskError as error:
                    finding = Finding("unaudited", f"The text could not be checked: {error}.")
                    page.audits[call.id] = Audit("failed", [finding])
        return page

    def mend(self, page: Page) -> Steps[Page]:
        """Audits the page's calls and goes down the cascade until `page.settled` is as good as it gets."""
        while True:
            yield from self.audit(page)
            if not page.needs_settling:
                page.settled = page.first_as_it_stands()
                return page
            attempts = page.attempts
            try:
                page.settled = yield self._run(_settle, page.packed_evidence, attempts)
            except TaskError:
                page.settled = _as_it_stands(min(attempts, key=lambda each: len(each.audit.findings)))
            assert page.settled is not None
            spent = [attempt for attempt in attempts if attempt.id not in page.forgiven]
            engine = self._next_engine(page, page.settled, spent)
            if engine is None:
                return page
            yield from self.call(page, engine)

    def _next_engine(self, page: Page, settled: Settled, spent: list[Attempt]) -> Engine | None:
        evidence = unpack(page.packed_evidence)
        while name := next_engine(evidence, settled, spent, self._engines.names()):
            engine = self._engines.open(name)
            if engine and engine.identity.name == name:  # Otherwise opening it changed the forecast.
                return engine
        return None

    @staticmethod
    def _replay(page: Page, mark: str) -> bool:
        """Takes in the remembered calls that stand for this one. False if there are none."""
        held = {call.id for call in page.calls}
        replayed = False
        for call in page.remembered:
            if call.fingerprint != mark:
                continue
            if call.id not in held:
                page.calls.append(call)
                replayed = True
            elif call.id in page.forgiven and not _may_differ_next_time(call):
                page.forgiven.remove(call.id)
                replayed = True
        return replayed
