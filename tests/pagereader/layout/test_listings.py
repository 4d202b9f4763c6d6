"""A listing stays whole, whatever fonts its lines have, and takes in nothing else."""

from pagereader.runs import Mark, Run
from tests.pagereader.layout.sheets import run
from tests.pagereader.layout.test_manuals import TOP, under_prose


def typed(texts, left=80, top=TOP):
    return [run(text, left, top + 12 * row, fixed_width=True) for row, text in enumerate(texts)]


def spread(text, top):
    """As LaTeX's listings set it: `~` is a gap that is no space."""
    spaces, x = [], 0.0
    for letter in text:
        width = {" ": 6.5, "~": 1.8}.get(letter, 5)
        spaces += [x, x + width] * (letter in " ~")
        x += width
    return Run(text.replace("~", " "), (80, top, 80 + x, top + 10), 10, "Serif", spaces=tuple(spaces))


def test_a_numbered_blank_line_does_not_cut_a_listing():
    runs = [run("1", 70, TOP + 2, 6), *typed(["moor(a);"]), run("2", 70, TOP + 14, 6)]
    runs += [run("3", 70, TOP + 26, 6), *typed(["sail(a);"], top=TOP + 24)]
    assert under_prose(runs) == ["```\n1 moor(a);\n2\n3 sail(a);\n```"]


def test_a_prompt_in_another_font_begins_its_listing():
    runs = [run("> v", 80, TOP), *typed(["[1] 3 4", "[2] 5 6"], top=TOP + 12)]
    assert under_prose(runs) == ["```\n> v\n[1] 3 4\n[2] 5 6\n```"]


def test_code_that_is_spread_over_columns_is_fenced_and_closed_up():
    texts = ["i~n~t depth~(~berth~)~;", "r~e~t~u~r~n quay~.~depth~(~)~;"]
    runs = [spread(text, TOP + 12 * row) for row, text in enumerate(texts)]
    assert under_prose(runs) == ["```\nint depth(berth);\nreturn quay.depth();\n```"]


def test_listings_side_by_side_are_both_fenced():
    runs = typed(["a = 1;", "b = 2;", "c = 3;"]) + typed(["d = 4;", "e = 5;", "f = 6;"], 320)
    assert [text.count("\n") for text in under_prose(runs)] == [4, 4]


def test_the_next_term_is_no_line_of_the_listing_before_it():
    runs = typed(["moor(a);", "sail(a);"]) + typed(["DEPTH"], 60, TOP + 36)
    texts = under_prose([*runs, run("The depth of the berth.", 80, TOP + 48)])
    assert texts[0] == "```\nmoor(a);\nsail(a);\n```"


def test_an_item_that_is_all_code_is_an_item():
    runs = [run("Moor it first.", 80, TOP), *typed(["cast_off"], top=TOP + 16)]
    dots = [(70, TOP + 4 + step, 73, TOP + 7 + step) for step in (0, 16)]
    assert under_prose(runs, dots=dots) == ["- Moor it first.", "- cast_off"]


def test_a_line_in_smaller_code_stays_in_its_paragraph():
    first = "The dues of every vessel that lies at the quay are entered by the clerk in"
    marks = (Mark("code", "Harbour.dues", 0),)
    runs = [run(first, 60, TOP), run("Harbour.dues each day.", 60, TOP + 14, 8, marks=marks)]
    assert under_prose(runs) == [f"{first} `Harbour.dues` each day."]


def test_an_indented_line_of_large_bold_code_is_no_heading():
    code = run(".MOOR 1 NAMED quay", 70, TOP - 18, 12, bold=True, fixed_width=True)
    assert under_prose([code]) == ["```\n.MOOR 1 NAMED quay\n```"]


def test_two_lines_keep_the_blank_one_between_them():
    assert under_prose([*typed(["moor(a);"]), *typed(["sail(a);"], top=TOP + 24)]) == [
        "```\nmoor(a);\n\nsail(a);\n```"
    ]
