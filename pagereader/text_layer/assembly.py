"""Groups glyphs into runs."""

from itertools import pairwise

import numpy as np

from pagereader.blocks import Box
from pagereader.runs import Mark, Run
from pagereader.text_layer.bulk import Flags, Floats, Ints
from pagereader.text_layer.glyphs import FIRST_IDEOGRAPH, WORD_GAP, Font, Glyphs
from pagereader.text_layer.mending import NO_GAP, insert_late_glyphs, is_right_to_left, merge_interleaved_runs
from pagereader.text_layer.spelling import logical_order, spell
from pagereader.text_layer.styles import styles_by_run, with_scripts

# All in ems.
RUN_GAP = 0.75  # The narrowest gutters are about this wide. Layout joins runs again where there is none.
TIGHT_GAP = 0.06
TYPED_GAP = 0.2
BACKSTEP = 0.6
BASELINE_STEP = 0.65  # A superscript after a subscript steps this far; the next line steps further.
ASCENT, DESCENT = 0.8, 0.2

NEARLY_ALL = 0.85  # Of a run's glyphs. Its stops and signs are often in another font.
SPREAD_LETTERS = 5
DROP_CAP = 2.0  # Times the size of the next letter.
MAX_WALLS = 400  # More vertical rules than this are hatching, not a table.


def assemble(glyphs: Glyphs, fonts: list[Font], rules: list[Box], addresses: list[str]) -> list[Run]:
    """`addresses` are those of the page's links."""
    begins, spaced = _breaks(glyphs, fonts, rules)
    for mend in (insert_late_glyphs, merge_interleaved_runs):
        if reordered := mend(glyphs, begins):
            glyphs = reordered
            begins, spaced = _breaks(glyphs, fonts, rules)
    firsts, run_of = np.flatnonzero(begins), np.cumsum(begins) - 1
    main = _main_glyphs(glyphs, begins, run_of)
    size, base = glyphs.size[main], glyphs.base[main]
    codes, scripts, indexes = with_scripts(glyphs, begins, size[run_of], base[run_of])
    styles = styles_by_run(glyphs, fonts, addresses, begins, scripts)

    place = np.arange(len(codes)) + np.cumsum(spaced)
    letters = np.full(place[-1] + 1, ord(" "), "<u4")
    letters[place] = codes
    text = letters.tobytes().decode("utf-32-le", "surrogatepass")
    cuts = [*place[firsts].tolist(), len(text)]

    def share(flags: Flags) -> Floats:
        shares: Floats = np.bincount(run_of, flags) / np.bincount(run_of)
        return shares

    start, end = np.minimum.reduceat(glyphs.start, firsts), np.maximum.reduceat(glyphs.end, firsts)
    tilt = glyphs.tilted[main]
    highest = np.where(tilt, np.minimum.reduceat(glyphs.base, firsts), base)
    lowest = np.where(tilt, np.maximum.reduceat(glyphs.base, firsts), base)
    after = np.flatnonzero(spaced)
    spaces = (np.array([glyphs.end[after - 1], glyphs.start[after]]) - start[run_of[after]]).T.ravel()
    sides, bounds = spaces.round(2).tolist(), (2 * np.searchsorted(after, [*firsts, len(codes)])).tolist()
    edges = np.array([start, highest - ASCENT * size, end, lowest + DESCENT * size]).T.round(2).tolist()
    quarters, leftward = glyphs.quarter[main].tolist(), (share(is_right_to_left(codes)) > 0).tolist()
    bold, math, italic, fixed_width = np.array([font[1:5] for font in fonts])[glyphs.font].T

    def spelt(first: int, last: int, from_right: bool) -> str:
        return spell(logical_order(text[first:last]) if from_right else text[first:last])

    runs = list(
        map(
            Run,
            map(spelt, cuts, cuts[1:], leftward),
            map(_on_page, edges, quarters),
            size.round(2).tolist(),
            [fonts[font].name for font in glyphs.font[main].tolist()],
            (share(bold) > NEARLY_ALL).tolist(),
            glyphs.invisible[main].tolist(),
            [90 * quarter for quarter in quarters],
            tilt.tolist(),
            np.bincount(run_of, math | indexes).astype(int).tolist(),
            np.minimum.reduceat(glyphs.index, firsts).tolist(),
            glyphs.vertical[main].tolist(),
            (share(italic) > NEARLY_ALL).tolist(),
            (share(fixed_width) > NEARLY_ALL).tolist(),
        )
    )
    for run, (low, high), from_right in zip(runs, pairwise(bounds), leftward, strict=True):
        run.spaces = () if from_right else tuple(sides[low:high])
    for number, own in styles.items():
        marks = []
        for style, first, last, address in own:
            left, right = int(place[first]), int(place[last]) + 1
            ahead = cuts[number + 1] - right if leftward[number] else left - cuts[number]
            marks.append(Mark(style, spelt(left, right, leftward[number]), ahead, address))
        runs[number].marks = tuple([mark for mark in marks if mark.text])
    return [run for run in runs if run.text]


