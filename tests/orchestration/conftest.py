import boto3
import pytest
from moto.server import ThreadedMotoServer

from pagemend.workspace import s3
from tests.support.command import free_port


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
