"""The cascade's policy. Pure and deterministic, so that a resumed run ends as an unbroken one does."""

from collections.abc import Collection, Iterator, Sequence

from pagereader.evidence import Evidence
from repair.records import Attempt, Settled

MAX_SETUP_RETRIES = 4
"""Turning the page or shrinking the prompt always helps, and a page has only four ways up."""
MAX_ANSWERS = 3
"""A first answer and two retries. A model that fails three times in three ways cannot read the page."""
LOOP_BUDGET = 6400
"""Tokens for a page that loops: a tenth of what olmOCR's eight tries may spend."""
SETUP_OUTCOMES = ("rotated", "overflow")
"""The model was asked in the wrong way, and has not yet tried to read the page."""


def settle(evidence: Evidence, attempts: Sequence[Attempt]) -> Settled:
    """The best text from one or more attempts, oldest first, patched where that audits better."""
    from repair.settling import best_text  # Only workers settle; the main process is spared the import.

    return best_text(evidence, attempts)


def next_engine(
    evidence: Evidence, settled: Settled, spent: Sequence[Attempt], available: Collection[str]
) -> str | None:
    """The engine to call next, of the `available` names, or None when the page is done or beyond help.

    `spent` holds the attempts that count against the page's budget. A backfill leaves out those of
    earlier runs that may come out differently now: VLM answers and crashes.
    """
    if settled.audit.status != "failed":
        # Flash keeps a table's words but seldom its cells, which the audit cannot always tell.
        is_flat = settled.engine == "mineru:flash" and any(block.role == "table" for block in evidence.blocks)
        is_new = all(attempt.engine != "reader" for attempt in spent)
        return "reader" if is_flat and is_new and "reader" in available else None
    return next(_worth_calling(evidence, spent, available), None)


def _worth_calling(evidence: Evidence, spent: Sequence[Attempt], available: Collection[str]) -> Iterator[str]:
    by_kind = {name.partition(":")[0]: name for name in available}
    tried = {attempt.engine for attempt in spent}
    if (vlm := by_kind.get("vlm")) and _retry_can_help(evidence, [one for one in spent if one.engine == vlm]):
        yield vlm
    # Flash and the reader copy the layer, so they cannot supply lines that it lacks.
    layer_has_all = evidence.layer == "trusted" and not evidence.unread
    if (
        (mineru := by_kind.get("mineru"))
        and mineru not in tried
        and (mineru != "mineru:flash" or layer_has_all)
    ):
        yield mineru
    built_in = ["reader"] if evidence.blocks else []
    if evidence.unread or evidence.layer != "trusted":
        built_in.insert(0 if evidence.unread else 1, "ocr")
    yield from (name for name in built_in if name in by_kind and name not in tried)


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
