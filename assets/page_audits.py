"""Checks every answer against its page's evidence."""

from assets.metadata import Shown, tally
from pagemend.workspace.batch import Batch


def audit(batch: Batch) -> Shown:
    cascade = batch.cascade("convert")
    answered = [content for content in batch.contents if content.calls]
    batch.work(map(cascade.audit, answered), "Auditing", len(answered))
    for content in answered:
        batch.record_findings(content, content.calls)
    latest = [(content, content.audits[content.calls[-1].id]) for content in answered]
    faults = [
        content.describe(kind=finding.kind, fault=finding.message)
        for content, result in latest
        for finding in result.findings
    ]
    metadata = {
        "pages audited": len(answered),
        "pages with faults": sum(bool(result.findings) for _, result in latest),
        "statuses": tally(result.status for _, result in latest),
        "findings by kind": tally(fault["kind"] for fault in faults),
    }
    return Shown(metadata, faults)
