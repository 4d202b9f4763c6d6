"""Turns a page into a training example. All here opens PDFs, so it runs in worker processes."""

import io
import json

import msgspec

from pagemend.engines.vlm.profiles import OLMOCR
from pagemend.engines.vlm.request import (
    JPEG_QUALITY,
    PIXELS_PER_TOKEN,
    estimate_tokens,
    page_image,
    page_prompt,
)
from pagereader.evidence import PageRef
from pagereader.gather import gather
from pagereader.intake import inspect_file
from repair.records import PageFields


def write_answer(text: str, fields: PageFields | None) -> str:
    """The image is turned as the teacher saw it, so it needs no further turn."""
    upright = msgspec.structs.replace(fields or PageFields(), is_rotation_valid=True, rotation_correction=0)
    return json.dumps({**msgspec.structs.asdict(upright), "natural_text": text}, ensure_ascii=False)


def pose_question(ref: PageRef, rotation: int, answer: str) -> tuple[bytes, str]:
    """The image and the prompt, as `convert` will send them to the trained model."""
    image, file = page_image(OLMOCR, ref, rotation), io.BytesIO()
    image.save(file, "JPEG", quality=JPEG_QUALITY)
    room = OLMOCR.context_tokens - image.width * image.height // PIXELS_PER_TOKEN - estimate_tokens(answer)
    prompt, _ = page_prompt(OLMOCR, ref, gather(ref), OLMOCR.anchor_characters, room)
    return file.getvalue(), prompt


def count_pages(file: str) -> int:
    return inspect_file(file, [])[1]


def page_key(ref: PageRef) -> str | None:
    """None for a blank page, which any document may share."""
    evidence = gather(ref)
    return None if evidence.blank else evidence.key
