import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from repair.markers import failure_marker, find_markers, strip_markers

MARKERS = [
    (failure_marker(3), True, 3),
    ("[MISSING_PAGE_EMPTY:120]", True, 120),
    (r"\[MISSING\_PAGE\_FAIL:7\]", True, 7),
    ("[MISSING_PAGE_POST]", False, None),
    ("+++ ==WARNING: Truncated because of repetitions==\nof the\n\nof the\n+++", False, None),
    ("+++ ==ERROR: No output for this page==\r\nx\r\n+++", True, None),
    ("+++ ==ERROR: No output for this page==", True, None),
    ("<--- failed_to_process_page --->", True, None),
    ("<--- stop_reason_length --->", False, None),
]


@pytest.mark.parametrize(("written", "whole_page", "number"), MARKERS)
def test_each_marker_is_found_whole(written, whole_page, number):
    text = f"Before.{written}\r\n\r\nAfter."
    (marker,) = find_markers(text)
    assert (text[marker.start : marker.end], marker.whole_page, marker.number) == (
        written,
        whole_page,
        number,
    )
    assert strip_markers(text) == "Before.\n\nAfter."


@pytest.mark.parametrize(
    "mention", ["`{}`", "``a ` {}``", "```\n{}\n```", '"{}"', "“{}.”", "> {}", "    {}", "<!-- was {} -->"]
)
def test_a_mention_is_no_fault(mention):
    assert find_markers(f"Nougat writes\n\n{mention.format(failure_marker(2))}\n\nwhen it fails.") == []


@pytest.mark.parametrize(
    "left_open", ["```python\nprint(", "a `stray", "<!-- never closed", "``Quoted'' words"]
)
def test_what_a_truncated_page_leaves_open_hides_nothing(left_open):
    assert len(find_markers(f"{left_open}\n\n{failure_marker(2)}\n\nMore `code` <!-- note -->")) == 1


def test_the_pdf_excuses_only_as_many_as_it_prints():
    text = "[MISSING_PAGE_POST]\n\nIt writes [MISSING_PAGE_POST] then."
    assert [marker.start for marker in find_markers(text, "It writes [MISSING PAGE\nPOST] then.")] == [0]


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.sampled_from([*(each[0] for each in MARKERS), "`", "\n", "```", "+++", "word", '"'])))
def test_markers_never_overlap(pieces):
    bounds = [at for marker in find_markers("".join(pieces)) for at in (marker.start, marker.end)]
    assert bounds == sorted(bounds)
