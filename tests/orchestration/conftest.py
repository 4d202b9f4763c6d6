import functools
from contextlib import ExitStack, suppress

import boto3
import pytest
from alembic.script import ScriptDirectory
from botocore.exceptions import ClientError
from dagster._core.storage.event_log.sqlite import consolidated_sqlite_event_log
from dagster._core.storage.runs.sqlite import sqlite_run_storage
from moto.server import ThreadedMotoServer

from pagemend.engines import roster
from pagemend.page_pool import page_pool
from pagemend.workspace import s3
from tests.support.command import free_port, wait_until
from tests.support.services import running


@pytest.fixture(scope="session", autouse=True)
def cheaper_dagster():
    """Dagster reads its migrations anew for each instance, and compiles its SQL anew for each statement."""
    engines, create_engine = {}, sqlite_run_storage.create_engine

    def engine_of(url, **options):  # It keeps no connection open.
        return engines.get(url) or engines.setdefault(url, create_engine(url, **options))

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(ScriptDirectory, "from_config", functools.cache(ScriptDirectory.from_config))
        for module in (consolidated_sqlite_event_log, sqlite_run_storage):
            patch.setattr(module, "create_engine", engine_of)
        yield


@pytest.fixture(scope="module")
def shared_workers():
    """Page workers outlive each command, since starting them costs more than a few pages do."""
    with ExitStack() as pools, pytest.MonkeyPatch.context() as patch:

        @functools.cache
        def pool_of(size):
            pool = page_pool(size)
            pools.callback(pool.close)
            pool.close = lambda: None
            return pool

        patch.setattr(roster, "page_pool", pool_of)
        yield


@pytest.fixture
def bucket(monkeypatch):
    port = free_port()
    server = ThreadedMotoServer("127.0.0.1", port, verbose=False)
    server.start()
    monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{port}")
    s3.client.cache_clear()
    yield boto3.resource("s3").create_bucket(Bucket=f"bucket-{port}")
    server.stop()
    s3.client.cache_clear()


@pytest.fixture
def stack():
    with ExitStack() as exits:
        yield exits


@pytest.fixture
def seaweed(stack, tmp_path, monkeypatch):
    (tmp_path / "weed").mkdir()
    ports = {
        f"{part}.port{kind}": free_port()
        for part in ("master", "volume", "filer", "s3")
        for kind in ("", ".grpc")
    }
    command = ["weed", "server", "-s3", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", f"-dir={tmp_path / 'weed'}"]
    command += ["-master.telemetry=false", "-master.volumeSizeLimitMB=64", "-volume.max=50"]
    command += ["-s3.port.iceberg=0"]  # Its port is fixed, so two servers could not run at once.
    command += [f"-{name}={port}" for name, port in ports.items()]
    stack.enter_context(running(command, tmp_path / "weed.log", ports["s3.port"]))
    monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{ports['s3.port']}")
    s3.client.cache_clear()
    stack.callback(s3.client.cache_clear)

    def create():
        with suppress(ClientError):
            return boto3.resource("s3").create_bucket(Bucket="corpus")

    return wait_until(create)
