"""A workspace: outputs, the ledger, and remembered settings, in a folder or under an S3 prefix."""

import hashlib
import itertools
import os
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import duckdb
import msgspec
import platformdirs
from filelock import FileLock

from pagemend.settings import Settings
from pagemend.workspace.ledger import Ledger
from pagemend.workspace.ledger.rows import FULL_PATH
from pagemend.workspace.store import STATE_FOLDER, LocalStore, Store
from pagereader.errors import UsageError

if TYPE_CHECKING:
    from pagemend.document import Document

FORMAT = 2
MARKER = "pagemend.json"
OWN_FOLDERS = {STATE_FOLDER, "ledger", "markdown", "dolma", "report", "dataset"}


class _Format(msgspec.Struct):
    format: int


class _Marker(_Format):
    settings: Settings
    id: str = ""
    """Tells it from an earlier workspace in the same place."""


class Workspace:
    """Nothing is written until settings are saved."""

    def __init__(self, location: str | os.PathLike[str]) -> None:
        location = os.fspath(location)
        self.store: Store
        if on_s3 := location.startswith("s3://"):
            from pagemend.workspace.s3 import S3Store  # boto3 is slow to import.

            self.location = location.rstrip("/")
            self.store = S3Store(self.location)
        else:
            self.location = str(Path(location).expanduser().resolve())
            if "://" in location or Path(self.location).is_file():
                raise UsageError(f"{location} cannot be a workspace: give a folder or an s3:// prefix")
            self.store = LocalStore(Path(self.location))
        marker = self.store.read(MARKER)
        stored = self._parse(marker) if marker is not None else _Marker(FORMAT, Settings(), uuid.uuid4().hex)
        self.exists, self.settings, self._id = marker is not None, stored.settings, stored.id
        place = hashlib.sha256(f"{os.environ.get('AWS_ENDPOINT_URL', '')} {self.location}{self._id}".encode())
        self.state = (
            platformdirs.user_state_path("pagemend") / place.hexdigest()[:16]
            if on_s3
            else Path(self.location, STATE_FOLDER)
        )
        """A local folder for Dagster's instance, locks, scratch files and the mirror of a remote ledger."""
        self.ledger = Ledger(
            self.store, self.state if on_s3 else Path(self.location), self.state / "unfinished"
        )
        if stored.format < FORMAT:
            from pagemend.workspace.migration import migrate

            migrate(self.ledger, self.settings)
            self._write_marker(self.settings)

    @classmethod
    def open(cls, location: str) -> Self:
        workspace = cls(location)
        workspace._require()
        return workspace

    def sql(self, query: str, parameters: Sequence[object] = ()) -> list[dict[str, Any]]:
        """The rows of a DuckDB query over the ledger's views. `?` stands for a parameter."""
        self._require()
        try:
            return self.ledger.query(query, parameters)
        except duckdb.Error as error:
            raise UsageError(str(error)) from error

    def document(self, path: str | os.PathLike[str]) -> "Document":
        """A published document, by its path under its source or by its full path."""
        sql = f"SELECT * FROM documents WHERE $1 IN (path, {FULL_PATH})"
        found = self.sql(sql, [os.fspath(path)])
        if len(found) != 1:
            raise UsageError(
                f"{self.location} has {len(found) or 'no'} documents named {path}: give a full path"
            )
        if not found[0]["output"]:
            raise UsageError(
                f"{path} is {found[0]['status']}: {found[0]['reason'] or 'it is not converted yet'}"
            )
        return next(self._published(found))[2]

    def documents(self) -> Iterator[tuple[str, str, "Document"]]:
        """The source, path and content of every published document, with one batch in memory at a time."""
        return self._published(
            self.sql(
                "SELECT source, path, batch, file_id FROM documents WHERE output IS NOT NULL ORDER BY file_id"
            )
        )

    def _published(self, rows: list[dict[str, Any]]) -> Iterator[tuple[str, str, "Document"]]:
        from pagemend.document import Document
        from pagemend.workspace.results import load_pages

        for _, group in itertools.groupby(rows, lambda row: row["batch"]):
            by_id = {row["file_id"]: row for row in group}
            for file_id, pages in load_pages(self.ledger, by_id).items():
                yield by_id[file_id]["source"], by_id[file_id]["path"], Document.of(pages)

    def _require(self) -> None:
        if not self.exists:
            place = self.location
            raise UsageError(
                f"{place} is not a workspace. `pagemend convert SOURCE --out {place}` makes one."
            )

    def _write_marker(self, settings: Settings) -> None:
        self.store.write(
            MARKER, msgspec.json.format(msgspec.json.encode(_Marker(FORMAT, settings, self._id))) + b"\n"
        )

    def save(self, settings: Settings) -> None:
        if settings != self.settings or not self.exists:
            self._write_marker(settings)
            self.settings, self.exists = settings, True

    @contextmanager
    def changing_settings(self) -> Iterator[Settings]:
        """The settings as they are now: another run may have changed them."""
        with self.lock("settings"):
            yield Workspace(self.location).settings

    def lock(self, name: str) -> FileLock:
        """A lock among this machine's processes that dies with its holder."""
        return FileLock(self.state / "locks" / name, thread_local=False)

    def _parse(self, marker: bytes) -> _Marker:
        try:
            text = marker.decode("utf-8-sig")
            version = msgspec.json.decode(text, type=_Format).format
            if version > FORMAT:
                raise UsageError(
                    f"{self.location} has format {version}, from a newer pagemend. Upgrade to open it."
                )
            if version < FORMAT:
                from pagemend.workspace.migration import migrated_marker

                return msgspec.convert(migrated_marker(msgspec.json.decode(text)), _Marker)
            return msgspec.json.decode(text, type=_Marker)
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            raise UsageError(f"{self.location}/{MARKER} cannot be read: {error}") from error
