"""olmOCR-Bench's text normalisation, and the page of a document that a test is about."""

import functools
import re
import unicodedata

# The order is part of the format: bold goes before italics, and both see one line.
_REWRITES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        (r"<br/?>", " "),
        (r"\s+", " "),
        (r"\*\*(.*?)\*\*", r"\1"),
        (r"__(.*?)__", r"\1"),
        (r"</?[bi]>", ""),
        (r"\*(.*?)\*", r"\1"),
        (r"_(.*?)_", r"\1"),
    ]
]
_PLAIN_FORMS = str.maketrans("‘’‚“”„＿–—‑‒−\u00b5", "'''\"\"\"_-----\u03bc")
_WRAPPING = re.compile(r"\A---\n.*?\n---\n|<!--.*?-->", re.DOTALL)
_PAGE_BOUNDARY = re.compile(r"^<!-- page (\d+) -->$", re.MULTILINE)


@functools.lru_cache(maxsize=256)
def normalize(text: str) -> str:
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    return unicodedata.normalize("NFC", text).translate(_PLAIN_FORMS)


def count_letters(text: str) -> int:
    return sum(map(str.isalnum, text))


def page_of(document: str, page: int | None) -> str:
    """That page where boundaries are marked, or else the whole; without front matter and comments."""
    _, *marked = _PAGE_BOUNDARY.split(document)
    if marked and page:
        pages = zip(marked[::2], marked[1::2], strict=True)
        document = "".join(text for number, text in pages if int(number) == page)
    return _WRAPPING.sub("", document).strip()
