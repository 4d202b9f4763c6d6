"""Two Celery workers on real Redis, Postgres and SeaweedFS, started from the files in deploy/."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pytest

from pagemend.workspace import Workspace
from tests.support.command import free_port, wait_until
from tests.support.pdfs import write_pdf
from tests.support.server import Loop, ScriptedServer
from tests.support.services import running

pytestmark = pytest.mark.cluster


@pytest.fixture
def services(stack, tmp_path, monkeypatch):
    redis, postgres = free_port(), free_port()
    command = ["redis-server", "--bind", "127.0.0.1", "--port", redis, "--save", ""]
    stack.enter_context(running(command, tmp_path / "redis.log", redis))
    data = stack.enter_context(tempfile.TemporaryDirectory())
    user = "nobody" if os.geteuid() == 0 else None  # Postgres refuses to run as root.
    if user:
        shutil.chown(data, user)
    subprocess.run(["initdb", "-D", data, "-U", "test", "-A", "trust"], user=user, cwd=data, check=True)
    command = ["postgres", "-D", data, "-h", "127.0.0.1", "-p", postgres, "-k", ""]
    stack.enter_context(running(command, tmp_path / "postgres.log", postgres, user=user, cwd=data))
    monkeypatch.setenv("CELERY_BROKER_URL", f"redis://127.0.0.1:{redis}/0")
    monkeypatch.setenv("PAGEMEND_POSTGRES_URL", f"postgresql://test@127.0.0.1:{postgres}/postgres")


def test_killing_one_of_two_workers_changes_nothing(pagemend, seaweed, services, stack, tmp_path):
    def script(request):
        time.sleep(0.3)
        return Loop() if request.shows(4) else None

    def start(*role):
        environment = {
            "PAGEMEND_WORKSPACE": pagemend.workspace,
            "XDG_STATE_HOME": str(tmp_path / "-".join(role)),  # Each is a machine of its own.
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        }
        log = tmp_path / f"{'-'.join(role)}.log"
        return stack.enter_context(running([deploy / "start", *role], log, env=os.environ | environment))

    def outcome():
        pages = pagemend.rows("SELECT path, page, status, engine, repaired FROM pages ORDER BY ALL")
        return pagemend.markdown(), sorted(record["text"] for record in pagemend.dolma()), pages

    deploy = shutil.copytree(Path(__file__).parents[2] / "deploy", tmp_path / "deploy")
    for number in range(12):
        pdf = write_pdf(tmp_path / "new.pdf", range(10 * number, 10 * number + 10))
        seaweed.put_object(Key=f"in/{number}.pdf", Body=pdf.read_bytes())
    server = stack.enter_context(ScriptedServer(script))
    flags = ["--server", server.url, "--route", "vlm", "--set", "batch_pages=40"]
    pagemend.source, pagemend.workspace = "s3://corpus/in", "s3://corpus/unbroken"
    pagemend.convert(*flags)
    unbroken, calls = outcome(), len(server.requests)

    pagemend.workspace = "s3://corpus/cluster"
    pagemend.convert(*flags, "--set", "concurrency=1", "--scan-only")
    start("daemon")
    victim, _ = start("worker", "one"), start("worker", "two")
    working = "SELECT count(DISTINCT run_id) FROM attempts"
    wait_until(lambda: pagemend.value(working) == 2, 240)
    victim.kill()
    wait_until(lambda: len(Workspace(pagemend.workspace).ledger.completed_batches()) == 3, 480)

    assert outcome() == unbroken
    assert pagemend.value(working) == 4
    assert len(server.requests) - calls <= calls + 5  # What was in flight or not yet durable.
