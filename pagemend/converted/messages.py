"""What the pass has found and done, in words and as JSON."""

import difflib
import json
import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator

from pagemend.converted.corpus import Totals
from pagemend.converted.file_review import FileReview
from pagemend.progress import printable
from pagemend.wording import counted
from repair.documents.markdown import MarkdownFile
from repair.documents.records import Mend, PageReport, merged_mends
from repair.records import Finding

_LINE_END = re.compile(r"\r\n?|\n")


def as_json(review: FileReview) -> Iterator[str]:
    """A line for each page."""
    lines = _Lines(review)
    for report in review.reports:
        findings = [
            {"kind": finding.kind, "message": finding.message, "line": lines.of(finding), "box": finding.box}
            for finding in report.findings
        ]
        page = {
            "path": review.file.relative.as_posix(),
            "page": report.page,
            "status": report.status,
            "reason": report.doubt,
            "pdf": review.pairing and str(review.pairing.pdf.path),
        }
        yield json.dumps(page | ({"record": review.line} if review.line else {}) | {"findings": findings})


def faults(review: FileReview) -> Iterator[str]:
    """A line for each finding, which an editor can jump to unless a repair has moved it, and each doubt."""
    lines = _Lines(review)
    for report in review.reports:
        for finding in report.findings:
            line = review.line if review.edits else lines.of(finding)
            yield printable(f"{_place(review, line, report)}: {finding.kind}: {finding.message}")
        if report.status == "unverified" and report.doubt:
            yield printable(f"{_place(review, review.line, report)}: unverified: {report.doubt}")


def mends(review: FileReview) -> Iterator[str]:
    for mend in merged_mends([], review.mends):
        text_from = f" with text from {', '.join(mend.engines)}" if mend.engines else ""
        place = _place(review, review.line, mend)
        yield printable(f"{place}: mended {', '.join(mend.faults)}{text_from}")


def diff(review: FileReview) -> Iterator[str]:
    """The mends as a unified diff: of a Markdown file, or of a Dolma record's text."""
    if not review.edits or not review.original:
        return
    name = _place(review, review.line, None)
    texts = (
        (review.original.document.text, review.document.text)
        if review.line
        else (review.content.decode(), review.rewritten().decode())
    )
    old, new = (_LINE_END.split(text.removesuffix(review.newline)) for text in texts)
    yield from map(printable, difflib.unified_diff(old, new, name, name, lineterm=""))


def summary(totals: Totals, repaired: bool, is_dry_run: bool = False) -> str:
    statuses = ", ".join(f"{count:,} {status}" for status, count in totals.statuses.most_common())
    checked = totals.documents - totals.refused
    lines = [
        f"{counted(checked, 'document')}, {counted(totals.statuses.total(), 'page')}: {statuses or 'none'}."
    ]
    if repaired:
        by_engine = Counter(name for name, _ in totals.calls)
        calls = ", ".join(f"{name} {count:,}" for name, count in sorted(by_engine.items()))
        verb = "Wrote nothing, and would mend" if is_dry_run else "Mended"
        lines.insert(0, f"{verb} {counted(totals.mended, 'page')}. Engine calls: {calls or 'none'}.")
        if totals.kept:
            lines.append(
                f"Kept {counted(totals.kept, 'passage')} that the PDF does not have. "
                "Where no person wrote them, cut them with --cut-inventions."
            )
    if totals.refused:
        lines.append(
            f"{counted(totals.refused, 'more document')} could not be checked, for the reasons above."
        )
    lines += [printable(f"{path} was not written: {reason}.") for path, reason in totals.unwritten.items()]
    return "\n".join(lines)


class _Lines:
    def __init__(self, review: FileReview) -> None:
        self._review = review
        is_needed = not review.line and any(report.findings for report in review.reports)
        self._ends = [found.end() for found in _LINE_END.finditer(review.document.text)] if is_needed else []

    def of(self, finding: Finding) -> int | None:
        original = self._review.original
        if finding.span and isinstance(original, MarkdownFile):
            return original.lines_above + bisect_right(self._ends, finding.span[0]) + 1
        return self._review.line


def _place(review: FileReview, line: int | None, about: PageReport | Mend | None) -> str:
    page = f": page {about.page}" if about and about.page else ""
    return f"{review.file.relative}{f':{line}' if line else ''}{page}"
