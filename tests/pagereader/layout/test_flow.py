import textwrap
from collections import Counter

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pagereader.boxes import turn
from pagereader.layout.sheet import lay_out
from pagereader.markdown.writing import write_block
from pagereader.runs import Mark, Run, Sheet
from tests.pagereader.layout.sheets import column, laid_out, lines, markdown, roles, run
from tests.support.pdfs import paragraphs

A, B, C, D = paragraphs(1)


def two_columns():
    return [
        run("The Harbour and Its Many Dues", 130, 100, 22),
        *column(A, 60, 150),
        *column(B, 60, 300),
        *column(C, 300, 150),
        *column(D, 300, 300),
    ]


def test_columns_are_read_downward_even_when_drawn_across():
    across = sorted(two_columns(), key=lambda run: run.box[1])
    assert markdown(across) == ["# The Harbour and Its Many Dues", A, B, C, D]


@pytest.mark.parametrize("angle", [90, 180, 270])
def test_a_sideways_page_reads_the_same(angle):
    runs = [
        msgspec.structs.replace(run, box=turn(run.box, -angle % 360, 600, 800), angle=angle)
        for run in two_columns()
    ]
    blocks, _ = lay_out(Sheet(*((800, 600) if angle % 180 else (600, 800)), runs))
    assert [write_block(block) for block in blocks][1:] == [A, B, C, D]
    assert blocks[0].box == runs[0].box


def test_right_to_left_columns_begin_on_the_right():
    first, second = ["אבג דהו זחט יכל מנס עפצ קרש"] * 4, ["תשר קצפ עסנ מלכ יטח זוה דגב"] * 4
    assert " ".join(markdown(lines(second, 100, 200) + lines(first, 300, 200))) == " ".join(first + second)


def test_words_of_an_earlier_ocr_do_not_join_across_a_narrow_gutter():
    words = []
    for left, text in ((60, "north wind over the mole"), (189, "small boats at the steps")):
        for top in range(200, 296, 12):
            at = left
            for word in text.split():
                words.append(run(word, at, top, invisible=True))
                at += 5 * len(word) + 5
    assert " ".join(markdown(words)) == " ".join(
        ["north wind over the mole"] * 8 + ["small boats at the steps"] * 8
    )


def test_a_paragraph_goes_on_past_a_footnote_and_a_caption():
    wrapped = textwrap.wrap(A.lower().replace(".", ""), 44)
    runs = [
        *lines(wrapped[:3], 60, 500),
        run("¹ Dues were paid in salt.", 60, 560, 8),
        run("Figure 2. The quay.", 300, 480, 8),
        *lines(wrapped[3:], 300, 500),
    ]
    assert roles(runs) == [
        ("paragraph", " ".join(wrapped)),
        ("caption", "Figure 2. The quay."),
        ("footnote", "¹ Dues were paid in salt."),
    ]


def test_a_caption_that_is_set_in_two_columns_is_one_block():
    caption = "Figure 2. " + A.lower().replace(".", "")
    wrapped = textwrap.wrap(caption, 55)
    half = (len(wrapped) + 1) // 2
    runs = [*lines(wrapped[:half], 60, 300, 8), *lines(wrapped[half:], 300, 300, 8)]
    assert roles([*runs, *column(A, 60, 400), *column(A, 300, 400)]) == [
        ("caption", caption),
        ("paragraph", A),
        ("paragraph", A),
    ]


def test_the_order_of_drawing_wins_where_it_reads_better():
    runs = []
    for number, (left, top) in enumerate([(60, 150), (320, 150), (60, 350), (320, 350)], 1):
        runs += [run(f"{number}. Card", left, top, 14), *column(A, left, top + 30)]
    assert [text for text in markdown(runs) if text != A] == [f"## {number}. Card" for number in (1, 2, 3, 4)]


def test_order_is_doubtful_when_nothing_tells_place_and_drawing_apart():
    assert laid_out(two_columns())[1] == []
    assert laid_out(column(C, 300, 150) + column(A, 60, 150))[1] == ["doubtful_order"]


def test_order_is_doubtful_where_two_lines_lie_in_one_another():
    assert laid_out([run("the dues s o be pa", 60, 200), run("are t i d at onc e", 100, 200)])[1] == [
        "doubtful_order"
    ]


def test_a_form_is_read_row_by_row():
    runs = [run("Vessel", 60, 200), run("Master", 60, 240), run("Heron", 300, 200), run("Ida Voss", 300, 240)]
    assert markdown(runs) == ["Vessel", "Heron", "Master", "Ida Voss"]


def test_an_indent_begins_a_paragraph_and_a_drop_cap_begins_its_word():
    runs = [
        run("T", 60, 198, 30),
        *lines(
            ["he tide turned before the boats were in", "and left them lying on the grey mud for"], 77, 200
        ),
        run("the rest of that long day and half a night.", 60, 224),
        run("Nobody had thought to bring any bread or", 75, 236),
        run("water.", 60, 248),
    ]
    assert [text[:15] for text in markdown(runs)] == ["The tide turned", "Nobody had thou"]


