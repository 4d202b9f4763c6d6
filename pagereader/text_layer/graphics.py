"""Rules, images and vector art."""

import ctypes
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as pdfium_raw

from pagereader.blocks import Box
from pagereader.boxes import merge_nearby
from pagereader.text_layer import bulk
from pagereader.text_layer.bulk import Floats, Handle, Ints
from pagereader.text_layer.space import compose, transform

MAX_OBJECTS = 20_000  # Only maps and plots have more, and an even sample shows where those lie.
MAX_FORMS = 300  # Further form XObjects are a plot's markers: each counts as art, unopened.
MAX_SEGMENTS = 4_000  # Enough for a table of 800 cells that are each stroked as a rectangle.
MAX_FILLS = 2_000
WHITE = 250  # Of 255, in each colour.
RULE_THICKNESS = 4.0  # pdfium's bounds of a 2 pt stroke.
RULE_LENGTH = 5.0  # The side of a table cell in the smallest print.
BAR_SHAPE = 2  # Times longer than thick.
RECTANGLE_SEGMENTS = 5
STRAIGHT = 0.5  # Points by which the ends of a rule may be out of line.
DOT_SIDES = (2.0, 8.0)  # Of a bullet that is drawn as a shape.
MAX_DOTS = 300  # More are a plot's markers.
ART_REACH = 8.0  # Strokes of one drawing lie closer than a column's gutter is wide.


UNCLIPPED = np.array([-np.inf, -np.inf, np.inf, np.inf])
MAX_CLIP_SEGMENTS = 64


class Frame(NamedTuple):
    """The page, or a form XObject on it."""

    matrix: Floats
    clip: Floats
    on_layer: bool
    """It is drawn as optional content."""


