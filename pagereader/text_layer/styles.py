"""Which stretches of a run are bold, italic, code, raised, lowered, struck out or links."""

import re
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from pagereader.blocks import Box
from pagereader.runs import Style
from pagereader.scripts import SCRIPT_SIZE, SUBSCRIPTS, SUPERSCRIPTS
from pagereader.text_layer.bulk import Flags, Floats, Ints
from pagereader.text_layer.glyphs import Font, Glyphs, changes, previous
from pagereader.text_layer.space import spread

Stretch = tuple[Style, int, int, str]
"""The style, the first glyph and the last, and a link's address."""

RAISED, LOWERED = 0.2, 0.08  # Ems.
STRIKE = (0.15, 0.48)  # Ems above the baseline. An underline is below it, and an overline above the letters.
STRIKE_OVERHANG = 1.0  # Ems. A line that runs further past its text is a grid's or a diagram's.
STRIKE_SHORTFALL = 0.1  # Ems. A shorter line is part of a letter that is drawn as curves too.
STRUCK_SHARE = 0.6  # Of the line's length. The rest is spaces.
MAX_STRIKES = 1000  # More level rules are hatching.
BODY_SHARE = 0.9  # A style that so much of a page has sets nothing apart.
# With the character before: ordinals, and names such as "VDD", which people type on one line too.
PLAIN = {
    "raised": re.compile(r"[\dIVX](?:st|nd|rd|th|er|re|[eè]me|ste|de)|[IVX]e|[nN]os?"),
    "lowered": re.compile(r"[^\W\d_][A-Z][A-Z\d]*"),
}
SMALL_CAPITALS = (0.6, 0.88)  # Times the size of a full one.
LONGEST_SCRIPT = 24  # Glyphs. More are a second line of small print.


def stretches(flags: Flags | Ints, begins: Flags) -> Iterator[tuple[int, int]]:
    """The first and last glyph of each stretch of one value other than 0, within a run."""
    if not np.count_nonzero(flags):
        return iter(())
    firsts = np.flatnonzero(begins | changes(flags))
    lasts = np.append(firsts[1:], len(flags)) - 1
    chosen = flags[firsts] != 0
    return zip(firsts[chosen].tolist(), lasts[chosen].tolist(), strict=True)


def styles_by_run(
    glyphs: Glyphs, fonts: list[Font], addresses: list[str], begins: Flags, scripts: list[Stretch]
) -> dict[int, list[Stretch]]:
    found = [*scripts, *[("struck", *ends, "") for ends in stretches(glyphs.struck, begins)]]
    found += [("link", a, b, addresses[glyphs.link[a] - 1]) for a, b in stretches(glyphs.link, begins)]
    found += [("small_capitals", *ends, "") for ends in stretches(_small_capitals(glyphs, begins), begins)]
    by_font: dict[Style, list[bool]] = {
        "bold": [font.bold and not font.math for font in fonts],
        "italic": [font.italic for font in fonts],
        "code": [font.fixed_width for font in fonts],
    }
    for style, own in by_font.items():
        if any(own) and (flags := np.array(own)[glyphs.font] & ~glyphs.invisible).mean() < BODY_SHARE:
            found += [(style, *ends, "") for ends in stretches(flags, begins)]
    runs = (np.cumsum(begins) - 1)[[stretch[1] for stretch in found]].tolist()
    by_run = defaultdict(list)
    for run, stretch in zip(runs, found, strict=True):
        by_run[run].append(stretch)
    return by_run


def _small_capitals(glyphs: Glyphs, begins: Flags) -> Flags:
    """Capitals that are set small to stand for lower case, in runs where a word begins with a full one."""
    ratio = glyphs.size / previous(glyphs.size)
    steps = (SMALL_CAPITALS[0] < ratio) & (ratio < SMALL_CAPITALS[1]) & ~begins & ~glyphs.invisible
    small = np.zeros(len(glyphs), bool)
    if not steps.any():
        return small
    run_of = np.cumsum(begins)
    for step in np.flatnonzero(steps & glyphs.joined()).tolist():
        pair = "".join(map(chr, glyphs.code[step - 1 : step + 1].tolist()))
        if pair.isalpha() and pair.isupper() and not small[step]:
            own = slice(*np.searchsorted(run_of, [run_of[step], run_of[step] + 1]))
            small[own] = abs(glyphs.size[own] - glyphs.size[step]) < 0.1
    return small


def with_scripts(
    glyphs: Glyphs, begins: Flags, size: Floats, base: Floats
) -> tuple[Ints, list[Stretch], Flags]:
    """Raised and lowered digits as Unicode writes them, so that ten to the fifth does not read as 105.

    Letters have no such forms, and are marked. Also says which are lowered, as only a formula's are.
    """
    codes = glyphs.code.copy()
    small, drop = (glyphs.size < SCRIPT_SIZE * size) & ~glyphs.invisible, (glyphs.base - base) / size
    lowered = small & (drop > LOWERED)
    shifts: list[tuple[Style, Flags, dict[int, int]]] = [
        ("raised", small & (drop < -RAISED), SUPERSCRIPTS),
        ("lowered", lowered, SUBSCRIPTS),
    ]
    marked: list[Stretch] = []
    for style, shifted, forms in shifts:
        for first, last in stretches(shifted, begins):
            text = "".join(map(chr, codes[first : last + 1].tolist()))
            if "[" in text:  # A raised citation in brackets is clear as it stands.
                continue
            codes[first : last + 1] = [*map(ord, text.translate(forms))]
            is_plain = PLAIN[style].fullmatch(chr(codes[first - 1]) + text)
            if any(map(str.isalpha, text)) and len(text) <= LONGEST_SCRIPT and not is_plain:
                marked.append((style, first, last, ""))
    return codes, marked, lowered & (codes == glyphs.code)


def strike_out(glyphs: Glyphs, rules: list[Box]) -> list[Box]:
    """Flags the glyphs that a rule strikes out, and returns the other rules."""
    level = [rule for rule in rules if rule[2] - rule[0] > rule[3] - rule[1]]
    if not 0 < len(level) <= MAX_STRIKES:
        return rules
    upright = np.flatnonzero(glyphs.level())
    upright = upright[np.argsort(glyphs.base[upright])]
    left, top, right, bottom = np.array(level).T
    heights = (top + bottom) / 2
    bands = np.searchsorted(glyphs.base[upright], [heights, heights + STRIKE[1] * glyphs.size.max()])
    owners, near = spread(*bands)
    near = upright[near]
    above, middle = (
        (glyphs.base[near] - heights[owners]) / glyphs.size[near],
        (glyphs.start + glyphs.end)[near] / 2,
    )
    crosses = (above > STRIKE[0]) & (above < STRIKE[1]) & (left[owners] < middle) & (middle < right[owners])
    owners, near, strikes = owners[crosses], near[crosses], set()
    for number in set(owners.tolist()):
        rule, hit = level[number], near[owners == number]
        start, end, em = glyphs.start[hit], glyphs.end[hit], glyphs.size[hit].max()
        if (
            max(start.min() - rule[0], rule[2] - end.max()) < STRIKE_OVERHANG * em
            and (end - start).sum() > STRUCK_SHARE * (rule[2] - rule[0] - STRIKE_OVERHANG * em)
            and (len(hit) > 1 or rule[2] - rule[0] > end[0] - start[0] - STRIKE_SHORTFALL * em)
            and rule[3] - rule[1] < 0.35 * em
            and any(chr(code).isalnum() for code in glyphs.code[hit].tolist())
        ):
            glyphs.struck[hit] = True
            strikes.add(rule)
    return [rule for rule in rules if rule not in strikes]
