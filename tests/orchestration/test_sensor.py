"""The sensor moves our dead runs on, and leaves other people's alone."""

import re
import shutil
import time
from datetime import datetime
from pathlib import Path

import dagster as dg
import msgspec
import pytest
from dagster._annotations import is_public
from dagster._core.test_utils import create_run_for_test

from assets import heartbeat
from assets.partitions import PARTITION_TAG
from orchestration import automation
from orchestration.cli import main
from pagemend.workspace import Workspace
from pagemend.workspace.ledger.rows import CompletionRow
from pagemend.workspace.ledger.writer import Writer
from tests.support.pdfs import write_pdf


@pytest.fixture(scope="module")
def scanned(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sensor")
    source = write_pdf(folder / "a.pdf", [1])
    assert main(["convert", str(source), "--out", str(folder / "workspace"), "--scan-only"]) == 0
    return folder / "workspace"


@pytest.fixture
def instance(scanned, pagemend):
    shutil.copytree(scanned, pagemend.workspace)
    with dg.DagsterInstance.ephemeral() as made:
        yield made


def launch(pagemend, instance, job, started):
    [batch] = Workspace(pagemend.workspace).ledger.batch_names()
    run = create_run_for_test(instance, job_name=job, tags={PARTITION_TAG: batch})
    if started:
        instance.report_dagster_event(dg.DagsterEvent("PIPELINE_START", job), run.run_id)
    return run


def tick(pagemend, instance):
    context = dg.build_sensor_context(instance, resources={"workspace": Workspace(pagemend.workspace)})
    return automation.pending_batches(context)


@pytest.mark.parametrize(("job", "is_ours"), [("convert_batch", True), ("daily_sales", False)])
def test_only_our_own_silent_runs_are_failed(pagemend, instance, monkeypatch, job, is_ours):
    monkeypatch.setattr(heartbeat, "SILENCE_SECONDS", -1)
    run = launch(pagemend, instance, job, started=True)
    assert isinstance(tick(pagemend, instance), dg.SkipReason) == is_ours
    assert instance.get_run_by_id(run.run_id).is_failure == is_ours


def test_a_long_run_with_a_recent_sign_of_life_goes_on(pagemend, instance, monkeypatch):
    run = launch(pagemend, instance, "convert_batch", started=True)
    later = time.time() + 2 * heartbeat.SILENCE_SECONDS
    monkeypatch.setattr(time, "time", lambda: later)
    instance.report_runless_asset_event(dg.AssetObservation(heartbeat.OBSERVED, partition="000001"))
    for is_dead in (False, True):
        tick(pagemend, instance)
        assert instance.get_run_by_id(run.run_id).is_failure == is_dead
        later += heartbeat.SILENCE_SECONDS + 1


def test_only_failing_a_dead_run_needs_more_than_the_instances_public_api():
    root = Path(automation.__file__).parents[1]
    source = "".join(
        file.read_text() for part in ("assets", "orchestration") for file in (root / part).rglob("*.py")
    )
    used = set(re.findall(r"(?<!orchestration\.)instance\.(\w+)", source))
    assert {name for name in used if not is_public(getattr(dg.DagsterInstance, name))} == {
        "report_run_failed"
    }


@pytest.mark.parametrize("started", [False, True])
def test_runs_that_never_started_do_not_lengthen_the_pause(pagemend, instance, monkeypatch, started):
    for _ in range(4):
        instance.report_run_failed(launch(pagemend, instance, "convert_batch", started))
    later = time.time() + automation.FIRST_PAUSE_SECONDS + 1
    monkeypatch.setattr(time, "time", lambda: later)
    assert isinstance(tick(pagemend, instance), dg.SkipReason) == started


def test_a_terminated_batch_is_left_alone_and_the_sensor_says_so(pagemend, instance):
    instance.report_run_canceled(launch(pagemend, instance, "convert_batch", started=True))
    said = tick(pagemend, instance).skip_message
    assert said.startswith("Terminated, and left pending") and said.endswith(": 000001.")


def test_own_tests_wait_for_every_batch_and_run_once_for_each_refresh(pagemend, instance, tmp_path):
    def request():
        return automation.finished_refreshes(workspace=Workspace(pagemend.workspace))

    assert "names no folder" in request().skip_message
    workspace = Workspace(pagemend.workspace)
    workspace.save(msgspec.structs.replace(workspace.settings, tests=str(tmp_path)))
    assert "pending" in request().skip_message
    keys = []
    for moment in (datetime(2027, 1, 1), datetime(2027, 1, 2)):
        with Writer(workspace.ledger, "000001") as writer:
            writer.add(CompletionRow(batch="000001", failed_pages=0, completed_at=moment))
        keys += [request().run_key, request().run_key]
    assert keys[0] == keys[1] != keys[2] == keys[3]
