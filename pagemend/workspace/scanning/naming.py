"""Where a source file's Markdown goes. Two files never share a name, on any file system."""

import hashlib
import itertools
import re
import unicodedata
from collections.abc import Iterable, Iterator

from pagemend.workspace.sources import SUFFIXES

# File systems allow 255 bytes a name and S3 1,024 a key; the rest is room for a suffix and a prefix.
LONGEST_NAME_BYTES = 230
LONGEST_PATH_BYTES = 700


def _clipped(text: str, limit: int) -> str:
    return text.encode()[:limit].decode(errors="ignore")


def _safe_folder(name: str) -> str:
    if name in ("", ".", ".."):  # An S3 key may hold these.
        return "_" * max(1, len(name))
    return _clipped(name, LONGEST_NAME_BYTES) + ("_" if name.lower().endswith(".md") else "")


def plain_name(path: str) -> str:
    *folders, name = path.replace("\0", "_").split("/")
    stem = name.rpartition(".")[0] if name.lower().endswith(SUFFIXES) else name
    folder = _clipped("/".join(map(_safe_folder, folders)), LONGEST_PATH_BYTES)
    folder = re.sub(r"(/\.{0,2}|\.md)$", "", folder, flags=re.IGNORECASE)  # Only clipping leaves these.
    return f"{folder}/" * bool(folder) + _clipped(stem or "_", LONGEST_NAME_BYTES) + ".md"


def alternatives(name: str, document: str) -> Iterator[str]:
    """The name itself, then names with a suffix that is stable for the document."""
    yield name
    for number in itertools.count():
        suffix = hashlib.sha256(f"{document} {number}".encode()).hexdigest()[:8]
        yield f"{name.removesuffix('.md')}.{suffix}.md"


class Names:
    def __init__(self, taken: Iterable[str]) -> None:
        self._taken = set(map(self._folded, taken))

    def claim(self, path: str, document: str) -> str:
        options = alternatives(plain_name(path), document)
        name = next(option for option in options if self._folded(option) not in self._taken)
        self._taken.add(self._folded(name))
        return name

    @staticmethod
    def _folded(name: str) -> str:
        return unicodedata.normalize("NFC", name).casefold()
