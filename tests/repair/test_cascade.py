from itertools import repeat

import pytest

from repair.audit.comparison import Comparison
from repair.audit.reference import Reference
from repair.audit.structure import has_crossed_rows
from repair.cascade import LOOP_BUDGET
from repair.records import EXTERNAL, Answer
from repair.settling import settle
from tests.repair.pages import (
    FIRST,
    INVENTED,
    PROSE,
    PROSE_PAGE,
    SECOND,
    THIRD,
    WHOLE,
    WHOLE_PAGE,
    attempt,
    ocr_answer,
    page,
    run_cascade,
    scan,
)

EARLY_LOOP = Answer(FIRST[:50] + " the tide" * 60, "loop", input_tokens=1700, output_tokens=200)


def test_a_good_page_costs_nothing():
    settled, called = run_cascade(PROSE_PAGE, PROSE, {"vlm:test": []})
    assert (called, settled.repaired) == ([], False)


def test_a_local_fault_calls_no_engine():
    assert run_cascade(PROSE_PAGE, f"{PROSE} {INVENTED}", {"vlm:test": [], "mineru:basic": []})[1] == []


def test_a_retry_that_succeeds_ends_the_cascade():
    settled, called = run_cascade(PROSE_PAGE, EARLY_LOOP, {"vlm:test": [PROSE], "mineru:flash": []})
    assert (called, settled.text, settled.attempt_id, settled.repaired) == (["vlm:test"], PROSE, "1", True)


def test_the_same_fault_twice_goes_to_mineru_before_the_text_layer():
    settled, called = run_cascade(
        PROSE_PAGE, EARLY_LOOP, {"vlm:test": repeat(EARLY_LOOP), "mineru:flash": [PROSE]}
    )
    assert (called, settled.engine, settled.text) == (["vlm:test", "mineru:flash"], "mineru:flash", PROSE)


def test_an_empty_answer_is_retried_only_where_the_layer_falls_short():
    assert run_cascade(PROSE_PAGE, "", {"vlm:test": [], "mineru:flash": [PROSE]})[1] == ["mineru:flash"]
    assert run_cascade(scan(PROSE), "", {"vlm:test": [PROSE]})[1] == ["vlm:test"]


def test_a_few_drawn_words_are_patched_in_and_the_rest_is_kept():
    evidence = page(FIRST, SECOND, THIRD, unread=[(72, 256, 310, 268)])
    drawn = "Estuary Conservancy, founded near Longstone"
    settled, _ = run_cascade(evidence, f"**{PROSE}**", {"ocr": [f"{PROSE}\n\n{drawn}"]})
    assert (settled.text, settled.audit.findings) == (f"**{PROSE}**\n\n{drawn}", [])


