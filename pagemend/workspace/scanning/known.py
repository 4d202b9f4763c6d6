"""The ledger's files by where they lie, so that one file is one document, whichever source finds it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from pagemend.workspace.ledger import Ledger, one_of
from pagemend.workspace.ledger.parquet import quoted
from pagemend.workspace.ledger.rows import FULL_PATH, FileRow
from pagemend.workspace.sources import Entry, Listing, is_under, list_source
from pagereader.errors import UsageError


class KnownFiles:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._roots: list[str] = []
        self._rows: dict[str, FileRow] = {}

    def at(self, listing: Listing, entry: Entry) -> FileRow | None:
        return self._under(listing.root).get(listing.full(entry.path))

    def new_in(self, listing: Listing) -> list[Entry]:
        return [entry for entry in listing.entries if not self.at(listing, entry)]

    def missing_from(self, source: str, listing: Listing) -> list[FileRow]:
        listed = {listing.full(entry.path) for entry in listing.entries}
        unlisted, root = tuple(map(listing.full, listing.unlisted)), listing.full("")
        return [
            row
            for path, row in self._under(listing.root).items()
            if (path.startswith(root) if listing.whole_root else row.origin == source)
            and path not in listed
            and not path.startswith(unlisted)
        ]

    def drop(self, row: FileRow) -> None:
        self._rows.pop(row.full_path, None)

    def moved(self, sources: Iterable[str], new: list[Entry]) -> Iterator[tuple[str, list[FileRow]]]:
        """Each source that is gone while most of its files have turned up among the `new`, with its files."""
        arrivals = {(entry.path.rpartition("/")[2], entry.size) for entry in new}
        sizes = one_of("size", (size for _, size in arrivals))
        sql = f"SELECT {FULL_PATH} AS path, origin FROM current_files WHERE {sizes}"
        alike = self._ledger.query(sql) if new else []
        for source in sources:
            may_have_moved = any(row["origin"] == source or is_under(row["path"], source) for row in alike)
            if may_have_moved and _is_gone(source):
                mine = f"origin = {quoted(source)} OR starts_with({FULL_PATH}, {quoted(source + '/')})"
                rows = list(self._ledger.rows(FileRow, f"SELECT * FROM current_files WHERE {mine}"))
                arrived = sum((row.real_path.rpartition("/")[2], row.size) in arrivals for row in rows)
                if arrived > len(rows) / 2:
                    yield source, rows

    def _under(self, root: str) -> dict[str, FileRow]:
        if root not in self._roots:
            prefix = quoted(root.rstrip("/") + "/")
            sql = f"SELECT * FROM current_files WHERE starts_with({FULL_PATH}, {prefix})"
            for row in self._ledger.rows(FileRow, sql):
                if not any(is_under(row.full_path, earlier) for earlier in self._roots):
                    self._rows[row.full_path] = row
            self._roots.append(root)
        return self._rows


def vanished(missing: list[FileRow], new: list[Entry]) -> list[FileRow]:
    """Those that were not just renamed, as far as their sizes tell."""
    sizes, by_size = Counter(entry.size for entry in new), defaultdict(list)
    for row in missing:
        by_size[row.size].append(row)
    return [row for size, rows in by_size.items() for row in rows[sizes[size] :]]


def _is_gone(source: str) -> bool:
    try:
        return not list_source(source).entries
    except (OSError, UsageError):
        return True
