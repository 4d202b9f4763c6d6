"""Rules, images and vector art."""

import ctypes
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as pdfium_raw

from pagereader.blocks import Box
from pagereader.boxes import merge_nearby
from pagereader.text_layer import bulk
from pagereader.text_layer.bulk import Flags, Floats, Handle, Ints
from pagereader.text_layer.marked_content import OPTIONAL_CONTENT, Marks
from pagereader.text_layer.object_lists import object_lists
from pagereader.text_layer.space import compose, spread, transform

MAX_OBJECTS = 20_000  # Only maps and plots have more, and an even sample shows where those lie.
MAX_FORMS = 300  # Further form XObjects are a plot's markers: each counts as art, unopened.
MAX_SEGMENTS = 4_000  # Enough for a table of 800 cells that are each stroked as a rectangle.
MAX_FILLS = 2_000
WHITE = 250  # Of 255, in each colour.
RULE_THICKNESS = 4.0  # pdfium's bounds of a 2 pt stroke.
RULE_LENGTH = 5.0  # The side of a table cell in the smallest print.
HATCH_STROKES, HATCH_GAP = 20, 5.0  # No table's rows are as close.
BAR_SHAPE = 2  # Times longer than thick.
RECTANGLE_SEGMENTS = 5
STRAIGHT = 0.5  # Points by which the ends of a rule may be out of line.
DOT_SIDES = (2.0, 14.0)  # Of a bullet that is drawn as a shape, an image or a form.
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


def _hatching(rules: list[Box]) -> set[Box]:
    """A gradient's or a fine grid's strokes: many side by side, with no room for text between them."""
    families = defaultdict(set)
    for rule in rules if len(rules) >= HATCH_STROKES else ():
        left, top, right, bottom = rule
        is_level = right - left > bottom - top
        first, last, place = (left, right, top) if is_level else (top, bottom, left)
        families[is_level, round(first), round(last)].add((place, rule))
    found: set[Box] = set()
    for family in (sorted(family) for family in families.values() if len(family) >= HATCH_STROKES):
        stretches = np.cumsum(np.diff([place for place, _ in family], prepend=-np.inf) > HATCH_GAP)
        is_many = np.bincount(stretches)[stretches] >= HATCH_STROKES
        found.update(rule for (_, rule), chosen in zip(family, is_many, strict=True) if chosen)
    return found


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
        self._lists = object_lists(page)
        self.frames: list[Frame] = []
        self._texts, self._shapes = [np.empty((0, 3))], [np.empty((0, 6))]
        self._collect(None, Frame(matrix, UNCLIPPED, False), 0, 1)
        if hatching := _hatching(self.rules):
            self.rules = [rule for rule in self.rules if rule not in hatching]
            self.bars = [bar for bar in self.bars if bar not in hatching]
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
        is_on_page = (boxes[:, 2:] > 0).all(axis=1) & (boxes[:, :2] < self._limits[:2]).all(axis=1)
        return list(map(tuple, boxes[is_on_page].clip(0, self._limits).round(2).tolist()))

    def _collect(self, form: int | None, frame: Frame, turn: float, period: float) -> None:
        matrix, listed = frame.matrix, self._lists[form]
        step = 1 + len(listed.objects) // max(self._objects_left, MAX_OBJECTS // MAX_FORMS)
        objects, kinds = listed.objects[::step], np.array(listed.kinds[::step])
        self._objects_left -= len(objects)
        addresses = bulk.addresses(objects)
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
        width, height = (boxes[:, 2:] - boxes[:, :2]).T
        short_side, long_side = np.minimum(width, height), np.maximum(width, height)
        thin, long = short_side <= RULE_THICKNESS, long_side >= RULE_LENGTH
        path, image = kinds == pdfium_raw.FPDF_PAGEOBJ_PATH, kinds == pdfium_raw.FPDF_PAGEOBJ_IMAGE
        self.rules += self._on_page(boxes[(path | image) & thin & long])
        self.bars += self._on_page(boxes[(path | image) & thin & (width > BAR_SHAPE * height)])
        self.images += self._on_page(boxes[image & ~thin])
        turns, addresses = turns[drawn], addresses[drawn]
        # A picture of the whole page over its text is a scan, which is judged as a whole.
        covers = (path | (image & (width * height < self._limits[0] * self._limits[1] / 2))) & ~thin
        self._shapes.append(np.column_stack([boxes, turns, addresses * path])[covers])
        dots = (short_side >= DOT_SIDES[0]) & (long_side <= np.minimum(DOT_SIDES[1], 1.3 * short_side))
        self.dots += self._on_page(boxes[dots][: MAX_DOTS - len(self.dots)])
        if (shapes := path & ~thin).any():
            self._sort_shapes(bulk.handles(addresses[shapes]), boxes[shapes], matrix)
        for index in np.flatnonzero(kinds == pdfium_raw.FPDF_PAGEOBJ_FORM).tolist():
            self._forms_left -= 1
            if self._forms_left < 0:
                self._art.append(boxes[[index]])
                continue
            own = objects[index : index + 1]
            clip = shared_boxes(
                frame.clip, clip_boxes(addresses[[index]], [matrix], np.zeros(1, np.int64))[0]
            )
            on_layer = frame.on_layer or bool(Marks(own).named(OPTIONAL_CONTENT))
            self._collect(
                own[0].value, Frame(_matrices(own, matrix)[0], clip, on_layer), turns[index], period
            )

    def _sort_shapes(self, paths: list[Handle], boxes: Floats, matrix: Floats) -> None:
        """A filled box is shading, a path of upright lines and boxes is rules, and any other is art."""
        counts = np.array(bulk.values("FPDFPath_CountSegments", None, paths))
        filled, stroked = draw_modes(paths)
        is_box = counts <= RECTANGLE_SEGMENTS
        is_art, traced = stroked | ~is_box, []
        for index, count in zip(np.flatnonzero(is_art).tolist(), counts[is_art].tolist(), strict=True):
            if count <= self._segments_left:
                self._segments_left -= count
                traced.append(index)
        if traced:
            is_art[traced] = ~self._take_as_rules([paths[index] for index in traced], counts[traced], matrix)
        self._art.append(boxes[is_art])
        plain = np.flatnonzero(~is_art)[:MAX_FILLS]
        plain = plain[(filled & is_box)[plain]]
        self.fills += self._on_page(boxes[plain[~are_white([paths[index] for index in plain.tolist()])]])

    def _take_as_rules(self, paths: list[Handle], counts: Ints, matrix: Floats) -> Flags:
        """Takes the lines of the paths that have only upright ones, and says which paths those are."""
        owner, place = spread(np.zeros_like(counts), counts)
        get_segment = bulk.function("FPDFPath_GetPathSegment", Handle)
        segments = list(map(get_segment, map(paths.__getitem__, owner.tolist()), place.tolist()))
        kinds = np.array(bulk.values("FPDFPathSegment_GetType", None, segments))
        placed = _matrices(paths, matrix)[owner]
        points = bulk.floats("FPDFPathSegment_GetPoint", None, segments, 2, pointers=2)
        points = points[:, :1] * placed[:, 0] + points[:, 1:] * placed[:, 1] + placed[:, 2]
        ends = np.flatnonzero((kinds == pdfium_raw.FPDF_SEGMENT_LINETO) & (place > 0))
        low, high = np.minimum(points[ends - 1], points[ends]), np.maximum(points[ends - 1], points[ends])
        is_upright = np.ones(len(paths), bool)
        is_upright[owner[kinds == pdfium_raw.FPDF_SEGMENT_BEZIERTO]] = False
        is_upright[owner[ends[(high - low).min(axis=1) > STRAIGHT]]] = False
        is_rule = is_upright[owner[ends]] & ((high - low).max(axis=1) >= RULE_LENGTH)
        self.rules += map(tuple, np.hstack([low, high])[is_rule].tolist())
        return is_upright


