"""Reads pages, and the calls behind them, back from the ledger."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from typing import Any

import msgspec

from pagemend.document import Page
from pagemend.results import Call, PageResult
from pagemend.workspace.ledger import Ledger, one_of
from pagemend.workspace.ledger.rows import BlockRow, ResultRow, Row, batch_of
from pagereader.blocks import Block
from repair.records import Answer


def load_results(ledger: Ledger, file_ids: Collection[int]) -> defaultdict[int, dict[int, PageResult]]:
    """The latest publication's results, by file id and page."""
    found: defaultdict[int, dict[int, PageResult]] = defaultdict(dict)
    for row in _latest(ledger, ResultRow, file_ids):
        found[row["file_id"]][row["page"]] = msgspec.json.decode(row["result"], type=PageResult)
    return found


def load_pages(ledger: Ledger, file_ids: Collection[int]) -> dict[int, list[Page]]:
    """The pages as they were last published, by file id."""
    results, pages = load_results(ledger, file_ids), defaultdict(list)
    for row in _latest(ledger, BlockRow, file_ids):
        blocks = msgspec.json.decode(row["blocks"], type=list[Block])
        pages[row["file_id"]].append(Page(row["page"], blocks, results[row["file_id"]][row["page"]]))
    return dict(pages)


def _latest(ledger: Ledger, table: type[Row], file_ids: Collection[int]) -> Iterator[dict[str, Any]]:
    sql = f"""SELECT * FROM {table.table} SEMI JOIN latest_publications USING (file_id, published_at)
              WHERE {one_of("file_id", file_ids)} ORDER BY file_id, page"""
    return ledger.stream(sql, batches=set(map(batch_of, file_ids))) if file_ids else iter(())


def load_calls(ledger: Ledger, keys: Iterable[str]) -> Iterator[tuple[str, Call]]:
    """Every call ever made for these page contents, with its key, oldest first."""
    attempts = ledger.query(
        f"""SELECT attempt_id, key, engine, a.batch, source, path, page, sha256,
                   coalesce(alias, fingerprint) AS fingerprint
            FROM attempt_rows a
            LEFT JOIN (SELECT batch, source, path, max(sha256) AS sha256 FROM file_rows GROUP BY ALL)
                USING (batch, source, path)
            LEFT JOIN alias_rows ON name = fingerprint
            WHERE {one_of("key", keys)} ORDER BY created_at"""
    )
    if not attempts:
        return
    sql = f"SELECT * FROM answer_rows WHERE {one_of('attempt_id', (row['attempt_id'] for row in attempts))}"
    answers = {
        row["attempt_id"]: msgspec.json.decode(row["answer"], type=Answer)
        for row in ledger.stream(sql, batches={row["batch"] for row in attempts})
    }
    for row in attempts:
        name, payer = row["attempt_id"], ((row["source"], row["path"], row["page"]), row["sha256"])
        yield row["key"], Call(name, row["engine"], answers[name], row["fingerprint"], payer)
