from types import SimpleNamespace

import dagster as dg
from dagster._utils.tags import TagConcurrencyLimitsCounter

from assets.partitions import PARTITION_TAG
from orchestration import pruning
from orchestration.instance import open_instance
from orchestration.restoring import ledger_changes
from pagemend.workspace import Workspace
from pagemend.workspace.ledger.catalogue import Catalogue, Pack
from pagemend.workspace.processing import BATCHES_AT_ONCE

DONE, FAILED = dg.DagsterRunStatus.SUCCESS, dg.DagsterRunStatus.FAILURE


def test_old_runs_of_small_refreshes_go_and_the_first_dequeue_keeps_the_limit(tmp_path, monkeypatch):
    workspace = Workspace(tmp_path / "w")
    workspace.ledger.files.commit(Catalogue(), [Pack({"1": [], "2": [], "3": []}, {}, 0)])
    runs = {
        "an old scan": ("scan_sources", None, DONE),
        "small": ("convert_batch", "1", DONE),
        "mended since": ("convert_batch", "3", FAILED),
        "large": ("convert_batch", "4", DONE),
        "red": ("convert_batch", "2", FAILED),
        "a report": ("run_corpus_report", None, DONE),
        "new": ("convert_batch", "3", DONE),
    }
    with open_instance(workspace) as (instance, _):
        for name, (job, batch, status) in runs.items():
            tags = {"name": name} | ({PARTITION_TAG: batch} if batch else {})
            instance.add_run(dg.DagsterRun(job, tags=tags, status=status))
        monkeypatch.setattr(pruning, "KEPT_RUNS", 1)
        context = dg.build_sensor_context(instance, resources={"workspace": workspace})
        for home, left in ((tmp_path / "the user's", len(runs)), (pruning.dagster_home(workspace), 4)):
            monkeypatch.setenv("DAGSTER_HOME", str(home))
            ledger_changes(context)
            assert len(instance.get_runs()) == left
        instance.add_run(dg.DagsterRun("scan_sources", tags={"name": "another scan"}, status=DONE))
        instance.add_run(dg.DagsterRun("run_corpus_report", tags={"name": "a report"}, status=DONE))
    with open_instance(workspace) as (instance, _):
        assert {run.tags["name"] for run in instance.get_runs()} == {"large", "red", "a report"}
        limits = instance.get_concurrency_config().run_queue_config.tag_concurrency_limits
    *going, last = (SimpleNamespace(tags={PARTITION_TAG: str(n)}) for n in range(BATCHES_AT_ONCE + 1))
    blocked = [TagConcurrencyLimitsCounter(limits, some).is_blocked(last) for some in (going[1:], going)]
    assert blocked == [False, True]
