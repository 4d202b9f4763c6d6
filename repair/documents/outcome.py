"""What to write for a page once the cascade has done its best."""

from pagereader.markdown.extents import Edit, apply_edits, blank_out
from pagereader.markdown.math import find_math
from pagereader.markdown.tables import find_tables
from repair.audit.words import unnamed_glyphs
from repair.markers import failure_marker, find_markers, strip_markers
from repair.records import EXTERNAL, Audit, Settled

GAPS = ("empty", "omission", "truncation")
MAX_LABEL_WORDS, MIN_LABELS, MIN_LABEL_SHARE = 2, 6, 0.7


def text_to_write(page: int, before: str, first: Audit, settled: Settled, for_training: bool) -> str:
    """A page that is still failed keeps its markers, and gains one if little of its own text is left."""
    if first.status != "failed":
        return before
    if len(strip_markers(before)) > len(settled.text) / 2:  # Most of the page was there.
        if unnamed_glyphs(settled.text) > unnamed_glyphs(before):
            return before
    elif _is_only_labels(settled.text) and all(finding.kind in GAPS for finding in first.findings):
        return before
    if settled.audit.status != "failed":
        return settled.text
    markers = find_markers(before) if any(finding.kind == "marker" for finding in first.findings) else []
    is_replaced = settled.engine != EXTERNAL.name or not settled.text.strip()
    unchanged = settled.text.split() == strip_markers(before).split()
    if unchanged or not settled.repaired or (for_training and (markers or is_replaced)):
        return before
    above = [before[marker.start : marker.end] for marker in markers if marker.whole_page]
    below = [before[marker.start : marker.end] for marker in markers if not marker.whole_page]
    if is_replaced and not markers:
        above = [failure_marker(page)]
    return "\n\n".join(filter(None, [*above, settled.text, *below]))


def _is_only_labels(text: str) -> bool:
    """The labels of a drawing say nothing without it, so a converter is right to write none."""
    tables = find_tables(text)
    rest = blank_out(text, [(table.start, table.end) for table in tables], "\n")
    lines = [line.lstrip("# ").split() for line in rest.splitlines() if line.strip()]
    cells = [
        text[cell.start : cell.end].strip() for table in tables for row in table.rows for cell in row.cells
    ]
    labels = sum(len(words) <= MAX_LABEL_WORDS for words in lines)
    if not lines:  # Layout may take a drawing's frame for a table, which is then mostly empty.
        return cells.count("") > MIN_LABEL_SHARE * len(cells)
    return labels >= max(MIN_LABELS, MIN_LABEL_SHARE * len(lines)) and 10 * labels > len(cells)


def prefers_dollars(document: str, is_quarto: bool) -> bool:
    """Quarto renders no other math."""
    dollars = [document[start] == "$" for start, _ in find_math(document)]
    return 2 * sum(dollars) > len(dollars) if dollars else is_quarto


def with_dollars(text: str, before: str) -> str:
    """Writes the formulas that a mend brought in between dollar signs."""
    edits = []
    for start, end in find_math(text):
        formula = text[start:end]
        if formula.startswith(("\\(", "\\[")) and formula not in before:
            inner = formula[2:-2]
            edits.append(Edit(start, end, f"${inner.strip()}$" if formula[1] == "(" else f"$${inner}$$"))
    return apply_edits(text, edits)
