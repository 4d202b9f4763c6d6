"""One HTTP request to an OpenAI-compatible server."""

import email.utils
import math
import re
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from typing import Any

import aiohttp
import msgspec

from pagemend.engines.vlm.endpoint import KEY_VARIABLE, Endpoint
from pagereader.errors import UsageError

QUOTED_CHARACTERS = 300
# vLLM's wordings, then those of SGLang, llama.cpp and OpenAI.
_TOO_LONG = re.compile(r"maximum (context|model) length|input_tokens|context[ _](length|size|window)", re.I)

Watch = Callable[[str], str | None]
"""Sees each new part of an answer, and may return a finish reason to hang up with."""


class ServerError(Exception):
    """A request got no answer. `status` is None where the server gave none."""

    def __init__(
        self, message: str, status: int | None = None, retry_after: float | None = None, param: object = None
    ) -> None:
        super().__init__(message)
        self.status = status
        self.retry_after = retry_after
        self.param = param
        """The request's field that the server blames."""

    @property
    def is_busy(self) -> bool:
        return self.status == 429 or self.retry_after is not None

    @property
    def is_refusal(self) -> bool:
        """The server is running, and the same request would be refused again."""
        return self.status is not None and self.status < 500 and self.status != 408 and not self.is_busy


class UnreachableError(ServerError):
    """No connection was made, so the server never saw the request."""


class TooLongError(ServerError):
    """The prompt does not fit the model's context."""


class _Usage(msgspec.Struct, gc=False):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class _Message(msgspec.Struct, gc=False):
    content: str | None = None


class _Choice(msgspec.Struct, gc=False):
    delta: _Message | None = None
    message: _Message | None = None
    finish_reason: str | None = None


class _Completion(msgspec.Struct, gc=False):
    choices: list[_Choice] | None = None
    usage: _Usage | None = None
    error: Any = None


_decode_completion = msgspec.json.Decoder(_Completion).decode


@dataclass(eq=False)
class Reply:
    """Filled as the answer arrives, so that one that is cut off still tells what it cost."""

    parts: list[str] = field(default_factory=list)
    finish: str | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    seconds: float = 0.0
    server_seconds: float = 0.0
    """Its share of `seconds`, among the requests that were in flight with it."""
    heard: float = field(default_factory=time.monotonic)
    """When it was sent, or last made progress."""

    @property
    def text(self) -> str:
        return "".join(self.parts)


@asynccontextmanager
async def call(
    session: aiohttp.ClientSession, endpoint: Endpoint, path: str, body: bytes | None = None
) -> AsyncIterator[aiohttp.ClientResponse]:
    """A response with status 200. All that goes wrong, while reading it too, is a `ServerError`."""
    try:
        async with session.request(
            "POST" if body else "GET",
            endpoint.url + path,
            data=body,
            headers=endpoint.headers,
            proxy=endpoint.proxy,
            allow_redirects=False,  # Pages and the key go only where the user sent them.
        ) as response:
            if response.status != 200:
                raise await _refusal(endpoint, response)
            yield response
    except (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError) as error:
        raise UnreachableError(str(error)) from None
    except aiohttp.ClientResponseError as error:  # Its own text may quote a proxy's password.
        raise ServerError(_quote(endpoint, f"the reply is not valid HTTP ({error.message})")) from None
    except (aiohttp.ClientError, OSError) as error:
        raise ServerError(f"the connection broke ({type(error).__name__})") from None
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise ServerError(f"the reply is not in OpenAI's format ({error})", 200) from None


async def complete(
    session: aiohttp.ClientSession,
    endpoint: Endpoint,
    body: bytes,
    reply: Reply,
    watch: Watch,
) -> None:
    try:
        async with call(session, endpoint, "/chat/completions", body) as response:
            if response.content_type == "text/event-stream":
                await _read_stream(endpoint, response, reply, watch)
            else:
                _take(endpoint, await response.read(), reply)
                if not (reply.parts or reply.finish):
                    raise ServerError("the reply holds no completion")
                reply.finish = reply.finish or "stop"
    except ServerError:
        if reply.finish is None:  # Else only the token counts were still to come.
            raise
    if reply.finish is None:
        raise ServerError("the answer was cut off")


async def _read_stream(
    endpoint: Endpoint, response: aiohttp.ClientResponse, reply: Reply, watch: Watch
) -> None:
    rest = b""
    async for received in response.content.iter_any():
        known = len(reply.parts)
        *lines, rest = (rest + received).split(b"\n")
        for data in (line[5:].strip() for line in lines if line.startswith(b"data:")):
            if data and data != b"[DONE]":  # A gateway may say that after a cut. Only a finish reason counts.
                _take(endpoint, data, reply)
        if reply.finish is None and (reason := watch("".join(reply.parts[known:]))):
            reply.finish = reason
            response.close()  # The server frees the sequence when the connection closes.
            return


def _take(endpoint: Endpoint, data: bytes, reply: Reply) -> None:
    completion = _decode_completion(data)
    if completion.error:
        raise _error(endpoint, completion.error, None, None)
    if completion.usage:
        reply.input_tokens = completion.usage.prompt_tokens
        reply.output_tokens = completion.usage.completion_tokens
    for choice in completion.choices or ():
        message = choice.delta or choice.message
        if message and message.content:
            reply.parts.append(message.content)
        if choice.finish_reason in ("abort", "error"):
            raise ServerError(f"the server ended the answer with `{choice.finish_reason}`")
        reply.finish = choice.finish_reason or reply.finish
        reply.heard = time.monotonic()


async def _refusal(endpoint: Endpoint, response: aiohttp.ClientResponse) -> Exception:
    text = await response.text(errors="replace")
    try:
        error = msgspec.json.decode(text, type=_Completion).error or text
    except msgspec.DecodeError:
        error = text
    refusal = _error(endpoint, error, response.status, _seconds(response.headers.get("Retry-After", "")))
    # To a page, 403 may be moderation's answer. The probe tells: a bad key fails that too.
    if response.status == 401 or (response.status == 403 and response.method == "GET"):
        remedy = f"refused the key in {KEY_VARIABLE}" if endpoint.key else f"needs a key: set {KEY_VARIABLE}"
        return UsageError(f"{endpoint.url} {remedy} ({refusal})")
    return refusal


def _error(endpoint: Endpoint, error: object, status: int | None, retry_after: float | None) -> ServerError:
    fields = error if isinstance(error, dict) else {}
    said = fields.get("message", error)
    message = _quote(endpoint, f"HTTP {status}: {said}" if status else str(said))
    too_long = status in (None, 400, 413, 422) and _TOO_LONG.search(str(error))
    return (TooLongError if too_long else ServerError)(message, status, retry_after, fields.get("param"))


def _quote(endpoint: Endpoint, text: str) -> str:
    return " ".join(endpoint.redact(text).split())[:QUOTED_CHARACTERS]


def _seconds(retry_after: str) -> float | None:
    """The header holds seconds or a date."""
    try:
        seconds = float(retry_after)
    except ValueError:
        date = email.utils.parsedate_tz(retry_after)
        seconds = email.utils.mktime_tz(date) - time.time() if date else math.nan
    return max(0.0, seconds) if math.isfinite(seconds) else None
