"""The ink that OCR could not read, which may hold words that a text has and the reading lacks."""

from collections.abc import Sequence
from functools import cached_property
from statistics import median

from pagereader.boxes import merge_nearby
from pagereader.ocr.legibility import is_read
from pagereader.ocr.lines import ReadLine
from repair.audit.alignment import Side
from repair.audit.drawn import room_in
from repair.audit.reading import FROM_THE_LAYER, Reading

MIN_WRITING = 6
"""Letters' worth of ink, under which it is dirt or an ornament."""


class UnreadInk:
    def __init__(self, reading: Reading, theirs: Side) -> None:
        """`theirs` is the reading's side of its alignment with the text."""
        self._reading, self._theirs = reading, theirs
        self._marks = [line for line in reading.lines if not (line.text and is_read(line.strip, line.text))]

    @property
    def may_be_writing(self) -> bool:
        return any(room_in(line.box) >= MIN_WRITING for line in self._marks)

    def may_hold(self, letters: int, near: Sequence[ReadLine] = ()) -> bool:
        """Anywhere on the page, unless it must be `near` some lines. A hand may write twice as tight."""
        return 2 * sum(map(self._room, self._beside(near) if near else self._lines)) >= letters

    def may_add_to(self, line: ReadLine, letters: int) -> bool:
        """Inside a line that was read well, only a word that was written in above it can be missed."""
        return not line.is_legible or any(self._room(other) >= letters for other in self._beside([line]))

    @cached_property
    def _lines(self) -> list[ReadLine]:
        """The marks, and the illegible lines that the text reads otherwise."""
        reading = self._reading
        disputed = {at for run in self._theirs.runs() for at in reading.owners(reading.span(run))}
        worn = (reading.lines[at] for at in sorted(disputed - {FROM_THE_LAYER}))
        return [*self._marks, *(line for line in worn if not line.is_legible and line not in self._marks)]

    def _beside(self, lines: Sequence[ReadLine]) -> list[ReadLine]:
        return [
            one
            for one in self._lines
            if any(len(merge_nearby([one.box, line.box], 2 * line.strip.thickness)) == 1 for line in lines)
        ]

    def _room(self, line: ReadLine) -> float:
        """In letters. A strip that is thicker than the page's lines may be several that ran together."""
        return room_in(line.box) * max(1, line.strip.thickness / self._usual_thickness) ** 2

    @cached_property
    def _usual_thickness(self) -> float:
        return median(line.strip.thickness for line in self._reading.lines for _ in line.text or " ")
