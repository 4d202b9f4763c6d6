"""The body of a chat completion request. Building one touches the PDF, so it runs in a worker process."""

import base64
import io
import re
from typing import TYPE_CHECKING, Any, NamedTuple

import msgspec

from pagemend.engines.vlm.approach import Approach
from pagemend.engines.vlm.profiles import ANCHOR_SLOT, Profile
from pagemend.engines.vlm.regions import Frame
from pagereader.evidence import Evidence, PageRef

if TYPE_CHECKING:
    from PIL import Image

JPEG_QUALITY = 92
PATCH = (
    28  # The side of a token's pixels in Qwen2-VL and dots.ocr. Others are within a factor of two in area.
)
PIXELS_PER_TOKEN = PATCH * PATCH
SMALLEST_SIDE = 1024  # Some scans state a page the size of a stamp.
CHARACTERS_PER_TOKEN = 4
TOKENS_PER_EVENT = 8  # Fewer stream events spare both sides' CPU, and a loop is still seen in time.
SMALLEST_SHRUNK_ANCHOR = 1000

_ONE_TOKEN_EACH = re.compile(r"[0-9\[\]\u0800-\uffff]")

_WORD = re.compile(r"[^\W\d_]+|\d+")

_PAGE_PROPERTIES = {
    # The model commits to the language and the rotation before it writes the text.
    "primary_language": {"anyOf": [{"type": "string", "pattern": "^[a-z]{2,3}$"}, {"type": "null"}]},
    "is_rotation_valid": {"type": "boolean"},
    "rotation_correction": {"type": "integer", "enum": [0, 90, 180, 270]},
    "is_table": {"type": "boolean"},
    "is_diagram": {"type": "boolean"},
    "natural_text": {"type": ["string", "null"]},
}
_PAGE_SCHEMA = {
    "type": "object",
    "properties": _PAGE_PROPERTIES,
    "required": list(_PAGE_PROPERTIES),
    "additionalProperties": False,
}


class Served(NamedTuple):
    """A model as a server offers it."""

    model: str
    root: str
    """What the server loaded, where `model` is an alias."""
    profile: Profile
    context_tokens: int
    is_vllm: bool


class Request(NamedTuple):
    body: bytes
    anchor_budget: int
    estimated_tokens: int
    """The size of the prompt, for when the server does not say."""
    fewest_tokens: int
    """What no tokenizer could bring the prompt below."""
    output_limit: int
    frame: Frame


def estimate_tokens(text: str) -> int:
    rest, single = _ONE_TOKEN_EACH.subn("", text)
    return single + -(-len(rest) // CHARACTERS_PER_TOKEN)


def page_image(profile: Profile, page: PageRef, rotation: int) -> "Image.Image":
    from pagereader.pdf import open_page, render

    with open_page(page) as opened:
        at_dpi = max(SMALLEST_SIDE, round(max(opened.get_size()) * profile.dpi / 72))
        return render(
            opened, min(profile.longest_side, at_dpi) if profile.dpi else profile.longest_side, rotation
        )


def page_prompt(
    profile: Profile, page: PageRef, evidence: Evidence, budget: int, room: int
) -> tuple[str, int]:
    """The prompt, and the anchor budget at which it comes nearest to fitting in `room` tokens."""
    if not profile.anchored:
        return profile.prompt, 0
    from pagemend.engines.vlm.anchor import read_contents, write_anchor

    contents = read_contents(page, evidence)
    while True:
        prompt = profile.prompt.replace(ANCHOR_SLOT, write_anchor(contents, budget))
        if budget // 2 < SMALLEST_SHRUNK_ANCHOR or estimate_tokens(prompt) <= room:
            return prompt, budget
        budget //= 2


def build_request(served: Served, page: PageRef, evidence: Evidence, approach: Approach) -> Request:
    profile = served.profile
    image = page_image(profile, page, approach.rotation)
    image_tokens = image.width * image.height // PIXELS_PER_TOKEN
    # An answer that is cut short is paid for in vain, so the anchor makes way for a long one.
    answer_tokens = estimate_tokens(" ".join(block.text for block in evidence.blocks))
    room = served.context_tokens - image_tokens - answer_tokens
    prompt, budget = page_prompt(profile, page, evidence, approach.anchor_budget, room)
    limit = profile.output_tokens * (2 if approach.wants_room or answer_tokens > profile.output_tokens else 1)
    tokens = image_tokens + estimate_tokens(prompt)
    # With no limit, the server grants what the prompt leaves. Some refuse a limit that might not fit.
    fits = limit + min(limit, 2 * tokens) <= served.context_tokens
    body = _body(served, prompt, image, approach.temperature, limit if fits else None)
    fewest = min(len(_WORD.findall(prompt)), len(prompt) // CHARACTERS_PER_TOKEN)
    # A model that counts in pixels counts those of the image once the server has rounded it to patches.
    width, height = (profile.box_scale or max(1, round(side / PATCH)) * PATCH for side in image.size)
    frame = Frame((width, height), (evidence.width, evidence.height), approach.rotation)
    return Request(body, budget, tokens, fewest, max(0, min(limit, served.context_tokens - tokens)), frame)


def build_probe(served: Served) -> bytes:
    """A request like any page's, for one token about an empty sheet: only a sick server fails it."""
    from PIL import Image

    side = served.profile.longest_side
    prompt = served.profile.prompt.replace(ANCHOR_SLOT, "")
    return _body(served, prompt, Image.new("RGB", (side * 3 // 4, side), "white"), 0.0, 1)


def _body(served: Served, prompt: str, image: "Image.Image", temperature: float, limit: int | None) -> bytes:
    profile = served.profile
    parts: list[dict[str, Any]] = [{"type": "image_url", "image_url": {"url": _data_url(image, profile)}}]
    if prompt:
        parts.insert(1 if profile.image_first else 0, {"type": "text", "text": prompt})
    body: dict[str, Any] = {
        "model": served.model,
        "messages": [{"role": "user", "content": parts}],
        "temperature": temperature,
        "stream": True,
        "stream_options": {"include_usage": True},
    }
    if limit:
        body["max_tokens"] = limit
    if served.is_vllm:  # Other servers may refuse fields that they do not know.
        body["stream_options"]["continuous_usage_stats"] = True  # So a hang-up knows what it spent.
        body["stream_interval"] = TOKENS_PER_EVENT
        if temperature > profile.temperatures[0]:
            # vLLM's defaults come from the model, and a `top_k` of 1 there would undo any temperature.
            body |= {"top_k": -1, "top_p": 1}
    if profile.constrained:
        schema = {"name": "page", "schema": _PAGE_SCHEMA, "strict": True}
        body["response_format"] = {"type": "json_schema", "json_schema": schema}
    return msgspec.json.encode(body | profile.request)


def _data_url(image: "Image.Image", profile: Profile) -> str:
    file = io.BytesIO()
    if profile.image_format == "jpeg":
        image.save(file, "JPEG", quality=JPEG_QUALITY)
    else:
        image.save(file, "PNG", compress_level=1)
    return f"data:image/{profile.image_format};base64,{base64.b64encode(file.getbuffer()).decode()}"
