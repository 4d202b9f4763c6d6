"""All that publishing keeps about a page, and reading it and its answers back."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator

import msgspec

from pagemend.flow import Call
from pagemend.routing import Route
from pagemend.workspace.ledger import Ledger, one_of
from pagemend.workspace.ledger.rows import batch_of
from pagereader.engine import Answer, PageFields
from repair.records import Audit, Settled


class PageResult(msgspec.Struct, omit_defaults=True):
    audit: Audit
    key: str | None = None
    size: tuple[float, float] = (0, 0)
    route: Route | None = None
    settled: Settled | None = None
    """None where no engine saw the page. Running headers are still in its text."""
    audits: dict[str, Audit] = {}
    """By attempt id, oldest first."""
    reused: bool = False
    edges: list[str] = []
    fields: PageFields | None = None
    input_tokens: int = 0
    output_tokens: int = 0

    @property
    def failed(self) -> bool:
        return self.audit.status == "failed"


def load_results(ledger: Ledger, file_ids: Collection[int]) -> defaultdict[int, dict[int, PageResult]]:
    """The latest publication's results, by file id and page."""
    found: defaultdict[int, dict[int, PageResult]] = defaultdict(dict)
    if file_ids:
        sql = f"""SELECT file_id, page, result FROM result_rows
                  SEMI JOIN latest_publications USING (file_id, published_at)
                  WHERE {one_of("file_id", file_ids)}"""
        for row in ledger.stream(sql, batches=set(map(batch_of, file_ids))):
            found[row["file_id"]][row["page"]] = msgspec.json.decode(row["result"], type=PageResult)
    return found


def load_calls(ledger: Ledger, keys: Iterable[str]) -> Iterator[tuple[str, Call, tuple[str, str, int]]]:
    """Every call ever made for these page contents, oldest first: key, call, and the page that paid."""
    attempts = ledger.query(
        f"""SELECT attempt_id, key, engine, fingerprint, batch, source, path, page FROM attempt_rows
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
        call = Call(row["attempt_id"], row["engine"], answers[row["attempt_id"]], row["fingerprint"])
        yield row["key"], call, (row["source"], row["path"], row["page"])
