"""Lists the files of a SOURCE, which is a file, a folder, a glob or an S3 prefix, without reading them."""

import fnmatch
import logging
import os
import re
import shutil
import stat
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from pagemend.workspace import MARKER, OWN_FOLDERS
from pagereader.errors import UsageError

SUFFIXES = (".pdf", ".png", ".jpg", ".jpeg", ".tif", ".tiff")
_NOT_UTF8 = re.compile("[\udc80-\udcff]")
_WILDCARD = re.compile(r"[*?[]")
log = logging.getLogger("pagemend")


class Entry(NamedTuple):
    path: str
    """Relative to the root. A name that is not UTF-8 holds surrogates."""
    size: int
    stamp: str


@dataclass
class Listing:
    root: str
    whole_root: bool
    """Every file under the root was looked for."""
    entries: list[Entry] = field(default_factory=list)
    skipped: int = 0
    """Files of other kinds."""
    unlisted: list[str] = field(default_factory=list)
    """Folders that could not be read, each ending in a slash."""

    def full(self, path: str) -> str:
        return f"{self.root.rstrip('/')}/{path}"

    def wants(self, path: str) -> bool:
        name = path.rpartition("/")[2]
        wanted = name.lower().endswith(SUFFIXES) and not name.startswith("._")  # macOS's sidecars.
        self.skipped += not wanted
        return wanted


def absolute(source: str) -> str:
    """The form that a workspace remembers."""
    if source.startswith("s3://"):
        return source.rstrip("/")
    if "://" in source or not source:
        raise UsageError(f"{source!r} is not a file, folder, glob or s3:// prefix")
    path = Path(source).expanduser()
    # A link to a file keeps its own name; a folder is the same source by whatever way it is reached.
    resolved = str(path.resolve() if path.is_dir() else path.parent.resolve() / path.name)
    if _NOT_UTF8.search(resolved):
        raise UsageError(f"the name {resolved!r} is not UTF-8. Rename it, or give a folder above it.")
    return resolved


def is_under(path: str, place: str) -> bool:
    return path == place or path.startswith(f"{place.rstrip('/')}/")


def is_scanned(path: str, sources: Iterable[str], forgotten: Iterable[str]) -> bool | None:
    """The nearest of the sources and forgotten places around the path decides. None if there is none."""
    around = [
        (len(place), wanted)
        for wanted, places in ((True, sources), (False, forgotten))
        for place in places
        if is_under(path, place)
    ]
    return max(around)[1] if around else None


def check_reachable(source: str) -> None:
    """Catches a mistyped path before a workspace is made for it."""
    if not source.startswith("s3://") and not _WILDCARD.search(source) and not Path(source).exists():
        raise UsageError(f"{source} does not exist")


def list_source(source: str) -> Listing:
    """Raises `OSError` if the source is out of reach."""
    listing = _list_s3(source) if source.startswith("s3://") else _list_local(Path(source))
    listing.entries.sort()
    return listing


def fetch(root: str, path: str, target: Path) -> None:
    if root.startswith("s3://"):
        from pagemend.workspace.s3 import S3Store

        S3Store(root).download(path, target)
    else:
        shutil.copyfile(Path(root, path), target)


def _matches(parts: Sequence[str], pattern: Sequence[str]) -> bool:
    if pattern and pattern[0] == "**":
        return len(pattern) == 1 or any(_matches(parts[skip:], pattern[1:]) for skip in range(len(parts)))
    if not parts or not pattern:
        return not pattern  # A folder that matches brings its files, as it does when a shell expands it.
    return fnmatch.fnmatchcase(parts[0], pattern[0]) and _matches(parts[1:], pattern[1:])


def _entry(path: str, file: str | Path) -> Entry:
    try:
        status = Path(file).stat()
    except OSError:
        return Entry(path, 0, "")  # Such as a broken link: reading it will give the reason.
    if not stat.S_ISREG(status.st_mode):
        return Entry(path, -1, "special")
    return Entry(path, status.st_size, f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}")


def _list_local(source: Path) -> Listing:
    if source.exists() and not source.is_dir():
        return Listing(str(source.parent), False, [_entry(source.name, source)])
    root = next((folder for folder in (source, *source.parents) if folder.is_dir()), source)
    pattern = source.relative_to(root).parts
    if pattern and not _WILDCARD.search(pattern[0]):
        raise FileNotFoundError(f"{source} does not exist")
    listing = Listing(str(root), whole_root=not pattern)
    for path in _walk(root, pattern, listing):
        if _matches(path.split("/"), pattern) and listing.wants(path):
            listing.entries.append(_entry(path, f"{root}/{path}"))
    return listing


def _walk(root: Path, pattern: Sequence[str], listing: Listing) -> Iterator[str]:
    """Follows links, but enters each real folder once, by a path without links if it has one."""
    seen: set[Path] = set()
    real, linked = [""], list[str]()
    while real or linked:
        prefix = real.pop() if real else linked.pop(0)
        try:
            if (place := (root / prefix).resolve()) in seen:
                continue
            seen.add(place)
            entries = sorted(os.scandir(root / prefix), key=lambda entry: entry.name)
        except OSError:
            if not prefix:
                raise
            log.warning("The folder %r cannot be read, so its files were left as they are.", prefix)
            listing.unlisted.append(prefix)
            continue
        if any(entry.name == MARKER for entry in entries):
            entries = [] if prefix else [each for each in entries if each.name not in {MARKER, *OWN_FOLDERS}]
        for entry in entries:
            path = prefix + entry.name
            if not (Path(entry).is_dir() if entry.is_symlink() else entry.is_dir()):
                if entry.is_symlink() and not Path(entry).exists():
                    listing.unlisted.append(f"{path}/")  # Perhaps a link to a disk that is not mounted.
                yield path
            elif _matches(parts := path.split("/"), pattern[: len(parts)]) or "**" in pattern:
                (linked if entry.is_symlink() else real).append(f"{path}/")


def _list_s3(source: str) -> Listing:
    from pagemend.workspace.s3 import S3Store

    bucket, _, key = source.removeprefix("s3://").partition("/")
    fixed = _WILDCARD.split(key)[0]
    store, (folder, _, name) = S3Store(f"s3://{bucket}"), key.rpartition("/")
    one = store.describe_one(key) if name.lower().endswith(SUFFIXES) else None
    # With its slash, since the usual IAM policy lets a user list `pdfs/*` alone.
    listed = () if one else store.describe(f"{key}/" if key and fixed == key else fixed)
    objects = [each for each in listed if not each[0].endswith("/")]
    if one := one or (store.describe_one(key) if key and not objects else None):
        return Listing(f"s3://{bucket}/{folder}".rstrip("/"), False, [Entry(name, *one)])
    literal = fixed == key or any(found.startswith(f"{key}/") for found, _, _ in objects)
    root = key if literal else fixed.rpartition("/")[0]
    pattern = [] if literal else key[len(root) :].lstrip("/").split("/")
    prefix = f"{root}/" if root else ""
    workspaces = [found.removesuffix(MARKER) for found, _, _ in objects if found.rpartition("/")[2] == MARKER]
    ours = tuple(
        f"{place}{own}/" if place == prefix else place for place in workspaces for own in OWN_FOLDERS
    )
    listing = Listing(f"s3://{bucket}/{root}".rstrip("/"), whole_root=literal)
    for found, size, etag in objects:
        path = found[len(prefix) :]
        inside = found.startswith(prefix) and not found.startswith(ours)
        if inside and _matches(path.split("/"), pattern) and listing.wants(path):
            listing.entries.append(Entry(path, size, etag))
    return listing
