"""Makes the best text that a page's attempts give."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from pagereader.blocks import Block, BlockKind
from pagereader.evidence import Evidence, PageRef
from repair.audit.reference import Reference
from repair.audit.standing import OWN_WITNESS, is_borne_out
from repair.audit.verdict import Verdict
from repair.patch import clean, fillings, patch
from repair.patch.donors import Donors
from repair.patch.draft import Draft
from repair.placing import placed_blocks
from repair.records import READER, SETUP_OUTCOMES, Answer, Attempt, Audit, Rank, Settled, Traits

MIN_WORTH_KEEPING = 0.25
"""Share of the page under which a text with no table or formula gives way to a whole other answer."""


@dataclass(frozen=True, eq=False)
class Candidate:
    """An attempt's text, as mended so far."""

    attempt: Attempt
    draft: Draft
    verdict: Verdict
    is_scrap: bool = False
    """Little of the page comes from the attempt itself."""

    @property
    def rank(self) -> Rank:
        return self.attempt.engine.rank

    @property
    def structure(self) -> int:
        """The words in sound tables and formulas."""
        seen, faults = self.verdict.seen, self.verdict.faults
        extents = {*seen.math, *((table.start, table.end) for table in seen.tables)}
        return sum(len(seen.words.within(*extent)) for extent in extents - {fault.span for fault in faults})

    @property
    def is_frayed(self) -> bool:
        """Mostly patches, with stray words between them that are each too few to count as a fault."""
        seen = self.verdict.seen
        own = sum(
            span.end - span.start for span in self.draft.spans if span.engine == self.attempt.engine.name
        )
        mostly_patches = 2 * own < len(self.draft.text)
        return mostly_patches and seen.page.is_exact and not self.structure and bool(seen.alignment.added)

    def keeps_little_of(self, verdict: Verdict) -> bool:
        kept = len(verdict.page.words) - len(verdict.seen.alignment.lost)
        return not self.draft.text or (
            kept < MIN_WORTH_KEEPING * len(verdict.page.words) and not self.structure
        )


def as_it_stands(
    evidence: Evidence, call: str, engine: Traits, answer: Answer, keep_furniture: bool, ref: PageRef
) -> Settled:
    """One answer, audited and not mended."""
    spans = Draft([(answer.text, engine.name)]).spans
    settled = Settled(
        answer.text,
        Verdict(Reference.of(evidence, ref), answer, engine).audit,
        call,
        engine.name,
        spans,
        False,
    )
    settled.blocks = placed_blocks(evidence, settled, answer.blocks, keep_furniture)
    return settled


def settle(
    evidence: Evidence, attempts: Sequence[Attempt], keep_furniture: bool = False, ref: PageRef | None = None
) -> Settled:
    """The best text from one or more attempts, oldest first, patched where that audits better."""
    page = Reference.of(evidence, ref)
    cleaned = sorted((_cleaned(page, attempt) for attempt in attempts), key=lambda candidate: candidate.rank)
    mended = [
        _mended(candidate, [other for other in cleaned if other is not candidate]) for candidate in cleaned
    ]
    richest = max((candidate.structure for candidate in mended if candidate.rank < Rank.BUILT_IN), default=0)
    best = min(mended, key=lambda candidate: _cost(candidate, richest))
    text, attempt = best.draft.text, best.attempt
    first = next((one for one in attempts if one.answer.outcome not in SETUP_OUTCOMES), None)
    is_better = first is not None and (not best.verdict.faults or text != first.answer.text)
    repaired = first is not None and first.audit.status == "failed" and is_better
    audit = best.verdict.audit
    by_ocr = {one.engine.name for one in attempts if one.engine.shares_ocr and one.engine.copies_layer}
    if audit.status == "verified" and any(span.engine in by_ocr for span in best.draft.spans):
        audit = Audit("unverified", doubt=OWN_WITNESS)
    settled = Settled(text, audit, attempt.id, attempt.engine.name, best.draft.spans, repaired)
    # On a scan, only an engine that saw boxes can lend them to another's text.
    laid_out = next((one.answer.blocks for one in (attempt, *attempts) if one.answer.blocks), [])
    settled.blocks = placed_blocks(evidence, settled, laid_out, keep_furniture)
    return settled


