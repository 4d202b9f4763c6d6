"""What Dagster shows equals the ledger, whoever did the work."""

import shutil

import dagster as dg
import pytest

from assets import metadata
from orchestration.cli import main
from orchestration.instance import dagster_home, open_instance
from pagemend import flow
from pagemend.workspace import Workspace
from tests.support import faults
from tests.support.command import NO_MINERU
from tests.support.deployment import ASSETS, Deployment, plain
from tests.support.pdfs import paragraphs, write_pdf
from tests.support.server import Loop, ScriptedServer

GREEN, RED = ["MATERIALIZED"] * 5, ["MATERIALIZED"] * 4 + ["FAILED"]
FIRST, SECOND = "000001", "000002"


def faulty_model(request):
    if request.shows(4):
        return "\n\n".join(paragraphs(4)[:1] + paragraphs(4)[2:])
    return Loop() if request.shows(5) else None


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    """The first batch has a page that crashes and one that is repaired. The second has a loop."""
    folder = tmp_path_factory.mktemp("lineage")
    live = folder / "live"
    for name, seeds in {"a-crash": [1, 2], "b-gap": [4], "c-loop": [5], "d-plain": [6]}.items():
        write_pdf(live / "source" / f"{name}.pdf", seeds)
    with ScriptedServer(faulty_model) as server:
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(flow, "gather_packed", faults.gather_or_die_on_page_2)
            flags = [
                "--server",
                server.url,
                "--route=vlm",
                "--set=batch_pages=3",
                "--set=workers=1",
                *NO_MINERU,
            ]
            assert main(["convert", str(live / "source"), "--out", str(live / "workspace"), *flags]) == 3
        yield live, shutil.copytree(live / "workspace", folder / "saved")


@pytest.fixture
def ui(original, pagemend, monkeypatch):
    """A new instance, on a copy of a workspace that the command converted."""
    live, saved = original
    pagemend.source = live / "source"
    shutil.copytree(saved, pagemend.workspace)
    monkeypatch.setenv("PAGEMEND_WORKSPACE", str(pagemend.workspace))
    with dg.DagsterInstance.ephemeral() as instance:
        deployment = Deployment(instance)
        deployment.tick("ledger_changes")
        yield deployment


def figures_by_sql(pagemend, batch):
    def count(view, where="true", what="count(*)"):
        return pagemend.value(f"SELECT coalesce({what}, 0) FROM {view} WHERE batch = '{batch}' AND {where}")

    def tally(view, column, where="true"):
        sql = f"SELECT {column}, count(*) FROM {view} WHERE batch = '{batch}' AND {where}"
        return dict(pagemend.rows(f"{sql} AND {column} IS NOT NULL GROUP BY 1"))

    def cost(where):
        return {
            "engine calls": count("attempts", where),
            "calls by engine": tally("attempts", "engine", where),
            "input tokens": count("attempts", where, "sum(input_tokens)"),
            "output tokens": count("attempts", where, "sum(output_tokens)"),
        }

    found = """(SELECT p.batch, p.path, p.page, f.kind FROM pages p JOIN findings f USING (path, page, key)
                JOIN attempts a ON a.attempt_id = f.attempt_id WHERE a.stage = 'convert')"""
    return [
        {"documents": count("documents"), "pages": count("pages")},
        {"routes": tally("pages", "route"), "reused pages": count("pages", "reused")}
        | cost("stage = 'convert'"),
        {
            "findings by kind": tally(found, "kind"),
            "pages with faults": count(found, what="count(DISTINCT (path, page))"),
        },
        {"repaired pages": count("pages", "repaired")} | cost("stage = 'repair'"),
        {
            "documents by status": tally("documents", "status"),
            "pages by status": tally("pages", "status"),
            "pages by engine": tally("pages", "engine"),
        },
    ]


def assert_equals_sql(ui, pagemend):
    for batch, status in pagemend.rows("SELECT batch, status FROM batches"):
        for asset, figures in zip(ASSETS, figures_by_sql(pagemend, batch), strict=True):
            shown = ui.metadata(asset, batch)
            assert {name: shown[name] for name in figures} == figures, (batch, asset)
        assert ui.colours(batch) == (RED if status == "failed" else GREEN)
        failed = pagemend.rows(f"SELECT path, page FROM pages WHERE batch = '{batch}' AND status = 'failed'")
        assert ui.faults(batch)["no_failed_pages"] == ui.faults(batch)["every_fault_mended"] == failed