def test_headings_lists_and_contents():
    runs = [
        run("2.1 Moorings", 60, 150, bold=True),
        *column(A, 60, 170, 80),
        *(run("•", 60, 250), run("rope, tarred", 80, 250), run("\uf0d8", 60, 262), run("chain", 80, 262)),
        *lines(["1. Make fast.", "2. Pay the dues."], 60, 300),
        *lines(["Tides . . . . . . . . . . 3", "Winds . . . . . . . . . . 9"], 60, 350),
    ]
    assert markdown(runs) == [
        *("### 2.1 Moorings", A, "- rope, tarred", "- chain", "1. Make fast.", "2. Pay the dues."),
        *("Tides ... 3", "Winds ... 9"),
    ]


def test_a_listing_keeps_its_lines_and_indents():
    runs = [run("if tide > 3:", 60, 200, font="Courier"), run("sail()", 80, 212, font="Courier")]
    assert markdown(runs) == ["```\nif tide > 3:\n    sail()\n```"]


def test_a_fraction_or_a_numbered_equation_in_plain_type_is_a_formula():
    body = column(A, 60, 150, 80)
    assert laid_out([*body, run("2a", 200, 260), run("3b", 200, 274)], rules=[(199, 272, 211, 272)])[1] == [
        "display_math"
    ]
    assert laid_out([*body, run("speed = length", 200, 260), run("(7)", 450, 260)])[1] == ["display_math"]


def test_an_equation_around_a_fraction_in_a_text_font_is_no_heading():
    pieces = [run("E = mv²", 200, 260, 14), run("2", 238, 279, 14), run("+ mgh", 262, 269, 14)]
    found = roles([*column(A, 60, 150, 80), *pieces], rules=[(228, 276, 254, 276)])
    assert {role for role, _ in found[1:]} == {"formula"}


def test_labels_in_a_drawing_are_no_body_text():
    runs = [*column(A, 60, 150, 80), run("inlet", 150, 400, 8), run("Depth", 90, 420, 8, angle=90)]
    assert roles(runs, drawings=[(100, 300, 400, 500)])[2:] == [("figure", "inlet"), ("figure", "Depth")]


@pytest.mark.parametrize(
    ("line", "hazards"),
    [
        (run("E = mc² + ∑ p", 200, 260), ["display_math"]),
        (run("y = ax + b", 200, 260, math=4), ["display_math"]),
        (run("weight = volume × density (3)", 200, 260), ["display_math"]),
        (
            run("where each of the weights in the sum over all ports is bounded", 60, 260, math=30),
            ["inline_math"],
        ),
        (run("Of the boats that were counted (n = 41), most were small.", 60, 260), []),
    ],
)
def test_formulas_are_hazards(line, hazards):
    assert laid_out([*column(A, 60, 150, 80), line])[1] == hazards


PLACES = st.integers(0, 30).map(lambda step: 20.0 * step)
SCATTERED = st.builds(
    lambda text, left, top, size, font, angle: Run(
        text, run(text, left, top, size).box, size, font, angle=angle
    ),
    st.sampled_from(
        ["7", "12.5", "$", "•", "T", "a-", "the quay", "Table 1", "x = y + 1", "שלום", "山川", A[:40]]
    ),
    PLACES,
    PLACES,
    st.sampled_from([0, 6, 10, 10, 10, 30]),
    st.sampled_from(["", "Serif"]),
    st.sampled_from([0, 0, 0, 0, 90]),
)
RULES = st.builds(
    lambda at, a, b, level: (a, at, a + b, at) if level else (at, a, at, a + b),
    PLACES,
    PLACES,
    PLACES,
    st.booleans(),
)


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(st.lists(SCATTERED, min_size=12, max_size=60), st.lists(RULES, max_size=16))
def test_no_letter_is_lost_or_doubled(runs, rules):
    def letters(texts):
        return Counter(letter for text in texts for letter in text if letter.isalpha())

    blocks, _ = laid_out(runs, rules=rules)
    expected = letters(run.text for run in runs)
    assert letters(line.text for block in blocks for line in block.lines) == expected
    assert not expected - letters(write_block(block) for block in blocks)


def test_a_hanging_label_stays_with_its_text():
    entries = [("Q:", paragraphs(1)[0]), ("A:", paragraphs(2)[0])]
    runs, top = [], 200
    for label, text in entries:
        wrapped = column(text, 120, top, 80)
        runs, top = [*runs, run(label, 60, top), *wrapped], top + 12 * len(wrapped)
    assert markdown(runs) == [f"{label} {text}" for label, text in entries]


def test_a_subtitle_is_not_the_top_of_a_column_that_it_only_partly_covers():
    runs = [run("A journey along the quays of the north and of the south", 130, 110)]
    for left, name in ((60, "Tides"), (320, "Winds")):
        runs += [run(name, left, 150, 13), *column(A, left, 190)]
    runs.append(run("High and low water", 90, 170))
    assert markdown(runs)[1:] == ["## Tides", "High and low water", A, "## Winds", A]


