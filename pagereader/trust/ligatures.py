"""Ligatures that a font maps to a wrong character or to none, as in "staOon" and "informa8on"."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable

import numpy as np

from pagereader.lexicon import is_word
from pagereader.ocr.recognition import read_strip
from pagereader.ocr.strips import along_run
from pagereader.pixels import Picture
from pagereader.runs import Run
from pagereader.text_layer.assembly import ASCENT, DESCENT
from pagereader.text_layer.bulk import Flags, Floats, Ints
from pagereader.text_layer.glyphs import Font, Glyphs, following, previous
from pagereader.text_layer.mending import COMBINING, is_right_to_left
from pagereader.trust.wording import STOPS

LIGATURES = "ff fi fl ffi ffl ft fft fj fb fh fk ti tt tti tf ty tz Th st ct".split()  # noqa: SIM905
WIDTHS = (0.42, 1.15)  # Ems. A lone "f" or "t" is narrower.
WIDER = 1.4  # Than the letter that a ligature is cut down to.
ENDS = frozenset("ftilh")  # The letter that a ligature is cut down to, as in "fow" and "inancial".
INSIDE_WORDS = [*map(ord, "-'’“”./_:@=+–—\\\xad")]
NEVER_IN_ARABIC = [*map(ord, "#$&@^`~")]
# No character, or a rare letter whose code is the glyph number of one of Calibri's ligatures.
NO_LETTER = re.compile("[\x00-\x1f\ue000-\uf8ff\ufffd\u019e\u019f\u01a9\u01ab]")
INSIDE_SHARE = 0.6  # Of a glyph's places. A true capital or digit stands mostly elsewhere.
NOT_LETTERS = re.compile(r"[\W\d_]")
LOOKS, MAX_SUSPECTS = 3, 8
UNMAPPED = 0xFFFD


def mend_ligatures(glyphs: Glyphs, fonts: list[Font], close_up: Callable[[], Picture]) -> Glyphs:
    """OCR reads a few words with each odd glyph. `close_up` is called only if there is one."""
    if len(glyphs) < 2:
        return glyphs
    _unmap_signs_in_arabic(glyphs)
    joined = glyphs.joined()
    spellings: dict[int, str] = {}
    for places, words in _suspects(glyphs, fonts, joined)[:MAX_SUSPECTS]:
        if letters := _as_read(glyphs, words, close_up()):
            spellings |= dict.fromkeys(places.tolist(), letters)
    if not spellings:
        return glyphs
    counts = np.ones(len(glyphs), np.int64)
    counts[list(spellings)] = [len(letters) for letters in spellings.values()]
    glyphs, firsts = glyphs.take(np.arange(len(counts)).repeat(counts)), np.cumsum(counts) - counts
    for place, letters in spellings.items():
        first = firsts[place]
        glyphs.code[first : first + len(letters)] = [*map(ord, letters)]
        glyphs.spaced[first + 1 : first + len(letters)] = False
    return glyphs


def _unmap_signs_in_arabic(glyphs: Glyphs) -> None:
    """Our OCR cannot read what such a glyph is, but it is surely not that sign."""
    leftward = is_right_to_left(glyphs.code)
    if leftward.any():
        inside = previous(leftward) & ~glyphs.spaced & following(leftward & ~glyphs.spaced)
        glyphs.code[inside & np.isin(glyphs.code, NEVER_IN_ARABIC)] = UNMAPPED


def _suspects(glyphs: Glyphs, fonts: list[Font], joined: Flags) -> list[tuple[Ints, list[tuple[int, range]]]]:
    """For each odd glyph, all its places, and different words with it, each with its place there."""
    code, width = glyphs.code, (glyphs.end - glyphs.start) / glyphs.size
    small = (code >= ord("a")) & (code <= ord("z"))
    in_font = joined & (glyphs.font == previous(glyphs.font))
    inside = (previous(small) & in_font) | (following(small & in_font) & (code > 0xFF) | (code < 0x20))
    shared = glyphs.start == previous(glyphs.start)
    is_prose = np.array([not (font.math or font.fixed_width) for font in fonts], bool)[glyphs.font]
    alone = is_prose & ~(shared | following(shared)) & glyphs.level()
    alone &= (width > WIDTHS[0]) & (width < WIDTHS[1])
    odd = np.flatnonzero(
        alone & (_is_cut_down(glyphs, width) | (inside & ~small & following(small & in_font)))
    )
    kinds: dict[tuple[int, int, int], list[int]] = defaultdict(list)
    keys = zip(glyphs.font[odd].tolist(), code[odd].tolist(), np.rint(width[odd] * 20).tolist(), strict=True)
    for key, place in zip(keys, odd.tolist(), strict=True):
        if not _is_usual(key[1]):
            kinds[key].append(place)
    found = []
    for (font, sign, _), own in kinds.items():
        same = (glyphs.font == font) & (code == sign)
        twins = same & alone & (abs(width - width[own[0]]) < 0.03)
        words = {
            _text(glyphs, word): (place, word) for place in own[:40] if (word := _word(glyphs, joined, place))
        }
        longest = sorted(words.values(), key=lambda word: -len(word[1]))[:LOOKS]
        # A capital or a digit may stand in a word, as in "McDonald" and "h2o", but mostly stands elsewhere.
        is_habit = len(words) >= LOOKS and inside[twins].mean() >= INSIDE_SHARE and chr(sign) not in ENDS
        if words and (is_habit or NO_LETTER.match(chr(sign)) or _would_be_words(glyphs, longest)):
            found.append((np.flatnonzero(twins), longest))
    return found


def _is_cut_down(glyphs: Glyphs, width: Floats) -> Flags:
    """A ligature that is mapped to one of its letters is much wider than that letter is elsewhere."""
    places = np.flatnonzero(np.isin(glyphs.code, [*map(ord, ENDS)]))
    letter = glyphs.font[places] * 128 + glyphs.code[places]
    narrowest = np.full(letter.max(initial=0) + 1, np.inf)
    np.minimum.at(narrowest, letter, width[places])
    is_wide = np.zeros(len(glyphs), bool)
    is_wide[places] = width[places] >= WIDER * narrowest[letter]
    return is_wide


def _is_usual(code: int) -> bool:
    """The small letters of languages, with the ligatures that Unicode has, accents, and what joins words."""
    is_small = code > 0x7F and chr(code).islower() and not NO_LETTER.match(chr(code))
    return is_small or code in INSIDE_WORDS or code in COMBINING


def _would_be_words(glyphs: Glyphs, words: list[tuple[int, range]]) -> bool:
    sides = [_sides(glyphs, place, word) for place, word in words]
    claim = chr(glyphs.code[words[0][0]])
    # What is left of "flow" or "The" is a word too.
    return (claim in ENDS or not any(is_word(claim.join(own)) for own in sides)) and any(
        2 * sum(is_word(letters.join(own)) for own in sides) > len(sides) for letters in _candidates(claim)
    )


def _candidates(claim: str) -> list[str]:
    return [letters for letters in LIGATURES if claim not in ENDS or claim in (letters[0], letters[-1])]


def _sides(glyphs: Glyphs, place: int, word: range) -> tuple[str, str]:
    """The letters before and after the glyph."""
    before, after = _text(glyphs, range(word.start, place)), _text(glyphs, range(place + 1, word.stop))
    return NOT_LETTERS.split(before)[-1], NOT_LETTERS.split(after)[0]


def _word(glyphs: Glyphs, joined: Flags, place: int) -> range | None:
    """None for an address or a name from a program."""
    first, last = place, place + 1
    while joined[first]:
        first -= 1
    while last < len(joined) and joined[last]:
        last += 1
    word = range(first, last)
    rest = _text(glyphs, word).replace(chr(glyphs.code[place]), "")
    return word if re.fullmatch(r"\W?[^\W\d_][^\sA-Z\d/_.@=]{0,24}\W{0,2}", rest) else None


def _text(glyphs: Glyphs, word: range) -> str:
    return "".join(map(chr, glyphs.code[word.start : word.stop].tolist()))


def _as_read(glyphs: Glyphs, words: list[tuple[int, range]], picture: Picture) -> str:
    """The ligature that OCR reads in the glyph's place, unless it reads the claimed character there."""
    votes: Counter[str] = Counter()
    for place, word in words:
        size, base, claim = glyphs.size[place], glyphs.base[place], chr(glyphs.code[place])
        box = glyphs.start[word[0]], base - ASCENT * size, glyphs.end[word[-1]], base + DESCENT * size
        recognised = read_strip(picture, along_run(Run("", box, size)), careful=True).text
        before, after = _sides(glyphs, place, word)
        found = re.search(f"{before[-2:] or '^'}(.{{1,3}}?){after[:2] or '$'}", recognised.strip(STOPS))
        read = found[1] if found else ""
        # The recogniser has learnt from such text layers, and often reads only one of the letters too.
        part = read if read in ENDS else claim
        if read in LIGATURES:
            votes[read] += 1
        elif part in ENDS and not is_word(before + part + after):
            votes.update(letters for letters in _candidates(part) if is_word(before + letters + after))
        elif read == claim:
            return ""
    return next((letters for letters, count in votes.most_common(1) if 2 * count > len(words)), "")
