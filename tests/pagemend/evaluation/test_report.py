import re
import shlex
import shutil
from pathlib import Path

import pytest
from bs4 import BeautifulSoup
from hypothesis import given, settings
from hypothesis import strategies as st
from playwright.sync_api import sync_playwright

from orchestration.cli import main
from pagemend.engines.roster import Engines
from pagemend.evaluation import report
from pagemend.evaluation.bench.typesetter import find_browser
from pagemend.evaluation.report import listing
from pagemend.evaluation.report.callouts import Outline, place_callouts
from pagemend.evaluation.report.detail import describe
from pagemend.evaluation.report.markup import render
from pagemend.progress import Progress
from pagemend.workspace import Workspace
from pagemend.workspace.corpus import Corpus, PageHistory
from pagereader.blocks import Block
from repair.records import EXTERNAL, Answer, Attempt, Audit, Finding, Settled
from tests.pagemend.evaluation.conftest import HOSTILE_NAME, HOSTILE_TEXT
from tests.pagemend.evaluation.ledgers import Ledgers, page
from tests.support.pdfs import paragraphs

STICKS_OUT = """() => [...document.querySelectorAll("main *")]
    .filter(each => each.getBoundingClientRect().right > innerWidth).map(each => each.outerHTML)"""

# A hidden overflow can be scrolled by a script too, but not by a person.
OUT_OF_REACH = """() => [...document.querySelectorAll("#after :is(th, td, mi, mn, mo)")].filter(each => {
    each.scrollIntoView({inline: "nearest"});
    const {left, right} = each.getBoundingClientRect();
    for (let around = each.parentElement; around; around = around.parentElement) {
        const {overflowX} = getComputedStyle(around), frame = around.getBoundingClientRect();
        if (around.scrollLeft && !["auto", "scroll"].includes(overflowX)) return true;
        if (overflowX !== "visible" && (left < frame.left - 1 || right > frame.right + 1)) return true;
    }
    return left < 0 || right > innerWidth;
}).map(each => each.outerHTML)"""


@pytest.fixture(scope="module")
def reported(converted, tmp_path_factory):
    workspace = shutil.copytree(converted, tmp_path_factory.mktemp("report") / "workspace")
    assert main(["report", str(workspace)]) == 0
    return workspace


@pytest.fixture(scope="module")
def browser():
    if not find_browser():
        pytest.skip("needs Chromium")
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=find_browser()) as made:
        yield made


@pytest.fixture
def tab(browser, reported):
    """A phone's, on the report's first page."""
    tab, complaints = browser.new_page(offline=True, viewport={"width": 390, "height": 800}), []
    tab.on("console", lambda message: complaints.append(message.text))
    tab.on("pageerror", complaints.append)
    tab.goto((reported / "report/index.html").as_uri())
    yield tab
    tab.close()
    assert not complaints  # The policy blocked nothing, so nothing was tried.


def read(file):
    return BeautifulSoup(file.read_text(), "html.parser")


