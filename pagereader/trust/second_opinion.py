"""The text layer as pypdf reads it. Each library garbles fonts that the other reads."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pypdfium2 as pdfium

from pagereader.evidence import PageRef, Point, Strip
from pagereader.ocr.strips import THICKNESS_PER_EM, angle, box_of
from pagereader.runs import Run
from pagereader.text_layer.space import display_matrix
from pagereader.text_layer.spelling import spell
from pagereader.trust.wording import UNMAPPED


def pypdf_runs(ref: PageRef, page: pdfium.PdfPage, strips: Sequence[Strip]) -> list[Run]:
    """pypdf knows where text starts but not where it ends, so each piece joins its drawn line."""
    matrix = display_matrix(page)
    boxes = np.array([box_of(strip) for strip in strips])
    reach = np.array([strip.thickness for strip in strips])
    pieces: dict[int, list[str]] = {}
    for origin, text in _pieces(ref):
        point = np.array(origin) @ matrix[:2] + matrix[2]
        apart = np.maximum(np.maximum(boxes[:, :2] - point, point - boxes[:, 2:]), 0).sum(axis=1)
        nearest = int(apart.argmin())
        if apart[nearest] <= reach[nearest]:
            pieces.setdefault(nearest, []).append(text)
    runs = [
        Run(
            spell(" ".join("".join(texts).split())),
            box_of(strips[at]),
            strips[at].thickness / THICKNESS_PER_EM,
            angle=angle(strips[at]),
        )
        for at, texts in pieces.items()
    ]
    return [run for run in runs if run.text and not UNMAPPED.search(run.text)]


def _pieces(ref: PageRef) -> list[tuple[Point, str]]:
    import pypdf

    pieces = []

    def visit(text: str, outer: list[float], inner: list[float], _font: Any, _size: float) -> None:
        if text.strip():
            x, y = pypdf.mult(inner, outer)[4:]
            pieces.append(((x, y), text))

    try:
        with open(ref.file, "rb") as file:  # noqa: PTH123  Given a path, pypdf reads the whole file.
            reader = pypdf.PdfReader(file)
            if reader.is_encrypted:
                reader.decrypt(ref.password or "")
            reader.pages[ref.number - 1].extract_text(visitor_text=visit)
    except Exception:  # pypdf raises all kinds on damaged files. OCR reads the page then.
        return []
    return pieces
