"""Undoes the tricks by which PDFs draw text: overprinting, loose accents and visual order."""

import numpy as np

from pagereader.text_layer.bulk import Flags, Ints
from pagereader.text_layer.glyphs import Glyphs

COMBINING = {
    ord(accent): ord(mark)
    for accent, mark in zip(
        "`´ˆ^˜~¯ˉ˘˙¨˚˝ˇ¸˛",
        "\u0300\u0301\u0302\u0302\u0303\u0303\u0304\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328",
        strict=True,
    )
}
DOTTED = {ord("ı"): ord("i"), ord("ȷ"): ord("j")}
ACCENT_REACH = 80  # Some producers draw a line's accents after the whole line.
SPACE = 0.12  # Ems. No space between words is narrower.
NO_GAP = 0.03  # Ems. A space in a narrower gap is one that no reader sees.
FRAGMENT_GLYPHS = 4
MAX_PAIRS = 300_000  # A page with more short runs is a table or a map.
ALEFS = [ord(alef) for alef in "اأإآ"]
BRACKETS = [ord(bracket) for bracket in "()[]{}«»"]
OVERPRINT = 0.3  # Of the glyph's width. Fake bold and shadows shift less; a real double letter, all of it.
_IS_ACCENT = np.zeros(max(COMBINING) + 2, bool)
_IS_ACCENT[list(COMBINING)] = True


def drop_doubles(glyphs: Glyphs) -> Glyphs:
    """Keeps the first of glyphs that are drawn on top of one another. It is seen if any of them is."""
    for shift in (0.0, 0.5):  # A pair that straddles two bands in one pass shares a band in the other.
        band = np.floor(glyphs.base / 3 + shift)
        order = np.argsort((glyphs.code * 2.0**14 + band) * 2.0**15 + glyphs.start)
        code, start, end = glyphs.code[order], glyphs.start[order], glyphs.end[order]
        # Both sides must agree: each letter of a ligature has the whole of its box, which may start as early.
        near = np.maximum(abs(np.diff(start)), abs(np.diff(end))) < OVERPRINT * (end - start)[1:]
        pairs = np.flatnonzero(near & (code[1:] == code[:-1]))
        one, other = order[pairs], order[pairs + 1]
        level = abs(glyphs.base[one] - glyphs.base[other]) < 0.15 * glyphs.size[one]
        # The letters of an "ff" ligature share one box.
        ligature = (glyphs.address[one] == glyphs.address[other]) & (glyphs.start[one] == glyphs.start[other])
        doubled = level & ~ligature
        if doubled.any():
            later, earlier = np.maximum(one, other)[doubled], np.minimum(one, other)[doubled]
            glyphs.invisible[earlier] &= glyphs.invisible[later]
            stack = np.cumsum(~np.isin(np.arange(len(order)), pairs[doubled] + 1))
            glyphs.hidden[order] = (np.bincount(stack, ~glyphs.hidden[order]) == 0)[stack]
            keep = np.ones(len(order), bool)
            keep[later] = False
            glyphs = glyphs.take(keep)
    return glyphs


def attach_accents(glyphs: Glyphs) -> Glyphs:
    """Turns an accent drawn over a letter into a combining mark after that letter."""
    is_accent = _IS_ACCENT[np.minimum(glyphs.code, len(_IS_ACCENT) - 1)]
    accents = np.flatnonzero(is_accent)
    if not len(accents):
        return glyphs
    place = np.arange(len(is_accent))
    for accent in accents.tolist():
        near = slice(max(accent - ACCENT_REACH, 0), accent + ACCENT_REACH)
        centre = (glyphs.start[accent] + glyphs.end[accent]) / 2
        level = abs(glyphs.base[near] - glyphs.base[accent]) < 0.5 * glyphs.size[accent]
        under = (glyphs.start[near] < centre) & (centre < glyphs.end[near]) & level & ~is_accent[near]
        for letter in (near.start + np.flatnonzero(under)).tolist():
            if chr(code := int(glyphs.code[letter])).isalpha():
                glyphs.code[letter] = DOTTED.get(code, code)
                glyphs.code[accent] = COMBINING[int(glyphs.code[accent])]
                glyphs.spaced[accent] = False
                for column in (glyphs.start, glyphs.end, glyphs.base, glyphs.size):
                    column[accent] = column[letter]
                place[accent] = letter
                break
    _respace(glyphs, place)
    return glyphs.take(np.argsort(2 * place + is_accent, kind="stable"))


def _respace(glyphs: Glyphs, letter_of: Ints) -> None:
    """pdfium guesses spaces where the pen jumps to an accent and back. The gap between the letters tells."""
    letters = np.flatnonzero(letter_of == np.arange(len(glyphs)))
    parted = np.flatnonzero(np.diff(letters) > 1)
    before, after = letters[parted], letters[parted + 1]
    gap = (glyphs.start[after] - glyphs.end[before]) / glyphs.size[after]
    # A slanted letter may overhang most of a true space.
    is_stated = glyphs.spaced[after] & (letter_of[after - 1] == before)
    glyphs.spaced[after] = gap > np.where(is_stated, NO_GAP, SPACE)


def is_right_to_left(code: Ints) -> Flags:
    return (
        ((code >= 0x590) & (code < 0x900))
        | ((code >= 0xFB1D) & (code < 0xFE00))
        | ((code >= 0xFE70) & (code < 0xFEFD))
    )


