import pytest

from pagereader.evidence import PageRef
from pagereader.gather import gather
from repair.audit import audit
from repair.records import EXTERNAL, Answer
from tests.repair.pages import (
    FIRST,
    INVENTED,
    PROSE,
    PROSE_PAGE,
    ROWS,
    SECOND,
    TABLE,
    THIRD,
    TITLE,
    WHOLE,
    WHOLE_PAGE,
    check,
    kinds,
    page,
)
from tests.support.pdfs import page_text, paragraphs, write_pdf

SENTENCE = "Pilots now bring heavy ships through on the flood alone. "
FAULTS = {
    "block": (SECOND, "", "omission"),
    "title": (f"# {TITLE}", "", "omission"),
    "sentence": (SENTENCE, "", "omission"),
    "ending": (THIRD[40:], "", "truncation"),
    "passage": (SECOND, f"{SECOND} {INVENTED}", "invention"),
    "loop": (SENTENCE, SENTENCE * 30, "loop"),
    "numbered loop": (SENTENCE, "".join(f"{SENTENCE}[{number}] " for number in range(20)), "loop"),
    "loop of signs": (SENTENCE, SENTENCE + r"\cdot " * 200, "loop"),
    "sentence twice": (SENTENCE, SENTENCE * 2, "duplicate"),
    "number": ("140", "170", "changed_number"),
    "decimal point": ("12.5", "125", "changed_number"),
    "word": ("narrowed", "widened", "changed_word"),
    "row": (ROWS[3] + "\n", "", "table"),
    "cell": ("4.75", "", "table"),
    "all but the header": ("\n".join(ROWS[2:]), "", "table"),
    "added row": (ROWS[3], ROWS[3] + "\n| Gull Island | 9.5 | 7.7 |", "invention"),
    "shifted row": (ROWS[3], "| | Salt Marsh | 4.75 | 2.8 |", "table"),
    "formula": ("140", r"\(140", "unbalanced"),
    "brace": ("140", r"\(\mathrm{140\)", "unbalanced"),
    "dollar": ("140", r"$\mathrm{140}", "unbalanced"),
    "tag": ("140", "<sup>140", "unbalanced"),
    "refusal": (THIRD, f"{THIRD}\n\nI'm sorry, but I can't assist with that.", "refusal"),
    "preamble": ("# ", "Here is the text of the page:\n\n# ", "summary"),
    "prompt": ("# ", "RAW_TEXT_START\n\n# ", "leaked_prompt"),
    "script": ("Pilots now", "Pilots 现在开始 now", "wrong_script"),
    "marker": (THIRD, f"{THIRD}\n\n[MISSING_PAGE_POST]", "marker"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_each_fault_is_found_and_named(fault):
    old, new, kind = FAULTS[fault]
    assert kinds(WHOLE_PAGE, WHOLE.replace(old, new, 1)) == {kind}


def test_a_finding_points_at_the_text_and_at_the_line():
    text = PROSE.replace("140", "170")
    (finding,) = check(PROSE_PAGE, text).findings
    assert text[slice(*finding.span)] == "170"
    assert finding.box == PROSE_PAGE.blocks[1].lines[0].box
    assert finding.message == "The text has “170” where the page has “140”."


REFRAIN = "Haul away together, boys, the morning tide is turning now."
HARMLESS = {
    "no furniture": (WHOLE_PAGE, WHOLE),
    "furniture kept": (WHOLE_PAGE, f"Estuary Quarterly Review, page 12\n\n{WHOLE}"),
    "figure labels left out": (
        page(FIRST, ("figure", "Height above mean water level"), SECOND),
        f"{FIRST} {SECOND}",
    ),
    "latex": (
        page(FIRST, ("formula", r"\[h=a\sin\omega t+\tfrac12b\]"), SECOND),
        rf"{FIRST} \[h = a \sin \omega t + \frac{{1}}{{2}} b\] {SECOND}",
    ),
    "a real refrain": (page(FIRST, *[REFRAIN] * 12), "\n\n".join([FIRST, *[REFRAIN] * 12])),
    "a table that really repeats": (
        page(("table", TABLE + "\n| Dry Dock | 0.0 | 0.0 |" * 30)),
        TABLE + "\n| Dry Dock | 0.0 | 0.0 |" * 30,
    ),
    "an html table": (
        page(("table", TABLE)),
        "<table>"
        + "".join(
            f"<tr><td>{row[1:-1].replace('|', '</td><td>')}</td></tr>" for row in ROWS if "-" not in row
        )
        + "</table>",
    ),
    "a spanning cell written in each column": (
        page(
            PROSE,
            ("table", "| Soundings taken at the spring tide | | | |\n|---|---|---|---|\n| 1 | 2 | 3 | 4 |"),
        ),
        f"{PROSE}\n\n"
        + "| Soundings taken at the spring tide " * 4
        + "|\n|---|---|---|---|\n| 1 | 2 | 3 | 4 |",
    ),
    "a caption as an image's text": (
        page(FIRST, ("caption", "Figure 2: The old gauge")),
        f"{FIRST}\n\n![Figure 2: The old gauge](a.png)",
    ),
    "an image's name": (page(FIRST), f"{FIRST}\n\n![Company logo](a.png)"),
    "a folded section": (
        PROSE_PAGE,
        f"<details>\n<summary>natural image</summary>\n\n<small>{PROSE}</small></details>",
    ),
    "prices": (page(f"{FIRST} It cost $5 a day."), f"{FIRST} It cost $5 a day."),
    "a marker that is printed": (page(FIRST, "[MISSING_PAGE_FAIL:3]"), f"{FIRST}\n\n[MISSING_PAGE_FAIL:3]"),
    "talk that is printed": (
        page("This document describes the tides.", FIRST),
        f"This document describes the tides.\n\n{FIRST}",
    ),
    "a delimiter that is printed": (page(FIRST, r"Type \( to begin."), FIRST + r" Type \( to begin."),
}


@pytest.mark.parametrize("case", HARMLESS)
def test_what_is_no_fault_is_verified(case):
    result = check(*HARMLESS[case])
    assert (result.status, result.findings) == ("verified", [])


@pytest.mark.parametrize(
    "sentences",
    [
        (
            "港湾局は冬のあいだ七つの地点で潮位を測った。",
            "上流から来る泥が水路を年ごとに狭めている。",
            "鷺と川獺は工場が閉じてから戻ってきた。",
        ),
        (
            "מועצת הנמל מדדה את הגאות בשבע תחנות במהלך החורף.",
            "סחף מהעמק העליון הצר מאוד את התעלה הראשית השנה.",
            "אנפות ולוטרות חזרו לנהר אחרי שהמפעל הישן נסגר.",
        ),
    ],
)
def test_other_scripts_are_audited_alike(sentences):
    evidence = page(*sentences)
    assert check(evidence, "\n\n".join(sentences)).status == "verified"
    assert kinds(evidence, "\n\n".join(sentences[::2])) == {"omission"}
    assert "wrong_script" in kinds(evidence, FIRST)


def test_a_layer_in_visual_order_bears_out_right_to_left_text():
    text = "מועצת הנמל מדדה את הגאות בשבע תחנות במהלך החורף"
    assert check(page(text[::-1]), text).status == "verified"


def test_columns_in_another_order_are_no_fault():
    assert kinds(PROSE_PAGE, f"{THIRD}\n\n{FIRST}\n\n{SECOND}") == set()


def test_a_list_that_gains_an_item():
    items = "- Check the mooring lines\n- Read the tide gauge\n- Light the harbour lamp"
    assert kinds(page(("list_item", items)), items + "\n- Notify supervisor") == {"invention"}


@pytest.mark.parametrize(
    ("evidence", "text", "engine", "status"),
    [
        (PROSE_PAGE, PROSE, "reader", "verified"),
        (page(FIRST, layer="hidden"), FIRST, "reader", "unverified"),
        (page(FIRST, hazards=["display_math"]), FIRST, "reader", "unverified"),
        (page(FIRST, hazards=["display_math"]), FIRST, "vlm:test", "unverified"),
        (page(FIRST, unread=[(72, 300, 540, 312), (72, 314, 540, 326)]), FIRST, "reader", "failed"),
        (page(*[REFRAIN + r" \("] * 30), "\n\n".join([REFRAIN + r" \("] * 30), "reader", "verified"),
        (page(layer="garbled"), "", "reader", "failed"),
        (page(layer="absent", images=[(0, 0, 612, 792)]), "", "ocr", "unverified"),
        (page(layer="absent", blank=True), "", "vlm:test", "blank"),
        (page(layer="absent", blank=True), "$$+$$", "vlm:test", "failed"),
        (page(layer="absent", blank=True), INVENTED, "vlm:test", "failed"),
    ],
)
def test_status(evidence, text, engine, status):
    assert check(evidence, text, engine).status == status


def test_a_long_table_of_figures_with_no_evidence_is_no_loop():
    rows = (f"| {number * 37 % 101}.{number * 7 % 10} | {number * 53 % 97}.5 |" for number in range(80))
    assert kinds(page(layer="absent"), "| Depth | Range |\n|---|---|\n" + "\n".join(rows)) == set()


def test_a_chinese_scan_is_weighed_by_the_width_of_its_characters():
    lines = [(72, 260 + 20 * number, 72 + 16 * 21, 280 + 20 * number) for number in range(3)]
    text = "港务局在整个冬季里于七个地点测量了潮位变化。"
    text += "上游来的泥沙使主航道一年比一年更加狭窄了。工厂关闭以后苍鹭和水獭又回到了这条河流。"
    assert kinds(page(layer="absent", unread=lines), text) == set()
    assert kinds(page(layer="absent", unread=lines), text[:15]) == {"omission"}


def test_a_cell_lost_from_a_table_that_layout_read_by_columns():
    names, depths = FIRST.split()[1:11], [f"{number}.5" for number in range(10, 20)]
    rows = [f"| {name} | {depth} |" for name, depth in zip(names, depths, strict=True)]
    table, evidence = "\n".join([rows[0], "|---|---|", *rows[1:]]), page(" ".join(names), " ".join(depths))
    assert kinds(evidence, table) == set()
    assert kinds(evidence, table.replace("14.5", "")) == {"table"}


def test_an_index_cut_short_is_truncated():
    entries = [f"{word} ... {number}" for number, word in enumerate(sorted(set(PROSE.lower().split())))]
    assert kinds(page(*entries[:30]), "\n".join(entries[:10])) == {"truncation"}


def test_an_answer_that_was_cut_off_is_a_finding_even_if_its_text_is_whole():
    result = audit(PROSE_PAGE, Answer(PROSE, "length"), EXTERNAL)
    assert [finding.kind for finding in result.findings] == ["truncation"]


@pytest.mark.parametrize(
    "unit", ["the tide ", "| ", "\\(", "<td>", "$x ", "<table>", "1 ", "![", "\\begin{align}", "{", "\n"]
)
def test_a_huge_loop_of_anything_is_found(unit):
    assert check(PROSE_PAGE, PROSE + unit * (60_000 // len(unit)) + "end").status == "failed"


def test_real_evidence(tmp_path):
    evidence = gather(PageRef(str(write_pdf(tmp_path / "page.pdf", [1])), 1))
    assert check(evidence, page_text(1)).status == "verified"
    assert kinds(evidence, paragraphs(1)[0]) & {"omission", "truncation"}
