"""Writes a converted file back, atomically and with a backup, and only where it has changed."""

import contextlib
import filecmp
import itertools
import os
import re
import shutil
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from pagemend.converted.files import READ_ERRORS, ConvertedFile, open_like, version_of
from repair.documents.records import STAMP

_STAMPED_TIME = re.compile(rf'({STAMP}"?: ")[^"]*'.encode())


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
                    self._handle = open_like(self._unfinished, "wb", self._file.path)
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
            if version_of(source) != self._file.version:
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
        with open_like(one, "rb", like) as ours, open_like(other, "rb", like) as theirs:
            return all(
                _STAMPED_TIME.sub(rb"\1", mine) == _STAMPED_TIME.sub(rb"\1", yours)
                for mine, yours in itertools.zip_longest(ours, theirs, fillvalue=b"")
            )
    except READ_ERRORS:
        return filecmp.cmp(one, other, shallow=False)
