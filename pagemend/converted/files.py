"""Lists converted files, and reads them a document at a time."""

import gzip
import logging
import os
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO, NamedTuple, cast

from pagereader.errors import UsageError

MARKDOWN = (".md", ".mmd", ".qmd", ".markdown")
DOLMA = (".jsonl", ".jsonl.gz")
READ_ERRORS = (OSError, EOFError, zlib.error)
MAX_BYTES = 32_000_000
"""Of one document: about 10,000 pages. Checking it takes thirty times as much memory."""
TOO_LARGE = f"it is larger than {MAX_BYTES // 1_000_000} MB, the limit for one document"


class ConvertedFile(NamedTuple):
    path: Path
    relative: Path
    version: tuple[int, int] | None
    """Its size and time when it was listed."""

    @property
    def is_dolma(self) -> bool:
        return self.path.name.lower().endswith(DOLMA)

    def chunks(self) -> Iterator[bytes]:
        """A Markdown file whole, or each line of JSONL. A chunk over `MAX_BYTES` is only the start of one."""
        with open_like(self.path, "rb", self.path) as handle:
            if self.is_dolma:
                yield from iter(lambda: handle.readline(MAX_BYTES + 1), b"")
            else:
                yield handle.read(MAX_BYTES + 1)


def list_converted(converted: Path, out: Path | None = None) -> list[ConvertedFile]:
    """In a stable order, without hidden folders and what an earlier run wrote to `out`."""
    if not converted.exists():
        raise UsageError(f"{converted} does not exist")
    root = converted if converted.is_dir() else converted.parent
    if out and (out.resolve() == root.resolve() or (out.exists() and not out.is_dir())):
        raise UsageError("--out must be a folder other than the input's; to change the files, use --in-place")
    paths = _walk(converted, out) if converted.is_dir() else [converted]
    files = [
        ConvertedFile(path, path.relative_to(root), version_of(path))
        for path in paths
        if path.name.lower().endswith(MARKDOWN + DOLMA)
    ]
    if not files:
        raise UsageError(f"found no file in {converted} that ends in {', '.join(MARKDOWN + DOLMA)}")
    return files


def _walk(root: Path, out: Path | None) -> Iterator[Path]:
    def warn(error: OSError) -> None:
        logging.getLogger("pagemend").warning("The folder %r cannot be read.", error.filename)

    seen = {root.resolve(), out and out.resolve()}
    for folder, subfolders, names in os.walk(root, onerror=warn, followlinks=True):
        unseen = []
        for name in sorted(subfolders, key=lambda name: (Path(folder, name).is_symlink(), name)):
            if not name.startswith(".") and (real := Path(folder, name).resolve()) not in seen:
                seen.add(real)
                unseen.append(name)
        subfolders[:] = unseen
        yield from (Path(folder, name) for name in sorted(names) if not name.startswith("._"))


def open_like(path: Path, mode: str, like: Path) -> IO[bytes]:
    """Compressed if the name of `like` says so."""
    return cast("IO[bytes]", gzip.open(path, mode) if like.suffix.lower() == ".gz" else path.open(mode))


def version_of(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_size, status.st_mtime_ns
