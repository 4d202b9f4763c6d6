"""A document's authors, DOI and language. Each is left out unless the document leaves no doubt of it."""

import re
import unicodedata
from collections.abc import Sequence

from pagemend.document import Page
from pagemend.engines.roster import traits_of
from pagemend.language import language_of
from pagereader.blocks import Block
from pagereader.evidence import PageRef

FIRST_PAGES = 3  # A cover and its blank back may come first.
SAMPLE_CHARACTERS = 20_000
_LINK_END = r"\]\([^()\s]*(?:\([^()\s]*\)[^()\s]*)*\)"
_MARKS = re.compile(rf"<sup>.{{0,40}}?</sup>|{_LINK_END}|\\(?=\W|_)|[*\[\]]|<(?=http)")
LONGEST_BYLINE = 2000
PARTICLES = {"van", "von", "de", "der", "den", "del", "della", "da", "di", "dos", "du", "la", "le", "bin"}
_NAME_WORD = re.compile(r"(?:[^\W\d_]|[.'’-])+")
_NOTE_MARKS = re.compile(r"[\d⁰¹²³⁴-⁹∗†‡§¶☯✉#]")
_HONORIFIC = re.compile(r"^(?:(?:By|by|Dr|Prof|Mrs?|Ms)\.? )+")
_BODY = re.compile(
    r"\b(?:univ|instit|college|school|academ|depart|labs?\b|laborator|cent(?:er|re)|hospital|research|group"
    r"|compan|corp|inc\b|ltd|gmbh)",
    re.IGNORECASE,
)
_DOI = re.compile(r"(?:\bdoi(?:\.org/|:? ?)|^)(10\.\d{4,9}/\S+)", re.IGNORECASE)
_DOI_ALONE = re.compile(r"(?:doi:? ?)?(?:https?://(?:dx\.)?doi\.org/)?10\.\S+", re.IGNORECASE)
_WHOLE_DOI = re.compile(r"10\.\d+/(?=.*\d)(?:[\w./:;-]|\([\w.-]+\))*[a-z\d]", re.IGNORECASE | re.ASCII)


def stated_in(ref: PageRef) -> dict[str, str]:
    """What the PDF's information dictionary says of its author and DOI. It runs in a worker process."""
    from pagereader.pdf import open_page

    with open_page(ref) as page:
        found = {key: page.pdf.get_metadata_value(key)[:2000] for key in ("Author", "doi", "Subject")}
    return {key: value for key, value in found.items() if value}


def citation(pages: Sequence[Page]) -> dict[str, object]:
    stated = pages[0].result.stated if pages else {}
    found = {
        "authors": _authors(stated.get("Author", ""), pages[:FIRST_PAGES]),
        "doi": _doi([stated.get("doi", ""), stated.get("Subject", "")], pages[:FIRST_PAGES]),
        "language": prose_language(
            [each for page in pages if not page.result.failed for each in page.blocks]
        ),
    }
    return {name: value for name, value in found.items() if value}


def prose_language(blocks: Sequence[Block]) -> str | None:
    prose = [block.text for block in blocks if not block.left_out and block.kind not in ("code", "formula")]
    step = 1 + sum(map(len, prose)) // SAMPLE_CHARACTERS
    return language_of(" ".join(prose[::step]))


def _plain(text: str) -> str:
    return " ".join(_MARKS.sub("", unicodedata.normalize("NFKC", text)).split())


def _authors(field: str, pages: Sequence[Page]) -> list[str]:
    """The printed byline that has every stated name: the field may name a typist, or one of many."""
    stated: set[str] = set()
    for piece in re.split(r";|&|\band\b", _plain(field).casefold()):
        parts = [part.strip() for part in piece.split(",") if part.strip()]
        is_turned = len(parts) == 2 and not all(" " in part for part in parts)
        stated.update([f"{parts[1]} {parts[0]}"] if is_turned else parts)
    blocks = [block for page in pages for block in page.blocks if not block.left_out] if stated else []
    for block in blocks:
        names = _names_in(block.text) if len(block.text) < LONGEST_BYLINE else []
        if stated <= {name.casefold() for name in names}:
            return names
    return []


def _names_in(byline: str) -> list[str]:
    """Empty unless it has nothing but people's names, their titles and their note marks."""
    pieces = re.split(r"[,;&·]|\band\b", _plain(_NOTE_MARKS.sub("", byline)))
    names = [_HONORIFIC.sub("", piece.strip()) for piece in pieces if piece.strip()]
    return names if all(map(_is_name, names)) and not _BODY.search(" ".join(names)) else []


def _is_name(text: str) -> bool:
    words = [word for word in text.split() if word not in PARTICLES]
    return 2 <= len(words) <= 5 and all(word[0].isupper() and _NAME_WORD.fullmatch(word) for word in words)


def _doi(stated: Sequence[str], pages: Sequence[Page]) -> str | None:
    """The one in the PDF's fields, its margins or a line of the first page: any other may be a citation."""
    exact = [
        (page.number, block.kind == "furniture" or block.is_edge, _plain(block.text))
        for page in pages
        if page.result.settled
        and (page.status == "verified" or not traits_of(page.result.settled.engine).reads_ink)
        for block in page.blocks
        if "10." in block.text
    ]
    first_page = [text for number, _, text in exact if number == 1 and _DOI.search(text)]
    alone = first_page if len(first_page) == 1 and _DOI_ALONE.fullmatch(first_page[0]) else []
    for texts in (stated, [text for _, is_margin, text in exact if is_margin], alone):
        # A full stop with more text after it may be where the DOI's line breaks.
        found = {match[1].rstrip(",;>") for text in texts for match in _DOI.finditer(text.rstrip(". "))}
        if found:
            doi = min(found)
            return doi if len(set(map(str.lower, found))) == 1 and _WHOLE_DOI.fullmatch(doi) else None
    return None
