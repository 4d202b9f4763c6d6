"""Divides paired documents into pages, audits those, and edits in the mends."""

from collections.abc import Sequence

import msgspec

from pagemend.converted import tasks
from pagemend.converted.pairing import Case
from pagemend.converted.pdfs import Pdfs
from pagemend.interleave import Steps
from pagemend.workers import TaskError
from repair.documents.boundaries import stated_parts
from repair.documents.excerpt import Excerpt
from repair.documents.outcome import prefers_dollars, text_to_write, with_dollars
from repair.documents.records import EXTERNAL, Edit, Mend, PageReport, apply_edits, line_end
from repair.records import Audit, Status

MAX_EDITING_ROUNDS = 3
"""A mended document is audited again, as a second run would, until nothing changes. One round is usual."""
MIN_PAGES_HELD = 0.2
"""A text with less of the PDF is an extract, such as one chapter, and not a conversion that lost the rest."""
MIN_PAGES_FOR_EXTRACT = 10


def review(cases: Sequence[Case], pdfs: Pdfs, mend: bool) -> None:
    for turn in range(MAX_EDITING_ROUNDS + 1):
        _divide([case for case in cases if case.pdf], pdfs)
        excerpts = {case: _excerpts(case) for case in cases if case.pdf}
        candidates = [
            (case.pdf, part.page, excerpt.text, part.exact)
            for case in excerpts
            if case.pdf
            for part, excerpt in zip(case.parts, excerpts[case], strict=True)
        ]
        pdfs.judge(candidates, mend)
        may_edit = mend and turn < MAX_EDITING_ROUNDS
        cases = [case for case in excerpts if _conclude(case, excerpts[case], pdfs, may_edit)]


def _divide(cases: Sequence[Case], pdfs: Pdfs) -> None:
    unbounded = []
    for case in cases:
        assert case.pdf
        case.parts = stated_parts(case.document, case.numbers(case.pdf)) or []
        if not case.parts:
            unbounded.append((case, case.pdf))
    pdfs.recognise((pdf, number) for case, pdf in unbounded for number in case.numbers(pdf))
    pdfs.run(_recover(case, pdfs) for case, _ in unbounded)


def _recover(case: Case, pdfs: Pdfs) -> Steps[None]:
    assert case.pdf
    pdf, text = case.pdf, case.document.text
    try:
        case.parts = yield pdfs.submit(
            tasks.divide, text, pdf.evidence_for(case.numbers(pdf)), pdf.recognised
        )
    except TaskError as error:
        return case.refuse("unaudited", f"its pages could not be found: {error}")
    held = sum(any(text[start:end].strip() for start, end in part.shown) for part in case.parts)
    if pdf.pages >= MIN_PAGES_FOR_EXTRACT and 0 < held < MIN_PAGES_HELD * pdf.pages:
        case.refuse("wrong_pdf", f"it holds only {held} of the {pdf.pages} pages of {pdf.path}")
    return None


def _excerpts(case: Case) -> list[Excerpt]:
    text = case.document.text
    newline = "\n" if case.file.is_dolma else line_end(text or case.content.decode())
    return [Excerpt(text, part, newline, gap=1 if case.file.is_dolma else 2) for part in case.parts]


def _conclude(case: Case, excerpts: Sequence[Excerpt], pdfs: Pdfs, may_edit: bool) -> bool:
    """Reports on each page, and edits the document where that makes a page better. True if it did."""
    assert case.pdf
    case.reports = []
    edits: dict[int, list[Edit]] = {}
    dollars = may_edit and prefers_dollars(case.document.text, case.file.path.suffix.lower() == ".qmd")
    for part, excerpt in zip(case.parts, excerpts, strict=True):
        audit, settled = pdfs.judged[case.pdf, part.page, excerpt.text, part.exact]
        if settled and may_edit:
            text = text_to_write(part.page, excerpt.text, audit, settled, case.document.for_training)
            if text != excerpt.text:
                text = with_dollars(text, excerpt.text) if dollars else text
                edits[part.page] = excerpt.edits(text)
                engines = {span.engine for span in settled.spans if span.start < span.end} - {EXTERNAL}
                case.mends.append(
                    Mend(part.page, sorted(engines), sorted({each.kind for each in audit.findings}))
                )
        findings = [
            msgspec.structs.replace(finding, span=finding.span and excerpt.locate(finding.span))
            for finding in audit.findings
        ]
        case.reports.append(PageReport(part.page, _status(case, part.page, audit), findings))
    if edits:
        _apply(case, edits)
    return bool(edits)


def _status(case: Case, page: int, audit: Audit) -> Status:
    """A second audit cannot tell that OCR, whose samples it checks against, wrote some of the text."""
    by_ocr = any(mend.page == page and "ocr" in mend.engines for mend in case.mends)
    return "unverified" if audit.status == "verified" and by_ocr else audit.status


def _apply(case: Case, edits: dict[int, list[Edit]]) -> None:
    """Stated offsets move with the text. Other boundaries are found anew."""
    pages, end = {}, 0
    for part in case.parts:
        growth = sum(len(edit.text) - (edit.end - edit.start) for edit in edits.get(part.page, ()))
        pages[part.page] = (end, end := end + part.end - part.start + growth)
    in_order = sorted((edit for each in edits.values() for edit in each), key=lambda edit: edit[:2])
    case.edits.append(in_order)
    case.document = msgspec.structs.replace(
        case.document,
        text=apply_edits(case.document.text, in_order),
        pages=pages if case.document.pages else None,
    )
