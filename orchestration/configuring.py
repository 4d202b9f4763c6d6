"""Applies a command's flags to what the workspace remembers, and proves them before they are saved."""

import argparse
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec
from msgspec import inspect

from orchestration.options import SHORTHANDS
from pagemend.engines.roster import Engines
from pagemend.engines.vlm import can_serve
from pagemend.engines.vlm.endpoint import checked_url
from pagemend.settings import Settings
from pagemend.workspace import Workspace
from pagereader.errors import UsageError

log = logging.getLogger("pagemend")


def changed_settings(workspace: Workspace, arguments: argparse.Namespace) -> Settings:
    old = workspace.settings
    changes = dict(map(_parse_change, arguments.changes))
    changes |= {name: value for name in SHORTHANDS if (value := getattr(arguments, name)) is not None}
    if "servers" in changes:
        changes["servers"] = tuple(map(checked_url, changes["servers"]))
        if changes["servers"] != old.servers:  # Other servers may serve another model.
            changes = {"model": None, "serve": False} | changes
    elif changes.get("serve") is True:
        changes["servers"] = ()
    elif not workspace.exists and can_serve(changes.get("model")):
        changes.setdefault("serve", True)
    for name in ("model", "profile", "tests"):  # Schedules run from another folder.
        if changes.get(name) and (name == "tests" or _names_a_path(changes[name])):
            changes[name] = str(Path(changes[name]).expanduser().resolve())
    try:
        settings = msgspec.convert(msgspec.structs.asdict(old) | changes, Settings, strict=False)
    except msgspec.ValidationError as error:
        raise UsageError(f"a setting is wrong: {error}") from error
    _check(settings, changes)
    return settings


def _names_a_path(value: str) -> bool:
    return value.endswith(".toml") or Path(value, "config.json").exists()


def _parse_change(change: str) -> tuple[str, Any]:
    name, equals, text = change.partition("=")
    fields = {field.name: field for field in msgspec.structs.fields(Settings)}
    field = fields.get(name.strip().replace("-", "_"))
    if not equals or not field:
        raise UsageError(f"--set takes NAME=VALUE, where NAME is one of: {', '.join(fields)}")
    if not text:
        return field.name, field.default
    if not isinstance(inspect.type_info(field.type), inspect.VarTupleType):
        return field.name, text
    try:
        return field.name, msgspec.json.decode(text) if text.startswith("[") else text.split(",")
    except msgspec.DecodeError as error:
        raise UsageError(f"{field.name} takes values with commas between them, or a JSON list") from error


def _check(settings: Settings, changes: dict[str, Any]) -> None:
    no_server = not settings.servers and not settings.serve
    if no_server and (settings.route == "vlm" or changes.get("model")):
        raise UsageError("a VLM needs --server URL, or --serve on a machine with GPUs and the gpu extra")
    if changes.get("tests") and not Path(changes["tests"]).is_dir():
        raise UsageError(f"the folder of tests, {changes['tests']}, does not exist")
    _ = settings.filters
    if changes.get("schedule"):
        import dagster as dg

        try:
            dg.ScheduleDefinition(job_name="trial", cron_schedule=settings.schedule)
        except dg.DagsterInvalidDefinitionError as error:
            raise UsageError(
                f"schedule takes a cron line such as '0 2 * * *', not {settings.schedule!r}"
            ) from error


@contextmanager
def configured_engines(workspace: Workspace, arguments: argparse.Namespace) -> Iterator[Engines]:
    """Saves the flags once they are known to work, so that a typing error is never remembered."""
    old, settings = workspace.settings, changed_settings(workspace, arguments)
    reached_before = old.model is not None and old.servers == settings.servers
    with Engines(settings) as engines:
        vlm_changed = (old.model, old.profile) != (settings.model, settings.profile) or not reached_before
        if settings.has_vlm and settings.servers and vlm_changed:
            settings = msgspec.structs.replace(settings, model=engines.try_servers(reached_before))
        if not settings.has_vlm and settings.route != "reader":
            log.info(
                "No VLM is attached, so the built-in reader and OCR convert. `pagemend doctor` says more."
            )
        if workspace.exists and settings.schedule != old.schedule:
            log.info("`pagemend ui` takes up the new schedule by itself. Any other Dagster needs a reload.")
        workspace.save(settings)
        yield engines
