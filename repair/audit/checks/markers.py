"""Failure markers that another converter left."""

from collections.abc import Iterator

from repair.audit.comparison import Comparison, Fault
from repair.markers import find_markers, may_hold_markers

ORDER = 10


def check(diff: Comparison) -> Iterator[Fault]:
    if may_hold_markers(diff.text):
        printed = " ".join(line.text for line in diff.page.printed)
        for marker in find_markers(diff.text, printed):
            message = f"The converter left the failure marker {marker.label}."
            yield Fault("marker", message, (marker.start, marker.end), 1, fix="")
