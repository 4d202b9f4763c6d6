"""From glyph codes to the characters that a reader sees."""

import re
import unicodedata

from pagereader.lexicon import is_word
from pagereader.scripts import RIGHT_TO_LEFT

UNMAPPED = "\ufffd"
# TeX's bitmap fonts have no Unicode map, and keep their ligatures at these codes in its two encodings.
TEX_LIGATURES = dict(
    zip("\x0b\x0c\x0d\x0e\x0f\x1b\x1c\x1d\x1e\x1f", ["ff", "fi", "fl", "ffi", "ffl"] * 2, strict=True)
)
TEX_LIGATURE = re.compile(f"[{''.join(TEX_LIGATURES)}](?:(?=[a-z]{{2}})|(?<=[a-z]{{2}}.))")
CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
PRESENTATION_FORMS = re.compile("[\u2f00-\u2fdf\ufb00-\ufdff\ufe70-\ufefc]+")
UNSEEN = re.compile("[\u200b\u200e\u200f\u202a-\u202e\ufeff]|\xad(?!$)")
# Adobe keeps small capitals and old-style digits at their ASCII codes plus 0xF700.
ADOBE_VARIANTS = {0xF700 + code: code for code in range(0x21, 0x7F)}
ADOBE_VARIANTS |= str.maketrans("\uf6d9\uf6da\uf6db\uf8e8\uf8e9\uf8ea", "©®™®©™")  # With and without serifs.
ADOBE_AREA = re.compile("[\uf6d9-\uf8ea]+")  # Translating all of a text is slow.
TATWEEL = "\u0640"  # It only stretches a word to fill the line.
# Fonts name a mirrored bracket by its look or by its meaning. The side that its word is on tells.
BACKWARD_BRACKET = re.compile(r"(?<!\S)[)\]}»](?=\w)|(?<=[\w%.!؟\u064b-\u0652])[(\[{«](?!\w)")
MIRRORED = str.maketrans("()[]{}«»", ")(][}{»«")
LEFT_TO_RIGHT = re.compile(
    rf"(?:[^\W\d_{RIGHT_TO_LEFT}][^{RIGHT_TO_LEFT}]*[^\W_{RIGHT_TO_LEFT}])|\d+(?:[.,:/]\d+)*",
)


def spell(raw: str) -> str:
    if raw.isascii() and raw.isprintable():
        return raw
    text = raw.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    if CONTROL.search(text):
        text = CONTROL.sub(UNMAPPED, TEX_LIGATURE.sub(_ligature, text))
    text = PRESENTATION_FORMS.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)
    text = ADOBE_AREA.sub(lambda found: found[0].translate(ADOBE_VARIANTS), text)
    text = UNSEEN.sub("", text).replace("\xad", "-")
    text = text.replace("‘‘", "“").replace("’’", "”")  # Typed as TeX has it, and drawn as one sign.
    return unicodedata.normalize("NFC", " ".join(text.split()))


def _ligature(found: re.Match[str]) -> str:
    """Other fonts have other ligatures at TeX's codes, so one that makes a word comes first."""
    before = re.split(r"[^A-Za-z]", found.string[max(found.start() - 30, 0) : found.start()])[-1]
    after = re.split(r"[^a-z]", found.string[found.end() : found.end() + 30])[0]
    usual = TEX_LIGATURES[found[0]]
    return next((each for each in (usual, *TEX_LIGATURES.values()) if is_word(before + each + after)), usual)


def logical_order(visual: str) -> str:
    """A right-to-left line, given from the left. Numbers and Latin phrases in it keep their direction."""
    text = LEFT_TO_RIGHT.sub(lambda found: found[0][::-1], visual)[::-1].replace(TATWEEL, "")
    return BACKWARD_BRACKET.sub(lambda found: found[0].translate(MIRRORED), text)
