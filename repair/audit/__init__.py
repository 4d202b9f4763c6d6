"""The audit: a pure function of a page's evidence and a candidate text."""

from conversion.engine import Answer
from conversion.evidence import Evidence
from repair.records import Audit, Finding


def audit(evidence: Evidence, answer: Answer, engine: str) -> Audit:
    """`engine` is an `Identity.name`, or `external` for another converter's text."""
    if answer.outcome != "ok":
        return Audit("failed", [Finding("engine_error", answer.detail)])
    if not answer.text.strip():
        return Audit("blank") if evidence.blank else Audit("failed", [Finding("empty", "There is no text.")])
    return Audit("unverified")
