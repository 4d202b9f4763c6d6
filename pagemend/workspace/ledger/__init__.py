"""The ledger: immutable Parquet files, read through DuckDB views. Nothing here takes a lock."""

import itertools
import re
import uuid
from collections.abc import Collection, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

import duckdb
import msgspec

from pagemend.workspace.ledger import parquet, parts
from pagemend.workspace.ledger.parts import Part
from pagemend.workspace.ledger.rows import BULKY, WRITE_ORDER, CompletionRow, FileRow, Row
from pagemend.workspace.ledger.views import VIEWS
from pagemend.workspace.store import LocalStore, Store
from pagereader.errors import PagemendError

Stored = TypeVar("Stored", bound=Row)

READ_TRIES = 100  # A read starts over when compaction takes a file from under it.
DOWNLOAD_THREADS = 8
FETCH_ROWS = 2048
MESSAGE_HEAD = 120  # DuckDB names a damaged file this early, and may quote the query's files further on.
# Completed batches that have rows in the first table must have rows in the second.
_NEEDS = [
    *itertools.permutations(("page_rows", "result_rows", "block_rows"), 2),
    *itertools.permutations(("attempt_rows", "answer_rows")),
    ("completion_rows", "file_rows"),
    ("page_rows", "publication_rows"),
]


class DamagedLedgerError(PagemendError):
    def __init__(self, damage: str) -> None:
        super().__init__(
            f"the ledger is damaged: {damage}. Restore it from a backup, or convert into a new workspace."
        )


def one_of(column: str, values: Iterable[object]) -> str:
    """An SQL condition that stays quick with thousands of values."""
    listed = parquet.quoted(msgspec.json.encode([str(value) for value in values]).decode())
    return f"{column}::VARCHAR IN (SELECT unnest(from_json({listed}, '[\"VARCHAR\"]')))"


def _names_used(sql: str) -> set[str]:
    words = set(re.findall(r'\b(?:from|join)\s+"?(\w+)', sql.lower()))
    return words.union(*(_names_used(VIEWS[name]) for name in words & VIEWS.keys()))


