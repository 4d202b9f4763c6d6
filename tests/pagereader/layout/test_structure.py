"""Headings, lists, listings and line breaks."""

from unicodedata import normalize

from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from pagereader.blocks import without_lines
from pagereader.document import assemble
from pagereader.layout.sheet import lay_out
from pagereader.markdown.parsing import parse_markdown
from pagereader.markdown.writing import write_markdown
from pagereader.runs import Mark, Sheet
from tests.pagereader.layout.sheets import column, laid_out, lines, markdown, roles, run
from tests.support.pdfs import paragraphs

A, B, C, D = paragraphs(1)


def written(runs, **hints):
    return write_markdown(laid_out(runs, **hints)[0])


def sections(*headings):
    """A page with a paragraph under each heading, which is its text, size and style."""
    runs = []
    for place, (text, size, style) in enumerate(headings):
        runs += [
            run(text, 60, 130 + 130 * place, size, **style),
            *column(A, 60, 138 + size + 130 * place, 90),
        ]
    return runs


def outline(*pages, **hints):
    blocks = {number: without_lines(laid_out(runs, **hints)[0]) for number, runs in enumerate(pages, 1)}
    headings = [each for page in assemble(blocks, False).values() for each in page if each.kind == "heading"]
    return [(each.level, each.text) for each in headings]


def test_one_style_has_one_level_on_every_page():
    bold = {"bold": True}
    first = sections(
        ("Harbour plan", 22, bold), ("Dredging", 16, bold), ("Spoil", 13, bold), ("Fees", 10, bold)
    )
    second = sections(("Finance", 16, bold), ("Reserves", 13, bold))
    assert [level for level, _ in outline(first, second)] == [1, 2, 3, 4, 2, 3]


def test_section_numbers_set_levels_where_the_type_is_the_same():
    titles = ["1 Tides", "1.1 Gauges", "2 Dues", "References"]
    assert outline(sections(*((title, 12, {}) for title in titles))) == list(
        zip([2, 3, 2, 2], titles, strict=True)
    )


def test_capitals_and_italics_head_a_section():
    page = sections(("I. TIDES", 8, {}), ("A. Spring Tides", 10, {"italic": True}), ("REFERENCES", 8, {}))
    assert [text for _, text in outline(page)] == ["I. TIDES", "A. Spring Tides", "REFERENCES"]


def test_tags_and_bookmarks_make_headings_of_plain_lines():
    assert outline(
        sections(("Tides", 10, {"tag": "H1"}), ("Gauges", 10, {"tag": "H2"}), ("Plain", 10, {}))
    ) == [
        (2, "Tides"),
        (3, "Gauges"),
    ]
    page = sections(("Tides", 10, {}), ("Gauges", 10, {}))
    assert outline(page, bookmarks=[(1, "Tides"), (2, "1.1 Gauges")]) == [(2, "Tides"), (3, "Gauges")]


def test_a_large_heading_in_two_lines_is_one():
    head = [run("DUES", 60, 130, 24), run("OF THE HARBOUR IN WINTER", 60, 160, 24)]
    assert outline(head + column(A, 60, 260, 90)) == [(1, "DUES OF THE HARBOUR IN WINTER")]


def test_a_run_in_heading_is_cut_from_its_paragraph():
    runs = column(f"2.1 Gauges. {A}", 60, 200, 90)
    runs[0].marks = (Mark("bold", "2.1 Gauges.", 0),)
    assert markdown(runs) == ["### 2.1 Gauges", A]
    assert markdown(column(f"Abstract—{A}", 60, 200, 90)) == ["### Abstract", A]


def test_a_chapters_label_number_and_title_are_one_heading():
    head = [run("CHAPTER", 490, 130, 12), run("ONE", 510, 150, 15), run("THE QUAY", 470, 200, 15)]
    assert outline(head + column(A, 60, 260, 90)) == [(1, "CHAPTER ONE THE QUAY")]


def test_an_author_and_a_line_of_contents_are_no_headings():
    head = [run("On Tides", 250, 130, 20), run("Ida Voss", 270, 170, 13), run("University of Hull", 250, 195)]
    entry = run("1 Gauges . . . . . . . 2", 60, 400, 14, bold=True)
    assert outline([*head, *column(A, 60, 260, 90), entry]) == [(1, "On Tides")]


def test_lists_are_nested_and_drawn_bullets_count():
    items = [
        ("1. Gear", 80),
        ("Jackets", 110),
        ("Adult", 135),
        ("Flares", 110),
        ("2. Stores", 80),
        ("a. Soup", 100),
    ]
    runs = [run(text, left, 200 + 13 * row) for row, (text, left) in enumerate(items)]
    dots = [(100, 216, 104, 220), (125, 229, 129, 233), (100, 242, 104, 246)]
    assert written(runs, dots=dots).split("\n") == [
        *("1. Gear", "    - Jackets", "        - Adult", "    - Flares", "2. Stores", "    - a. Soup")
    ]


