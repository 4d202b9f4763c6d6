"""The audit: a pure function of a page's evidence and a candidate text."""

from pagereader.evidence import Evidence
from repair.audit.reference import Reference
from repair.audit.verdict import Verdict
from repair.records import EXTERNAL, Answer, Audit, Traits


def audit(evidence: Evidence, answer: Answer, engine: Traits, reading: Answer | None = None) -> Audit:
    """`reading` is the `ocr` engine's answer for the page."""
    return Verdict(Reference.of(evidence, None, reading), answer, engine).audit


def audit_alone(text: str) -> Audit:
    """For a text whose page is not known: markers, loops, a model's talk and broken markup."""
    return Verdict(Reference(), Answer(text), EXTERNAL).audit
