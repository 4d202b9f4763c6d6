"""Sends the pages of a converted document through the flow, and edits in the mends."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass, field

import msgspec

from pagemend.converted.answers import CachingFlow
from pagemend.converted.files import MAX_BYTES, TOO_LARGE
from pagemend.converted.pairing import Pairing, WrongPdfError
from pagemend.document import Document, pages_of
from pagemend.engines.roster import Engines, traits_of
from pagemend.flow import Flow, Step
from pagemend.pdf_file import PdfFile
from pagemend.results import Call, PageResult, PageWork
from pagemend.workers import TaskError
from pagereader.errors import PagemendError, UsageError
from pagereader.markdown.extents import Edit, Extent, apply_edits, enclosing, overlaps
from repair.audit import audit_alone
from repair.documents.excerpt import Excerpt
from repair.documents.markdown import MarkdownFile
from repair.documents.notes import MODEL_ARTEFACTS, Kept, callouts, may_be_a_note, outside, what_to_keep
from repair.documents.outcome import prefers_dollars, text_to_write, with_dollars
from repair.documents.records import ConvertedText, Mend, PagePart, PageReport, line_end
from repair.records import EXTERNAL, Answer, Audit, Finding, Settled

MAX_EDITING_ROUNDS = 3
"""A mended document is audited again, as a second run would, until nothing changes. One round is usual."""


@dataclass(eq=False)
class Review:
    document: ConvertedText
    """As it stands after the edits so far."""
    newline: str = "\n"
    is_quarto: bool = False
    cut_inventions: bool = False
    """Otherwise a passage that is not on the page is reported and stays, as a person may have written it."""
    pairing: Pairing | None = None
    parts: list[PagePart] = field(default_factory=list)
    edits: list[list[Edit]] = field(default_factory=list)
    mends: list[Mend] = field(default_factory=list)
    reports: list[PageReport] = field(default_factory=list)
    kept: int = 0
    """How many of the findings are passages that stay."""
    _callouts: list[Extent] = field(default_factory=list, init=False)

    async def run(self, pairings: Sequence[Pairing], flow: Flow, mend: bool) -> dict[int, PageResult]:
        """Gives each page's last result. Raises `WrongPdfError` if the text fits none of the PDFs."""
        fits = {pairing: await pairing.measure(self.document.text) for pairing in pairings}
        self.pairing = pairing = max(fits, key=fits.__getitem__)
        if not fits[pairing][0]:
            raise WrongPdfError(
                f"the text does not align with {' or '.join(str(one.pdf.path) for one in fits)}"
            )
        judged: dict[tuple[int, str, bool], PageResult] = {}

        async def judge(part: PagePart, excerpt: Excerpt) -> PageResult:
            key = part.page, excerpt.text, part.exact
            if key not in judged and part.exact:
                judged[key] = await self._judge(pairing.pages[part.page], excerpt, flow, mend)
            elif key not in judged:  # Text that seems missing may only be next door.
                judged[key] = PageResult(await flow.runner.work(audit_alone, excerpt.text))
            return judged[key]

        for turn in range(MAX_EDITING_ROUNDS + 1):
            self.parts = await pairing.divide(self.document)
            self._callouts = callouts(self.document.text)
            gap = 1 if self.document.for_training else 2
            excerpts = [Excerpt(self.document.text, part, self.newline, gap) for part in self.parts]
            steps = (functools.partial(judge, *each) for each in zip(self.parts, excerpts, strict=True))
            pages = [part.page for part in self.parts]
            results = dict(zip(pages, await flow.runner.each(steps), strict=True))
            if not self._conclude(excerpts, results, mend and turn < MAX_EDITING_ROUNDS):
                break
        return results

    async def _judge(self, page: PageWork, excerpt: Excerpt, flow: Flow, mend: bool) -> PageResult:
        """A page whose only faults are passages that stay is worth no engine's call."""

        async def convert(last: Step) -> PageResult:
            given = [Call(EXTERNAL.name, EXTERNAL.name, Answer(excerpt.text))]
            return await flow.convert(PageWork(page.ref, page.packed, page.trouble, calls=given), last)

        result = await convert("audit")
        if mend and not all(self._stays(finding, excerpt) for finding in result.audit.findings):
            return await convert("mend")
        return result

    def _stays(self, finding: Finding, excerpt: Excerpt) -> bool:
        if self.cut_inventions or not finding.span:
            return False
        is_talk = finding.kind in MODEL_ARTEFACTS and finding.kind not in ("marker", "loop")
        return may_be_a_note(finding, excerpt.text) or (
            is_talk and enclosing(self._callouts, excerpt.locate(finding.span)[0]) is not None
        )

    def _edits(
        self, page: int, excerpt: Excerpt, audit: Audit, settled: Settled, dollars: bool
    ) -> list[Edit]:
        faults = [finding for finding in audit.findings if not self._stays(finding, excerpt)]
        text = text_to_write(page, excerpt.text, audit, settled, self.document.for_training)
        if not faults or text == excerpt.text:
            return []
        text = with_dollars(text, excerpt.text) if dollars else text
        kept = Kept([], []) if self.cut_inventions else what_to_keep(excerpt.text, text, faults)
        tables = list(map(excerpt.locate, kept.tables))
        edits = [
            outside(self._callouts, edit, self.newline) for edit in excerpt.without(kept.passages).edits(text)
        ]
        edits = [edit for edit in edits if not overlaps(tables, (edit.start - 1, edit.end + 1))]
        if edits:
            engines = {span.engine for span in settled.spans if span.start < span.end} - {EXTERNAL.name}
            self.mends.append(Mend(page, sorted(engines), sorted({fault.kind for fault in faults})))
        return edits

    def _conclude(self, excerpts: Sequence[Excerpt], results: dict[int, PageResult], may_edit: bool) -> bool:
        """Reports on each page, and edits the document where that makes a page better. True if it did."""
        self.reports, self.kept = [], 0
        edits: dict[int, list[Edit]] = {}
        dollars = may_edit and prefers_dollars(self.document.text, self.is_quarto)
        for excerpt, (page, result) in zip(excerpts, results.items(), strict=True):
            audit, settled = result.audits.get(EXTERNAL.name, result.audit), result.settled
            if settled and may_edit and (own := self._edits(page, excerpt, audit, settled, dollars)):
                edits[page] = own
            self.kept += sum(self._stays(finding, excerpt) for finding in audit.findings)
            findings = [
                msgspec.structs.replace(finding, span=finding.span and excerpt.locate(finding.span))
                for finding in audit.findings
            ]
            # A second audit cannot tell that OCR, which it checks against, wrote some of the text.
            authors = (engine for mend in self.mends if mend.page == page for engine in mend.engines)
            by_ocr = any(traits_of(each).shares_ocr for each in authors)
            status = "unverified" if by_ocr and audit.status == "verified" else audit.status
            self.reports.append(PageReport(page, status, findings, audit.doubt))
        if edits:
            self._apply(edits)
        return bool(edits)

    def _apply(self, edits: dict[int, list[Edit]]) -> None:
        """Stated offsets move with the text. Other boundaries are found anew."""
        pages, end = {}, 0
        for part in self.parts:
            growth = sum(len(edit.text) - (edit.end - edit.start) for edit in edits.get(part.page, ()))
            pages[part.page] = (end, end := end + part.end - part.start + growth)
        self.edits.append(
            sorted((edit for each in edits.values() for edit in each), key=lambda edit: edit[:2])
        )
        text = apply_edits(self.document.text, self.edits[-1])
        self.document = msgspec.structs.replace(
            self.document, text=text, pages=pages if self.document.pages else None
        )


async def review_text(
    markdown: str, pdf: PdfFile, engines: Engines, mend: bool, cut_inventions: bool
) -> Document:
    """For the API: the front matter stays as it is, and spans count it in."""
    if len(markdown) > MAX_BYTES:
        raise UsageError(f"the text was not checked: {TOO_LARGE}")
    document, flow = MarkdownFile(markdown.encode(errors="replace")).document, CachingFlow(engines)
    head = markdown[: len(markdown) - len(document.text)]
    review = Review(document, line_end(markdown), cut_inventions=cut_inventions)
    try:
        results = await review.run([Pairing(document, pdf, True, flow)], flow, mend)
    except TaskError as error:
        raise PagemendError(f"the text could not be aligned with {pdf.path}: {error}") from error
    for result, report in zip(results.values(), review.reports, strict=True):
        result.audit = Audit(report.status, report.findings, report.doubt)
        for finding in report.findings:
            finding.span = finding.span and (len(head) + finding.span[0], len(head) + finding.span[1])
    return Document(pages_of(results, keep_furniture=True), head + review.document.text)
