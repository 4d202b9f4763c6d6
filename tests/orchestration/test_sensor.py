"""The sensor moves our dead runs on, and leaves other people's alone."""

import time

import dagster as dg
import pytest
from dagster._core.test_utils import create_run_for_test

from assets import heartbeat
from orchestration import automation
from pagemend.workspace import Workspace
from tests.support.pdfs import write_pdf


@pytest.fixture
def instance(pagemend):
    write_pdf(pagemend.source / "a.pdf", [1])
    pagemend.convert("--scan-only")
    with dg.DagsterInstance.ephemeral() as made:
        yield made


def launch(pagemend, instance, job, started):
    [batch] = Workspace(pagemend.workspace).ledger.batch_names()
    run = create_run_for_test(instance, job_name=job, tags={automation.PARTITION_TAG: batch})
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


@pytest.mark.parametrize("started", [False, True])
def test_runs_that_never_started_do_not_lengthen_the_pause(pagemend, instance, monkeypatch, started):
    for _ in range(4):
        instance.report_run_failed(launch(pagemend, instance, "convert_batch", started))
    later = time.time() + automation.FIRST_PAUSE_SECONDS + 1
    monkeypatch.setattr(time, "time", lambda: later)
    assert isinstance(tick(pagemend, instance), dg.SkipReason) == started
