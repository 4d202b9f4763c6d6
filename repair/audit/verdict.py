"""Runs the checks on a text, and gives the page its status."""

from collections.abc import Iterator
from functools import cached_property
from itertools import islice

from pagereader.blocks import Box
from pagereader.boxes import enclose
from pagereader.markdown.extents import overlaps
from pagereader.ocr.strips import is_long
from repair.audit import checks, standing
from repair.audit.checks import ink, omissions
from repair.audit.comparison import Comparison, Fault
from repair.audit.disputes import Disputes
from repair.audit.doubts import doubts
from repair.audit.drawn import LETTERS_PER_WORD, expected_letters
from repair.audit.reference import Reference
from repair.audit.words import Words, is_lexical
from repair.records import Answer, Audit, Finding, Kind, Outcome, Rank, Status, Traits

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

    def __init__(self, page: Reference, answer: Answer, engine: Traits, is_cut_off: bool = False) -> None:
        """`is_cut_off` says that a loop or a marker was cut from the end of the text."""
        self.answer, self.engine, self._is_cut_off = answer, engine, is_cut_off
        # The reader's text is only the layer, and OCR's is the reading itself.
        self.page = page.layer if page.layer and engine.rank == Rank.BUILT_IN else page

    @property
    def _is_the_layer(self) -> bool:
        return self.engine.rank == Rank.BUILT_IN and not self.engine.reads_ink

    @cached_property
    def diff(self) -> Comparison:
        return Comparison(self.page, self.answer.text, self.engine)

    @cached_property
    def _disputes(self) -> Disputes:
        return Disputes(self.diff)

    @cached_property
    def faults(self) -> list[Fault]:
        faults, text = self._of_the_outcome(), self.answer.text
        if not text.strip():
            return faults or self._of_no_text()
        # The reader copies the layer and OCR reads the rest line by line, so they can only fall short.
        if self.engine.rank == Rank.BUILT_IN:
            written = self.diff.drawn.written if self.page.unread and self.engine.reads_ink else 0
            return [*faults, *filter(None, [ink.shortfall(self.page, written, len(text))])]
        return [*faults, *self._of_the_text()]

    @property
    def damage(self) -> int:
        """About how many words are wrong or missing."""
        return sum(max(1, fault.words) for fault in self.faults)

    @property
    def audit(self) -> Audit:
        faults = self.faults[:MAX_FINDINGS]
        return Audit(
            self.status,
            [Finding(one.kind, one.message, one.span, self._box(one)) for one in faults],
            "; ".join(self.doubts) or None,
        )

    @property
    def status(self) -> Status:
        if self.faults:
            return "failed"
        if self.page.blank:
            return "blank"
        return "unverified" if self.doubts else "verified"

    @cached_property
    def doubts(self) -> list[str]:
        """Why a text with no fault is not verified."""
        page = self.page
        if self.faults or page.blank:
            return []
        if self.engine.shares_ocr and (page.lines or page.drawn_lines or not page.is_exact):
            own = [standing.OWN_WITNESS]
        else:
            own = list(standing.doubts_of_the_evidence(page))
        if not own and self.engine.rank != Rank.BUILT_IN:
            own = list(self._doubts_of_the_text())
        if self.engine.copies_layer:
            own += standing.doubts_of_a_copy(page)
        return list(dict.fromkeys([*own, *page.doubts]))

    def _doubts_of_the_text(self) -> Iterator[str]:
        of_words = self._disputes.doubts() if self.page.lines else (one.message for one in doubts(self.diff))
        yield from islice(of_words, 1)  # Each may cost a look at the pixels.
        yield from standing.doubts_of_structure(self.diff)

    def _box(self, fault: Fault) -> Box | None:
        """Words that are not on the page are placed at the last line that the text had right."""
        if fault.source:
            return self.page.close_box(fault.blamed or fault.source)
        if fault.box or not self.page.blocks or self._is_the_layer:
            return fault.box
        word = self.diff.ours.paired.rfind(1, 0, self.diff.words.within(0, fault.span[0] + 1).stop)
        other = self.diff.ours.partner[word] if word >= 0 else None
        return None if other is None else self.page.close_box(range(other, other + 1))

    def _of_no_text(self) -> list[Fault]:
        page = self.page
        gaps = [*omissions.check(self.diff), *ink.check(self.diff)]
        content = Words(" ".join(block.text for block in page.blocks if block.kind != "furniture"))
        has_text = (
            gaps
            or page.is_garbled
            or any(
                line.is_legible and is_long(line.strip) and not page.in_margin(line.box)
                for line in page.lines
            )
            or sum(map(is_lexical, content.keys))
            >= (omissions.MIN_WORDS if page.is_exact else omissions.MIN_WORDS_ON_SCANS)
        )
        if page.blank or not has_text:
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
        if self.engine.shares_ocr and self.answer.outcome == "invalid":
            kind, message = "illegible", "The page could not be read."
        end = len(self.answer.text)
        is_only_cut_off = self.answer.outcome in ("ok", "loop", "length") and self.answer.text.strip()
        size = 1 if is_only_cut_off else self._whole_page
        return [Fault(kind, f"{message[:-1]}: {detail}." if detail else message, (end, end), size)]

    def _of_the_text(self) -> list[Fault]:
        faults: list[Fault] = []
        for check in checks.in_order():
            cuts = sorted(fault.span for fault in faults if fault.fix == "")
            found = (fault for fault in check(self.diff) if fault.is_gap or not overlaps(cuts, fault.span))
            faults += filter(self._disputes.upholds, found) if self.page.lines else found
        return faults
