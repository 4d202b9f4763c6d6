"""Pairs the words of two texts, whatever order their passages come in."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate, pairwise
from typing import NamedTuple

from rapidfuzz.distance import Indel

from repair.audit.leftovers import Passage, unexplained
from repair.audit.words import Words

SEED = 3
"""Words in a row that start a match. Two in a row agree by chance on any page."""
SURE = 6
"""Matches this long are placed first, so that a chance one cannot take their words."""
MAX_PLACES = 8
"""Places tried for a seed, nearest first. The bound keeps repetitive pages linear."""
MAX_ROUNDS = 4
"""Each round places one more copy of a passage that really repeats."""
MAX_GAP = 400
"""Longer stretches between two matches are different passages, not one passage misread."""
MAX_SLIDE = 30
"""Two sentences rarely open or close with more words in common."""


class Tile(NamedTuple):
    """`ours[start:start + length]` equals `theirs[other:other + length]`."""

    start: int
    other: int
    length: int


class Side:
    """One text of an aligned pair."""

    def __init__(self, words: Words) -> None:
        self.words = words
        self.partner = [-1] * len(words)
        """For each word, the index of its partner on the other side, or -1."""
        self.paired = bytearray(len(words))

    def runs(self, start: int = 0, stop: int | None = None) -> list[range]:
        """The stretches of words with no partner."""
        found = _UNPAIRED.finditer(self.paired, start, len(self.paired) if stop is None else stop)
        return [range(*match.span()) for match in found]

    def passages(self) -> list[Passage]:
        return [(run, self.words.keys[run.start : run.stop]) for run in self.runs()]

    def free(self, first: int, count: int, step: int) -> range | None:
        """`count` words from `first` on, forwards or backwards, if all are there and unpaired."""
        start = first if step > 0 else first - count + 1
        is_free = start >= 0 and self.paired.count(0, start, start + count) == count
        return range(start, start + count) if is_free else None

    def link(self, start: int, partners: Sequence[int]) -> None:
        self.partner[start : start + len(partners)] = partners
        self.paired[start : start + len(partners)] = b"\1" * len(partners)

    def unlink(self, words: range) -> None:
        self.partner[words.start : words.stop] = [-1] * len(words)
        self.paired[words.start : words.stop] = bytes(len(words))

    def facing(self, run: range, other: "Side") -> range | None:
        """What the other side has in the place of `run`, if the words on both its ends agree on one."""
        start = self.partner[run.start - 1] + 1 if run.start else 0
        stop = self.partner[run.stop] if run.stop < len(self.paired) else len(other.paired)
        return range(start, stop) if start <= stop and other.paired.find(1, start, stop) < 0 else None


_UNPAIRED = re.compile(b"\0+")


class Alignment:
    """`ours` and `theirs` with their words paired. A word is paired at most once."""

    def __init__(self, ours: Words, theirs: Words, known: Iterable[tuple[range, range]] = ()) -> None:
        """`known` are runs that stand for each other, however they are spelt."""
        self.ours, self.theirs = Side(ours), Side(theirs)
        for run, facing in known:
            if run and facing:
                self._pair_whole(run, facing)
        self.tiles: list[Tile] = []
        """The exact matches, in the order they were placed."""
        self.respaced: list[tuple[range, range]] = []
        """Our words and theirs that were paired though they are split at other places."""
        for shortest in (SURE, SEED):
            for _ in range(MAX_ROUNDS):
                if not self._place(sorted(self._matches(shortest), key=lambda tile: -tile.length)):
                    break
            self._bridge()
        self._drop_chance_matches()
        self._grow()

        _slide(self.ours, self.theirs)
        _slide(self.theirs, self.ours)

    @cached_property
    def added(self) -> set[int]:
        """Our words that they have nowhere to spare, not even out of order, split or misspelt."""
        return unexplained(self.ours.passages(), self.theirs.passages())

    @cached_property
    def lost(self) -> set[int]:
        """Their words that we have nowhere to spare."""
        return unexplained(self.theirs.passages(), self.ours.passages())

    def _matches(self, shortest: int) -> Iterator[Tile]:
        ours, theirs = self.ours.words.keys, self.theirs.words.keys
        our_runs = [run for run in self.ours.runs() if len(run) >= shortest]
        places: dict[tuple[str, ...], list[int]] = defaultdict(list)
        for run in self.theirs.runs() if our_runs else ():
            keys = theirs[run.start : run.stop]
            for place, seed in enumerate(zip(keys, keys[1:], keys[2:], strict=False), run.start):
                places[seed].append(place)
        for run in our_runs if places else ():
            at, shift = run.start, self.ours.partner[run.start - 1] + 1 - run.start if run.start else 0
            while at + shortest <= run.stop:
                found = places.get((ours[at], ours[at + 1], ours[at + 2]))
                tile = self._longest(at, run.stop, found, at + shift) if found else None
                if tile and tile.length >= shortest:
                    yield tile
                    # Stepping back lets the next match claim words that this one took by chance.
                    at, shift = at + tile.length - SEED + 1, tile.other - at
                else:
                    at += 1

    def _longest(self, at: int, stop: int, places: list[int], expected: int) -> Tile:
        ours, theirs, taken = self.ours.words.keys, self.theirs.words.keys, self.theirs.paired
        first = max(0, bisect_left(places, expected) - MAX_PLACES // 2)
        best = Tile(at, 0, 0)
        for place in sorted(places[first : first + MAX_PLACES], key=lambda place: abs(place - expected)):
            length, limit = SEED, min(stop - at, len(theirs) - place)
            while (
                length < limit and ours[at + length] == theirs[place + length] and not taken[place + length]
            ):
                length += 1
            if length > best.length:
                best = Tile(at, place, length)
        return best

    def _place(self, tiles: list[Tile]) -> bool:
        """Pairs what is still free of each tile. True if another round may pair more."""
        placed, contested = len(self.tiles), False
        for start, other, length in tiles:
            for free in self.theirs.runs(other, other + length):
                for run in self.ours.runs(free.start - other + start, free.stop - other + start):
                    if len(run) >= SEED:
                        self._pair(run.start, run.start - start + other, len(run))
                        self.tiles.append(Tile(run.start, run.start - start + other, len(run)))
            contested = contested or self.ours.paired.count(0, start, start + length) >= SEED
        return contested and len(self.tiles) > placed

    def _pair(self, start: int, other: int, length: int) -> None:
        self.ours.link(start, range(other, other + length))
        self.theirs.link(other, range(start, start + length))

    def _bridge(self) -> None:
        """Pairs the words between two matches where both sides say mostly the same."""
        for run in self.ours.runs():
            facing = self.ours.facing(run, self.theirs)
            if not facing or max(len(run), len(facing)) > MAX_GAP or self._pair_respaced(run, facing):
                continue
            ours = self.ours.words.keys[run.start : run.stop]
            theirs = self.theirs.words.keys[facing.start : facing.stop]
            if Indel.normalized_similarity(" ".join(ours), " ".join(theirs)) < 0.6:
                continue
            for start, other, length in _in_order(ours, theirs):
                self._pair(run.start + start, facing.start + other, length)
            for rest in self.ours.runs(run.start, run.stop):
                if opposite := self.ours.facing(rest, self.theirs):
                    self._pair_respaced(rest, opposite)

    def _pair_respaced(self, run: range, facing: range) -> bool:
        """Pairs words that differ only in where they are split, as by a hyphen at a line's end."""
        ours = self.ours.words.keys[run.start : run.stop]
        theirs = self.theirs.words.keys[facing.start : facing.stop]
        if "".join(ours).translate(_NO_POINTS) != "".join(theirs).translate(_NO_POINTS):
            return False
        our_ends, their_ends = _ends(ours, run.start), _ends(theirs, facing.start)
        shared = [(stop, their_ends[count]) for count, stop in our_ends.items() if count in their_ends]
        differing = [
            (range(start, stop), range(other, other_stop))
            for (start, other), (stop, other_stop) in pairwise(shared)
            if self.ours.words.keys[start:stop] != self.theirs.words.keys[other:other_stop]
        ]
        if any(len(one) == len(other) == 1 for one, other in differing):
            return False  # A number that lost or moved its decimal point.
        self._pair_whole(run, facing)
        self.respaced += differing
        return True

    def _pair_whole(self, run: range, facing: range) -> None:
        if len(run) == len(facing):
            self._pair(run.start, facing.start, len(run))
        else:
            self.ours.link(run.start, [facing.start] * (len(run) - 1) + [facing.stop - 1])
            self.theirs.link(facing.start, [run.start] * (len(facing) - 1) + [run.stop - 1])

    def _grow(self) -> None:
        """Carries each match on over a word that only one side splits, and the equal words after it."""
        for run in self.ours.runs():
            for step, at in ((1, run.start), (-1, run.stop - 1)):
                if 0 <= at - step < len(self.ours.paired) and self.ours.paired[at - step]:
                    self._grow_from(at, self.ours.partner[at - step] + step, step)

    def _grow_from(self, at: int, other: int, step: int) -> None:
        for _ in range(MAX_SLIDE):
            for count, other_count in ((1, 1), (1, 2), (2, 1)):
                run, facing = self.ours.free(at, count, step), self.theirs.free(other, other_count, step)
                if run and facing and self._pair_respaced(run, facing):
                    at, other = at + step * count, other + step * other_count
                    break
            else:
                return

    def _drop_chance_matches(self) -> None:
        """A short match out of sequence, in unpaired text on both sides, is only a common phrase."""
        kept = []
        for tile in self.tiles:
            ours, theirs = (
                range(tile.start, tile.start + tile.length),
                range(tile.other, tile.other + tile.length),
            )
            around = [
                *self.ours.partner[max(0, ours.start - SEED) : ours.start],
                *self.ours.partner[ours.stop : ours.stop + SEED],
            ]
            if (
                tile.length < SURE
                and all(
                    other < 0 or not theirs.start - SURE <= other < theirs.stop + SURE for other in around
                )
                and (self.ours.free(ours.start - 1, SEED, -1) or self.ours.free(ours.stop, SEED, 1))
                and (self.theirs.free(theirs.start - 1, 1, -1) or self.theirs.free(theirs.stop, 1, 1))
            ):
                self.ours.unlink(ours)
                self.theirs.unlink(theirs)
            else:
                kept.append(tile)
        self.tiles = kept


