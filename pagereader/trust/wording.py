"""Signs of garbling that the characters alone give."""

import re
import unicodedata
from collections.abc import Iterable

from pagereader.runs import Run

STOPS = ".,;:?!()\"'“”‘’"  # What may stand around a word.
UNMAPPED = re.compile("[\ufffd\ue000-\uf8ff]")
UNMAPPED_SHARE = 0.2
DINGBATS = 4

HOLE_IN_WORD = re.compile(
    r"[^\W\d_]\ufffd+[^\W\d_]{2}|[^\W\d_]{2}\ufffd+[^\W\d_]|\ufffd[a-z]{3}|[a-z][\ue000-\uf8ff][a-z]"
)
# Alphabets from Greek to Mongolian, Vietnamese letters, and Hangul.
BEYOND_OCR = re.compile("[\u0370-\u1cff\u1ea0-\u1fff\uac00-\ud7af]")
BEYOND_SHARE = 0.1
ACCENTED = re.compile("[\xc0-\u024f]")
ACCENTED_SHARE = 0.5  # Vietnamese reaches a third. Cyrillic or Greek in a Latin code page is all accents.
SIGN = r"[!\"#$%&*+;<=>?@\\^`{|}~]"
ODD_WORD = re.compile(rf"({SIGN})\S*?(?!\1){SIGN}")
ODD_SHARE = 0.4
SAMPLED_WORDS = 40
MIXED_SHARE = 0.3  # Of words. No language changes its alphabet inside so many.
# Scripts that share words with any other: units, particles and names are set without spaces beside them.
MIXABLE = re.compile("LATIN|CJK|HIRA|KATA|HANGUL|IDEO|FULLW|HALFW|MATH|MODIF|SUPER|MICRO|MASC|FEMIN")
ALPHABETIC = re.compile("[\u0370-\u1cff]")


def count_letters(runs: Iterable[Run]) -> int:
    return sum([len(run.text) for run in runs])


def is_beyond_ocr(text: str) -> bool:
    return len(BEYOND_OCR.findall(text)) > BEYOND_SHARE * len(text)


def is_unmapped(text: str) -> bool:
    """Whether much of the text has no characters. A few private signs are only dingbats."""
    unmapped = UNMAPPED.findall(text)
    return len(unmapped) > UNMAPPED_SHARE * len(text) and (
        len(set(unmapped)) > DINGBATS or "\ufffd" in unmapped
    )


def lacks_letters(text: str) -> bool:
    """Whether an unmapped glyph stands inside a word, as a bullet or a sign does not."""
    return not text.isascii() and bool(HOLE_IN_WORD.search(text))


def mixes_scripts(text: str) -> bool:
    """Glyph numbers taken for Unicode wander through unrelated alphabets within a word."""
    if not ALPHABETIC.search(text):
        return False
    words = text.split()[:SAMPLED_WORDS]
    scripts = ({unicodedata.name(sign, "?").split()[0] for sign in word if sign.isalpha()} for word in words)
    mixed = sum(sum(not MIXABLE.match(name) for name in found) > 1 for found in scripts)
    return mixed > MIXED_SHARE * len(words)


def is_odd(text: str) -> bool:
    """Whether the text is unlike any language, though it may be code or a formula."""
    words = text.count(" ") + 1
    return len(ODD_WORD.findall(text)) > ODD_SHARE * words or (
        not text.isascii() and len(ACCENTED.findall(text)) > ACCENTED_SHARE * (len(text) - words)
    )
