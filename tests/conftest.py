import os
import shutil
from pathlib import Path

import pytest

from tests.support.command import Command


@pytest.fixture(scope="session", autouse=True)
def sealed_environment(tmp_path_factory):
    """No test reaches the network, a GPU, or the user's own caches, credentials and settings."""
    home = tmp_path_factory.mktemp("home")
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith(("AWS_", "DAGSTER_")) or name in ("PAGEMEND_PASSWORDS", "PAGEMEND_API_KEY"):
                patch.delenv(name)
        patch.setenv("HF_HOME", os.environ.get("HF_HOME", os.path.expanduser("~/.cache/huggingface")))  # noqa: PTH111
        for name, value in {
            "MINERU_MODEL_SOURCE": "local",
            "MINERU_HOME": home / "mineru",
            "XDG_CACHE_HOME": home / "cache",
            "XDG_STATE_HOME": home / "state",
            "CUDA_VISIBLE_DEVICES": "",
            "AWS_EC2_METADATA_DISABLED": "true",
            "AWS_CONFIG_FILE": home / "aws-config",
            "AWS_ACCESS_KEY_ID": "test",
            "AWS_SECRET_ACCESS_KEY": "not-a-real-secret",
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_ENDPOINT_URL": "http://127.0.0.1:9",
        }.items():
            patch.setenv(name, str(value))
        yield


@pytest.fixture(autouse=True)
def no_cached_answers(sealed_environment):
    shutil.rmtree(Path(os.environ["XDG_CACHE_HOME"], "pagemend/answers"), ignore_errors=True)


@pytest.fixture
def pagemend(tmp_path, capsys):
    """The command line, in this process, with a source folder and a workspace of its own."""
    return Command(tmp_path, capsys)
