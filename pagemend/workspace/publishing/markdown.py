"""A document as Markdown. Its front matter carries a digest, which proves the file to be ours, unedited."""

import hashlib
import re

import yaml

from pagemend.document import Page, joined
from pagemend.workspace.ledger.rows import FileRow
from pagemend.workspace.publishing.citing import citation
from pagemend.workspace.scanning.naming import alternatives
from pagemend.workspace.store import Store
from pagereader.document import title_of

_SEAL = re.compile(rb"^pagemend-digest: '(\w+)'\n", re.MULTILINE)


class _Dumper(yaml.CSafeDumper):
    """Quotes and escapes odd text on one line, so that no file name can end the front matter."""

    def represent_text(self, text: str) -> yaml.ScalarNode:
        return self.represent_scalar("tag:yaml.org,2002:str", text, style=None if text.isprintable() else '"')


_Dumper.add_representer(str, _Dumper.represent_text)


def _digest(content: bytes) -> bytes:
    return hashlib.sha256(content).hexdigest()[:16].encode()


def render(row: FileRow, pages: list[Page]) -> bytes:
    title = title_of([block for page in pages for block in page.blocks])
    front_matter = {
        "source-pdf": row.shown_path,
        **({"title": title} if title else {}),
        **citation(pages),
        "sha256": row.sha256,
        "pages": row.pages,
        "failed-pages": [page.number for page in pages if page.result.failed],
        "repaired-pages": [page.number for page in pages if page.result.repaired],
    }
    header = yaml.dump(
        front_matter,
        Dumper=_Dumper,
        sort_keys=False,
        allow_unicode=True,
        default_flow_style=None,
        width=1 << 30,
    )
    head, body = f"---\n{header}".encode(), f"---\n\n{joined(pages)}".encode()
    return head + b"pagemend-digest: '" + _digest(head + body) + b"'\n" + body


def is_ours(content: bytes) -> bool:
    seal = _SEAL.search(content)
    return seal is not None and seal[1] == _digest(content[: seal.start()] + content[seal.end() :])


def _same_document(one: bytes, other: bytes) -> bool:
    return one.split(b"\n", 2)[:2] == other.split(b"\n", 2)[:2]


def write(store: Store, row: FileRow, content: bytes) -> str:
    """Gives the name used: one with a suffix if another's file, or an edited one, has the usual name."""
    for name in alternatives(row.output, row.document):
        try:
            existing = store.read(f"markdown/{name}")
        except IsADirectoryError:
            continue
        if existing is None or is_ours(existing):
            if existing != content:
                store.write(f"markdown/{name}", content)
            return name
    raise AssertionError("the alternatives never end")


def remove(store: Store, row: FileRow, name: str) -> None:
    """Leaves a file that was edited, or whose name another document has taken over."""
    existing = store.read(f"markdown/{name}")
    if existing and is_ours(existing) and _same_document(existing, render(row, [])):
        store.delete(f"markdown/{name}")
