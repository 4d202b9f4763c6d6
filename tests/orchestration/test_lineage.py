"""What Dagster shows equals the ledger, whoever did the work."""

import re
import shutil

import dagster as dg
import duckdb
import pytest
from bs4 import BeautifulSoup

from assets import metadata
from orchestration.cli import main
from orchestration.instance import open_instance
from orchestration.pruning import dagster_home
from pagemend import flow
from pagemend.workspace import Workspace
from tests.support import faults
from tests.support.command import NO_MINERU
from tests.support.deployment import ASSETS, Deployment, plain
from tests.support.pdfs import paragraphs, write_pdf
from tests.support.server import Loop, ScriptedServer

pytestmark = pytest.mark.usefixtures("shared_workers")

GREEN, RED = ["MATERIALIZED"] * 5, ["MATERIALIZED"] * 4 + ["FAILED"]
FIRST, SECOND, THIRD = "000001", "000002", "000003"


def faulty_model(request):
    if request.shows(4):
        return "\n\n".join(paragraphs(4)[:1] + paragraphs(4)[2:])
    return Loop() if request.shows(5) else None


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    """Two red batches, each with a page that crashes and one that is repaired, and a green one."""
    folder = tmp_path_factory.mktemp("lineage")
    files = {"a-crash": [1, 2], "b-gap": [4], "c-crash": [3, 9], "d-loop": [5], "e-plain": [6]}
    for name, seeds in files.items():
        write_pdf(folder / "source" / f"{name}.pdf", seeds)
    with ScriptedServer(faulty_model) as server:
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(flow, "gather_packed", faults.gather_or_die_on_page_2)
            flags = ["--server", server.url, "--route=vlm", "--set=batch_pages=3", "--set=workers=1"]
            assert main(["convert", f"{folder}/source", f"--out={folder}/workspace", *flags, *NO_MINERU]) == 3
        yield folder


@pytest.fixture
def workspace(original, tmp_path, monkeypatch):
    copy = shutil.copytree(original / "workspace", tmp_path / "workspace")
    monkeypatch.setenv("PAGEMEND_WORKSPACE", str(copy))
    return Workspace(copy)


@pytest.fixture
def ui(workspace):
    with dg.DagsterInstance.ephemeral() as instance:
        yield Deployment(instance)


def figures_by_sql(ask, batch):
    def count(view, where="true", what="count(*)"):
        return ask(f"SELECT coalesce({what}, 0) FROM {view} WHERE batch = '{batch}' AND {where}")[0][0]

    def tally(view, column, where="true"):
        sql = f"SELECT {column}, count(*) FROM {view} WHERE batch = '{batch}' AND {where}"
        return dict(ask(f"{sql} AND {column} IS NOT NULL GROUP BY 1"))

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
        {
            "routes": tally("pages", "route"),
            "route reasons": tally("pages", "route_reason"),
            "reused pages": count("pages", "reused"),
        }
        | cost("stage = 'convert'"),
        {
            "findings by kind": tally(found, "kind"),
            "pages with faults": count(found, what="count(DISTINCT (path, page))"),
        },
        {"repaired pages": count("pages", "repaired")} | cost("stage = 'repair'"),
        {
            "pages": count("pages"),
            "documents by status": tally("documents", "status"),
            "pages by status": tally("pages", "status"),
            "pages by engine": tally("pages", "engine"),
        },
    ]


def assert_equals_sql(ui, workspace):
    with duckdb.connect() as database:  # Each view is read once, which is far quicker.
        for view in ("batches", "documents", "pages", "attempts", "findings"):
            database.register(view, workspace.ledger.execute(f"SELECT * FROM {view}").to_arrow_table())

        def ask(sql):
            return database.execute(sql).fetchall()

        for batch, status in ask("SELECT batch, status FROM batches"):
            for asset, figures in zip(ASSETS, figures_by_sql(ask, batch), strict=True):
                shown = ui.metadata(asset, batch)
                assert {name: shown[name] for name in figures} == figures, (batch, asset)
            assert ui.colours(batch) == (RED if status == "failed" else GREEN)
            failed = ask(f"SELECT path, page FROM pages WHERE batch = '{batch}' AND status = 'failed'")
            checks = ui.faults(batch)
            assert checks["no_failed_pages"] == checks["every_fault_mended"] == failed


