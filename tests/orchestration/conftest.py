from contextlib import ExitStack, suppress

import boto3
import pytest
from botocore.exceptions import ClientError
from moto.server import ThreadedMotoServer

from pagemend.workspace import s3
from tests.support.command import free_port, wait_until
from tests.support.services import running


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
