"""English words, for what the page alone cannot settle. They are loaded when first asked for."""

import functools
import gzip
from bisect import bisect_left
from importlib.resources import files


@functools.cache
def _english() -> list[bytes]:
    """The keys of pyspellchecker's table, in order. Parsing it as JSON takes over twice as long."""
    packed = (files("spellchecker") / "resources/en.json.gz").read_bytes()
    return sorted(gzip.decompress(packed).split(b'"')[1::2])


def is_word(text: str) -> bool:
    words, word = _english(), text.lower().encode(errors="replace")
    at = bisect_left(words, word)
    return words[at : at + 1] == [word]
