"""Calls one pdfium function for many characters or objects at once.

pypdfium2's bindings convert and check each argument, which costs four times the call itself. These
prototypes declare no argument types, so callers pass only Python ints for C ints and ctypes pointers.
"""

import ctypes
import functools
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from itertools import repeat
from typing import Any

import numpy as np
import pypdfium2.raw as pdfium_raw
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]

BATCH = 2048
SLOT_FLOATS = 6  # The largest result is a matrix.
_results = (ctypes.c_float * (BATCH * SLOT_FLOATS))()


class Handle(ctypes.c_void_p):
    """A pointer that ctypes returns as it is, ready to be passed to the next call."""


def handle_of(pointer: Any) -> Handle:
    return ctypes.cast(pointer, Handle)


def handles(addresses: Ints) -> list[Handle]:
    return list(map(Handle, addresses.tolist()))


@functools.cache
def function(name: str, returns: Any = ctypes.c_int) -> Callable[..., Any]:
    address = ctypes.cast(getattr(pdfium_raw, name), ctypes.c_void_p).value
    assert address
    return ctypes.PYFUNCTYPE(returns)(address)


@functools.cache
def _slots(field: int) -> list[Any]:
    size = ctypes.sizeof(ctypes.c_float)
    return [ctypes.byref(_results, size * (slot * SLOT_FLOATS + field)) for slot in range(BATCH)]


def _owner(owner: Handle | None) -> list[Iterable[Any]]:
    # A reference is the one kind of argument that ctypes passes without converting it.
    return [repeat(ctypes.byref(ctypes.c_char.from_address(owner.value)))] if owner and owner.value else []


def values(name: str, owner: Handle | None, items: Iterable[Any], returns: Any = ctypes.c_int) -> list[Any]:
    """The result of `name(owner, item)`, or of `name(item)` with no owner, for each item."""
    return list(map(function(name, returns), *_owner(owner), items))


def floats(
    name: str,
    owner: Handle | None,
    items: Sequence[Any],
    count: int,
    pointers: int = 1,
    kind: Any = ctypes.c_float,
) -> Floats:
    """A row for each item of the `count` numbers that the function writes through its last `pointers`."""
    rows = np.empty((len(items), count))
    results = np.ctypeslib.as_array(_results).view(kind).reshape(BATCH, SLOT_FLOATS)
    slots = [_slots(field) for field in range(pointers)]
    for start in range(0, len(items), BATCH):
        batch = items[start : start + BATCH]
        results[: len(batch)] = 0  # A call that fails writes nothing.
        deque(map(function(name), *_owner(owner), batch, *slots), maxlen=0)
        rows[start : start + BATCH] = results[: len(batch), :count]
    rows[~np.isfinite(rows)] = 0
    return rows
