"""Makes the best text that a page's attempts give."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from pagereader.evidence import Evidence, Hazard, PageRef
from repair.audit.checks.omissions import is_aside
from repair.audit.doubts import doubts
from repair.audit.reading import is_clean
from repair.audit.reference import Reference
from repair.audit.standing import PARTLY_OWN_WITNESS, doubts_of_formulas
from repair.audit.structure import has_crossed_rows, words_in_other_cells, words_out_of_order
from repair.audit.variants import count_spacing_slips
from repair.audit.verdict import Verdict
from repair.cascade import OCR
from repair.patch import clean, patch
from repair.patch.donors import Donors
from repair.patch.draft import Draft
from repair.patch.formulas import borrowed_formulas
from repair.placing import placed_blocks
from repair.records import (
    EXTERNAL,
    READER,
    SETUP_OUTCOMES,
    Answer,
    Attempt,
    Audit,
    Rank,
    Settled,
    Span,
    Traits,
)

MIN_WORTH_KEEPING = 0.25
"""Share of the page under which a text with no table or formula gives way to a whole other answer."""
WORTH_OF_FORM = 0.05
"""Share of its words that may stay wrong in another converter's page, before ours takes its place."""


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
        """The words in sound tables, and in formulas where the page has any that only a model can write."""
        diff, faults = self.verdict.diff, self.verdict.faults
        math = diff.math if diff.page.has_math or diff.page.lines or not diff.page.is_exact else []
        extents = {*math, *((table.start, table.end) for table in diff.tables)}
        return sum(len(diff.words.within(*extent)) for extent in extents - {fault.span for fault in faults})

    @cached_property
    def disagreements(self) -> dict[Hazard, int]:
        """The words that an engine arranges otherwise than layout, by the doubt that layout may have."""
        diff = self.verdict.diff
        if self.rank == Rank.BUILT_IN or diff.page.lines or not diff.page.is_exact:
            return {}
        return {"doubtful_order": words_out_of_order(diff), "hard_table": words_in_other_cells(diff)}

    @cached_property
    def settles(self) -> set[Hazard]:
        """The doubts of layout's in which the engine is believed."""
        hazards = {hazard for hazard in self.verdict.page.hazards if self.disagreements.get(hazard)}
        is_refuted = "hard_table" in hazards and has_crossed_rows(self.verdict.diff)
        return hazards - {"hard_table"} if is_refuted else hazards

    @property
    def doubted(self) -> int:
        """The words in which an engine departs from a layer and a layout that are in no doubt there."""
        diff, page = self.verdict.diff, self.verdict.page
        if not self.disagreements or self.attempt.engine == EXTERNAL:
            return 0
        arranged = sum(words for hazard, words in self.disagreements.items() if hazard not in self.settles)
        arranged += count_spacing_slips(diff)
        if page.doubts or self.verdict.faults:
            return arranged
        found = list(doubts(diff))
        lacking = (piece for doubt in found for piece in page.pieces(doubt.theirs))
        # A model rightly leaves out furniture that layout kept, and reads words in pictures.
        added = 0 if page.images else sum(len(doubt.ours) for doubt in found if not doubt.theirs)
        formulas = sum(1 for _ in doubts_of_formulas(diff))
        return arranged + added + formulas + sum(len(piece) for piece in lacking if not is_aside(diff, piece))

    @property
    def is_patchwork(self) -> bool:
        """Mostly patches, with stray words between them that are each too few to count as a fault."""
        diff = self.verdict.diff
        own = sum(
            span.end - span.start for span in self.draft.spans if span.engine == self.attempt.engine.name
        )
        mostly_patches = 2 * own < len(self.draft.text)
        return mostly_patches and diff.page.is_exact and not self.structure and bool(diff.alignment.added)

    @property
    def has_only_slips(self) -> bool:
        return not self.is_scrap and all(fault.kind.startswith("changed") for fault in self.verdict.faults)

    def keeps_little_of(self, verdict: Verdict) -> bool:
        kept = len(verdict.page.words) - len(verdict.diff.alignment.lost)
        return not self.draft.text or (
            kept < MIN_WORTH_KEEPING * len(verdict.page.words) and not self.structure
        )


def as_it_stands(
    evidence: Evidence,
    call: str,
    engine: Traits,
    answer: Answer,
    keep_furniture: bool,
    ref: PageRef,
    reading: Answer | None = None,
) -> Settled:
    """One answer, audited and not mended. `reading` is the `ocr` engine's answer, if there is one."""
    spans = Draft([(answer.text, engine.name)]).spans
    verdict = Verdict(Reference.of(evidence, ref, reading), answer, engine)
    settled = Settled(answer.text, verdict.audit, call, engine.name, spans, False)
    laid_out = answer.blocks or verdict.page.blocks
    settled.blocks = placed_blocks(evidence, settled, laid_out, keep_furniture, answer.regions)
    return settled


