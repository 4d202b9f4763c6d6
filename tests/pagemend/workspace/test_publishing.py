import re
from pathlib import PurePosixPath
from types import SimpleNamespace

from hypothesis import given, settings
from hypothesis import strategies as st

from pagemend.document import pages_of
from pagemend.results import PageResult
from pagemend.workspace.publishing import markdown
from pagemend.workspace.publishing.document import moved_spans
from pagemend.workspace.scanning.naming import Names
from pagereader.markdown.parsing import parse_markdown
from repair.records import Audit, Settled, Span
from tests.support.command import front_matter
from tests.support.pdfs import page_text

PIECES = ["a", "A", "é", "/", ".", "..", ".md", ".pdf", "\n", "---", ": ", "#", "'", "\x85", "\0", "長" * 90]
NAMES = st.lists(st.sampled_from(PIECES), min_size=1, max_size=12).map("".join)


def result(text):
    blocks = [block for block, _ in parse_markdown(text)]
    settled = Settled(text, Audit("verified"), "id", "reader", [Span(0, len(text), "reader")], False, blocks)
    return PageResult(settled.audit, settled=settled)


@settings(derandomize=True, max_examples=300)
@given(st.lists(NAMES, unique=True, max_size=6))
def test_outputs_stay_inside_and_never_collide(paths):
    names = Names([])
    outputs = [names.claim(path, path) for path in paths]
    folders = {str(parent).casefold() for output in outputs for parent in PurePosixPath(output).parents}
    assert len({output.casefold() for output in outputs} - folders) == len(paths)
    for part in (part for output in outputs for part in output.split("/")):
        assert part not in ("", ".", "..")
        assert len(part.encode()) <= 255


@settings(derandomize=True)
@given(NAMES, st.lists(st.sampled_from(["<!-- page 2 -->", "<!--", "-->", "\n---\n", "x"])).map("".join))
def test_names_and_text_cannot_pass_for_structure(path, text):
    row = SimpleNamespace(shown_path=f"/in/{path}", sha256="0" * 64, pages=2)
    content = markdown.render(row, pages_of({1: result(text), 2: result("end")}, False))
    assert front_matter(content.decode())["source-pdf"] == f"/in/{path}"
    comments = re.findall(r"<!--.*?-->", content.decode(), re.DOTALL)
    assert [each for each in comments if "page" in each] == ["<!-- page 1 -->", "<!-- page 2 -->"]
    assert markdown.is_ours(content)
    assert not markdown.is_ours(content + b"edited")


def test_spans_follow_when_running_text_goes():
    head, first, second = "Harbour Board yearly report\n\n", page_text(1), f"\n\n{page_text(2)}"
    settled = result(head + first + second).settled
    settled.spans = [
        Span(0, len(head + first), "vlm:a"),
        Span(len(head + first), len(settled.text), "reader"),
    ]
    moved = moved_spans(settled, first + second)
    assert moved == [Span(0, len(first), "vlm:a"), Span(len(first), len(first + second), "reader")]
