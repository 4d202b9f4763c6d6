"""Each place where a text and its layer differ by a few words or a sign, and the edit that would end it."""

import html
import re
from collections.abc import Iterator
from typing import NamedTuple

from pagereader.markdown.extents import Extent
from repair.audit.alignment import Alignment
from repair.audit.signs import DASHES, SIGNS, joined_otherwise, lacking
from repair.audit.words import Words, is_number

MAX_WORDS = 8
"""More differing words in a row are another passage, which the checks for passages judge."""

_PLAIN = re.compile(
    rf"(?:&[lg]t;|&amp;|<(?![A-Za-z/!])|(?<![a-z\"])>|(?![<>])[ \xa0.,;:!?'\"‘’“”„«»()/{DASHES}{SIGNS}-])*+"
)
_INLINE_MARKS = re.compile(r"(?<!\\)(?:[*_`\[]|~~|\](?:\([^()\s]*\))?)|</?(?:del|b|i|em|strong)>")
_OPENING = re.compile(r"\^?[*_`~{\[]++[(@]?\Z|<(?:mark|ins|b|i|em|strong)>\Z")
_CLOSING = re.compile(r"[.!?)]*+(?:\]\([^()\s]*\)|[*_`~}\]]|</(?:mark|ins|b|i|em|strong)>)++")
_CELL_EDGE = re.compile(r"(?<!\\)\||</?t[dh]")
_BREAK = re.compile(r"\n|(?<!\\)\||</t[dh]>")


class Difference(NamedTuple):
    ours: range
    theirs: range
    """The words that differ. Either may be empty, and both are where only a sign differs."""
    anchor: int
    """A word of the layer in the block where they differ."""
    span: Extent
    printed: Extent
    """The same, as characters of the text and of the layer."""
    edit: tuple[Extent, str] | None
    """None where markup leaves no clean way to make it."""
    is_enclosed: bool = True
    """The words on both sides of it agree, in one block or cell."""


def find_differences(alignment: Alignment) -> Iterator[Difference]:
    return _Finder(alignment).differences()


def _is_break(words: Words, index: int) -> bool:
    """Whether a line or a cell ends ahead of the word."""
    return index in (0, len(words)) or bool(_BREAK.search(words.before(index)))


def units(words: Words, run: range) -> list[range]:
    """The run, split at breaks. Its first part follows the word before, and its last leads to the next."""
    cuts = [at for at in range(run.start, run.stop + 1) if _is_break(words, at)]
    return [range(*ends) for ends in zip([run.start, *cuts], [*cuts, run.stop], strict=True)]


