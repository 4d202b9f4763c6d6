"""The signs between two words that change what the words say."""

import re
import unicodedata

SIGNS = "%‰$€£¥±+<>≤≥≠≈=°×÷&§∞√→←↔"
DASHES = "‐‑‒–—―−﹣"
_SPELLINGS = {
    "<=": "≤",
    ">=": "≥",
    "+/-": "±",
    "!=": "≠",
    "⩽": "≤",
    "⩾": "≥",
    "≦": "≤",
    "≧": "≥",
    "◦": "°",
    "˚": "°",
}
_SPELLING = re.compile("|".join(map(re.escape, _SPELLINGS)))
_ONE_DASH = str.maketrans(dict.fromkeys(DASHES, "-"))
_LINE_MARKS = re.compile(r"\n(?:[^\n]*\n)*[ \t>]*(?:[-+*] )?")
_MINUS = re.compile(r"(?:[\s(\[|=:;,*_]-|\| *- )[*_$€£¥.]*\Z")


def plain_signs(text: str) -> str:
    """Each sign in one spelling."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text.replace("˚", "°").replace("º", "°")).translate(_ONE_DASH)
    return _SPELLING.sub(lambda found: _SPELLINGS[found[0]], text)


def joined_otherwise(gap: str, other: str) -> bool:
    """Whether two gaps between numbers make another range, ratio or date of them."""
    gaps = [plain_signs(gap), plain_signs(other)]
    joints = [{char for char in each if char in "-/:"} for each in gaps]
    is_tight = any(each and not each.strip("-/:") for each in gaps)
    return is_tight and joints[0] != joints[1] and not any("\n" in each or "|" in each for each in gaps)


def lacking(gap: str, other: str, is_before_number: bool) -> bool:
    """Whether `gap` has a sign that `other` does not. Markdown's marks at a line's start may be either."""
    gap, other = _LINE_MARKS.sub(" ", plain_signs(gap)), plain_signs(other)
    has_dash = "-" in re.sub(r"\n[^\n]*(?=\n)", "", other)
    has_minus = is_before_number and _MINUS.search(gap)
    return bool(has_minus and not has_dash) or any(sign in SIGNS and sign not in other for sign in gap)
