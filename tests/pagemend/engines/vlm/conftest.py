import contextlib

import pytest

from pagemend.engines.base import Job
from pagemend.settings import Settings
from pagemend.workers import WorkerPool
from pagereader.evidence import PageRef
from pagereader.gather import gather
from tests.support.engines import open_vlm
from tests.support.pdfs import write_pdf
from tests.support.server import ScriptedServer


@pytest.fixture(scope="package")
def pool():
    with WorkerPool(1) as workers:
        yield workers


@pytest.fixture(scope="package")
def jobs(tmp_path_factory):
    """`jobs[n]` is the page of seed `n`."""
    file = write_pdf(tmp_path_factory.mktemp("pages") / "pages.pdf", range(12))
    return [Job(ref, gather(ref)) for ref in (PageRef(str(file), number) for number in range(1, 13))]


@pytest.fixture
def attach(pool, monkeypatch):
    """Starts a scripted server and opens the engine on it."""
    monkeypatch.setattr("pagemend.engines.vlm.server.FIRST_PAUSE_SECONDS", 0.005)
    monkeypatch.setattr("pagemend.engines.vlm.server.LONGEST_PAUSE_SECONDS", 0.05)
    monkeypatch.delenv("PAGEMEND_API_KEY", raising=False)
    with contextlib.ExitStack() as stack:

        def start(script=lambda request: None, settings=None, **options):
            server = stack.enter_context(ScriptedServer(script, **options))
            chosen = Settings(servers=(server.url,), **(settings or {}))
            return stack.enter_context(open_vlm(chosen, pool)), server

        yield start
