"""Runs the checks on a text, and gives the page its status."""

from functools import cached_property

from conversion.engine import Answer, Outcome
from repair.audit.checks import (
    balance,
    changes,
    chatter,
    ink,
    inventions,
    loops,
    markers,
    omissions,
    script,
    tables,
)
from repair.audit.comparison import Comparison, Fault
from repair.audit.markup import overlaps
from repair.audit.page import Page
from repair.audit.words import Words, is_telling
from repair.records import Audit, Finding, Kind, Status

# Where two checks blame the same words, the earlier one names the fault.
_CHECKS_OF_THE_TEXT = (markers, chatter, loops, script, tables, inventions, changes, balance)

_OUTCOMES: dict[Outcome, tuple[Kind, str]] = {
    "ok": ("truncation", "The text broke off, and nothing shows that the page ends there."),
    "loop": ("loop", "The model was stopped because it looped."),
    "length": ("truncation", "The answer was cut off at the token limit."),
    "invalid": ("engine_error", "The answer could not be parsed."),
    "rotated": ("engine_error", "The model asked for the page to be turned."),
    "overflow": ("engine_error", "The prompt was too long for the model."),
    "error": ("engine_error", "The engine failed on this page."),
}
MAX_FINDINGS = 50
"""More tell a person nothing new, and a ruined page would swell the ledger."""
MIN_VERIFIED = 0.7
"""Share of the text's words that the layer must bear out. The rest may be formulas and labels."""


class Verdict:
    """The faults of one text."""

    def __init__(self, page: Page, answer: Answer, engine: str, is_cut_off: bool = False) -> None:
        """`is_cut_off` says that a loop or a marker was cut from the end of the text."""
        self.page, self.answer, self.engine, self._is_cut_off = page, answer, engine, is_cut_off

    @cached_property
    def seen(self) -> Comparison:
        return Comparison(self.page, self.answer.text, self.engine)

    @cached_property
    def faults(self) -> list[Fault]:
        faults = self._of_the_outcome()
        if self.engine == "reader" and self.answer.text.strip():
            # It copies the layer, so it can only lack what the layer lacks.
            return [*faults, *ink.lacks_unread(self.page, 0)]
        # OCR copies the layer and reads the rest line by line, so it too can only fall short.
        faults += [] if self.engine == "ocr" else self._of_the_text()
        gaps = list(ink.check(self.seen))
        if self.engine != "ocr" or not self.answer.text.strip():
            gaps = [*omissions.check(self.seen), *gaps]
        if not self.answer.text.strip() and (gaps or self._must_have_text()):
            message = "The page has text, but the answer has none."
            words = range(len(self.page.words))
            size = max(1, sum(fault.words for fault in gaps))
            return faults or [
                Fault("empty", message, (0, 0), size, words or None, box=gaps[0].box if gaps else None)
            ]
        return faults + gaps

    @property
    def damage(self) -> int:
        """About how many words are wrong or missing."""
        return sum(max(1, fault.words) for fault in self.faults)

    @property
    def audit(self) -> Audit:
        findings = [
            Finding(
                fault.kind,
                fault.message,
                fault.span,
                self.page.box(fault.source) if fault.source else fault.box,
            )
            for fault in self.faults[:MAX_FINDINGS]
        ]
        return Audit(self.status, findings)

    @property
    def status(self) -> Status:
        if self.faults:
            return "failed"
        if self.page.evidence.blank:
            return "blank"
        return "verified" if self.is_borne_out and not self._lost_its_formulas() else "unverified"

    @property
    def is_borne_out(self) -> bool:
        """Whether evidence that the engine did not write covers the page and agrees with the text."""
        if self.engine == "reader":
            return self.page.is_exact and not self.page.unread
        if self.page.unread:
            return self.engine not in ("ocr", "mineru:flash") and ink.is_borne_out(self.seen)
        if not self.page.is_exact and self.engine in ("ocr", "mineru:flash"):
            return False  # They copy a hidden layer.
        seen = self.seen
        paired = seen.ours.paired.count(1)
        if paired < MIN_VERIFIED * len(seen.words):
            paired += sum(
                word not in seen.alignment.added or seen.is_reworded(word)
                for run in seen.ours.runs()
                for word in run
            )
        return bool(self.page.words.keys) and paired >= max(1, MIN_VERIFIED * len(seen.words))

    def _lost_its_formulas(self) -> bool:
        if not {"display_math", "inline_math"}.intersection(self.page.evidence.hazards):
            return False
        return self.engine in ("reader", "ocr", "mineru:flash") or not self.seen.math

    def _must_have_text(self) -> bool:
        evidence = self.page.evidence
        labels = (block.markdown for block in evidence.blocks if block.role == "figure")
        return not evidence.blank and (
            evidence.layer == "garbled"
            or any(line.box in self.page.unread for line in evidence.samples)
            or sum(map(is_telling, Words(" ".join(labels)).keys)) >= omissions.MIN_WORDS
        )

    def _of_the_outcome(self) -> list[Fault]:
        if self.answer.outcome == "ok" and not (self._is_cut_off and self.answer.text):
            return []
        kind, message = _OUTCOMES[self.answer.outcome]
        detail = self.answer.detail.strip().rstrip(".")
        end = len(self.answer.text)
        is_only_cut_off = self.answer.outcome in ("ok", "loop", "length") and self.answer.text.strip()
        size = (
            1
            if is_only_cut_off
            else len(self.page.words) + round(ink.expected_letters(self.page) / ink.LETTERS_PER_WORD)
        )
        return [Fault(kind, f"{message[:-1]}: {detail}." if detail else message, (end, end), size)]

    def _of_the_text(self) -> list[Fault]:
        faults: list[Fault] = []
        for check in _CHECKS_OF_THE_TEXT:
            cuts = sorted(fault.span for fault in faults if fault.fix == "")
            faults += [fault for fault in check.check(self.seen) if not overlaps(cuts, fault.span)]
        return faults
