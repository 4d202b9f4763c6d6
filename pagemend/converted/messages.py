"""What the pass has found and done, in words and as JSON."""

import difflib
import json
import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator

from pagemend.converted.corpus import Case, Totals, rewritten
from pagemend.progress import printable
from repair.documents.markdown import MarkdownFile
from repair.documents.records import Mend, PageReport, merged_mends
from repair.records import Finding

_LINE_END = re.compile(r"\r\n?|\n")


def as_json(case: Case) -> Iterator[str]:
    """A line for each page."""
    lines = _Lines(case)
    for report in case.reports:
        findings = [
            {"kind": finding.kind, "message": finding.message, "line": lines.of(finding), "box": finding.box}
            for finding in report.findings
        ]
        page = {
            "path": case.file.relative.as_posix(),
            "page": report.page,
            "status": report.status,
            "reason": report.doubt,
        }
        where = {"pdf": case.pairing and str(case.pairing.pdf.path)} | (
            {"record": case.line} if case.line else {}
        )
        yield json.dumps(page | where | {"findings": findings})


def faults(case: Case) -> Iterator[str]:
    """A line for each finding, which an editor can jump to unless a repair has moved it, and each doubt."""
    lines = _Lines(case)
    for report in case.reports:
        for finding in report.findings:
            line = case.line if case.edits else lines.of(finding)
            yield printable(f"{_place(case, line, report)}: {finding.kind}: {finding.message}")
        if report.status == "unverified" and report.doubt:
            yield printable(f"{_place(case, case.line, report)}: unverified: {report.doubt}")


def mends(case: Case) -> Iterator[str]:
    for mend in merged_mends([], case.mends):
        text_from = f" with text from {', '.join(mend.engines)}" if mend.engines else ""
        place = _place(case, case.line, mend)
        yield printable(f"{place}: mended {', '.join(mend.faults)}{text_from}")


def diff(case: Case) -> Iterator[str]:
    """The mends as a unified diff: of a Markdown file, or of a Dolma record's text."""
    if not case.edits or not case.original:
        return
    name = _place(case, case.line, None)
    texts = (
        (case.original.document.text, case.document.text)
        if case.line
        else (case.content.decode(), rewritten(case).decode())
    )
    old, new = (_LINE_END.split(text.removesuffix(case.newline)) for text in texts)
    yield from map(printable, difflib.unified_diff(old, new, name, name, lineterm=""))


def summary(totals: Totals, repaired: bool, is_dry_run: bool = False) -> str:
    statuses = ", ".join(f"{count:,} {status}" for status, count in totals.statuses.most_common())
    checked = totals.documents - totals.refused
    lines = [f"{_some(checked, 'document')}, {_some(totals.statuses.total(), 'page')}: {statuses or 'none'}."]
    if repaired:
        calls = ", ".join(
            f"{name} {count:,}" for name, count in sorted(Counter(name for name, _ in totals.calls).items())
        )
        verb = "Wrote nothing, and would mend" if is_dry_run else "Mended"
        lines.insert(0, f"{verb} {_some(totals.mended, 'page')}. Engine calls: {calls or 'none'}.")
        if totals.kept:
            lines.append(
                f"Kept {_some(totals.kept, 'passage')} that the PDF does not have. "
                "Where no person wrote them, cut them with --cut-inventions."
            )
    if totals.refused:
        lines.append(f"{_some(totals.refused, 'more document')} could not be checked, for the reasons above.")
    lines += [printable(f"{path} was not written: {reason}.") for path, reason in totals.unwritten.items()]
    return "\n".join(lines)


class _Lines:
    def __init__(self, case: Case) -> None:
        self._case = case
        is_needed = not case.line and any(report.findings for report in case.reports)
        self._ends = [found.end() for found in _LINE_END.finditer(case.document.text)] if is_needed else []

    def of(self, finding: Finding) -> int | None:
        original = self._case.original
        if finding.span and isinstance(original, MarkdownFile):
            return original.lines_above + bisect_right(self._ends, finding.span[0]) + 1
        return self._case.line


def _place(case: Case, line: int | None, about: PageReport | Mend | None) -> str:
    page = f": page {about.page}" if about and about.page else ""
    return f"{case.file.relative}{f':{line}' if line else ''}{page}"


def _some(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
