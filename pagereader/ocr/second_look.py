"""Reads a line anew from the pixels, where two texts differ and neither can be taken on trust."""

from functools import cached_property

from pagereader.blocks import Box
from pagereader.evidence import Evidence, PageRef
from pagereader.ocr.recognition import Reading, read_strip
from pagereader.ocr.strips import along_run
from pagereader.pdf import open_page
from pagereader.pixels import Picture, close_up
from pagereader.runs import Run, Sheet


class SecondLook:
    """The page is drawn when the first line is asked for."""

    def __init__(self, ref: PageRef, evidence: Evidence) -> None:
        self._ref, self._evidence = ref, evidence

    @cached_property
    def _picture(self) -> Picture:
        evidence = self._evidence
        with open_page(self._ref) as page:
            return close_up(page, Sheet(evidence.width, evidence.height, [], images=evidence.images))

    def read(self, line: Box) -> Reading:
        angle = self._evidence.rotation
        size = line[2] - line[0] if angle % 180 else line[3] - line[1]
        return read_strip(self._picture, along_run(Run("", line, size, angle=angle)), careful=True)
