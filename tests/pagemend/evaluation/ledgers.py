"""Ledgers made row by row, for figures that need no conversion."""

import itertools
import json
from collections import Counter
from datetime import datetime, timedelta

import msgspec

from pagemend.routing import PLAIN
from pagemend.settings import Settings
from pagemend.workspace import Workspace
from pagemend.workspace.ledger import rows
from pagemend.workspace.ledger.parts import Part


def page(key, status="verified", route="vlm", **fields):
    usual = {"engine": "vlm:test", "repaired": False, "reused": False, "faults": [], "reason": None}
    reason = PLAIN if route == "reader" else "a doubt"
    return usual | {"key": key, "status": status, "route": route, "route_reason": reason} | fields


class Ledgers:
    """Each call of `batch` is a refresh."""

    def __init__(self, folder, **settings):
        self.workspace = Workspace(folder)
        self.workspace.save(Settings(**settings))
        self._numbers, self._latest = itertools.count(1), {}

    def batch(self, files, calls=(), publish=True):
        """`files` gives each full path its pages, a reason to quarantine it, or None to delete it."""
        number = next(self._numbers)
        batch, moment = rows.batch_name(number), datetime(2027, 1, 1) + timedelta(days=number)
        made = [self._call(batch, moment, *call) for call in calls]
        for file_id, (name, content) in enumerate(files.items(), number * rows.FILES_IN_A_BATCH):
            file = self._file(batch, moment, file_id, name, content)
            made += [file, *(self._published(file, content) if publish else ())]
        made += [rows.CompletionRow(batch=batch, failed_pages=0, completed_at=moment)] * publish
        for table in rows.WRITE_ORDER:
            if own := [row for row in made if isinstance(row, table)]:
                self.workspace.ledger.add(Part(table.table, batch, "test", 0, 0), own)

    def _file(self, batch, moment, file_id, name, content):
        _, folder, path = name.split("/", 2)
        source = f"/{folder}"
        state = {list: "present", str: "quarantined"}.get(type(content), "deleted")
        pages = content if state == "present" else []
        replaces, self._latest[name] = self._latest.get(name), file_id
        return rows.FileRow(
            batch=batch, file_id=file_id, replaces=replaces, document=name, origin=source, source=source,
            path=path, raw_path=None, stamp="", size=1, sha256="".join(each["key"] for each in pages),
            pages=len(pages), kind="pdf", state=state, reason=content if state == "quarantined" else None,
            output=path, recipe="", scan_id=batch, seen_at=moment,
        )  # fmt: skip

    def _published(self, file, content):
        shared = {"batch": file.batch, "file_id": file.file_id, "published_at": file.seen_at}
        pages = content if file.state == "present" else []
        for number, fields in enumerate(pages, 1):
            yield rows.PageRow(**shared, page=number, spans=[], characters=1, attempt_id=None, **fields)
        failed = sum(each["status"] == "failed" for each in pages)
        tally = Counter((each["status"], each["engine"], each["repaired"]) for each in pages)
        yield rows.PublicationRow(
            **shared, document=file.document, reason=None, output=file.path if pages else None,
            status="partial" if failed else "complete" if pages else file.state, failed_pages=failed,
            tally=json.dumps([[*kind, count] for kind, count in tally.items()]),
        )  # fmt: skip

    def _call(self, batch, moment, key, outcome="ok", output_limit=3000):
        fields = {field.name: "" for field in msgspec.structs.fields(rows.AttemptRow)}
        call = json.dumps({"server_seconds": 3600, "output_limit": output_limit})
        fields |= {"batch": batch, "key": key, "engine": "vlm:mine", "outcome": outcome, "call": call}
        numbers = {"page": 1, "input_tokens": 1000, "output_tokens": 500, "seconds": 1}
        return rows.AttemptRow(**fields | numbers | {"created_at": moment})