class Graphics:
    """Collects a page's graphics in display coordinates."""

    def __init__(self, page: pdfium.PdfPage, matrix: Floats) -> None:
        self.rules: list[Box] = []
        self.bars: list[Box] = []
        """Level strokes of any length, as a formula has."""
        self.images: list[Box] = []
        self.dots: list[Box] = []
        self.fills: list[Box] = []
        self._art = [np.empty((0, 4))]
        self._limits = np.array(page.get_size() * 2)
        self._objects_left, self._forms_left, self._segments_left = MAX_OBJECTS, MAX_FORMS, MAX_SEGMENTS
        count = pdfium_raw.FPDFPage_CountObjects(page)
        self.frames: list[Frame] = []
        self._texts, self._shapes = [np.empty((0, 3))], [np.empty((0, 6))]
        self._collect(
            "FPDFPage_GetObject", bulk.handle_of(page.raw), count, Frame(matrix, UNCLIPPED, False), 0, 1
        )
        texts = np.concatenate(self._texts)
        texts = texts[np.argsort(texts[:, 0], kind="stable")]
        self.turns: Floats = texts[:, 0]
        """When each text object is drawn, from 0 to 1."""
        self.texts: Ints = texts[:, 1].astype(np.int64)
        """Their addresses."""
        self.frame_of: Ints = texts[:, 2].astype(np.int64)
        self.shapes = np.concatenate(self._shapes)
        """For each image and path that is no rule: its box, its turn, and a path's address."""

    def find(self, addresses: Ints) -> Ints:
        """The places of text objects in `texts`; -1 for those that a crowded page's sample lacks."""
        if not len(self.texts):
            return np.full(len(addresses), -1)
        order = np.argsort(self.texts)
        places = order[np.searchsorted(self.texts[order], addresses).clip(max=len(order) - 1)]
        return np.where(self.texts[places] == addresses, places, -1)

    def drawings(self) -> list[Box]:
        art = np.concatenate(self._art)
        if not len(art):
            return []
        # Snapping outward to a grid leaves few distinct boxes, however many strokes there are.
        cells = np.hstack([np.floor(art[:, :2] / 2), np.ceil(art[:, 2:] / 2)]) * 2
        return merge_nearby(set(self._on_page(cells)), ART_REACH)

    def _on_page(self, boxes: Floats) -> list[Box]:
        if not len(boxes):
            return []
        shown = (boxes[:, 2:] > 0).all(axis=1) & (boxes[:, :2] < self._limits[:2]).all(axis=1)
        return list(map(tuple, boxes[shown].clip(0, self._limits).round(2).tolist()))

    def _collect(
        self, getter: str, parent: Handle, count: int, frame: Frame, turn: float, period: float
    ) -> None:
        matrix = frame.matrix
        step = 1 + count // max(self._objects_left, MAX_OBJECTS // MAX_FORMS)
        # A form's index is a C long, which a bare Python int does not fill.
        indexes = map(ctypes.c_ulong, range(0, count, step))
        objects = bulk.values(getter, parent, indexes, Handle)
        self._objects_left -= len(objects)
        kinds = np.array(bulk.values("FPDFPageObj_GetType", None, objects))
        addresses = np.array([item.value or 0 for item in objects], np.int64)
        period /= len(objects) + 1
        turns = turn + period * np.arange(len(objects))
        text = kinds == pdfium_raw.FPDF_PAGEOBJ_TEXT
        self._texts.append(np.array([turns, addresses, np.full(len(turns), len(self.frames))]).T[text])
        self.frames.append(frame)
        drawn = np.flatnonzero(~text)
        if not len(drawn):
            return
        objects, kinds = [objects[index] for index in drawn.tolist()], kinds[drawn]
        boxes = transform(bulk.floats("FPDFPageObj_GetBounds", None, objects, 4, pointers=4), matrix)
        sides = boxes[:, 2:] - boxes[:, :2]
        thin, long = sides.min(axis=1) <= RULE_THICKNESS, sides.max(axis=1) >= RULE_LENGTH
        path, image = kinds == pdfium_raw.FPDF_PAGEOBJ_PATH, kinds == pdfium_raw.FPDF_PAGEOBJ_IMAGE
        self.rules += self._on_page(boxes[(path | image) & thin & long])
        self.bars += self._on_page(boxes[(path | image) & thin & (sides[:, 0] > BAR_SHAPE * sides[:, 1])])
        self.images += self._on_page(boxes[image & ~thin])
        turns, addresses = turns[drawn], addresses[drawn]
        # A picture of the whole page over its text is a scan, which is judged as a whole.
        covers = (path | (image & (sides.prod(axis=1) < self._limits[:2].prod() / 2))) & ~thin
        self._shapes.append(np.column_stack([boxes, turns, addresses * path])[covers])
        short_side, long_side = sides.min(axis=1), sides.max(axis=1)
        dots = path & (short_side >= DOT_SIDES[0]) & (long_side <= np.minimum(DOT_SIDES[1], 1.3 * short_side))
        self.dots += self._on_page(boxes[dots][: MAX_DOTS - len(self.dots)])
        shapes = np.flatnonzero(path & ~thin).tolist()
        art = [index for index in shapes if not self._take_as_rules(objects[index], matrix)]
        boxed = sorted(set(shapes) - set(art))[:MAX_FILLS]
        self.fills += self._on_page(boxes[[index for index in boxed if _is_shaded(objects[index])]])
        for index in np.flatnonzero(kinds == pdfium_raw.FPDF_PAGEOBJ_FORM).tolist():
            self._forms_left -= 1
            if self._forms_left < 0:
                art.append(index)
                continue
            form = objects[index]
            inside = bulk.function("FPDFFormObj_CountObjects")(form)
            clip = _shared(frame.clip, clip_boxes(addresses[[index]], [matrix], np.zeros(1, np.int64))[0])
            inner = Frame(_matrix_of(form, matrix), clip, frame.on_layer or _is_on_layer(form))
            self._collect("FPDFFormObj_GetObject", form, inside, inner, turns[index], period)
        self._art.append(boxes[art])

    def _take_as_rules(self, path: Handle, matrix: Floats) -> bool:
        """Whether the path is only upright lines and boxes. A filled box is shading, and is left out."""
        count = bulk.function("FPDFPath_CountSegments")(path)
        fill, stroke = ctypes.c_int(), ctypes.c_int()
        bulk.function("FPDFPath_GetDrawMode")(path, ctypes.byref(fill), ctypes.byref(stroke))
        if not stroke and count <= RECTANGLE_SEGMENTS:
            return True
        if count > self._segments_left:
            return False
        self._segments_left -= count
        segments = bulk.values("FPDFPath_GetPathSegment", path, range(count), Handle)
        kinds = bulk.values("FPDFPathSegment_GetType", None, segments)
        if pdfium_raw.FPDF_SEGMENT_BEZIERTO in kinds:
            return False
        points = bulk.floats("FPDFPathSegment_GetPoint", None, segments, 2, pointers=2)
        placed = _matrix_of(path, matrix)
        lines = list(_lines((points @ placed[:2] + placed[2]).tolist(), kinds))
        if any(min(right - left, bottom - top) > STRAIGHT for left, top, right, bottom in lines):
            return False
        self.rules += [line for line in lines if max(line[2] - line[0], line[3] - line[1]) >= RULE_LENGTH]
        return True


