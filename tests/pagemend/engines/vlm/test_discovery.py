import threading

import pytest

from pagemend.settings import Settings
from pagereader.errors import OutageError, UsageError
from tests.support.engines import open_vlm
from tests.support.server import ScriptedServer, Status


def identity(pool, *urls, known_good=False, **settings):
    with open_vlm(Settings(servers=urls, **settings), pool, known_good=known_good) as engine:
        return engine.identity


@pytest.fixture
def stopped():
    with ScriptedServer() as server:
        server.stop()
        yield server


def test_a_refused_connection_is_a_wrong_url_at_first(pool, stopped):
    with pytest.raises(UsageError, match="Cannot connect"):
        identity(pool, stopped.url)


def test_a_known_server_is_waited_for(pool, stopped):
    with pytest.raises(OutageError):
        identity(pool, stopped.url, known_good=True, outage_seconds=0.1)
    threading.Timer(0.2, stopped.start).start()
    assert identity(pool, stopped.url, known_good=True).name == "vlm:olmocr"


def test_one_known_server_that_is_down_holds_nothing_up(pool, stopped):
    with ScriptedServer() as server:
        assert identity(pool, stopped.url, server.url, known_good=True).name == "vlm:olmocr"


def test_a_wrong_path_gets_a_hint(pool):
    with ScriptedServer() as server, pytest.raises(UsageError, match=r"404.*ends in /v1"):
        identity(pool, server.url.removesuffix("/v1"))


def test_a_server_without_a_listing_fails_at_the_first_page_if_the_path_is_wrong(pool, jobs):
    with ScriptedServer() as server:
        settings = Settings(servers=(server.url.replace("/v1", "/api/v1"),), model="any")
        with open_vlm(settings, pool) as engine, pytest.raises(UsageError, match="404"):
            engine.submit(jobs[0]).result(60)


@pytest.mark.parametrize(("model", "message"), [("three", "does not serve three"), (None, "needs --model")])
def test_a_wrong_or_unclear_model_names_the_choices(pool, model, message):
    with (
        ScriptedServer(models=["one", "two"]) as server,
        pytest.raises(UsageError, match=f"{message}.*one, two"),
    ):
        identity(pool, server.url, model=model)


def test_servers_must_agree_on_the_model(pool):
    with ScriptedServer() as one, ScriptedServer(models=["other"]) as other:  # noqa: SIM117
        with pytest.raises(UsageError, match="one model"):
            identity(pool, one.url, other.url)


def test_an_alias_is_seen_through(pool):
    with ScriptedServer(models=["ocr"], card={"root": "ibm-granite/granite-docling-258M"}) as server:
        found = identity(pool, server.url)
    assert (found.name, found.model) == ("vlm:granite-docling", "ibm-granite/granite-docling-258M")
    assert server.url not in repr(found)


def test_only_our_own_variable_gives_the_key(pool, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "right")
    monkeypatch.delenv("PAGEMEND_API_KEY", raising=False)
    with ScriptedServer(key="right") as server:
        with pytest.raises(UsageError, match="needs a key"):
            identity(pool, server.url)
        monkeypatch.setenv("PAGEMEND_API_KEY", "wrong")
        with pytest.raises(UsageError, match="refused the key"):
            identity(pool, server.url, known_good=True)
        monkeypatch.setenv("PAGEMEND_API_KEY", "right")
        assert identity(pool, server.url).name == "vlm:olmocr"


def test_a_key_that_the_server_quotes_is_hidden(attach, jobs, monkeypatch):
    monkeypatch.setenv("PAGEMEND_API_KEY", "s3cret")
    engine, _ = attach(lambda _: Status(401, "The key s3cret has expired"))
    with pytest.raises(UsageError, match=r"The key \[key\] has expired"):
        engine.submit(jobs[0]).result(60)


@pytest.mark.parametrize("form", ["http://me:s3cret@{}/v1", "http://{}/v1?key=s3cret", "me:s3cret@{}"])
def test_a_url_with_a_secret_is_refused_without_quoting_it(pool, stopped, form):
    with pytest.raises(UsageError, match="PAGEMEND_API_KEY") as caught:
        identity(pool, form.format(f"127.0.0.1:{stopped.port}"))
    assert "s3cret" not in str(caught.value)


def test_pages_do_not_follow_a_redirect(attach, jobs):
    with ScriptedServer() as elsewhere:
        engine, _ = attach(lambda _: Status(307, headers={"Location": f"{elsewhere.url}/chat/completions"}))
        with pytest.raises(UsageError, match="307"):
            engine.submit(jobs[0]).result(60)
        assert not elsewhere.requests
