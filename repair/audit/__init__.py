"""The audit: a pure function of a page's evidence and a candidate text."""

from pagereader.engine import Answer
from pagereader.evidence import Evidence
from repair.audit.page import Page
from repair.audit.verdict import Verdict
from repair.records import Audit


def audit(evidence: Evidence, answer: Answer, engine: str) -> Audit:
    """`engine` is an `Identity.name`, or `external` for another converter's text."""
    return Verdict(Page(evidence), answer, engine).audit
