"""Makes the best text that a page's attempts give."""

from collections.abc import Sequence
from typing import NamedTuple

from conversion.engine import Answer
from conversion.evidence import Block, Evidence
from repair.audit.page import Page
from repair.audit.verdict import Verdict
from repair.patch import clean, fillings, patch
from repair.patch.donors import Donors
from repair.patch.draft import Draft
from repair.records import Attempt, Settled

BUILT_IN = ("reader", "ocr")
MIN_WORTH_KEEPING = 0.25
"""Share of the page under which a text with no table or formula gives way to a whole other answer."""


class Candidate(NamedTuple):
    attempt: Attempt
    draft: Draft
    verdict: Verdict
    is_scrap: bool = False
    """Little of the page is in the attempt itself."""


def best_text(evidence: Evidence, attempts: Sequence[Attempt]) -> Settled:
    page = Page(evidence)
    cleaned = sorted((_cleaned(page, attempt) for attempt in attempts), key=_rank)
    witness = _witness(evidence, cleaned)
    patched = [_patched(page, candidate, cleaned, witness) for candidate in cleaned]
    richest = max((_structure(one) for one in patched if _rank(one) < 2), default=0)
    best = min(patched, key=lambda candidate: _cost(candidate, richest))
    first = next(
        (attempt for attempt in attempts if attempt.answer.outcome not in ("rotated", "overflow")), None
    )
    is_new = first is not None and (best.attempt is not first or best.draft.text != first.answer.text)
    is_better = best.verdict.status != "failed" or (
        is_new and bool(best.draft.text or (first and first.answer.text))
    )
    repaired = first is not None and first.audit.status == "failed" and is_better
    return Settled(
        best.draft.text, best.verdict.audit, best.attempt.id, best.attempt.engine, best.draft.spans, repaired
    )


def _rank(candidate: Candidate) -> int:
    """Engines in the order of how well they keep a page's structure."""
    engine = candidate.attempt.engine
    if engine == "mineru:flash":  # The reader lays a page out at least as well, and writes better tables.
        return 3
    return 2 if engine in BUILT_IN else 1 if engine.startswith("mineru") else 0


def _cost(candidate: Candidate, richest: int) -> tuple[bool, int, bool, int]:
    """Each word of a table or formula that a replacement would flatten counts as a wrong word."""
    flattened = max(0, richest - _structure(candidate)) if _rank(candidate) else 0
    is_lost = not candidate.draft.text and bool(candidate.verdict.faults)
    return is_lost, candidate.verdict.damage + flattened, candidate.is_scrap, _rank(candidate)


def _structure(candidate: Candidate) -> int:
    """The words in sound tables and formulas."""
    seen, faults = candidate.verdict.seen, candidate.verdict.faults
    extents = [*seen.math, *((table.start, table.end) for table in seen.tables)]
    sound = [extent for extent in extents if all(fault.span != extent for fault in faults)]
    return sum(len(seen.words.within(*extent)) for extent in sound)


def _cleaned(page: Page, attempt: Attempt) -> Candidate:
    text = attempt.answer.text
    draft, verdict = clean(Draft([(text, attempt.engine)]), Verdict(page, Answer(text), attempt.engine))
    return Candidate(attempt, draft, verdict)


def _witness(evidence: Evidence, cleaned: list[Candidate]) -> Candidate | None:
    """An answer that can stand in for the layer where lines are drawn that the layer lacks."""
    readers = [one for one in cleaned if _rank(one) in (1, 2) and one.attempt.engine != "reader"]
    sound = [one for one in readers if one.attempt.answer.outcome == "ok" and one.draft.text]
    return min(sound, key=lambda one: one.verdict.damage) if sound and evidence.unread else None


def _as_page(evidence: Evidence, witness: Candidate) -> Page:
    box = (0, evidence.height / 2, evidence.width, evidence.height / 2)
    blocks = [Block("body", box, paragraph, []) for paragraph in witness.draft.text.split("\n\n")]
    return Page(Evidence(evidence.key, evidence.width, evidence.height, "hidden", blocks=blocks))


def _patched(
    page: Page, candidate: Candidate, cleaned: list[Candidate], witness: Candidate | None
) -> Candidate:
    attempt, draft, verdict, _ = candidate
    is_scrap, is_completed = _is_scrap(candidate, verdict), False
    if attempt.engine not in BUILT_IN:
        others = [
            other.verdict
            for other in cleaned
            if other is not candidate and other.attempt.engine not in BUILT_IN
        ]
        layer_is_free = any(other.attempt.engine in BUILT_IN for other in cleaned)
        draft, verdict = patch(draft, verdict, Donors(page, others, "reader", layer_is_free))
        if witness and witness is not candidate and (verdict.faults or _may_be_cut_off(candidate)):
            stand_in = _as_page(page.evidence, witness)
            against = Verdict(stand_in, Answer(draft.text), attempt.engine)
            is_scrap = _is_scrap(candidate, against)
            draft = draft.edited(fillings(against.seen, Donors(stand_in, [], witness.attempt.engine, True)))
            verdict = Verdict(page, Answer(draft.text), attempt.engine)
            is_completed = not witness.verdict.faults
    outcome = attempt.answer.outcome
    is_whole = is_completed or page.evidence.blank or (not verdict.faults and verdict.is_borne_out)
    if outcome in ("rotated", "overflow", "error") or (_may_be_cut_off(candidate) and not is_whole):
        if outcome == "ok" and not page.unread:
            return Candidate(attempt, draft, verdict, is_scrap)
        answer = Answer(draft.text, "loop" if outcome == "ok" else outcome, attempt.answer.detail)
        verdict = Verdict(page, answer, attempt.engine)
    return Candidate(attempt, draft, verdict, is_scrap)


def _may_be_cut_off(candidate: Candidate) -> bool:
    """A model that loops or fails seldom gets to the end of the page."""
    attempt = candidate.attempt
    end = len(attempt.answer.text.rstrip()) - 1
    return attempt.answer.outcome != "ok" or any(
        finding.kind == "marker" or (finding.kind == "loop" and finding.span and finding.span[1] >= end)
        for finding in attempt.audit.findings
    )


def _is_scrap(candidate: Candidate, against: Verdict) -> bool:
    kept = against.seen.theirs.paired.count(1)
    return not candidate.draft.text or (
        kept < MIN_WORTH_KEEPING * len(against.page.words) and not _structure(candidate)
    )
