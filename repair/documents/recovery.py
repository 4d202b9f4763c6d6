"""Recovers the page boundaries of a text that states none, by aligning it with the PDF."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import pairwise

from pagereader.markdown.extents import Extent
from repair.documents.boundaries import SEPARATOR, annotations, without
from repair.documents.cutting import STRANGE_WORD, Cutter
from repair.documents.printed import PrintedPage
from repair.documents.records import PagePart
from repair.markers import Marker, failure_marker, find_markers, may_hold_markers

MARKER_SLACK = 8
"""Words by which a marker may stand inside its neighbours' text and still belong between them."""
SURELY_MISSING = 20
"""A page with this many words in a good text layer would have been found if it were there."""
PAUSE_REACH = 0.15
"""Share of a stretch by which a guessed boundary may move to fall between paragraphs."""

_PRINTING = re.compile(r"\S")


def recover_parts(text: str, pages: Sequence[PrintedPage]) -> list[PagePart]:
    return _Recovery(text, pages).parts()


class _Recovery:
    """Pages are indexes here. Those found in the text are present; the rest share the gaps between them."""

    def __init__(self, text: str, pages: Sequence[PrintedPage]) -> None:
        self.text, self.pages = text, pages
        self.hidden = annotations(text)
        printed = " ".join(page.text for page in pages) if may_hold_markers(text) else ""
        self.markers = [
            marker
            for marker in find_markers(text, printed)
            if without([marker[:2]], self.hidden) == [marker[:2]]
        ]
        self.cutter = Cutter(text, sorted([*self.hidden, *(marker[:2] for marker in self.markers)]), pages)
        self.separators = {
            self.cutter.place(found.start()): found.start() for found in SEPARATOR.finditer(text)
        }
        self.starts = [0] * len(pages) + [len(text)]
        self.guessed: set[int] = set()

    def parts(self) -> list[PagePart]:
        anchors = self.cutter.anchors
        middles = {index: words[len(words) // 2] + 1 for index, words in anchors.items()}
        midpoints = {-1: 0, **middles, len(self.pages): len(self.cutter.words)}
        for before, after in pairwise(midpoints):
            self._divide(before, after, range(midpoints[before], midpoints[after]))
        self.starts[0], self.starts[-1] = 0, len(self.text)
        for index in range(1, len(self.starts)):
            self.starts[index] = max(self.starts[index - 1 : index + 1])
            if self.cutter.splits_markup(self.starts[index]):  # A table that was joined across pages.
                self.guessed |= {index - 1, index}
        extents = list(pairwise(self.starts))
        visible = self._with_strays_returned(extents, list(anchors))
        return [
            PagePart(
                page.number, *extents[index], without(visible[index], self.hidden), index not in self.guessed
            )
            for index, page in enumerate(self.pages)
        ]

    def _divide(self, before: int, after: int, among: range) -> None:
        """Sets the starts of the pages from `before + 1` to `after`, all of which lie among these words."""
        cutter, absent = self.cutter, range(before + 1, after)
        first, last = self.pages[before : before + 1] if before >= 0 else [], self.pages[after : after + 1]
        inked = [self.pages[index] for index in absent if not self.pages[index].blank]
        if inked or not (first and last):
            end = cutter.end_of(first[0], [*inked, *last], among, STRANGE_WORD * bool(inked)) if first else 0
            start = cutter.start_of(last[0], [*first, *inked], range(end, among.stop)) if last else among.stop
        else:
            end = start = cutter.end_of(first[0], last, among)
        nearby = [
            marker
            for marker in self._markers_among(among)
            if (marker.whole_page and inked)
            or end - MARKER_SLACK <= cutter.place(marker.start) <= start + MARKER_SLACK
        ]
        # We write a failed page's marker above its text.
        own = [marker for marker in nearby if last and marker.label == failure_marker(last[0].number)]
        claims = self._claims([each for each in nearby if inked or each not in own], absent, end == start)
        low, high = self._offset(end, before, after) if first else 0, self._offset(start, before, after)
        if own and not claims:
            high = min(high, own[0].start)
        self._fill(absent, claims, (min(low, high) if inked else high, high))

    def _markers_among(self, among: range) -> list[Marker]:
        def place(marker: Marker) -> int:
            return self.cutter.place(marker.start)

        first = bisect_left(self.markers, among.start, key=place)
        return self.markers[first : bisect_right(self.markers, among.stop, key=place)]

    def _claims(self, markers: list[Marker], absent: range, is_empty: bool) -> dict[int, Marker]:
        """The absent page that each marker stands for. Its place decides, as its number can be wrong."""
        whole = [marker for marker in markers if marker.whole_page]
        if is_empty and len(markers) <= sum(not self.pages[index].blank for index in absent):
            whole = markers
        whole = whole[: len(absent)]
        claims: dict[int, Marker] = {}
        for turn, marker in enumerate(whole):
            free = range(next(reversed(claims), absent.start - 1) + 1, absent.stop - (len(whole) - turn - 1))
            named = [index for index in free if self.pages[index].number == marker.number]
            likely = [index for index in free if self.pages[index].blank == ("EMPTY" in marker.label)]
            if named or is_empty or len(free) == 1 or len(likely) == 1:
                claims[(named or likely or free)[0]] = marker
        return claims

    def _fill(self, absent: range, claims: dict[int, Marker], gap: Extent) -> None:
        """A marker's page is the marker. The text between markers is shared by the pages between them."""
        index, (low, high) = absent.start, gap
        for claimed, marker in claims.items():
            self._share(range(index, claimed), min(low, marker.start), marker.start)
            self.starts[claimed] = marker.start
            index, low = claimed + 1, self._after_space(marker.end)
        if claims and all(self.pages[other].blank for other in range(index, absent.stop)):
            high = low
        self._share(range(index, absent.stop), low, max(low, high))
        self.starts[absent.stop] = max(low, high)

    def _share(self, indexes: range, low: int, high: int) -> None:
        """By the amount of print on each page. With more than one taker, that is only a guess."""
        inked = [index for index in indexes if not self.pages[index].blank]
        doubtful = [index for index in inked if not self._is_surely_missing(self.pages[index])]
        takers = doubtful or inked[:1]
        words = self.cutter.words.within(low, high)
        if words and len(takers) > 1:
            self.guessed.update(takers)
        left = sum(self.pages[index].size for index in takers)
        offset = low if takers else high
        for index in indexes:
            self.starts[index] = offset
            if takers and index == takers[-1]:
                offset = high
            elif index in self.guessed and words:
                length = round(len(words) * self.pages[index].size / left)
                reach = round(length * PAUSE_REACH)
                near = words[max(0, length - reach) : length + reach + 1]
                words = range(self.cutter.pause_near(words.start + length, near), words.stop)
                left -= self.pages[index].size
                offset = min(high, max(offset, self.cutter.offset(words.start)))

    def _after_space(self, offset: int) -> int:
        found = _PRINTING.search(self.text, offset)
        return found.start() if found else len(self.text)

    @staticmethod
    def _is_surely_missing(page: PrintedPage) -> bool:
        return page.is_known and len(page.keys) >= SURELY_MISSING

    def _offset(self, place: int, before: int, after: int) -> int:
        if place in self.separators:
            return self.separators[place]
        is_inner = before >= 0 and after < len(self.pages)
        seam = self.cutter.seam(place, self.pages[before], self.pages[after]) if is_inner else None
        return self.cutter.offset(place) if seam is None else seam

    def _with_strays_returned(self, extents: list[Extent], present: list[int]) -> list[list[Extent]]:
        visible = [[extent] for extent in extents]
        words = [self.cutter.words.within(*extent) for extent in extents]
        for pair in pairwise(present):
            for host, home in (pair, pair[::-1]):
                for start, end in self.cutter.strays(
                    self.pages[host], words[host], self.pages[home], words[home]
                ):
                    taken = [(max(start, low), min(end, high)) for low, high in visible[host]]
                    visible[home] = sorted(
                        [*visible[home], *((low, high) for low, high in taken if low < high)]
                    )
                    visible[host] = without(visible[host], [(start, end)])
        return visible
