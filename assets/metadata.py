"""What the assets show in Dagster's UI."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import dagster as dg

SHOWN_ROWS = 25
PREVIEW_CHARACTERS = 1500


class StageReport(NamedTuple):
    """A stage's metadata, and what its check found at fault."""

    metadata: dict[str, Any]
    faults: list[dict[str, Any]]


def tally(values: Iterable[str]) -> dg.MetadataValue[Any]:
    return dg.MetadataValue.json(dict(Counter(values).most_common()))


def table(rows: list[dict[str, Any]] | list[Mapping[str, Any]]) -> dg.MetadataValue[Any]:
    if not rows:
        return dg.MetadataValue.text("none")
    return dg.MetadataValue.table([dg.TableRecord(dict(row)) for row in rows[:SHOWN_ROWS]])


def preview(text: str) -> dg.MetadataValue[Any]:
    """Fenced, so that the UI shows a document's links and images as text."""
    text = text[:PREVIEW_CHARACTERS]
    fence = "`" * (3 + max(map(len, re.findall("`+", text)), default=0))
    return dg.MetadataValue.md(f"{fence}\n{text}\n{fence}")
