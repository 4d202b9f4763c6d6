"""Fewer files for the same rows. Safe beside readers, live writers and other compactions, and under kills.

Packing and erasing replace the catalogue. On a folder, their callers hold the workspace's lock `scan`.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress

import msgspec

from pagemend.workspace.ledger import Ledger, one_of, parts
from pagemend.workspace.ledger.catalogue import Catalogue, Pack
from pagemend.workspace.ledger.files import Snapshot
from pagemend.workspace.ledger.parts import MANIFEST, MIGRATION, Part
from pagemend.workspace.ledger.rows import BULKY, TABLES, WRITE_ORDER, CompletionRow, FileRow, Row

LOOSE_BATCHES = 8  # Each has about ten files, and every query opens some of them.
SMALL_BATCH_BYTES = 4 << 20  # About 400 pages.
PACK_BYTES = 16 << 20  # The last pack is rewritten as it grows, and fetched whole for one batch's rows.


def merge_writers(ledger: Ledger, batch: str) -> None:
    """Makes one file of each writer's files in a table."""
    for table in WRITE_ORDER:
        for written in parts.by_writer(
            parts.parse(ledger.files.store.list(f"ledger/{table.table}/{batch}."))
        ):
            with suppress(FileNotFoundError):  # Another compaction came first.
                _merge(ledger, table, written)
    if mirror := ledger.files.mirror:  # A machine that works through a large corpus must not keep its text.
        for name in [name for table in BULKY for name in mirror.list(f"ledger/{table}/")]:
            mirror.delete(name)


def _merge(ledger: Ledger, table: type[Row], written: list[Part]) -> None:
    live = parts.live(written)
    merged = live[0]._replace(first=0, last=live[-1].last)
    if parts.has_gap(live):
        return
    if len(live) > 1:
        ledger.rewrite(table, [part.name for part in live], merged.name)
    for part in written:
        if part != merged:
            ledger.files.remove(part.name)


def pack_batches(ledger: Ledger) -> None:
    """Moves small completed batches into files that they share, once there are enough of them."""
    files = ledger.files
    if len(parts.parse(files.store.list(f"ledger/{CompletionRow.table}/"))) <= LOOSE_BATCHES:
        return
    snapshot = files.snapshot(TABLES)
    catalogue, sizes = snapshot.catalogue, dict(files.store.sizes("ledger/"))
    packs, small = list(catalogue.packs), list(_small_batches(snapshot, sizes))
    if len(small) >= LOOSE_BATCHES:
        with suppress(FileNotFoundError):  # Another machine came first.
            while small:
                base = packs.pop() if packs and packs[-1].bytes < PACK_BYTES else Pack({}, {}, 0)
                taken, size = list[Part](), base.bytes
                while small and size < PACK_BYTES:
                    size += sum(sizes[part.name] for part in small[-1])
                    taken += small.pop()
                packs.append(_extended(ledger, catalogue, base, taken, size))
            files.commit(catalogue, packs)
    _tidy(ledger)


def _small_batches(snapshot: Snapshot, sizes: dict[str, int]) -> Iterator[list[Part]]:
    """The parts of each that nothing will add to, newest first.

    The newest batch stays loose, so that a lost catalogue shows as a gap before it.
    """
    finished, by_batch = snapshot.finished(), defaultdict(list)
    completed = {batch for batch, _ in finished} - {max(snapshot.batches(FileRow.table), key=int, default="")}
    for part in parts.live(part for loose in snapshot.loose.values() for part in loose):
        is_final = part.writer in (MANIFEST, MIGRATION) or (part.batch, part.writer) in finished
        if is_final and part.batch in completed:
            by_batch[part.batch].append(part)
    for _, own in sorted(by_batch.items(), reverse=True):
        is_small = sum(sizes.get(part.name, SMALL_BATCH_BYTES) for part in own) < SMALL_BATCH_BYTES
        if is_small and not any(map(parts.has_gap, parts.by_writer(own))):
            yield own


def _extended(ledger: Ledger, catalogue: Catalogue, base: Pack, taken: Sequence[Part], size: int) -> Pack:
    writers, files = dict(base.writers), dict(base.files)
    for batch, writer in sorted({(part.batch, part.writer) for part in taken}):
        writers[batch] = [*writers.get(batch, ()), writer]
    for table in sorted({part.table for part in taken}):
        names = [base.files[table]] if table in base.files else []
        files[table] = catalogue.next_file(table)
        ledger.rewrite(
            TABLES[table], names + [part.name for part in taken if part.table == table], files[table]
        )
    return Pack(writers, files, size)


def _tidy(ledger: Ledger) -> None:
    """Deletes the dead files, in the mirror too. A kill leaves the rest for the next time."""
    files, catalogue = ledger.files, ledger.files.catalogue()

    def dead(among: Collection[str]) -> list[str]:
        # Completions go last, since it is their number that brings a later scan here.
        covered = sorted(
            filter(catalogue.covers, parts.parse(among)), key=lambda part: part.table == CompletionRow.table
        )
        return [*catalogue.outdated(among), *(part.name for part in covered)]

    for name in dead(list(files.store.list("ledger/"))):
        files.remove(name)
    if files.mirror:
        for name in dead(list(files.mirror.list("ledger/"))):
            files.mirror.delete(name)


def delete_loose(ledger: Ledger, table: type[Row], batch: str, condition: str) -> None:
    """Each writer's files give way to one that claims to merge them. No run may write to the batch."""
    for written in parts.by_writer(ledger.files.snapshot([table.table], [batch]).loose[table.table]):
        live = parts.live(written)
        merged = live[0]._replace(first=0, last=live[-1].last + 1)
        ledger.rewrite(table, [part.name for part in live], merged.name, condition, [batch])
        for part in written:
            ledger.files.remove(part.name)


def delete_packed(ledger: Ledger, table: type[Row], batches: Collection[str], condition: str) -> None:
    """Follows `delete_loose`. Its new generation turns away any pack that was made of the earlier files."""
    condition, is_done = f"({condition}) AND {one_of('batch', batches)}", False
    while not is_done:
        catalogue = ledger.files.catalogue()
        packs, touched = list(catalogue.packs), catalogue.files(table.table, batches)
        for place, pack in enumerate(packs):
            if (old := pack.files.get(table.table)) and old in touched:
                ledger.rewrite(table, [old], new := catalogue.next_file(table.table), condition, batches)
                packs[place] = msgspec.structs.replace(pack, files=pack.files | {table.table: new})
        is_done = ledger.files.commit(catalogue, packs)
    _tidy(ledger)
