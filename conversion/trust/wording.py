"""Signs of garbling that the characters alone give."""

import re
import unicodedata
from collections.abc import Iterable

from conversion.runs import Run

UNMAPPED = re.compile("[\ufffd\ue000-\uf8ff]")
HOLE_IN_WORD = re.compile(
    r"[^\W\d_]\ufffd+[^\W\d_]{2}|[^\W\d_]{2}\ufffd+[^\W\d_]|\ufffd[a-z]{3}|\ufffd{2,} \ufffd{2,} \ufffd{2}|[a-z][\ue000-\uf8ff][a-z]"
)
ACCENTED = re.compile("[\xc0-\u024f]")
ACCENTED_SHARE = 0.5  # Vietnamese reaches a third. Cyrillic or Greek in a Latin code page is all accents.
ODD_WORD = re.compile(r"[!\"#$%&*+;<=>?@\\^`{|}~]\S*?[!\"#$%&*+;<=>?@\\^`{|}~]")
ODD_SHARE = 0.4
SALAD_SHARE = 0.3  # Of words. No language changes its alphabet inside so many.
# Scripts that share words with any other: units, particles and names are set without spaces beside them.
SOCIABLE = frozenset(
    [
        "LATIN",
        "CJK",
        "HIRAGANA",
        "KATAKANA",
        "KATAKANA-HIRAGANA",
        "HANGUL",
        "IDEOGRAPHIC",
        "FULLWIDTH",
        "HALFWIDTH",
    ]
    + ["MATHEMATICAL", "MODIFIER", "SUPERSCRIPT", "MICRO", "MASCULINE", "FEMININE"]
)
ALPHABETIC = re.compile("[\u0370-\u1cff]")


def count_letters(runs: Iterable[Run]) -> int:
    return sum([len(run.text) for run in runs])


def lacks_letters(text: str) -> bool:
    """Whether an unmapped glyph stands inside a word, as a bullet or a sign does not."""
    return not text.isascii() and bool(HOLE_IN_WORD.search(text))


def is_salad(text: str) -> bool:
    """Glyph numbers taken for Unicode wander through unrelated alphabets within a word."""
    if not ALPHABETIC.search(text):
        return False
    words = text.split()[:40]
    scripts = ({unicodedata.name(sign, "?").split()[0] for sign in word if sign.isalpha()} for word in words)
    return sum(len(found - SOCIABLE) > 1 for found in scripts) > SALAD_SHARE * len(words)


def is_odd(text: str) -> bool:
    """Whether the text is unlike any language, though it may be code or a formula."""
    words = text.count(" ") + 1
    return len(ODD_WORD.findall(text)) > ODD_SHARE * words or (
        not text.isascii() and len(ACCENTED.findall(text)) > ACCENTED_SHARE * (len(text) - words)
    )
