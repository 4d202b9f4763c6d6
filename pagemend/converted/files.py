"""Reads converted files a document at a time, and writes them back without losing anything."""

import contextlib
import filecmp
import gzip
import itertools
import logging
import os
import re
import shutil
import uuid
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO, NamedTuple, cast

from pagereader.errors import UsageError
from repair.documents.records import STAMP

MARKDOWN = (".md", ".mmd", ".qmd", ".markdown")
DOLMA = (".jsonl", ".jsonl.gz")
READ_ERRORS = (OSError, EOFError, zlib.error)
MAX_BYTES = 32_000_000
"""Of one document: about 10,000 pages. Checking it takes thirty times as much memory."""
TOO_LARGE = f"it is larger than {MAX_BYTES // 1_000_000} MB, the limit for one document"
_STAMPED_TIME = re.compile(rf'({STAMP}"?: ")[^"]*'.encode())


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
        with _open(self.path, "rb", self.path) as handle:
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
        ConvertedFile(path, path.relative_to(root), _version(path))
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


class Rewriter:
    """Writes a file's new content under `out`, or over the file itself. A failure is kept in `trouble`."""

    def __init__(self, file: ConvertedFile, out: Path | None) -> None:
        self.trouble: str | None = None
        self._file, self._copies = file, out is not None
        self._target = Path(os.path.realpath(out / file.relative if out else file.path))
        self._unfinished = self._target.with_name(f".pagemend-{uuid.uuid4().hex}")
        self._handle: IO[bytes] | None = None
        self._unchanged = 0

    def add(self, old: bytes, new: bytes) -> None:
        """The next chunk. Nothing is written until one differs, as most files need no mending."""
        if self._handle is None and old == new:
            self._unchanged += 1
        elif not self.trouble:
            with self._noting_trouble():
                if self._handle is None:
                    self._create()
                    self._handle = _open(self._unfinished, "wb", self._file.path)
                    self._handle.writelines(itertools.islice(self._file.chunks(), self._unchanged))
                self._handle.write(new)

    def finish(self) -> None:
        if self.trouble or not (self._handle or self._copies):
            return
        source, target = self._file.path, self._target
        with self._noting_trouble():
            if self._handle:
                self._handle.close()
            else:
                self._create()
                shutil.copyfile(source, self._unfinished)
            if _version(source) != self._file.version:
                self.trouble = "it changed during the repair"
            elif self._copies and target.exists() and target.samefile(source):
                self.trouble = "its place under --out is a link to itself"
            elif not (
                self._copies and target.exists() and _same_but_for_time(self._unfinished, target, source)
            ):
                self._unfinished.chmod(source.stat().st_mode & 0o777 | 0o200 * self._copies)
                _replace(self._unfinished, target)

    def discard(self) -> None:
        """Drops what `finish` has not put in place."""
        with contextlib.suppress(OSError):
            if self._handle:
                self._handle.close()
        with contextlib.suppress(OSError):
            self._unfinished.unlink()
        self._handle = None

    def _create(self) -> None:
        self._target.parent.mkdir(parents=True, exist_ok=True)
        self._unfinished.touch(0o600)

    @contextlib.contextmanager
    def _noting_trouble(self) -> Iterator[None]:
        try:
            yield
        except READ_ERRORS as error:
            self.trouble = getattr(error, "strerror", None) or str(error)


def _replace(unfinished: Path, target: Path) -> None:
    """What is replaced is kept as `NAME.bak`, or `NAME.bak2` and so on: a backup is never overwritten."""
    _flush(unfinished)
    if target.exists():
        names = (f"{target.name}.bak{number if number > 1 else ''}" for number in itertools.count(1))
        backup = next(path for path in map(target.with_name, names) if not os.path.lexists(path))
        copy = unfinished.with_suffix(".bak")
        try:
            shutil.copy2(target, copy)
            _flush(copy)
            copy.replace(backup)
        finally:
            copy.unlink(missing_ok=True)
    unfinished.replace(target)


def _flush(path: Path) -> None:
    with path.open("rb") as handle:
        os.fsync(handle.fileno())


def _same_but_for_time(one: Path, other: Path, like: Path) -> bool:
    try:
        with _open(one, "rb", like) as ours, _open(other, "rb", like) as theirs:
            return all(
                _STAMPED_TIME.sub(rb"\1", mine) == _STAMPED_TIME.sub(rb"\1", yours)
                for mine, yours in itertools.zip_longest(ours, theirs, fillvalue=b"")
            )
    except READ_ERRORS:
        return filecmp.cmp(one, other, shallow=False)


def _open(path: Path, mode: str, like: Path) -> IO[bytes]:
    """Compressed if the name of `like` says so."""
    return cast("IO[bytes]", gzip.open(path, mode) if like.suffix.lower() == ".gz" else path.open(mode))


def _version(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_size, status.st_mtime_ns
