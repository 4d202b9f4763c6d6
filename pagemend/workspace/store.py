"""Named blobs in a folder or under an S3 prefix. Every write is atomic."""

import errno
import os
import shutil
import time
import uuid
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Protocol

STATE_FOLDER = ".pagemend"
ABANDONED_AFTER_SECONDS = 3600  # No single write takes this long, so its writer is dead.


class Store(Protocol):
    def read(self, name: str) -> bytes | None:
        """None if there is no such blob."""

    def write(self, name: str, content: bytes) -> None: ...

    def move_in(self, name: str, file: Path) -> None:
        """Stores a local file, which is gone afterwards."""

    def create(self, name: str, file: Path) -> bool:
        """Like `move_in`, but changes nothing and gives False if the name is taken."""

    def list(self, prefix: str) -> Iterator[str]:
        """Every name that starts with the prefix."""

    def sizes(self, prefix: str) -> Iterator[tuple[str, int]]:
        """The same, each with its size."""

    def delete(self, name: str) -> None: ...


class LocalStore:
    def __init__(self, root: Path) -> None:
        self.root = root
        self._unfinished = root / STATE_FOLDER / "unfinished"

    def read(self, name: str) -> bytes | None:
        try:
            return (self.root / name).read_bytes()
        except FileNotFoundError:
            return None

    def write(self, name: str, content: bytes) -> None:
        self._unfinished.mkdir(parents=True, exist_ok=True)
        file = self._unfinished / uuid.uuid4().hex
        try:
            file.write_bytes(content)
            self.move_in(name, file)
        except BaseException:
            file.unlink(missing_ok=True)
            raise

    def move_in(self, name: str, file: Path) -> None:
        with file.open("rb") as handle:
            os.fsync(handle.fileno())
        target = self.root / name
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            file.replace(target)
        except OSError as error:
            if error.errno != errno.EXDEV:
                raise
            beside = target.with_name(f".pagemend-{uuid.uuid4().hex}")  # The target is on another disk.
            try:
                shutil.copyfile(file, beside)
                self.move_in(name, beside)
            finally:
                beside.unlink(missing_ok=True)
            file.unlink()

    def create(self, name: str, file: Path) -> bool:
        """Callers hold a workspace lock, which every process that shares the folder sees."""
        if (self.root / name).exists():
            return False
        self.move_in(name, file)
        return True

    def list(self, prefix: str) -> Iterator[str]:
        skip = len(str(self.root / "_")) - 1
        for folder, _, files in os.walk(self.root / prefix.rpartition("/")[0]):
            stem = f"{folder}/"[skip:]
            yield from (stem + file for file in files if (stem + file).startswith(prefix))

    def sizes(self, prefix: str) -> Iterator[tuple[str, int]]:
        for name in self.list(prefix):
            with suppress(FileNotFoundError):
                yield name, os.stat(f"{self.root}/{name}").st_size  # noqa: PTH116 - a `Path` doubles the time.

    def delete(self, name: str) -> None:
        (self.root / name).unlink(missing_ok=True)


def sweep(folder: Path) -> None:
    """Removes what killed processes left in a scratch folder."""
    for entry in folder.glob("*"):
        with suppress(OSError):
            if entry.is_file() and entry.stat().st_mtime < time.time() - ABANDONED_AFTER_SECONDS:
                entry.unlink()
