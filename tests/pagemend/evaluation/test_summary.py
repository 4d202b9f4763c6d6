import pytest

from pagemend.evaluation.advice import Advice
from pagemend.evaluation.summary import describe, summarise
from pagemend.results import PageResult
from pagereader.intake import LOCKED
from pagereader.ocr.packs import HOW_TO_INSTALL
from repair.records import Audit, Settled
from tests.pagemend.evaluation.ledgers import Ledgers, page

ILLEGIBLE = {"status": "failed", "faults": ["illegible"], "reason": "The page could not be read."}
DAMAGED = {"status": "failed", "faults": ["unreadable"], "reason": "page 2 is damaged and cannot be opened"}
BATCHES = "SELECT files, pages, failed_pages, status FROM batches ORDER BY batch"


def test_a_batch_counts_its_current_files_alone(tmp_path):
    made = Ledgers(tmp_path)
    ledger = made.workspace.ledger
    files = {"/in/bad.pdf": [page("a", **ILLEGIBLE)], "/in/b.pdf": [page("b")], "/in/c.pdf": [page("c")]}
    made.batch(files)
    assert ledger.execute(BATCHES).fetchall() == [(3, 3, 1, "failed")]

    changes = {"/in/bad.pdf": None, "/in/b.pdf": [page("b"), page("d")], "/in/e.pdf": [page("e")]}
    made.batch(changes, publish=False)
    assert ledger.execute(BATCHES).fetchall() == [(1, 1, 0, "done"), (2, 3, 0, "pending")]
    summary = summarise(made.workspace)
    assert (summary.pages["verified"], summary.pages["failed"], summary.pages["pending"]) == (1, 0, 3)
    assert (summary.exit_status, summary.advice) == (1, [Advice(made.workspace).pending()])
    sql = "SELECT path, change FROM history WHERE batch = '000002' ORDER BY path"
    assert ledger.execute(sql).fetchall() == [
        ("b.pdf", "changed"),
        ("bad.pdf", "deleted"),
        ("e.pdf", "added"),
    ]


def test_a_failed_page_is_not_also_repaired(tmp_path):
    made = Ledgers(tmp_path)
    made.batch({"/in/a.pdf": [page("a", repaired=True), page("b", repaired=True, **ILLEGIBLE)]})
    assert made.workspace.sql("SELECT page FROM pages WHERE repaired") == [{"page": 1}]
    assert made.workspace.sql("SELECT repaired, failed FROM refreshes") == [{"repaired": 1, "failed": 1}]
    assert summarise(made.workspace).repaired == 1
    bettered = Settled("text", Audit("failed"), "call", "ocr", [], repaired=True)
    assert not PageResult(bettered.audit, settled=bettered).repaired  # What the front matter lists.


def test_each_trouble_gets_the_advice_that_works(tmp_path):
    made = Ledgers(tmp_path)
    scans = [page(str(number), **ILLEGIBLE) for number in range(12)]
    made.batch({"/x/a.pdf": scans, "/y/a.pdf": [page("d", **DAMAGED)], "/y/b.pdf": LOCKED})
    summary = summarise(made.workspace)
    assert summary.advice == [
        f"12 failed pages. Only a VLM can do better: `pagemend retry {tmp_path} --server URL`.",
        "1 failed page. Only a new copy of the file can help: replace or remove it, "
        f"and run `pagemend convert --out {tmp_path}`.",
        f"1 quarantined file. Give the password: `PAGEMEND_PASSWORDS=... pagemend convert --out {tmp_path}`.",
    ]
    assert [row["page"] for row in summary.failed_pages] == list(range(1, 11))
    assert "/x/a.pdf, page 1: " in describe(summary)


@pytest.mark.parametrize(
    ("settings", "faults", "reason", "flags"),
    [
        ({"servers": ("http://a/v1",), "route": "reader"}, ["illegible"], "", " --route auto`"),
        ({"servers": ("http://a/v1",)}, ["omission"], "", "` asks the VLM again"),
        ({}, ["illegible"], f"For print in another, {HOW_TO_INSTALL}", "`, or use a VLM"),
        ({}, ["unreadable"], "it took over 300 seconds", " --set page_seconds=600`"),
        ({}, ["unreadable"], "its worker process died (SIGKILL)", "` tries again"),
    ],
)
def test_a_retry_is_advised_with_the_flags_that_it_needs(tmp_path, settings, faults, reason, flags):
    advice = Advice(Ledgers(tmp_path, **settings).workspace)
    assert f"`pagemend retry {tmp_path}{flags}" in advice.failed_page(faults, reason)
