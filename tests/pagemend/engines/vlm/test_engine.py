import json
import subprocess
import sys

import msgspec
import pytest

from pagemend.settings import Settings
from pagereader.evidence import PageRef
from tests.support.command import wait_until
from tests.support.engines import open_vlm
from tests.support.pdfs import page_text, paragraphs
from tests.support.server import Loop, Raw, Say, ScriptedServer, Stall, Status

OLMOCR_2 = "allenai/olmOCR-2-7B-1025-FP8"


def ask(engine, job, *earlier):
    return engine.submit(msgspec.structs.replace(job, earlier=list(earlier))).result(60)


@pytest.mark.parametrize("options", [{}, {"streams": False}, {"tokens_per_event": 1}])
def test_a_page_comes_back_with_its_fields_and_cost(attach, jobs, options):
    engine, server = attach(**options)
    answer = ask(engine, jobs[3])
    (request,) = server.requests
    assert (answer.outcome, answer.text, answer.fields.primary_language) == ("ok", page_text(3), "en")
    assert (answer.input_tokens, answer.output_tokens) == (request.input_tokens, request.output_tokens)
    assert 0 < answer.call["server_seconds"] <= answer.seconds + 0.001
    assert (engine.identity.name, engine.identity.model) == ("vlm:olmocr", server.models[0])
    assert max(request.image.size) == 1024
    assert [part["type"] for part in request.body["messages"][0]["content"]] == ["image_url", "text"]


@pytest.mark.parametrize("reports_usage", [True, False])
@pytest.mark.parametrize(
    "unit", ["And so it goes on. ", lambda n: f"{n}. See the note above.\n", "<td></td>"]
)
def test_a_loop_is_hung_up_on_and_still_counted(attach, jobs, unit, reports_usage):
    start = paragraphs(0)[0]
    engine, server = attach(
        lambda _: Loop(unit, f"{start}\n\n"), models=[OLMOCR_2], reports_usage=reports_usage
    )
    answer = ask(engine, jobs[0])
    assert answer.outcome == "loop"
    assert answer.text.startswith(start)
    assert answer.input_tokens > 1000
    assert 100 < answer.output_tokens < 4000
    assert ("tokens_estimated" in answer.call) != reports_usage
    wait_until(lambda: server.requests[0].hung_up)


def test_a_loop_is_named_when_the_server_does_not_stream(attach, jobs):
    engine, _ = attach(lambda _: Loop(), streams=False)
    answer = ask(engine, jobs[0])
    assert (answer.outcome, answer.output_tokens) == ("loop", 4500)


def test_a_bad_answer_is_retried_warmer(attach, jobs):
    engine, server = attach(lambda request: Raw("I cannot read this.") if request.number == 0 else None)
    first = ask(engine, jobs[0])
    assert (first.outcome, ask(engine, jobs[0], first).outcome) == ("invalid", "ok")
    assert [request.body["temperature"] for request in server.requests] == [0.1, 0.5]
    assert [request.body.get("top_k") for request in server.requests] == [None, -1]


def test_an_overflow_halves_the_anchor_until_it_fits(attach, jobs):
    too_long = Status(400, "This model's maximum context length is 8192 tokens.", param="input_tokens")
    engine, server = attach(lambda request: too_long if len(request.prompt) > 1200 else None)
    answers = [ask(engine, jobs[0])]
    while answers[-1].outcome == "overflow" and len(answers) < 6:
        answers.append(ask(engine, jobs[0], *answers))
    assert [answer.call["anchor_budget"] for answer in answers] == [6000, 3000, 1500, 750]
    assert [answer.input_tokens > 0 for answer in answers] == [False, False, False, True]
    assert {request.body["temperature"] for request in server.requests} == {0.1}


def test_a_cut_answer_keeps_its_text_and_gets_more_room(attach, jobs):
    engine, server = attach(lambda request: Raw('{"natural_text": "The start of', "length"))
    first = ask(engine, jobs[0])
    assert (first.outcome, first.text) == ("length", "The start of")
    ask(engine, jobs[0], first)
    assert [request.body.get("max_tokens") for request in server.requests] == [4500, None]


@pytest.mark.parametrize(("model", "turned"), [("olmOCR-7B-0225-preview", 90), (OLMOCR_2, 270)])
def test_the_image_is_turned_as_the_model_means_it(attach, jobs, model, turned):
    engine, server = attach(lambda r: Say(None, rotate=90) if r.number == 0 else "Upright.", models=[model])
    first = ask(engine, jobs[0])
    second = ask(engine, jobs[0], first)
    assert (first.outcome, second.outcome, second.call["rotation"]) == ("rotated", "ok", turned)
    assert server.requests[1].image.size == server.requests[0].image.size[::-1]


def test_a_turn_already_tried_is_not_asked_for_again(attach, jobs):
    engine, _ = attach(lambda _: Say("Some text.", rotate=180), models=[OLMOCR_2])
    first = ask(engine, jobs[0])
    assert (first.outcome, ask(engine, jobs[0], first).outcome) == ("rotated", "ok")


def test_an_unknown_model_is_held_to_the_schema_with_metadata_first(attach, jobs):
    engine, server = attach(models=["some/instruct-vlm"], card={"owned_by": "other"})
    assert ask(engine, jobs[0]).text == page_text(0)
    body = server.requests[0].body
    assert list(body["response_format"]["json_schema"]["schema"]["properties"])[-1] == "natural_text"
    assert "continuous_usage_stats" not in json.dumps(body)


def test_the_token_limit_never_exceeds_a_small_context(attach, jobs):
    engine, server = attach(lambda _: "Text.", models=[OLMOCR_2], card={"max_model_len": 4096})
    ask(engine, jobs[0])
    assert "max_tokens" not in server.requests[0].body


def test_a_page_that_cannot_be_rendered_is_never_sent(attach, jobs):
    engine, server = attach()
    answer = ask(engine, msgspec.structs.replace(jobs[0], page=PageRef(jobs[0].page.file, 99)))
    assert (answer.outcome, server.requests) == ("error", [])


def test_closing_cancels_the_work_in_flight(pool, jobs):
    with ScriptedServer(lambda _: Stall("Half a")) as server:
        with open_vlm(Settings(servers=(server.url,)), pool) as engine:
            futures = [engine.submit(job) for job in jobs[:3]]
            wait_until(lambda: len(server.requests) == 3)
        wait_until(lambda: all(future.cancelled() for future in futures) and not server.connections)
        assert len(server.requests) == 3


def test_importing_the_resource_loads_nothing_heavy():
    heavy = {"aiohttp", "numpy", "pypdf", "pypdfium2", "PIL"}
    code = f"import sys, pagemend.engines.vlm; print({heavy} & {{*sys.modules}})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
