"""The definitions as Dagster loads and runs them: resources, pools, staleness, and what a run says."""

import importlib
import os
import re
import sys
from pathlib import Path
from unittest.mock import Mock

import dagster as dg
import msgspec
import pytest
from dagster_dg_core.context import DgContext

from assets import heartbeat
from assets.paths import FOLDER_VARIABLE
from assets.stages import STAGES
from orchestration import definitions
from orchestration.commands.ui import _reloaded
from pagemend.engines.roster import Engines
from pagemend.progress import Progress
from pagemend.settings import Settings
from pagemend.workspace import Workspace, processing
from pagemend.workspace.batch import Batch
from pagemend.workspace.ledger.views import VIEWS
from pagemend.workspace.recall import LedgerFlow
from pagemend.workspace.scanning.scan import Scan
from pagereader.errors import OutageError
from resources.workspace import HIDDEN
from tests.support.command import wait_until
from tests.support.deployment import Deployment, plain
from tests.support.pdfs import page_text, write_pdf

pytestmark = pytest.mark.usefixtures("shared_workers")

SERVER = "http://127.0.0.1:9/v1"


@pytest.fixture
def deploy(pagemend, monkeypatch):
    def load(**settings):
        workspace = Workspace(pagemend.workspace)
        workspace.save(msgspec.structs.replace(workspace.settings, workers=1, mineru_tier="off", **settings))
        return Deployment(instance)

    monkeypatch.setenv("PAGEMEND_WORKSPACE", str(pagemend.workspace))
    with dg.DagsterInstance.ephemeral() as instance:
        yield load


@pytest.fixture
def scanned(deploy, pagemend, monkeypatch):
    """Begun with no command line, from a path that is relative to where the UI was started."""
    write_pdf(pagemend.source / "a.pdf", [1])
    monkeypatch.setenv(FOLDER_VARIABLE, str(pagemend.source.parent))
    ui = deploy()
    config = {"ops": {"source_documents": {"config": {"sources": ["source"]}}}}
    assert ui.launch("scan_sources", config).success
    return ui


def test_importing_reads_no_workspace(monkeypatch):
    monkeypatch.setenv("PAGEMEND_WORKSPACE", "wrong://place")
    importlib.reload(definitions)


def test_dg_finds_the_definitions_and_sends_no_telemetry():
    project = DgContext.from_file_discovery_and_command_line_config(Path(definitions.__file__).parent, {})
    assert project.target_args == {"module_name": definitions.__name__}
    assert not project.config.cli.telemetry_enabled


def test_resources_show_each_setting_once_and_no_secret(deploy, monkeypatch):
    monkeypatch.setenv("PAGEMEND_API_KEY", "hunter2")
    monkeypatch.setenv("AWS_ENDPOINT_URL", "http://name:hunter2@127.0.0.1:9")
    loaded = deploy(
        servers=(SERVER,), vllm_args=("--api-key=hunter2",), forgotten=("/hunter2.pdf",)
    ).definitions
    resources = loaded.get_repository_def().get_top_level_resources()
    shown = {name: each.config_schema.as_field().default_value for name, each in resources.items()}
    assert (shown["vlm"]["servers"], shown["mineru"]["mineru_tier"]) == ([SERVER], "off")
    names = [*shown["workspace"], *shown["vlm"], *shown["mineru"], *HIDDEN, "schedule"]
    assert sorted(names) == sorted([*Settings.__struct_fields__, "location"])
    assert "hunter2" not in repr(shown)
    assert "hunter2" not in repr(loaded.resolve_job_def("convert_batch").get_job_snapshot())


def test_a_run_gets_todays_settings_and_may_change_only_how_it_works(deploy, pagemend, monkeypatch):
    seen, stale = [], deploy()
    deploy(batch_pages=7)

    @dg.op
    def look(workspace: dg.ResourceParam[Workspace]):
        seen.append(
            (workspace.settings.batch_pages, workspace.settings.concurrency, os.environ["AWS_DEFAULT_REGION"])
        )

    @dg.job(resource_defs=stale.definitions.resources)
    def looking():
        look()

    def run(**resources):
        config = {"resources": {name: {"config": values} for name, values in resources.items()}}
        return looking.execute_in_process(config, raise_on_error=False).success

    assert run(vlm={"concurrency": 3}, s3={"region": "eu-west-1"}) and run()
    assert not run(workspace={"keep_furniture": True})
    assert seen == [(7, 3, "eu-west-1"), (7, None, "us-east-1")]