class _Finder:
    def __init__(self, alignment: Alignment) -> None:
        self.alignment = alignment
        self.text, self.layer = alignment.ours.words, alignment.theirs.words

    def differences(self) -> Iterator[Difference]:
        ours, theirs = self.alignment.ours, self.alignment.theirs
        text, layer = self.text, self.layer
        for word in range(len(text) + 1):
            if word and not ours.paired[word - 1]:
                continue
            other = ours.partner[word - 1] + 1 if word else 0
            stop = _next_paired(ours.paired, word)
            other_stop = ours.partner[stop] if stop < len(text) else len(layer)
            run = range(word, stop)
            if not run and other == other_stop:
                if text.gaps[word] != layer.gaps[other]:
                    yield from self._of_signs(word, other)
            elif other <= other_stop == _next_paired(theirs.paired, other):
                yield from self._between(run, range(other, other_stop))
            else:  # The two go on in another order, so each end is on its own.
                after = range(other, _next_paired(theirs.paired, other))
                before = range(theirs.paired.rfind(1, 0, other_stop) + 1, other_stop)
                yield from self._at_ends(units(text, run), units(layer, after), units(layer, before))

    def _between(self, run: range, facing: range) -> Iterator[Difference]:
        ours, theirs = units(self.text, run), units(self.layer, facing)
        # The text may wrap its lines anywhere, but a whole paragraph or cell in it is another matter.
        is_wrapped = all(self.text.before(part.start).strip(" ") == "\n" for part in ours[1:])
        if len(theirs) == 1 and (len(ours) == 1 or is_wrapped or not run):
            yield from self._differ(run, facing, facing.start - 1, True)
            return
        if len(ours) == 1 and not run:  # The text runs on where the layer breaks.
            ours = [run, run]
        yield from self._at_ends(ours, theirs, theirs)
        mine, printed = ([part for part in parts[1:-1] if part] for parts in (ours, theirs))
        if len(mine) == len(printed) or (len(mine) == 1 and facing.start == 0 and printed):
            for one, other in zip(mine[::-1], printed[::-1], strict=False):
                if is_cell(self.text, one) or self._is_same_form(one, other):
                    yield from self._of_whole_units(one, other)
        elif not facing and facing.start:
            place = (self.layer.ends[facing.start - 1],) * 2
            for cell in (part for part in mine if is_cell(self.text, part)):
                edit = self.text.clinging(cell), ""
                yield Difference(cell, facing, facing.start - 1, self.text.span(cell), place, edit, False)

    def _at_ends(self, ours: list[range], after: list[range], before: list[range]) -> Iterator[Difference]:
        """What differs from one paired word to its line's or cell's end, and from the next one's start."""
        if len(ours) > 1 or not ours[0]:
            if len(after) > 1 and ours[0].start:
                yield from self._differ(ours[0], after[0], after[0].start - 1, False)
            if len(before) > 1 and ours[-1].stop < len(self.text):
                yield from self._differ(ours[-1], before[-1], before[-1].stop, False)
                if not ours[-1] and not before[-1]:
                    yield from self._of_signs(ours[-1].stop, before[-1].stop, ends=(-1,))
            if len(after) > 1 and ours[0].start and not ours[0] and not after[0]:
                yield from self._of_signs(ours[0].start, after[0].start, ends=(1,))

    def _is_same_form(self, line: range, facing: range) -> bool:
        """Whether a line may be a misreading of the layer's, as of a signature, and is no note beside it."""
        text, layer = self.text, self.layer
        if set(text.keys[line.start : line.stop]) & set(layer.keys[facing.start : facing.stop]):
            return True
        is_bare = not text.before(line.start).rpartition("\n")[2]
        shapes = [
            (len(run), words.written(run.start).isupper()) for words, run in ((text, line), (layer, facing))
        ]
        return is_bare and shapes[0] == shapes[1]

    def _of_whole_units(self, run: range, facing: range) -> Iterator[Difference]:
        keys, other_keys = self.text.keys, self.layer.keys
        anchor = facing.start
        while run and facing and keys[run.start] == other_keys[facing.start]:
            run, facing = run[1:], facing[1:]
        while run and facing and keys[run[-1]] == other_keys[facing[-1]]:
            run, facing = run[:-1], facing[:-1]
        yield from self._differ(run, facing, max(anchor, facing.start - 1), False)

    def _differ(self, run: range, facing: range, anchor: int, is_enclosed: bool) -> Iterator[Difference]:
        text, layer = self.text, self.layer
        if not (run or facing) or len(facing) > MAX_WORDS or len(run) > (1 if facing else 2) * MAX_WORDS:
            return
        if run and facing:
            is_one_by_one = len(run) == len(facing) > 1 and not _is_plain(_inner(text, run))
            parts = [(run[at : at + 1], facing[at : at + 1]) for at in range(len(run))]
            for one, other in parts if is_one_by_one else [(run, facing)]:
                edit = self._replacement(one, other)
                yield Difference(one, other, anchor, text.span(one), layer.span(other), edit, is_enclosed)
        elif facing:
            edit = self._insertion(run.start, facing, anchor, is_enclosed)
            edit = self._with_case(edit, run.stop, facing.stop)
            place = text.gap(run.start)[anchor >= facing.start]
            yield Difference(run, facing, anchor, (place, place), layer.span(facing), edit, is_enclosed)
        else:
            place = layer.gap(facing.start)[anchor >= facing.start]
            edit = self._with_case(self._deletion(run, facing.start), run.stop, facing.stop)
            yield Difference(run, facing, anchor, text.span(run), (place, place), edit, is_enclosed)

    def _with_case(self, edit: tuple[Extent, str] | None, word: int, other: int) -> tuple[Extent, str] | None:
        """The word after an edit may have become the first of its sentence, or have ceased to be."""
        if edit and word < len(self.text) and other < len(self.layer):
            (start, end), fix = edit
            written, printed = self.text.written(word), self.layer.written(other)
            if end == self.text.starts[word] and written != printed == written[0].swapcase() + written[1:]:
                return (start, end + 1), fix + printed[0]
        return edit

    def _replacement(self, run: range, facing: range) -> tuple[Extent, str] | None:
        text, layer = self.text, self.layer
        (start, end), fix = text.span(run), _without_marks(layer.text[slice(*layer.span(facing))])
        if len(run) != len(facing):  # Other words take other punctuation.
            end += len(_head(text.before(run.stop)))
            fix += _head(_without_marks(layer.before(facing.stop)))
        is_clean = _is_plain(_inner(text, run).replace("\n", " ")) and _is_writable(fix)
        return ((start, end), fix) if is_clean else None

    def _insertion(
        self, word: int, facing: range, anchor: int, is_enclosed: bool
    ) -> tuple[Extent, str] | None:
        gap, (start, end) = self.text.before(word), self.text.gap(word)
        lead, trail = (_without_marks(self.layer.before(at)) for at in (facing.start, facing.stop))
        words = _without_marks(self.layer.text[slice(*self.layer.span(facing))])
        if is_enclosed and _is_plain(gap):
            edit = (start, end), lead + words + trail
        elif anchor < facing.start and not (is_enclosed and self.layer.pause(facing.start)):
            edit = (start, start + len(_head(gap))), lead + words + _head(trail)
        else:
            edit = (end - len(_tail(gap)), end), _tail(lead) + words + trail
        return edit if _is_writable(edit[1]) else None

    def _deletion(self, run: range, other: int) -> tuple[Extent, str] | None:
        lead, trail = self.text.before(run.start), self.text.before(run.stop)
        gap, (start, end) = _without_marks(self.layer.before(other)), self.text.span(run)
        if not _is_writable(_BREAK.sub("", gap)) or not _is_plain(_inner(self.text, run).replace("\n", " ")):
            return None
        if (opening := _OPENING.search(lead)) and (closing := _CLOSING.match(trail)):
            lead, trail = lead[: opening.start()], trail[closing.end() :]
            start, end = start - len(opening[0]), end + closing.end()
        if _is_plain(lead) and _is_plain(trail) and _is_plain(gap):
            return (start - len(lead), end + len(trail)), gap
        if _is_plain(lead):
            return (start - len(lead), end + len(_head(trail))), _head(gap)
        if _is_plain(trail):
            return (start - len(_tail(lead)), end + len(trail)), _tail(gap)
        return None

    def _of_signs(self, word: int, other: int, ends: tuple[int, ...] = (1, -1)) -> Iterator[Difference]:
        """`ends` has 1 to compare the signs after the word before, and -1 for those ahead of this one."""
        text, layer = self.text, self.layer
        is_before_number = word < len(text) and is_number(text.keys[word])
        mine, theirs = _padded(text, word), _padded(layer, other)
        is_bracketed = self._brackets_differ(word, other, ends)
        is_amid_numbers = is_before_number and word > 0 and is_number(text.keys[word - 1])
        if not (
            is_bracketed
            or lacking(mine, theirs, is_before_number)
            or lacking(theirs, mine, is_before_number)
            or (is_amid_numbers and joined_otherwise(mine, theirs))
        ):
            return
        gap, printed = text.before(word), layer.before(other)
        (start, end), (first, last) = text.gap(word), layer.gap(other)
        run, facing = range(word, word), range(other, other)
        if len(ends) == 2 and _is_plain(gap) and _is_plain(fix := _without_marks(printed)):
            anchor = min(other, len(layer) - 1)
            yield Difference(run, facing, anchor, (start, end), (first, last), ((start, end), fix))
            return
        for side in ends:
            part = _head if side > 0 else _tail
            own, fix, ahead = part(gap), part(_without_marks(printed)), is_before_number and side < 0
            one, another = (f" {html.unescape(each)}" for each in (own, fix))
            is_there = other > 0 if side > 0 else other < len(layer)
            if is_there and (
                lacking(one, theirs, ahead) or lacking(another, mine, ahead) or (is_bracketed and own != fix)
            ):
                span = (start, start + len(own)) if side > 0 else (end - len(own), end)
                place = (first, first + len(part(printed))) if side > 0 else (last - len(part(printed)), last)
                yield Difference(run, facing, other - (side > 0), span, place, (span, fix), False)

    def _brackets_differ(self, word: int, other: int, ends: tuple[int, ...]) -> bool:
        """Accounts write a negative amount in brackets."""
        for step in (-(side > 0) for side in ends):
            at, facing = word + step, other + step
            if 0 <= at < len(self.text) and 0 <= facing < len(self.layer) and is_number(self.text.keys[at]):
                in_cells = all(
                    is_cell(words, range(index, index + 1))
                    for words, index in ((self.text, at), (self.layer, facing))
                )
                bracket = ")" if step else "("
                if in_cells and (bracket in self.text.before(word)) != (bracket in self.layer.before(other)):
                    return True
        return False


