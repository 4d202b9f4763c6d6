"""Finds single glyphs that nobody sees: clipped, painted over, white on white, or on a layer that is off.

The PDF's objects say which glyphs may be hidden. Only the pixels say that one is.
"""

import functools
from collections.abc import Callable

import cv2
import numpy as np

from pagereader.ink import VISIBLE
from pagereader.page_objects import switched_off, text_objects
from pagereader.pixels import Grey, Picture, glance, may_be_scan
from pagereader.runs import Sheet
from pagereader.text_layer import TextLayer, bulk
from pagereader.text_layer.bulk import Flags, Floats, Ints
from pagereader.text_layer.glyphs import Glyphs, changes, following, previous
from pagereader.text_layer.graphics import are_white, clip_boxes, draw_modes, shared_boxes
from pagereader.text_layer.marked_content import OPTIONAL_CONTENT
from pagereader.text_layer.space import first_holding

MAX_COVERS = 200
MAX_LOOKS = 4  # Each draws the page again.
LEAST_EM = 3.0  # Pixels. Smaller glyphs leave too little ink to judge by.
BEYOND_BUILT_IN_FONTS = 0x250  # pdfium carries Latin fonts of its own.
WORD_END = 0.1  # Ems between glyphs.


def hidden_glyphs(layer: TextLayer, picture: Picture) -> Flags:
    glyphs, graphics = layer.glyphs, layer.graphics
    drawn = graphics.find(glyphs.address)
    judged = (drawn >= 0) & ~glyphs.invisible & ~glyphs.tilted & (glyphs.size * picture.scale >= LEAST_EM)
    # A glyph that this machine has no font for is drawn for other readers.
    embedded = np.array([font.embedded for font in layer.fonts], bool)[glyphs.font]
    judged &= embedded | (glyphs.code < BEYOND_BUILT_IN_FONTS)
    if not judged.any():
        return judged
    centres = functools.cache(glyphs.centres)  # Most pages have no clip or shape to hold them against.
    on_layer = np.array([frame.on_layer for frame in graphics.frames])[graphics.frame_of]
    on_layer = (on_layer | (layer.marks.named(OPTIONAL_CONTENT) != 0))[drawn]
    obscured, white = _clipped(layer, drawn, centres) | _covered(layer, drawn, centres), _white(layer)
    suspects = np.flatnonzero(judged & (obscured | on_layer | white))
    bare, hidden = np.zeros((2, len(glyphs)), bool)
    if not len(suspects):
        return hidden
    windows = _windows(glyphs.cores(), picture)
    edges = cv2.morphologyEx(picture.pixels, cv2.MORPH_GRADIENT, np.ones((2, 2), np.uint8))
    bare[suspects] = ~_inked(np.asarray(edges, np.uint8), windows[suspects])
    # A layer or a colour hides whole words. One such glyph among seen ones is only too thin to show.
    bare &= obscured | previous(bare) | following(bare)
    # Where there is ink, it may be another's. Switching the glyph's own object off tells.
    unsure = np.flatnonzero(judged & ~bare & (obscured | on_layer | (white & (white & bare).any())))
    if len(unsure):
        hidden[unsure] = _draw_nothing(layer, glyphs.address[unsure], windows[unsure], picture)
        hidden &= ~_flattened(glyphs, hidden, bare)
    hidden |= bare
    # An earlier OCR's text is all hidden, under a scan, and is judged as a whole.
    is_scan = may_be_scan(Sheet(layer.width, layer.height, [], images=graphics.images))
    return hidden & (not is_scan or hidden.mean() < 0.5)


def _flattened(glyphs: Glyphs, under_ink: Flags, bare: Flags) -> Flags:
    """Flattening transparency draws part of a word as curves or pixels, over the glyphs that it hides."""
    word, visible = np.cumsum(~glyphs.joined()), ~(under_ink | bare)
    is_part: Flags = under_ink & ((np.bincount(word, visible) > 0) & (np.bincount(word, bare) == 0))[word]
    if is_part.any():  # Unless the ink is other text.
        others = glyphs.take(visible)
        side = (others.end - others.start)[:, None] / 4
        is_part[is_part] = first_holding(others.cores() + side * [-1, 0, 1, 0], glyphs.centres()[is_part]) < 0
    return is_part


