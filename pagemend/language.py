"""The language of a text, by CLD2, as an ISO 639 code."""

import re

import pycld2

LEAST_BYTES, LEAST_PERCENT = 100, 70  # CLD2 is not made for short texts.
_ISO_CODES = {"iw": "he", "jw": "jv", "zh-Hant": "zh"}
_NOT_PROSE = re.compile(
    r"</?[a-z][^<>]{0,80}>|\\[A-Za-z]+|\]\([^()\s]*\)|https?://\S+"
)  # It reads as English.

CODES = {
    _ISO_CODES.get(code, code)
    for name, code in pycld2.LANGUAGES
    if name in pycld2.DETECTED_LANGUAGES and not code.startswith(("xx", "zz"))  # Bare scripts and Pig Latin.
}


def language_of(text: str) -> str | None:
    """None unless most of the text is surely in one language."""
    text = " ".join(_NOT_PROSE.sub(" ", text).split())
    if not text.isprintable():  # CLD2 refuses control codes and noncharacters.
        text = "".join(sign if sign.isprintable() else " " for sign in text)
    is_reliable, size, ((_, code, percent, _), *_) = pycld2.detect(text, isPlainText=True)
    language: str = _ISO_CODES.get(code, code)
    is_sure = is_reliable and size >= LEAST_BYTES and percent >= LEAST_PERCENT
    return language if is_sure and language in CODES else None
