"""What runs inside a MinerU worker. Imports wait until then, as the main process names these functions."""

import functools
import io
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from pagemend.engines.base import Job
from pagereader.boxes import holds_centre
from pagereader.errors import PagemendError
from pagereader.evidence import Evidence
from pagereader.markdown.dialect import normalize
from repair.records import Answer

PUBLISHER = "opendatalab"
HUB_SECONDS = 5
_FIGURES = ("image", "chart")
_WRAPPERS = re.compile(
    r'<a id="[^"<>]*"></a>\n?|</?small>|</?span\b[^<>]*>|<div class="docvortex[^<>]*>\n|\n</div>'
)
_ESCAPED_PRICE = re.compile(r"\\(?=\$ ?[0-9])")


def probe_hub(repository: str) -> None:
    """Fails in seconds where MinerU's own download, which sets no time limit, would hang."""
    from huggingface_hub import HfApi

    with _plain_errors():
        HfApi().model_info(f"{PUBLISHER}/{repository}", timeout=HUB_SECONDS)


def fetch_weights(tier: str) -> None:
    from mineru.model.registry import model_repos_for_tier

    with _plain_errors():
        for repository in model_repos_for_tier(tier):
            repository.ensure()


@contextmanager
def _plain_errors() -> Iterator[None]:
    """A client's own message can quote the address of a mirror or proxy, credentials and all."""
    try:
        yield
    except Exception as error:
        status = getattr(getattr(error, "response", None), "status_code", None)
        cause = f"HTTP {status}" if status else getattr(error, "strerror", None) or type(error).__name__
        raise PagemendError(cause) from None


@functools.cache
def load(tier: str) -> None:
    """Parses an empty page, after which MinerU keeps its code and models loaded."""
    import pypdfium2 as pdfium

    with pdfium.PdfDocument.new() as document:
        document.new_page(200, 200).close()
        _analyze(_save(document), tier, "txt")


def reads_ink(job: Job, tier: str) -> bool:
    """Else it copies the text layer, which is exact where it is trusted and covers the page."""
    return tier != "flash" and (job.evidence.layer != "trusted" or bool(job.evidence.unread))


def parse_page(job: Job, tier: str, keep_furniture: bool) -> Answer:
    evidence = job.evidence
    if tier == "flash" and not evidence.blocks:
        return Answer(outcome="error", detail="MinerU's tier flash needs a good text layer")
    load(tier)
    started = time.perf_counter()
    parsed = _analyze(_cut_out(job), tier, "ocr" if reads_ink(job, tier) else "txt")
    for page in parsed.pages if not keep_furniture else ():
        page.blocks = [block for block in page.blocks if not _is_furniture(block, evidence)]
    return Answer(
        normalize(_markdown(parsed, keep_furniture), job.printed), seconds=time.perf_counter() - started
    )


def _is_furniture(block: Any, evidence: Evidence) -> bool:
    """Flash knows a running header only by its repeating, and it is given one page."""
    if not block.bbox or evidence.rotation:
        return False
    left, top, right, bottom = block.bbox
    box = (left * evidence.width, top * evidence.height, right * evidence.width, bottom * evidence.height)
    kinds = {
        each.kind for each in evidence.blocks if holds_centre(box, each.box) or holds_centre(each.box, box)
    }
    return kinds == {"furniture"}


def _cut_out(job: Job) -> bytes:
    """The page alone, upright and unlocked. Given the file, MinerU would read all of it for every page."""
    import pypdfium2 as pdfium

    from pagereader.pdf import open_page

    with open_page(job.page) as page, pdfium.PdfDocument.new() as single:
        single.import_pages(page.pdf, [job.page.number - 1])
        if job.evidence.rotation:
            copy = single[0]
            copy.set_rotation((copy.get_rotation() + job.evidence.rotation) % 360)
            copy.close()
        return _save(single)


def _save(document: Any) -> bytes:
    buffer = io.BytesIO()
    document.save(buffer)
    return buffer.getvalue()


def _analyze(pdf: bytes, tier: str, parse_mode: str) -> Any:
    from mineru.backend.analyze import doc_analyze
    from mineru.parser.tier import effort_for_tier

    # Image analysis describes figures in words that are not on the page.
    return doc_analyze(pdf, effort=effort_for_tier(tier), parse_mode=parse_mode, image_analysis=False)[0]


def _markdown(parsed: Any, keep_furniture: bool) -> str:
    from mineru.render import RenderMode, render_markdown

    for page in parsed.pages:
        for block in page.blocks:
            if block.type in _FIGURES:  # Their captions stay; the labels inside them go.
                for part in block.content:
                    if part.type == f"{block.type}_body":
                        part.content = ""
    mode = RenderMode.FULL if keep_furniture else RenderMode.DEFAULT
    markdown = render_markdown(parsed, mode=mode, image_renderer=lambda _block: "")
    return _ESCAPED_PRICE.sub("", _WRAPPERS.sub("", markdown))
