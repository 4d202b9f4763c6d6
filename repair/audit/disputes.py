"""Where a text and OCR's reading of a scan differ, and which of them the pixels blame."""

from collections import Counter
from collections.abc import Iterator
from functools import cache, cached_property
from typing import NamedTuple

from rapidfuzz import fuzz, process
from rapidfuzz.distance import Indel

from pagereader.boxes import holds_centre
from pagereader.folding import squeeze
from pagereader.ocr.lines import ReadLine
from pagereader.ocr.survey import SURE
from repair.audit.comparison import Comparison, Fault, quote
from repair.audit.doubts import doubts
from repair.audit.leftovers import NEAR_MATCH
from repair.audit.reading import FROM_THE_LAYER, LEGIBLE_SHARE, is_clean
from repair.audit.scripts import script_of
from repair.audit.unread import UnreadInk

BY_THEMSELVES = ("marker", "loop", "unbalanced", "refusal", "summary", "leaked_prompt")
"""Faults that a text shows whatever the page says."""
ALLOWED = -5.0
"""Log odds of a wording against the likeliest, from which the pixels allow it."""
REFUTED = -12.0
"""Those under which they rule it out: about one letter of which the recogniser is quite sure."""
MISREAD = 0.5
"""Similarity of letters from which two wordings are one, misread by either side."""
MOST_LOOKED_AT = 300
"""Letters of the lines around a difference. One that long is no slip of the recogniser's."""
PASSAGE = 25
"""Letters from which a difference is a passage. Shorter ones need clean print to be judged."""
SCRAP = 5
"""Letters, under which a block of its own is a stray mark."""
PARAGRAPH = 100
"""Letters. So much legible print is no misreading of a formula or of another script."""
FEW_WORDS = 12
"""The most that are looked for one by one elsewhere on the page."""
OCR_SCRIPTS = ("Latin", "CJK")


class Dispute(NamedTuple):
    """Words of the text, and those that the reading has in their place. Either may be none."""

    ours: range
    theirs: range
    is_placed: bool = True
    """False where the two have different orders, so that nothing says what faces what."""


class Odds(NamedTuple):
    ours: float
    theirs: float


