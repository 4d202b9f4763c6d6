import re
from pathlib import PurePosixPath
from types import SimpleNamespace

from hypothesis import given, settings
from hypothesis import strategies as st

from pagemend.workspace.publishing import markdown
from pagemend.workspace.publishing.assembly import assemble
from pagemend.workspace.results import PageResult
from pagemend.workspace.scanning.naming import Names
from repair.records import Audit, Settled, Span
from tests.support.command import front_matter
from tests.support.pdfs import page_text

PIECES = ["a", "A", "é", "/", ".", "..", ".md", ".pdf", "\n", "---", ": ", "#", "'", "\x85", "\0", "長" * 90]
NAMES = st.lists(st.sampled_from(PIECES), min_size=1, max_size=12).map("".join)


def result(text, edges=()):
    settled = Settled(text, Audit("verified"), "id", "reader", [Span(0, len(text), "reader")], False)
    return PageResult(settled.audit, settled=settled, edges=list(edges))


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
    row = SimpleNamespace(source="/in", path=path, sha256="0" * 64, pages=2)
    content = markdown.render(row, assemble({1: result(text), 2: result("end")}, False))
    assert front_matter(content.decode())["source-pdf"] == f"/in/{path}"
    comments = re.findall(r"<!--.*?-->", content.decode(), re.DOTALL)
    assert [each for each in comments if "page" in each] == ["<!-- page 1 -->", "<!-- page 2 -->"]
    assert markdown.is_ours(content)
    assert not markdown.is_ours(content + b"edited")


def test_running_text_goes_and_spans_follow():
    footer = "Harbour Board yearly report"
    results = {number: result(f"{page_text(number)}\n\n{footer}", [footer]) for number in range(1, 7)}
    page = assemble(results, keep_furniture=False)[3]
    assert (page.text, page.spans) == (page_text(4), [Span(0, len(page_text(4)), "reader")])
    assert assemble(results, keep_furniture=True)[3].text.endswith(footer)