def test_a_new_instance_gets_each_partition_and_check_from_the_ledger_and_pays_nothing(
    ui, pagemend, original
):
    assert (ui.colours(FIRST), ui.colours(SECOND)) == (RED, GREEN)
    assert_equals_sql(ui, pagemend)
    assert ui.stale(FIRST) == ui.stale(SECOND) == []
    crash = [("a-crash.pdf", 2)]
    assert ui.faults(FIRST) == {
        "every_page_opens": crash,
        "every_call_finished": [],
        "first_answers_pass": [("b-gap.pdf", 1)],
        "every_fault_mended": crash,
        "no_failed_pages": crash,
    }
    assert ui.faults(SECOND)["every_call_finished"] == [("c-loop.pdf", 1)]
    [fault] = ui.metadata("published_corpus", FIRST)["first faults"]
    assert "SIGSEGV" in fault["reason"]
    assert f"`pagemend retry {pagemend.workspace}` tries again" in fault["what to do"]
    assert [row["output"] for row in ui.metadata("published_corpus", SECOND)["files"]] == [
        "c-loop.md",
        "d-plain.md",
    ]
    assert ui.metadata("source_documents")["added files"] == 4
    assert Workspace(original[1]).sql("FROM attempts") == Workspace(pagemend.workspace).sql("FROM attempts")
    assert ui.evaluate("ledger_changes").skip_message.endswith(": 0.")


def test_a_backfill_of_the_last_asset_reports_every_stage_and_a_rerun_changes_nothing(ui, pagemend):
    assert ui.launch("convert_batch", batch=FIRST, assets=["published_corpus"]).success
    assert ui.colours(FIRST) == GREEN
    assert ui.faults(FIRST)["every_page_opens"] == []
    assert [result.success for result in ui.tick("ledger_changes")] == [True]  # It colours the other checks.
    assert ui.launch("convert_batch", batch=SECOND).success
    assert ui.faults(SECOND)["every_call_finished"] == [("c-loop.pdf", 1)]
    assert_equals_sql(ui, pagemend)


def test_a_refresh_names_its_files_and_a_deleted_failure_leaves_its_partition_green(ui, pagemend, tmp_path):
    shutil.copytree(pagemend.source, tmp_path / "before")
    (pagemend.source / "a-crash.pdf").unlink()
    write_pdf(pagemend.source / "b-gap.pdf", [4, 7])
    write_pdf(pagemend.source / "e-new.pdf", [8])
    try:
        assert ui.launch("scan_sources").success
        assert all(result.success for result in ui.tick("pending_batches"))
    finally:
        shutil.rmtree(pagemend.source)
        shutil.copytree(tmp_path / "before", pagemend.source)
    refresh = ui.metadata("source_documents")
    named = {change: [row["path"] for row in refresh[change]] for change in ("added", "changed", "deleted")}
    assert named == {"added": ["e-new.pdf"], "changed": ["b-gap.pdf"], "deleted": ["a-crash.pdf"]}
    assert [result.success for result in ui.tick("ledger_changes")] == [True]
    assert (ui.colours(FIRST), ui.metadata("published_corpus", FIRST)["pages"]) == (GREEN, 0)
    assert_equals_sql(ui, pagemend)


def test_a_file_is_traced_from_a_part_of_its_name(ui, pagemend):
    def trace(name):
        return ui.launch("trace_document", {"ops": {"trace": {"config": {"name": name}}}})

    [output] = [event for event in trace("B-GAP").all_events if event.is_successful_output]
    shown = plain(output.step_output_data.metadata)
    assert shown["batch"].endswith(f"partition={FIRST}")
    assert shown["output"] == f"{pagemend.workspace}/markdown/b-gap.md"
    assert shown["engine calls"][0]["engine"].startswith("vlm:")
    assert [row["kind"] for row in shown["findings"]][:1] == ["omission"]
    assert [row["page"] for row in shown["repairs"]] == [1]
    assert "No file's path" in trace("%' OR 1").failure_data_for_node("trace").error.message


def test_forget_takes_a_name_out_of_every_event_and_the_sensor_does_not_bring_it_back(
    original, pagemend, monkeypatch
):
    def mentions(name):
        return any(name in file.read_bytes() for file in dagster_home(workspace).rglob("*") if file.is_file())

    workspace = Workspace(shutil.copytree(original[1], pagemend.workspace))
    monkeypatch.setenv("PAGEMEND_WORKSPACE", workspace.location)
    with open_instance(workspace) as (instance, _):
        ui = Deployment(instance)
        ui.evaluate("ledger_changes")
        ui.launch("trace_document", {"ops": {"trace": {"config": {"name": "b-gap"}}}})
    assert mentions(b"b-gap")
    assert pagemend("forget", workspace.location, original[0] / "source/b-gap.pdf").status == 0
    assert not mentions(b"b-gap")
    with open_instance(workspace) as (instance, _):
        ui = Deployment(instance)
        ui.tick("ledger_changes")
        assert (ui.colours(FIRST), ui.colours(SECOND)) == (RED, GREEN)
        assert ui.metadata("source_documents")["deleted files"] == 1
    assert mentions(b"a-crash") and not mentions(b"b-gap")


def test_a_long_list_is_cut_and_says_so():
    rows = [{"path": f"{number}.pdf", "pages": number} for number in range(30)]
    [*shown, last] = metadata.table(rows, 25, total=1_000_000).records
    assert (len(shown), last.data["path"]) == (25, "and 999,975 more")