def _next_paired(paired: bytearray, start: int) -> int:
    found = paired.find(1, start)
    return len(paired) if found < 0 else found


def _padded(words: Words, index: int) -> str:
    return words.gaps[index] if index else f"\n{words.gaps[0]}"


def is_cell(words: Words, run: range) -> bool:
    return all(_CELL_EDGE.search(words.before(at)) for at in (run.start, run.stop))


def _inner(words: Words, run: range) -> str:
    return "".join(map(words.before, run[1:]))


def _without_marks(markdown: str) -> str:
    return _INLINE_MARKS.sub("", markdown)


def _is_plain(gap: str) -> bool:
    """Only spaces, punctuation and signs."""
    return bool(_PLAIN.fullmatch(gap))


def _is_writable(text: str) -> bool:
    """Words, and between them nothing that may be markup or a glyph that the font does not name."""
    return _is_plain("".join(Words(text).gaps)) and "<" not in text


def _head(gap: str) -> str:
    """What of a gap belongs to the word before, up to any markup."""
    return next(_PLAIN.finditer(gap))[0].rstrip()


def _tail(gap: str) -> str:
    """What of a gap belongs to the word after. A list's bullet does not."""
    start = next(at for at in range(max(0, len(gap) - 12), len(gap) + 1) if _PLAIN.fullmatch(gap, at))
    tail = gap[start:].lstrip()
    return re.sub(r"\A[-+] +", "", tail) if gap[start - 1 : start] in "\n" else tail
