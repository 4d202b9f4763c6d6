"""The `vlm` engine. Workers build the requests; one thread's event loop holds all the connections."""

import asyncio
import contextlib
import hashlib
import resource
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import Future

import aiohttp
import msgspec

from pagemend.engines.vlm.approach import asks_new_rotation, choose_approach
from pagemend.engines.vlm.discovery import discover
from pagemend.engines.vlm.endpoint import Endpoint
from pagemend.engines.vlm.exchange import Reply, ServerError, TooLongError, Watch
from pagemend.engines.vlm.fleet import Fleet
from pagemend.engines.vlm.parsers import parse_answer
from pagemend.engines.vlm.repetition import LoopWatch
from pagemend.engines.vlm.request import Request, Served, build_request, estimate_tokens
from pagemend.settings import Settings
from pagemend.workers import TaskError, WorkerPool
from pagereader.engine import Answer, Identity, Job, Outcome
from pagereader.errors import UnreadableError

REVISION = 1
"""Raise it when prompts or parsers change enough that stored answers should be asked for again."""

CONNECT_SECONDS = 10
IDLE_CONNECTION_SECONDS = 2  # vLLM drops an idle connection after five, and a request could cross that.
MOST_CHARACTERS_PER_TOKEN = 16  # Stops a server that ignores the token limit.
CLOSING_SECONDS = 2
OTHER_OPEN_FILES = 1024

_FAULTY_ENDINGS: dict[str | None, tuple[Outcome, str]] = {
    "repetition": ("loop", "it repeats more than the page holds"),
    "length": ("length", "the answer reached the token limit"),
    "content_filter": ("error", "the server's content filter stopped the answer"),
}


class VlmEngine:
    """Made on the event loop, and used from any thread."""

    def __init__(self, fleet: Fleet, served: Served, settings: Settings, pool: WorkerPool) -> None:
        self._loop = asyncio.get_running_loop()
        self._fleet = fleet
        self._served = served
        self._settings = settings
        self._pool = pool
        self.identity = _identity(served, settings)
        self.capacity = fleet.capacity
        _allow_connections(fleet.capacity)

    def submit(self, job: Job) -> Future[Answer]:
        return asyncio.run_coroutine_threadsafe(self._convert(job), self._loop)

    async def _convert(self, job: Job) -> Answer:
        profile = self._served.profile
        approach = choose_approach(profile, job)
        arguments = (self._served, job.page, job.evidence, approach)
        try:
            built = self._pool.submit(build_request, *arguments, timeout=self._settings.page_seconds)
            request = await asyncio.wrap_future(built)
        except (TaskError, UnreadableError) as error:
            return Answer(outcome="error", detail=f"the page could not be prepared for the model: {error}")
        answer = await self._ask(job, request)
        answer.call |= {"temperature": approach.temperature, "rotation": approach.rotation}
        if profile.anchored:
            answer.call["anchor_budget"] = request.anchor_budget
        if answer.fields and asks_new_rotation(profile, job, approach, answer.fields):
            answer.outcome, answer.detail = "rotated", "the model asked for the page to be turned"
        return answer

    async def _ask(self, job: Job, request: Request) -> Answer:
        replies: list[Reply] = []
        try:
            await self._fleet.send(request.body, lambda: self._new_watch(job), replies)
        except TooLongError as error:
            answer = Answer(outcome="overflow", detail=f"the prompt is too long for the model ({error})")
        except ServerError as error:
            answer = Answer(outcome="error", detail=f"the server fails on this page alone ({error})")
        else:
            answer = self._read(job, replies[-1])
        answer.seconds = sum(reply.seconds for reply in replies)
        answer.call["server_seconds"] = round(sum(reply.server_seconds for reply in replies), 4)
        for reply in replies:  # Tries that were cut off were paid for too.
            if reply.parts or reply.finish:
                answer.input_tokens += reply.input_tokens or request.estimated_tokens
                answer.output_tokens += reply.output_tokens or estimate_tokens(reply.text)
                if reply.input_tokens is None:
                    answer.call["tokens_estimated"] = 1
        return answer

    def _read(self, job: Job, reply: Reply) -> Answer:
        answer = parse_answer(reply.text, self._served.profile.answer, self._settings.keep_furniture)
        finish = reply.finish
        if finish == "length":  # Unless it was streamed, nobody has watched it.
            finish = self._new_watch(job)(reply.text) or finish
        if finish in _FAULTY_ENDINGS:
            answer.outcome, answer.detail = _FAULTY_ENDINGS[finish]
        return answer

    def _new_watch(self, job: Job) -> Watch:
        loops = LoopWatch(job.evidence, in_json=self._served.profile.answer == "json")
        room = self._served.context_tokens * MOST_CHARACTERS_PER_TOKEN

        def watch(text: str) -> str | None:
            nonlocal room
            room -= len(text)
            return "repetition" if loops.feed(text) else "length" if room < 0 else None

        return watch


def _identity(served: Served, settings: Settings) -> Identity:
    profile = served.profile
    # A digest, since a user's profile may hold anything.
    shown: dict[str, object] = {
        "profile": hashlib.sha256(msgspec.json.encode(profile, order="sorted")).hexdigest()[:12],
        "longest_side": profile.longest_side,
        "revision": REVISION,
    }
    if profile.answer == "doctags":  # No other format tells furniture from text.
        shown["keep_furniture"] = settings.keep_furniture
    version = profile.revision or str(REVISION)
    return Identity(f"vlm:{profile.name}", served.root, version, msgspec.json.encode(shown).decode())


def _allow_connections(count: int) -> None:
    """The usual limit of 1,024 open files is less than a few servers' connections."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = count + OTHER_OPEN_FILES
    if 0 <= soft < wanted:
        resource.setrlimit(resource.RLIMIT_NOFILE, (wanted if hard < 0 else min(wanted, hard), hard))


@contextlib.contextmanager
def open_engine(
    endpoints: Sequence[Endpoint], settings: Settings, pool: WorkerPool, known_good: bool
) -> Iterator[VlmEngine]:
    """Closing it cancels the work in flight, and hangs up so that the servers drop it too."""
    opened: Future[VlmEngine] = Future()

    async def run() -> None:
        connector = aiohttp.TCPConnector(limit=0, keepalive_timeout=IDLE_CONNECTION_SECONDS)
        timeout = aiohttp.ClientTimeout(sock_connect=CONNECT_SECONDS)
        async with aiohttp.ClientSession(connector=connector, timeout=timeout) as session:
            try:
                served = await discover(session, endpoints, settings, known_good)
                fleet = Fleet(session, endpoints, served, settings)
                opened.set_result(VlmEngine(fleet, served, settings, pool))
            except Exception as error:
                opened.set_exception(error)
            await asyncio.Event().wait()

    def serve() -> None:
        with asyncio.Runner(loop_factory=lambda: loop):  # Leaving it cancels every task.
            loop.run_forever()

    loop = asyncio.new_event_loop()
    running = asyncio.run_coroutine_threadsafe(run(), loop)
    thread = threading.Thread(target=serve, name="vlm", daemon=True)
    thread.start()
    try:
        yield opened.result()
    finally:
        loop.call_soon_threadsafe(loop.stop)
        thread.join(CLOSING_SECONDS)
        del running  # Held until now, since the loop itself keeps no hold on a task.
