"""Compares what the sources hold with what the ledger knows."""

import hashlib
import itertools
import logging
import os
import shlex
import uuid
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from functools import cached_property
from typing import Any

import msgspec

from pagemend.engines.roster import Engines
from pagemend.progress import Progress
from pagemend.wording import counted
from pagemend.workspace import Workspace
from pagemend.workspace.fetching import TRANSFER_THREADS
from pagemend.workspace.ledger.compaction import pack_batches
from pagemend.workspace.ledger.rows import FileRow, now
from pagemend.workspace.recipe import Recipe
from pagemend.workspace.scanning.forecast import pages_to_send
from pagemend.workspace.scanning.known import KnownFiles, vanished
from pagemend.workspace.scanning.manifests import Manifests
from pagemend.workspace.scanning.naming import Names
from pagemend.workspace.scanning.outputs import damaged_outputs
from pagemend.workspace.scanning.probing import FileProbe, may_open_now, probe
from pagemend.workspace.sources import Entry, Listing, is_scanned, list_source
from pagemend.workspace.store import sweep
from pagereader.errors import PagemendError, UsageError

COUNTS = ("new", "changed", "redone", "unchanged", "deleted", "skipped")
FILES_IN_HAND = 256
FEW_DELETIONS, USUAL_DELETIONS = 5, 0.2
"""A refresh that deletes this many files of a source, and over this share, looks like a lost mount."""
log = logging.getLogger("pagemend")


class DamagedUpdateError(PagemendError):
    """A file's new version cannot be read, and its last conversion stands."""

    exit_status = 3


