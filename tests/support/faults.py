"""Functions for worker processes that really crash or hang."""

import logging
import os
import signal
import time

from pagereader.packing import gather_packed, pack, unpack
from tests.support.pdfs import paragraphs


def gather_or_die_on_page_2(ref):
    if ref.number == 2:
        os.kill(os.getpid(), signal.SIGSEGV)
    return gather_packed(ref)


def gather_or_hang_on_page_2(ref):
    if ref.number == 2:
        time.sleep(600)
    return gather_packed(ref)


def gather_with_a_doubt_on_page_1(ref):
    evidence = unpack(gather_packed(ref))
    evidence.doubts = ["a planted doubt"] * (ref.number == 1)
    return pack(evidence)


def is_odd(key):
    return bool(int(key, 16) % 2)


def gather_with_a_doubt_on_odd_keys(ref):
    evidence = unpack(gather_packed(ref))
    evidence.doubts = ["a planted doubt"] * is_odd(evidence.key)
    return pack(evidence)


def gather_with_new_keys_and_doubts(ref):
    """As a later release might."""
    evidence = unpack(gather_packed(ref))
    evidence.key, evidence.doubts = evidence.key[::-1], ["a new doubt"] * (ref.number == 2)
    return pack(evidence)


def gather_page_3_when_told(ref):
    while ref.number == 3 and not os.path.exists(os.environ["TOLD"]):  # noqa: PTH110
        time.sleep(0.05)
    return gather_packed(ref)


def gather_and_warn(ref):
    logging.getLogger("some.library").warning("A font is missing; see https://name:secret@example.org/fonts.")
    return gather_packed(ref)


def filter_or_die_on_seed_2(filters, text, first_page):
    if paragraphs(2)[0] in text:
        os.kill(os.getpid(), signal.SIGSEGV)
