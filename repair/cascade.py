"""The cascade's policy. Pure and deterministic, so that a resumed run ends as an unbroken one does."""

from collections.abc import Sequence

from pagereader.evidence import Evidence
from repair.records import READER, SETUP_OUTCOMES, Attempt, Rank, Settled, Traits

OCR = Traits("ocr", Rank.BUILT_IN, copies_layer=True, shares_ocr=True)
"""Also the author of a patch that is taken from its reading."""
MAX_SETUP_RETRIES = 4
"""Turning the page or shrinking the prompt always helps, and a page has only four ways up."""
MAX_ANSWERS = 3
"""A first answer and two retries. A model that fails three times in three ways cannot read the page."""
LOOP_BUDGET = 6400
"""Tokens for a page that loops: a tenth of what olmOCR's eight tries may spend."""


def next_engine(
    evidence: Evidence, settled: Settled, spent: Sequence[Attempt], available: Sequence[Traits]
) -> Traits | None:
    """The first `available` engine that is worth a call, or None when the page is done or beyond help.

    `spent` holds the attempts that count against the page's budget. A backfill leaves out those of
    earlier runs that may come out differently now: VLM answers and crashes.
    """
    if settled.audit.status != "failed":
        available = [READER] if READER in available and _may_be_worse(evidence, settled, spent) else []
    return next((engine for engine in available if _is_worth_calling(engine, evidence, spent)), None)


def _may_be_worse(evidence: Evidence, settled: Settled, spent: Sequence[Attempt]) -> bool:
    """Than the reader's text, which costs nothing. A flat engine writes poor tables, even of right cells."""
    is_flat = any(one.id == settled.attempt_id and one.engine.rank == Rank.FLAT for one in spent)
    if is_flat and any(block.kind == "table" for block in evidence.blocks):
        return True
    return settled.audit.status == "unverified" and evidence.layer == "trusted" and not evidence.unread


def _is_worth_calling(engine: Traits, evidence: Evidence, spent: Sequence[Attempt]) -> bool:
    if not engine.deterministic:
        return _retry_can_help(evidence, [one for one in spent if not one.engine.deterministic])
    if any(one.engine == engine for one in spent):
        return False
    if not engine.copies_layer:
        return True
    if engine.reads_ink:
        return bool(evidence.unread) or not (evidence.blocks or evidence.layer == "trusted")
    if engine.rank == Rank.FLAT:
        return evidence.layer == "trusted" and not evidence.unread
    return bool(evidence.blocks)


def _retry_can_help(evidence: Evidence, attempts: list[Attempt]) -> bool:
    if not attempts:
        return True
    answers = [attempt for attempt in attempts if attempt.answer.outcome not in SETUP_OUTCOMES]
    if attempts[-1].answer.outcome in SETUP_OUTCOMES:
        return len(attempts) - len(answers) <= MAX_SETUP_RETRIES
    *earlier, last = ({finding.kind for finding in attempt.audit.findings} for attempt in answers)
    if (
        last == {"empty"}
        and evidence.layer == "trusted"
        and not evidence.unread
        and not {"display_math", "inline_math"}.intersection(evidence.hazards)
    ):
        return False  # The model chose to say nothing, as it does of diagrams, and the layer has it all.
    # No layer can stand in for the model on a scan, so there the prompts do not count against a retry.
    tokens = [
        one.answer.output_tokens + (0 if evidence.unread else one.answer.input_tokens) for one in answers
    ]
    return (
        len(answers) < MAX_ANSWERS
        and answers[-1].answer.outcome != "error"  # The engine has tried several times itself.
        and not any(last & kinds for kinds in earlier)
        and ("loop" not in last or sum(tokens) + max(tokens) < LOOP_BUDGET)
    )