def sort_visually(glyphs: Glyphs) -> Glyphs:
    """Puts lines with right-to-left text in order from the left, since pdfium reorders only parts of them."""
    leftward = is_right_to_left(glyphs.code)
    if not leftward.any():
        return glyphs
    line = np.concatenate([[0], np.cumsum(abs(np.diff(glyphs.base)) > 0.6 * glyphs.size[1:])])
    mixed = (np.bincount(line, leftward) > 0)[line]
    centre = np.where(mixed, glyphs.start + glyphs.end, 0)
    # The letters of a ligature share a box. Lam-alef comes in either order, but its alef is on the left.
    same = np.diff(centre) == 0
    sharing = np.bincount(group := np.append(0, np.cumsum(~same)))[group]
    alef = np.isin(glyphs.code, ALEFS) & mixed & (sharing == 2)
    order = np.lexsort((~alef, centre, line))
    spaced, glyphs = glyphs.spaced, glyphs.take(order)
    gap = glyphs.start[1:] - glyphs.end[:-1]
    were_neighbours = abs(np.diff(order)) == 1
    stated = spaced[np.maximum(order[1:], order[:-1])] & were_neighbours
    bracket = np.isin(glyphs.code, BRACKETS)  # pdfium's reordering puts a space on its wrong side.
    stated &= (gap > NO_GAP * glyphs.size[1:]) | ~(bracket[1:] | bracket[:-1])
    glyphs.spaced[1:] = np.where(mixed[1:], stated | (gap > SPACE * glyphs.size[1:]), glyphs.spaced[1:])
    return glyphs


def insert_late_glyphs(glyphs: Glyphs, begins: Flags) -> Glyphs | None:
    """Moves an index or a variable that was drawn apart from its line into the gap that was left for it.

    `begins` marks the first glyph of each run. Returns None if there is nothing to move.
    """
    firsts = np.flatnonzero(begins)
    lasts = np.append(firsts[1:], len(begins)) - 1
    fragments = np.flatnonzero(lasts - firsts < FRAGMENT_GLYPHS)
    if not 0 < len(fragments) * len(firsts) <= MAX_PAIRS:
        return None
    start, end, base, size = glyphs.start[firsts], glyphs.end[lasts], glyphs.base[firsts], glyphs.size[firsts]
    rows, lines = np.nonzero((start < start[fragments, None]) & (start[fragments, None] < end + SPACE * size))
    fragments = fragments[rows]
    level = (abs(base[fragments] - base[lines]) < 0.5 * size[lines]) & (
        glyphs.quarter[firsts[fragments]] == glyphs.quarter[firsts[lines]]
    )
    place = np.arange(len(begins), dtype=float)
    moved = set()
    for fragment, line in zip(fragments[level].tolist(), lines[level].tolist(), strict=True):
        middle, slack = (start[fragment] + end[fragment]) / 2, 2 * SPACE * size[line]
        after = firsts[line] + np.searchsorted(glyphs.start[firsts[line] : lasts[line] + 1], middle)
        room = glyphs.end[after - 1] - slack < start[fragment] and (
            after > lasts[line] or end[fragment] < glyphs.start[after] + slack
        )
        if room and line not in moved:
            moved.add(fragment)
            place[firsts[fragment] : lasts[fragment] + 1] = after - 1 / (1 + middle - start[line])
            glyphs.spaced[firsts[fragment]] = False  # The gaps that remain say where the spaces are.
            glyphs.spaced[after : min(after, lasts[line]) + 1] = False
    return glyphs.take(np.argsort(place, kind="stable")) if moved else None


def merge_interleaved_runs(glyphs: Glyphs, begins: Flags) -> Glyphs | None:
    """Sorts the runs of a line whose letters were drawn in several passes, each into the others' gaps."""
    firsts = np.flatnonzero(begins)
    lasts = np.append(firsts[1:], len(begins)) - 1
    start, end, size = glyphs.start[firsts], glyphs.end[lasts], glyphs.size[firsts]
    line = (np.round(glyphs.base[firsts] * 4) * 4 + glyphs.quarter[firsts]) * 2.0**10 + glyphs.font[firsts]
    order = np.lexsort((start, line))
    offset = np.unique(line, return_inverse=True)[1][order] * 2.0**21  # Keeps the lines apart.
    gap = (start[order] + offset)[1:] - np.maximum.accumulate(end[order] + offset)[:-1]
    piece = np.append(0, np.cumsum(gap > size[order][1:] / 2))
    place = np.arange(len(begins), dtype=float)
    for number in np.unique(piece[1:][gap < -size[order][1:]]).tolist():
        runs = order[slice(*np.searchsorted(piece, [number, number + 1]))]
        own = np.concatenate([np.arange(firsts[run], lasts[run] + 1) for run in runs])
        own = own[np.argsort(glyphs.start[own], kind="stable")]
        gaps = (glyphs.start[own[1:]] - glyphs.end[own[:-1]]) / glyphs.size[own[1:]]
        if ((gaps > -SPACE) | (np.diff(own) == 1)).all() and not glyphs.invisible[own].any():
            place[own] = own.min() + np.arange(len(own)) / len(own)
            glyphs.spaced[own[1:]] = gaps > SPACE
    is_moved = (place != np.arange(len(begins))).any()
    return glyphs.take(np.argsort(place, kind="stable")) if is_moved else None
