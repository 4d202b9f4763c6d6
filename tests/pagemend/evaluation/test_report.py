import re

import pytest
from playwright.sync_api import sync_playwright

from pagemend.evaluation import report
from pagemend.evaluation.bench.typesetter import find_browser
from tests.pagemend.evaluation.conftest import HOSTILE_NAME, HOSTILE_TEXT
from tests.support.pdfs import paragraphs


@pytest.fixture
def tab(pagemend, workspace):
    """A browser on the report's first page."""
    if not find_browser():
        pytest.skip("needs Chromium")
    finished = pagemend("report", workspace)
    assert (finished.status, finished.out) == (0, f"{workspace}/report/index.html\n")
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=find_browser()) as browser,
    ):
        page = browser.new_page(offline=True)
        complaints = []
        page.on("console", lambda message: complaints.append(message.text))
        page.goto((workspace / "report/index.html").as_uri())
        yield page
        assert not complaints  # The policy blocked nothing, so nothing was tried.


def test_one_click_shows_why_a_page_was_repaired(tab):
    assert tab.locator(".tiles b").all_inner_texts() == ["8", "5", "1", "3", "1"]
    assert "the file is empty" in tab.locator("tr", has_text="empty.pdf").inner_text()
    assert "estimated" in tab.inner_text("#cost")

    tab.get_by_role("link", name="harbour.pdf, page 2").click()
    missing = paragraphs(2)[1]
    assert missing[:30] in tab.inner_text(".faults")
    assert missing not in tab.inner_text("#before")
    assert "omission" in tab.inner_text("#before .flag")
    assert tab.locator("#after mark.patch").all_inner_texts() == [missing]
    assert tab.locator("figure img").evaluate("image => image.naturalHeight") == 1200
    page, box = (tab.locator(part).bounding_box() for part in ("figure img", "figure rect.placed"))
    assert 0.17 < (box["y"] - page["y"]) / page["height"] < 0.27  # The second paragraph.

    tab.go_back()
    tab.get_by_role("link", name="scan.pdf, page 1").click()
    assert "It stands." in tab.inner_text(".faults")
    assert "vlm:olmocr" in tab.inner_text("#attempts")

    tab.go_back()
    tab.get_by_role("link", name=HOSTILE_NAME).click()
    assert tab.title().startswith(HOSTILE_NAME)
    assert HOSTILE_TEXT in re.sub(r"\d invention", "", tab.inner_text("#before"))
    assert tab.locator("script, article img").count() == 0
    assert tab.locator("#before td math msup").count() == 1


def test_beyond_the_bound_every_page_is_listed_and_stale_views_go(pagemend, workspace, monkeypatch):
    def views():
        return [file.read_text() for file in (workspace / "report/pages").glob("*.html")]

    pagemend("report", workspace)
    assert len(views()) == 4
    (workspace / "report/pages/notes.txt").write_text("mine")
    monkeypatch.setattr(report, "INDEX_ROWS", 1)
    monkeypatch.setattr(report, "SHEET_ROWS", 3)
    assert pagemend("report", workspace, "--images", 1, "--path", "harb*").status == 0
    (view,) = views()
    assert "<title>harbour.pdf, page 2" in view
    assert (workspace / "report/pages/notes.txt").read_text() == "mine"
    assert 'href="lists/2.html"' in (workspace / "report/index.html").read_text()
    lists = "".join(file.read_text() for file in (workspace / "report/lists").iterdir())
    assert lists.count('class="badge') == 4
    assert paragraphs(2)[1][:30] in lists


def test_the_users_file_is_never_overwritten(pagemend, workspace):
    (workspace / "report").mkdir()
    (workspace / "report/index.html").write_text("mine")
    finished = pagemend("report", workspace)
    assert finished.status == 2
    assert "report/index.html is in the way" in finished.err
    assert (workspace / "report/index.html").read_text() == "mine"
