import itertools
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from pagemend.workspace import Workspace, ledger
from pagemend.workspace.ledger import DamagedLedgerError, compaction, parquet
from pagemend.workspace.ledger.compaction import delete_loose, delete_packed, pack_batches
from pagemend.workspace.ledger.rows import AliasRow, CompletionRow, FileRow, batch_name, now
from pagemend.workspace.ledger.writer import Writer
from pagemend.workspace.store import LocalStore


@pytest.fixture(autouse=True)
def small_packs(monkeypatch):
    monkeypatch.setattr(compaction, "LOOSE_BATCHES", 2)
    monkeypatch.setattr(compaction, "PACK_BYTES", 12_000)


@pytest.fixture
def workspace(tmp_path):
    workspace = Workspace(tmp_path / "w")
    for number in range(1, 4):
        add_batch(workspace, number)
    return workspace


def manifest(number):
    fields = dict.fromkeys(parquet.columns(FileRow)) | {"batch": batch_name(number), "file_id": number}
    return [FileRow(**fields)]


def write(writer, name, completes=True):
    writer.add(AliasRow(batch=writer.batch, alias=name, name=name))
    if completes:
        writer.add(CompletionRow(batch=writer.batch, failed_pages=0, completed_at=now()))
    writer.flush()


def add_batch(workspace, number):
    assert workspace.ledger.add_manifest(manifest(number))
    write(Writer(workspace.ledger, batch_name(number)), str(number))


def names(workspace, batches=None):
    rows = workspace.ledger.stream("SELECT name FROM alias_rows ORDER BY name", batches=batches)
    return [row["name"] for row in rows]


def test_writers_that_are_at_work_or_come_later_lose_nothing(workspace):
    slow = Writer(workspace.ledger, "000001")
    write(slow, "1 slow", completes=False)
    pack_batches(workspace.ledger)
    write(slow, "1 slow, later")
    assert names(workspace, ["000001"]) == ["1", "1 slow", "1 slow, later"]
    add_batch(workspace, 4)
    pack_batches(workspace.ledger)
    assert names(workspace) == ["1", "1 slow", "1 slow, later", "2", "3", "4"]
    assert names(workspace, ["000002", "000004"]) == ["2", "4"]
    assert len(list(workspace.store.list("ledger/alias_rows/0"))) == 1
    assert workspace.ledger.batch_names() == sorted(workspace.ledger.completed_batches())
    assert not workspace.ledger.add_manifest(manifest(2))  # As a scan that was held up would.
    assert len(workspace.ledger.query("FROM file_rows")) == 4


def test_packing_can_be_cut_off_at_any_change(workspace, tmp_path, monkeypatch):
    for last in itertools.count():
        copy, count = Workspace(shutil.copytree(workspace.location, tmp_path / str(last))), itertools.count()

        def cutting(change, count=count, last=last):
            return lambda *arguments: 1 / (next(count) != last) and change(*arguments)

        with monkeypatch.context() as patch:
            for name in ("move_in", "delete"):
                patch.setattr(LocalStore, name, cutting(getattr(LocalStore, name)))
            try:
                pack_batches(copy.ledger)
                break
            except ZeroDivisionError:
                assert names(copy) == ["1", "2", "3"]
        for number in (4, 5):
            add_batch(copy, number)
        pack_batches(copy.ledger)
        assert names(copy) == ["1", "2", "3", "4", "5"]
        packed = {name for pack in copy.ledger.files.catalogue().packs for name in pack.files.values()}
        left = {name for name in copy.store.list("ledger/") if "catalogue" not in name} - packed
        assert all("/000005." in name for name in left)
    assert last == 10


@pytest.mark.parametrize("place", ["folder", "s3"])
def test_a_reader_sees_each_row_once_while_two_machines_pack(place, request, tmp_path, monkeypatch):
    location = f"s3://{request.getfixturevalue('bucket').name}/w" if place == "s3" else tmp_path / "w"
    reader, writer, *packers = (Workspace(location) for _ in range(4))  # On S3, each has its own mirror.
    durable, together = [], threading.Barrier(2)

    def pack(packer):
        together.wait()
        with packer.lock("scan"):
            pack_batches(packer.ledger)

    def refresh():
        for number in range(1, 8):
            add_batch(writer, number)
            durable.append(str(number))
            if number % 2:
                list(threads.map(pack, packers))

    with ThreadPoolExecutor(3) as threads:
        refreshing = threads.submit(refresh)
        while not refreshing.done():
            expected, seen = durable.copy(), names(reader)
            assert seen[: len(expected)] == expected and len(seen) == len(set(seen))
        refreshing.result()
    assert names(reader) == durable
    assert len(list(reader.store.list("ledger/alias_rows/0"))) == 1


def test_erased_rows_do_not_come_back_in_a_pack_that_was_being_made(workspace, monkeypatch):
    other = Workspace(workspace.location).ledger

    def erase_first(*arguments, commit=workspace.ledger.files.commit):
        delete_loose(other, AliasRow, "000001", "name = '1'")
        delete_packed(other, AliasRow, ["000001"], "name = '1'")
        return commit(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(workspace.ledger.files, "commit", erase_first)
        pack_batches(workspace.ledger)
    assert names(workspace) == ["2", "3"]
    assert not list(workspace.store.list("ledger/alias_rows/pack"))


@pytest.mark.parametrize("lost", ["catalogue/", "file_rows/pack"])
def test_a_lost_pack_or_catalogue_is_noticed(workspace, lost):
    pack_batches(workspace.ledger)
    workspace.ledger.check_whole()
    workspace.store.delete(next(workspace.store.list(f"ledger/{lost}")))
    with pytest.raises(DamagedLedgerError, match="ledger/file_rows"):
        workspace.ledger.check_whole()


def test_a_large_result_waits_on_disk_and_outlasts_its_files(workspace, monkeypatch):
    monkeypatch.setattr(ledger, "SPOOL_BYTES", 1000)
    rows = workspace.ledger.stream("SELECT name, range FROM alias_rows, range(5000)")
    first = next(rows)
    pack_batches(workspace.ledger)
    assert len({tuple(row.values()) for row in (first, *rows)}) == 15_000
