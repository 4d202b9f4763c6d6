"""Values for Dagster's UI. File names go into tables and paths alone, which show them as text."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import dagster as dg

Row = Mapping[str, Any]

SHOWN_FAULTS, SHOWN_FILES = 25, 200
PREVIEW_CHARACTERS = 1500


def tally(values: Iterable[str]) -> dg.MetadataValue[Any]:
    return dg.MetadataValue.json(dict(Counter(values).most_common()))


def table(rows: Sequence[Row], most: int = SHOWN_FAULTS, total: int = 0) -> dg.MetadataValue[Any]:
    """A last row counts those left out. Give the `total` if `rows` are only the first."""
    if not rows:
        return dg.MetadataValue.text("none")
    cells = [{name: _cell(value) for name, value in row.items()} for row in rows[:most]]
    if rest := max(total, len(rows)) - len(cells):
        first, *others = cells[0]
        cells.append({first: f"and {rest:,} more", **dict.fromkeys(others, "")})
    columns = [dg.TableColumn(name) for name in cells[0]]
    return dg.MetadataValue.table([dg.TableRecord(row) for row in cells], dg.TableSchema(columns))


def _cell(value: object) -> str | int | float:
    if isinstance(value, list):
        return ", ".join(value)
    return value if isinstance(value, int | float) else str(value or "")


def pick(rows: Iterable[Row], *columns: str) -> list[Row]:
    return [{name: row[name] for name in columns} for row in rows]


def preview(text: str) -> dg.MetadataValue[Any]:
    """Fenced, so that the UI shows a document's links and images as text."""
    text = text[:PREVIEW_CHARACTERS]
    fence = "`" * (3 + max(map(len, re.findall("`+", text)), default=0))
    return dg.MetadataValue.md(f"{fence}\n{text}\n{fence}")


def version_of(content: object) -> str:
    return hashlib.sha256(repr(content).encode()).hexdigest()[:16]