def clip_boxes(objects: Ints, matrices: Sequence[Floats], matrix_of: Ints) -> Floats:
    """The bounds of each object's clip. pdfium drops a rectangular clip that cuts nothing off."""
    clips = bulk.values("FPDFPageObj_GetClipPath", None, bulk.handles(objects), Handle)
    counts = np.array(bulk.values("FPDFClipPath_CountPaths", None, clips))
    boxes = np.tile(UNCLIPPED, (len(objects), 1))
    segment = bulk.function("FPDFClipPath_GetPathSegment", ctypes.c_size_t)
    known: dict[tuple[int, ...], Floats] = {}
    for index in np.flatnonzero(counts > 0).tolist():
        paths = range(counts[index])
        key = (
            matrix_of[index],
            *[segment(clips[index], path, 0) for path in paths],
        )  # Objects share their paths.
        if key not in known:
            known[key] = UNCLIPPED
            for path in paths:
                known[key] = _shared(known[key], _path_bounds(clips[index], path, matrices[matrix_of[index]]))
        boxes[index] = known[key]
    return boxes


def _path_bounds(clip: Handle, path: int, matrix: Floats) -> Floats:
    count = bulk.function("FPDFClipPath_CountPathSegments")(clip, path)
    if not 0 < count <= MAX_CLIP_SEGMENTS:
        return UNCLIPPED
    segments = [bulk.function("FPDFClipPath_GetPathSegment", Handle)(clip, path, at) for at in range(count)]
    points = bulk.floats("FPDFPathSegment_GetPoint", None, segments, 2, pointers=2) @ matrix[:2] + matrix[2]
    return np.append(points.min(axis=0), points.max(axis=0))


def _shared(one: Floats, other: Floats) -> Floats:
    return np.append(np.maximum(one, other)[:2], np.minimum(one, other)[2:])


def _is_on_layer(item: Handle) -> bool:
    count, get_mark = (
        bulk.function("FPDFPageObj_CountMarks")(item),
        bulk.function("FPDFPageObj_GetMark", Handle),
    )
    return any(mark_name(get_mark(item, ctypes.c_ulong(at))) == "OC" for at in range(count))


def mark_name(mark: Handle) -> str:
    """Only a short one."""
    name, size = ctypes.create_string_buffer(16), ctypes.c_ulong()
    bulk.function("FPDFPageObjMark_GetName")(mark, name, ctypes.c_ulong(len(name)), ctypes.byref(size))
    return name.raw.decode("utf-16-le", "replace").partition("\0")[0]


def is_filled(path: Handle) -> bool:
    fill, stroke = ctypes.c_int(), ctypes.c_int()
    bulk.function("FPDFPath_GetDrawMode")(path, ctypes.byref(fill), ctypes.byref(stroke))
    return bool(fill)


def _is_shaded(path: Handle) -> bool:
    colour = [ctypes.c_uint() for _ in "RGBA"]
    bulk.function("FPDFPageObj_GetFillColor")(path, *map(ctypes.byref, colour))
    is_box = bulk.function("FPDFPath_CountSegments")(path) <= RECTANGLE_SEGMENTS
    return (
        bool(is_filled(path) and is_box and colour[3].value)
        and min(part.value for part in colour[:3]) < WHITE
    )


def _matrix_of(item: Handle, outer: Floats) -> Floats:
    return compose(bulk.floats("FPDFPageObj_GetMatrix", None, [item], 6), outer)


def _lines(points: list[list[float]], kinds: list[int]) -> Iterator[Box]:
    for (x0, y0), (x1, y1), kind in zip(points, points[1:], kinds[1:], strict=False):
        if kind == pdfium_raw.FPDF_SEGMENT_LINETO:
            yield min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1)
