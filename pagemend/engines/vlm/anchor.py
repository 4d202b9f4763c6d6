"""The anchor: a page's own text with positions, in the shape that olmOCR was trained on."""

import contextlib
import functools
import re
from collections.abc import Sequence
from copy import copy
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from pagemend.engines.vlm.kerning import without_kerning
from pagereader.blocks import Box
from pagereader.evidence import Evidence, PageRef
from pagereader.folding import squeeze
from pagereader.pdf import PAGES_BETWEEN_REOPENS

if TYPE_CHECKING:
    from pypdf import PdfReader

ELEMENT_CHARACTERS = 250  # olmOCR's limit.
TOUCHING_POINTS = 0.5  # olmOCR merges images this close.
IMAGE_SHARE = 0.25  # A page of a thousand icons must leave room for its text.
# Below this share, pypdf has garbled or missed text that pdfium read, and the evidence makes the anchor.
MIN_AGREEMENT = 0.85
SAMPLED_WORDS = 200
MOST_CONTENT_BYTES = 1 << 20  # pypdf takes about a second for this much of a map or a plot.

_ESCAPES = str.maketrans({"[": r"\[", "]": r"\]", "\n": r"\n", "\r": r"\r", "\t": r"\t"})
# A server turns these into control tokens, so a page that quotes one could end its own prompt.
_CONTROL_TOKEN = re.compile(r"<(?=\|[\w:.-]+\|>|/?(?:image|s|end_of_\w+|fake_token\w+|global-img)>)")


class Piece(NamedTuple):
    x: float
    y: float
    text: str


class Contents(NamedTuple):
    """In points from the lower left corner."""

    width: float
    height: float
    images: list[Box]
    pieces: list[Piece]


def read_contents(ref: PageRef, evidence: Evidence) -> Contents:
    """As pypdf reads the page, which is what the model knows, but never text that the evidence rejects."""
    lines = [line for block in evidence.blocks for line in block.lines]
    with contextlib.suppress(Exception):  # pypdf raises anything on files that pdfium reads well.
        contents = _read_with_pypdf(ref)
        if contents and not lines:
            return contents._replace(pieces=[])
        if contents and _agrees(contents.pieces, " ".join(line.text for line in lines)):
            return contents
    top = evidence.height
    images = [(left, top - bottom, right, top - upper) for left, upper, right, bottom in evidence.images]
    pieces = [Piece(line.box[0], top - line.box[3], line.text) for line in lines]
    return Contents(evidence.width, top, images, pieces)


def write_anchor(contents: Contents, budget: int) -> str:
    """At most `budget` characters, though the dimensions are always there."""
    head = f"Page dimensions: {contents.width:.1f}x{contents.height:.1f}\n"
    images = ["[Image {:.0f}x{:.0f} to {:.0f}x{:.0f}]\n".format(*box) for box in _merge(contents.images)]
    pieces = [piece for piece in contents.pieces if piece.text.strip()]
    texts = [f"[{x:.0f}x{y:.0f}]{_tidy(text)}\n" for x, y, text in pieces]
    room = budget - len(head)
    image_room = max(int(room * IMAGE_SHARE), room - sum(map(len, texts)))
    head += _fit(images, [], image_room)
    return head + _fit(texts, _outermost(pieces), budget - len(head))


def _fit(lines: Sequence[str], favoured: Sequence[int], room: int) -> str:
    """The favoured lines, then lines from both ends inwards while there is room, in their own order."""
    inwards = sorted(range(len(lines)), key=lambda index: min(index, len(lines) - 1 - index))
    kept = []
    for index in dict.fromkeys([*inwards[:2], *favoured, *inwards]):
        room -= len(lines[index])
        if room < 0:
            break
        kept.append(index)
    return "".join(lines[index] for index in sorted(kept))


def _outermost(pieces: Sequence[Piece]) -> list[int]:
    """The order of a content stream need not be that of the page."""
    if not pieces:
        return []
    axes = ([piece.y for piece in pieces], [piece.x for piece in pieces])
    return [values.index(pick(values)) for values in axes for pick in (max, min)]


