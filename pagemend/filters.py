"""Corpus filters: reasons to leave a whole document out. All are off by default."""

import re
from collections import Counter
from pathlib import Path

import msgspec

from pagereader.errors import UsageError
from pagereader.evidence import PageRef

SAMPLE_PIECES, PIECE_CHARACTERS = 10, 400
"""The language is read from pieces spread over the text, so that a foreign abstract does not decide it."""
LEAST_WANTED_SHARE = 0.3
"""Of the letters. Keeps bilingual documents, and those whose tables and names read as other languages."""
SYNONYMS = {"nb": "no"}

BAIT = frozenset(
    {"download", "downloads", "free", "ebook", "ebooks", "epub", "mobi", "kindle", "torrent", "pdf"}
)
LEAST_BAIT_SHARE, LEAST_BAIT_KINDS, LEAST_BAIT_WORDS = 0.01, 3, 8
"""Spam repeats several of these words. A manual may say "PDF" as often, and a footer may say three once."""
SPAM_CHARACTERS = 20_000
"""Bait stands at the start; filler text follows."""

FILLABLE_FIELDS = ("/Tx", "/Ch")
"""Text and choice fields. Signatures and navigation buttons do not make a form."""


class Filters(msgspec.Struct, frozen=True):
    """False when no filter is on."""

    languages: tuple[str, ...] = ()
    """ISO 639-1 codes of the languages to keep."""
    drop_spam: bool = False
    drop_forms: bool = False
    min_characters: int = 0

    def __post_init__(self) -> None:
        if self.languages:
            from pagemend.language import CODES  # Most runs have no such filter.

            known = sorted(CODES | SYNONYMS.keys())
            if wrong := [code for code in self.languages if code.lower() not in known]:
                raise UsageError(f"{wrong[0]!r} is no language code. Choose from: {' '.join(known)}")

    def __bool__(self) -> bool:
        return any(msgspec.structs.astuple(self))


def rejection(filters: Filters, text: str, first_page: PageRef) -> str | None:
    """Why the document with this text is left out, or None to keep it."""
    if filters.min_characters and (count := sum(map(len, text.split()))) < filters.min_characters:
        return f"too little text: {count} characters, under {filters.min_characters}"
    if filters.drop_forms and (count := _count_fillable_fields(first_page)):
        return f"fillable form: {count} field{'s' * (count > 1)}"
    if filters.drop_spam and (share := _bait_share(text)) >= LEAST_BAIT_SHARE:
        return f"download spam: {share:.1%} of its first words are bait such as 'download' and 'free'"
    if filters.languages and (code := _unwanted_language(text, set(map(str.lower, filters.languages)))):
        return f"language: {code}, not {' or '.join(filters.languages)}"
    return None


def _count_fillable_fields(ref: PageRef) -> int:
    import pypdf

    try:
        with Path(ref.file).open("rb") as file:  # Given a path, pypdf reads it all into memory.
            reader = pypdf.PdfReader(file)
            if reader.is_encrypted:
                reader.decrypt(ref.password or "") or reader.decrypt("")
            fields = reader.get_fields() or {}
    except Exception:  # pypdf raises all kinds on damage that pdfium reads past.
        return 0
    return sum(field.get("/FT") in FILLABLE_FIELDS for field in fields.values())


def _bait_share(text: str) -> float:
    words = re.findall(r"[^\W\d_]+", text[:SPAM_CHARACTERS].lower())
    bait = Counter(word for word in words if word in BAIT)
    repeated = sum(count > 1 for count in bait.values())
    return (
        bait.total() / len(words) if repeated >= LEAST_BAIT_KINDS and bait.total() >= LEAST_BAIT_WORDS else 0
    )


def _unwanted_language(text: str, wanted: set[str]) -> str | None:
    from pagemend.language import language_of

    votes: Counter[str] = Counter()
    for start in range(0, len(text), max(PIECE_CHARACTERS, len(text) // SAMPLE_PIECES)):
        piece = text[start : start + PIECE_CHARACTERS]
        if language := language_of(piece):
            votes[language] += sum(map(str.isalpha, piece))
    in_wanted = sum(votes[code] for code in {SYNONYMS.get(code, code) for code in wanted})
    return votes.most_common(1)[0][0] if in_wanted < LEAST_WANTED_SHARE * votes.total() else None