def _breaks(glyphs: Glyphs, fonts: list[Font], rules: list[Box]) -> tuple[Flags, Flags]:
    """For each glyph, whether it begins a run, and whether a space in its run comes before it."""
    size = np.maximum(glyphs.size[1:], glyphs.size[:-1])
    gap = (glyphs.start[1:] - glyphs.end[:-1]) / size
    broken = (
        (gap > RUN_GAP)
        | (glyphs.start[1:] < glyphs.start[:-1] - BACKSTEP * size)
        | (abs(np.diff(glyphs.base)) > BASELINE_STEP * size * (1 + glyphs.tilted[1:]))
        | (glyphs.size[:-1] > DROP_CAP * glyphs.size[1:])
        | (glyphs.quarter[1:] != glyphs.quarter[:-1])
        | (glyphs.invisible[1:] != glyphs.invisible[:-1])
        | (glyphs.tilted[1:] != glyphs.tilted[:-1])
    )
    after_ligature = np.concatenate([[False], glyphs.start[1:-1] == glyphs.start[:-2]])[: len(gap)]
    # Some producers draw a space under a ligature, and Ghostscript kerns with one.
    unseen = (gap < NO_GAP) & (after_ligature | _is_kerning(glyphs, gap, broken)) & ~glyphs.invisible[1:]
    # Wide gaps within one text object are letter spacing, unless most of the run's glyphs touch.
    run = np.cumsum(broken)
    is_tight = (2 * np.bincount(run, abs(gap) < NO_GAP) > np.bincount(run))[run] & ~glyphs.invisible[1:]
    is_tight &= (glyphs.code[:-1] < FIRST_IDEOGRAPH) & (glyphs.code[1:] != ord("."))
    apart = (gap > WORD_GAP) & (is_tight | (glyphs.address[1:] != glyphs.address[:-1]))
    apart &= glyphs.code[1:] < FIRST_IDEOGRAPH
    spaced = (glyphs.spaced[1:] & ~unseen) | apart
    spaced |= _tight_spaces(gap, spaced, broken)
    spaced &= ~_letter_spacing(glyphs.code, gap, spaced, broken)
    typed = np.array([font.fixed_width for font in fonts])[glyphs.font] & ~glyphs.invisible
    # LaTeX's listings spread each word over its columns. A true space is as wide as a letter.
    spaced &= ~(typed[1:] & typed[:-1] & (gap > NO_GAP) & (gap < TYPED_GAP))
    gaps = np.flatnonzero(
        (spaced | (gap < -TIGHT_GAP) & (glyphs.address[1:] != glyphs.address[:-1]))
        & ~broken
        & (glyphs.quarter[1:] == 0)
    )
    broken[gaps] = _crossed_by_rule(glyphs, gaps, rules)
    return np.concatenate([[True], broken]), np.concatenate([[False], spaced & ~broken])


