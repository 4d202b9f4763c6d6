"""Which writing system a word is in."""

import unicodedata
from collections import Counter
from collections.abc import Iterable
from functools import cache


@cache
def script_of(char: str) -> str:
    name = unicodedata.name(char, "?").split()[0].capitalize()
    return "CJK" if name in ("Cjk", "Hiragana", "Katakana", "Hangul", "Ideographic") else name


def count_scripts(keys: Iterable[str]) -> Counter[str]:
    """How many letters each script has."""
    letters: Counter[str] = Counter()
    for key in keys:
        if key[0].isalpha():
            letters[script_of(key[0])] += len(key)
    return letters