class Disputes:
    def __init__(self, diff: Comparison) -> None:
        self._diff, self._page, self._reading = diff, diff.page, diff.page.reading
        self._odds, self._is_clean = cache(self._look_again), is_clean(diff.page.lines)
        self._ink, layer = UnreadInk(self._reading, diff.theirs), diff.page.layer
        self._has_layer = bool(layer and layer.is_exact and layer.blocks)

    def upholds(self, fault: Fault) -> bool:
        """Whether a fault that a check found against the reading is the text's, and not OCR's."""
        if fault.kind in BY_THEMSELVES or (fault.is_gap and not fault.source):
            return True
        if fault.source and self._page.is_in_the_layer(fault.source) and fault.kind != "invention":
            return True
        if self._would_write_a_misreading(fault):
            return False  # Even amid a passage that is surely missing.
        if fault.fix and fault.source and fault.kind != "table" and not self._is_amid_print(fault.source):
            return False
        disputes = self._behind(fault)
        if fault.is_gap and fault.source:  # What will be put in must itself have been read well.
            return self._is_fit_to_insert(fault.source) and any(map(self._refutes, disputes))
        if not disputes:  # The letters agree. OCR is good at rows and columns, and poor at signs.
            return fault.kind in ("table", "duplicate") and self._is_clean
        return any(map(self._refutes, disputes))

    def doubts(self) -> Iterator[str]:
        """Why the reading does not bear out the whole text, the cheapest to find first."""
        diff = self._diff
        if not self._is_clean:
            yield "OCR could not read much of the page, which may be handwritten, worn or in another script"
        if self._ink.may_be_writing:
            yield "OCR could not read some of the ink, which may be writing or part of a picture"
        if diff.math:
            yield "OCR cannot check a formula"
        for dispute in self._all:
            if not self._is_excused(dispute) and (
                (odds := self._odds(dispute)) is None or odds.ours < ALLOWED
            ):
                yield self._described(dispute)
        for doubt in doubts(diff):  # Signs, and the words of a text layer, are weighed as on any page.
            if not (doubt.ours or doubt.theirs) or self._page.is_in_the_layer(doubt.theirs):
                yield doubt.message

    def _is_excused(self, dispute: Dispute) -> bool:
        """Whether the words need not be on both sides, or only stand at the end of another line."""
        diff = self._diff
        ours = [diff.words.keys[word] for word in dispute.ours if not diff.may_be_added(word)]
        theirs = [self._page.words.keys[word] for word in dispute.theirs if not self._may_be_lost(word)]
        if not (ours or theirs) or self._page.is_in_the_layer(dispute.theirs):
            return True
        words, run = (diff.words, dispute.ours) if ours else (self._page.words, dispute.theirs)
        is_apart = not dispute.is_placed or max(words.pause(run.start), words.pause(run.stop)) >= 2
        return is_apart and not (ours and theirs) and self._surplus.isdisjoint(ours + theirs)

    def _may_be_lost(self, word: int) -> bool:
        """A line that is only likely to be a running head must at least stand in the margin."""
        block = self._page.block_at(word)[0]
        is_likely = block.is_edge and not block.left_out and not self._page.in_margin(block.box)
        return self._diff.may_be_lost(word) and not is_likely

    @cached_property
    def _surplus(self) -> set[str]:
        """The words that one side has more of than the other."""
        ours, theirs = Counter(self._diff.words.keys), Counter(self._page.words.keys)
        return {*(ours - theirs), *(theirs - ours)}

    def _described(self, dispute: Dispute) -> str:
        ours = dispute.ours and quote(self._diff.words, dispute.ours)
        theirs = dispute.theirs and quote(self._page.words, dispute.theirs)
        if ours and theirs:
            return f"the text has {ours} where OCR reads {theirs}"
        return (
            f"OCR does not find {ours} on the page" if ours else f"OCR reads {theirs}, which the text lacks"
        )

    @cached_property
    def _all(self) -> list[Dispute]:
        ours, theirs = self._diff.ours, self._diff.theirs
        disputes, faced = [], set()
        for run in ours.runs():
            facing = ours.facing(run, theirs)
            if facing is None:
                anchor = ours.partner[run.start - 1] + 1 if run.start else ours.partner[run.stop]
                disputes.append(Dispute(run, range(anchor, anchor), False))
            else:
                faced.add(facing)
                disputes.append(Dispute(run, self._without_furniture(facing, run)))
        for run in theirs.runs():
            if run not in faced:
                is_placed = theirs.facing(run, ours) is not None
                disputes += [Dispute(range(0), piece, is_placed) for piece in self._content(run)]
        return disputes

    def _content(self, run: range) -> Iterator[range]:
        return (
            piece
            for piece in self._page.pieces(run)
            if self._page.block_at(piece.start)[0].kind != "furniture"
        )

    def _without_furniture(self, facing: range, run: range) -> range:
        """A text may keep a running head or leave it out: whichever is more like it stands."""
        pieces = list(self._content(facing))
        bare = range(pieces[0].start, pieces[-1].stop) if pieces else range(facing.start, facing.start)
        return max(facing, bare, key=lambda theirs: self._likeness(Dispute(run, theirs)))

    def _behind(self, fault: Fault) -> list[Dispute]:
        ours, theirs = self._diff.words.within(*fault.span), fault.source or range(0)
        return [one for one in self._all if _overlap(one.ours, ours) or _overlap(one.theirs, theirs)]

    def _letters(self, dispute: Dispute) -> tuple[str, str]:
        place = self._reading.span(dispute.theirs)
        ours = squeeze("".join(self._diff.words.keys[dispute.ours.start : dispute.ours.stop]))
        return ours, self._reading.letters[place.start : place.stop]

    def _likeness(self, dispute: Dispute) -> float:
        return Indel.normalized_similarity(*self._letters(dispute))

    def _would_write_a_misreading(self, fault: Fault) -> bool:
        """Whether its fix swaps words, and no numbers, for ones that are like them."""
        if not (fault.fix and fault.source) or self._diff.theirs.paired[fault.source.start]:
            return False
        dispute = Dispute(self._diff.words.within(*fault.span), fault.source)
        return self._likeness(dispute) >= MISREAD and not "".join(self._letters(dispute)).isdigit()

    def _is_amid_print(self, words: range) -> bool:
        """Where a few words on a line of their own belong is only layout's guess: they may be a side note."""
        around = range(max(0, words.start - 1), min(words.stop + 1, len(self._page.words)))
        return self._legible_share(around) == 1 and not self._lines_in(words)

    def _lines_in(self, words: range) -> list[ReadLine]:
        """Those that have no other words."""
        span, reading = self._reading.span(words), self._reading
        return [
            reading.lines[at]
            for at, place in reading.places.items()
            if place.start in span and place[-1] in span
        ]

    def _refutes(self, dispute: Dispute) -> bool:
        ours, theirs = self._letters(dispute)
        lines = self._lines_at(dispute)
        if not lines and not theirs:  # Amid the text layer, only the drawn lines can excuse it.
            return not self._has_room(dispute, len(ours))
        if any(map(self._diff.is_reworded, dispute.ours)) and len(theirs) < len(ours) + PARAGRAPH:
            return False
        if self._is_beyond_ocr(ours, lines) and not (self._is_clean and len(theirs) >= PARAGRAPH):
            return False
        if len(ours) > len(theirs) and (
            self._is_elsewhere(dispute) or self._has_room(dispute, len(ours) - len(theirs))
        ):
            return False
        if theirs and self._legible_share(dispute.theirs) < LEGIBLE_SHARE:
            return False
        odds, is_misread = self._odds(dispute), self._likeness(dispute) >= MISREAD
        if abs(len(ours) - len(theirs)) >= PASSAGE or (len(theirs) >= PASSAGE and not is_misread):
            return odds is None or odds.ours < odds.theirs + REFUTED
        if not (self._is_clean and all(line.is_legible for line in lines)):
            return False
        if odds is None:  # Whole lines that are elsewhere in the order, or that Tesseract read.
            return not (ours and theirs) and len(ours + theirs) >= PASSAGE / 2
        # The recogniser is sure of its own slips in worn letters, so one letter is never enough.
        if ours.isdigit() and theirs.isdigit():
            return odds.theirs >= ALLOWED and odds.ours < REFUTED
        return odds.theirs >= ALLOWED and odds.ours < 2 * REFUTED and not is_misread

    def _look_again(self, dispute: Dispute) -> Odds | None:
        """None where the recogniser cannot be asked."""
        reading, look, numbers = self._reading, self._page.second_look, self._numbers_at(dispute)
        lines, wordings = self._lines_at(dispute), self._letters(dispute)
        if not (look and dispute.is_placed and lines):
            return None
        places, place = [reading.places[number] for number in numbers], reading.span(dispute.theirs)
        whole = range(min(place.start, places[0].start), max(place.stop, places[-1].stop))
        is_ours_to_read = sum(map(len, places)) == len(whole) and not any(line.language for line in lines)
        if not is_ours_to_read or max(len(wordings[0]), len(whole)) > MOST_LOOKED_AT:
            return None
        before, after = reading.letters[whole.start : place.start], reading.letters[place.stop : whole.stop]
        return Odds(*(look.odds([line.strip for line in lines], before, one, after) for one in wordings))

    def _numbers_at(self, dispute: Dispute) -> list[int]:
        """Of the lines that hold their words, or else of those on either side of the place."""
        place = self._reading.span(dispute.theirs)
        owners = self._reading.owners(place or range(place.start - 1, place.start + 1))
        return [number for number in dict.fromkeys(owners) if number != FROM_THE_LAYER]

    def _lines_at(self, dispute: Dispute) -> list[ReadLine]:
        return [self._reading.lines[number] for number in self._numbers_at(dispute)]

    def _legible_share(self, words: range) -> float:
        owners, lines = self._reading.owners(self._reading.span(words)), self._reading.lines
        legible = (self._has_layer if at == FROM_THE_LAYER else lines[at].is_legible for at in owners)
        return sum(legible) / max(1, len(owners))

    def _is_fit_to_insert(self, words: range) -> bool:
        """A paragraph is worth a worn line in it. A logo, a label or a formula is better left out."""
        letters, (block, whole) = len(self._reading.span(words)), self._page.block_at(words.start)
        if block.kind == "formula" or (words == whole and letters < SCRAP):
            return False
        if self._has_layer and self._page.layer and words == whole:
            is_required = any(holds_centre(block.box, line) for line in self._page.layer.unread)
            if letters < PASSAGE or not is_required:
                return False
        if letters >= PARAGRAPH:
            return self._legible_share(words) >= LEGIBLE_SHARE
        is_sure = all(line.language or line.confidence >= SURE for line in self._lines_in(words))
        return is_sure and self._legible_share(words) == 1

    def _is_elsewhere(self, dispute: Dispute) -> bool:
        """Whether the reading has our words to spare, as where layout put a column of numbers apart."""
        keys = self._diff.words.keys[dispute.ours.start : dispute.ours.stop]
        return len(keys) <= min(len(self._unpaired), FEW_WORDS) and all(
            process.extractOne(key, self._unpaired, scorer=fuzz.ratio, score_cutoff=NEAR_MATCH)
            for key in keys
        )

    @cached_property
    def _unpaired(self) -> set[str]:
        return {key for _, keys in self._diff.theirs.passages() for key in keys}

    def _is_beyond_ocr(self, letters: str, lines: list[ReadLine]) -> bool:
        """A recogniser drops the words of a script that it lacks, and leaves no trace."""
        known = {*OCR_SCRIPTS, *(script_of(char) for line in lines if line.language for char in line.text)}
        return any(char.isalpha() and script_of(char) not in known for char in letters)

    def _has_room(self, dispute: Dispute, letters: int) -> bool:
        """Whole lines of the text may come from anywhere on the page, and other words only from nearby."""
        run, lines = dispute.ours, self._lines_at(dispute)
        has_lines = sum(self._diff.words.pause(at) >= 2 for at in range(run.start, run.stop + 1)) > 1
        if has_lines or not dispute.is_placed:
            return self._ink.may_hold(letters)
        if len(lines) == 1 and not dispute.theirs:
            return self._ink.may_add_to(lines[0], letters)
        return self._ink.may_hold(letters, lines)


def _overlap(one: range, other: range) -> bool:
    return max(one.start, other.start) < min(one.stop, other.stop)
