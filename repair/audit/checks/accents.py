"""Greek or Vietnamese without its accented letters, which many recognisers lack and drop in silence."""

import re
import unicodedata
from collections.abc import Iterator

from pagereader.markdown.extents import blank_out
from pagereader.ocr.legibility import TELLTALES, unsupported_language
from repair.audit.comparison import Comparison, Fault

ORDER = 45
MIN_WORDS = 10
# Real text has over five times this many for each telltale letter.
ACCENTED = {"Greek": (re.compile("[ά-ΰϊ-ώἀ-ῼ]"), 0.02), "Vietnamese": (re.compile("[Ạ-ỹ]"), 0.5)}


def check(seen: Comparison) -> Iterator[Fault]:
    layer = seen.page.layer or seen.page
    if seen.text.isascii() or len(seen.words) < MIN_WORDS or (layer.is_exact and not layer.unread):
        return  # A trusted layer shows letter by letter what is missing.
    text = unicodedata.normalize("NFC", blank_out(seen.text, seen.math, " "))
    if language := unsupported_language(text):
        accented, share = ACCENTED[language]
        if len(accented.findall(text)) < share * len(TELLTALES[language][0].findall(text)):
            message = f"The text is in {language}, and its accented letters are gone."
            yield Fault("illegible", message, (len(seen.text),) * 2, len(seen.words))
