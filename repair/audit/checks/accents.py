"""Greek or Vietnamese without its accented letters, which many recognisers lack and drop in silence."""

import re
import unicodedata
from collections.abc import Iterator

from pagereader.markdown.extents import blank_out
from pagereader.ocr.legibility import unsupported_language
from repair.audit.comparison import Comparison, Fault

ORDER = 45
PASSAGE = 16
"""Words. In both languages about every second one has such a letter."""
ACCENTED = re.compile("[ά-ΰϊ-ώἀ-ῼẠ-ỹ]")
WORD = re.compile("[α-ω]{4}|[ơư]")  # Single Greek letters are a formula's.


def check(diff: Comparison) -> Iterator[Fault]:
    layer = diff.page.layer or diff.page
    if (layer.is_exact and not layer.unread) or not WORD.search(diff.text):
        return  # A trusted layer shows letter by letter what is missing.
    words = unicodedata.normalize("NFC", blank_out(diff.text, diff.math, " ")).split()
    for start in range(len(words) - PASSAGE + 1):
        passage = " ".join(words[start : start + PASSAGE])
        if WORD.search(passage) and not ACCENTED.search(passage) and (name := unsupported_language(passage)):
            message = f"The text is in {name}, and its accented letters are gone."
            yield Fault("omission", message, (len(diff.text),) * 2, len(diff.words))
            return