def test_any_page_is_found_and_shown_on_a_phone(tab, reported):
    def follow(name):
        tab.get_by_role("link", name=name).first.click()
        tab.wait_for_load_state()
        assert not tab.evaluate(STICKS_OUT)

    def find(name):
        tab.get_by_role("searchbox").fill(name)
        with tab.expect_navigation():
            tab.keyboard.press("Enter")
        tab.wait_for_selector("#documents li")
        return tab.locator("#documents bdi").all_inner_texts()

    sql = "SELECT count_if(status = 'verified'), count_if(status = 'unverified') FROM pages"
    tiles = list(map(int, tab.locator(".tiles b").all_inner_texts()))
    assert tiles == [8, *Workspace(reported).ledger.execute(sql).fetchone(), 3, 1, 1]
    assert "the file is empty" in tab.locator("li", has_text="empty.pdf").inner_text()
    assert "estimated" in tab.inner_text("#cost")
    assert not tab.evaluate(STICKS_OUT)

    follow("1 failed")
    follow("scan.pdf, page 1")
    assert "It stands." in tab.inner_text(".faults")
    assert "vlm:olmocr" in tab.inner_text("#attempts")

    assert find("HARB") == ["harbour.pdf"]
    follow("harbour.pdf")
    assert paragraphs(1)[0] in tab.inner_text("#after")  # It has no fault.
    follow("Next page")
    missing = paragraphs(2)[1]
    assert missing[:30] in tab.inner_text(".faults")
    assert missing not in tab.inner_text("#before")
    assert tab.inner_text("#before #fault-1") == "1"
    assert tab.locator("#after mark.patch").all_inner_texts() == [missing]
    assert tab.locator("figure img").evaluate("image => image.naturalHeight") == 1600
    sheet, box = (tab.locator(part).bounding_box() for part in ("figure img", "figure rect"))
    assert 0.17 < (box["y"] - sheet["y"]) / sheet["height"] < 0.27  # The second paragraph.
    tab.get_by_label("Enlarge").check()
    assert tab.locator("figure img").bounding_box()["width"] >= 1000

    assert find("<img") == [HOSTILE_NAME]
    follow(HOSTILE_NAME)
    assert tab.title().startswith(HOSTILE_NAME)
    assert HOSTILE_TEXT in re.sub(r"\d", "", tab.inner_text("#before"))  # Less the faults' numbers.
    assert tab.locator("script, article img").count() == 0
    assert tab.locator("#before td math msup").count() == 1


@pytest.mark.parametrize("width", [390, 1440])
def test_wide_tables_and_formulas_are_not_cut_off(tab, width):
    row = "|" + "".join(f" 1,234,{column:03}.00 |" for column in range(16))
    terms = " + ".join(f"a_{{{power}}} x^{{{power}}}" for power in range(40))
    formulas = [rf"\[ y = {terms} \]", rf"So \({terms}\).", rf"\[ \frac{{{terms}}}{{2}} \]"]
    text = "\n\n".join([f"{row}\n{'|---' * 16}|\n{row}", *formulas])
    tab.set_viewport_size({"width": width, "height": 800})
    tab.get_by_role("link", name="harbour.pdf, page 2").click()
    tab.locator("#after article").evaluate("(article, html) => { article.innerHTML = html }", render(text))
    assert not tab.evaluate(OUT_OF_REACH)
    scrolls = "all => all.map(each => each.scrollWidth > each.clientWidth)"
    parts = tab.locator("html, #after :is(article, table, math)")
    assert parts.evaluate_all(scrolls) == [False, False, True, False, False, True]  # Only what cannot wrap.


def test_no_name_or_reason_becomes_markup(tmp_path):
    hostile, made = "'\"></title></script></a><svg onload=x>", Ledgers(tmp_path / "<svg onload=x>")
    said = {"engine": hostile, "reason": hostile, "route_reason": hostile}
    pages = [
        page("a", "failed", faults=[hostile], **said),
        page("b", "unverified", **said),
        page("c", **said),
    ]
    made.batch({f"/in/{hostile}.pdf": pages, f"/in/locked {hostile}.pdf": hostile})
    with Engines(made.workspace.settings) as engines:
        report.write_report(Corpus(made.workspace, engines.pool, Progress()), images=0)
    files = {file.name: read(file) for file in Path(made.workspace.location).rglob("*.html")}
    assert not [name for name, each in files.items() if each.select("[onload]")]
    assert all(hostile in files[name].text for name in ("index.html", "failed-1.html", "verified-1.html"))


def test_the_command_that_the_report_gives_draws_a_page_beyond_the_bound(pagemend, workspace):
    def drawn():
        return sorted(read(file).title.text for file in (workspace / "report/pages").glob("*.html"))

    (workspace / "report/pages").mkdir(parents=True)
    (workspace / "report/pages/notes.txt").write_text("mine")
    finished = pagemend("report", workspace, "--images", 1, "--path", "harb*")
    assert (finished.status, finished.out) == (0, f"{workspace}/report/index.html\n")
    assert drawn() == ["harbour.pdf, page 2 · pagemend"]  # Faults first.

    rows = read(workspace / "report/lists/verified-1.html").select("li")
    (command,) = (row.code.text for row in rows if row.bdi.text == "later copy.pdf")
    assert pagemend(*shlex.split(command)[1:], "--images", 1).status == 0
    assert drawn() == ["later copy.pdf, page 1 · pagemend"]

    assert pagemend("report", workspace, "--images", 1, "--path", "harbour.pdf", "--from-page", 4).status == 0
    assert drawn() == ["harbour.pdf, page 4 · pagemend"]
    assert (workspace / "report/pages/notes.txt").read_text() == "mine"


