"""A page's way, on which it waits for no other: gather, route, call, audit, mend.

A call that was ever made for the same content and settings is replayed instead of paid for again.
"""

import asyncio
import contextlib
import functools
import uuid
from collections.abc import AsyncIterator
from typing import Literal

from pagemend.audit_tasks import audit_packed, settle_packed
from pagemend.engines.base import Identity, Job
from pagemend.engines.roster import Engines, kind_of, traits_of
from pagemend.engines.vlm.regions import text_of
from pagemend.results import Call, PageResult, PageWork
from pagemend.routing import Route, choose_route
from pagemend.workers import TaskError
from pagereader.blocks import Block
from pagereader.errors import UnreadableError
from pagereader.packing import gather_packed
from repair.cascade import OCR, next_engine
from repair.records import SETUP_OUTCOMES, Answer, Attempt, Audit, Finding, Rank, Settled, Span, Traits

Step = Literal["gather", "audit", "mend"]

MOST_ASKS = 4  # Every rotation once. The cascade takes over from there.


class Flow:
    """It remembers the calls for recent pages. `recall` and `record` give it a longer memory."""

    def __init__(self, engines: Engines) -> None:
        self.engines, self.runner = engines, engines.runner

    async def recall(self, page: PageWork) -> list[Call]:
        """Earlier calls for the page's content, oldest first."""
        return []

    async def can_record(self) -> None:
        """Returns when an answer that is paid for now would not be lost."""

    def record(self, page: PageWork, identity: Identity, call: Call, is_first: bool) -> None:
        """`is_first` says that the route asked for the call, and not the cascade."""

    async def gather(self, page: PageWork) -> None:
        if not page.packed and not page.trouble:
            try:
                page.packed = await self.runner.work(gather_packed, page.ref)
            except (TaskError, UnreadableError) as error:
                page.trouble = str(error)

    async def convert(self, page: PageWork, last: Step = "mend") -> PageResult:
        await self.gather(page)
        if page.trouble:
            return PageResult(
                Audit("failed", [Finding("unreadable", f"The page could not be read: {page.trouble}.")])
            )
        result = PageResult(
            Audit("blank"), page.key or page.evidence.key, (page.evidence.width, page.evidence.height)
        )
        if last == "gather":
            return result
        async with self._turn(page) as remembered:
            if not page.calls:
                page.calls = [  # A built-in engine's answer may be an older revision's.
                    call
                    for call in remembered
                    if call.id in page.uncounted and traits_of(call.engine).rank != Rank.BUILT_IN
                ]
                result.route = await self._first_answer(page, remembered)
            if page.calls:
                await self._mend(page, remembered, result, last)
        return result

    async def ask(self, page: PageWork, kind: str) -> Answer:
        """One engine's answer for a page that is gathered, with no audit."""
        async with self._turn(page) as remembered:
            await self._call(page, remembered, kind, is_first=True)
        return page.calls[-1].answer

    @contextlib.asynccontextmanager
    async def _turn(self, page: PageWork) -> AsyncIterator[list[Call]]:
        page.key = page.key or page.evidence.key
        content = self.engines.content(page.key)
        async with content.turn:
            if content.calls is None:
                content.calls = await self.recall(page)
                # A stored answer holds its furniture, so that a change of that setting pays for nothing.
                for answer in (call.answer for call in content.calls if call.answer.regions):
                    answer.text = text_of(answer.regions, self.engines.settings.keep_furniture)
            yield content.calls

    async def _first_answer(self, page: PageWork, remembered: list[Call]) -> Route:
        settings, was_paid_for = self.engines.settings, any(map(_is_paid, remembered))
        choose = functools.partial(choose_route, page.evidence, settings.route)
        has_vlm = settings.has_vlm or was_paid_for  # A stored answer needs no server.
        route = page.route or choose(has_vlm, settings.route == "mineru")
        if route.target == "mineru":  # Only starting it tells whether its weights can be had.
            mineru = (await self.engines.started("mineru")).identity
            route = route if mineru and traits_of(mineru.name).reads_ink else choose(has_vlm, False)
        target = route.target
        if target == "vlm" and not settings.has_vlm and _take_paid(page, remembered):
            return route
        if target == "vlm" and not (settings.has_vlm and (page.may_pay or was_paid_for)):
            target = choose(False, False).target
        if target != "blank":
            async with asyncio.TaskGroup() as group:  # The request goes out first, and OCR reads meanwhile.
                group.create_task(self._first_calls(page, remembered, target))
                if target in ("vlm", "mineru"):
                    group.create_task(self._read(page, remembered, can_wait=target == "vlm"))
        return route

    async def _first_calls(self, page: PageWork, remembered: list[Call], kind: str) -> None:
        await self._call(page, remembered, kind, is_first=True)
        while (
            page.may_pay and page.calls[-1].answer.outcome in SETUP_OUTCOMES and len(page.calls) < MOST_ASKS
        ):
            await self._call(page, remembered, kind, is_first=True)

    async def _read(self, page: PageWork, remembered: list[Call], can_wait: bool = False) -> None:
        """Has OCR read what the text layer cannot vouch for, unless it once did."""
        if page.reading or not (page.evidence.unread or page.evidence.layer == "hidden"):
            return
        engine = await self.engines.started(OCR.name)
        for call in remembered:
            if call.fingerprint == engine.fingerprint and call.answer.outcome != "error":
                page.reading = call
                return
        assert engine.identity
        if can_wait:  # Reading takes four times as long as sending, and would leave the GPU with no work.
            await self.runner.idle_worker()
        answer = await engine.convert(Job(page.ref, page.evidence))
        page.reading = Call(uuid.uuid4().hex, engine.identity.name, answer, engine.fingerprint)
        self.record(page, engine.identity, page.reading, is_first=False)
        remembered.append(page.reading)

    async def _call(self, page: PageWork, remembered: list[Call], kind: str, is_first: bool) -> None:
        if _replay(page, remembered, self.engines.by_kind[kind].fingerprint):
            return
        engine = await self.engines.started(kind)  # Which may change its fingerprint.
        if _replay(page, remembered, engine.fingerprint):
            return
        assert engine.identity
        if not traits_of(engine.identity.name).deterministic:
            page.may_pay = True  # Its stored answers no longer served.
            await self.can_record()
        earlier = [call.answer for call in page.calls if call.fingerprint == engine.fingerprint]
        answer = await engine.convert(Job(page.ref, page.evidence, earlier))
        call = Call(uuid.uuid4().hex, engine.identity.name, answer, engine.fingerprint)
        self.record(page, engine.identity, call, is_first)
        page.calls.append(call)
        remembered.append(call)

    async def _mend(self, page: PageWork, remembered: list[Call], result: PageResult, last: Step) -> None:
        """Audits the page's calls, and goes down the cascade until its text is as good as it gets."""
        alone: dict[str, Settled] = {}
        while True:
            if any(traits_of(call.engine).rank != Rank.BUILT_IN for call in page.calls):
                await self._read(page, remembered)
            alone |= {call.id: await self._audit(page, call) for call in page.calls if call.id not in alone}
            attempts = [
                Attempt(call.id, traits_of(call.engine), call.answer, alone[call.id].audit)
                for call in page.calls
            ]
            settled = min(alone.values(), key=lambda each: len(each.audit.findings))
            if last == "audit":
                break
            if len(attempts) > 1 or settled.audit.findings:
                keep, reading = self.engines.settings.keep_furniture, page.reading and page.reading.answer
                with contextlib.suppress(TaskError):
                    settled = await self.runner.work(
                        settle_packed, page.packed, attempts, keep, page.ref, reading
                    )
            spent = [attempt for attempt in attempts if attempt.id not in page.uncounted]
            wanted = await self._next_engine(page, remembered, settled, spent)
            fell_short = settled.audit.status == "failed" or traits_of(settled.engine).deterministic
            gives_up = fell_short and (not wanted or wanted.deterministic)
            if gives_up and result.route and result.route.target == "vlm" and _take_paid(page, remembered):
                continue  # What an earlier model wrote comes before any weaker engine.
            if not wanted:
                break
            await self._call(page, remembered, kind_of(wanted.name), is_first=False)
        result.audit, result.settled = settled.audit, settled
        result.audits = {attempt.id: attempt.audit for attempt in attempts}
        result.fields = next(call.answer.fields for call in page.calls if call.id == settled.attempt_id)
        result.input_tokens = sum(call.answer.input_tokens for call in page.calls)
        result.output_tokens = sum(call.answer.output_tokens for call in page.calls)

    async def _audit(self, page: PageWork, call: Call) -> Settled:
        engine, keep = traits_of(call.engine), self.engines.settings.keep_furniture
        reading = page.reading and page.reading.answer
        try:
            return await self.runner.work(
                audit_packed, page.packed, call.id, engine, call.answer, keep, page.ref, reading
            )
        except TaskError as error:
            text, box = call.answer.text, (0, 0, page.evidence.width, page.evidence.height)
            audit = Audit("failed", [Finding("unaudited", f"The text could not be checked: {error}.")])
            blocks = [Block("paragraph", text, box, engine=call.engine)]
            return Settled(
                text, audit, call.id, call.engine, [Span(0, len(text), call.engine)], False, blocks
            )

    async def _next_engine(
        self, page: PageWork, remembered: list[Call], settled: Settled, spent: list[Attempt]
    ) -> Traits | None:
        unaffordable: set[Traits] = set()
        while wanted := next_engine(
            page.evidence,
            settled,
            spent,
            [each for each in self.engines.available() if each not in unaffordable],
        ):
            engine = self.engines.by_kind[kind_of(wanted.name)]
            if wanted.deterministic:
                await self.engines.started(wanted.name)
                if engine.identity and engine.identity.name == wanted.name:  # Else the forecast was wrong.
                    return wanted
            elif page.may_pay or any(
                call.fingerprint == engine.fingerprint and call not in page.calls for call in remembered
            ):
                return wanted
            else:
                unaffordable.add(wanted)
        return None


def _is_paid(call: Call) -> bool:
    return not traits_of(call.engine).deterministic


def _take_paid(page: PageWork, remembered: list[Call]) -> bool:
    """Takes in every model's stored answers, which use up no tries. False if there are no more."""
    taken = [call for call in remembered if _is_paid(call) and call not in page.calls]
    page.calls[:0] = taken
    page.uncounted |= {call.id for call in taken}
    return bool(taken)


def _replay(page: PageWork, remembered: list[Call], fingerprint: str) -> bool:
    """Takes in the remembered calls that stand for this one. False if there are none."""
    held = {call.id for call in page.calls}
    replayed = False
    for call in remembered:
        if call.fingerprint != fingerprint:
            continue
        if call.id not in held:
            page.calls.append(call)
            replayed = True
        elif (
            call.id in page.uncounted
            and traits_of(call.engine).deterministic
            and call.answer.outcome != "error"
        ):
            page.uncounted.remove(call.id)
            replayed = True
    return replayed
