"""A scripted OpenAI-compatible server on loopback, for injecting faults.

    with ScriptedServer(lambda request: Loop() if request.shows(4) else None) as server:
        ...  # server.url, server.requests

The script returns a behaviour for each request. `None` reads a page of `tests.support.pdfs` correctly from
the prompt's anchor, and a string is short for `Say(string)`. Wire formats follow vLLM's.
"""

import base64
import contextlib
import io
import itertools
import json
import re
import socket
import struct
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from PIL import Image

from tests.support.pdfs import paragraphs

ANCHORED_MODEL = "allenai/olmOCR-7B-0225-preview"
CHARACTERS_PER_TOKEN = 4
PIXELS_PER_TOKEN = 28 * 28  # Qwen2-VL's merged patches.
PARAGRAPH_GAP = 20


@dataclass
class Request:
    body: dict
    headers: dict
    number: int
    """Counted from 0, in order of arrival."""
    output_tokens: int = 0
    """Generated so far."""
    hung_up: bool = False

    def _part(self, kind):
        return next((part[kind] for part in self.body["messages"][-1]["content"] if kind in part), "")

    @property
    def prompt(self):
        return self._part("text")

    @property
    def image(self):
        return Image.open(io.BytesIO(base64.b64decode(self._part("image_url")["url"].partition(",")[2])))

    @property
    def input_tokens(self):
        width, height = self.image.size
        return len(self.prompt) // CHARACTERS_PER_TOKEN + width * height // PIXELS_PER_TOKEN

    @property
    def text(self):
        """The anchor's lines, joined into paragraphs."""
        text, above = "", None
        for y, line in re.findall(r"^\[-?\d+x(-?\d+)\](.*)$", self.prompt, re.MULTILINE):
            if above is not None:
                text += "\n\n" if abs(above - int(y)) > PARAGRAPH_GAP else " "
            text, above = text + line, int(y)
        return text

    def shows(self, seed):
        """Whether this is the page of `tests.support.pdfs` with that seed. It needs an anchored profile."""
        return paragraphs(seed)[0] in self.text


@dataclass
class Raw:
    """The model's output, exactly."""

    content: str
    finish: str = "stop"


@dataclass
class Say:
    """A page's text in the format that the prompt asks for. `Say(None)` is an answer with no text."""

    text: str | None
    rotate: int = 0
    finish: str = "stop"


@dataclass
class Loop:
    """`start`, then `unit` until the token limit or a hang-up. A callable `unit` gets 1, 2, 3 and so on."""

    unit: str | Callable[[int], str] = "The same words come round again. "
    start: str = ""


@dataclass
class Status:
    code: int
    message: str = "scripted failure"
    headers: dict = field(default_factory=dict)
    param: str | None = None


@dataclass
class Stall:
    """Sends `text` as the start of an answer, if there is any, and then nothing."""

    text: str = ""


@dataclass
class Reset:
    """Sends `text` as the start of an answer, if there is any, and dies.

    `how` is `reset` (TCP), `close` (a tidy end with no finish reason) or `event` (an error in the stream).
    """

    text: str = ""
    how: str = "reset"


def _wrap(request, text, rotate=0):
    fields = {
        "primary_language": "en",
        "is_rotation_valid": not rotate,
        "rotation_correction": rotate,
        "is_table": False,
        "is_diagram": False,
    }
    if "RAW_TEXT_START" in request.prompt:
        return json.dumps({**fields, "natural_text": text}, ensure_ascii=False)
    if "front matter" in request.prompt:
        return (
            "---\n" + "".join(f"{name}: {value}\n" for name, value in fields.items()) + f"---\n{text or ''}"
        )
    return text or ""


def _unfinished(request, text):
    return _wrap(request, text).removesuffix('"}')


