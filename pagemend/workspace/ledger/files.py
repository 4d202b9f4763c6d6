"""The ledger's files in their store: which of them count, and local copies of them for DuckDB."""

import uuid
from collections.abc import Collection, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import msgspec

from pagemend.workspace.ledger import parts
from pagemend.workspace.ledger.catalogue import FOLDER, Catalogue, Pack, catalogue_name, generation_of
from pagemend.workspace.ledger.parts import Part
from pagemend.workspace.ledger.rows import WRITE_ORDER, CompletionRow, FileRow
from pagemend.workspace.store import LocalStore, Store
from pagereader.errors import PagemendError

DOWNLOAD_THREADS = 8
NEVER_MERGED = (FileRow.table, CompletionRow.table)  # A writer has one file in each.


class DamagedLedgerError(PagemendError):
    def __init__(self, damage: str) -> None:
        super().__init__(
            f"the ledger is damaged: {damage}. Restore it from a backup, or convert into a new workspace."
        )


class Snapshot(NamedTuple):
    catalogue: Catalogue
    loose: dict[str, set[Part]]
    """By table: the parts that no pack holds."""

    def batches(self, table: str) -> set[str]:
        """Every packed batch counts."""
        return {part.batch for part in self.loose[table]} | self.catalogue.writers.keys()

    def finished(self) -> set[tuple[str, str]]:
        """The batch and name of each loose writer that has written its last row."""
        return {(part.batch, part.writer) for part in self.loose[CompletionRow.table]}


class Files:
    """`local` holds the files that DuckDB reads: the store's own folder, or a mirror of a remote store."""

    def __init__(self, store: Store, local: Path, scratch: Path) -> None:
        self.store = store
        self.mirror = None if isinstance(store, LocalStore) else LocalStore(local)
        self._local = local
        self._scratch = scratch
        self._catalogue = Catalogue()

    def snapshot(self, tables: Collection[str], batches: Collection[str] | None = None) -> Snapshot:
        """Whatever was durable before the call is in it once. Raises if a pack is missing."""
        while True:
            before = self._catalogue
            # Last table first, so that what a row refers to is seen too.
            order = [table.table for table in reversed(WRITE_ORDER) if table.table in tables]
            listed = {table: self._list(table, batches) for table in order}
            if self.catalogue().generation == before.generation:
                break
        loose = {}
        for table, names in listed.items():
            if batches is None and (missing := set(before.files(table)) - names):
                raise DamagedLedgerError(f"{min(missing)} is missing")
            loose[table] = {
                part
                for part in parts.parse(names)
                if not before.covers(part) and (batches is None or part.batch in batches)
            }
        return Snapshot(before, loose)

    def _list(self, table: str, batches: Collection[str] | None) -> set[str]:
        prefix = f"ledger/{table}/" + (f"{next(iter(batches))}." if batches and len(batches) == 1 else "")
        # One listing can pass a merged file's place before it exists, and its parts after they are gone.
        return {name for _ in range(1 if table in NEVER_MERGED else 2) for name in self.store.list(prefix)}

    def catalogue(self) -> Catalogue:
        known = self._catalogue
        while (latest := max(map(generation_of, self.store.list(FOLDER)), default=0)) != known.generation:
            if (content := self.store.read(catalogue_name(latest)) if latest else b"{}") is not None:
                try:
                    known = self._catalogue = msgspec.json.decode(content, type=Catalogue)
                except msgspec.DecodeError as error:
                    raise DamagedLedgerError(f"{catalogue_name(latest)} cannot be read") from error
                break
        return known

    def commit(self, earlier: Catalogue, packs: list[Pack]) -> bool:
        """False if another process has changed the catalogue since."""
        generation = earlier.generation + 1
        with self.scratch_file() as file:
            file.write_bytes(msgspec.json.encode(Catalogue(generation, packs)))
            # A generation's name is free again once it is outdated.
            return (
                self.store.create(catalogue_name(generation), file)
                and self.catalogue().generation == generation
            )

    def fetch(self, names: Sequence[str]) -> list[Path]:
        files = [self._local / name for name in names]
        if self.mirror and (absent := [name for name in names if not (self._local / name).exists()]):
            with ThreadPoolExecutor(DOWNLOAD_THREADS) as threads:
                list(threads.map(self._download, absent))
        return files

    def _download(self, name: str) -> None:
        if self.mirror and (content := self.store.read(name)) is not None:
            self.mirror.write(name, content)

    def remove(self, name: str) -> None:
        self.store.delete(name)
        (self._local / name).unlink(missing_ok=True)

    @contextmanager
    def scratch_file(self) -> Iterator[Path]:
        self._scratch.mkdir(parents=True, exist_ok=True)
        file = self._scratch / f"{uuid.uuid4().hex}.parquet"
        try:
            yield file
        finally:
            file.unlink(missing_ok=True)