def clip_boxes(objects: Ints, matrices: Sequence[Floats], matrix_of: Ints) -> Floats:
    """The bounds of each object's clip. pdfium drops a rectangular clip that cuts nothing off."""
    clips = bulk.values("FPDFPageObj_GetClipPath", None, bulk.handles(objects), Handle)
    counts = np.array(bulk.values("FPDFClipPath_CountPaths", None, clips))
    boxes = np.full((len(objects), 4), UNCLIPPED)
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
                known[key] = shared_boxes(
                    known[key], _path_bounds(clips[index], path, matrices[matrix_of[index]])
                )
        boxes[index] = known[key]
    return boxes


def _path_bounds(clip: Handle, path: int, matrix: Floats) -> Floats:
    count = bulk.function("FPDFClipPath_CountPathSegments")(clip, path)
    if not 0 < count <= MAX_CLIP_SEGMENTS:
        return UNCLIPPED
    segments = [bulk.function("FPDFClipPath_GetPathSegment", Handle)(clip, path, at) for at in range(count)]
    points = bulk.floats("FPDFPathSegment_GetPoint", None, segments, 2, pointers=2) @ matrix[:2] + matrix[2]
    return np.append(points.min(axis=0), points.max(axis=0))


def shared_boxes(one: Floats, other: Floats) -> Floats:
    return np.concatenate((np.maximum(one, other)[..., :2], np.minimum(one, other)[..., 2:]), axis=-1)


def draw_modes(paths: Sequence[Handle]) -> tuple[Flags, Flags]:
    """Whether each path is filled, and whether it is stroked."""
    modes = bulk.floats("FPDFPath_GetDrawMode", None, paths, 2, pointers=2, kind=ctypes.c_int) != 0
    return modes[:, 0], modes[:, 1]


def are_white(objects: Sequence[Handle]) -> Flags:
    """Whether each is filled with white, or with a colour that is wholly transparent."""
    red, green, blue, alpha = bulk.floats(
        "FPDFPageObj_GetFillColor", None, objects, 4, pointers=4, kind=ctypes.c_uint
    ).T
    white: Flags = ((red >= WHITE) & (green >= WHITE) & (blue >= WHITE)) | (alpha == 0)
    return white


def _matrices(objects: Sequence[Handle], outer: Floats) -> Floats:
    return compose(bulk.floats("FPDFPageObj_GetMatrix", None, objects, 6), outer)