def assert_report_equals_sql(ui, workspace):
    def table(section):
        """Each row's figures by its name, and in a row those that are not 0 by their heading."""
        head, *rows = index.select(f"#{section} tr")
        headings = [cell.text.strip() for cell in head.select(".number")]
        return {
            row.td.text.strip(): {
                heading: int(cell.text)
                for heading, cell in zip(headings, row.select(".number"), strict=True)
                if int(cell.text)
            }
            for row in rows
        }

    def nested(sql):
        found = {}
        for name, heading, count in workspace.ledger.execute(sql).fetchall():
            found.setdefault(name, {})[heading] = count
        return found

    def figures(selector):
        text = " ".join(each.text for each in index.select(selector))
        return [
            float(number.replace(",", "")) for number in re.findall(r"(?<![\w.])\d[\d,]*(?:\.\d+)?", text)
        ]

    config = {"ops": {"corpus_report": {"config": {"images": 0}}}}
    config["resources"] = {"workspace": {"config": {"gpu_dollars_per_hour": 3.6e9}}}  # $1 a microsecond.
    assert ui.launch("__ASSET_JOB", config, assets=["corpus_report"]).success
    index = BeautifulSoup(workspace.store.read("report/index.html"), "lxml")

    tiles = {tile["class"][0]: int(tile.b.text) for tile in index.select(".tiles a[class]")}
    [pages] = workspace.sql("SELECT histogram(status) AS statuses, count_if(repaired) AS repaired FROM pages")
    assert tiles == {"unverified": 0, "failed": 0, "repaired": pages["repaired"]} | pages["statuses"]
    assert table("engines") == nested(
        "SELECT coalesce(engine, 'no engine'), status, count(*) FROM pages GROUP BY ALL"
    )
    assert table("kinds") == nested(
        """SELECT replace(kind, '_', ' '), 'mended', count(DISTINCT (p.path, p.page))
           FROM pages p JOIN findings USING (key) WHERE repaired GROUP BY ALL"""
    )
    refreshes = workspace.sql("SELECT pages, repaired, failed FROM refreshes ORDER BY seen_at DESC")
    assert figures("#refreshes td.number") == [count for row in refreshes for count in row.values()]

    [calls] = workspace.sql(
        """SELECT count(*) AS calls, count(DISTINCT key) AS sent, sum(input_tokens) AS read,
                  sum(output_tokens) AS written, sum((call ->> 'server_seconds')::DOUBLE) * 1e6 AS dollars
           FROM attempts WHERE starts_with(engine, 'vlm:')"""
    )
    [spent] = workspace.sql("SELECT * FROM spending")
    retries = round(100 * (calls["calls"] / calls["sent"] - 1), 1)
    dollars = [1e6 * calls["dollars"] / spent["pages"], retries, calls["calls"], calls["dollars"]]
    assert figures("#cost .figures div") == pytest.approx(dollars, rel=1e-3)
    assert figures("#cost p")[:2] == [calls["read"], calls["written"]]
    savings = [spent[name] for name in ("routed", "unwritten_tokens", "reused", "spared")]
    assert figures("#cost td:nth-child(2)") == savings