def _cost(candidate: Candidate, richest: int) -> tuple[bool, int, bool, int]:
    """Each word of a table or formula that a replacement would flatten counts as a wrong word."""
    flattened = max(0, richest - candidate.structure) if candidate.rank >= Rank.BUILT_IN else 0
    is_lost = not candidate.draft.text and bool(candidate.verdict.faults)
    return is_lost, candidate.verdict.damage + flattened, candidate.is_scrap, candidate.rank


def _cleaned(page: Reference, attempt: Attempt) -> Candidate:
    text, engine = attempt.answer.text, attempt.engine
    return Candidate(attempt, *clean(Draft([(text, engine.name)]), Verdict(page, Answer(text), engine)))


def _mended(candidate: Candidate, others: list[Candidate]) -> Candidate:
    page, attempt = candidate.verdict.page, candidate.attempt
    is_whole = False
    if candidate.rank != Rank.BUILT_IN:
        answers = [other.verdict for other in others if other.rank != Rank.BUILT_IN]
        donors = Donors(page, answers, READER.name, any(other.rank == Rank.BUILT_IN for other in others))
        is_scrap = candidate.keeps_little_of(candidate.verdict)
        candidate = Candidate(attempt, *patch(candidate.draft, candidate.verdict, donors))
        candidate = replace(candidate, is_scrap=is_scrap or candidate.is_frayed)
        witness = _witness(others) if page.drawn_lines or not page.is_exact else None
        if witness and (candidate.verdict.faults or _may_be_cut_off(attempt)):
            candidate, is_whole = _completed(candidate, witness), not witness.verdict.faults
    verdict, outcome = candidate.verdict, attempt.answer.outcome
    is_whole = is_whole or page.blank or (not verdict.faults and is_borne_out(verdict.seen))
    # Where the layer has all the text, the audit sees for itself what a loop or a marker cost.
    is_in_doubt = outcome != "ok" or (_may_be_cut_off(attempt) and bool(page.unread))
    if outcome in (*SETUP_OUTCOMES, "error") or (is_in_doubt and not is_whole):
        answer = Answer(candidate.draft.text, outcome, attempt.answer.detail)
        return replace(candidate, verdict=Verdict(page, answer, attempt.engine, is_cut_off=True))
    return candidate


def _may_be_cut_off(attempt: Attempt) -> bool:
    """A model that ends in a loop or a failure seldom got to the end of the page."""
    end = len(attempt.answer.text.rstrip())
    return attempt.answer.outcome != "ok" or any(
        finding.kind in ("marker", "loop", "refusal") and finding.span and finding.span[1] >= end
        for finding in attempt.audit.findings
    )


def _witness(others: list[Candidate]) -> Candidate | None:
    """An answer read line by line from the picture, which can stand in for a layer that is not there."""
    readings = [
        other
        for other in others
        if (other.rank == Rank.SMALL_MODELS or other.attempt.engine.shares_ocr)
        and other.attempt.answer.outcome == "ok"
        and other.draft.text
    ]
    return min(readings, key=lambda other: other.verdict.damage, default=None)


def _completed(candidate: Candidate, witness: Candidate) -> Candidate:
    """Fills in what the witness has and the text lacks: long passages first, short ones only if need be."""
    page, engine = candidate.verdict.page, candidate.attempt.engine
    middle = (0, page.height / 2, page.width, page.height / 2)
    draft, is_scrap = candidate.draft, None
    # Of a rough reading's paragraphs only long passages count as missing; of an exact one's captions, any do.
    passes: tuple[tuple[bool, BlockKind], ...] = (
        (False, "paragraph"),
        (True, "paragraph"),
        (True, "caption"),
    )
    for is_exact, kind in passes:
        blocks = [Block(kind, paragraph, middle) for paragraph in witness.draft.text.split("\n\n")]
        against = Verdict(Reference(blocks, is_exact, page.width, page.height), Answer(draft.text), engine)
        is_scrap = candidate.keeps_little_of(against) if is_scrap is None else is_scrap
        draft = draft.edited(
            fillings(against.seen, Donors(against.page, [], witness.attempt.engine.name, True))
        )
        draft, verdict = clean(draft, Verdict(page, Answer(draft.text), engine))
        if not verdict.faults:
            break
    if verdict.damage > candidate.verdict.damage:
        return candidate
    return Candidate(candidate.attempt, draft, verdict, bool(is_scrap))