def test_only_a_vlm_needs_the_pool_gpu_and_checks_and_views_are_described(deploy):
    graphs = [deploy(servers=servers).definitions.resolve_asset_graph() for servers in ((), (SERVER,))]
    assert [graph.get(STAGES[0].key).pools for graph in graphs] == [{"cpu"}, {"gpu"}]
    graph = graphs[0]
    assert all(graph.get(key).description for key in graph.asset_check_keys)
    attempts = graph.get(dg.AssetKey("converted_pages")).metadata["dagster/column_schema"]
    assert dg.TableColumn("output_tokens", "BIGINT") in attempts.columns
    assert {node.metadata.get("dagster/table_name") for node in graph.asset_nodes} - {None} <= VIEWS.keys()


def test_with_no_tests_every_asset_materializes_and_no_test_is_said_to_pass(deploy):
    result = deploy().launch("__ASSET_JOB", assets=["corpus_tests", "corpus_report", "training_set"])
    assert result.success and len(result.get_asset_materialization_events()) == 3
    assert not result.get_asset_check_evaluations()


def test_a_scans_check_names_the_quarantined_files(scanned, pagemend):
    (pagemend.source / "empty.pdf").touch()
    [check] = scanned.launch("scan_sources").get_asset_check_evaluations()
    assert (check.check_name, check.passed) == ("nothing_quarantined", False)
    assert plain(check.metadata) == {
        "count": 1,
        "files": [{"path": "empty.pdf", "reason": "the file is empty"}],
    }


@pytest.mark.parametrize(
    ("error", "said"),
    [
        (OutageError("no server has answered"), "no server has answered. Every answer .* launches it again"),
        (dg.DagsterExecutionInterruptedError(), "interrupted. Every answer .* materialize its partition"),
    ],
)
def test_a_run_logs_its_progress_and_says_what_was_kept_when_it_stops(scanned, monkeypatch, error, said):
    def stall(batch, *_):
        with batch.progress.meter("Converting", 8) as advance:
            advance(2)
            wait_until(
                lambda: any("2 of 8" in each.user_message for each in scanned.instance.all_logs(batch.run_id))
            )
        raise error

    monkeypatch.setattr(heartbeat, "BEAT_SECONDS", 0.05)
    monkeypatch.setattr(processing, "convert_batch", stall)
    [result] = scanned.tick("pending_batches")
    log = "\n".join(scanned.log(result))
    assert re.search(r"Converting: 2 of 8 pages, (one every )?[\d.]+ (a second|s), \S+ left", log)
    assert re.search(said, result.failure_data_for_node("process_batch").error.message)
    beats = scanned.instance.fetch_observations(dg.AssetRecordsFilter(heartbeat.OBSERVED, ["000001"]), 1000)
    assert any("2 of 8" in each.asset_observation.description for each in beats.records)


def test_a_long_documents_pages_are_counted_before_its_last_is_begun(deploy, pagemend, monkeypatch):
    def gather(self, page):
        lines.extend(progress.lines())
        return real(self, page)

    lines, progress, real = [], Progress(), LedgerFlow.gather
    monkeypatch.setattr(LedgerFlow, "gather", gather)
    write_pdf(pagemend.source / "a.pdf", [None] * 12)
    deploy()
    workspace = Workspace(pagemend.workspace)
    with Engines(workspace.settings) as engines:
        Scan(workspace, engines, Progress()).run([str(pagemend.source)])
        processing.Processor().finish(Batch("000001", "run", workspace, engines, progress), "gather")
    assert lines[0] == "Converting: 0 of 12 pages" != lines[-1]


def test_the_ui_reloads_once_for_a_changed_schedule(deploy, pagemend, monkeypatch):
    graphql = Mock(DagsterGraphQLClientError=ConnectionError)
    monkeypatch.setitem(sys.modules, "dagster_graphql", graphql)
    assert deploy().definitions.resolve_schedule_def("refresh").default_status.value == "STOPPED"
    loaded = _reloaded(Workspace(pagemend.workspace), 3000)
    assert (
        deploy(schedule="5 4 * * *").definitions.resolve_schedule_def("refresh").cron_schedule == "5 4 * * *"
    )
    _reloaded(_reloaded(loaded, 3000), 3000)
    graphql.DagsterGraphQLClient().reload_repository_location.assert_called_once_with("pagemend")


def test_the_repair_job_writes_beside_the_user_and_says_where(deploy, tmp_path, monkeypatch):
    write_pdf(tmp_path / "in/a.pdf", [1])
    (tmp_path / "in/a.md").write_text(page_text(1))
    monkeypatch.setenv(FOLDER_VARIABLE, str(tmp_path))
    config = {"ops": {"repair_documents": {"config": {"converted": "in", "out": "mended"}}}}
    result = deploy().launch("repair_documents_job", config)
    [output] = [event for event in result.all_events if event.is_successful_output]
    assert plain(output.step_output_data.metadata)["path"] == str(tmp_path / "mended")
    assert (tmp_path / "mended/a.md").exists()
