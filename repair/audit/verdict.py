"""Runs the checks on a text, and gives the page its status."""

from functools import cached_property

from pagereader.boxes import enclose
from pagereader.engine import Answer, Outcome
from pagereader.evidence import Box
from repair.audit.checks import (
    balance,
    changes,
    chatter,
    columns,
    ink,
    inventions,
    loops,
    markers,
    omissions,
    script,
    tables,
)
from repair.audit.comparison import Comparison, Fault
from repair.audit.drawn import LETTERS_PER_WORD, expected_letters
from repair.audit.markup import overlaps
from repair.audit.page import Page
from repair.audit.standing import is_borne_out, lost_its_formulas
from repair.audit.words import Words, is_telling
from repair.records import Audit, Finding, Kind, Status

# Where two checks blame the same words, the earlier one names the fault.
_CHECKS_OF_THE_TEXT = (markers, loops, chatter, script, tables, columns, inventions, changes, balance)

_OUTCOMES: dict[Outcome, tuple[Kind, str]] = {
    "ok": ("truncation", "The text broke off, and nothing shows that the page ends there."),
    "loop": ("loop", "The model was stopped because it looped."),
    "length": ("truncation", "The answer was cut off at the token limit."),
    "invalid": ("engine_error", "The answer could not be parsed."),
    "rotated": ("engine_error", "The page was not read."),
    "overflow": ("engine_error", "The prompt was too long for the model."),
    "error": ("engine_error", "The engine failed on this page."),
}
MAX_FINDINGS = 50
"""More tell a person nothing new, and a ruined page would swell the ledger."""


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
        faults, text = self._of_the_outcome(), self.answer.text
        if not text.strip():
            return faults or self._of_no_text()
        # The reader copies the layer and OCR reads the rest line by line, so they can only fall short.
        if self.engine == "reader":
            return [*faults, *filter(None, [ink.shortfall(self.page, 0, len(text))])]
        if self.engine == "ocr":  # A sampled line that it left out is one that layout took for furniture.
            written = self.seen.drawn.written if self.page.unread else 0
            return [*faults, *filter(None, [ink.shortfall(self.page, written, len(text))])]
        return [*faults, *self._of_the_text(), *omissions.check(self.seen), *ink.check(self.seen)]

    @property
    def damage(self) -> int:
        """About how many words are wrong or missing."""
        return sum(max(1, fault.words) for fault in self.faults)

    @property
    def audit(self) -> Audit:
        faults = self.faults[:MAX_FINDINGS]
        return Audit(
            self.status, [Finding(one.kind, one.message, one.span, self._box(one)) for one in faults]
        )

    @property
    def status(self) -> Status:
        if self.faults:
            return "failed"
        if self.page.evidence.blank:
            return "blank"
        if self.engine == "reader":  # Its check is that the layer matches what is drawn.
            is_verified = self.page.is_exact and not self.page.unread and not self.page.has_math
        else:
            is_verified = is_borne_out(self.seen) and not lost_its_formulas(self.seen)
        return "verified" if is_verified else "unverified"

    def _box(self, fault: Fault) -> Box | None:
        """Words that are not on the page are placed at the last line that the text had right."""
        if fault.source:
            return self.page.box(fault.source)
        if fault.box or not self.page.evidence.blocks or self.engine == "reader":
            return fault.box
        word = self.seen.ours.paired.rfind(1, 0, self.seen.words.within(0, fault.span[0] + 1).stop)
        other = self.seen.ours.partner[word] if word >= 0 else None
        return None if other is None else self.page.box(range(other, other + 1))

    def _of_no_text(self) -> list[Fault]:
        page, evidence = self.page, self.page.evidence
        gaps = [*omissions.check(self.seen), *ink.check(self.seen)]
        content = Words(" ".join(block.markdown for block in evidence.blocks if block.role != "furniture"))
        has_text = (
            gaps
            or evidence.layer == "garbled"
            or any(line.box in page.unread for line in evidence.samples)
            or sum(map(is_telling, content.keys))
            >= (omissions.MIN_WORDS if page.is_exact else omissions.MIN_WORDS_ON_SCANS)
        )
        if evidence.blank or not has_text:
            return []
        message, box = (
            "The page has text, but the answer has none.",
            enclose(page.unread) if page.unread else None,
        )
        return [Fault("empty", message, (0, 0), self._whole_page, range(len(page.words)) or None, box=box)]

    @property
    def _whole_page(self) -> int:
        return len(self.page.words) + round(expected_letters(self.page) / LETTERS_PER_WORD)

    def _of_the_outcome(self) -> list[Fault]:
        if self.answer.outcome == "ok" and not (self._is_cut_off and self.answer.text):
            return []
        kind, message = _OUTCOMES[self.answer.outcome]
        detail = self.answer.detail.strip().rstrip(".")
        if self.engine == "ocr" and self.answer.outcome == "invalid":
            kind, message = "illegible", "The page could not be read."
        end = len(self.answer.text)
        is_only_cut_off = self.answer.outcome in ("ok", "loop", "length") and self.answer.text.strip()
        size = 1 if is_only_cut_off else self._whole_page
        return [Fault(kind, f"{message[:-1]}: {detail}." if detail else message, (end, end), size)]

    def _of_the_text(self) -> list[Fault]:
        faults: list[Fault] = []
        for check in _CHECKS_OF_THE_TEXT:
            cuts = sorted(fault.span for fault in faults if fault.fix == "")
            faults += [fault for fault in check.check(self.seen) if not overlaps(cuts, fault.span)]
        return faults
