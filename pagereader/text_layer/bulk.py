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
SLOT_BYTES = 32  # The largest result is a box of doubles.
_buffer = ctypes.create_string_buffer(BATCH * SLOT_BYTES)
_results: NDArray[np.uint8] = np.frombuffer(memoryview(_buffer), np.uint8).reshape(BATCH, SLOT_BYTES)


class Handle(ctypes.c_void_p):
    """A pointer that ctypes returns as it is, ready to be passed to the next call."""


def handle_of(pointer: Any) -> Handle:
    return ctypes.cast(pointer, Handle)


def handles(addresses: Ints) -> list[Handle]:
    return list(map(Handle, addresses.tolist()))


def addresses(items: Sequence[Handle]) -> Ints:
    return np.frombuffer(b"".join(items), np.uintp).astype(np.int64)


@functools.cache
def function(name: str, returns: Any = ctypes.c_int) -> Callable[..., Any]:
    address = ctypes.cast(getattr(pdfium_raw, name), ctypes.c_void_p).value
    assert address
    return ctypes.PYFUNCTYPE(returns)(address)


@functools.cache
def _slots(offset: int) -> list[Any]:
    return [ctypes.byref(_buffer, slot * SLOT_BYTES + offset) for slot in range(BATCH)]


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
    slots = [_slots(field * ctypes.sizeof(kind)) for field in range(pointers)]
    for start in range(0, len(items), BATCH):
        written = _written(name, owner, items[start : start + BATCH], slots)
        rows[start : start + BATCH] = written.view(kind)[:, :count]
    rows[~np.isfinite(rows)] = 0
    return rows


def short_texts(name: str, items: Sequence[Any]) -> list[str]:
    """What `name(item, buffer, size, written)` writes as UTF-16 for each item. A long one is empty."""
    rest = repeat(ctypes.c_ulong(SLOT_BYTES)), repeat(ctypes.byref(ctypes.c_ulong()))
    texts: list[str] = []
    for start in range(0, len(items), BATCH):
        units = _written(name, None, items[start : start + BATCH], [_slots(0), *rest]).view("<u2")
        texts += units.astype("<u4").view(f"<U{SLOT_BYTES // 2}")[:, 0].tolist()
    return texts


def _written(
    name: str, owner: Handle | None, batch: Sequence[Any], rest: Iterable[Iterable[Any]]
) -> NDArray[np.uint8]:
    results = _results[: len(batch)]
    results[:] = 0  # A call that fails writes nothing.
    deque(map(function(name), *_owner(owner), batch, *rest), maxlen=0)
    return results