def _tokens(pieces):
    rest = ""
    for piece in pieces:
        rest += piece
        whole = len(rest) - len(rest) % CHARACTERS_PER_TOKEN
        yield from (rest[at : at + CHARACTERS_PER_TOKEN] for at in range(0, whole, CHARACTERS_PER_TOKEN))
        rest = rest[whole:]
    if rest:
        yield rest


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def handle(self):
        self.owner = self.server.owner
        self.owner.connections.add(self.connection)
        with contextlib.suppress(OSError):
            super().handle()
        self.owner.connections.discard(self.connection)

    def do_GET(self):
        if self.path == "/health":
            self._send_json(200, {})
        elif not self._refused("/v1/models"):
            cards = [
                {"id": name, "root": name, "owned_by": "vllm", **self.owner.card}
                for name in self.owner.models
            ]
            self._send_json(200, {"object": "list", "data": cards})

    def do_POST(self):
        length = int(self.headers["Content-Length"])
        raw = self.rfile.read(length)
        if len(raw) < length or self._refused("/v1/chat/completions"):
            return
        with self.owner.lock:
            request = Request(json.loads(raw), dict(self.headers), len(self.owner.requests))
            self.owner.requests.append(request)
        try:
            self._behave(request, self.owner.script(request))
        except OSError:
            request.hung_up = self.close_connection = True

    def _refused(self, *paths):
        if self.path not in paths:
            self._send_json(404, {"detail": "Not Found"})
        elif self.owner.key and self.headers["Authorization"] != f"Bearer {self.owner.key}":
            self._send_json(401, {"error": "Unauthorized"})
        else:
            return False
        return True

    def _behave(self, request, behaviour):
        match behaviour:
            case None | str():
                self._behave(request, Say(request.text if behaviour is None else behaviour))
            case Say(text, rotate, finish):
                self._answer(request, [_wrap(request, text, rotate)], finish)
            case Raw(content, finish):
                self._answer(request, [content], finish)
            case Loop(unit, start):
                opening = len(_unfinished(request, ""))
                units = map(unit, itertools.count(1)) if callable(unit) else itertools.repeat(unit)
                rest = (_unfinished(request, each)[opening:] for each in units)
                self._answer(request, itertools.chain([_unfinished(request, start)], rest), "length", True)
            case Status(code, message, headers, param):
                self._send_json(code, {"error": {"message": message, "param": param, "code": code}}, headers)
            case Stall() | Reset():
                self._break_off(request, behaviour)

    def _break_off(self, request, behaviour):
        how = getattr(behaviour, "how", "stall")
        self.close_connection = True
        if behaviour.text or how in ("close", "event"):
            self._start_stream()
            self._send_chunk(self._event(request, _unfinished(request, behaviour.text)))
        if how == "stall":
            self.connection.recv(1)  # Returns when the client hangs up or the server stops.
        elif how == "reset":
            self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            self.rfile.close()
            self.connection.close()
        else:
            error = 'data: {"error": {"message": "engine died", "code": 500}}\n\n' if how == "event" else ""
            self._send_chunk(error + "data: [DONE]\n\n")
            self._send_chunk("")

    def _answer(self, request, pieces, finish, paced=False):
        limit = request.body.get("max_tokens") or 8192
        tokens = list(itertools.islice(_tokens(pieces), limit + 1))
        if len(tokens) > limit:
            tokens, finish = tokens[:limit], "length"
        usage = {"prompt_tokens": request.input_tokens, "completion_tokens": len(tokens)}
        usage["total_tokens"] = sum(usage.values())
        if not (request.body.get("stream") and self.owner.streams):
            request.output_tokens = len(tokens)
            choice = {"message": {"role": "assistant", "content": "".join(tokens)}, "finish_reason": finish}
            return self._send_json(200, {"choices": [choice], "usage": usage})
        self._start_stream()
        # A loop comes at a model's pace, so that a hang-up finds most of it unwritten.
        step = 4 if paced else self.owner.tokens_per_event
        for at in range(0, len(tokens), step):
            request.output_tokens = min(at + step, len(tokens))
            self._send_chunk(self._event(request, "".join(tokens[at : at + step]), usage["prompt_tokens"]))
            if paced:
                threading.Event().wait(0.004)
        ending = self._event(request, "", usage["prompt_tokens"], finish)
        if request.body.get("stream_options", {}).get("include_usage") and self.owner.reports_usage:
            ending += f"data: {json.dumps({'choices': [], 'usage': usage})}\n\n"
        self._send_chunk(ending + "data: [DONE]\n\n")
        return self._send_chunk("")

    def _event(self, request, content, input_tokens=0, finish=None):
        event = {"choices": [{"index": 0, "delta": {"content": content}, "finish_reason": finish}]}
        if request.body.get("stream_options", {}).get("continuous_usage_stats") and self.owner.reports_usage:
            event["usage"] = {"prompt_tokens": input_tokens, "completion_tokens": request.output_tokens}
        return f"data: {json.dumps(event)}\n\n"

    def _start_stream(self):
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream; charset=utf-8")
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()

    def _send_chunk(self, text):
        data = text.encode()
        self.wfile.write(b"%x\r\n%s\r\n" % (len(data), data))

    def _send_json(self, code, value, headers=None):
        data = json.dumps(value).encode()
        self.send_response(code)
        for name, text in {"Content-Type": "application/json", **(headers or {})}.items():
            self.send_header(name, text)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)


class _Listener(ThreadingHTTPServer):
    request_queue_size = 2048


class ScriptedServer:
    """`script` may be replaced at any time, and may block. `card` adds fields to each model's listing."""

    def __init__(
        self,
        script=lambda request: None,
        *,
        models=(ANCHORED_MODEL,),
        card=None,
        key=None,
        streams=True,
        reports_usage=True,
        tokens_per_event=16,
        port=0,
    ):
        self.script, self.models, self.card, self.key = script, models, card or {}, key
        self.streams, self.reports_usage, self.tokens_per_event = streams, reports_usage, tokens_per_event
        self.port = port
        self.requests = []
        self.connections = set()
        self.lock = threading.Lock()
        self._listener = None

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}/v1"

    def start(self):
        """Listens again on the same port after `stop`."""
        self._listener = _Listener(("127.0.0.1", self.port), _Handler)
        self._listener.owner = self
        self.port = self._listener.server_address[1]
        threading.Thread(target=self._listener.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def stop(self):
        """Dies as a killed server does: answers in flight are cut, and connections are refused."""
        with self.lock:
            listener, self._listener = self._listener, None
        if listener:
            listener.shutdown()
            listener.server_close()
        for connection in list(self.connections):
            with contextlib.suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.stop()