def test_an_unfinished_workspace_says_so_and_its_lists_are_bounded(tmp_path, monkeypatch):
    monkeypatch.setattr(report, "SHEET_ROWS", 2)
    monkeypatch.setattr(listing, "MOST_LISTED", 3)
    made = Ledgers(tmp_path)
    doubted = [page(str(number), "unverified", reason="a doubt") for number in range(2)]
    made.batch({"/in/x/a.pdf": doubted, "/in/y/a.pdf": doubted})
    made.batch({"/in/x/</script>.pdf": [page("b")]}, publish=False)
    with Engines(made.workspace.settings) as engines:
        report.write_report(Corpus(made.workspace, engines.pool, Progress()), images=0)

    index = read(tmp_path / "report/index.html")
    assert re.search(r"unfinished:\s1 of 5 pages pending, in 1 batch\.", index.select_one(".banner").text)
    assert f"pagemend retry {tmp_path}" in index.select_one("#advice").text
    pending, first = (
        read(tmp_path / "report" / index.select_one(f".tiles .{name}")["href"])
        for name in ("pending", "unverified")
    )
    assert (pending.h1.text, pending.bdi.text) == ("1 pending page", "x/</script>.pdf")
    second = read(tmp_path / "report/lists/unverified-2.html")
    assert [name.text for name in (*first("bdi"), *second("bdi"))] == ["x/a.pdf", "y/a.pdf", "y/a.pdf"]
    assert len(made.workspace.sql(shlex.split(first.code.text)[-1])) == 4
    assert (tmp_path / "report/documents.html").read_text().count("</script>") == 2  # Our own.


def test_a_view_has_the_text_as_published_and_what_was_left_out():
    head = Block("furniture", "Port news", (72, 20, 140, 30), left_out="it repeats")
    text = "Port news\n\nTides were 12 feet."
    audit = Audit("failed", [Finding("changed_number", "Wrong.", (text.index("12"), text.index(" feet")))])
    settled = Settled(text, audit, "call", "external", [], False)
    attempts = [Attempt("call", EXTERNAL, Answer(text), audit)]
    history = PageHistory("/in", "a.pdf", 1, settled, attempts, (612, 792), None)
    detail = describe(history, [head, Block("paragraph", "Tides were 12 feet.")], corpus=None)
    assert detail.markdown == "Tides were 12 feet."
    assert BeautifulSoup(detail.published, "html.parser").mark.text == "12"
    assert [(letter, block) for letter, block, _ in detail.left_out] == [("a", head)]
    assert [callout.outline.box for callout in detail.callouts] == [None, head.box]


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.lists(st.none() | st.tuples(st.integers(0, 590), st.integers(0, 290)), max_size=60))
def test_no_fault_number_hides_another(corners):
    boxes = [corner and (*corner, corner[0] + 10, corner[1] + 10) for corner in corners]
    callouts = place_callouts([Outline(str(at), "fault", "", box) for at, box in enumerate(boxes)], 600, 300)
    assert len(callouts) == len(boxes)
    for one in callouts:
        assert one.radius <= one.y <= 300 - one.radius and not 0 <= one.x <= 600
        others = (other for other in callouts if other is not one and other.x == one.x)
        assert all(abs(other.y - one.y) >= 2 * one.radius for other in others)


def test_the_users_file_is_never_overwritten(pagemend, workspace):
    (workspace / "report").mkdir()
    (workspace / "report/index.html").write_text("mine")
    finished = pagemend("report", workspace)
    assert finished.status == 2
    assert "report/index.html is in the way" in finished.err
    assert (workspace / "report/index.html").read_text() == "mine"
