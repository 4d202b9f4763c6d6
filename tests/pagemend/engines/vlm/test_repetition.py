import json
import random

import pytest

from pagemend.engines.vlm.repetition import LoopWatch
from pagereader.blocks import Block, Line
from pagereader.evidence import Evidence
from tests.support.pdfs import WORDS, page_text

BOX = (72, 72, 540, 84)
SCAN = Evidence("key", 612, 792, "absent", unread=[BOX] * 10)


def printed(text):
    return Evidence("key", 612, 792, "trusted", blocks=[Block("paragraph", text, BOX, [Line(text, BOX)])])


def hangs_up_at(evidence, text, in_json=False):
    watch = LoopWatch(evidence, in_json)
    text = json.dumps(text) if in_json else text
    return next((at for at in range(0, len(text), 7) if watch.feed(text[at : at + 7])), None)


LOOPS = {
    "sentence": lambda n: "The results are shown below. ",
    "paragraph": lambda n: page_text(0)[:500] + "\n\n",
    "numbered": lambda n: f"[{n}] Ibid., page {2 * n}.\n",
    "counting": lambda n: f"{n}, ",
    "near-identical": lambda n: f"The sample was washed in {random.Random(n).choice(WORDS)} and then dried. ",
    "formula": lambda n: rf"+ \frac{{x_{{{n}}}}}{{y}} ",
    "chinese": lambda n: "结果如下所示，",
    "letter": lambda n: "a",
    "rows": lambda n: "<tr><td>Total</td><td>0</td></tr>\n",
    "cells": lambda n: "<ecel>",
    "empty rows": lambda n: "|  |  |  |\n",
    "spacing": lambda n: r"\quad ",
    "dots": lambda n: ". ",
    "blank lines": lambda n: "\n",
}


@pytest.mark.parametrize("in_json", [False, True])
@pytest.mark.parametrize("evidence", [printed(page_text(0)), SCAN], ids=["text", "scan"])
@pytest.mark.parametrize("kind", LOOPS)
def test_a_loop_is_seen_soon_after_it_starts(kind, evidence, in_json):
    loop = "".join(map(LOOPS[kind], range(1, 6000 // len(LOOPS[kind](1)))))
    assert hangs_up_at(evidence, page_text(0) + loop * 2, in_json) in range(len(page_text(0)), 10000)


def test_a_table_that_really_repeats_is_no_loop_until_it_outgrows_the_page():
    page = printed("\n".join(f"{n} Not applicable 0.00" for n in range(200)))

    def table(rows):
        return "".join(f"<tr><td>{n}</td><td>Not applicable</td><td>0.00</td></tr>\n" for n in range(rows))

    assert hangs_up_at(page, table(200)) is None
    assert hangs_up_at(page, table(400)) in range(len(table(200)), len(table(240)))


def test_a_scan_may_repeat_as_much_as_its_lines_could_hold():
    table = "| Not applicable | Not applicable | Not applicable | Not applicable |\n" * 50
    assert hangs_up_at(Evidence("key", 612, 792, "absent", unread=[BOX] * 50), table) is None
    assert hangs_up_at(SCAN, table)


def test_a_blank_form_and_dotted_leaders_are_no_loops():
    form = "| Name | Date |\n|---|---|\n" + "|  |  |  |  |  |  |  |  |  |  |\n" * 150
    assert hangs_up_at(printed(form), form) is None
    assert hangs_up_at(SCAN, "".join(f"{word} {'. ' * 70}{n}\n" for n, word in enumerate(WORDS))) is None


@pytest.mark.parametrize("seed", range(5))
def test_prose_and_a_paragraph_written_twice_go_on(seed):
    assert hangs_up_at(printed(page_text(seed)), page_text(seed) * 2) is None
    assert hangs_up_at(SCAN, page_text(seed) + page_text(seed + 1)) is None
