"""Dagster's real webserver and daemon, in a real browser."""

import re
import shutil
from contextlib import suppress

import pytest
from playwright import sync_api as playwright_api
from playwright.sync_api import expect, sync_playwright

from orchestration.instance import open_instance
from pagemend import flow
from pagemend.workspace import Workspace
from tests.support import faults
from tests.support.command import EXECUTABLE, free_port, wait_until
from tests.support.deployment import Deployment
from tests.support.pdfs import page_text, write_pdf
from tests.support.services import running

CHROMIUM = shutil.which("chromium")
PATIENCE_MS = 120_000


def backfill_failed(page):
    """The dialog ignores a click that comes before its queries are answered, so this may need another go."""
    page.reload()
    page.get_by_role("button", name="Materialize").first.click()
    page.get_by_role("button", name="Failed", exact=True).click()
    page.wait_for_timeout(2000)
    page.get_by_role("button", name=re.compile("^Launch")).click()
    with suppress(playwright_api.TimeoutError):
        page.get_by_text(re.compile("Launched run|Created backfill")).first.wait_for(timeout=15_000)
        return True
    return False


@pytest.mark.skipif(not CHROMIUM, reason="needs chromium on PATH")
def test_a_backfill_turns_a_red_partition_green_and_the_schedule_finds_a_new_file(
    pagemend, monkeypatch, tmp_path
):
    write_pdf(pagemend.source / "a.pdf", [1, 2, 3])
    with monkeypatch.context() as patch:
        patch.setattr(flow, "gather_packed", faults.gather_or_die_on_page_2)
        pagemend.convert("--set", "schedule=* * * * *", expect=3)
        patch.setenv("PAGEMEND_WORKSPACE", str(pagemend.workspace))
        with open_instance(Workspace(pagemend.workspace)) as (instance, _):
            Deployment(instance).tick("ledger_changes")  # The daemon would, in a process of its own.
    (tmp_path / "assets.py").write_text("raise SystemExit('imported from the working directory')")
    port = free_port()
    command = [EXECUTABLE, "ui", pagemend.workspace, "--port", port]
    write_pdf(pagemend.source / "new.pdf", [4])

    with running(command, tmp_path / "ui.log", port, cwd=tmp_path), sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=CHROMIUM).new_page()
        page.set_default_timeout(PATIENCE_MS)
        page.route(lambda url: "127.0.0.1" not in url, lambda route: route.abort())
        partition = f"http://127.0.0.1:{port}/assets/published_corpus?view=partitions&partition=000001"
        page.goto(partition)
        expect(page.get_by_text("Failed (1)")).to_be_visible(timeout=PATIENCE_MS)
        expect(page.get_by_text("SIGSEGV")).to_be_visible(timeout=PATIENCE_MS)

        wait_until(lambda: backfill_failed(page))
        wait_until(lambda: page_text(2) in pagemend.markdown()["a.md"])
        wait_until(lambda: page_text(4) in pagemend.markdown().get("new.md", ""), 180)

        def all_green():
            page.reload()
            page.get_by_text(re.compile(r"Materialized \(\d")).wait_for()
            page.wait_for_timeout(1000)
            return (
                page.get_by_text("Materialized (2)").is_visible()
                and page.get_by_text("Failed (0)").is_visible()
            )

        wait_until(all_green)
    later = pagemend.rows("SELECT path, page FROM attempts ORDER BY created_at")[2:]
    assert sorted(later) == [("a.pdf", 2), ("new.pdf", 1)]