def _clipped(layer: TextLayer, drawn: Ints, centres: Callable[[], Floats]) -> Flags:
    glyphs, graphics = layer.glyphs, layer.graphics
    matrices, limits = (
        [frame.matrix for frame in graphics.frames],
        np.array([frame.clip for frame in graphics.frames]),
    )

    def outside(chosen: Ints) -> Flags:
        is_first = changes(drawn[chosen])
        own = drawn[chosen[is_first]]
        frames = graphics.frame_of[own]
        clips = shared_boxes(clip_boxes(graphics.texts[own], matrices, frames), limits[frames])
        if np.isinf(clips).all():
            return np.zeros(len(chosen), bool)
        (left, top, right, bottom), (x, y) = clips[is_first.cumsum() - 1].T, centres()[chosen].T
        beyond: Flags = (x < left) | (y < top) | (x > right) | (y > bottom)
        return beyond

    # Some producers draw each glyph as an object, and asking all for their clips is slow.
    apart = abs(glyphs.start - previous(glyphs.end)) > WORD_END * glyphs.size
    apart[0] = True
    is_cut = outside(np.flatnonzero(apart | following(apart))).any()
    return outside(np.arange(len(glyphs))) if is_cut else np.zeros(len(glyphs), bool)


def _covered(layer: TextLayer, drawn: Ints, centres: Callable[[], Floats]) -> Flags:
    """Whether a filled shape, an image or an annotation is drawn over the glyph later."""
    graphics = layer.graphics
    turns = graphics.turns[drawn]
    covered = np.zeros(len(turns), bool)
    shapes = graphics.shapes[graphics.shapes[:, 4] > turns.min()]
    if not len(shapes) and not layer.annotations.covers:
        return covered
    shapes = shapes[np.argsort((shapes[:, 0] - shapes[:, 2]) * (shapes[:, 3] - shapes[:, 1]))[:MAX_COVERS]]
    paths = shapes[:, 5].astype(np.int64)
    shapes = shapes[(paths == 0) | draw_modes(bulk.handles(paths))[0], :5]
    notes = [[*box, np.inf] for box in layer.to_display(layer.annotations.covers).tolist()]
    x, y = np.ascontiguousarray(centres().T)
    for left, top, right, bottom, turn in shapes.tolist() + notes:
        covered |= (turns < turn) & (top < y) & (y < bottom) & (left < x) & (x < right)
    return covered


def _white(layer: TextLayer) -> Flags:
    addresses = layer.glyphs.address
    is_first = changes(addresses)
    white: Flags = are_white(bulk.handles(addresses[is_first]))[is_first.cumsum() - 1]
    return white


def _windows(boxes: Floats, picture: Picture) -> Ints:
    height, width = picture.pixels.shape
    windows: Ints = (
        (np.floor(boxes * picture.scale) + np.array([0, 0, 1, 1]))
        .clip(0, [width, height] * 2)
        .astype(np.int64)
    )
    return windows


def _inked(differences: Grey, windows: Ints) -> Flags:
    sums = cv2.integral((differences >= VISIBLE).view(np.uint8))
    left, top, right, bottom = windows.T
    inked: Flags = sums[bottom, right] - sums[top, right] - sums[bottom, left] + sums[top, left] > 0
    return inked


def _draw_nothing(layer: TextLayer, addresses: Ints, windows: Ints, picture: Picture) -> Flags:
    """Objects that overlap are switched off in turn, or one's ink would pass for the other's."""
    taken = np.zeros((MAX_LOOKS, *picture.pixels.shape), bool)
    firsts = np.flatnonzero(changes(addresses))
    spans = np.hstack(
        [np.minimum.reduceat(windows[:, :2], firsts), np.maximum.reduceat(windows[:, 2:], firsts)]
    )
    turns = []
    for left, top, right, bottom in spans.tolist():
        place = taken[
            :, (3 * top + bottom) // 4 : (top + 3 * bottom) // 4 + 1, left + 1 : max(right - 1, left + 2)
        ]
        turns.append(turn := next((at for at in range(MAX_LOOKS) if not place[at].any()), 0))
        place[turn] = True
    turn_of = np.repeat(turns, np.diff(firsts, append=len(addresses)))
    # pdfium's text leaves out an object that repeats another, though it may be the one that shows.
    repeats = np.setdiff1d(text_objects(layer.page), layer.glyphs.address)
    unseen = np.zeros(len(addresses), bool)
    for turn in set(turns):
        own = turn_of == turn
        with switched_off(np.union1d(addresses[own], repeats)):
            difference = cv2.absdiff(picture.pixels, glance(layer.page).pixels)
        unseen[own] = ~_inked(np.asarray(difference, np.uint8), windows[own])
    return unseen
