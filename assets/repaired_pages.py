"""Takes the failed pages, and only those, down the cascade."""

from assets.metadata import Shown, table, tally
from pagemend.flow import Cascade
from pagemend.interleave import Steps
from pagemend.workspace.batch import Batch, Content
from pagemend.workspace.results import PageResult
from repair.records import Audit


def repair(batch: Batch) -> Shown:
    cascade = batch.cascade("repair")
    faulty = [content for content in batch.contents if content.needs_settling]
    batch.work((_mend(batch, cascade, content) for content in faulty), "Mending", len(faulty))
    for content in batch.contents:
        for document, number in content.places:
            document.results[number] = _result(content, (document.row.source, document.row.path, number))
    settled = [(content, content.settled) for content in faulty if content.settled]
    mended = [
        content.describe(engines=", ".join(dict.fromkeys(span.engine for span in page.spans)))
        for content, page in settled
        if page.repaired and page.audit.status != "failed"
    ]
    standing = [
        content.describe(kind=finding.kind, fault=finding.message)
        for content, page in settled
        for finding in page.audit.findings
    ]
    metadata = {
        "pages taken up": len(faulty),
        "pages mended": len(mended),
        "answers by engine": tally(call.engine for content in faulty for call in content.calls[1:]),
        "mended": table(mended),
    }
    return Shown(metadata, standing)


def _mend(batch: Batch, cascade: Cascade, content: Content) -> Steps[None]:
    audited = len(content.calls)
    yield from cascade.mend(content)
    batch.record_findings(content, content.calls[audited:])


def _result(content: Content, place: tuple[str, str, int]) -> PageResult:
    if not content.calls:
        return PageResult(Audit("blank"), content.key, content.size, content.route)
    settled = content.settled or content.first_as_it_stands()
    answers = {call.id: call.answer for call in content.calls}
    return PageResult(
        settled.audit,
        content.key,
        content.size,
        content.route,
        settled,
        audits={call.id: content.audits[call.id] for call in content.calls},
        reused=content.payers[settled.attempt_id] != place,
        edges=answers[settled.attempt_id].edges,
        fields=answers[settled.attempt_id].fields,
        input_tokens=sum(answer.input_tokens for answer in answers.values()),
        output_tokens=sum(answer.output_tokens for answer in answers.values()),
    )