class Ledger:
    """`local` holds the files that DuckDB reads: the store's own folder, or a mirror of a remote store."""

    def __init__(self, store: Store, local: Path, scratch: Path) -> None:
        self._store = store
        self._mirror = None if isinstance(store, LocalStore) else LocalStore(local)
        self._local = local
        self._scratch = scratch

    @cached_property
    def _database(self) -> duckdb.DuckDBPyConnection:
        return parquet.connect()

    def execute(
        self, sql: str, parameters: Sequence[object] = (), batches: Collection[str] | None = None
    ) -> duckdb.DuckDBPyConnection:
        """Runs a query on the ledger as it is now, or on the rows of `batches` alone."""
        # Listing a table costs time, so try first with those that the query plainly names.
        if (used := _names_used(sql)) & {table.table for table in WRITE_ORDER}:
            with suppress(duckdb.CatalogException):
                return self._execute(sql, parameters, batches, used)
        words = set(re.findall(r"\w+", sql.lower()))
        unread = BULKY - words - (_names_used(VIEWS["blocks"]) if "blocks" in words else set())
        return self._execute(
            sql, parameters, batches, {*VIEWS, *(table.table for table in WRITE_ORDER)}, unread
        )

    def _execute(
        self,
        sql: str,
        parameters: Sequence[object],
        batches: Collection[str] | None,
        used: set[str],
        unread: Collection[str] = (),
    ) -> duckdb.DuckDBPyConnection:
        for _ in range(READ_TRIES):
            cursor = self._database.cursor()
            files: list[Path] = []
            try:
                for table in reversed(WRITE_ORDER):  # So that what a row refers to is seen too.
                    if table.table in used:
                        found = (
                            []
                            if table.table in unread
                            else self._fetch(parts.live(self._list(table.table, batches)))
                        )
                        files += found
                        cursor.execute(
                            f"CREATE TEMP VIEW {table.table} AS {parquet.select_all(table, found)}"
                        )
                for name in filter(used.__contains__, VIEWS):
                    cursor.execute(f"CREATE TEMP VIEW {name} AS {VIEWS[name]}")
                # Held whole, since a result that streams could lose a file when it is too late to start over.
                cursor.register("_query", cursor.sql(sql, params=parameters or None))
                return cursor.execute("CREATE TEMP TABLE _result AS FROM _query; FROM _result")
            except FileNotFoundError:
                continue
            except duckdb.Error as error:
                if all(file.exists() for file in files):
                    if damaged := next(
                        (file for file in files if str(file) in str(error)[: MESSAGE_HEAD + len(str(file))]),
                        None,
                    ):
                        raise DamagedLedgerError(f"{damaged} cannot be read") from error
                    raise
        raise PagemendError("the ledger's files keep vanishing while they are read")

    def query(
        self, sql: str, parameters: Sequence[object] = (), batches: Collection[str] | None = None
    ) -> list[dict[str, Any]]:
        return list(self.stream(sql, parameters, batches))

    def stream(
        self, sql: str, parameters: Sequence[object] = (), batches: Collection[str] | None = None
    ) -> Iterator[dict[str, Any]]:
        with self.execute(sql, parameters, batches) as cursor:
            names = [column[0] for column in cursor.description]
            while rows := cursor.fetchmany(FETCH_ROWS):
                yield from (dict(zip(names, row, strict=True)) for row in rows)

    def rows(self, table: type[Stored], sql: str, batches: Collection[str] | None = None) -> Iterator[Stored]:
        """The rows of a query that gives a table's columns, none of them nested."""
        return (table(**row) for row in self.stream(sql, batches=batches))

    def batch_names(self) -> list[str]:
        return sorted({part.batch for part in self._list(FileRow.table, None)}, key=int)

    def completed_batches(self) -> set[str]:
        """Those that were published to the end at least once, failed pages or not."""
        return {part.batch for part in self._list(CompletionRow.table, None)}

    def check_whole(self) -> None:
        """Going on without a table's files would empty outputs, or pay for pages again."""
        completed = self.completed_batches()
        held = {
            table: {part.batch for part in self._list(table, completed)}
            for table in {*itertools.chain(*_NEEDS)}
        }
        for table, needed in _NEEDS if completed else ():
            if lacking := held[table] - held[needed]:
                raise DamagedLedgerError(f"ledger/{needed} has no file for batch {min(lacking)}")

    def delete(self, table: type[Row], batch: str, condition: str) -> None:
        """Each writer's files give way to one that claims to merge them. No run may write to the batch."""
        for written in parts.by_writer(self._list(table.table, [batch])):
            live = parts.live(written)
            sql = f"FROM ({parquet.select_all(table, self._fetch(live))}) WHERE ({condition}) IS NOT true"
            with self._scratch_file() as file, self.execute(sql, batches=[batch]) as cursor:
                parquet.copy(cursor, table, "FROM _result", file)
                self._store.move_in(live[0]._replace(first=0, last=live[-1].last + 1).name, file)
            for part in written:
                self._remove(part)

    def _remove(self, part: Part) -> None:
        self._store.delete(part.name)
        (self._local / part.name).unlink(missing_ok=True)

    def add_manifest(self, rows: Sequence[FileRow]) -> bool:
        """False if another scan took the batch's number first."""
        with self._scratch_file() as file, self._database.cursor() as cursor:
            parquet.write(cursor, FileRow, rows, file)
            return self._store.create(Part(FileRow.table, rows[0].batch, "manifest", 0, 0).name, file)

    def add(self, part: Part, rows: Sequence[Row]) -> None:
        with self._scratch_file() as file, self._database.cursor() as cursor:
            parquet.write(cursor, type(rows[0]), rows, file)
            self._store.move_in(part.name, file)

    def compact(self, batch: str) -> None:
        """Merges each writer's files. Safe beside readers, live writers and other compactions."""
        for table in WRITE_ORDER:
            for written in parts.by_writer(self._list(table.table, [batch])):
                try:
                    self._merge(table, written)
                except OSError:
                    if self._list(table.table, [batch]).issuperset(written):
                        raise  # Otherwise another compaction came first.
        if self._mirror:  # A machine that works through a large corpus must not keep all of its text.
            for name in [name for table in BULKY for name in self._mirror.list(f"ledger/{table}/")]:
                self._mirror.delete(name)

    def _merge(self, table: type[Row], written: list[Part]) -> None:
        live = parts.live(written)
        merged = live[0]._replace(first=0, last=live[-1].last)
        if sum(part.last - part.first + 1 for part in live) != merged.last + 1:
            return  # The listing missed a file that was being written.
        if len(live) > 1:
            with self._scratch_file() as file, self._database.cursor() as cursor:
                parquet.copy(cursor, table, parquet.select_all(table, self._fetch(live)), file)
                self._store.move_in(merged.name, file)
        for part in written:
            if part != merged:
                self._remove(part)

    def _list(self, table: str, batches: Collection[str] | None) -> set[Part]:
        prefix = f"ledger/{table}/" + (f"{next(iter(batches))}." if batches and len(batches) == 1 else "")
        # One listing can pass a merged file's place before it exists, and its parts after they are gone.
        found = parts.parse({*self._store.list(prefix), *self._store.list(prefix)})
        return found if batches is None else {part for part in found if part.batch in batches}

    def _fetch(self, wanted: list[Part]) -> list[Path]:
        if self._mirror:
            with ThreadPoolExecutor(DOWNLOAD_THREADS) as threads:
                list(threads.map(self._download, wanted))
        return [self._local / part.name for part in wanted]

    def _download(self, part: Part) -> None:
        if self._mirror and not (self._local / part.name).exists():
            content = self._store.read(part.name)
            if content is None:
                raise FileNotFoundError(part.name)
            self._mirror.write(part.name, content)

    @contextmanager
    def _scratch_file(self) -> Iterator[Path]:
        self._scratch.mkdir(parents=True, exist_ok=True)
        file = self._scratch / f"{uuid.uuid4().hex}.parquet"
        try:
            yield file
        finally:
            file.unlink(missing_ok=True)
