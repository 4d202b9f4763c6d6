"""Functions for worker processes that really crash or hang."""

import os
import signal
import time

from pagereader.packing import gather_packed


def gather_or_die_on_page_2(ref):
    if ref.number == 2:
        os.kill(os.getpid(), signal.SIGSEGV)
    return gather_packed(ref)


def gather_or_hang_on_page_2(ref):
    if ref.number == 2:
        time.sleep(600)
    return gather_packed(ref)
