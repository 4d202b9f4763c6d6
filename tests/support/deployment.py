"""What Dagster's daemon does and its UI reads, with the real definitions and no server."""

import dagster as dg
from dagster._core.definitions.data_version import CachingStaleStatusResolver
from dagster._core.loader import LoadingContextForTest

from assets.partitions import batches
from assets.stages import STAGES
from orchestration.definitions import defs

ASSETS = [stage.key.to_user_string() for stage in STAGES]


class Deployment:
    """PAGEMEND_WORKSPACE must be set."""

    def __init__(self, instance):
        self.instance, self.definitions = instance, defs()

    def launch(self, job, config=None, batch=None, tags=None, assets=None):
        selection = assets and [dg.AssetKey(name) for name in assets]
        return self.definitions.resolve_job_def(job).execute_in_process(
            config,
            self.instance,
            batch,
            raise_on_error=False,
            asset_selection=selection,
            tags=tags,
        )

    def evaluate(self, sensor):
        loaded = self.definitions
        with dg.build_sensor_context(
            self.instance, definitions=loaded, resources=loaded.resources
        ) as context:
            return loaded.resolve_sensor_def(sensor)(context)

    def tick(self, sensor):
        """Also executes the runs that the sensor asks for, and gives their results."""
        requests = self.evaluate(sensor)
        return [
            self.launch(
                "convert_batch", each.run_config, each.partition_key, {"dagster/run_key": each.run_key}
            )
            for each in ([] if isinstance(requests, dg.SkipReason) else requests)
        ]

    def colours(self, batch):
        found = (
            self.instance.get_status_by_partition(dg.AssetKey(name), [batch], batches) for name in ASSETS
        )
        return [each[batch].value if each and each[batch] else "MISSING" for each in found]

    def metadata(self, asset, batch=None):
        """Of the last materialization or observation."""
        which = dg.AssetRecordsFilter(dg.AssetKey(asset), batch and [batch])
        fetches = self.instance.fetch_materializations, self.instance.fetch_observations
        last = max(
            (each for fetch in fetches for each in fetch(which, 1).records), key=lambda each: each.storage_id
        )
        return plain((last.asset_materialization or last.asset_observation).metadata)

    def faults(self, batch):
        """By check, from its last result for the batch."""
        found = {}
        for stage in STAGES:
            history = self.instance.event_log_storage.get_asset_check_execution_history(
                dg.AssetCheckKey(stage.key, stage.check), limit=100
            )
            result = next(each.evaluation for each in history if each.partition == batch and each.evaluation)
            rows = plain(result.metadata)["first faults"]
            found[stage.check] = [] if rows == "none" else [(row["path"], row["page"]) for row in rows]
            assert result.passed == (not found[stage.check])
        return found

    def stale(self, batch):
        graph = self.definitions.resolve_asset_graph()
        resolver = CachingStaleStatusResolver(self.instance, graph, LoadingContextForTest(self.instance))
        return [name for name in ASSETS if resolver.get_status(dg.AssetKey(name), batch).value == "STALE"]

    def log(self, result):
        return [entry.user_message for entry in self.instance.all_logs(result.run_id)]


def plain(metadata):
    return {
        name: [row.data for row in value.records] if isinstance(value, dg.TableMetadataValue) else value.value
        for name, value in metadata.items()
    }
