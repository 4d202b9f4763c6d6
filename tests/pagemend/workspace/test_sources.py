import os

import pytest

from pagemend.workspace.sources import list_source


@pytest.fixture
def tree(tmp_path):
    for name in ["a.pdf", "B.PDF", "._a.pdf", "notes.txt", "x/c.pdf", "x/y/d.png", "odd[1].pdf"]:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("x")
    (tmp_path / "alias").symlink_to("x")
    (tmp_path / "x/up").symlink_to("..")
    (tmp_path / "self").symlink_to("self")
    return tmp_path


@pytest.mark.parametrize(
    ("source", "root", "paths"),
    [
        ("", "", ["B.PDF", "a.pdf", "odd[1].pdf", "x/c.pdf", "x/y/d.png"]),
        ("*.pdf", "", ["a.pdf", "odd[1].pdf"]),
        ("**/c.pdf", "", ["x/c.pdf"]),
        ("x/y*", "x", ["y/d.png"]),
        ("odd[1].pdf", "", ["odd[1].pdf"]),
        ("x/c.pdf", "x", ["c.pdf"]),
    ],
)
def test_roots_and_paths(tree, source, root, paths):
    listing = list_source(str(tree / source))
    assert (listing.root, [entry.path for entry in listing.entries]) == (str(tree / root), paths)


def test_an_edit_that_keeps_size_and_time_still_changes_the_stamp(tree):
    file = tree / "a.pdf"
    before, status = list_source(str(file)).entries, file.stat()
    while file.stat().st_ctime_ns == status.st_ctime_ns:
        file.write_text("y")
        os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert list_source(str(file)).entries != before