def test_ticks_and_crosses_stay():
    items = ["✓ Hull sound", "✗ Engine serviced", "☐ Crane hire"]
    assert markdown(lines(items, 60, 200)) == [f"- {item}" for item in items]


def code(text, left, top):
    return run(text, left, top, fixed_width=True)


def test_a_listing_keeps_its_blank_lines_and_its_columns():
    listing = [
        code("SELECT", 80, 300),
        code("berth", 130, 300),
        code("FROM", 80, 312),
        code("dues", 130, 312),
    ]
    runs = [*column(A, 60, 200, 90), *listing, code("LIMIT 3", 90, 336)]
    assert markdown(runs) == [A, "```\nSELECT    berth\nFROM      dues\n\n  LIMIT 3\n```"]


def test_a_command_stays_in_the_middle_of_its_sentence():
    runs = [run("To sail with the next tide, use the command", 60, 200), code("> sail()", 85, 216)]
    assert markdown([*runs, run("which waits for it.", 60, 232)]) == [
        *(runs[0].text, "```\n> sail()\n```", "which waits for it.")
    ]


def test_a_typed_letter_is_no_listing():
    assert markdown([code(each.text, *each.box[:2]) for each in column(A, 60, 200, 60)]) == [A]


def test_an_address_keeps_its_line_breaks():
    runs = column(A, 60, 150, 90) + lines(["Unit 4", "12 Quay Road", "Northquay"], 60, 300)
    assert markdown(runs) == [A, "Unit 4  \n12 Quay Road  \nNorthquay"]


CHART = {"drawings": [(100, 300, 400, 450)]}


def test_the_labels_of_a_chart_stay_out_of_the_prose():
    axis = [run(str(value), 85, 440 - 2 * value, 7) for value in (0, 20, 40, 60)]
    blocks, _ = laid_out([*column(A, 60, 150, 90), *axis, run("Barges", 200, 455, 7)], **CHART)
    assert write_markdown(blocks) == A
    assert [(each.kind, each.text, bool(each.left_out)) for each in blocks[1:]] == [
        ("figure", "", False),
        ("figure", "60 40 20 0 Barges", True),
    ]
    assert write_markdown(without_lines(blocks, keep_furniture=True)) == f"{A}\n\n60 40 20 0 Barges"


def test_words_in_shapes_are_labels_only_if_a_caption_says_that_it_is_a_figure():
    runs = [*column(A, 60, 150, 90), run("Pay at the gate", 200, 350, 8)]
    assert written(runs, **CHART) == f"{A}\n\nPay at the gate"
    assert written([*runs, run("Figure 1. Dues", 100, 470)], **CHART) == f"{A}\n\nFigure 1. Dues"


def test_a_captions_label_joins_its_words():
    assert roles([run("TABLE I", 200, 300, 8), run("DUES BY BERTH", 180, 311, 7)]) == [
        ("caption", "TABLE I DUES BY BERTH")
    ]


def test_a_picture_is_a_block_before_its_caption():
    blocks, _ = laid_out([*column(A, 60, 150, 90), run("Figure 1. Quay", 100, 470)], images=CHART["drawings"])
    assert [(each.kind, each.box[1]) for each in blocks] == [
        ("paragraph", 150),
        ("figure", 300),
        ("caption", 470),
    ]


def scattered(text, left, top, size, style):
    marks = (Mark("bold", text[:11], 0),) if style == "run-in" else ()
    return run(text, 20 * left, 13 * top, size, marks=marks, **STYLES[style])


STYLES = {
    **{name: {name: True} for name in ("bold", "italic", "fixed_width")},
    **{name: {"tag": name} for name in ("H1", "H3", "Title", "Artifact")},
    **{name: {} for name in ("plain", "run-in")},
}
TEXTS = [
    "7",
    "1.",
    "-",
    "• rope",
    "✓",
    "a) tar",
    "Chapter 2",
    "Contents",
    "x = f(1)",
    "Figure 1.",
    "Abstract—So",
]
RUNS = st.builds(
    scattered,
    st.sampled_from([*TEXTS, f"2.1 Gauges. {A[:80]}", f"Abstract: {A[:80]}", "2.1 Gauges.", "Tides . . 3"]),
    st.integers(1, 8),
    st.integers(1, 60),
    st.sampled_from([7, 10, 10, 10, 18]),
    st.sampled_from(sorted(STYLES)),
)


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(st.lists(st.lists(RUNS, max_size=30), min_size=1, max_size=3))
def test_structure_neither_loses_nor_adds_a_letter(pages):
    def letters(texts):
        return sorted(letter for text in texts for letter in normalize("NFKC", text) if letter.isalnum())

    hints = {"bookmarks": [(2, "Gauges")], "dots": [(30, 30, 33, 33)], **CHART}
    blocks = {number: without_lines(laid_out(runs, **hints)[0]) for number, runs in enumerate(pages, 1)}
    for runs, page in zip(pages, assemble(blocks, False).values(), strict=True):
        if not any(each.cells for each in page):
            assert letters(each.marker + each.text for each in page) == letters(each.text for each in runs)
        assert all(1 <= each.level <= 6 for each in page if each.kind == "heading")


