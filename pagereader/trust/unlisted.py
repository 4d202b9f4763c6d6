"""Glyphs that are drawn but that pdfium does not list, as where Word maps a formula's letters to spaces."""

from collections.abc import Callable, Sequence

import numpy as np

from pagereader.blocks import Box
from pagereader.boxes import enclose
from pagereader.ink import has_contrast
from pagereader.ocr.recognition import read_strip
from pagereader.ocr.strips import THICKNESS_PER_EM, level, point_at
from pagereader.pixels import Picture
from pagereader.text_layer import TextLayer, bulk
from pagereader.text_layer.glyphs import WORD_GAP, Glyphs
from pagereader.text_layer.space import transform

UNLISTED_DOUBT = "the text layer lacks some glyphs of its lines"
SMALLEST = (1.0, 2.5)  # A letter's width and height in points. An underscore or a tatweel is lower.
MOST_OBJECTS, MOST_READ = 2000, 100
# In ems.
NEAR = 1.0
LETTER_GAP = 0.4
CONTEXT = 4.0  # OCR reads a lone letter badly.


def unlisted_words(layer: TextLayer, picture: Picture) -> list[Box]:
    """The boxes of such glyphs, those that follow one another closely as one."""
    boxes = [box for box in _unlisted_objects(layer) if has_contrast(picture, box)]
    if not boxes:
        return []
    centres, gap = layer.glyphs.centres(), LETTER_GAP * float(np.median(layer.glyphs.size))
    words: list[Box] = []
    for box in boxes:
        if ((centres > np.subtract(box[:2], 1)) & (centres < np.add(box[2:], 1))).all(axis=1).any():
            continue  # pdfium also leaves out the second print of fake bold.
        if words and abs(box[0] - words[-1][2]) < gap and box[1] < words[-1][3] and words[-1][1] < box[3]:
            box = enclose([words.pop(), box])
        words.append(box)
    return words


def _unlisted_objects(layer: TextLayer) -> list[Box]:
    graphics = layer.graphics
    chosen = np.flatnonzero(~np.isin(graphics.texts, layer.listed))
    if not len(chosen) or not len(layer.glyphs):
        return []
    bounds = bulk.floats("FPDFPageObj_GetBounds", None, bulk.handles(graphics.texts[chosen]), 4, pointers=4)
    inked = np.flatnonzero((bounds[:, 2:] > bounds[:, :2]).all(axis=1))[:MOST_OBJECTS]
    boxes = [
        transform(bounds[[place]], graphics.frames[graphics.frame_of[chosen[place]]].matrix)[0]
        for place in inked
    ]
    return [tuple(box.tolist()) for box in boxes if (box[2:] - box[:2] > SMALLEST).all()]


def fill_in(glyphs: Glyphs, words: Sequence[Box], close_up: Callable[[], Picture]) -> Glyphs:
    """With what OCR reads in each box that adjoins a line, set in the type of that line."""
    for word in words[:MOST_READ] if len(glyphs) else ():
        left, top, right, bottom = word
        rise = (glyphs.base - (top + bottom) / 2) / glyphs.size
        distance = np.maximum(left - glyphs.end, glyphs.start - right) / glyphs.size
        distance[(rise < -0.1) | (rise > 0.6) | (glyphs.quarter != 0)] = np.inf
        nearest = int(distance.argmin())
        if distance[nearest] < NEAR:
            text = _read(close_up(), word, glyphs.take(distance < CONTEXT))
            glyphs = _inserted(glyphs, nearest, text, left, right) if text else glyphs
    return glyphs


def _read(picture: Picture, word: Box, around: Glyphs) -> str:
    """The letters of the line's reading that those `around` the word do not account for."""
    base, size = float(np.median(around.base)), float(np.median(around.size))
    left, right = min(word[0], around.start.min()), max(word[2], around.end.max())
    strip = level((left, base - 0.75 * size, right, base + 0.25 * size), THICKNESS_PER_EM * size)
    reading = read_strip(picture, strip, careful=True)
    places = point_at(strip, reading.positions)[0].tolist()
    slack = LETTER_GAP * size
    return "".join(
        letter
        for letter, x in zip(reading.text, places, strict=True)
        if word[0] - slack < x < word[2] + slack
        and letter != " "
        and not ((around.code == ord(letter)) & (around.start - slack < x) & (x < around.end + slack)).any()
    )


def _inserted(glyphs: Glyphs, nearest: int, text: str, left: float, right: float) -> Glyphs:
    first = nearest + int(glyphs.start[nearest] < left)
    stop = first + len(text)
    glyphs = glyphs.take(np.insert(np.arange(len(glyphs)), first, [nearest] * len(text)))
    edges = np.linspace(left, right, len(text) + 1)
    glyphs.code[first:stop], glyphs.spaced[first:stop] = [*map(ord, text)], False
    glyphs.start[first:stop], glyphs.end[first:stop] = edges[:-1], edges[1:]
    for place in {first, stop} - {0, len(glyphs)}:
        glyphs.spaced[place] = glyphs.start[place] - glyphs.end[place - 1] > WORD_GAP * glyphs.size[place]
    return glyphs
