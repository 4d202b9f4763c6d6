"""English words, for what the page alone cannot settle. They are loaded when first asked for."""

import functools
import gzip
from importlib.resources import files

import msgspec


@functools.cache
def _english() -> dict[str, int]:
    """pyspellchecker's list, without the tables for corrections that its class takes far longer to build."""
    packed = (files("spellchecker") / "resources/en.json.gz").read_bytes()
    return msgspec.json.decode(gzip.decompress(packed), type=dict[str, int])


def is_word(text: str) -> bool:
    return text.lower() in _english()
