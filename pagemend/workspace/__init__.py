"""A workspace: outputs, the ledger, and remembered settings, in a folder or under an S3 prefix."""

import hashlib
import os
from pathlib import Path
from typing import Self

import msgspec
import platformdirs
from filelock import FileLock

from pagemend.settings import Settings
from pagemend.workspace.ledger import Ledger
from pagemend.workspace.store import STATE_FOLDER, LocalStore, Store
from pagereader.errors import UsageError

FORMAT = 1
MARKER = "pagemend.json"
OWN_FOLDERS = {STATE_FOLDER, "ledger", "markdown", "dolma", "report", "dataset"}


class _Format(msgspec.Struct):
    format: int


class _Marker(_Format):
    settings: Settings


class Workspace:
    """Nothing is written until settings are saved."""

    def __init__(self, location: str) -> None:
        self.store: Store
        self.state: Path
        """A local folder for Dagster's instance, locks and scratch files."""
        if location.startswith("s3://"):
            from pagemend.workspace.s3 import S3Store  # boto3 is slow to import.

            self.location = location.rstrip("/")
            self.store = S3Store(self.location)
            place = f"{os.environ.get('AWS_ENDPOINT_URL', '')} {self.location}"
            self.state = (
                platformdirs.user_state_path("pagemend") / hashlib.sha256(place.encode()).hexdigest()[:16]
            )
            ledger_folder = self.state
        else:
            ledger_folder = Path(location).expanduser().resolve()
            if "://" in location or ledger_folder.is_file():
                raise UsageError(f"{location} cannot be a workspace: give a folder or an s3:// prefix")
            self.location = str(ledger_folder)
            self.store = LocalStore(ledger_folder)
            self.state = ledger_folder / STATE_FOLDER
        self.ledger = Ledger(self.store, ledger_folder, self.state / "unfinished")
        marker = self.store.read(MARKER)
        self.exists = marker is not None
        self.settings = self._parse(marker) if marker is not None else Settings()

    @classmethod
    def open(cls, location: str) -> Self:
        workspace = cls(location)
        if not workspace.exists:
            raise UsageError(
                f"{location} is not a workspace. `pagemend convert SOURCE --out {location}` makes one."
            )
        return workspace

    def save(self, settings: Settings) -> None:
        if settings != self.settings or not self.exists:
            self.store.write(
                MARKER, msgspec.json.format(msgspec.json.encode(_Marker(FORMAT, settings))) + b"\n"
            )
            self.settings, self.exists = settings, True

    def remember_source(self, source: str) -> None:
        with self.lock("settings"):
            latest = Workspace(self.location).settings  # Another run may have added its own.
            if source not in latest.sources:
                self.save(msgspec.structs.replace(latest, sources=(*latest.sources, source)))

    def lock(self, name: str) -> FileLock:
        """A lock among this machine's processes that dies with its holder."""
        return FileLock(self.state / "locks" / name)

    def _parse(self, marker: bytes) -> Settings:
        try:
            text = marker.decode("utf-8-sig")
            version = msgspec.json.decode(text, type=_Format).format
            if version > FORMAT:
                raise UsageError(
                    f"{self.location} has format {version}, from a newer pagemend. Upgrade to open it."
                )
            return msgspec.json.decode(text, type=_Marker).settings
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            raise UsageError(f"{self.location}/{MARKER} cannot be read: {error}") from error
