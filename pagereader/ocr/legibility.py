"""Whether recognised text is fit to stand for its page."""

import re
from collections.abc import Sequence

from pagereader.evidence import Strip
from pagereader.ocr.lines import ReadLine
from pagereader.ocr.packs import HOW_TO_INSTALL
from pagereader.ocr.strips import is_long, length

SCRIPTS = "Latin, Chinese and Japanese"
# The model is sure of nothing at all in a script that it lacks, so such a line comes out nearly empty.
# A line holds about 2 Latin letters or 1 CJK character for each square of its thickness.
FEWEST_PER_SQUARE = 0.55
LOST_SHARE = 0.08  # Of the length of all lines. Ornaments and signatures that pass for text stay below it.
PHRASE_SQUARES = 15  # Less than this beside a text layer is a logo or a formula.
LEGIBLE = 0.94  # A line's mean probability, below which it has a wrong letter in every few words.
DOUBTFUL_SHARE = 1 / 3  # Letterheads and signatures are less than this of a typed letter.
# The model lacks these languages' accented letters, and drops them with full confidence.
DISTINCTIVE_LETTERS = {"Greek": (re.compile("[α-ω]"), 0.3), "Vietnamese": (re.compile("[ơư]"), 0.008)}
FEWEST_DISTINCTIVE = 3
LATIN_PHRASE = re.compile(r"[a-z]{3,}\b.* [A-Za-z]?[a-z]{3,}")


def is_read(strip: Strip, text: str) -> bool:
    return len(text) - text.count(" ") >= FEWEST_PER_SQUARE * (length(strip) / strip.thickness - 1)


def unsupported_language(text: str) -> str | None:
    for language, (letters, share) in DISTINCTIVE_LETTERS.items():
        if len(letters.findall(text)) >= max(FEWEST_DISTINCTIVE, share * len(text)):
            return language
    return None


def is_legible(strip: Strip, text: str, confidence: float, language: str | None) -> bool:
    """`language` is the page's, if that is one whose accented letters are dropped."""
    if language and (language != "Greek" or DISTINCTIVE_LETTERS[language][0].search(text)):
        return False
    return confidence >= LEGIBLE and any(map(str.isalnum, text)) and is_read(strip, text)


def is_latin_phrase(line: ReadLine) -> bool:
    return bool(LATIN_PHRASE.search(line.text))


def may_be_another_script(lines: Sequence[ReadLine]) -> bool:
    """Whether a few words or more came out nearly empty."""
    empty = [line.strip for line in lines if is_long(line.strip) and not is_read(line.strip, line.text)]
    return sum(length(strip) / strip.thickness for strip in empty) >= PHRASE_SQUARES


def complaint(lines: Sequence[tuple[Strip, str, float]], kept_length: float) -> str:
    """Why these lines, each with its text and confidence, do not convert their page. Empty if they do.

    `kept_length` is that of the lines which the text layer gives.
    """
    if language := unsupported_language(" ".join(text for _, text, _ in lines)):
        return f"the page is in {language}, whose accented letters OCR does not read; {HOW_TO_INSTALL}"
    drawn = sum(length(strip) for strip, _, _ in lines)
    long = [line for line in lines if is_long(line[0])]
    empty = [strip for strip, text, _ in long if not is_read(strip, text)]
    lost = sum(map(length, empty))
    doubtful = sum(
        length(strip) for strip, text, confidence in long if is_read(strip, text) and confidence < LEGIBLE
    )
    is_word = kept_length and sum(length(strip) / strip.thickness for strip in empty) < PHRASE_SQUARES
    too_much_lost = lost > LOST_SHARE * drawn and not is_word
    if too_much_lost and lost > doubtful:
        return (
            f"OCR could not read {len(empty)} of the lines: it reads {SCRIPTS} script only. "
            f"For print in another, {HOW_TO_INSTALL}"
        )
    if too_much_lost or lost + doubtful > DOUBTFUL_SHARE * (drawn + kept_length):
        share = (lost + doubtful) / (drawn + kept_length)
        return (
            f"OCR is unsure of {share:.0%} of the text, which may be handwritten, worn or in another script"
        )
    return ""
