"""The ledger: immutable Parquet files, read through DuckDB views. Nothing here takes a lock."""

import itertools
import pickle
import re
import tempfile
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

import duckdb
import msgspec

from pagemend.workspace.ledger import parquet, parts
from pagemend.workspace.ledger.files import DamagedLedgerError as DamagedLedgerError
from pagemend.workspace.ledger.files import Files
from pagemend.workspace.ledger.parts import MANIFEST, Part
from pagemend.workspace.ledger.rows import BULKY, TABLES, CompletionRow, FileRow, Row, batch_name
from pagemend.workspace.ledger.views import VIEWS
from pagemend.workspace.store import Store

Stored = TypeVar("Stored", bound=Row)
Result = TypeVar("Result")
Cursor = duckdb.DuckDBPyConnection

READ_TRIES = 100  # A read starts over when compaction takes a file from under it.
FETCH_ROWS = 2048
SPOOL_BYTES = 16 << 20  # A larger result waits on disk.
MESSAGE_HEAD = 120  # DuckDB names a damaged file this early, and may quote the query's files further on.
# A batch that has rows in the first table must have rows in the second.
_NEEDS = [
    *itertools.permutations(("page_rows", "result_rows", "block_rows"), 2),
    *itertools.permutations(("attempt_rows", "answer_rows")),
    ("page_rows", "publication_rows"),
]


def one_of(column: str, values: Iterable[object]) -> str:
    """An SQL condition that stays quick with thousands of values."""
    listed = parquet.quoted(msgspec.json.encode([str(value) for value in values]).decode())
    return f"{column}::VARCHAR IN (SELECT unnest(from_json({listed}, '[\"VARCHAR\"]')))"


def _names_used(sql: str) -> set[str]:
    words = set(re.findall(r'\b(?:from|join)\s+"?(\w+)', sql.lower()))
    return words.union(*(_names_used(VIEWS[name]) for name in words & VIEWS.keys()))


def _distinct(columns: Iterable[str]) -> list[str]:
    """A join can give two columns one name, and a row's dict would lose the first."""
    names: list[str] = []
    for column in columns:
        options = itertools.chain([column], (f"{column}_{number}" for number in itertools.count(1)))
        names.append(next(option for option in options if option not in names))
    return names


@contextmanager
def _blaming(files: Sequence[Path]) -> Iterator[None]:
    """Tells a file that has gone, or is damaged, from a fault in the query."""
    try:
        yield
    except (duckdb.Error, OSError) as error:
        for file in files:
            if not file.exists():
                raise FileNotFoundError(f"{file} is missing") from error
        for file in files:
            if str(file) in str(error.__cause__ or error)[: MESSAGE_HEAD + len(str(file))]:
                raise DamagedLedgerError(f"{file} cannot be read") from error
        raise


