"""A stage's metrics as Dagster's events, inside a run or with none."""

from typing import Any

import dagster as dg

from assets.batch_view import BatchView, state_of
from assets.metadata import table, version_of
from assets.stages import INGESTED, PUBLISHED, UPSTREAM, Stage

DATA_VERSION_TAG = "dagster/data_version"
Event = dg.AssetMaterialization | dg.AssetObservation | dg.AssetCheckEvaluation


class StageReport:
    """`result` and `check_result` are for what a run has selected, and the others for the rest."""

    def __init__(self, stage: Stage, view: BatchView) -> None:
        self.stage, self._batch = stage, view.name
        metrics, self.faults = stage.metrics(view)
        self.is_red = stage is PUBLISHED and bool(self.faults)
        self.found: dict[str, Any] = {"faults": len(self.faults), "first faults": table(self.faults)}
        self.metadata = (self.found if self.is_red else {}) | state_of(view.row) | metrics
        self._version = version_of((metrics, view.documents if stage is PUBLISHED else None))
        self._check: dict[str, Any] = {
            "asset_key": stage.key,
            "check_name": stage.check,
            "passed": not self.faults,
            "severity": dg.AssetCheckSeverity.ERROR if stage is PUBLISHED else dg.AssetCheckSeverity.WARN,
            "metadata": self.found,
        }

    def result(self) -> dg.MaterializeResult[None]:
        version = dg.DataVersion(self._version)
        return dg.MaterializeResult(asset_key=self.stage.key, metadata=self.metadata, data_version=version)

    def check_result(self) -> dg.AssetCheckResult:
        return dg.AssetCheckResult(**self._check)

    def observation(self) -> dg.AssetObservation:
        return dg.AssetObservation(self.stage.key, metadata=self.metadata, partition=self._batch)

    def materialization(self, instance: dg.DagsterInstance) -> dg.AssetMaterialization:
        """With the tags that a run would add. Without them, anything newer upstream makes it stale."""
        tags, upstream = {DATA_VERSION_TAG: self._version}, UPSTREAM[self.stage.key]
        which = dg.AssetRecordsFilter(upstream, None if self.stage is INGESTED else [self._batch])
        for record in instance.fetch_materializations(which, 1).records:
            name = upstream.to_user_string()
            version = (record.event_log_entry.tags or {}).get(DATA_VERSION_TAG)
            tags["dagster/code_version"] = "ledger"
            tags[f"dagster/input_data_version/{name}"] = version or "INITIAL"
            tags[f"dagster/input_event_pointer/{name}"] = str(record.storage_id)
        return dg.AssetMaterialization(
            self.stage.key, metadata=self.metadata, partition=self._batch, tags=tags
        )

    def evaluation(self) -> dg.AssetCheckEvaluation:
        return dg.AssetCheckEvaluation(**self._check, partition=self._batch)
