"""Marked content: artifacts, layers that can be switched off, and glyphs that state their own text."""

import ctypes
from collections import defaultdict
from collections.abc import Sequence
from itertools import repeat

import numpy as np

from pagereader.text_layer import bulk
from pagereader.text_layer.bulk import Handle, Ints

MAX_DEPTH = 8
OPTIONAL_CONTENT = "OC"


class Marks:
    """The marks around some page objects. All the objects inside one mark share its address."""

    def __init__(self, objects: Sequence[Handle]) -> None:
        self._count = len(objects)
        counts = bulk.values("FPDFPageObj_CountMarks", None, objects)
        get_mark = bulk.function("FPDFPageObj_GetMark", ctypes.c_size_t)
        self._depths: list[tuple[list[int], list[int]]] = []
        for depth in range(min(max(counts, default=0), MAX_DEPTH)):
            inside = [place for place, count in enumerate(counts) if count > depth]
            marks = map(get_mark, map(objects.__getitem__, inside), repeat(ctypes.c_ulong(depth)))
            self._depths.append((inside, list(marks)))
        distinct = list({mark for _, marks in self._depths for mark in marks})
        names = bulk.short_texts("FPDFPageObjMark_GetName", list(map(Handle, distinct)))
        self._by_name: dict[str, list[int]] = defaultdict(list)
        for mark, name in zip(distinct, names, strict=True):
            self._by_name[name].append(mark)

    def named(self, name: str) -> Ints:
        """For each object, the innermost mark of that name around it, or 0."""
        return self._innermost(self._by_name[name])

    def clusters(self) -> Ints:
        """For each object, the mark whose `ActualText` stands for it, or 0."""
        kind = bulk.function("FPDFPageObjMark_GetParamValueType")
        return self._innermost([mark for mark in self._by_name["Span"] if kind(Handle(mark), b"ActualText")])

    def _innermost(self, wanted: list[int]) -> Ints:
        found = np.zeros(self._count, np.int64)
        for inside, marks in self._depths if wanted else ():
            found[inside] = np.where(np.isin(marks, wanted), marks, found[inside])
        return found
