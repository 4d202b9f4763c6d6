"""Compares what the sources hold with what the ledger knows."""

import hashlib
import itertools
import logging
import os
import uuid
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property

import msgspec

from pagemend.engines.roster import Engines
from pagemend.progress import Progress
from pagemend.workspace import Workspace
from pagemend.workspace.fetching import TRANSFER_THREADS
from pagemend.workspace.ledger.parquet import quoted
from pagemend.workspace.ledger.rows import FileRow, now
from pagemend.workspace.publishing.dolma import shard_name
from pagemend.workspace.scanning.manifests import Manifests
from pagemend.workspace.scanning.naming import Names
from pagemend.workspace.scanning.probing import Probe, may_open_now, probe
from pagemend.workspace.sources import Entry, Listing, list_source
from pagemend.workspace.store import sweep
from pagereader.errors import PagemendError, UsageError

COUNTS = ("new", "changed", "redone", "unchanged", "deleted", "skipped")
FILES_IN_HAND = 256
log = logging.getLogger("pagemend")


class Scan:
    """A source that cannot be scanned goes into `problems` and changes nothing; the others go on."""

    def __init__(self, workspace: Workspace, engines: Engines, progress: Progress) -> None:
        self.counts: Counter[str] = Counter()
        self.problems: list[PagemendError] = []
        self.batches: list[str] = []
        self._workspace = workspace
        self._ledger = workspace.ledger
        self._engines = engines
        self._progress = progress
        self._recipe = workspace.settings.recipe
        self._id, self._time = uuid.uuid4().hex[:12], now()
        self._known: dict[str, dict[str, FileRow]] = {}
        self._seen: set[tuple[str, str]] = set()

    def run(self, sources: Sequence[str]) -> None:
        listings = {source: listing for source in sources if (listing := self._list(source))}
        if not listings:
            return
        with self._workspace.lock("scan"):
            sweep(self._workspace.state / "unfinished")
            manifests = Manifests(self._ledger, self._workspace.settings.batch_pages)
            self.batches = manifests.batches
            for source, listing in listings.items():
                self._workspace.remember_source(source)
                for row in itertools.chain(
                    self._tombstones(source, listing), self._versions(source, listing)
                ):
                    manifests.add(row)
            manifests.commit()

    def announce(self) -> None:
        found = ", ".join(f"{self.counts[name]:,} {name}" for name in COUNTS if self.counts[name])
        log.info("Files: %s.", found.replace("skipped", "skipped (not PDFs or pictures)"))

    def would_change_nothing(self, sources: Sequence[str]) -> bool:
        """A look that reads no file and writes nothing. It leaves its `counts`."""
        for source in sources:
            listing = self._list(source)
            if not listing or any(self._tombstones(source, listing)) or any(self._sort_out(listing)):
                return False
        return True

    def _list(self, source: str) -> Listing | None:
        try:
            listing = list_source(source)
            if listing.entries:
                self.counts["skipped"] += listing.skipped
                return listing
            problem = f"{source} holds no PDFs or pictures ({listing.skipped} other files)"
        except (OSError, UsageError) as error:
            problem = str(error)
        if source in self._workspace.settings.sources:
            self.problems.append(PagemendError(f"{problem}. Nothing of it was removed from the workspace."))
        else:
            self.problems.append(UsageError(problem))
        return None

    def _current(self, root: str) -> dict[str, FileRow]:
        if root not in self._known:
            rows = self._ledger.rows(FileRow, f"SELECT * FROM current_files WHERE source = {quoted(root)}")
            self._known[root] = {row.real_path: row for row in rows}
        return self._known[root]

    def _tombstones(self, source: str, listing: Listing) -> Iterator[FileRow]:
        listed = {entry.path for entry in listing.entries}
        current = self._current(listing.root)
        for path, row in list(current.items()):
            looked_for = listing.whole_root or row.origin == source
            if looked_for and path not in listed and not path.startswith(tuple(listing.unlisted)):
                self.counts["deleted"] += 1
                del current[path]
                yield self._successor(row, state="deleted", pages=0, reason=None)

    def _sort_out(self, listing: Listing) -> tuple[list[Entry], list[FileRow]]:
        """The files to read, and the unchanged ones to publish again."""
        current = self._current(listing.root)
        to_probe, to_redo = [], []
        for entry in listing.entries:
            if (listing.root, entry.path) in self._seen:
                continue
            self._seen.add((listing.root, entry.path))
            row = current.get(entry.path)
            if not row or row.stamp != entry.stamp or (row.reason and may_open_now(row.sha256, row.reason)):
                to_probe.append(entry)
            elif row.state == "present" and (row.recipe != self._recipe or row.file_id in self._lost_outputs):
                to_redo.append(row)
            else:
                self.counts["unchanged"] += 1
        return to_probe, to_redo

    def _versions(self, source: str, listing: Listing) -> Iterator[FileRow]:
        current = self._current(listing.root)
        to_probe, to_redo = self._sort_out(listing)
        self.counts["redone"] += len(to_redo)
        yield from map(self._successor, to_redo)
        probed = self._progress.track(self._probe(listing.root, to_probe), "Scanning", len(to_probe), "files")
        for entry, found in probed:
            row = current.get(entry.path)
            if row and found.reason and self._keeps_its_place(row, entry, found):
                self.counts["unchanged"] += 1
            else:
                self.counts["changed" if row else "new"] += 1
                yield self._version(source, listing.root, entry, found, row)

    @staticmethod
    def _keeps_its_place(row: FileRow, entry: Entry, found: Probe) -> bool:
        """A converted document is not given up because its file is out of reach, or its password is."""
        if row.state == "quarantined":
            return (row.stamp, row.reason) == (entry.stamp, found.reason)
        kept = found.sha256 == row.sha256 or (found.sha256 is None and entry.size in (0, row.size))
        if kept:
            log.warning("%r keeps its earlier conversion, since %s.", row.path, found.reason)
        return kept

    def _probe(self, root: str, entries: list[Entry]) -> Iterator[tuple[Entry, Probe]]:
        threads = ThreadPoolExecutor(TRANSFER_THREADS)
        try:
            for start in range(0, len(entries), FILES_IN_HAND):
                some = entries[start : start + FILES_IN_HAND]
                yield from zip(
                    some, threads.map(lambda entry: probe(root, entry, self._engines), some), strict=True
                )
        finally:
            threads.shutdown(wait=False, cancel_futures=True)

    def _version(
        self, source: str, root: str, entry: Entry, found: Probe, earlier: FileRow | None
    ) -> FileRow:
        path = _shown(entry.path)
        document = hashlib.sha256(os.fsencode(f"{root}\0{entry.path}")).hexdigest()[:24]
        return FileRow(
            batch="",
            file_id=0,
            replaces=earlier.file_id if earlier else None,
            document=document,
            origin=source,
            source=root,
            path=path,
            raw_path=None if path == entry.path else os.fsencode(entry.path),
            stamp=entry.stamp,
            size=max(0, entry.size),
            state="quarantined" if found.reason else "present",
            output=earlier.output if earlier else self._names.claim(path, document),
            recipe=self._recipe,
            scan_id=self._id,
            seen_at=self._time,
            **found._asdict(),
        )

    def _successor(self, row: FileRow, **changes: object) -> FileRow:
        return msgspec.structs.replace(
            row, replaces=row.file_id, recipe=self._recipe, scan_id=self._id, seen_at=self._time, **changes
        )

    @cached_property
    def _names(self) -> Names:
        return Names(row["output"] for row in self._ledger.stream("SELECT output FROM current_files"))

    @cached_property
    def _lost_outputs(self) -> set[int]:
        """Documents whose published files someone has since deleted."""
        published = self._ledger.query(
            """SELECT file_id, batch, output FROM documents
               WHERE output IS NOT NULL AND batch IN (SELECT batch FROM completion_rows)"""
        )
        there = {*self._workspace.store.list("markdown/"), *self._workspace.store.list("dolma/")}
        return {
            row["file_id"]
            for row in published
            if f"markdown/{row['output']}" not in there or shard_name(row["batch"]) not in there
        }


def _shown(path: str) -> str:
    return os.fsencode(path).decode(errors="backslashreplace")
