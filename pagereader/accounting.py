"""Counts the blocks' characters against pdfium's, so that layout can lose or add none in silence."""

import html
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from pagereader.blocks import Block
from pagereader.runs import Formula, Run
from pagereader.text_layer.bulk import Ints
from pagereader.text_layer.glyphs import Glyphs
from pagereader.text_layer.spelling import spell
from pagereader.trust.wording import UNMAPPED

# Counted beside letters and digits. Leaders, joined words and lists rightly lose stops, dashes and bullets.
SIGNS = frozenset("%‰+±=<>≤≥≠×÷$€£¥°&✓✔✗✘☐☑☒")
VOWEL_SIGNS = frozenset(
    sign for sign in map(chr, range(0x590, 0x1000)) if unicodedata.category(sign)[0] == "M"
)
MARKUP = re.compile(r"\\(.)|(`[^`]*`)|</?(?:su[bp]|del|br ?/?)>|\]\([^\s()]*\)|(&#?\w+;)")
FORMULA = re.compile(r"\\\(.*?\\\)|\\\[.*?\\\](?: \(\S+\))?")
FIRST_SURROGATE = 0xD800
BULLET_REACH = 4  # Ems.
MAX_BULLETS = 60
MOST_QUOTED = 12  # Characters that a doubt quotes.


class _Counted(dict[str, str]):
    def __missing__(self, character: str) -> str:
        forms = unicodedata.normalize("NFKD", character)
        # Modifier letters are accents that join their letter, and the tatweel.
        kept = (
            form
            for form in forms
            if form in SIGNS
            or ((form.isalnum() or form in VOWEL_SIGNS) and unicodedata.category(form) != "Lm")
        )
        self[character] = "".join(kept).replace("ı", "i").replace("ȷ", "j").casefold()
        return self[character]


_COUNTED = _Counted()


def tally(texts: Iterable[str]) -> Counter[str]:
    text = "".join(texts).encode("utf-32-le", "surrogatepass")
    codes, numbers = np.unique(np.frombuffer(text, "<u4"), return_counts=True)
    counts: Counter[str] = Counter()
    for code, count in zip(codes.tolist(), numbers.tolist(), strict=True):
        for form in _COUNTED[chr(code)]:
            counts[form] += count
    return counts


def tally_glyphs(glyphs: Glyphs) -> Counter[str]:
    codes = glyphs.code
    if ((codes >= ord(" ")) & (codes < FIRST_SURROGATE)).all():
        return tally([_as_text(codes)])
    # What other codes stand for hangs on their word.
    return tally([spell(_as_text(np.insert(codes, np.flatnonzero(~glyphs.joined()), ord(" "))))])


def _as_text(codes: Ints) -> str:
    return codes.astype("<u4").tobytes().decode("utf-32-le", "surrogatepass")


def miscounts(
    visible: Counter[str], blocks: Sequence[Block], runs: Sequence[Run] = (), formulas: Sequence[Formula] = ()
) -> list[str]:
    """Doubts about the blocks, those that are left out included. A formula accounts for its own glyphs."""
    unwritten = Counter(formula.markdown for formula in formulas if formula.latex)
    texts = [_printed(block, unwritten) for block in blocks]
    written = tally(texts)
    doubts = [
        f"the text {verb} {_quoted(difference)}, which the page {shows}"
        for difference, verb, shows in (
            (visible - written, "lacks", "shows"),
            (written - visible, "has", "does not show"),
        )
        if difference
    ]
    if unwritten.total():
        doubts.append("a formula of the page is not in the text as LaTeX")
    kept = (text for text, block in zip(texts, blocks, strict=True) if not block.left_out)
    if any(map(UNMAPPED.search, kept)) or _has_lone_unmapped(runs):
        doubts.append("the PDF does not say which characters some glyphs are")
    return doubts


def _has_lone_unmapped(runs: Sequence[Run]) -> bool:
    """Layout drops such a glyph as a bullet. With no text after it, it is a tick, a dash or a sign."""
    lone = [run for run in runs if not run.text.strip("\ufffd ") and not run.angle]
    return any(
        not any(
            0 <= other.box[0] - run.box[0] < BULLET_REACH * other.size
            and other.box[1] < (run.box[1] + run.box[3]) / 2 < other.box[3]
            and other is not run
            for other in runs
        )
        for run in lone[:MAX_BULLETS]
    )


def tally_runs(runs: Iterable[Run]) -> Counter[str]:
    return tally([run.text for run in runs])


def _quoted(characters: Counter[str]) -> str:
    count = characters.total()
    sample = "".join(sorted(characters.elements())) if count <= MOST_QUOTED else ""
    return f"{count} character{'s' * (count > 1)}" + f" ({sample})" * bool(sample)


def _printed(block: Block, unwritten: Counter[str]) -> str:
    """Without its formulas, which are struck off `unwritten`."""

    def strike_off(found: re.Match[str]) -> str:
        if not unwritten[found[0]]:
            return found[0]
        unwritten[found[0]] -= 1
        return " "

    if block.kind == "code":
        return block.text
    text = " ".join([cell.text for cell in block.cells]) if block.cells else f"{block.marker} {block.text}"
    text = FORMULA.sub(strike_off, text) if unwritten else text
    return MARKUP.sub(lambda found: found[1] or found[2] or html.unescape(found[3] or ""), text)