class Ledger:
    def __init__(self, store: Store, local: Path, scratch: Path) -> None:
        self.files = Files(store, local, scratch)

    @cached_property
    def _database(self) -> Cursor:
        return parquet.connect()

    def execute(
        self, sql: str, parameters: Sequence[object] = (), batches: Collection[str] | None = None
    ) -> Cursor:
        """Runs a query on the ledger as it is now, or on the rows of `batches` alone. It holds the result."""

        def hold(cursor: Cursor) -> Cursor:
            cursor.register("_query", cursor.sql(sql, params=parameters or None))
            return cursor.execute("CREATE TEMP TABLE _result AS FROM _query; FROM _result")

        return self._read(sql, batches, hold)

    def stream(
        self, sql: str, parameters: Sequence[object] = (), batches: Collection[str] | None = None
    ) -> Iterator[dict[str, Any]]:
        """The same in bounded memory.

        The result is spooled first, since a file could go when it is too late to start over.
        """

        def spool_rows(cursor: Cursor) -> list[str]:
            spool.seek(0)
            with cursor:
                cursor.execute(sql, parameters or None)
                names = _distinct(column[0] for column in cursor.description or ())
                while names and (rows := cursor.fetchmany(FETCH_ROWS)):
                    pickle.dump(rows, spool)
            pickle.dump([], spool)
            return names

        with tempfile.SpooledTemporaryFile(SPOOL_BYTES) as spool:
            names = self._read(sql, batches, spool_rows)
            spool.seek(0)
            while rows := pickle.load(spool):
                yield from (dict(zip(names, row, strict=True)) for row in rows)

    def query(
        self, sql: str, parameters: Sequence[object] = (), batches: Collection[str] | None = None
    ) -> list[dict[str, Any]]:
        return list(self.stream(sql, parameters, batches))

    def rows(self, table: type[Stored], sql: str, batches: Collection[str] | None = None) -> Iterator[Stored]:
        """The rows of a query that gives a table's columns, none of them nested."""
        return (table(**row) for row in self.stream(sql, batches=batches))

    def _read(self, sql: str, batches: Collection[str] | None, run: Callable[[Cursor], Result]) -> Result:
        # Listing a table costs time, so try first with those that the query plainly names.
        if (used := _names_used(sql)) & TABLES.keys():
            with suppress(duckdb.CatalogException):
                return self._with_views(used, used, batches, run)
        words = set(re.findall(r"\w+", sql.lower()))
        unread = BULKY - words - (_names_used(VIEWS["blocks"]) if "blocks" in words else set())
        return self._with_views({*VIEWS, *TABLES}, TABLES.keys() - unread, batches, run)

    def _with_views(
        self,
        views: set[str],
        read: set[str],
        batches: Collection[str] | None,
        run: Callable[[Cursor], Result],
    ) -> Result:
        for _ in range(READ_TRIES):
            catalogue, loose = self.files.snapshot(read, batches)
            selects, files = {}, []
            for table in filter(views.__contains__, TABLES):
                packs = catalogue.files(table, batches) if table in read else []
                found = self.files.fetch([*packs, *(part.name for part in parts.live(loose.get(table, ())))])
                files += found
                selects[table] = parquet.select_all(TABLES[table], found)
                if packs and batches is not None:
                    selects[table] += f" WHERE batch IN ({', '.join(map(parquet.quoted, batches))})"
            selects |= {name: select for name, select in VIEWS.items() if name in views}
            cursor = self._database.cursor()
            try:
                with _blaming(files):
                    for name, select in selects.items():
                        cursor.execute(f"CREATE TEMP VIEW {name} AS {select}")
                    return run(cursor)
            except FileNotFoundError as error:
                damage = str(error)
        raise DamagedLedgerError(damage)

    def batch_names(self) -> list[str]:
        return sorted(self.files.snapshot([FileRow.table]).batches(FileRow.table), key=int)

    def completed_batches(self) -> set[str]:
        """Those that were published to the end at least once, failed pages or not."""
        return self.files.snapshot([CompletionRow.table]).batches(CompletionRow.table)

    def pending_batches(self) -> list[str]:
        return sorted(set(self.batch_names()) - self.completed_batches())

    def check_whole(self) -> None:
        """Going on without a table's files would empty outputs, or pay for pages again."""
        snapshot = self.files.snapshot({CompletionRow.table, FileRow.table, *itertools.chain(*_NEEDS)})
        finished, order = snapshot.finished(), list(TABLES).index
        last = max(map(int, snapshot.batches(CompletionRow.table)), default=0)
        needs = [(FileRow.table, set(map(batch_name, range(1, last + 1))))]
        for table, needed in _NEEDS:  # A writer that is at work, or was killed, may lack the later table.
            sure = (
                part
                for part in snapshot.loose[table]
                if order(needed) < order(table) or part[1:3] in finished
            )
            needs.append((needed, {part.batch for part in sure}))
        for needed, batches in needs:
            if lacking := batches - snapshot.batches(needed):
                raise DamagedLedgerError(f"ledger/{needed} has no file for batch {min(lacking)}")

    def add_manifest(self, rows: Sequence[FileRow]) -> bool:
        """False if another scan took the batch's number first."""
        part = Part(FileRow.table, rows[0].batch, MANIFEST, 0, 0)
        with self.files.scratch_file() as file, self._database.cursor() as cursor:
            parquet.write(cursor, FileRow, rows, file)
            # The name is free again once the other scan's batch is packed.
            return self.files.store.create(part.name, file) and not self.files.catalogue().covers(part)

    def add(self, part: Part, rows: Sequence[Row]) -> None:
        with self.files.scratch_file() as file, self._database.cursor() as cursor:
            parquet.write(cursor, type(rows[0]), rows, file)
            self.files.store.move_in(part.name, file)

    def rewrite(
        self,
        table: type[Row],
        names: Sequence[str],
        target: str,
        dropped: str = "false",
        batches: Collection[str] | None = None,
    ) -> None:
        """Copies these files' rows to a new one, but for those that meet a condition on `batches`."""
        files = self.files.fetch(names)
        select = f"FROM ({parquet.select_all(table, files)}) WHERE ({dropped}) IS NOT true"
        used = _names_used(dropped)

        def copy(cursor: Cursor) -> None:
            with cursor:
                parquet.copy(cursor, table, select, file)

        with self.files.scratch_file() as file:
            with _blaming(files):
                self._with_views(used, used, batches, copy) if used else copy(self._database.cursor())
            self.files.store.move_in(target, file)
