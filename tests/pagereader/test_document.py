from pagereader.blocks import Block, Line, without_lines
from pagereader.document import assemble, title_of
from pagereader.layout.edges import mark_edges
from pagereader.markdown.parsing import parse_markdown
from pagereader.markdown.writing import write_markdown
from pagereader.overleaf import running_texts
from pagereader.runs import Sheet
from tests.support.pdfs import paragraphs

BODY = paragraphs(1)[0]


def block(text, top, kind="paragraph", **more):
    box = (60, top, 500, top + 10)
    return Block(kind, text, box, [Line(text, box)], **more)


def parsed(text):
    return [each for each, _ in parse_markdown(text)]


def edges(*blocks):
    mark_edges(list(blocks), Sheet(600, 800, []))
    return [each.text for each in blocks if each.is_edge]


def running(pages, keep_furniture=False):
    blocks = {number: parsed("\n\n".join(texts)) for number, texts in enumerate(pages, 1)}
    for each in (each for page in blocks.values() for each in page):
        each.is_edge = True
    return [
        [each.text for each in page if each.left_out] for page in assemble(blocks, keep_furniture).values()
    ]


def test_furniture_is_left_out_unless_asked_for():
    blocks = [block("7", 30, "furniture", left_out="a page number"), block(BODY, 300)]
    assert write_markdown(blocks) == BODY
    assert write_markdown(without_lines(blocks, keep_furniture=True)) == f"7\n\n{BODY}"


def test_edges_are_short_paragraphs_apart_from_the_body():
    found = edges(block("Harbour Board", 90), block(BODY, 300), block("Printed in Hull", 700))
    assert found == ["Harbour Board", "Printed in Hull"]


def test_titles_tables_notes_and_a_whole_body_are_never_edges():
    for kind in ("heading", "table", "footnote"):
        assert (
            edges(block("Dues", 90, kind, level=1), block(BODY, 300), block("Paid", 700, kind, level=1)) == []
        )
    assert edges(block("This page is left blank.", 90), block("x", 400)) == []
    assert edges(block("Dear member,", 110), block(BODY, 124)) == []


def test_repeated_and_counting_edges_are_running_text():
    pages = [
        [("Tides", "Winds")[page % 2], f"Harbour report 2019, sheet {page + 41}", f"own {page * page} line"]
        for page in range(6)
    ]
    assert running(pages) == [texts[:2] for texts in pages]
    assert not any(running(pages, keep_furniture=True))


def report(*extras):
    """Numbered pages, each with its own further blocks."""
    return {
        number: [block(BODY, 300), block(f"Page {number}", 760, "furniture", left_out="a number"), *extra]
        for number, extra in enumerate(extras, 1)
    }


def dropped(pages):
    blocks = [each for page in assemble(pages, False).values() for each in page]
    return [each.text for each in blocks if each.left_out and not each.text.startswith("Page")]


def guess(text):
    return block(text, 760, "furniture", left_out="beside the number", is_edge=True)


def test_a_supposed_footer_comes_back_if_no_other_page_has_one():
    assert dropped(report([], [guess("Signed, Ida Voss")], [])) == []
    assert dropped(report([guess("Tides")], [guess("Winds")], [])) == ["Tides", "Winds"]


def test_a_number_comes_back_if_it_is_out_of_step_and_out_of_place():
    def number(text, top):
        return [block(text, top, "furniture", left_out="a number", is_edge=True)]

    assert dropped(report([], number("4041", 30), number("3", 100))) == ["3"]


def test_a_title_stays_though_the_running_head_repeats_it():
    heads = [[block("Harbour Dues", top, is_edge=True)] for top in (110, 30, 30, 30)]
    assert dropped(report(*heads)) == ["Harbour Dues"] * 3


def test_a_short_section_loses_its_running_head_too():
    heads = [[block("Harbour Dues", 30, is_edge=True)] for _ in range(3)]
    pages = report(*heads, [block("2 Tides", 200, "heading", level=2)], [block("TIDES", 30, is_edge=True)])
    assert dropped(pages) == [*["Harbour Dues"] * 3, "TIDES"]


def test_a_repeated_warning_or_amount_is_no_edge():
    assert edges(block("Warning: deep water", 90), block(BODY, 300), block("Due: $40", 700)) == []


def test_a_heading_stays_where_it_first_stands():
    assert running([["## Tides"]] * 3) == [[], ["Tides"], ["Tides"]]


