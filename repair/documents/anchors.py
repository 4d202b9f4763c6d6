"""Roughly where in a text each page stands."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import accumulate, groupby

from repair.documents.printed import Phrase, PrintedPage

MAX_PLACES = 8
"""Places in the PDF that are tried for a phrase. The bound keeps repetitive documents linear."""
MIN_ANCHORS = 5
"""Phrases of its own that show a page to be in the text. Fewer are chance, unless the page is short."""


def find_anchors(ours: Sequence[Phrase], pages: Sequence[PrintedPage]) -> dict[int, list[int]]:
    """For the index of each page that is in the text, the words at which its phrases start."""
    printed = [page.sequence for page in pages]
    ends = list(accumulate(map(len, printed)))
    chain = _longest_chain(ours, [phrase for page in printed for phrase in page])
    anchors = {
        index: [word for word, _ in pairs]
        for index, pairs in groupby(chain, key=lambda pair: bisect_left(ends, pair[1] + 1))
    }
    # A running header, say, may be chained to a missing page when it stands at the top of the next.
    spare = {
        index: Counter(printed[index]) - Counter(ours[word] for word in anchors[index]) for index in anchors
    }
    order = list(anchors)
    present = {}
    for place, index in enumerate(order):
        neighbours = [
            spare[other]
            for other in order[max(0, place - 1) : place + 2]
            if len(anchors[other]) > len(anchors[index])
        ]
        own = sum(all(ours[word] not in theirs for theirs in neighbours) for word in anchors[index])
        if own >= min(MIN_ANCHORS, max(1, len(printed[index]) // 2)):
            present[index] = anchors[index]
    return present


def _longest_chain(ours: Sequence[Phrase], theirs: Sequence[Phrase]) -> list[tuple[int, int]]:
    """The most pairs of equal phrases that are in order on both sides, by patience sorting."""
    places = defaultdict(list)
    for place, phrase in enumerate(theirs):
        places[phrase].append(place)
    totals, copies_so_far = Counter(ours), Counter[Phrase]()
    links: list[tuple[int, int, int]] = []
    tail_places: list[int] = []
    tail_links: list[int] = []
    for word, phrase in enumerate(ours):
        candidates = places.get(phrase, [])
        if len(candidates) > MAX_PLACES:
            expected = copies_so_far[phrase] * len(candidates) // totals[phrase]
            copies_so_far[phrase] += 1
            candidates = candidates[max(0, expected - MAX_PLACES // 2) : expected + MAX_PLACES // 2]
        for place in reversed(candidates):
            length = bisect_left(tail_places, place)
            if length == len(tail_places) or place < tail_places[length]:
                links.append((word, place, tail_links[length - 1] if length else -1))
                tail_places[length : length + 1] = [place]
                tail_links[length : length + 1] = [len(links) - 1]
    chain, link = [], tail_links[-1] if tail_links else -1
    while link >= 0:
        word, place, link = links[link]
        chain.append((word, place))
    return chain[::-1]
