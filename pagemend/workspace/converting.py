"""Sends a batch's unfinished pages through the flow, and applies the corpus filters to their documents."""

import asyncio
import functools
from collections.abc import Callable, Iterable

import msgspec

from pagemend.document import pages_of
from pagemend.engines.roster import traits_of
from pagemend.filters import rejection
from pagemend.flow import Step
from pagemend.results import Call, PageResult, PageWork
from pagemend.runner import in_thread
from pagemend.workers import TaskError
from pagemend.workspace.batch import Batch, BatchFile
from pagemend.workspace.fetching import TRANSFER_THREADS, UnavailableError, fetch_document
from pagemend.workspace.ledger.rows import FindingRow, now
from pagemend.workspace.publishing.figures import boxes_in, illustrate
from pagemend.workspace.recall import LedgerFlow
from pagereader.errors import UnreadableError
from pagereader.evidence import PageRef
from pagereader.markdown.writing import write_markdown

MOST_CHARACTERS = 1 << 20  # No filter needs more of a document than this.


def convert_batch(batch: Batch, last: Step, all_begun: Callable[[], None]) -> None:
    files = [file for file in batch.files if file.row.state == "present"]
    conversion = _Conversion(batch, last)
    conversion.flow.load({file.row.sha256 for file in files})
    with batch.progress.meter("Converting", sum(len(file.unfinished_pages) for file in files)) as advance:
        batch.engines.runner.run(conversion.run(files, advance, all_begun))


def _is_demoted(result: PageResult, calls: dict[str, Call]) -> bool:
    if result.failed or not result.settled or not result.route or result.route.target != "vlm":
        return False
    passed = [calls[name].engine for name, audit in result.audits.items() if audit.status != "failed"]
    return all(traits_of(engine).deterministic for engine in (result.settled.engine, *passed))


class _Conversion:
    def __init__(self, batch: Batch, last: Step) -> None:
        self.flow = LedgerFlow(batch.engines, batch.ledger, batch.writer, batch.run_id)
        self._batch, self._last, self._runner, self._filters = (
            batch,
            last,
            batch.engines.runner,
            batch.settings.filters,
        )

    async def run(
        self, files: list[BatchFile], advance: Callable[[int], object], all_begun: Callable[[], None]
    ) -> None:
        waiting = iter(files)

        async def convert(file: BatchFile, number: int, trouble: str) -> None:
            await self._convert(file, number, trouble)
            advance(1)

        async def begin_files() -> None:
            for file in waiting:
                pages = await self._open(file)
                steps = (functools.partial(convert, file, *page) for page in pages)
                group.create_task(self._finish(file, await self._runner.admit(group, steps)))

        async with asyncio.TaskGroup() as group:
            await asyncio.wait([group.create_task(begin_files()) for _ in range(TRANSFER_THREADS)])
            all_begun()

    async def _open(self, file: BatchFile) -> Iterable[tuple[int, str]]:
        """The pages to convert, each with the reason if it cannot be read."""
        batch, trouble = self._batch, ""
        try:
            file.ref = await in_thread(
                fetch_document, file.row, batch.folder, batch.engines.pool, batch.settings.page_seconds
            )
        except UnreadableError as error:
            file.ref, trouble = PageRef(str(file.row.file_id), 1), str(error)
        except UnavailableError as error:
            file.unavailable = str(error)
            return []
        if (
            self._filters and not file.published and not trouble
        ):  # Before any engine is paid, if the layer allows.
            texts = await self._runner.each(
                functools.partial(self._layer, file, page) for page in file.unfinished_pages
            )
            if None not in texts:
                await self._filter(file, filter(None, texts))
        return [] if file.rejection else [(number, trouble) for number in file.unfinished_pages]

    def _page(self, file: BatchFile, number: int) -> PageWork:
        assert file.ref
        uncounted = set(file.uncounted.get(number, ()))
        return self.flow.page(file.row, msgspec.structs.replace(file.ref, number=number), uncounted)

    async def _layer(self, file: BatchFile, number: int) -> str | None:
        await self.flow.gather(page := self._page(file, number))
        return None if page.trouble or page.evidence.unread else write_markdown(page.evidence.blocks)

    async def _convert(self, file: BatchFile, number: int, trouble: str) -> None:
        page, row = self._page(file, number), file.row
        page.trouble = trouble
        result = await self.flow.convert(page, self._last)
        if not (page.trouble and number in file.results):  # It keeps the text that it had.
            file.results[number] = result
        calls = {call.id: call for call in page.calls}
        itself = ((row.source, row.path, number), row.sha256)
        result.reused = bool(result.settled and calls[result.settled.attempt_id].payer != itself)
        result.demoted = _is_demoted(result, calls)
        if self._batch.settings.figures and not page.trouble:
            result.figures = boxes_in(page.evidence.blocks)
        if number == 1 and not page.trouble:
            result.stated = page.evidence.metadata
        audits = [(calls.get(name), audit) for name, audit in (result.audits or {"": result.audit}).items()]
        self._batch.writer.add(
            *(
                FindingRow(
                    batch=row.batch,
                    source=row.source,
                    path=row.path,
                    page=number,
                    key=result.key,
                    kind=finding.kind,
                    message=finding.message,
                    attempt_id=call.id if call else None,
                    engine=call.engine if call else None,
                    span_start=finding.span[0] if finding.span else None,
                    span_end=finding.span[1] if finding.span else None,
                    box=finding.box,
                    created_at=now(),
                )
                for call, audit in audits
                for finding in audit.findings
            )
        )

    async def _finish(self, file: BatchFile, pages: list[asyncio.Task[None]]) -> None:
        if pages and self._last == "mend":
            await asyncio.gather(*pages)
            file.pages = pages_of(file.results, self._batch.settings.keep_furniture)
            if self._filters and not file.published and not file.is_filtered:
                await self._filter(file, (page.markdown for page in file.pages))
            if self._batch.settings.figures and not file.rejection:
                await asyncio.gather(
                    *(
                        self._illustrate(file, place)
                        for place, page in enumerate(file.pages)
                        if page.result.figures
                    )
                )

    async def _illustrate(self, file: BatchFile, place: int) -> None:
        assert file.ref
        file.pages[place], drawn = await illustrate(
            file.row, file.ref, file.pages[place], self._batch.folder, self._runner
        )
        file.figures |= drawn

    async def _filter(self, file: BatchFile, texts: Iterable[str]) -> None:
        text = "\n\n".join(texts)[: max(MOST_CHARACTERS, 2 * self._filters.min_characters)]
        # Too little text must not be the verdict on a document whose pages merely failed.
        failed = any(result.failed for result in file.results.values())
        applied = msgspec.structs.replace(self._filters, min_characters=0) if failed else self._filters
        try:
            file.rejection, file.is_filtered = (
                await self._runner.work(rejection, applied, text, file.ref),
                True,
            )
        except (TaskError, UnreadableError) as error:
            file.rejection, file.crashed = f"the filters could not judge it: {error}", True
