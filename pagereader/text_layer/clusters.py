"""Clusters of glyphs that state their own text, such as syllables and ligatures."""

import ctypes
import unicodedata
from collections import defaultdict

import numpy as np

from pagereader.text_layer import bulk
from pagereader.text_layer.bulk import Floats, Handle, Ints
from pagereader.text_layer.glyphs import Glyphs, previous
from pagereader.text_layer.graphics import Graphics
from pagereader.text_layer.mending import NO_GAP, is_right_to_left
from pagereader.text_layer.space import transform

NON_JOINER = "\u200c"
BEARING = 0.2  # Ems. A glyph's ink ends nearer than this to the next glyph, and a space is wider.


def fit_clusters(glyphs: Glyphs, graphics: Graphics, cluster_of: Ints, text: Handle) -> Glyphs:
    """Gives each syllable or ligature the room that all its glyphs take, and reads it once.

    pdfium spreads a cluster's text over the ink of its first glyph alone, and sees spaces in what is left.
    `cluster_of` is for each of `graphics.texts`.
    """
    if not cluster_of.any():
        return glyphs
    drawn = graphics.find(glyphs.address)
    cluster = np.where((drawn >= 0) & (glyphs.quarter == 0) & ~glyphs.tilted, cluster_of[drawn], 0)
    origins, ink = _extents(graphics)
    members: dict[int, list[int]] = defaultdict(list)
    for place in np.flatnonzero(cluster).tolist():
        members[drawn[place]].append(place)
    keep, read = np.ones(len(drawn), bool), set()
    for item, own in members.items():
        if cluster_of[item] in read:
            keep[own] = False
            continue
        read.add(cluster_of[item])
        low, high = item, item + 1
        while low and cluster_of[low - 1] == cluster_of[item]:
            low -= 1
        while high < len(cluster_of) and cluster_of[high] == cluster_of[item]:
            high += 1
        _fit(glyphs, own, origins[low:high], ink[low:high], origins[high : high + 1, 0])
    beside = np.flatnonzero(glyphs.spaced & ((cluster != 0) | previous(cluster != 0)))
    guessed = np.array(bulk.values("FPDFText_IsGenerated", text, (glyphs.index[beside] - 1).tolist())) == 1
    touches = abs(glyphs.start[beside] - glyphs.end[beside - 1]) < NO_GAP * glyphs.size[beside]
    glyphs.spaced[beside[guessed | touches]] = False
    unread = [item for item in np.flatnonzero(cluster_of).tolist() if cluster_of[item] not in read]
    breaks = [item for item in unread if _stated_text(Handle(int(cluster_of[item]))) == NON_JOINER]
    return _with_non_joiners(glyphs.take(keep), origins[breaks])


def _stated_text(mark: Handle) -> str:
    """Only a short one."""
    text, size = ctypes.create_string_buffer(16), ctypes.c_ulong()
    get_value = bulk.function("FPDFPageObjMark_GetParamBlobValue")
    get_value(mark, b"ActualText", text, ctypes.c_ulong(len(text)), ctypes.byref(size))
    return text.raw[: size.value].decode("utf-16", "replace")


def _with_non_joiners(glyphs: Glyphs, origins: Floats) -> Glyphs:
    """pdfium drops an object with no width, and Persian is misspelt without these."""
    if not len(origins) or not len(glyphs):
        return glyphs
    after = [int((abs(glyphs.end - x) + abs(glyphs.base - y)).argmin()) for x, y in origins.tolist()]
    order = np.sort(np.append(np.arange(len(glyphs)), after))
    glyphs, added = glyphs.take(order), np.flatnonzero(np.diff(order) == 0) + 1
    glyphs.code[added], glyphs.start[added], glyphs.spaced[added] = ord(NON_JOINER), glyphs.end[added], False
    return glyphs


def _fit(glyphs: Glyphs, own: list[int], origins: Floats, ink: Floats, following: Floats) -> None:
    """`following` holds where the next object starts, if there is one."""
    size, codes = glyphs.size[own[0]], glyphs.code[own]
    if np.ptp(origins[:, 1]) > size:
        return  # A whole paragraph may state its text too.
    # The first glyph may be a vowel sign, off the line.
    glyphs.base[own] = origins[(ink[:, 2:] - ink[:, :2]).prod(axis=1).argmax(), 1]
    start, end = origins[:, 0].min(), ink[:, 2].max()
    if len(following) and abs(following[0] - end) < BEARING * size:
        end = following[0]
    old_start, old_end = glyphs.start[own].min(), glyphs.end[own].max()
    is_sign = np.array([unicodedata.combining(chr(code)) for code in codes.tolist()]) > 0
    if (~is_sign).sum() == 1 and is_right_to_left(codes).all():  # Signs follow their letter, to the left.
        glyphs.start[own], glyphs.end[own] = start, np.where(is_sign, start, end)
    elif end > start and old_end > old_start:
        for side in (glyphs.start, glyphs.end):
            side[own] = start + (side[own] - old_start) * (end - start) / (old_end - old_start)


def _extents(graphics: Graphics) -> tuple[Floats, Floats]:
    """Where each text object starts, and the box of its ink."""
    objects = bulk.handles(graphics.texts)
    origins = bulk.floats("FPDFPageObj_GetMatrix", None, objects, 6)[:, 4:]
    ink = bulk.floats("FPDFPageObj_GetBounds", None, objects, 4, pointers=4)
    for number, frame in enumerate(graphics.frames):
        own = graphics.frame_of == number
        origins[own], ink[own] = (
            origins[own] @ frame.matrix[:2] + frame.matrix[2],
            transform(ink[own], frame.matrix),
        )
    return origins, ink