def settle(
    evidence: Evidence,
    attempts: Sequence[Attempt],
    keep_furniture: bool = False,
    ref: PageRef | None = None,
    reading: Answer | None = None,
) -> Settled:
    """The best text from one or more attempts, oldest first, patched where that audits better.

    Of two that are as good, the later wins.
    """
    reading = reading or next((one.answer for one in attempts if one.answer.lines), None)
    page = Reference.of(evidence, ref, reading)
    cleaned = sorted((_cleaned(page, attempt) for attempt in attempts), key=lambda candidate: candidate.rank)
    mended = [
        _mended(candidate, [other for other in cleaned if other is not candidate]) for candidate in cleaned
    ]
    models = [candidate for candidate in mended if candidate.rank < Rank.BUILT_IN]
    best = min(reversed(mended), key=lambda candidate: _cost(candidate, models))
    text, attempt, spans = best.draft.text, best.attempt, best.draft.spans
    first = next((one for one in attempts if one.answer.outcome not in SETUP_OUTCOMES), None)
    is_better = first is not None and (not best.verdict.faults or text != first.answer.text)
    repaired = first is not None and first.audit.status == "failed" and is_better
    audit = best.verdict.audit
    if best.verdict.page.lines:  # What the patcher took from the page's own text, it took from the reading.
        spans = [Span(one.start, one.end, OCR.name) if one.engine == READER.name else one for one in spans]
        by_ocr = {OCR.name, *(one.engine.name for one in attempts if one.engine.shares_ocr)}
        if audit.status == "verified" and any(span.engine in by_ocr for span in spans):
            audit = Audit("unverified", doubt=PARTLY_OWN_WITNESS)
    settled = Settled(text, audit, attempt.id, attempt.engine.name, spans, repaired)
    laid_out = attempt.answer.blocks or best.verdict.page.blocks
    settled.blocks = placed_blocks(evidence, settled, laid_out, keep_furniture, attempt.answer.regions)
    return settled


def _cost(candidate: Candidate, models: list[Candidate]) -> tuple[int, ...]:
    text, verdict = candidate.draft.text, candidate.verdict
    # No audit finds OCR's own slips, so they are estimated: a wrong letter spoils its word.
    slips = sum(len(line.text) * (1 - line.confidence) for line in candidate.attempt.answer.lines)
    wrong = verdict.damage + candidate.doubted + slips + text.count("\ufffd")
    if candidate.rank >= Rank.BUILT_IN:
        wrong += max((_lost_in_place_of(model, candidate) for model in models), default=0)
    was_faulty = bool(candidate.attempt.audit.findings)
    return not text and bool(verdict.faults), int(wrong), candidate.is_scrap, candidate.rank, was_faulty


def _lost_in_place_of(model: Candidate, plain: Candidate) -> float:
    """In words: the tables and formulas that `plain` flattens, and what the model settles for layout."""
    settled = sum(model.disagreements[hazard] for hazard in model.settles)
    is_own_text = model.attempt.engine == EXTERNAL and model.has_only_slips
    form = WORTH_OF_FORM * len(plain.verdict.diff.words) if is_own_text else 0
    return max(0, model.structure - plain.structure, settled) + form


def _cleaned(page: Reference, attempt: Attempt) -> Candidate:
    text, engine = attempt.answer.text, attempt.engine
    return Candidate(attempt, *clean(Draft([(text, engine.name)]), Verdict(page, Answer(text), engine)))


def _mended(candidate: Candidate, others: list[Candidate]) -> Candidate:
    page, attempt = candidate.verdict.page, candidate.attempt
    answers = [other.verdict for other in others if other.rank != Rank.BUILT_IN]
    if attempt.engine == READER:
        draft = candidate.draft.edited(borrowed_formulas(candidate.draft.text, answers))
        candidate = Candidate(attempt, draft, Verdict(page, Answer(draft.text), READER))
    elif candidate.rank != Rank.BUILT_IN:
        donors = Donors(page, answers, READER.name, any(other.rank == Rank.BUILT_IN for other in others))
        is_scrap = candidate.keeps_little_of(candidate.verdict)
        candidate = Candidate(attempt, *patch(candidate.draft, candidate.verdict, donors))
        candidate = replace(candidate, is_scrap=is_scrap or candidate.is_patchwork)
    outcome = attempt.answer.outcome
    # Where the layer or the reading has all the text, the audit sees for itself what a loop or a marker cost.
    is_known = is_clean(page.lines) if page.lines else bool(page.words) and not page.unread
    is_whole = page.blank or (is_known and not candidate.verdict.faults)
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
