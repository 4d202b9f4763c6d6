"""`read`, `audit` and `repair` on one document, with no workspace."""

import functools
import importlib
import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from pagemend.document import Document, pages_of
from pagemend.engines.roster import Engines
from pagemend.flow import Flow
from pagemend.page_pool import shared_pool
from pagemend.pdf_file import PdfFile
from pagemend.settings import Settings
from pagereader.errors import UsageError

Pdf = str | os.PathLike[str] | bytes


def read(
    pdf: Pdf,
    pages: Iterable[int] | None = None,
    server: str | None = None,
    *,
    model: str | None = None,
    keep_furniture: bool = False,
) -> Document:
    """Converts a PDF or a picture. `pages` count from 1. Hard pages go to `server`, a URL ending in /v1."""
    with _opened(pdf, server, model, keep_furniture) as (engines, file):
        numbers = set()
        for number in range(1, file.pages + 1) if pages is None else pages:
            if not 1 <= number <= file.pages:
                raise UsageError(f"there is no page {number}: the document has pages 1 to {file.pages}")
            numbers.add(number)
        flow, ordered = Flow(engines), sorted(numbers)
        steps = (functools.partial(flow.convert, file.page(number)) for number in ordered)
        results = engines.runner.run(engines.runner.each(steps))
    return Document.of(pages_of(dict(zip(ordered, results, strict=True)), keep_furniture))


def audit(markdown: str, pdf: Pdf) -> Document:
    """Checks any converter's Markdown against its PDF. Findings' spans are offsets in `markdown`."""
    return _review(markdown, pdf, None, None, mend=False)


def repair(
    markdown: str,
    pdf: Pdf,
    server: str | None = None,
    *,
    model: str | None = None,
    cut_inventions: bool = False,
) -> Document:
    """Mends the pages that fail their audit, and leaves all other text as it is.

    A passage that is not on the page may be a note: it is reported, and stays unless `cut_inventions`.
    """
    return _review(markdown, pdf, server, model, mend=True, cut_inventions=cut_inventions)


def _review(
    markdown: str, pdf: Pdf, server: str | None, model: str | None, mend: bool, cut_inventions: bool = False
) -> Document:
    from pagemend.converted.review import review_text

    with _opened(pdf, server, model) as (engines, file):
        return engines.runner.run(review_text(markdown, file, engines, mend, cut_inventions))


@contextmanager
def _opened(
    pdf: Pdf, server: str | None, model: str | None, keep_furniture: bool = False
) -> Iterator[tuple[Engines, PdfFile]]:
    if model and not server:
        raise UsageError("a model needs a server")
    settings = Settings(servers=(server,) if server else (), model=model, keep_furniture=keep_furniture)
    with (
        tempfile.TemporaryDirectory(prefix="pagemend-") as scratch,
        Engines(settings, shared_pool()) as engines,
    ):
        path = Path(scratch, "document.pdf") if isinstance(pdf, bytes) else Path(pdf).expanduser()
        if isinstance(pdf, bytes):
            path.write_bytes(pdf)
        elif not path.is_file():
            raise UsageError(f"{path} is not a file")
        importlib.import_module("pagereader.document")  # On the other core, meanwhile.
        engines.try_servers()
        yield engines, engines.runner.run(PdfFile.open(path, engines.runner, Path(scratch)))
