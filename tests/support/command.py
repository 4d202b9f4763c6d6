"""Drives the command line and reads back what it wrote."""

import json
import socket
import sys
import time
from pathlib import Path
from typing import NamedTuple

import yaml

from orchestration.cli import main
from pagemend.workspace import Workspace

EXECUTABLE = str(Path(sys.executable).with_name("pagemend"))
NO_MINERU = ("--set", "mineru_tier=off")


class Finished(NamedTuple):
    status: int
    out: str
    err: str


class Command:
    def __init__(self, folder, capsys):
        self.source, self.workspace, self._capsys = folder / "source", folder / "workspace", capsys

    def __call__(self, *arguments):
        self._capsys.readouterr()
        status = main([str(argument) for argument in arguments])
        return Finished(status, *self._capsys.readouterr())

    def convert(self, *flags, expect=0, source=None):
        finished = self("convert", source or self.source, "--out", self.workspace, *flags)
        assert finished.status == expect, finished
        return finished

    def rows(self, sql):
        return Workspace(str(self.workspace)).ledger.execute(sql).fetchall()

    def value(self, sql):
        return self.rows(sql)[0][0]

    def _files(self, folder):
        store = Workspace(str(self.workspace)).store
        names = sorted(name for name in store.list(folder) if not name.endswith(".png"))
        return {name.removeprefix(folder): store.read(name).decode() for name in names}

    def markdown(self):
        return self._files("markdown/")

    def dolma(self):
        shards = self._files("dolma/").values()
        return [json.loads(line) for shard in shards for line in shard.split("\n") if line]


def front_matter(markdown):
    return yaml.safe_load(markdown.split("\n---\n")[0])


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.2)
    return result


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
