"""Where a text and OCR's reading of a scan differ, and which of them the pixels blame."""

from collections import Counter
from collections.abc import Iterator
from functools import cache, cached_property
from statistics import median
from typing import NamedTuple

from rapidfuzz import fuzz, process
from rapidfuzz.distance import Indel

from pagereader.boxes import merge_nearby
from pagereader.folding import squeeze
from pagereader.markdown.extents import Extent
from pagereader.ocr.legibility import is_read
from pagereader.ocr.lines import ReadLine
from repair.audit.comparison import Comparison, Fault, quote
from repair.audit.doubts import doubts
from repair.audit.drawn import room_in
from repair.audit.leftovers import NEAR_MATCH
from repair.audit.reading import FROM_THE_LAYER, LEGIBLE_SHARE, is_clean
from repair.audit.scripts import script_of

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
FEW_WORDS = 12
MIN_UNREAD = 6
"""Letters' worth of ink, under which it is dirt or an ornament."""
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
    def __init__(self, seen: Comparison) -> None:
        self._seen, self._page, self._reading = seen, seen.page, seen.page.reading
        self._odds, self._is_clean = cache(self._look_again), is_clean(seen.page.lines)
        layer = seen.page.layer
        self._has_layer = bool(layer and layer.is_exact and layer.blocks)

    def upholds(self, fault: Fault) -> bool:
        """Whether a fault that a check found against the reading is the text's, and not OCR's."""
        if fault.kind in BY_THEMSELVES or (fault.is_gap and not fault.source):
            return True
        if fault.source and self._is_in_the_layer(fault.source) and fault.kind != "invention":
            return True
        disputes = self._behind(fault)
        if (
            fault.source
            and not self._seen.theirs.paired[fault.source.start]
            and fault.fix
            and self._is_misread(fault.span, fault.source)
        ):
            return False  # Even amid a passage that is surely missing.
        if fault.is_gap and fault.source:  # What will be put in must itself have been read well.
            return self._is_fit_to_insert(fault.source) and any(map(self._refutes, disputes))
        if not disputes:  # The letters agree. OCR is good at rows and columns, and poor at signs.
            return fault.kind in ("table", "duplicate") and self._is_clean
        return any(map(self._refutes, disputes))

    def doubts(self) -> Iterator[str]:
        """Why the reading does not bear out the whole text, the cheapest to find first."""
        seen = self._seen
        if not self._is_clean:
            yield "OCR could not read much of the page, which may be handwritten, worn or in another script"
        if any(room_in(line.box) >= MIN_UNREAD for line in self._unread):
            yield "OCR could not read some of the ink, which may be writing or part of a picture"
        if seen.math:
            yield "OCR cannot check a formula"
        for dispute in self._all:
            if not self._is_excused(dispute) and (
                (odds := self._odds(dispute)) is None or odds.ours < ALLOWED
            ):
                yield self._described(dispute)
        for doubt in doubts(seen):  # Signs, and the words of a text layer, are weighed as on any page.
            if not (doubt.ours or doubt.theirs) or self._is_in_the_layer(doubt.theirs):
                yield doubt.message

    def _is_excused(self, dispute: Dispute) -> bool:
        """Whether the words need not be on both sides, or only stand at the end of another line."""
        seen = self._seen
        ours = [seen.words.keys[word] for word in dispute.ours if not seen.may_be_added(word)]
        theirs = [self._page.words.keys[word] for word in dispute.theirs if not self._may_be_lost(word)]
        if not (ours or theirs) or self._is_in_the_layer(dispute.theirs):
            return True
        words, run = (seen.words, dispute.ours) if ours else (self._page.words, dispute.theirs)
        is_apart = not dispute.is_placed or max(words.pause(run.start), words.pause(run.stop)) >= 2
        return is_apart and not (ours and theirs) and self._surplus.isdisjoint(ours + theirs)

    def _may_be_lost(self, word: int) -> bool:
        """A line that is only likely to be a running head must at least stand in the margin."""
        block = self._page.block_at(word)[0]
        is_likely = block.is_edge and not block.left_out and not self._page.in_margin(block.box)
        return self._seen.may_be_lost(word) and not is_likely

    @cached_property
    def _surplus(self) -> set[str]:
        """The words that one side has more of than the other."""
        ours, theirs = Counter(self._seen.words.keys), Counter(self._page.words.keys)
        return {*(ours - theirs), *(theirs - ours)}

    def _described(self, dispute: Dispute) -> str:
        ours = dispute.ours and quote(self._seen.words, dispute.ours)
        theirs = dispute.theirs and quote(self._page.words, dispute.theirs)
        if ours and theirs:
            return f"the text has {ours} where OCR reads {theirs}"
        return (
            f"OCR does not find {ours} on the page" if ours else f"OCR reads {theirs}, which the text lacks"
        )

    @cached_property
    def _all(self) -> list[Dispute]:
        ours, theirs = self._seen.ours, self._seen.theirs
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
        ours, theirs = self._seen.words.within(*fault.span), fault.source or range(0)
        return [one for one in self._all if _overlap(one.ours, ours) or _overlap(one.theirs, theirs)]

    def _letters(self, dispute: Dispute) -> tuple[str, str]:
        place = self._reading.span(dispute.theirs)
        ours = squeeze("".join(self._seen.words.keys[dispute.ours.start : dispute.ours.stop]))
        return ours, self._reading.letters[place.start : place.stop]

    def _likeness(self, dispute: Dispute) -> float:
        return Indel.normalized_similarity(*self._letters(dispute))

    def _is_misread(self, span: Extent, source: range) -> bool:
        """Whether the two wordings are alike, and no numbers."""
        dispute = Dispute(self._seen.words.within(*span), source)
        return self._likeness(dispute) >= MISREAD and not "".join(self._letters(dispute)).isdigit()

    def _refutes(self, dispute: Dispute) -> bool:
        ours, theirs = self._letters(dispute)
        lines = self._lines_at(dispute)
        if not lines and not theirs:  # Amid the text layer, only the drawn lines can excuse it.
            return not self._has_room(dispute, len(ours))
        if any(map(self._seen.is_reworded, dispute.ours)) or self._is_beyond_ocr(ours, lines):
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

    def _is_in_the_layer(self, words: range) -> bool:
        owners = self._reading.owners(self._reading.span(words))
        return self._has_layer and bool(owners) and set(owners) == {FROM_THE_LAYER}

    def _legible_share(self, words: range) -> float:
        owners, lines = self._reading.owners(self._reading.span(words)), self._reading.lines
        legible = (self._has_layer if at == FROM_THE_LAYER else lines[at].is_legible for at in owners)
        return sum(legible) / max(1, len(owners))

    def _is_fit_to_insert(self, words: range) -> bool:
        """A paragraph is worth a worn line in it, and a letterhead is not."""
        is_long = len(self._reading.span(words)) >= 4 * PASSAGE
        return self._legible_share(words) >= (LEGIBLE_SHARE if is_long else 1)

    def _is_elsewhere(self, dispute: Dispute) -> bool:
        """Whether the reading has our words to spare, as where layout put a column of numbers apart."""
        keys = self._seen.words.keys[dispute.ours.start : dispute.ours.stop]
        return len(keys) <= min(len(self._unpaired), FEW_WORDS) and all(
            process.extractOne(key, self._unpaired, scorer=fuzz.ratio, score_cutoff=NEAR_MATCH)
            for key in keys
        )

    @cached_property
    def _unpaired(self) -> set[str]:
        return {key for _, keys in self._seen.theirs.passages() for key in keys}

    def _is_beyond_ocr(self, letters: str, lines: list[ReadLine]) -> bool:
        """A recogniser drops the words of a script that it lacks, and leaves no trace."""
        known = {*OCR_SCRIPTS, *(script_of(char) for line in lines if line.language for char in line.text)}
        return any(char.isalpha() and script_of(char) not in known for char in letters)

    @cached_property
    def _unread(self) -> list[ReadLine]:
        """Ink that gave no text, or far too little for its length."""
        return [line for line in self._page.lines if not (line.text and is_read(line.strip, line.text))]

    @cached_property
    def _unexplained(self) -> list[ReadLine]:
        """That ink, and the illegible lines that the text reads otherwise."""
        reading, runs = self._reading, self._seen.theirs.runs()
        disputed = {at for run in runs for at in reading.owners(reading.span(run))} - {FROM_THE_LAYER}
        worn = (reading.lines[at] for at in sorted(disputed) if not reading.lines[at].is_legible)
        return [*self._unread, *(line for line in worn if line not in self._unread)]

    def _room(self, line: ReadLine) -> float:
        """In letters. A strip that is thicker than the page's lines may be several that ran together."""
        return room_in(line.box) * max(1, line.strip.thickness / self._usual_thickness) ** 2

    @cached_property
    def _usual_thickness(self) -> float:
        return median(line.strip.thickness for line in self._page.lines for _ in line.text or " ")

    def _has_room(self, dispute: Dispute, letters: int) -> bool:
        """Whether ink that OCR could not read may hold that many letters of the text."""
        words, unread = self._seen.words, self._unexplained
        is_apart = sum(words.pause(at) >= 2 for at in range(dispute.ours.start, dispute.ours.stop + 1)) > 1
        if (lines := self._lines_at(dispute)) and dispute.is_placed and not is_apart:
            unread = [one for one in unread if any(_is_beside(one, line) for line in lines)]
            if (
                len(lines) == 1 and not dispute.theirs and lines[0] not in unread
            ):  # Inside a line, it could only be a word that was written in above.
                return any(self._room(line) >= letters for line in unread)
        return 2 * sum(self._room(line) for line in unread) >= letters


def _is_beside(one: ReadLine, other: ReadLine) -> bool:
    return len(merge_nearby([one.box, other.box], 2 * other.strip.thickness)) == 1


def _overlap(one: range, other: range) -> bool:
    return max(one.start, other.start) < min(one.stop, other.stop)
