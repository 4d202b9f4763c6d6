"""Finds the PDF that a converted file came from."""

import functools
import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from pagereader.errors import UnreadableError

MAX_NAMESAKES = 8
"""Each is read in full to see which one the text fits."""

_ONE_PAGE = re.compile(r"(?P<stem>.+)_pg(?P<page>[1-9][0-9]{0,5})_repeat[0-9]+", re.DOTALL)


class CandidatePdf(NamedTuple):
    file: Path
    certain: bool
    """Its path alone singles it out. Otherwise the text has to prove that it belongs."""


def read_name(file: Path) -> tuple[str, int | None]:
    """The PDF's name, and the one page that the file holds if it is named as olmOCR-Bench names them."""
    one_page = _ONE_PAGE.fullmatch(file.stem)
    stem, page = (one_page["stem"], int(one_page["page"])) if one_page else (file.stem, None)
    return stem if stem.lower().endswith(".pdf") else f"{stem}.pdf", page


class SourceFinder:
    def __init__(self, pdfs: Path | None) -> None:
        self._pdfs = pdfs
        self._listing = functools.lru_cache(maxsize=4)(lambda folder: _by_name(folder.glob("*")))

    @functools.cached_property
    def _under_pdfs(self) -> dict[str, list[Path]]:
        walk = os.walk(self._pdfs) if self._pdfs else ()
        return _by_name(Path(folder, name) for folder, _, names in walk for name in names)

    def find(self, file: Path, relative: Path, stated: str | None) -> list[CandidatePdf]:
        """The PDF that the document states, else its namesake beside it, else those in the PDFs' folder."""
        wanted = [relative.parent / read_name(file)[0]]
        if stated:
            named = PurePosixPath(stated.removeprefix("file://").replace("\\", "/"))
            for place in (file.parent / stated, file.parent / named, (self._pdfs or file.parent) / named):
                if os.path.isfile(place):  # noqa: PTH113 - Path.is_file raises on a name that is too long.
                    return [CandidatePdf(place, True)]
            wanted.insert(0, Path(named))
        for path in wanted:
            if found := self._namesakes(file.parent, path):
                return found
        where = f"under {self._pdfs}" if self._pdfs else "and no --pdfs was given"
        raise UnreadableError(f"{wanted[0].name} is not beside it {'or ' if self._pdfs else ''}{where}")

    def _namesakes(self, folder: Path, wanted: Path) -> list[CandidatePdf]:
        if beside := self._listing(folder).get(_key(wanted.name)):
            exact = [path for path in beside if path.stem == wanted.stem] or beside
            return [CandidatePdf(path, len(exact) == 1) for path in exact]
        found = self._under_pdfs.get(_key(wanted.name), [])
        agreement = {path: self._agreement(path, wanted) for path in found}
        best = max(agreement.values(), default=(0, False, False))
        closest = [path for path in found if agreement[path] == best]
        if len(closest) > MAX_NAMESAKES:
            raise UnreadableError(
                f"{len(closest)} PDFs are named {wanted.name}; name the right one in source-pdf"
            )
        return [CandidatePdf(path, best[1] and len(closest) == 1) for path in closest]

    def _agreement(self, path: Path, wanted: Path) -> tuple[int, bool, bool]:
        """How many folders agree from the end, whether none disagrees, and whether the case does too."""
        assert self._pdfs
        folders = path.relative_to(self._pdfs).parent.parts
        same = [one == other for one, other in zip(folders[::-1], wanted.parent.parts[::-1], strict=False)]
        return [*same, False].index(False), all(same), path.stem == wanted.stem


def _key(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def _by_name(paths: Iterable[Path]) -> dict[str, list[Path]]:
    by_name = defaultdict(list)
    for path in sorted(paths):
        by_name[_key(path.name)].append(path)
    return by_name