def test_a_scan_that_loops_once_is_retried_however_large_its_prompt():
    looped = Answer(EARLY_LOOP.text, "loop", input_tokens=LOOP_BUDGET // 2, output_tokens=1000)
    assert run_cascade(scan(PROSE), looped, {"vlm:test": [PROSE]})[0].text == PROSE


def test_a_costly_loop_is_not_retried():
    costly = Answer(EARLY_LOOP.text, "loop", input_tokens=1700, output_tokens=LOOP_BUDGET // 2)
    assert run_cascade(PROSE_PAGE, costly, {"vlm:test": []})[1] == ["reader"]


def test_turning_the_page_is_retried_up_to_a_limit_and_is_no_repair():
    turned = Answer(outcome="rotated")
    settled, called = run_cascade(PROSE_PAGE, turned, {"vlm:test": [turned, PROSE]})
    assert (called, settled.repaired) == (["vlm:test"] * 2, False)
    assert run_cascade(PROSE_PAGE, turned, {"vlm:test": repeat(turned)})[1] == ["vlm:test"] * 4 + ["reader"]


def test_a_scan_skips_flash_but_not_a_model_tier():
    assert run_cascade(scan(PROSE), "", {"mineru:flash": [], "ocr": [PROSE]})[1] == ["ocr"]
    assert run_cascade(scan(PROSE), "", {"mineru:basic": [PROSE], "ocr": []})[1] == ["mineru:basic"]


def test_a_page_that_no_engine_reads_stays_failed():
    crash = Answer(outcome="error", detail="it crashed")
    settled, called = run_cascade(
        scan(PROSE), crash, {"vlm:test": [], "mineru:basic": [crash], "ocr": [crash]}
    )
    assert (called, settled.audit.status, settled.repaired) == (["mineru:basic", "ocr"], "failed", False)


def test_an_illegible_scan_keeps_what_ocr_made_of_it():
    settled, _ = run_cascade(scan(PROSE), "", {"ocr": [Answer(FIRST, "invalid", "it is handwritten")]})
    assert (settled.text, settled.audit.findings[0].kind) == (FIRST, "illegible")


def test_the_reader_beats_flash_on_a_page_with_a_table():
    flat = WHOLE.replace("|", " ")
    settled, called = run_cascade(WHOLE_PAGE, "", {"mineru:flash": [flat]})
    assert (called, settled.text) == (["mineru:flash", "reader"], WHOLE)


def test_good_math_is_kept_when_most_of_the_page_is_missing():
    evidence = page(("formula", "h = a t + b c"), FIRST, SECOND, THIRD, hazards=["display_math"])
    settled, _ = run_cascade(evidence, r"\[h = a t + b c\]")
    assert settled.text == f"\\[h = a t + b c\\]\n\n{PROSE}"


def test_a_line_that_ocr_drops_as_furniture_is_no_fault():
    footer = "Printed for the Harbour Board by its own press"
    evidence = scan(f"{PROSE}\n{footer}")
    assert run_cascade(evidence, PROSE, engine="ocr")[0].audit.status == "unverified"


SWAPPED = "\n\n".join([SECOND, FIRST, THIRD])


def test_a_model_in_doubt_gives_way_to_a_reader_that_is_in_none():
    for text in (SWAPPED, PROSE.replace("measured", "measurd").replace("only three", "three only")):
        settled, called = run_cascade(PROSE_PAGE, text, {"vlm:test": []})
        assert (called, settled.text, settled.audit.status) == (["reader"], PROSE, "verified")


def test_a_model_settles_what_layout_doubts():
    evidence = page(FIRST, SECOND, THIRD, hazards=["doubtful_order"])
    text = SWAPPED.replace("only three", "three only")
    assert run_cascade(evidence, text)[0].text == text


def test_a_model_whose_rows_cross_the_pages_lines_settles_no_table():
    names, depths = ["North", "South", "East", "West", "Inner"], ["11", "22", "33", "44", "55"]

    def table(depths):
        rows = (f"| {name} | {depth} |" for name, depth in zip(names, depths, strict=True))
        return "\n".join(["| Gate | Depth |", "| --- | --- |", *rows])

    evidence = page(FIRST, ("table", table(depths)), hazards=["hard_table"])
    shifted = f"{FIRST}\n\n{table(depths[1:] + depths[:1])}"
    assert has_crossed_rows(Comparison(Reference.of(evidence), shifted, EXTERNAL))
    assert not has_crossed_rows(Comparison(Reference.of(evidence), table(depths), EXTERNAL))
    assert run_cascade(evidence, shifted)[0].text == f"{FIRST}\n\n{table(depths)}"


@pytest.mark.parametrize(
    ("latex", "kept"), [(r"\[e^{ix}+1=0\]", r"\[e^{ix}+1=0\]"), (r"\[e^{ix}-1=0\]", "eix + 1 = 0")]
)
def test_a_model_that_spaces_its_prose_badly_gives_only_the_formula_that_has_the_pages_symbols(latex, kept):
    evidence = page(FIRST, ("formula", "eix + 1 = 0"), SECOND, THIRD, hazards=["display_math"])
    text = "\n\n".join([FIRST, latex, SECOND, THIRD]).replace(".", " .")
    assert run_cascade(evidence, text)[0].text == "\n\n".join([FIRST, kept, SECOND, THIRD])


def test_a_covers_title_is_put_back_whole_and_its_footer_is_not():
    evidence = page(
        ("heading", "## Tide Gauge"), ("title", "# Model 9"), FIRST, SECOND, ("heading", "## REV B")
    )
    subtitle, title, *_, footer = evidence.blocks
    subtitle.box, title.box, footer.is_edge = (370, 100, 450, 112), (350, 122, 470, 134), True
    evidence.unread = [(72, 600, 150, 612)]
    reading = ocr_answer(evidence, "Acme")
    reading.blocks = [*evidence.blocks, *reading.blocks]
    footer.lines[0].box = (72, 700, 120, 730)
    first = attempt(evidence, "vlm:test", f"{FIRST}\n\n{SECOND}\n\nAcme")
    text = settle(evidence, [first], reading=reading).text
    assert text == f"## Tide Gauge\n\n# Model 9\n\n{FIRST}\n\n{SECOND}\n\nAcme"
