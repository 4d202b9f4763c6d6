"""Stand-ins on loopback that answer as OpenAI, OpenRouter, Gemini and Ollama are known to."""

import pytest

from pagereader.errors import UsageError
from tests.support.pdfs import page_text
from tests.support.server import Request, Say, Status

OTHER = {"models": ["some-model"], "card": {"owned_by": "other", "max_model_len": 400_000}}


def convert(engine, jobs):
    return [future.result(60) for future in [engine.submit(job) for job in jobs]]


@pytest.mark.parametrize("names_param", [True, False])
def test_fields_that_the_server_refuses_are_renamed_or_left_out(attach, jobs, names_param):
    def gpt_5(request):
        if "max_tokens" in request.body:
            said = (
                "Unsupported parameter: 'max_tokens' is not supported. Use 'max_completion_tokens' instead."
            )
            return Status(400, said, param="max_tokens" if names_param else None)
        if "temperature" in request.body:
            said = "Only the default (1) value is supported." if names_param else "Unsupported: temperature"
            return Status(400, said, param="temperature" if names_param else None)
        return None

    engine, server = attach(gpt_5, **OTHER)
    assert [answer.text for answer in convert(engine, jobs[:3])] == [page_text(n) for n in range(3)]
    sent = len(server.requests)
    assert "temperature" not in convert(engine, jobs[:1])[0].call
    assert [request.body["max_completion_tokens"] for request in server.requests[sent:]] == [4096]


def test_a_pages_own_error_changes_no_field(attach, jobs):
    engine, server = attach(lambda request: Status(400, "broken data stream") if request.shows(0) else None)
    assert [convert(engine, [job])[0].outcome for job in jobs[:2]] == ["error", "ok"]
    assert server.requests[-1].body["stream"]


def test_a_profile_can_leave_a_field_out(attach, jobs, tmp_path):
    (tmp_path / "mine.toml").write_text(
        'base = "generic"\nomit = ["temperature", "stream", "stream_options"]'
    )
    engine, server = attach(settings={"profile": str(tmp_path / "mine.toml")}, **OTHER)
    assert convert(engine, jobs[:1])[0].text == page_text(0)
    assert set(server.requests[0].body) == {"model", "messages", "max_tokens", "response_format"}


def test_moderation_costs_its_pages_alone_however_many_they_are(attach, jobs):
    flagged = Status(403, "Your input was flagged by moderation")
    engine, _ = attach(lambda request: flagged if request.text and not request.shows(0) else None)
    assert {answer.outcome for answer in convert(engine, jobs[1:])} == {"error"}
    assert convert(engine, jobs[:1])[0].text == page_text(0)


def test_a_key_that_may_ask_nothing_stops_the_run(attach, jobs):
    engine, _ = attach(lambda _: Status(403, "This key has no access to the model"))
    with pytest.raises(UsageError, match="no access"):
        convert(engine, jobs[:1])


def test_an_answer_that_a_filter_stopped_is_not_whole(attach, jobs):
    engine, _ = attach(lambda _: Say("The first words", finish="content_filter: RECITATION"))
    (answer,) = convert(engine, jobs[:1])
    assert (answer.outcome, answer.text) == ("error", "The first words")


@pytest.mark.parametrize("listed", ["models/flash", "flash:latest"])
def test_a_model_is_found_under_the_name_that_its_server_lists(attach, listed):
    engine, _ = attach(settings={"model": "flash"}, models=["flash:8b", listed, "models/flash-lite"])
    assert engine.identity.model == listed


@pytest.mark.parametrize(("context", "outcome"), [(100, "overflow"), (2048, "overflow"), (1500, "ok")])
def test_a_prompt_that_was_cut_in_silence_shows_in_its_count(attach, jobs, monkeypatch, context, outcome):
    """At 1,500 it is only a server that spends fewer tokens on an image."""
    counted = Request.input_tokens.fget
    monkeypatch.setattr(Request, "input_tokens", property(lambda request: min(context, counted(request))))
    engine, _ = attach(**OTHER)
    (first,) = convert(engine, jobs[:1])
    assert first.outcome == outcome
