"""The partitions: append-only batches of a few thousand pages, each with an immutable manifest."""

import dagster as dg

BATCHES = "batches"
PARTITION_TAG = "dagster/partition"
batches = dg.DynamicPartitionsDefinition(name=BATCHES)


def register(instance: dg.DagsterInstance, names: list[str]) -> None:
    """The ledger is the truth, and an instance may be new to the workspace."""
    if missing := sorted(set(names) - set(instance.get_dynamic_partitions(BATCHES))):
        instance.add_dynamic_partitions(BATCHES, missing)
