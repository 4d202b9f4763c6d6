"""The flow of a batch's pages, which finds earlier calls in the ledger and records its own there."""

import asyncio
import logging
from array import array
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection

import msgspec

from pagemend.engines.base import Identity
from pagemend.engines.roster import Engines, traits_of
from pagemend.flow import Flow
from pagemend.results import Call, PageWork
from pagemend.routing import Route
from pagemend.workspace.ledger import Ledger, one_of
from pagemend.workspace.ledger.rows import AliasRow, AnswerRow, AttemptRow, EvidenceRow, FileRow, now
from pagemend.workspace.ledger.writer import FLUSH_SECONDS, Writer
from pagemend.workspace.recipe import Recipe
from pagemend.workspace.results import load_calls
from pagereader.evidence import PageRef
from pagereader.markdown.inert import inert
from pagereader.version import READER_VERSION
from repair.records import Rank

INDEX_DIGITS = 8  # Of a key. The index takes four bytes a page, and a false hit only costs a query.
log = logging.getLogger("pagemend")


class LedgerFlow(Flow):
    def __init__(self, engines: Engines, ledger: Ledger, writer: Writer, run_id: str) -> None:
        super().__init__(engines)
        self._ledger, self._writer, self._run_id = ledger, writer, run_id
        self._rows: dict[str, FileRow] = {}
        self._evidence: dict[tuple[str | None, int], bytes] = {}
        self._keys: dict[tuple[str | None, int], str] = {}
        self._routes: dict[tuple[str | None, int], Route] = {}
        self._index, self._paid = array("I"), set[str]()
        self._wanted: set[str] = set()
        self._found: dict[str, tuple[str, list[Call]]] = {}
        self._querying, self._holding = asyncio.Lock(), asyncio.Lock()

    def load(self, hashes: Collection[str | None]) -> None:
        """What the ledger knows of the files with these hashes, and which keys it has any call for."""
        ledger, these = self._ledger, one_of("sha256", hashes)
        seen_in = {row["batch"] for row in ledger.stream(f"SELECT batch FROM file_rows WHERE {these}")}
        sql = f"SELECT * FROM evidence_rows WHERE version = {READER_VERSION} AND {these}"
        self._evidence = {
            (row.sha256, row.page): row.packed for row in ledger.rows(EvidenceRow, sql, seen_in)
        }
        sql = f"""SELECT sha256, page, key, recipe, route, route_reason, published_at AS moment
                  FROM page_rows JOIN file_rows USING (file_id) WHERE {these} AND key IS NOT NULL
                  UNION ALL BY NAME SELECT sha256, page, key, created_at AS moment
                  FROM attempt_rows JOIN file_rows USING (batch, source, path) WHERE {these}
                  ORDER BY moment"""
        settings = self.engines.settings.digest
        for row in ledger.stream(sql, batches=seen_in):
            self._keys.setdefault((row["sha256"], row["page"]), row["key"])
            if row["recipe"] and Recipe.parse(row["recipe"]).settings == settings:
                self._routes[row["sha256"], row["page"]] = Route(row["route"], row["route_reason"])
        self._wanted = set(self._keys.values())
        sql = f"""SELECT DISTINCT ('0x' || key[:{INDEX_DIGITS}])::UINTEGER AS start
                  FROM (SELECT key FROM attempt_rows UNION ALL SELECT alias FROM alias_rows) ORDER BY 1"""
        self._index = array("I", (row["start"] for row in ledger.stream(sql)))

    def page(self, row: FileRow, ref: PageRef, uncounted: set[str]) -> PageWork:
        """A file's page keeps the key that it first had, and its route to the VLM."""
        self._rows[ref.file], place = row, (row.sha256, ref.number)
        page = PageWork(
            ref, self._evidence.get(place, b""), key=self._keys.get(place, ""), uncounted=uncounted
        )
        if place in self._routes and not uncounted:
            page.may_pay, page.route = (
                False,
                self._routes[place] if self._routes[place].target == "vlm" else None,
            )
        return page

    async def gather(self, page: PageWork) -> None:
        await super().gather(page)
        sha256, number, batch = self._rows[page.ref.file].sha256, page.ref.number, self._writer.batch
        if page.packed and (sha256, number) not in self._evidence:
            self._evidence[sha256, number] = page.packed
            row = EvidenceRow(
                batch=batch, sha256=str(sha256), page=number, version=READER_VERSION, packed=page.packed
            )
            self._writer.add(row)
            if page.key not in ("", page.evidence.key):
                self._writer.add(AliasRow(batch=batch, alias=page.evidence.key, name=page.key))
        if page.packed and not page.key:
            page.key = (await self._look_up(page.evidence.key))[0]

    async def recall(self, page: PageWork) -> list[Call]:
        return (await self._look_up(page.key))[1].copy()

    async def _look_up(self, key: str) -> tuple[str, list[Call]]:
        """The content's first key, and its calls. One query serves all the pages that are waiting."""
        start = int(key[:INDEX_DIGITS], 16)
        at = bisect_left(self._index, start)
        if key not in self._found and (key in self._paid or start in self._index[at : at + 1]):
            self._wanted.add(key)
            async with self._querying:
                if key not in self._found:
                    keys, self._wanted = self._wanted, set()
                    self._found |= await asyncio.to_thread(self._query, keys)
        return self._found.get(key, (key, []))

    def _query(self, keys: set[str]) -> dict[str, tuple[str, list[Call]]]:
        sql = f"SELECT alias, min(name) AS name FROM alias_rows WHERE {one_of('alias', keys)} GROUP BY alias"
        firsts = {key: key for key in keys} | {row["alias"]: row["name"] for row in self._ledger.stream(sql)}
        calls = defaultdict(list)
        for key, call in load_calls(self._ledger, {*keys, *firsts.values()}):
            if traits_of(call.engine).rank != Rank.BUILT_IN:  # Format 1 stored a model's markup as it came.
                call.answer.text = inert(call.answer.text)
            calls[key].append(call)
        return {
            key: (key if calls[key] else first, calls[key] or calls[first]) for key, first in firsts.items()
        }

    async def can_record(self) -> None:
        async with self._holding:
            if self._writer.is_stalled:
                log.warning("The workspace's store does not answer. No page is sent until it does.")
            while self._writer.is_stalled:
                await asyncio.sleep(FLUSH_SECONDS)
        self._writer.add()

    def record(self, page: PageWork, identity: Identity, call: Call, is_first: bool) -> None:
        row, answer, batch = self._rows[page.ref.file], call.answer, self._writer.batch
        call.payer = ((row.source, row.path, page.ref.number), row.sha256)
        self._paid.add(page.key)
        self._found.pop(page.key, None)
        self._writer.add(
            AnswerRow(batch=batch, attempt_id=call.id, answer=msgspec.json.encode(answer).decode()),
            AttemptRow(
                batch=batch,
                attempt_id=call.id,
                source=row.source,
                path=row.path,
                page=page.ref.number,
                key=page.key,
                engine=identity.name,
                model=identity.model,
                version=identity.version,
                settings=identity.settings,
                fingerprint=call.fingerprint,
                call=msgspec.json.encode(answer.call).decode(),
                stage="witness" if call is page.reading else "convert" if is_first else "repair",
                input_tokens=answer.input_tokens,
                output_tokens=answer.output_tokens,
                seconds=answer.seconds,
                outcome=answer.outcome,
                detail=answer.detail,
                run_id=self._run_id,
                created_at=now(),
            ),
        )
