"""Asks the servers about a page. Workers build the request, and the event loop holds the connections."""

import resource
from collections.abc import Sequence
from contextlib import AsyncExitStack

import aiohttp

from pagemend.engines.base import Job
from pagemend.engines.vlm.approach import asks_new_rotation, choose_approach
from pagemend.engines.vlm.discovery import discover
from pagemend.engines.vlm.endpoint import Endpoint
from pagemend.engines.vlm.exchange import Reply, ServerError, TooLongError, Watch
from pagemend.engines.vlm.fleet import Fleet
from pagemend.engines.vlm.parsers import parse_answer
from pagemend.engines.vlm.repetition import LoopWatch
from pagemend.engines.vlm.request import Request, Served, build_request, estimate_tokens
from pagemend.runner import Runner
from pagemend.settings import Settings
from pagemend.workers import TaskError, warn_once
from pagereader.errors import UnreadableError
from repair.records import Answer, Outcome

CONNECT_SECONDS = 10
IDLE_CONNECTION_SECONDS = 2  # vLLM drops an idle connection after five, and a request could cross that.
MOST_CHARACTERS_PER_TOKEN = 16  # Stops a server that ignores the token limit.
OTHER_OPEN_FILES = 1024
CUT_SLACK = 2  # Tokens by which a cut prompt may differ from the limit.

_FAULTY_ENDINGS: dict[str, tuple[Outcome, str]] = {
    "repetition": ("loop", "it repeats more than the page holds"),
    "length": ("length", "the answer reached the token limit"),
}


class Client:
    def __init__(self, fleet: Fleet, served: Served, settings: Settings, runner: Runner) -> None:
        self.served, self.capacity = served, fleet.capacity
        self._fleet, self._settings, self._runner = fleet, settings, runner
        _allow_connections(fleet.capacity)

    async def convert(self, job: Job) -> Answer:
        profile = self.served.profile
        approach = choose_approach(profile, job)
        arguments = (self.served, job.page, job.evidence, approach)
        try:
            request = await self._runner.work(build_request, *arguments)
        except (TaskError, UnreadableError) as error:
            return Answer(outcome="error", detail=f"the page could not be prepared for the model: {error}")
        answer = await self._ask(job, request)
        answer.call |= {"rotation": approach.rotation, "output_limit": request.output_limit}
        if "temperature" not in self._fleet.refused:
            answer.call["temperature"] = approach.temperature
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
            answer = self._read(job, request, replies[-1])
        answer.seconds = sum(reply.seconds for reply in replies)
        answer.call["server_seconds"] = round(sum(reply.server_seconds for reply in replies), 4)
        for reply in replies:  # Tries that were cut off were paid for too.
            if reply.parts or reply.finish:
                answer.input_tokens += reply.input_tokens or request.estimated_tokens
                answer.output_tokens += reply.output_tokens or estimate_tokens(reply.text)
                if reply.input_tokens is None:
                    answer.call["tokens_estimated"] = 1
        return answer

    def _read(self, job: Job, request: Request, reply: Reply) -> Answer:
        profile, keep = self.served.profile, self._settings.keep_furniture
        answer = parse_answer(reply.text, profile.answer, keep, job.printed, request.frame)
        finish = (reply.finish or "").lower()
        if finish == "length":  # Unless it was streamed, nobody has watched it.
            finish = self._new_watch(job)(reply.text) or finish
        if finish.startswith("content_filter"):  # Gemini adds which.
            answer.outcome, answer.detail = "error", "the server's content filter stopped the answer"
        elif self._was_cut(request, reply.input_tokens):
            warn_once(
                "The server cuts long prompts. Give it more context (in Ollama, OLLAMA_CONTEXT_LENGTH)."
            )
            answer.outcome = "overflow" if profile.anchored else "error"  # Only an anchor can shrink.
            answer.detail = f"the server cut the prompt to {reply.input_tokens} tokens"
        elif finish in _FAULTY_ENDINGS:
            answer.outcome, answer.detail = _FAULTY_ENDINGS[finish]
        return answer

    def _was_cut(self, request: Request, counted: int | None) -> bool:
        """Ollama cuts a prompt to its context, or half of it, in silence. That is mostly a power of two."""
        if not counted:
            return False
        is_a_limit = any(abs(counted - 2**power) <= CUT_SLACK for power in range(10, 17))
        is_short = counted < request.estimated_tokens - CUT_SLACK
        return counted < request.fewest_tokens or (is_a_limit and is_short and not self.served.is_vllm)

    def _new_watch(self, job: Job) -> Watch:
        loops = LoopWatch(job.evidence, in_json=self.served.profile.answer.endswith("json"))
        room = self.served.context_tokens * MOST_CHARACTERS_PER_TOKEN

        def watch(text: str) -> str | None:
            nonlocal room
            room -= len(text)
            return "repetition" if loops.feed(text) else "length" if room < 0 else None

        return watch


def _allow_connections(count: int) -> None:
    """The usual limit of 1,024 open files is less than a few servers' connections."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = count + OTHER_OPEN_FILES
    if 0 <= soft < wanted:
        resource.setrlimit(resource.RLIMIT_NOFILE, (wanted if hard < 0 else min(wanted, hard), hard))


async def connect(
    stack: AsyncExitStack, endpoints: Sequence[Endpoint], settings: Settings, runner: Runner, known_good: bool
) -> Client:
    """Closing the stack hangs up, so that the servers drop the work in flight."""
    connector = aiohttp.TCPConnector(limit=0, keepalive_timeout=IDLE_CONNECTION_SECONDS)
    timeout = aiohttp.ClientTimeout(sock_connect=CONNECT_SECONDS)
    session = await stack.enter_async_context(aiohttp.ClientSession(connector=connector, timeout=timeout))
    served = await discover(session, endpoints, settings, known_good)
    return Client(Fleet(session, endpoints, served, settings), served, settings, runner)
