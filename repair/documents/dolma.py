"""One line of Dolma JSONL, as olmOCR and pagemend write it."""

import json
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import msgspec

from pagereader.errors import UnreadableError
from pagereader.markdown.extents import Edit, Extent
from repair.documents.records import FAILED, MENDED, STAMP, ConvertedText, Revision, merged_mends

PAGE_SPANS = "pdf_page_numbers"
FAILED_COUNT = "total-failed-pages"
_BOM = b"\xef\xbb\xbf"


class _Metadata(msgspec.Struct):
    source: str = msgspec.field(name="Source-File")
    page_count: object = msgspec.field(name="pdf-total-pages", default=None)


class _Shape(msgspec.Struct):
    text: str | None
    metadata: _Metadata
    attributes: dict[str, Any] | None = None


class DolmaRecord:
    def __init__(self, line: bytes) -> None:
        self._line = line
        try:
            self._record = json.loads(line.decode("utf-8-sig"))
            shape = msgspec.convert(self._record, _Shape)
        except (ValueError, RecursionError, msgspec.ValidationError) as error:
            raise UnreadableError(f"it is not a Dolma record in UTF-8: {error}") from error
        text, count = shape.text or "", shape.metadata.page_count
        self.document = ConvertedText(
            text,
            shape.metadata.source,
            page_count=count if isinstance(count, int) and count > 0 else None,
            pages=_page_spans((shape.attributes or {}).get(PAGE_SPANS), len(text)),
            for_training=True,
        )

    def rewrite(self, revision: Revision) -> bytes:
        record = self._record | {"text": revision.text}
        metadata = record["metadata"] = dict(record["metadata"])
        metadata[STAMP] = revision.time
        metadata[MENDED] = msgspec.to_builtins(merged_mends(metadata.get(MENDED), revision.mends))
        if FAILED in metadata:
            metadata[FAILED] = revision.failed
        if FAILED_COUNT in metadata:
            metadata[FAILED_COUNT] = len(revision.failed)
        if record.get("attributes"):
            record["attributes"] = _revised_attributes(record["attributes"], revision)
        # A lone surrogate, which JSON allows and UTF-8 does not, goes back to being an escape.
        encoded = json.dumps(record, ensure_ascii=self._line.removeprefix(_BOM).isascii())
        opening = _BOM if self._line.startswith(_BOM) else b""
        return opening + encoded.encode(errors="backslashreplace") + self._line[len(self._line.rstrip()) :]


def _page_spans(stated: object, length: int) -> dict[int, Extent] | None:
    """None unless they tile the text: someone who edits a text seldom moves its offsets."""
    try:
        spans = msgspec.convert(stated, list[tuple[int, int, int]], strict=False)
    except msgspec.ValidationError:
        return None
    in_order = all(one[0] <= one[1] == other[0] and one[2] < other[2] for one, other in pairwise(spans))
    if not spans or not in_order or spans[0][0] != 0 or not spans[-1][0] <= spans[-1][1] == length:
        return None
    return {page: (start, end) for start, end, page in spans} if spans[0][2] > 0 else None


def _revised_attributes(attributes: dict[str, Any], revision: Revision) -> dict[str, Any]:
    """Keeps each list of spans on its text, and each list with a value for every page in step."""
    listed = [span[2] for span in attributes[PAGE_SPANS]] if _is_spans(attributes.get(PAGE_SPANS)) else []
    revised = dict(attributes)
    for name, values in attributes.items():
        if name == PAGE_SPANS:
            revised[name] = [[*extent, page] for page, extent in revision.pages.items()]
        elif _is_spans(values):
            revised[name] = [[_moved(at, revision.edits) for at in span[:2]] + span[2:] for span in values]
        elif listed and isinstance(values, list) and len(values) == len(listed):
            by_page = dict(zip(map(str, listed), values, strict=True))
            if name == "page_status":
                by_page |= {str(mend.page): "unverified" for mend in revision.mends}
                by_page |= {str(page): "failed" for page in revision.failed}
            revised[name] = [by_page.get(str(page)) for page in revision.pages]
    return revised


def _is_spans(values: object) -> bool:
    return isinstance(values, list) and all(
        isinstance(span, list) and len(span) == 3 and all(isinstance(at, int) for at in span[:2])
        for span in values
    )


def _moved(offset: int, rounds: Sequence[Sequence[Edit]]) -> int:
    for edits in rounds:
        offset += sum(
            len(edit.text) - (min(edit.end, offset) - edit.start)
            for edit in edits
            if edit.start < offset or edit.end == offset > 0
        )
    return offset