def test_text_and_code_under_an_item_stay_in_it():
    runs = [run("1.", 60, 200), run("Moor the boat:", 80, 200), code("moor(quay)", 90, 218)]
    runs += [*column(A, 80, 236, 80), run("- Check the lines", 80, 330), *column(B, 60, 360, 90)]
    text = f"1. Moor the boat:\n\n    ```\n    moor(quay)\n    ```\n\n    {A}\n\n    - Check the lines\n\n{B}"
    assert written(runs) == text
    assert write_markdown(block for block, _ in parse_markdown(text)) == text
    assert "<code>moor(quay)\n</code>" in MarkdownIt().render(text).partition("</ol>")[0]


def test_a_number_on_a_ball_begins_an_item():
    items = lines(["1 Moor the boat at the north quay", "2 Pay the dues at the gate by noon"], 60, 200)
    assert written(items, drawings=[(57, 199, 68, 223)]).split("\n") == [
        *("1. Moor the boat at the north quay", "2. Pay the dues at the gate by noon")
    ]


def test_a_large_box_stays_with_its_item():
    runs = [run("□", 60, 192, 20), run("Hull sound", 95, 200), run("□", 60, 222, 20), run("Crane", 95, 230)]
    assert markdown(runs) == ["- □ Hull sound", "- □ Crane"]


def test_long_lines_that_stop_short_of_the_margin_are_not_joined():
    titles = [f"Harbour Handbook, volume {number}, now in the county archive" for number in range(10, 13)]
    assert markdown([*column(A, 60, 150, 90), *lines(titles, 80, 300)]) == [A, *titles]


def test_a_comment_in_the_type_of_the_text_does_not_cut_a_listing():
    listing = [code("moor(quay)", 80, 300), run("# wait", 80, 312), code("sail(tide)", 80, 324)]
    assert markdown([*column(A, 60, 200, 90), *listing]) == [A, "```\nmoor(quay)\n# wait\nsail(tide)\n```"]


def test_sections_with_no_text_are_a_list_of_contents():
    titles = [run(f"1.{number} Why moor?", 60, 300 + 14 * number, bold=True) for number in range(1, 5)]
    assert roles([*column(A, 60, 150, 90), *titles])[1:] == [("paragraph", each.text) for each in titles]


def test_large_words_in_a_figure_are_no_heading():
    runs = [*column(A, 60, 150, 90), run("Quay", 200, 350, 30), run("Figure 1. Dues", 100, 470)]
    assert written(runs, **CHART) == f"{A}\n\nQuay\n\nFigure 1. Dues"


def test_a_heading_in_small_capitals_has_its_true_case():
    small = (Mark("small_capitals", "IDES AND", 5), Mark("small_capitals", "INDS", 15))
    assert outline(sections(("II. TIDES AND WINDS", 8, {"marks": small}))) == [(2, "II. Tides and Winds")]


def test_a_slide_keeps_its_title_and_loses_its_navigation():
    bar = [run(name, 520, 60 + 20 * row, 4) for row, name in enumerate(sorted(set(A.split()))[:12])]

    def slide(title):
        items = [run("1", 60, 152, 6), run("Moor first", 72, 150), run("2", 60, 172, 6), run("Pay", 72, 170)]
        return without_lines(lay_out(Sheet(600, 400, [*bar, run(title, 30, 30), *items]))[0])

    pages = assemble(dict(enumerate(map(slide, ["How to moor.", "How to pay.", "How to sail."]), 1)), False)
    assert write_markdown(pages[2]) == "## How to pay.\n\n1. Moor first\n2. Pay"


def test_headings_side_by_side_are_each_read_with_their_text():
    runs = [run("Tides", 60, 400, 14), run("Winds", 320, 400, 14), run("Ebb", 60, 430), run("Gale", 320, 430)]
    assert markdown([*column(A, 60, 150, 90), *runs])[1:] == ["## Tides", "Ebb", "## Winds", "Gale"]


def test_a_chart_of_straight_strokes_is_known_by_its_ticks():
    places = range(100, 400, 60)
    ticks = [run(str(place), place - 7, 462, 8) for place in places]
    rules = [(100, 450, 340, 450), *((place, 450, place, 456) for place in places)]
    assert written([*column(A, 60, 150, 90), *ticks], rules=rules) == A


def test_items_that_end_in_commas_are_told_apart_by_their_numbers():
    items = ["1. a rope,", "2. a fender, and", "3. a hook."]
    assert markdown(lines(items, 60, 200)) == items


def test_an_item_in_the_type_of_code_is_no_listing():
    items = [code(f"• {name};", 80, 300 + 16 * row) for row, name in enumerate(["moor", "sail"])]
    assert markdown([*column(A, 60, 200, 90), *items]) == [A, "- moor;", "- sail;"]
