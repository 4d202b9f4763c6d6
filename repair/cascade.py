"""The cascade's policy. Pure and deterministic, so that a resumed run ends as an unbroken one does."""

from collections.abc import Collection, Sequence

from conversion.evidence import Evidence
from repair.records import Attempt, Settled, Span


def settle(evidence: Evidence, attempts: Sequence[Attempt]) -> Settled:
    """The best text from one or more attempts, oldest first, patched where that audits better."""
    best = min(attempts, key=lambda attempt: len(attempt.audit.findings))
    spans = [Span(0, len(best.answer.text), best.engine)]
    return Settled(best.answer.text, best.audit, best.id, best.engine, spans, best is not attempts[0])


def next_engine(
    evidence: Evidence, settled: Settled, spent: Sequence[Attempt], available: Collection[str]
) -> str | None:
    """The engine to call next, of the `available` names, or None when the page is done or beyond help.

    `spent` holds the attempts that count against the page's budget. A backfill leaves out those of
    earlier runs that may come out differently now: VLM answers and crashes.
    """
    if settled.audit.status != "failed":
        return None
    return next((name for name in available if all(name != attempt.engine for attempt in spent)), None)