_NO_POINTS = str.maketrans("", "", ".,")


def _ends(keys: list[str], first: int) -> dict[int, int]:
    """For each count of letters and digits at which a word ends, the number of the word after it."""
    counts = accumulate((len(key.translate(_NO_POINTS)) for key in keys), initial=0)
    return {count: word for word, count in enumerate(counts, first)}


def _in_order(ours: list[str], theirs: list[str]) -> list[Tile]:
    if len(ours) == len(theirs):  # Cells of a table: the same value further on is another cell.
        same = [Tile(at, at, 1) for at, key in enumerate(ours) if key == theirs[at]]
        if 2 * len(same) >= len(ours):
            return same
    blocks = Indel.opcodes(ours, theirs).as_matching_blocks()
    return [Tile(block.a, block.b, block.size) for block in blocks if block.size]


def _slide(side: Side, other: Side) -> None:
    """Moves each unpaired run onto whole sentences, where equal words at its ends leave the choice."""
    keys, pause = side.words.keys, side.words.pause
    for start, stop in [(run.start, run.stop) for run in side.runs()]:
        shifts = [0]
        for step, inner, outer in ((-1, stop - 1, start - 1), (1, start, stop)):
            for count in range(min(MAX_SLIDE, stop - start)):
                at = outer + step * count
                if not (0 <= at < len(keys) and side.paired[at] and keys[at] == keys[inner + step * count]):
                    break
                shifts.append(step * (count + 1))
        if len(shifts) == 1 or side.paired.find(1, start, stop) >= 0:
            continue
        shift = max(shifts, key=lambda shift: pause(start + shift) + pause(stop + shift))
        moved = range(stop, stop + shift) if shift > 0 else range(start + shift, start)
        partners, target = side.partner[moved.start : moved.stop], start if shift > 0 else stop + shift
        side.unlink(moved)
        side.link(target, partners)
        for index, partner in enumerate(partners, target):
            other.partner[partner] = index
