"""Slides as beamer sets them."""

from pagereader.document import assemble
from pagereader.layout.sheet import lay_out
from pagereader.markdown.writing import write_markdown
from pagereader.runs import Sheet
from tests.pagereader.layout.sheets import column, lines, run
from tests.support.pdfs import paragraphs

TITLE = run("Moorings", 8, 9, 14)
FOOTLINE = [
    run(text, left, 265, 5)
    for text, left in [
        ("Ada Quay (Harbour Board of Hull)", 10),
        ("Tides of the North", 150),
        ("May 2020", 280),
    ]
]


def slide(runs):
    blocks, _ = lay_out(Sheet(363, 272, runs))
    return write_markdown(block for block in blocks if not block.is_edge).split("\n\n")


def test_a_footline_with_most_of_the_letters_makes_no_heading_of_the_text():
    code = [run(f"moor({row});", 20, 100 + 7 * row, 5, fixed_width=True) for row in range(3)]
    texts = slide([TITLE, run("Mooring is delayed", 8, 60, 8), *code, *FOOTLINE])
    assert [text[0] for text in texts] == ["#", "M", "`"]


def test_columns_are_read_as_they_are_drawn():
    left = [run("Ropes:", 20, 100), run("• hemp", 30, 120), run("• wire", 30, 150), run("• silk", 30, 180)]
    right = [run("Chains:", 200, 100), run("• short link", 210, 135), run("• long link", 210, 165)]
    assert slide([TITLE, *left, *right])[1:] == [
        "Ropes:",
        "- hemp\n- wire\n- silk",
        "Chains:",
        "- short link\n- long link",
    ]


def test_an_item_keeps_the_breaks_that_its_author_made():
    runs = [run("• Build it", 20, 100), *lines(["cd dock", "make"], 30, 112)]
    runs.append(run("and then send all that it made to the office of the harbour master", 30, 136))
    assert slide([TITLE, *runs])[1].split("  \n")[:3] == ["- Build it", "  cd dock", "  make"]


def test_text_to_the_left_of_an_item_is_no_part_of_it():
    item, text = "Tries to build the package (this may fail)", "dh_moor does the rest:"
    assert slide([TITLE, run(f"• {item}", 20, 100), run(text, 8, 126)])[1:] == [f"- {item}", text]


def test_a_title_with_most_of_the_letters_is_a_heading():
    title = lines(["Ten things that you did not know", "about the tides of the north"], 60, 80, 16)
    assert slide([*title, run("Ada Quay", 60, 150)])[0].startswith("#")


def test_centred_lines_that_did_not_wrap_keep_their_breaks():
    texts = ["Version 4", "Division of Tides and Currents of the Harbour Board of Hull", "ada@hull.org"]
    runs = [run(text, 181 - 2.5 * len(text), 100 + 12 * row) for row, text in enumerate(texts)]
    assert slide([TITLE, *runs])[1].split("  \n") == texts


def test_a_second_title_in_the_same_type_is_a_heading_too():
    code = [run(f"moor({top});", 20, top, 7, fixed_width=True) for top in (40, 49, 140, 149)]
    texts = slide([TITLE, *code[:2], run("Casting off", 8, 110, 14), *code[2:]])
    assert [text[0] for text in texts] == ["#", "`", "#", "`"]


def third_of_four(make, **graphics):
    pages = {page: lay_out(Sheet(360, 270, make(page), **graphics))[0] for page in range(1, 5)}
    return write_markdown(assemble(pages, False)[3]).split("\n\n")


def test_a_logo_beside_each_slides_title_is_left_out():
    def slide(page):
        title = ["Tides", "Berths", "Pilots", "Dues"][page - 1]
        logo = run("PORT", 310, 19, 14, bold=True)
        return [run(title, 17, 21, 17), logo, *column(paragraphs(page)[0][:150], 17, 80, 55)]

    assert [text for text in third_of_four(slide) if "PORT" in text or text[0] == "#"] == ["# Pilots"]


def test_a_phrase_at_the_top_of_a_slides_box_is_its_heading():
    def slide(page):
        return [run("Warning for " + "ABCD"[page - 1], 28, 73), *column(paragraphs(page)[0], 28, 91, 60)]

    assert third_of_four(slide, drawings=[(24, 70, 344, 204)])[0].lstrip("#") == " Warning for C"
    assert third_of_four(slide)[0][0] != "#"
