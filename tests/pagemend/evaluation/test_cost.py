import pytest

from pagemend.evaluation.cost import estimate_cost
from tests.pagemend.evaluation.ledgers import Ledgers, page
from tests.support.command import NO_MINERU
from tests.support.pdfs import write_pdf
from tests.support.server import ScriptedServer


def test_cost_and_savings_outlast_edits_and_deletions(tmp_path):
    made = Ledgers(tmp_path)
    pages = [
        page("a", repaired=True),
        page("b"),
        page("plain", route="reader"),
        page("hard", "unverified", "reader", route_reason="a doubt; no model is at hand"),
    ]
    calls = [("a", "loop", 9000), ("a",), ("b",), ("filtered",)]
    made.batch(
        {"/in/a.pdf": pages, "/in/copy.pdf": [page("b", reused=True), page("", "blank", "blank")]}, calls
    )
    cost = estimate_cost(made.workspace.ledger, dollars_per_hour=1.5)
    assert (cost.calls, cost.input_tokens, cost.output_tokens, cost.dollars) == (4, 4000, 2000, 6)
    assert cost.retry_rate == pytest.approx(1 / 3)
    assert cost.dollars_per_million == pytest.approx(1e6 * 6 / 7)
    assert {saving.name: (saving.amount, saving.dollars) for saving in cost.savings} == {
        "Routing": (2, 4),
        "Early stops": (8500, 25.5),
        "Reuse": (1, 2),
        "Page-level repair": (1, 2),
    }
    assert cost.savings[2].description == "1 page already paid for"

    made.batch({"/in/a.pdf": pages, "/in/copy.pdf": None})  # One is redone, and one deleted.
    assert estimate_cost(made.workspace.ledger, dollars_per_hour=1.5) == cost


def test_an_edited_files_unchanged_pages_count_as_reused(pagemend):
    with ScriptedServer() as server:
        for seeds in ([1, 2], [1, 3]):
            write_pdf(pagemend.source / "a.pdf", seeds)
            pagemend.convert("--server", server.url, "--route", "vlm", "--set", "workers=1", *NO_MINERU)
    assert pagemend.rows("SELECT calls, pages, reused FROM spending") == [(3, 4, 1)]


def test_there_is_no_estimate_without_a_vlm(tmp_path):
    made = Ledgers(tmp_path)
    made.batch({"/in/a.pdf": [page("a", route="reader")]})
    assert estimate_cost(made.workspace.ledger, dollars_per_hour=1) is None
