"""Which pages are drawn, when there are more than the bound allows."""

import itertools
import logging
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase

from pagemend.evaluation.report.listing import LISTS, NEWEST, ListedPage, read_entries
from pagemend.workspace.ledger import Ledger, one_of
from pagemend.workspace.ledger.rows import FULL_PATH

_HAS_TEXT = "status <> 'pending'"


def choose_pages(
    ledger: Ledger, limit: int, patterns: Sequence[str], from_page: int | None
) -> list[ListedPage]:
    chosen: dict[tuple[int, int], ListedPage] = {}

    def candidates() -> Iterator[ListedPage]:
        if patterns:
            yield from _asked_for(ledger, limit, patterns, from_page)
        # In turn, so that neither crowds the other out.
        faulty = (read_entries(ledger, LISTS[name], limit) for name in ("failed", "repaired"))
        yield from filter(None, itertools.chain(*itertools.zip_longest(*faulty)))
        if not patterns:
            yield from read_entries(ledger, LISTS["unverified"], limit)
            is_begun = one_of("file_id", {file_id for file_id, _ in chosen})
            yield from read_entries(ledger, f"{_HAS_TEXT} AND {is_begun}", limit)
            yield from read_entries(ledger, _HAS_TEXT, limit)

    for entry in candidates():
        chosen[entry.file_id, entry.page] = entry
        if len(chosen) == limit:
            break
    return list(chosen.values())


def _asked_for(
    ledger: Ledger, limit: int, patterns: Sequence[str], from_page: int | None
) -> list[ListedPage]:
    """Failed and repaired pages come first, unless a page to begin at is given."""
    sql = f"SELECT file_id, path, {FULL_PATH} FROM documents WHERE output IS NOT NULL"
    documents, ids = ledger.execute(sql).fetchall(), set()
    for pattern in patterns:
        found = {
            file_id
            for file_id, path, full_path in documents
            for name in (path.rpartition("/")[2], path, full_path)
            if name == pattern or fnmatchcase(name, pattern)
        }
        if not found:
            logging.getLogger("pagemend").warning("No converted document's path matches %r.", pattern)
        ids |= found
    order = NEWEST if from_page else f"(repaired OR status = 'failed') DESC, {NEWEST}"
    return read_entries(ledger, f"{one_of('file_id', ids)} AND page >= {from_page or 1}", limit, order)