def _is_kerning(glyphs: Glyphs, gap: Floats, broken: Flags) -> Flags:
    """Two small letters of one font that touch, in a run whose other spaces can be seen."""
    run, stated = np.cumsum(broken), glyphs.spaced[1:] & ~broken
    are_seen = 2 * np.bincount(run, stated & (gap > WORD_GAP)) > np.bincount(run, stated)
    code = glyphs.code  # An italic "f" or "j" reaches across a true space.
    is_small = (code >= ord("a")) & (code <= ord("z")) & (code != ord("f")) & (code != ord("j"))
    is_pair: Flags = is_small[1:] & is_small[:-1] & (np.diff(glyphs.font) == 0)
    return is_pair & are_seen[run] & (gap > -TIGHT_GAP)


def _tight_spaces(gap: Floats, spaced: Flags, broken: Flags) -> Flags:
    """In a tightly justified line pdfium misses some spaces. They are as wide as the line's others."""
    run, known = np.cumsum(broken), spaced & ~broken
    count = np.bincount(run, known)
    usual = np.where(count > 1, np.bincount(run, gap * known) / np.maximum(count, 1), 0)[run]
    alike: Flags = (usual > TIGHT_GAP) & (abs(gap - usual) < 0.15 * usual) & ~broken
    # In letter-spaced text, or beside fixed-width glyphs, gaps of that width are no spaces.
    rare = np.bincount(run, alike & ~spaced) <= count
    return alike & rare[run] & (usual < WORD_GAP)


def _letter_spacing(code: Ints, gap: Floats, spaced: Flags, broken: Flags) -> Flags:
    """The narrow gaps of a heading in which every letter stands apart, as in "A B S T R A C T"."""
    run = np.cumsum(broken)
    count = np.bincount(run, ~broken)
    spread = (count >= SPREAD_LETTERS) & (np.bincount(run, spaced & ~broken) == count)
    false = np.zeros(len(gap), bool)
    for number in np.flatnonzero(spread).tolist():
        places = np.arange(*np.searchsorted(run, [number, number + 1]))
        places = places[~broken[places]]
        letters = code[places + 1]
        is_word = "".join(map(chr, letters.tolist())).isalpha() and letters.max() < 0x590
        if is_word and not np.isin(np.diff(letters), (0, 1)).all():  # Not "A B C D" or "X X X X".
            false[places] = gap[places] < 1.5 * np.median(gap[places])
    return false


def _crossed_by_rule(glyphs: Glyphs, gaps: Ints, rules: list[Box]) -> Flags:
    crossed = np.zeros(len(gaps), bool)
    walls = [rule for rule in rules if rule[3] - rule[1] > rule[2] - rule[0]]
    if 0 < len(walls) <= MAX_WALLS:
        left, top, right, bottom = np.array(walls).T[:, :, None]
        x, y = (left + right) / 2, glyphs.base[gaps] - glyphs.size[gaps] / 3
        # The wall of a cell may cut the last glyph of a text that is too long for it.
        between = (glyphs.start[gaps] < x) & (x < glyphs.start[gaps + 1])
        between &= (glyphs.end[gaps] < x) | (glyphs.address[gaps] != glyphs.address[gaps + 1])
        crossed = (between & (top < y) & (y < bottom)).any(axis=0)
    return crossed


def _main_glyphs(glyphs: Glyphs, begins: Flags, run_of: Ints) -> Ints:
    """For each run, a glyph in the middle of its weightiest stretch of one font and size."""
    changes = begins.copy()
    changes[1:] |= (glyphs.font[1:] != glyphs.font[:-1]) | (abs(np.diff(glyphs.size)) > 0.1)
    firsts = np.flatnonzero(changes)
    lengths = np.diff(firsts, append=len(changes))
    order = np.lexsort((lengths * glyphs.size[firsts] ** 3, run_of[firsts]))
    best = order[np.diff(run_of[firsts], append=-1) != 0]
    middles: Ints = firsts[best] + lengths[best] // 2
    return middles


def _on_page(edges: list[float], quarter: int) -> Box:
    start, top, end, bottom = edges
    if quarter == 0:
        return start, top, end, bottom
    if quarter == 1:
        return top, -end, bottom, -start
    return (-end, -bottom, -start, -top) if quarter == 2 else (-bottom, start, -top, end)
