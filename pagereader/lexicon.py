"""English words, for what the page alone cannot settle. They are loaded when first asked for."""

import functools

from spellchecker import SpellChecker


@functools.cache
def _english() -> SpellChecker:
    return SpellChecker("en")


def is_word(text: str) -> bool:
    return text.lower() in _english()
