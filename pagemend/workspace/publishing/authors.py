"""A document's authors, from its printed byline. In doubt there are none: a part of the list is wrong too."""

import html
import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from pagereader.blocks import Block
from pagereader.lexicon import is_word
from pagereader.title_page import under_title

LONGEST_BYLINE = 2000
FIRST_LINES = 4  # A subtitle and a date may come before the byline.
PARTICLES = {"van", "von", "de", "der", "den", "del", "della", "da", "di", "dos", "du", "la", "le", "bin"}
_LINK_END = r"\]\([^()\s]*(?:\([^()\s]*\)[^()\s]*)*\)"
_MARKS = re.compile(rf"<sup>.{{0,40}}?</sup>|{_LINK_END}|\\(?=\W|_)|[*\[\]]|<(?=http)")
_NAME_WORD = re.compile(r"(?:[^\W\d_]|[.'’-])+")
_LONG_WORD = re.compile(r"\w{4,}")
_INITIAL = re.compile(r"\b[A-Z]\.")
_NOTE_MARKS = re.compile(r"<sup>.{0,40}?</sup>|\\\*|[⁰¹²³⁴-⁹ᵃ-ᶻʰ-ʸ∗†‡§¶☯✉#\ufffd]|(?<=[^\W\d])\d")
_BY = re.compile(r"(?i:(?:(?:written|prepared|submitted) )?by\b|authors?\b):? ?")
_TITLE = re.compile(r"^(?:(?:Dr|Prof|Mrs?|Ms)\.? )+")
_DEGREE = re.compile(r"Ph\.?D\.?|M\.?D\.?|M\.?Sc\.?|MPH|RN|(?:Senior |Student )?Member|Fellow|IEEE")
_EMAIL = re.compile(r"<?([\w.+-]{1,64})@[\w.-]+>?")
_BODY = re.compile(
    r"(?i:\b(?:univ|instit|college|school|academ|depart|dept\b|facult|labs?\b|laborator|cent(?:er|re)|hospital"
    r"|research|group|compan|corp|consorti|inc\b|ltd|gmbh))"
)
_NO_NAME = re.compile(
    r"(?i:\b(?:manual|guide|handbook|report|reference|tutorial|documentation|edition|version|release|standard"
    r"|specification|notes|paper|thesis|series|article|team|project|software|system|committee|office|professor"
    r"|science|engineering|technology|developer)s?\b)"
)
_OTHER_ROLE = re.compile(
    r"(?i:\b(?:supervis|advis[eo]r|lecturer|instructor|edit(?:ed|ors?)\b|translat|prepared for))"
)


class Byline(NamedTuple):
    names: list[str]
    is_marked: bool
    """Its own words or marks show that these are people."""


def plain(text: str) -> str:
    return " ".join(html.unescape(_MARKS.sub("", unicodedata.normalize("NFKC", text))).split())


def authors_of(blocks: Sequence[Block], field: str) -> list[str]:
    """`field` is the PDF's own. It may name a typist, or one of many, so only the print counts."""
    stated = _stated_names(field)
    shown = [block for block in blocks if block.text and not block.left_out]
    if names := _under_title(under_title(shown), stated):
        return names
    for block in shown if stated else ():
        names = _byline(block.text).names if len(block.text) < LONGEST_BYLINE else []
        if stated <= {name.casefold() for name in names} and not _BODY.search(block.text):
            return names
    return []


def _stated_names(field: str) -> set[str]:
    stated: set[str] = set()
    for piece in re.split(r";|&|\band\b", plain(field).casefold()):
        parts = [part.strip() for part in piece.split(",") if part.strip()]
        is_turned = len(parts) == 2 and not all(" " in part for part in parts)
        stated.update([f"{parts[1]} {parts[0]}"] if is_turned else parts)
    return stated


def _under_title(blocks: Sequence[Block], stated: set[str]) -> list[str]:
    """Each line of names must be borne out: by the PDF's field, its marks, an address, or the line before."""
    if any(block.kind == "table" or len(block.text) > LONGEST_BYLINE for block in blocks):
        return []
    lines = [line for block in blocks for line in block.text.split("\n")]
    mailboxes = {box.casefold() for line in lines for box in _EMAIL.findall(plain(line))}
    authors: list[str] = []
    follows_names = False
    for place, (line, after) in enumerate(zip(lines, [*lines[1:], ""], strict=False)):
        if _OTHER_ROLE.search(line) or (not authors and place >= FIRST_LINES):
            break
        names, is_marked = _byline(line)
        is_rare = not all(is_word(word) for name in names for word in name.split())
        if names and (
            is_marked
            or follows_names
            or any(name.casefold() in stated for name in names)
            or any(word in box for word in _LONG_WORD.findall(names[0].casefold()) for box in mailboxes)
            or ((is_rare or authors) and (_BODY.search(line) or _BODY.search(after[:80])))
        ):
            authors += names
        elif (names and (authors or not _byline(after).is_marked)) or (
            follows_names and _may_hold_names(line)
        ):
            return []
        follows_names = bool(names) or bool(_BY.fullmatch(plain(line)))
    return list(dict.fromkeys(authors)) if len(mailboxes) <= len(authors) else []


def _may_hold_names(line: str) -> bool:
    """As a byline does whose names ran together."""
    words = plain(line).split()
    return (
        len(words) > 3
        and not _BODY.search(line)
        and all(word.isalpha() and word[0].isupper() for word in words)
    )


def _byline(line: str) -> Byline:
    """No names unless it has only those, their titles and note marks, and at its end an address."""
    marked, marks = _NOTE_MARKS.subn(",", _EMAIL.sub(",", html.unescape(line)))
    text = plain(marked)
    by = _BY.match(text)
    pieces = [piece.strip() for piece in re.split(r"[,;&·]|\band\b", text[by.end() if by else 0 :])]
    pieces = [piece for piece in pieces if piece and not _DEGREE.fullmatch(piece)]
    if len(pieces) == 2 and _BODY.search(pieces[1]):
        pieces.pop()
    names = [_TITLE.sub("", piece) for piece in pieces]
    # Only a list or a mark shows that four words are one name.
    longest = 5 if len(names) > 1 or marks or by else 3
    if not all(_is_name(name, longest) for name in names) or (marks and not text[:1].isalpha()):
        return Byline([], False)
    return Byline(names, bool(by or marks or names != pieces or _INITIAL.search(text)))


def _is_name(text: str, longest: int) -> bool:
    words = [word for word in text.split() if word not in PARTICLES]
    return (
        2 <= len(words) <= longest + bool(_INITIAL.search(text))
        and all(word[0].isupper() and _NAME_WORD.fullmatch(word) for word in words)
        and not (_BODY.search(text) or _NO_NAME.search(text))
    )