def test_every_figure_equals_sql_in_a_new_instance_and_after_a_backfill_a_rerun_and_a_refresh(
    ui, workspace, original
):
    paid = workspace.sql("SELECT * FROM attempts")
    assert [result.success for result in ui.tick("ledger_changes")] == [False, False]
    assert [ui.colours(batch) for batch in (FIRST, SECOND, THIRD)] == [RED, RED, GREEN]
    assert workspace.sql("SELECT * FROM attempts") == paid
    assert ui.evaluate("ledger_changes").skip_message.endswith(": 0.")
    assert_equals_sql(ui, workspace)
    crash = [("a-crash.pdf", 2)]
    assert list(ui.faults(FIRST).values()) == [crash, [], [("b-gap.pdf", 1)], crash, crash]
    [fault] = ui.metadata("published_corpus", FIRST)["first faults"]
    assert "SIGSEGV" in fault["reason"] and "`pagemend retry" in fault["what to do"]
    assert [row["output"] for row in ui.metadata("published_corpus", THIRD)["files"]] == ["e-plain.md"]

    # A backfill of the last asset alone, and then a rerun.
    for assets in (["published_corpus"], None):
        assert ui.launch("convert_batch", batch=SECOND, assets=assets).success
        assert list(ui.faults(SECOND).values())[:2] == [[], [("d-loop.pdf", 1)]]
        assert_equals_sql(ui, workspace)
        if assets:
            assert [each.partition_key for each in ui.evaluate("ledger_changes")] == [SECOND]

    assert ui.launch("scan_sources").success
    assert ui.stale(FIRST) == ui.stale(SECOND) == ui.stale(THIRD) == []

    (original / "source/a-crash.pdf").unlink()
    write_pdf(original / "source/b-gap.pdf", [4, 7])
    write_pdf(original / "source/f-new.pdf", [None])
    assert ui.launch("scan_sources", {"resources": {"workspace": {"config": {"batch_pages": 9}}}}).success
    assert ui.stale(THIRD) == ["ingested_pages"]
    refresh = ui.metadata("source_documents")
    named = {change: [row["path"] for row in refresh[change]] for change in ("added", "changed", "deleted")}
    assert named == {"added": ["f-new.pdf"], "changed": ["b-gap.pdf"], "deleted": ["a-crash.pdf"]}
    [counts] = workspace.sql(
        "SELECT added, changed, deleted, redone FROM refreshes ORDER BY seen_at DESC LIMIT 1"
    )
    assert {change: refresh[f"{change} files"] for change in counts} == counts
    results = [*ui.tick("pending_batches"), *ui.tick("ledger_changes")]
    assert [result.success for result in results] == [True, True]
    assert (ui.colours(FIRST), ui.metadata("published_corpus", FIRST)["pages"]) == (GREEN, 0)
    assert_equals_sql(ui, workspace)
    assert_report_equals_sql(ui, workspace)


def test_a_red_batch_is_reported_last_so_that_it_is_green_for_the_least_time(ui):
    assert [request.partition_key for request in ui.evaluate("ledger_changes")] == [SECOND, FIRST]
    records = ui.instance.fetch_materializations(dg.AssetKey("published_corpus"), 3).records
    assert [record.partition_key for record in reversed(records)] == [THIRD, SECOND, FIRST]


def test_a_file_is_traced_by_a_part_of_its_name_until_it_is_forgotten(workspace, original, pagemend):
    def mentions(name):
        return any(name in file.read_bytes() for file in dagster_home(workspace).rglob("*") if file.is_file())

    def trace(name):
        return ui.launch("trace_document", {"ops": {"trace": {"config": {"name": name}}}})

    with open_instance(workspace) as (instance, _):
        ui = Deployment(instance)
        ui.evaluate("ledger_changes")
        [output] = [event for event in trace("B-GAP").all_events if event.is_successful_output]
    shown = plain(output.step_output_data.metadata)
    assert shown["batch"].endswith(f"partition={FIRST}")
    assert shown["output"] == f"{workspace.location}/markdown/b-gap.md"
    assert shown["engine calls"][0]["engine"].startswith("vlm:")
    assert (shown["findings"][0]["kind"], shown["repairs"][0]["page"]) == ("omission", 1)

    assert mentions(b"b-gap") and mentions(b"B-GAP")
    assert pagemend("forget", workspace.location, original / "source/b-gap.pdf").status == 0
    with open_instance(workspace) as (instance, _):
        ui = Deployment(instance)
        ui.evaluate("ledger_changes")
        assert (ui.metadata("source_documents")["deleted files"], ui.colours(THIRD)) == (1, GREEN)
        assert "No file's path" in trace("gap").failure_data_for_node("trace").error.message
    assert mentions(b"a-crash") and not mentions(b"b-gap") and not mentions(b"B-GAP")


def test_a_long_list_is_cut_and_says_so():
    rows = [{"path": f"{number}.pdf", "pages": number} for number in range(30)]
    [*shown, last] = metadata.table(rows, 25, total=1_000_000).records
    assert (len(shown), last.data["path"]) == (25, "and 999,975 more")