class Scan:
    """A source that cannot be scanned goes into `problems` and changes nothing; the others go on."""

    def __init__(self, workspace: Workspace, engines: Engines, progress: Progress) -> None:
        self.counts: Counter[str] = Counter()
        self.problems: list[PagemendError] = []
        self.batches: list[str] = []
        self._workspace, self._ledger = workspace, workspace.ledger
        self._engines, self._progress = engines, progress
        self._recipe = str(Recipe.of(workspace.settings))
        self._id, self._time = uuid.uuid4().hex[:12], now()
        self._known = KnownFiles(self._ledger)
        self._compared: set[str] = set()
        self._freed: set[str] = set()
        self._unreachable: dict[str, PagemendError] = {}

    def run(self, sources: Sequence[str], confirmed: bool = False) -> None:
        """Unless `confirmed`, a source that has lost a large share of its files is left as it is."""
        self._ledger.check_whole()
        listings = {source: listing for source in sources if (listing := self._list(source, sources))}
        with self._workspace.lock("scan") if listings else nullcontext():
            sweep(self._workspace.state / "unfinished")
            if listings:
                pack_batches(self._ledger)
            manifests = Manifests(self._ledger, self._workspace.settings.batch_pages)
            self.batches = manifests.batches
            new = [entry for listing in listings.values() for entry in self._known.new_in(listing)]
            moved = dict(self._known.moved(set(self._workspace.settings.sources) - listings.keys(), new))
            gone = {row.file_id: row for rows in moved.values() for row in rows}
            for source, listing in list(listings.items()):
                missing = self._known.missing_from(source, listing)
                missing = [row for row in missing if row.file_id not in gone]
                total = len(missing) + len(listing.entries)
                if confirmed or self._may_delete(source, vanished(missing, new), total):
                    gone |= {row.file_id: row for row in missing}
                else:
                    del listings[source]
            self._remember(listings, ())
            versions = (self._versions(source, listing) for source, listing in listings.items())
            for row in itertools.chain(map(self._tombstone, gone.values()), *versions):
                manifests.add(row)
            manifests.commit()
            self._remember((), moved)
        self.problems[:0] = [problem for source, problem in self._unreachable.items() if source not in moved]

    def announce(self) -> None:
        found = ", ".join(f"{self.counts[name]:,} {name}" for name in COUNTS if self.counts[name])
        log.info("Files: %s.", found.replace("skipped", "skipped (not PDFs or pictures)"))

    def would_change_nothing(self, sources: Sequence[str]) -> bool:
        """A look that reads no source file and writes nothing. It leaves its `counts`."""
        self._ledger.check_whole()
        for source in sources:
            listing = self._list(source, sources)
            if not listing or self._known.missing_from(source, listing) or any(self._compare(listing)):
                return False
        return True

    def _list(self, source: str, named: Sequence[str]) -> Listing | None:
        settings = self._workspace.settings
        try:
            listing = list_source(source)
            if listing.entries:
                self.counts["skipped"] += listing.skipped
                wanted = (*settings.sources, *named)
                forgotten = [place for place in settings.forgotten if place not in named]
                if forgotten:
                    listing.entries = [
                        each
                        for each in listing.entries
                        if is_scanned(listing.full(each.path), wanted, forgotten) is not False
                    ]
                return listing
            problem = f"{source} holds no PDFs or pictures ({listing.skipped} other files)"
        except (OSError, UsageError) as error:
            problem = str(error)
        remedy = shlex.join(["pagemend", "forget", self._workspace.location, source])
        known = PagemendError(f"{problem}. Nothing of it was removed from the workspace; `{remedy}` would.")
        self._unreachable[source] = known if source in settings.sources else UsageError(problem)
        return None

    def _may_delete(self, source: str, lost: list[FileRow], total: int) -> bool:
        if len(lost) < FEW_DELETIONS or len(lost) <= USUAL_DELETIONS * total:
            return True
        remedy = shlex.join(
            ["pagemend", "convert", source, "--out", self._workspace.location, "--confirm-deletions"]
        )
        self.problems.append(
            PagemendError(
                f"{len(lost):,} of the {total:,} files of {source} are gone, such as {lost[0].path!r}. "
                "Is a disk not mounted? That source was left as it is. "
                f"If the files should go, run `{remedy}`."
            )
        )
        return False

    def _remember(self, added: Collection[str], moved: Collection[str]) -> None:
        """A source that lies in another is found through that one."""
        if not added and not moved:
            return
        with self._workspace.changing_settings() as settings:
            forgotten = tuple(place for place in settings.forgotten if place not in added)
            every = dict.fromkeys(source for source in (*settings.sources, *added) if source not in moved)
            sources = tuple(each for each in every if not is_scanned(each, every.keys() - {each}, forgotten))
            self._workspace.save(msgspec.structs.replace(settings, sources=sources, forgotten=forgotten))
        for source in moved:
            log.info("%s has moved, and its documents with it.", source)

    def _tombstone(self, row: FileRow) -> FileRow:
        self.counts["deleted"] += 1
        self._known.drop(row)
        self._freed.add(row.output)
        return row.successor(self._id, self._time, recipe=self._recipe, state="deleted", pages=0, reason=None)

    def _compare(self, listing: Listing) -> tuple[list[Entry], list[FileRow]]:
        """The files to read, and the unchanged ones to publish again."""
        to_probe, to_redo = [], []
        for entry in listing.entries:
            if (path := listing.full(entry.path)) in self._compared:
                continue
            self._compared.add(path)
            row = self._known.at(listing, entry)
            if not row or row.stamp != entry.stamp or (row.reason and may_open_now(row.sha256, row.reason)):
                to_probe.append(entry)
            elif row.state == "present" and (row.recipe != self._recipe or row.file_id in self._damaged):
                to_redo.append(row)
            else:
                self.counts["unchanged"] += 1
        return to_probe, to_redo

    def _versions(self, source: str, listing: Listing) -> Iterator[FileRow]:
        to_probe, to_redo = self._compare(listing)
        self.counts["redone"] += len(to_redo)
        self._explain([row for row in to_redo if row.recipe != self._recipe])
        for redone in to_redo:
            if cut_copy := self._damaged.get(redone.file_id):
                self._workspace.store.delete(cut_copy)
            yield redone.successor(self._id, self._time, recipe=self._recipe)
        probed = self._progress.track(self._probe(listing.root, to_probe), "Scanning", len(to_probe), "files")
        for entry, found in probed:
            row = self._known.at(listing, entry)
            if row and self._keeps_its_place(row, entry, found):
                self.counts["unchanged"] += 1
            else:
                self.counts["changed" if row else "new"] += 1
                yield self._version(source, listing.root, entry, found, row)

    def _explain(self, outdated: list[FileRow]) -> None:
        choices = Recipe.parse(self._recipe)[:2]
        changed = [row.file_id for row in outdated if Recipe.parse(row.recipe)[:2] != choices]
        if upgraded := len(outdated) - len(changed):
            log.info("This release reads and audits %s again, with no VLM call.", counted(upgraded, "file"))
        if pages := pages_to_send(self._ledger, self._engines, changed):
            log.warning("The changed settings send up to %s to the VLM.", counted(pages, "converted page"))

    def _keeps_its_place(self, row: FileRow, entry: Entry, found: FileProbe) -> bool:
        """A converted document is not given up for a version that is out of reach, locked or half copied."""
        if row.state == "quarantined":
            return bool(found.reason) and (row.stamp, row.reason) == (entry.stamp, found.reason)
        is_cut_short = found.lacks_end and found.sha256 != row.sha256 and entry.size < row.size
        if not (reason := found.reason or ("its new version is cut short" if is_cut_short else None)):
            return False
        notice = f"{row.path!r} keeps its earlier conversion, since {reason}."
        if found.sha256 == row.sha256 or (found.sha256 is None and entry.size in (0, row.size)):
            log.warning("%s", notice)
        else:
            self.problems.append(DamagedUpdateError(notice))
        return True

    def _probe(self, root: str, entries: list[Entry]) -> Iterator[tuple[Entry, FileProbe]]:
        threads = ThreadPoolExecutor(TRANSFER_THREADS)
        try:
            for start in range(0, len(entries), FILES_IN_HAND):
                some = entries[start : start + FILES_IN_HAND]
                yield from threads.map(lambda entry: (entry, probe(root, entry, self._engines)), some)
        finally:
            threads.shutdown(wait=False, cancel_futures=True)

    def _version(
        self, source: str, root: str, entry: Entry, found: FileProbe, earlier: FileRow | None
    ) -> FileRow:
        version: dict[str, Any] = {"stamp": entry.stamp, "size": max(0, entry.size), "recipe": self._recipe}
        version |= {"sha256": found.sha256, "pages": found.pages, "kind": found.kind, "reason": found.reason}
        version["state"] = "quarantined" if found.reason else "present"
        if earlier:
            return earlier.successor(self._id, self._time, **version)
        path = os.fsencode(entry.path).decode(errors="backslashreplace")
        document = hashlib.sha256(os.fsencode(f"{root}\0{entry.path}")).hexdigest()[:24]
        return FileRow(
            batch="",
            file_id=0,
            replaces=None,
            document=document,
            origin=source,
            source=root,
            path=path,
            raw_path=None if path == entry.path else os.fsencode(entry.path),
            output=self._names.claim(path, document),
            scan_id=self._id,
            seen_at=self._time,
            **version,
        )

    @cached_property
    def _names(self) -> Names:
        return Names(
            {row["output"] for row in self._ledger.stream("SELECT output FROM current_files")} - self._freed
        )

    @cached_property
    def _damaged(self) -> dict[int, str | None]:
        return damaged_outputs(self._workspace)
