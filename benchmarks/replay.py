"""What the VLM benchmarks share: recorded answers, and telling from a request's image which page it shows."""

import json
import subprocess
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pypdfium2 as pdfium
from numpy.typing import NDArray
from PIL import Image

from pagereader.evidence import PageRef
from pagereader.pdf import open_page, render

OLMOCR_2 = "allenai/olmOCR-2-7B-1025-FP8"


class Page(NamedTuple):
    pdf: Path
    number: int
    group: str
    answer: str | None
    """olmOCR's, if one was recorded."""


def load_pages(folder: Path, name: str) -> Iterator[Page]:
    root = folder.resolve() / name / "pdfs"
    recorded = dict(_recorded_answers(folder, name))
    for pdf in sorted(root.rglob("*.pdf")):
        stem = pdf.relative_to(root).with_suffix("").as_posix()
        with pdfium.PdfDocument(pdf) as document:
            numbers = range(1, len(document) + 1)
        group = pdf.parent.name if name == "pages" else name
        yield from (Page(pdf, number, group, recorded.get((stem, number))) for number in numbers)


def dolma_pages(file: Path) -> Iterator[tuple[Path, int, str]]:
    with file.open(encoding="utf-8") as lines:
        for record in map(json.loads, lines):
            for start, end, number in record["attributes"]["pdf_page_numbers"]:
                yield Path(record["metadata"]["Source-File"]), number, record["text"][start:end].strip()


def _recorded_answers(folder: Path, name: str) -> Iterator[tuple[tuple[str, int], str]]:
    for file in (folder / name).glob("*dolma.jsonl"):
        yield from (((pdf.stem, number), text) for pdf, number, text in dolma_pages(file))
    # The last in alphabetical order is the newest model.
    for outputs in sorted((folder / "outputs" / name).glob("olmocr*"))[-1:]:
        for file in outputs.rglob("*_pg*_repeat1.md"):
            stem, _, number = (
                file.relative_to(outputs).as_posix().removesuffix("_repeat1.md").rpartition("_pg")
            )
            yield (stem, int(number)), file.read_text(encoding="utf-8")


class Recogniser:
    """Finds the page most like an image, whoever rendered it and however it is turned.

    A larger `side` tells apart pages that look alike, and costs more.
    """

    def __init__(self, pages: Sequence[Page], side: int) -> None:
        self._side = side
        self._pages, views = [], []
        for page in pages:
            with open_page(PageRef(str(page.pdf), page.number)) as opened:
                # pdfium draws the crop box, and poppler the media box.
                for box in dict.fromkeys([opened.get_cropbox(), opened.get_mediabox()]):
                    if box != opened.get_cropbox():
                        opened.set_cropbox(*box)
                    thumbnail = _thumbnail(render(opened, 8 * side, grey=True), side)
                    views += [np.rot90(thumbnail, turns).ravel() for turns in range(4)]
                    self._pages += [page] * 4
        self._views = np.stack(views)

    def __call__(self, image: Image.Image) -> Page:
        image.draft("L", (2 * self._side,) * 2)
        # einsum stays on one thread, where a matrix product would take the cores under measurement.
        return self._pages[
            int(np.einsum("ij,j->i", self._views, _thumbnail(image, self._side).ravel()).argmax())
        ]


def _thumbnail(image: Image.Image, side: int) -> NDArray[np.float32]:
    pixels = np.array(image.convert("L").resize((side, side), Image.Resampling.BOX), np.float32)
    pixels -= pixels.mean()
    return pixels / np.float32(np.linalg.norm(pixels) or 1)


def run_pagemend(pdfs: Sequence[Path], workspace: Path, url: str, *flags: str) -> None:
    """Converts links to the PDFs, named `0.pdf`, `1.pdf` and so on."""
    source = workspace.with_name(f"{workspace.name}-source")
    source.mkdir()
    for number, pdf in enumerate(pdfs):
        (source / f"{number}.pdf").symlink_to(pdf.resolve())
    command = [
        str(Path(sys.executable).with_name("pagemend")),
        "convert",
        str(source),
        "--out",
        str(workspace),
    ]
    finished = subprocess.run([*command, "--server", url, *flags], capture_output=True, text=True)
    if finished.returncode not in (0, 3):
        raise RuntimeError(f"pagemend failed:\n{finished.stderr[-2000:]}")