def test_an_indented_line_that_is_centred_by_chance_begins_a_paragraph():
    first = ["The board met twice in the winter and", "agreed on the dues for all the quays."]
    runs = [
        *lines(first, 60, 200),
        run("Boats pay at the gate by noon, or", 70, 224),
        run("they wait.", 60, 236),
    ]
    assert markdown(runs) == [" ".join(first), "Boats pay at the gate by noon, or they wait."]


def test_labels_at_the_left_of_a_drawing_do_not_come_before_the_text_above_it():
    ticks = [run(text, 30, top) for text, top in (("high", 500), ("low", 600))]
    assert markdown([*column(A, 60, 150, 90), *ticks, *column(B, 60, 500, 90)])[0] == A


def test_a_pages_number_is_no_label_of_its_running_head():
    runs = [run("122", 160, 98), run("CHAPTER 2. THE TIDES OF SPRING", 288, 98), run("terms:", 160, 126)]
    assert markdown([*runs, *column(A, 160, 270)])[0] == "terms:"


def test_a_scanned_line_across_the_gutter_does_not_interleave_the_columns():
    left = [f"the left column goes on with its line {number}" for number in "abcdefghi"]
    right = [f"the right column goes on with the line {number}" for number in "abcdefghi"]
    runs = [*lines(left[:3], 60, 100), *lines(left[3:], 60, 160), *lines(right[:6], 300, 100)]
    runs += lines(right[6:], 300, 210)
    runs[5].box = (60, 184, 310, 194)
    for each in runs:
        each.font = ""
    written = " ".join(markdown(sorted(runs, key=lambda each: each.box[1])))
    assert written == " ".join(left + right)


def test_a_scanned_paragraph_is_joined_past_a_note():
    left = column("The keeper walked along the shore every morning. " * 5 + "He came to the old and", 60, 100)
    note = lines(["Received in August, accepted in May."], 60, 230)
    right = column("broken pier at noon. " + "The boats had all left by then. " * 6, 300, 100)
    for each in left + note + right:
        each.font = ""
    assert "the old and broken pier" in markdown(left + note + right)[0]


def test_only_ocr_reads_a_hyphen_as_a_dot():
    texts = ["The harbour board has heard all the argu.", "ments for and against the new quay."]
    printed = lines(texts, 72, 300)
    assert markdown(printed) == [" ".join(texts)]
    assert "the arguments for" in markdown([msgspec.structs.replace(line, font="") for line in printed])[0]


def test_a_line_that_is_stretched_before_a_long_word_stays_in_its_paragraph():
    first = run("The soundings of each winter are published by the board, and can", 72, 300)
    gap = (first.box[2] - 72 - 45) / 2
    words = [run("be", 72, 312), run("found", 82 + gap, 312), run("at", 107 + 2 * gap, 312)]
    address = run("https://harbour.example/soundings/northern-approaches/2020.csv", 72, 324)
    assert markdown([first, *words, address]) == [f"{first.text} be found at {address.text}"]


def test_an_item_that_begins_with_more_than_a_line_in_bold_is_one_item():
    first = run("• Sound ropes and chains on every berth of the North", 72, 300, bold=True)
    rest = run("Quay: they are checked each week by the bosun.", 82, 312, marks=(Mark("bold", "Quay", 0),))
    assert [role for role, _ in roles([first, rest])] == ["list_item"]


def test_the_numbers_along_a_plain_frame_are_a_plot_s_labels():
    frame = [(200, 200, 400, 200), (200, 350, 400, 350), (200, 200, 200, 350), (400, 200, 400, 350)]
    ticks = [run(str(235 + 5 * step), 205 + 40 * step, 356, 7) for step in range(5)]
    blocks, hazards = laid_out([*ticks, *column("The tide rises and falls. " * 9, 72, 450)], rules=frame)
    assert [block.kind for block in blocks if block.text and not block.left_out] == ["paragraph"]
    assert not hazards
    frame = [(190, top, 400, top) for top in (200, 380)] + [(side, 200, side, 380) for side in (190, 400)]
    assert not any(block.left_out for block in laid_out(ticks, rules=frame)[0])


def test_scraps_all_over_a_page_put_its_order_in_doubt():
    texts = ["min", "(3)", "Yes", "end", "x or y"]
    scraps = [run(text, 100 + 70 * step, 200 + 45 * step) for step, text in enumerate(texts)]
    assert "doubtful_order" in laid_out([*scraps, *column("The tide rises and falls. " * 9, 72, 450)])[1]


def test_fields_keep_their_lines():
    fields = lines(
        ["Course material: https://harbour.example/course", "Office hours: Sunday at noon"], 72, 300
    )
    assert markdown(fields) == ["  \n".join(field.text for field in fields)]


def test_the_pages_of_a_reference_are_no_lettered_item():
    reference = lines(["Quay, A. Tides of the North. Hull: The Harbour Board, 2003.", "p. 111-163."], 72, 300)
    assert [role for role, _ in roles(reference)] == ["paragraph"]


def test_dashes_under_a_short_line_are_a_list():
    found = roles(lines(["Ropes in store", "- hemp", "- wire"], 72, 300))
    assert [role for role, _ in found] == ["paragraph", "list_item", "list_item"]
