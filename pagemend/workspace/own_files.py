"""A folder that we write again and again, and that people may also put their own files in."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import msgspec

from pagemend.workspace.store import Store
from pagereader.errors import UsageError

LISTING = ".written-by-pagemend.json"


class OwnFiles:
    def __init__(self, files: Store, prefix: str) -> None:
        self._files, self._prefix = files, prefix
        self.written: set[str] = set()

    def write(self, name: str, content: bytes) -> None:
        self._files.write(self._prefix + name, content)
        self.written.add(name)

    def delete(self, name: str) -> None:
        self._files.delete(self._prefix + name)


@contextmanager
def rewriting(files: Store, prefix: str, names: Iterable[str]) -> Iterator[OwnFiles]:
    """For writing any of `names`. Afterwards, our earlier files that were not written again are gone."""
    present = {name.removeprefix(prefix) for name in files.list(prefix)}
    try:
        ours = present & msgspec.json.decode(files.read(prefix + LISTING) or b"[]", type=set[str])
    except msgspec.DecodeError:
        ours = set()
    planned = set(names)
    if foreign := sorted((planned & present) - ours):
        raise UsageError(f"{prefix}{foreign[0]} is in the way, and pagemend did not write it. Move it first.")
    # Listed before they exist, so that a killed run's files are known as ours.
    files.write(prefix + LISTING, msgspec.json.encode(sorted(ours | planned)))
    folder = OwnFiles(files, prefix)
    yield folder
    for name in ours - folder.written:
        folder.delete(name)
    files.write(prefix + LISTING, msgspec.json.encode(sorted(folder.written)))