def test_labels_that_count_and_distant_repeats_stay():
    for pages in (
        [[f"Invoice {1001 + page}", f"## Lesson of week {page}"] for page in range(5)],
        [["Summary"] if page % 5 == 0 else [] for page in range(20)],
        [["Only page"]],
    ):
        assert not any(running(pages))


def test_sections_go_on_across_pages():
    pages = assemble({1: parsed("# Tides\n\n## Gauges\n\none"), 2: parsed("two\n\n## Dues\n\nthree")}, False)
    blocks = [*pages[1], *pages[2]]
    assert [(each.page, each.section) for each in blocks if each.kind == "paragraph"] == [
        (1, ["Tides", "Gauges"]),
        (2, ["Tides", "Gauges"]),
        (2, ["Tides", "Dues"]),
    ]
    assert title_of(blocks) == "Tides"


def across(first, second):
    pages = {1: parsed(first), 2: parsed(second)}
    for each in (*pages[1], *pages[2]):
        each.box = (60 + 20 * each.text.startswith("inner"), 0, 500, 10)
    return assemble(pages, False)[2]


def test_a_table_that_goes_on_overleaf_gets_its_head_again():
    first = "| Berth | Fee |\n| --- | --- |\n| B1 | 12 |"
    (table,) = across(first, "| B2 | 14 |\n| --- | --- |\n| B3 | 16 |")
    assert table.text == "| Berth | Fee |\n| --- | --- |\n| B2 | 14 |\n| B3 | 16 |"
    for other in (
        "| Berth | Fee |\n| --- | --- |\n| B2 | 14 |",
        "| Crane | Load |\n| --- | --- |\n| C1 | 9 |",
    ):
        assert across(first, other)[0].text == other


def test_a_last_row_overleaf_is_a_row_though_it_looked_like_a_header():
    [table] = parsed("| Port | Boats |\n|---|---|\n| Hull | 12 |\n| Cork | 7 |")
    table.box = (60, 700, 500, 760)
    row = [
        Block("furniture", text, (left, 30, left + 30, 40), left_out="it is in the margin", is_edge=True)
        for text, left in (("Bergen", 60), ("1", 470))
    ]
    assert assemble({1: [table], 2: row}, True)[2][0].rows == [["Port", "Boats"], ["Bergen", "1"]]


def test_a_list_that_goes_on_overleaf_keeps_its_depth_and_is_not_written_as_code():
    items = across("- outer\n    - inner one", "- inner two\n- outer")
    assert [each.level for each in items] == [1, 0]
    assert write_markdown(items) == "- inner two\n- outer"


def test_text_overleaf_stays_in_the_item_that_it_lines_up_with():
    item = Block("list_item", "Moor", (60, 700, 120, 710), marker="1.", indent=20)
    after = [
        Block("paragraph", "Use two lines.", (80, 90, 200, 100)),
        Block("list_item", "Fore", (90, 110, 130, 120), marker="-"),
        Block("paragraph", "Then pay.", (60, 130, 200, 140)),
    ]
    assert [each.level for each in assemble({1: [item], 2: after}, False)[2]] == [1, 1, 0]


def test_a_listing_that_goes_on_overleaf_keeps_its_indent():
    first, second = (
        Block("code", "def sail():", (60, 700, 126, 710)),
        Block("code", "pass", (84, 90, 108, 100)),
    )
    assert assemble({1: [first], 2: [second]}, False)[2][0].text == "    pass"


def test_running_text_joins_a_sentence_across_pages_and_keeps_notes_out_of_it():
    pages = [
        [block("Boats lay in the har-", 600), block("¹ Mostly barges.", 700, "footnote")],
        [block("bour and by the", 90)],
        [block("mole.", 90)],
        [],
        [block("Next day.", 90)],
    ]
    assert running_texts(pages) == [
        "¹ Mostly barges.\n\nBoats lay in the har",
        "bour and by the ",
        "mole.\n\n",
        "",
        "Next day.",
    ]


def test_running_text_joins_a_sentence_past_a_caption_and_before_a_name():
    first, caption = f"{BODY} They sail to the", block("Figure 1. Quay", 60, "caption")
    assert running_texts([[block(first, 600)], [caption, block("Netherlands.", 90)]]) == [
        *(f"{first} ", "Netherlands.\n\nFigure 1. Quay")
    ]


def test_the_title_is_plain_text_and_never_a_sections_heading():
    assert title_of(parsed("# R&amp;D of snake\\_case\n\n## Tides")) == "R&D of snake_case"
    for text in ("# 1 Tides", "## Abstract", "## Tides\n\n## Dues"):
        assert title_of(parsed(text)) is None