def _tidy(text: str) -> str:
    if not (text.isascii() and text.strip().isprintable()):
        import ftfy

        text = ftfy.fix_text(text)  # As in olmOCR: ligatures, curly quotes and control characters.
    text = _CONTROL_TOKEN.sub("< ", text.strip()).translate(_ESCAPES)
    if len(text) <= ELEMENT_CHARACTERS:
        return text
    half = ELEMENT_CHARACTERS // 2 - 3
    start, end = text[:half], text[-half:]
    return f"{start.rpartition(' ')[0] or start} ... {end.partition(' ')[2] or end}"


def _merge(boxes: Sequence[Box]) -> list[Box]:
    """Strips and tiles of one picture are drawn one after another, so one pass joins them."""
    merged: list[Box] = []
    for box in boxes:
        while merged and _gap(box, last := merged[-1]) <= TOUCHING_POINTS:
            box = (min(box[0], last[0]), min(box[1], last[1]), max(box[2], last[2]), max(box[3], last[3]))
            merged.pop()
        merged.append(box)
    return merged


def _gap(one: Box, other: Box) -> float:
    return max(one[0] - other[2], other[0] - one[2], one[1] - other[3], other[1] - one[3])


def _agrees(pieces: Sequence[Piece], trusted: str) -> bool:
    read = " ".join(piece.text for piece in pieces)
    return min(_share_found(read, trusted), _share_found(trusted, read)) >= MIN_AGREEMENT


def _share_found(text: str, other: str) -> float:
    words = re.findall(r"\w+", text)
    sample = [squeeze(word) for word in words[:: len(words) // SAMPLED_WORDS + 1]]
    squeezed = squeeze(other)
    return sum(len(word) for word in sample if word in squeezed) / max(1, sum(map(len, sample)))


@functools.lru_cache(maxsize=2)
def _kept_open(file: str, password: str | None, _modified: int, _stretch: int) -> "PdfReader":
    from pypdf import PdfReader

    reader = PdfReader(Path(file).open("rb"))  # noqa: SIM115 - given a path, it would read the whole file.
    if reader.is_encrypted:
        reader.decrypt(password or "")
    return reader


def _read_with_pypdf(ref: PageRef) -> Contents | None:
    from pypdf.generic import DecodedStreamObject, NameObject

    modified = Path(ref.file).stat().st_mtime_ns
    reader = _kept_open(ref.file, ref.password, modified, ref.number // PAGES_BETWEEN_REOPENS)
    page = reader.pages[ref.number - 1]
    objects = page.get("/Resources", {}).get("/XObject", {})
    forms = [objects[name] for name in objects if objects[name]["/Subtype"] == "/Form"]
    own = page.get_contents()
    if own is None or sum(len(stream.get_data()) for stream in (own, *forms)) > MOST_CONTENT_BYTES:
        return None
    page = copy(page)
    page[NameObject("/Contents")] = lean = DecodedStreamObject()
    lean.set_data(without_kerning(own.get_data()))
    contents = Contents(page.mediabox[2], page.mediabox[3], [], [])

    def on_text(text: str, matrix: list[float], text_matrix: list[float], *_: object) -> None:
        contents.pieces.append(Piece(*_place(text_matrix[4], text_matrix[5], matrix), text))

    def on_operator(operator: bytes, operands: list[Any], matrix: list[float], _: object) -> None:
        if operator == b"Do" and operands[0] in objects and objects[operands[0]]["/Subtype"] == "/Image":
            xs, ys = zip(_place(0, 0, matrix), _place(1, 1, matrix), strict=True)
            contents.images.append((min(xs), min(ys), max(xs), max(ys)))

    page.extract_text(visitor_text=on_text, visitor_operand_before=on_operator)
    return contents


def _place(x: float, y: float, matrix: Sequence[float]) -> tuple[float, float]:
    return matrix[0] * x + matrix[2] * y + matrix[4], matrix[1] * x + matrix[3] * y + matrix[5]
